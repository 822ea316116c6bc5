//! Constant folding and identities, applied by the builder to each instruction before it is added.
//!
//! Integer rules work on types of up to 64 bits, and on vectors of them through splat constants. A rule gives a value
//! that is no dearer than the instruction, and drops the flags that it cannot vouch for.

mod bits;
mod casts;
mod compare;
pub mod evaluate;
mod integer;
mod members;

use warpwave_ir::{Flags, Inst, Op, Type, Value};

use crate::Builder;

pub(crate) fn fold(builder: &mut Builder, inst: &Inst, operands: &[Value]) -> Option<Value> {
    match (inst.op, operands) {
        (op, &[left, right]) if op.is_int_binary() => integer::binary(builder, inst, left, right),
        (op, &[value]) if op.is_cast() => casts::cast(builder, inst, value),
        (Op::ICmp(predicate), &[left, right]) => compare::integers(builder, inst, predicate, left, right),
        (Op::FCmp(predicate), _) => compare::floats(builder, inst.ty, predicate),
        (Op::Select, &[condition, if_true, if_false]) => compare::select(builder, inst, condition, if_true, if_false),
        (Op::PtrAdd, &[base, bytes]) => ptr_add(builder, inst, base, bytes),
        (Op::FNeg, &[value]) => match builder.function.op(value) {
            Op::FNeg => Some(builder.function.operand(value, 0)),
            Op::Const(bits) if inst.ty.width() <= 64 => {
                Some(builder.constant(inst.ty, bits ^ 1 << (inst.ty.width() - 1)))
            }
            _ => None,
        },
        (Op::Freeze, &[value]) => builder.function.const_bits(value).map(|_| value),
        (Op::Intrinsic(intrinsic), _) => integer::intrinsic(builder, intrinsic, inst.ty, operands),
        (Op::ExtractElement, &[vector, index]) => members::lane(builder, inst.ty, vector, index),
        (Op::BuildVector, _) => members::vector(builder, inst.ty, operands),
        (Op::ExtractValue, [aggregate, path @ ..]) => members::member(builder, inst.ty, *aggregate, path),
        _ => None,
    }
}

fn ptr_add(builder: &mut Builder, inst: &Inst, base: Value, bytes: Value) -> Option<Value> {
    let outer = builder.function.const_bits(bytes)?;
    if outer == 0 {
        return Some(base);
    }
    let (root, inner) = builder.with_constant(base, Op::PtrAdd)?;
    let sum = builder.constant_like(bytes, outer.wrapping_add(inner));
    let inbounds = (inst.flags & builder.function[base].flags).contains(Flags::INBOUNDS);
    let flags = if inbounds { Flags::INBOUNDS | Flags::NSW } else { Flags::empty() };
    Some(builder.emit(inst.with_flags(flags), &[root, sum]))
}

/// A scalar integer that the rules on single bits can handle.
fn is_small_int(ty: Type) -> bool {
    ty.is_int() && ty.width() <= 64
}
