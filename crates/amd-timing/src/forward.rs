//! Solves a forward problem over the wave's edges, for passes that add instructions according to its state.
//!
//! The state is a set of facts. A block's facts on entry only grow, so what its last visit asked for is right for every
//! path. Code without loops is visited once.

use std::ops::Range;

use cranelift_entity::EntityRef;
use warpwave_amd_mir::{BlockId, Function, Inst};

/// After so many sweeps, back edges must carry no facts. That leaves one more sweep.
const FREE_SWEEPS: u32 = 8;

pub trait Problem {
    /// Of two facts about the same thing, the lesser implies the other.
    type Fact: Copy + Ord;

    fn is_about_the_same(a: &Self::Fact, b: &Self::Fact) -> bool;

    /// Takes the facts from the start of the block to its end. With `settle`, the edits must leave none there.
    fn visit(&mut self, block: BlockId, facts: &mut Vec<Self::Fact>, settle: bool, edits: &mut Edits);
}

#[derive(Default)]
pub struct Edits {
    /// For each block, its part of `list`.
    blocks: Vec<Range<usize>>,
    /// What goes before the instruction with an index; with `None`, that instruction goes.
    list: Vec<(usize, Option<Inst>)>,
}

impl Edits {
    /// The indices within a block must not decrease.
    pub fn insert(&mut self, before: usize, inst: Inst) {
        self.list.push((before, Some(inst)));
    }

    pub fn remove(&mut self, index: usize) {
        self.list.push((index, None));
    }

    pub fn apply(mut self, function: &mut Function) {
        for (block, range) in function.blocks.values_mut().zip(self.blocks) {
            edit(&mut block.insts, self.list[range].iter_mut().map(std::mem::take));
        }
    }
}

/// Makes edits like those of [`Edits`] to one block. What is added gets the source location of its neighbour.
pub fn edit(insts: &mut Vec<Inst>, edits: impl ExactSizeIterator<Item = (usize, Option<Inst>)>) {
    if edits.len() == 0 {
        return;
    }
    let (mut old, mut next) = (std::mem::replace(insts, Vec::with_capacity(insts.len() + edits.len())).into_iter(), 0);
    for (index, added) in edits {
        insts.extend(old.by_ref().take(index.saturating_sub(next)));
        next = next.max(index);
        if let Some(inst) = added {
            let site = old.as_slice().first().or(insts.last()).map_or(inst.site, |near| near.site);
            insts.push(inst.at(site));
        } else {
            old.next();
            next += 1;
        }
    }
    insts.extend(old);
}

pub fn solve<P: Problem>(function: &Function, problem: &mut P) -> Edits {
    let count = function.blocks.len();
    let mut edits = Edits { blocks: vec![0..0; count], list: Vec::new() };
    let (mut entries, mut stale) = (vec![Vec::new(); count], vec![true; count]);
    let (mut facts, mut merged) = (Vec::new(), Vec::new());
    let (mut first_stale, mut sweeps) = (0, 0);
    while first_stale < count {
        for index in std::mem::replace(&mut first_stale, count)..count {
            if !std::mem::take(&mut stale[index]) {
                continue;
            }
            let (block, start) = (BlockId::new(index), edits.list.len());
            let targets = function.blocks[block].exit.targets();
            facts.clone_from(&entries[index]);
            let settle = sweeps >= FREE_SWEEPS && targets.iter().any(|&target| target <= block);
            problem.visit(block, &mut facts, settle, &mut edits);
            edits.blocks[index] = start..edits.list.len();
            for target in targets.iter().map(|target| target.index()).filter(|_| !facts.is_empty()) {
                merged.clone_from(&entries[target]);
                merged.extend_from_slice(&facts);
                merged.sort_unstable();
                merged.dedup_by(|later, earlier| P::is_about_the_same(earlier, later));
                if merged != entries[target] {
                    entries[target].clone_from(&merged);
                    stale[target] = true;
                    first_stale = if target <= index { first_stale.min(target) } else { first_stale };
                }
            }
        }
        sweeps += 1;
    }
    edits
}
