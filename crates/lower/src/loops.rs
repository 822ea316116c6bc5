//! The loops that have one entry, each known by its header.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Block, Cfg, Dominators, Function, Value};

use crate::edges::funnel;

#[derive(Default)]
pub struct Loops {
    /// The innermost loop of each block. A header is in its own.
    innermost: SecondaryMap<Block, Option<Block>>,
    parents: SecondaryMap<Block, Option<Block>>,
    depths: SecondaryMap<Block, u32>,
    /// Inner loops first.
    headers: Vec<Block>,
    /// Where the cycles with several entries close.
    tangles: Vec<Block>,
}

impl Loops {
    /// `None` if a cycle has several entries.
    pub fn find(cfg: &Cfg, dominators: &Dominators) -> Option<Self> {
        Some(Self::natural(cfg, dominators)).filter(|loops| loops.tangles.is_empty())
    }

    /// Leaves out the cycles with several entries: their blocks count only for the loops around them.
    pub fn natural(cfg: &Cfg, dominators: &Dominators) -> Self {
        let (mut loops, mut pending) = (Self::default(), Vec::new());
        // For each header, one of a loop around it. Followed to its end, it gives the outermost found so far.
        let mut outer: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        for &header in cfg.order().iter().rev() {
            pending.extend(split_predecessors(cfg, header).1);
            if pending.is_empty() {
                continue;
            }
            if !pending.iter().all(|&latch| dominators.dominates(header, latch)) {
                loops.tangles.push(header);
                pending.clear();
                continue;
            }
            loops.innermost[header] = Some(header);
            loops.headers.push(header);
            while let Some(block) = pending.pop() {
                let Some(mut inner) = loops.innermost[block] else {
                    loops.innermost[block] = Some(header);
                    pending.extend(cfg.predecessors(block));
                    continue;
                };
                while let Some(next) = outer[inner] {
                    (outer[inner], inner) = (Some(header), next);
                }
                if inner != header {
                    (loops.parents[inner], outer[inner]) = (Some(header), Some(header));
                    pending.extend(split_predecessors(cfg, inner).0);
                }
            }
        }
        for &header in loops.headers.iter().rev() {
            loops.depths[header] = loops.parents[header].map_or(0, |parent| loops.depths[parent]) + 1;
        }
        loops
    }

    /// Leaves each header two predecessors: one that only jumps to it, and one that is in no inner loop. Tells whether
    /// that took new blocks.
    pub fn add_preheaders_and_latches(&self, function: &mut Function, cfg: &Cfg) -> bool {
        let count = function.blocks.len();
        for &header in &self.headers {
            let (entering, latches) = split_predecessors(cfg, header);
            if !matches!(entering, [only] if function.successors(*only).len() == 1) {
                funnel(function, entering, header);
            }
            if !matches!(latches, [only] if self.innermost[*only] == Some(header)) {
                let own = latches.iter().filter(|&&latch| self.innermost[latch] == Some(header));
                let hints = own.filter_map(|&latch| function.terminator(latch)).next_back();
                let latch = funnel(function, latches, header);
                if let (Some(old), Some(new)) = (hints, function.terminator(latch)) {
                    move_loop_hints(function, old, new);
                }
            }
        }
        function.blocks.len() > count
    }

    /// Inner loops first.
    pub fn headers(&self) -> &[Block] {
        &self.headers
    }

    /// A block of each cycle that has several entries.
    pub fn tangles(&self) -> &[Block] {
        &self.tangles
    }

    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Block> {
        self.innermost[block]
    }

    #[inline]
    pub fn parent(&self, header: Block) -> Option<Block> {
        self.parents[header]
    }

    /// The loops around a block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.innermost(block), |&header| self.parent(header))
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |header| self.depths[header])
    }
}

/// A loop's hints are on the terminator that closes it. This hands them on when another one takes over.
pub fn move_loop_hints(function: &mut Function, old: Value, new: Value) {
    function[new].metadata = std::mem::take(&mut function[old].metadata);
    function[new].flags = std::mem::take(&mut function[old].flags);
}

/// Those before the block, and those of its back edges.
fn split_predecessors(cfg: &Cfg, block: Block) -> (&[Block], &[Block]) {
    let predecessors = cfg.predecessors(block);
    predecessors.split_at(predecessors.partition_point(|&from| cfg.position(from) < cfg.position(block)))
}
