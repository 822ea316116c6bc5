//! The section from which Mesa reads each function's registers, as pairs of an address in bytes and a value.

use warpwave_amd_select::{ShaderStage, Unit};
use warpwave_code_object::CONFIGURATION_SECTION;
use warpwave_code_object::write::Content;
use warpwave_ir::Result;

use super::registers::{PS_INPUT_ADDR, PS_INPUT_ENA};
use super::{Kind, Program};
use crate::object::{Form, Image};

const COMPUTE_TMPRING_SIZE: u32 = 0x2e18;
const SPI_TMPRING_SIZE: u32 = 0xa1ba;
const WAVE_SIZE_SHIFT: u32 = 12;
/// These are no registers.
const SPILLED_SGPRS: u32 = 1;
const SPILLED_VGPRS: u32 = 2;
/// Outside compute, the driver fills in all of the first resource register but its counts of registers.
const COUNTS: u32 = 0x3ff;

pub(super) fn add_configuration(image: &mut Image, programs: &[Program]) -> Result<()> {
    let pairs = programs.iter().flat_map(|program| configuration(image.unit, program));
    let bytes: Vec<u8> = pairs.flat_map(|(register, value)| [4 * register, value]).flat_map(u32::to_le_bytes).collect();
    let section = image.section(CONFIGURATION_SECTION, Content::Unloaded)?;
    image.add_piece(section, Form::Data, 1, &bytes, bytes.len() as u64);
    Ok(())
}

fn configuration(unit: &Unit, program: &Program) -> Vec<(u32, u32)> {
    let (target, report, register) = (unit.target_of(program.id), &program.report, program.registers().resources);
    let granule = 1 << target.hardware.wave_stack_bytes.trailing_zeros();
    let scratch = (report.stack_bytes * target.isa.wave.lanes()).div_ceil(granule) << WAVE_SIZE_SHIFT;
    let ([first, second], scratch) =
        if program.kind == Kind::Function { ([0; 2], 0) } else { (program.resources(unit), scratch) };
    let mut pairs = match program.stage() {
        ShaderStage::Compute if program.kind != Kind::ShaderFunction => {
            vec![(register, first), (register + 1, second), (COMPUTE_TMPRING_SIZE, scratch)]
        }
        _ => vec![(register, first & COUNTS), (SPI_TMPRING_SIZE, scratch)],
    };
    if program.stage() == ShaderStage::Pixel {
        // The driver turns scratch on itself.
        let inputs = unit.pixel_inputs(program.id);
        pairs.extend([(register + 1, second & !1), (PS_INPUT_ENA, inputs.enabled), (PS_INPUT_ADDR, inputs.allocated)]);
    }
    pairs.extend([(SPILLED_SGPRS, report.spilled_sgprs), (SPILLED_VGPRS, report.spilled_vgprs)]);
    pairs
}
