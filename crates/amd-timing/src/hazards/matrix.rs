//! The wait states around MFMA instructions, which differ on each processor that has them.

use warpwave_amd_isa::{Element, Features, Isa, Kind, Opcode};

use super::kinds::Kinds;
use super::{Consumer, Threat};
use crate::uses::Roles;

fn element(opcode: Opcode) -> Option<Element> {
    if let Kind::Mfma(matrix) = opcode.row().kind { Some(matrix.a) } else { None }
}

/// Until the vector ALU can use the result.
fn until_written(isa: Isa, &Threat { opcode, passes, .. }: &Threat) -> u8 {
    match element(opcode) {
        _ if isa.has(Features::GCN) => passes + 2,
        Some(Element::F32) if isa.has(Features::CDNA3) => passes + 2,
        Some(Element::F64) => passes + 2 + u8::from(passes > 4),
        _ => passes + 3 + u8::from(isa.has(Features::CDNA4) && passes > 2),
    }
}

/// Until a memory instruction can read it.
fn until_stored(isa: Isa, mfma: &Threat) -> u8 {
    if element(mfma.opcode) == Some(Element::F64) { mfma.passes.min(8) / 4 * 9 } else { until_written(isa, mfma) }
}

/// Until another MFMA can add to it. It is forwarded to one as long that takes just those registers.
fn until_added(first: &Threat, second: &Consumer) -> u8 {
    let (isa, passes) = (second.isa, first.passes);
    let is_forwarded = second.passes == passes && second.used.span == first.span;
    let is_double = second.kinds.contains(Kinds::DGEMM);
    match element(first.opcode) {
        Some(Element::F64) if second.kinds.contains(Kinds::XDL) => 0,
        Some(Element::F64) if passes == 4 => 4,
        _ if is_forwarded => 2 * u8::from(passes == 2 && isa.has(Features::CDNA3)),
        Some(Element::F64) => passes + 1,
        _ if isa.has(Features::GCN) => 2,
        _ if !isa.has(Features::CDNA3) => passes + u8::from(is_double),
        Some(Element::F32) => passes,
        _ => passes + 1 + u8::from(isa.has(Features::CDNA4)),
    }
}

/// Until the addend's registers can be overwritten.
pub fn until_read(isa: Isa, mfma: &Threat) -> u8 {
    match element(mfma.opcode) {
        _ if isa.has(Features::GCN) => mfma.passes.saturating_sub(3),
        Some(Element::F32) if isa.has(Features::CDNA3) => 0,
        _ => mfma.passes - 1,
    }
}

/// The most that any use of the result needs.
pub fn longest(isa: Isa, mfma: &Threat) -> u8 {
    until_written(isa, mfma).max(until_stored(isa, mfma))
}

pub fn excuse(mfma: &Threat, next: &Consumer) -> u8 {
    let is_read = next.used.roles.contains(Roles::SOURCE);
    let is_mfma = next.opcode.is_some() && next.kinds.intersects(Kinds::MFMA);
    let needed = match () {
        _ if next.opcode.is_none() => return 0,
        _ if is_read && next.kinds.intersects(Kinds::MEMORY) => until_stored(next.isa, mfma),
        _ if is_read || !is_mfma => until_written(next.isa, mfma),
        _ if next.used.roles.contains(Roles::ADDEND) => until_added(mfma, next),
        _ => 0,
    };
    longest(next.isa, mfma) - needed
}

pub fn changes_file(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::v_accvgpr_read_b32 | Opcode::v_accvgpr_write_b32)
}

/// On gfx908, the moves between the two files go through the matrix unit. Three wait states are the most they need.
pub fn move_excuse(first: &Threat, next: &Consumer) -> u8 {
    let needed = match (first.opcode, next.opcode) {
        (_, None) => 3,
        (Opcode::v_accvgpr_write_b32, _) if next.used.roles.contains(Roles::SOURCE) => 3,
        (Opcode::v_accvgpr_write_b32, _) => 1,
        (_, Some(Opcode::v_accvgpr_write_b32)) => 2,
        (Opcode::v_accvgpr_read_b32, _) if next.kinds.intersects(Kinds::MEMORY) => 2,
        _ => 0,
    };
    3 - needed
}
