//! Identities of integer arithmetic. Constants go to the right, and chains of them merge.

use smallvec::SmallVec;
use warpwave_ir::{Flags, Inst, Intrinsic, Op, Type, Value};

use super::{bits, evaluate, is_small_int};
use crate::Builder;
use crate::known_bits::{low_bits, sign_extend};

pub(super) fn binary(builder: &mut Builder, inst: &Inst, left: Value, right: Value) -> Option<Value> {
    let (op, ty) = (inst.op, inst.ty);
    let (small, is_shift) = (ty.width() <= 64, matches!(op, Op::Shl | Op::LShr | Op::AShr));
    match (builder.function.const_bits(left), builder.function.const_bits(right)) {
        (_, Some(amount)) if is_shift && amount >= ty.width().into() => Some(builder.constant(ty, 0)),
        (Some(left), Some(right)) if small => {
            Some(builder.constant(ty, evaluate::binary(op, ty.width(), left, right)?))
        }
        (Some(_), None) if op.is_commutative() => Some(builder.emit(*inst, &[right, left])),
        (Some(0), _) if is_shift => Some(left),
        (_, Some(0)) => match op {
            Op::Mul | Op::And => Some(right),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => None,
            _ => Some(left),
        },
        (_, Some(constant)) if small => by_constant(builder, inst, left, constant),
        _ if left == right => match op {
            Op::And | Op::Or => Some(left),
            Op::Sub | Op::Xor => Some(builder.constant(ty, 0)),
            _ => None,
        },
        _ if op == Op::Or && is_small_int(ty) => bits::rejoin(builder, left, right),
        _ => None,
    }
}

fn by_constant(builder: &mut Builder, inst: &Inst, left: Value, constant: u64) -> Option<Value> {
    let (op, ty, width) = (inst.op, inst.ty, inst.ty.width());
    let (ones, sign) = (low_bits(width), 1 << (width - 1));
    let mut instead = |op: Op, constant: u64, flags: Flags| {
        let constant = builder.constant(ty, constant);
        Some(builder.emit(inst.with_op(op).with_flags(inst.flags & flags), &[left, constant]))
    };
    let signed_flag = if constant == sign { Flags::empty() } else { Flags::NSW };
    let log2 = constant.is_power_of_two().then_some(u64::from(constant.trailing_zeros()));
    match op {
        Op::Sub => return instead(Op::Add, constant.wrapping_neg(), signed_flag),
        Op::Mul if let Some(log2) = log2 => return instead(Op::Shl, log2, Flags::NUW | signed_flag),
        Op::UDiv if let Some(log2) = log2 => return instead(Op::LShr, log2, Flags::EXACT),
        Op::URem if log2.is_some() => return instead(Op::And, constant - 1, Flags::empty()),
        Op::And if constant == ones => return Some(left),
        Op::Or if constant == ones => return Some(builder.constant(ty, ones)),
        _ => {}
    }
    if let Some((inner, first)) = builder.with_constant(left, op)
        && let Some(merged) = merge(builder, inst, left, inner, first, constant)
    {
        return Some(merged);
    }
    if is_small_int(ty) { bits::by_constant(builder, inst, left, constant) } else { None }
}

/// `(inner op first) op second`, where `left` is the first of the two instructions.
fn merge(builder: &mut Builder, inst: &Inst, left: Value, inner: Value, first: u64, second: u64) -> Option<Value> {
    let (op, width) = (inst.op, inst.ty.width());
    let mut flags = inst.flags & builder.function[left].flags;
    let merged = match op {
        Op::Add => {
            let sum = first.wrapping_add(second);
            let exact = sign_extend(first, width).checked_add(sign_extend(second, width));
            flags.set(Flags::NSW, flags.contains(Flags::NSW) && exact == Some(sign_extend(sum, width)));
            sum
        }
        Op::And | Op::Or | Op::Xor => evaluate::binary(op, width, first, second)?,
        Op::Mul => {
            flags = Flags::empty();
            first.wrapping_mul(second)
        }
        Op::Shl | Op::LShr => first.saturating_add(second).min(width.into()),
        Op::AShr => first.saturating_add(second).min(u64::from(width) - 1),
        _ => return None,
    };
    let merged = builder.constant(inst.ty, merged);
    Some(builder.emit(inst.with_flags(flags), &[inner, merged]))
}

pub(super) fn intrinsic(builder: &mut Builder, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    if !is_small_int(ty) {
        return None;
    }
    let constant = |value: Value| builder.function.const_bits(value);
    if let Some(constants) = operands.iter().map(|&value| constant(value)).collect::<Option<SmallVec<[u64; 3]>>>() {
        return Some(builder.constant(ty, evaluate::intrinsic(intrinsic, ty.width(), &constants)?));
    }
    match (intrinsic, operands) {
        (UMulHigh | SMulHigh, &[left, right]) => [left, right].into_iter().find(|&value| constant(value) == Some(0)),
        (Fshl, &[high, _, amount]) if constant(amount) == Some(0) => Some(high),
        (Fshr, &[_, low, amount]) if constant(amount) == Some(0) => Some(low),
        _ => None,
    }
}
