//! The arithmetic of `fp128`, on integers. A result keeps a trace of what it lost in its lowest bit, and is rounded once.

use warpwave_ir::{Intrinsic, Op, Type};

use super::Term;
use super::format::Unpacked;

pub fn evaluate<'e, 'f>(op: Op, operands: &[Term<'e, 'f>]) -> Option<Term<'e, 'f>> {
    Some(match (op, operands) {
        (Op::FAdd, &[a, b]) => add(a, b),
        (Op::FSub, &[a, b]) => add(a, -b),
        (Op::FMul, &[a, b]) => special_product(a, b).or(|| product(a, b).pack(a.ty())),
        (Op::FDiv, &[a, b]) => divide(a, b),
        (Op::Intrinsic(Intrinsic::Fma), &[a, b, c]) => fused(a, b, c),
        (Op::Intrinsic(Intrinsic::Sqrt), &[x]) => square_root(x),
        (Op::Intrinsic(kind @ (Intrinsic::Trunc | Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::Rint)), &[x]) => {
            to_whole(kind, x)
        }
        _ => return None,
    })
}

/// A result that is infinite or NaN because an operand is, and whether that is so.
#[derive(Clone, Copy)]
struct Special<'e, 'f> {
    applies: Term<'e, 'f>,
    value: Term<'e, 'f>,
}

impl<'e, 'f> Special<'e, 'f> {
    fn or(self, ordinary: impl FnOnce() -> Term<'e, 'f>) -> Term<'e, 'f> {
        self.applies.select(self.value, ordinary())
    }
}

fn is_zero<'e, 'f>(x: Term<'e, 'f>) -> Term<'e, 'f> {
    x.magnitude_bits().equals(0)
}

fn signs_differ<'e, 'f>(a: Term<'e, 'f>, b: Term<'e, 'f>) -> Term<'e, 'f> {
    (a.bits() ^ b.bits()).is_negative()
}

fn infinity<'e, 'f>(model: Term<'e, 'f>) -> Term<'e, 'f> {
    model.format().infinity_bits(model.cx).reinterpret(model.ty())
}

fn special_sum<'e, 'f>(a: Term<'e, 'f>, b: Term<'e, 'f>) -> Special<'e, 'f> {
    let is_nan = a.is_nan() | b.is_nan() | (!a.is_finite() & !b.is_finite() & signs_differ(a, b));
    Special { applies: !(a.is_finite() & b.is_finite()), value: is_nan.select(a.nan(), a.is_finite().select(b, a)) }
}

fn special_product<'e, 'f>(a: Term<'e, 'f>, b: Term<'e, 'f>) -> Special<'e, 'f> {
    let is_nan = a.is_nan() | b.is_nan() | is_zero(a) | is_zero(b);
    let value = is_nan.select(a.nan(), infinity(a).negate_if(signs_differ(a, b)));
    Special { applies: !(a.is_finite() & b.is_finite()), value }
}

fn add<'e, 'f>(a: Term<'e, 'f>, b: Term<'e, 'f>) -> Term<'e, 'f> {
    special_sum(a, b).or(|| sum(a.unpack(), b.unpack()).pack(a.ty()))
}

fn fused<'e, 'f>(a: Term<'e, 'f>, b: Term<'e, 'f>, c: Term<'e, 'f>) -> Term<'e, 'f> {
    let (product, addend) = (product(a, b), c.unpack());
    let addend = Unpacked { significand: addend.significand_in(product.significand.ty()), ..addend };
    special_sum(special_product(a, b).or(|| a.constant(0)), c).or(|| sum(product, addend).pack(a.ty()))
}

/// Both significands must end in at least three zeros.
fn sum<'e, 'f>(a: Unpacked<'e, 'f>, b: Unpacked<'e, 'f>) -> Unpacked<'e, 'f> {
    let is_less = a.exponent.slt(b.exponent) | (a.exponent.equals(b.exponent) & a.significand.ult(b.significand));
    let swaps = a.significand.equals(0) | (b.significand.differs(0) & is_less);
    let choose = |x: Unpacked<'e, 'f>, y: Unpacked<'e, 'f>| Unpacked {
        negative: swaps.select(y.negative, x.negative),
        significand: swaps.select(y.significand, x.significand),
        exponent: swaps.select(y.exponent, x.exponent),
    };
    let (more, less) = (choose(a, b), choose(b, a));
    let width = more.significand.width();
    // One free bit on top takes the carry.
    let (large, small) = (more.significand >> 1, less.significand >> 1);
    let shift = (more.exponent - less.exponent).umin(width - 1).resize_like(small);
    let aligned = (small >> shift) | ((small >> shift) << shift).differs(small).resize_like(small);
    let total = large + aligned.negate_if(more.negative ^ less.negative);
    let negative = total.equals(0).select(a.negative & b.negative, more.negative);
    Unpacked::new(negative, total, more.exponent - (width - 2))
}

