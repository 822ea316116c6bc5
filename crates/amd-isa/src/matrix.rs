//! What is special to MFMA instructions: how long they take, and those with scales, which are two instructions in a row.

use crate::{
    Code, DecodeError, Element, EncodeError, Encoding, Features, Instruction, Isa, Matrix, Modifiers, Opcode, Operand,
};

/// The bit of `abid` that makes an instruction take the scales before it.
const TAKES_SCALES: u128 = 1 << (64 + 11);
/// Set in `v_mfma_ld_scale_b32` only when it stands alone.
const ALONE: u128 = 1 << 14;

impl Isa {
    /// The product that an instruction with these modifiers computes on this processor.
    pub fn matrix(self, opcode: Opcode, modifiers: &Modifiers) -> Option<Matrix> {
        let mut matrix = opcode.row().kind.matrix()?;
        if matrix.a == Element::Chosen {
            let choice = |code: u8| Element::CHOICES.get(usize::from(code)).copied();
            (matrix.a, matrix.b) = (choice(modifiers.cbsz)?, choice(modifiers.blgp)?);
            matrix.passes >>= u8::from(modifiers.cbsz.min(modifiers.blgp) > 1);
        } else if matrix.a == Element::F64 {
            matrix.passes <<= u8::from(matrix.m == 16 && self.has(Features::CDNA4));
        } else if self.has(Features::EARLY_MFMA) {
            matrix.passes = matrix.m / 2;
        }
        Some(matrix)
    }

    pub(crate) fn encode_scaled(self, instruction: &Instruction, scales: [u8; 2]) -> Result<Code, EncodeError> {
        let Modifiers { op_sel, op_sel_hi, .. } = instruction.modifiers;
        let sources = scales.map(|number| Operand::vector(number, 1));
        let mut first = Instruction::new(Opcode::v_mfma_ld_scale_b32, Encoding::E64, &[], &sources);
        first.modifiers = Modifiers { op_sel, op_sel_hi, ..Modifiers::default() };
        let modifiers = Modifiers { op_sel: 0, op_sel_hi: 0, ..instruction.modifiers };
        let second = Instruction { encoding: Encoding::E64, modifiers, ..*instruction };
        let bits = self.encode(&first)?.bits() & !ALONE | self.encode(&second)?.bits() << 64 | TAKES_SCALES;
        Ok(Code::of_four_words(bits))
    }

    /// `None` unless the words start with the scales of a product.
    pub(crate) fn decode_scaled(self, bytes: &[u8]) -> Option<Result<(Instruction, usize), DecodeError>> {
        let bits = u128::from_le_bytes(*bytes.first_chunk()?);
        let plain = (bits ^ ALONE ^ TAKES_SCALES).to_le_bytes();
        let is_scales = |(first, _): &(Instruction, usize)| first.opcode == Opcode::v_mfma_ld_scale_b32;
        if !self.has(Features::CDNA4) || bits & (ALONE | TAKES_SCALES) != TAKES_SCALES {
            return None;
        }
        let (first, _) = self.decode(&plain[..8]).ok().filter(is_scales)?;
        Some(self.decode(&plain[8..]).and_then(|(mut product, _)| {
            let scales = [0, 1].map(|index| first.src[index].register().map_or(0, |register| register.first));
            product.encoding = Encoding::Scaled(scales);
            product.modifiers.op_sel = first.modifiers.op_sel;
            product.modifiers.op_sel_hi = first.modifiers.op_sel_hi;
            let is_same = self.encode(&product).is_ok_and(|code| code.bits() == bits);
            is_same.then_some((product, plain.len())).ok_or(DecodeError::Malformed(product.opcode))
        }))
    }
}
