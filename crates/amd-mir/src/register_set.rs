//! Sets of physical registers.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use warpwave_amd_isa::{File, Register};

const FILES: [File; 3] = [File::Scalar, File::Vector, File::Accumulator];

/// 256 bits for each file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([[u64; 4]; FILES.len()]);

impl RegisterSet {
    pub const EMPTY: Self = Self([[0; 4]; FILES.len()]);

    /// This set with the registers from `first` to `last`.
    #[must_use]
    pub const fn with(mut self, file: File, mut first: usize, last: usize) -> Self {
        while first <= last {
            self.0[file as usize][first / 64] |= 1 << (first % 64);
            first += 1;
        }
        self
    }

    #[inline]
    pub fn insert(&mut self, register: Register) {
        register.range().for_each(|number| self.0[register.file as usize][number / 64] |= 1 << (number % 64));
    }

    #[inline]
    pub fn contains(&self, file: File, number: usize) -> bool {
        self.0[file as usize][number / 64] >> (number % 64) & 1 != 0
    }

    #[inline]
    pub fn overlaps(&self, register: Register) -> bool {
        register.range().any(|number| self.contains(register.file, number))
    }

    /// The bits of one file, the lowest registers first.
    #[inline]
    pub fn bits(&self, file: File) -> [u64; 4] {
        self.0[file as usize]
    }

    /// The numbers of the registers of one file, in order.
    pub fn numbers(&self, file: File) -> impl DoubleEndedIterator<Item = u8> + use<> {
        let set = *self;
        (0..=u8::MAX).filter(move |&number| set.contains(file, number.into()))
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|file| std::array::from_fn(|word| combine(self.0[file][word], other.0[file][word]))))
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, u64::bitor)
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, u64::bitand)
    }
}

impl Not for RegisterSet {
    type Output = Self;

    fn not(self) -> Self {
        self.zip(self, |bits, _| !bits)
    }
}
