//! What is worked out once for a module, and read by every function as it compiles.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Error, Global, GlobalId, Module, Result};

use crate::Options;
use crate::asm::Assemblies;
use crate::convention::Signature;
use crate::names::Names;
use crate::nvvm::Intrinsics;

pub struct Unit<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub names: Names<'a>,
    pub intrinsics: Intrinsics,
    pub assemblies: Assemblies<'a>,
    pub address_taken: SecondaryMap<GlobalId, bool>,
}

impl Unit<'_> {
    pub fn signature(&self, id: GlobalId) -> Result<Signature> {
        Signature::of_function(self.module, id, self.address_taken[id])
    }
}

/// Says that an error is in this symbol.
pub fn blame(global: &Global) -> impl Fn(Error) -> Error {
    |error| error.at_origin(global.origin).inside(&global.name)
}

/// A variable that speaks to the compiler, such as `llvm.used`, and holds no data.
pub fn is_directive(global: &Global) -> bool {
    global.name.starts_with("llvm.")
        || global.name.starts_with("nvvm.")
        || global.section.as_deref() == Some("llvm.metadata")
}
