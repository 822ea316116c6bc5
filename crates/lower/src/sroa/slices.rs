//! Cuts the allocas that qualify into slices, and gives each the type in which it is used.

use std::collections::BTreeMap;
use std::ops::Range;

use warpwave_ir::{Align, Function, Op, Type, Types};

use super::pointers::{LARGEST_VALUE, Pointers};

/// The vector as which a value of `ty` is taken apart, if it is. Narrow lanes stay together in words.
pub(super) fn lanes_of(types: &Types, ty: Type) -> Option<Type> {
    let (bits, lane_bits) = (types.bits(ty), types.bits(ty.element()));
    match ty.is_vector() {
        true if lane_bits % 32 == 0 => Some(ty),
        true if bits % 32 == 0 && bits > 32 => Some(Type::I32.vector(bits / 32)),
        _ => None,
    }
}

/// The index, type and offset of each member of a struct or array that takes up memory.
pub(super) fn members_of(types: &Types, ty: Type) -> impl Iterator<Item = (u64, Type, u64)> {
    let count = types.member_count(ty).filter(|_| types.store_size(ty) > 0).unwrap_or(0);
    let members =
        (0..count).filter_map(move |index| types.member(ty, index).map(|(member, offset)| (index, member, offset)));
    members.filter(|&(_, member, _)| types.store_size(member) > 0)
}

pub(super) fn int_of_size(size: u64) -> Type {
    Type::int(8 * size as u32)
}

#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub start: u64,
    pub end: u64,
    pub ty: Type,
}

/// In the order of their positions.
pub(super) struct Slices(pub Vec<Slice>);

impl Slices {
    pub fn cut(types: &Types, function: &Function, pointers: &Pointers) -> Self {
        let mut cutter = Cutter { types, cuts: BTreeMap::new(), scalars: Vec::new() };
        let (mut transfers, mut copies) = (Vec::new(), Vec::new());
        for &access in &pointers.accesses {
            let operands = function.operands(access);
            match (function.op(access), pointers.position(operands[0])) {
                (Op::Load(_) | Op::Store(_), Some(start)) if pointers.is_scalar(start) => {}
                (Op::Load(_), Some(start)) => cutter.cut_value(start, function.ty(access)),
                (Op::Store(_), Some(start)) => cutter.cut_value(start, function.ty(operands[1])),
                (Op::Transfer { to, from, .. }, destination) => {
                    let (source, length) =
                        (pointers.position(operands[1]), function.const_bits(operands[2]).unwrap_or(0));
                    let ends = destination.into_iter().chain(source);
                    transfers.extend(ends.map(|start| (start..start + length, to.min(from))));
                    copies.extend(destination.zip(source).map(|(destination, source)| (destination, source, length)));
                }
                _ => {}
            }
        }
        transfers
            .iter()
            .flat_map(|(range, _)| [range.start, range.end])
            .for_each(|position| cutter.cut(position, None));
        // Going both ways carries the fields of a struct along a whole chain of copies.
        for &(destination, source, length) in copies.iter().chain(copies.iter().rev()) {
            cutter.mirror(source, destination, length);
            cutter.mirror(destination, source, length);
        }
        transfers.iter().for_each(|(range, align)| cutter.cut_into_words(range.clone(), *align));

        let mut slices = cutter.slices();
        if slices.0.iter().any(|slice| !types.bits(slice.ty).is_multiple_of(8)) {
            cutter.scalars.iter().for_each(|&(start, ty)| slices.widen(types, start..start + types.store_size(ty), ty));
            transfers.into_iter().for_each(|(range, _)| slices.widen(types, range, Type::VOID));
        }
        slices.0.extend(pointers.scalars().map(|(start, ty)| Slice { start, end: start + types.store_size(ty), ty }));
        slices.0.sort_by_key(|slice| slice.start);
        slices
    }

    /// The indices of the slices that overlap `range`.
    pub fn within(&self, range: Range<u64>) -> Range<usize> {
        let first = self.0.partition_point(|slice| slice.end <= range.start);
        first..first + self.0[first..].iter().take_while(|slice| slice.start < range.end).count()
    }

    /// A type such as `i1` holds only some of its bytes' bits, so it serves only if nothing sees them as another type.
    fn widen(&mut self, types: &Types, range: Range<u64>, seen_as: Type) {
        let indices = self.within(range);
        for slice in
            self.0[indices].iter_mut().filter(|slice| slice.ty != seen_as && !types.bits(slice.ty).is_multiple_of(8))
        {
            slice.ty = int_of_size(slice.end - slice.start);
        }
    }
}

struct Cutter<'a> {
    types: &'a Types,
    /// With each position, the narrowest type that is accessed there.
    cuts: BTreeMap<u64, Option<Type>>,
    /// What loads and stores consist of.
    scalars: Vec<(u64, Type)>,
}

impl Cutter<'_> {
    /// Among types of one size a pointer wins, so that later passes can still tell where it points.
    fn cut(&mut self, position: u64, ty: Option<Type>) {
        let known = self.cuts.entry(position).or_default();
        *known = known.iter().copied().chain(ty).min_by_key(|&ty| (self.types.store_size(ty), !ty.is_pointer()));
    }

    fn cut_value(&mut self, start: u64, ty: Type) {
        let types = self.types;
        if ty.is_compound() {
            members_of(types, ty).for_each(|(_, member, offset)| self.cut_value(start + offset, member));
        } else if let Some(vector) = lanes_of(types, ty) {
            let (lane, stride) = (vector.element(), types.store_size(vector.element()));
            (0..vector.lanes()).for_each(|index| self.cut_value(start + u64::from(index) * stride, lane));
        } else {
            self.cut(start, Some(ty));
            self.cut(start + types.store_size(ty), None);
            self.scalars.push((start, ty));
        }
    }

    fn mirror(&mut self, from: u64, to: u64, length: u64) {
        let cuts: Vec<_> = self.cuts.range(from..from + length).map(|(&position, &ty)| (position - from, ty)).collect();
        cuts.into_iter().for_each(|(offset, ty)| self.cut(to + offset, ty));
    }

    /// The type that fills the bytes from the cut at `start` to `end`, if one is known.
    fn type_between(&self, start: u64, end: u64) -> Option<Type> {
        self.cuts[&start].filter(|&ty| self.types.store_size(ty) == end - start)
    }

    /// Cuts what has no type of its own into pieces that one load can move.
    fn cut_into_words(&mut self, mut range: Range<u64>, align: Align) {
        let word = align.clamp(Align::natural(4), Align::natural(8));
        while let Some((&next, _)) = self.cuts.range(range.start + 1..).next().filter(|_| !range.is_empty()) {
            range.start = match self.type_between(range.start, next) {
                Some(_) => next,
                None => range.start + word.at_offset(range.start).bytes().min(1 << (next - range.start).ilog2()),
            };
            self.cut(range.start, None);
        }
    }

    /// A longer stretch than any value has is one that nothing touches.
    fn slices(&self) -> Slices {
        let stretches =
            self.cuts.keys().zip(self.cuts.keys().skip(1)).filter(|&(start, end)| end - start <= LARGEST_VALUE);
        let slice = |(&start, &end)| Slice {
            start,
            end,
            ty: self.type_between(start, end).unwrap_or(int_of_size(end - start)),
        };
        Slices(stretches.map(slice).collect())
    }
}
