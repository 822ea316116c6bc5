//! The numbers for operations and their flags, which instructions and constant expressions share.

use warpwave_ir::{Flags, FloatPredicate, IntPredicate, Op, Result, Type};

use super::record::{damaged, lookup};

#[inline]
pub fn binary(number: u64, ty: Type) -> Result<Op> {
    use Op::*;
    if !ty.element().is_float() {
        const INTEGER: &[Op] = &[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
        return lookup(INTEGER, number, "binary operation").copied();
    }
    Ok(match number {
        0 => FAdd,
        1 => FSub,
        2 => FMul,
        4 => FDiv,
        6 => FRem,
        _ => return Err(damaged("an integer operation has float operands")),
    })
}

pub fn unary(number: u64) -> Result<Op> {
    lookup(&[Op::FNeg], number, "unary operation").copied()
}

#[inline]
pub fn cast(number: u64) -> Result<Op> {
    use Op::*;
    // The last is `ptrtoaddr`.
    #[rustfmt::skip]
    const CASTS: &[Op] = &[
        Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr, Bitcast, AddrSpaceCast,
        PtrToInt,
    ];
    lookup(CASTS, number, "cast").copied()
}

#[inline]
pub fn comparison(number: u64) -> Result<Op> {
    match number.checked_sub(32) {
        Some(index) => lookup(IntPredicate::ALL, index, "integer predicate").copied().map(Op::ICmp),
        None => lookup(FloatPredicate::ALL, number, "float predicate").copied().map(Op::FCmp),
    }
}

/// What the bits of a flags field mean depends on the operation.
#[inline]
pub fn flags(op: Op, field: u64) -> Flags {
    use Op::*;
    let bit = |index: u32, flags| if field >> index & 1 != 0 { flags } else { Flags::empty() };
    match op {
        _ if field == 0 => Flags::empty(),
        Add | Sub | Mul | Shl | Trunc => bit(0, Flags::NUW) | bit(1, Flags::NSW),
        UDiv | SDiv | LShr | AShr => bit(0, Flags::EXACT),
        Or => bit(0, Flags::DISJOINT),
        ZExt => bit(0, Flags::NNEG),
        UiToFp => bit(0, Flags::NNEG) | flags(FAdd, field >> 1),
        ICmp(_) => bit(0, Flags::SAME_SIGN),
        Gep(_) => bit(0, Flags::INBOUNDS | Flags::NSW) | bit(1, Flags::NSW) | bit(2, Flags::NUW),
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp(_) | FpTrunc | FpExt | SiToFp | Select | Phi(_) | Call(_) => {
            bit(0, Flags::FAST)
                | bit(1, Flags::NO_NANS)
                | bit(2, Flags::NO_INFS)
                | bit(3, Flags::NO_SIGNED_ZEROS)
                | bit(4, Flags::RECIPROCAL)
                | bit(5, Flags::CONTRACT)
                | bit(6, Flags::APPROXIMATE)
                | bit(7, Flags::REASSOC)
        }
        _ => Flags::empty(),
    }
}
