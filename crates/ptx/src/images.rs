//! Finds the parameters of OpenCL kernels that `nvvm.annotations` calls images or samplers. As with llc, one that the
//! kernel gives to an instruction has an opaque type, and any other is a pointer to that type.

use rustc_hash::{FxHashMap, FxHashSet};
use warpwave_ir::{Function, GlobalId, Module, Value};

use crate::convention::Shape;
use crate::unit::annotation;

/// The shapes, by kernel and parameter.
pub type Images = FxHashMap<(GlobalId, usize), Shape>;

pub fn find_images(module: &Module) -> Images {
    let mut images = Images::default();
    if !module.triple.ends_with("nvcl") {
        return images;
    }
    let mut arguments = FxHashMap::default();
    for (kernel, pairs) in module.metadata.named("nvvm.annotations").iter().filter_map(|&id| annotation(module, id)) {
        let Some(body) = module.bodies[kernel].as_ref().filter(|_| module[kernel].is_kernel()) else { continue };
        let arguments = arguments.entry(kernel).or_insert_with(|| arguments_of_intrinsics(module, body));
        images.extend(pairs.chunks_exact(2).filter_map(|pair| {
            let kind = match module.metadata.string(pair[0]?)? {
                "rdoimage" => ".texref",
                "wroimage" | "rdwrimage" => ".surfref",
                "sampler" => ".samplerref",
                _ => return None,
            };
            let index = module.metadata_number(pair[1]?)? as usize;
            let is_opaque = arguments.contains(body.params.get(index)?);
            Some(((kernel, index), if is_opaque { Shape::Opaque(kind) } else { Shape::Handle(kind) }))
        }));
    }
    images
}

fn arguments_of_intrinsics(module: &Module, body: &Function) -> FxHashSet<Value> {
    let calls = body.instructions().filter(|&value| body.callee(value).is_some_and(|id| module[id].is_intrinsic()));
    calls.flat_map(|call| body.operands(call)).copied().collect()
}
