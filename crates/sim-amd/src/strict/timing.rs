//! When each register of a wave has its value, for the model of time in [`warpwave_sim::Clock`].

use warpwave_amd_isa::{File, Implicit, Register};
use warpwave_sim::{Class, Clock};

use super::facts::{Facts, Roles};
use crate::wave::{FILE_SIZE, slot};

pub struct ReadyTimes {
    /// The vector file, then the scalar one.
    registers: Vec<u64>,
    scc: u64,
}

impl ReadyTimes {
    pub fn new() -> Self {
        Self { registers: vec![0; 3 * FILE_SIZE], scc: 0 }
    }

    /// Issues the instruction once its sources are ready, and gives the time at which its results are.
    pub fn issue(&mut self, clock: &mut Clock, facts: &Facts, class: Class) -> u64 {
        let implicit = facts.instruction.row().implicit;
        if implicit.contains(Implicit::READS_SCC) {
            clock.wait_until(self.scc);
        }
        for register in facts.registers(Roles::READS) {
            self.of(register).iter().for_each(|&time| clock.wait_until(time));
        }
        let ready = clock.issue(class);
        facts.registers(Roles::WRITES).for_each(|register| self.of(register).fill(ready));
        if implicit.contains(Implicit::WRITES_SCC) {
            self.scc = ready;
        }
        ready
    }

    fn of(&mut self, register: Register) -> &mut [u64] {
        let first = slot(register) + if register.file == File::Scalar { 2 * FILE_SIZE } else { 0 };
        &mut self.registers[first..][..register.dwords.into()]
    }
}
