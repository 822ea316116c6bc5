//! Issues one instruction.

use warpwave_amd_isa::Instruction;
use warpwave_sim::Cause;

use crate::strict::{Checks, Monitor};
use crate::valu;
use crate::wave::Wave;

pub struct Step {
    instruction: Instruction,
    checks: Checks,
    action: Action,
}

enum Action {
    Vector(valu::Operation),
}

impl Step {
    pub fn issue(&self, wave: &mut Wave, monitor: &mut Monitor) -> Result<(), Cause> {
        monitor.issue(&self.checks, &self.instruction, wave)?;
        match &self.action {
            Action::Vector(operation) => operation.execute(&self.instruction, wave),
        }
    }
}
