//! Negation, magnitude and `copysign` where no source modifier does them: logic on the word that has the sign.

use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::Operand;
use warpwave_ir::{Intrinsic, Op, Result, Type, Value};

use super::source::Source;
use crate::select::Selector;
use crate::select::integer::Alu;

const SIGN: u32 = 1 << 31;
const MAGNITUDE: u32 = !SIGN;

impl Selector<'_> {
    pub(super) fn change_sign(&mut self, value: Value) -> Result<[Operand; 2]> {
        let (function, is_scalar) = (self.function, self.banks.is_scalar(value));
        let ty = function.ty(value);
        let signs: u32 = if ty.is_vector() { 0x8000_8000 } else { 1 << ((ty.width() - 1) % 32) };
        let magnitudes = if ty.is_vector() { !signs } else { signs - 1 };
        let top = usize::from(ty == Type::F64);

        if let (Op::Intrinsic(Intrinsic::CopySign), &[number, sign]) = (function.op(value), function.operands(value)) {
            let (mut words, sign) = (self.words(self.unsigned(number).0)?, self.words(sign)?[top]);
            words[top] = if is_scalar || sign.constant().is_some() || words[top] == Operand::ZERO {
                let magnitude = self.alu_constant(Alu::And, words[top], magnitudes);
                let sign = self.alu_constant(Alu::And, sign, signs);
                self.alu(Alu::Or, sign, magnitude)
            } else {
                self.emit(Opcode::v_bfi_b32, &[Operand::Constant(magnitudes), words[top], sign])
            };
            return Ok(words);
        }

        let (inner, neg, abs) = self.unsigned(value);
        if neg
            && !abs
            && !is_scalar
            && self.is_foldable(inner)
            && let Some(inst) = self.plan_arithmetic(inner, true)?
        {
            let [result, _] = self.emit_inst(inst);
            return Ok([result.word(0), if top == 1 { result.word(1) } else { Operand::None }]);
        }
        let (logic, mask) = match (neg, abs) {
            (false, false) => (Alu::Or, 0),
            (false, true) => (Alu::And, magnitudes),
            (true, false) => (Alu::Xor, signs),
            (true, true) => (Alu::Or, signs),
        };
        let mut words = self.words(inner)?;
        words[top] = self.alu_constant(logic, words[top], mask);
        Ok(words)
    }

    /// `v_cndmask_b32`, which takes over any logic on the top bit of its arms.
    pub(in crate::select) fn select_in_lanes(&mut self, mask: Operand, if_true: Operand, if_false: Operand) -> Operand {
        let [if_false, if_true] = [if_false, if_true].map(|arm| match self.made_with_constant(arm) {
            Some((Alu::Xor, word, SIGN)) => Source::plain(word).negated_if(true),
            Some((Alu::And, word, MAGNITUDE)) => Source { abs: true, ..Source::plain(word) },
            Some((Alu::Or, word, SIGN)) => Source { abs: true, ..Source::plain(word) }.negated_if(true),
            _ => Source::plain(arm),
        });
        let inst = self.build(Opcode::v_cndmask_b32, &[if_false, if_true, Source::plain(mask)]);
        self.emit_inst(inst)[0]
    }
}
