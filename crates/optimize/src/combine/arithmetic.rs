//! Sums, products and quotients of integers.
//!
//! Terms are regrouped only where that saves an instruction: the order that they came in may keep a uniform or
//! invariant part together, and its `nsw` lets the back end take constants out of addresses.

use warpwave_ir::{Flags, Inst, Op, Type, Value};
use warpwave_lower::{low_bits, sign_extend};

use super::range::Range;
use super::rules::Combiner;

const NO_WRAP: Flags = Flags::NSW.union(Flags::NUW);

impl Combiner<'_, '_> {
    /// `value` as something plus a constant.
    #[inline]
    pub(super) fn as_offset(&self, value: Value) -> Option<(Value, u64)> {
        let op = if self.flags(value).contains(Flags::DISJOINT) { Op::Or } else { Op::Add };
        self.with_constant(value, op)
    }

    /// `value` as something times a constant.
    #[inline]
    fn as_multiple(&self, value: Value) -> Option<(Value, u64)> {
        let shifted = || self.with_constant(value, Op::Shl).map(|(base, amount)| (base, 1 << (amount & 63)));
        self.with_constant(value, Op::Mul).or_else(shifted)
    }

    pub(super) fn as_negation(&self, value: Value) -> Option<Value> {
        self.as_op(value, Op::Sub).and_then(|[zero, negated]| (self.bits(zero) == Some(0)).then_some(negated))
    }

    /// Whether regrouping `value` would take away an `nsw` that an extension of it may need.
    fn needs_its_flags(&mut self, inst: &Inst, left: Value, right: Value) -> bool {
        inst.ty.width() < 64
            && inst.flags.contains(Flags::NSW)
            && !self.proven_flags(&inst.with_flags(Flags::empty()), left, right).contains(Flags::NSW)
    }

    pub(super) fn sum(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        if inst.ty == Type::I1 {
            return Some(self.xor(left, right));
        }
        if let Some(constant) = self.bits(right) {
            return self.plus_constant(inst, left, constant);
        }
        for (first, second) in [(left, right), (right, left)] {
            let Some([minuend, subtrahend]) = self.as_op(first, Op::Sub) else { continue };
            if subtrahend == second {
                return Some(minuend);
            } else if self.bits(minuend) == Some(0) {
                return Some(self.flagged(Op::Sub, inst.flags & self.flags(first) & Flags::NSW, second, subtrahend));
            }
        }
        self.like_terms(inst, left, right)
            .or_else(|| self.rotation(left, right))
            .or_else(|| self.gathered_constants(inst, left, right))
            .or_else(|| self.next_to_earlier(inst, left, right))
            .or_else(|| self.next_to_earlier(inst, right, left))
    }

    fn plus_constant(&mut self, inst: &Inst, left: Value, constant: u64) -> Option<Value> {
        let ones = low_bits(inst.ty.width());
        let (start, subtrahend) = match (self.function.op(left), self.function.operands(left)) {
            (Op::Sub, &[start, subtrahend]) => (self.bits(start)?, subtrahend),
            (Op::Xor, &[value, mask]) if self.bits(mask) == Some(ones) => (ones, value),
            (Op::Or, _) => {
                let (base, first) = self.as_offset(left)?;
                let [first, second] = [first, constant].map(|bits| self.constant(inst.ty, bits));
                let sum = self.flagged(Op::Add, NO_WRAP, base, first);
                return Some(self.emit(*inst, &[sum, second]));
            }
            (Op::Add, &[a, b]) if self.has_one_use(left) && !inst.flags.contains(Flags::NSW) => {
                let ((base, first), other) = [(a, b), (b, a)].into_iter().find_map(|(term, other)| {
                    Some((self.as_offset(term).filter(|_| self.has_one_use(term))?, other))
                })?;
                let sum = self.add(base, other);
                return Some(self.binary_constant(Op::Add, sum, first.wrapping_add(constant)));
            }
            _ => return None,
        };
        let start = self.constant(inst.ty, start.wrapping_add(constant));
        Some(self.sub(start, subtrahend))
    }

