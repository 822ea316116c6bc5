//! How long instructions take, roughly, in cycles of one wave.

use warpwave_amd_isa::{Format, Kind};
use warpwave_amd_mir::{Inst, Op};

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub issue: u32,
    /// From the start of the issue to the result.
    pub latency: u32,
    /// For a load, how many instructions early it is worth starting. Zero for the rest.
    pub reach: u32,
}

/// The highest [`Cost::reach`].
pub const REACH: u32 = 256;
pub const MEMORY_LATENCY: u32 = 300;

impl Cost {
    #[inline]
    pub fn of(inst: &Inst) -> Self {
        let (issue, latency, reach) = match (inst.op, inst.row().map(|row| (row.format(), row.kind))) {
            // Most copies disappear.
            (Op::Copy | Op::Entry, _) => (0, 0, 0),
            (_, Some((Format::Smem, _))) => (1, 30, 64),
            (_, Some((Format::Ds | Format::Ldsdir, _))) => (2, 30, 48),
            (_, Some((Format::Scratch, _))) => (4, 100, 100),
            (_, Some((format, _))) if format.is_vector_memory() => (4, MEMORY_LATENCY, REACH),
            (_, Some((_, Kind::Mfma(_) | Kind::Smfmac(_) | Kind::Wmma(_)))) => (8, 32, 0),
            (_, Some((_, Kind::Transcendental))) => (4, 16, 0),
            (_, Some((_, Kind::Double))) => (2, 8, 0),
            (_, Some((format, _))) if format.is_vector_alu() => (1, 4, 0),
            _ => (1, 2, 0),
        };
        Self { issue, latency, reach: if inst.dst[0].is_none() { 0 } else { reach } }
    }

    /// The cost of this and then the other.
    #[must_use]
    #[inline]
    pub fn then(self, next: Self) -> Self {
        let latency = self.latency.max(self.issue + next.latency);
        Self { issue: self.issue + next.issue, latency, reach: self.reach.max(next.reach) }
    }
}
