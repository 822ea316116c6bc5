//! `cvt`.

use warpwave_float::{BF16, E2M1, E2M3, E3M2, E4M3, E5M2, F16, F32, F64, Format, Rounding, TF32};
use warpwave_sim::{Cause, fault};

use super::float::{Clamp, ROUNDINGS, canonical_nan};
use super::{Integer, map, ones, pack, required, wrong_type};
use crate::decode::Decoder;
use crate::op::Op;
use crate::types::Type;

/// A float type as `cvt` knows it.
#[derive(Clone, Copy)]
struct Float {
    format: Format,
    /// How many elements a register holds, and the bits for each.
    count: u32,
    stride: u32,
    register: Type,
}

const fn float(format: Format, count: u32, stride: u32, register: Type) -> Float {
    Float { format, count, stride, register }
}

const FLOATS: &[(&str, Float)] = &[
    ("f32", float(F32, 1, 32, Type::F32)),
    ("f64", float(F64, 1, 64, Type::F64)),
    ("f16", float(F16, 1, 16, Type::F16)),
    ("bf16", float(BF16, 1, 16, Type::Bf16)),
    ("tf32", float(TF32, 1, 32, Type::B32)),
    ("f16x2", float(F16, 2, 16, Type::B32)),
    ("bf16x2", float(BF16, 2, 16, Type::B32)),
    ("e4m3x2", float(E4M3, 2, 8, Type::B16)),
    ("e5m2x2", float(E5M2, 2, 8, Type::B16)),
    ("e2m3x2", float(E2M3, 2, 8, Type::B16)),
    ("e3m2x2", float(E3M2, 2, 8, Type::B16)),
    ("e2m1x2", float(E2M1, 2, 4, Type::B8)),
];

const TO_INTEGRAL: &[(&str, Rounding)] =
    &[("rni", Rounding::Nearest), ("rzi", Rounding::Zero), ("rmi", Rounding::Down), ("rpi", Rounding::Up)];

#[derive(Clone, Copy)]
enum Side {
    Integer(Type),
    Float(Float),
}

impl Side {
    fn decode(decoder: &mut Decoder) -> Result<Self, Cause> {
        let float = |name| FLOATS.iter().find(|row| row.0 == name).map(|row| Self::Float(row.1));
        let side = decoder.modifier(|name| float(name).or_else(|| Type::named(name).map(Self::Integer)));
        side.ok_or_else(|| Cause::new("one of its types is missing or not simulated"))
    }
}

pub fn decode(decoder: &mut Decoder) -> Result<Op, Cause> {
    if decoder.flag("pack") {
        return pack_integers(decoder);
    }
    if decoder.flag("ue8m0x2") {
        return scale_factors(decoder);
    }
    match (Side::decode(decoder)?, Side::decode(decoder)?) {
        (Side::Integer(to), Side::Integer(from)) => between_integers(decoder, Integer::of(to)?, from),
        (Side::Integer(to), Side::Float(from)) if from.count == 1 => to_integer(decoder, Integer::of(to)?, from),
        (Side::Float(to), Side::Integer(from)) if to.count == 1 => from_integer(decoder, to.format, from),
        (Side::Float(to), Side::Float(from)) if to.count >= from.count => between_floats(decoder, to, from),
        _ => fault!("there is no conversion between these types"),
    }
}

/// The result is extended, since its register may be wider than its type.
fn between_integers(decoder: &mut Decoder, to: Integer, ty: Type) -> Result<Op, Cause> {
    let (from, mask) = (Integer::of(ty)?, ones(to.bits));
    if decoder.flag("sat") {
        map(decoder, [ty], move |[a]| to.saturate(from.value(a)))
    } else {
        map(decoder, [ty], move |[a]| to.extend(from.extend(a) & mask))
    }
}

/// `.ftz` only concerns f32.
#[inline]
fn flushed(flush: bool, format: Format, value: u64) -> u64 {
    if flush && format == F32 { F32.flush(value) } else { value }
}

fn to_integer(decoder: &mut Decoder, to: Integer, Float { format, register, .. }: Float) -> Result<Op, Cause> {
    let (rounding, flush) = (required(decoder, TO_INTEGRAL)?, decoder.flag("ftz"));
    // The result saturates with or without it.
    decoder.flag("sat");
    let from_nan = if format == F64 || to.bits == 64 { to.extend(1 << (to.bits - 1)) } else { 0 };
    map(decoder, [register], move |[a]| match flushed(flush, format, a) {
        a if format.is_nan(a) => from_nan,
        a if to.is_signed() => format.to_signed(a, to.bits, rounding) as u64,
        a => format.to_unsigned(a, to.bits, rounding),
    })
}

fn from_integer(decoder: &mut Decoder, to: Format, ty: Type) -> Result<Op, Cause> {
    let (from, rounding, clamp) = (Integer::of(ty)?, required(decoder, ROUNDINGS)?, Clamp::decode(decoder));
    // No integer gives a denormal.
    decoder.flag("ftz");
    map(decoder, [ty], move |[a]| clamp.apply(to, to.round_integer(from.value(a), rounding)))
}

/// The conversion of one element.
#[derive(Clone, Copy)]
struct Conversion {
    to: Format,
    from: Format,
    rounding: Rounding,
    integral: bool,
    flush: bool,
    finite: bool,
    clamp: Clamp,
}

