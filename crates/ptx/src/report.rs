//! What is known of each kernel before ptxas compiles it.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Global, GlobalId, Module};

use crate::select::Body;
use crate::space;

#[derive(Clone, Debug)]
pub struct KernelReport {
    pub name: String,
    /// Of the variables that it or its callees name, without padding.
    pub shared_bytes: u64,
    /// Of its own variables.
    pub stack_bytes: u64,
}

pub(crate) fn report_kernels(module: &Module, bodies: &[Body]) -> Vec<KernelReport> {
    let is_shared = |global: &Global| global.space == space::SHARED && !global.is_declaration();
    let has_shared = module.globals.values().any(is_shared);
    let mut seen_by = SecondaryMap::<GlobalId, Option<GlobalId>>::new();
    let report = |kernel: &Body| {
        let (mut shared_bytes, mut open) = (0u64, Vec::from_iter(has_shared.then_some(kernel)));
        while let Some(body) = open.pop() {
            for &id in body.symbols.iter().filter(|&&id| seen_by[id].replace(kernel.id) != Some(kernel.id)) {
                if is_shared(&module[id]) {
                    shared_bytes = shared_bytes.saturating_add(module.types.size(module[id].value_type));
                } else if let Ok(index) = bodies.binary_search_by_key(&id, |body| body.id) {
                    open.push(&bodies[index]);
                }
            }
        }
        KernelReport { name: module[kernel.id].name.clone(), shared_bytes, stack_bytes: kernel.stack_bytes }
    };
    bodies.iter().filter(|body| module[body.id].is_kernel()).map(report).collect()
}
