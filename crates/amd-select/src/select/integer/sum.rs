//! Sums and differences, with the carries, products and shifts that their instructions take in.

use cranelift_entity::EntityRef;
use warpwave_amd_mir::Operand;
use warpwave_ir::{IntPredicate, Op, Result, Value};

use super::wide::{Carry, Pair, ZEROS};
use super::words::Alu;
use crate::select::Selector;

/// How many users of a sum are searched for a test of its carry.
const SEARCHED_USERS: usize = 4;

impl Selector<'_> {
    /// `Add` or `Sub` of 32 or 64 bits.
    pub(super) fn sum(&mut self, value: Value, op: Alu, left: Value, right: Value) -> Result<Pair> {
        let dwords = usize::from(self.dwords(self.function.ty(value)));
        let orders = &[(left, right), (right, left)][..if op == Alu::Add { 2 } else { 1 }];
        for &(other, extended) in orders {
            if let Some(sum) = self.sum_with_carry(value, op, other, extended)? {
                return Ok(sum);
            }
        }
        let (a, b) = (self.pair(left)?, self.pair(right)?);
        let is_vector = self.any_vector(&a) || self.any_vector(&b);
        if is_vector && let Some(test) = self.carry_test(value, op, left, right) {
            let (sum, carry) = self.carry_chain(op, &a[..dwords], &b[..dwords], Carry::None);
            return Ok(self.with_carry_out(sum, Some(test), carry));
        }
        if dwords == 1 {
            return Ok([self.alu(op, a[0], b[0]), Operand::None]);
        }
        if op == Alu::Sub {
            return Ok(self.subtract_wide(a, b));
        }
        for (base, term) in [(a, right), (b, left)].into_iter().filter(|_| is_vector) {
            if let Some(sum) = self.add_scaled(base, term)? {
                return Ok(sum);
            }
        }
        Ok(self.add_wide(a, b))
    }

    /// Adds a 64-bit product or shifted value, as a part of making it.
    fn add_scaled(&mut self, base: Pair, term: Value) -> Result<Option<Pair>> {
        let (function, made) = (self.function, self.words(term)?);
        if self.flow.block_of(term) != self.block || !self.any_vector(&made) {
            return Ok(None);
        }
        Ok(match (function.op(term), function.operands(term)) {
            (Op::Mul, &[a, b]) => {
                let (a, b) = (self.pair(a)?, self.pair(b)?);
                let is_one_step = [a, b].iter().all(|pair| pair[1] == Operand::ZERO)
                    || [a, b].iter().all(|&pair| self.facts.is_sign_extended(pair));
                (is_one_step || self.is_foldable(term)).then(|| self.multiply_wide(a, b, base))
            }
            (Op::Shl, &[offset, by]) if let Some(by @ ..32) = function.const_bits(by) => {
                let offset = self.pair(offset)?;
                self.add_shifted(base, offset, by as u32)
            }
            _ => None,
        })
    }

    /// `other` plus or minus an extended condition, which goes in as a carry.
    fn sum_with_carry(&mut self, value: Value, outer: Alu, other: Value, extended: Value) -> Result<Option<Pair>> {
        let Some((condition, is_negative)) = self.extended_condition(extended) else { return Ok(None) };
        let (function, dwords) = (self.function, usize::from(self.dwords(self.function.ty(value))));
        let (op, same) = if (outer == Alu::Add) != is_negative { (Alu::Add, Op::Add) } else { (Alu::Sub, Op::Sub) };
        let (mut a, mut b, mut carry_out) = (self.pair(other)?, ZEROS, None);
        if let &[left, right] = function.operands(other)
            && function.op(other) == same
            && self.flow.block_of(other) == self.block
        {
            carry_out = self.chained_carry(value, op, other).filter(|_| op == outer);
            if carry_out.is_some() || self.is_foldable(other) {
                (a, b) = (self.pair(left)?, self.pair(right)?);
            }
        }
        let carry = if !self.banks.is_scalar(extended) || self.any_vector(&a) || self.any_vector(&b) {
            Carry::Mask(self.operand(condition)?)
        } else if self.test_in_scc(condition)? {
            return Ok(None);
        } else {
            Carry::Scc
        };
        let (sum, carry) = self.carry_chain(op, &a[..dwords], &b[..dwords], carry);
        Ok(Some(self.with_carry_out(sum, carry_out, carry)))
    }

    /// Gives a later test its mask, and the sum its words.
    fn with_carry_out(&mut self, sum: Operand, test: Option<Value>, carry: Carry) -> Pair {
        if let (Some(test), Carry::Mask(mask)) = (test, carry)
            && !self.banks.is_scalar(test)
            && self.words[test.index()][0].is_none()
        {
            self.bind(test, mask);
        }
        [sum.word(0), if sum.dwords() == 2 { sum.word(1) } else { Operand::None }]
    }

    /// The comparison in this block that tells whether a sum has wrapped.
    fn carry_test(&self, sum: Value, op: Alu, left: Value, right: Value) -> Option<Value> {
        self.flow.users(sum).iter().take(SEARCHED_USERS).copied().find(|&user| {
            let is_test = match (self.function.op(user), self.function.operands(user)) {
                (Op::ICmp(IntPredicate::Ult), &[a, b]) => op == Alu::Add && a == sum && (b == left || b == right),
                (Op::ICmp(IntPredicate::Ugt), &[a, b]) => op == Alu::Sub && [a, b] == [sum, left],
                _ => false,
            };
            is_test && self.flow.block_of(user) == self.block
        })
    }

    /// The condition that either of two steps has wrapped: a partial sum, and the carry that `sum` adds to it.
    fn chained_carry(&self, sum: Value, op: Alu, partial: Value) -> Option<Value> {
        let function = self.function;
        let first = self.carry_test(partial, op, function.operand(partial, 0), function.operand(partial, 1))?;
        let second = self.carry_test(sum, op, partial, partial)?;
        let &[either] = self.flow.users(second) else { return None };
        let is_either = function.op(either) == Op::Or && function.operands(either).contains(&first);
        (is_either && first != second && self.flow.block_of(either) == self.block).then_some(either)
    }
}
