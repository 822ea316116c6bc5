//! A wave returns once, with all of its lanes.

use warpwave_ir::{Block, Function, Op, TailKind, Value};

use super::Flow;
use warpwave_lower::edges::merge;

/// Leads all returns to a new block, if there are several.
pub fn unify(function: &mut Function) -> Option<Block> {
    let ends = function.blocks.keys().filter_map(|block| Some((block, function.terminator(block)?)));
    let returns: Vec<(Block, Value)> = ends.filter(|&(_, last)| function.op(last) == Op::Return).collect();
    let &[(_, model), _, ..] = &returns[..] else { return None };
    let exit = function.add_block();
    let results: Vec<Value> = (0..function.operands(model).len())
        .map(|index| {
            let incoming: Vec<_> =
                returns.iter().map(|&(block, last)| (block, function.operand(last, index))).collect();
            merge(function, exit, &incoming)
        })
        .collect();
    function.append(exit, function[model], &results);
    for (_, last) in returns {
        function.redefine(last, function[last].with_op(Op::Jump(exit)), &[]);
    }
    Some(exit)
}

/// Where no lane waits at the exit, a block that ends in a tail call gets its return back. Tells whether any did.
pub fn restore_tail_calls(function: &mut Function, flow: &mut Flow, exit: Block) -> bool {
    let Some(model) = function.terminator(exit).filter(|_| !flow.routes.is_awaited(exit)) else { return false };
    let (predecessors, mut restored) = (flow.predecessors(exit).to_vec(), 0);
    for &block in &predecessors {
        let &[.., call, last] = &function.blocks[block][..] else { continue };
        let Op::Call(details) = function.op(call) else { continue };
        if !matches!(details.tail, Some(TailKind::Tail | TailKind::MustTail)) {
            continue;
        }
        let from_here = |result: Value| match flow.block_of(result) {
            home if home == exit => {
                function.incoming(result).find(|entry| entry.0 == block).map_or(result, |entry| entry.1)
            }
            _ => result,
        };
        let results: Vec<Value> = function.operands(model).iter().map(|&result| from_here(result)).collect();
        function.redefine(last, function[last].with_op(Op::Return), &results);
        for phi in function.phis(exit).to_vec() {
            function.retain_incoming(phi, |from| from != block);
        }
        restored += 1;
    }
    if restored == predecessors.len() {
        function.blocks[exit].clear();
    }
    restored > 0
}
