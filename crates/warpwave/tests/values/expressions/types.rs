//! Types, and what their bits mean.

use std::fmt;

use fastrand::Rng;
use num_bigint::BigInt;

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    name: &'static str,
    /// What comes before the bits of a constant.
    prefix: &'static str,
    exponent: u32,
    pub fraction: u32,
}

pub const FORMATS: [Format; 4] = [
    Format { name: "half", prefix: "0xH", exponent: 5, fraction: 10 },
    Format { name: "bfloat", prefix: "0xR", exponent: 8, fraction: 7 },
    Format { name: "float", prefix: "0x", exponent: 8, fraction: 23 },
    Format { name: "double", prefix: "0x", exponent: 11, fraction: 52 },
];

impl Format {
    pub fn is_double(self) -> bool {
        self.fraction == 52
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent - 1)) - 1
    }

    fn infinity(self) -> u64 {
        ((1 << self.exponent) - 1) << self.fraction
    }

    fn sign(self) -> u64 {
        1 << (self.exponent + self.fraction)
    }

    pub fn decode(self, bits: &BigInt) -> f64 {
        let bits = u64::try_from(bits).unwrap();
        let magnitude = bits & !self.sign();
        let exponent = (magnitude >> self.fraction).max(1);
        let units = (magnitude - ((exponent - 1) << self.fraction)) as f64;
        let value = match magnitude.cmp(&self.infinity()) {
            _ if self.is_double() => return f64::from_bits(bits),
            std::cmp::Ordering::Less => units * 2f64.powi(exponent as i32 - self.bias() - self.fraction as i32),
            std::cmp::Ordering::Equal => f64::INFINITY,
            std::cmp::Ordering::Greater => f64::NAN,
        };
        if bits == magnitude { value } else { -value }
    }

    /// Rounds to the nearest, and to even on a tie. Every NaN gives the same quiet one.
    pub fn encode(self, value: f64) -> BigInt {
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(1 - self.bias(), self.bias() + 1);
        let magnitude = match value {
            _ if value.is_nan() => return (self.infinity() | 1 << (self.fraction - 1)).into(),
            _ if self.is_double() => value.abs().to_bits(),
            _ => {
                let units = (value.abs() * 2f64.powi(self.fraction as i32 - exponent)).round_ties_even() as u64;
                units.saturating_add(((exponent + self.bias() - 1) as u64) << self.fraction).min(self.infinity())
            }
        };
        (magnitude | if value.is_sign_negative() { self.sign() } else { 0 }).into()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Integer(u32),
    Float(Format),
}

impl Element {
    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(width) => width,
            Self::Float(format) => 1 + format.exponent + format.fraction,
        }
    }

    /// The low bits of a number.
    pub fn wrap(self, number: BigInt) -> BigInt {
        number & ((BigInt::from(1) << self.bits()) - 1)
    }

    pub fn signed(self, bits: &BigInt) -> BigInt {
        bits - (bits >> (self.bits() - 1) << self.bits())
    }

    /// The least and the greatest integer of this width.
    pub fn range(self, signed: bool) -> (BigInt, BigInt) {
        let half: BigInt = BigInt::from(1) << (self.bits() - 1);
        if signed { (-&half, half - 1) } else { (0.into(), 2 * half - 1) }
    }

    pub fn is_nan(self, bits: &BigInt) -> bool {
        matches!(self, Self::Float(format) if format.decode(bits).is_nan())
    }

    /// Favours the values at which arithmetic goes wrong.
    pub fn random(self, rng: &mut Rng) -> BigInt {
        let noise = self
            .wrap((0..self.bits().div_ceil(64)).fold(BigInt::ZERO, |bits, _| bits << 64 | BigInt::from(rng.u64(..))));
        let (place, near, sign) = (rng.u32(..self.bits()), rng.i32(-2..3), if rng.bool() { 1 } else { -1 });
        match (self, rng.u8(..6)) {
            (Self::Integer(_), 0) => self.wrap(near.into()),
            (Self::Integer(_), 1) => self.wrap(self.range(true).0 + near),
            (Self::Integer(_), 2) => self.wrap((BigInt::from(sign) << place) + near),
            (Self::Integer(_), 3) => self.wrap((noise >> place) * sign),
            (Self::Integer(_), _) => noise,
            (Self::Float(format), kind) => format.encode(match kind {
                0 => f64::from(sign) * rng.choice([0.0, 0.0, 1.0, f64::INFINITY, f64::NAN]).unwrap(),
                1 => f64::from(rng.i32(-40..40)) / 4.0,
                2 => f64::from(sign) * 2f64.powi(rng.i32(0..130)) + f64::from(near),
                3 => format.decode(&(noise >> place)),
                4 => f64::from(sign) * rng.f64() * 2f64.powi(rng.i32(-4..12)),
                _ => format.decode(&noise),
            }),
        }
    }

    pub fn constant(self, bits: &BigInt) -> String {
        match self {
            Self::Integer(_) => format!("{}", self.signed(bits)),
            Self::Float(format) if self.bits() == 16 => format!("{}{bits:04X}", format.prefix),
            Self::Float(format) => format!("{}{:016X}", format.prefix, format.decode(bits).to_bits()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub element: Element,
    pub lanes: Option<usize>,
}

impl Type {
    pub fn count(self) -> usize {
        self.lanes.unwrap_or(1)
    }

    pub fn bits(self) -> usize {
        self.count() * self.element.bits() as usize
    }

    pub fn of(self, element: Element) -> Self {
        Self { element, ..self }
    }

    /// As in the name of an intrinsic.
    pub fn suffix(self) -> String {
        let kind = match self.element {
            Element::Integer(_) => "i",
            Element::Float(format) if format.name == "bfloat" => "bf",
            Element::Float(_) => "f",
        };
        format!("{}{kind}{}", self.lanes.map_or(String::new(), |lanes| format!("v{lanes}")), self.element.bits())
    }

    /// The lanes side by side, as memory and `bitcast` have them.
    pub fn pack<'a>(self, lanes: impl DoubleEndedIterator<Item = &'a BigInt>) -> BigInt {
        lanes.rfold(BigInt::ZERO, |packed, lane| packed << self.element.bits() | lane)
    }

    pub fn lane(self, packed: &BigInt, index: usize) -> BigInt {
        self.element.wrap(packed >> (index * self.element.bits() as usize))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.element) {
            (Some(lanes), element) => write!(f, "<{lanes} x {}>", Self { element, lanes: None }),
            (None, Element::Integer(width)) => write!(f, "i{width}"),
            (None, Element::Float(format)) => f.write_str(format.name),
        }
    }
}
