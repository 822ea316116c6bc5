//! Comparisons of integers and of pointers.

use warpwave_ir::{Flags, IntPredicate, Linkage, Op, Type, Value};
use warpwave_lower::{low_bits, sign_extend};

use super::range::{Range, has_range, is_equality};
use super::rules::Combiner;

/// How many steps from its base an address is followed.
const MOST_STEPS: usize = 4;

impl Combiner<'_, '_> {
    pub(super) fn comparison(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        let ty = self.ty(left);
        if let Some(truth) = self.decide(predicate, left, right) {
            return Some(self.boolean(truth));
        } else if ty.is_pointer() {
            return self.addresses(predicate, left, right);
        } else if !has_range(ty) {
            return None;
        } else if let Some(simpler) = self.narrower_comparison(predicate, left, right) {
            return Some(simpler);
        } else if let Some(constant) = self.bits(right) {
            return self.against_constant(predicate, left, constant);
        } else if ty == Type::I1 && predicate == IntPredicate::Ne {
            return Some(self.xor(left, right));
        }
        let swapped = predicate.swapped();
        if swapped != predicate && self.find(Op::ICmp(swapped), Type::I1, &[right, left]).is_some() {
            return Some(self.icmp(swapped, right, left));
        }
        self.without_shared_term(predicate, left, right)
    }

    /// Whether an operand can move from one side of the comparison to the other.
    fn keeps_order(&self, predicate: IntPredicate, sum: Value) -> bool {
        is_equality(predicate) || self.flags(sum).contains(if predicate.is_signed() { Flags::NSW } else { Flags::NUW })
    }

    fn without_shared_term(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        let (first, second) = (self.keeps_order(predicate, left), self.keeps_order(predicate, right));
        if first && let Some(rest) = self.partner(left, Op::Add, right) {
            return Some(self.icmp_constant(predicate, rest, 0));
        } else if second && let Some(rest) = self.partner(right, Op::Add, left) {
            return Some(self.icmp_constant(predicate.swapped(), rest, 0));
        }
        let [_, a, b] = self.shared_operand(left, right, Op::Add).filter(|_| first && second)?;
        let is_gain = self.bits(a).and(self.bits(b)).is_some() || self.has_one_use(left) && self.has_one_use(right);
        is_gain.then(|| self.icmp(predicate, a, b))
    }

    fn narrower_comparison(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        let narrow = self.narrow_type(left, right)?;
        let both = self.range(left).union(self.range(right));
        let predicate = match both {
            _ if both.min >= 0 && both.max >> narrow.width() == 0 && narrow.width() < 32 => predicate.unsigned(),
            _ if Range::full(narrow.width()).contains(both) => predicate,
            _ if both.min >= 0 && both.max >> narrow.width() == 0 => predicate.unsigned(),
            _ => return None,
        };
        let [left, right] = [left, right].map(|operand| self.cast(Op::Trunc, operand, narrow));
        Some(self.icmp(predicate, left, right))
    }

    fn against_constant(&mut self, predicate: IntPredicate, left: Value, constant: u64) -> Option<Value> {
        use IntPredicate::*;
        let width = self.ty(left).width();
        // The tests that always hold, where these steps would wrap, have been decided.
        let (predicate, constant) = match (predicate, constant) {
            (Ule | Sle, _) => (if predicate == Ule { Ult } else { Slt }, constant.wrapping_add(1)),
            (Uge | Sge, _) => (if predicate == Uge { Ugt } else { Sgt }, constant.wrapping_sub(1)),
            (Ult, 1) => (Eq, 0),
            (Ugt, 0) => (Ne, 0),
            _ => return self.through_operation(predicate, left, constant, width),
        };
        Some(self.icmp_constant(predicate, left, constant))
    }

