//! Clauses that can be replayed.
//!
//! Unless XNACK is off, a page fault replays a whole clause: a run of scalar, or of vector, memory instructions with
//! nothing else between them. No instruction in a clause of several may therefore overwrite a source of any of them.

use smallvec::SmallVec;
use warpwave_amd_isa::Isa;
use warpwave_sim::{Cause, fault};

use super::facts::{Facts, Kinds, Roles};
use super::{name, quote};

/// How many earlier instructions of a clause are compared. llc looks no further, and its code is known to work.
const REACH: usize = 5;

#[derive(Default)]
pub struct Clause<'a>(SmallVec<[&'a Facts; REACH + 1]>);

impl<'a> Clause<'a> {
    #[inline]
    pub fn issue(&mut self, isa: Isa, facts: &'a Facts) -> Result<(), Cause> {
        let kind = facts.kinds & (Kinds::SMEM | Kinds::VMEM);
        if self.0.last().is_some_and(|last| !last.kinds.intersects(kind)) {
            self.0.clear();
        }
        if kind.is_empty() { Ok(()) } else { self.extend(isa, facts) }
    }

    fn extend(&mut self, isa: Isa, newest: &'a Facts) -> Result<(), Cause> {
        self.0.push(newest);
        // Until something follows a load, a page fault comes before any register has changed.
        if let [earlier @ .., last, _] = &self.0[..]
            && earlier.iter().chain([last]).any(|facts| facts.registers(Roles::WRITES).next().is_some())
            && let Some(register) = (last.registers(Roles::WRITES).chain(newest.registers(Roles::WRITES)))
                .find(|&written| self.0.iter().any(|facts| facts.touches(Roles::READS, written)))
        {
            let (register, last) = (name(isa, register), quote(isa, last));
            fault!(
                "hazard (a clause that XNACK may replay): {register} is both a source and a destination in the clause \
                 that this forms with {last}; add s_nop 0 to end that clause"
            );
        }
        if self.0.len() > REACH {
            self.0.remove(0);
        }
        Ok(())
    }
}
