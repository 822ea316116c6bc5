//! The vector ALU, with the matrix and lane instructions.
//!
//! Most instructions are one [`Part`]: up to three sources, each widened to a column of 64-bit values with its
//! modifiers applied; a function from the tables in `integer`, `float` and `convert`; and a destination that applies
//! the output modifiers. Packed and dual instructions are [split](split::parts) into several parts, which all read
//! before any writes. DPP and the lane permutes [shuffle](Shuffle) the first column.

mod convert;
mod division;
mod element;
mod float;
mod integer;
mod lanes;
mod matrix;
mod operand;
mod part;
mod reduction;
mod relative;
mod scaled;
mod shuffle;
mod split;
#[cfg(test)]
mod tests;

use warpwave_amd_isa::{Implicit, Instruction, Isa, Kind, Opcode, WaveSize};
use warpwave_sim::Cause;

use self::matrix::Product;
pub use self::part::Part;
use self::scaled::Scaling;
use self::shuffle::Shuffle;
use crate::wave::{Wave, slot};

/// What is worked out once about an instruction.
pub enum Operation {
    Nothing,
    Lanewise(Box<[Part]>, Option<Box<Shuffle>>),
    /// A move, with a shuffle that scalar operands choose.
    Permute(Box<[Part]>),
    Matrix(Box<Product>),
    Scale(Box<Scaling>),
    /// From a scalar to a scalar, whatever `exec` is.
    Once(Box<Part>),
    /// Exchanges runs of so many lanes between two registers.
    SwapLanes([usize; 2], usize),
    /// These have the slot of their vector register.
    ReadFirstLane(usize),
    ReadLane(usize),
    WriteLane(usize),
    /// Its registers are not known until it runs.
    Relative,
}

impl Operation {
    /// `None` if the instruction is not simulated.
    pub fn new(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let parts = || split::parts(isa, instruction);
        let swapped = || Some([slot(instruction.dst[0].register()?), slot(instruction.src[0].register()?)]);
        Some(match instruction.opcode {
            Opcode::v_nop | Opcode::v_pipeflush | Opcode::v_clrexcp => Self::Nothing,
            Opcode::v_permlane64_b32 if isa.wave == WaveSize::Wave32 => Self::Nothing,
            Opcode::v_permlane64_b32 => Self::Lanewise(parts()?, Some(Box::new(Shuffle::halves()))),
            Opcode::v_permlane16_b32
            | Opcode::v_permlanex16_b32
            | Opcode::v_permlane16_var_b32
            | Opcode::v_permlanex16_var_b32 => Self::Permute(parts()?),
            Opcode::v_permlane16_swap_b32 => Self::SwapLanes(swapped()?, 16),
            Opcode::v_permlane32_swap_b32 => Self::SwapLanes(swapped()?, 32),
            _ if let Kind::Scale(conversion) = instruction.row().kind => {
                Self::Scale(Box::new(Scaling::new(isa, instruction, conversion)?))
            }
            Opcode::v_readfirstlane_b32 => Self::ReadFirstLane(slot(instruction.src[0].register()?)),
            Opcode::v_readlane_b32 => Self::ReadLane(slot(instruction.src[0].register()?)),
            Opcode::v_writelane_b32 => Self::WriteLane(slot(instruction.dst[0].register()?)),
            _ if instruction.row().is_pseudo_scalar() => Self::Once(Box::new(Part::new(isa, instruction)?)),
            _ if instruction.row().implicit.contains(Implicit::READS_M0) => Self::Relative,
            _ if instruction.row().kind.matrix().is_some() => Self::Matrix(Box::new(Product::new(isa, instruction)?)),
            _ => Self::Lanewise(parts()?, instruction.encoding.dpp().map(|dpp| Box::new(Shuffle::dpp(dpp)))),
        })
    }

    #[inline]
    pub fn execute(&self, instruction: &Instruction, wave: &mut Wave) -> Result<(), Cause> {
        if wave.mode.gpr_indexing() || matches!(self, Self::Relative) {
            return execute_relative(instruction, wave);
        }
        self.run(instruction, wave);
        Ok(())
    }

    fn run(&self, instruction: &Instruction, wave: &mut Wave) {
        let chosen_lane = |wave: &Wave| wave.read_scalar(instruction, 1) as usize % wave.lanes();
        match *self {
            Self::Nothing | Self::Relative => {}
            Self::Lanewise(ref parts, ref shuffle) => part::run(parts, shuffle.as_deref(), wave),
            Self::Permute(ref parts) => part::run(parts, Some(&Shuffle::permute(instruction, wave)), wave),
            Self::Once(ref part) => wave.write_scalar(instruction.dst[0], part.compute_once(wave).0),
            Self::Matrix(ref product) => product.run(wave),
            Self::Scale(ref scaling) => scaling.run(wave),
            Self::SwapLanes(slots, run) => shuffle::swap(wave, slots, run, instruction.modifiers.op_sel),
            Self::ReadFirstLane(slot) => {
                let lane = wave.exec().trailing_zeros() as usize % 64;
                wave.write_scalar(instruction.dst[0], wave.vector[slot][lane].into());
            }
            Self::ReadLane(slot) => wave.write_scalar(instruction.dst[0], wave.vector[slot][chosen_lane(wave)].into()),
            Self::WriteLane(slot) => {
                let lane = chosen_lane(wave);
                wave.vector[slot][lane] = wave.read_scalar(instruction, 0) as u32;
            }
        }
    }
}

#[cold]
fn execute_relative(instruction: &Instruction, wave: &mut Wave) -> Result<(), Cause> {
    let resolved = relative::resolve(instruction, wave)?;
    let operation = Operation::new(wave.isa, &resolved).ok_or_else(|| Cause::new("this form is not simulated"))?;
    operation.run(&resolved, wave);
    Ok(())
}
