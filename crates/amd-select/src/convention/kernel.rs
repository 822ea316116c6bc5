//! What a kernel finds when it starts: its segment of arguments, and the registers that the hardware fills.

use warpwave_amd_isa::{Features, File, Register, WaveSize};
use warpwave_ir::{Align, AttributeKind, GlobalId, Result, Type, bail};

use crate::{HiddenArgument, Input, Inputs, Unit};

const HIDDEN_BYTES: u64 = 256;
const HIDDEN_ALIGN: u64 = 8;
const MAX_USER_SGPRS: u8 = 16;
/// In the order of their registers.
const USER_INPUTS: [Input; 4] = [Input::DispatchPointer, Input::QueuePointer, Input::KernargPointer, Input::DispatchId];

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
    pub segment_bytes: u32,
    pub segment_align: Align,
    /// What the descriptor and the metadata must ask for. With the work-item id of one dimension come those before it.
    pub inputs: Inputs,
    /// Where the first dwords of the segment arrive, if any do.
    pub preloaded: Option<Register>,
    /// How many SGPRs come before the work-group ids.
    pub user_sgprs: u8,
}

impl KernelLayout {
    /// Those in use, with their offsets in the segment.
    pub fn hidden_arguments(&self) -> impl Iterator<Item = HiddenArgument> {
        let placed = |argument: HiddenArgument| argument.after(self.hidden_offset);
        self.inputs.hidden_arguments().map(placed).filter(|argument| argument.end() <= self.segment_bytes)
    }

    /// The SGPRs that an input arrives in, if it does.
    pub fn register(&self, input: Input) -> Option<Register> {
        [(0, &USER_INPUTS[..]), (self.user_sgprs, &Input::WORKGROUP_IDS)].into_iter().find_map(|(start, order)| {
            let index = order.iter().position(|&other| other == input && self.inputs.has(input))?;
            Some(Register {
                file: File::Scalar,
                first: start + self.dwords_of(&order[..index]),
                dwords: input.dwords(),
            })
        })
    }

    /// How many dimensions' work-item ids the hardware must supply.
    pub fn workitem_dimensions(&self) -> u8 {
        Input::WORKITEM_IDS.iter().rposition(|&id| self.inputs.has(id)).map_or(1, |last| last as u8 + 1)
    }

    fn dwords_of(&self, inputs: &[Input]) -> u8 {
        inputs.iter().filter(|&&input| self.inputs.has(input)).map(|input| input.dwords()).sum()
    }
}

impl Unit<'_> {
    pub fn kernel_layout(&self, id: GlobalId) -> Result<KernelLayout> {
        let mut layout = KernelLayout { inputs: self.needs[id], ..KernelLayout::default() };
        self.lay_out_segment(id, &mut layout)?;
        let reads_segment = [Input::KernargPointer, Input::ImplicitArgPointer].map(|input| layout.inputs.has(input));
        layout.inputs.set(Input::KernargPointer, layout.segment_bytes > 0 || reads_segment.contains(&true));
        layout.inputs.set(Input::WorkgroupIdX, true);
        layout.user_sgprs = layout.dwords_of(&USER_INPUTS);

        let target = self.target_of(id);
        if target.has(Features::KERNARG_PRELOAD) {
            let attributes = self.module.function_attributes(id);
            let room = u32::from(MAX_USER_SGPRS - layout.user_sgprs);
            let wanted = layout.arguments.iter().enumerate().take_while(|(index, argument)| {
                attributes.param(*index).has(AttributeKind::InReg) && !argument.by_reference
            });
            let ends = wanted.map(|(_, argument)| (argument.offset + argument.size).div_ceil(4));
            let dwords = ends.take_while(|&end| end <= room).last().unwrap_or(0) as u8;
            layout.preloaded =
                (dwords > 0).then_some(Register { file: File::Scalar, first: layout.user_sgprs, dwords });
            layout.user_sgprs += dwords;
        }
        if target.has(Features::SIXTEEN_INITIAL_SGPRS) && target.isa.wave == WaveSize::Wave32 {
            layout.user_sgprs = layout.user_sgprs.max(MAX_USER_SGPRS - layout.dwords_of(&Input::WORKGROUP_IDS));
        }
        Ok(layout)
    }

    fn lay_out_segment(&self, id: GlobalId, layout: &mut KernelLayout) -> Result<()> {
        let (types, attributes) = (&self.module.types, self.module.function_attributes(id));
        let params = types.signature(self.module[id].value_type).map_or(&[][..], |signature| signature.1);
        let (mut end, mut segment_align) = (0, Align::natural(4));
        for (index, &ty) in params.iter().enumerate() {
            let own = attributes.param(index);
            let referent = own.ty(AttributeKind::ByRef);
            let ty = referent.unwrap_or(ty);
            let align = referent.and(own.align()).unwrap_or(types.align(ty));
            let (offset, size) = (align.round_up(end), types.size(ty));
            (end, segment_align) = (offset.saturating_add(size), segment_align.max(align));
            let (by_reference, offset, size) = (referent.is_some(), offset as u32, size as u32);
            layout.arguments.push(KernelArgument { ty, by_reference, offset, size, align });
        }
        let hidden_offset = Align::natural(HIDDEN_ALIGN).round_up(end);
        if layout.inputs.has(Input::ImplicitArgPointer) || layout.inputs.hidden_arguments().next().is_some() {
            let stated = attributes.function.text("amdgpu-implicitarg-num-bytes").and_then(|text| text.parse().ok());
            if let bytes @ 1.. = stated.unwrap_or(HIDDEN_BYTES) {
                end = hidden_offset.saturating_add(bytes);
                segment_align = segment_align.max(Align::natural(HIDDEN_ALIGN));
            }
        }
        if end > i32::MAX as u64 {
            bail!("the kernel's arguments need {end} bytes, and the limit is {}", i32::MAX);
        }
        (layout.hidden_offset, layout.segment_bytes) = (hidden_offset as u32, end.next_multiple_of(4) as u32);
        layout.segment_align = segment_align;
        Ok(())
    }
}
