//! The state spaces: where each lies, and checked accesses to them.
//!
//! A global address is its own generic address. The other spaces have 32-bit addresses, in ranges that do not overlap,
//! and each has a window among the generic addresses. An address that misses a `cvta` therefore always faults.
//!
//! A kernel's parameters lie in a read-only bank. All other `.param` variables lie on the caller's stack.

use warpwave_sim::{Accessor, Cause, Junk, fault};

use crate::lanes::Lanes;
use crate::types::Space;

const MAX_STACK: u64 = 512 << 10;

const STACK_START: u64 = 0x0100_0000;
const PARAM_START: u64 = 0x1000_0000;
const CONST_START: u64 = 0x2000_0000;
const BANK_SIZE: u64 = 0x1000_0000;
/// Not a multiple of 4 GiB, so that cutting a generic address to 32 bits does not do what `cvta` does.
const WINDOWS_START: u64 = 0x7F_4000_0000;
const WINDOWS: [Space; 4] = [Space::Shared, Space::Local, Space::Const, Space::Param];
const CODE_START: u64 = 0x100_0000_0000;
const CODE_SPACING: u64 = 256;

pub fn function_address(index: usize) -> u64 {
    CODE_START + index as u64 * CODE_SPACING
}

pub fn function_at(address: u64) -> Option<usize> {
    address.is_multiple_of(CODE_SPACING).then_some((address.checked_sub(CODE_START)? / CODE_SPACING) as usize)
}

impl Space {
    /// The generic address of the space's address 0.
    pub fn window(self) -> u64 {
        WINDOWS.iter().position(|&space| space == self).map_or(0, |index| WINDOWS_START + ((index as u64) << 32))
    }
}

/// An address in a space.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub space: Space,
    pub address: u64,
}

impl Place {
    /// Finds where the address really lies, so the space is never generic.
    #[inline]
    pub fn new(space: Space, address: u64) -> Self {
        let place = match (space, address.wrapping_sub(WINDOWS_START)) {
            (Space::Generic, offset) => match WINDOWS.get((offset >> 32) as usize) {
                Some(&space) => Self { space, address: offset & 0xFFFF_FFFF },
                None => Self { space: Space::Global, address },
            },
            _ => Self { space, address },
        };
        if place.space == Space::Param && place.address < PARAM_START {
            Self { space: Space::Local, ..place }
        } else {
            place
        }
    }

    /// Also checks that an access of `size` bytes, a power of two, is aligned.
    #[inline]
    pub fn aligned(space: Space, address: u64, size: u32) -> Result<Self, Cause> {
        if address & u64::from(size - 1) != 0 {
            fault!("an access of {size} bytes at {address:#x} is misaligned");
        }
        Ok(Self::new(space, address))
    }

    #[inline]
    pub fn plus(self, offset: u64) -> Self {
        Self { address: self.address.wrapping_add(offset), ..self }
    }
}

/// Read-only objects, with gaps between them.
pub struct Bank {
    objects: Vec<Object>,
    next: u64,
    end: u64,
}

struct Object {
    name: String,
    start: u64,
    bytes: Vec<u8>,
}

impl Bank {
    pub fn new(space: Space) -> Self {
        let next = if space == Space::Const { CONST_START } else { PARAM_START };
        Self { objects: Vec::new(), next, end: next + BANK_SIZE }
    }

    pub fn allocate(&mut self, name: String, size: u64, align: u64) -> Result<u64, Cause> {
        const GAP: u64 = 256;
        let start = (self.next + GAP).next_multiple_of(align.max(GAP));
        if start.saturating_add(size) > self.end {
            fault!("there is no room for the {size} bytes of {name}");
        }
        self.objects.push(Object { name, start, bytes: vec![0; size as usize] });
        self.next = start + size;
        Ok(start)
    }

