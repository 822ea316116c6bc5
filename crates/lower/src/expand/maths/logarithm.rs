//! Logarithms, and powers by way of them.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_E};

use warpwave_ir::FloatPredicate::{Oeq, Olt};
use warpwave_ir::{Intrinsic, Op, Type};

use super::exponential::{PRECISE_LN_2, exp_of_pair};
use super::pair::{Pair, Precise};
use crate::expand::Term;

const PRECISE_LOG2_E: Precise = [LOG2_E, 2.0355273740931033e-17];
const PRECISE_LOG10_E: Precise = [LOG10_E, 1.098319650216765e-17];
const TWO_THIRDS: Precise = [2.0 / 3.0, 3.700743415417188e-17];

/// Of a finite number above zero. A power needs some ten bits more than a logarithm does.
fn natural<'e, 'f>(x: Term<'e, 'f>, is_for_power: bool) -> Pair<'e, 'f> {
    let (format, one) = (x.format(), x.number(1.0));
    let is_subnormal = x.fcmp(Olt, x.power_of_two(1 - format.bias));
    let bits = is_subnormal.select(x * x.power_of_two(format.fraction as i32), x).bits();
    let power = (bits - x.number(FRAC_1_SQRT_2).bits()).ashr(format.fraction);
    let near_one = (bits - (power << format.fraction)).reinterpret(x.ty());
    let power = power.resize(Type::I32) - is_subnormal.select(x.cx.int(Type::I32, format.fraction), 0);

    // The logarithm of `(1 + s) / (1 - s)` is twice the sum of `s^n / n` over the odd `n`.
    let s = (near_one - one).exactly().over(one.exact_sum(near_one));
    let (twice, square) = (s.map(|part| part + part), s.high * s.high);
    let series = |first: u32| square.polynomial((first..=x.pick(5, 11)).map(|term| 2.0 / f64::from(2 * term + 1)));
    let fraction = if is_for_power {
        let cube = s * s * s;
        (twice + cube * x.precise(TWO_THIRDS)).plus_low(cube.high * square * series(2))
    } else {
        twice.plus_low(s.high * square * series(1))
    };
    (power.cast(Op::SiToFp, x.ty()).exactly() * x.precise(PRECISE_LN_2) + fraction).normalized()
}

/// The logarithm of any number, given that of an ordinary one.
fn with_special_cases<'e, 'f>(x: Term<'e, 'f>, ordinary: Term<'e, 'f>) -> Term<'e, 'f> {
    let unless_zero = x.is(Olt, 0.0).select(x.nan(), x.is(Olt, f64::INFINITY).select(ordinary, x + x));
    x.is(Oeq, 0.0).select(x.number(f64::NEG_INFINITY), unless_zero)
}

pub fn log<'e, 'f>(function: Intrinsic, x: Term<'e, 'f>) -> Term<'e, 'f> {
    let natural = natural(x, false);
    let ordinary = match function {
        Intrinsic::Log2 => (natural * x.precise(PRECISE_LOG2_E)).rounded(),
        Intrinsic::Log10 => (natural * x.precise(PRECISE_LOG10_E)).rounded(),
        _ => natural.high,
    };
    with_special_cases(x, ordinary)
}

pub fn pow<'e, 'f>(x: Term<'e, 'f>, y: Term<'e, 'f>) -> Term<'e, 'f> {
    let (size, natural) = (x.abs(), natural(x.abs(), true));
    let magnitude = exp_of_pair(Pair { high: with_special_cases(size, natural.high), ..natural } * y.exactly());
    let is_one = size.is(Oeq, 1.0) & !y.is_nan();
    x.power_from(y, is_one.select(size, magnitude))
}
