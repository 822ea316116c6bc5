//! Integer arithmetic.

use warpwave_sim::{Cause, Class};

use super::{Integer, map, ones, pack, required, sources, wrong_type};
use crate::decode::Decoder;
use crate::lanes::{Destination, Source};
use crate::op::Op;
use crate::types::Type;

/// Which part of a product is kept.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Low,
    High,
    Wide,
}

const PARTS: &[(&str, Part)] = &[("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)];

pub fn decode(decoder: &mut Decoder, ty: Type) -> Result<Op, Cause> {
    let int = Integer::of(ty)?;
    if int.bits != ty.bits() {
        return packed(decoder, ty, int);
    }
    let carry_out = matches!(decoder.opcode, "add" | "sub" | "mad" | "addc" | "subc" | "madc") && decoder.flag("cc");
    if carry_out || matches!(decoder.opcode, "addc" | "subc" | "madc") {
        return with_carry(decoder, ty, int, carry_out);
    }
    let (opcode, sign) = (decoder.opcode, int.sign);
    match opcode {
        "add" if decoder.flag("sat") => map(decoder, [ty; 2], move |[a, b]| int.saturate(int.value(a) + int.value(b))),
        "sub" if decoder.flag("sat") => map(decoder, [ty; 2], move |[a, b]| int.saturate(int.value(a) - int.value(b))),
        "add" => map(decoder, [ty; 2], |[a, b]| a.wrapping_add(b)),
        "sub" => map(decoder, [ty; 2], |[a, b]| a.wrapping_sub(b)),
        "neg" => map(decoder, [ty], |[a]| a.wrapping_neg()),
        "abs" => map(decoder, [ty], move |[a]| (int.extend(a) as i64).unsigned_abs()),
        "min" | "max" => {
            let floor = if decoder.flag("relu") { sign } else { 0 };
            let flip = if decoder.opcode == "max" { u64::MAX } else { 0 };
            map(decoder, [ty; 2], move |[a, b]| ((a ^ sign ^ flip).min(b ^ sign ^ flip) ^ flip).max(floor) ^ sign)
        }
        "sad" => map(decoder, [ty; 3], move |[a, b, c]| (a ^ sign).abs_diff(b ^ sign).wrapping_add(c)),
        "mul" | "mad" => multiply(decoder, ty, int),
        "mul24" | "mad24" => multiply_24(decoder, ty, int),
        "div" | "rem" => divide(decoder, ty, int),
        _ => wrong_type(ty),
    }
}

fn packed(decoder: &mut Decoder, ty: Type, int: Integer) -> Result<Op, Cause> {
    let compute: fn(i64, i64) -> i64 = match decoder.opcode {
        "add" => |a, b| a + b,
        "min" => i64::min,
        "max" => i64::max,
        _ => return wrong_type(ty),
    };
    let floor = if decoder.opcode != "add" && decoder.flag("relu") { 0 } else { i64::MIN };
    map(decoder, [ty; 2], move |[a, b]| {
        pack(2, 16, |index| compute(int.element(a, index), int.element(b, index)).max(floor) as u64)
    })
}

#[inline]
fn high_product(int: Integer, a: u64, b: u64) -> u64 {
    (int.value(a).wrapping_mul(int.value(b)) >> int.bits) as u64
}

/// The factors, and an addend that is 0 for `mul`.
fn product_sources(decoder: &mut Decoder, factor: Type, addend: Type) -> Result<[Source; 3], Cause> {
    let [a, b] = sources(decoder, [factor; 2])?;
    Ok([a, b, if decoder.opcode.starts_with("mad") { decoder.source(3, addend)? } else { Source::constant(0) }])
}

fn multiply(decoder: &mut Decoder, ty: Type, int: Integer) -> Result<Op, Cause> {
    let part = required(decoder, PARTS)?;
    let addend = match (part, int.bits) {
        (Part::Wide, 16) => Type::B32,
        (Part::Wide, 32) => Type::B64,
        (Part::Wide, _) => return wrong_type(ty),
        _ => ty,
    };
    let (class, result, sources) = (Class::Vector, decoder.destination(0)?, product_sources(decoder, ty, addend)?);
    Ok(match part {
        Part::Low => Op::map(class, result, sources, |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
        Part::Wide => {
            Op::map(class, result, sources, move |[a, b, c]| int.extend(a).wrapping_mul(int.extend(b)).wrapping_add(c))
        }
        Part::High if ty == Type::S32 && decoder.flag("sat") => Op::map(class, result, sources, move |[a, b, c]| {
            int.saturate(i128::from(high_product(int, a, b) as i64) + int.value(c))
        }),
        Part::High => Op::map(class, result, sources, move |[a, b, c]| high_product(int, a, b).wrapping_add(c)),
    })
}

fn multiply_24(decoder: &mut Decoder, ty: Type, int: Integer) -> Result<Op, Cause> {
    let shift = required(decoder, &[("lo", 0), ("hi", 16)])?;
    let (factor, saturate) = (Integer::new(24, int.is_signed()), decoder.flag("sat"));
    Ok(Op::map(Class::Vector, decoder.destination(0)?, product_sources(decoder, ty, ty)?, move |[a, b, c]| {
        let sum = i128::from((factor.element(a, 0) * factor.element(b, 0)) >> shift) + int.value(c);
        if saturate { int.saturate(sum) } else { sum as u64 }
    }))
}

/// Division by zero does not trap. Its result is unspecified, and all ones here.
fn divide(decoder: &mut Decoder, ty: Type, int: Integer) -> Result<Op, Cause> {
    let remainder = decoder.opcode == "rem";
    Ok(Op::map(Class::Special, decoder.destination(0)?, sources(decoder, [ty; 2])?, move |[a, b]| {
        let quotient = match b {
            0 => return u64::MAX,
            _ if int.is_signed() => (int.extend(a) as i64).wrapping_div(int.extend(b) as i64) as u64,
            _ => a / b,
        };
        if remainder { a.wrapping_sub(quotient.wrapping_mul(b)) } else { quotient }
    }))
}

/// As in the hardware, a subtraction adds the complement, so that the flag is set when there is no borrow.
fn with_carry(decoder: &mut Decoder, ty: Type, int: Integer, carry_out: bool) -> Result<Op, Cause> {
    let subtract = decoder.opcode.starts_with("sub");
    let (high, [a, b, c]) = if decoder.opcode.starts_with("mad") {
        (required(decoder, &PARTS[..2])? == Part::High, sources(decoder, [ty; 3])?)
    } else {
        let [a, c] = sources(decoder, [ty; 2])?;
        (false, [a, Source::constant(1), c])
    };
    let (result, (flag, new_flag)) = (decoder.destination(0)?, decoder.carry());
    let flag = if decoder.opcode.ends_with('c') { flag } else { Source::constant(subtract.into()) };
    let new_flag = if carry_out { new_flag } else { Destination::SINK };
    let mask = ones(int.bits);
    let complement = if subtract { mask } else { 0 };
    Ok(Op::new(Class::Vector, move |lanes| {
        for lane in lanes.active() {
            let [a, b, c, flag] = [a, b, c, flag].map(|source| lanes.get(source, lane));
            let product = if high { high_product(int, a, b) } else { a.wrapping_mul(b) };
            let sum = u128::from(product & mask) + u128::from(c ^ complement) + u128::from(flag & 1);
            lanes.set(result, lane, sum as u64);
            lanes.set(new_flag, lane, (sum >> int.bits) as u64);
        }
        Ok(())
    }))
}
