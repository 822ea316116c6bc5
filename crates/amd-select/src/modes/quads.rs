//! Helper lanes and killed lanes.
//!
//! A pixel shader that takes derivatives runs with whole quads from its start, and only what others can observe runs with
//! the live lanes alone. A block that ends the shader drops the other lanes for good, once no derivative needs them.

use warpwave_amd_isa::{Format, Implicit, Kind, Opcode};
use warpwave_amd_mir::{Bank, Exit, Function, Inst, Memories, Operand, Traits};
use warpwave_ir::CallConv;

use super::{live_lanes, run_with, start_of};
use crate::Unit;
use crate::mask_op::{AND, MOV, WHOLE_QUADS};

/// Tells whether the function has such lanes.
pub fn keep_helpers_harmless(unit: &Unit, function: &mut Function, takes_derivatives: bool) -> bool {
    let (target, exec, live) = (function.target, function.target.exec(), live_lanes(&function.target));
    let is_pixel_shader = unit.module[function.id].function().is_some_and(|info| info.conv == CallConv::AMDGPU_PS);
    let attributes = &unit.module.function_attributes(function.id).function;
    let returns_quads = is_pixel_shader && attributes.text("amdgpu-ps-wqm-outputs").is_some();
    let has_helpers = is_pixel_shader && takes_derivatives || returns_quads;
    if !has_helpers && !function.reserved.overlaps(live) {
        return false;
    }
    function.reserved.insert(live);
    let mut start = vec![MOV.inst(&target, live.into(), &[exec])];
    start.extend(has_helpers.then(|| WHOLE_QUADS.inst(&target, exec, &[exec])));

    for id in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[id].insts);
        let (first, mut end) = (start_of(&insts), insts.len());
        let is_last = function.blocks[id].exit == Exit::None && !returns_quads;
        if let Some(place) = place_to_drop_helpers(&insts, first).filter(|_| is_last) {
            insts.insert(place, AND.inst(&target, exec, &[exec, live.into()]));
            end = place;
        }
        if has_helpers && insts[first..end].iter().any(is_observable) {
            let [lanes, own] = [(); 2].map(|()| Operand::from(function.new_regs(Bank::Scalar, live.dwords)));
            insts[first..end].iter_mut().filter(|inst| is_observable(inst)).for_each(|inst| run_with(inst, lanes, own));
            // Killing ends a block, so the live lanes are the same up to there.
            insts.splice(first..first, [Inst::copy(own, exec), AND.inst(&target, lanes, &[exec, live.into()])]);
        }
        insts.splice(first..first, std::mem::take(&mut start));
        function.blocks[id].insts = insts;
    }
    true
}

/// The first after all derivatives where `scc` is dead, unless only the end of the program follows.
fn place_to_drop_helpers(insts: &[Inst], first: usize) -> Option<usize> {
    let needs_helpers = |inst: &Inst| inst.traits.intersects(Traits::QUADS | Traits::OTHER_LANES);
    let earliest = insts.iter().rposition(needs_helpers).map_or(first, |last| last + 1);
    let is_scc_dead = |&place: &usize| {
        let mut uses = insts[place..].iter().map(|inst| inst.implicit() & (Implicit::READS_SCC | Implicit::WRITES_SCC));
        uses.find(|uses| !uses.is_empty()).is_none_or(|uses| uses == Implicit::WRITES_SCC)
    };
    let place = (earliest..=insts.len()).find(is_scc_dead)?;
    insts.get(place).is_none_or(|next| next.opcode() != Some(Opcode::s_endpgm)).then_some(place)
}

/// A helper lane has its own stack, and may use LDS.
fn is_observable(inst: &Inst) -> bool {
    let is_alu = |format: Format| format.is_vector_alu() || format.is_scalar_alu();
    let is_own_memory = !inst.memories.is_empty() && !inst.memories.contains(Memories::GLOBAL);
    inst.has_effects()
        && !is_own_memory
        && !inst.traits.intersects(Traits::OTHER_LANES | Traits::QUADS)
        && inst.implicit().contains(Implicit::READS_EXEC)
        && inst.row().is_some_and(|row| !is_alu(row.format()) && !matches!(row.kind, Kind::Load(_)))
}
