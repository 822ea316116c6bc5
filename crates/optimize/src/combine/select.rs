//! Selects that are something simpler: logic, an extension, a minimum or an absolute value.

use warpwave_ir::{Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use warpwave_lower::low_bits;

use super::logic::connective;
use super::range::{has_range, is_equality, outcomes};
use super::rules::Combiner;

impl Combiner<'_, '_> {
    pub(super) fn choice(&mut self, inst: &Inst, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        let is_null = |value: Value, other: Value| self.function.op(value) == Op::Undef && self.bits(other).is_some();
        if is_null(if_true, if_false) || is_null(if_false, if_true) {
            return Some(if self.bits(if_true).is_some() { if_true } else { if_false });
        }
        let arms = [self.given(if_true, condition, true), self.given(if_false, condition, false)];
        if arms != [if_true, if_false] {
            return Some(self.emit(*inst, &[condition, arms[0], arms[1]]));
        } else if self.ty(condition) != Type::I1 {
            return None;
        }
        let simpler = match (self.bits(if_true), self.bits(if_false)) {
            _ if inst.ty == Type::I1 => connective(self.function, Op::Select, &[condition, if_true, if_false])
                .and_then(|(is_and, first, second)| self.connected(is_and, first, second)),
            _ if inst.ty.is_float() => self.float_extreme(inst, condition, if_true, if_false),
            _ if !has_range(inst.ty) => None,
            (Some(1), Some(0)) => Some(self.cast(Op::ZExt, condition, inst.ty)),
            (Some(ones), Some(0)) if ones == low_bits(inst.ty.width()) => Some(self.cast(Op::SExt, condition, inst.ty)),
            _ => self.extreme(condition, if_true, if_false).or_else(|| self.zero_count(condition, if_true, if_false)),
        };
        simpler.or_else(|| self.common_operation(condition, if_true, if_false))
    }

    /// What an arm comes to when it is the one chosen.
    fn given(&mut self, arm: Value, condition: Value, truth: bool) -> Value {
        match self.as_op(arm, Op::Select) {
            _ if arm == condition => self.constant_like(arm, truth.into()),
            Some([inner, if_true, if_false]) if inner == condition => [if_false, if_true][usize::from(truth)],
            _ => arm,
        }
    }

    /// A choice between the two things compared, or between a number and its negation.
    fn extreme(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        let Op::ICmp(mut predicate) = self.function.op(condition) else { return None };
        let [mut left, mut right] = self.as_op(condition, Op::ICmp(predicate))?;
        if left != if_true && left != if_false {
            (predicate, left, right) = (predicate.swapped(), right, left);
        }
        // From here on the select is `left predicate right ? left : other`.
        let (predicate, other) = match left {
            _ if left == if_true => (predicate, if_false),
            _ if left == if_false => (predicate.inverse(), if_true),
            _ => return None,
        };
        if is_equality(predicate) {
            return (other == right).then_some(if predicate == IntPredicate::Eq { other } else { left });
        }
        let (is_less, bound) = (outcomes(predicate) & 1 != 0, self.function.const_signed(right));
        // The test may be spelled with the constant next to `right`, on this side.
        let beside = if is_less == (outcomes(predicate) & 2 == 0) { -1 } else { 1 };
        let is_bound =
            |number: i64| bound.is_some_and(|bound| bound == number || bound.checked_add(beside) == Some(number));
        if predicate.is_signed() && !is_less && self.as_negation(other) == Some(left) && is_bound(0) {
            let is_poison = self.flags(other).contains(Flags::NSW);
            let is_poison = self.boolean(is_poison);
            return Some(self.intrinsic(Intrinsic::Abs, &[left, is_poison]));
        }
        let is_alike = |number: i64| is_bound(number) && (predicate.is_signed() || number >= 0 && bound >= Some(0));
        (other == right || self.function.const_signed(other).is_some_and(is_alike)).then_some(())?;
        let kinds = [[Intrinsic::UMax, Intrinsic::UMin], [Intrinsic::SMax, Intrinsic::SMin]];
        Some(self.intrinsic(kinds[usize::from(predicate.is_signed())][usize::from(is_less)], &[left, other]))
    }

    /// A count of leading or trailing zeros with a guard that gives the width for 0.
    fn zero_count(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        let (tested, guard, result) = match self.function.op(condition) {
            op @ Op::ICmp(IntPredicate::Eq) => (self.with_constant(condition, op)?, if_true, if_false),
            op @ Op::ICmp(IntPredicate::Ne) => (self.with_constant(condition, op)?, if_false, if_true),
            _ => return None,
        };
        let count = self.as_op(result, Op::Trunc).map_or(result, |[wide]| wide);
        let Op::Intrinsic(kind @ (Intrinsic::Ctlz | Intrinsic::Cttz)) = self.function.op(count) else { return None };
        let value = self.function.operand(count, 0);
        (tested == (value, 0) && self.bits(guard)? == self.ty(value).width().into()).then(|| {
            let (ty, is_poison) = (self.ty(result), self.boolean(false));
            let count = self.intrinsic(kind, &[value, is_poison]);
            self.resize(count, ty, false)
        })
    }

    /// Selects between the operands in which two like instructions differ.
    fn common_operation(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        let (first, second) = (self.function[if_true], self.function[if_false]);
        if first.op != second.op || !self.has_one_use(if_true) || !self.has_one_use(if_false) {
            return None;
        }
        let shared = Inst::new(first.op, first.ty).with_flags(first.flags & second.flags);
        // A division must not be given the poison of a condition.
        let is_safe = first.op.is_int_binary() && !matches!(first.op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem)
            || matches!(first.op, Op::PtrAdd | Op::FAdd | Op::FSub | Op::FMul);
        match (self.function.operands(if_true), self.function.operands(if_false)) {
            (&[a], &[b])
                if matches!(first.op, Op::ZExt | Op::SExt | Op::FpExt | Op::FNeg) && self.ty(a) == self.ty(b) =>
            {
                let chosen = self.select(condition, a, b);
                Some(self.emit(shared, &[chosen]))
            }
            (&[a, b], &[c, d]) if is_safe && (a == c || b == d) && self.ty(b) == self.ty(d) => {
                let operands = [self.select(condition, a, c), self.select(condition, b, d)];
                Some(self.emit(shared, &operands))
            }
            _ => None,
        }
    }

    /// An operation on a choice of two constants, with a constant or no second operand, is a choice of two others.
    pub(super) fn over_constant_select(&mut self, inst: &Inst, value: Value, second: Option<Value>) -> Option<Value> {
        let [condition, if_true, if_false] = self.as_op(value, Op::Select)?;
        let are_constant = [if_true, if_false].into_iter().chain(second).all(|value| self.bits(value).is_some());
        // The arm that is not chosen might overflow a division.
        if !are_constant || !self.has_one_use(value) || !inst.ty.is_scalar() || matches!(inst.op, Op::SDiv | Op::SRem) {
            return None;
        }
        let [if_true, if_false] = [if_true, if_false].map(|arm| match second {
            Some(second) => self.emit(*inst, &[arm, second]),
            None => self.emit(*inst, &[arm]),
        });
        self.bits(if_true).and(self.bits(if_false)).map(|_| self.select(condition, if_true, if_false))
    }
}
