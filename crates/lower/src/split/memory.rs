//! Loads, stores and atomic operations.
//!
//! The bytes of a value, without its padding, are covered by the fewest accesses that the target has for their
//! alignment. An access moves the value's own parts where they fit, and 32-bit words otherwise. An address is the
//! parts of a pointer, of which only a fat one has several.

use smallvec::SmallVec;
use warpwave_ir::{Access, Align, Flags, Inst, Narrow, Op, Ordering, Result, Type, Value, bail};

use super::image::{Image, Piece};
use super::{Splitter, Values};
use crate::parts::FAT_SPACE;
use crate::{Action, Part, is_register};

/// The bytes of eight words, the longest tuple.
const WIDEST_TUPLE: u64 = 32;
const WIDEST_ATOMIC: u64 = 16;

/// One legal access to some of a value's bytes.
struct Chunk {
    offset: u64,
    access: Access,
    elements: SmallVec<[Part; 4]>,
}

impl Splitter<'_> {
    pub(super) fn alloca(&mut self, inst: &Inst, count: Value) -> Result<Values> {
        let width = self.old.ty(count).width();
        let count = self.parts(count)?;
        let count = self.resize_integer(&count, width, if width <= 32 { 32 } else { 64 }, false);
        Ok(Values::from_elem(self.copy(*inst, &count), 1))
    }

    pub(super) fn load(&mut self, value: Value, access: Access) -> Result<()> {
        let inst = self.old[value];
        let address = &*self.parts(self.old.operand(value, 0))?;
        if self.moves_whole(inst.ty, address, access) {
            let result = self.copy(inst, address);
            self.define(value, &[result]);
            return Ok(());
        }
        let image = self.load_image(self.without_range(inst), access, address)?;
        self.define_from_image(value, &image)
    }

    pub(super) fn store(&mut self, store: Value, access: Access) -> Result<()> {
        let (inst, value) = (self.old[store], self.old.operand(store, 1));
        let (address, ty) = (&*self.parts(self.old.operand(store, 0))?, self.old.ty(value));
        if self.moves_whole(ty, address, access) {
            let value = self.first_part(value)?;
            self.copy(inst, &[address[0], value]);
            return Ok(());
        }
        let image = self.image(value, self.access_bytes(address, 4, access.align) < 4)?;
        self.store_image(inst, access, address, ty, &image)
    }

    #[inline]
    fn moves_whole(&self, ty: Type, address: &[Value], access: Access) -> bool {
        let size = self.types.store_size(ty);
        address.len() == 1
            && is_register(self.types, ty)
            && ty != Type::I1
            && self.access_bytes(address, size, access.align) == size
    }

    fn access_bytes(&self, address: &[Value], bytes: u64, align: Align) -> u64 {
        let space = if let [pointer] = *address { self.b.ty(pointer).space() } else { FAT_SPACE };
        self.target.access_bytes(space, bytes.min(WIDEST_TUPLE), align)
    }

    fn advance(&mut self, address: &[Value], bytes: u64) -> Values {
        let mut parts = Values::from_slice(address);
        parts[0] = match *address {
            [pointer] => self.b.offset_inside(pointer, bytes as i64),
            _ => self.b.binary_constant(Op::Add, address[0], bytes),
        };
        parts
    }

    pub(super) fn load_plain(&mut self, ty: Type, address: Value, align: Align) -> Result<Image> {
        let access = Access::plain(align);
        self.load_image(Inst::new(Op::Load(access), ty), access, &[address])
    }

    pub(super) fn store_plain(&mut self, ty: Type, address: Value, align: Align, image: &[Piece]) -> Result<()> {
        let access = Access::plain(align);
        self.store_image(Inst::new(Op::Store(access), Type::VOID), access, &[address], ty, image)
    }

    fn load_image(&mut self, inst: Inst, access: Access, address: &[Value]) -> Result<Image> {
        let mut image = Image::new();
        for chunk in self.chunks(inst.ty, address, access)? {
            let address = self.advance(address, chunk.offset);
            let types: SmallVec<[Type; 8]> = chunk.elements.iter().map(|element| element.ty).collect();
            let load = self.b.emit_parts(inst.with_op(Op::Load(chunk.access)), &address, &types);
            let results = chunk.elements.into_iter().zip(self.b.function.parts(load));
            image.extend(results.map(|(part, value)| Piece { part, value }));
        }
        Ok(image)
    }

    fn store_image(&mut self, inst: Inst, access: Access, address: &[Value], ty: Type, image: &[Piece]) -> Result<()> {
        let observable = inst.flags.contains(Flags::VOLATILE) || access.ordering != Ordering::NotAtomic;
        for chunk in self.chunks(ty, address, access)? {
            let mut operands: Values = chunk.elements.iter().map(|&element| self.gather(image, element)).collect();
            if observable || !operands.iter().all(|&value| self.is_undefined(value)) {
                operands.insert_from_slice(0, &self.advance(address, chunk.offset));
                self.b.emit_parts(inst.with_op(Op::Store(chunk.access)), &operands, &[]);
            }
        }
        Ok(())
    }

    fn chunks(&mut self, ty: Type, address: &[Value], access: Access) -> Result<SmallVec<[Chunk; 2]>> {
        let layout = self.layout(ty)?;
        let mut chunks = SmallVec::new();
        if access.ordering != Ordering::NotAtomic {
            let size = self.atomic_size(ty, access)?;
            // The elements of a tuple of words would be atomic only one by one.
            chunks.push(chunk(&layout, 0, size, size.min(8), access));
            return Ok(chunks);
        }
        for run in layout.chunk_by(|left, right| right.bit_offset / 8 <= left.end().div_ceil(8)) {
            let (mut offset, end) = (run[0].bit_offset / 8, run[run.len() - 1].end().div_ceil(8));
            while offset < end {
                let size = self.access_bytes(address, end - offset, access.align.at_offset(offset));
                let in_limbs = size.is_multiple_of(8)
                    && (offset..offset + size).step_by(8).all(|at| part_at(run, at, 8).is_some());
                chunks.push(chunk(run, offset, size, if in_limbs { 8 } else { size.min(4) }, access));
                offset += size;
            }
        }
        Ok(chunks)
    }

    fn atomic_size(&self, ty: Type, access: Access) -> Result<u64> {
        let size = self.types.store_size(ty);
        if !size.is_power_of_two() || size > WIDEST_ATOMIC {
            bail!("a value of type {} cannot be accessed atomically", self.types.display(ty));
        }
        if access.align.bytes() < size {
            bail!("an atomic access of {size} bytes is aligned to only {}", access.align.bytes());
        }
        Ok(size)
    }

    /// An `atomicrmw`, or a `cmpxchg` that gives the old value alone. It stays one instruction however many parts its value has.
    pub(super) fn read_modify_write(&mut self, inst: &Inst, operands: &[Value]) -> Result<Values> {
        let (address, ty) = (self.old.ty(operands[0]), self.old.ty(operands[1]));
        if self.target.action(inst.op, ty, address, inst.flags) != Action::Legal {
            return Err(self.unsupported(inst.op, ty, Type::VOID));
        }
        let mut legal = *inst;
        if let Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) = &mut legal.op {
            access.narrow = (self.atomic_size(ty, *access)? == 1).then_some(Narrow::U8);
        }
        let parts = self.flatten(operands)?;
        self.emit_for_parts(legal, &parts, ty)
    }
}

/// The access to `size` bytes at `offset`, in elements of `step` bytes.
fn chunk(layout: &[Part], offset: u64, size: u64, step: u64, whole: Access) -> Chunk {
    let element = |at: u64| {
        let bits = 8 * step as u32;
        part_at(layout, at, step).unwrap_or(Part { ty: Type::int(bits.max(32)), bit_offset: 8 * at, bits })
    };
    let elements: SmallVec<[Part; 4]> = (offset..offset + size).step_by(step as usize).map(element).collect();
    let narrow = match (step, elements[0].ty) {
        (1, _) => Some(Narrow::U8),
        (2, Type::I32) => Some(Narrow::U16),
        _ => None,
    };
    Chunk { offset, access: Access { align: whole.align.at_offset(offset), narrow, ..whole }, elements }
}

/// The part that is exactly these bytes, in the narrowest register that can hold them or in a word.
fn part_at(layout: &[Part], offset: u64, size: u64) -> Option<Part> {
    let part = layout[layout.binary_search_by_key(&(8 * offset), |part| part.bit_offset).ok()?];
    (u64::from(part.bits) == 8 * size && (size == 8 || part.ty != Type::I64)).then_some(part)
}
