//! Which values share a spill slot. A *family* is mailboxes, with the results and sources of their phis, whose lives do not
//! conflict. Where its mailboxes are in memory, a phi costs nothing but the stores of the values that are new.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use warpwave_amd_mir::{Bank, Function, Reg, Regs};

use super::Limits;
use super::outlook::{MARGIN, Uses};
use crate::coalesce::{conflict, deepest_first, unite};
use crate::program::{Action, Program, Purpose, dwords, representative};
use crate::ranges::{Ranges, Segments};

pub struct Families {
    /// The value that stands for each one's family.
    pub heads: PrimaryMap<Reg, Reg>,
    /// For the head of several values, all their segments.
    segments: SecondaryMap<Reg, Segments>,
    /// The heads of those whose mailboxes are in memory.
    pub in_memory: EntitySet<Reg>,
}

impl Families {
    pub fn new(function: &Function, program: &Program, ranges: &Ranges, bank: Bank) -> Self {
        let heads = program.values.keys().collect();
        let mut families = Self { heads, segments: SecondaryMap::new(), in_memory: EntitySet::new() };
        let purpose = |run: Regs| program.values[run.first()].purpose;
        for position in deepest_first(function)
            .flat_map(|block| program.positions(block))
            .filter(|&position| !ranges.is_useless[position as usize])
        {
            if let (Action::Copy, &[to], &[from]) = program.step(position)
                && [to, from].map(|run| program.bank(run)) == [bank; 2]
                && let (Purpose::Mailbox, Purpose::Plain) | (Purpose::Plain, Purpose::Mailbox) =
                    (purpose(to), purpose(from))
            {
                to.iter().zip(from.iter()).for_each(|(a, b)| families.merge(ranges, a, b));
            }
        }
        program.values.keys().for_each(|reg| families.heads[reg] = representative(&mut families.heads, reg));
        families
    }

    pub fn segments<'a>(&'a self, ranges: &'a Ranges, head: Reg) -> &'a Segments {
        if self.segments[head].is_empty() { &ranges.lives[head].segments } else { &self.segments[head] }
    }

    fn merge(&mut self, ranges: &Ranges, a: Reg, b: Reg) {
        let [a, b] = [a, b].map(|reg| representative(&mut self.heads, reg));
        if a == b || conflict(self.segments(ranges, a), self.segments(ranges, b)) {
            return;
        }
        let [mut all, more] = [a, b].map(|head| match std::mem::take(&mut self.segments[head]) {
            none if none.is_empty() => ranges.lives[head].segments.clone(),
            segments => segments,
        });
        unite(&mut all, more);
        (self.segments[a], self.heads[b]) = (all, a);
    }

    pub fn are_kin(&self, a: Regs, b: Regs) -> bool {
        a.iter().zip(b.iter()).all(|(a, b)| self.heads[a] == self.heads[b])
    }

    pub fn is_in_memory(&self, mailbox: Regs) -> bool {
        mailbox.iter().any(|reg| self.in_memory.contains(self.heads[reg]))
    }

    /// Puts in memory the mailboxes that do not fit where a block starts, those that are used last.
    pub fn fit_mailboxes(&mut self, function: &Function, program: &Program, uses: &mut Uses, limits: &Limits) {
        let mut phis = Vec::new();
        for start in deepest_first(function).map(|block| program.positions(block).start) {
            // The steps after the first empty the mailboxes, in order.
            for (position, &mailbox) in (start + 1..).zip(program.step(start).1) {
                if program.bank(mailbox) == limits.bank && !self.is_in_memory(mailbox) {
                    let first_use = dwords(program.step(position).1).map(|reg| uses.next(reg, 0)).min();
                    phis.push((first_use, mailbox));
                }
            }
            phis.sort_by_key(|phi| phi.0);
            let mut room = limits.anywhere.saturating_sub(MARGIN);
            for (_, mailbox) in phis.drain(..) {
                match room.checked_sub(mailbox.dwords().into()) {
                    Some(rest) => room = rest,
                    None => self.in_memory.extend(mailbox.iter().map(|reg| self.heads[reg])),
                }
            }
        }
    }
}
