//! Trades branches for work that is always done.
//!
//! A branch costs a GPU several instructions, and where lanes disagree it runs both sides anyway. So cheap arms become
//! selects, and two branches to one place become one. The sweep is in postorder, so that inner branches go first, and
//! what they add counts against the budget of those around them. Nothing with an effect is made to run more often, and
//! conditions are joined by selects, which keep out the poison of a side that was not taken.

use warpwave_ir::{Attachments, Block, Cfg, Flags, Function, Inst, Op, Result, TailKind, Type, Value};
use warpwave_lower::edges;

use super::cost::{speculation_cost, words};
use super::graph::{Blocks, Graph, Values};
use super::{beside, clean_up, common, switches};
use crate::Context;

/// The most that both arms and their selects may cost together.
const SELECT_BUDGET: u32 = 8;
/// The most that a second condition may cost. Its selects count double, since a branch remains.
const MERGE_BUDGET: u32 = 9;
/// No longer block is moved, even if its instructions are free.
const MAX_MOVED: usize = 48;

pub fn make_selects(context: Context, function: &mut Function) -> Result<bool> {
    if function.blocks.len() == 1 {
        return Ok(false);
    }
    let mut has_changed = merge_returns(function);
    if has_changed {
        clean_up(context, function)?;
    }
    let cfg = Cfg::new(function);
    let mut graph = Graph::new(context.module, function, &cfg);
    for &block in cfg.order().iter().rev() {
        while !graph.function.blocks[block].is_empty() && improve(&mut graph, &cfg, block) {
            has_changed = true;
        }
    }
    graph.replacements.update_all(graph.function);
    if has_changed {
        clean_up(context, function)?;
    }
    Ok(has_changed)
}

/// Gives the paths to different returns a block to meet in.
fn merge_returns(function: &mut Function) -> bool {
    let is_tail_call =
        |&value: &Value| matches!(function.op(value), Op::Call(call) if call.tail == Some(TailKind::MustTail));
    let returns = |block: &Block| function.terminator(*block).is_some_and(|last| function.op(last) == Op::Return);
    let exits: Blocks = function.blocks.keys().filter(returns).collect();
    if exits.len() < 2 || exits.iter().any(|&block| function.blocks[block].iter().any(is_tail_call)) {
        return false;
    }
    let (common, mut results) = (function.add_block(), Vec::new());
    let mut model = Inst::new(Op::Return, Type::VOID);
    for block in exits {
        let Some(last) = function.terminator(block) else { continue };
        model = function[last];
        results.extend(function.operands(last).first().map(|&result| (block, result)));
        function.redefine(last, beside(model, Op::Jump(common), Type::VOID), &[]);
    }
    let result = (!results.is_empty()).then(|| edges::merge(function, common, &results));
    function.append(common, model, result.as_slice());
    true
}

/// Each step removes an edge, a switch or an instruction.
fn improve(graph: &mut Graph, cfg: &Cfg, block: Block) -> bool {
    let last = graph.last(block);
    if graph.is_crowded(block) || graph.function.blocks_of(last).iter().any(|&next| graph.is_crowded(next)) {
        return false;
    }
    for index in 0..graph.function.blocks_of(last).len() {
        graph.remove_trivial_phis(graph.function.blocks_of(last)[index]);
    }
    graph.replacements.update(graph.function, last);
    match graph.function.op(last) {
        Op::Jump(next) => join(graph, block, next) || common::sink(graph, cfg, next),
        Op::Branch(targets @ [first, second]) if first != second => {
            common::hoist(graph, block, targets)
                || flatten(graph, block)
                || (0..2).any(|side| merge_branches(graph, block, targets, side))
        }
        Op::Switch(_) => switches::simplify(graph, block),
        _ => false,
    }
}

/// Whether only `from` leads to the block, and the block can be moved into it.
pub fn is_arm(graph: &Graph, from: Block, block: Block) -> bool {
    graph.predecessors(block) == [from]
        && block != from
        && graph.function.blocks[block].len() <= MAX_MOVED
        && graph.function.successors(block).iter().all(|&next| !graph.is_crowded(next))
}

fn join(graph: &mut Graph, block: Block, next: Block) -> bool {
    if !is_arm(graph, block, next) {
        return false;
    }
    for after in Blocks::from_slice(graph.function.successors(next)) {
        graph.move_edge(next, block, after);
    }
    graph.function.blocks[block].pop();
    let values = std::mem::take(&mut graph.function.blocks[next]);
    graph.function.blocks[block].extend(values);
    true
}

/// What it costs to run all of these blocks, if that is safe.
pub fn arms_cost(graph: &Graph, arms: impl IntoIterator<Item = Block>) -> Option<u32> {
    let function = &*graph.function;
    let mut values = arms.into_iter().flat_map(|arm| function.blocks[arm].iter().rev().skip(1));
    values.try_fold(0u32, |sum, &value| Some(sum.saturating_add(speculation_cost(graph.module, function, value)?)))
}

