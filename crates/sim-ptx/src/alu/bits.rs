//! Logic, shifts, bit fields and byte permutations.

use warpwave_sim::{Cause, Class};

use super::{Integer, map, ones, pack, required, sources, wrong_type};
use crate::decode::Decoder;
use crate::op::Op;
use crate::types::Type::{self, U32};

/// What the bit-finding instructions give when there is no such bit.
const NOT_FOUND: u64 = 0xFFFF_FFFF;

pub fn decode(decoder: &mut Decoder) -> Result<Op, Cause> {
    let ty = decoder.ty()?;
    let int = Integer::of(ty)?;
    let unused = 64 - int.bits;
    match decoder.opcode {
        _ if int.bits != ty.bits() => wrong_type(ty),
        "and" => map(decoder, [ty; 2], |[a, b]| a & b),
        "or" => map(decoder, [ty; 2], |[a, b]| a | b),
        "xor" => map(decoder, [ty; 2], |[a, b]| a ^ b),
        "not" => map(decoder, [ty], move |[a]| a ^ ones(int.bits)),
        "cnot" => map(decoder, [ty], |[a]| (a == 0).into()),
        "shl" => map(decoder, [ty, U32], |[a, b]| a.unbounded_shl(b as u32)),
        "shr" if int.is_signed() => map(decoder, [ty, U32], move |[a, b]| (int.extend(a) as i64 >> b.min(63)) as u64),
        "shr" => map(decoder, [ty, U32], |[a, b]| a.unbounded_shr(b as u32)),
        "popc" => map(decoder, [ty], |[a]| a.count_ones().into()),
        "clz" => map(decoder, [ty], move |[a]| (a.leading_zeros() - unused).into()),
        "brev" => map(decoder, [ty], move |[a]| a.reverse_bits() >> unused),
        "bfind" => {
            let flip = if decoder.flag("shiftamt") { int.bits - 1 } else { 0 };
            map(decoder, [ty], move |[a]| {
                let magnitude = if a & int.sign == 0 { a } else { !int.extend(a) };
                magnitude.checked_ilog2().map_or(NOT_FOUND, |bit| (bit ^ flip).into())
            })
        }
        "bfe" => map(decoder, [ty, U32, U32], move |[a, start, length]| extract(int, a, start as u8, length as u8)),
        "bfi" => map(decoder, [ty, ty, U32, U32], |[field, base, start, length]| {
            let place = |bits: u64| bits.unbounded_shl(start as u32 & 0xFF);
            base ^ (base ^ place(field)) & place(ones(length as u32 & 0xFF))
        }),
        _ if int.bits == 32 => decode_32(decoder, ty),
        _ => wrong_type(ty),
    }
}

/// The instructions that only come in 32 bits.
fn decode_32(decoder: &mut Decoder, ty: Type) -> Result<Op, Cause> {
    match decoder.opcode {
        "lop3" => lookup(decoder),
        "prmt" => match decoder.choice(PERMUTATIONS) {
            Some(selectors) => map(decoder, [ty; 3], move |[a, b, c]| permute(a, b, selectors[c as usize & 3].into())),
            None => map(decoder, [ty; 3], |[a, b, c]| permute(a, b, c)),
        },
        "fns" => map(decoder, [ty; 3], |[mask, base, offset]| find_nth(mask, base, offset as i32)),
        "shf" => {
            let (left, limit) = (required(decoder, &[("l", true), ("r", false)])?, Limit::decode(decoder)?);
            map(decoder, [ty; 3], move |[low, high, count]| {
                (high << 32 | low) >> if left { 32 - limit.apply(count) } else { limit.apply(count) }
            })
        }
        "bmsk" => {
            let limit = Limit::decode(decoder)?;
            map(decoder, [ty; 2], move |[start, length]| ones(limit.apply(length)) << limit.apply(start))
        }
        _ => {
            let (int, limit) = (Integer::of(ty)?, Limit::decode(decoder)?);
            map(decoder, [ty; 2], move |[a, length]| extract(int, a, 0, limit.apply(length) as u8))
        }
    }
}

/// What becomes of a count of 32 or more.
#[derive(Clone, Copy)]
pub struct Limit {
    mask: u32,
}

impl Limit {
    pub fn decode(decoder: &mut Decoder) -> Result<Self, Cause> {
        Ok(Self { mask: required(decoder, &[("clamp", u32::MAX), ("wrap", 31)])? })
    }

    #[inline]
    pub fn apply(self, count: u64) -> u32 {
        (count as u32 & self.mask).min(32)
    }
}

#[inline]
fn extract(int: Integer, a: u64, start: u8, length: u8) -> u64 {
    let shifted = int.value(a).unbounded_shr(start.into()) as u64;
    if length == 0 { 0 } else { Integer::new(length.min(64).into(), int.is_signed()).element(shifted, 0) as u64 }
}

/// The place of the `offset`th set bit, going up or down from `base`.
fn find_nth(mask: u64, base: u64, offset: i32) -> u64 {
    let mut places = (0..32).filter(|place| mask >> place & 1 != 0);
    let skipped = offset.unsigned_abs().saturating_sub(1) as usize;
    let found = match offset {
        _ if base > 31 => None,
        0 => places.find(|&place| place == base),
        1.. => places.filter(|&place| place >= base).nth(skipped),
        _ => places.filter(|&place| place <= base).nth_back(skipped),
    };
    found.unwrap_or(NOT_FOUND)
}

/// For each mode of `prmt`, the general selector that each value of the two low bits stands for.
const PERMUTATIONS: &[(&str, [u16; 4])] = &[
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

#[inline]
fn permute(low: u64, high: u64, selector: u64) -> u64 {
    let bytes = (high << 32 | low).to_le_bytes();
    pack(4, 8, |index| {
        let nibble = selector >> (4 * index);
        let byte = bytes[nibble as usize & 7];
        if nibble & 8 == 0 { byte.into() } else { (byte as i8 >> 7) as u64 }
    })
}

/// `lop3`, which may also combine "the result is not zero" with a predicate.
fn lookup(decoder: &mut Decoder) -> Result<Op, Cause> {
    let table = decoder.integer(4)?;
    let rows: [u64; 8] = std::array::from_fn(|row| if table >> row & 1 == 0 { 0 } else { ones(32) });
    let compute = move |[a, b, c]: [u64; 3]| {
        let select = |by: u64, clear: u64, set: u64| clear ^ (clear ^ set) & by;
        let half = |at: usize| select(b, select(c, rows[at], rows[at + 1]), select(c, rows[at + 2], rows[at + 3]));
        select(a, half(0), half(4))
    };
    let Some(or) = decoder.choice(&[("or", true), ("and", false)]) else { return map(decoder, [U32; 3], compute) };
    let ([result, predicate], sources) = (decoder.destination_pair(0)?, sources(decoder, [U32; 3])?);
    let other = decoder.source(5, Type::Pred)?;
    Ok(Op::new(Class::Vector, move |lanes| {
        for lane in lanes.active() {
            let (value, other) = (compute(sources.map(|source| lanes.get(source, lane))), lanes.get(other, lane) != 0);
            lanes.set(result, lane, value);
            lanes.set(predicate, lane, u64::from(if or { value != 0 || other } else { value != 0 && other }));
        }
        Ok(())
    }))
}
