//! The registers that start a program. Each is named by its address in dwords.

use warpwave_amd_select::{ShaderStage, Unit};
use warpwave_code_object::Field;

use super::Program;

pub(super) const PS_INPUT_ENA: u32 = 0xa1b3;
pub(super) const PS_INPUT_ADDR: u32 = 0xa1b4;
const DISPATCH_INITIATOR: u32 = 0x2e00;
const PS_IN_CONTROL: u32 = 0xa1b6;
const SHADER_STAGES_EN: u32 = 0xa2d5;

/// The bits of the first resource register that all stages share: the counts of registers and the float mode.
const COMMON_BITS: u32 = (1 << 24) - 1;
const COMPUTE_LDS_SHIFT: u32 = 15;
const PIXEL_LDS_SHIFT: u32 = 8;

pub(super) struct StageRegisters {
    pub name: &'static str,
    /// The first resource register. The second follows it.
    pub resources: u32,
    /// The bits of the first that hold fields beyond the common ones.
    fields: &'static [(Field, u32)],
    /// The register and the bit that ask for waves of 32.
    pub wave32: Option<(u32, u32)>,
}

impl StageRegisters {
    pub fn of(stage: ShaderStage) -> Self {
        use Field::{ForwardProgress, MemoryOrdered, WorkgroupProcessorMode as Wgp};
        let (name, resources, fields, wave32): (_, _, &[_], _) = match stage {
            ShaderStage::Local => ("ls", 0x2d4a, &[], None),
            ShaderStage::Hull => ("hs", 0x2d0a, &[(MemoryOrdered, 24), (Wgp, 26)], Some((SHADER_STAGES_EN, 21))),
            ShaderStage::Export => ("es", 0x2cca, &[], None),
            ShaderStage::Geometry => ("gs", 0x2c8a, &[(MemoryOrdered, 25), (Wgp, 27)], Some((SHADER_STAGES_EN, 22))),
            ShaderStage::Vertex => ("vs", 0x2c4a, &[(MemoryOrdered, 27)], Some((SHADER_STAGES_EN, 23))),
            ShaderStage::Pixel => ("ps", 0x2c0a, &[(MemoryOrdered, 25)], Some((PS_IN_CONTROL, 15))),
            ShaderStage::Compute => {
                ("cs", 0x2e12, &[(Wgp, 29), (MemoryOrdered, 30), (ForwardProgress, 31)], Some((DISPATCH_INITIATOR, 15)))
            }
        };
        Self { name, resources, fields, wave32 }
    }
}

impl Program {
    pub(super) fn registers(&self) -> StageRegisters {
        StageRegisters::of(self.stage())
    }

    /// The values of its stage's two resource registers.
    pub(super) fn resources(&self, unit: &Unit) -> [u32; 2] {
        let [first, second] = self.descriptor.resources();
        let add = |bits, &(field, bit): &(Field, u32)| bits | u32::from(self.descriptor.has(field)) << bit;
        let (granules, scratch) = (self.lds_granules(unit).0, self.descriptor.has(Field::PrivateSegment).into());
        let second = match self.stage() {
            ShaderStage::Compute => second | granules << COMPUTE_LDS_SHIFT,
            ShaderStage::Pixel => scratch | self.extra_lds_granules(unit).0 << PIXEL_LDS_SHIFT,
            _ => scratch,
        };
        [self.registers().fields.iter().fold(first & COMMON_BITS, add), second]
    }

    /// How many it needs, and the bytes in one.
    pub(super) fn lds_granules(&self, unit: &Unit) -> (u32, u32) {
        const GRANULES: u32 = 128;
        let bytes = unit.target.hardware.lds_bytes / GRANULES;
        (self.report.lds_bytes.div_ceil(bytes), bytes)
    }

    /// The same for a pixel shader, whose LDS comes on top of that for its parameters.
    pub(super) fn extra_lds_granules(&self, unit: &Unit) -> (u32, u32) {
        let (count, bytes) = self.lds_granules(unit);
        let factor = if unit.target.isa.generation().major_version() >= 11 { 2 } else { 1 };
        (count.div_ceil(factor), bytes * factor)
    }
}
