//! Identities that follow from known bits. They undo the masks, shifts and packing that legalisation puts in.

use warpwave_ir::{Inst, Op, Value};

use crate::Builder;
use crate::known_bits::low_bits;

pub(super) fn by_constant(builder: &mut Builder, inst: &Inst, left: Value, constant: u64) -> Option<Value> {
    let (op, ty, width) = (inst.op, inst.ty, inst.ty.width());
    let ones = low_bits(width);
    let (needed, unsigned) = match op {
        Op::And => (constant, None),
        Op::Shl => (ones >> constant, None),
        Op::LShr => (ones & ones << constant, None),
        Op::AShr => (ones & ones << constant, Some(Op::LShr)),
        Op::SDiv if constant >> (width - 1) == 0 => (ones, Some(Op::UDiv)),
        Op::SRem if constant >> (width - 1) == 0 => (ones, Some(Op::URem)),
        _ => return None,
    };
    let known = builder.known_bits(left);
    if known.max & needed == 0 {
        return Some(builder.constant(ty, 0));
    }
    if op == Op::And && known.max & !constant == 0 {
        return Some(left);
    }
    if let Some(unsigned) = unsigned.filter(|_| known.is_non_negative(width)) {
        return Some(builder.binary_constant(unsigned, left, constant));
    }
    if let Some(simpler) = supplier(builder, left, needed) {
        return Some(builder.binary_constant(op, simpler, constant));
    }
    match (op, builder.function.op(left), builder.function.operands(left)) {
        (_, inner, &[value, amount]) if builder.function.const_bits(amount) == Some(constant) => match (op, inner) {
            (Op::LShr, Op::Shl) => Some(builder.binary_constant(Op::And, value, ones >> constant)),
            (Op::Shl, Op::LShr | Op::AShr) => Some(builder.binary_constant(Op::And, value, ones << constant)),
            (Op::AShr, Op::Shl) if u64::from(builder.sign_copies(value)) >= constant => Some(value),
            _ => None,
        },
        _ => None,
    }
}

/// An operand of `value` that has the same `needed` bits as `value` itself.
pub(super) fn supplier(builder: &mut Builder, value: Value, needed: u64) -> Option<Value> {
    let &[left, right] = builder.function.operands(value) else { return None };
    match builder.function.op(value) {
        Op::Or | Op::Xor if builder.known_bits(right).max & needed == 0 => Some(left),
        Op::Or | Op::Xor if builder.known_bits(left).max & needed == 0 => Some(right),
        Op::And if needed & !builder.function.const_bits(right)? == 0 => Some(left),
        // An extension within a register leaves the bits below it alone.
        Op::AShr => {
            let (inner, amount) = builder.with_constant(left, Op::Shl)?;
            let kept = u64::from(builder.ty(value).width()).checked_sub(amount)?;
            (builder.function.const_bits(right)? == amount && needed & !low_bits(kept as u32) == 0).then_some(inner)
        }
        _ => None,
    }
}

/// `(x & a) | (x & b)`, which is what taking a value apart and putting it together again comes to.
pub(super) fn rejoin(builder: &mut Builder, left: Value, right: Value) -> Option<Value> {
    let (first, second) = (field(builder, left)?, field(builder, right)?);
    (first.0 == second.0).then(|| builder.binary_constant(Op::And, first.0, first.1 | second.1))
}

/// The value and the mask, if `value` is some bits of another in their own places.
fn field(builder: &Builder, value: Value) -> Option<(Value, u64)> {
    let ty = builder.ty(value);
    let (shifted, amount) = builder.with_constant(value, Op::Shl).unwrap_or((value, 0));
    let function = &*builder.function;
    let (whole, mask) = match function.op(shifted) {
        Op::And => builder.with_constant(shifted, Op::And)?,
        Op::ZExt => {
            let narrow = function.operand(shifted, 0);
            (function.op(narrow) == Op::Trunc)
                .then(|| (function.operand(narrow, 0), low_bits(builder.ty(narrow).width())))?
        }
        _ => return None,
    };
    let origin =
        if amount == 0 { whole } else { builder.with_constant(whole, Op::LShr).filter(|by| by.1 == amount)?.0 };
    (builder.ty(origin) == ty && amount < 64).then(|| (origin, mask << amount))
}
