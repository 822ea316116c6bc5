//! Says what is known about pointers to global memory. Needs and leaves canonical form.
//!
//! Generic pointers that come from the host, and those to generic variables, are cast to global and back, for
//! `infer_spaces` to spread. Loads from memory that nothing writes while the kernel runs become invariant.

use cranelift_entity::EntityRef;
use warpwave_ir::{AttributeKind, Effects, Flags, Function, GlobalId, Module, Op, Type, Value};

use crate::Followers;
use crate::rewrite::forward_operands;

/// Pointers that still change after this many sweeps over the function are not worth the time.
const MAX_SWEEPS: usize = 8;

/// `global` is the space of global memory, and `arguments` one whose contents come from the host.
pub fn mark_global_pointers(module: &Module, id: GlobalId, function: &mut Function, global: u32, arguments: u32) {
    let mut pointers = Vec::with_capacity(function.value_count());
    pointers.extend(function.values().filter(|&value| function.ty(value).is_pointer()));
    mark_invariant_loads(module, id, function, &pointers);
    pointers
        .retain(|&pointer| function.ty(pointer) == Type::PTR && is_global(module, id, function, pointer, arguments));
    if pointers.is_empty() {
        return;
    }
    let (users, mut followers) = (function.values(), Followers::default());
    let mut forward: Vec<Value> = function.values().collect();
    for pointer in pointers {
        let cast = followers.add(function, pointer, Op::AddrSpaceCast, Type::pointer(global), &[pointer]);
        forward[pointer.index()] = followers.add(function, cast, Op::AddrSpaceCast, Type::PTR, &[cast]);
    }
    users.for_each(|user| forward_operands(function, user, &forward));
    followers.place(function);
}

fn is_global(module: &Module, id: GlobalId, function: &Function, pointer: Value, arguments: u32) -> bool {
    let source = match function.op(pointer) {
        Op::Global(symbol) => return module[symbol].variable().is_some(),
        Op::IntToPtr | Op::ExtractValue => function.operand(pointer, 0),
        _ => pointer,
    };
    module[id].is_kernel()
        && match function.op(source) {
            Op::Param(index) => !module.function_attributes(id).param(index as usize).has(AttributeKind::ByVal),
            Op::Load(_) => function.ty(function.operand(source, 0)).space() == arguments,
            _ => false,
        }
}

/// Takes every derived pointer for read-only, then strikes off those with a source that is not.
fn mark_invariant_loads(module: &Module, id: GlobalId, function: &mut Function, pointers: &[Value]) {
    let mut leaves = pointers.iter().filter(|&&pointer| is_read_only_leaf(module, id, function.op(pointer))).peekable();
    if leaves.peek().is_none() {
        return;
    }
    let mut derived = pointers.to_vec();
    derived.retain(|&pointer| !pointer_sources(function, pointer).is_empty());
    let mut read_only = vec![false; function.value_count()];
    leaves.chain(&derived).for_each(|pointer| read_only[pointer.index()] = true);
    let settled = (0..MAX_SWEEPS).any(|_| {
        let before = derived.len();
        derived.retain(|&value| {
            read_only[value.index()] = pointer_sources(function, value).iter().all(|source| read_only[source.index()]);
            read_only[value.index()]
        });
        derived.len() == before
    });
    for value in function.values().filter(|_| settled) {
        if matches!(function.op(value), Op::Load(_)) && read_only[function.operand(value, 0).index()] {
            function[value].flags |= Flags::INVARIANT;
        }
    }
}

fn is_read_only_leaf(module: &Module, id: GlobalId, leaf: Op) -> bool {
    match leaf {
        Op::Global(symbol) => module[symbol].variable().is_some_and(|variable| variable.constant),
        Op::Param(index) if module[id].is_kernel() => {
            let attributes = module.function_attributes(id);
            let has = |kind| attributes.param(index as usize).has(kind);
            let reads = has(AttributeKind::ReadOnly) || !attributes.function.effects().contains(Effects::WRITE);
            has(AttributeKind::NoAlias) && reads
        }
        _ => false,
    }
}

/// The pointers that a pointer is derived from.
pub fn pointer_sources(function: &Function, value: Value) -> &[Value] {
    match function.op(value) {
        _ if !function.ty(value).is_pointer() => &[],
        Op::PtrAdd | Op::AddrSpaceCast => &function.operands(value)[..1],
        Op::Select => &function.operands(value)[1..],
        Op::Phi(_) => function.operands(value),
        _ => &[],
    }
}
