//! Gives each virtual register a place.
//!
//! The function becomes a [`Program`] without phis. Where that needs more registers than there are, values are spilled.
//! Copies are coalesced into bundles, and each bundle gets one place for its whole life, so nothing is ever shuffled. If
//! fragmentation leaves a bundle without a place, the next round spills more. Only the last round touches the function.

use std::borrow::Cow;

use cranelift_entity::EntityRef;
use warpwave_amd_isa::Register;
use warpwave_amd_mir::{Bank, Function, Regs};
use warpwave_ir::{Result, bail};

use crate::accumulators::{move_accumulators, move_all_accumulators};
use crate::build::build;
use crate::coalesce::{Zeal, coalesce};
use crate::colour::{Colouring, Shortage};
use crate::files::Files;
use crate::moves::Mover;
use crate::occupancy::Places;
use crate::program::{BANKS, ByBank, Program};
use crate::ranges::Ranges;
use crate::rewrite::rewrite;
use crate::spill::{Limits, Spills, batch, spill};

/// Bundles without a place are seldom all live at once, so they add no more than this to the slack in one round.
const MOST_NEW_SLACK: u32 = 8;

struct Allocator<'a> {
    function: &'a mut Function,
    files: Files,
    /// What the spiller leaves unused, so that the bundles fit. None for a bank that is not known to need spills.
    slack: ByBank<Option<Shortage>>,
    zeal: Zeal,
}

pub fn allocate(function: &mut Function) -> Result<()> {
    let mut program = build(function)?;
    if function.target.has_separate_agprs() {
        program = move_all_accumulators(&program, &Ranges::new(function, &program));
    }
    let mut files = Files::new(function, &program);
    if function.frame.uses_buffer {
        files.reserve_buffer(function)?;
    }
    let mut allocator = Allocator { function, files, slack: ByBank::default(), zeal: Zeal::All };
    while !allocator.round(&program)? {}
    Ok(())
}

