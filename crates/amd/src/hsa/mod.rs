//! What the HSA runtime needs to launch kernels: a descriptor for each, and metadata about them all.

mod descriptor;
mod metadata;
mod preload;
mod startup;

use warpwave_amd_isa::Features;
use warpwave_amd_select::{KernelLayout, Unit};
use warpwave_code_object::write::{Content, Relocation, Symbol, Visibility};
use warpwave_code_object::{Descriptor, RelocationKind, SymbolKind};
use warpwave_ir::{GlobalId, Module, Result, bail};

pub(crate) use descriptor::new as descriptor;
pub(crate) use startup::add_startup_kernels;

use crate::KernelReport;
use crate::code::Routine;
use crate::object::{Form, Image};
use crate::runtime::{Metadata, Runtime, target_id};
use crate::usage::Totals;

const DEFAULT_VERSION: u32 = 6;
/// Version 4 cannot ask for a dynamic stack, so a kernel that needs one gets so many more bytes.
const ASSUMED_STACK_BYTES: u64 = 16 << 10;
/// Of the distance to the code, in a descriptor.
const ENTRY_OFFSET: u64 = 16;

pub(crate) struct Kernel {
    id: GlobalId,
    layout: KernelLayout,
    pub descriptor: Descriptor,
    pub report: KernelReport,
}

/// The module's own wins over the one asked for.
pub(crate) fn code_object_version(module: &Module, asked: Option<u32>) -> Result<u32> {
    let flag = module.flag("amdhsa_code_object_version").or_else(|| module.flag("amdgpu_code_object_version"));
    let stated = flag.and_then(|flag| module.metadata_number(flag)).map(|hundreds| hundreds / 100);
    match stated.unwrap_or(asked.unwrap_or(DEFAULT_VERSION).into()) {
        version @ (4..=6) => Ok(version as u32),
        version => bail!("code object version {version} is not supported; 4, 5 and 6 are"),
    }
}

impl Kernel {
    /// Completes the kernel's code too.
    pub fn new(unit: &Unit, routine: &mut Routine, totals: &Totals) -> Result<Self> {
        let (id, layout) = (routine.id, unit.kernel_layout(routine.id)?);
        preload::add_prologue(&mut routine.code, &layout)?;
        // The hardware fills registers whether or not the code reads them.
        let mut usage = totals.of(id);
        let ids = if unit.target.has(Features::PACKED_IDS) { 1 } else { layout.workitem_dimensions() };
        usage.registers.sgprs = usage.registers.sgprs.max(layout.initial_sgprs().into());
        usage.registers.vgprs = usage.registers.vgprs.max(ids.into());
        if unit.code_object_version == 4 && std::mem::take(&mut usage.has_dynamic_stack) {
            usage.stack_bytes = usage.stack_bytes.saturating_add(ASSUMED_STACK_BYTES);
        }
        let report = KernelReport::new(unit, routine, usage)?;
        Ok(Self { id, descriptor: descriptor::new(unit, id, &layout, &report), layout, report })
    }
}

/// Adds the functions, the descriptors and the metadata, and gives the kernels' reports too. The image must have no
/// constants yet: some loaders look for a descriptor at the start of its section.
pub(crate) fn lay_out(
    image: &mut Image,
    routines: Vec<Routine>,
    totals: &Totals,
) -> Result<(Runtime, Vec<KernelReport>)> {
    let (unit, mut kernels) = (image.unit, Vec::new());
    for mut routine in routines {
        let global = &unit.module[routine.id];
        if global.is_kernel() {
            kernels.push(Kernel::new(unit, &mut routine, totals).map_err(global.blame())?);
        }
        image.add_function(routine, None).map_err(global.blame())?;
    }
    let (target_id, mut entries) = (target_id(image), Vec::new());
    for (index, kernel) in kernels.iter().enumerate() {
        let name = add_descriptor(image, index, kernel).map_err(unit.module[kernel.id].blame())?;
        entries.push(metadata::kernel(unit, kernel, &name));
    }
    let metadata = metadata::document(unit, &target_id, entries);
    image.object.add_metadata(&metadata);
    image.object.abi_version = unit.code_object_version as u8 - 2;
    let reports = kernels.iter().map(|kernel| kernel.report.clone()).collect();
    Ok((Runtime { target_id, kernels, metadata: Metadata::Hsa(metadata) }, reports))
}

/// Gives the name of the kernel's symbol.
fn add_descriptor(image: &mut Image, index: usize, kernel: &Kernel) -> Result<String> {
    let entry = image.symbol(kernel.id);
    let code = image.object.symbols[entry].clone();
    let Ok(name) = String::from_utf8(code.name.clone()) else { bail!("a kernel's name must be UTF-8") };
    let own_name = format!("{name}.kd");
    if image.global_named(&own_name).is_some() {
        bail!("the kernel's descriptor is `{own_name}`, and the module has a symbol of that name");
    }
    // The descriptor holds the distance to the code, so the loader must not replace that.
    if code.is_preemptible() {
        image.object.symbols[entry].visibility = Visibility::Protected;
    }
    let (section, size) = (image.section(".rodata", Content::ReadOnly)?, Descriptor::SIZE as u64);
    let start = image.add_piece(section, Form::Descriptor(index), size, &kernel.descriptor.to_bytes(), size);
    let symbol = image.add_symbol(Symbol { name: own_name.into_bytes(), ..code });
    image.name_piece(symbol, SymbolKind::Object, size);
    let (offset, addend) = (start + ENTRY_OFFSET, ENTRY_OFFSET as i64);
    let relocation = Relocation { offset, kind: RelocationKind::Rel64, symbol: entry, addend };
    image.object.sections[section].relocations.push(relocation);
    Ok(name)
}
