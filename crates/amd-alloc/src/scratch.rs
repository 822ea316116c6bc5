//! Where the stack is reached through a buffer: names its descriptor in each access, and sets it up in kernels.

use warpwave_amd_isa::{Format, Generation, Instruction, Kind, Opcode, Register};
use warpwave_amd_mir::{Bank, Function, Inst, Op, Operand};

use crate::stack::added;

/// On gfx9 the start of the wave's scratch, for flat addresses, is in scalar registers.
const FLAT_SCRATCH: Register = Register { file: Bank::Scalar, first: 102, dwords: 2 };
/// Later it is in hardware registers. These name all 32 bits of each half.
const FLAT_SCRATCH_FIELDS: [u16; 2] = [31 << 11 | 20, 31 << 11 | 21];

/// What a function and its callees may do with the stack.
#[derive(Clone, Copy)]
struct Uses {
    buffer: bool,
    flat: bool,
}

/// Needs every access in place. Gives what must come before all else.
pub(crate) fn attach_buffer(function: &mut Function) -> Vec<Inst> {
    let (uses, frame, mut code) = (name_buffer(function), &function.frame, Vec::new());
    let Some(inputs) = frame.scratch_inputs else { return code };
    let has_stack = frame.bytes > 0 || frame.is_dynamic || frame.has_calls;
    if let Some(base) = inputs.flat_base.filter(|_| uses.flat && has_stack) {
        if function.target.isa.generation() == Generation::Gfx9 {
            code.extend(add_offset(FLAT_SCRATCH, base, inputs.wave_offset));
        } else {
            code.extend(add_offset(base, base, inputs.wave_offset));
            code.extend((0..).zip(FLAT_SCRATCH_FIELDS).map(|(half, field)| {
                added(Opcode::s_setreg_b32, &[], &[Operand::Immediate(field), Operand::Fixed(base).word(half)])
            }));
        }
    }
    if let Some(buffer) = frame.buffer.filter(|_| uses.buffer) {
        code.extend(add_offset(buffer, inputs.buffer, inputs.wave_offset));
        let [to, from] = [buffer, inputs.buffer].map(|whole| Operand::Fixed(whole).slice(2, 2));
        code.extend((to != from).then(|| added(Opcode::s_mov_b64, &[to], &[from])));
    }
    code
}

fn name_buffer(function: &mut Function) -> Uses {
    let (buffer, has_calls) = (function.frame.buffer.map_or(Operand::None, Operand::Fixed), function.frame.has_calls);
    let mut uses = Uses { buffer: has_calls, flat: has_calls };
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        match inst.row().map(|row| (row.format(), row.kind)) {
            Some((Format::Mubuf, Kind::Load(_) | Kind::Store(_))) if inst.src[Instruction::BASE].is_none() => {
                (inst.src[Instruction::BASE], uses.buffer) = (buffer, true);
            }
            Some((Format::Flat, _)) => uses.flat = true,
            _ => uses.flat |= matches!(inst.op, Op::Asm(_)),
        }
    }
    uses
}

/// For the address in the first two registers.
fn add_offset(to: Register, from: Register, offset: Register) -> [Inst; 2] {
    let [to, from] = [to, from].map(Operand::Fixed);
    [
        added(Opcode::s_add_u32, &[to.word(0)], &[from.word(0), offset.into()]),
        added(Opcode::s_addc_u32, &[to.word(1)], &[from.word(1), Operand::ZERO]),
    ]
}
