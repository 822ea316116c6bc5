//! What the rules have in common: what they know, how they match, and which of them sees which instruction.
//!
//! A rule gives a value that is no dearer on a GPU than the instruction, counting the operands that have no other use.
//! What it builds goes through all the folds and rules again. The builder has already moved constants to the right.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

use cranelift_entity::EntityRef;
use warpwave_ir::{Flags, Inst, IntPredicate, Op, Value};
use warpwave_lower::{Builder, Rules, Target};

use super::facts::Facts;
use super::float_constants::FloatMode;
use super::range::{Range, has_range};
use crate::Context;

/// How many instructions the rules look at on behalf of one old instruction.
const FUEL: u32 = 32;

pub(super) struct Knowledge<'a> {
    pub target: &'a dyn Target,
    pub facts: RefCell<Facts>,
    /// How often each value is used. It only steers the rules, so it need not be exact.
    uses: RefCell<Vec<u32>>,
    fuel: Cell<u32>,
    pub float_mode: FloatMode,
}

impl<'a> Knowledge<'a> {
    pub fn new(context: Context<'a>, uses: Vec<u32>) -> Self {
        Self {
            target: context.target,
            facts: RefCell::new(Facts::new(uses.len())),
            uses: RefCell::new(uses),
            fuel: Cell::new(FUEL),
            float_mode: FloatMode::of(&context.module.function_attributes(context.id).function),
        }
    }

    #[inline]
    pub fn refuel(&self) {
        self.fuel.set(FUEL);
    }

    pub fn move_uses(&self, old: Value, new: Value) {
        let mut uses = self.uses.borrow_mut();
        if new.index() >= uses.len() {
            uses.resize(new.index() + 64, 0);
        }
        uses[new.index()] = uses[new.index()].saturating_add(uses[old.index()]);
    }
}

impl Rules for Knowledge<'_> {
    fn improve(&self, builder: &mut Builder, inst: &mut Inst, operands: &[Value]) -> Option<Value> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        Combiner { builder, knowledge: self }.improve(inst, operands)
    }
}

/// A builder that knows more.
pub(super) struct Combiner<'a, 'b> {
    builder: &'a mut Builder<'b>,
    pub knowledge: &'a Knowledge<'a>,
}

impl<'b> Deref for Combiner<'_, 'b> {
    type Target = Builder<'b>;

    fn deref(&self) -> &Builder<'b> {
        self.builder
    }
}

impl<'b> DerefMut for Combiner<'_, 'b> {
    fn deref_mut(&mut self) -> &mut Builder<'b> {
        self.builder
    }
}

impl Combiner<'_, '_> {
    fn improve(&mut self, inst: &mut Inst, operands: &[Value]) -> Option<Value> {
        match (inst.op, operands) {
            (Op::PtrAdd | Op::Call(_), _) => None,
            (op, &[left, right]) if op.is_int_binary() => {
                has_range(inst.ty).then(|| self.integer(inst, left, right))?
            }
            (op, &[left, right]) if op.is_float_binary() => self.float_binary(inst, left, right),
            (op, &[value]) if op.is_cast() => self.conversion(inst, value),
            (Op::ICmp(predicate), &[left, right]) if inst.ty.is_scalar() => self.comparison(predicate, left, right),
            (Op::FCmp(predicate), &[left, right]) => self.float_comparison(inst, predicate, left, right),
            (Op::Select, &[condition, if_true, if_false]) => self.choice(inst, condition, if_true, if_false),
            (Op::Intrinsic(intrinsic), _) => self.intrinsic_call(inst, intrinsic, operands),
            (Op::ExtractValue, [aggregate, path @ ..]) => self.member(inst, *aggregate, path),
            (Op::ExtractElement, &[vector, index]) => self.lane(inst, vector, index),
            (Op::Freeze, &[value]) => self.frozen(value),
            _ => None,
        }
    }

    fn integer(&mut self, inst: &mut Inst, left: Value, right: Value) -> Option<Value> {
        if self.function.op(left) == Op::Poison || self.function.op(right) == Op::Poison {
            return Some(self.function.leaf(Op::Poison, inst.ty));
        }
        inst.flags |= self.proven_flags(inst, left, right);
        let inst = &*inst;
        match inst.op {
            Op::Add => self.sum(inst, left, right),
            Op::Sub => self.difference(inst, left, right),
            Op::Mul | Op::Shl => self.product(inst, left, right),
            Op::And | Op::Or | Op::Xor => self.bitwise(inst, left, right),
            _ => self.quotient(inst, left, right),
        }
        .or_else(|| self.over_constant_select(inst, left, Some(right)))
        .or_else(|| self.before_extension(inst, left, right))
    }

    /// The flags that the operands' ranges and bits vouch for, given those that the instruction has.
    pub fn proven_flags(&mut self, inst: &Inst, left: Value, right: Value) -> Flags {
        const BOTH: Flags = Flags::NSW.union(Flags::NUW);
        let (width, mut flags) = (inst.ty.width(), Flags::empty());
        match inst.op {
            Op::Or if width > 1 && !inst.flags.contains(Flags::DISJOINT) => {
                flags.set(Flags::DISJOINT, self.known_bits(left).max & self.known_bits(right).max == 0);
            }
            Op::Add | Op::Sub | Op::Mul | Op::Shl if !inst.flags.contains(BOTH) => {
                let (left, right) = (self.range(left), self.range(right));
                let Some(exact) = Range::exact(inst.op, left, right) else { return flags };
                let is_bounded = exact.max >> width == 0 || inst.flags.contains(Flags::NSW);
                flags.set(Flags::NSW, exact.fits(width));
                flags.set(Flags::NUW, left.min >= 0 && right.min >= 0 && exact.min >= 0 && is_bounded);
            }
            _ => {}
        }
        flags
    }

    #[inline]
    pub fn range(&mut self, value: Value) -> Range {
        self.knowledge.facts.borrow_mut().range(self.builder, value)
    }

    pub fn is_non_negative(&mut self, value: Value) -> bool {
        has_range(self.ty(value)) && self.range(value).min >= 0
    }

    pub fn decide(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        self.knowledge.facts.borrow_mut().decide(self.builder, predicate, left, right)
    }

    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.knowledge.uses.borrow().get(value.index()).is_none_or(|&uses| uses <= 1)
    }

    #[inline]
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.function.const_bits(value)
    }

    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.function[value].flags
    }

    /// The operands of `value`, if it is `op`.
    #[inline]
    pub fn as_op<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        (self.function.op(value) == op).then(|| self.function.operands(value).try_into().ok())?
    }

    /// What `value` applies the commutative `op` to besides `operand`.
    #[inline]
    pub fn partner(&self, value: Value, op: Op, operand: Value) -> Option<Value> {
        let [left, right] = self.as_op(value, op)?;
        if left == operand { Some(right) } else { (right == operand).then_some(left) }
    }

    /// The operand that two instructions with the commutative `op` share, and the other one of each.
    pub fn shared_operand(&self, first: Value, second: Value, op: Op) -> Option<[Value; 3]> {
        let [a, b] = self.as_op(first, op)?;
        [(a, b), (b, a)].into_iter().find_map(|(shared, own)| Some([shared, own, self.partner(second, op, shared)?]))
    }

    pub fn flagged(&mut self, op: Op, flags: Flags, left: Value, right: Value) -> Value {
        let inst = Inst::new(op, self.ty(left)).with_flags(flags);
        self.emit(inst, &[left, right])
    }
}
