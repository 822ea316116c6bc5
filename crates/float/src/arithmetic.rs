//! The basic operations, for the formats that have an infinity.
//!
//! Rounding to nearest uses the host. Formats below f32 go through f64, whose precision is more than twice theirs, so
//! that rounding twice does no harm. Results that need no rounding, such as infinities, come from the host in any mode.

use crate::exact::Exact;
use crate::{F32, F64, Format, Rounding};

/// Computes `$host` on the operands as f32 or as f64 and rounds to nearest.
macro_rules! on_host {
    ($format:expr, |$($operand:ident),*| $host:expr) => {
        if $format == F32 {
            $(let $operand = f32::from_bits($operand as u32);)*
            u64::from($host.to_bits())
        } else {
            $(let $operand = $format.to_f64($operand);)*
            $format.round($host, Rounding::Nearest)
        }
    };
}

impl Format {
    #[inline(always)]
    pub fn add(self, a: u64, b: u64, rounding: Rounding) -> u64 {
        let nearest = on_host!(self, |a, b| a + b);
        self.finish(nearest, [a, b], rounding, |[a, b], rounding| a.add(b, rounding))
    }

    #[inline(always)]
    pub fn sub(self, a: u64, b: u64, rounding: Rounding) -> u64 {
        let nearest = on_host!(self, |a, b| a - b);
        self.finish(nearest, [a, b], rounding, |[a, b], rounding| a.add(Exact { negative: !b.negative, ..b }, rounding))
    }

    #[inline(always)]
    pub fn mul(self, a: u64, b: u64, rounding: Rounding) -> u64 {
        self.finish(on_host!(self, |a, b| a * b), [a, b], rounding, |[a, b], _| a.mul(b))
    }

    /// `a * b + c`, rounded once.
    #[inline(always)]
    pub fn fma(self, a: u64, b: u64, c: u64, rounding: Rounding) -> u64 {
        let (x, y, z) = (self.to_f64(a), self.to_f64(b), self.to_f64(c));
        let wide = if self == F64 { x.mul_add(y, z) } else { add_to_odd(x * y, z) };
        let nearest = self.round(wide, Rounding::Nearest);
        self.finish(nearest, [a, b, c], rounding, |[a, b, c], rounding| a.mul(b).add(c, rounding))
    }

    /// `(a * b + c) * 2^exponent`, rounded once.
    pub fn scaled_fma(self, a: u64, b: u64, c: u64, exponent: i16, rounding: Rounding) -> u64 {
        if [a, b, c].into_iter().any(|operand| !self.is_finite(operand)) {
            return self.fma(a, b, c, rounding);
        }
        let sum = Exact::new(self, a).mul(Exact::new(self, b)).add(Exact::new(self, c), rounding);
        Exact { exponent: sum.exponent + i32::from(exponent), ..sum }.round(self, rounding)
    }

    #[inline(always)]
    pub fn div(self, a: u64, b: u64, rounding: Rounding) -> u64 {
        let rounding = if self.is_zero(b) { Rounding::Nearest } else { rounding };
        self.finish(on_host!(self, |a, b| a / b), [a, b], rounding, |[a, b], _| a.div(b))
    }

    #[inline(always)]
    pub fn sqrt(self, a: u64, rounding: Rounding) -> u64 {
        self.finish(on_host!(self, |a| a.sqrt()), [a], rounding, |[a], _| a.sqrt())
    }

    /// `a * 2^exponent`.
    pub fn scale(self, a: u64, exponent: i32, rounding: Rounding) -> u64 {
        if !self.is_finite(a) {
            return if self.is_nan(a) { self.quiet(a) } else { a };
        }
        let a = Exact::new(self, a);
        Exact { exponent: a.exponent + exponent.clamp(-4096, 4096), ..a }.round(self, rounding)
    }

    /// The whole number that `a` rounds to, in the same format.
    #[inline]
    pub fn round_to_integral(self, a: u64, rounding: Rounding) -> u64 {
        if self.is_nan(a) { self.quiet(a) } else { self.round(rounding.apply(self.to_f64(a)), Rounding::Nearest) }
    }

    /// Gives the host's result where that is the right one.
    #[inline(always)]
    fn finish<const N: usize>(
        self,
        nearest: u64,
        operands: [u64; N],
        rounding: Rounding,
        exact: fn([Exact; N], Rounding) -> Exact,
    ) -> u64 {
        if rounding == Rounding::Nearest && !self.is_nan(nearest) {
            return nearest;
        }
        self.finish_slowly(nearest, operands, rounding, exact)
    }

    #[cold]
    fn finish_slowly<const N: usize>(
        self,
        nearest: u64,
        operands: [u64; N],
        rounding: Rounding,
        exact: fn([Exact; N], Rounding) -> Exact,
    ) -> u64 {
        if self.is_nan(nearest) {
            operands.into_iter().find(|&operand| self.is_nan(operand)).map_or(self.nan(), |nan| self.quiet(nan))
        } else if operands.into_iter().all(|operand| self.is_finite(operand)) {
            exact(operands.map(|operand| Exact::new(self, operand)), rounding).round(self, rounding)
        } else {
            nearest
        }
    }
}

/// The sum, or if that is inexact, its neighbour with an odd last bit. Rounding this to a narrower format gives the
/// same as rounding the exact sum.
#[inline(always)]
fn add_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let share = sum - a;
    let error = (a - (sum - share)) + (b - share);
    let inexact = u64::from(error.abs() > 0.0);
    let too_large = (sum.to_bits() ^ error.to_bits()) >> 63 & inexact;
    f64::from_bits((sum.to_bits() - too_large) | inexact)
}
