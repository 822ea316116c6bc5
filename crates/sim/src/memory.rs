//! The device's memory: separate allocations, far apart, that blocks on several host threads share.
//!
//! An address's upper bits number its allocation. Each allocation starts just below a multiple of 4 GiB, so that code
//! which drops the carry out of an address's low word faults.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Cause;

const SPACING_BITS: u32 = 36;
const FIRST_NUMBER: u64 = 0x700;
/// Where an allocation lies in the range that has its number. It gives the alignment that the drivers give.
const START: u64 = (1 << 32) - 256;

struct Allocation {
    name: String,
    start: u64,
    len: u64,
    /// The offset below which it is read-only.
    writable_from: u64,
    words: Box<[AtomicU64]>,
}

#[derive(Default)]
pub struct Memory {
    allocations: Vec<Allocation>,
    program_bytes: u64,
}

#[inline]
fn mask(size: u32) -> u64 {
    u64::MAX >> (64 - 8 * size)
}

#[inline]
fn number(address: u64) -> usize {
    (address >> SPACING_BITS).wrapping_sub(FIRST_NUMBER) as usize
}

impl Memory {
    /// Every address of an allocation is at least this, so a simulator may put its windows below.
    pub const LOWEST_ADDRESS: u64 = FIRST_NUMBER << SPACING_BITS;
    pub const MAX_ALLOCATION: u64 = 1 << 34;
    /// For a program's own code and variables, whose sizes a short file can merely claim.
    const MAX_PROGRAM_BYTES: u64 = 1 << 30;

    /// As [`Memory::allocate`], for loaders.
    pub fn allocate_for_program(&mut self, name: String, len: u64, align: u64, writable: bool) -> Result<u64, Cause> {
        self.program_bytes = self.program_bytes.saturating_add(len);
        if self.program_bytes > Self::MAX_PROGRAM_BYTES {
            crate::fault!("there is no room for the {len} bytes of {name}: a simulated program may have 1 GiB");
        }
        self.allocate(name, len, align, writable)
    }

    /// Gives the address of `len` zero bytes. `name` is for faults: "argument 2", "variable table".
    pub fn allocate(&mut self, name: String, len: u64, align: u64, writable: bool) -> Result<u64, Cause> {
        let mut words = Vec::new();
        let count = len.div_ceil(8) as usize;
        if len > Self::MAX_ALLOCATION || align > 1 << 31 || words.try_reserve_exact(count).is_err() {
            crate::fault!("there is no room for the {len} bytes of {name}");
        }
        words.resize_with(count, AtomicU64::default);
        let start = ((FIRST_NUMBER + self.allocations.len() as u64) << SPACING_BITS | START) & !(align.max(1) - 1);
        let writable_from = if writable { 0 } else { u64::MAX };
        self.allocations.push(Allocation { name, start, len, writable_from, words: words.into() });
        Ok(start)
    }

    /// Makes an allocation writable from `address` on: for a loader whose segments share one.
    pub fn allow_stores_from(&mut self, address: u64) {
        if let Some(allocation) = self.allocations.get_mut(number(address)) {
            allocation.writable_from = address.saturating_sub(allocation.start);
        }
    }

    /// Writes even where the kernel may not: for loaders.
    pub fn initialize(&mut self, address: u64, bytes: &[u8]) -> Result<(), Cause> {
        let (allocation, offset) = self.find(address, bytes.len() as u64, false)?;
        allocation.write(offset, bytes);
        Ok(())
    }

    #[inline]
    fn find(&self, address: u64, size: u64, writes: bool) -> Result<(&Allocation, u64), Cause> {
        let allocation = self.allocations.get(number(address));
        if let Some(allocation) = allocation
            && let Some(offset) = address.checked_sub(allocation.start)
            && offset.saturating_add(size) <= allocation.len
            && (offset >= allocation.writable_from || !writes)
        {
            return Ok((allocation, offset));
        }
        Err(refusal(allocation, address, size, writes))
    }

    /// The `size` bytes, from 1 to 8, at any alignment: the simulators check what their hardware requires.
    #[inline]
    pub fn load(&self, address: u64, size: u32) -> Result<u64, Cause> {
        let (allocation, offset) = self.find(address, size.into(), false)?;
        Ok(allocation.load(offset, size))
    }

    #[inline]
    pub fn store(&self, address: u64, size: u32, bits: u64) -> Result<(), Cause> {
        let (allocation, offset) = self.find(address, size.into(), true)?;
        allocation.store(offset, size, bits);
        Ok(())
    }

    #[inline]
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Cause> {
        let (allocation, offset) = self.find(address, bytes.len() as u64, false)?;
        for (chunk, offset) in bytes.chunks_mut(8).zip((offset..).step_by(8)) {
            chunk.copy_from_slice(&allocation.load(offset, chunk.len() as u32).to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }

    #[inline]
    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Cause> {
        let (allocation, offset) = self.find(address, bytes.len() as u64, true)?;
        allocation.write(offset, bytes);
        Ok(())
    }

    /// How many bytes can be read from `address` on; 0 outside every allocation.
    pub fn remaining(&self, address: u64) -> u64 {
        self.find(address, 0, false).map_or(0, |(allocation, offset)| allocation.len - offset)
    }
}

impl Allocation {
    #[inline]
    fn load(&self, offset: u64, size: u32) -> u64 {
        let (index, shift) = ((offset / 8) as usize, offset as u32 % 8 * 8);
        let mut bits = self.words[index].load(Relaxed) >> shift;
        if shift + 8 * size > 64 {
            bits |= self.words[index + 1].load(Relaxed) << (64 - shift);
        }
        bits & mask(size)
    }

    #[inline]
    fn store(&self, offset: u64, size: u32, bits: u64) {
        let (index, shift) = ((offset / 8) as usize, offset as u32 % 8 * 8);
        // Another block may be writing the rest of the word.
        let change = |word: &AtomicU64, bits: u64, mask: u64| match mask {
            u64::MAX => word.store(bits, Relaxed),
            _ => _ = word.fetch_xor((word.load(Relaxed) ^ bits) & mask, Relaxed),
        };
        change(&self.words[index], bits << shift, mask(size) << shift);
        if shift + 8 * size > 64 {
            change(&self.words[index + 1], bits >> (64 - shift), mask(size) >> (64 - shift));
        }
    }

    #[inline]
    fn write(&self, offset: u64, bytes: &[u8]) {
        for (chunk, offset) in bytes.chunks(8).zip((offset..).step_by(8)) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.store(offset, chunk.len() as u32, u64::from_le_bytes(word));
        }
    }
}

#[cold]
fn refusal(allocation: Option<&Allocation>, address: u64, size: u64, writes: bool) -> Cause {
    let access = format!("a {} of {size} bytes", if writes { "store" } else { "load" });
    Cause::new(match allocation {
        None => format!("{access} at {address:#x}, which is in no buffer"),
        Some(Allocation { name, start, writable_from, .. })
            if writes && address.wrapping_sub(*start) < *writable_from =>
        {
            let part = if *writable_from == u64::MAX { "" } else { " there" };
            format!("{access} to {name}, which is read-only{part}")
        }
        Some(Allocation { name, start, len, .. }) => {
            format!(
                "{access} at offset {} is outside {name}, which has {len} bytes",
                address.wrapping_sub(*start) as i64
            )
        }
    })
}
