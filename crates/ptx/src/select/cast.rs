//! Conversions, and the making and taking apart of packed pairs.

use warpwave_ir::{Op, Type, Value};

use super::float::ftz;
use super::registers::{pack_into, resize, resize_into, unpack_half};
use super::{matching, operands, with_constant};
use crate::syntax::{Braces, Class, Register, emit, float_suffix};
use crate::writer::Writer;

/// The operand of an instruction that changes no bit, and so needs no register of its own.
#[inline]
pub fn same_bits(w: &Writer, value: Value) -> Option<Value> {
    let keeps = matches!(w.function.op(value), Op::Bitcast | Op::PtrToInt | Op::IntToPtr);
    keeps.then(|| w.function.operand(value, 0)).filter(|&source| w.class(source) == w.class(value))
}

pub fn cast(w: &mut Writer, value: Value) {
    let (op, [source]) = (w.function.op(value), operands(w, value));
    match op {
        Op::FpToSi | Op::FpToUi => float_to_integer(w, value, ".rzi", op == Op::FpToSi),
        Op::SiToFp | Op::UiToFp => {
            let (signed, source) = (op == Op::SiToFp, w.register(source));
            let source = if source.class == Class::Pred { resize(w, source, Class::B32, signed) } else { source };
            emit!(w, "cvt.rn", float_suffix(w.function.ty(value)), source.class.integer(signed); value, source);
        }
        Op::FpExt | Op::FpTrunc => change_precision(w, value),
        _ => {
            let target = w.register(value);
            match high_half_of(w, source, target.class) {
                Some(whole) => unpack_half(w, target, whole, true),
                None => {
                    let source = w.register(source);
                    resize_into(w, target, source, op == Op::SExt);
                }
            }
        }
    }
}

/// The register that `value` shifts down by the width of `half`, if that is half of its own.
fn high_half_of(w: &mut Writer, value: Value, half: Class) -> Option<Register> {
    let (whole, shift) = with_constant(w, value, Op::LShr).or(with_constant(w, value, Op::AShr))?;
    (shift == half.bits().into() && w.class(whole).bits() == 2 * half.bits()).then(|| w.register(whole))
}

/// `source` and its type, or the same number as a `float` if it has 16 bits and `widens` says so of its type.
fn widened(w: &mut Writer, source: Value, widens: impl Fn(Type) -> bool) -> (Register, Type) {
    let (register, ty) = (w.register(source), w.function.ty(source));
    if ty.width() > 16 || !widens(ty) {
        return (register, ty);
    }
    let wide = w.temporary(Class::B32);
    extend_to_float(w, wide, register, ty);
    (wide, Type::F32)
}

fn extend_to_float(w: &mut Writer, target: Register, source: Register, from: Type) {
    if from == Type::BF16 && !w.options.has(80, 71) {
        emit!(w, "mov.b32"; target, ("{0, ", source, '}'));
    } else {
        emit!(w, "cvt.f32", float_suffix(from); target, source);
    }
}

fn change_precision(w: &mut Writer, value: Value) {
    let (to, [source]) = (w.function.ty(value), operands(w, value));
    let from = w.function.ty(source);
    if to == Type::F32 && from.width() == 16 {
        let (target, source) = (w.register(value), w.register(source));
        return extend_to_float(w, target, source, from);
    }
    let (source, from) = widened(w, source, |ty| ty == Type::BF16);
    let rounding = if to.width() < from.width() { ".rn" } else { "" };
    let flush = if to.width() > 16 { ftz(w, if to == Type::F32 { to } else { from }) } else { "" };
    emit!(w, "cvt", rounding, flush, float_suffix(to), float_suffix(from); value, source);
}

pub fn float_to_integer(w: &mut Writer, value: Value, rounding: &str, signed: bool) {
    let (source, from) = widened(w, w.function.operand(value, 0), |ty| ty == Type::BF16);
    let target = w.register(value);
    let integer = if target.class == Class::Pred { w.temporary(Class::B32) } else { target };
    emit!(w, "cvt", rounding, ftz(w, from), integer.class.integer(signed), float_suffix(from); integer, source);
    if integer != target {
        resize_into(w, target, integer, signed);
    }
}

/// `cvt` always clamps, but takes NaN to zero only if neither type has 64 bits.
pub fn saturate(w: &mut Writer, value: Value, signed: bool) {
    let (class, [source]) = (w.class(value), operands(w, value));
    if class != Class::B64 && w.class(source) != Class::B64 {
        return float_to_integer(w, value, ".rzi", signed);
    }
    let (source, from) = widened(w, source, |_| true);
    let (clamped, is_number) = (w.temporary(class), w.temporary(Class::Pred));
    emit!(w, "cvt.rzi", class.integer(signed), float_suffix(from); clamped, source);
    emit!(w, "setp.num", float_suffix(from); is_number, source, source);
    emit!(w, "selp", class; value, clamped, 0, is_number);
}

pub fn build_pair(w: &mut Writer, value: Value) {
    let lanes: [Value; 2] = operands(w, value);
    let rounded = lanes.map(|lane| matching(w, lane, Op::FpTrunc).filter(|&[wide]| w.function.ty(wide) == Type::F32));
    if let ([Some([low]), Some([high])], true) = (rounded, w.options.has(80, 70)) {
        return emit!(w, "cvt.rn", float_suffix(w.function.ty(value)), ".f32"; value, high, low);
    }
    let whole = w.register(value);
    pack_into(w, whole, &lanes);
}

/// Also writes the `previous` instruction, if that takes the other lane.
pub fn extract_lane(w: &mut Writer, value: Value, previous: Option<Value>) {
    let [pair, lane] = operands(w, value);
    let (target, whole, high) = (w.register(value), w.register(pair), w.immediate(lane) != Some(0));
    if let Some(other) = previous.filter(|&other| w.is_used(other))
        && matching(w, other, Op::ExtractElement)
            .is_some_and(|[its, lane]| its == pair && high == (w.immediate(lane) == Some(0)))
    {
        let other = w.take_over(other);
        return emit!(w, "mov", whole.class; Braces(if high { [other, target] } else { [target, other] }), whole);
    }
    unpack_half(w, target, whole, high);
}
