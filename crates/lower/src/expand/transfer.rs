//! `memcpy`, `memmove` and `memset`, as the widest accesses that their alignments allow: in a row when they are few,
//! and otherwise in a loop with a tail.

use smallvec::SmallVec;
use warpwave_ir::{Align, Flags, Intrinsic, Op, Type};

use super::{Expander, Term};

/// A transfer of up to this many bytes, or of up to `BATCH` accesses, needs no loop.
const SHORT: u64 = 128;
/// How many loads a copy has in flight before it stores.
const BATCH: usize = 16;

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
        let widest =
            |address: Term, align: Align| align.bytes().min(self.target.widest_access(address.ty().space()).into());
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
            Some(bytes) if bytes <= SHORT.max(unit * BATCH as u64) => transfer.in_a_row(0, bytes),
            _ => match transfer.must_run_backward() {
                None => transfer.forward(length),
                Some(backward) => {
                    backward.either(|| transfer.backward(length), || transfer.forward(length));
                }
            },
        }
    }
}

impl<'e, 'f> Transfer<'e, 'f> {
    /// `None` if the two sides cannot overlap.
    fn must_run_backward(self) -> Option<Term<'e, 'f>> {
        let (to, from) = (self.destination.ty(), self.source.ty());
        let target = self.source.cx.target;
        (self.kind == Intrinsic::Memmove && target.spaces_overlap(to.space(), from.space())).then(|| {
            let common = if to == from { to } else { Type::PTR };
            self.source.cast(Op::AddrSpaceCast, common).ult(self.destination.cast(Op::AddrSpaceCast, common))
        })
    }

    fn forward(self, length: Term<'e, 'f>) {
        let whole = length & -(self.unit as i64);
        self.walk(length.constant(0), whole, self.unit, false);
        self.tail(whole, length, false);
    }

    fn backward(self, length: Term<'e, 'f>) {
        let whole = length & -(self.unit as i64);
        self.tail(whole, length, true);
        self.walk(length.constant(0), whole, self.unit, true);
    }

    fn tail(self, start: Term<'e, 'f>, end: Term<'e, 'f>, backward: bool) {
        match end.const_bits() {
            Some(end) => self.in_a_row(end - end % self.unit, end),
            None if self.unit > 1 => self.walk(start, end, 1, backward),
            None => {}
        }
    }

    /// A loop over the offsets from `start` up to `end`, with accesses of `size` bytes.
    fn walk(self, start: Term<'e, 'f>, end: Term<'e, 'f>, size: u64, backward: bool) {
        let (first, last) = if backward { (end, start) } else { (start, end) };
        let step = |[offset]: [Term<'e, 'f>; 1]| {
            let next = if backward { offset - size } else { offset + size };
            let at = if backward { next } else { offset };
            self.write(at, size, self.read(at, size, size));
            ([next], next.differs(last))
        };
        start.differs(end).either(|| _ = start.cx.repeat([first], step), || {});
    }

    /// `start` is a multiple of the unit. A move reads everything before it writes.
    fn in_a_row(self, mut start: u64, end: u64) {
        let batch = if self.kind == Intrinsic::Memmove { usize::MAX } else { BATCH };
        while start < end {
            let mut loaded = SmallVec::<[_; BATCH]>::new();
            while start < end && loaded.len() < batch {
                let (offset, size) = (self.source.cx.int(Type::I64, start), self.unit.min(1 << (end - start).ilog2()));
                loaded.push((offset, start, self.read(offset, start, size)));
                start += size;
            }
            loaded.into_iter().for_each(|(offset, multiple, value)| self.write(offset, multiple, value));
        }
    }

    /// The offset is a multiple of `multiple`.
    fn read(self, offset: Term<'e, 'f>, multiple: u64, size: u64) -> Term<'e, 'f> {
        let ty = if size <= 4 { Type::int(8 * size as u32) } else { Type::I32.vector(size as u32 / 4) };
        match self.kind {
            Intrinsic::Memset if size <= 4 => self.source.resize(ty),
            Intrinsic::Memset => self.source.cx.vector((0..ty.lanes()).map(|_| self.source)),
            _ => self.source.advance(offset).load(ty, self.from.at_offset(multiple), self.flags),
        }
    }

    fn write(self, offset: Term<'e, 'f>, multiple: u64, value: Term<'e, 'f>) {
        self.destination.advance(offset).store(value, self.to.at_offset(multiple), self.flags);
    }
}