/// It is exact, in twice the width.
fn product<'e, 'f>(a: Term<'e, 'f>, b: Term<'e, 'f>) -> Unpacked<'e, 'f> {
    let (x, y, wide) = (a.unpack(), b.unpack(), Type::int(2 * a.width()));
    let scale = x.exponent + y.exponent - 2 * (a.width() - 1);
    Unpacked::new(signs_differ(a, b), x.significand.resize(wide) * y.significand.resize(wide), scale)
}

/// Long division, a bit at a time.
fn divide<'e, 'f>(a: Term<'e, 'f>, b: Term<'e, 'f>) -> Term<'e, 'f> {
    let (x, y, steps) = (a.unpack(), b.unpack(), a.format().fraction + 5);
    let divisor = y.significand >> 1;
    let start = [x.significand >> 1, divisor.constant(0), x.exponent.constant(steps)];
    let [rest, quotient, _] = a.cx.repeat(start, |[rest, quotient, left]| {
        let fits = rest.uge(divisor);
        ([fits.select(rest - divisor, rest) << 1, (quotient << 1) | fits.resize_like(rest), left - 1], left.ugt(1))
    });
    let (quotient, negative) = (quotient | rest.differs(0).resize_like(rest), signs_differ(a, b));
    let ordinary = Unpacked::new(negative, quotient, x.exponent - y.exponent - (steps - 1)).pack(a.ty());
    let (is_huge, is_nothing) = (!a.is_finite() | is_zero(b), is_zero(a) | !b.is_finite());
    let extreme = is_huge.select(infinity(a), 0).negate_if(negative);
    let is_nan = a.is_nan() | b.is_nan() | (is_huge & is_nothing);
    is_nan.select(a.nan(), (is_huge | is_nothing).select(extreme, ordinary))
}

/// A digit at a time, each from two bits of the number.
fn square_root<'e, 'f>(x: Term<'e, 'f>) -> Term<'e, 'f> {
    let (number, steps, width) = (x.unpack(), x.format().fraction + 4, x.width());
    let digits = (number.exponent & 1).differs(0).select(number.significand, number.significand >> 1);
    let start = [digits, digits.constant(0), digits.constant(0), number.exponent.constant(steps)];
    let [_, rest, root, _] = x.cx.repeat(start, |[digits, rest, root, left]| {
        let (rest, trial) = ((rest << 2) | (digits >> (width - 2)), (root << 2) | 1);
        let fits = rest.uge(trial);
        ([digits << 2, fits.select(rest - trial, rest), (root << 1) | fits.resize_like(root), left - 1], left.ugt(1))
    });
    let root = root | rest.differs(0).resize_like(root);
    let ordinary = Unpacked::new(number.negative, root, number.exponent.ashr(1) - (steps - 1)).pack(x.ty());
    let is_nan = x.is_nan() | (number.negative & !is_zero(x));
    is_nan.select(x.nan(), x.is_finite().select(ordinary, x))
}

/// Rounds the bits of the magnitude, whose carry moves into the exponent by itself.
fn to_whole<'e, 'f>(kind: Intrinsic, x: Term<'e, 'f>) -> Term<'e, 'f> {
    let (format, size, is_negative) = (x.format(), x.magnitude_bits(), x.bits().is_negative());
    let [half, one, least_whole] = [-1, 0, format.fraction as i32].map(|power| format.power_bits(x.cx, power));
    let fraction_bits = ((least_whole >> format.fraction) - (size >> format.fraction)).umin(format.fraction);
    let fraction = (size.constant(1) << fraction_bits) - 1;
    let (push, reaches_one) = match kind {
        Intrinsic::Trunc => (size.constant(0), is_negative.constant(0)),
        // At 1, the last whole bit is the exponent's, and is set.
        Intrinsic::Rint => ((fraction >> 1) + ((size >> fraction_bits) & 1), size.ugt(half)),
        _ => {
            let is_outward = if kind == Intrinsic::Floor { is_negative } else { !is_negative };
            (is_outward.select(fraction, 0), is_outward & size.differs(0))
        }
    };
    let whole = size.ult(one).select(reaches_one.select(one, 0), (size + push) & !fraction);
    size.ult(least_whole).select(whole.reinterpret(x.ty()).copysign(x), x.is_nan().select(x.nan(), x))
}
