//! What graphics drivers need to start a module's programs: the values of the hardware's registers. PAL reads them from
//! its metadata, and Mesa from a section, which a triple without a system gets too.

mod document;
mod kernel_header;
mod mesa;
mod pal;
mod registers;

use warpwave_amd_select::{KernelLayout, ShaderStage, System, Unit};
use warpwave_code_object::{Descriptor, Registers};
use warpwave_ir::{CallConv, GlobalId, Result, bail};

use crate::code::Routine;
use crate::object::Image;
use crate::runtime::{Metadata, Runtime, target_id};
use crate::usage::Totals;
use crate::{KernelReport, hsa};

/// The owner and the type of the note that names the processor.
const TARGET_NOTE: (&[u8], u32) = (b"AMD", 11);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Kernel,
    Shader(ShaderStage),
    /// A function that the driver may link to a compute shader.
    ShaderFunction,
    Function,
}

/// A function, with the settings that a kernel's descriptor would have for it.
struct Program {
    id: GlobalId,
    kind: Kind,
    descriptor: Descriptor,
    report: KernelReport,
    /// Without its callees'.
    frame_bytes: u32,
}

impl Program {
    fn new(unit: &Unit, routine: &mut Routine, totals: &Totals) -> Result<Self> {
        let (id, frame_bytes) = (routine.id, routine.usage.stack_bytes as u32);
        let global = &unit.module[id];
        if global.is_kernel() {
            let hsa::Kernel { descriptor, report, .. } = hsa::Kernel::new(unit, routine, totals)?;
            return Ok(Self { id, kind: Kind::Kernel, descriptor, report, frame_bytes });
        }
        let kind = match (ShaderStage::of(global), global.function().map_or(CallConv::C, |info| info.conv)) {
            (Some(stage), _) => Kind::Shader(stage),
            (_, CallConv::C | CallConv::FAST | CallConv::COLD) => Kind::Function,
            _ => Kind::ShaderFunction,
        };
        // The hardware fills registers whether or not the code reads them.
        let (shader, mut usage) = (unit.shader_layout(id)?, totals.of(id));
        let filled = Registers { sgprs: shader.sgprs.max(1), vgprs: shader.vgprs.max(1), agprs: 0 };
        usage.registers = usage.registers.max(filled);
        let report = KernelReport::new(unit, routine, usage)?;
        let layout = KernelLayout { user_sgprs: shader.user_sgprs, inputs: shader.inputs, ..KernelLayout::default() };
        Ok(Self { id, kind, descriptor: hsa::descriptor(unit, id, &layout, &report), report, frame_bytes })
    }

    /// Where it runs.
    fn stage(&self) -> ShaderStage {
        if let Kind::Shader(stage) = self.kind { stage } else { ShaderStage::Compute }
    }

    fn is_entry(&self) -> bool {
        matches!(self.kind, Kind::Kernel | Kind::Shader(_))
    }
}

/// Adds the functions and their settings. Gives the reports of the kernels and shaders too.
pub(crate) fn lay_out(
    image: &mut Image,
    routines: Vec<Routine>,
    totals: &Totals,
) -> Result<(Runtime, Vec<KernelReport>)> {
    let (unit, mut programs) = (image.unit, Vec::new());
    for routine in routines {
        let global = &unit.module[routine.id];
        programs.push(add_program(image, routine, totals).map_err(global.blame())?);
    }
    let target_id = target_id(image);
    image.object.add_note(TARGET_NOTE, target_id.as_bytes());
    let metadata = match unit.system {
        System::Pal => pal::describe(image, &programs)?,
        _ => mesa::add_configuration(image, &programs).map(|()| Metadata::None)?,
    };
    let reports = programs.into_iter().filter(Program::is_entry).map(|program| program.report).collect();
    Ok((Runtime { target_id, kernels: Vec::new(), metadata }, reports))
}

fn add_program(image: &mut Image, mut routine: Routine, totals: &Totals) -> Result<Program> {
    let unit = image.unit;
    let blocks = unit.module.function_attributes(routine.id).function.text("amdgpu-dynamic-vgpr-block-size");
    if blocks.is_some_and(|size| size != "0") {
        bail!("the attribute \"amdgpu-dynamic-vgpr-block-size\" is not supported");
    }
    let program = Program::new(unit, &mut routine, totals)?;
    let has_header = program.kind == Kind::Kernel && unit.system == System::Mesa;
    let header = has_header.then(|| kernel_header::new(unit, &program)).transpose()?;
    image.add_function(routine, header.as_deref()).map(|()| program)
}
