//! Encodes a finished function.
//!
//! It needs fixed operands, and no copies or waits that are not yet instructions. It leaves the bytes, the places in
//! them that name symbols, and what the function uses, so that the machine IR can be dropped.

mod inline_asm;
mod jumps;

use warpwave_amd_isa::immediate::Depctr;
use warpwave_amd_isa::{Encoding, Features, File, Instruction, Isa, Opcode, Operand, Register};
use warpwave_amd_mir::{self as mir, Exit, Function, Inst, Op, Target, Traits};
use warpwave_code_object::{Registers, RelocationKind};
use warpwave_ir::{Align, Error, GlobalId, Loc, Result, bail};

use crate::usage::Usage;

/// The pair with a call's return address.
const RETURN_ADDRESS: Operand = Operand::scalar(30, 2);
pub(crate) const WORD: usize = 4;

/// A function as machine code.
pub(crate) struct Routine {
    pub id: GlobalId,
    pub code: Code,
    /// Without its callees.
    pub usage: Usage,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

pub(crate) struct Code {
    pub isa: Isa,
    pub bytes: Vec<u8>,
    /// In the order of their offsets.
    pub references: Vec<Reference>,
    /// Each offset from which on the code has another source location.
    pub locs: Vec<(usize, Loc)>,
    registers: Registers,
    numbered_sgprs: u32,
}

/// A literal that the linker fills in.
pub(crate) struct Reference {
    pub offset: usize,
    pub kind: RelocationKind,
    pub referent: Referent,
    pub addend: i64,
}

pub(crate) enum Referent {
    Global(GlobalId),
    /// A name in assembly text.
    Named(String),
}

pub(crate) fn encode(function: &Function) -> Result<Routine> {
    let mut code = Code::new(function.target.isa);
    code.bytes.reserve(function.blocks.values().map(|block| 2 * WORD * block.insts.len()).sum());
    let mut jumps = jumps::Jumps::new(function);
    for (id, block) in &function.blocks {
        jumps.start_block(&code);
        for inst in &block.insts {
            code.move_to(inst.site.loc);
            code.add(function, inst).map_err(|error| error.at(inst.site))?;
        }
        let falls_off = block.insts.last().is_some_and(|last| last.op == Op::Return && last.src[0].is_none());
        let end = function.blocks.next_key();
        jumps.end_block(&mut code, id, if falls_off { Exit::Jump(end) } else { block.exit });
    }
    // A wave must not run on into whatever follows, even if the source says that it never gets here.
    let ends = |inst: &Inst| matches!(inst.op, Op::Return | Op::Machine(Opcode::s_endpgm));
    if function.blocks.last().is_none_or(|(_, last)| last.exit == Exit::None && !last.insts.last().is_some_and(ends)) {
        code.scalar(Opcode::s_endpgm, &[], &[Operand::Immediate(0)])?;
    }
    jumps.start_block(&code);
    jumps.finish(&mut code, function.far_jump_pair)?;

    let frame = &function.frame;
    let stack_bytes = Align::natural(WORD as u64).round_up(frame.bytes);
    let usage = Usage { registers: code.registers, stack_bytes, has_dynamic_stack: frame.is_dynamic };
    Ok(Routine { id: function.id, code, usage, spilled_sgprs: frame.spilled_sgprs, spilled_vgprs: frame.spilled_vgprs })
}

impl Code {
    pub fn new(isa: Isa) -> Self {
        let (bytes, references, locs, registers) = Default::default();
        Self { isa, bytes, references, locs, registers, numbered_sgprs: Target::new(isa).hardware.sgprs }
    }

    /// Code without a location goes with the code before it.
    #[inline]
    fn move_to(&mut self, loc: Loc) {
        if loc != Loc::NONE && self.locs.last().is_none_or(|last| last.1 != loc) {
            self.locs.push((self.bytes.len(), loc));
        }
    }

    fn add(&mut self, function: &Function, inst: &Inst) -> Result<()> {
        match inst.op {
            Op::Machine(_) => {
                self.count_extra(inst);
                // The instruction names only the first register of a tuple in which `m0` chooses.
                if function.indexes_registers {
                    [inst.dst[0], inst.src[0]].iter().filter_map(|own| own.fixed()).for_each(|own| self.count(own));
                }
                match inst.to_instruction(self.isa) {
                    Ok(instruction) => self.push(&instruction),
                    Err(cause) => bail!("cannot encode {inst:?}: {cause}"),
                }
            }
            Op::Entry => Ok(()),
            Op::Return if inst.src[0].is_none() => {
                self.count_extra(inst);
                Ok(())
            }
            Op::Call => self.scalar(Opcode::s_swappc_b64, &[RETURN_ADDRESS], &[Operand::Register(pair(inst.src[0])?)]),
            Op::Return => self.scalar(Opcode::s_setpc_b64, &[], &[Operand::Register(pair(inst.src[0])?)]),
            Op::Address { symbol, via_table } => self.address(inst, symbol, via_table),
            Op::Asm(index) => {
                self.count_extra(inst);
                self.inline_assembly(&function.assemblies[index as usize], inst)
            }
            Op::Copy | Op::Wait(_) => bail!("cannot encode {:?}, which is no instruction of the hardware", inst.op),
        }
    }

    #[inline]
    pub fn push(&mut self, instruction: &Instruction) -> Result<()> {
        self.count_operands(instruction);
        let explain = |cause| Error::new(format!("cannot encode `{}`: {cause}", self.isa.display(instruction)));
        self.bytes.extend_from_slice(self.isa.encode(instruction).map_err(explain)?.bytes());
        Ok(())
    }

