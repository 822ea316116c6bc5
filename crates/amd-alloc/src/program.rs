//! The allocator's compact picture of a function: a list of steps that define and use runs of values.
//!
//! Values are the function's virtual registers, and more that the allocator adds. There are no phis. Each has become a
//! *mailbox*, which the predecessors fill before their last step and the block empties after its first. A tied operand
//! has become a copy that dies at its instruction. Only mailboxes have more than one definition.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};
use warpwave_amd_mir::{Bank, BlockId, Operand, Reg, RegisterSet, Regs};

pub const BANKS: [Bank; 3] = [Bank::Scalar, Bank::Accumulator, Bank::Vector];

/// Something for each bank.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByBank<T>([T; BANKS.len()]);

impl<T> std::ops::Index<Bank> for ByBank<T> {
    type Output = T;

    #[inline]
    fn index(&self, bank: Bank) -> &T {
        &self.0[bank as usize]
    }
}

impl<T> std::ops::IndexMut<Bank> for ByBank<T> {
    #[inline]
    fn index_mut(&mut self, bank: Bank) -> &mut T {
        &mut self.0[bank as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Plain,
    Mailbox,
    /// Shares the place of a result of the one instruction that uses it.
    Tied,
    Pinned(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub bank: Bank,
    pub purpose: Purpose,
    /// A mask that an instruction's short encoding would have in `vcc`.
    pub likes_vcc: bool,
}

impl Value {
    pub fn new(bank: Bank, purpose: Purpose) -> Self {
        Self { bank, purpose, likes_vcc: false }
    }
}

/// Which vector operands of an instruction can be accumulation registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Accepts {
    #[default]
    None,
    Result,
    Use(u8),
    /// A matrix product, whose result and addend must be in one file.
    All,
}

/// What an instruction demands besides places for its operands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demands {
    /// The results share no register with the uses, but for tied ones and the addend.
    pub early_clobber: bool,
    /// The last use before the scales is an addend, which has the registers of the result or none of them.
    pub accumulates: bool,
    /// So many of the last uses are the scales of a product, which are read first, and from vector registers.
    pub scales: u8,
    /// What is overwritten, among [`Program::clobbers`].
    pub clobbers: Option<u16>,
    /// The uses avoid what is overwritten too.
    pub clobbers_early: bool,
    pub accepts: Accepts,
    /// Scalar or vector, for an access to memory that a page fault may replay together with its like around it.
    pub replays: Option<Bank>,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// The first step of a block, which defines its mailboxes.
    Enter,
    /// The last step of a block, which uses the mailboxes that it has filled.
    Leave,
    /// The block's next instruction that is not a copy to a virtual register.
    Inst(Demands),
    Copy,
    /// A copy of something that is not a value.
    Set(Operand),
    /// A run from or to consecutive spill slots of its bank, starting with this.
    Load(u32),
    Store(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    /// Where the step's definitions start among the runs, where its uses start, and where they end.
    runs: [u32; 3],
}

/// A step's index is its *position*. The *gap* at a position is the time between that step and the next.
#[derive(Clone, Default)]
pub struct Program {
    pub values: PrimaryMap<Reg, Value>,
    pub steps: Vec<Step>,
    runs: Vec<Regs>,
    /// The position after each block.
    ends: Vec<u32>,
    pub clobbers: Vec<RegisterSet>,
    /// Pairs of a result and the tied value whose place it takes.
    pub ties: Vec<(Regs, Regs)>,
    /// Pairs of values that allow a shorter encoding if they share a place.
    pub hints: Vec<(Reg, Reg)>,
}

impl Program {
    /// The same values and constraints, for a pass to add steps to.
    pub fn without_steps(&self) -> Self {
        Self {
            values: self.values.clone(),
            steps: Vec::with_capacity(self.steps.len()),
            runs: Vec::with_capacity(self.runs.len()),
            ends: Vec::with_capacity(self.ends.len()),
            clobbers: self.clobbers.clone(),
            ties: self.ties.clone(),
            hints: self.hints.clone(),
        }
    }

    /// Makes room for so many steps besides the first and the last of so many blocks.
    pub fn reserve(&mut self, steps: usize, blocks: usize) {
        self.steps.reserve(steps + 2 * blocks);
        self.runs.reserve(3 * steps);
        self.ends.reserve(blocks);
    }

    pub fn new_run(&mut self, value: Value, dwords: u8) -> Regs {
        let run = Regs::new(self.values.next_key(), dwords);
        (0..dwords).for_each(|_| _ = self.values.push(value));
        run
    }

    #[inline]
    pub fn push(&mut self, action: Action, defs: impl IntoIterator<Item = Regs>, uses: impl IntoIterator<Item = Regs>) {
        let start = self.runs.len() as u32;
        defs.into_iter().for_each(|run| self.runs.push(run));
        let middle = self.runs.len() as u32;
        uses.into_iter().for_each(|run| self.runs.push(run));
        self.steps.push(Step { action, runs: [start, middle, self.runs.len() as u32] });
        if let Action::Leave = action {
            self.ends.push(self.steps.len() as u32);
        }
    }

    /// The position of the next step to be pushed.
    pub fn position(&self) -> u32 {
        self.steps.len() as u32
    }

    #[inline]
    pub fn step(&self, position: u32) -> (Action, &[Regs], &[Regs]) {
        let Step { action, runs } = self.steps[position as usize];
        let (start, middle, end) = (runs[0] as usize, runs[1] as usize, runs[2] as usize);
        (action, &self.runs[start..middle], &self.runs[middle..end])
    }

    /// The definitions, and then the uses.
    #[inline]
    pub fn runs_of(&self, position: u32) -> &[Regs] {
        let [start, _, end] = self.steps[position as usize].runs;
        &self.runs[start as usize..end as usize]
    }

    #[inline]
    pub fn positions(&self, block: BlockId) -> Range<u32> {
        block.index().checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[block.index()]
    }

    pub fn block_at(&self, position: u32) -> BlockId {
        BlockId::new(self.ends.partition_point(|&end| end <= position))
    }

    #[inline]
    pub fn is_plain(&self, reg: Reg) -> bool {
        self.values[reg].purpose == Purpose::Plain
    }

    #[inline]
    pub fn bank(&self, run: Regs) -> Bank {
        self.values[run.first()].bank
    }
}

/// The root of the value's tree, in a forest of disjoint sets.
pub fn representative(parents: &mut PrimaryMap<Reg, Reg>, mut reg: Reg) -> Reg {
    while parents[reg] != reg {
        parents[reg] = parents[parents[reg]];
        reg = parents[reg];
    }
    reg
}

pub fn single(reg: Reg) -> Regs {
    Regs::new(reg, 1)
}

/// Every value of the runs.
#[inline]
pub fn dwords(runs: &[Regs]) -> impl Iterator<Item = Reg> {
    runs.iter().flat_map(|run| run.iter())
}
