//! The scratch memory of one wave. Only as much of it exists as the wave has reached.

use warpwave_sim::{Cause, Junk, fault};

use crate::wave::{Lanes, junk_lanes};

pub struct Stack {
    /// As on the hardware, the lanes are interleaved dword by dword.
    dwords: Vec<Lanes>,
    /// The bytes that each lane may use.
    size: u32,
    junk: Junk,
}

impl Stack {
    pub fn new(size: u32, seed: u64) -> Self {
        Self { dwords: Vec::new(), size, junk: Junk::new(seed) }
    }

    #[inline]
    pub fn load(&mut self, lane: usize, address: u64, size: u32) -> Result<u64, Cause> {
        let shift = address % 4 * 8;
        let window = window(self.reach(address, size)?, lane);
        Ok((window >> shift) as u64 & u64::MAX >> (64 - 8 * size))
    }

    #[inline]
    pub fn store(&mut self, lane: usize, address: u64, size: u32, bits: u64) -> Result<(), Cause> {
        let (dwords, shift) = (self.reach(address, size)?, address % 4 * 8);
        let mask = u128::from(u64::MAX >> (64 - 8 * size)) << shift;
        let mut window = window(dwords, lane) & !mask | u128::from(bits) << shift & mask;
        for dword in dwords {
            dword[lane] = window as u32;
            window >>= 32;
        }
        Ok(())
    }

    /// The dwords that an access touches.
    #[inline]
    fn reach(&mut self, address: u64, size: u32) -> Result<&mut [Lanes], Cause> {
        let end = address.saturating_add(size.into());
        if end > self.size.into() {
            fault!(
                "an access of {size} bytes at offset {} is outside the stack, which has {} bytes",
                address as i64,
                self.size
            );
        }
        let end = end.div_ceil(4) as usize;
        if end > self.dwords.len() {
            self.dwords.resize_with(end, || junk_lanes(&mut self.junk));
        }
        Ok(&mut self.dwords[address as usize / 4..end])
    }
}

/// One lane of up to three dwords.
#[inline]
fn window(dwords: &[Lanes], lane: usize) -> u128 {
    dwords.iter().rfold(0, |bits, dword| bits << 32 | u128::from(dword[lane]))
}
