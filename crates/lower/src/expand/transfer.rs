//! `memcpy`, `memmove` and `memset`, as the widest accesses that their alignments allow: in a row when they are few,
//! and otherwise in a loop, with a tail for each of the length's low bits.

use smallvec::SmallVec;
use warpwave_ir::{Align, Flags, Intrinsic, Op, Type};

use super::{Expander, Term};
use crate::parts::is_fat;

/// A transfer of up to this many bytes, or of up to `BATCH` accesses, needs no loop.
const SHORT: u64 = 128;
/// How many loads a copy has in flight before it stores.
const BATCH: usize = 16;
const ACCESSES_PER_ROUND: u64 = 4;

#[derive(Clone, Copy)]
struct Transfer<'e, 'f> {
    kind: Intrinsic,
    destination: Term<'e, 'f>,
    /// For `memset`, a word that has the byte four times.
    source: Term<'e, 'f>,
    to: Align,
    from: Align,
    flags: Flags,
    /// The bytes of the widest access.
    unit: u64,
}

impl<'e, 'f> Expander<'e, 'f> {
    pub fn transfer(
        &'e self,
        kind: Intrinsic,
        (destination, to): (Term<'e, 'f>, Align),
        (mut source, from): (Term<'e, 'f>, Align),
        length: Term<'e, 'f>,
        flags: Flags,
    ) {
        let improved = |align: Align, address: Term| align.max(Align::from_log2(address.trailing_zeros()));
        let (to, from) = (improved(to, destination), improved(from, source));
        let widest = |address: Term, align: Align| self.target.access_bytes(address.ty().space(), u64::MAX, align);
        let mut unit = widest(destination, to);
        if kind == Intrinsic::Memset {
            source = source.resize(Type::I32) * 0x0101_0101;
        } else {
            unit = unit.min(widest(source, from));
        }
        let transfer = Transfer { kind, destination, source, to, from, flags, unit };
        // No object is larger than the offsets in its address space.
        let length = length.resize(self.module.types.index_type(destination.ty()));
        match length.const_bits() {
            Some(bytes) if bytes <= SHORT.max(unit * BATCH as u64) => transfer.in_a_row(bytes),
            _ => match transfer.must_run_backward() {
                None => transfer.forward(length),
                Some(backward) => backward.either(|| transfer.backward(length), || transfer.forward(length)),
            },
        }
    }
}

impl Term<'_, '_> {
    /// Stores a pattern so many times, as the elements of an array.
    pub fn fill(self, pattern: Self, count: Self, is_volatile: bool) {
        let (types, flags) = (&self.cx.module.types, if is_volatile { Flags::VOLATILE } else { Flags::empty() });
        let (count, size) = (count.resize(types.index_type(self.ty())), types.size(pattern.ty()));
        let align = Align::from_log2(self.trailing_zeros()).at_offset(size);
        let round = |[index]: [Self; 1]| {
            self.advance(index * size).store(pattern, align, flags);
            ([index + 1], (index + 1).differs(count))
        };
        count.differs(0).either(|| _ = self.cx.repeat([count.constant(0)], round), || {});
    }

    /// A fat pointer as a generic one: its offset, past the address in the low 48 bits of its descriptor.
    fn unfattened(self) -> Self {
        if !is_fat(&self.cx.module.types, self.ty()) {
            return self;
        }
        let (base, offset) = ((self.bits() >> 32).resize(Type::int(48)), self.bits().resize(Type::I32));
        (base.resize(Type::I64) + offset.resize(Type::I64)).cast(Op::IntToPtr, Type::PTR)
    }
}

impl<'e, 'f> Transfer<'e, 'f> {
    /// `None` if the two sides cannot overlap.
    fn must_run_backward(self) -> Option<Term<'e, 'f>> {
        let (to, from) = (self.destination.ty(), self.source.ty());
        let target = self.source.cx.target;
        (self.kind == Intrinsic::Memmove && target.spaces_overlap(to.space(), from.space())).then(|| {
            let [source, destination] = [self.source, self.destination].map(Term::unfattened);
            let common = if source.ty() == destination.ty() { source.ty() } else { Type::PTR };
            source.cast(Op::AddrSpaceCast, common).ult(destination.cast(Op::AddrSpaceCast, common))
        })
    }

    /// The bytes of one round of the loop.
    fn stride(self) -> u64 {
        self.unit * ACCESSES_PER_ROUND
    }

    fn forward(self, length: Term<'e, 'f>) {
        self.walk(length, false);
        (0..self.stride().ilog2()).rev().for_each(|bit| self.tail(length, 1 << bit));
    }

    fn backward(self, length: Term<'e, 'f>) {
        (0..self.stride().ilog2()).for_each(|bit| self.tail(length, 1 << bit));
        self.walk(length, true);
    }

    /// A loop over the whole strides.
    fn walk(self, length: Term<'e, 'f>, backward: bool) {
        let stride = self.stride();
        let (start, end) = (length.constant(0), length & -(stride as i64));
        let (first, last) = if backward { (end, start) } else { (start, end) };
        let round = |[offset]: [Term<'e, 'f>; 1]| {
            let next = if backward { offset - stride } else { offset + stride };
            self.at(if backward { next } else { offset }, stride).in_a_row(stride);
            ([next], next.differs(last))
        };
        end.differs(0).either(|| _ = length.cx.repeat([first], round), || {});
    }

    /// The part that one bit of the length stands for. It follows the parts of the higher bits.
    fn tail(self, length: Term<'e, 'f>, size: u64) {
        (length & size).differs(0).either(|| self.at(length & -(2 * size as i64), size).in_a_row(size), || {});
    }

    /// The same transfer, from an offset on that is a multiple of `size`.
    fn at(self, offset: Term<'e, 'f>, size: u64) -> Self {
        let kept = Align::natural(size);
        let source = if self.kind == Intrinsic::Memset { self.source } else { self.source.advance(offset) };
        Self {
            destination: self.destination.advance(offset),
            source,
            to: self.to.min(kept),
            from: self.from.min(kept),
            ..self
        }
    }

    /// A move reads everything before it writes.
    fn in_a_row(self, length: u64) {
        let batch = if self.kind == Intrinsic::Memmove { usize::MAX } else { BATCH };
        let mut offset = 0;
        while offset < length {
            let mut loaded = SmallVec::<[_; BATCH]>::new();
            while offset < length && loaded.len() < batch {
                let size = self.unit.min(1 << (length - offset).ilog2());
                loaded.push((offset, self.read(offset, size)));
                offset += size;
            }
            for (offset, value) in loaded {
                self.destination.offset_inside(offset).store(value, self.to.at_offset(offset), self.flags);
            }
        }
    }

    fn read(self, offset: u64, size: u64) -> Term<'e, 'f> {
        let ty = if size <= 4 { Type::int(8 * size as u32) } else { Type::I32.vector(size as u32 / 4) };
        match self.kind {
            Intrinsic::Memset if size <= 4 => self.source.resize(ty),
            Intrinsic::Memset => self.source.cx.vector((0..ty.lanes()).map(|_| self.source)),
            _ => self.source.offset_inside(offset).load(ty, self.from.at_offset(offset), self.flags),
        }
    }
}
