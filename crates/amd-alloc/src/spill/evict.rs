//! Which values leave their registers: those that are used last, and sooner if they are cheap to bring back.

use warpwave_amd_mir::Reg;

use super::batches::WIDEST;
use super::{Point, Spiller};

/// Calls preserve no more consecutive registers than this.
const WIDEST_SURVIVOR: u8 = 8;

impl Spiller<'_> {
    pub(super) fn is_too_wide(&self, reg: Reg) -> bool {
        self.function.frame.has_calls && self.ranges.lives[reg].cluster.dwords() > WIDEST_SURVIVOR
    }

    pub(super) fn can_leave(&self, reg: Reg, position: u32) -> bool {
        self.states[reg].kept_until <= position && self.old.is_plain(reg)
    }

    /// Takes the value out of its register, but not off the list of residents.
    pub(super) fn dismiss(&mut self, reg: Reg) {
        if self.states[reg].holder.take() == Some(reg) {
            self.note_exit(reg, self.point());
        }
    }

    pub(super) fn note_exit(&mut self, reg: Reg, point: Point) {
        self.states[reg].exit_frequency += point.frequency;
        self.exits.push((reg, point.position));
    }

    /// Leaves at most so many residents, if enough of them can leave.
    pub(super) fn evict(&mut self, position: u32, most: u32) {
        let Some(excess) = self.residents.len().checked_sub(most as usize).filter(|&excess| excess > 0) else { return };
        // Several values leave together, so that one instruction can store them.
        let excess = if self.limits.headroom as usize >= 2 * WIDEST { excess.max(WIDEST) } else { excess };
        let mut victims = std::mem::take(&mut self.victims);
        for index in 0..self.residents.len() {
            let reg = self.residents[index];
            if self.can_leave(reg, position) {
                let state = &self.states[reg];
                let cheapness = if !state.constant.is_none() {
                    8
                } else if state.is_loaded {
                    2
                } else {
                    1
                };
                victims.push((u64::from(self.uses.next(reg, position) - position) * cheapness, reg));
            }
        }
        if excess < victims.len() {
            let (_, &mut (distance, last), others) = victims.select_nth_unstable_by(excess - 1, |a, b| b.cmp(a));
            // The rest of a tuple goes along, so that one instruction moves it.
            let cluster = self.ranges.lives[last].cluster;
            for &(_, reg) in others.iter().filter(|other| other.0 == distance) {
                if self.ranges.lives[reg].cluster == cluster {
                    self.dismiss(reg);
                }
            }
        }
        victims.drain(..).take(excess).for_each(|(_, reg)| self.dismiss(reg));
        self.victims = victims;
        self.residents.retain(|&reg| self.states[reg].holder.is_some());
    }
}
