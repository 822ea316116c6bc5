//! Addressing modes: a pointer as a vector register, a scalar base and an offset in the instruction.

use std::ops::Range;

use warpwave_amd_isa::{Generation, Instruction, Opcode, Register, Switches};
use warpwave_amd_mir::{Bank, Inst, Operand, Target};
use warpwave_ir::{Flags, Function, GlobalId, Op, Result, Value, bail};

use super::opcodes::{Path, Width};
use super::{Derived, Selector};
use crate::lds::is_in_lds;
use crate::select::copies::Invariant;
use crate::select::integer::Alu;
use crate::{Unit, space};

/// The offsets that the instructions of a generation can hold.
pub(super) struct Offsets {
    flat: Range<i64>,
    global: Range<i64>,
    scratch: Range<i64>,
    pub scalar: Range<i64>,
}

const LDS_OFFSETS: Range<i64> = 0..1 << 16;
/// The dwords of an access each have an instruction, so there is room for three more.
const SWIZZLED_OFFSETS: Range<i64> = 0..4096 - 16;
/// No lane's stack is larger, so the sum of two such offsets does not wrap.
const STACK_BYTES: u64 = 1 << 30;

impl Offsets {
    pub fn of(target: &Target) -> Self {
        match target.isa.generation() {
            Generation::Gfx12 => {
                Self { flat: 0..1 << 23, global: -(1 << 23)..1 << 23, scratch: 0..1 << 23, scalar: 0..1 << 23 }
            }
            Generation::Gfx10 => Self { flat: 0..2048, global: -2048..2048, scratch: 0..2048, scalar: 0..1 << 20 },
            Generation::Gfx9 | Generation::Gfx11 => {
                Self { flat: 0..4096, global: -4096..4096, scratch: 0..4096, scalar: 0..1 << 20 }
            }
        }
    }
}

/// What must go into a register, and the rest, which is in the range. Neighbours get the same first part.
pub(super) fn split_offset(offset: i64, range: &Range<i64>) -> (i64, i64) {
    let near = offset.wrapping_sub(range.start).rem_euclid(range.end - range.start) + range.start;
    (offset.wrapping_sub(near), near)
}

/// A pointer's base and constant offset.
pub(super) fn strip_offset(function: &Function, pointer: Value) -> (Value, i64) {
    match (function.op(pointer), function.operands(pointer)) {
        (Op::PtrAdd, &[base, bytes]) if let Some(offset) = function.const_signed(bytes) => (base, offset),
        _ => (pointer, 0),
    }
}

/// As `strip_offset`, if the base is known to point before the pointer into the same object.
fn strip_inner_offset(function: &Function, pointer: Value) -> (Value, i64) {
    let (base, offset) = strip_offset(function, pointer);
    if function[pointer].flags.contains(Flags::INBOUNDS) && offset >= 0 { (base, offset) } else { (pointer, 0) }
}

/// A 32-bit pointer would wrap where its 64-bit form does not.
pub(super) fn strip_global_offset(function: &Function, pointer: Value) -> (Value, i64) {
    match function.ty(pointer).space() {
        space::CONSTANT_32 => strip_inner_offset(function, pointer),
        _ => strip_offset(function, pointer),
    }
}

