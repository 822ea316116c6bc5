//! Fills in a kernel's descriptor.

use warpwave_amd_isa::{Generation, WaveSize};
use warpwave_amd_select::{Input, KernelLayout, Unit};
use warpwave_code_object::{Descriptor, Field};
use warpwave_ir::GlobalId;

use crate::KernelReport;

const INPUTS: [(Input, Field); 7] = [
    (Input::DispatchPointer, Field::DispatchPointer),
    (Input::QueuePointer, Field::QueuePointer),
    (Input::KernargPointer, Field::KernargPointer),
    (Input::DispatchId, Field::DispatchId),
    (Input::WorkgroupIdX, Field::WorkgroupIdX),
    (Input::WorkgroupIdY, Field::WorkgroupIdY),
    (Input::WorkgroupIdZ, Field::WorkgroupIdZ),
];

/// The hardware can fetch so many lines of code before a wave starts.
fn prefetch_lines(generation: Generation) -> u64 {
    if generation >= Generation::Gfx12 { 255 } else { 63 }
}

const LINE_BYTES: u64 = 128;

pub(crate) fn new(unit: &Unit, id: GlobalId, layout: &KernelLayout, report: &KernelReport) -> Descriptor {
    let (target, mode) = (unit.target_of(id), unit.float_mode(id));
    let fields = [
        (Field::GroupSegmentSize, report.lds_bytes),
        (Field::PrivateSegmentSize, report.stack_bytes),
        (Field::PrivateSegment, (report.stack_bytes > 0 || report.has_dynamic_stack).into()),
        (Field::PrivateSegmentBuffer, layout.has_buffer().into()),
        (Field::FlatScratchInit, layout.scratch.is_some_and(|scratch| scratch.flat_base.is_some()).into()),
        (Field::DynamicStack, report.has_dynamic_stack.into()),
        (Field::KernargSize, layout.segment_bytes),
        (Field::UserSgprCount, layout.user_sgprs.into()),
        (Field::PreloadLength, layout.preloaded.map_or(0, |registers| registers.dwords.into())),
        (Field::WorkitemIds, u32::from(layout.workitem_dimensions()) - 1),
        (Field::DenormMode32, mode.f32.bits()),
        (Field::DenormMode16And64, mode.f16_f64.bits()),
        (Field::Dx10Clamp, mode.dx10_clamp.into()),
        (Field::IeeeMode, mode.ieee.into()),
        (Field::Wave32, (target.isa.wave == WaveSize::Wave32).into()),
        (Field::ThreadGroupSplit, target.split_groups.into()),
        (Field::WorkgroupProcessorMode, (!target.cu_mode).into()),
        (Field::MemoryOrdered, 1),
        (Field::ForwardProgress, 1),
        (
            Field::InstructionPrefetch,
            report.code_bytes.div_ceil(LINE_BYTES).min(prefetch_lines(target.isa.generation())) as u32,
        ),
    ];
    let (mut descriptor, processor) = (Descriptor::default(), target.isa.processor);
    for (field, value) in
        fields.into_iter().chain(INPUTS.map(|(input, field)| (field, layout.inputs.has(input).into())))
    {
        descriptor.set_for(processor, field, value.into());
    }
    descriptor.set_registers(processor, report.registers);
    descriptor
}
