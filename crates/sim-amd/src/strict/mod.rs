//! The checks that run before each instruction, and the wave's clock.

use warpwave_amd_isa::{Instruction, Isa};
use warpwave_sim::{Cause, Class, Clock};

use crate::wave::{Declared, Wave};

/// What is worked out once about an instruction.
pub struct Checks;

impl Checks {
    /// An error is the fault of any wave that reaches the instruction.
    pub fn new(_isa: Isa, _declared: Declared, _instruction: &Instruction, _class: Class) -> Result<Self, Cause> {
        Ok(Self)
    }
}

/// What one wave has outstanding.
pub struct Monitor {
    /// A barrier moves it on, and the block's time is the latest of them.
    pub clock: Clock,
}

impl Monitor {
    pub fn new(_isa: Isa, _declared: Declared, _timed: bool) -> Self {
        Self { clock: Clock::default() }
    }

    /// Called before the instruction takes effect.
    #[inline]
    pub fn issue(&mut self, _checks: &Checks, _instruction: &Instruction, _wave: &Wave) -> Result<(), Cause> {
        Ok(())
    }
}
