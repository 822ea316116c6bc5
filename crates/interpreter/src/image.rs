//! Values as the bytes that they are in memory.

use num_bigint::BigUint;
use warpwave_ir::{Type, Types};

use crate::datum::{Datum, Scalar, State, junk_word, low_bits, members};

#[derive(Clone, Copy, Debug, Default)]
pub struct Byte {
    pub bits: u8,
    pub undefined: u8,
    pub state: State,
}

impl Byte {
    pub fn new(bits: u8) -> Self {
        Self { bits, ..Self::default() }
    }

    pub fn junk(count: u64) -> Vec<Self> {
        (0..count).map(|_| Self { bits: junk_word() as u8, undefined: 0xFF, state: State::Plain }).collect()
    }
}

/// What a store writes. Padding is undefined.
pub fn encode(types: &Types, ty: Type, datum: &Datum) -> Vec<Byte> {
    let mut bytes = Byte::junk(types.store_size(ty));
    encode_at(types, ty, datum, &mut bytes, 0);
    bytes
}

fn encode_at(types: &Types, ty: Type, datum: &Datum, bytes: &mut [Byte], start: u64) {
    match datum {
        Datum::Scalar(scalar) => put_scalar(scalar, bytes, start),
        Datum::List(items) => {
            for ((member, offset), item) in members(types, ty).zip(items) {
                encode_at(types, member, item, bytes, start + offset);
            }
        }
    }
}

/// `start` counts bits.
pub fn put_scalar(scalar: &Scalar, bytes: &mut [Byte], start: u64) {
    let (skip, width) = (start % 8, u64::from(scalar.width));
    let [bits, undefined] = [&scalar.bits, &scalar.undefined].map(|bits| (bits << skip).to_bytes_le());
    for (index, byte) in bytes[start as usize / 8..(start + width).div_ceil(8) as usize].iter_mut().enumerate() {
        let (low, high) = (if index == 0 { skip } else { 0 }, (skip + width - 8 * index as u64).min(8));
        let kept = !((1_u16 << high) - (1 << low)) as u8;
        byte.bits = byte.bits & kept | bits.get(index).unwrap_or(&0);
        byte.undefined = byte.undefined & kept | undefined.get(index).unwrap_or(&0);
        if byte.state != State::Poison {
            byte.state = scalar.state;
        }
    }
}

pub fn decode(types: &Types, ty: Type, bytes: &[Byte]) -> Datum {
    decode_at(types, ty, bytes, 0)
}

fn decode_at(types: &Types, ty: Type, bytes: &[Byte], start: u64) -> Datum {
    if !ty.is_scalar() {
        let items = members(types, ty).map(|(member, offset)| decode_at(types, member, bytes, start + offset));
        return Datum::List(items.collect());
    }
    let width = types.bits(ty);
    let bytes = &bytes[start as usize / 8..(start + u64::from(width)).div_ceil(8) as usize];
    let gather = |field: fn(&Byte) -> u8| {
        low_bits(BigUint::from_bytes_le(&bytes.iter().map(field).collect::<Vec<_>>()) >> (start % 8), width)
    };
    let is_nan = bytes.iter().all(|byte| byte.state == State::AnyNan(ty));
    let state = if is_nan { State::AnyNan(ty) } else { State::Plain };
    let scalar = Scalar { ty, width, bits: gather(|byte| byte.bits), undefined: gather(|byte| byte.undefined), state };
    scalar.tainted_if(bytes.iter().any(|byte| byte.state == State::Poison)).into()
}
