//! Makes the loads and stores of a spilled [`Program`] wide, and starts the loads early, with the registers that are free.
//!
//! A store waits for those of neighbouring slots, and a load joins an earlier one. Nothing leaves its block, crosses a
//! call, or passes another access to its slot.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use warpwave_amd_mir::{Bank, Function, Reg, Regs};

use super::Limits;
use crate::program::{Action, Demands, Program, Purpose, Value, single};
use crate::ranges::Ranges;

/// The most dwords that one instruction moves.
pub const WIDEST: usize = 4;
/// How many steps an access may move to join another.
pub const WINDOW: u32 = 48;
/// How many steps early a load is worth starting.
const REACH: u32 = 100;

/// Accesses to consecutive slots.
struct Batch {
    is_load: bool,
    /// It goes before the step at this position.
    position: u32,
    /// The earliest position for a load.
    floor: u32,
    slot: u32,
    regs: SmallVec<[Reg; WIDEST]>,
}

impl Batch {
    fn slots(&self) -> Range<usize> {
        self.slot as usize..self.slot as usize + self.regs.len()
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The index of the batch with its latest access.
    batch: Option<usize>,
    /// The position after its latest store.
    ready: u32,
}

struct Batcher<'a> {
    ranges: &'a Ranges,
    /// For each gap, how many more values fit.
    room: Vec<i32>,
    slots: Vec<Slot>,
    batches: Vec<Batch>,
    /// The position after the latest step that nothing crosses.
    fence: u32,
}

pub fn batch(function: &Function, program: &Program, ranges: &Ranges, slots: u32, limits: &Limits) -> Program {
    let mut room = ranges.pressures(program, Bank::Vector);
    for (id, block) in &function.blocks {
        let limit = (limits.in_block(block) + limits.headroom) as i32;
        program.positions(id).for_each(|gap| room[gap as usize] = limit - room[gap as usize]);
    }
    let slots = vec![Slot::default(); slots as usize + 1];
    let mut batcher = Batcher { ranges, room, slots, batches: Vec::new(), fence: 0 };
    let positions = || (0..program.position()).filter(|&position| !ranges.is_useless[position as usize]);
    for position in positions() {
        if let Some((is_load, slot, reg)) = access(program, position) {
            batcher.add(is_load, position, slot, reg);
        } else if let Action::Enter | Action::Inst(Demands { clobbers: Some(_), .. }) = program.step(position).0 {
            batcher.fence = position + 1;
        }
    }
    batcher.hoist();
    batcher.batches.sort_by_key(|batch| (batch.position, batch.is_load));

    let (mut new, mut batches) = (program.without_steps(), batcher.batches.iter().peekable());
    for position in positions() {
        while let Some(batch) = batches.next_if(|batch| batch.position <= position) {
            emit(&mut new, ranges, batch);
        }
        if access(program, position).is_none() {
            let (action, defs, uses) = program.step(position);
            new.push(action, defs.iter().copied(), uses.iter().copied());
        }
    }
    new
}

/// Whether it is a load, its slot and its value, if the step is an access of a vector value.
fn access(program: &Program, position: u32) -> Option<(bool, u32, Reg)> {
    let (is_load, slot, run) = match program.step(position) {
        (Action::Load(slot), &[run], _) => (true, slot, run),
        (Action::Store(slot), _, &[run]) => (false, slot, run),
        _ => return None,
    };
    (program.bank(run) == Bank::Vector).then_some((is_load, slot, run.first()))
}

