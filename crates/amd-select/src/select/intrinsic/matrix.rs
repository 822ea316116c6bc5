//! Matrix products.

use warpwave_amd_isa::{Encoding, Features, Instruction, Opcode, Type as Place};
use warpwave_amd_mir::{Bank, Extra, Inst, Operand, Traits};
use warpwave_ir::Result;

use crate::intrinsics::{Call, Role};
use crate::select::emit::is_inline;
use crate::select::{Selector, Words};

impl Selector<'_> {
    /// The allocator keeps the sum in its registers where nothing else needs it, in whichever file.
    pub(super) fn matrix_product(&mut self, call: Call, opcode: Opcode) -> Result<()> {
        let (row, mut inst) = (opcode.row(), self.arrange(call, opcode, None)?);
        let dwords = row.dst[0].dwords(self.target.isa.wave);
        if self.module.types.bits(call.definition.result) != 32 * u32::from(dwords) {
            return Err(call.error(self.module, &format!("needs a sum of {dwords} dwords in a wave of this size")));
        }
        let factors = call.definition.params.iter().filter(|param| param.role == Role::Source).take(2);
        for (factor, place) in factors.zip(row.src).filter(|_| !row.chooses_elements()) {
            let dwords = place.dwords(self.target.isa.wave);
            if self.module.types.bits(factor.ty) != 32 * u32::from(dwords) {
                return Err(
                    call.error(self.module, &format!("needs a matrix of {dwords} dwords in a wave of this size"))
                );
            }
        }
        let mut sum = Words::new();
        for part in call.with_role(Role::Sum) {
            sum.extend(self.words_of(&[part])?);
        }
        if let Some(&first) = sum.first() {
            let splat = if first == Operand::Undef { Operand::ZERO } else { first };
            let is_constant =
                splat == Operand::ZERO || row.constant_type(2) == Place::F32 && is_inline(splat, Place::F32);
            if is_constant && !self.target.has(Features::GCN) && sum.iter().all(|&word| word == first) {
                inst.src[2] = splat;
            } else {
                inst.src[2] = self.gather(Bank::Vector, &sum);
            }
        }
        if inst.src[2].is_none() {
            inst.src[2] = Operand::Tied;
        }
        if row.chooses_elements() {
            self.add_scales(call, opcode, &mut inst)?;
        }
        inst.traits |= Traits::EARLY_CLOBBER;
        // On doubles, the field negates the operands.
        if self.target.isa.negates_by_blgp(row) {
            inst.modifiers.neg = std::mem::take(&mut inst.modifiers.blgp);
        }
        self.finish(call, inst);
        Ok(())
    }

    /// Cuts the two matrices to the size that their elements need, and adds the scales unless both are zero.
    fn add_scales(&mut self, call: Call, opcode: Opcode, inst: &mut Inst) -> Result<()> {
        let shape = Instruction { modifiers: inst.modifiers, ..Instruction::new(opcode, Encoding::E64, &[], &[]) };
        let mut scales = Vec::new();
        for side in 0..2 {
            let words = self.words_of(call.parts(&call.definition.params[side]))?;
            let dwords = self.target.isa.operand_dwords(&shape, inst.dst.len() + side);
            let Some(words) = words.get(..dwords.into()).filter(|words| !words.is_empty()) else {
                return Err(call.error(self.module, "has a matrix that does not suit its format"));
            };
            inst.src[side] = self.gather(Bank::Vector, words);
            scales.push(self.word(call.argument(6 + 2 * side))?);
        }
        if scales != [Operand::ZERO; 2] {
            for (side, scale) in scales.iter_mut().enumerate() {
                let byte = call.immediate(5 + 2 * side) as u8;
                inst.modifiers.op_sel |= (byte & 1) << side;
                inst.modifiers.op_sel_hi |= (byte >> 1 & 1) << side;
                *scale = self.gather(Bank::Vector, &[if *scale == Operand::Undef { Operand::ZERO } else { *scale }]);
            }
            inst.encoding = Encoding::Scaled([0; 2]);
            inst.extra = Some(Box::new(Extra { operands: scales, ..Extra::default() }));
        }
        Ok(())
    }
}
