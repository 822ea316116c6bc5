//! The `amd_kernel_code_t` that Mesa expects before a kernel's code.

use warpwave_amd_select::Unit;
use warpwave_code_object::{Field, KERNEL_HEADER_BYTES};
use warpwave_ir::Result;

use super::Program;

/// The stack's elements are dwords, and pointers have 64 bits.
const FIXED_PROPERTIES: u32 = 1 << 17 | 1 << 19;
const DYNAMIC_STACK_SHIFT: u32 = 20;
const XNACK_SHIFT: u32 = 22;
const LEAST_ALIGN_LOG: u32 = 4;

pub(super) fn new(unit: &Unit, program: &Program) -> Result<Vec<u8>> {
    let (target, layout, report) = (unit.target_of(program.id), unit.kernel_layout(program.id)?, &program.report);
    let ([major, minor, stepping], [first, second]) = (version(target.isa.processor.name), program.resources(unit));
    let requests =
        Field::USER_SGPRS.iter().rfold(0, |bits, entry| bits << 1 | u32::from(program.descriptor.has(entry.0)));
    let properties = requests
        | u32::from(program.descriptor.has(Field::Wave32)) << 10
        | FIXED_PROPERTIES
        | u32::from(report.has_dynamic_stack) << DYNAMIC_STACK_SHIFT
        | u32::from(target.xnack.may_be_on()) << XNACK_SHIFT;
    let logs = [
        layout.segment_align.log2().max(LEAST_ALIGN_LOG),
        LEAST_ALIGN_LOG,
        LEAST_ALIGN_LOG,
        target.isa.wave.lanes().ilog2(),
    ];
    // The header's version is 1.2, its kind of machine is 1, and its calling convention is none.
    let words = [
        (0, 1),
        (4, 2),
        (8, 1 | major << 16),
        (12, minor | stepping << 16),
        (16, KERNEL_HEADER_BYTES as u32),
        (48, first),
        (52, second),
        (56, properties),
        (60, report.stack_bytes),
        (64, report.lds_bytes),
        (72, layout.segment_bytes),
        (84, report.total_sgprs | report.registers.total_vgprs(target.isa.processor) << 16),
        (100, u32::from_le_bytes(logs.map(|log| log as u8))),
        (104, u32::MAX),
    ];
    let mut header = vec![0; KERNEL_HEADER_BYTES];
    words.into_iter().for_each(|(offset, word)| header[offset..][..4].copy_from_slice(&word.to_le_bytes()));
    Ok(header)
}

/// The three numbers in a name such as `gfx90a` or `gfx10-3-generic`.
fn version(name: &str) -> [u32; 3] {
    let digits = name.trim_start_matches("gfx");
    let (major, rest) = digits.split_once('-').unwrap_or_else(|| digits.split_at(digits.len().saturating_sub(2)));
    let digit = |index| rest.chars().nth(index).and_then(|digit: char| digit.to_digit(16)).unwrap_or(0);
    [major.parse().unwrap_or(0), digit(0), if rest.len() == 2 { digit(1) } else { 0 }]
}
