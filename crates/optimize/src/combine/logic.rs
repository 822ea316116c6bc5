//! Two conditions joined by "and" or "or", be it with a select, which keeps the second one's poison in check.

use warpwave_ir::{FloatPredicate, Function, IntPredicate, Op, Value};
use warpwave_lower::low_bits;

use super::range::{has_range, is_equality, outcomes};
use super::rules::Combiner;

/// Whether an `i1` operation is an "and" rather than an "or", and what it joins.
pub(super) fn connective(function: &Function, op: Op, operands: &[Value]) -> Option<(bool, Value, Value)> {
    match (op, operands) {
        (Op::And | Op::Or, &[first, second]) => Some((op == Op::And, first, second)),
        (Op::Select, &[first, second, no]) if function.const_bits(no) == Some(0) => Some((true, first, second)),
        (Op::Select, &[first, yes, second]) if function.const_bits(yes) == Some(1) => Some((false, first, second)),
        _ => None,
    }
}

/// The numbers that pass a test: `length` of them from `start` on, wrapping around at `modulus`.
#[derive(Clone, Copy)]
struct Arc {
    start: u128,
    length: u128,
    modulus: u128,
}

impl Arc {
    fn passing(predicate: IntPredicate, constant: u64, width: u32) -> Self {
        let modulus = 1 << width;
        let least = if predicate.is_signed() { modulus / 2 } else { 0 };
        let below = u128::from(constant) ^ least;
        match outcomes(predicate) {
            2 => Self { start: constant.into(), length: 1, modulus },
            1 => Self { start: least, length: below, modulus },
            3 => Self { start: least, length: below + 1, modulus },
            _ => Self::passing(predicate.inverse(), constant, width).complement(),
        }
    }

    fn end(self) -> u128 {
        (self.start + self.length) % self.modulus
    }

    fn complement(self) -> Self {
        Self { start: self.end(), length: self.modulus - self.length, ..self }
    }

    /// Nothing if it has two pieces.
    fn intersection(self, other: Self) -> Option<Self> {
        let start = (other.start + self.modulus - self.start) % self.modulus;
        let end = start + other.length;
        match (end.min(self.length).saturating_sub(start), end.saturating_sub(self.modulus).min(self.length)) {
            (length, 0) => Some(Self { start: other.start, length, ..self }),
            (0, length) => Some(Self { length, ..self }),
            _ => None,
        }
    }
}

impl Combiner<'_, '_> {
    /// One comparison for two of the same values. It is built afresh, so it has none of the second one's poison.
    pub(super) fn connected(&mut self, is_and: bool, first: Value, second: Value) -> Option<Value> {
        let join = |first: u8, second: u8| if is_and { first & second } else { first | second };
        let (&[a, b], &[c, d]) = (self.function.operands(first), self.function.operands(second)) else { return None };
        let is_swapped = (a, b) == (d, c);
        let are_same = is_swapped || (a, b) == (c, d);
        match (self.function.op(first), self.function.op(second)) {
            (Op::FCmp(one), Op::FCmp(other)) if are_same => {
                let other = if is_swapped { other.swapped() } else { other };
                Some(self.fcmp(FloatPredicate::ALL[usize::from(join(one as u8, other as u8))], a, b))
            }
            (Op::ICmp(one), Op::ICmp(other))
                if are_same && (one.is_signed() == other.is_signed() || is_equality(one) || is_equality(other)) =>
            {
                let passing = join(outcomes(one), outcomes(if is_swapped { other.swapped() } else { other }));
                let signed = one.is_signed() || other.is_signed();
                let fits =
                    |p: &&IntPredicate| outcomes(**p) == passing && (is_equality(**p) || p.is_signed() == signed);
                Some(match IntPredicate::ALL.iter().find(fits) {
                    Some(&predicate) => self.icmp(predicate, a, b),
                    None => self.boolean(passing != 0),
                })
            }
            _ => self.joined_tests(is_and, first, second),
        }
    }

    fn as_test(&self, condition: Value) -> Option<(Value, Arc)> {
        let Op::ICmp(predicate) = self.function.op(condition) else { return None };
        let (tested, constant) = self.with_constant(condition, Op::ICmp(predicate))?;
        let width = has_range(self.ty(tested)).then(|| self.ty(tested).width())?;
        let arc = Arc::passing(predicate, constant, width);
        let (value, offset) = self.with_constant(tested, Op::Add).unwrap_or((tested, 0));
        Some((value, Arc { start: ((arc.start as u64).wrapping_sub(offset) & low_bits(width)).into(), ..arc }))
    }

    /// Two tests of one value against constants.
    fn joined_tests(&mut self, is_and: bool, first: Value, second: Value) -> Option<Value> {
        use IntPredicate::*;
        let ((value, one), (same, other)) = (self.as_test(first)?, self.as_test(second)?);
        let arc = match is_and {
            _ if value != same => return None,
            true => one.intersection(other)?,
            false => one.complement().intersection(other.complement())?.complement(),
        };
        let (start, end, sign) = (arc.start, arc.end(), arc.modulus / 2);
        let (predicate, constant) = match arc.length {
            _ if start == end => return Some(self.boolean(arc.length != 0)),
            1 => (Eq, start),
            length if length + 1 == arc.modulus => (Ne, end),
            _ if start == 0 || start == sign => (if start == 0 { Ult } else { Slt }, end),
            _ if end == 0 || end == sign => (if end == 0 { Uge } else { Sge }, start),
            length if self.has_one_use(first) && self.has_one_use(second) => {
                let shifted = self.binary_constant(Op::Add, value, (start as u64).wrapping_neg());
                return Some(self.icmp_constant(Ult, shifted, length as u64));
            }
            _ => return None,
        };
        Some(self.icmp_constant(predicate, value, constant as u64))
    }
}
