//! Integer arithmetic, comparisons, selects and casts.

mod bytes;
mod condition;
mod fuse;
mod intrinsics;
mod sum;
mod wide;
mod words;

use cranelift_entity::EntityRef;
use warpwave_amd_mir::Operand;
use warpwave_ir::{Intrinsic, Op, Result, Type, Value, bail};
use warpwave_lower::Action;

pub(super) use self::bytes::sdwa_select;
use self::wide::{Pair, ZEROS};
pub(super) use self::words::{Alu, Facts, Field};
use super::Selector;

/// For an operation whose first operand has this type.
pub(crate) fn action(op: Op, operand: Type) -> Action {
    use Intrinsic::*;
    let is_division = matches!(op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem);
    match (op, operand) {
        (Op::And | Op::Or | Op::Xor, _) => Action::Legal,
        (Op::ICmp(_), Type::I1) => Action::Widen,
        (_, Type::I1) if op.is_int_binary() => Action::Widen,
        (_, Type::I16) if is_division => Action::Widen,
        (Op::Intrinsic(intrinsic), _) if intrinsic.effects().is_empty() => match (intrinsic, operand) {
            (Fshl | Fshr, Type::I32) | (UAddSat | USubSat | SAddSat | SSubSat, Type::I16 | Type::I32) => Action::Legal,
            (UMin | UMax | SMin | SMax | Abs, Type::I64) => Action::Expand,
            (ByteSwap | BitReverse, Type::I64) => Action::Split,
            (UMin | UMax | SMin | SMax, Type::I16) => Action::Legal,
            (
                UMin | UMax | SMin | SMax | Abs | ByteSwap | BitReverse | Ctpop | Ctlz | Cttz | UMulHigh | SMulHigh,
                _,
            ) => {
                if operand.width() < 32 {
                    Action::Widen
                } else {
                    Action::Legal
                }
            }
            _ => Action::Expand,
        },
        _ => Action::Legal,
    }
}

