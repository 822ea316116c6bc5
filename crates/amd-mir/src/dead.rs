//! Removes the instructions and phis of a function in SSA form that nothing observable depends on.

use cranelift_entity::EntityRef;
use warpwave_amd_isa::{Implicit, Kind};

use crate::{Block, BlockId, Exit, Function, Inst, Op, Operand, Regs, Test};

impl Inst {
    /// Whether it does more than give its virtual results and `scc`.
    pub fn has_effects(&self) -> bool {
        let acts = match self.op {
            Op::Machine(opcode) => match opcode.row().kind {
                Kind::Branch | Kind::Control | Kind::Store(_) | Kind::Atomic(..) | Kind::Cache | Kind::Other => true,
                Kind::ScalarCompare(_) => false,
                Kind::Salu if self.dst[0].is_none() => false,
                _ => self.dst[0].is_none() || self.implicit().intersects(Implicit::WRITES_EXEC | Implicit::WRITES_M0),
            },
            Op::Copy | Op::Address { .. } => false,
            Op::Entry | Op::Call | Op::Return | Op::Wait(_) | Op::Asm(_) => true,
        };
        acts || self.traits.intersects(crate::Traits::ORDERED | crate::Traits::BARRIER)
            || self.dst.iter().any(|result| result.fixed().is_some())
    }
}

impl Function {
    pub fn remove_dead(&mut self) {
        let mut dead = Search::run(self);
        for (id, block) in &mut self.blocks {
            if dead.last().is_some_and(|next| next.block == id) {
                let mut indices = 0..;
                let mut stays = || {
                    let index = indices.next();
                    dead.pop_if(|next| next.block == id && Some(next.index) == index).is_none()
                };
                block.phis.retain(|_| stays());
                block.insts.retain(|_| stays());
            }
            block.insts.shrink_to_fit();
        }
    }
}

/// A phi or an instruction. The index counts a block's phis first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    block: BlockId,
    index: u32,
}

const UNSEEN: u32 = u32::MAX;
const NEEDED: u32 = u32::MAX - 1;

/// One sweep backwards meets each user before its definition, but for those along back edges. What it passes over as
/// dead it remembers, for such a user to revive.
struct Search {
    /// For each register `UNSEEN`, `NEEDED`, or the index of its definition among `passed`.
    states: Vec<u32>,
    /// The last first, with whether it is still dead.
    passed: Vec<(Place, bool)>,
    revived: Vec<u32>,
}

impl Search {
    /// What is dead, the last first.
    fn run(function: &Function) -> Vec<Place> {
        let mut search = Self { states: vec![UNSEEN; function.reg_count()], passed: Vec::new(), revived: Vec::new() };
        function.blocks.iter().rev().for_each(|(id, block)| search.sweep(id, block));
        while let Some(index) = search.revived.pop() {
            let (place, is_dead) = &mut search.passed[index as usize];
            if let (place, true) = (*place, std::mem::take(is_dead)) {
                search.revive(place, &function.blocks[place.block]);
            }
        }
        search.passed.into_iter().filter_map(|(place, is_dead)| is_dead.then_some(place)).collect()
    }

    fn sweep(&mut self, id: BlockId, block: &Block) {
        let place = |index: usize| Place { block: id, index: index as u32 };
        let mut needs_scc = matches!(block.exit, Exit::Branch(Test::Scc, _));
        for (index, inst) in block.insts.iter().enumerate().rev() {
            let implicit = inst.implicit();
            let gives_scc = implicit.contains(Implicit::WRITES_SCC) && std::mem::take(&mut needs_scc);
            if gives_scc || inst.dst[0].regs().is_some_and(|regs| self.is_needed(regs)) || self.is_observed(inst) {
                needs_scc |= implicit.contains(Implicit::READS_SCC);
                inst.operands().for_each(|operand| self.need(operand));
            } else {
                self.pass(place(block.phis.len() + index), inst.results());
            }
        }
        for (index, phi) in block.phis.iter().enumerate().rev() {
            if self.is_needed(phi.dst) {
                phi.sources.iter().for_each(|&source| self.need(source));
            } else {
                self.pass(place(index), [phi.dst.into()].into_iter());
            }
        }
    }

    fn is_observed(&self, inst: &Inst) -> bool {
        inst.has_effects() || inst.results().filter_map(Operand::regs).any(|regs| self.is_needed(regs))
    }

    #[inline]
    fn is_needed(&self, regs: Regs) -> bool {
        regs.iter().any(|reg| self.states[reg.index()] == NEEDED)
    }

    #[inline]
    fn need(&mut self, operand: Operand) {
        let Operand::Virtual(regs) = operand else { return };
        for reg in regs.iter() {
            if let index @ ..NEEDED = std::mem::replace(&mut self.states[reg.index()], NEEDED) {
                self.revived.push(index);
            }
        }
    }

    fn pass(&mut self, place: Place, results: impl Iterator<Item = Operand>) {
        for regs in results.filter_map(Operand::regs) {
            regs.iter().for_each(|reg| self.states[reg.index()] = self.passed.len() as u32);
        }
        self.passed.push((place, true));
    }

    fn revive(&mut self, place: Place, block: &Block) {
        let Some(index) = (place.index as usize).checked_sub(block.phis.len()) else {
            return block.phis[place.index as usize].sources.iter().for_each(|&source| self.need(source));
        };
        let inst = &block.insts[index];
        inst.operands().for_each(|operand| self.need(operand));
        if inst.implicit().contains(Implicit::READS_SCC)
            && let Some(writer) =
                block.insts[..index].iter().rposition(|it| it.implicit().contains(Implicit::WRITES_SCC))
        {
            let writer = Place { index: (block.phis.len() + writer) as u32, ..place };
            self.revived.extend(self.passed.binary_search_by(|entry| writer.cmp(&entry.0)).map(|found| found as u32));
        }
    }
}
