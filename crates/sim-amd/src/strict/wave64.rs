//! The hazards of three instructions that gfx11 has when it runs a wave of 64 in two halves. Both are known from LLVM
//! and from Mesa.

use std::collections::VecDeque;

use warpwave_amd_isa::immediate::Depctr;
use warpwave_amd_isa::{File, Isa, Operand, Register};
use warpwave_sim::Cause;

use super::facts::{Facts, Kinds, Roles, Use, drains};
use super::hazards::report;

/// The most VALU instructions between a forwarded result and its use, and between the two results.
const USE_REACH: usize = 4;
const RESULT_REACH: usize = 2;

#[derive(Default)]
pub struct Wave64<'a> {
    /// The latest VALU instructions first, each with whether a scalar instruction wrote `exec` just before it.
    results: VecDeque<(&'a Facts, bool)>,
    exec_written: bool,
    /// What the last VALU instruction with a scalar source read as a lane mask, until that is written.
    mask: Option<Register>,
    /// The scalar instructions that have written such a mask since.
    rewrites: Vec<&'a Facts>,
}

impl<'a> Wave64<'a> {
    pub fn issue(&mut self, isa: Isa, facts: &'a Facts) -> Result<(), Cause> {
        self.check_mask_write(isa, facts)?;
        if facts.kinds.contains(Kinds::JUMP) {
            *self = Self::default();
        } else if facts.kinds.intersects(Kinds::VALU) {
            self.check_forwarding(isa, facts)?;
            self.results.truncate(USE_REACH + RESULT_REACH + 1);
            self.results.push_front((facts, std::mem::take(&mut self.exec_written)));
            self.note_mask(facts);
        } else if facts.kinds.contains(Kinds::DRAINS_VALU) {
            self.results.clear();
        } else if facts.kinds.contains(Kinds::SALU) {
            self.note_scalar(isa, facts);
        }
        Ok(())
    }

    /// Two sources must not both be forwarded if `exec` changed between their writes.
    fn check_forwarding(&self, isa: Isa, facts: &Facts) -> Result<(), Cause> {
        let ages = facts.uses.iter().filter(|used| used.roles.intersects(Roles::READS_VECTOR)).filter_map(|&used| {
            Some((self.results.iter().position(|(result, _)| result.shares(Roles::WRITES, used))?, used))
        });
        let Some(newer) = ages.clone().map(|(age, _)| age).min().filter(|&age| age <= USE_REACH) else { return Ok(()) };
        let split = |older: usize| self.results.range(newer..older).any(|&(_, exec_written)| exec_written);
        let Some((older, used)) = ages.clone().find(|&(age, _)| age <= newer + RESULT_REACH + 1 && split(age)) else {
            return Ok(());
        };
        let rule = "forwarding of results from both sides of a write of exec";
        report(isa, rule, self.results[older].0, Some(used), "put s_waitcnt_depctr depctr_va_vdst(0) between")
    }

    /// A register that was a lane mask, and that a scalar instruction then wrote, must not be read without a wait.
    fn check_mask_write(&self, isa: Isa, facts: &Facts) -> Result<(), Cause> {
        if !facts.kinds.intersects(Kinds::SALU | Kinds::VALU) {
            return Ok(());
        }
        for rewrite in &self.rewrites {
            let reads = |used: &&Use| reads_sgpr(used) && rewrite.touches(Roles::WRITES, used.register);
            if let Some(&used) = facts.uses.iter().find(reads) {
                let cure = "put s_waitcnt_depctr depctr_sa_sdst(0) between";
                return report(isa, "SALU write of a VALU's lane mask", rewrite, Some(used), cure);
            }
        }
        Ok(())
    }

    fn note_mask(&mut self, facts: &Facts) {
        if facts.uses.iter().any(reads_sgpr) || facts.instruction.src.contains(&Operand::Literal) {
            self.mask = facts.registers(Roles::LANE_MASK | Roles::VCC).next();
        }
        self.mask.take_if(|mask| facts.touches(Roles::WRITES, *mask));
    }

    fn note_scalar(&mut self, isa: Isa, facts: &'a Facts) {
        if drains(&facts.instruction, Depctr::SA_SDST) {
            self.rewrites.clear();
        }
        self.exec_written |= Operand::exec(isa.wave).register().is_some_and(|exec| facts.touches(Roles::WRITES, exec));
        if self.mask.take_if(|mask| facts.touches(Roles::WRITES, *mask)).is_some() {
            self.rewrites.push(facts);
        }
    }
}

/// Whether this reads an SGPR or `vcc`.
fn reads_sgpr(used: &Use) -> bool {
    used.roles.intersects(Roles::READS) && used.register.file == File::Scalar && used.register.first < Register::TTMP
}
