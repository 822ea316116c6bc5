//! The register file, and the lanes of a warp that execute an instruction together.
//!
//! A register is a row with 64 bits for each lane, whatever its type. Reading cuts the value to the operand's type, so
//! a write may leave anything in the bits above its register's width.

use warpwave_sim::{Accessor, Block, Cause};

use crate::state::{Common, Threads};

pub const WARP_SIZE: usize = 32;

pub type Row = [u64; WARP_SIZE];

/// The rows with which every function's registers begin.
pub const ZERO_ROW: u32 = 0;
pub const SINK_ROW: u32 = 1;
pub const CARRY_ROW: u32 = 2;
/// It holds the address of the stack frame.
pub const FRAME_ROW: u32 = 3;
/// This row and the next ones hold the addresses of the results, then those of the parameters.
pub const FIRST_PARAMETER_ROW: u32 = 4;

/// An operand's value is `(row + addend) & mask`, which covers registers, negated predicates, literals and addresses.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub row: u32,
    pub addend: u64,
    pub mask: u64,
}

impl Source {
    pub fn constant(value: u64) -> Self {
        Self { row: ZERO_ROW, addend: value, mask: u64::MAX }
    }

    /// Its value in a lane whose row holds `bits`.
    #[inline]
    pub fn value(self, bits: u64) -> u64 {
        bits.wrapping_add(self.addend) & self.mask
    }

    pub fn plus(self, addend: u64) -> Self {
        Self { addend: self.addend.wrapping_add(addend), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Destination(pub u32);

impl Destination {
    pub const SINK: Self = Self(SINK_ROW);
}

/// The lanes in a mask, lowest first.
#[inline]
pub fn lanes_in(mut mask: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % WARP_SIZE);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

pub struct Lanes<'a, 'b> {
    /// The lanes that execute the instruction: never none.
    pub mask: u32,
    /// The registers of the current call.
    pub rows: &'a mut [Row],
    /// The index in the block of lane 0.
    pub first_thread: u32,
    pub block: &'a mut Block<'b>,
    pub threads: &'a mut Threads,
    pub common: Common<'a>,
}

impl Lanes<'_, '_> {
    #[inline]
    pub fn active(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        lanes_in(self.mask)
    }

    /// Does something in each active lane, and blames the lane if it faults.
    #[inline]
    pub fn each(&mut self, mut action: impl FnMut(&mut Self, usize) -> Result<(), Cause>) -> Result<(), Cause> {
        for lane in self.active() {
            action(self, lane).map_err(|cause| cause.in_lane(lane as u32))?;
        }
        Ok(())
    }

    /// The operand's bits, extended with zeros.
    #[inline]
    pub fn get(&self, source: Source, lane: usize) -> u64 {
        source.value(self.rows[source.row as usize][lane])
    }

    #[inline]
    pub fn set(&mut self, destination: Destination, lane: usize, value: u64) {
        self.rows[destination.0 as usize][lane] = value;
    }

    /// A lane as the maker of a plain access to shared memory.
    #[inline]
    pub fn accessor(&self, lane: usize) -> Accessor {
        Accessor { thread: self.first_thread + lane as u32, atomic: false }
    }
}
