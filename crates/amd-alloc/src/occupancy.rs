//! Which registers of one file are taken in each gap.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range, Shr};

use warpwave_amd_mir::{Bank, RegisterSet};

/// A bit for each register of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Places([u128; 2]);

impl Places {
    pub const COUNT: u32 = 256;

    pub fn of(set: &RegisterSet, bank: Bank) -> Self {
        let bits = set.bits(bank).map(u128::from);
        Self([bits[0] | bits[1] << 64, bits[2] | bits[3] << 64])
    }

    #[inline]
    pub fn below(count: u32) -> Self {
        Self([count, count.saturating_sub(128)].map(|count| !u128::MAX.unbounded_shl(count)))
    }

    #[inline]
    pub fn one(number: u8) -> Self {
        Self(if number < 128 { [1 << number, 0] } else { [0, 1 << (number - 128)] })
    }

    /// Those that are a multiple of `alignment`, which is 1, 2 or 4, once `offset` is added.
    #[inline]
    pub fn aligned(offset: u8, alignment: u8) -> Self {
        let multiples = [u128::MAX, u128::MAX / 0b11, u128::MAX / 0b1111][usize::from(alignment / 2)];
        Self([multiples.rotate_right(offset.into()); 2])
    }

    #[inline]
    pub fn contains(self, number: u8) -> bool {
        self & Self::one(number) != Self::default()
    }

    #[inline]
    pub fn lowest(self) -> Option<u8> {
        match self.0 {
            [0, 0] => None,
            [0, high] => Some(128 + high.trailing_zeros() as u8),
            [low, _] => Some(low.trailing_zeros() as u8),
        }
    }

    /// One more than the highest number.
    pub fn top(self) -> u32 {
        if self.0[1] == 0 { 128 - self.0[0].leading_zeros() } else { Self::COUNT - self.0[1].leading_zeros() }
    }

    pub fn count(self) -> u32 {
        self.0[0].count_ones() + self.0[1].count_ones()
    }

    pub fn numbers(self) -> impl DoubleEndedIterator<Item = u8> {
        (0..=u8::MAX).filter(move |&number| self.contains(number))
    }
}

impl FromIterator<u8> for Places {
    fn from_iter<T: IntoIterator<Item = u8>>(numbers: T) -> Self {
        numbers.into_iter().map(Self::one).fold(Self::default(), Self::bitor)
    }
}

impl BitOr for Places {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl BitOrAssign for Places {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Places {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl Not for Places {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self([!self.0[0], !self.0[1]])
    }
}

impl Shr<u8> for Places {
    type Output = Self;

    /// By less than 128.
    #[inline]
    fn shr(self, amount: u8) -> Self {
        Self([self.0[0] >> amount | self.0[1] << 1 << (127 - amount), self.0[1] >> amount])
    }
}

/// How many gaps a page sums up. No more than a file's registers are live in a page, so two levels keep the time linear.
const PAGE: usize = 16;

pub struct Occupancy {
    /// Without what is taken throughout the gap's page.
    gaps: Vec<Places>,
    throughout: Vec<Places>,
    somewhere: Vec<Places>,
}

/// The gaps before the whole pages, those pages, and the gaps after them.
#[inline]
fn split(gaps: Range<u32>) -> (Range<usize>, Range<usize>, Range<usize>) {
    let (start, end) = (gaps.start as usize, gaps.end as usize);
    let head_end = start.next_multiple_of(PAGE).min(end);
    let tail_start = (end / PAGE * PAGE).max(head_end);
    (start..head_end, head_end / PAGE..tail_start / PAGE, tail_start..end)
}

impl Occupancy {
    pub fn new(gaps: usize) -> Self {
        let empty = |count| vec![Places::default(); count];
        Self { gaps: empty(gaps), throughout: empty(gaps / PAGE + 1), somewhere: empty(gaps / PAGE + 1) }
    }

    #[inline]
    pub fn taken(&self, gaps: Range<u32>) -> Places {
        let (head, pages, tail) = split(gaps);
        let union = |places: &[Places]| places.iter().fold(Places::default(), |union, &places| union | places);
        let mut taken = union(&self.somewhere[pages]);
        for part in [head, tail].into_iter().filter(|part| !part.is_empty()) {
            taken |= self.throughout[part.start / PAGE] | union(&self.gaps[part]);
        }
        taken
    }

    #[inline]
    pub fn take(&mut self, gaps: Range<u32>, places: Places) {
        let (head, pages, tail) = split(gaps);
        let add = |slice: &mut [Places]| slice.iter_mut().for_each(|taken| *taken |= places);
        add(&mut self.throughout[pages.clone()]);
        add(&mut self.somewhere[pages]);
        for part in [head, tail].into_iter().filter(|part| !part.is_empty()) {
            self.somewhere[part.start / PAGE] |= places;
            add(&mut self.gaps[part]);
        }
    }
}