/// An address in LDS as what varies, if anything, and a constant, which includes the place of a variable.
pub(super) fn lds_terms(unit: &Unit, id: GlobalId, function: &Function, pointer: Value) -> (Option<Value>, i64) {
    let place = |value: Value| match function.op(value) {
        Op::Global(symbol) if is_in_lds(unit.module, symbol) => Some(unit.lds_address(id, symbol).into()),
        Op::Const(address) => Some(address as i64),
        _ => None,
    };
    let (base, offset) = strip_offset(function, pointer);
    match (function.op(base), function.operands(base)) {
        _ if let Some(place) = place(base) => (None, place + offset),
        (Op::PtrAdd, &[start, bytes]) if let Some(place) = place(start) => (Some(bytes), place + offset),
        _ => (Some(base), offset),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub path: Path,
    pub vector: Operand,
    pub scalar: Operand,
    pub offset: i64,
}

impl Address {
    pub fn instruction(&self, opcode: Opcode) -> Inst {
        let mut inst = Inst::machine(opcode, &[], &[]);
        inst.src[Instruction::ADDRESS] = self.vector;
        if self.path == Path::Swizzled {
            inst.src[Instruction::SCALAR_OFFSET] = self.scalar;
            inst.modifiers.switches.set(Switches::OFFEN, !self.vector.is_none());
        } else {
            inst.src[Instruction::BASE] = self.scalar;
        }
        (inst.modifiers.offset, inst.memories) = (self.offset as i32, self.path.memories());
        inst
    }

    /// The instructions that load so many bytes to `data`.
    pub fn loads(self, bytes: u32, is_signed: bool, data: Operand) -> Result<impl Iterator<Item = Inst>> {
        let step = data.dwords().min(self.path.dwords() as u8);
        let opcode = Width::of(bytes.min(4 * u32::from(step)), is_signed)?.load(self.path);
        Ok((0..data.dwords()).step_by(step.into()).map(move |word| Inst {
            dst: [data.slice(word, step), Operand::None],
            ..self.after(word.into()).instruction(opcode)
        }))
    }

    pub fn after(self, dwords: usize) -> Self {
        Self { offset: self.offset + 4 * dwords as i64, ..self }
    }
}

impl Selector<'_> {
    pub(super) fn address(&mut self, pointer: Value) -> Result<Address> {
        let path = Path::of(self.function.ty(pointer).space())?;
        let (vector, scalar, offset) = match path {
            Path::Flat => self.flat_address(pointer)?,
            Path::Global => self.global_address(pointer)?,
            Path::Lds => {
                let (base, offset) = lds_terms(self.unit, self.id, self.function, pointer);
                let (far, near) = split_offset(offset, &LDS_OFFSETS);
                (self.lds_base(base, far)?, Operand::None, near)
            }
            Path::Scratch | Path::Swizzled => return self.scratch_address(pointer),
        };
        Ok(Address { path, vector, scalar, offset })
    }

    /// An instruction with the operands that address global memory at a pointer.
    pub(in crate::select) fn global_instruction(&mut self, pointer: Value, opcode: Opcode) -> Result<Inst> {
        Ok(self.address(pointer)?.instruction(opcode))
    }

    pub(super) fn lds_base(&mut self, base: Option<Value>, offset: i64) -> Result<Operand> {
        let base = base.map_or(Ok(Operand::ZERO), |base| self.word(base))?;
        Ok(self.advance([base, Operand::None], offset)[0])
    }

    /// The register alone decides which memory is meant.
    fn flat_address(&mut self, pointer: Value) -> Result<(Operand, Operand, i64)> {
        let (base, offset) = strip_inner_offset(self.function, pointer);
        let (far, near) = split_offset(offset, &Offsets::of(&self.target).flat);
        let base = self.words(base)?;
        let base = self.advance(base, far);
        Ok((self.gather(Bank::Vector, &base), Operand::None, near))
    }

    fn global_address(&mut self, pointer: Value) -> Result<(Operand, Operand, i64)> {
        let (base, offset) = strip_global_offset(self.function, pointer);
        let (far, near) = split_offset(offset, &Offsets::of(&self.target).global);
        let (base, index) = self.base_and_index(base, 0)?;
        let (base, index) = match (index, u32::try_from(far)) {
            _ if !self.is_scalar_pair(base) => {
                let base = self.advance(base, far);
                return Ok((self.gather(Bank::Vector, &base), Operand::None, near));
            }
            (None, Ok(far)) => (base, Operand::Constant(far)),
            (index, _) => (self.advance(base, far), index.unwrap_or(Operand::ZERO)),
        };
        let kept = index.constant().and_then(|bytes| {
            self.before_loops(Invariant::Offset(bytes), |this| this.copy_words(Bank::Vector, &[index]))
        });
        Ok((kept.unwrap_or(index), self.gather(Bank::Scalar, &base), near))
    }

    fn is_scalar_pair(&self, words: [Operand; 2]) -> bool {
        !words.iter().any(|&word| self.out.is_vector(word))
    }

    /// A global pointer as a scalar base and an unsigned 32-bit index with so many low zeros, or else as it is.
    pub(in crate::select) fn base_and_index(
        &mut self,
        pointer: Value,
        zeros: u32,
    ) -> Result<([Operand; 2], Option<Operand>)> {
        let function = self.function;
        if function.ty(pointer).space() == space::CONSTANT_32 {
            return Ok(([self.word(pointer)?, self.high_address_bits()], None));
        }
        if let (Op::PtrAdd, &[base, index]) = (function.op(pointer), function.operands(pointer))
            && self.known_bits(index).max <= u32::MAX.into()
            && self.known_bits(index).trailing_zeros() >= zeros
            && let base = self.words(base)?
            && self.is_scalar_pair(base)
        {
            return Ok((base, Some(self.word(index)?)));
        }
        let words = self.words(pointer)?;
        if words[1].is_none() {
            bail!("the data layout gives pointers to global memory fewer than 64 bits");
        }
        Ok((words, None))
    }

    /// The registers are unsigned and their sum does not wrap, so no term that may be negative can stand alone.
    fn scratch_address(&mut self, pointer: Value) -> Result<Address> {
        let function = self.function;
        let (base, offset) = match strip_offset(function, pointer) {
            (base, offset @ 0..) if self.frame_terms(base).is_some() => (base, offset),
            _ => strip_inner_offset(function, pointer),
        };
        let frame = self.out.frame.base;
        let (index, start, offset) = match self.frame_terms(base) {
            Some((slot, None)) => (Operand::None, frame, offset + i64::from(slot)),
            Some((slot, Some(index))) if self.can_index_frame(index)? => {
                (self.word(index)?, frame, offset + i64::from(slot))
            }
            _ => (self.word(base)?, None, offset),
        };
        Ok(self.stack_address(start, index, offset))
    }

    /// The sum of a register of the frame, a word and a constant. The first two may be absent.
    pub(super) fn stack_address(&mut self, start: Option<Register>, index: Operand, offset: i64) -> Address {
        let start = start.map_or(Operand::None, Operand::Fixed);
        if self.target.has_stack_buffer() {
            return self.swizzled_address(start, index, offset);
        }
        let (path, (far, offset)) = (Path::Scratch, split_offset(offset, &Offsets::of(&self.target).scratch));
        if self.out.is_vector(index) {
            return Address { path, vector: self.advance([index, Operand::None], far)[0], scalar: start, offset };
        }
        let scalar = match if index.is_none() { start } else { index } {
            Operand::None if far == 0 => Operand::None,
            Operand::None => Operand::Constant(far as u32),
            scalar => self.advance([scalar, Operand::None], far)[0],
        };
        Address { path, vector: Operand::None, scalar, offset }
    }

    /// The scalar operand is added after swizzling, so it can only take whole dwords of the whole wave.
    fn swizzled_address(&mut self, start: Operand, index: Operand, offset: i64) -> Address {
        self.out.frame.uses_buffer = true;
        let (index, offset) =
            index.constant().map_or((index, offset), |bytes| (Operand::None, offset + i64::from(bytes)));
        let (far, offset) = split_offset(offset, &SWIZZLED_OFFSETS);
        let start = if start.is_none() { Operand::ZERO } else { start };
        let (vector, scalar) = match index {
            Operand::None => (index, self.advance([start, Operand::None], far << self.target.stack_shift())[0]),
            _ => (self.advance([index, Operand::None], far)[0], start),
        };
        Address { path: Path::Swizzled, vector, scalar, offset }
    }

    /// The slot that a pointer is in, and what is added to that, if it cannot be negative.
    fn frame_terms(&mut self, pointer: Value) -> Option<(u32, Option<Value>)> {
        let function = self.function;
        let (Op::PtrAdd, &[base, index]) = (function.op(pointer), function.operands(pointer)) else {
            return Some((self.memory.slots[pointer]?, None));
        };
        let slot = self.memory.slots[base]?;
        let is_inner = function[pointer].flags.intersects(Flags::INBOUNDS | Flags::NUW);
        (is_inner || self.known_bits(index).max < STACK_BYTES).then_some((slot, Some(index)))
    }

    /// With two registers, some processors swizzle wrongly if their sum carries out of its two lowest bits.
    fn can_index_frame(&mut self, index: Value) -> Result<bool> {
        let word = self.word(index)?;
        let is_alone = self.out.frame.base.is_none() || self.target.has_stack_buffer();
        Ok(is_alone || self.out.is_vector(word) && self.known_bits(index).trailing_zeros() >= 2)
    }

    /// One or two words plus a constant.
    pub(super) fn advance(&mut self, words: [Operand; 2], bytes: i64) -> [Operand; 2] {
        let addend = [bytes as u32, (bytes >> 32) as u32].map(Operand::Constant);
        if bytes == 0 {
            return words;
        }
        self.derive(Derived::Sum(words, bytes), |this| match words {
            [word, Operand::None] => [this.alu(Alu::Add, word, addend[0]), Operand::None],
            _ => this.add_wide(words, addend),
        })
    }
}
