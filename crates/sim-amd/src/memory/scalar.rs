//! Scalar loads.

use warpwave_amd_isa::{Access, Instruction, Type};
use warpwave_sim::{Cause, Junk, Memory, fault};

use super::buffer::Resource;
use crate::wave::Wave;

pub fn load(instruction: &Instruction, wave: &mut Wave, memory: &Memory) -> Result<(), Cause> {
    let Some(destination) = instruction.dst[0].register() else { return Ok(()) };
    let offset = wave.read_scalar(instruction, Instruction::SCALAR_OFFSET);
    let offset = offset.wrapping_add_signed(instruction.modifiers.offset.into());
    let (base, range) = if instruction.row().src[Instruction::BASE] == Type::B128 {
        let resource = Resource::read(instruction, wave)?;
        (resource.base, resource.bytes().saturating_sub(offset).next_multiple_of(4))
    } else {
        (wave.read_scalar(instruction, Instruction::BASE), u64::MAX)
    };
    if let Some(access @ Access { bytes: 1 | 2, .. }) = instruction.row().kind.access() {
        let value = if range == 0 { 0 } else { read_narrow(memory, base.wrapping_add(offset), access)? };
        wave.write_scalar(instruction.dst[0], value);
        return Ok(());
    }
    let mut bytes = [0; 64];
    let size = range.min(4 * u64::from(destination.dwords)) as usize;
    if size > 0 {
        read(memory, base.wrapping_add(offset), &mut bytes[..size])?;
    }
    for (register, &dword) in wave.scalar[destination.range()].iter_mut().zip(bytes.as_chunks().0) {
        *register = u32::from_le_bytes(dword);
    }
    Ok(())
}

fn read_narrow(memory: &Memory, address: u64, Access { bytes: size, signed, .. }: Access) -> Result<u64, Cause> {
    if !address.is_multiple_of(size.into()) {
        fault!("a scalar load at {address:#x} is misaligned: it needs a multiple of {size}");
    }
    let mut bytes = [0; 8];
    memory.read(address, &mut bytes[8 - usize::from(size)..])?;
    let (top, above) = (u64::from_le_bytes(bytes), 64 - 8 * size);
    Ok(if signed { (top as i64 >> above) as u64 } else { top >> above })
}

/// Where there is no scalar load of 1, 2, 12 or 24 bytes, compilers take the next size if the alignment keeps it on
/// the same page, as it always does for the rest of a dword. What such a load reads past the end of its buffer is
/// junk, and no fault.
fn read(memory: &Memory, address: u64, bytes: &mut [u8]) -> Result<(), Cause> {
    if !address.is_multiple_of(4) {
        fault!("a scalar load at {address:#x} is misaligned: it needs a multiple of 4");
    }
    let (size, inside) = (bytes.len() as u64, memory.remaining(address));
    let least = if address.is_multiple_of(size) { (size / 2 + 1).min(size - 3) } else { size - 3 };
    let widened = (least..size).contains(&inside);
    let (wanted, excess) = bytes.split_at_mut(if widened { inside } else { size } as usize);
    Junk::new(address).fill(excess);
    memory.read(address, wanted)
}
