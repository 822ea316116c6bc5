//! Buffer descriptors: their ranges, strides and swizzling.
//!
//! Out of range, a load gives zero and a store is dropped. Compilers rely on that, so it is no fault. An access that is
//! in range but outside the memory behind the descriptor is one.

use warpwave_amd_isa::{Generation, Instruction, Switches};
use warpwave_sim::{Cause, fault};

use super::{Part, scratch};
use crate::wave::{Wave, lanes_of};

pub struct Resource {
    pub base: u64,
    stride: u64,
    records: u64,
    /// The bytes of an element, and how many indices are interleaved.
    swizzle: Option<(u64, u64)>,
    adds_lane: bool,
    check: Check,
}

/// What must hold for an access to be in range.
#[derive(Clone, Copy)]
enum Check {
    Always,
    Never,
    /// Its first byte lies below the number of records, or all its bytes do.
    Start,
    End,
    Index,
    IndexAndStride,
}

impl Resource {
    pub fn read(instruction: &Instruction, wave: &Wave) -> Result<Self, Cause> {
        let Some(register) = instruction.src[Instruction::BASE].register() else {
            fault!("the buffer's descriptor is not in registers");
        };
        let (low, high) = (wave.pair(register.first), wave.pair(register.first + 2));
        let (records, word3) = (high & u64::from(u32::MAX), high >> 32);
        let (mut stride, adds_lane) = (low >> 48 & 0x3fff, word3 >> 23 & 1 != 0);
        let (element, check) = match wave.isa.generation() {
            Generation::Gfx9 => {
                let format = word3 >> 15 & 0xf;
                let check = match (adds_lane, instruction.has(Switches::IDXEN)) {
                    (true, _) => Check::Always,
                    _ if format == 0 => Check::Never,
                    (_, true) if stride != 0 => Check::Index,
                    _ => Check::Start,
                };
                stride |= if adds_lane { format << 14 } else { 0 };
                (4 * (low >> 63), check)
            }
            generation @ (Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12) => {
                let (element, format) = match generation {
                    Generation::Gfx10 => (4 * (low >> 63), word3 >> 12 & 0x7f),
                    _ => ([0, 4, 8, 16][(low >> 62) as usize], word3 >> 12 & 0x3f),
                };
                let check = match word3 >> 28 & 3 {
                    _ if format == 0 && !adds_lane || records == 0 => Check::Never,
                    0 => Check::IndexAndStride,
                    1 => Check::Index,
                    2 => Check::Always,
                    _ if element != 0 && stride != 0 => Check::IndexAndStride,
                    _ => Check::End,
                };
                (element, check)
            }
        };
        let swizzle = (element != 0).then_some((element, 8 << (word3 >> 21 & 3)));
        Ok(Self { base: low << 16 >> 16, stride, records, swizzle, adds_lane, check })
    }

    /// How far a scalar load may read.
    pub fn bytes(&self) -> u64 {
        self.records * self.stride.max(1)
    }

    pub fn is_scratch(&self) -> bool {
        scratch::holds(self.base)
    }

    /// Turns each lane's address registers into its address, in its stack if this is scratch, and gives the lanes that are in range.
    pub fn locate(
        &self,
        instruction: &Instruction,
        part: &Part,
        wave: &Wave,
        addresses: &mut [u64; 64],
    ) -> Result<u64, Cause> {
        let base = self.base + wave.read_scalar(instruction, Instruction::SCALAR_OFFSET);
        let mut in_range = 0;
        for lane in lanes_of(wave.exec()) {
            let (low, high) = (addresses[lane] as u32, (addresses[lane] >> 32) as u32);
            let (index, offset) = if instruction.has(Switches::IDXEN) { (low, high) } else { (0, low) };
            let index = u64::from(index) + if self.adds_lane { lane as u64 } else { 0 };
            let offset = u64::from(offset.wrapping_add_signed(part.offset));
            if !self.holds(index, offset, part.size.into()) {
                continue;
            }
            in_range |= 1 << lane;
            addresses[lane] = base
                + match self.swizzle {
                    None => index * self.stride + offset,
                    Some(_) if offset % u64::from(part.size) != 0 && !self.is_scratch() => {
                        let text = format!("an access of {} bytes to a swizzled buffer is misaligned", part.size);
                        return Err(Cause::new(text).in_lane(lane as u32));
                    }
                    Some((element, indices)) => {
                        let group = index / indices * self.stride + offset / element * element;
                        group * indices + index % indices * element + offset % element
                    }
                };
            if self.is_scratch() {
                let address = scratch::in_stack(wave, lane, addresses[lane]);
                addresses[lane] = address.map_err(|cause| cause.in_lane(lane as u32))?;
            }
        }
        Ok(in_range)
    }

    fn holds(&self, index: u64, offset: u64, size: u64) -> bool {
        match self.check {
            Check::Always => true,
            Check::Never => false,
            Check::Start => offset < self.records,
            Check::End => offset + size <= self.records,
            Check::Index => index < self.records,
            Check::IndexAndStride => index < self.records && offset + size <= self.stride,
        }
    }
}
