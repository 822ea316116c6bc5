//! Types, and values of them that favour the places where arithmetic goes wrong.

use std::fmt;

use fastrand::Rng;
use num_bigint::BigUint;

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    name: &'static str,
    exponent: u32,
}

/// An integer, a float, or a vector of either.
#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    /// Of one lane.
    pub bits: u32,
    pub format: Option<Format>,
    pub lanes: Option<u32>,
}

const fn float(name: &'static str, bits: u32, exponent: u32) -> Number {
    Number { bits, format: Some(Format { name, exponent }), lanes: None }
}

pub const fn int(bits: u32) -> Number {
    Number { bits, format: None, lanes: None }
}

pub const HALF: Number = float("half", 16, 5);
pub const BFLOAT: Number = float("bfloat", 16, 8);
pub const FLOAT: Number = float("float", 32, 8);
pub const DOUBLE: Number = float("double", 64, 11);
pub const QUAD: Number = float("fp128", 128, 15);

pub fn ones(bits: u32) -> BigUint {
    (BigUint::from(1_u8) << bits) - 1_u8
}

impl Number {
    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub fn total_bits(self) -> u32 {
        self.count() * self.bits
    }

    pub fn bytes(self) -> u32 {
        self.total_bits().div_ceil(8)
    }

    pub fn lane(self) -> Self {
        Self { lanes: None, ..self }
    }

    /// As many lanes of another type.
    pub fn of(self, lane: Self) -> Self {
        Self { lanes: self.lanes, ..lane }
    }

    /// The bits of one lane. Never a NaN, whose payload need not survive.
    fn random_lane(self, rng: &mut Rng) -> BigUint {
        let noise = BigUint::new((0..self.bits.div_ceil(32)).map(|_| rng.u32(..)).collect()) & ones(self.bits);
        let Some(format) = self.format else {
            let (one, place) = (BigUint::from(1_u8), rng.u32(..self.bits));
            let bits = match rng.u8(..8) {
                0 => rng.u8(..3).into(),
                1 => rng.u8(..70).into(),
                2 => ones(self.bits - 1) + rng.u8(..3),
                3 => (one << place) + rng.u8(..3) - 1_u8,
                4 => ones(8 * rng.u32(1..5)) << (8 * rng.u32(..4)),
                5 => noise >> place,
                _ => return noise,
            };
            return (if rng.u8(..4) == 0 { bits ^ ones(self.bits) } else { bits }) & ones(self.bits);
        };
        let (digits, infinite) = (self.bits - format.exponent - 1, (1 << format.exponent) - 1);
        let exponent = match rng.u8(..12) {
            0 | 1 => rng.choice([0, 0, 1, infinite - 1, infinite]).unwrap_or(0),
            2 => rng.u32(..infinite),
            3 => (infinite / 2 + rng.u32(..130)).min(infinite - 1),
            _ => infinite / 2 + rng.u32(..8) - 2,
        };
        let fraction = match rng.u8(..6) {
            _ if exponent == infinite => BigUint::ZERO,
            0 | 1 => BigUint::ZERO,
            2 => BigUint::from(rng.u8(..8)) << (digits - 3),
            3 => ones(rng.u32(1..=digits)),
            _ => noise & ones(digits),
        };
        BigUint::from(rng.u32(..2) << format.exponent | exponent) << digits | fraction
    }

    /// As memory holds it.
    pub fn random_bytes(self, rng: &mut Rng) -> Vec<u8> {
        let packed = (0..self.count()).fold(BigUint::ZERO, |packed, _| packed << self.bits | self.random_lane(rng));
        let mut bytes = packed.to_bytes_le();
        bytes.resize(self.bytes() as usize, 0);
        bytes
    }

    pub fn random_constant(self, rng: &mut Rng) -> String {
        if self.lanes.is_none() || rng.bool() {
            return self.splat(self.random_lane(rng));
        }
        let lane = self.lane();
        format!("<{}>", list((0..self.count()).map(|_| format!("{lane} {}", lane.random_constant(rng)))))
    }

    /// The constant that has these bits in each lane.
    pub fn splat(self, bits: impl Into<BigUint>) -> String {
        let bits = bits.into() & ones(self.bits);
        let word = |index| bits.iter_u64_digits().nth(index).unwrap_or(0);
        let text = match self.lane() {
            HALF => format!("0xH{bits:04X}"),
            BFLOAT => format!("0xR{bits:04X}"),
            FLOAT => format!("0x{:016X}", f64::from(f32::from_bits(word(0) as u32)).to_bits()),
            DOUBLE => format!("0x{bits:016X}"),
            QUAD => format!("0xL{:016X}{:016X}", word(0), word(1)),
            _ => bits.to_string(),
        };
        if self.lanes.is_some() { format!("splat ({} {text})", self.lane()) } else { text }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.format) {
            (Some(lanes), _) => write!(f, "<{lanes} x {}>", self.lane()),
            (None, Some(format)) => f.write_str(format.name),
            (None, None) => write!(f, "i{}", self.bits),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Shared,
    Private,
    Generic,
    Constant,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Global => "ptr addrspace(1)",
            Self::Shared => "ptr addrspace(3)",
            Self::Private => "PRIVATE_PTR",
            Self::Generic => "ptr",
            Self::Constant => "ptr addrspace(4)",
        })
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Number(Number),
    /// To a window of the thread's own memory. It is never a member of another type.
    Pointer(Space),
    Array(usize, Box<Type>),
    Struct {
        members: Vec<Type>,
        is_packed: bool,
    },
}

impl From<Number> for Type {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl Type {
    pub fn members(&self) -> Vec<&Self> {
        match self {
            Self::Array(len, element) => vec![element; *len],
            Self::Struct { members, .. } => members.iter().collect(),
            Self::Number(_) | Self::Pointer(_) => Vec::new(),
        }
    }

    fn enclose(&self, inside: String) -> String {
        match self {
            Self::Struct { is_packed: true, .. } => format!("<{{ {inside} }}>"),
            Self::Struct { .. } => format!("{{ {inside} }}"),
            _ => format!("[{inside}]"),
        }
    }

    pub fn random_constant(&self, rng: &mut Rng) -> String {
        match self {
            Self::Number(number) => number.random_constant(rng),
            _ if rng.u8(..8) == 0 => "zeroinitializer".to_owned(),
            _ => self.enclose(list(self.members().iter().map(|ty| format!("{ty} {}", ty.random_constant(rng))))),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Pointer(space) => space.fmt(f),
            Self::Array(len, element) => write!(f, "[{len} x {element}]"),
            Self::Struct { members, .. } => f.write_str(&self.enclose(list(members))),
        }
    }
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
