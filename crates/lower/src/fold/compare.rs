//! Comparisons and selects whose outcome is known.

use warpwave_ir::{Flags, FloatPredicate, Inst, IntPredicate, Op, Type, Value};

use super::{evaluate, is_small_int};
use crate::Builder;

pub(super) fn integers(
    builder: &mut Builder,
    inst: &Inst,
    predicate: IntPredicate,
    left: Value,
    right: Value,
) -> Option<Value> {
    let ty = builder.ty(left);
    let width = builder.module.types.bits(ty.element());
    let truth = match (builder.function.const_bits(left), builder.function.const_bits(right)) {
        _ if left == right => evaluate::compare(predicate, 1, 0, 0),
        (Some(left), Some(right)) if width <= 64 => evaluate::compare(predicate, width, left, right),
        (Some(_), None) => return Some(builder.emit(inst.with_op(Op::ICmp(predicate.swapped())), &[right, left])),
        (None, Some(constant)) if is_small_int(ty) => return with_constant(builder, predicate, left, constant),
        _ => return None,
    };
    Some(builder.constant(inst.ty, truth.into()))
}

fn with_constant(builder: &mut Builder, predicate: IntPredicate, left: Value, constant: u64) -> Option<Value> {
    let width = builder.ty(left).width();
    let holds = |value: u64| evaluate::compare(predicate, width, value, constant);
    let known = builder.known_bits(left);
    let settled = match predicate {
        IntPredicate::Eq | IntPredicate::Ne => constant & !known.max != 0 || known.min & !constant != 0,
        _ => (!predicate.is_signed() || known.is_non_negative(width)) && holds(known.min) == holds(known.max),
    };
    if settled || known.constant().is_some() {
        return Some(builder.boolean(holds(known.min)));
    }
    // A test of a widened condition is that condition, or its opposite.
    let function = &*builder.function;
    let (condition, if_true, if_false) = match (function.op(left), function.operands(left)) {
        (Op::ZExt, &[narrow]) if function.ty(narrow) == Type::I1 => (narrow, 1, 0),
        (Op::Select, &[condition, a, b]) => (condition, function.const_bits(a)?, function.const_bits(b)?),
        _ if width == 1 => (left, 1, 0),
        _ => return None,
    };
    Some(match (holds(if_true), holds(if_false)) {
        (true, false) => condition,
        (false, true) => builder.not(condition),
        (always, _) => builder.boolean(always),
    })
}

pub(super) fn floats(builder: &mut Builder, ty: Type, predicate: FloatPredicate) -> Option<Value> {
    matches!(predicate, FloatPredicate::False | FloatPredicate::True)
        .then(|| builder.constant(ty, (predicate == FloatPredicate::True).into()))
}

pub(super) fn select(
    builder: &mut Builder,
    inst: &Inst,
    condition: Value,
    if_true: Value,
    if_false: Value,
) -> Option<Value> {
    let function = &*builder.function;
    if let Some(truth) = function.const_bits(condition) {
        return Some(if truth == 1 { if_true } else { if_false });
    }
    if let Some((opposite, 1)) = builder.with_constant(condition, Op::Xor) {
        return Some(builder.emit(inst.with_flags(inst.flags & Flags::FAST), &[opposite, if_false, if_true]));
    }
    match (function.op(if_true), function.op(if_false)) {
        _ if if_true == if_false => Some(if_true),
        (_, Op::Poison) => Some(if_true),
        (Op::Poison, _) => Some(if_false),
        (Op::Const(1), Op::Const(0)) if inst.ty == Type::I1 => Some(condition),
        (Op::Const(0), Op::Const(1)) if inst.ty == Type::I1 => Some(builder.not(condition)),
        _ => None,
    }
}