    pub(super) fn difference(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        if let Some(rest) = self.partner(left, Op::Add, right) {
            return Some(rest);
        } else if let Some(rest) = self.partner(right, Op::Add, left) {
            return Some(self.neg(rest));
        } else if let Some([_, first, second]) = self.shared_operand(left, right, Op::Add) {
            return Some(self.sub(first, second));
        } else if let Some([_, rest]) = self.as_op(left, Op::Sub).filter(|pair| pair[0] == right) {
            return Some(self.neg(rest));
        }
        if let Some([minuend, subtrahend]) = self.as_op(right, Op::Sub) {
            if minuend == left {
                return Some(subtrahend);
            } else if self.bits(minuend) == Some(0) {
                return Some(self.flagged(Op::Add, inst.flags & self.flags(right) & Flags::NSW, left, subtrahend));
            } else if self.bits(left).is_some_and(|bits| bits == 0 || self.bits(minuend).is_some()) {
                let rest = self.sub(minuend, left);
                return Some(self.sub(subtrahend, rest));
            }
        }
        if let (Some(start), Some((base, offset))) = (self.bits(left), self.as_offset(right)) {
            let start = self.constant(inst.ty, start.wrapping_sub(offset));
            return Some(self.sub(start, base));
        }
        self.distance(left, right)
            .or_else(|| self.like_terms(inst, left, right))
            .or_else(|| self.gathered_constants(inst, left, right))
    }

    /// The difference of two addresses with one base.
    fn distance(&mut self, left: Value, right: Value) -> Option<Value> {
        let ([first], [second]) = (self.as_op(left, Op::PtrToInt)?, self.as_op(right, Op::PtrToInt)?);
        let [first, second] = self.offsets_from_one_base(first, second)?;
        (self.ty(first) == self.ty(left)).then(|| self.sub(first, second))
    }

    /// `x * a + x * b` and its like, with one multiplication.
    fn like_terms(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        let [first, second] = [left, right].map(|term| self.as_multiple(term).unwrap_or((term, 1)));
        if first.0 != second.0 || !self.has_one_use(left) && !self.has_one_use(right) && left != right {
            return None;
        }
        let factor = if inst.op == Op::Add { first.1.wrapping_add(second.1) } else { first.1.wrapping_sub(second.1) };
        let is_small = |factor: u64| factor < 1 << (inst.ty.width().max(3) - 3);
        let flags_of = |term: Value| if term == first.0 { NO_WRAP } else { self.flags(term) };
        let keeps_flags = inst.op == Op::Add && is_small(first.1) && is_small(second.1);
        let flags = if keeps_flags { inst.flags & flags_of(left) & flags_of(right) } else { Flags::empty() };
        let factor = self.constant(inst.ty, factor);
        Some(self.flagged(Op::Mul, flags, first.0, factor))
    }

    /// `(x + a) ± (y + b)` with one constant.
    fn gathered_constants(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        let ((first, a), (second, b)) = (self.as_offset(left)?, self.as_offset(right)?);
        if !self.has_one_use(left) || !self.has_one_use(right) || self.needs_its_flags(inst, left, right) {
            return None;
        }
        let rest = self.binary(inst.op, first, second);
        Some(self.binary_constant(
            Op::Add,
            rest,
            if inst.op == Op::Add { a.wrapping_add(b) } else { a.wrapping_sub(b) },
        ))
    }

    /// `(x + a) op y` as a step from `x op y`, if that has been computed, as in an earlier copy of a loop's body.
    fn next_to_earlier(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        let (base, offset) = self.as_offset(left)?;
        if inst.op != Op::Add && self.bits(right).is_none() {
            return None;
        }
        let earlier = self.find(inst.op, inst.ty, &[base, right])?;
        let proven = self.proven_flags(&inst.with_flags(Flags::empty()), base, right);
        if !proven.contains(self.flags(earlier)) || self.needs_its_flags(inst, left, right) {
            return None;
        }
        let offset = self.constant(inst.ty, offset);
        let step = if inst.op == Op::Add { offset } else { self.binary(inst.op, offset, right) };
        Some(self.add(earlier, step))
    }

    /// Multiplications and shifts to the left.
    pub(super) fn product(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        let width = inst.ty.width();
        let Some(constant) = self.bits(right) else {
            return (inst.op == Op::Mul)
                .then(|| self.special_factor(left, right).or_else(|| self.special_factor(right, left)))?;
        };
        let factor = if inst.op == Op::Shl { 1 << constant } else { constant };
        if inst.op == Op::Mul && factor == low_bits(width) {
            return Some(self.neg(left));
        }
        if let Some(condition) = self.as_boolean(left, Op::ZExt) {
            let [factor, zero] = [factor, 0].map(|bits| self.constant(inst.ty, bits));
            return Some(self.select(condition, factor, zero));
        }
        if let Some((base, first)) = self.as_multiple(left).filter(|_| self.has_one_use(left)) {
            let is_small = first.checked_mul(factor).is_some_and(|product| product >> (width - 1) == 0);
            let flags = if is_small { inst.flags & self.flags(left) } else { Flags::empty() };
            let product = self.constant(inst.ty, first.wrapping_mul(factor));
            return Some(self.flagged(Op::Mul, flags, base, product));
        }
        self.next_to_earlier(inst, left, right)
    }

