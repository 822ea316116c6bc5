//! Comparisons and selections.

use warpwave_float::F32;
use warpwave_sim::{Cause, Class};

use super::float::Mode;
use super::{Integer, map, pack, required, sources, wrong_type};
use crate::decode::Decoder;
use crate::lanes::{Destination, Source};
use crate::op::Op;
use crate::types::{Kind, Type};

/// The outcomes for which a comparison is true.
#[derive(Clone, Copy)]
pub struct Relation(u8);

const UNORDERED: u8 = 1;
const LESS: u8 = 2;
const EQUAL: u8 = 4;
const GREATER: u8 = 8;

const RELATIONS: &[(&str, u8)] = &[
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
    ("lo", LESS),
    ("ls", LESS | EQUAL),
    ("hi", GREATER),
    ("hs", GREATER | EQUAL),
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

impl Relation {
    pub fn decode(decoder: &mut Decoder) -> Result<Self, Cause> {
        required(decoder, RELATIONS).map(Self)
    }

    #[inline]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        self.0 >> (u8::from(a <= b) + 3 * u8::from(a >= b) - 2 * u8::from(a == b)) & 1 != 0
    }
}

/// The truth tables of the ways to combine a comparison, the high bit of the row's number, with a predicate.
const COMBINATIONS: &[(&str, u64)] = &[("and", 0b1000), ("or", 0b1110), ("xor", 0b0110)];

/// `setp` and `set`.
pub fn set(decoder: &mut Decoder) -> Result<Op, Cause> {
    let relation = Relation::decode(decoder)?;
    let result = if decoder.opcode == "set" { decoder.ty()? } else { Type::Pred };
    if result.bits() > 32 {
        return wrong_type(result);
    }
    let ty = decoder.ty()?;
    let operands = sources(decoder, [ty; 2])?;
    if ty.kind() == Kind::Float {
        let mode = Mode::decode(decoder, ty)?;
        let value = move |bits, index| mode.format.to_f64(mode.element(bits, index));
        let holds = move |a, b, index| relation.holds(value(a, index), value(b, index));
        deliver(decoder, (mode.class(), result, mode.count), operands, holds)
    } else {
        let Integer { sign, .. } = Integer::of(ty)?;
        deliver(decoder, (Class::Vector, result, 1), operands, move |a, b, _| relation.holds(a ^ sign, b ^ sign))
    }
}

/// Writes the outcomes for `count` pairs of elements as a result of the given type.
fn deliver(
    decoder: &mut Decoder,
    (class, result, count): (Class, Type, u32),
    [a, b]: [Source; 2],
    holds: impl Fn(u64, u64, u32) -> bool + Sync + 'static,
) -> Result<Op, Cause> {
    let combination = decoder.choice(COMBINATIONS);
    let c = if combination.is_some() { decoder.source(3, Type::Pred)? } else { Source::constant(1) };
    let table = combination.unwrap_or(COMBINATIONS[0].1);
    let combine = move |outcome: bool, c: u64| table >> (2 * u64::from(outcome) + c) & 1;
    if result != Type::Pred {
        let truth = if result.kind() == Kind::Float { Mode::decode(decoder, result)?.format.one() } else { u64::MAX };
        return Ok(Op::map(class, decoder.destination(0)?, [a, b, c], move |[a, b, c]| {
            pack(count, result.bits() / count, |index| truth * combine(holds(a, b, index), c))
        }));
    }
    let [first, second] = decoder.destination_pair(0)?;
    if combination.is_none() && second.0 == Destination::SINK.0 {
        return Ok(Op::map(class, first, [a, b], move |[a, b]| holds(a, b, 0).into()));
    }
    Ok(Op::new(class, move |lanes| {
        for lane in lanes.active() {
            let [a, b, c] = [a, b, c].map(|source| lanes.get(source, lane));
            lanes.set(first, lane, combine(holds(a, b, 0), c));
            lanes.set(second, lane, combine(if count == 2 { holds(a, b, 1) } else { !holds(a, b, 0) }, c));
        }
        Ok(())
    }))
}

/// `selp` and `slct`.
pub fn select(decoder: &mut Decoder) -> Result<Op, Cause> {
    let ty = decoder.ty()?;
    if decoder.opcode == "selp" {
        return map(decoder, [ty, ty, Type::Pred], |[a, b, c]| if c != 0 { a } else { b });
    }
    match decoder.ty()? {
        Type::S32 => map(decoder, [ty, ty, Type::S32], |[a, b, c]| if c as i32 >= 0 { a } else { b }),
        Type::F32 => {
            let mode = Mode::decode(decoder, Type::F32)?;
            map(
                decoder,
                [ty, ty, Type::F32],
                move |[a, b, c]| if F32.to_f64(mode.element(c, 0)) >= 0.0 { a } else { b },
            )
        }
        other => wrong_type(other),
    }
}

/// `testp`.
pub fn test(decoder: &mut Decoder) -> Result<Op, Cause> {
    type Property = fn(warpwave_float::Format, u64) -> bool;
    const PROPERTIES: &[(&str, Property)] = &[
        ("finite", |format, a| format.is_finite(a)),
        ("infinite", |format, a| format.is_infinite(a)),
        ("number", |format, a| !format.is_nan(a)),
        ("notanumber", |format, a| format.is_nan(a)),
        // PTX counts the zeros as normal.
        ("normal", |format, a| format.is_finite(a) && !format.is_denormal(a)),
        ("subnormal", |format, a| format.is_denormal(a)),
    ];
    let (property, ty) = (required(decoder, PROPERTIES)?, decoder.ty()?);
    let Mode { format, .. } = Mode::decode(decoder, ty)?;
    map(decoder, [ty], move |[a]| property(format, a).into())
}
