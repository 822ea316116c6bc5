//! PAL's metadata: what the module brings, with each program's settings merged in.
//!
//! It has three forms. The oldest is a list of registers. The others are MessagePack, with the registers in a map before
//! version 3, and with named fields from then on. A register keeps the bits that the module has set.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use warpwave_amd_isa::Features;
use warpwave_amd_select::{ShaderStage, Unit};
use warpwave_code_object::{Field, PAL_PAIRS_NOTE, Value, read_document};
use warpwave_ir::{Module, Result, bail, name};

use super::document::Edit;
use super::registers::{PS_INPUT_ADDR, PS_INPUT_ENA};
use super::{Kind, Program};
use crate::object::Image;
use crate::runtime::Metadata;

/// The list of registers has these too, each followed by those of the later stages.
const VGPR_COUNTS: u32 = 0x1000_0021;
const SGPR_COUNTS: u32 = 0x1000_0028;
const SCRATCH_SIZES: u32 = 0x1000_0044;

const DEFAULT_VERSION: [u64; 2] = [2, 6];
const NAMED_FIELDS: [u64; 2] = [3, 0];
/// From here on only a shader's symbol is named.
const SYMBOLS_ONLY: [u64; 2] = [3, 6];

const PIXEL_INPUTS: [&str; 16] = [
    "persp_sample",
    "persp_center",
    "persp_centroid",
    "persp_pull_model",
    "linear_sample",
    "linear_center",
    "linear_centroid",
    "line_stipple_tex",
    "pos_x_float",
    "pos_y_float",
    "pos_z_float",
    "pos_w_float",
    "front_face",
    "ancillary",
    "sample_coverage",
    "pos_fixed_pt",
];

pub(super) fn describe(image: &mut Image, programs: &[Program]) -> Result<Metadata> {
    let unit = image.unit;
    let given = given_document(unit.module)?;
    if let (None, Some(pairs)) = (&given, given_pairs(unit.module)) {
        let pairs = merge_pairs(unit, programs, pairs);
        let bytes: Vec<u8> = pairs.iter().flatten().flat_map(|word| word.to_le_bytes()).collect();
        image.object.add_note(PAL_PAIRS_NOTE, &bytes);
        return Ok(Metadata::PalPairs(pairs));
    }
    let mut document = given.unwrap_or(Value::Nil);
    let stated = &document["amdpal.version"];
    let version = stated[0].as_u64().zip(stated[1].as_u64()).map_or(DEFAULT_VERSION, Into::into);
    let mut pipeline = Pipeline { unit, version, node: document.entry("amdpal.pipelines").first() };
    pipeline.add_functions(programs);
    programs.iter().filter(|program| program.is_entry()).for_each(|program| pipeline.add_entry(program));
    if pipeline.node.is_nil() {
        pipeline.node.set(".registers", Value::Map(Vec::new()));
    }
    image.object.add_metadata(&document);
    Ok(Metadata::Pal(document))
}

fn given_document(module: &Module) -> Result<Option<Value>> {
    let Some(&node) = module.metadata.named("amdgpu.pal.metadata.msgpack").first() else { return Ok(None) };
    let text = module.metadata.items(node).first().and_then(|&item| module.metadata.string(item?));
    match text.filter(|text| !text.is_empty()).map(|text| read_document(&name::to_bytes(text))) {
        Some(Err(error)) => bail!("`!amdgpu.pal.metadata.msgpack` is not MessagePack ({error})"),
        Some(Ok(document)) => Ok(Some(document)),
        None => Ok(Some(Value::Nil)),
    }
}

fn given_pairs(module: &Module) -> Option<Vec<(u32, u32)>> {
    let items = module.metadata.items(*module.metadata.named("amdgpu.pal.metadata").first()?);
    let number = |item: Option<_>| module.metadata_number(item?).map(|number| number as u32);
    Some(items.as_chunks().0.iter().filter_map(|&[register, value]| number(register).zip(number(value))).collect())
}

fn merge_pairs(unit: &Unit, programs: &[Program], mut pairs: Vec<(u32, u32)>) -> Vec<[u32; 2]> {
    for program in programs.iter().filter(|program| program.kind != Kind::Function) {
        pairs.extend(register_values(unit, program));
        let counts = [VGPR_COUNTS, SGPR_COUNTS, SCRATCH_SIZES].into_iter().zip(counts(unit, program));
        pairs.extend(
            counts.filter(|_| program.is_entry()).map(|(first, value)| (first + program.stage() as u32, value)),
        );
    }
    let mut merged = BTreeMap::new();
    pairs.into_iter().for_each(|(register, value)| *merged.entry(register).or_default() |= value);
    merged.into_iter().map(Into::into).collect()
}

