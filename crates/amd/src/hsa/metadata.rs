//! The metadata from which the runtime learns each kernel's arguments and needs.

use warpwave_amd_isa::Features;
use warpwave_amd_select::{KernelArgument, Unit, space};
use warpwave_code_object::Value;
use warpwave_ir::{Align, AttributeKind, GlobalId, Metadata, MetadataId, Module, Type};

use super::Kernel;
use super::startup::kind_of;

/// The keys that version 4 lacks.
const SINCE_VERSION_5: [&str; 3] = [".uses_dynamic_stack", ".workgroup_processor_mode", ".uniform_work_group_size"];

const SPACES: [(u32, &str); 6] = [
    (space::FLAT, "generic"),
    (space::GLOBAL, "global"),
    (space::REGION, "region"),
    (space::LDS, "local"),
    (space::CONSTANT, "constant"),
    (space::PRIVATE, "private"),
];

const QUALIFIERS: [(&str, &str); 4] =
    [("const", ".is_const"), ("restrict", ".is_restrict"), ("volatile", ".is_volatile"), ("pipe", ".is_pipe")];

#[derive(Default)]
struct Map(Vec<(&'static str, Value)>);

impl Map {
    fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.0.push((key, value.into()));
    }

    fn set_some(&mut self, key: &'static str, value: Option<impl Into<Value>>) {
        value.into_iter().for_each(|value| self.set(key, value));
    }

    /// The keys are sorted, as the assembler sorts them.
    fn finish(mut self) -> Value {
        self.0.sort_unstable_by_key(|&(key, _)| key);
        Value::Map(self.0.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    Value::Array(items.into_iter().map(Into::into).collect())
}

pub(super) fn document(unit: &Unit, target_id: &str, kernels: Vec<Value>) -> Value {
    let (module, mut map) = (unit.module, Map::default());
    map.set("amdhsa.kernels", kernels);
    map.set("amdhsa.target", target_id);
    map.set("amdhsa.version", list([1u32, if unit.code_object_version == 4 { 1 } else { 2 }]));
    let formats = module.metadata.named("llvm.printf.fmts");
    let format = |&node: &MetadataId| module.metadata.string((*module.metadata.items(node).first()?)?);
    map.set_some("amdhsa.printf", (!formats.is_empty()).then(|| list(formats.iter().filter_map(format))));
    map.finish()
}

pub(super) fn kernel(unit: &Unit, &Kernel { id, ref layout, ref report, .. }: &Kernel, name: &str) -> Value {
    let (target, size, mut map) = (unit.target_of(id), unit.group_size(id), Map::default());
    let own = layout.arguments.iter().enumerate().map(|(index, own)| argument(unit.module, id, index, own));
    let hidden = layout.hidden_arguments.iter().map(|hidden| placed(hidden.kind, hidden.offset, hidden.size).finish());
    let arguments: Vec<Value> = own.chain(hidden).collect();
    map.set(".name", name);
    map.set(".symbol", format!("{name}.kd"));
    map.set_some(".args", (!arguments.is_empty()).then_some(arguments));
    map.set(".kernarg_segment_size", layout.segment_bytes);
    map.set(".kernarg_segment_align", layout.segment_align.bytes());
    map.set(".group_segment_fixed_size", report.lds_bytes);
    map.set(".private_segment_fixed_size", report.stack_bytes);
    map.set(".uses_dynamic_stack", report.has_dynamic_stack);
    map.set(".wavefront_size", target.isa.wave.lanes());
    map.set(".sgpr_count", report.total_sgprs);
    map.set(".vgpr_count", report.registers.total_vgprs(target.isa.processor));
    map.set_some(".agpr_count", target.has(Features::AGPRS).then_some(report.registers.agprs));
    map.set(".sgpr_spill_count", report.spilled_sgprs);
    map.set(".vgpr_spill_count", report.spilled_vgprs);
    map.set(".max_flat_workgroup_size", size.most);
    map.set_some(".reqd_workgroup_size", size.required.map(list));
    map.set_some(".workgroup_processor_mode", target.has(Features::WAVE32).then_some(u32::from(!target.cu_mode)));
    add_attributes(&mut map, unit.module, id);
    add_opencl(&mut map, unit.module, id);
    if unit.code_object_version == 4 {
        map.0.retain(|(key, _)| !SINCE_VERSION_5.contains(key));
    }
    map.finish()
}

fn add_attributes(map: &mut Map, module: &Module, id: GlobalId) {
    let attributes = &module.function_attributes(id).function;
    map.set_some(".kind", kind_of(attributes));
    map.set_some(".uniform_work_group_size", (attributes.text("uniform-work-group-size") == Some("true")).then_some(1));
    let counts = attributes.text("amdgpu-max-num-workgroups").unwrap_or_default().split(',');
    for (key, count) in
        [".max_num_workgroups_x", ".max_num_workgroups_y", ".max_num_workgroups_z"].into_iter().zip(counts)
    {
        map.set_some(key, count.trim().parse().ok().filter(|count| (1..u32::MAX).contains(count)));
    }
}

fn add_opencl(map: &mut Map, module: &Module, id: GlobalId) {
    let attached = |name| module.metadata.attachment(module[id].metadata, name);
    let numbers = |node, count| {
        let items = module.metadata.items(node).get(..count)?;
        items.iter().map(|&item| module.metadata_number(item?)).collect::<Option<Vec<_>>>().map(list)
    };
    if let Some(version) = module.metadata.named("opencl.ocl.version").first().and_then(|&node| numbers(node, 2)) {
        map.set(".language", "OpenCL C");
        map.set(".language_version", version);
    }
    map.set_some(".workgroup_size_hint", attached("work_group_size_hint").and_then(|node| numbers(node, 3)));
    if let Some(&[Some(sample), Some(signed)]) = attached("vec_type_hint").map(|node| module.metadata.items(node))
        && let Metadata::Constant(sample) = module.metadata.nodes[sample]
    {
        map.set(".vec_type_hint", opencl_type(module[sample].ty, module.metadata_number(signed) != Some(0)));
    }
}

fn opencl_type(ty: Type, is_signed: bool) -> String {
    let element = match ty.element() {
        Type::I8 => "char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::I64 => "long",
        Type::F16 => "half",
        Type::F32 => "float",
        Type::F64 => "double",
        _ => return "unknown".to_owned(),
    };
    let sign = if ty.element().is_int() && !is_signed { "u" } else { "" };
    if ty.is_vector() { format!("{sign}{element}{}", ty.lanes()) } else { format!("{sign}{element}") }
}

fn placed(kind: &str, offset: u32, size: u32) -> Map {
    Map(vec![(".offset", offset.into()), (".size", size.into()), (".value_kind", kind.into())])
}

fn argument(module: &Module, id: GlobalId, index: usize, argument: &KernelArgument) -> Value {
    let opencl = |name| {
        let node = module.metadata.attachment(module[id].metadata, name)?;
        module.metadata.string((*module.metadata.items(node).get(index)?)?).filter(|text| !text.is_empty())
    };
    let attributes = module.function_attributes(id).param(index);
    let is_qualified = |word| opencl("kernel_arg_type_qual").is_some_and(|all| all.split(' ').any(|own| own == word));
    let space = (argument.ty.is_scalar() && argument.ty.is_pointer()).then(|| argument.ty.space());
    let kind = match (opencl("kernel_arg_base_type").unwrap_or_default(), space) {
        _ if is_qualified("pipe") => "pipe",
        (ty, _) if ["image1d_", "image2d_", "image3d_"].iter().any(|start| ty.starts_with(start)) => "image",
        ("sampler_t", _) => "sampler",
        ("queue_t", _) => "queue",
        (_, Some(space::LDS)) => "dynamic_shared_pointer",
        (_, Some(_)) => "global_buffer",
        (_, None) => "by_value",
    };

    let mut map = placed(kind, argument.offset, argument.size);
    map.set_some(".name", opencl("kernel_arg_name").or(module[id].param_name(index)));
    map.set_some(".type_name", opencl("kernel_arg_type"));
    map.set_some(
        ".access",
        opencl("kernel_arg_access_qual").filter(|own| ["read_only", "write_only", "read_write"].contains(own)),
    );
    QUALIFIERS.iter().filter(|(word, _)| is_qualified(word)).for_each(|(_, key)| map.set(key, true));
    if matches!(kind, "global_buffer" | "dynamic_shared_pointer") {
        map.set_some(".address_space", SPACES.iter().find(|entry| Some(entry.0) == space).map(|entry| entry.1));
    }
    if space == Some(space::LDS) {
        map.set(".pointee_align", attributes.align().map_or(1, Align::bytes));
    }
    // Without `noalias`, the memory may be reached in other ways too.
    if attributes.has(AttributeKind::NoAlias) && space.is_some() {
        let only_reads = attributes.has(AttributeKind::ReadOnly) || attributes.has(AttributeKind::ReadNone);
        let only_writes = attributes.has(AttributeKind::WriteOnly);
        map.set_some(".actual_access", only_reads.then_some("read_only").or(only_writes.then_some("write_only")));
    }
    map.finish()
}
