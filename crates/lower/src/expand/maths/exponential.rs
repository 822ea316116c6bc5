//! The exponential and the hyperbolic functions.

use std::f64::consts::{LN_2, LN_10, LOG2_10, LOG2_E};

use warpwave_ir::FloatPredicate::{Ogt, Olt};
use warpwave_ir::{Intrinsic, Op, Type};

use super::factorial;
use super::pair::{Pair, Precise};
use crate::expand::Term;

pub const PRECISE_LN_2: Precise = [LN_2, 2.3190468138462996e-17];
const PRECISE_LN_10: Precise = [LN_10, -2.1707562233822494e-16];

/// Beyond this power of two, results are zero or infinite.
fn farthest_power(x: Term) -> f64 {
    x.pick(160.0, 1100.0)
}

/// A NaN stays one.
fn clamp<'e, 'f>(x: Term<'e, 'f>, limit: f64) -> Term<'e, 'f> {
    x.abs().is(Ogt, limit).select(x.number(limit).copysign(x), x)
}

/// The exponential as a number near 1, and the power of two to multiply it by.
fn split_exponential<'e, 'f>(x: Pair<'e, 'f>) -> (Pair<'e, 'f>, Term<'e, 'f>) {
    let (one, ln_2) = (x.high.number(1.0), x.high.precise(PRECISE_LN_2));
    let power = (x.high * x.high.number(LOG2_E)).call(Intrinsic::Rint, &[]);
    // The first of these is exact.
    let rest = (-power).fma(ln_2.high, x.high).exact_sum((-power).fma(ln_2.low, x.low));
    let series = rest.high.polynomial((2..=one.pick(8, 14)).map(|power| factorial(power).recip()));
    let tail = (rest.high * rest.high).fma(series, rest.low.fma(rest.high, rest.low));
    (one.exact_sum_with_less(rest.high).plus_low(tail), power.cast(Op::FpToSi, Type::I32))
}

/// In two steps, so that each factor is a normal number and only the second rounds.
fn scale<'e, 'f>(x: Term<'e, 'f>, power: Term<'e, 'f>) -> Term<'e, 'f> {
    let half = power.ashr(1);
    (x * x.two_to(half)).times(x.two_to(power - half))
}

/// The low part counts only while the high one is in range.
pub fn exp_of_pair<'e, 'f>(x: Pair<'e, 'f>) -> Term<'e, 'f> {
    let limit = farthest_power(x.high) * LN_2;
    let low = x.high.abs().is(Ogt, limit).select(x.high.number(0.0), x.low);
    let (near_one, power) = split_exponential(Pair { high: clamp(x.high, limit), low });
    scale(near_one.rounded(), power)
}

pub fn exp<'e, 'f>(function: Intrinsic, x: Term<'e, 'f>) -> Term<'e, 'f> {
    let (log2_of_base, ln_of_base) = match function {
        Intrinsic::Exp2 => (1.0, Some(PRECISE_LN_2)),
        Intrinsic::Exp10 => (LOG2_10, Some(PRECISE_LN_10)),
        _ => (LOG2_E, None),
    };
    let x = clamp(x, farthest_power(x) / log2_of_base);
    let (near_one, power) = split_exponential(ln_of_base.map_or(x.exactly(), |ln| x.exactly() * x.precise(ln)));
    scale(near_one.rounded(), power)
}

pub fn hyperbolic<'e, 'f>(function: Intrinsic, x: Term<'e, 'f>) -> Term<'e, 'f> {
    let (size, digits) = (x.abs(), x.format().fraction);
    let (rising, power) = split_exponential(clamp(size, farthest_power(x) * LN_2).exactly());
    let rising = rising.normalized();
    // In the scale of the rising exponential, where it soon counts for nothing.
    let fading = x.two_to(power.umin(digits) * -2);
    let falling = x.number(1.0).exactly().over(rising).map(|part| part * fading);
    let odd = match function {
        Intrinsic::Cosh => return scale((rising + falling).rounded(), power - 1),
        Intrinsic::Sinh => scale((rising + -falling).rounded(), power - 1),
        _ => (rising + -falling).normalized().over((rising + falling).normalized()).rounded(),
    };
    size.is(Olt, 0.5f64.powi(digits as i32 / 2 + 2)).select(x, odd.copysign(x))
}
