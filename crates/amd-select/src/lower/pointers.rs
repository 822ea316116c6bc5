//! Casts between address spaces and the tests of a flat pointer's space, on legal form. Afterwards an `AddrSpaceCast`
//! only adds or drops a high word, whatever its operand.

use warpwave_ir::{IntPredicate, Op, Result, Type, Value, bail};
use warpwave_lower::{Builder, Rewrite};

use crate::space;

/// How many additions are searched for the object that a pointer is in.
const MAX_STEPS: usize = 8;

/// These have a window among the flat addresses, and since their address 0 is in use, their null is all ones.
fn is_segment(space: u32) -> bool {
    matches!(space, space::LDS | space::PRIVATE)
}

fn null(b: &mut Builder, ty: Type) -> Value {
    b.constant(ty, if is_segment(ty.space()) { u32::MAX.into() } else { 0 })
}

pub(super) fn cast(b: &mut Builder, cast: Value) -> Result<Rewrite> {
    let (source, ty) = (b.function.operand(cast, 0), b.ty(cast));
    let spaces = [b.ty(source).space(), ty.space()];
    let is_special = |space| space == space::REGION || (space::BUFFER_FAT..=space::BUFFER_STRIDED).contains(&space);
    if spaces.into_iter().any(is_special) {
        bail!("a cast from address space {} to {} is not supported", spaces[0], spaces[1]);
    }
    if !spaces.into_iter().any(is_segment) {
        return Ok(Rewrite::Keep);
    }
    if !spaces.contains(&space::FLAT) {
        return Ok(Rewrite::Replace(b.undef(ty)));
    }
    if is_never_null(b, source) {
        return Ok(Rewrite::Keep);
    }
    let (from_null, to_null) = (null(b, b.ty(source)), null(b, ty));
    let (is_valid, moved) = (b.icmp(IntPredicate::Ne, source, from_null), b.cast(Op::AddrSpaceCast, source, ty));
    Ok(Rewrite::Replace(if source == from_null { to_null } else { b.select(is_valid, moved, to_null) }))
}

fn is_never_null(b: &mut Builder, mut pointer: Value) -> bool {
    if is_segment(b.ty(pointer).space()) && b.known_bits(pointer).max != u32::MAX.into() {
        return true;
    }
    for _ in 0..MAX_STEPS {
        match b.function.op(pointer) {
            Op::PtrAdd => pointer = b.function.operand(pointer, 0),
            Op::Alloca(..) => return true,
            Op::Global(symbol) => return is_segment(b.module[symbol].space),
            _ => break,
        }
    }
    false
}

/// The intrinsics that are about address spaces.
pub(super) fn call(b: &mut Builder, call: Value) -> Option<Value> {
    let name = b.module[b.function.callee(call)?].name.strip_prefix("llvm.amdgcn.")?;
    let (&[_, pointer], ty) = (b.function.operands(call), b.ty(call)) else { return None };
    match name {
        _ if !b.ty(pointer).is_pointer() => None,
        "is.shared" if ty == Type::I1 => Some(is_in(b, pointer, space::LDS)),
        "is.private" if ty == Type::I1 => Some(is_in(b, pointer, space::PRIVATE)),
        _ if name.starts_with("addrspacecast.nonnull") && ty.is_pointer() => {
            Some(b.cast(Op::AddrSpaceCast, pointer, ty))
        }
        _ => None,
    }
}

fn is_in(b: &mut Builder, pointer: Value, space: u32) -> Value {
    if b.function.op(pointer) == Op::AddrSpaceCast {
        return b.boolean(b.ty(b.function.operand(pointer, 0)).space() == space);
    }
    b.is_in_window(pointer, space)
}
