//! Lowers the pressure in one bank of a [`Program`] to a limit, where the steps' own operands allow it.
//!
//! The steps are taken in order. When registers run out, the value that is used last leaves them. A use loads it again,
//! or repeats its constant, into a new value: its *holder*. A block starts with the values that have the same holder in
//! all its predecessors, so no phis arise and no edge needs code. A loop chooses at its header which values stay in
//! registers throughout. If phis turn out to load values only to store them again, a second run keeps their
//! mailboxes in memory.

mod batches;
mod blocks;
mod evict;
mod families;
mod outlook;
mod slots;
mod stores;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;
use warpwave_amd_mir::{Bank, Block, BlockId, Function, Operand, Reg, Regs};

pub use self::batches::batch;
use self::families::Families;
use self::outlook::{Region, Uses, width};
use crate::build::is_settable;
use crate::program::{Action, Demands, Program, Purpose, Value, single};
use crate::ranges::Ranges;

pub struct Limits {
    pub bank: Bank,
    /// How many values can be in registers at once.
    pub anywhere: u32,
    /// How many can outlive each of the program's sets of clobbers.
    pub across: Vec<u32>,
    /// How many fewer can be in registers outside the loops.
    pub outer_slack: u32,
    /// How many more registers there are for [`batch`].
    pub headroom: u32,
}

impl Limits {
    fn in_block(&self, block: &Block) -> u32 {
        self.anywhere.saturating_sub(if block.loop_depth == 0 { self.outer_slack } else { 0 })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Spills {
    pub slots: u32,
    /// How many values have one.
    pub values: u32,
}

/// A place between the new steps, and how often it is reached.
#[derive(Clone, Copy, Default)]
struct Point {
    position: u32,
    frequency: f32,
}

#[derive(Clone, Copy, Default)]
struct State {
    holder: Option<Reg>,
    /// The value stays in its register before this position.
    kept_until: u32,
    /// What it is a copy of, if that can be repeated.
    constant: Operand,
    is_loaded: bool,
    /// The result of a phi in a register, until it is used.
    is_untouched: bool,
    /// For the head of a family, how many fewer loads and stores would run with its mailboxes in memory.
    waste: f32,
    definition: Point,
    /// How often it leaves the register that it was defined in.
    exit_frequency: f32,
}

/// A step to insert among the new ones.
struct Insertion {
    position: u32,
    action: Action,
    def: Option<Reg>,
    used: Option<Reg>,
}

struct Spiller<'a> {
    function: &'a Function,
    old: &'a Program,
    ranges: &'a Ranges,
    limits: &'a Limits,
    /// Until the end, its loads and stores of the bank name values in the place of slots.
    new: Program,
    uses: Uses,
    families: &'a Families,
    regions: &'a SecondaryMap<BlockId, Region>,
    states: PrimaryMap<Reg, State>,
    /// The values that have a holder.
    residents: Vec<Reg>,
    /// The residents and their holders at the end of each block.
    ends: SecondaryMap<BlockId, Vec<(Reg, Reg)>>,
    /// Where values leave the registers that they were defined in.
    exits: Vec<(Reg, u32)>,
    insertions: Vec<Insertion>,
    /// Of the block at hand.
    frequency: f32,
    block_end: u32,
    limit: u32,
    /// The residents by how little they are worth.
    victims: Vec<(u64, Reg)>,
}

pub fn spill(function: &Function, old: &Program, ranges: &Ranges, limits: &Limits) -> (Program, Spills) {
    let regions = outlook::regions(function, old, &ranges.pressures(old, limits.bank), limits);
    let (mut families, mut uses) = (Families::new(function, old, ranges, limits.bank), Uses::new(old, ranges));
    families.fit_mailboxes(function, old, &mut uses, limits);
    let mut is_first = true;
    loop {
        let mut spiller = Spiller {
            function,
            old,
            ranges,
            limits,
            families: &families,
            regions: &regions,
            new: old.without_steps(),
            uses: uses.clone(),
            states: old.values.keys().map(|_| State::default()).collect(),
            residents: Vec::new(),
            ends: SecondaryMap::new(),
            exits: Vec::new(),
            insertions: Vec::new(),
            frequency: 0.0,
            block_end: 0,
            limit: 0,
            victims: Vec::new(),
        };
        spiller.run();
        let wasteful = spiller.states.iter().filter(|entry| entry.1.waste > 0.0);
        let wasteful: Vec<Reg> = wasteful.map(|entry| entry.0).collect();
        if !std::mem::take(&mut is_first) || wasteful.is_empty() {
            return spiller.finish();
        }
        families.in_memory.extend(wasteful);
    }
}

impl Spiller<'_> {
    fn run(&mut self) {
        let ranges = self.ranges;
        for block in self.function.blocks.keys() {
            self.enter(block);
            self.old.positions(block).filter(|&at| !ranges.is_useless[at as usize]).for_each(|at| self.step(at));
            self.leave(block);
        }
    }

