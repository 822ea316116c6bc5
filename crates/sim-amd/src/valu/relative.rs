//! Registers that `m0` chooses: the `v_movrel` family, and gfx9's indexing mode.

use warpwave_amd_isa::{File, Instruction, Opcode, Operand, Register};
use warpwave_sim::{Cause, fault};

use crate::wave::Wave;

/// The plain instruction that does the same, given the present `m0`.
pub fn resolve(instruction: &Instruction, wave: &Wave) -> Result<Instruction, Cause> {
    let m0 = wave.m0();
    let (low, high) = (m0 & 0x3ff, m0 >> 16 & 0x3ff);
    // For the three sources, and then the destination.
    let (opcode, offsets) = match instruction.opcode {
        Opcode::v_movrels_b32 => (Opcode::v_mov_b32, [m0, 0, 0, 0]),
        Opcode::v_movreld_b32 => (Opcode::v_mov_b32, [0, 0, 0, m0]),
        Opcode::v_movrelsd_b32 => (Opcode::v_mov_b32, [m0, 0, 0, m0]),
        Opcode::v_movrelsd_2_b32 => (Opcode::v_mov_b32, [low, 0, 0, high]),
        Opcode::v_swaprel_b32 => (Opcode::v_swap_b32, [low, 0, 0, high]),
        opcode => (opcode, [12, 13, 14, 15].map(|bit| (m0 >> bit & 1) * (m0 & 0xff))),
    };
    let mut resolved = Instruction { opcode, ..*instruction };
    for (operand, offset) in resolved.src[..3].iter_mut().chain(&mut resolved.dst[..1]).zip(offsets) {
        let Operand::Register(Register { file: File::Vector, first, dwords }) = operand else { continue };
        let chosen = u32::from(*first).wrapping_add(offset);
        if chosen.saturating_add((*dwords).into()) <= wave.declared.vgprs.min(256).into() {
            *first = chosen as u8;
        } else if wave.exec() != 0 {
            // Without an active lane, the index is often junk and does no harm.
            fault!("m0 selects v{chosen}, but the kernel declares {} VGPRs", wave.declared.vgprs);
        }
    }
    Ok(resolved)
}