/// What it costs to choose between the inputs that two predecessors give the phis of a block.
fn selects_cost(graph: &mut Graph, block: Block, sources: [Block; 2]) -> u32 {
    let mut cost = 0u32;
    for phi in graph.phis(block) {
        let inputs = sources.map(|from| graph.input(phi, from));
        if inputs[0] != inputs[1]
            && !inputs.iter().any(|&input| matches!(graph.function.op(input), Op::Undef | Op::Poison))
        {
            cost = cost.saturating_add(words(graph.module, graph.function.ty(phi)));
        }
    }
    cost
}

/// For each phi of `target`, a select in `block` between its inputs from two sources.
fn select_inputs(graph: &mut Graph, block: Block, condition: Value, target: Block, sources: [Block; 2]) -> Values {
    let phis = graph.phis(target);
    let choose = |phi| {
        let [if_true, if_false] = sources.map(|from| graph.input(phi, from));
        graph.select(block, condition, if_true, if_false)
    };
    phis.into_iter().map(choose).collect()
}

/// Where a successor of `block` jumps to, if it is an arm that does.
pub fn end_of_arm(graph: &Graph, block: Block, arm: Block) -> Option<Block> {
    match graph.function.op(graph.last(arm)) {
        Op::Jump(next) if is_arm(graph, block, arm) => Some(next),
        _ => None,
    }
}

/// Ends a block with `op`, which takes over the loop hints of a terminator that it replaces.
pub fn merge_terminators(graph: &mut Graph, block: Block, arms: &[Block], op: Op, operands: &[Value]) {
    let mut inst = beside(graph.function[graph.last(block)], op, Type::VOID);
    for &source in arms.iter().chain([&block]) {
        let old = graph.function[graph.last(source)];
        inst.flags |= old.flags & Flags::NO_UNROLL;
        if has_loop_hints(graph, source) {
            inst.metadata = old.metadata;
        }
    }
    graph.set_terminator(block, inst, operands);
}

fn has_loop_hints(graph: &Graph, block: Block) -> bool {
    let metadata = graph.function[graph.last(block)].metadata;
    metadata != Attachments::NONE && graph.module.metadata.attachment(metadata, "llvm.loop").is_some()
}

/// If the block heads a cheap triangle or diamond: where its sides meet, and from which blocks.
pub fn cheap_sides(graph: &mut Graph, block: Block) -> Option<(Block, [Block; 2])> {
    let Op::Branch(targets) = graph.function.op(graph.last(block)) else { return None };
    let (end, sources) = match targets.map(|arm| end_of_arm(graph, block, arm)) {
        [Some(first), Some(second)] if first == second => (first, targets),
        [Some(end), _] if end == targets[1] => (end, [targets[0], block]),
        [_, Some(end)] if end == targets[0] => (end, [block, targets[1]]),
        _ => return None,
    };
    let cost = arms_cost(graph, sources.into_iter().filter(|&source| source != block))?;
    (cost.saturating_add(selects_cost(graph, end, sources)) <= SELECT_BUDGET).then_some((end, sources))
}

fn flatten(graph: &mut Graph, block: Block) -> bool {
    let Some((end, sources)) = cheap_sides(graph, block) else { return false };
    let arms: Blocks = sources.into_iter().filter(|&source| source != block).collect();
    let condition = graph.function.operand(graph.last(block), 0);
    merge_terminators(graph, block, &arms, Op::Jump(end), &[]);
    arms.iter().for_each(|&arm| graph.dissolve(arm, block));
    let inputs = select_inputs(graph, block, condition, end, sources);
    arms.iter().for_each(|&arm| graph.remove_edge(arm, end));
    graph.set_edge(block, end, &inputs);
    true
}

/// The arm on one side may branch to where the other side goes.
fn merge_branches(graph: &mut Graph, block: Block, targets: [Block; 2], side: usize) -> bool {
    let (arm, shared) = (targets[side], targets[1 - side]);
    let Op::Branch(next) = graph.function.op(graph.last(arm)) else { return false };
    let Some(shared_side) = next.iter().position(|&target| target == shared) else { return false };
    let sources = if side == 0 { [arm, block] } else { [block, arm] };
    if next[0] == next[1]
        || !is_arm(graph, block, arm)
        || has_loop_hints(graph, block) && has_loop_hints(graph, arm)
        || arms_cost(graph, [arm]).is_none_or(|cost| {
            cost.saturating_add(selects_cost(graph, shared, sources).saturating_mul(2)) > MERGE_BUDGET
        })
    {
        return false;
    }
    let [first, second] = [block, arm].map(|from| graph.function.operand(graph.last(from), 0));
    merge_terminators(graph, block, &[arm], Op::Branch(next), &[first]);
    graph.dissolve(arm, block);
    let inputs = select_inputs(graph, block, first, shared, sources);
    let to_shared = graph.function.leaf(Op::Const((shared_side == 0).into()), Type::I1);
    let [if_true, if_false] = sources.map(|source| if source == arm { second } else { to_shared });
    let both = graph.select(block, first, if_true, if_false);
    graph.function.set_operands(graph.last(block), &[both]);
    graph.remove_edge(arm, shared);
    graph.set_edge(block, shared, &inputs);
    graph.move_edge(arm, block, next[1 - shared_side]);
    true
}
