//! Identities of floats: those that always hold, and those that fast-math flags allow.
//!
//! As in LLVM, an operation that leaves its operand as it is may go, though it would have flushed a denormal number
//! or quieted a NaN: only `llvm.canonicalize` promises either.

use warpwave_ir::{Flags, FloatPredicate, Inst, Intrinsic, Op, Type, Value};

use super::rules::Combiner;

const REGROUP: Flags = Flags::REASSOC.union(Flags::NO_SIGNED_ZEROS);
const NO_SPECIALS: Flags = Flags::NO_NANS.union(Flags::NO_SIGNED_ZEROS);

impl Combiner<'_, '_> {
    fn as_negative(&self, value: Value) -> Option<Value> {
        self.as_op(value, Op::FNeg).map(|[inner]| inner)
    }

    fn negate(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        self.op(Op::FNeg, ty, &[value])
    }

    pub(super) fn float_binary(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        if self.knowledge.float_mode.is_strict {
            return None;
        }
        let (op, flags) = (inst.op, inst.flags);
        match (self.bits(left), self.bits(right)) {
            (Some(_), Some(_)) => return self.evaluate(inst, &[left, right]),
            (Some(_), None) if op.is_commutative() => return Some(self.emit(*inst, &[right, left])),
            (Some(_), None) if op == Op::FSub => {
                let is_neutral =
                    |zero: f64| zero == 0.0 && (zero.is_sign_negative() || flags.contains(Flags::NO_SIGNED_ZEROS));
                if self.number(left).is_some_and(is_neutral) {
                    return Some(self.negate(right));
                }
            }
            (None, Some(_)) => return self.with_number(inst, left, right),
            _ if op == Op::FMul
                && let Some(signed) = self.times_sign(left, right).or_else(|| self.times_sign(right, left)) =>
            {
                return Some(signed);
            }
            _ => {}
        }
        let (op, operands) = match (op, self.as_negative(left), self.as_negative(right)) {
            (Op::FSub, ..) if left == right && flags.contains(Flags::NO_NANS) => {
                return Some(self.constant(inst.ty, 0));
            }
            (Op::FAdd, _, Some(right)) => (Op::FSub, [left, right]),
            (Op::FAdd, Some(left), _) => (Op::FSub, [right, left]),
            (Op::FSub, _, Some(right)) => (Op::FAdd, [left, right]),
            (Op::FMul | Op::FDiv, Some(left), Some(right)) => (op, [left, right]),
            _ => return None,
        };
        Some(self.emit(inst.with_op(op), &operands))
    }

    /// A product with a choice of 1 and -1.
    fn times_sign(&mut self, value: Value, sign: Value) -> Option<Value> {
        let [condition, yes, no] = self.as_op(sign, Op::Select).filter(|_| self.has_one_use(sign))?;
        (self.number(yes)?.abs() == 1.0 && self.number(no)?.abs() == 1.0).then(|| {
            let [yes, no] = [yes, no].map(|unit| self.fmul(value, unit));
            self.select(condition, yes, no)
        })
    }

    fn with_number(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        let (op, flags, number) = (inst.op, inst.flags, self.number(right)?);
        let is_neutral = number == 0.0 && (number.is_sign_negative() || flags.contains(Flags::NO_SIGNED_ZEROS));
        let (op, operands) = match op {
            Op::FSub if !number.is_nan() => (Op::FAdd, [left, self.negate(right)]),
            Op::FAdd if is_neutral => return Some(left),
            Op::FMul | Op::FDiv if number == 1.0 => return Some(left),
            Op::FMul if number == -1.0 => return Some(self.negate(left)),
            Op::FMul if number == 0.0 && flags.contains(NO_SPECIALS) => return Some(right),
            Op::FMul | Op::FDiv if let Some(left) = self.as_negative(left) => (op, [left, self.negate(right)]),
            Op::FDiv if number.is_normal() && number.to_bits() << 12 == 0 => {
                (Op::FMul, [left, self.exactly(inst.ty, number.recip())?])
            }
            Op::FDiv if flags.contains(Flags::RECIPROCAL) => {
                (Op::FMul, [left, self.ordinary(inst.ty, number.recip())?])
            }
            Op::FAdd | Op::FMul if (flags & self.flags(left)).contains(REGROUP) => {
                let [inner, first] = self.as_op(left, op)?;
                let first = self.number(first)?;
                let both = self.ordinary(inst.ty, if op == Op::FAdd { first + number } else { first * number })?;
                let flags = flags & self.flags(left);
                return Some(self.flagged(op, flags, inner, both));
            }
            _ => return None,
        };
        Some(self.flagged(op, flags, operands[0], operands[1]))
    }

