//! Fits AMD's device libraries, ocml and ockl, to the module that they were linked into.

use warpwave_amd_isa::{Processor, WaveSize};
use warpwave_amd_select::with_features;
use warpwave_ir::{ConstantKind, GlobalId, GlobalKind, Linkage, Module, Result};
use warpwave_lower::fold_settings;

use crate::features::{add_features, features_of};
use crate::{Options, hsa};

/// The libraries read their settings from constants whose names start so.
const PREFIX: &str = "__oclc_";

/// Defines the settings that neither the module nor a library has, and folds the code that depends on any setting.
pub fn configure_libraries(module: &mut Module, linked: &[GlobalId], options: &Options) -> Result<()> {
    // A library serves every size of wave and every mode, so its functions take those of the module's kernels.
    let kernel = module.globals.keys().find(|&id| module[id].is_kernel());
    let features = kernel.map_or("", |id| features_of(module, id)).to_owned();
    add_features(module, linked.iter().copied(), &features);

    let is_setting = |&id: &GlobalId| module[id].name.starts_with(PREFIX) && module[id].value_type.is_int();
    let settings: Vec<GlobalId> = module.globals.keys().filter(is_setting).collect();
    let wave = with_features(with_features(options.target(), &features), &options.features).isa.wave;
    for &id in &settings {
        let value = match &module[id].name[PREFIX.len()..] {
            _ if !module[id].is_declaration() => continue,
            "ABI_version" => 100 * hsa::code_object_version(module, options.code_object_version)?,
            "ISA_version" => isa_version(options.isa.processor),
            "wavefrontsize64" => (wave == WaveSize::Wave64).into(),
            "wavefrontsize_log2" => wave.lanes().ilog2(),
            "correctly_rounded_sqrt32" => 1,
            "daz_opt" | "finite_only_opt" | "unsafe_math_opt" => 0,
            _ => continue,
        };
        define(module, id, value.into());
    }
    fold_settings(module, &settings)
}

fn define(module: &mut Module, id: GlobalId, value: u64) {
    let ty = module[id].value_type;
    let value = module.add_constant(ty, ConstantKind::Bits(value & u64::MAX >> (64 - ty.width().min(64))));
    let global = &mut module.globals[id];
    if let GlobalKind::Variable(variable) = &mut global.kind {
        (variable.initializer, variable.constant, global.linkage) = (Some(value), true, Linkage::Internal);
    }
}

/// 9010 for gfx90a: the last two digits of the name are the minor version and the stepping, in hexadecimal.
/// 10300 for gfx10-3-generic, and 11000 for gfx11-generic.
fn isa_version(processor: &Processor) -> u32 {
    let digit = |index| processor.name.chars().nth_back(index).and_then(|digit| digit.to_digit(16)).unwrap_or(0);
    let (minor, stepping) = match processor.name.split('-').nth(1) {
        Some(minor) => (minor.parse().unwrap_or(0), 0),
        None => (digit(1), digit(0)),
    };
    1000 * u32::from(processor.generation.major_version()) + 100 * minor + stepping
}