    fn is_mailbox(&self, run: Regs) -> bool {
        self.old.values[run.first()].purpose == Purpose::Mailbox
    }

    /// Whether the run is a mailbox that is never in a register.
    fn is_in_memory(&self, run: Regs) -> bool {
        self.is_mailbox(run) && self.families.is_in_memory(run)
    }

    fn is_own(&self, run: Regs) -> bool {
        self.old.bank(run) == self.limits.bank
    }

    fn point(&self) -> Point {
        Point { position: self.new.position(), frequency: self.frequency }
    }

    fn step(&mut self, position: u32) {
        let (action, defs, uses) = self.old.step(position);
        if let (Action::Copy, &[to], &[from]) = (action, defs, uses)
            && self.families.are_kin(to, from)
            && self.pass_in_family(position, to, from)
        {
            return;
        }
        let is_at_edge = matches!(action, Action::Enter | Action::Leave);
        let in_registers = |runs: &[Regs]| -> SmallVec<[Regs; 6]> {
            runs.iter().copied().filter(|&run| !(is_at_edge && self.is_in_memory(run))).collect()
        };
        let (mut defs, uses) = (in_registers(defs), in_registers(uses));
        let demands = if let Action::Inst(demands) = action { demands } else { Demands::default() };
        let (held, temporaries) = self.gather(position, &uses);
        if self.ranges.is_shared[position as usize]
            && self.is_own(defs[0])
            && self.families.are_kin(defs[0], uses[0])
            && !self.is_in_memory(defs[0])
        {
            // The mailbox is no resident, so its source has to remain one.
            for (mailbox, source) in defs[0].iter().zip(uses[0].iter()) {
                self.states[mailbox].holder = Some(mailbox);
                self.states[source].kept_until = self.states[source].kept_until.max(self.block_end);
            }
            return self.new.push(action, defs, held);
        }
        self.make_way(position, demands, &defs, &uses, temporaries);

        if let [mailbox] = defs[..]
            && self.is_in_memory(mailbox)
        {
            defs[0] = self.new_holders(mailbox);
            self.new.push(action, [defs[0]], held);
            for (reg, holder) in mailbox.iter().zip(defs[0].iter()) {
                self.new.push(Action::Store(reg.as_u32()), [], [single(holder)]);
            }
            return;
        }
        self.new.push(action, defs.iter().copied(), held);
        for &run in &defs {
            if self.is_own(run) {
                (0..run.dwords()).for_each(|index| self.define(run.at(index), position, constant_of(action, index)));
            }
        }
    }

    /// Tells whether the copy needs no code, because it goes from a slot to the same slot.
    fn pass_in_family(&mut self, position: u32, to: Regs, from: Regs) -> bool {
        let is_free = self.is_in_memory(from)
            || self.is_in_memory(to) && from.iter().all(|reg| self.states[reg].constant.is_none());
        for (result, source) in to.iter().zip(from.iter()) {
            let State { holder, is_untouched, .. } = self.states[source];
            if is_free {
                self.states[source].is_loaded |= !self.is_mailbox(from);
                if holder == Some(source) {
                    self.note_exit(source, self.point());
                }
                if holder.is_some() && !self.is_live_after(source, position) {
                    self.release(source);
                }
            } else if self.is_mailbox(from) {
                self.states[result].is_untouched = true;
            } else if is_untouched && holder.is_some() {
                self.states[source].is_untouched = false;
            } else if holder == Some(source) {
                self.add_waste(source, -1.0);
            } else if holder.is_none() && self.states[source].constant.is_none() {
                self.add_waste(source, 1.0);
            }
        }
        is_free
    }

    fn add_waste(&mut self, reg: Reg, accesses: f32) {
        let head = self.families.heads[reg];
        if !self.families.in_memory.contains(head) {
            self.states[head].waste += accesses * self.frequency;
        }
    }

    /// For a resident that is dead.
    fn release(&mut self, reg: Reg) {
        self.states[reg].holder = None;
        if let Some(index) = self.residents.iter().rposition(|&resident| resident == reg) {
            self.residents.swap_remove(index);
        }
    }

    fn define(&mut self, reg: Reg, position: u32, constant: Operand) {
        let (definition, is_plain) = (self.point(), self.old.is_plain(reg));
        let state = &mut self.states[reg];
        state.definition = definition;
        if is_plain && is_settable(self.limits.bank, constant) {
            state.constant = constant;
        }
        if self.is_live_after(reg, position) {
            self.admit(reg, reg);
        }
    }

    fn admit(&mut self, reg: Reg, holder: Reg) {
        if self.states[reg].holder.replace(holder).is_none() {
            self.residents.push(reg);
        }
    }

    /// The gap after the step does not tell, since a use may be drawn out over it.
    fn is_live_after(&mut self, reg: Reg, position: u32) -> bool {
        self.uses.next(reg, position + 1) == position + 1 || self.ranges.covers(reg, position + 1)
    }

