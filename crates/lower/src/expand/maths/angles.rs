//! The circular functions and their inverses.

use std::f64::consts::SQRT_2;

use warpwave_ir::FloatPredicate::{Oeq, Ogt, Olt, Uno};
use warpwave_ir::{Intrinsic, Op, Type};

use super::pair::Pair;
use super::reduction::{QUARTER_TURN, reduce};
use super::{factorial, sign};
use crate::expand::Term;

pub fn circular<'e, 'f>(function: Intrinsic, x: Term<'e, 'f>) -> Term<'e, 'f> {
    of_reduced(function, reduce(x.abs()), x.bits().is_negative())
}

/// The sine and the cosine of pi times `x`.
pub fn sin_cos_pi<'e, 'f>(x: Term<'e, 'f>) -> [Term<'e, 'f>; 2] {
    let whole_turns = (x.abs() * x.number(0.5)).call(Intrinsic::Floor, &[]);
    let quarters = whole_turns.fma(x.number(-2.0), x.abs()) * x.number(2.0);
    let whole = quarters.call(Intrinsic::Rint, &[]);
    let rest = ((quarters - whole).exactly() * x.precise(QUARTER_TURN)).normalized();
    let (whole, is_negative) = (
        whole.op(Op::Intrinsic(Intrinsic::FpToSiSat), whole.ty().with_element(Type::I32), &[]),
        x.bits().is_negative(),
    );
    // An exact zero is positive until the argument's sign comes in.
    let [sine, cosine] = [Intrinsic::Sin, Intrinsic::Cos]
        .map(|function| of_reduced(function, (whole, rest), is_negative.constant(0)) + x.number(0.0));
    [sine.negate_if(is_negative), cosine]
}

/// The angle's magnitude comes as quarter turns and what remains.
fn of_reduced<'e, 'f>(
    function: Intrinsic,
    angle: (Term<'e, 'f>, Pair<'e, 'f>),
    is_negative: Term<'e, 'f>,
) -> Term<'e, 'f> {
    let (quarters, Pair { high: rest, low }) = angle;
    let square = rest.exact_product(rest);
    let series = |first: u32, last: u32, odd: u32| {
        square.high.polynomial((first..=last).map(|term| sign(term) / factorial(2 * term + odd)))
    };
    let cosine = rest.number(1.0).exact_sum_with_less(square.high * rest.number(-0.5));
    let sine = Pair { high: rest, low: (rest * square.high).fma(series(1, rest.pick(5, 8), 1), low * cosine.high) };
    let lost = square.low.fma(rest.number(-0.5), -(rest * low));
    let cosine = cosine.plus_low((square.high * square.high).fma(series(2, rest.pick(5, 9), 0), lost));

    let quarters = quarters + u32::from(function == Intrinsic::Cos);
    let (is_odd, is_opposite) = ((quarters & 1).differs(0), (quarters & 2).differs(0));
    let [sine, cosine] = [sine, cosine].map(Pair::normalized);
    let own = cosine.or_else(is_odd, sine);
    match function {
        Intrinsic::Cos => own.high.negate_if(is_opposite),
        Intrinsic::Sin => own.high.negate_if(is_opposite ^ is_negative),
        _ => own.over(sine.or_else(is_odd, cosine)).rounded().negate_if(is_odd ^ is_negative),
    }
}

/// `asin`, or with `is_cosine` `acos`.
pub fn inverse_sine<'e, 'f>(x: Term<'e, 'f>, is_cosine: bool) -> Term<'e, 'f> {
    let square = (x.number(1.0).exactly() + (-x).exact_product(x)).normalized();
    let high = square.high.call(Intrinsic::Sqrt, &[]);
    let low = ((-high).fma(high, square.high) + square.low).binary(Op::FDiv, high + high);
    let other = Pair { high, low: high.is(Oeq, 0.0).select(high, low) };
    if is_cosine { angle(other, x.exactly()) } else { angle(x.exactly(), other) }
}

/// `atan2`. A negative coordinate must have no low part.
pub fn angle<'e, 'f>(y: Pair<'e, 'f>, x: Pair<'e, 'f>) -> Term<'e, 'f> {
    let (model, size) = (x.high, |pair: Pair<'e, 'f>| Pair { high: pair.high.abs(), ..pair });
    let is_steep = y.high.abs().fcmp(Ogt, x.high.abs());
    let (less, more) = tamed(size(x).or_else(is_steep, size(y)), size(y).or_else(is_steep, size(x)));

    // From the nearer of the axis and the diagonal.
    let is_diagonal = less.high.fcmp(Ogt, more.high * model.number(SQRT_2 - 1.0));
    let slope = (less + -more).or_else(is_diagonal, less).over((less + more).normalized().or_else(is_diagonal, more));
    let square = slope.high * slope.high;
    let series = square.polynomial((1..=model.pick(9, 20)).map(|term| sign(term) / f64::from(2 * term + 1)));
    let small = Pair { low: (slope.high * square).fma(series, (-square).fma(slope.low, slope.low)), ..slope };

    let (is_left, eighths) = (x.high.bits().is_negative(), is_diagonal.resize(Type::I32));
    let eighths = is_steep.select(eighths.constant(2) - eighths, eighths);
    let eighths = is_left.select(eighths.constant(4) - eighths, eighths).cast(Op::SiToFp, model.ty());
    let base = eighths.exactly() * model.precise(QUARTER_TURN.map(|part| part / 2.0));
    let angle = (base + small.map(|part| part.negate_if(is_steep ^ is_left))).rounded();
    x.high.fcmp(Uno, y.high).select(model.nan(), angle.copysign(y.high))
}

/// Two magnitudes with the same ratio, of which the second is far from both ends of the range.
fn tamed<'e, 'f>(less: Pair<'e, 'f>, more: Pair<'e, 'f>) -> (Pair<'e, 'f>, Pair<'e, 'f>) {
    let (model, half_way) = (more.high, more.high.format().bias / 2);
    let [down, one, up] = [-half_way, 0, half_way].map(|power| model.power_of_two(power));
    let factor = model.fcmp(Ogt, up).select(down, model.fcmp(Olt, one).select(up, one));
    let is_infinite = model.is(Oeq, f64::INFINITY);
    let beside_infinity = less.high.is(Oeq, f64::INFINITY).select(one, 0);
    let [less, more] = [less, more].map(|pair| pair.map(|part| part.times(factor)));
    let less = Pair { high: is_infinite.select(beside_infinity, less.high), ..less };
    (less, Pair { high: (is_infinite | model.is(Oeq, 0.0)).select(one, more.high), ..more })
}
