//! Simplifies values, in one sweep down the dominator tree.
//!
//! Dead code goes first. Every other instruction is sent through the builder, which numbers values across the function
//! and, after its own folds, tries the [`rules`]. Those can ask for the [`facts`] that hold where the builder stands.
//! A branch whose outcome is known becomes a jump as it is met, so phis lose their dead entries and constants travel
//! through them in the same sweep. The instructions that a rule leaves unused stay behind.

mod arithmetic;
mod bits;
mod casts;
mod compare;
mod counters;
mod facts;
mod float_constants;
mod floats;
mod intrinsics;
mod logic;
mod phis;
mod range;
mod reshape;
mod rules;
mod select;

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Dominators, Flags, Function, Op, Result, Value};
use warpwave_lower::{Builder, remove_dead_and_count_uses};

use self::range::Range;
use self::rules::Knowledge;
use crate::Context;

pub fn combine(context: Context, function: &mut Function) -> Result<bool> {
    let cfg = Cfg::new(function);
    function.prune(&cfg);
    let has_changed = reshape::reshape_phis(context.module, function);
    let knowledge = Knowledge::new(context, remove_dead_and_count_uses(context.module, function));
    let dominators = Dominators::new(&cfg);
    let mut order = vec![(Function::ENTRY, 0); cfg.order().len()];
    for &block in cfg.order() {
        order[dominators.preorder(block) as usize] = (block, dominators.depth(block));
    }
    let mut sweep = Sweep {
        cfg: &cfg,
        knowledge: &knowledge,
        forward: function.values().collect(),
        homes: vec![None; function.value_count()],
        states: vec![State::Unvisited; function.blocks.len()],
        old: Vec::new(),
        open_phis: Vec::new(),
        has_changed,
        has_lost_edges: false,
        builder: Builder::new(context.module, function),
    };
    sweep.builder.number_globally(dominators);
    sweep.builder.rules = Some(&knowledge);
    sweep.run(&order);
    Ok(sweep.has_changed)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unvisited,
    Dead,
    Live,
    /// Live, and its branch has become a jump to this block.
    Decided(Block),
}

struct Sweep<'a> {
    cfg: &'a Cfg,
    knowledge: &'a Knowledge<'a>,
    builder: Builder<'a>,
    /// What stands for each old value.
    forward: Vec<Value>,
    /// The block of each value, once that block is finished.
    homes: Vec<Option<Block>>,
    states: Vec<State>,
    /// What the current block held.
    old: Vec<Value>,
    /// The phis with entries from blocks that came later.
    open_phis: Vec<Value>,
    has_changed: bool,
    has_lost_edges: bool,
}