    pub fn initialize(&mut self, address: u64, bytes: &[u8]) -> Result<(), Cause> {
        let (index, offset) = self.find(address, bytes.len())?;
        self.objects[index].bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn find(&self, address: u64, size: usize) -> Result<(usize, usize), Cause> {
        let following = self.objects.partition_point(|object| object.start <= address);
        let Some(index) = following.checked_sub(1).filter(|_| address < self.end) else {
            fault!("a load of {size} bytes at {address:#x}, which is in no constant or parameter");
        };
        let Object { name, start, bytes } = &self.objects[index];
        let offset = (address - start) as usize;
        if offset + size > bytes.len() {
            fault!("a load of {size} bytes at offset {offset} is outside {name}, which has {} bytes", bytes.len());
        }
        Ok((index, offset))
    }

    #[inline]
    fn read(&self, address: u64, size: usize) -> Result<&[u8], Cause> {
        self.find(address, size).map(|(index, offset)| &self.objects[index].bytes[offset..][..size])
    }
}

/// A thread's local memory. It ends at the stack pointer.
#[derive(Default)]
pub struct Stack(Vec<u8>);

impl Stack {
    pub fn pointer(&self) -> u64 {
        STACK_START + self.0.len() as u64
    }

    /// Gives the address of `size` bytes of junk.
    pub fn allocate(&mut self, size: u64, align: u64, junk: &mut Junk) -> Result<u64, Cause> {
        let (old, address) = (self.0.len(), self.pointer().next_multiple_of(align));
        let new = (address - STACK_START).saturating_add(size);
        if new > MAX_STACK {
            fault!("the stack overflows: it needs {new} bytes, and a thread can have {MAX_STACK}");
        }
        self.0.resize(new as usize, 0);
        junk.fill(&mut self.0[old..]);
        Ok(address)
    }

    pub fn restore(&mut self, pointer: u64) -> Result<(), Cause> {
        if !(STACK_START..=self.pointer()).contains(&pointer) {
            fault!("{pointer:#x} is not an earlier value of the stack pointer");
        }
        self.0.truncate((pointer - STACK_START) as usize);
        Ok(())
    }

    #[inline]
    fn bytes(&mut self, address: u64, size: usize) -> Result<&mut [u8], Cause> {
        let (offset, length) = (address.wrapping_sub(STACK_START) as usize, self.0.len());
        if offset.saturating_add(size) > length {
            let offset = offset as i64;
            fault!("an access of {size} bytes at offset {offset} is outside the stack, which has {length} bytes");
        }
        Ok(&mut self.0[offset..offset + size])
    }
}

impl Lanes<'_, '_> {
    /// Loads `N` bytes, at most 8. `atomic` is for the detection of races.
    #[inline]
    pub fn load<const N: usize>(&mut self, lane: usize, place: Place, atomic: bool) -> Result<u64, Cause> {
        let bytes = match place.space {
            Space::Shared => self.block.shared.read(Accessor { atomic, ..self.accessor(lane) }, place.address, N)?,
            Space::Local => self.threads.stacks[lane].bytes(place.address, N)?,
            Space::Param => self.common.parameters.read(place.address, N)?,
            // A kernel's argument may be a buffer in constant memory.
            Space::Const if place.address >> 32 == 0 => self.common.constants.read(place.address, N)?,
            _ => return self.block.memory.load(place.address, N as u32),
        };
        let mut word = [0; 8];
        word[..N].copy_from_slice(bytes);
        Ok(u64::from_le_bytes(word))
    }

    #[inline]
    pub fn store<const N: usize>(&mut self, lane: usize, place: Place, atomic: bool, bits: u64) -> Result<(), Cause> {
        let bytes = &bits.to_le_bytes()[..N];
        match place.space {
            Space::Shared => self.block.shared.write(Accessor { atomic, ..self.accessor(lane) }, place.address, bytes),
            Space::Local => self.threads.stacks[lane].bytes(place.address, N).map(|old| old.copy_from_slice(bytes)),
            Space::Const => fault!("a store to constant memory, which is read-only"),
            Space::Param => fault!("a store to a kernel's parameter, which is read-only"),
            _ => self.block.memory.store(place.address, N as u32, bits),
        }
    }

    /// As [`Self::load`], where speed matters less.
    pub fn load_sized(&mut self, lane: usize, place: Place, size: u32, atomic: bool) -> Result<u64, Cause> {
        let load = [Self::load::<1>, Self::load::<2>, Self::load::<4>, Self::load::<8>];
        load[size.ilog2() as usize](self, lane, place, atomic)
    }

    pub fn store_sized(&mut self, lane: usize, place: Place, size: u32, atomic: bool, bits: u64) -> Result<(), Cause> {
        let store = [Self::store::<1>, Self::store::<2>, Self::store::<4>, Self::store::<8>];
        store[size.ilog2() as usize](self, lane, place, atomic, bits)
    }
}