    fn through_operation(&mut self, predicate: IntPredicate, left: Value, constant: u64, width: u32) -> Option<Value> {
        let (op, is_equality) = (self.function.op(left), is_equality(predicate));
        if let Some([condition, if_true, if_false]) = self.as_op(left, Op::Select) {
            return self.through_select(predicate, left, constant, [condition, if_true, if_false]);
        }
        let [first, second] = self.as_op(left, op).filter(|_| self.has_one_use(left))?;
        let is_signed_difference = predicate.is_signed() && self.flags(left).contains(Flags::NSW);
        match (op, self.bits(second)) {
            (Op::Sub | Op::Xor, None) if constant == 0 && (is_equality || op == Op::Sub && is_signed_difference) => {
                Some(self.icmp(predicate, first, second))
            }
            (Op::Xor, Some(mask)) if is_equality => Some(self.icmp_constant(predicate, first, constant ^ mask)),
            (Op::Add, Some(step)) if self.keeps_order(predicate, left) => {
                let moved = constant.wrapping_sub(step) & low_bits(width);
                let signed = |bits: u64| i128::from(sign_extend(bits, width));
                let fits = if predicate.is_signed() {
                    signed(constant) - signed(step) == signed(moved)
                } else {
                    constant >= step
                };
                (is_equality || fits).then(|| self.icmp_constant(predicate, first, moved))
            }
            (Op::SRem, Some(divisor)) if is_equality && constant == 0 && divisor.is_power_of_two() => {
                let low = self.binary_constant(Op::And, first, divisor - 1);
                Some(self.icmp_constant(predicate, low, 0))
            }
            (Op::LShr, Some(amount)) if is_equality && constant == 0 && amount < width.into() => {
                let test = if predicate == IntPredicate::Eq { IntPredicate::Ult } else { IntPredicate::Uge };
                Some(self.icmp_constant(test, first, 1 << amount))
            }
            _ => None,
        }
    }

    /// A test of a choice with a constant arm becomes logic, as when an optional value is unwrapped.
    fn through_select(
        &mut self,
        predicate: IntPredicate,
        select: Value,
        constant: u64,
        operands: [Value; 3],
    ) -> Option<Value> {
        let [condition, if_true, if_false] = operands;
        let constant = self.constant_like(select, constant);
        let known = [if_true, if_false].map(|arm| self.decide(predicate, arm, constant));
        (known.iter().all(Option::is_some) || known.iter().any(Option::is_some) && self.has_one_use(select)).then(
            || {
                let [if_true, if_false] = [if_true, if_false].map(|arm| self.icmp(predicate, arm, constant));
                self.select(condition, if_true, if_false)
            },
        )
    }

    fn addresses(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        if is_equality(predicate) && self.bits(right) == Some(0) && self.is_never_null(left) {
            return Some(self.boolean(predicate == IntPredicate::Ne));
        }
        let is_inside = |address: Value, other: Value| {
            self.flags(address).contains(Flags::INBOUNDS)
                || self.as_op(other, Op::PtrAdd).is_some_and(|[base, _]| base == address)
        };
        let predicate = match predicate {
            _ if is_equality(predicate) => predicate,
            _ if predicate.is_signed() || !is_inside(left, right) || !is_inside(right, left) => return None,
            _ => IntPredicate::ALL[predicate as usize + 4],
        };
        let [first, second] = self.offsets_from_one_base(left, right)?;
        // Offsets that vary may not be needed otherwise, and would stay alive for this.
        let are_constant = self.bits(first).and(self.bits(second)).is_some();
        (are_constant || self.has_one_use(left) || self.has_one_use(right)).then(|| self.icmp(predicate, first, second))
    }

    /// The offsets of two addresses that are at most one step from the same base.
    pub(super) fn offsets_from_one_base(&mut self, first: Value, second: Value) -> Option<[Value; 2]> {
        match (self.as_op(first, Op::PtrAdd), self.as_op(second, Op::PtrAdd)) {
            (Some([base, offset]), _) if base == second => Some([offset, self.constant_like(offset, 0)]),
            (_, Some([base, offset])) if base == first => Some([self.constant_like(offset, 0), offset]),
            (Some([base, one]), Some([same, other])) if base == same => Some([one, other]),
            _ => None,
        }
    }

    /// Whether a generic address is that of a variable. In the other spaces, one may well lie at 0.
    fn is_never_null(&self, mut address: Value) -> bool {
        if self.ty(address) != Type::PTR {
            return false;
        }
        for _ in 0..MOST_STEPS {
            address = match self.function.op(address) {
                Op::Alloca(..) => return true,
                Op::Global(id) => return self.module[id].linkage != Linkage::ExternWeak,
                Op::AddrSpaceCast => self.function.operand(address, 0),
                Op::PtrAdd if self.flags(address).contains(Flags::INBOUNDS) => self.function.operand(address, 0),
                _ => break,
            };
        }
        false
    }
}
