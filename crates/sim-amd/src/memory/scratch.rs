//! Scratch where the hardware does not hand it out itself. A wave finds its part by adding its offset to a buffer's
//! descriptor, and for flat addresses to `flat_scratch`. Every wave has a stack of its own at the same address.

use warpwave_amd_isa::{Features, Generation, Isa};
use warpwave_sim::{Cause, fault};

use crate::wave::Wave;

/// Far above all other memory. The wave's offset carries into its high word.
pub const BASE: u64 = 0x7fff_ffff_0000 - WINDOW;
pub const WAVE_OFFSET: u32 = 0x2_0000;
const START: u64 = BASE + WAVE_OFFSET as u64;
const WINDOW: u64 = 1 << 40;
/// Where gfx9 has `flat_scratch` among the scalar registers.
const FLAT_SCRATCH: u8 = 102;

/// As the runtime makes it: swizzled by dwords, with the lane's number as the index, and without a range.
pub fn descriptor(isa: Isa) -> [u32; 4] {
    let index_stride = (isa.wave.lanes() / 8).ilog2();
    let word3 = 1 << 23 | index_stride << 21 | if isa.generation() == Generation::Gfx9 { 0 } else { 2 << 28 };
    [BASE as u32, (BASE >> 32) as u32 | 1 << 31, u32::MAX, word3]
}

pub fn holds(address: u64) -> bool {
    address.wrapping_sub(BASE - WINDOW) < 2 * WINDOW
}

/// Where in a lane's stack an address of the wave's scratch is.
#[inline]
pub fn in_stack(wave: &Wave, lane: usize, address: u64) -> Result<u64, Cause> {
    let Some(offset) = address.checked_sub(START) else { fault!("an access to scratch lacks the wave's offset") };
    let (dword, lanes) = (offset / 4, wave.lanes() as u64);
    if dword & (lanes - 1) != lane as u64 {
        fault!("an access to scratch reaches the stack of lane {}", dword % lanes);
    }
    Ok((dword >> lanes.ilog2()) * 4 + offset % 4)
}

/// Before a flat or scratch instruction reaches the stack.
pub fn check_flat_base(wave: &Wave) -> Result<(), Cause> {
    let base = match wave.isa.generation() {
        _ if wave.isa.has(Features::ARCHITECTED_SCRATCH) => return Ok(()),
        Generation::Gfx9 => wave.pair(FLAT_SCRATCH),
        _ => u64::from(wave.flat_scratch[0]) | u64::from(wave.flat_scratch[1]) << 32,
    };
    if base != START {
        fault!("flat_scratch does not point to the wave's scratch");
    }
    Ok(())
}
