//! Compiles a module: each function to its bytes, then all of it to one description, and that to the output.

use warpwave_amd_isa::{Features, Isa};
use warpwave_amd_mir::Target;
use warpwave_amd_select::Legality;
use warpwave_amd_select::{System, Unit, with_features};
use warpwave_ir::{Contract, Function, GlobalId, Module, Result, bail};

use crate::callees::compile_all;
use crate::features::add_features;
use crate::object::Image;
use crate::pipeline::Observer;
use crate::usage::Totals;
use crate::{KernelReport, assembly, graphics, hsa};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Assembly,
    Relocatable,
    Linked,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub isa: Isa,
    /// As in `target-features`, which they override.
    pub features: String,
    /// For a module that does not state its own.
    pub code_object_version: Option<u32>,
    pub format: Format,
    pub contract: Contract,
    /// False at `-O0`.
    pub optimize: bool,
    /// The most threads that compile functions.
    pub threads: usize,
}

impl Options {
    pub(crate) fn target(&self) -> Target {
        let target = Target { contract: self.contract, optimize: self.optimize, ..Target::new(self.isa) };
        with_features(target, &self.features)
    }
}

pub struct Compiled {
    pub bytes: Vec<u8>,
    pub kernels: Vec<KernelReport>,
}

/// Compiles a verified module in source form. Neither the output nor the error depends on the number of threads.
pub fn compile(mut module: Module, options: &Options, observe: Observer) -> Result<Compiled> {
    let mut sources = Vec::new();
    hsa::add_startup_kernels(&mut module)?;
    let unit = analyse(&mut module, options, &mut sources)?;
    let routines = compile_all(&unit, sources, options.threads, observe)?;

    let (totals, mut image) = (Totals::new(&unit, &routines), Image::new(&unit)?);
    let lay_out = if unit.system == System::Hsa { hsa::lay_out } else { graphics::lay_out };
    let (runtime, kernels) = lay_out(&mut image, routines, &totals)?;
    image.finish()?;
    let bytes = match options.format {
        Format::Assembly => assembly::write(&image, &runtime)?.into_bytes(),
        Format::Relocatable => image.object.to_relocatable(),
        Format::Linked => image.link()?,
    };
    Ok(Compiled { bytes, kernels })
}

/// Writes what is known about the intrinsics into the module, and gives the answers to all other questions.
pub fn inform_optimizer(module: &mut Module, options: &Options) -> Result<Legality> {
    add_features(module, module.globals.keys(), &options.features);
    warpwave_amd_select::describe_intrinsics(module, options.target())?;
    Ok(Legality { target: options.target(), registers: u32::MAX })
}

/// Describes where each argument and result of each function lives.
pub fn describe_abi(mut module: Module, options: &Options) -> Result<String> {
    warpwave_amd_select::describe_abi(&analyse(&mut module, options, &mut Vec::new())?)
}

fn analyse<'a>(
    module: &'a mut Module,
    options: &Options,
    sources: &mut Vec<(GlobalId, Box<Function>)>,
) -> Result<Unit<'a>> {
    add_features(module, module.globals.keys(), &options.features);
    let version = hsa::code_object_version(module, options.code_object_version)?;
    if options.isa.has(Features::GENERIC) && version < 6 {
        bail!("{} needs code object version 6, not {version}", options.isa.processor.name);
    }
    Unit::new(module, options.target(), version, sources)
}
