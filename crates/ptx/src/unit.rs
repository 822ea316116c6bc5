//! What is worked out once for a module, and read by every function as it compiles.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{ConstantKind, Global, GlobalId, Metadata, MetadataId, Module, Result};
use warpwave_lower::asm::Assemblies;

use crate::Options;
use crate::convention::Signature;
use crate::images::Images;
use crate::names::Names;
use crate::nvvm::Intrinsics;

pub struct Unit<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub names: Names<'a>,
    pub intrinsics: Intrinsics,
    pub assemblies: Assemblies<'a>,
    /// Whether any inline assembly has them.
    pub has_tied_operands: bool,
    pub address_taken: SecondaryMap<GlobalId, bool>,
    pub images: Images,
}

impl Unit<'_> {
    pub fn signature(&self, id: GlobalId) -> Result<Signature> {
        Signature::of_function(self.module, id, self.address_taken[id], &self.images)
    }
}

/// The symbol that an entry of `nvvm.annotations` is about, and its keys and values in turn.
pub fn annotation(module: &Module, node: MetadataId) -> Option<(GlobalId, &[Option<MetadataId>])> {
    let [Some(subject), pairs @ ..] = module.metadata.items(node) else { return None };
    let Metadata::Constant(constant) = module.metadata.nodes[*subject] else { return None };
    let ConstantKind::Global(id) = module[constant].kind else { return None };
    Some((id, pairs))
}

/// A variable that speaks to the compiler, such as `llvm.used`, and holds no data.
pub fn is_directive(global: &Global) -> bool {
    global.name.starts_with("llvm.")
        || global.name.starts_with("nvvm.")
        || global.section.as_deref() == Some("llvm.metadata")
}
