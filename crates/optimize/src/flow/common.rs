//! Code that all arms have is run once: before their branch, or after they meet.

use smallvec::SmallVec;
use warpwave_ir::{Attachments, Block, Cfg, Effects, Flags, Op, Value};

use super::cost::{DEAR, speculation_cost};
use super::graph::{Blocks, Graph, Values};
use super::{beside, heads_loop};

/// How many instructions of each arm are passed over in the search for equal ones.
const WINDOW: usize = 8;
/// No code sinks into a block with more predecessors or phis.
const MAX_ARMS: usize = 8;
const MAX_PHIS: usize = 32;

/// What stays at the start of an arm.
#[derive(Default)]
struct Skipped {
    values: Values,
    effects: Effects,
}

impl Skipped {
    fn push(&mut self, graph: &Graph, value: Value) {
        self.values.push(value);
        self.effects |= graph.module.effects(graph.function, value);
    }

    fn can_be_passed(&self, graph: &Graph, value: Value) -> bool {
        let obstacles = match graph.module.effects(graph.function, value) {
            own if own.contains(Effects::CONVERGENT) => return false,
            Effects::READ => Effects::WRITE | Effects::OTHER | Effects::CONVERGENT,
            own if own.is_empty() => Effects::OTHER,
            _ => Effects::all(),
        };
        !self.effects.intersects(obstacles)
    }
}

/// Moves what both arms start with before their branch.
pub fn hoist(graph: &mut Graph, block: Block, [first, second]: [Block; 2]) -> bool {
    if [first, second].iter().any(|&arm| arm == block || graph.predecessors(arm) != [block]) {
        return false;
    }
    let (mut skipped, mut candidates) = (Skipped::default(), Values::new());
    let (mut seen, mut offered) = (0, 0);
    while seen + 1 < graph.function.blocks[first].len() && skipped.values.len() < WINDOW {
        while offered + 1 < graph.function.blocks[second].len() && candidates.len() < WINDOW {
            candidates.push(graph.function.blocks[second][offered]);
            offered += 1;
        }
        let value = graph.function.blocks[first][seen];
        seen += 1;
        // Equal operands are defined in neither arm.
        match candidates.iter().position(|&other| differences(graph, value, other).is_some_and(|at| at.is_empty())) {
            Some(index) if skipped.can_be_passed(graph, value) && can_lead(graph, &candidates[..=index]) => {
                let twin = candidates.remove(index);
                intersect(graph, value, twin);
                graph.replace(twin, value);
                graph.place(block, &[value]);
            }
            _ => skipped.push(graph, value),
        }
    }
    if seen == skipped.values.len() {
        return false;
    }
    graph.function.blocks[first].splice(..seen, skipped.values);
    graph.function.blocks[second].splice(..offered, candidates);
    true
}

/// Whether the last of the values may run before the others.
fn can_lead(graph: &Graph, values: &[Value]) -> bool {
    let mut skipped = Skipped::default();
    values[..values.len() - 1].iter().for_each(|&value| skipped.push(graph, value));
    skipped.can_be_passed(graph, values[values.len() - 1])
}

/// The operands in which two instructions differ, if they are otherwise alike and may be merged.
#[inline]
fn differences(graph: &mut Graph, first: Value, second: Value) -> Option<SmallVec<[usize; 4]>> {
    const KIND: Flags = Flags::VOLATILE.union(Flags::WEAK).union(Flags::FAR_MEMORY).union(Flags::MAY_BE_STACK);
    let (function, replacements) = (&*graph.function, &mut graph.replacements);
    let (one, other) = (&function[first], &function[second]);
    if one.op != other.op || one.ty != other.ty || (one.flags ^ other.flags).intersects(KIND) {
        return None;
    }
    let is_mergeable = match one.op {
        Op::Phi(_) | Op::Alloca(..) => false,
        Op::Call(_) => graph.module.effects(function, first).is_empty(),
        // The attachments of an atomic operation change what it does.
        Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(..) => one.metadata == other.metadata,
        _ => true,
    };
    let (ours, theirs) = (function.operands(first), function.operands(second));
    let differs = |&index: &usize| replacements.resolve(ours[index]) != replacements.resolve(theirs[index]);
    (is_mergeable && ours.len() == theirs.len()).then(|| (0..ours.len()).filter(differs).collect())
}