    pub fn scalar(&mut self, opcode: Opcode, dst: &[Operand], src: &[Operand]) -> Result<()> {
        self.push(&Instruction::new(opcode, Encoding::Fixed, dst, src))
    }

    /// Fills the code up to a multiple of `align` with an instruction of one word.
    pub fn pad(&mut self, align: usize, filler: [u8; WORD]) {
        let gap = self.bytes.len().next_multiple_of(align) - self.bytes.len();
        self.bytes.extend(filler.repeat(gap / WORD));
    }

    /// Puts `before`, which names no symbol, at the start.
    pub fn prepend(&mut self, before: &Code) {
        self.references.iter_mut().for_each(|reference| reference.offset += before.bytes.len());
        self.locs.iter_mut().for_each(|(offset, _)| *offset += before.bytes.len());
        self.bytes.splice(..0, before.bytes.iter().copied());
    }

    /// Leaves in `pair` the address that follows its first instruction, plus two halves. Gives where each sum ends. With
    /// `waits`, each step waits for the results before it.
    fn add_to_counter(
        &mut self,
        pair: Register,
        halves: [Operand; 2],
        literal: u32,
        waits: bool,
    ) -> Result<[usize; 2]> {
        let (words, mut ends) = ([0, 1].map(|index| Operand::scalar(pair.first + index, 1)), [0; 2]);
        self.scalar(Opcode::s_getpc_b64, &[Operand::Register(pair)], &[])?;
        self.await_scalar_results(waits)?;
        if self.isa.has(Features::UNSIGNED_PC) {
            self.scalar(Opcode::s_sext_i32_i16, &words[1..], &words[1..])?;
        }
        for (index, opcode) in [Opcode::s_add_u32, Opcode::s_addc_u32].into_iter().enumerate() {
            self.await_scalar_results(waits && index > 0)?;
            let sum = Instruction::new(opcode, Encoding::Fixed, &[words[index]], &[words[index], halves[index]]);
            self.push(&Instruction { literal, ..sum })?;
            ends[index] = self.bytes.len();
        }
        Ok(ends)
    }

    fn await_scalar_results(&mut self, is_needed: bool) -> Result<()> {
        let counts = Operand::Immediate(Depctr::SA_SDST.set(Depctr::NONE, 0));
        if is_needed { self.scalar(Opcode::s_waitcnt_depctr, &[], &[counts]) } else { Ok(()) }
    }

    fn address(&mut self, inst: &Inst, symbol: GlobalId, via_table: bool) -> Result<()> {
        use RelocationKind::{GotPcRel32High, GotPcRel32Low, Rel32High, Rel32Low};
        let (counter, addend) = (self.bytes.len() + WORD, i64::from(inst.src[0].constant().unwrap_or(0) as i32));
        let ends =
            self.add_to_counter(pair(inst.dst[0])?, [Operand::Literal; 2], 0, inst.traits.contains(Traits::STEPWISE))?;
        let kinds = if via_table { [GotPcRel32Low, GotPcRel32High] } else { [Rel32Low, Rel32High] };
        // A relocation counts from its own literal.
        for (kind, distance) in kinds.into_iter().zip(ends.map(|end| end - WORD - counter)) {
            let (offset, addend) = (counter + distance, addend + distance as i64);
            self.references.push(Reference { offset, kind, referent: Referent::Global(symbol), addend });
        }
        Ok(())
    }

    #[inline]
    fn count(&mut self, register: Register) {
        let count = match register.file {
            File::Vector => &mut self.registers.vgprs,
            File::Accumulator => &mut self.registers.agprs,
            File::Scalar if u32::from(register.first) < self.numbered_sgprs => &mut self.registers.sgprs,
            File::Scalar => return,
        };
        *count = (*count).max(register.range().end as u32);
    }

    #[inline]
    fn count_operands(&mut self, instruction: &Instruction) {
        let mut count =
            |operands: &[Operand]| operands.iter().filter_map(|own| own.register()).for_each(|own| self.count(own));
        count(&instruction.dst);
        count(&instruction.src);
        if let Encoding::Dual(second) = instruction.encoding {
            count(&[second.dst]);
            count(&second.src);
        }
    }

    fn count_extra(&mut self, inst: &Inst) {
        let Some(extra) = &inst.extra else { return };
        extra.results.iter().chain(&extra.operands).filter_map(|own| own.fixed()).for_each(|own| self.count(own));
        for file in [File::Scalar, File::Vector, File::Accumulator] {
            extra.clobbers.numbers(file).for_each(|first| self.count(Register { file, first, dwords: 1 }));
        }
    }
}

fn pair(operand: mir::Operand) -> Result<Register> {
    match operand.fixed() {
        Some(register @ Register { file: File::Scalar, dwords: 2, .. }) => Ok(register),
        _ => bail!("cannot encode {operand:?} as an address, which must be a pair of scalar registers"),
    }
}

/// The one word of an instruction that has no operand but a zero.
pub(crate) fn filler(isa: Isa, opcode: Opcode) -> Result<[u8; WORD]> {
    let mut code = Code::new(isa);
    code.scalar(opcode, &[], &[Operand::Immediate(0)][..opcode.row().source_mask().into()])?;
    Ok(std::array::from_fn(|index| code.bytes[index]))
}
