//! The order of the blocks.
//!
//! It is a preorder of the dominator tree in which each loop is pulled together, so that skipping a block skips all that
//! it dominates, and a loop's latch is its last block. The *doomed* blocks, from which the function cannot return, come
//! after all others. A wave that enters one is never seen again, so the lanes that it leaves behind need no way back.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Block, Cfg, Dominators, Function, Op};

use warpwave_lower::Loops;

pub struct Layout {
    pub order: Vec<Block>,
    pub cfg: Cfg,
    pub loops: Loops,
    positions: SecondaryMap<Block, u32>,
    returns: SecondaryMap<Block, bool>,
    twins: SecondaryMap<Block, Option<Block>>,
}

impl Layout {
    pub fn new(function: &Function, cfg: Cfg, dominators: &Dominators, loops: Loops) -> Self {
        let returns = find_returning(function, &cfg);
        let mut order = nest(&cfg, dominators, &loops);
        order.sort_by_key(|&block| !returns[block]);
        let mut positions = SecondaryMap::with_capacity(function.blocks.len());
        (0..).zip(&order).for_each(|(position, &block)| positions[block] = position);
        let mut layout = Self { order, cfg, loops, positions, returns, twins: SecondaryMap::new() };
        layout.find_twins(function, dominators);
        layout
    }

    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block]
    }

    pub fn latch(&self, header: Block) -> Block {
        self.cfg.predecessors(header)[1]
    }

    pub fn loop_contains(&self, header: Block, block: Block) -> bool {
        (self.position(header)..=self.position(self.latch(header))).contains(&self.position(block))
    }

    /// Whether the edge leads to a doomed block from one that is not.
    #[inline]
    pub fn is_fatal(&self, from: Block, to: Block) -> bool {
        self.returns[from] && !self.returns[to]
    }

    /// An earlier block that always has the same lanes.
    pub fn twin(&self, block: Block) -> Option<Block> {
        self.twins[block]
    }

    /// A block's dominator in its own loop is its twin, unless an edge between the two passes the block.
    fn find_twins(&mut self, function: &Function, dominators: &Dominators) {
        // The positions of the edges that may pass the block, the latest source on top.
        let mut passing: Vec<(u32, u32)> = Vec::new();
        for (position, &block) in (0..).zip(&self.order) {
            while passing.pop_if(|edge| edge.1 <= position).is_some() {}
            if let Some(mut twin) = dominators.parent(block) {
                let left = self.loops.around(twin).take_while(|&header| !self.loop_contains(header, block));
                if let Some(header) = left.last() {
                    twin = self.cfg.predecessors(header)[0];
                }
                // Where the wave may end on the way, every block keeps an edge that skips it.
                let goes_on = self.returns[block] || self.loops.innermost(block).is_some();
                if goes_on && passing.last().is_none_or(|edge| edge.0 < self.position(twin)) {
                    self.twins[block] = Some(twin);
                }
            }
            let targets = function.successors(block).iter().filter(|&&to| !self.is_fatal(block, to));
            passing.extend(targets.map(|&to| (position, self.position(to))));
        }
    }
}

fn find_returning(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, bool> {
    let mut returns = SecondaryMap::with_capacity(function.blocks.len());
    let ends_in_return =
        |&block: &Block| function.terminator(block).is_some_and(|last| function.op(last) == Op::Return);
    let mut pending: Vec<Block> = cfg.order().iter().copied().filter(ends_in_return).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut returns[block], true) {
            pending.extend(cfg.predecessors(block));
        }
    }
    returns
}

fn nest(cfg: &Cfg, dominators: &Dominators, loops: &Loops) -> Vec<Block> {
    let mut preorder = cfg.order().to_vec();
    cfg.order().iter().for_each(|&block| preorder[dominators.preorder(block) as usize] = block);
    // What each loop holds besides its header, with inner loops as their headers; the last first.
    let mut members: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    let mut pending = Vec::new();
    for &block in preorder.iter().rev() {
        match loops.around(block).find(|&header| header != block) {
            Some(header) => members[header].push(block),
            None => pending.push(block),
        }
    }
    preorder.clear();
    while let Some(block) = pending.pop() {
        preorder.push(block);
        pending.extend(&members[block]);
    }
    preorder
}
