//! Arithmetic on integers that fill several equally wide limbs, the lowest first: wide integers in `i64` limbs, and
//! an `i64` that the target wants halved.

use smallvec::smallvec;
use warpwave_ir::{IntPredicate, Intrinsic, Op, Result, Type, Value};

use super::{Splitter, Values};

impl Splitter<'_> {
    pub(super) fn on_limbs(&mut self, op: Op, operands: &[Values]) -> Result<Values> {
        let left = &operands[0][..];
        let right = operands.get(1).map_or(&[][..], |right| right);
        Ok(match op {
            Op::And | Op::Or | Op::Xor => left.iter().zip(right).map(|(&x, &y)| self.b.binary(op, x, y)).collect(),
            Op::Add | Op::Sub => self.carry_chain(op, left, right),
            Op::Mul => self.multiply(left, right)?,
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, left, right[0]),
            Op::ICmp(predicate) => smallvec![self.compare(predicate, left, right)],
            Op::Intrinsic(Intrinsic::SMin) => self.extreme(IntPredicate::Slt, left, right),
            Op::Intrinsic(Intrinsic::SMax) => self.extreme(IntPredicate::Sgt, left, right),
            Op::Intrinsic(Intrinsic::UMin) => self.extreme(IntPredicate::Ult, left, right),
            Op::Intrinsic(Intrinsic::UMax) => self.extreme(IntPredicate::Ugt, left, right),
            Op::Intrinsic(Intrinsic::Abs) => {
                let sign = self.limb_above(left[left.len() - 1], true);
                let flipped: Values = left.iter().map(|&limb| self.b.xor(limb, sign)).collect();
                self.carry_chain(Op::Sub, &flipped, &Values::from_elem(sign, left.len()))
            }
            Op::Intrinsic(kind @ (Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz)) => self.count(kind, left)?,
            Op::Intrinsic(Intrinsic::ByteSwap | Intrinsic::BitReverse) => {
                left.iter().rev().map(|&limb| self.apply_like(op, &[limb])).collect::<Result<_>>()?
            }
            _ => {
                let width = (left.len() as u32 * self.b.ty(left[0]).width()).min(Type::MAX_INT_BITS);
                return Err(self.unsupported(op, Type::int(width), Type::VOID));
            }
        })
    }

    /// The limb that extends a number whose highest limb is `top`.
    pub(super) fn limb_above(&mut self, top: Value, signed: bool) -> Value {
        if !signed {
            return self.b.constant_like(top, 0);
        }
        let top = self.zero_if_undefined(top);
        self.shift_by(Op::AShr, top, self.b.ty(top).width() - 1)
    }

    /// Adds or subtracts.
    fn carry_chain(&mut self, op: Op, left: &[Value], right: &[Value]) -> Values {
        let wraps = if op == Op::Add { IntPredicate::Ult } else { IntPredicate::Ugt };
        let mut carry = self.b.constant_like(left[0], 0);
        let mut result = Values::new();
        for (&x, &y) in left.iter().zip(right) {
            let partial = self.b.binary(op, x, y);
            let limb = self.b.binary(op, partial, carry);
            result.push(limb);
            if result.len() < left.len() {
                let (first, second) = (self.b.icmp(wraps, partial, x), self.b.icmp(wraps, limb, partial));
                let wrapped = self.b.or(first, second);
                carry = self.b.cast(Op::ZExt, wrapped, self.b.ty(x));
            }
        }
        result
    }

    /// Long multiplication: each limb of `right` adds a row of low products, and one limb further a row of high ones.
    fn multiply(&mut self, left: &[Value], right: &[Value]) -> Result<Values> {
        let mut product = Values::from_elem(self.b.constant_like(left[0], 0), left.len());
        for (row, &factor) in right.iter().enumerate() {
            for (start, op) in [(row, Op::Mul), (row + 1, Op::Intrinsic(Intrinsic::UMulHigh))] {
                if start < left.len() && self.b.function.const_bits(factor) != Some(0) {
                    let terms = left[..left.len() - start].iter().map(|&limb| self.apply_like(op, &[limb, factor]));
                    let terms = terms.collect::<Result<Values>>()?;
                    let sum = self.carry_chain(Op::Add, &product[start..], &terms);
                    product[start..].copy_from_slice(&sum);
                }
            }
            self.check_growth()?;
        }
        Ok(product)
    }

    /// Moves whole limbs, by one row of selects for each high bit of the amount, and then bits between neighbours.
    fn shift(&mut self, op: Op, limbs: &[Value], amount: Value) -> Values {
        let (count, width) = (limbs.len(), self.b.ty(limbs[0]).width());
        let fill = self.limb_above(limbs[count - 1], op == Op::AShr);
        // In this order, bits always move towards the first limb.
        let mut limbs: Values = limbs.iter().map(|&limb| self.zero_if_undefined(limb)).collect();
        if op == Op::Shl {
            limbs.reverse();
        }
        let amount = self.b.resize(amount, Type::I32, false);
        for step in 0..count.next_power_of_two().ilog2() {
            let moves = self.test_bit(amount, width.ilog2() + step);
            for index in 0..count {
                let further = limbs.get(index + (1 << step)).copied().unwrap_or(fill);
                limbs[index] = self.b.select(moves, further, limbs[index]);
            }
        }
        let bits = self.b.binary_constant(Op::And, amount, (width - 1).into());
        let (forth, back) = if op == Op::Shl { (Op::Shl, Op::LShr) } else { (Op::LShr, Op::Shl) };
        let distance = self.b.resize(bits, self.b.ty(fill), false);
        for index in 0..count - 1 {
            let (kept, entering) =
                (self.b.binary(forth, limbs[index], distance), self.shift_rest(back, limbs[index + 1], bits));
            limbs[index] = self.b.or(kept, entering);
        }
        limbs[count - 1] = self.b.binary(op, limbs[count - 1], distance);
        if op == Op::Shl {
            limbs.reverse();
        }
        limbs
    }

    /// Shifts by the limb's width less `bits`, which may be zero.
    fn shift_rest(&mut self, op: Op, limb: Value, bits: Value) -> Value {
        let ty = self.b.ty(limb);
        match self.b.function.const_bits(bits) {
            Some(0) => self.b.constant(ty, 0),
            Some(bits) => self.shift_by(op, limb, ty.width() - bits as u32),
            None => {
                let (once, rest) =
                    (self.shift_by(op, limb, 1), self.b.binary_constant(Op::Xor, bits, (ty.width() - 1).into()));
                let rest = self.b.resize(rest, ty, false);
                self.b.binary(op, once, rest)
            }
        }
    }

    fn compare(&mut self, predicate: IntPredicate, left: &[Value], right: &[Value]) -> Value {
        use IntPredicate::*;
        let strict = match predicate {
            Eq | Ne => {
                let zero = self.b.constant_like(left[0], 0);
                let differences = left.iter().zip(right).fold(zero, |differences, (&x, &y)| {
                    let difference = self.b.xor(x, y);
                    self.b.or(differences, difference)
                });
                return self.b.icmp(predicate, differences, zero);
            }
            Uge | Ule | Sge | Sle => predicate.inverse().swapped(),
            _ => predicate,
        };
        let mut holds = self.b.icmp(predicate.unsigned(), left[0], right[0]);
        for index in 1..left.len() {
            let test = if index + 1 == left.len() { strict } else { strict.unsigned() };
            let (decided, tied) =
                (self.b.icmp(test, left[index], right[index]), self.b.icmp(Eq, left[index], right[index]));
            let below = self.b.and(tied, holds);
            holds = self.b.or(decided, below);
        }
        holds
    }

    fn extreme(&mut self, predicate: IntPredicate, left: &[Value], right: &[Value]) -> Values {
        let is_left = self.compare(predicate, left, right);
        left.iter().zip(right).map(|(&x, &y)| self.b.select(is_left, x, y)).collect()
    }

    /// Counts bits in `i32`. Zeros are counted from the far end, starting anew at each limb that has a one.
    fn count(&mut self, kind: Intrinsic, limbs: &[Value]) -> Result<Values> {
        let (ty, zero_is_poison) = (self.b.ty(limbs[0]), self.b.boolean(false));
        let mut total = None;
        for index in 0..limbs.len() {
            let limb = limbs[if kind == Intrinsic::Cttz { limbs.len() - 1 - index } else { index }];
            let operands = &[limb, zero_is_poison][..if kind == Intrinsic::Ctpop { 1 } else { 2 }];
            let count = self.apply_like(Op::Intrinsic(kind), operands)?;
            let count = self.b.resize(count, Type::I32, false);
            total = Some(match total {
                None => count,
                Some(total) if kind == Intrinsic::Ctpop => self.b.add(total, count),
                Some(total) => {
                    let is_zero = self.b.icmp_constant(IntPredicate::Eq, limb, 0);
                    let continued = self.b.binary_constant(Op::Add, total, ty.width().into());
                    self.b.select(is_zero, continued, count)
                }
            });
        }
        let mut result = Values::from_elem(self.b.constant(ty, 0), limbs.len());
        result[0] = total.map_or(result[0], |total| self.b.resize(total, ty, false));
        Ok(result)
    }
}
