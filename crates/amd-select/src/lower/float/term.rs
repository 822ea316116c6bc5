//! The notation of the floating-point expansions: values with Rust's operators.

use std::cell::RefCell;
use std::ops;

use smallvec::SmallVec;
use warpwave_amd_isa::Opcode;
use warpwave_ir::{FloatPredicate, Intrinsic, Op, Type, Value};
use warpwave_lower::Builder;

use crate::lower::machine;
use crate::select::float::opcodes::{Family, LDEXP, MUL};

pub(super) type Shared<'t, 'f> = RefCell<&'t mut Builder<'f>>;

/// A value, with the means to build more. Its products are never fused with its sums.
#[derive(Clone, Copy)]
pub(super) struct Term<'t, 'f> {
    pub builder: &'t Shared<'t, 'f>,
    pub value: Value,
}

/// An operand: a term, or a number that takes another term's type.
pub(super) trait Like<T>: Copy {
    fn like(self, model: T) -> T;
}

impl<'t, 'f> Like<Term<'t, 'f>> for Term<'t, 'f> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'t, 'f> Like<Term<'t, 'f>> for f64 {
    fn like(self, model: Term<'t, 'f>) -> Term<'t, 'f> {
        model.constant(model.ty(), super::from_f64(self, model.ty()))
    }
}

impl<'t, 'f> Like<Term<'t, 'f>> for i32 {
    fn like(self, model: Term<'t, 'f>) -> Term<'t, 'f> {
        model.constant(model.ty(), self as u64)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $int:ident $float:ident,)*) => {$(
        impl<R: Like<Self>> ops::$name<R> for Term<'_, '_> {
            type Output = Self;

            fn $method(self, right: R) -> Self {
                self.op(if self.ty().is_float() { Op::$float } else { Op::$int }, self.ty(), &[right.like(self)])
            }
        }
    )*};
}

operators! {
    Add add Add FAdd, Sub sub Sub FSub,
    BitAnd bitand And And, BitOr bitor Or Or, BitXor bitxor Xor Xor, Shl shl Shl Shl, Shr shr LShr LShr,
}

impl<R: Like<Self>> ops::Mul<R> for Term<'_, '_> {
    type Output = Self;

    fn mul(self, right: R) -> Self {
        self.apply(MUL, &[right.like(self)])
    }
}

impl ops::Neg for Term<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty().is_float() { self.op(Op::FNeg, self.ty(), &[]) } else { self.number(0) - self }
    }
}

impl Term<'_, '_> {
    pub fn make(self, make: impl FnOnce(&mut Builder) -> Value) -> Self {
        Self { value: make(&mut self.builder.borrow_mut()), ..self }
    }

    pub fn ty(self) -> Type {
        self.builder.borrow().ty(self.value)
    }

    /// The first operand, if this is the given operation.
    pub fn undo(self, op: Op) -> Option<Self> {
        (self.inst().op == op).then(|| self.operand(0))
    }

    pub fn operand(self, index: usize) -> Self {
        self.make(|b| b.function.operand(self.value, index))
    }

    pub fn inst(self) -> warpwave_ir::Inst {
        self.builder.borrow().function[self.value]
    }

    /// The value of a floating-point constant.
    pub fn known(self) -> Option<f64> {
        self.builder.borrow().function.const_bits(self.value).map(|bits| super::to_f64(bits, self.ty()))
    }

    pub fn constant(self, ty: Type, bits: u64) -> Self {
        self.make(|b| b.constant(ty, bits))
    }

    /// A constant of this term's type.
    pub fn number(self, number: impl Like<Self>) -> Self {
        number.like(self)
    }

    /// An `i32` constant.
    pub fn int(self, number: i32) -> Self {
        self.constant(Type::I32, number as u64)
    }

    /// An instruction whose first operand is this term.
    pub fn op(self, op: Op, ty: Type, rest: &[Self]) -> Self {
        self.make(|b| b.op(op, ty, &self.and(rest)))
    }

    pub fn machine(self, opcode: Opcode, ty: Type, rest: &[Self]) -> Self {
        self.make(|b| machine(b, opcode, ty, &self.and(rest)))
    }

    fn and(self, rest: &[Self]) -> SmallVec<[Value; 4]> {
        [self].iter().chain(rest).map(|term| term.value).collect()
    }

    /// The family's instruction for this term's type. If there is none, selection refuses what this builds.
    pub fn apply_as(self, family: Family, result: Type, rest: &[Self]) -> Self {
        match family.of(self.ty()) {
            Some(opcode) => self.machine(opcode, result, rest),
            None => self.op(Op::Machine(u16::MAX), result, rest),
        }
    }

    pub fn apply(self, family: Family, rest: &[Self]) -> Self {
        self.apply_as(family, self.ty(), rest)
    }

    pub fn call(self, intrinsic: Intrinsic, rest: &[Self]) -> Self {
        self.op(Op::Intrinsic(intrinsic), self.ty(), rest)
    }

    pub fn cast(self, op: Op, to: Type) -> Self {
        self.make(|b| b.cast(op, self.value, to))
    }

    pub fn bits(self) -> Self {
        self.cast(Op::Bitcast, Type::int(self.ty().width()))
    }

    pub fn abs(self) -> Self {
        self.call(Intrinsic::FAbs, &[])
    }

    pub fn ashr(self, amount: i32) -> Self {
        self.op(Op::AShr, self.ty(), &[self.number(amount)])
    }

    pub fn fma(self, multiplier: impl Like<Self>, addend: impl Like<Self>) -> Self {
        self.call(Intrinsic::Fma, &[multiplier.like(self), addend.like(self)])
    }

    pub fn ldexp(self, exponent: Self) -> Self {
        self.apply(LDEXP, &[exponent])
    }

    pub fn compare(self, predicate: FloatPredicate, right: impl Like<Self>) -> Self {
        self.op(Op::FCmp(predicate), Type::I1, &[right.like(self)])
    }

    pub fn below(self, bound: f64) -> Self {
        self.compare(FloatPredicate::Olt, bound)
    }

    pub fn select(self, if_true: Self, if_false: impl Like<Self>) -> Self {
        self.op(Op::Select, if_true.ty(), &[if_true, if_false.like(if_true)])
    }

    /// The `i32` if this condition holds, and else zero.
    pub fn then(self, number: i32) -> Self {
        self.select(self.int(number), 0)
    }
}