fn alu_of(op: Op) -> Option<Alu> {
    Some(match op {
        Op::Add | Op::PtrAdd => Alu::Add,
        Op::Sub => Alu::Sub,
        Op::Mul => Alu::Mul,
        Op::And => Alu::And,
        Op::Or => Alu::Or,
        Op::Xor => Alu::Xor,
        Op::Shl => Alu::Shl,
        Op::LShr => Alu::LShr,
        Op::AShr => Alu::AShr,
        Op::Intrinsic(Intrinsic::UMin) => Alu::UMin,
        Op::Intrinsic(Intrinsic::UMax) => Alu::UMax,
        Op::Intrinsic(Intrinsic::SMin) => Alu::SMin,
        Op::Intrinsic(Intrinsic::SMax) => Alu::SMax,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn integer(&mut self, value: Value) -> Result<()> {
        let (op, operands, width) = (self.function.op(value), self.function.operands(value), self.width(value)?);
        if width == 1 {
            // A sum may have given its carry to the test of it.
            if self.words[value.index()][0].is_none() {
                let mask = self.condition(value)?;
                self.bind(value, mask);
            }
            return Ok(());
        }
        let words = match (op, operands) {
            (_, &[left, right]) if let Some(op) = alu_of(op) => self.binary(value, op, left, right, width)?,
            (Op::Intrinsic(kind @ (Intrinsic::UMulHigh | Intrinsic::SMulHigh)), &[left, right]) if width == 32 => {
                let (a, b) = (self.word(left)?, self.word(right)?);
                [self.alu(if kind == Intrinsic::UMulHigh { Alu::UMulHigh } else { Alu::SMulHigh }, a, b), Operand::None]
            }
            (Op::Intrinsic(intrinsic), _) => self.integer_intrinsic(intrinsic, operands, width)?,
            (Op::Select, &[_, if_true, if_false]) => {
                let (if_true, if_false) = (self.words(if_true)?, self.words(if_false)?);
                self.select_words(value, if_true, if_false)?
            }
            (Op::Bitcast, &[source]) => self.words(source)?,
            (Op::Trunc | Op::ZExt | Op::SExt | Op::PtrToInt | Op::IntToPtr, &[source]) => {
                self.resize(value, source, width, op == Op::SExt)?
            }
            _ => return self.unsupported_integer(value),
        };
        self.bind_words(value, words);
        Ok(())
    }

    fn unsupported_integer<T>(&self, value: Value) -> Result<T> {
        let (op, ty) = (self.function.op(value), self.module.types.display(self.function.ty(value)));
        bail!("`{}` of {ty} is not supported on this processor", op.keyword())
    }

    fn width(&self, value: Value) -> Result<u32> {
        match self.module.types.bits(self.function.ty(value)) {
            width @ (1 | 16 | 32 | 64) => Ok(width),
            _ => self.unsupported_integer(value),
        }
    }

    /// The words of a value, with none undefined. Those of a wide one get what is known of their bits.
    fn pair(&mut self, value: Value) -> Result<Pair> {
        let mut words = self.words(value)?.map(|word| if word == Operand::Undef { Operand::ZERO } else { word });
        if words[1].regs().is_some() || words[0].regs().is_some() && !words[1].is_none() {
            let known = self.known_bits(value).max;
            for (word, bits) in words.iter_mut().zip([known as u32, (known >> 32) as u32]) {
                self.facts.limit(*word, bits);
                *word = if bits == 0 { Operand::ZERO } else { *word };
            }
        }
        Ok(words)
    }

    /// The mask of an `i1`.
    fn condition(&mut self, value: Value) -> Result<Operand> {
        match (self.function.op(value), self.function.operands(value)) {
            (Op::ICmp(_) | Op::Trunc, &[first, ..]) if self.function.ty(first) != Type::I1 => self.compare(value),
            (Op::And, &[left, right]) => self.mask_logic(value, Alu::And, left, right),
            (Op::Or, &[left, right]) => self.mask_logic(value, Alu::Or, left, right),
            (Op::Xor, &[left, right]) => self.mask_logic(value, Alu::Xor, left, right),
            (Op::Select, &[condition, if_true, if_false]) => {
                self.select_condition(value, [condition, if_true, if_false])
            }
            (Op::Bitcast, &[source]) => self.operand(source),
            _ => self.unsupported_integer(value),
        }
    }

    fn binary(&mut self, value: Value, op: Alu, left: Value, right: Value, width: u32) -> Result<Pair> {
        if self.width(right)? != width {
            return self.unsupported_integer(value);
        }
        if width > 16 && matches!(op, Alu::Add | Alu::Sub) {
            return self.sum(value, op, left, right);
        }
        let (a, b) = (self.pair(left)?, self.pair(right)?);
        Ok(match (op, width) {
            (_, 16) => [self.alu_half(op, a[0], b[0]), Operand::None],
            (Alu::Mul, 32) if self.any_vector(&[a[0], b[0]]) => {
                let op = self.multiplication([(left, a[0]), (right, b[0])]);
                [self.alu(op, a[0], b[0]), Operand::None]
            }
            (_, 32) => [self.alu(op, a[0], b[0]), Operand::None],
            (Alu::Mul, _) => self.multiply_wide(a, b, ZEROS),
            (Alu::And | Alu::Or | Alu::Xor, _) => self.logic_wide(op, a, b),
            _ if op.is_shift() => {
                let only_low = matches!(*self.flow.users(value), [user] if self.function.op(user) == Op::Trunc);
                self.shift_wide(op, a, b[0], only_low)
            }
            _ => return self.unsupported_integer(value),
        })
    }

    /// The quickest multiplication for two 32-bit factors.
    fn multiplication(&mut self, factors: [(Value, Operand); 2]) -> Alu {
        let mut all_bits = 0;
        for (value, word) in factors {
            let bits = self.known_bits(value).max as u32;
            self.facts.limit(word, bits);
            all_bits |= bits;
        }
        let mut is_short = |(value, _)| self.known_bits.sign_copies(self.module, self.function, value) >= 8;
        if all_bits >> 24 != 0 && factors.into_iter().all(&mut is_short) { Alu::SMul24 } else { Alu::Mul }
    }

    fn resize(&mut self, value: Value, source: Value, to: u32, signed: bool) -> Result<Pair> {
        let (from, words) = (self.width(source)?, self.words(source)?);
        let low = match from {
            1 if !signed && let Some(bit) = self.tested_bit(source)? => bit,
            1 => {
                let one = if signed { Operand::ONES } else { Operand::Constant(1) };
                let low = self.select_words(value, [one, Operand::None], [Operand::ZERO, Operand::None])?[0];
                return Ok([
                    low,
                    if to < 64 {
                        Operand::None
                    } else if signed {
                        low
                    } else {
                        Operand::ZERO
                    },
                ]);
            }
            16 if to > 16 => self.extend(words[0], 16, signed),
            _ => words[0],
        };
        let high = match from {
            _ if to < 64 => Operand::None,
            64 => words[1],
            _ if signed && !self.known_bits(source).is_non_negative(from) => self.sign_word(low),
            _ => Operand::ZERO,
        };
        Ok([low, high])
    }
}
