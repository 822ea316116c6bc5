//! A function's loops in the shape that the passes want: each has a preheader and one latch, and its blocks are one
//! run of a common order.

use std::ops::Range;

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Dominators, Function, Value};
use warpwave_lower::Loops;

/// A loop with more levels inside it is left alone. That bounds how often a pass meets one block.
const MAX_HEIGHT: u32 = 6;
const NOWHERE: u32 = u32::MAX;

pub struct Loop {
    pub header: Block,
    /// The one block that enters the loop. It ends in a jump.
    pub preheader: Block,
    /// The one block that leads back to the header.
    pub latch: Block,
    /// How many levels of loops are inside it. A cycle with several entries counts as too many.
    pub height: u32,
    /// Where its blocks are in the order: the header first and the latch last.
    span: Range<u32>,
}

impl Loop {
    pub fn overlaps(&self, other: &Self) -> bool {
        self.span.start < other.span.end && other.span.start < self.span.end
    }

    /// What a phi of the header takes on entry, and what it takes from the latch.
    pub fn inputs(&self, function: &Function, phi: Value) -> [Value; 2] {
        let first = usize::from(function.blocks_of(phi)[0] == self.latch);
        [function.operand(phi, first), function.operand(phi, 1 - first)]
    }
}

pub struct Nest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub forest: Loops,
    /// Each directly after those inside it.
    loops: Vec<Loop>,
    order: Vec<Block>,
    /// Each block's place in the order.
    positions: Vec<u32>,
    /// For each instruction in a loop, the place of its block.
    homes: Vec<u32>,
}

impl Nest {
    /// `None` if there is no loop. It may add blocks that only jump.
    pub fn find(function: &mut Function) -> Option<Self> {
        if function.blocks.len() == 1 {
            return None;
        }
        loop {
            let cfg = Cfg::new(function);
            function.prune(&cfg);
            cfg.order().iter().find(|&&block| is_header(&cfg, block))?;
            let dominators = Dominators::new(&cfg);
            let forest = Loops::natural(&cfg, &dominators);
            if !forest.add_preheaders_and_latches(function, &cfg) {
                return Some(Self::arrange(function, cfg, dominators, forest));
            }
        }
    }

    fn arrange(function: &Function, cfg: Cfg, dominators: Dominators, forest: Loops) -> Self {
        let count = cfg.block_count();
        let (mut sizes, mut heights) = (vec![0; count], vec![0; count]);
        cfg.order().iter().filter_map(|&block| forest.innermost(block)).for_each(|header| sizes[header.index()] += 1);
        for header in forest.tangles().iter().filter_map(|&block| forest.innermost(block)) {
            heights[header.index()] = MAX_HEIGHT + 1;
        }
        for &header in forest.headers() {
            if let Some(parent) = forest.parent(header) {
                sizes[parent.index()] += sizes[header.index()];
                heights[parent.index()] = heights[parent.index()].max(heights[header.index()] + 1);
            }
        }
        // Each loop hands out its places in reverse postorder, and the entry block stands for what is in no loop.
        let (mut next, mut positions) = (vec![0; count], vec![NOWHERE; count]);
        let (mut order, mut homes) = (cfg.order().to_vec(), vec![NOWHERE; function.value_count()]);
        let mut loops = Vec::with_capacity(forest.headers().len());
        for &block in cfg.order() {
            let (innermost, size) = (forest.innermost(block), sizes[block.index()]);
            let owner = if size > 0 { forest.parent(block) } else { innermost }.unwrap_or(Function::ENTRY);
            let position = next[owner.index()];
            next[owner.index()] += size.max(1);
            (positions[block.index()], order[position as usize]) = (position, block);
            if innermost.is_some() {
                function.blocks[block].iter().for_each(|value| homes[value.index()] = position);
            }
            if let (1.., &[preheader, latch]) = (size, cfg.predecessors(block)) {
                next[block.index()] = position + 1;
                let (height, span) = (heights[block.index()], position..position + size);
                loops.push(Loop { header: block, preheader, latch, height, span });
            }
        }
        loops.sort_unstable_by_key(|each| each.span.end);
        Self { cfg, dominators, forest, loops, order, positions, homes }
    }

    /// Each directly after those inside it.
    pub fn all_loops(&self) -> &[Loop] {
        &self.loops
    }

    /// Those that a pass can afford to go through, in the same order.
    pub fn loops(&self) -> impl Iterator<Item = &Loop> {
        self.loops.iter().filter(|each| each.height <= MAX_HEIGHT)
    }

    /// Those of inner loops too. Only back edges lead to an earlier block.
    pub fn blocks(&self, of: &Loop) -> &[Block] {
        &self.order[of.span.start as usize..of.span.end as usize]
    }

    pub fn instructions<'a>(&'a self, function: &'a Function, of: &Loop) -> impl Iterator<Item = Value> + use<'a> {
        self.blocks(of).iter().flat_map(|&block| function.blocks[block].iter().copied())
    }

    /// The edges that leave a loop.
    pub fn exits<'a>(&'a self, function: &'a Function, of: &'a Loop) -> impl Iterator<Item = (Block, Block)> {
        let edges =
            self.blocks(of).iter().flat_map(|&from| function.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(of, to))
    }

    #[inline]
    pub fn contains(&self, of: &Loop, block: Block) -> bool {
        self.positions.get(block.index()).is_some_and(|position| of.span.contains(position))
    }

    #[inline]
    pub fn defines(&self, of: &Loop, value: Value) -> bool {
        self.homes.get(value.index()).is_some_and(|position| of.span.contains(position))
    }

    /// The block of an instruction that is in some loop.
    #[inline]
    pub fn home(&self, value: Value) -> Option<Block> {
        self.order.get(*self.homes.get(value.index())? as usize).copied()
    }
}

pub fn is_header(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|&last| cfg.position(last) >= cfg.position(block))
}