    fn new_holders(&mut self, run: Regs) -> Regs {
        self.new.new_run(Value { purpose: Purpose::Plain, ..self.old.values[run.first()] }, run.dwords())
    }

    /// The holders of the run, if they are a run themselves.
    fn holders(&self, run: Regs) -> Option<Regs> {
        let holders = Regs::new(self.states[run.first()].holder?, run.dwords());
        run.iter().zip(holders.iter()).all(|(reg, holder)| self.states[reg].holder == Some(holder)).then_some(holders)
    }

    /// The step that brings a value back.
    fn restore(&mut self, reg: Reg) -> Action {
        let state = &mut self.states[reg];
        state.is_loaded |= state.constant.is_none();
        if state.constant.is_none() { Action::Load(reg.as_u32()) } else { Action::Set(state.constant) }
    }

    /// Brings the uses into registers. Returns their holders, and how many of those are copies for this step alone.
    fn gather(&mut self, position: u32, uses: &[Regs]) -> (SmallVec<[Regs; 6]>, u32) {
        for reg in uses.iter().flat_map(|run| run.iter()) {
            self.states[reg].kept_until = self.states[reg].kept_until.max(position + 1);
            if std::mem::take(&mut self.states[reg].is_untouched) {
                self.add_waste(reg, if self.states[reg].holder == Some(reg) { -1.0 } else { 1.0 });
            }
        }
        let (mut held, mut temporaries) = (SmallVec::<[Regs; 6]>::new(), 0);
        for (index, &run) in uses.iter().enumerate() {
            let present = if self.is_own(run) { self.holders(run) } else { Some(run) };
            // A scalar that is read twice must still be one value on the constant bus.
            let repeated = || uses[..index].iter().position(|&earlier| earlier == run).map(|earlier| held[earlier]);
            let holders = present.or_else(repeated).unwrap_or_else(|| {
                self.evict(position, self.limit.saturating_sub(temporaries + u32::from(run.dwords())));
                let holders = self.new_holders(run);
                for (reg, holder) in run.iter().zip(holders.iter()) {
                    if let Some(present) = self.states[reg].holder {
                        self.new.push(Action::Copy, [single(holder)], [single(present)]);
                        temporaries += 1;
                    } else {
                        let action = self.restore(reg);
                        self.new.push(action, [single(holder)], []);
                        self.admit(reg, holder);
                    }
                }
                holders
            });
            held.push(holders);
        }
        (held, temporaries)
    }

    /// Makes room for the results, and clears what the step overwrites.
    fn make_way(&mut self, position: u32, demands: Demands, defs: &[Regs], uses: &[Regs], temporaries: u32) {
        let (limits, old) = (self.limits, self.old);
        let results = width(old, limits.bank, defs);
        let survivors = demands.clobbers.map(|set| limits.across[usize::from(set)]);
        if demands.early_clobber {
            let is_replaced = |index: usize| {
                old.values[uses[index].first()].purpose == Purpose::Tied
                    || demands.accumulates && index + 1 + usize::from(demands.scales) == uses.len()
            };
            let replaced = (0..uses.len()).filter(|&index| is_replaced(index));
            let replaced: u32 = replaced.map(|index| width(old, limits.bank, &uses[index..=index])).sum();
            self.evict(position, (self.limit + replaced).saturating_sub(temporaries + results));
        }
        if let Some(survivors) = survivors.filter(|_| demands.clobbers_early) {
            self.evict(position, survivors.saturating_sub(temporaries));
        }
        for reg in uses.iter().flat_map(|run| run.iter()) {
            if self.states[reg].kept_until == position + 1 {
                self.states[reg].kept_until = 0;
            }
            let is_mailbox = old.values[reg].purpose == Purpose::Mailbox;
            if self.states[reg].holder.is_some() && (is_mailbox || !self.is_live_after(reg, position)) {
                self.release(reg);
            }
        }
        if let Some(survivors) = survivors {
            let mut residents = std::mem::take(&mut self.residents);
            residents.retain(|&reg| {
                let leaves = self.is_too_wide(reg) && self.can_leave(reg, position);
                leaves.then(|| self.dismiss(reg)).is_none()
            });
            self.residents = residents;
            let is_pinned = |run: &&Regs| matches!(old.values[run.first()].purpose, Purpose::Pinned(_));
            let unpinned = defs.iter().filter(|run| !is_pinned(run)).map(|&run| width(old, limits.bank, &[run]));
            self.evict(position, survivors.saturating_sub(unpinned.sum()));
        }
        self.evict(position, self.limit.saturating_sub(results));
    }
}

fn constant_of(action: Action, index: u8) -> Operand {
    match action {
        Action::Set(source @ (Operand::Constant(_) | Operand::HighHalf(_) | Operand::Undef)) => source.word(index),
        _ => Operand::None,
    }
}
