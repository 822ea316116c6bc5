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
pub struct Clause<'a>(SmallVec<[&'a Facts; REACH]>);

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
        // Leading stores change no register, so a replay may as well begin after them.
        if self.0.iter().any(|earlier| earlier.registers(Roles::WRITES).next().is_some()) {
            self.0.iter().try_for_each(|earlier| compare(isa, earlier, newest))?;
        }
        if self.0.len() == REACH {
            self.0.remove(0);
        }
        self.0.push(newest);
        Ok(())
    }
}

fn compare(isa: Isa, earlier: &Facts, newest: &Facts) -> Result<(), Cause> {
    for (writer, reader) in [(newest, earlier), (newest, newest), (earlier, earlier)] {
        if let Some(register) = writer.registers(Roles::WRITES).find(|&own| reader.touches(Roles::READS, own)) {
            let (register, earlier) = (name(isa, register), quote(isa, earlier));
            fault!(
                "hazard (a clause that XNACK may replay): {register} is both a source and a destination in the clause \
                 that this forms with {earlier}; add s_nop 0 to end that clause"
            );
        }
    }
    Ok(())
}
