//! The prologue of a kernel whose first arguments arrive in SGPRs. Firmware that preloads them skips its 256 bytes;
//! older firmware runs it, and it loads them.

use warpwave_amd_isa::{Encoding, Instruction, Opcode, Operand};
use warpwave_amd_select::{Input, KernelLayout};
use warpwave_ir::Result;

use crate::code::{Code, WORD, filler};

const BYTES: usize = 256;
const LOADS: [(u8, Opcode); 4] =
    [(8, Opcode::s_load_b256), (4, Opcode::s_load_b128), (2, Opcode::s_load_b64), (1, Opcode::s_load_b32)];

pub(super) fn add_prologue(code: &mut Code, layout: &KernelLayout) -> Result<()> {
    let (Some(preloaded), Some(segment)) = (layout.preloaded, layout.register(Input::KernargPointer)) else {
        return Ok(());
    };
    let (mut prologue, mut done) = (Code::new(code.isa), 0);
    let fits = |done: u8, dwords: u8| {
        done + dwords <= preloaded.dwords && (preloaded.first + done).is_multiple_of(dwords.min(4))
    };
    while let Some((dwords, opcode)) = LOADS.into_iter().find(|&(dwords, _)| fits(done, dwords)) {
        let mut load =
            Instruction::new(opcode, Encoding::Fixed, &[Operand::scalar(preloaded.first + done, dwords)], &[]);
        load.src[Instruction::BASE] = Operand::Register(segment);
        load.modifiers.offset = i32::from(done) * WORD as i32;
        prologue.push(&load)?;
        done += dwords;
    }
    prologue.scalar(Opcode::s_waitcnt, &[], &[Operand::Immediate(0)])?;
    let skipped = (BYTES - prologue.bytes.len()) / WORD - 1;
    prologue.scalar(Opcode::s_branch, &[], &[Operand::Immediate(skipped as u16)])?;
    prologue.pad(BYTES, filler(code.isa, Opcode::s_nop)?);
    code.prepend(&prologue);
    Ok(())
}
