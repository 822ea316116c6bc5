//! What the shared passes ask about memory.

use warpwave_amd_mir::{Memories, Target};
use warpwave_ir::{Align, Flags, Op, Result, RmwOp, Type};
use warpwave_lower::Action;

use super::opcodes::{self, Path};
use crate::intrinsics::has_buffer_atomic;
use crate::space;

/// A buffer is in global memory.
fn path_of(space: u32) -> Result<Path> {
    Path::of(if space == space::BUFFER_FAT { space::GLOBAL } else { space })
}

/// For an atomic access to a value of type `ty`. Those to pointers are made on integers.
pub(crate) fn action(target: &Target, op: Op, ty: Type, address: Type, flags: Flags) -> Action {
    // Selection reports a space that it cannot reach.
    let Ok(path) = path_of(address.space()) else { return Action::Legal };
    let has = |operation| match address.space() {
        space::BUFFER_FAT => has_buffer_atomic(target.isa.processor, operation, ty),
        _ => opcodes::atomic(target, operation, ty, path, true).is_some(),
    };
    let is_legal = match op {
        Op::AtomicRmw(RmwOp::Xchg, _) => has(Some(RmwOp::Xchg)),
        Op::AtomicRmw(RmwOp::Add, _) => has(Some(RmwOp::Add)),
        Op::AtomicRmw(operation, _) => {
            has(Some(operation)) && (path == Path::Lds || !flags.contains(Flags::FAR_MEMORY))
        }
        Op::CmpXchg(..) => has(None),
        _ => ty.width() * ty.lanes() <= 64,
    };
    if is_legal { Action::Legal } else { Action::Expand }
}

/// Any alignment will do. In LDS a misaligned access is slow however narrow it is, so aligned dwords are kept apart,
/// and later paired.
pub(crate) fn access_bytes(space: u32, bytes: u64, align: Align) -> u64 {
    let most = if space == space::LDS && align.bytes() >= 4 { align.bytes() } else { u64::MAX };
    match bytes.min(most) {
        16.. => 16,
        12.. => 12,
        bytes => 1 << bytes.max(1).ilog2(),
    }
}

pub(crate) fn spaces_overlap(first: u32, second: u32) -> bool {
    let memories = |space| path_of(space).map_or(Memories::all(), Path::memories);
    memories(first).intersects(memories(second))
}
