//! Rewrites the spellings of other LLVM versions, and of libNVVM, into those of LLVM 22.
//!
//! The module is not verified yet, so nothing here may rely on its being well formed.

mod amd_target;
mod amdgcn;
mod annotations;
mod bytes;
mod elementwise;
mod generic;
mod intrinsics;
mod nvvm;
mod old_call;
mod phi;

use cranelift_entity::EntitySet;
use warpwave_ir::{Flags, GlobalId, Module, Result};

/// Marks an `elementwise` atomic access until it is upgraded. Only `cmpxchg`, which cannot be one, is ever weak.
pub(crate) const ELEMENTWISE: Flags = Flags::WEAK;

/// The rare things that a reader has met, so that the bodies of other modules need no search for them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seen {
    pub byte_types: bool,
    pub elementwise: bool,
}

/// Returns the declarations that nothing uses any more.
pub(crate) fn upgrade(module: &mut Module, seen: Seen) -> Result<EntitySet<GlobalId>> {
    phi::merge_entries(module)?;
    if seen.byte_types {
        bytes::cast_pointers_through_integers(module);
    }
    if seen.elementwise {
        elementwise::split_atomics(module)?;
    }
    amd_target::move_to_attributes(module);
    annotations::move_to_attributes(module)?;
    intrinsics::upgrade(module)
}
