//! From an instruction whose operands have their registers to the hardware's form of it.

use warpwave_amd_isa::{
    self as isa, Atomic, EncodeError, Encoding, Format, Implicit, Inline, Instruction, Isa, Kind, Opcode, Type,
};

use crate::{Inst, Operand};

impl Inst {
    /// Where a dual instruction keeps the constant that its second half reads as the literal.
    pub const DUAL_LITERAL: usize = 3;

    /// Fails for a pseudo-instruction, a virtual register, a constant that its place cannot say, and two different
    /// literals. Whether the places take these kinds of operand is for [`Isa::encode`] to tell.
    #[inline]
    pub fn to_instruction(&self, isa: Isa) -> Result<Instruction, EncodeError> {
        let opcode = self.opcode().ok_or(EncodeError::Opcode)?;
        let (row, encoding, modifiers) = (opcode.row(), self.encoding, self.modifiers);
        let (dst, src) = Default::default();
        let mut instruction = Instruction { opcode, encoding, dst, src, literal: 0, modifiers };
        for (place, operand) in self.dst.into_iter().enumerate() {
            instruction.dst[place] = plain(operand).ok_or(EncodeError::Operand(place))?;
        }
        let mut literal = None;
        for (index, operand) in self.src.into_iter().enumerate() {
            let source = match (operand, encoding) {
                (Operand::Constant(bits), Encoding::Dual(_)) if index == Self::DUAL_LITERAL => {
                    (*literal.get_or_insert(bits) == bits).then_some(isa::Operand::None)
                }
                (Operand::Constant(_) | Operand::HighHalf(_), _) => {
                    constant(operand, row.constant_type(index), &mut literal)
                }
                _ => plain(operand),
            };
            instruction.src[index] = source.ok_or(EncodeError::Operand(self.dst.len() + index))?;
        }
        instruction.literal = literal.unwrap_or(0);
        if let (Encoding::Scaled(numbers), Some(extra)) = (&mut instruction.encoding, &self.extra) {
            for (number, scale) in numbers.iter_mut().zip(&extra.operands) {
                *number = scale.fixed().ok_or(EncodeError::Encoding)?.first;
            }
        } else if row.implicit.contains(Implicit::WRITES_SRC) {
            instruction.dst[1] = isa::Operand::None;
        }
        if let Some(extra) = self.extra.as_deref().filter(|_| row.format() == Format::Mimg) {
            scatter(&mut instruction, &extra.operands, isa).ok_or(EncodeError::Operand(self.dst.len()))?;
        }
        // Of a tuple in which `m0` chooses, the first register is named.
        if matches!(opcode, Opcode::v_mov_b32 | Opcode::v_movrels_b32 | Opcode::v_movreld_b32) {
            for operand in [&mut instruction.dst[0], &mut instruction.src[0]] {
                if let isa::Operand::Register(register) = operand {
                    register.dwords = 1;
                }
            }
        }
        // The old value takes the first of the data's registers, and an image may need more than the text names.
        if let (Kind::Atomic(Atomic::CompareSwap, _), Format::Mubuf) | (_, Format::Mimg) = (row.kind, row.format()) {
            let dwords = isa.operand_dwords(&instruction, 0);
            if let isa::Operand::Register(register) = &mut instruction.dst[0] {
                register.dwords = dwords;
            }
        }
        Ok(instruction)
    }
}

/// Adds the further parts of an image's address. If they follow the first, the shorter encoding may do.
fn scatter(instruction: &mut Instruction, parts: &[Operand], isa: Isa) -> Option<()> {
    let (mut whole, mut numbers) = (instruction.src[Instruction::ADDRESS].register()?, [0; 12]);
    let mut is_whole = isa.has_whole_addresses();
    for (number, part) in numbers.iter_mut().zip(parts) {
        let part = part.fixed()?;
        is_whole &= whole.range().end == part.range().start;
        (*number, whole.dwords) = (part.first, whole.dwords + part.dwords);
    }
    if is_whole {
        instruction.src[Instruction::ADDRESS] = isa::Operand::Register(whole);
    } else {
        instruction.encoding = Encoding::Scattered(numbers);
    }
    Some(())
}

#[inline]
fn plain(operand: Operand) -> Option<isa::Operand> {
    Some(match operand {
        Operand::None => isa::Operand::None,
        Operand::Fixed(register) => isa::Operand::Register(register),
        Operand::Immediate(value) => isa::Operand::Immediate(value),
        Operand::Special(special) => isa::Operand::Special(special),
        Operand::Null => isa::Operand::Null,
        Operand::Undef | Operand::Virtual(_) | Operand::Constant(_) | Operand::HighHalf(_) | Operand::Tied => {
            return None;
        }
    })
}

fn constant(operand: Operand, ty: Type, literal: &mut Option<u32>) -> Option<isa::Operand> {
    let bits = match operand {
        Operand::Constant(bits) if ty.is_immediate() => return Some(isa::Operand::Immediate(bits as u16)),
        Operand::Constant(bits) if ty.is_16_bit() => u64::from(bits as u16),
        Operand::Constant(bits) if ty.is_64_bit() => bits as i32 as u64,
        Operand::Constant(bits) => bits.into(),
        Operand::HighHalf(bits) if ty.is_64_bit() => u64::from(bits) << 32,
        _ => return None,
    };
    if let Some(inline) = Inline::with_bits(bits, ty).filter(|_| !matches!(ty, Type::K16 | Type::K32)) {
        return Some(isa::Operand::Inline(inline));
    }
    let word = if ty == Type::F64 { bits >> 32 } else { bits } as u32;
    (ty.literal_bits(word) == bits && *literal.get_or_insert(word) == word).then_some(isa::Operand::Literal)
}
