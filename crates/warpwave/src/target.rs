//! The processors, and which of them a module is for.

use warpwave_amd::System;
use warpwave_amd_isa::{Features, Isa, PROCESSORS};
use warpwave_ir::{DataLayout, Module};

use crate::suggest::unknown;
use crate::{Error, ErrorKind, Options, amd, nvidia};

/// A processor that warpwave generates code for.
#[derive(Clone, Copy, Debug)]
pub struct Target(Cpu);

impl Target {
    /// The name for [`Options::cpu`](crate::Options::cpu), such as `sm_90a` or `gfx942`.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// Its main features. For NVIDIA the first is the lowest PTX version that knows it, such as `ptx78`; for AMD it is
    /// the default size of a wave, such as `wavefrontsize32`.
    pub fn features(&self) -> Vec<String> {
        match self.0 {
            Cpu::Nvidia(processor) => {
                let version = format!("ptx{}", processor.least_ptx_version());
                std::iter::once(version).chain(processor.features().map(str::to_owned)).collect()
            }
            Cpu::Amd(processor) => {
                let waves = Isa::all().filter(|isa| isa.processor == processor);
                let modes: &[_] = if processor.has(Features::WAVE32) { &["cumode"] } else { &["sramecc", "xnack"] };
                let waves = waves.map(|isa| format!("wavefrontsize{}", isa.wave.lanes()));
                waves.chain(modes.iter().map(|&mode| mode.to_owned())).collect()
            }
        }
    }
}

/// Every processor: NVIDIA's, oldest first, and then AMD's.
pub fn targets() -> impl Iterator<Item = Target> {
    warpwave_ptx::Processor::ALL.iter().copied().map(Cpu::Nvidia).chain(PROCESSORS.iter().map(Cpu::Amd)).map(Target)
}

/// What the name of a processor stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cpu {
    Nvidia(warpwave_ptx::Processor),
    Amd(&'static warpwave_amd_isa::Processor),
}

impl Cpu {
    /// `blame` is the kind of error for a name that is not known.
    pub fn from_name(name: &str, options: &Options, blame: ErrorKind) -> Result<Self, Error> {
        let name = if options.stands_in_for_llc && nvidia::RETIRED.contains(&name) { nvidia::OLDEST } else { name };
        let nvidia = warpwave_ptx::Processor::from_name(name).map(Self::Nvidia);
        let known = nvidia.or_else(|| warpwave_amd_isa::Processor::named(name).map(Self::Amd));
        known.ok_or_else(|| {
            let mut names: Vec<_> = targets().map(|target| target.name()).collect();
            let message = unknown("processor", name, &names);
            if let Some(vendor) = ["gfx", "sm_"].into_iter().find(|vendor| name.starts_with(vendor)) {
                names.retain(|name| name.starts_with(vendor));
            }
            Error::new(blame, format!("{message} (supported: {})", names.join(", ")))
        })
    }

    /// The `target-cpu` of the module's functions. Where they differ, the newest runs the code of them all.
    pub fn of_module(module: &Module, options: &Options) -> Option<Result<Self, Error>> {
        let defined = module.globals.keys().filter(|&id| !module[id].is_declaration());
        let names = defined.filter_map(|id| module.function_attributes(id).function.text("target-cpu"));
        let newest = names.max_by_key(|&name| targets().position(|target| target.name() == name));
        let default = (options.stands_in_for_llc && family(&module.triple) == "nvptx64").then_some(nvidia::OLDEST);
        Some(Self::from_name(newest.or(default)?, options, ErrorKind::Input))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Nvidia(processor) => processor.name(),
            Self::Amd(processor) => processor.name,
        }
    }

    /// Like llc, a back end imposes its layout on the module.
    pub fn data_layout(self, options: &Options) -> &'static str {
        match self {
            Self::Nvidia(_) => nvidia::data_layout(options),
            Self::Amd(_) => DataLayout::AMDGCN,
        }
    }

    /// Refuses a triple that is not for this processor, and completes one that names no architecture.
    pub fn settle_triple(self, triple: &mut String) -> Result<(), Error> {
        let own = if let Self::Nvidia(_) = self { nvidia::TRIPLE } else { amd::TRIPLE };
        let system = triple.split('-').nth(2).unwrap_or_default();
        let message = match (family(triple), self) {
            ("nvptx64", Self::Nvidia(_)) => return Ok(()),
            ("amdgcn", Self::Amd(_)) if System::of_triple(triple).is_none() => {
                format!(
                    "the system `{system}` of the triple `{triple}` is not supported; amdhsa, amdpal and mesa3d are"
                )
            }
            ("amdgcn", Self::Amd(_)) if System::of_triple(triple) != Some(System::Hsa) => {
                triple.replace_range(..arch(triple).len(), "amdgcn");
                return Ok(());
            }
            ("", _) | ("amdgcn", Self::Amd(_)) => {
                own.clone_into(triple);
                return Ok(());
            }
            _ => format!("the triple `{triple}` is not for {}; -mtriple={own} replaces it", self.name()),
        };
        Err(Error::new(ErrorKind::Input, message))
    }
}

/// The first part of a triple; empty if the triple is.
pub(crate) fn arch(triple: &str) -> &str {
    triple.split('-').next().unwrap_or_default()
}

/// The architecture by its one name, or empty if the triple has none. Later LLVMs write AMD's as in `amdgpu9.42`.
fn family(triple: &str) -> &str {
    match arch(triple) {
        "unknown" => "",
        arch if arch.starts_with("amdgpu") => "amdgcn",
        arch => arch,
    }
}

/// Whether code for these triples can be linked. libdevice has long served both sizes of pointer with one triple.
pub(crate) fn are_compatible(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|triple| family(triple).trim_end_matches("64"));
    first == second || first.is_empty() || second.is_empty()
}

/// Refuses a triple that there is no back end for.
pub(crate) fn check_triple(triple: &str) -> Result<(), Error> {
    let message = match family(triple) {
        "" | "nvptx64" | "amdgcn" => return Ok(()),
        "nvptx" => "32-bit PTX is not supported, as CUDA has dropped it; the triple must be nvptx64".to_owned(),
        _ => format!(
            "the triple `{triple}` is not that of a supported GPU; -mtriple={} or {} replaces it",
            nvidia::TRIPLE,
            amd::TRIPLE
        ),
    };
    Err(Error::new(ErrorKind::Input, message))
}
