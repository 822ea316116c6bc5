//! Where each lane of a vector memory instruction goes.

use warpwave_amd_isa::{Format, Generation, Instruction, Shape};
use warpwave_sim::Cause;

use super::buffer::Resource;
use super::ports::Space;
use super::{Part, scratch};
use crate::wave::{PRIVATE_APERTURE, SHARED_APERTURE, Wave, lanes_of, slot};

pub struct Places {
    addresses: [u64; 64],
    /// The lanes that go to each of [`Space::ALL`]. One that is out of a buffer's range goes nowhere.
    lanes: [u64; Space::ALL.len()],
}

impl Places {
    /// Calls `access` with the space, the number and the address of each lane, and blames that lane for an error.
    #[inline]
    pub fn visit(&self, mut access: impl FnMut(Space, usize, u64) -> Result<(), Cause>) -> Result<(), Cause> {
        for (space, lanes) in Space::ALL.into_iter().zip(self.lanes) {
            for lane in lanes_of(lanes) {
                access(space, lane, self.addresses[lane]).map_err(|cause| cause.in_lane(lane as u32))?;
            }
        }
        Ok(())
    }

    /// Sends each lane to the space whose aperture holds its address. The instruction's offset has no say in that.
    fn sort_by_aperture(&mut self, lanes: u64) {
        for lane in lanes_of(lanes) {
            let address = &mut self.addresses[lane];
            let space = match *address & !u64::from(u32::MAX) {
                SHARED_APERTURE => Space::Shared,
                PRIVATE_APERTURE => Space::Stack,
                _ => Space::Global,
            };
            if space != Space::Global {
                *address &= u64::from(u32::MAX);
            }
            self.lanes[space as usize] |= 1 << lane;
        }
    }
}

pub fn locate(instruction: &Instruction, part: &Part, wave: &Wave) -> Result<Places, Cause> {
    let (row, exec) = (instruction.row(), wave.exec());
    let mut places = Places { addresses: [0; 64], lanes: [0; _] };
    let addresses = &mut places.addresses[..wave.lanes()];
    let by_lane = row.kind.access().is_some_and(|access| access.shape == Shape::ByLane);
    if by_lane {
        let base = if row.format() == Format::Ds { u64::from(wave.m0() as u16) } else { 0 };
        addresses.iter_mut().zip(0..).for_each(|(address, lane)| *address = base + 4 * lane);
    } else if let Some(register) = instruction.src[Instruction::ADDRESS].register() {
        let low = &wave.vector[slot(register)];
        let high = if register.dwords > 1 { &wave.vector[slot(register) + 1] } else { &[0; 64] };
        for (address, (&low, &high)) in addresses.iter_mut().zip(low.iter().zip(high)) {
            *address = u64::from(low) | u64::from(high) << 32;
        }
    }
    let mut base = 0;
    match row.format() {
        Format::Mubuf => {
            let resource = Resource::read(instruction, wave)?;
            let space = if resource.is_scratch() { Space::Stack } else { Space::Global };
            places.lanes[space as usize] = resource.locate(instruction, part, wave, &mut places.addresses)?;
            return Ok(places);
        }
        Format::Ds => {
            addresses
                .iter_mut()
                .for_each(|address| *address = (*address as u32).wrapping_add_signed(part.offset).into());
            places.lanes[Space::Shared as usize] = exec;
            return Ok(places);
        }
        Format::Flat => places.sort_by_aperture(exec),
        Format::Scratch if wave.isa.generation() >= Generation::Gfx12 => {
            let base = wave.read_scalar(instruction, Instruction::BASE) as u32;
            let sum = |address: u64| (address as u32).wrapping_add(base).wrapping_add_signed(part.offset);
            addresses.iter_mut().for_each(|address| *address = sum(*address).into());
            places.lanes[Space::Stack as usize] = exec;
            return Ok(places);
        }
        // Before gfx12 the registers of a scratch address are unsigned, so their sum does not wrap either.
        format => {
            base = wave.read_scalar(instruction, Instruction::BASE);
            places.lanes[if format == Format::Scratch { Space::Stack } else { Space::Global } as usize] = exec;
        }
    }
    if places.lanes[Space::Stack as usize] != 0 {
        scratch::check_flat_base(wave)?;
    }
    let base = base.wrapping_add_signed(part.offset.into());
    places.addresses[..wave.lanes()].iter_mut().for_each(|address| *address = address.wrapping_add(base));
    Ok(places)
}