impl Conversion {
    fn decode(decoder: &mut Decoder, to: Format, from: Format) -> Result<Self, Cause> {
        let integral = if to == from { decoder.choice(TO_INTEGRAL) } else { None };
        let rounding = match integral {
            Some(rounding) => rounding,
            None if to == TF32 && decoder.flag("rna") => Rounding::NearestAway,
            None if to.bits() < from.bits() => required(decoder, ROUNDINGS)?,
            None => decoder.choice(ROUNDINGS).unwrap_or(Rounding::Nearest),
        };
        let (flush, finite, clamp) = (decoder.flag("ftz"), decoder.flag("satfinite"), Clamp::decode(decoder));
        Ok(Self { to, from, rounding, integral: integral.is_some(), flush, finite, clamp })
    }

    /// The commonest pairs of formats get code of their own.
    fn apply(&self, value: u64) -> u64 {
        match (self.to, self.from) {
            (F32, F16) => self.apply_between(F32, F16, value),
            (F16, F32) => self.apply_between(F16, F32, value),
            (to, from) => self.apply_between(to, from, value),
        }
    }

    #[inline(always)]
    fn apply_between(&self, to: Format, from: Format, value: u64) -> u64 {
        let rounding = self.rounding;
        let value = flushed(self.flush, from, value);
        let result = match from.is_nan(value) {
            // The hardware widens a bf16 with a shift, and only its f64 unit keeps payloads.
            true if (to, from) == (F32, BF16) => value << 16,
            true if to != F64 && (to, from) != (F32, F64) => canonical_nan(to),
            _ if self.integral => from.round_to_integral(value, rounding),
            _ if self.finite => from.convert_saturating(value, to, rounding),
            _ => from.convert(value, to, rounding),
        };
        self.clamp.apply(to, flushed(self.flush, to, result))
    }
}

fn between_floats(decoder: &mut Decoder, to: Float, from: Float) -> Result<Op, Cause> {
    let conversion = Conversion::decode(decoder, to.format, from.format)?;
    if to.count > from.count {
        let convert = move |[high, low]: [u64; 2]| conversion.apply(high) << to.stride | conversion.apply(low);
        return map(decoder, [from.register; 2], convert);
    }
    // A tf32 stands at the top of its register.
    let padding = |float: Float| if float.format == TF32 { 32 - TF32.bits() } else { 0 };
    let (shift_in, mask, shift_out) = (padding(from), ones(from.format.bits()), padding(to));
    map(decoder, [from.register], move |[a]| {
        pack(to.count, to.stride, |index| conversion.apply(a >> (index * from.stride + shift_in) & mask) << shift_out)
    })
}

/// `cvt.pack`: two saturated values, with the low bits of a third operand above them if there is room.
fn pack_integers(decoder: &mut Decoder) -> Result<Op, Cause> {
    let narrow = |name: &str| {
        let bits = name.strip_prefix(['s', 'u'])?.parse().ok().filter(|bits| matches!(bits, 2 | 4 | 8 | 16))?;
        Some(Integer::new(bits, name.starts_with('s')))
    };
    let (Some(to), true, true) = (decoder.modifier(narrow), decoder.flag("sat"), decoder.flag("s32")) else {
        fault!("it needs .sat, a narrow type and .s32");
    };
    let pair =
        move |[high, low]: [u64; 2]| pack(2, to.bits, |index| to.saturate(([low, high][index as usize] as i32).into()));
    if decoder.flag("b32") {
        map(decoder, [Type::B32; 3], move |[high, low, rest]| rest << (2 * to.bits) | pair([high, low]))
    } else {
        map(decoder, [Type::B32; 2], pair)
    }
}

/// Conversions to and from pairs of `ue8m0`, which is the exponent field of an f32 alone, with 255 for a NaN.
fn scale_factors(decoder: &mut Decoder) -> Result<Op, Cause> {
    let rounding = required(decoder, ROUNDINGS)?;
    let largest = if decoder.flag("satfinite") { 254 } else { 255 };
    let narrow = move |value: u64| {
        let inexact = F32.fraction(value) != 0 && F32.magnitude(value) > F32.smallest_normal() / 2;
        let exponent = F32.exponent(value) as u64 + u64::from(inexact && rounding == Rounding::Up);
        if F32.is_nan(value) { 255 } else { exponent.min(largest) }
    };
    let widen = |scale: u64| match scale & 0xFF {
        255 => canonical_nan(BF16),
        exponent => BF16.scale(BF16.one(), exponent as i32 - BF16.bias(), Rounding::Nearest),
    };
    // Only widening is written with .rn.
    match (decoder.ty()?, rounding) {
        (Type::Bf16x2, Rounding::Nearest) => map(decoder, [Type::B16], move |[a]| widen(a >> 8) << 16 | widen(a)),
        (Type::Bf16x2, _) => {
            map(decoder, [Type::B32], move |[a]| narrow(a & !0xFFFF) << 8 | narrow((a & 0xFFFF) << 16))
        }
        (Type::F32, _) => map(decoder, [Type::F32; 2], move |[high, low]| narrow(high) << 8 | narrow(low)),
        (other, _) => wrong_type(other),
    }
}
