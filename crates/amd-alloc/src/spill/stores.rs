//! A value is stored once after its definition or wherever it first leaves its register, whichever runs less.

use warpwave_amd_mir::{Reg, Regs};

use super::{Insertion, Spiller, Spills, State, slots};
use crate::program::{Action, Program, single};

impl Spiller<'_> {
    /// Adds the stores and the loads before loops, and gives all of them their slots.
    pub(super) fn finish(mut self) -> (Program, Spills) {
        let is_spilled = |state: &State| state.is_loaded;
        let spilled: Vec<Reg> = self.states.iter().filter(|entry| is_spilled(entry.1)).map(|entry| entry.0).collect();
        let is_stored_late = |reg: Reg| self.states[reg].exit_frequency <= self.states[reg].definition.frequency;
        let early = spilled.iter().filter(|&&reg| !is_stored_late(reg));
        let early = early.map(|&reg| (reg, self.states[reg].definition.position));
        let late = self.exits.iter().copied().filter(|&(reg, _)| self.states[reg].is_loaded && is_stored_late(reg));
        self.insertions.extend(early.chain(late).map(|(reg, position)| Insertion {
            position,
            action: Action::Store(reg.as_u32()),
            def: None,
            used: Some(reg),
        }));
        self.insertions.sort_by_key(|insertion| (insertion.position, insertion.def, insertion.used));

        let mut program = self.new.without_steps();
        let mut push = |action, defs: &[Regs], uses: &[Regs]| {
            program.push(action, defs.iter().copied(), uses.iter().copied());
        };
        let mut insertions = self.insertions.iter().peekable();
        for position in 0..self.new.position() {
            while let Some(insertion) = insertions.next_if(|insertion| insertion.position == position) {
                push(insertion.action, insertion.def.map(single).as_slice(), insertion.used.map(single).as_slice());
            }
            let (action, defs, uses) = self.new.step(position);
            push(action, defs, uses);
        }
        let slots = slots::assign(self.function, &mut program, self.ranges, self.families, self.limits.bank);
        let mut heads: Vec<Reg> = spilled.iter().map(|&reg| self.families.heads[reg]).collect();
        heads.sort_unstable();
        heads.dedup();
        (program, Spills { slots, values: heads.len() as u32 })
    }
}
