//! The video instructions, without selectors on their operands, and the dot products of packed integers.

use warpwave_sim::{Cause, fault};

use super::bits::Limit;
use super::compare::Relation;
use super::{Integer, map, pack, required, wrong_type};
use crate::decode::Decoder;
use crate::op::Op;
use crate::types::Type;

type Compute = fn(i64, i64) -> i64;

const OPERATIONS: &[(&str, Compute)] = &[
    ("add", i64::wrapping_add),
    ("min", i64::min),
    ("max", i64::max),
    ("sub", |a, b| a - b),
    ("absdiff", |a, b| (a - b).abs()),
    ("avrg", |a, b| (a + b + i64::from(a + b >= 0)) >> 1),
];

/// The operation's name, and how many elements a register holds.
fn split(opcode: &str) -> Option<(&str, u32)> {
    let name = opcode.strip_prefix('v')?;
    Some([('2', 2), ('4', 4)].iter().find_map(|row| Some((name.strip_suffix(row.0)?, row.1))).unwrap_or((name, 1)))
}

pub fn is_video(opcode: &str) -> bool {
    let known = |name| matches!(name, "set" | "shl" | "shr") || OPERATIONS.iter().any(|row| row.0 == name);
    split(opcode).is_some_and(|(name, _)| known(name))
}

/// Takes a type, which only says whether elements of this size are signed.
fn element(decoder: &mut Decoder, bits: u32) -> Result<Integer, Cause> {
    match decoder.ty()? {
        ty @ (Type::U32 | Type::S32) => Ok(Integer::new(bits, ty == Type::S32)),
        ty => wrong_type(ty),
    }
}

fn operation(decoder: &mut Decoder, name: &str) -> Result<Box<dyn Fn(i64, i64) -> i64 + Sync>, Cause> {
    if let Some(row) = OPERATIONS.iter().find(|row| row.0 == name) {
        return Ok(Box::new(row.1));
    } else if name == "set" {
        let relation = Relation::decode(decoder)?;
        return Ok(Box::new(move |a, b| relation.holds(a, b).into()));
    }
    let (left, limit) = (name == "shl", Limit::decode(decoder)?);
    Ok(Box::new(
        move |a, b| if left { a.saturating_mul(1 << limit.apply(b as u64)) } else { a >> limit.apply(b as u64) },
    ))
}

pub fn decode(decoder: &mut Decoder) -> Result<Op, Cause> {
    let Some((name, count)) = split(decoder.opcode) else { fault!("it is not a video instruction") };
    let bits = 32 / count;
    let result = if name == "set" { Integer::new(bits, false) } else { element(decoder, bits)? };
    let (left, right, operation) = (element(decoder, bits)?, element(decoder, bits)?, operation(decoder, name)?);
    let saturate = decoder.flag("sat");
    let compute = move |a, b, index| {
        let value = operation(left.element(a, index), right.element(b, index));
        if saturate { result.saturate(value.into()) as i64 } else { value }
    };
    let whole = Integer::new(32, result.is_signed());
    match decoder.choice(&OPERATIONS[..3]) {
        Some(merge) => map(decoder, [Type::B32; 3], move |[a, b, c]| {
            (0..count).map(|index| compute(a, b, index)).fold(whole.element(c, 0), merge) as u64
        }),
        None if count == 1 => map(decoder, [Type::B32; 2], move |[a, b]| compute(a, b, 0) as u64),
        None => map(decoder, [Type::B32; 3], move |[a, b, _]| pack(count, bits, |index| compute(a, b, index) as u64)),
    }
}

pub fn dot_product(decoder: &mut Decoder) -> Result<Op, Cause> {
    let (count, first) =
        if decoder.opcode == "dp4a" { (4, 0) } else { (2, required(decoder, &[("lo", 0), ("hi", 2)])?) };
    let (left, right) = (element(decoder, 32 / count)?, element(decoder, 8)?);
    map(decoder, [Type::B32; 3], move |[a, b, c]| {
        (0..count).fold(c as i64, |sum, index| sum + left.element(a, index) * right.element(b, first + index)) as u64
    })
}