    /// The constant nearest to a number, unless that overflows or underflows.
    fn ordinary(&mut self, ty: Type, number: f64) -> Option<Value> {
        let rounded = self.rounded(ty, number)?;
        let number = self.number(rounded).filter(|number| number.is_normal())?;
        self.exactly(ty, number)
    }

    /// `value` in a narrower type that holds it exactly.
    fn shortened(&mut self, value: Value, to: Type) -> Option<Value> {
        match self.as_op(value, Op::FpExt) {
            Some([source]) => (self.ty(source) == to).then_some(source),
            None => self.number(value).and_then(|number| self.exactly(to, number)),
        }
    }

    pub(super) fn float_conversion(&mut self, inst: &Inst, value: Value) -> Option<Value> {
        if let Some(bits) = self.bits(value) {
            let number = match inst.op {
                Op::SiToFp => self.function.const_signed(value)?,
                Op::UiToFp => i64::try_from(bits).ok()?,
                _ => return self.evaluate(inst, &[value]),
            };
            return self.rounded(inst.ty, f64::from(i32::try_from(number).ok()?));
        }
        match (inst.op, self.as_op(value, Op::FpExt)) {
            (Op::FpTrunc, Some([source])) => (self.ty(source) == inst.ty).then_some(source),
            (Op::FpTrunc, None) => self.short_operation(inst.ty, value),
            (_, Some([source])) if self.ty(source) == Type::F32 => Some(self.emit(*inst, &[source])),
            _ => None,
        }
    }

    /// An operation that is rounded to `to` at once gives the same there, if the wide type has over twice the digits.
    fn short_operation(&mut self, to: Type, value: Value) -> Option<Value> {
        use Intrinsic::{Ceil, FAbs, Floor, MaxNum, MinNum, Rint, Sqrt, Trunc};
        let inst = self.function[value];
        let is_exact = match (inst.op, inst.ty.element(), to.element()) {
            (Op::Select | Op::FNeg | Op::Intrinsic(FAbs), ..) => true,
            (Op::FAdd | Op::FSub | Op::FMul, Type::F64, Type::F32) => true,
            (Op::FAdd | Op::FSub | Op::FMul, Type::F32, Type::F16) => self.knowledge.float_mode.keeps_denormals,
            (Op::FDiv | Op::Intrinsic(Sqrt | Floor | Ceil | Trunc | Rint | MinNum | MaxNum), Type::F64, Type::F32) => {
                true
            }
            _ => false,
        };
        (is_exact && self.has_one_use(value) && !self.knowledge.float_mode.is_strict).then_some(())?;
        // The narrow result may overflow where the wide one did not, and may not be as rough.
        let short = Inst::new(inst.op, to).with_flags(inst.flags & NO_SPECIALS);
        match *self.function.operands(value) {
            [only] => self.shortened(only, to).map(|only| self.emit(short, &[only])),
            [condition, yes, no] => {
                let operands = [condition, self.shortened(yes, to)?, self.shortened(no, to)?];
                Some(self.emit(short, &operands))
            }
            [left, right] => {
                let operands = [self.shortened(left, to)?, self.shortened(right, to)?];
                Some(self.emit(short, &operands))
            }
            _ => None,
        }
    }