    /// A multiplication by a boolean, or by a variable power of two.
    fn special_factor(&mut self, value: Value, factor: Value) -> Option<Value> {
        if let Some(condition) = self.as_boolean(factor, Op::ZExt) {
            let zero = self.constant_like(value, 0);
            return Some(self.select(condition, value, zero));
        }
        self.as_power_of_two(factor).map(|exponent| self.shl(value, exponent))
    }

    fn as_power_of_two(&self, value: Value) -> Option<Value> {
        self.as_op(value, Op::Shl).and_then(|[one, exponent]| (self.bits(one) == Some(1)).then_some(exponent))
    }

    /// Divisions, remainders and shifts to the right.
    pub(super) fn quotient(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        let (op, width) = (inst.op, inst.ty.width());
        let (dividend, divisor) = (self.range(left), self.range(right));
        if let Some(only) = Range::quotient(op, dividend, divisor, width).constant() {
            return Some(self.constant(inst.ty, only as u64));
        }
        let is_unsigned = dividend.min >= 0 && divisor.min >= 0;
        let instead = match op {
            Op::AShr if dividend.min >= 0 => Op::LShr,
            Op::SDiv if is_unsigned => Op::UDiv,
            Op::SRem if is_unsigned => Op::URem,
            Op::URem if is_unsigned && dividend.max < divisor.min => return Some(left),
            Op::SDiv if divisor == Range::only(1) => return Some(left),
            Op::SDiv if divisor == Range::only(-1) => return Some(self.neg(left)),
            Op::UDiv if let Some(exponent) = self.as_power_of_two(right) => return Some(self.lshr(left, exponent)),
            Op::URem if self.as_power_of_two(right).is_some() => {
                let mask = self.binary_constant(Op::Add, right, u64::MAX);
                return Some(self.and(left, mask));
            }
            _ => {
                let simpler = self.bits(right).and_then(|constant| self.over_constant(inst, left, constant));
                return simpler.or_else(|| self.short_division(inst, [left, right], dividend.union(divisor)));
            }
        };
        Some(self.emit(inst.with_op(instead), &[left, right]))
    }

    fn over_constant(&mut self, inst: &Inst, left: Value, constant: u64) -> Option<Value> {
        let (op, width) = (inst.op, inst.ty.width());
        let divisor = if matches!(op, Op::LShr | Op::AShr) { 1 << constant } else { constant };
        let is_positive = |bits: u64| sign_extend(bits, width) > 0;
        is_positive(divisor).then_some(())?;
        let no_wrap = if matches!(op, Op::AShr | Op::SDiv | Op::SRem) { Flags::NSW } else { Flags::NUW };
        if let Some((base, factor)) = self.as_multiple(left)
            && self.flags(left).contains(no_wrap)
            && is_positive(factor)
            && factor % divisor == 0
        {
            let factor = self.constant(inst.ty, if matches!(op, Op::URem | Op::SRem) { 0 } else { factor / divisor });
            return Some(self.flagged(Op::Mul, no_wrap, base, factor));
        }
        if op == Op::SDiv && inst.flags.contains(Flags::EXACT) && divisor.is_power_of_two() {
            let amount = self.constant(inst.ty, divisor.trailing_zeros().into());
            return Some(self.flagged(Op::AShr, Flags::EXACT, left, amount));
        }
        let (base, first) = self.with_constant(left, op).filter(|_| matches!(op, Op::UDiv | Op::SDiv))?;
        let both = first.checked_mul(divisor).filter(|&both| both != 0 && both >> (width - 1) == 0)?;
        Some(self.binary_constant(op, base, both))
    }

    /// Divides in 32 bits where both operands, which lie in `both`, fit.
    fn short_division(&mut self, inst: &Inst, operands: [Value; 2], both: Range) -> Option<Value> {
        let (signed, room) = match inst.op {
            _ if inst.ty.width() <= 32 => return None,
            Op::UDiv | Op::URem => (false, Range { min: 0, max: u32::MAX.into() }),
            // Without the least number, which overflows when it is divided by -1.
            Op::SDiv | Op::SRem => (true, Range { min: (-i32::MAX).into(), max: i32::MAX.into() }),
            _ => return None,
        };
        let is_safe = signed && Range::full(32).contains(both) && self.range(operands[1]).min >= 0;
        (is_safe || room.contains(both)).then_some(())?;
        let operands = operands.map(|operand| self.cast(Op::Trunc, operand, Type::I32));
        let short = self.emit(inst.with_type(Type::I32), &operands);
        Some(self.resize(short, inst.ty, signed))
    }
}
