//! What a module tells the system that loads it, in the terms that all systems share.

use warpwave_amd_mir::Setting;
use warpwave_amd_select::System;
use warpwave_code_object::Value;

use crate::hsa::Kernel;
use crate::object::Image;

/// What assembly text states in directives of its own.
pub(crate) struct Runtime {
    pub target_id: String,
    /// Those that have descriptors.
    pub kernels: Vec<Kernel>,
    pub metadata: Metadata,
}

pub(crate) enum Metadata {
    Hsa(Value),
    Pal(Value),
    /// PAL's oldest form: the number and the value of each register.
    PalPairs(Vec<[u32; 2]>),
    None,
}

pub(crate) fn target_id(image: &Image) -> String {
    let (unit, system) = (image.unit, image.unit.system);
    let vendor = match unit.module.triple.split('-').nth(1) {
        _ if system == System::Hsa => "amd",
        Some(vendor @ ("amd" | "mesa")) => vendor,
        _ => "unknown",
    };
    let mut id = format!("amdgcn-{vendor}-{}--{}", system.name(), unit.target.isa.processor.name);
    for (mode, setting) in [("sramecc", image.sramecc), ("xnack", image.xnack)] {
        match setting {
            Setting::On if system == System::Hsa => id.extend([":", mode, "+"]),
            Setting::Off if system == System::Hsa => id.extend([":", mode, "-"]),
            _ => {}
        }
    }
    id
}
