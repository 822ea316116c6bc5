//! Checked memory: objects with gaps between them, each at a 32-bit offset that no other ever takes.

use std::collections::BTreeMap;
use std::ops::Range;

use warpwave_ir::{Align, GlobalId, Type, Types};

use crate::datum::Scalar;
use crate::image::Byte;
use crate::{Fault, Result};

const FIRST_OFFSET: u64 = 0x1_0000;
const GAP: u64 = 256;
const LARGEST_OBJECT: u64 = 1 << 24;

pub struct Object {
    pub bytes: Vec<Byte>,
    space: u32,
    pub constant: bool,
    pub symbol: Option<GlobalId>,
}

pub struct Memory<'a> {
    types: &'a Types,
    objects: BTreeMap<u64, Object>,
    end: u64,
}

impl<'a> Memory<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self { types, objects: BTreeMap::new(), end: FIRST_OFFSET }
    }

    /// What a space adds to an offset to make an address.
    fn base(&self, pointer: Type) -> u64 {
        if self.types.bits(pointer) < 64 { 0 } else { u64::from(pointer.space() + 1) << 40 }
    }

    pub fn offset(&self, pointer: &Scalar) -> u64 {
        (pointer.to_u128() as u64).wrapping_sub(self.base(pointer.ty))
    }

    pub fn pointer(&self, ty: Type, offset: u64) -> Scalar {
        Scalar::of(self.types, ty, offset.wrapping_add(self.base(ty)))
    }

    pub fn cast(&self, pointer: &Scalar, to: Type) -> Scalar {
        if pointer.is_zero() { Scalar::of(self.types, to, 0_u8) } else { self.pointer(to, self.offset(pointer)) }
    }

    /// An offset above every object so far and below every later one.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The new object is undefined, and no more aligned than asked.
    pub fn allocate(&mut self, pointer: Type, size: u64, align: Align) -> Result<Scalar> {
        let offset = align.round_up(self.end + GAP) | align.bytes();
        if size > LARGEST_OBJECT || offset + size > u32::MAX.into() {
            return Err(Fault::Limit("bytes of memory"));
        }
        self.end = offset + size + 1;
        let object = Object { bytes: Byte::junk(size), space: pointer.space(), constant: false, symbol: None };
        self.objects.insert(offset, object);
        Ok(self.pointer(pointer, offset))
    }

    /// Frees the objects from an earlier [`Memory::end`] on.
    pub fn free_from(&mut self, offset: u64) {
        self.objects.split_off(&offset);
    }

    /// The object that starts at `pointer`.
    pub fn object(&mut self, pointer: &Scalar) -> Result<&mut Object> {
        let offset = self.offset(pointer);
        self.objects.get_mut(&offset).ok_or_else(|| Fault::Memory(format!("no object starts at {:#x}", pointer.bits)))
    }

    fn locate(&mut self, pointer: &Scalar, size: u64, align: Align) -> Result<(&mut Object, Range<usize>)> {
        let fault = |cause: &str| {
            Err(Fault::Memory(format!("an access of {size} bytes at {:?} {:#x} {cause}", pointer.ty, pointer.bits)))
        };
        let (offset, space) = (self.offset(pointer), pointer.ty.space());
        let Some((start, object)) = self.objects.range_mut(..=offset).next_back() else {
            return fault("is in no object");
        };
        let (inner, len) = (offset - start, object.bytes.len() as u64);
        if inner.saturating_add(size) > len {
            fault(&format!("is at offset {inner} of an object of {len} bytes"))
        } else if space != 0 && object.space != 0 && space != object.space {
            fault(&format!("reaches an object in address space {}", object.space))
        } else if offset % align.bytes() != 0 {
            fault(&format!("lacks its alignment of {}", align.bytes()))
        } else {
            Ok((object, inner as usize..(inner + size) as usize))
        }
    }

    pub fn read(&mut self, pointer: &Scalar, size: u64, align: Align) -> Result<Vec<Byte>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let (object, range) = self.locate(pointer, size, align)?;
        Ok(object.bytes[range].to_vec())
    }

    pub fn write(&mut self, pointer: &Scalar, bytes: &[Byte], align: Align) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (object, range) = self.locate(pointer, bytes.len() as u64, align)?;
        if object.constant {
            return Err(Fault::Memory(format!("a store at {:#x} changes a constant", pointer.bits)));
        }
        object.bytes[range].copy_from_slice(bytes);
        Ok(())
    }
}
