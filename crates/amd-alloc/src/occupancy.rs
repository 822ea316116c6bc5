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
        (0..self.top()).map(|number| number as u8).filter(move |&number| self.contains(number))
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
const PAGE: usize = 8;

/// For each half of the file. The upper one has no room until it is needed.
pub struct Occupancy([Half; 2]);

#[derive(Default)]
struct Half {
    /// Without what is taken throughout the gap's page.
    gaps: Vec<u128>,
    pages: Vec<Page>,
}

#[derive(Clone, Copy, Default)]
struct Page {
    throughout: u128,
    somewhere: u128,
}

impl Occupancy {
    pub fn new(gaps: usize) -> Self {
        Self([Half::new(gaps), Half::default()])
    }

    #[inline]
    pub fn taken(&self, gaps: Range<u32>) -> Places {
        let ([low, high], gaps) = (&self.0, gaps.start as usize..gaps.end as usize);
        Places([low.taken(gaps.clone()), if high.gaps.is_empty() { 0 } else { high.taken(gaps) }])
    }

    #[inline]
    pub fn take(&mut self, gaps: Range<u32>, Places(places): Places) {
        let ([low, high], gaps) = (&mut self.0, gaps.start as usize..gaps.end as usize);
        if places[0] != 0 {
            low.take(gaps.clone(), places[0]);
        }
        if places[1] != 0 {
            if high.gaps.is_empty() {
                *high = Half::new(low.gaps.len());
            }
            high.take(gaps, places[1]);
        }
    }
}

/// The pages of the first and of the last of some gaps.
#[inline]
fn ends(gaps: &Range<usize>) -> (usize, usize) {
    (gaps.start / PAGE, (gaps.end - 1) / PAGE)
}

impl Half {
    fn new(gaps: usize) -> Self {
        Self { gaps: vec![0; gaps], pages: vec![Page::default(); gaps / PAGE + 1] }
    }

    #[inline]
    fn taken(&self, gaps: Range<usize>) -> u128 {
        let union = |taken, gaps: Range<usize>| self.gaps[gaps].iter().fold(taken, |union, places| union | places);
        let (first, last) = ends(&gaps);
        let taken = self.pages[first].throughout | self.pages[last].throughout;
        if last - first < 2 {
            return union(taken, gaps);
        }
        let taken = self.pages[first + 1..last].iter().fold(taken, |taken, page| taken | page.somewhere);
        union(union(taken, gaps.start..(first + 1) * PAGE), last * PAGE..gaps.end)
    }

    #[inline]
    fn take(&mut self, gaps: Range<usize>, places: u128) {
        let mut add = |gaps: Range<usize>| self.gaps[gaps].iter_mut().for_each(|taken| *taken |= places);
        let (first, last) = ends(&gaps);
        self.pages[first].somewhere |= places;
        self.pages[last].somewhere |= places;
        if last - first < 2 {
            return add(gaps);
        }
        add(gaps.start..(first + 1) * PAGE);
        add(last * PAGE..gaps.end);
        for page in &mut self.pages[first + 1..last] {
            (page.throughout, page.somewhere) = (page.throughout | places, page.somewhere | places);
        }
    }
}
