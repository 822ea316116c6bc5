//! Lets some instructions run with other lanes than those of their block: whole quads, the whole wave, or only the lanes
//! of live pixels.
//!
//! The allocator relies on `exec` staying the same through a block. So such an instruction only carries the two masks, as
//! its last operands, and `exec` is switched around it once it has its registers.

mod quads;
mod whole_wave;

use warpwave_amd_isa::{Implicit, Register};
use warpwave_amd_mir::{Bank, Extra, Function, Inst, Op, Operand, Target, Traits};
use warpwave_ir::Result;

use crate::Unit;
use crate::mask_op::MOV;

/// Where a shader keeps the lanes that are neither helpers nor killed. Both callable conventions preserve it.
pub(crate) fn live_lanes(target: &Target) -> Register {
    Register { file: Bank::Scalar, first: 64, dwords: target.mask_dwords() }
}

/// Runs on SSA form, after all that reorders. Tells whether [`switch_lanes`] has work to do.
pub fn assign_lanes(unit: &Unit, function: &mut Function) -> Result<bool> {
    let insts = function.blocks.values().flat_map(|block| &block.insts);
    let traits = insts.fold(Traits::empty(), |all, inst| all | inst.traits);
    let has_strict_values = traits.intersects(Traits::WHOLE_WAVE | Traits::STRICT_QUADS);
    if has_strict_values {
        whole_wave::run_in_more_lanes(function)?;
    }
    Ok(quads::keep_helpers_harmless(unit, function, traits.contains(Traits::QUADS)) || has_strict_values)
}

/// `own` is a copy of `exec`.
fn run_with(inst: &mut Inst, lanes: Operand, own: Operand) {
    inst.extra.get_or_insert_default().operands.extend([lanes, own]);
    inst.traits |= Traits::OTHER_LANES | Traits::EARLY_CLOBBER;
}

/// Where a block's code can start: past the function's entry and the first value of `exec`.
fn start_of(insts: &[Inst]) -> usize {
    let is_entry = |inst: &Inst| inst.op == Op::Entry || inst.traits.contains(Traits::FIRST_LANES);
    insts.iter().rposition(is_entry).map_or(0, |last| last + 1)
}

/// Runs after allocation. Neighbours with the same lanes share a switch, also across scalar instructions.
pub fn switch_lanes(function: &mut Function) {
    let (target, exec) = (function.target, function.target.exec());
    let set_exec = |lanes| MOV.inst(&target, exec, &[lanes]);
    for block in function.blocks.values_mut() {
        if !block.insts.iter().any(|inst| inst.traits.contains(Traits::OTHER_LANES)) {
            continue;
        }
        let mut current: Option<[Operand; 2]> = None;
        for mut inst in std::mem::take(&mut block.insts) {
            let wanted = take_masks(&mut inst);
            if wanted != current && (wanted.is_some() || !current.is_some_and(|masks| ignores(&inst, masks, exec))) {
                let lanes = wanted.map(|[lanes, _]| lanes).or(current.map(|[_, own]| own));
                block.insts.extend(lanes.map(|lanes| set_exec(lanes).at(inst.site)));
                current = wanted;
            }
            block.insts.push(inst);
        }
        block.insts.extend(current.map(|[_, own]| set_exec(own)));
    }
}

fn take_masks(inst: &mut Inst) -> Option<[Operand; 2]> {
    let Extra { operands, .. } = inst.extra.as_deref_mut().filter(|_| inst.traits.contains(Traits::OTHER_LANES))?;
    let (own, lanes) = (operands.pop()?, operands.pop()?);
    Some([lanes, own])
}

/// Whether an instruction does the same with any `exec`, and leaves the masks alone.
fn ignores(inst: &Inst, masks: [Operand; 2], exec: Operand) -> bool {
    let meets = |first: Operand, second: Operand| first.fixed().zip(second.fixed()).is_some_and(|(a, b)| a.overlaps(b));
    inst.row().is_some_and(|row| row.format().is_scalar_alu())
        && !inst.traits.intersects(Traits::BARRIER | Traits::ORDERED)
        && !inst.implicit().intersects(Implicit::READS_EXEC | Implicit::WRITES_EXEC)
        && !inst.operands().chain(inst.results()).any(|operand| meets(operand, exec))
        && !inst.results().any(|result| masks.iter().any(|&mask| meets(result, mask)))
}
