//! Removes the blocks that only lead on to another: the target's phis take over their entries.
//!
//! Each target absorbs all such blocks before it at once, and the terminators change afterwards, so neither a large
//! switch nor a large phi is visited more than once. A loop keeps the blocks in which its entries or its back edges
//! meet, since that is where its lanes reconverge.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use warpwave_ir::{Block, Cfg, Flags, Function, Op, Value};

use super::{goes_back, heads_loop};

/// A block with more phis than this stays, since they are searched for each of the target's.
const MAX_PHIS: usize = 256;

/// Leaves `cfg` out of date, except for its order and which blocks head loops.
pub fn bypass_empty_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let mut pass = Bypass { function, cfg, entries: Entries::default(), targets: SecondaryMap::new() };
    let mut has_changed = false;
    for &target in cfg.order().iter().rev() {
        let predecessors = cfg.predecessors(target);
        if predecessors.len() > 1
            && pass.targets[target].is_none()
            && predecessors.iter().any(|&block| pass.is_needless(block, target))
        {
            has_changed |= pass.absorb_into(target);
        }
    }
    if has_changed {
        for &block in cfg.order() {
            let Some(last) = pass.function.terminator(block) else { continue };
            for target in pass.function.blocks_of_mut(last) {
                while let Some(next) = pass.targets[*target] {
                    *target = next;
                }
            }
        }
    }
    has_changed
}

/// The entries of one block's phis, as a table with a row for each predecessor.
#[derive(Default)]
struct Entries {
    width: usize,
    blocks: Vec<Block>,
    values: Vec<Value>,
    /// Stale wherever `blocks` disagrees.
    rows: SecondaryMap<Block, u32>,
}

impl Entries {
    fn load(&mut self, function: &Function, phis: &[Value], predecessors: &[Block]) {
        self.width = phis.len();
        self.blocks.clear();
        self.values.clear();
        predecessors.iter().for_each(|&block| self.push(block, phis));
        for (column, &phi) in phis.iter().enumerate() {
            function.incoming(phi).for_each(|(from, value)| self.set(from, column, value));
        }
    }

    fn push(&mut self, block: Block, values: &[Value]) {
        self.rows[block] = self.blocks.len() as u32;
        self.blocks.push(block);
        self.values.extend_from_slice(values);
    }

    fn row(&self, block: Block) -> Option<&[Value]> {
        let row = self.rows[block] as usize;
        (self.blocks.get(row) == Some(&block)).then(|| &self.values[row * self.width..][..self.width])
    }

    fn set(&mut self, block: Block, column: usize, value: Value) {
        self.values[self.rows[block] as usize * self.width + column] = value;
    }
}

struct Bypass<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    entries: Entries,
    /// Where the edges to each removed block go.
    targets: SecondaryMap<Block, Option<Block>>,
}

impl Bypass<'_> {
    /// Where a block has phis, it does not dominate the target, so only the target's phis can use them.
    fn is_needless(&self, block: Block, target: Block) -> bool {
        let (function, cfg) = (&*self.function, self.cfg);
        let Some((&last, rest)) = function.blocks[block].split_last() else { return false };
        let is_empty =
            rest.len() <= MAX_PHIS && rest.last().is_none_or(|&value| matches!(function.op(value), Op::Phi(_)));
        if !is_empty || !matches!(function.op(last), Op::Jump(_)) || heads_loop(cfg, block) {
            return false;
        }
        match *cfg.predecessors(block) {
            [] => false,
            _ if !heads_loop(cfg, target) => true,
            // One branch cannot carry the hints of two loops.
            [only] => rest.is_empty() && !(goes_back(cfg, block, target) && self.may_close_loop(only, block)),
            _ => false,
        }
    }

    fn may_close_loop(&self, block: Block, ignored: Block) -> bool {
        let leads_back = |next: Block| goes_back(self.cfg, block, self.targets[next].unwrap_or(next));
        let successors = self.function.successors(block);
        successors.len() > 2 || successors.iter().any(|&next| next != ignored && leads_back(next))
    }

    fn absorb_into(&mut self, target: Block) -> bool {
        let phis = SmallVec::<[Value; 8]>::from_slice(self.function.phis(target));
        self.entries.load(self.function, &phis, self.cfg.predecessors(target));
        let (mut next, mut has_changed) = (0, false);
        while let Some(&block) = self.entries.blocks.get(next) {
            if self.is_needless(block, target) && self.absorb(block) {
                self.remove(block, target);
                has_changed = true;
            }
            next += 1;
        }
        if has_changed {
            let Entries { width, blocks, values, .. } = &self.entries;
            for (column, &phi) in phis.iter().enumerate() {
                let all = blocks.iter().copied().zip(values[column..].iter().step_by(*width).copied());
                let kept: SmallVec<[_; 8]> = all.filter(|entry| self.targets[entry.0].is_none()).collect();
                self.function.set_incoming(phi, &kept);
            }
        }
        has_changed
    }

    /// Adds rows for the block's predecessors, unless one of them has a row with other values.
    fn absorb(&mut self, block: Block) -> bool {
        let (function, entries) = (&*self.function, &mut self.entries);
        let own = SmallVec::<[Value; 8]>::from_slice(entries.row(block).unwrap_or_default());
        let (predecessors, phis) = (self.cfg.predecessors(block), function.phis(block));
        let differs = |column: usize, from, value| entries.row(from).is_some_and(|row| row[column] != value);
        let conflicts = own.iter().enumerate().any(|(column, value)| match phis.contains(value) {
            true => function.incoming(*value).any(|(from, input)| differs(column, from, input)),
            false => predecessors.iter().any(|&from| differs(column, from, *value)),
        });
        if conflicts {
            return false;
        }
        for &from in predecessors {
            if entries.row(from).is_none() {
                entries.push(from, &own);
            }
        }
        for (column, &phi) in own.iter().enumerate().filter(|(_, value)| phis.contains(value)) {
            function.incoming(phi).for_each(|(from, value)| entries.set(from, column, value));
        }
        true
    }

    fn remove(&mut self, block: Block, target: Block) {
        let (function, from) = (&mut *self.function, self.cfg.predecessors(block)[0]);
        if goes_back(self.cfg, block, target)
            && let (Some(old), Some(new)) = (function.terminator(block), function.terminator(from))
        {
            let old = function[old];
            function[new].metadata = old.metadata;
            function[new].flags |= old.flags & Flags::NO_UNROLL;
        }
        function.blocks[block].clear();
        self.targets[block] = Some(target);
    }
}
