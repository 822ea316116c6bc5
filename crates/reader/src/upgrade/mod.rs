//! Rewrites the spellings of other LLVM versions, and of libNVVM, into those of LLVM 22.
//!
//! The module is not verified yet, so nothing here may rely on its being well formed.

mod amdgcn;
mod annotations;
mod generic;
mod intrinsics;
mod nvvm;
mod old_call;
mod phi;

use cranelift_entity::EntitySet;
use warpwave_ir::{GlobalId, Module, Result};

/// Returns the declarations that nothing uses any more.
pub(crate) fn upgrade(module: &mut Module) -> Result<EntitySet<GlobalId>> {
    phi::merge_entries(module)?;
    annotations::move_to_attributes(module)?;
    intrinsics::upgrade(module)
}

/// LLVM 24 puts the processor in the architecture's name: `amdgpu9.42-amd-amdhsa`.
pub(crate) fn triple(triple: &str) -> String {
    let (architecture, rest) = triple.split_at(triple.find('-').unwrap_or(triple.len()));
    if architecture.starts_with("amdgpu") { format!("amdgcn{rest}") } else { triple.to_owned() }
}