fn register_values(unit: &Unit, program: &Program) -> Vec<(u32, u32)> {
    let registers = program.registers();
    let mut values: Vec<_> = (registers.resources..).zip(program.resources(unit)).collect();
    if program.stage() == ShaderStage::Pixel {
        let inputs = unit.pixel_inputs(program.id);
        values.extend([(PS_INPUT_ENA, inputs.enabled), (PS_INPUT_ADDR, inputs.allocated)]);
    }
    if matches!(program.kind, Kind::Shader(_)) && program.descriptor.has(Field::Wave32) {
        values.extend(registers.wave32.map(|(register, bit)| (register, 1 << bit)));
    }
    values
}

/// Its VGPRs, its SGPRs and its bytes of stack.
fn counts(unit: &Unit, Program { report, .. }: &Program) -> [u32; 3] {
    [
        report.registers.total_vgprs(unit.target.isa.processor),
        report.total_sgprs,
        report.stack_bytes.next_multiple_of(16),
    ]
}

struct Pipeline<'a> {
    unit: &'a Unit<'a>,
    version: [u64; 2],
    node: &'a mut Value,
}

impl Pipeline<'_> {
    fn stage(&mut self, program: &Program) -> &mut Value {
        self.node.entry(".hardware_stages").entry(format!(".{}", program.registers().name))
    }

    fn add_entry(&mut self, program: &Program) {
        let (unit, version, [vgprs, sgprs, stack]) = (self.unit, self.version, counts(self.unit, program));
        self.add_settings(program);
        let stage = self.stage(program);
        stage.set(".entry_point_symbol", program.report.name.as_str());
        stage.set(".vgpr_count", vgprs);
        stage.set(".sgpr_count", sgprs);
        stage.set(".scratch_memory_size", stack);
        if unit.target.has(Features::AGPRS) {
            stage.set(".agpr_count", program.report.registers.agprs);
        }
        if version < SYMBOLS_ONLY {
            stage.set(".entry_point", format!("_amdgpu_{}_main", program.registers().name));
        }
        if version >= NAMED_FIELDS {
            stage.set(".debug_mode", false);
            stage.set(".scratch_en", program.descriptor.has(Field::PrivateSegment));
            if program.stage() == ShaderStage::Pixel {
                self.add_pixel_fields(program);
            }
        }
    }

    fn add_functions(&mut self, programs: &[Program]) {
        let given = self.node[".shader_functions"].as_map().cloned().unwrap_or_default();
        let indices: FxHashMap<_, _> = (0..).zip(&given).map(|(index, entry)| (entry.0.as_str(), index)).collect();
        let mut functions = given.clone();
        for program in programs.iter().filter(|program| program.kind == Kind::ShaderFunction) {
            let ([vgprs, sgprs, _], name) = (counts(self.unit, program), program.report.name.as_str());
            let index = indices.get(&Some(name)).copied().unwrap_or(functions.len());
            functions.extend((index == functions.len()).then(|| (name.into(), Value::Nil)));
            let function = &mut functions[index].1;
            function.set(".backend_stack_size", program.frame_bytes);
            function.set(".stack_frame_size_in_bytes", program.frame_bytes);
            function.set(".lds_size", program.report.lds_bytes);
            function.set(".vgpr_count", vgprs);
            function.set(".sgpr_count", sgprs);
            self.add_settings(program);
        }
        if !functions.is_empty() {
            self.node.set(".shader_functions", functions);
        }
    }

    /// What the registers of the program's stage must hold.
    fn add_settings(&mut self, program: &Program) {
        let (unit, descriptor) = (self.unit, &program.descriptor);
        if self.version < NAMED_FIELDS {
            for (register, value) in register_values(unit, program) {
                let entry = self.node.entry(".registers").entry(register);
                *entry = (entry.as_u64().unwrap_or(0) | u64::from(value)).into();
            }
            return;
        }
        let (stage, (granules, bytes)) = (self.stage(program), program.lds_granules(unit));
        if Field::IeeeMode.versions().contains(&unit.target.isa.generation().major_version()) {
            stage.set(".ieee_mode", descriptor.has(Field::IeeeMode));
        }
        stage.set(".wgp_mode", descriptor.has(Field::WorkgroupProcessorMode));
        stage.set(".mem_ordered", descriptor.has(Field::MemoryOrdered));
        stage.set(".forward_progress", descriptor.has(Field::ForwardProgress));
        stage.set(".lds_size", granules * bytes);
        if program.stage() == ShaderStage::Compute {
            stage.set(".trap_present", false);
            stage.set(".excp_en", 0);
        }
    }

    fn add_pixel_fields(&mut self, program: &Program) {
        let (inputs, (granules, bytes)) = (self.unit.pixel_inputs(program.id), program.extra_lds_granules(self.unit));
        let fields = self.node.entry(".graphics_registers");
        fields.set(".ps_extra_lds_size", granules * bytes);
        for (key, bits) in [(".spi_ps_input_ena", inputs.enabled), (".spi_ps_input_addr", inputs.allocated)] {
            for (bit, input) in PIXEL_INPUTS.iter().enumerate() {
                fields.entry(key).set(format!(".{input}_ena"), bits >> bit & 1 != 0);
            }
        }
    }
}
