//! Moves instructions down to the one arm that uses them, so that the other paths skip them.
//!
//! It takes canonical or legal form, and keeps the control flow. A sweep in postorder knows all uses of a value when it
//! comes to it, as a range of the dominator tree's preorder. Nothing moves into a loop, and a load only moves past
//! nothing that could write.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Dominators, Effects, Flags, Function, Module, Op, Value};

use crate::Loops;

/// How many dominators of a value's first use are tried.
const MAX_STEPS: usize = 8;
/// How many more values may be live at the end of a block after its code has moved.
const MAX_EXTRA_LIVE: isize = 4;

/// The least and the greatest preorder number of the blocks that use a value.
#[derive(Clone, Copy)]
struct Uses {
    first: u32,
    last: u32,
}

impl Uses {
    const NONE: Self = Self { first: u32::MAX, last: 0 };

    fn with(self, number: u32) -> Self {
        Self { first: self.first.min(number), last: self.last.max(number) }
    }
}

pub fn sink(module: &Module, function: &mut Function) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let Some(loops) = Loops::find(&cfg, &dominators) else { return false };
    let (uses, mut by_number) = (vec![Uses::NONE; function.value_count()], cfg.order().to_vec());
    cfg.order().iter().for_each(|&block| by_number[dominators.preorder(block) as usize] = block);
    let mut pass = Sink { module, function, cfg: &cfg, dominators, loops, by_number, uses, moves: Vec::new() };
    pass.note_phis();
    cfg.order().iter().rev().for_each(|&block| pass.visit(block));
    pass.finish()
}

struct Sink<'a> {
    module: &'a Module,
    function: &'a mut Function,
    cfg: &'a Cfg,
    dominators: Dominators,
    loops: Loops,
    by_number: Vec<Block>,
    uses: Vec<Uses>,
    /// Users come before what they use.
    moves: Vec<(Block, Value)>,
}

impl Sink<'_> {
    fn note_phis(&mut self) {
        for &phi in self.cfg.order().iter().flat_map(|&block| self.function.phis(block)) {
            for (from, input) in self.function.incoming(phi) {
                self.uses[input.index()] = self.uses[input.index()].with(self.dominators.preorder(from));
            }
        }
    }

    fn note_operands(&mut self, user: Value, block: Block) {
        let number = self.dominators.preorder(block);
        for &operand in self.function.operands(user) {
            self.uses[operand.index()] = self.uses[operand.index()].with(number);
        }
    }

    fn visit(&mut self, block: Block) {
        let (start, number) = (self.moves.len(), self.dominators.preorder(block));
        let (mut is_clobbered, mut extra_live) = (false, 0);
        let (phis, length) = (self.function.phis(block).len(), self.function.blocks[block].len());
        for index in (phis..length).rev() {
            let value = self.function.blocks[block][index];
            let effects = self.module.effects(self.function, value);
            let uses = self.uses[value.index()];
            let is_used_below = number < uses.first && uses.first <= uses.last;
            let target = if is_used_below { self.target(value, block, effects, is_clobbered) } else { None };
            if let Some(target) = target {
                self.moves.push((target, value));
                extra_live += self.dying_operands(value, number) - 1;
            }
            self.note_operands(value, target.unwrap_or(block));
            is_clobbered |= index + 1 < length && !Effects::READ.contains(effects);
        }
        if self.moves.len() == start {
            return;
        }
        if extra_live > MAX_EXTRA_LIVE {
            for (_, value) in self.moves.split_off(start) {
                self.note_operands(value, block);
            }
        } else {
            let mut moved = self.moves[start..].iter().rev().map(|entry| entry.1).peekable();
            self.function.blocks[block].retain(|value| moved.next_if_eq(value).is_none());
        }
    }

    /// How many operands have no use after the block with this number.
    fn dying_operands(&self, user: Value, number: u32) -> isize {
        let dies = |value: &&Value| self.uses[value.index()].last <= number && !self.function.op(**value).is_leaf();
        self.function.operands(user).iter().filter(dies).count() as isize
    }

    /// The deepest arm below `block` that holds all the uses.
    fn target(&self, value: Value, block: Block, effects: Effects, is_clobbered: bool) -> Option<Block> {
        let inst = &self.function[value];
        let stays_near = match inst.op {
            Op::Load(_) if effects == Effects::READ && !is_clobbered => true,
            Op::Load(_) if effects == Effects::READ && inst.flags.contains(Flags::INVARIANT) => true,
            Op::Alloca(..) => return None,
            _ if effects.is_empty() => false,
            _ => return None,
        };
        let uses = self.uses[value.index()];
        let upwards =
            std::iter::successors(Some(self.by_number[uses.first as usize]), |&at| self.dominators.parent(at));
        upwards.take(MAX_STEPS).take_while(|&at| at != block).find(|&at| {
            let &[from] = self.cfg.predecessors(at) else { return false };
            let around = self.loops.innermost(at);
            uses.last < self.dominators.subtree_end(at)
                && (from == block || !stays_near && around == self.loops.innermost(block))
        })
    }

    fn finish(mut self) -> bool {
        self.moves.sort_by_key(|entry| entry.0);
        for arrivals in self.moves.chunk_by(|first, second| first.0 == second.0) {
            let (block, values) = (arrivals[0].0, arrivals.iter().rev().map(|entry| entry.1));
            let start = self.function.phis(block).len();
            self.function.blocks[block].splice(start..start, values);
        }
        !self.moves.is_empty()
    }
}
