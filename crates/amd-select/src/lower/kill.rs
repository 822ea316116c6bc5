//! Turns `kill` and `wqm.demote` into control flow.
//!
//! The call takes the lanes out of the live ones, and now tells whether none are left. The wave then ends at once, with
//! another call of the intrinsic, which has no result. Otherwise the lanes that are no longer needed return.

use warpwave_amd_isa::Opcode;
use warpwave_ir::{CallConv, GlobalId, Inst, Op, Result, Type, Value, bail};
use warpwave_lower::{Builder, Rewrite, parts_of};

use crate::Unit;
use crate::intrinsics::{Mode, Recipe};

/// Whether a lane's quad has a live lane after its operand, which is such a call.
pub(crate) const IN_LIVE_QUAD: Op = Op::Machine(Opcode::s_wqm_b32.index() as u16);

/// `None` for any other call.
pub(super) fn lower(unit: &Unit, id: GlobalId, b: &mut Builder, call: Value) -> Option<Result<Rewrite>> {
    let Recipe::Mode(mode @ (Mode::Kill | Mode::Demote)) = unit.intrinsics.of(b.function, call)?.row.recipe else {
        return None;
    };
    Some(build(unit, id, b, call, mode).map(|()| Rewrite::Remove))
}

fn build(unit: &Unit, id: GlobalId, b: &mut Builder, call: Value, mode: Mode) -> Result<()> {
    let (global, types) = (&unit.module[id], &unit.module.types);
    let conv = global.function().map_or(CallConv::C, |info| info.conv);
    if matches!(conv, CallConv::C | CallConv::FAST | CallConv::COLD | CallConv::AMDGPU_GFX) {
        bail!("a callable function cannot kill lanes, since its caller would go on with them");
    }
    let (inst, operands) = (b.function[call], b.function.operands(call).to_vec());
    let [ending, checked, leaving, rest] = [(); 4].map(|()| b.function.add_block());
    let is_over = b.emit(inst.with_type(Type::I1), &operands);
    b.branch(is_over, ending, checked);

    b.switch_to(ending);
    b.emit(inst, &operands);
    b.op(Op::Unreachable, Type::VOID, &[]);

    b.switch_to(checked);
    let is_helpful = mode == Mode::Demote && conv == CallConv::AMDGPU_PS;
    let stays = if is_helpful { b.op(IN_LIVE_QUAD, Type::I1, &[is_over]) } else { operands[1] };
    b.branch(stays, rest, leaving);

    b.switch_to(leaving);
    let mut parts = Vec::new();
    parts_of(types, types.signature(global.value_type).map_or(Type::VOID, |signature| signature.0), &mut parts)?;
    let results: Vec<Value> = parts.iter().map(|part| b.undef(part.ty)).collect();
    b.emit(Inst::new(Op::Return, Type::VOID), &results);
    b.switch_to(rest);
    Ok(())
}
