//! The formats, and what can be read from a value's bits without arithmetic.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u8,
    fraction_bits: u8,
    specials: Specials,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    Ieee,
    /// There is no infinity, and only the largest magnitude is a NaN.
    Finite,
    /// There is no infinity, negative zero is the only NaN, and the bias is one larger.
    UnsignedZero,
    /// Every pattern is a number. The largest one stands in for infinity and NaN.
    None,
}

pub const F64: Format = Format::new(11, 52, Specials::Ieee);
pub const F32: Format = Format::new(8, 23, Specials::Ieee);
/// 19 bits wide. Registers hold it shifted left by 13.
pub const TF32: Format = Format::new(8, 10, Specials::Ieee);
pub const F16: Format = Format::new(5, 10, Specials::Ieee);
pub const BF16: Format = Format::new(8, 7, Specials::Ieee);
pub const E5M2: Format = Format::new(5, 2, Specials::Ieee);
pub const E4M3: Format = Format::new(4, 3, Specials::Finite);
pub const E5M2_FNUZ: Format = Format::new(5, 2, Specials::UnsignedZero);
pub const E4M3_FNUZ: Format = Format::new(4, 3, Specials::UnsignedZero);
pub const E3M2: Format = Format::new(3, 2, Specials::None);
pub const E2M3: Format = Format::new(2, 3, Specials::None);
pub const E2M1: Format = Format::new(2, 1, Specials::None);

impl Format {
    const fn new(exponent_bits: u8, fraction_bits: u8, specials: Specials) -> Self {
        Self { exponent_bits, fraction_bits, specials }
    }

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        1 + self.exponent_bits as u32 + self.fraction_bits()
    }

    #[inline(always)]
    pub const fn fraction_bits(self) -> u32 {
        self.fraction_bits as u32
    }

    #[inline(always)]
    pub const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - !matches!(self.specials, Specials::UnsignedZero) as i32
    }

    #[inline(always)]
    pub const fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    #[inline(always)]
    pub const fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    #[inline(always)]
    pub const fn smallest_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    /// The largest finite value.
    #[inline(always)]
    pub const fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.sign_bit() - self.smallest_normal() - 1,
            Specials::Finite => self.sign_bit() - 2,
            Specials::UnsignedZero | Specials::None => self.sign_bit() - 1,
        }
    }

    /// A NaN in a format that has no infinity.
    #[inline(always)]
    pub const fn infinity(self) -> u64 {
        self.largest() + !matches!(self.specials, Specials::None) as u64
    }

    /// Quiet, with no payload, and positive if the format has such a NaN.
    #[inline(always)]
    pub const fn nan(self) -> u64 {
        self.quiet(self.infinity())
    }

    /// The quiet form of a NaN.
    #[inline(always)]
    pub const fn quiet(self, nan: u64) -> u64 {
        if self.is_ieee() { nan | self.smallest_normal() >> 1 } else { nan }
    }

    #[inline(always)]
    pub(crate) const fn is_ieee(self) -> bool {
        matches!(self.specials, Specials::Ieee)
    }

    /// `value` without its sign.
    #[inline(always)]
    pub const fn magnitude(self, value: u64) -> u64 {
        value & (self.sign_bit() - 1)
    }

    #[inline(always)]
    pub const fn with_sign(self, magnitude: u64, negative: bool) -> u64 {
        let unsigned = magnitude == 0 && matches!(self.specials, Specials::UnsignedZero);
        if negative && !unsigned { magnitude | self.sign_bit() } else { magnitude }
    }

    /// The exponent field, with its bias.
    #[inline(always)]
    pub const fn exponent(self, value: u64) -> i32 {
        (self.magnitude(value) >> self.fraction_bits) as i32
    }

    #[inline(always)]
    pub const fn fraction(self, value: u64) -> u64 {
        value & (self.smallest_normal() - 1)
    }

    /// Whether the sign bit is set.
    #[inline(always)]
    pub const fn is_negative(self, value: u64) -> bool {
        value & self.sign_bit() != 0
    }

    #[inline(always)]
    pub const fn is_nan(self, value: u64) -> bool {
        match self.specials {
            Specials::Ieee => self.magnitude(value) > self.infinity(),
            Specials::Finite => self.magnitude(value) == self.nan(),
            Specials::UnsignedZero => value == self.nan(),
            Specials::None => false,
        }
    }

    #[inline(always)]
    pub const fn is_signalling(self, value: u64) -> bool {
        self.is_nan(value) && self.quiet(value) != value
    }

    #[inline(always)]
    pub const fn is_infinite(self, value: u64) -> bool {
        self.is_ieee() && self.magnitude(value) == self.infinity()
    }

    #[inline(always)]
    pub const fn is_finite(self, value: u64) -> bool {
        !self.is_nan(value) && !self.is_infinite(value)
    }

    #[inline(always)]
    pub const fn is_zero(self, value: u64) -> bool {
        self.magnitude(value) == 0 && !self.is_nan(value)
    }

    #[inline(always)]
    pub const fn is_denormal(self, value: u64) -> bool {
        self.magnitude(value).wrapping_sub(1) < self.smallest_normal() - 1
    }

    /// Turns a denormal into a zero of the same sign.
    #[inline(always)]
    pub const fn flush(self, value: u64) -> u64 {
        if self.is_denormal(value) { self.with_sign(0, self.is_negative(value)) } else { value }
    }

    /// An integer that sorts as the value does, with -0 below +0 and NaNs at the two ends.
    #[inline(always)]
    pub const fn rank(self, value: u64) -> i64 {
        let magnitude = self.magnitude(value) as i64;
        if self.is_negative(value) { !magnitude } else { magnitude }
    }
}
