//! Floating-point operations on the scalar unit, which has them for `float` and `half`, without modifiers.

use warpwave_amd_isa::{Opcode, Type as Place};
use warpwave_amd_mir::{Inst, Operand};
use warpwave_ir::{FloatPredicate, Function, Intrinsic, Op, Result, Type, Value};

use super::arithmetic::{Formula, Signed};
use super::one;
use super::opcodes::scalar::{ADD, CEIL, FLOOR, FMAC, MAX, MIN, MUL, RINT, SUB, TRUNC};
use super::opcodes::{scalar_comparison, scalar_conversion};
use crate::select::Selector;
use crate::select::emit::is_inline;
use crate::select::integer::Alu;

/// The scalar instruction for an operation, on the processors that have any.
pub(in crate::select) fn scalar_opcode(function: &Function, value: Value) -> Option<Opcode> {
    use Intrinsic::*;
    let (from, to) = (|| function.ty(function.operand(value, 0)), function.ty(value));
    let family = match function.op(value) {
        Op::FAdd => ADD,
        Op::FSub => SUB,
        Op::FMul | Op::Intrinsic(Canonicalize) => MUL,
        Op::Intrinsic(Fma | FMulAdd) => FMAC,
        Op::Intrinsic(MinNum) => MIN,
        Op::Intrinsic(MaxNum) => MAX,
        Op::Intrinsic(Floor) => FLOOR,
        Op::Intrinsic(Ceil) => CEIL,
        Op::Intrinsic(Trunc) => TRUNC,
        Op::Intrinsic(Rint | NearbyInt | RoundEven) => RINT,
        Op::FCmp(FloatPredicate::False | FloatPredicate::True) => return None,
        Op::FCmp(predicate) => return scalar_comparison(predicate, from()),
        Op::FpExt | Op::FpTrunc | Op::FpToUi | Op::UiToFp | Op::Intrinsic(FpToUiSat) => {
            return scalar_conversion(from(), to, false);
        }
        Op::FpToSi | Op::SiToFp | Op::Intrinsic(FpToSiSat) => return scalar_conversion(from(), to, true),
        _ => return None,
    };
    family.of(to)
}

impl Selector<'_> {
    /// For a value in the scalar bank, with its [`scalar_opcode`].
    pub(super) fn scalar_float(&mut self, value: Value, opcode: Opcode) -> Result<Operand> {
        let (operands, ty) = (self.function.operands(value), self.function.ty(value));
        if let Some(formula) = self.formula(value)
            && let Some(result) = self.scalar_formula(formula, ty)?
        {
            return Ok(result);
        }
        let mut sources = self.words_of(operands)?;
        match self.function.op(value) {
            Op::FCmp(_) => return self.compare(value),
            Op::Intrinsic(Intrinsic::Canonicalize) => sources.push(Operand::Constant(one(ty) as u32)),
            Op::FpExt
                if let half = self.half_source(operands[0])?
                    && half.high[0] =>
            {
                return Ok(self.emit(Opcode::s_cvt_hi_f32_f16, &[half.operand]));
            }
            _ => {}
        }
        Ok(self.emit(opcode, &sources))
    }

    /// `None` unless it has both a product and a sum.
    fn scalar_formula(&mut self, formula: Formula, ty: Type) -> Result<Option<Operand>> {
        let (Some(mut b), Some(c), Some(opcode)) = (formula.multiplier, formula.addend, FMAC.of(ty)) else {
            return Ok(None);
        };
        let mut a = formula.factor;
        if self.function.const_bits(a.0).is_some() {
            (a, b) = (b, a);
        }
        // The second factor is the one that may be a constant, which is negated for nothing.
        let [a, b, c] = [self.word(a.0)?, self.signed_word((b.0, a.1 != b.1))?, self.signed_word(c)?];
        let is_literal = |word: Operand| word.constant().is_some() && !is_inline(word, Place::F32);
        let inst = match [a, b, c].map(is_literal) {
            [false, true, false] if ty == Type::F32 => Inst::machine(Opcode::s_fmamk_f32, &[], &[a, b, c]),
            [false, false, _] if ty == Type::F32 && c.constant().is_some() => {
                Inst::machine(Opcode::s_fmaak_f32, &[], &[a, b, c])
            }
            _ => Inst { tied: c, ..Inst::machine(opcode, &[], &[a, b]) },
        };
        Ok(Some(self.emit_inst(inst)[0]))
    }

    fn signed_word(&mut self, (term, is_negated): Signed) -> Result<Operand> {
        let (word, sign) = (self.word(term)?, 1 << (self.function.ty(term).width() - 1));
        Ok(if is_negated { self.alu_constant(Alu::Xor, word, sign) } else { word })
    }
}
