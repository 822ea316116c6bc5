//! The dominator tree, by Lengauer and Tarjan's simple algorithm, numbered so that a query takes constant time.

use cranelift_entity::EntityRef;

use crate::{Block, Cfg};

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<Block>,
    /// The node's number in a preorder of the tree, and the size of its subtree. An unreachable block has size 0.
    number: u32,
    size: u32,
    depth: u32,
}

pub struct Dominators {
    nodes: Vec<Node>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let parents = immediate_dominators(cfg);
        let block = |index: usize| cfg.tree[index].0;
        let mut nodes = vec![Node::default(); cfg.block_count()];
        for index in (0..parents.len()).rev() {
            nodes[block(index).index()].size += 1;
            if index > 0 {
                nodes[block(index).index()].parent = Some(block(parents[index]));
                nodes[block(parents[index]).index()].size += nodes[block(index).index()].size;
            }
        }
        let mut next_number = vec![1; nodes.len()];
        for block in cfg.order() {
            if let Some(parent) = nodes[block.index()].parent {
                let (number, depth) = (next_number[parent.index()], nodes[parent.index()].depth + 1);
                let node = &mut nodes[block.index()];
                (node.number, node.depth) = (number, depth);
                next_number[parent.index()] += node.size;
                next_number[block.index()] = number + 1;
            }
        }
        Self { nodes }
    }

    /// The immediate dominator; none for the entry and for unreachable blocks.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].parent
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// A reachable block's number in a preorder of the tree.
    #[inline]
    pub fn preorder(&self, block: Block) -> u32 {
        self.nodes[block.index()].number
    }

    /// The number that follows those of all the blocks that a reachable block dominates.
    #[inline]
    pub fn subtree_end(&self, block: Block) -> u32 {
        self.preorder(block) + self.nodes[block.index()].size
    }

    /// Whether every path to `below`, which must be reachable, goes through `above`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = &self.nodes[above.index()];
        self.nodes[below.index()].number.wrapping_sub(above.number) < above.size
    }
}

/// Blocks are known here by their preorder numbers in the depth-first tree.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const NONE: usize = usize::MAX;
    let count = cfg.tree.len();
    let mut numbers = vec![0; cfg.block_count()];
    cfg.tree.iter().enumerate().for_each(|(number, (block, _))| numbers[block.index()] = number);
    let mut forest = Forest {
        ancestor: cfg.tree.iter().map(|&(_, parent)| parent as usize).collect(),
        label: (0..count).collect(),
        semi: (0..count).collect(),
        path: Vec::new(),
    };
    let (mut dominator, mut bucket, mut next_in_bucket) = (vec![0; count], vec![NONE; count], vec![NONE; count]);
    for node in (0..count).rev() {
        let mut waiting = bucket[node];
        while waiting != NONE {
            let least = forest.least_on_path(waiting, node);
            dominator[waiting] = if forest.semi[least] < node { least } else { node };
            waiting = next_in_bucket[waiting];
        }
        for predecessor in cfg.predecessors(cfg.tree[node].0) {
            let least = forest.least_on_path(numbers[predecessor.index()], node);
            forest.semi[node] = forest.semi[node].min(forest.semi[least]);
        }
        next_in_bucket[node] = std::mem::replace(&mut bucket[forest.semi[node]], node);
    }
    for node in 1..count {
        if dominator[node] != forest.semi[node] {
            dominator[node] = dominator[dominator[node]];
        }
    }
    dominator
}

struct Forest {
    ancestor: Vec<usize>,
    label: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The node of least semidominator on the way up from `node`, among those after `current`. Compresses that way.
    fn least_on_path(&mut self, node: usize, current: usize) -> usize {
        let mut top = node;
        while top > current && self.ancestor[top] > current {
            self.path.push(top);
            top = self.ancestor[top];
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.label[top]] < self.semi[self.label[below]] {
                self.label[below] = self.label[top];
            }
            self.ancestor[below] = self.ancestor[top];
            top = below;
        }
        self.label[node]
    }
}