/// Single values go through a new run, with copies that are likely to be coalesced.
fn emit(program: &mut Program, ranges: &Ranges, batch: &Batch) {
    let first = batch.regs[0];
    let is_run = batch.regs.len() == 1 || ranges.lives[first].cluster.dwords() > 1;
    let (vector, dwords) = (Value::new(Bank::Vector, Purpose::Plain), batch.regs.len() as u8);
    let run = if is_run { Regs::new(first, dwords) } else { program.new_run(vector, dwords) };
    let copies = run.iter().zip(&batch.regs).filter(|_| !is_run).map(|(part, &reg)| ([single(part)], [single(reg)]));
    // Steps of single dwords leave a part of a tuple free to be unaligned.
    let parts =
        run.iter().map(single).zip(batch.slot..).filter(|_| is_run).chain((!is_run).then_some((run, batch.slot)));
    if batch.is_load {
        parts.for_each(|(part, slot)| program.push(Action::Load(slot), [part], []));
        copies.for_each(|(part, reg)| program.push(Action::Copy, reg, part));
    } else {
        copies.for_each(|(part, reg)| program.push(Action::Copy, part, reg));
        parts.for_each(|(part, slot)| program.push(Action::Store(slot), [], [part]));
    }
}

impl Batcher<'_> {
    fn add(&mut self, is_load: bool, position: u32, slot: u32, reg: Reg) {
        let floor = self.fence.max(self.slots[slot as usize].ready);
        let own = Batch { is_load, position, floor, slot, regs: smallvec![reg] };
        let neighbours = [slot.checked_sub(1), Some(slot + 1)].map(|slot| self.slots[slot? as usize].batch);
        let index = neighbours.into_iter().flatten().find(|&index| self.join(index, &own)).unwrap_or_else(|| {
            self.batches.push(own);
            self.batches.len() - 1
        });
        self.slots[slot as usize].batch = Some(index);
        if !is_load {
            self.slots[self.batches[index].slots()].iter_mut().for_each(|slot| slot.ready = position + 1);
        }
    }

    /// Adds an access to an earlier batch, if it can.
    fn join(&mut self, index: usize, own: &Batch) -> bool {
        let (batch, reg) = (&self.batches[index], own.regs[0]);
        let is_next = own.slot as usize == batch.slots().end;
        let (low, high) = if is_next { (batch.regs[batch.regs.len() - 1], reg) } else { (reg, batch.regs[0]) };
        let [low_cluster, high_cluster] = [low, high].map(|reg| self.ranges.lives[reg].cluster);
        let can_be_neighbours = low_cluster.dwords() + high_cluster.dwords() == 2
            || low_cluster == high_cluster && low.as_u32() + 1 == high.as_u32();
        let keeps_order = match own.is_load {
            true => own.floor <= batch.position,
            false => self.fence <= batch.position && self.slots[batch.slots()].iter().all(|it| it.batch == Some(index)),
        };
        let fits = batch.regs.len() < WIDEST && (is_next || own.slot + 1 == batch.slot);
        if batch.is_load != own.is_load
            || own.position - batch.position > WINDOW
            || !(fits && can_be_neighbours && keeps_order)
        {
            return false;
        }
        let ends_earlier = |reg: &&Reg| !self.ranges.covers(**reg, own.position - 1);
        let growth = if own.is_load { 1 } else { batch.regs.iter().filter(ends_earlier).count() as i32 };
        let passed = &mut self.room[batch.position as usize..own.position as usize];
        if growth > 0 && passed.iter().any(|&room| room < growth) {
            return false;
        }
        passed.iter_mut().for_each(|room| *room -= growth);
        let batch = &mut self.batches[index];
        batch.regs.insert(if is_next { batch.regs.len() } else { 0 }, reg);
        (batch.slot, batch.floor) = (batch.slot.min(own.slot), batch.floor.max(own.floor));
        batch.position = if own.is_load { batch.position } else { own.position };
        true
    }

    /// The loads keep their order, since waiting for one means waiting for those before it.
    fn hoist(&mut self) {
        let mut previous = 0;
        for batch in self.batches.iter_mut().filter(|batch| batch.is_load) {
            let (floor, width) =
                (batch.floor.max(previous).max(batch.position.saturating_sub(REACH)), batch.regs.len());
            let fits = |gaps: &[i32]| gaps.iter().all(|&room| room >= width as i32);
            while batch.position > floor && fits(&self.room[batch.position as usize - 2..batch.position as usize]) {
                batch.position -= 1;
                self.room[batch.position as usize] -= width as i32;
            }
            previous = batch.position;
        }
    }
}