    pub(super) fn float_comparison(
        &mut self,
        inst: &Inst,
        predicate: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        const UNORDERED: u8 = 8;
        let mut possible = match (self.number(left), self.number(right)) {
            (Some(left), Some(right)) => {
                left.partial_cmp(&right).map_or(UNORDERED, |order| [4, 1, 2][(order as i8 + 1) as usize])
            }
            (Some(_), None) if self.bits(right).is_none() => {
                return Some(self.emit(inst.with_op(Op::FCmp(predicate.swapped())), &[right, left]));
            }
            (_, Some(number)) if number.is_nan() => UNORDERED,
            _ if left == right => 1 | UNORDERED,
            _ => 15,
        };
        if inst.flags.contains(Flags::NO_NANS) || self.is_never_nan(left) && self.is_never_nan(right) {
            possible &= !UNORDERED;
        }
        let passing = predicate as u8 & possible;
        if passing == 0 || passing == possible {
            return Some(self.constant(inst.ty, (passing != 0).into()));
        }
        let [source] = self.as_op(left, Op::FpExt).filter(|&[source]| self.ty(source) == Type::F32)?;
        let right = self.shortened(right, Type::F32)?;
        Some(self.emit(*inst, &[source, right]))
    }

    fn is_never_nan(&self, mut value: Value) -> bool {
        if let Op::FpExt | Op::FpTrunc | Op::FNeg | Op::Intrinsic(Intrinsic::FAbs) = self.function.op(value) {
            value = self.function.operand(value, 0);
        }
        matches!(self.function.op(value), Op::SiToFp | Op::UiToFp)
            || self.flags(value).contains(Flags::NO_NANS)
            || self.number(value).is_some_and(|number| !number.is_nan())
    }

    /// A select of the lesser or the greater of two floats, where NaNs and the signs of zeros do not matter.
    pub(super) fn float_extreme(
        &mut self,
        inst: &Inst,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Option<Value> {
        let Op::FCmp(predicate) = self.function.op(condition) else { return None };
        let predicate = match self.as_op(condition, Op::FCmp(predicate))? {
            _ if !inst.flags.contains(Flags::NO_SIGNED_ZEROS) || !self.flags(condition).contains(Flags::NO_NANS) => {
                return None;
            }
            pair if pair == [if_true, if_false] => predicate,
            pair if pair == [if_false, if_true] => predicate.swapped(),
            _ => return None,
        };
        let kind = match predicate as u8 & 6 {
            2 => Intrinsic::MaxNum,
            4 => Intrinsic::MinNum,
            _ => return None,
        };
        Some(self.flagged(Op::Intrinsic(kind), NO_SPECIALS, if_true, if_false))
    }

    pub(super) fn float_intrinsic(&mut self, inst: &Inst, intrinsic: Intrinsic, operands: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        if self.knowledge.float_mode.is_strict {
            return None;
        } else if let Some(result) = self.evaluate(inst, operands) {
            return Some(result);
        }
        match (intrinsic, operands) {
            (FAbs | Floor | Ceil | Trunc | Rint | Round | RoundEven | Canonicalize, &[value])
                if self.function.op(value) == inst.op =>
            {
                Some(value)
            }
            (FAbs, &[value]) => self.as_negative(value).map(|value| self.emit(*inst, &[value])),
            (Fma | FMulAdd, &[left, right, addend]) => self.multiply_add(inst, [left, right], addend),
            (Ldexp, &[value, exponent]) => (self.bits(exponent) == Some(0)).then_some(value),
            (Pow | PowI, &[base, exponent]) => {
                let whole = self.function.const_signed(exponent).filter(|_| intrinsic == PowI);
                match self.number(exponent).or(whole.map(|whole| whole as f64))? {
                    1.0 => Some(base),
                    2.0 => Some(self.flagged(Op::FMul, inst.flags, base, base)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn multiply_add(&mut self, inst: &Inst, [left, right]: [Value; 2], addend: Value) -> Option<Value> {
        for (factor, other) in [(left, right), (right, left)] {
            match self.number(factor) {
                Some(1.0) => return Some(self.flagged(Op::FAdd, inst.flags, other, addend)),
                Some(-1.0) => return Some(self.flagged(Op::FSub, inst.flags, addend, other)),
                Some(0.0) if inst.flags.contains(NO_SPECIALS) => return Some(addend),
                _ => {}
            }
        }
        let zero = self.number(addend).filter(|&number| number == 0.0)?;
        (zero.is_sign_negative() || inst.flags.contains(Flags::NO_SIGNED_ZEROS))
            .then(|| self.flagged(Op::FMul, inst.flags, left, right))
    }
}
