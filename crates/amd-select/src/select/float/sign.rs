//! Negation, magnitude and `copysign` where no source modifier does them: logic on the word that has the sign.

use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::Operand;
use warpwave_ir::{Intrinsic, Op, Result, Type, Value};

use crate::select::Selector;

#[derive(Clone, Copy)]
pub(super) enum Logic {
    And,
    Or,
    Xor,
}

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
                let magnitude = self.logic(Logic::And, Operand::Constant(magnitudes), words[top], is_scalar);
                let sign = self.logic(Logic::And, Operand::Constant(signs), sign, is_scalar);
                self.logic(Logic::Or, sign, magnitude, is_scalar)
            } else {
                self.emit(Opcode::v_bfi_b32, &[Operand::Constant(magnitudes), words[top], sign])
            };
            return Ok(words);
        }

        let (inner, neg, abs) = self.unsigned(value);
        if neg
            && !abs
            && self.is_foldable(inner)
            && let Some(inst) = self.plan_arithmetic(inner, true)?
        {
            let [result, _] = self.emit_inst(inst);
            return Ok([result.word(0), if top == 1 { result.word(1) } else { Operand::None }]);
        }
        let (logic, mask) = match (neg, abs) {
            (false, false) => (Logic::Or, 0),
            (false, true) => (Logic::And, magnitudes),
            (true, false) => (Logic::Xor, signs),
            (true, true) => (Logic::Or, signs),
        };
        let mut words = self.words(inner)?;
        words[top] = self.logic(logic, Operand::Constant(mask), words[top], is_scalar);
        Ok(words)
    }

    pub(super) fn logic(&mut self, logic: Logic, left: Operand, right: Operand, is_scalar: bool) -> Operand {
        const OPCODES: [[Opcode; 2]; 3] = [
            [Opcode::v_and_b32, Opcode::s_and_b32],
            [Opcode::v_or_b32, Opcode::s_or_b32],
            [Opcode::v_xor_b32, Opcode::s_xor_b32],
        ];
        match (logic, left, right) {
            (_, Operand::Constant(a), Operand::Constant(b)) => Operand::Constant([a & b, a | b, a ^ b][logic as usize]),
            (Logic::Or, Operand::ZERO, other) | (Logic::Or, other, Operand::ZERO) => other,
            _ => self.emit(OPCODES[logic as usize][usize::from(is_scalar)], &[left, right]),
        }
    }
}
