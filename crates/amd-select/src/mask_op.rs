//! The scalar instructions that work on a mask of lanes, in a wave of either size.

use warpwave_amd_isa::Opcode as O;
use warpwave_amd_mir::{Inst, Operand, Target};

#[derive(Clone, Copy)]
pub struct MaskOp(O, O);

pub const MOV: MaskOp = MaskOp(O::s_mov_b32, O::s_mov_b64);
pub const AND: MaskOp = MaskOp(O::s_and_b32, O::s_and_b64);
pub const AND_NOT: MaskOp = MaskOp(O::s_and_not1_b32, O::s_and_not1_b64);
pub const OR: MaskOp = MaskOp(O::s_or_b32, O::s_or_b64);
pub const SELECT: MaskOp = MaskOp(O::s_cselect_b32, O::s_cselect_b64);
pub const WHOLE_QUADS: MaskOp = MaskOp(O::s_wqm_b32, O::s_wqm_b64);
pub const LOWEST: MaskOp = MaskOp(O::s_bfm_b32, O::s_bfm_b64);
/// These give `exec`, and then combine it with their source.
pub const AND_SAVE: MaskOp = MaskOp(O::s_and_saveexec_b32, O::s_and_saveexec_b64);
pub const AND_NOT_SAVE: MaskOp = MaskOp(O::s_and_not0_saveexec_b32, O::s_and_not0_saveexec_b64);
pub const OR_SAVE: MaskOp = MaskOp(O::s_or_saveexec_b32, O::s_or_saveexec_b64);

impl MaskOp {
    pub fn inst(self, target: &Target, result: Operand, sources: &[Operand]) -> Inst {
        Inst::machine(target.for_mask(self.0, self.1), &[result], sources)
    }
}
