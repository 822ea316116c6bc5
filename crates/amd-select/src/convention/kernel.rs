//! What a kernel finds when it starts: its segment of arguments, and the registers that the hardware fills.

use warpwave_amd_isa::{Features, Register, WaveSize};
use warpwave_amd_mir::{BufferSource, Frame, ScratchInputs};
use warpwave_ir::{Align, GlobalId, Result, Type};

use super::assign::Slot;
use super::{Assignment, sgprs};
use crate::inputs::version_4_arguments;
use crate::{HiddenArgument, Input, Inputs, System, Unit};

const VERSION_4_HIDDEN_BYTES: u16 = 56;
const MAX_USER_SGPRS: u8 = 16;
/// In the order of their registers.
const USER_INPUTS: [Input; 4] = [Input::DispatchPointer, Input::QueuePointer, Input::KernargPointer, Input::DispatchId];

/// How a system lays out the arguments.
struct Segment {
    start: u32,
    hidden_align: u32,
    hidden_bytes: u16,
    /// Whether it learns which inputs a kernel wants. Otherwise it supplies all that the attributes do not rule out.
    is_described: bool,
}

impl Segment {
    fn of(system: System) -> Self {
        let (start, hidden_align, hidden_bytes, is_described) = match system {
            System::Hsa => (0, 8, 256, true),
            System::Pal => (0, 4, 256, false),
            System::Mesa => (0, 4, 16, true),
            System::Unknown => (36, 4, 256, false),
        };
        Self { start, hidden_align, hidden_bytes, is_described }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct KernelArgument {
    /// What lies in the segment. For a `byref` parameter, that is what it points to.
    pub ty: Type,
    pub by_reference: bool,
    pub offset: u32,
    pub size: u32,
    pub align: Align,
}

#[derive(Clone, Debug, Default)]
pub struct KernelLayout {
    pub arguments: Vec<KernelArgument>,
    pub hidden_offset: u32,
    /// What the metadata lists, with offsets in the segment.
    pub hidden_arguments: Vec<HiddenArgument>,
    pub segment_bytes: u32,
    pub segment_align: Align,
    /// What the descriptor and the metadata must ask for. With the work-item id of one dimension come those before it.
    pub inputs: Inputs,
    /// Where the first dwords of the segment arrive, if any do.
    pub preloaded: Option<Register>,
    /// How many SGPRs come before the work-group ids.
    pub user_sgprs: u8,
    pub scratch: Option<ScratchInputs>,
}

impl KernelLayout {
    /// The SGPRs that an input arrives in, if it does.
    pub fn register(&self, input: Input) -> Option<Register> {
        let first = if self.has_buffer() { Frame::BUFFER.dwords } else { 0 };
        [(first, &USER_INPUTS[..]), (self.user_sgprs, &Input::WORKGROUP_IDS)].into_iter().find_map(|(start, order)| {
            let index = order.iter().position(|&other| other == input && self.inputs.has(input))?;
            Some(sgprs(start + self.dwords_of(&order[..index]), input.dwords()))
        })
    }

    /// Whether the descriptor of the stack's buffer arrives in the first SGPRs.
    pub fn has_buffer(&self) -> bool {
        self.scratch.is_some_and(|scratch| matches!(scratch.buffer, BufferSource::Registers(_)))
    }

    /// How many SGPRs the hardware may fill.
    pub fn initial_sgprs(&self) -> u8 {
        self.user_sgprs + self.dwords_of(&Input::WORKGROUP_IDS) + u8::from(self.scratch.is_some())
    }

    /// How many dimensions' work-item ids the hardware must supply.
    pub fn workitem_dimensions(&self) -> u8 {
        Input::WORKITEM_IDS.iter().rposition(|&id| self.inputs.has(id)).map_or(1, |last| last as u8 + 1)
    }

    /// Preloads as many of the first arguments as the user SGPRs have room for.
    fn preload(&mut self, arguments: usize) {
        let ends = self.arguments[..arguments].iter().map(|argument| (argument.offset + argument.size).div_ceil(4));
        let dwords = ends.take_while(|&end| end <= (MAX_USER_SGPRS - self.user_sgprs).into()).last().unwrap_or(0) as u8;
        self.preloaded = (dwords > 0).then_some(sgprs(self.user_sgprs, dwords));
        self.user_sgprs += dwords;
    }

    fn dwords_of(&self, inputs: &[Input]) -> u8 {
        inputs.iter().filter(|&&input| self.inputs.has(input)).map(|input| input.dwords()).sum()
    }
}

impl Unit<'_> {
    pub fn kernel_layout(&self, id: GlobalId) -> Result<KernelLayout> {
        let (assignment, target) = (&self.signature(id)?.arguments, self.target_of(id));
        let mut layout = self.lay_out_segment(id, assignment);
        let reads_segment = [Input::KernargPointer, Input::ImplicitArgPointer].map(|input| layout.inputs.has(input));
        layout.inputs.set(Input::KernargPointer, layout.segment_bytes > 0 || reads_segment.contains(&true));
        layout.inputs.set(Input::WorkgroupIdX, true);
        for (axis, input) in Input::WORKITEM_IDS.into_iter().enumerate() {
            layout.inputs.set(input, layout.inputs.has(input) && self.group_size(id).extent(axis) > 1);
        }
        // Whether there will be spills is not known yet, so every kernel asks for the buffer.
        let source = target.has_stack_buffer().then(|| self.buffer_source(id)).transpose()?;
        let buffer = matches!(source, Some(BufferSource::Registers(_))).then_some(Frame::BUFFER);
        layout.user_sgprs = buffer.map_or(0, |buffer| buffer.dwords) + layout.dwords_of(&USER_INPUTS);
        let node = &self.call_graph[id];
        let has_pointers = node.has_allocas || node.calls_unknown() || !node.callees.is_empty();
        let flat_base = buffer.filter(|_| has_pointers).map(|_| sgprs(layout.user_sgprs, 2));
        layout.user_sgprs += flat_base.map_or(0, |base| base.dwords);
        if target.has(Features::KERNARG_PRELOAD) {
            layout.preload(assignment.arguments.iter().take_while(|argument| argument.may_preload).count());
        }
        if target.has(Features::SIXTEEN_INITIAL_SGPRS) && target.isa.wave == WaveSize::Wave32 {
            layout.user_sgprs = layout.user_sgprs.max(MAX_USER_SGPRS - layout.dwords_of(&Input::WORKGROUP_IDS));
        }
        let wave_offset = Some(sgprs(layout.initial_sgprs(), 1));
        layout.scratch = source.map(|buffer| ScratchInputs { buffer, flat_base, wave_offset });
        Ok(layout)
    }

    /// What the kernel needs, and what its system supplies unasked.
    pub(crate) fn kernel_inputs(&self, id: GlobalId) -> Inputs {
        if Segment::of(self.system).is_described {
            return self.needs[id];
        }
        self.needs[id] | Inputs::reserved_by([&self.module.function_attributes(id).function; 2])
    }

    fn lay_out_segment(&self, id: GlobalId, assignment: &Assignment) -> KernelLayout {
        let Segment { start, hidden_align, hidden_bytes, .. } = Segment::of(self.system);
        let attributes = &self.module.function_attributes(id).function;
        let arguments = assignment.arguments.iter().filter_map(|argument| argument.slot).map(|slot| {
            let Slot { ty, is_referent: by_reference, offset, align } = slot;
            KernelArgument { ty, by_reference, offset: start + offset, size: self.module.types.size(ty) as u32, align }
        });
        let mut layout = KernelLayout {
            arguments: arguments.collect(),
            hidden_offset: start + assignment.bytes.next_multiple_of(hidden_align),
            segment_bytes: start + assignment.bytes.next_multiple_of(4),
            segment_align: assignment.align.max(Align::natural(4)),
            inputs: self.kernel_inputs(id),
            ..KernelLayout::default()
        };
        let stated = attributes.text("amdgpu-implicitarg-num-bytes");
        let is_version_4 = self.code_object_version == 4;
        let usual = if is_version_4 { VERSION_4_HIDDEN_BYTES.min(hidden_bytes) } else { hidden_bytes };
        let bytes = stated.and_then(|text| text.parse().ok()).unwrap_or(usual);
        if bytes > 0 && (layout.inputs.has(Input::ImplicitArgPointer) || layout.inputs.hidden_arguments().count() > 0) {
            layout.segment_bytes = (layout.hidden_offset + u32::from(bytes)).next_multiple_of(4);
            layout.segment_align = layout.segment_align.max(Align::natural(hidden_align.into()));
            let mut hidden: Vec<_> = if is_version_4 {
                version_4_arguments(self.module, id).into()
            } else {
                layout.inputs.hidden_arguments().collect()
            };
            hidden.retain(|argument| argument.end() <= bytes.into());
            hidden.iter_mut().for_each(|argument| argument.offset += layout.hidden_offset);
            layout.hidden_arguments = hidden;
        }
        layout
    }
}
