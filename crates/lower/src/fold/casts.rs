//! Casts of constants, and casts of casts.

use warpwave_ir::{Inst, Op, Type, Value};

use super::{bits, is_small_int};
use crate::Builder;
use crate::known_bits::low_bits;

pub(super) fn cast(builder: &mut Builder, inst: &Inst, value: Value) -> Option<Value> {
    let (op, from, to) = (inst.op, builder.ty(value), inst.ty);
    if from == to {
        return Some(value);
    }
    match builder.function.op(value) {
        Op::Const(bits) => constant(builder, op, value, bits, to),
        Op::Undef | Op::Poison if matches!(op, Op::ZExt | Op::SExt) => Some(builder.constant(to, 0)),
        Op::Undef | Op::Poison if matches!(op, Op::Trunc | Op::Bitcast | Op::IntToPtr) => Some(builder.undef(to)),
        inner if inner.is_cast() => pair(builder, op, inner, value, to),
        Op::BuildVector if op == Op::Bitcast && is_small_int(to) => {
            let mut lanes = builder.function.operands(value).iter().map(|&lane| builder.function.const_bits(lane));
            let bits = lanes.try_rfold(0u64, |bits, lane| Some(bits.unbounded_shl(from.width()) | lane?))?;
            Some(builder.constant(to, bits))
        }
        _ if op == Op::Trunc && is_small_int(from) => {
            let simpler = bits::supplier(builder, value, low_bits(to.width()))?;
            Some(builder.cast(op, simpler, to))
        }
        _ => None,
    }
}

fn constant(builder: &mut Builder, op: Op, value: Value, bits: u64, to: Type) -> Option<Value> {
    let from = builder.ty(value);
    let signed = builder.function.const_signed(value);
    let bits = match (op, to.element()) {
        (Op::Trunc | Op::ZExt | Op::PtrToInt, _) => bits,
        (Op::IntToPtr, pointer) => bits & low_bits(builder.module.types.bits(pointer)),
        (Op::SExt, _) => signed.filter(|&signed| to.width() <= 64 || signed >= 0)? as u64,
        (Op::Bitcast, _) if bits == 0 || from.lanes() == to.lanes() => bits,
        (Op::Bitcast, _) if is_small_int(to) => {
            (0..from.lanes()).fold(0, |all, lane| all | bits << (lane * from.width()))
        }
        (Op::UiToFp, Type::F32) => (bits as f32).to_bits().into(),
        (Op::UiToFp, Type::F64) => (bits as f64).to_bits(),
        (Op::SiToFp, Type::F32) => (signed? as f32).to_bits().into(),
        (Op::SiToFp, Type::F64) => (signed? as f64).to_bits(),
        _ => return None,
    };
    Some(builder.constant(to, bits))
}

/// `outer` of `middle`, which is `inner` of something.
fn pair(builder: &mut Builder, outer: Op, inner: Op, middle: Value, to: Type) -> Option<Value> {
    let source = builder.function.operand(middle, 0);
    let (from, between) = (builder.ty(source), builder.ty(middle));
    let types = &builder.module.types;
    match (inner, outer) {
        (Op::ZExt | Op::SExt, Op::Trunc) => Some(builder.resize(source, to, inner == Op::SExt)),
        (Op::ZExt, Op::ZExt | Op::SExt) | (Op::SExt, Op::SExt) | (Op::Trunc, Op::Trunc) => {
            Some(builder.cast(inner, source, to))
        }
        (Op::Trunc, Op::ZExt) if from == to && is_small_int(to) => {
            Some(builder.binary_constant(Op::And, source, low_bits(between.width())))
        }
        (Op::Bitcast, Op::Bitcast) if from == to || !from.is_vector() && !to.is_vector() => {
            Some(builder.cast(Op::Bitcast, source, to))
        }
        (Op::PtrToInt, Op::IntToPtr) | (Op::IntToPtr, Op::PtrToInt) => {
            (from == to && types.bits(between) >= types.bits(from)).then_some(source)
        }
        // The other round trip is kept, since it says where a generic pointer points.
        (Op::AddrSpaceCast, Op::AddrSpaceCast) => (from == to && between.space() == 0).then_some(source),
        _ => None,
    }
}
