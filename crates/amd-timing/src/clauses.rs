//! Puts `s_clause` before runs of accesses to neighbouring memory, so that no other wave's come between them and evict
//! their cache lines. It runs after the waits and the hazards' cures, which end a run.

use warpwave_amd_isa::{Format, Generation, ImageOperation, Instruction, Kind, Opcode};
use warpwave_amd_mir::{Function, Inst, Operand};

use crate::forward::edit;
use crate::uses::control;

/// Longer clauses can hang gfx11.
const LONGEST: usize = 32;

/// What the members of a clause have in common: their format and operation, whether they load, and their base address.
fn family(inst: &Inst) -> Option<(Format, Option<ImageOperation>, bool, Operand)> {
    let row = inst.row().filter(|row| row.kind.access().is_some() && row.format() != Format::Ds)?;
    let base = Some(inst.src[Instruction::BASE]).filter(|base| !base.is_none());
    Some((
        row.format(),
        row.image().map(|image| image.operation),
        matches!(row.kind, Kind::Load(_)),
        base.unwrap_or(inst.src[Instruction::ADDRESS]),
    ))
}

pub fn form_clauses(function: &mut Function) {
    if Opcode::s_clause.row().placement(function.target.isa.processor).is_none() {
        return;
    }
    let takes_stores = function.target.isa.generation() > Generation::Gfx10;
    let family = |inst: &Inst| family(inst).filter(|&(_, _, loads, _)| loads || takes_stores);
    let mut edits = Vec::new();
    for block in function.blocks.values_mut() {
        let mut index = 0;
        let runs = block.insts.chunk_by(|a, b| family(a).is_some_and(|own| Some(own) == family(b)));
        for clause in runs.flat_map(|run| run.chunks(LONGEST)) {
            if clause.len() > 1 {
                edits.push((index, Some(control(Opcode::s_clause, clause.len() as u16 - 1))));
            }
            index += clause.len();
        }
        edit(&mut block.insts, edits.drain(..));
    }
}
