//! What the options mean for NVIDIA's processors.

use warpwave_ir::{DataLayout, Module};
use warpwave_ptx::Processor;

use crate::suggest::unknown;
use crate::{Error, ErrorKind, FileType, Options};

pub(crate) const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// llc's processors that CUDA has dropped. llc 22 and rustc 1.95 default to sm_30.
pub(crate) const RETIRED: &[&str] = &["sm_20", "sm_21", "sm_30", "sm_32", "sm_35", "sm_37"];
/// Its PTX runs on every GPU that CUDA still supports.
pub(crate) const OLDEST: &str = "sm_50";

const PTX_VERSIONS: &[u32] = &[
    32, 40, 41, 42, 43, 50, 60, 61, 62, 63, 64, 65, 70, 71, 72, 73, 74, 75, 76, 77, 78, 80, 81, 82, 83, 84, 85, 86, 87,
    88, 90, 91, 92, 93, 94,
];

const REFLECT_FUNCTIONS: &[&str] = &["__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect"];
/// The keys whose answers are module flags.
const REFLECTED_FLAGS: &[(&str, &str)] =
    &[("__CUDA_FTZ", "nvvm-reflect-ftz"), ("__CUDA_PREC_SQRT", "nvvm-reflect-prec-sqrt")];

pub(crate) fn data_layout(options: &Options) -> &'static str {
    if options.short_pointers { DataLayout::NVPTX64_SHORT_POINTERS } else { DataLayout::NVPTX64 }
}

pub(crate) fn back_end_options(options: &Options, processor: Processor) -> Result<warpwave_ptx::Options, Error> {
    if matches!(options.file_type, FileType::Object | FileType::Hsaco) {
        let message = format!("-filetype=obj and hsaco are not supported for {processor}; ptxas assembles its PTX");
        return Err(Error::new(ErrorKind::Input, message));
    }
    let mut back_end = warpwave_ptx::Options::new(processor);
    back_end.ptx_version = ptx_version(&options.features)?;
    back_end.optimize = !options.unoptimized;
    back_end.wide_multiply_add = options.wide_multiply_add;
    back_end.approximates_division = options.approximates_division;
    back_end.contract = options.fp_contract.for_back_end();
    Ok(back_end)
}

/// The highest version that is left on. Clang lists the processor as a feature too, which adds nothing.
fn ptx_version(features: &[String]) -> Result<Option<u32>, Error> {
    let mut versions = Vec::new();
    for feature in features {
        let name = feature.trim_start_matches(['+', '-']);
        match name
            .strip_prefix("ptx")
            .and_then(|digits| digits.parse().ok())
            .filter(|number| PTX_VERSIONS.contains(number))
        {
            Some(version) if feature.starts_with('-') => versions.retain(|&other| other != version),
            Some(version) => versions.push(version),
            None if Processor::from_name(name).is_some() || RETIRED.contains(&name) => {}
            None => {
                let known = PTX_VERSIONS.iter().rev().map(|version| format!("ptx{version}"));
                return Err(Error::new(ErrorKind::Options, unknown("feature", name, known)));
            }
        }
    }
    Ok(versions.into_iter().max())
}

/// Resolves `__nvvm_reflect`. The caller's answers come first, and an unknown key gives 0.
pub(crate) fn reflect(module: &mut Module, options: &Options, processor: Processor) -> warpwave_ir::Result<()> {
    let flag = |&(key, name)| Some((key, module.metadata_number(module.flag(name)?)? as i32));
    let given = options.reflections.iter().rev().map(|(key, value)| (key.as_str(), *value));
    let arch = ("__CUDA_ARCH", processor.sm() as i32 * 10);
    let answers: Vec<(&str, i32)> = given.chain([arch]).chain(REFLECTED_FLAGS.iter().filter_map(flag)).collect();
    warpwave_lower::answer_queries(module, REFLECT_FUNCTIONS, |question| {
        answers.iter().find(|(key, _)| key.as_bytes() == question).map_or(0, |&(_, value)| value.into())
    })
}
