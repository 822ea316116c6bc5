//! What is worked out once for a module, and read by every function as it compiles.

use std::sync::OnceLock;

use cranelift_entity::SecondaryMap;
use warpwave_ir::{ConstantKind, Global, GlobalId, Metadata, MetadataId, Module, Result, SourceFiles};
use warpwave_lower::Growth;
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
    /// Only if the module has locations.
    pub source_files: Option<SourceFiles>,
    pub uses_clusters: OnceLock<bool>,
    pub growth: Growth,
}

impl Unit<'_> {
    pub fn signature(&self, id: GlobalId) -> Result<Signature> {
        Signature::of_function(self.module, id, self.address_taken[id], &self.images)
    }

    /// A block finds another's shared memory with `mapa`, and must meet it at a barrier of the cluster before it goes
    /// there. Code that we do not see might do both.
    pub fn may_use_clusters(&self) -> bool {
        *self.uses_clusters.get_or_init(|| {
            let mentions = |text: &str| text.contains("cluster") || text.contains("mapa");
            let functions = self.module.globals.values().filter(|global| global.function().is_some());
            let is_replaceable = |global: &Global| global.is_declaration() || global.linkage.is_interposable();
            let mut texts = self.module.inline_asm.values().map(|asm| &asm.text).chain([&self.module.asm]);
            texts.any(|text| mentions(text))
                || functions
                    .into_iter()
                    .any(|it| if it.is_intrinsic() { mentions(&it.name) } else { is_replaceable(it) })
        })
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
