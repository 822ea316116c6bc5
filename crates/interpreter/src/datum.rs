//! Values at run time.

use std::cell::Cell;

use num_bigint::{BigInt, BigUint, Sign};
use warpwave_ir::{Type, Types};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Plain,
    /// A NaN of this type, whose sign and payload LLVM leaves open.
    AnyNan(Type),
    /// Also whatever is computed from undefined bits in a way that is not followed bit by bit.
    Poison,
}

#[derive(Clone, Debug)]
pub struct Scalar {
    pub ty: Type,
    pub width: u32,
    pub bits: BigUint,
    /// The bits that could as well be otherwise.
    pub undefined: BigUint,
    pub state: State,
}

pub fn ones(width: u32) -> BigUint {
    (BigUint::from(1_u8) << width) - 1_u8
}

pub fn low_bits(bits: BigUint, width: u32) -> BigUint {
    if bits.bits() > width.into() { bits & ones(width) } else { bits }
}

thread_local! {
    static JUNK: Cell<u32> = const { Cell::new(0) };
}

/// Makes a run repeatable.
pub fn restart_junk() {
    JUNK.set(0);
}

/// Other bits each time, with no byte zero.
pub fn junk_word() -> u32 {
    JUNK.set(JUNK.get().wrapping_mul(0x2C92_77B5).wrapping_add(0xAC56_4B05));
    (JUNK.get() ^ JUNK.get() >> 15) | 0x2020_2020
}

impl Scalar {
    /// An integer or a float, cut to its width.
    pub fn new(ty: Type, bits: impl Into<BigUint>) -> Self {
        Self::with_width(ty, ty.width(), bits.into())
    }

    /// Also a pointer.
    pub fn of(types: &Types, ty: Type, bits: impl Into<BigUint>) -> Self {
        Self::with_width(ty, types.bits(ty), bits.into())
    }

    fn with_width(ty: Type, width: u32, bits: BigUint) -> Self {
        Self { ty, width, bits: low_bits(bits, width), undefined: BigUint::ZERO, state: State::Plain }
    }

    pub fn boolean(truth: bool) -> Self {
        Self::new(Type::I1, truth)
    }

    /// A defined value of this one's type.
    pub fn like(&self, bits: impl Into<BigUint>) -> Self {
        Self::with_width(self.ty, self.width, bits.into())
    }

    /// A defined value of this one's type: the number modulo two to the width.
    pub fn wrapping(&self, number: &BigInt) -> Self {
        let low = low_bits(number.magnitude().clone(), self.width);
        self.like(if number.sign() == Sign::Minus { ones(self.width) - low + 1_u8 } else { low })
    }

    pub fn undef(&self) -> Self {
        let junk = BigUint::new((0..self.width.div_ceil(32)).map(|_| junk_word()).collect());
        Self { undefined: ones(self.width), ..self.like(junk) }
    }

    /// For an operation that makes poison: junk takes the place of the bits.
    pub fn poison_if(self, condition: bool) -> Self {
        if condition { self.undef().tainted_if(true) } else { self }
    }

    /// For an operation that passes poison on: the bits stay.
    pub fn tainted_if(self, condition: bool) -> Self {
        if condition { Self { state: State::Poison, ..self } } else { self }
    }

    pub fn is_poison(&self) -> bool {
        self.state == State::Poison
    }

    pub fn is_defined(&self) -> bool {
        !self.is_poison() && self.undefined == BigUint::ZERO
    }

    pub fn is_zero(&self) -> bool {
        self.bits == BigUint::ZERO
    }

    pub fn sign_bit(&self) -> bool {
        self.bits.bit(u64::from(self.width) - 1)
    }

    pub fn number(&self, signed: bool) -> BigInt {
        let unsigned = BigInt::from(self.bits.clone());
        if signed && self.sign_bit() { unsigned - (BigInt::from(1) << self.width) } else { unsigned }
    }

    /// The least and the greatest number of this one's type.
    pub fn limits(&self, signed: bool) -> (BigInt, BigInt) {
        let greatest = BigInt::from(ones(self.width - u32::from(signed)));
        (if signed { !&greatest } else { BigInt::ZERO }, greatest)
    }

    pub fn can_hold(&self, number: &BigInt, signed: bool) -> bool {
        self.wrapping(number).number(signed) == *number
    }

    /// Saturates.
    pub fn to_u64(&self) -> u64 {
        u64::try_from(&self.bits).unwrap_or(u64::MAX)
    }

    /// The low 128 bits.
    pub fn to_u128(&self) -> u128 {
        self.bits.iter_u64_digits().take(2).rev().fold(0, |bits, digit| bits << 64 | u128::from(digit))
    }
}

#[derive(Clone, Debug)]
pub enum Datum {
    Scalar(Scalar),
    /// A vector's lanes, an aggregate's members, a tuple's parts, or nothing.
    List(Vec<Datum>),
}

impl Default for Datum {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl From<Scalar> for Datum {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl Datum {
    /// A value of any type, with `scalar` giving each of its scalars from a zero of that one's type.
    pub fn filled(types: &Types, ty: Type, scalar: &mut impl FnMut(Scalar) -> Scalar) -> Self {
        if ty.is_scalar() {
            return scalar(Scalar::of(types, ty, 0_u8)).into();
        }
        Self::List(members(types, ty).map(|(member, _)| Self::filled(types, member, scalar)).collect())
    }

    /// The only item, or else a list of them.
    pub fn from_parts(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::List(parts) }
    }

    /// A scalar is its own only item.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Scalar(_) => std::slice::from_ref(self),
            Self::List(items) => items,
        }
    }

    /// Panics if this is a list, which verified IR rules out.
    pub fn scalar(&self) -> &Scalar {
        match self {
            Self::Scalar(scalar) => scalar,
            Self::List(_) => panic!("the IR has a vector or an aggregate where a scalar belongs"),
        }
    }

    /// A scalar stands for each lane.
    pub fn lane(&self, index: usize) -> &Scalar {
        match self {
            Self::Scalar(scalar) => scalar,
            Self::List(lanes) => lanes[index].scalar(),
        }
    }

    pub fn scalars(&self) -> Vec<&Scalar> {
        match self {
            Self::Scalar(scalar) => vec![scalar],
            Self::List(items) => items.iter().flat_map(Self::scalars).collect(),
        }
    }

    pub fn map(&self, change: &impl Fn(&Scalar) -> Scalar) -> Self {
        match self {
            Self::Scalar(scalar) => change(scalar).into(),
            Self::List(items) => Self::List(items.iter().map(|item| item.map(change)).collect()),
        }
    }

    pub fn tainted_if(self, condition: bool) -> Self {
        if condition { self.map(&|scalar| scalar.clone().tainted_if(true)) } else { self }
    }
}

/// The lanes or members of a type, each with its offset in bits.
pub fn members(types: &Types, ty: Type) -> impl Iterator<Item = (Type, u64)> {
    (0..).map_while(move |index| {
        if ty.is_vector() {
            (index < ty.lanes().into()).then(|| (ty.element(), index * u64::from(types.bits(ty.element()))))
        } else {
            types.member(ty, index).map(|(member, offset)| (member, offset * 8))
        }
    })
}
