//! The end of a chain call. It changes `exec`, so it comes after the epilogue.

use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::{Function, Inst, Op, Operand};

use crate::stack::added;

pub(crate) fn is_chain_call(inst: &Inst) -> bool {
    inst.op == Op::Return && !inst.src[1].is_none()
}

pub(crate) fn finish_chain_calls(function: &mut Function) {
    let target = function.target;
    for block in function.blocks.values_mut() {
        let Some(mut jump) = block.insts.pop_if(|last| is_chain_call(last)) else { continue };
        let [address, lanes, vgprs, other_lanes] = jump.src;
        match jump.extra.as_mut().and_then(|extra| extra.operands.pop_if(|_| !vgprs.is_none())) {
            Some(other_address) => block.insts.extend([
                added(Opcode::s_alloc_vgpr, &[], &[vgprs]),
                added(Opcode::s_cselect_b64, &[address], &[address, other_address]),
                added(Opcode::s_cselect_b32, &[target.exec()], &[lanes, other_lanes]),
            ]),
            None => block.insts.push(added(
                target.for_mask(Opcode::s_mov_b32, Opcode::s_mov_b64),
                &[target.exec()],
                &[lanes],
            )),
        }
        jump.src = [address, Operand::None, Operand::None, Operand::None];
        block.insts.push(jump);
    }
}
