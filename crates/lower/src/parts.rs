//! How a value of any type lies in registers: the table of parts in `docs/architecture.md`.

use warpwave_ir::{Compound, Result, Type, TypeKind, Types, bail};

/// The most parts that one value may have.
pub const MAX_PARTS: usize = 1 << 16;
pub(crate) const FAT_SPACE: u32 = 7;

/// One register of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub ty: Type,
    /// Where the part lies in the value's memory image. Lanes of a vector lie side by side, even if they are not
    /// whole bytes.
    pub bit_offset: u64,
    /// How many of the register's low bits belong to the value. The others are unspecified.
    pub bits: u32,
}

/// Whether a value of this type is its own only part.
#[inline]
pub fn is_register(types: &Types, ty: Type) -> bool {
    use Type as T;
    ty.is_pointer() && !is_descriptor(ty) && !is_fat(types, ty)
        || matches!(ty, T::I32 | T::I64 | T::F32 | T::I1 | T::F64 | T::I16 | T::F16 | T::BF16 | T::F16X2 | T::BF16X2)
}

/// AMD's buffer descriptor, alone or with an index and an offset: no address, and in registers as an integer would be.
#[inline]
pub(crate) fn is_descriptor(ty: Type) -> bool {
    ty == Type::pointer(8) || ty == Type::pointer(9)
}

/// AMD's fat pointer: an offset of 32 bits, and above it a descriptor. NVIDIA's space of that number is an ordinary one.
#[inline]
pub(crate) fn is_fat(types: &Types, ty: Type) -> bool {
    ty == Type::pointer(FAT_SPACE) && types.bits(ty) == 160
}

/// Appends the parts of a value, in the order of their offsets. Fails if there are more than [`MAX_PARTS`].
pub fn parts_of(types: &Types, ty: Type, parts: &mut Vec<Part>) -> Result<()> {
    let limit = parts.len() + MAX_PARTS;
    append_parts(types, ty, 0, limit, parts);
    if parts.len() > limit {
        bail!("a value of type {} needs more than {MAX_PARTS} registers", types.display(ty));
    }
    Ok(())
}

/// Gives up soon after `parts` has grown past `limit`.
fn append_parts(types: &Types, ty: Type, bit_offset: u64, limit: usize, parts: &mut Vec<Part>) {
    if ty.is_primitive() {
        let lane_bits = types.bits(ty.element());
        let (per_group, mut lane) = (lanes_per_part(ty), 0);
        while lane < ty.lanes() && parts.len() <= limit {
            let lanes = per_group.min(ty.lanes() - lane);
            let start = lane * lane_bits;
            let bits = lanes * lane_bits;
            let (register, step) = match group_register(ty, lanes) {
                pointer if is_fat(types, pointer) => (Type::I32, 32),
                register => (register, if register.is_pointer() { bits } else { 64 }),
            };
            let part = |low: u32| Part {
                ty: register,
                bit_offset: bit_offset.wrapping_add((start + low).into()),
                bits: step.min(bits - low),
            };
            parts.extend((0..bits).step_by(step as usize).map(part));
            lane += lanes;
        }
    } else if matches!(types.compound(ty), Some(Compound::Array { .. } | Compound::Struct { .. })) && types.size(ty) > 0
    {
        for (member, offset) in (0..).map_while(|index| types.member(ty, index)) {
            if parts.len() > limit {
                return;
            }
            append_parts(types, member, bit_offset.wrapping_add(offset.wrapping_mul(8)), limit, parts);
        }
    }
}

/// How many lanes of a vector share a register; 1 for other types.
#[inline]
pub(crate) fn lanes_per_part(ty: Type) -> u32 {
    match ty.element() {
        _ if !ty.is_vector() => 1,
        Type::I8 => 4,
        Type::I16 | Type::F16 | Type::BF16 => 2,
        _ => 1,
    }
}

/// The type of the registers that hold a scalar.
#[inline]
pub(crate) fn scalar_register(ty: Type) -> Type {
    match (ty.kind(), ty.width()) {
        (TypeKind::Int, 1 | 16) => ty,
        (TypeKind::Int, ..=32) => Type::I32,
        (TypeKind::Int | TypeKind::Fp128, _) => Type::I64,
        _ if is_descriptor(ty) => Type::I64,
        _ => ty,
    }
}

/// The type of the registers that hold `lanes` lanes of `ty`, which are no more than share one.
fn group_register(ty: Type, lanes: u32) -> Type {
    match ty.element() {
        Type::I16 if ty.is_vector() => Type::I32,
        element @ (Type::F16 | Type::BF16) if lanes == 2 => element.vector(2),
        element => scalar_register(element),
    }
}
