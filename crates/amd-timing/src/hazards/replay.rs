//! Breaks the clauses that a page fault could not replay.
//!
//! Unless XNACK is off, a fault replays a whole run of scalar, or of vector, memory instructions. So once one of them
//! has a result, none may overwrite a source of any, and none may store, since a repeated load could see that.

use warpwave_amd_isa::{Kind, Opcode};
use warpwave_amd_mir::{Exit, Function, Inst};

use super::kinds::Kinds;
use crate::forward::edit;
use crate::slots::SlotSet;
use crate::uses::{Roles, Uses, control};

#[derive(Default)]
struct Clause {
    /// `None` outside a clause.
    is_scalar: Option<bool>,
    has_results: bool,
    read: SlotSet,
    written: SlotSet,
}

impl Clause {
    /// Adds the instruction. Gives whether the clause can still be replayed.
    fn extend(&mut self, inst: &Inst, is_scalar: bool, uses: &mut Uses) -> bool {
        if self.is_scalar != Some(is_scalar) {
            *self = Self { is_scalar: Some(is_scalar), ..Self::default() };
        }
        let had_results = self.has_results;
        for used in uses.of(inst) {
            if used.roles.intersects(Roles::RESULT) {
                self.has_results = true;
                self.written.insert(used.span);
            } else {
                self.read.insert(used.span);
            }
        }
        let stores = inst.row().is_some_and(|row| matches!(row.kind, Kind::Store(_) | Kind::Atomic(..)));
        !had_results || !stores && !self.read.meets(&self.written)
    }
}

pub fn break_clauses(function: &mut Function) {
    let (mut clause, mut uses, mut breaks) = (Clause::default(), Uses::new(&function.target), Vec::new());
    for block in function.blocks.values_mut() {
        for (index, inst) in block.insts.iter().enumerate() {
            let kinds = Kinds::of(inst);
            let is_scalar = kinds.contains(Kinds::SMEM);
            if !kinds.intersects(Kinds::SMEM | Kinds::VMEM) {
                clause.is_scalar = clause.is_scalar.filter(|_| kinds.is_empty());
            } else if !clause.extend(inst, is_scalar, &mut uses) {
                breaks.push(index);
                clause.is_scalar = None;
                clause.extend(inst, is_scalar, &mut uses);
            }
        }
        edit(&mut block.insts, breaks.drain(..).map(|index| (index, Some(control(Opcode::s_nop, 0)))));
        if !matches!(block.exit, Exit::Jump(_)) {
            clause.is_scalar = None;
        }
    }
}
