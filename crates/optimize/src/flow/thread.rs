//! Sends predecessors straight to where a block's branch would take them.
//!
//! The predecessors that decide the branch the same way share one copy of the block, which jumps. Only small blocks are
//! copied, since lanes that part run every copy. No loop header is, so no loop gains an entry, and none gains a back
//! edge. A sweep in reverse postorder lets one decision lead to the next; SSA form is repaired once, after it.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use warpwave_ir::{Block, Cfg, Dominators, Effects, Function, Op, Result, Type, Value};
use warpwave_lower::{Duplicate, edges, repair_ssa};

use super::clean::target_for;
use super::facts::Facts;
use super::graph::{Blocks, Graph, Values};
use super::selects::cheap_sides;
use super::{beside, clean_up, goes_back, heads_loop};
use crate::Context;

const MAX_ROUNDS: usize = 3;
/// The most instructions in a block that is copied, with those of its condition.
const MAX_COPIED: usize = 5;
const MAX_PHIS: usize = 64;
/// How many dominators of a predecessor are asked for what they have decided.
const MAX_ANCESTORS: usize = 4;
/// How many blocks before a branch are searched for convergent operations.
const MAX_SEARCHED: usize = 16;

pub fn thread_jumps(context: Context, function: &mut Function) -> Result<bool> {
    let mut rounds = 0;
    while rounds < MAX_ROUNDS && function.blocks.len() > 1 && sweep(context, function) {
        clean_up(context, function)?;
        rounds += 1;
    }
    Ok(rounds > 0)
}

fn sweep(context: Context, function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let has_choice = |block: Block| function.successors(block).len() > 1;
    if !cfg
        .order()
        .iter()
        .any(|&block| cfg.predecessors(block).len() > 1 && has_choice(block) && !heads_loop(&cfg, block))
    {
        return false;
    }
    let (graph, dominators) = (Graph::new(context.module, function, &cfg), Dominators::new(&cfg));
    let (notes, duplicates) = Default::default();
    let mut pass = Threader { graph, cfg: &cfg, dominators, notes, duplicates };
    let has_changed = cfg.order().iter().fold(false, |has_changed, &block| pass.thread(block) | has_changed);
    if has_changed {
        repair_ssa(pass.graph.function, &pass.duplicates);
    }
    has_changed
}

#[derive(Clone, Copy, Default)]
struct Note {
    /// The block that this one is a copy of.
    original: Option<Block>,
    /// Such a block no longer dominates what it did.
    has_copies: bool,
    is_convergent: Option<bool>,
}

struct Threader<'a> {
    graph: Graph<'a>,
    cfg: &'a Cfg,
    dominators: Dominators,
    notes: SecondaryMap<Block, Note>,
    duplicates: Vec<Duplicate>,
}

