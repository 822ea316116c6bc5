//! What is worked out once for a module, and read by every function as it compiles.

use warpwave_ir::Module;

use crate::Options;
use crate::asm::Assemblies;
use crate::names::Names;
use crate::nvvm::Intrinsics;

pub struct Unit<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub names: Names<'a>,
    /// From `Intrinsics::resolve`, which runs before the module is frozen. `nvvm::write_call` reads it.
    pub intrinsics: Intrinsics,
    /// `asm::write_call` reads it.
    pub assemblies: Assemblies<'a>,
}
