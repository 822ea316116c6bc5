//! The vector ALU, with the matrix and lane instructions.

use warpwave_amd_isa::{Instruction, Isa};
use warpwave_sim::Cause;

use crate::wave::Wave;

/// What is worked out once about an instruction.
pub struct Operation;

impl Operation {
    /// `None` if the instruction is not simulated.
    pub fn new(_isa: Isa, _instruction: &Instruction) -> Option<Self> {
        None
    }

    pub fn execute(&self, _instruction: &Instruction, _wave: &mut Wave) -> Result<(), Cause> {
        Ok(())
    }
}
