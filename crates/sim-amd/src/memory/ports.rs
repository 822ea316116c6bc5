//! The three memories that a lane reaches. Loads and stores may have any alignment, as ROCm sets the hardware up.

use warpwave_sim::{Accessor, Cause, Memory, SharedMemory, fault};

use super::Stack;
use crate::strict::Accesses;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Global,
    Shared,
    Stack,
}

impl Space {
    pub const ALL: [Self; 3] = [Self::Global, Self::Shared, Self::Stack];
}

pub struct Ports<'a> {
    pub global: &'a Memory,
    pub shared: &'a mut SharedMemory,
    pub stack: &'a mut Stack,
    pub accesses: Accesses,
    /// The index in its block of the thread in lane 0.
    pub first_thread: u32,
    /// Whether the instruction is the load before a compare-and-swap, which races as an atomic one does.
    pub guessing: bool,
}

#[inline]
fn bits_of(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
    }
}

impl Ports<'_> {
    #[inline]
    fn accessor(&self, lane: usize, atomic: bool) -> Accessor {
        Accessor { thread: self.first_thread + lane as u32, atomic }
    }

    #[inline(always)]
    pub fn load(&mut self, space: Space, lane: usize, address: u64, size: u32) -> Result<u64, Cause> {
        match space {
            Space::Global => self.global.load(address, size),
            Space::Shared => {
                self.accesses.note(address, size);
                self.shared.read(self.accessor(lane, self.guessing), address, size as usize).map(bits_of)
            }
            Space::Stack => self.stack.load(lane, address, size),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, space: Space, lane: usize, address: u64, size: u32, bits: u64) -> Result<(), Cause> {
        match space {
            Space::Global => self.global.store(address, size, bits),
            Space::Shared => {
                self.accesses.note(address, size);
                self.shared.write(self.accessor(lane, false), address, &bits.to_le_bytes()[..size as usize])
            }
            Space::Stack => self.stack.store(lane, address, size, bits),
        }
    }

    /// Replaces a value atomically, and gives the old one.
    pub fn update(
        &mut self,
        space: Space,
        lane: usize,
        address: u64,
        size: u32,
        change: impl Fn(u64) -> u64,
    ) -> Result<u64, Cause> {
        if !address.is_multiple_of(size.into()) {
            fault!("an atomic operation on {size} bytes at {address:#x} is misaligned");
        }
        if space != Space::Shared {
            let old = self.load(space, lane, address, size)?;
            return self.store(space, lane, address, size, change(old)).map(|()| old);
        }
        // LDS keeps each wave's accesses in order, so every atomic both acquires and releases.
        let by = self.accessor(lane, true);
        self.shared.acquire(by.thread, address);
        let old = bits_of(self.shared.read(by, address, size as usize)?);
        self.shared.write(by, address, &change(old).to_le_bytes()[..size as usize])?;
        self.shared.release(by.thread, address);
        Ok(old)
    }
}
