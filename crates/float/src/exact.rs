//! Arithmetic on integers, for any format and rounding mode: finite values are unpacked, combined with so many bits
//! that at most a sticky one is lost, and rounded once.

use crate::{Format, Rounding};

/// `significand * 2^exponent`. Where a result is inexact, its lowest bit is set and lies far below the rounding place.
#[derive(Clone, Copy)]
pub(crate) struct Exact {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Exact {
    /// `value` must be finite.
    pub fn new(format: Format, value: u64) -> Self {
        let hidden = if format.exponent(value) == 0 { 0 } else { format.smallest_normal() };
        Self {
            negative: format.is_negative(value),
            significand: (format.fraction(value) | hidden).into(),
            exponent: format.exponent(value).max(1) - format.bias() - format.fraction_bits() as i32,
        }
    }

    /// The exponent of the highest set bit. Zero lies below every other value.
    fn top(self) -> i32 {
        self.significand.checked_ilog2().map_or(i32::MIN / 2, |bit| self.exponent + bit as i32)
    }

    /// The magnitude in units of `2^exponent`, made odd if any bits fall off.
    fn in_units(self, exponent: i32) -> u128 {
        let shift = exponent.abs_diff(self.exponent);
        if exponent <= self.exponent {
            return self.significand.unbounded_shl(shift);
        }
        let kept = self.significand.unbounded_shr(shift);
        kept | u128::from(kept.unbounded_shl(shift) != self.significand)
    }

    /// The rounding mode only decides the sign of a zero.
    pub fn add(self, other: Self, rounding: Rounding) -> Self {
        let exponent = self.top().max(other.top()) - 125;
        let signed = |value: Self| value.in_units(exponent) as i128 * if value.negative { -1 } else { 1 };
        let sum = signed(self) + signed(other);
        let negative_zero = if self.negative == other.negative { self.negative } else { rounding == Rounding::Down };
        Self { negative: if sum == 0 { negative_zero } else { sum < 0 }, significand: sum.unsigned_abs(), exponent }
    }

    pub fn mul(self, other: Self) -> Self {
        let (significand, exponent) = (self.significand * other.significand, self.exponent + other.exponent);
        Self { negative: self.negative != other.negative, significand, exponent }
    }

    /// `other` must not be zero.
    pub fn div(self, other: Self) -> Self {
        let exponent = self.top() - 125;
        let dividend = self.in_units(exponent);
        let significand = (dividend / other.significand) | u128::from(!dividend.is_multiple_of(other.significand));
        Self { negative: self.negative != other.negative, significand, exponent: exponent - other.exponent }
    }

    pub fn sqrt(self) -> Self {
        let exponent = (self.top() - 124) >> 1;
        let square = self.in_units(2 * exponent);
        let root = square.isqrt();
        Self { significand: root | u128::from(root * root != square), exponent, ..self }
    }

    /// The magnitude rounded to a whole number of units of `2^exponent`.
    fn rounded(self, exponent: i32, rounding: Rounding) -> u128 {
        let quarters = self.in_units(exponent - 2);
        let increment = match rounding {
            Rounding::Nearest => 1 + (quarters >> 2 & 1),
            Rounding::NearestAway => 2,
            _ if self.truncates(rounding) => 0,
            _ => 3,
        };
        (quarters + increment) >> 2
    }

    fn truncates(self, rounding: Rounding) -> bool {
        rounding == Rounding::Zero || rounding == if self.negative { Rounding::Up } else { Rounding::Down }
    }

    pub fn round(self, format: Format, rounding: Rounding) -> u64 {
        let top = self.top().max(1 - format.bias());
        // The hidden bit and any carry out of the fraction add themselves to the exponent field.
        let field = ((top + format.bias() - 1) as u128) << format.fraction_bits();
        let magnitude = field + self.rounded(top - format.fraction_bits() as i32, rounding);
        let limit = if self.truncates(rounding) { format.largest() } else { format.infinity() };
        format.with_sign(magnitude.min(limit.into()) as u64, self.negative)
    }
}
