//! Turns stack memory into values, also where a phi or a select chooses the address.

use warpwave_ir::{Function, Op, Result, Type};
use warpwave_lower::sroa;

use super::choices::distribute_accesses;
use crate::Context;

/// Each round takes apart one more level of choices between addresses.
const CHOICE_ROUNDS: usize = 4;

pub fn promote(context: Context, function: &mut Function) -> Result<bool> {
    let mut has_changed = sroa(context.module, function)?;
    for _ in 0..CHOICE_ROUNDS {
        if !distribute_accesses(context, function)? {
            break;
        }
        sroa(context.module, function)?;
        has_changed = true;
    }
    if has_changed {
        recover_casts(context, function);
    }
    Ok(has_changed)
}

/// Front ends store a kernel's global pointer and load a generic one. As a cast, that still says where it points.
fn recover_casts(context: Context, function: &mut Function) {
    for value in function.values() {
        if function.op(value) == Op::IntToPtr
            && function.ty(value) == Type::PTR
            && let bits = function.operand(value, 0)
            && function.op(bits) == Op::PtrToInt
            && function.ty(bits).width() == context.module.types.bits(Type::PTR)
            && let source = function.operand(bits, 0)
            && context.target.has_generic_addresses(function.ty(source).space())
        {
            function.redefine(value, function[value].with_op(Op::AddrSpaceCast), &[source]);
        }
    }
}
