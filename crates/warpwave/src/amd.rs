//! What the options mean for AMD's processors.

use warpwave_amd::{FEATURES, Format};
use warpwave_amd_isa::{Features, Isa, Processor};

use crate::suggest::unknown;
use crate::{Error, ErrorKind, FileType, Options};

pub(crate) const TRIPLE: &str = "amdgcn-amd-amdhsa";

pub(crate) fn back_end_options(
    options: &Options,
    processor: &'static Processor,
) -> Result<warpwave_amd::Options, Error> {
    if let Some(version) = options.code_object_version.filter(|version| !matches!(version, 4..=6)) {
        let message = format!("code object version {version} is not supported; 4, 5 and 6 are");
        return Err(Error::new(ErrorKind::Options, message));
    }
    Ok(warpwave_amd::Options {
        isa: Isa { processor, wave: processor.default_wave() },
        features: features(&options.features, processor)?,
        code_object_version: options.code_object_version,
        format: match options.file_type {
            FileType::Object => Format::Relocatable,
            FileType::Hsaco | FileType::Loadable => Format::Linked,
            FileType::Assembly | FileType::Llvm => Format::Assembly,
        },
        contract: options.fp_contract.for_back_end(),
        optimize: !options.unoptimized,
        threads: 1,
    })
}

/// As one list, each with its sign.
fn features(given: &[String], processor: &Processor) -> Result<String, Error> {
    let signed = |feature: &String| {
        let (name, known) = (feature.trim_start_matches(['+', '-']), FEATURES.split_whitespace());
        match if feature.starts_with('-') { '-' } else { '+' } {
            _ if !known.clone().any(|own| own == name) => Err(unknown("feature", name, known)),
            '+' if name == "wavefrontsize32" && !processor.has(Features::WAVE32) => {
                Err(format!("{} has no waves of 32", processor.name))
            }
            sign => Ok(format!("{sign}{name}")),
        }
    };
    let all = given.iter().map(signed).collect::<Result<Vec<_>, _>>();
    Ok(all.map_err(|message| Error::new(ErrorKind::Options, message))?.join(","))
}
