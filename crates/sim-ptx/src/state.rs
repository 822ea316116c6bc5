//! What instructions work on, besides registers and memory.

use std::collections::VecDeque;

use crate::alu::Products;
use crate::decode::{Copy, Mbarriers};
use crate::lanes::{Lanes, WARP_SIZE, lanes_in};
use crate::memory::{Bank, Place, Stack};
use crate::runtime::Heap;

/// The state of a warp's threads.
#[derive(Default)]
pub struct Threads {
    pub stacks: [Stack; WARP_SIZE],
    /// The asynchronous copies that have not arrived, oldest first.
    pub copies: [VecDeque<Copy>; WARP_SIZE],
    /// How many groups of copies each thread has committed.
    pub groups: [u64; WARP_SIZE],
    pub products: Products,
    /// How many instructions the warp has issued.
    pub steps: u64,
    /// Counts the instructions with which a thread may be waiting for another, so that the scheduler runs that one.
    pub polls: u32,
    /// The lanes that have passed a fence, which makes their relaxed stores release.
    fenced: u32,
    /// What each lane last read with a relaxed load, which its next fence acquires.
    observed: [Option<u64>; WARP_SIZE],
}

/// What the warps of a block have in common.
pub struct Common<'a> {
    pub constants: &'a Bank,
    pub parameters: &'a Bank,
    pub heap: &'a Heap,
    pub mbarriers: &'a mut Mbarriers,
}

/// How an access orders others. It matters only to the detection of races.
#[derive(Clone, Copy, Default)]
pub struct Ordering {
    pub acquires: bool,
    pub releases: bool,
}

impl Lanes<'_, '_> {
    pub fn after_atomic_load(&mut self, lane: usize, place: Place, ordering: Ordering) {
        if ordering.acquires {
            self.block.shared.acquire(self.accessor(lane).thread, place.address);
        } else {
            self.threads.observed[lane] = Some(place.address);
        }
    }

    pub fn after_atomic_store(&mut self, lane: usize, place: Place, ordering: Ordering) {
        if ordering.releases || self.threads.fenced >> lane & 1 != 0 {
            self.block.shared.release(self.accessor(lane).thread, place.address);
        }
    }

    pub fn fence(&mut self) {
        self.threads.fenced |= self.mask;
        for lane in lanes_in(self.mask) {
            if let Some(object) = self.threads.observed[lane].take() {
                self.block.shared.acquire(self.accessor(lane).thread, object);
            }
        }
    }
}
