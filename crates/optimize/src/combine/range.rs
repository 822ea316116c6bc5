//! Intervals of integers of up to 64 bits, read as signed. A true `i1` is therefore -1.

use warpwave_ir::{IntPredicate, Op, Type};
use warpwave_lower::{KnownBits, low_bits, sign_extend};

/// Both ends belong to it. A value in a range may also be poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub min: i64,
    pub max: i64,
}

/// The results of an operation if nothing wrapped.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    pub min: i128,
    pub max: i128,
}

#[inline]
pub(super) fn has_range(ty: Type) -> bool {
    ty.is_int() && ty.width() <= 64
}

/// The outcomes of a comparison as a set: 1 for less, 2 for equal and 4 for greater.
pub(super) fn outcomes(predicate: IntPredicate) -> u8 {
    [2, 5, 4, 6, 1, 3][predicate.unsigned() as usize]
}

pub(super) fn is_equality(predicate: IntPredicate) -> bool {
    matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
}

/// The result of a comparison that can have only the `possible` outcomes, if that settles it.
pub(super) fn verdict(predicate: IntPredicate, possible: u8) -> Option<bool> {
    let passing = possible & outcomes(predicate);
    (passing == possible || passing == 0).then_some(passing != 0)
}

impl Exact {
    #[inline]
    pub fn fits(self, width: u32) -> bool {
        let full = Range::full(width);
        self.min >= full.min.into() && self.max <= full.max.into()
    }

    /// What the operation gives in so many bits. If it `never_wraps`, the rest is poison.
    #[inline]
    pub fn cut(self, width: u32, never_wraps: bool) -> Range {
        let full = Range::full(width);
        let clamp = |end: i128| end.clamp(full.min.into(), full.max.into()) as i64;
        if never_wraps || self.fits(width) { Range { min: clamp(self.min), max: clamp(self.max) } } else { full }
    }
}

impl Range {
    #[inline]
    pub fn full(width: u32) -> Self {
        Self { min: i64::MIN >> (64 - width), max: i64::MAX >> (64 - width) }
    }

    #[inline]
    pub fn only(number: i64) -> Self {
        Self { min: number, max: number }
    }

    pub fn from_unsigned(min: u64, max: u64, width: u32) -> Self {
        let (min, max) = (sign_extend(min, width), sign_extend(max, width));
        if min <= max { Self { min, max } } else { Self::full(width) }
    }

    pub fn from_bits(known: KnownBits, width: u32) -> Self {
        let unknown_sign = (known.min ^ known.max) & 1 << (width - 1);
        Self { min: sign_extend(known.min | unknown_sign, width), max: sign_extend(known.max & !unknown_sign, width) }
    }

    #[inline]
    pub fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// The least and the greatest value, read as unsigned.
    #[inline]
    pub fn unsigned(self, width: u32) -> (u64, u64) {
        let ones = low_bits(width);
        if self.min >= 0 || self.max < 0 { (self.min as u64 & ones, self.max as u64 & ones) } else { (0, ones) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Where they have nothing in common the code never runs, and any range will do.
    pub fn intersection(self, other: Self) -> Self {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        if min <= max { Self { min, max } } else { self }
    }

    /// For additions, subtractions, multiplications and shifts to the left.
    #[inline]
    pub fn exact(op: Op, left: Self, right: Self) -> Option<Exact> {
        let [a, b, c, d] = [left.min, left.max, right.min, right.max].map(i128::from);
        let product = |c: i128, d: i128| {
            let [w, x, y, z] = [a * c, a * d, b * c, b * d];
            Exact { min: w.min(x).min(y).min(z), max: w.max(x).max(y).max(z) }
        };
        Some(match op {
            Op::Add => Exact { min: a + c, max: b + d },
            Op::Sub => Exact { min: a - d, max: b - c },
            Op::Mul => product(c, d),
            // A shift by any other amount is poison.
            Op::Shl => product(1 << c.clamp(0, 63), 1 << if c < 0 { 63 } else { d.min(63) }),
            _ => return None,
        })
    }

    /// For divisions, remainders and shifts to the right.
    pub fn quotient(op: Op, left: Self, right: Self, width: u32) -> Self {
        let ((low, high), (least, most)) = (left.unsigned(width), right.unsigned(width));
        let (short, long) = (least.min(63), most.min(63));
        match op {
            Op::LShr => Self::from_unsigned(low >> long, high >> short, width),
            Op::AShr => {
                Self { min: (left.min >> short).min(left.min >> long), max: (left.max >> short).max(left.max >> long) }
            }
            Op::UDiv => Self::from_unsigned(low / most.max(1), high / least.max(1), width),
            Op::URem => Self::from_unsigned(0, high.min(most.saturating_sub(1)), width),
            Op::SDiv if right.min >= 0 => {
                let (least, most) = (right.min.max(1), right.max.max(1));
                Self { min: (left.min / least).min(left.min / most), max: (left.max / least).max(left.max / most) }
            }
            Op::SRem => {
                let bound = right.min.unsigned_abs().max(right.max.unsigned_abs()).saturating_sub(1) as i64;
                Self { min: left.min.clamp(-bound, 0), max: left.max.clamp(0, bound) }
            }
            _ => Self::full(width),
        }
    }

    /// The outcomes that a comparison with `other` may have, as [`outcomes`] gives them.
    pub fn possible_outcomes(self, other: Self, signed: bool, width: u32) -> u8 {
        fn between<T: Ord>((a, b): (T, T), (c, d): (T, T)) -> u8 {
            u8::from(a < d) | u8::from(a <= d && c <= b) << 1 | u8::from(b > c) << 2
        }
        if signed {
            between((self.min, self.max), (other.min, other.max))
        } else {
            between(self.unsigned(width), other.unsigned(width))
        }
    }

    /// The part of this range that can pass a comparison with something in `other`.
    pub fn satisfying(self, predicate: IntPredicate, other: Self, width: u32) -> Self {
        use IntPredicate::*;
        let full = Self::full(width);
        let strict = i64::from(outcomes(predicate) & 2 == 0);
        let (above, below) = (other.min.saturating_add(strict), other.max.saturating_sub(strict));
        self.intersection(match predicate {
            Eq => other,
            Ne if other == Self::only(self.min) => Self { min: above, ..full },
            Ne if other == Self::only(self.max) => Self { max: below, ..full },
            Slt | Sle => Self { max: below, ..full },
            Sgt | Sge => Self { min: above, ..full },
            Ult | Ule if other.min >= 0 => Self { min: 0, max: below },
            Ugt | Uge if other.min >= 0 && self.min >= 0 => Self { min: above, ..full },
            _ => full,
        })
    }
}