impl Threader<'_> {
    fn thread(&mut self, block: Block) -> bool {
        let graph = &self.graph;
        let successors = graph.function.successors(block);
        if successors.len() < 2
            || self.cfg.predecessors(block).len() < 2 && graph.predecessors(block).len() < 2
            || heads_loop(self.cfg, block)
            || !self.can_copy(block)
        {
            return false;
        }
        let sources = Blocks::from_slice(graph.predecessors(block));
        let mut decided: SmallVec<[(Block, Block); 4]> =
            sources.iter().filter_map(|&from| Some((self.decide(from, block)?, from))).collect();
        decided.retain(|entry| !self.follows_convergent(entry.1, block));
        decided.sort_unstable();
        let is_complete = decided.len() == sources.len();
        if decided.is_empty() || !is_complete && self.will_be_flat(block) {
            return false;
        }
        let mut has_changed = false;
        for group in decided.chunk_by(|first, second| first.0 == second.0) {
            let (target, sources): (_, Blocks) = (group[0].0, group.iter().map(|entry| entry.1).collect());
            if is_complete || !self.needs_one_entry(block, target) {
                self.copy(block, &sources, target);
                has_changed = true;
            }
        }
        if has_changed && self.graph.predecessors(block).is_empty() {
            for next in Blocks::from_slice(self.graph.function.successors(block)) {
                self.graph.remove_edge(block, next);
            }
        }
        has_changed
    }

    /// Whether selects can remove the branch whose sides meet here, which beats a shortcut for one of them.
    fn will_be_flat(&mut self, block: Block) -> bool {
        let sides = self.dominator(block).and_then(|head| cheap_sides(&mut self.graph, head));
        sides.is_some_and(|(end, _)| end == block)
    }

    fn can_copy(&self, block: Block) -> bool {
        let (graph, function) = (&self.graph, &*self.graph.function);
        let mut work = graph.body(block).iter().filter(|&&value| !function.op(value).marks_lifetime());
        let is_plain = |&value: &Value| match function.op(value) {
            Op::Alloca(..) => false,
            Op::Call(_) => graph.module.effects(function, value).is_empty(),
            _ => true,
        };
        work.by_ref().take(MAX_COPIED).all(is_plain)
            && work.next().is_none()
            && function.blocks[block].len() <= MAX_PHIS
            && !graph.is_crowded(block)
            && function.successors(block).iter().all(|&next| !graph.is_crowded(next))
    }

    /// Where the block's terminator goes after this predecessor.
    fn decide(&mut self, from: Block, block: Block) -> Option<Block> {
        let mut facts = Facts::default();
        let (mut edge, mut ancestor) = (Some(block), from);
        for _ in 0..MAX_ANCESTORS {
            if self.graph.is_crowded(ancestor) {
                return None;
            }
            edge.into_iter().for_each(|to| facts.learn_edge(self.graph.function, ancestor, to));
            (edge, ancestor) = match (self.graph.predecessors(ancestor), self.dominator(ancestor)) {
                (&[only], _) if !self.heads_loop(ancestor) => (Some(ancestor), only),
                (_, Some(above)) if !self.notes[above].has_copies => (None, above),
                _ => break,
            };
        }
        let phis = self.graph.phis(block);
        let inputs: SmallVec<[_; 8]> = phis.into_iter().map(|phi| (phi, self.graph.input(phi, from))).collect();
        let last = self.graph.last(block);
        let function = &mut *self.graph.function;
        let condition = function.operand(last, 0);
        let bits = facts.evaluate(function, condition, &inputs)?;
        let known = function.leaf(Op::Const(bits), function.ty(condition));
        target_for(function, last, known)
    }

    fn heads_loop(&self, block: Block) -> bool {
        self.notes[block].original.is_none() && heads_loop(self.cfg, block)
    }

    /// The immediate dominator before the sweep.
    fn dominator(&self, block: Block) -> Option<Block> {
        self.dominators.parent(self.notes[block].original.unwrap_or(block))
    }

    fn is_convergent(&mut self, block: Block) -> bool {
        let Graph { module, function, .. } = &self.graph;
        let is_convergent = |&value: &Value| module.effects(function, value).contains(Effects::CONVERGENT);
        *self.notes[block].is_convergent.get_or_insert_with(|| function.blocks[block].iter().any(is_convergent))
    }

    /// Whether the lanes that take this edge must go on taking it together.
    fn needs_one_entry(&mut self, block: Block, target: Block) -> bool {
        goes_back(self.cfg, block, target) || self.graph.predecessors(target).len() == 1 && self.is_convergent(target)
    }

    /// Whether a convergent operation may come between the block's dominator and this predecessor. A shortcut after
    /// it could take it out of a loop, where lanes from different iterations would meet.
    fn follows_convergent(&mut self, source: Block, block: Block) -> bool {
        let top = self.dominator(block).map_or(0, |above| self.cfg.position(above));
        let (mut found, mut next) = (SmallVec::<[Block; MAX_SEARCHED]>::from_slice(&[source]), 0);
        while let Some(&at) = found.get(next).filter(|_| next < MAX_SEARCHED) {
            next += 1;
            if self.cfg.position(self.notes[at].original.unwrap_or(at)) <= top {
                continue;
            }
            if self.is_convergent(at) {
                return true;
            }
            for &from in self.graph.predecessors(at).iter().take(MAX_SEARCHED) {
                if !found.contains(&from) {
                    found.push(from);
                }
            }
        }
        false
    }

    fn copy(&mut self, block: Block, sources: &[Block], target: Block) {
        let (graph, first) = (&mut self.graph, self.duplicates.len());
        let new = graph.add_block();
        for original in graph.phis(block) {
            let incoming: SmallVec<[_; 4]> = sources.iter().map(|&from| (from, graph.input(original, from))).collect();
            let copy = edges::merge(graph.function, new, &incoming);
            self.duplicates.push(Duplicate { original, block: new, copy });
        }
        let translate = |duplicates: &[Duplicate], value| {
            duplicates[first..].iter().find(|entry| entry.original == value).map_or(value, |entry| entry.copy)
        };
        for original in Values::from_slice(graph.body(block)) {
            let operands: Values =
                graph.function.operands(original).iter().map(|&operand| translate(&self.duplicates, operand)).collect();
            let copy = graph.function.append(new, graph.function[original], &operands);
            self.duplicates.push(Duplicate { original, block: new, copy });
        }
        let (last, jump) = (graph.function[graph.last(block)], Op::Jump(target));
        let closes_loop = goes_back(self.cfg, block, target);
        graph.function.append(new, if closes_loop { last.with_op(jump) } else { beside(last, jump, Type::VOID) }, &[]);
        let phis = graph.phis(target);
        let inputs: Values = phis.into_iter().map(|phi| translate(&self.duplicates, graph.input(phi, block))).collect();
        graph.set_edge(new, target, &inputs);
        for &from in sources {
            edges::redirect(graph.function, from, block, new);
            graph.remove_edge(from, block);
            graph.set_edge(from, new, &[]);
        }
        self.notes[block].has_copies = true;
        self.notes[new].original = Some(block);
    }
}
