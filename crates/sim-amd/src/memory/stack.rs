//! The scratch memory of one wave. Only as much of it exists as the wave has reached.

use warpwave_sim::{Cause, Junk, fault};

use crate::wave::{Lanes, fill_with_junk};

pub struct Stack {
    /// As on the hardware, the lanes are interleaved dword by dword.
    dwords: Vec<Lanes>,
    /// The bytes that each lane may use, a multiple of 4.
    size: u32,
    junk: Junk,
}

impl Stack {
    pub fn new(size: u32, seed: u64) -> Self {
        Self { dwords: Vec::new(), size, junk: Junk::new(seed) }
    }

    #[inline]
    pub fn load(&mut self, lane: usize, address: u64, size: u32) -> Result<u64, Cause> {
        Ok(match (&*self.reach(address, size)?, size) {
            ([dword], 4) => dword[lane].into(),
            ([low, high], 8) => u64::from(low[lane]) | u64::from(high[lane]) << 32,
            (dwords, _) => (window(dwords, lane) >> (address % 4 * 8)) as u64 & u64::MAX >> (64 - 8 * size),
        })
    }

    #[inline]
    pub fn store(&mut self, lane: usize, address: u64, size: u32, bits: u64) -> Result<(), Cause> {
        match (self.reach(address, size)?, size) {
            ([dword], 4) => dword[lane] = bits as u32,
            ([low, high], 8) => (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32),
            (dwords, _) => insert(dwords, lane, address % 4 * 8, size, bits),
        }
        Ok(())
    }

    /// The dwords that an access touches.
    #[inline]
    fn reach(&mut self, address: u64, size: u32) -> Result<&mut [Lanes], Cause> {
        let end = address.saturating_add(size.into()).div_ceil(4);
        if end > self.dwords.len() as u64 {
            self.grow(address, size, end)?;
        }
        Ok(&mut self.dwords[address as usize / 4..end as usize])
    }

    #[cold]
    fn grow(&mut self, address: u64, size: u32, dwords: u64) -> Result<(), Cause> {
        let (offset, limit) = (address as i64, self.size);
        if dwords > u64::from(limit / 4) {
            fault!("an access of {size} bytes at offset {offset} is outside the stack, which has {limit} bytes");
        }
        let reached = self.dwords.len();
        self.dwords.resize(dwords as usize, [0; _]);
        self.dwords[reached..].iter_mut().for_each(|dword| fill_with_junk(dword, &mut self.junk));
        Ok(())
    }
}

/// One lane of up to three dwords.
fn window(dwords: &[Lanes], lane: usize) -> u128 {
    dwords.iter().rfold(0, |bits, dword| bits << 32 | u128::from(dword[lane]))
}

/// Replaces `size` bytes of that window, from bit `shift` on.
fn insert(dwords: &mut [Lanes], lane: usize, shift: u64, size: u32, bits: u64) {
    let mask = u128::from(u64::MAX >> (64 - 8 * size)) << shift;
    let mut window = window(dwords, lane) & !mask | u128::from(bits) << shift & mask;
    for dword in dwords {
        dword[lane] = window as u32;
        window >>= 32;
    }
}
