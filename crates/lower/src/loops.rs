//! The loops of a reducible graph, each known by its header.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Block, Cfg, Dominators, Function};

use crate::edges::funnel;

#[derive(Default)]
pub struct Loops {
    /// The innermost loop of each block. A header is in its own.
    innermost: SecondaryMap<Block, Option<Block>>,
    parents: SecondaryMap<Block, Option<Block>>,
    depths: SecondaryMap<Block, u32>,
    /// Inner loops first.
    headers: Vec<Block>,
}

impl Loops {
    /// `None` if a cycle has several entries.
    pub fn find(cfg: &Cfg, dominators: &Dominators) -> Option<Self> {
        let (mut loops, mut pending) = (Self::default(), Vec::new());
        // For each header, one of a loop around it. Followed to its end, it gives the outermost found so far.
        let mut outer: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        for &header in cfg.order().iter().rev() {
            pending.extend(split_predecessors(cfg, header).1);
            if pending.is_empty() {
                continue;
            }
            if !pending.iter().all(|&latch| dominators.dominates(header, latch)) {
                return None;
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
        Some(loops)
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
                funnel(function, latches, header);
            }
        }
        function.blocks.len() > count
    }

    /// Inner loops first.
    pub fn headers(&self) -> &[Block] {
        &self.headers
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

/// Those before the block, and those of its back edges.
fn split_predecessors(cfg: &Cfg, block: Block) -> (&[Block], &[Block]) {
    let predecessors = cfg.predecessors(block);
    predecessors.split_at(predecessors.partition_point(|&from| cfg.position(from) < cfg.position(block)))
}
