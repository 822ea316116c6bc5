//! Conversions. An f64 holds any value of any format, so they all pass through one.

use crate::exact::Exact;
use crate::{BF16, F32, F64, Format, Rounding};

impl Rounding {
    /// Rounds to a whole number.
    #[inline]
    pub(crate) fn apply(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::NearestAway => value.round(),
            Self::Zero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }
}

impl Format {
    /// Exact, except that a NaN may lose its sign and payload.
    #[inline(always)]
    pub fn to_f64(self, value: u64) -> f64 {
        if self == F64 {
            f64::from_bits(value)
        } else if self == F32 || self == BF16 {
            f32::from_bits((value as u32) << (32 - self.bits())).into()
        } else if self.is_nan(value) {
            f64::NAN
        } else {
            let hidden = if self.exponent(value) == 0 { 0 } else { self.smallest_normal() };
            let exponent = self.exponent(value).max(1) - self.bias() - self.fraction_bits() as i32 + F64.bias();
            let unit = if self.is_infinite(value) { F64.infinity() } else { (exponent as u64) << F64.fraction_bits() };
            f64::from((self.fraction(value) | hidden) as u32)
                * f64::from_bits(F64.with_sign(unit, self.is_negative(value)))
        }
    }

    /// The value of this format that `value` rounds to. Any NaN becomes [`Format::nan`].
    #[inline(always)]
    pub fn round(self, value: f64, rounding: Rounding) -> u64 {
        let (bits, nearest) = (value.to_bits(), rounding == Rounding::Nearest);
        if value.is_nan() {
            return self.nan();
        } else if self == F64 {
            return bits;
        } else if self == F32 && nearest {
            return (value as f32).to_bits().into();
        }
        let dropped = F64.fraction_bits() - self.fraction_bits();
        let rounded = (F64.magnitude(bits) + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
        let magnitude = rounded.wrapping_sub(((F64.bias() - self.bias()) as u64) << self.fraction_bits());
        if value == 0.0 {
            self.with_sign(0, F64.is_negative(bits))
        } else if nearest && magnitude > self.smallest_normal() && magnitude <= self.largest() {
            self.with_sign(magnitude, F64.is_negative(bits))
        } else if value.is_infinite() {
            self.with_sign(self.infinity(), F64.is_negative(bits))
        } else {
            Exact::new(F64, bits).round(self, rounding)
        }
    }

    /// Converts `value` to the format `to`. A NaN becomes quiet, and keeps its sign and the top of its payload.
    #[inline(always)]
    pub fn convert(self, value: u64, to: Format, rounding: Rounding) -> u64 {
        if !self.is_nan(value) {
            return to.round(self.to_f64(value), rounding);
        } else if !self.is_ieee() || !to.is_ieee() {
            return to.nan();
        }
        let payload = self.fraction(value) << (63 - self.fraction_bits()) >> (63 - to.fraction_bits());
        to.with_sign(to.nan() | payload, self.is_negative(value))
    }

    /// Like [`Format::convert`], but infinities and overflows give the largest finite value of their sign.
    #[inline]
    pub fn convert_saturating(self, value: u64, to: Format, rounding: Rounding) -> u64 {
        let result = self.convert(value, to, rounding);
        if to.is_finite(result) || self.is_nan(value) {
            return result;
        }
        to.with_sign(to.largest(), self.is_negative(value))
    }

    /// The value of this format that an integer rounds to.
    #[inline(always)]
    pub fn round_integer(self, value: i128, rounding: Rounding) -> u64 {
        if value.unsigned_abs() < 1 << 53 {
            return self.round(value as i64 as f64, rounding);
        }
        Exact { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 }.round(self, rounding)
    }

    /// Saturates at the ends of a signed integer of `bits` bits. A NaN gives 0.
    #[inline(always)]
    pub fn to_signed(self, value: u64, bits: u32, rounding: Rounding) -> i64 {
        let largest = i64::MAX >> (64 - bits);
        (self.whole(value, rounding) as i64).clamp(!largest, largest)
    }

    /// Saturates at the ends of an unsigned integer of `bits` bits. A NaN gives 0.
    #[inline(always)]
    pub fn to_unsigned(self, value: u64, bits: u32, rounding: Rounding) -> u64 {
        (self.whole(value, rounding) as u64).min(u64::MAX >> (64 - bits))
    }

    /// Leaves rounding towards zero to the cast that follows.
    #[inline(always)]
    fn whole(self, value: u64, rounding: Rounding) -> f64 {
        if rounding == Rounding::Zero { self.to_f64(value) } else { rounding.apply(self.to_f64(value)) }
    }
}
