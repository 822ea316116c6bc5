//! Where the stack is reached through a buffer: names its descriptor in each access, and sets it up in kernels and
//! shaders.

use warpwave_amd_isa::{Format, Generation, Instruction, Kind, Opcode, Register, WaveSize};
use warpwave_amd_mir::{Bank, BufferSource, Extra, Frame, Function, InlineAsm, Inst, Op, Operand};

use crate::chain::is_chain_call;
use crate::stack::added;

/// On gfx9 the start of the wave's scratch, for flat addresses, is in scalar registers.
const FLAT_SCRATCH: Register = Register { file: Bank::Scalar, first: 102, dwords: 2 };
/// Later it is in hardware registers. These name all 32 bits of each half.
const FLAT_SCRATCH_FIELDS: [u16; 2] = [31 << 11 | 20, 31 << 11 | 21];

/// In a descriptor's last dword. From gfx10 on, it names a format of one float and turns the check of ranges off.
const INDEX_STRIDE_SHIFT: u32 = 21;
const ADD_LANE: u32 = 1 << 23;
const GFX10_FORMAT: u32 = 0x3101_6000;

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
    if let Some((base, offset)) = inputs.flat_base.zip(inputs.wave_offset).filter(|_| uses.flat && has_stack) {
        if function.target.isa.generation() == Generation::Gfx9 {
            code.extend(add_offset(FLAT_SCRATCH, base, offset));
        } else {
            code.extend(add_offset(base, base, offset));
            code.extend((0..).zip(FLAT_SCRATCH_FIELDS).map(|(half, field)| {
                added(Opcode::s_setreg_b32, &[], &[Operand::Immediate(field), Operand::Fixed(base).word(half)])
            }));
        }
    }
    if let Some(buffer) = frame.buffer.filter(|_| uses.buffer) {
        let given = fetch_descriptor(function, &mut code, buffer, inputs.buffer);
        code.extend(inputs.wave_offset.into_iter().flat_map(|offset| add_offset(buffer, given, offset)));
        code.extend(copy_descriptor(buffer, given).skip(inputs.wave_offset.is_some().into()));
        pass_descriptor(function, buffer);
    }
    code
}

fn copy_descriptor(to: Register, from: Register) -> impl Iterator<Item = Inst> {
    let halves = [0, 2].into_iter().filter(move |_| to != from);
    halves.map(move |at| {
        added(Opcode::s_mov_b64, &[Operand::Fixed(to).slice(at, 2)], &[Operand::Fixed(from).slice(at, 2)])
    })
}

/// Gives the registers that then hold the descriptor: `home`, unless it arrives in others.
fn fetch_descriptor(function: &mut Function, code: &mut Vec<Inst>, home: Register, source: BufferSource) -> Register {
    let (isa, whole) = (function.target.isa, Operand::Fixed(home));
    let (base, set) = (whole.slice(0, 2), |index, value| added(Opcode::s_mov_b32, &[whole.word(index)], &[value]));
    let load = |opcode, to, address, offset: u8| {
        let mut load = added(opcode, &[to], &[]);
        (load.src[Instruction::BASE], load.modifiers.offset) = (address, offset.into());
        load
    };
    match source {
        BufferSource::Registers(given) => return given,
        BufferSource::Table { low, high, offset } => {
            code.push(high.map_or(added(Opcode::s_getpc_b64, &[base], &[]), |high| set(1, Operand::Constant(high))));
            code.extend([set(0, low.into()), load(Opcode::s_load_b128, whole, base, offset)]);
            // The table's descriptor is for waves of 64.
            let narrow = added(Opcode::s_bitset0_b32, &[whole.word(3)], &[Operand::Constant(INDEX_STRIDE_SHIFT)]);
            code.extend((isa.wave == WaveSize::Wave32).then_some(narrow));
            return home;
        }
        BufferSource::Base(given) => code.push(added(Opcode::s_mov_b64, &[base], &[given.into()])),
        BufferSource::BasePointer(given) => code.push(load(Opcode::s_load_b64, base, given.into(), 0)),
        BufferSource::BaseSymbols => {
            for index in 0..2 {
                let (pieces, end) =
                    (vec![("s_mov_b32 ".to_owned(), 0)], format!(", SCRATCH_RSRC_DWORD{index}@abs32@lo"));
                let extra = Some(Box::new(Extra { results: vec![whole.word(index)], ..Extra::default() }));
                code.push(Inst { extra, ..Inst::new(Op::Asm(function.assemblies.len() as u32), &[], &[]) });
                function.assemblies.push(InlineAsm { pieces, end, ties: Vec::new() });
            }
        }
    }
    let format = if isa.generation() == Generation::Gfx9 { 0 } else { GFX10_FORMAT };
    let last = ADD_LANE | (isa.wave.lanes() / 8).ilog2() << INDEX_STRIDE_SHIFT | format;
    code.extend([set(2, Operand::ONES), set(3, Operand::Constant(last))]);
    home
}

/// Copies the descriptor to where each callee wants it.
fn pass_descriptor(function: &mut Function, home: Register) {
    let wanted = |inst: &Inst| match inst.op {
        Op::Call => Some(Frame::BUFFER),
        _ => is_chain_call(inst).then_some(Frame::CHAIN_BUFFER),
    };
    for block in function.blocks.values_mut().filter(|block| block.insts.iter().any(|inst| wanted(inst).is_some())) {
        for inst in std::mem::take(&mut block.insts) {
            block.insts.extend(wanted(&inst).into_iter().flat_map(|wanted| copy_descriptor(wanted, home)));
            block.insts.push(inst);
        }
    }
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
            _ if is_chain_call(inst) => uses.buffer = true,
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
