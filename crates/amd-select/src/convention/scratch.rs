//! How each system tells a program where its stack is, if that is reached through a buffer.

use warpwave_amd_mir::{BufferSource, Frame, Role, ScratchInputs};
use warpwave_ir::{GlobalId, Result, bail};

use super::{ShaderStage, sgprs};
use crate::attributes::number;
use crate::{System, Unit};

/// Hull and geometry shaders are merged with the stage before them, and the hardware fills their first eight SGPRs.
const MERGED_WAVE_OFFSET: u8 = 5;
const MERGED_USER_SGPRS: u8 = 8;

impl Unit<'_> {
    fn is_merged(&self, id: GlobalId) -> bool {
        matches!(ShaderStage::of(&self.module[id]), Some(ShaderStage::Hull | ShaderStage::Geometry))
    }

    /// For a kernel or a shader.
    pub(super) fn buffer_source(&self, id: GlobalId) -> Result<BufferSource> {
        let stage = ShaderStage::of(&self.module[id]);
        Ok(match (self.system, stage) {
            (System::Hsa, _) | (System::Mesa, None) => BufferSource::Registers(Frame::BUFFER),
            (System::Mesa, Some(ShaderStage::Compute)) => BufferSource::Base(sgprs(0, 2)),
            (System::Mesa, _) => BufferSource::BasePointer(sgprs(0, 2)),
            (System::Unknown, _) => BufferSource::BaseSymbols,
            (System::Pal, _) => {
                let attributes = &self.module.function_attributes(id).function;
                let Some(high) = number(attributes, "amdgpu-git-ptr-high", u32::MAX) else {
                    bail!("the attribute \"amdgpu-git-ptr-high\" must be a number");
                };
                BufferSource::Table {
                    low: sgprs(if self.is_merged(id) { MERGED_USER_SGPRS } else { 0 }, 1),
                    high: (high != u32::MAX).then_some(high),
                    offset: if stage == Some(ShaderStage::Compute) { 16 } else { 0 },
                }
            }
        })
    }

    /// For any function but a kernel, whose arguments end before `next_sgpr`.
    pub(super) fn shader_scratch(&self, id: GlobalId, role: Role, next_sgpr: u8) -> Result<Option<ScratchInputs>> {
        let (buffer, wave_offset) = match role {
            _ if !self.target.has_stack_buffer() => return Ok(None),
            Role::Callable => return Ok(None),
            Role::Chained => (BufferSource::Registers(Frame::CHAIN_BUFFER), None),
            Role::Kernel => {
                let offset = if self.is_merged(id) { MERGED_WAVE_OFFSET } else { next_sgpr };
                (self.buffer_source(id)?, Some(sgprs(offset, 1)))
            }
        };
        Ok(Some(ScratchInputs { buffer, flat_base: None, wave_offset }))
    }
}
