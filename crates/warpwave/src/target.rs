//! The processors, and which of them a module is for.

use warpwave_ir::Module;
use warpwave_ptx::Processor;

use crate::suggest::unknown;
use crate::{Error, ErrorKind};

/// A processor that warpwave generates code for.
#[derive(Clone, Copy, Debug)]
pub struct Target(Processor);

impl Target {
    /// The name for [`Options::cpu`](crate::Options::cpu), such as `sm_90a`.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// Its main features. The first is the lowest PTX version that knows it, such as `ptx78`.
    pub fn features(&self) -> Vec<String> {
        let version = format!("ptx{}", self.0.least_ptx_version());
        std::iter::once(version).chain(self.0.features().map(str::to_owned)).collect()
    }
}

/// Every processor, oldest first.
pub fn targets() -> impl Iterator<Item = Target> {
    Processor::ALL.iter().copied().map(Target)
}

/// What the name of a processor stands for.
#[derive(Clone, Copy)]
pub(crate) enum Cpu {
    Nvidia(Processor),
    Amd,
}

impl Cpu {
    /// `blame` is the kind of error for a name that is not known.
    pub fn from_name(name: &str, blame: ErrorKind) -> Result<Self, Error> {
        match Processor::from_name(name) {
            Some(processor) => Ok(Self::Nvidia(processor)),
            None if name.starts_with("gfx") => Ok(Self::Amd),
            None => Err(Error::new(blame, unknown("processor", name, targets().map(|target| target.name())))),
        }
    }

    /// The `target-cpu` of the module's functions. Where they differ, the newest runs the code of them all.
    pub fn of_module(module: &Module) -> Option<Result<Self, Error>> {
        let defined = module.globals.keys().filter(|&id| !module[id].is_declaration());
        let names = defined.filter_map(|id| module.function_attributes(id).function.text("target-cpu"));
        let newest = names.max_by_key(|&name| targets().position(|target| target.name() == name))?;
        Some(Self::from_name(newest, ErrorKind::Input))
    }
}

/// The first part of a triple; empty if the triple is.
pub(crate) fn arch(triple: &str) -> &str {
    triple.split('-').next().unwrap_or_default()
}

/// Whether code for these triples can be linked. libdevice has long served both sizes of pointer with one triple.
pub(crate) fn are_compatible(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|triple| arch(triple).trim_end_matches("64"));
    first == second || [first, second].iter().any(|arch| ["", "unknown"].contains(arch))
}

pub(crate) fn no_amd() -> Error {
    Error::new(ErrorKind::Input, "code generation for AMD GPUs is not supported; -filetype=llvm is")
}

/// Refuses a triple that there is no back end for.
pub(crate) fn check_triple(triple: &str) -> Result<(), Error> {
    let message = match arch(triple) {
        "" | "unknown" | "nvptx64" => return Ok(()),
        "amdgcn" => return Err(no_amd()),
        "nvptx" => "32-bit PTX is not supported, as CUDA has dropped it; the triple must be nvptx64".to_owned(),
        _ => format!("the triple `{triple}` is not that of a supported GPU; -mtriple=nvptx64-nvidia-cuda replaces it"),
    };
    Err(Error::new(ErrorKind::Input, message))
}
