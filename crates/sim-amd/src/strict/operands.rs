//! Operands that an instruction can encode but the hardware forbids, and registers that the kernel does not have.
//!
//! The decoder has refused what no assembler would write: misaligned SGPRs, misplaced literals, the wrong register file.

use smallvec::SmallVec;
use warpwave_amd_isa::{
    Features, File, Format, Generation, Implicit, Instruction, Isa, Kind, Opcode, Operand, Register, WaveSize,
};
use warpwave_sim::{Cause, fault};

use super::facts::{Facts, Roles, halves};
use super::name;
use crate::hardware::Hardware;
use crate::wave::Declared;

/// How many scalar values a vector instruction can read.
fn constant_bus(isa: Isa) -> usize {
    match isa.generation() {
        Generation::Gfx9 => 1,
        Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12 => 2,
    }
}

pub fn check(isa: Isa, declared: Declared, facts: &Facts) -> Result<(), Cause> {
    for register in facts.registers(Roles::all()) {
        check_alignment(isa, register)?;
        check_declared(isa, declared, register)?;
    }
    let instruction = &facts.instruction;
    let format = instruction.row().format();
    if format.is_vector_alu() {
        check_constant_bus(isa, facts)?;
        check_overlap(isa, instruction)?;
    }
    if format == Format::Smem
        && let Some(register) = facts.registers(Roles::WRITES).find(|own| own.range().end > Register::M0.into())
    {
        fault!("a scalar load cannot write {}; load an SGPR and move it", name(isa, register));
    }
    instruction.second_half().map_or(Ok(()), |second| check_dual(isa, instruction, &second))
}

fn check_alignment(isa: Isa, register: Register) -> Result<(), Cause> {
    if isa.has(Features::ALIGNED_VGPRS) && register.dwords > 1 && register.first % 2 == 1 {
        fault!("{} is misaligned: a tuple must start at an even register", name(isa, register));
    }
    Ok(())
}

fn check_declared(isa: Isa, declared: Declared, register: Register) -> Result<(), Cause> {
    let (count, what) = match register.file {
        File::Scalar if u16::from(register.first) >= Hardware::of(isa).sgprs => return Ok(()),
        File::Scalar => (declared.sgprs, "SGPRs"),
        File::Vector => (declared.vgprs, "VGPRs"),
        File::Accumulator => (declared.agprs, "AGPRs"),
    };
    if register.range().end > count.into() {
        fault!("{} is beyond the {count} {what} that the kernel's descriptor declares", name(isa, register));
    }
    Ok(())
}

/// A value that comes over the constant bus. A pair of registers also delivers its first alone.
#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Register(u8),
    Literal { wide: bool },
    Other(Operand),
}

fn check_constant_bus(isa: Isa, facts: &Facts) -> Result<(), Cause> {
    let mut values: SmallVec<[Scalar; 4]> = SmallVec::new();
    let mut add = |value| values.extend((!values.contains(&value)).then_some(value));
    for half in halves(&facts.instruction) {
        for (operand, ty) in half.src.into_iter().zip(half.row().src) {
            match operand {
                // The lane select has its own way from m0.
                _ if half.opcode == Opcode::v_writelane_b32 && operand == Operand::scalar(Register::M0, 1) => {}
                Operand::Register(register) if register.file == File::Scalar => add(Scalar::Register(register.first)),
                Operand::Literal => add(Scalar::Literal { wide: ty.is_64_bit() }),
                Operand::Special(_) => add(Scalar::Other(operand)),
                _ => {}
            }
        }
    }
    facts.registers(Roles::VCC | Roles::M0).for_each(|register| add(Scalar::Register(register.first)));
    let most = match facts.instruction.opcode {
        Opcode::v_lshlrev_b64 | Opcode::v_lshrrev_b64 | Opcode::v_ashrrev_i64 => 1,
        _ => constant_bus(isa),
    };
    if values.len() > most {
        let count = values.len();
        fault!(
            "this reads {count} scalar registers or literals, and the constant bus carries {most}; move one to a VGPR"
        );
    }
    Ok(())
}

/// Instructions that take several passes write some of their result before they have read all their sources.
fn check_overlap(isa: Isa, instruction: &Instruction) -> Result<(), Cause> {
    let Some(result) = instruction.dst[0].register() else { return Ok(()) };
    for (place, operand) in instruction.src.into_iter().enumerate() {
        let Some(source) = operand.register().filter(|source| source.overlaps(result)) else { continue };
        let (forbidden, cure) = match (instruction.row().kind, instruction.opcode) {
            (Kind::Mfma(_), _) => (place == 2 && result.dwords > 4 && source != result, "the same or disjoint"),
            (Kind::Wmma(_), _) if place == 2 => (source != result, "the same or disjoint"),
            (Kind::Wmma(_), _) | (_, Opcode::v_qsad_pk_u16_u8 | Opcode::v_mqsad_pk_u16_u8 | Opcode::v_mqsad_u32_u8) => {
                (true, "disjoint")
            }
            _ => continue,
        };
        if forbidden {
            fault!("the result {} overlaps the source {}; they must be {cure}", name(isa, result), name(isa, source));
        }
    }
    Ok(())
}

/// The halves of a dual instruction share three read ports and a write port, each of which serves a bank once.
fn check_dual(isa: Isa, first: &Instruction, second: &Instruction) -> Result<(), Cause> {
    const PORTS: [(&str, u8); 4] = [("first sources", 4), ("second sources", 4), ("third sources", 2), ("results", 2)];
    if isa.wave != WaveSize::Wave32 {
        fault!("dual instructions work only in a wave of 32");
    }
    let ports = |half: &Instruction| {
        let third = if half.row().implicit.contains(Implicit::READS_DST) { half.dst[0] } else { half.src[2] };
        [half.src[0], half.src[1], third, half.dst[0]]
            .map(|operand| operand.register().filter(|r| r.file == File::Vector))
    };
    let mut others = ports(second);
    if isa.generation() >= Generation::Gfx12 && [first.opcode, second.opcode] == [Opcode::v_mov_b32; 2] {
        // The second of two moves reads through the third port.
        others.swap(0, 2);
    }
    for ((x, y), (what, banks)) in ports(first).into_iter().zip(others).zip(PORTS) {
        if let (Some(x), Some(y)) = (x, y)
            && x.first % banks == y.first % banks
        {
            let (x, y) = (name(isa, x), name(isa, y));
            fault!("the {what} {x} and {y} are in the same bank; their numbers must differ modulo {banks}");
        }
    }
    Ok(())
}
