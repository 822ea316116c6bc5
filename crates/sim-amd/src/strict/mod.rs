//! The checks that run before each instruction, and the wave's clock.
//!
//! The simulator completes each instruction at once, which hides all that a program owes the hardware. So a [`Monitor`]
//! follows what a wave issues, and faults where a real one could compute something else. What does not depend on the
//! path taken is worked out once for each instruction, as its [`Checks`].

mod clauses;
mod counters;
mod facts;
mod hazards;
mod lds;
mod matrix;
mod operands;
mod rules;
mod scalars;
#[cfg(test)]
mod tests;
mod timing;
mod waits;
mod wave64;

use warpwave_amd_isa::{Features, Generation, Instruction, Isa, Opcode, Register, WaveSize};
use warpwave_sim::{Cause, Class, Clock, fault};

use self::clauses::Clause;
use self::counters::Traffic;
use self::facts::{Facts, Roles};
use self::hazards::{History, Part};
pub use self::lds::Accesses;
use self::lds::{Effect, Writes};
use self::scalars::Scalars;
use self::timing::ReadyTimes;
use self::waits::{Footprint, Waits};
use self::wave64::Wave64;
use crate::wave::Declared;

pub struct Checks {
    touched: Footprint,
    traffic: Traffic,
    effect: Effect,
    part: Part,
    class: Class,
    facts: Facts,
}

impl Checks {
    /// An error is the fault of any wave that reaches the instruction.
    pub fn new(isa: Isa, declared: Declared, instruction: &Instruction, class: Class) -> Result<Self, Cause> {
        let facts = Facts::new(isa, instruction);
        operands::check(isa, declared, &facts)?;
        let traffic = Traffic::of(isa, instruction);
        Ok(Self {
            touched: Footprint::of(facts.registers(Roles::all())),
            traffic,
            effect: Effect::of(&facts, traffic),
            part: Part::new(isa, &facts),
            class,
            facts,
        })
    }
}

/// What one wave has outstanding.
pub struct Monitor<'a> {
    /// The block's time is the latest of these.
    pub clock: Clock,
    isa: Isa,
    waits: Waits<'a>,
    lds: Writes<'a>,
    history: History<'a>,
    clause: Option<Clause<'a>>,
    wave64: Option<Wave64<'a>>,
    scalars: Option<Scalars>,
    times: Option<ReadyTimes>,
}

impl<'a> Monitor<'a> {
    /// `xnack` is whether the code may run with page faults that replay memory instructions.
    pub fn new(isa: Isa, xnack: bool, timed: bool) -> Self {
        Self {
            clock: Clock::default(),
            isa,
            waits: Waits::default(),
            lds: Writes::default(),
            history: History::default(),
            clause: xnack.then(Clause::default),
            wave64: (isa.generation() == Generation::Gfx11 && isa.wave == WaveSize::Wave64).then(Wave64::default),
            scalars: isa.has(Features::SGPR_HAZARD).then(Scalars::default),
            times: timed.then(ReadyTimes::new),
        }
    }

    /// Called before the instruction takes effect.
    #[inline]
    pub fn issue(&mut self, checks: &'a Checks) -> Result<(), Cause> {
        let (isa, facts) = (self.isa, &checks.facts);
        self.waits.check(isa, facts, &checks.touched, checks.traffic)?;
        self.history.issue(isa, facts, &checks.part)?;
        if let Some(clause) = &mut self.clause {
            clause.issue(isa, facts)?;
        }
        if let Some(wave64) = &mut self.wave64 {
            wave64.issue(isa, facts)?;
        }
        if let Some(scalars) = &mut self.scalars {
            scalars.issue(isa, facts)?;
            self.follow_split_barrier(facts.instruction.opcode)?;
        }
        let ready = self.times.as_mut().map_or(0, |times| times.issue(&mut self.clock, facts, checks.class));
        let resumes = match checks.traffic {
            Traffic::None => return Ok(()),
            Traffic::Joins(queues) => self.waits.join(isa, facts, queues, ready),
            Traffic::Waits(counts) => self.waits.wait(counts),
        };
        self.clock.wait_until(resumes);
        self.lds.forget_completed(&self.waits);
        Ok(())
    }

    fn follow_split_barrier(&mut self, opcode: Opcode) -> Result<(), Cause> {
        match opcode {
            Opcode::s_barrier_signal | Opcode::s_barrier_signal_isfirst => {
                self.lds.signalled = Some(self.lds.outstanding().cloned().collect());
            }
            Opcode::s_barrier_wait if self.lds.signalled.is_none() => {
                fault!("the wave waits for a barrier that it has not signalled, so that cannot complete")
            }
            _ => {}
        }
        Ok(())
    }

    /// Called between `issue` and a memory instruction's execution, which then notes what it touches of LDS.
    #[inline]
    pub fn before_access(&self, checks: &Checks, accesses: &mut Accesses) {
        accesses.wanted = self.lds.concern(checks.effect);
    }

    #[inline]
    pub fn after_access(&mut self, checks: &'a Checks, accesses: &mut Accesses) -> Result<(), Cause> {
        match checks.effect {
            Effect::Reads if accesses.wanted => self.lds.check_read(self.isa, accesses)?,
            Effect::None | Effect::Reads => {}
            Effect::Writes(counter) => self.lds.add(&checks.facts, counter, &self.waits, accesses),
        }
        Ok(())
    }

    /// Called when the registers go to code that knows nothing of this wave's past.
    pub fn check_results(&self) -> Result<(), Cause> {
        self.waits.check_complete(self.isa)
    }

    /// These waves pass a barrier together.
    pub fn meet(monitors: &mut [&mut Self]) {
        let latest = monitors.iter().map(|monitor| monitor.clock.0).max().unwrap_or(0);
        let unfinished =
            |lds: &mut Writes<'a>| lds.signalled.take().unwrap_or_else(|| lds.outstanding().cloned().collect());
        let writes: Vec<_> = monitors.iter_mut().map(|monitor| unfinished(&mut monitor.lds)).collect();
        for (wave, monitor) in monitors.iter_mut().enumerate() {
            monitor.lds.foreign = writes[..wave].iter().chain(&writes[wave + 1..]).flatten().cloned().collect();
            monitor.clock.wait_until(latest);
        }
    }
}

fn name(isa: Isa, register: Register) -> String {
    isa.display_register(register).to_string()
}

/// An earlier instruction, for a message.
fn quote(isa: Isa, facts: &Facts) -> String {
    format!("`{}`", isa.display(&facts.instruction))
}
