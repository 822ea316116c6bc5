//! Numbers of twice the precision, as the unevaluated sum of two floats.

use std::ops::{Add, Mul, Neg};

use warpwave_ir::{FloatPredicate, Intrinsic, Op, Type};

use crate::expand::Term;

/// A constant as the nearest `f64`, and what that falls short by.
pub type Precise = [f64; 2];

#[derive(Clone, Copy)]
pub struct Pair<'e, 'f> {
    pub high: Term<'e, 'f>,
    pub low: Term<'e, 'f>,
}

impl<'e, 'f> Term<'e, 'f> {
    pub fn is_single(self) -> bool {
        self.ty() == Type::F32
    }

    /// The first for a `float`, and the second for a `double`.
    pub fn pick<T>(self, single: T, double: T) -> T {
        if self.is_single() { single } else { double }
    }

    /// The nearest number of this float's type.
    pub fn number(self, number: f64) -> Self {
        self.constant(self.pick((number as f32).to_bits().into(), number.to_bits()))
    }

    pub fn precise(self, [high, low]: Precise) -> Pair<'e, 'f> {
        let kept = self.pick(f64::from(high as f32), high);
        Pair { high: self.number(kept), low: self.number(high - kept + low) }
    }

    pub fn fma(self, factor: Self, addend: Self) -> Self {
        self.call(Intrinsic::Fma, &[factor, addend])
    }

    /// A product that is rounded, even where multiplications may fuse.
    pub fn times(self, factor: Self) -> Self {
        self.fma(factor, self.number(-0.0))
    }

    pub fn reciprocal(self) -> Self {
        self.number(1.0).binary(Op::FDiv, self)
    }

    pub fn is(self, predicate: FloatPredicate, number: f64) -> Self {
        self.fcmp(predicate, self.number(number))
    }

    /// By Horner's rule. The coefficients start with that of the lowest power.
    pub fn polynomial(self, coefficients: impl DoubleEndedIterator<Item = f64>) -> Self {
        let terms = coefficients.rev().map(|coefficient| self.number(coefficient));
        terms.reduce(|sum, term| sum.fma(self, term)).unwrap_or(self.number(0.0))
    }

    /// Two to the power of an `i32` that gives a normal number.
    pub fn two_to(self, exponent: Self) -> Self {
        let format = self.format();
        ((exponent + format.bias).resize(format.integer()) << format.fraction).reinterpret(self.ty())
    }

    pub fn exactly(self) -> Pair<'e, 'f> {
        Pair { high: self, low: self.number(-0.0) }
    }

    pub fn exact_product(self, factor: Self) -> Pair<'e, 'f> {
        let high = self.times(factor);
        Pair { high, low: self.fma(factor, -high) }
    }

    /// Knuth's two-sum.
    pub fn exact_sum(self, other: Self) -> Pair<'e, 'f> {
        let high = self + other;
        let taken = high - self;
        Pair { high, low: (self - (high - taken)) + (other - taken) }
    }

    /// As `exact_sum`, for a number that is no larger than this one, unless this is zero.
    pub fn exact_sum_with_less(self, less: Self) -> Pair<'e, 'f> {
        let high = self + less;
        Pair { high, low: less - (high - self) }
    }
}

impl<'e, 'f> Pair<'e, 'f> {
    pub fn rounded(self) -> Term<'e, 'f> {
        self.high + self.low
    }

    /// Leaves the low part no more than the rounding error of the high one.
    pub fn normalized(self) -> Self {
        self.high.exact_sum_with_less(self.low)
    }

    pub fn plus_low(self, small: Term<'e, 'f>) -> Self {
        Self { low: self.low + small, ..self }
    }

    pub fn map(self, change: impl Fn(Term<'e, 'f>) -> Term<'e, 'f>) -> Self {
        Self { high: change(self.high), low: change(self.low) }
    }

    /// This where the condition holds, and the other where not.
    pub fn or_else(self, condition: Term<'e, 'f>, other: Self) -> Self {
        Self { high: condition.select(self.high, other.high), low: condition.select(self.low, other.low) }
    }

    /// The divisor must be normalised, and its reciprocal a normal number.
    pub fn over(self, divisor: Self) -> Self {
        let reciprocal = divisor.high.reciprocal();
        let high = self.high.times(reciprocal);
        let remainder = (-high).fma(divisor.low, (-high).fma(divisor.high, self.high) + self.low);
        Self { high, low: remainder * reciprocal }
    }
}

impl Add for Pair<'_, '_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.high.exact_sum(other.high).plus_low(self.low + other.low)
    }
}

impl Mul for Pair<'_, '_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = self.high.exact_product(other.high);
        Self { low: self.high.fma(other.low, self.low.fma(other.high, product.low)), ..product }
    }
}

impl Neg for Pair<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|part| -part)
    }
}
