//! A block's shared memory (LDS), with its bounds and, on request, its races.

use crate::races::Races;
use crate::{Cause, Junk, fault};

/// Who makes an access.
#[derive(Clone, Copy, Debug)]
pub struct Accessor {
    /// The thread's index in its block.
    pub thread: u32,
    /// Atomic and volatile accesses do not race with each other. The load before a compare-and-swap counts as one:
    /// compilers make it a plain load, as its value is only a first guess.
    pub atomic: bool,
}

pub struct SharedMemory {
    bytes: Vec<u8>,
    races: Option<Box<Races>>,
}

impl SharedMemory {
    /// `lockstep` is how many neighbouring threads never race with each other: a wave's size on AMD, 1 on NVIDIA.
    pub fn new(len: usize, junk: &mut Junk, threads: u32, lockstep: u32, races: bool) -> Self {
        let mut bytes = vec![0; len];
        junk.fill(&mut bytes);
        Self { bytes, races: races.then(|| Races::new(len, threads, lockstep).into()) }
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    #[inline]
    fn range(&self, offset: u64, size: usize) -> Result<std::ops::Range<usize>, Cause> {
        if offset.saturating_add(size as u64) > self.size() {
            fault!(
                "an access of {size} bytes at offset {offset} is outside shared memory, which has {} bytes",
                self.size()
            );
        }
        Ok(offset as usize..offset as usize + size)
    }

    #[inline]
    pub fn read(&mut self, by: Accessor, offset: u64, size: usize) -> Result<&[u8], Cause> {
        let range = self.range(offset, size)?;
        if let Some(races) = &mut self.races {
            races.access(by, range.start, &self.bytes[range.clone()], None)?;
        }
        Ok(&self.bytes[range])
    }

    #[inline]
    pub fn write(&mut self, by: Accessor, offset: u64, bytes: &[u8]) -> Result<(), Cause> {
        let range = self.range(offset, bytes.len())?;
        if let Some(races) = &mut self.races {
            races.access(by, range.start, &self.bytes[range.clone()], Some(bytes))?;
        }
        self.bytes[range].copy_from_slice(bytes);
        Ok(())
    }

    /// These threads have met at a barrier: what each did before it is ordered before what each does after it.
    pub fn synchronize(&mut self, threads: impl Iterator<Item = u32>) {
        if let Some(races) = &mut self.races {
            races.synchronize(threads);
        }
    }

    /// What `thread` has done so far is ordered before whatever follows a later `acquire` of the same object, which is
    /// an mbarrier's or an atomic's offset, or any other number that the simulator picks above the memory's size.
    pub fn release(&mut self, thread: u32, object: u64) {
        if let Some(races) = &mut self.races {
            races.release(thread, object);
        }
    }

    pub fn acquire(&mut self, thread: u32, object: u64) {
        if let Some(races) = &mut self.races {
            races.acquire(thread, object);
        }
    }
}
