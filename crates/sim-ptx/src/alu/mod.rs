//! Arithmetic, logic, comparisons, conversions and matrix instructions.
//!
//! Operands arrive extended with zeros, and a result may have anything above its width. So one closure over `u64`
//! serves every integer width, and only the commonest float modes get code of their own.

mod bits;
mod compare;
mod convert;
mod float;
mod integer;
mod matrix;
mod video;

use warpwave_sim::{Cause, Class, fault};

pub use self::matrix::warpgroup::Products;
use crate::decode::Decoder;
use crate::lanes::Source;
use crate::op::Op;
use crate::types::{Kind, Type};

/// Gives `None` for an opcode of another family.
pub fn decode(decoder: &mut Decoder) -> Result<Option<Op>, Cause> {
    let family = match decoder.opcode {
        "add" | "sub" | "mul" | "mad" | "div" | "min" | "max" | "abs" | "neg" => arithmetic,
        "addc" | "subc" | "madc" | "mul24" | "mad24" | "rem" | "sad" => arithmetic,
        "fma" | "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" | "copysign" => arithmetic,
        "and" | "or" | "xor" | "not" | "cnot" | "lop3" | "shl" | "shr" | "shf" | "prmt" => bits::decode,
        "popc" | "clz" | "bfind" | "brev" | "bfe" | "bfi" | "fns" | "bmsk" | "szext" => bits::decode,
        "setp" | "set" => compare::set,
        "selp" | "slct" => compare::select,
        "testp" => compare::test,
        "cvt" => convert::decode,
        "ldmatrix" | "stmatrix" => matrix::transfer,
        "movmatrix" => matrix::transpose,
        "mma" => matrix::multiply,
        "wmma" => matrix::opaque::decode,
        "wgmma" => matrix::warpgroup::decode,
        "dp4a" | "dp2a" => video::dot_product,
        opcode if video::is_video(opcode) => video::decode,
        _ => return Ok(None),
    };
    family(decoder).map(Some)
}

fn arithmetic(decoder: &mut Decoder) -> Result<Op, Cause> {
    let ty = decoder.ty()?;
    if ty.kind() == Kind::Float { float::decode(decoder, ty) } else { integer::decode(decoder, ty) }
}

/// The operands that follow the destination.
fn sources<const N: usize>(decoder: &mut Decoder, types: [Type; N]) -> Result<[Source; N], Cause> {
    let mut sources = [Source::constant(0); N];
    for (index, ty) in types.into_iter().enumerate() {
        sources[index] = decoder.source(index + 1, ty)?;
    }
    Ok(sources)
}

/// An instruction whose one result follows from operands of these types.
fn map<const N: usize>(
    decoder: &mut Decoder,
    types: [Type; N],
    compute: impl Fn([u64; N]) -> u64 + Sync + 'static,
) -> Result<Op, Cause> {
    Ok(Op::map(Class::Vector, decoder.destination(0)?, sources(decoder, types)?, compute))
}

/// Takes a modifier that the instruction cannot do without.
fn required<T: Copy>(decoder: &mut Decoder, table: &[(&str, T)]) -> Result<T, Cause> {
    decoder.choice(table).ok_or_else(|| {
        let names: Vec<_> = table.iter().map(|row| row.0).collect();
        Cause::new(format!("it needs one of .{}", names.join(" .")))
    })
}

fn wrong_type<T>(ty: Type) -> Result<T, Cause> {
    fault!("it does not take the type .{}", ty.name())
}

/// The lowest `count` bits.
#[inline]
fn ones(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// How to read an integer, or one element of several that share a register.
#[derive(Clone, Copy)]
struct Integer {
    bits: u32,
    /// The sign bit, or 0 if there is none.
    sign: u64,
}

impl Integer {
    fn new(bits: u32, signed: bool) -> Self {
        Self { bits, sign: u64::from(signed) << (bits - 1) }
    }

    /// The type, or the elements of a packed type.
    fn of(ty: Type) -> Result<Self, Cause> {
        match ty {
            Type::U16x2 | Type::S16x2 => Ok(Self::new(16, ty == Type::S16x2)),
            _ if ty.kind() == Kind::Float || ty.bits() > 64 => wrong_type(ty),
            _ => Ok(Self::new(ty.bits(), ty.kind() == Kind::Signed)),
        }
    }

    fn is_signed(self) -> bool {
        self.sign != 0
    }

    /// Extends the value to 64 bits.
    #[inline]
    fn extend(self, bits: u64) -> u64 {
        (bits ^ self.sign).wrapping_sub(self.sign)
    }

    #[inline]
    fn value(self, bits: u64) -> i128 {
        i128::from(bits ^ self.sign) - i128::from(self.sign)
    }

    /// The value of one element of `bits`, counted from the bottom.
    #[inline]
    fn element(self, bits: u64, index: u32) -> i64 {
        self.extend(bits >> (index * self.bits) & ones(self.bits)) as i64
    }

    /// The nearest value in range, extended to 64 bits.
    #[inline]
    fn saturate(self, value: i128) -> u64 {
        value.clamp(-i128::from(self.sign), (ones(self.bits) - self.sign).into()) as u64
    }
}

/// Joins `count` elements of `bits` bits, the first at the bottom.
#[inline]
fn pack(count: u32, bits: u32, mut element: impl FnMut(u32) -> u64) -> u64 {
    (0..count).fold(0, |packed, index| packed | (element(index) & ones(bits)) << (index * bits))
}