/// Leaves `kept` only the promises that both make.
fn intersect(graph: &mut Graph, kept: Value, dropped: Value) {
    let other = graph.function[dropped];
    let inst = &mut graph.function[kept];
    inst.flags &= other.flags;
    if inst.metadata != other.metadata {
        inst.metadata = Attachments::NONE;
    }
}

/// Moves the store or the dear operation that all predecessors end with into the block where they meet.
pub fn sink(graph: &mut Graph, cfg: &Cfg, block: Block) -> bool {
    if !(2..=MAX_ARMS).contains(&graph.predecessors(block).len()) || heads_loop(cfg, block) {
        return false;
    }
    let arms = Blocks::from_slice(graph.predecessors(block));
    let (mut phis, mut sunk) = (graph.phis(block), Values::new());
    let count = phis.len();
    while let Some(value) = (phis.len() <= MAX_PHIS).then(|| sink_last(graph, &arms, &mut phis)).flatten() {
        sunk.push(value);
    }
    if sunk.is_empty() {
        return false;
    }
    graph.function.blocks[block].splice(..count, phis.into_iter().chain(sunk.into_iter().rev()));
    true
}

/// Takes the last instruction from each arm, and gives the one that stands for all.
fn sink_last(graph: &mut Graph, arms: &[Block], phis: &mut Values) -> Option<Value> {
    let last_of = |&arm: &Block| match graph.function.blocks[arm][..] {
        [.., value, last] if matches!(graph.function.op(last), Op::Jump(_)) => Some(value),
        _ => None,
    };
    let values: Values = arms.iter().map(last_of).collect::<Option<_>>()?;
    let kept = values[0];
    // The operand that may differ. A phi of addresses would hide what they point into.
    let free = match graph.function.op(kept) {
        // Lanes in another arm may be waiting for an atomic or volatile store.
        Op::Store(_) if graph.module.effects(graph.function, kept) == Effects::WRITE => 1,
        op if op.marks_lifetime() => usize::MAX,
        Op::FDiv | Op::FRem | Op::UDiv | Op::SDiv | Op::URem | Op::SRem => 0,
        Op::Intrinsic(_) if speculation_cost(graph.module, graph.function, kept)? >= DEAR => 0,
        _ => return None,
    };
    let mut needs_phi = false;
    for &other in &values[1..] {
        let differing = differences(graph, kept, other).filter(|at| at.iter().all(|&index| index == free))?;
        needs_phi |= !differing.is_empty();
    }
    let types =
        values.iter().filter(|_| needs_phi).map(|&value| graph.function.ty(graph.function.operand(value, free)));
    if types.clone().min() != types.max() {
        return None;
    }
    // No arm dominates the block, so only its phis can use the results.
    let mut users = Values::new();
    for &phi in &*phis {
        match arms.iter().zip(&values).filter(|&(&arm, &value)| graph.input(phi, arm) == value).count() {
            0 => {}
            count if count == arms.len() => users.push(phi),
            _ => return None,
        }
    }
    phis.retain(|phi| !users.contains(phi));
    users.iter().for_each(|&phi| graph.replace(phi, kept));
    if needs_phi {
        let inputs = values.iter().map(|&value| graph.function.operand(value, free));
        let incoming: SmallVec<[_; MAX_ARMS]> = arms.iter().copied().zip(inputs).collect();
        let phi = graph.function.create(beside(graph.function[kept], Op::Undef, graph.function.ty(incoming[0].1)), &[]);
        graph.function.set_incoming(phi, &incoming);
        phis.push(phi);
        graph.function.operands_mut(kept)[free] = phi;
    }
    for (&arm, &value) in arms.iter().zip(&values) {
        intersect(graph, kept, value);
        let values = &mut graph.function.blocks[arm];
        values.remove(values.len() - 2);
    }
    Some(kept)
}
