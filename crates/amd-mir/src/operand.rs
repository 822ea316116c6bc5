//! Virtual registers and operands.

use std::fmt;

use warpwave_amd_isa::{Register, Special};

/// The file that a virtual register is in. The allocator may move vector values to accumulation registers.
pub use warpwave_amd_isa::File as Bank;

/// A virtual register: one dword, with one definition and a live range of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u32);
cranelift_entity::entity_impl!(Reg, "%");

/// Virtual registers with consecutive numbers, all from one call of [`Function::new_regs`](crate::Function::new_regs).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Regs(u32);

impl Regs {
    const COUNT_BITS: u32 = 6;
    /// How many virtual registers a function can have.
    pub const LIMIT: usize = 1 << (32 - Self::COUNT_BITS);

    #[inline]
    pub fn new(first: Reg, dwords: u8) -> Self {
        Self(first.0 << Self::COUNT_BITS | u32::from(dwords))
    }

    #[inline]
    pub fn first(self) -> Reg {
        Reg(self.0 >> Self::COUNT_BITS)
    }

    #[inline]
    pub fn dwords(self) -> u8 {
        (self.0 % (1 << Self::COUNT_BITS)) as u8
    }

    #[inline]
    pub fn at(self, index: u8) -> Reg {
        Reg(self.first().0 + u32::from(index))
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Reg> + DoubleEndedIterator + Clone {
        (0..self.dwords()).map(move |index| self.at(index))
    }
}

impl fmt::Debug for Regs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.dwords() {
            1 => write!(f, "{}", self.first()),
            dwords => write!(f, "%[{}:{}]", self.first().0, self.at(dwords - 1).0),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// No operand in this place; `off` in an address.
    #[default]
    None,
    /// Any bits. Only copies and phis read it.
    Undef,
    Virtual(Regs),
    /// Until allocation, only a register that is never allocated: `exec`, `m0`, a trap temporary, a frame register.
    Fixed(Register),
    /// The bits that the place reads, sign-extended if it has 64. It is encoded inline if it can be.
    Constant(u32),
    /// The high half of a 64-bit constant whose low half is zero.
    HighHalf(u32),
    /// A number in the instruction word.
    Immediate(u16),
    Special(Special),
    /// Reads as zero and discards what is written.
    Null,
    /// In a source's place: the registers of `dst[0]`, which hold [`Inst::tied`](crate::Inst).
    Tied,
}

impl Operand {
    pub const ZERO: Self = Self::Constant(0);
    pub const ONES: Self = Self::Constant(u32::MAX);

    /// The 64-bit constant with these bits, if one operand can say it.
    pub fn constant64(bits: u64) -> Option<Self> {
        match i32::try_from(bits as i64) {
            Ok(narrow) => Some(Self::Constant(narrow as u32)),
            Err(_) => (bits as u32 == 0).then_some(Self::HighHalf((bits >> 32) as u32)),
        }
    }

    #[inline]
    pub fn regs(self) -> Option<Regs> {
        if let Self::Virtual(regs) = self { Some(regs) } else { None }
    }

    #[inline]
    pub fn fixed(self) -> Option<Register> {
        if let Self::Fixed(register) = self { Some(register) } else { None }
    }

    #[inline]
    pub fn constant(self) -> Option<u32> {
        if let Self::Constant(bits) = self { Some(bits) } else { None }
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::None
    }

    /// The number of registers; zero for any other operand.
    #[inline]
    pub fn dwords(self) -> u8 {
        match self {
            Self::Virtual(regs) => regs.dwords(),
            Self::Fixed(register) => register.dwords,
            _ => 0,
        }
    }

    /// Some of the registers of a tuple.
    #[inline]
    pub fn slice(self, start: u8, dwords: u8) -> Self {
        match self {
            Self::Virtual(regs) => Self::Virtual(Regs::new(regs.at(start), dwords)),
            Self::Fixed(register) => Self::Fixed(Register { first: register.first + start, dwords, ..register }),
            other => other,
        }
    }

    /// One dword of a tuple or of a 64-bit constant.
    #[inline]
    pub fn word(self, index: u8) -> Self {
        match (self, index) {
            (Self::Constant(bits), 1..) => Self::Constant((bits as i32 >> 31) as u32),
            (Self::HighHalf(_), 0) => Self::ZERO,
            (Self::HighHalf(bits), _) => Self::Constant(bits),
            _ => self.slice(index, 1),
        }
    }
}

impl From<Reg> for Operand {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self::Virtual(Regs::new(reg, 1))
    }
}

impl From<Regs> for Operand {
    #[inline]
    fn from(regs: Regs) -> Self {
        Self::Virtual(regs)
    }
}

impl From<Register> for Operand {
    #[inline]
    fn from(register: Register) -> Self {
        Self::Fixed(register)
    }
}