impl Sweep<'_> {
    /// `order` has the blocks in a preorder of the dominator tree, each with its depth there.
    fn run(&mut self, order: &[(Block, u32)]) {
        let mut dead_depth = u32::MAX;
        for &(block, depth) in order {
            let is_entered = |&from: &Block| self.has_edge(from, block) && !self.builder.dominates(block, from);
            let mut entries = self.cfg.predecessors(block).iter().copied().filter(is_entered);
            let (first, second) = (entries.next(), entries.next());
            if depth > dead_depth || first.is_none() && depth > 0 {
                self.states[block.index()] = State::Dead;
                dead_depth = dead_depth.min(depth);
                continue;
            }
            dead_depth = u32::MAX;
            self.knowledge.facts.borrow_mut().enter(depth);
            self.builder.switch_to(block);
            if let Some(from) = first.filter(|&from| second.is_none() && self.states[from.index()] == State::Live) {
                self.assume_edge(from, block);
            }
            self.block(block);
        }
        for phi in std::mem::take(&mut self.open_phis) {
            self.forward_inputs(phi);
        }
        if self.has_lost_edges {
            let cfg = Cfg::new(self.builder.function);
            self.builder.function.prune(&cfg);
        }
    }

    /// Whether an old edge may still be taken.
    fn has_edge(&self, from: Block, to: Block) -> bool {
        match self.states[from.index()] {
            State::Dead => false,
            State::Decided(target) => target == to,
            State::Unvisited | State::Live => true,
        }
    }

    /// Notes what follows from the edge, which is the only way into its target.
    fn assume_edge(&mut self, from: Block, to: Block) {
        /// A larger switch is not searched for each of its cases.
        const MOST_CASES: usize = 32;
        let function = &*self.builder.function;
        let Some(last) = function.terminator(from) else { return };
        let mut facts = self.knowledge.facts.borrow_mut();
        match (function.op(last), function.operands(last)) {
            (Op::Branch([first, second]), &[condition]) if first != second => {
                facts.assume(&mut self.builder, condition, first == to);
            }
            (Op::Switch(_), operands) if operands.len() <= MOST_CASES => {
                let mut cases = function.incoming(last).filter(|case| case.0 == to);
                if let (Some((_, case)), None) = (cases.next(), cases.next())
                    && let Some(number) = function.const_signed(case).filter(|_| function.blocks_of(last)[0] != to)
                {
                    facts.establish(operands[0], Range::only(number));
                }
            }
            _ => {}
        }
    }

    fn block(&mut self, block: Block) {
        let phis = self.builder.function.phis(block).len();
        let mut old = std::mem::take(&mut self.old);
        old.append(&mut self.builder.function.blocks[block]);
        self.phis(block, &old[..phis]);
        self.states[block.index()] = State::Live;
        for &value in &old[phis..] {
            self.instruction(value);
        }
        old.clear();
        self.old = old;
        self.homes.resize(self.builder.function.value_count(), None);
        for value in &self.builder.function.blocks[block] {
            self.homes[value.index()] = Some(block);
        }
    }

    fn instruction(&mut self, value: Value) {
        self.forward_operands(value);
        let inst = &self.builder.function[value];
        self.builder.site = inst.site;
        if let Op::Branch(_) | Op::Switch(_) = inst.op {
            return self.branch(value);
        }
        self.knowledge.refuel();
        let new = self.builder.reemit(value);
        if new != value {
            self.replace(value, new);
        }
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.forward[old.index()] = new;
        self.knowledge.move_uses(old, new);
        self.has_changed = true;
    }

    #[inline]
    fn forwarded(&self, value: Value) -> Value {
        self.forward.get(value.index()).copied().unwrap_or(value)
    }

    /// An operand that can have only one value here becomes that constant.
    fn forward_operands(&mut self, user: Value) {
        let facts = self.knowledge.facts.borrow();
        for index in 0..self.builder.function.operands(user).len() {
            let mut operand = self.forwarded(self.builder.function.operand(user, index));
            if let Some(number) = facts.remembered(&self.builder, operand).and_then(Range::constant) {
                operand = self.builder.constant_like(operand, number as u64);
                self.has_changed = true;
            }
            self.builder.function.operands_mut(user)[index] = operand;
        }
    }

    fn branch(&mut self, branch: Value) {
        let (inst, builder) = (self.builder.function[branch], &mut self.builder);
        let condition = builder.function.operand(branch, 0);
        if let Some(target) = only_target(builder.function, branch) {
            builder.function.redefine(branch, inst.with_op(Op::Jump(target)).with_flags(Flags::empty()), &[]);
            self.states[builder.block().index()] = State::Decided(target);
            (self.has_changed, self.has_lost_edges) = (true, true);
        } else if let Op::Branch([if_true, if_false]) = inst.op
            && let Some((opposite, 1)) = builder.with_constant(condition, Op::Xor)
        {
            builder.function.redefine(branch, inst.with_op(Op::Branch([if_false, if_true])), &[opposite]);
        }
        builder.place(branch);
    }
}

/// Where a branch or a switch on a constant goes.
fn only_target(function: &Function, branch: Value) -> Option<Block> {
    let (operands, targets) = (function.operands(branch), function.blocks_of(branch));
    let number = function.const_signed(operands[0])?;
    Some(match function.op(branch) {
        Op::Branch(_) => targets[usize::from(number == 0)],
        _ => targets[(1..operands.len()).find(|&case| operands[case] == operands[0]).unwrap_or(0)],
    })
}
