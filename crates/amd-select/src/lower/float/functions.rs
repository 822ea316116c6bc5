//! Exponentials, logarithms, sine and cosine of `half` and `float`, from the hardware's, which work in base two and in
//! turns and know no denormal `float`s.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use warpwave_ir::{Flags, FloatPredicate, Intrinsic, Op, Type};

use super::Leeway;
use super::term::Term;
use crate::select::float::opcodes::{COS, EXP2, LOG2, MED3, SIN};

pub(super) fn elementary<'t, 'f>(function: Intrinsic, x: Term<'t, 'f>, leeway: Leeway) -> Option<Term<'t, 'f>> {
    Some(match function {
        Intrinsic::Exp2 => exp2(x, leeway),
        Intrinsic::Exp => exponential(x, LOG2_E, leeway),
        Intrinsic::Exp10 => exponential(x, LOG2_10, leeway),
        Intrinsic::Log2 => logarithm(x, 1.0, leeway),
        Intrinsic::Log => logarithm(x, LN_2, leeway),
        Intrinsic::Log10 => logarithm(x, LOG10_2, leeway),
        Intrinsic::Sin => (x * TAU.recip()).apply(SIN, &[]),
        Intrinsic::Cos => (x * TAU.recip()).apply(COS, &[]),
        _ => return None,
    })
}

/// A constant as the sum of two `float`s, of which the first is not rounded up.
fn in_two(constant: f64) -> [f64; 2] {
    let head = f64::from_bits(constant.to_bits() & !0 << 29);
    [head, constant - head]
}

/// A product with a constant, and what its rounding and the constant's lose.
fn exact_product<'t, 'f>(x: Term<'t, 'f>, constant: f64) -> [Term<'t, 'f>; 2] {
    let [head, tail] = in_two(constant);
    let product = x * head;
    [product, x.fma(tail, x.fma(head, -product))]
}

fn exp2<'t, 'f>(x: Term<'t, 'f>, leeway: Leeway) -> Term<'t, 'f> {
    if x.ty() == Type::F16 || leeway.flushes {
        return x.apply(EXP2, &[]);
    }
    let is_small = x.below(-126.0);
    let power = is_small.select(x + 64.0, x).apply(EXP2, &[]);
    is_small.select(power * super::power_of_two(-64), power)
}

/// The power of the base whose binary logarithm is given.
fn exponential<'t, 'f>(x: Term<'t, 'f>, log2: f64, leeway: Leeway) -> Term<'t, 'f> {
    if x.ty() == Type::F16 {
        let single = x.cast(Op::FpExt, Type::F32);
        let exponent = single.op(Op::FMul, Type::F32, &[single.number(log2)]);
        return exponent.apply(EXP2, &[]).cast(Op::FpTrunc, Type::F16);
    }
    if leeway.is_approximate() {
        return exp2(x * log2, leeway);
    }
    let [product, rest] = exact_product(x, log2);
    let whole = product.call(Intrinsic::Rint, &[]);
    // Where `whole` alone settles the result, the fraction may be huge or a NaN. The median makes a number of it.
    let fraction = (product - whole + rest).apply(MED3, &[x.number(-1.0), x.number(1.0)]);
    let power = fraction.apply(EXP2, &[]).ldexp(whole.op(Op::Intrinsic(Intrinsic::FpToSiSat), Type::I32, &[]));
    if leeway.has(Flags::NO_NANS) { power } else { whole.compare(FloatPredicate::Ord, whole).select(power, whole) }
}

/// The logarithm in the base where that of two is `unit`.
fn logarithm<'t, 'f>(x: Term<'t, 'f>, unit: f64, leeway: Leeway) -> Term<'t, 'f> {
    const SHIFT: i32 = 32;
    let is_small = leeway.may_be_denormal(x).then(|| x.below(f32::MIN_POSITIVE.into()));
    let log2 = is_small.map_or(x, |is_small| x.ldexp(is_small.then(SHIFT))).apply(LOG2, &[]);
    let excess = is_small.map(|is_small| is_small.select(x.number(f64::from(SHIFT) * unit), 0.0));
    let scaled = if unit == 1.0 {
        log2
    } else if x.ty() == Type::F16 || leeway.is_approximate() {
        return excess.map_or_else(|| log2 * unit, |excess| log2.fma(unit, -excess));
    } else {
        // Both parts of the constant are positive, so an infinity stays one.
        let [head, tail] = in_two(unit);
        log2.fma(head, log2 * tail)
    };
    excess.map_or(scaled, |excess| scaled - excess)
}
