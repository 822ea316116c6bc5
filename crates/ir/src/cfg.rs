//! The control-flow graph of a function's reachable blocks: their order and their predecessors.

use cranelift_entity::EntityRef;

use crate::{Block, Function};

const UNREACHED: u32 = u32::MAX;

pub struct Cfg {
    order: Vec<Block>,
    positions: Vec<u32>,
    /// The depth-first tree in preorder: each block with the index of its parent.
    pub(crate) tree: Vec<(Block, u32)>,
    predecessors: Vec<Block>,
    /// For each block, its range of `predecessors`.
    ranges: Vec<(u32, u32)>,
}

/// The targets of all terminators side by side. A search through the function itself would miss the cache at each step.
struct Edges {
    targets: Vec<Block>,
    starts: Vec<u32>,
}

impl Edges {
    fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let (mut targets, mut starts) = (Vec::with_capacity(2 * count), Vec::with_capacity(count + 1));
        starts.push(0);
        for block in function.blocks.keys() {
            function.successors(block).iter().for_each(|&target| targets.push(target));
            starts.push(targets.len() as u32);
        }
        Self { targets, starts }
    }

    #[inline]
    fn from(&self, block: Block) -> &[Block] {
        &self.targets[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut cfg = Self {
            order: Vec::with_capacity(count),
            positions: vec![UNREACHED; count],
            tree: Vec::with_capacity(count),
            predecessors: Vec::new(),
            ranges: vec![(0, 0); count],
        };
        if count > 0 {
            let edges = Edges::new(function);
            cfg.search(&edges);
            cfg.collect_predecessors(&edges);
        }
        cfg
    }

    /// Visits the later of two targets first, so that the reverse postorder follows the blocks' own order if it can.
    fn search(&mut self, edges: &Edges) {
        let mut stack = vec![(Function::ENTRY, edges.from(Function::ENTRY), 0)];
        self.positions[0] = 0;
        self.tree.push((Function::ENTRY, 0));
        while let Some((block, unvisited, number)) = stack.last_mut() {
            let next = match *unvisited {
                [first, second] if first > second => unvisited.split_off_first(),
                _ => unvisited.split_off_last(),
            };
            match next {
                Some(&next) if self.positions[next.index()] == UNREACHED => {
                    self.positions[next.index()] = 0;
                    self.tree.push((next, *number));
                    stack.push((next, edges.from(next), self.tree.len() as u32 - 1));
                }
                Some(_) => {}
                None => {
                    self.order.push(*block);
                    stack.pop();
                }
            }
        }
        self.order.reverse();
        for (position, block) in (0..).zip(&self.order) {
            self.positions[block.index()] = position;
        }
    }

    fn collect_predecessors(&mut self, edges: &Edges) {
        for target in self.order.iter().flat_map(|&block| edges.from(block)) {
            self.ranges[target.index()].1 += 1;
        }
        let mut total = 0;
        for range in &mut self.ranges {
            (*range, total) = ((total, total), total + range.1);
        }
        self.predecessors.resize(total as usize, Function::ENTRY);
        for &block in &self.order {
            for target in edges.from(block) {
                let (start, end) = &mut self.ranges[target.index()];
                if start == end || self.predecessors[*end as usize - 1] != block {
                    self.predecessors[*end as usize] = block;
                    *end += 1;
                }
            }
        }
    }

    /// The reachable blocks in reverse postorder: each comes after those that dominate it.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's index in [`Cfg::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block.index()]
    }

    #[inline]
    pub fn reaches(&self, block: Block) -> bool {
        self.position(block) != UNREACHED
    }

    /// The reachable predecessors, each once, in reverse postorder.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.ranges[block.index()];
        &self.predecessors[start as usize..end as usize]
    }

    /// How many blocks the function had, reachable or not.
    pub fn block_count(&self) -> usize {
        self.positions.len()
    }
}
