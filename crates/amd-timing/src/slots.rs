//! One numbering for the registers of all files, and for the other state that the passes follow as if it were
//! registers.

use warpwave_amd_isa::{File, Register};

const VECTOR: u16 = 128;
const ACCUMULATOR: u16 = VECTOR + 256;
const OTHER: u16 = ACCUMULATOR + 256;
const SLOTS: usize = OTHER as usize + 64;

/// Consecutive slots, at most 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    start: u16,
    end: u16,
}

impl Span {
    pub const M0: Self = Self::scalar(Register::M0, 1);
    pub const VCC: Self = Self::scalar(Register::VCC, 2);
    pub const EXEC: Self = Self::scalar(Register::EXEC, 2);
    /// From `vcc` to `exec`: all that an instruction may touch without naming it.
    pub const IMPLICIT: Self = Self::scalar(Register::VCC, VECTOR as u8 - Register::VCC);

    pub const fn scalar(first: u8, dwords: u8) -> Self {
        Self { start: first as u16, end: first as u16 + dwords as u16 }
    }

    /// One of the 64 slots that are no register, to which each pass gives its own meaning.
    pub const fn other(index: u8) -> Self {
        Self { start: OTHER + index as u16, end: OTHER + index as u16 + 1 }
    }

    #[inline]
    pub fn is_register(self) -> bool {
        self.start < OTHER
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    #[inline]
    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// A bit for each scalar register among the slots.
    #[inline]
    pub fn scalars(self) -> u128 {
        if self.end <= VECTOR { ((1 << (self.end - self.start)) - 1) << self.start } else { 0 }
    }

    /// The first word of a [`SlotSet`] that has any of the slots, and their bits in it and in the next.
    #[inline]
    fn bits(self) -> (usize, [u64; 2]) {
        let bits = ((1u128 << (self.end - self.start)) - 1) << (self.start % 64);
        (usize::from(self.start / 64), [bits as u64, (bits >> 64) as u64])
    }
}

impl From<Register> for Span {
    #[inline]
    fn from(Register { file, first, dwords }: Register) -> Self {
        let start = u16::from(first)
            + match file {
                File::Scalar => 0,
                File::Vector => VECTOR,
                File::Accumulator => ACCUMULATOR,
            };
        Self { start, end: start + u16::from(dwords) }
    }
}

#[derive(Clone, Copy, Default)]
pub struct SlotSet([u64; SLOTS / 64 + 1]);

impl SlotSet {
    #[inline]
    pub fn insert(&mut self, span: Span) {
        let (word, [low, high]) = span.bits();
        self.0[word] |= low;
        self.0[word + 1] |= high;
    }

    #[inline]
    pub fn overlaps(&self, span: Span) -> bool {
        let (word, [low, high]) = span.bits();
        self.0[word] & low | self.0[word + 1] & high != 0
    }

    #[inline]
    pub fn has_register(&self) -> bool {
        self.0[..usize::from(OTHER / 64)].iter().fold(0, |all, word| all | word) != 0
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |common, (own, other)| common | own & other) != 0
    }
}
