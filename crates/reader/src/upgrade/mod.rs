//! Rewrites the spellings of other LLVM versions, and of libNVVM, into those of LLVM 22.

mod phi;

use warpwave_ir::{GlobalKind, Intrinsic, Module, Result};

pub(crate) fn upgrade(module: &mut Module) -> Result<()> {
    for global in module.globals.values_mut() {
        if let GlobalKind::Function(info) = &mut global.kind {
            info.intrinsic = Intrinsic::from_name(&global.name);
        }
    }
    phi::merge_entries(module)
}

/// LLVM 24 puts the processor in the architecture's name: `amdgpu9.42-amd-amdhsa`.
pub(crate) fn triple(triple: &str) -> String {
    let (architecture, rest) = triple.split_at(triple.find('-').unwrap_or(triple.len()));
    if architecture.starts_with("amdgpu") { format!("amdgcn{rest}") } else { triple.to_owned() }
}
