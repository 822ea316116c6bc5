//! Changes to the edges of the graph that keep the phis right.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Function, Inst, Op, Type, Value};

/// A branch becomes a jump where it has one target, or where the other is nothing but `unreachable`.
pub fn drop_needless_edges(function: &mut Function) {
    for block in function.blocks.keys() {
        let Some(last) = function.terminator(block) else { continue };
        let Op::Branch([first, second]) = function.op(last) else { continue };
        let is_void = |target: Block| function.op(function.blocks[target][0]) == Op::Unreachable;
        let kept = if first == second || is_void(second) { Some(first) } else { is_void(first).then_some(second) };
        if let Some(kept) = kept {
            function.redefine(last, function[last].with_op(Op::Jump(kept)), &[]);
        }
    }
}

pub fn append_jump(function: &mut Function, block: Block, target: Block) {
    function.append(block, Inst::new(Op::Jump(target), Type::VOID), &[]);
}

/// Leaves the phis as they are.
pub fn redirect(function: &mut Function, from: Block, old: Block, new: Block) {
    if let Some(last) = function.terminator(from) {
        function.blocks_of_mut(last).iter_mut().filter(|target| **target == old).for_each(|target| *target = new);
    }
}

/// The one value of the entries, or else a new phi of them at the end of `block`.
pub fn merge(function: &mut Function, block: Block, incoming: &[(Block, Value)]) -> Value {
    // A leaf is there on every path, so it can also stand for what is undefined, but poison must not replace undef.
    let is_undefined = |value| matches!(function.op(value), Op::Undef | Op::Poison);
    let first = incoming.iter().map(|entry| entry.1).find(|&value| !is_undefined(value)).unwrap_or(incoming[0].1);
    let is_covered = |value| match function.op(value) {
        Op::Poison => function.op(first).is_leaf(),
        Op::Undef => matches!(function.op(first), Op::Undef | Op::Const(_) | Op::Global(_)),
        _ => value == first,
    };
    if incoming.iter().all(|entry| is_covered(entry.1)) {
        return first;
    }
    let phi = function.append(block, Inst::new(Op::Undef, function.ty(first)), &[]);
    function.set_incoming(phi, incoming);
    phi
}

/// Leads the edges from some predecessors of `target` through a new block, and returns it.
pub fn funnel(function: &mut Function, sources: &[Block], target: Block) -> Block {
    let block = function.add_block();
    let mut sorted: Vec<usize> = sources.iter().map(|source| source.index()).collect();
    sorted.sort_unstable();
    for phi in function.phis(target).to_vec() {
        let (moved, mut kept): (Vec<_>, Vec<_>) =
            function.incoming(phi).partition(|entry| sorted.binary_search(&entry.0.index()).is_ok());
        kept.push((block, merge(function, block, &moved)));
        function.set_incoming(phi, &kept);
    }
    append_jump(function, block, target);
    sources.iter().for_each(|&source| redirect(function, source, target, block));
    block
}
