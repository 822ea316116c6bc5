//! Hashes of 32 bits, which a table keeps beside its entries so that it can grow without looking at them.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::{Op, Type};

/// Of an operation and a digest of its operands. It leaves out what seldom differs, and is quicker than the derived one.
#[inline]
pub fn operation_hash(op: Op, ty: Type, operands: u64) -> u32 {
    let payload = match op {
        Op::Const(bits) => bits,
        Op::Global(id) => id.as_u32().into(),
        Op::Constant(id) => id.as_u32().into(),
        Op::Asm(id) => id.as_u32().into(),
        Op::Metadata(id) => id.as_u32().into(),
        Op::ICmp(predicate) => predicate as u64,
        Op::FCmp(predicate) => predicate as u64,
        Op::Intrinsic(intrinsic) => intrinsic as u64,
        _ => 0,
    };
    let operation = FxBuildHasher.hash_one((std::mem::discriminant(&op), ty)) ^ payload;
    let product = u128::from(operation) * u128::from(operands ^ 0x9E37_79B9_7F4A_7C15);
    let folded = product as u64 ^ (product >> 64) as u64;
    (folded ^ folded >> 32) as u32
}

/// A table takes its bucket from the low bits and its tag from the high ones.
#[inline]
pub fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
