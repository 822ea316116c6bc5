//! The `llvm.amdgcn.*` intrinsics.

use warpwave_ir::Module;

pub struct Intrinsics;

impl Intrinsics {
    /// Finds each declared intrinsic's row, and tells the module its effects.
    pub fn resolve(module: &mut Module) -> Self {
        Self
    }
}
