//! The wait states after an MFMA, which differ on each processor that has one.

use warpwave_amd_isa::{Features, Opcode};

use super::facts::{Facts, Kinds, Roles};

pub fn before_reading(mfma: &Facts, reader: &Facts) -> u8 {
    let (isa, passes) = (mfma.isa, mfma.passes());
    match mfma.kinds & Kinds::MFMA {
        _ if isa.has(Features::GCN) && reader.kinds.intersects(Kinds::MFMA) => 4,
        _ if isa.has(Features::GCN) => passes + 2,
        Kinds::DGEMM if reader.kinds.intersects(Kinds::VECTOR_MEMORY) => passes.min(8) / 4 * 9,
        Kinds::DGEMM if passes == 4 => 6,
        Kinds::SGEMM if isa.has(Features::CDNA3) => passes + 2,
        Kinds::XDL if isa.has(Features::CDNA4) && passes > 2 => passes + 4,
        _ => passes + 3,
    }
}

pub fn before_overwriting(mfma: &Facts, writer: &Facts) -> u8 {
    match mfma.kinds & Kinds::MFMA {
        _ if mfma.isa.has(Features::GCN) => mfma.passes() - 1,
        Kinds::DGEMM => before_reading(mfma, writer).min(11),
        _ => before_reading(mfma, writer),
    }
}

pub fn before_overwriting_addend(mfma: &Facts, _: &Facts) -> u8 {
    match mfma.kinds & Kinds::MFMA {
        _ if mfma.isa.has(Features::GCN) => mfma.passes().saturating_sub(3),
        Kinds::SGEMM if mfma.isa.has(Features::CDNA3) => 0,
        _ => mfma.passes() - 1,
    }
}

/// A result is forwarded to an MFMA of the same length that accumulates exactly those registers.
pub fn before_accumulating(first: &Facts, second: &Facts) -> u8 {
    let (isa, passes) = (first.isa, first.passes());
    let is_alike = passes == second.passes() || !isa.has(Features::CDNA3);
    let forwarded = is_alike && first.registers(Roles::WRITES).eq(second.registers(Roles::ADDEND));
    match first.kinds & Kinds::MFMA {
        Kinds::DGEMM if second.kinds.contains(Kinds::XDL) => 0,
        Kinds::DGEMM if passes == 4 => 4,
        _ if forwarded && passes == 2 && isa.has(Features::CDNA3) => 2,
        _ if forwarded => 0,
        Kinds::DGEMM => passes + 1,
        _ if isa.has(Features::GCN) => 2,
        _ if !isa.has(Features::CDNA3) => passes + u8::from(second.kinds.contains(Kinds::DGEMM)),
        Kinds::SGEMM => passes,
        _ => passes + 1 + u8::from(isa.has(Features::CDNA4) && (passes > 2 || second.kinds.contains(Kinds::XDL))),
    }
}

pub fn fills_separate_agpr(facts: &Facts) -> bool {
    facts.instruction.opcode == Opcode::v_accvgpr_write_b32 && !facts.isa.has(Features::SHARED_AGPRS)
}

/// On gfx908, between two instructions of which one may be a move from or to an AGPR.
pub fn around_move(first: &Facts, second: &Facts) -> u8 {
    match (first.instruction.opcode, second.instruction.opcode) {
        (Opcode::v_accvgpr_write_b32, _) => 3,
        (_, Opcode::v_accvgpr_write_b32) => 2,
        (Opcode::v_accvgpr_read_b32, _) if second.kinds.intersects(Kinds::VECTOR_MEMORY) => 2,
        _ => 0,
    }
}
