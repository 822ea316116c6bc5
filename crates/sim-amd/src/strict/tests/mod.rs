//! Each rule, with its cure and without. Programs are straight lines of instructions, with `;` between them.

mod hazards;
mod lds;
mod operands;
mod waits;

use warpwave_amd_isa::{Isa, WaveSize};
use warpwave_sim::Cause;

use super::{Checks, Monitor};
use crate::step;
use crate::wave::Declared;

const DECLARED: Declared = Declared { sgprs: 42, vgprs: 96, agprs: 64 };

#[derive(Clone, Copy)]
struct Machine {
    isa: Isa,
    xnack: bool,
}

fn gfx942() -> Machine {
    Machine { isa: Isa::named("gfx942").unwrap(), xnack: false }
}

fn gfx1100() -> Machine {
    Machine { isa: Isa::named("gfx1100").unwrap(), xnack: false }
}

fn gfx1100_wave64() -> Machine {
    Machine { isa: Isa { wave: WaveSize::Wave64, ..gfx1100().isa }, xnack: false }
}

impl Machine {
    fn prepare(self, program: &str) -> Result<Vec<Checks>, Cause> {
        let assembly =
            self.isa.assemble(&program.replace(';', "\n")).unwrap_or_else(|error| panic!("{program}: {error}"));
        let checks = |(_, instruction)| Checks::new(self.isa, DECLARED, &instruction, step::class(&instruction));
        assembly.instructions.into_iter().map(checks).collect()
    }

    /// Gives the cycles that the program takes.
    fn run(self, program: &str) -> Result<u64, String> {
        let program = self.prepare(program).map_err(|cause| cause.to_string())?;
        let mut monitor = Monitor::new(self.isa, self.xnack, true);
        program.iter().try_for_each(|checks| monitor.issue(checks)).map_err(|cause| cause.to_string())?;
        Ok(monitor.clock.0)
    }

    #[track_caller]
    fn accepts(self, program: &str) {
        assert_eq!(self.run(program).err(), None, "{program}");
    }

    #[track_caller]
    fn refuses(self, program: &str, cause: &str) {
        let found = self.run(program).expect_err(program);
        assert!(found.contains(cause), "{program}: {found}");
    }

    /// The program has `_` where the cure goes.
    #[track_caller]
    fn needs(self, program: &str, cure: &str, cause: &str) {
        self.refuses(&program.replace("; _;", ";"), cause);
        self.accepts(&program.replace("; _;", &format!("; {cure};")));
    }
}
