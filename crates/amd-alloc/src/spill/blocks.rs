//! What is in registers where blocks start and end.

use std::ops::Range;

use cranelift_entity::EntityRef;
use warpwave_amd_mir::{BlockId, Reg};

use super::{Insertion, Point, Spiller};
use crate::program::{Purpose, single};

impl Spiller<'_> {
    fn frequency_of(&self, block: BlockId) -> f32 {
        8f32.powi(self.function.blocks[block].loop_depth.min(20) as i32)
    }

    /// Right before the last step of a block that is done.
    fn end_of(&self, block: BlockId) -> Point {
        Point { position: self.new.positions(block).end - 1, frequency: self.frequency_of(block) }
    }

    pub(super) fn leave(&mut self, block: BlockId) {
        let held = self.residents.drain(..).filter_map(|reg| Some((reg, self.states[reg].holder.take()?)));
        self.ends[block] = held.collect();
        self.ends[block].sort_unstable();
    }

    pub(super) fn enter(&mut self, block: BlockId) {
        self.frequency = self.frequency_of(block);
        let Range { start, end } = self.old.positions(block);
        (self.block_end, self.limit) = (end, self.limits.in_block(&self.function.blocks[block]));
        let predecessors = self.function.blocks[block].predecessors(self.limits.bank);
        let earlier = || predecessors.iter().copied().filter(|&from| from < block);
        let Some(first) = earlier().next() else { return };
        let is_live_in = |spiller: &Self, reg: Reg| {
            spiller.old.values[reg].purpose != Purpose::Mailbox && spiller.ranges.covers(reg, start)
        };
        for index in 0..self.ends[first].len() {
            let held = self.ends[first][index];
            if is_live_in(self, held.0) && earlier().skip(1).all(|from| self.ends[from].binary_search(&held).is_ok()) {
                self.admit(held.0, held.1);
            }
        }
        if predecessors.iter().any(|&from| from >= block) {
            self.enter_loop(block, Some(first).filter(|_| earlier().count() == 1));
        }
        let mailboxes = self.old.step(start).1.iter().filter(|&&run| self.is_own(run));
        let in_registers = mailboxes.filter(|&&run| !self.families.is_in_memory(run));
        let room = self.limit.saturating_sub(in_registers.map(|run| u32::from(run.dwords())).sum());
        let exits = self.exits.len();
        self.evict(start, room);
        // Nothing can be stored before the block's first step, so the predecessors do it.
        self.exits.drain(exits..).for_each(|(reg, _)| self.states[reg].exit_frequency -= self.frequency);
        for from in earlier() {
            for index in 0..self.ends[from].len() {
                let (reg, holder) = self.ends[from][index];
                if holder == reg && self.states[reg].holder != Some(reg) && is_live_in(self, reg) {
                    self.note_exit(reg, self.end_of(from));
                }
            }
        }
    }

    /// Keeps in registers as many values as the loop has room for, those that it uses first. If there is one block before
    /// the loop, that block can load them.
    fn enter_loop(&mut self, header: BlockId, preheader: Option<BlockId>) {
        let (region, bank) = (self.regions[header], self.limits.bank);
        let (start, end) = (self.old.positions(header).start, self.old.positions(BlockId::new(region.end - 1)).end);
        let mut candidates = Vec::new();
        let mut live_in = 0;
        for reg in self.ranges.liveness(bank).live_in(header).filter(|&reg| self.old.values[reg].bank == bank) {
            live_in += 1;
            let (next_use, state) = (self.uses.next(reg, start), &self.states[reg]);
            let (is_kept, is_used) = (state.kept_until > start && state.holder.is_some(), next_use < end);
            let is_at_hand = state.holder.is_some() || is_used && preheader.is_some();
            if is_kept || is_at_hand && !(region.has_clobbers && self.is_too_wide(reg)) {
                candidates.push((!is_kept, !is_used, !state.constant.is_none(), next_use, reg));
            }
        }
        candidates.sort_unstable();
        let kept = candidates.partition_point(|candidate| !candidate.0);
        candidates.truncate(((live_in - region.excess).clamp(0, region.room.into()) as usize).max(kept));
        let mut chosen: Vec<Reg> = candidates.into_iter().map(|candidate| candidate.4).collect();
        chosen.sort_unstable();

        let residents = self.residents.len();
        self.residents.retain(|reg| chosen.binary_search(reg).is_ok() || self.states[*reg].holder.take().is_none());
        if let Some(preheader) = preheader {
            let is_only_way = self.function.blocks[preheader].successors(bank).len() == 1;
            let freed = if is_only_way { residents - self.residents.len() } else { 0 };
            let mailboxes = super::width(&self.new, bank, self.new.step(self.end_of(preheader).position).2);
            let taken = self.ends[preheader].len() - freed + mailboxes as usize;
            chosen.retain(|&reg| self.states[reg].holder.is_none());
            chosen.truncate((self.limits.anywhere as usize).saturating_sub(taken));
            chosen.into_iter().for_each(|reg| self.preload(reg, preheader));
        }
        for &reg in &self.residents {
            self.states[reg].kept_until = self.states[reg].kept_until.max(end);
        }
    }

    fn preload(&mut self, reg: Reg, block: BlockId) {
        let (holder, action) = (self.new_holders(single(reg)).first(), self.restore(reg));
        self.insertions.push(Insertion {
            position: self.end_of(block).position,
            action,
            def: Some(holder),
            used: None,
        });
        self.admit(reg, holder);
    }
}
