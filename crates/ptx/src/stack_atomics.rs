//! Marks the atomic operations whose generic address may be on the stack, which PTX's atomic instructions do not reach.

use warpwave_ir::{Flags, Function, GlobalId, Module, Op, Ordering, Type};
use warpwave_lower::excludes_space;

use crate::space;

pub fn mark_stack_atomics(module: &Module, id: GlobalId, function: &mut Function) {
    let is_atomic = |op| match op {
        Op::Load(access) | Op::Store(access) => access.ordering != Ordering::NotAtomic,
        _ => matches!(op, Op::AtomicRmw(..) | Op::CmpXchg(..)),
    };
    let instructions = || function.blocks.values().flatten().copied();
    let is_generic = |&value: &_| is_atomic(function.op(value)) && function.ty(function.operand(value, 0)) == Type::PTR;
    let atomics: Vec<_> = instructions().filter(is_generic).collect();
    // A kernel has no caller, and the frames of its callees are gone when it runs.
    let has_frame = || instructions().any(|value| matches!(function.op(value), Op::Alloca(..)));
    if atomics.is_empty() || module[id].is_kernel() && !has_frame() {
        return;
    }
    for atomic in atomics {
        let may_be_stack = !excludes_space(module, function, atomic, space::LOCAL);
        function[atomic].flags.set(Flags::MAY_BE_STACK, may_be_stack);
    }
}