impl Allocator<'_> {
    /// Whether the function is done.
    fn round(&mut self, source: &Program) -> Result<bool> {
        let (program, ranges, spills) = self.relieve(source);
        if program.values.len() > Regs::LIMIT {
            bail!("the function needs {} virtual registers, and the limit is {}", program.values.len(), Regs::LIMIT);
        }
        if self.files.reserve_scalars(self.function, &program, &spills)? {
            return Ok(false);
        }
        let bundles = coalesce(self.function, &program, ranges.lives, &ranges.accumulations, self.zeal)?;
        let mut colouring = Colouring::new(self.function, &program, &bundles, &ranges.clobbered);
        let mut failures = Vec::new();
        for bank in BANKS.into_iter().filter(|&bank| ranges.pressure[bank] > 0) {
            self.files.reserve_lanes(self.function, spills[Bank::Scalar].slots);
            match colouring.fill(bank, self.files.available(bank), ranges.pressure[bank]) {
                Ok(used) => self.files.used[bank] = used,
                Err(shortage) => failures.push((bank, shortage)),
            }
        }
        let places = colouring.places;
        for &(bank, shortage) in &failures {
            self.tighten(bank, shortage, ranges.pressure[bank])?;
        }
        // The accumulators may have taken registers that were to hold scalars.
        let is_done = failures.is_empty() && !self.files.reserve_scalars(self.function, &program, &spills)?;
        if is_done {
            let homes = self.files.clone().settle(self.function, &spills);
            let place = |run: Regs| {
                let first = places[bundles.lanes[run.first()].index()].unwrap_or_default();
                Register { file: program.bank(run), first, dwords: run.dwords() }
            };
            let home = |bank, slot| homes.of(bank, slot);
            let mover = Mover::new(homes.stack, homes.bridge, homes.window);
            rewrite(self.function, &program, &ranges.is_useless, mover, place, home);
        }
        Ok(is_done)
    }

    /// Spills in the banks that need it.
    fn relieve<'p>(&mut self, source: &'p Program) -> (Cow<'p, Program>, Ranges, ByBank<Spills>) {
        let (mut program, mut spills) = (Cow::Borrowed(source), ByBank::<Spills>::default());
        let mut ranges = Ranges::new(self.function, source);
        let excess = ranges.pressure[Bank::Vector].saturating_sub(Places::COUNT);
        let room = self.files.extra_accumulators().saturating_sub(ranges.pressure[Bank::Accumulator]);
        if (excess > 0 || self.slack[Bank::Vector].is_some())
            && room > 0
            && let Some(moved) = move_accumulators(source, &ranges, excess, room)
        {
            ranges = Ranges::new(self.function, &moved);
            program = Cow::Owned(moved);
        }
        for bank in BANKS {
            if bank == Bank::Vector {
                self.files.reserve_lanes(self.function, spills[Bank::Scalar].slots);
            }
            let available = self.files.available(bank);
            // Copies of one value count several times, so a little more than the limit may still fit.
            if ranges.pressure[bank] > available.count() + available.count() / 16 {
                self.slack[bank].get_or_insert_default();
            }
            if let Some(slack) = self.slack[bank] {
                let relieved;
                (relieved, spills[bank]) = self.spill(&program, &mut ranges, bank, slack);
                program = Cow::Owned(relieved);
            }
            if bank == Bank::Accumulator {
                self.files.used[bank] |= Places::below(ranges.pressure[bank]) & available;
            }
        }
        (program, ranges, spills)
    }

    /// Leaves the ranges of the new program.
    fn spill(&self, program: &Program, ranges: &mut Ranges, bank: Bank, slack: Shortage) -> (Program, Spills) {
        let (available, quick_slots) = (self.files.available(bank), self.files.quick_slots());
        let survivors = program.clobbers.iter().map(|set| (available & !Places::of(set, bank)).count());
        let across = survivors.map(|count| count.saturating_sub(slack.across_calls)).collect();
        let limit = available.count().saturating_sub(slack.anywhere);
        // Where much goes to memory, some registers are better spent on wide and early accesses.
        let batches = bank == Bank::Vector && self.zeal != Zeal::None && self.function.target.optimize;
        let in_memory = if batches { ranges.pressure[bank].saturating_sub(limit + quick_slots) } else { 0 };
        let headroom = (in_memory / 4).min(limit / 5);
        let limits = Limits { bank, anywhere: limit - headroom, outer_slack: slack.outside_loops, across, headroom };
        let (mut relieved, spills) = spill(self.function, program, ranges, &limits);
        *ranges = Ranges::new(self.function, &relieved);
        if batches && spills.slots > quick_slots {
            relieved = batch(self.function, &relieved, ranges, spills.slots, &limits);
            *ranges = Ranges::new(self.function, &relieved);
        }
        (relieved, spills)
    }

    /// Makes the next round more likely to succeed.
    fn tighten(&mut self, bank: Bank, shortage: Shortage, pressure: u32) -> Result<()> {
        let limit = self.files.available(bank).count();
        let grow =
            |slack: &mut u32, lack: u32| *slack += (*slack).max(lack.min(MOST_NEW_SLACK)).max(lack.min(limit) / 8);
        let is_crowded = shortage.anywhere + shortage.outside_loops > limit / 2;
        match &mut self.slack[bank] {
            _ if is_crowded && self.zeal == Zeal::All => self.zeal = Zeal::Careful,
            slack @ None if pressure > limit || shortage.across_calls > 0 => *slack = Some(Shortage::default()),
            slack @ None => {
                let anywhere = (shortage.anywhere + shortage.outside_loops).min(MOST_NEW_SLACK);
                *slack = Some(Shortage { anywhere, ..Shortage::default() });
            }
            Some(slack) if shortage.across_calls > 0 && slack.across_calls < limit => {
                grow(&mut slack.across_calls, shortage.across_calls);
            }
            Some(slack) if shortage.outside_loops > 4 * shortage.anywhere && slack.outside_loops < limit / 4 => {
                grow(&mut slack.outside_loops, shortage.outside_loops);
            }
            Some(slack) if slack.anywhere < limit => {
                grow(&mut slack.anywhere, shortage.anywhere + shortage.across_calls + shortage.outside_loops)
            }
            Some(_) if self.zeal != Zeal::None => self.zeal = Zeal::None,
            Some(slack) if bank == Bank::Vector && !self.files.lanes_yield => {
                (*slack, self.files.lanes_yield) = (Shortage::default(), true);
            }
            Some(slack) if bank == Bank::Scalar && self.files.stretch_scalars(self.function) => {
                *slack = Shortage::default();
            }
            Some(_) => {
                let name = match bank {
                    Bank::Scalar => "SGPRs",
                    Bank::Vector => "VGPRs",
                    Bank::Accumulator => "AGPRs",
                };
                let need = pressure.max(limit + 1);
                bail!("an instruction needs at least {need} {name} for its operands, and the limit is {limit}");
            }
        }
        Ok(())
    }
}
