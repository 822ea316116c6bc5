//! Applies a convention's rules to a list of values.

use std::ops::Range;

use warpwave_amd_isa::{File, Register};
use warpwave_amd_mir::RegisterSet;
use warpwave_ir::{Align, AttributeKind, AttributeSet, Result, Type, Types, bail};
use warpwave_lower::{MAX_PARTS, Part, parts_of};

use super::{PixelInputs, Rule, Then, When};
use crate::space;

/// Offsets must fit in an address.
const MAX_BYTES: u64 = 1 << 30;
const FAT_POINTER: Type = Type::pointer(space::BUFFER_FAT);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Zero,
    Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    /// An offset from the stack pointer at the call.
    Stack(u32),
}

/// Some bits of a part in legal form, which travel in the low end of a dword of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Counted over all the values.
    pub part: usize,
    pub shift: u32,
    pub bits: u32,
    pub extension: Option<Extension>,
    pub place: Place,
    /// Whether it is the first of a scalar or a vector.
    is_first: bool,
    /// LLVM counts a `double` and a vector of `bfloat` as integers.
    is_float: bool,
}

impl Piece {
    /// Whether every caller writes all of its slot on the stack. LLVM's write only half for a narrow value.
    pub fn fills_slot(&self) -> bool {
        self.bits > 16 || self.extension.is_some()
    }
}

/// An object in the kernel's segment or on the stack.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub ty: Type,
    /// Whether the argument is a pointer to it.
    pub is_referent: bool,
    pub offset: u32,
    pub align: Align,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub ty: Type,
    pub parts: Range<usize>,
    pub pieces: Range<usize>,
    pub slot: Option<Slot>,
    pub may_preload: bool,
}

/// Those of a call, and those of the function that it names.
#[derive(Clone, Copy)]
pub(super) struct Attributes<'a>(pub [&'a AttributeSet; 2]);

impl Attributes<'_> {
    fn find<T>(self, get: impl Fn(&AttributeSet) -> Option<T>) -> Option<T> {
        self.0.into_iter().find_map(get)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub arguments: Vec<Argument>,
    pub parts: Vec<Part>,
    pub pieces: Vec<Piece>,
    /// The size and alignment of what lies on the stack or in the segment.
    pub bytes: u32,
    pub align: Align,
    taken: RegisterSet,
    /// Which of the next inputs of a pixel shader are dropped, from the lowest bit.
    dropped: u32,
}

impl Assignment {
    pub(super) fn avoiding(taken: RegisterSet, pixel: PixelInputs) -> Self {
        let taken = if pixel.has_filler() { taken.with(File::Vector, 0, 1) } else { taken };
        Self { taken, dropped: pixel.dropped, ..Self::default() }
    }

    /// All that hold a piece.
    pub fn registers(&self) -> RegisterSet {
        let mut registers = RegisterSet::EMPTY;
        for piece in &self.pieces {
            if let Place::Register(register) = piece.place {
                registers.insert(register);
            }
        }
        registers
    }

    /// Adds one value. Tells whether the rules have a place for all of it.
    pub(super) fn assign(&mut self, types: &Types, rules: &[Rule], ty: Type, attributes: Attributes) -> Result<bool> {
        let (first_part, first_piece) = (self.parts.len(), self.pieces.len());
        parts_of(types, ty, &mut self.parts)?;
        if self.parts.len() > MAX_PARTS {
            bail!("the arguments need more than {MAX_PARTS} registers");
        }
        let (mut slot, mut may_preload, mut next) = (None, false, first_piece);
        self.cut(types, ty, &mut { first_part });
        for &(when, then) in rules {
            let has = |kind| attributes.0.iter().any(|set| set.has(kind));
            let referent = match when {
                When::Always => None,
                When::Is(wanted) if ty == wanted => None,
                When::Lacks(kind) if !has(kind) => None,
                When::Has(kind) if has(kind) => attributes.find(|set| set.ty(kind)),
                _ => continue,
            };
            match then {
                Then::Extend(extension, bits) => {
                    let last = self.pieces[first_piece..].last_mut().filter(|last| last.bits < bits && ty.is_int());
                    last.into_iter().for_each(|last| last.extension = Some(extension));
                }
                Then::Registers(file, first, last) => next = self.take_registers(next, |_| (file, first, last)),
                Then::RegistersByType { last_scalar, last_vector } => {
                    let ranges = [(File::Scalar, 0, last_scalar), (File::Vector, 0, last_vector)];
                    next = self.take_registers(next, |piece| ranges[usize::from(piece.is_float)]);
                }
                Then::DropPixelInputs => {
                    for input in self.pieces.split_off(next).chunk_by(|_, after| !after.is_first) {
                        self.pieces.extend(input.iter().filter(|_| self.dropped & 1 == 0));
                        self.dropped >>= 1;
                    }
                }
                Then::Stack => {
                    while next < self.pieces.len() {
                        self.pieces[next].place = Place::Stack(self.reserve(4, Align::natural(4))?);
                        next += 1;
                    }
                }
                Then::Preload => may_preload = true,
                Then::CopyToStack | Then::ReferToSegment | Then::Segment => {
                    slot = Some(self.place_object(types, then, referent, ty, attributes)?);
                    self.pieces.truncate(first_piece);
                    break;
                }
            }
        }
        let (parts, pieces) = (first_part..self.parts.len(), first_piece..self.pieces.len());
        self.arguments.push(Argument { ty, parts, pieces, slot, may_preload });
        Ok(next == self.pieces.len())
    }

    /// Places the pieces from `next` on, each within its range. Gives the index of the first that finds no room.
    fn take_registers(&mut self, next: usize, range: impl Fn(&Piece) -> (File, u8, u8)) -> usize {
        for (index, piece) in self.pieces.iter_mut().enumerate().skip(next) {
            let (file, first, last) = range(piece);
            let Some(first) = (first..=last).find(|&number| !self.taken.contains(file, number.into())) else {
                return index;
            };
            let register = Register { file, first, dwords: 1 };
            self.taken.insert(register);
            piece.place = Place::Register(register);
        }
        self.pieces.len()
    }

    fn place_object(
        &mut self,
        types: &Types,
        then: Then,
        referent: Option<Type>,
        ty: Type,
        attributes: Attributes,
    ) -> Result<Slot> {
        let ty = referent.unwrap_or(ty);
        // LLVM places a fat pointer as a struct of its descriptor and its offset.
        let natural = types.align(if ty == FAT_POINTER { Type::pointer(space::BUFFER_RESOURCE) } else { ty });
        let mut align = referent.and(attributes.find(AttributeSet::align)).unwrap_or(natural);
        let mut size = types.size(ty);
        if let Then::CopyToStack = then {
            let (dword, stated) = (Align::natural(4), attributes.find(|set| set.number(AttributeKind::AlignStack)));
            (size, align) =
                (dword.round_up(size.max(1)), stated.and_then(Align::from_bytes).unwrap_or(align).max(dword));
        }
        Ok(Slot { ty, is_referent: referent.is_some(), offset: self.reserve(size, align)?, align })
    }

    fn reserve(&mut self, size: u64, align: Align) -> Result<u32> {
        let offset = align.round_up(self.bytes.into());
        let end = offset.saturating_add(size);
        if end > MAX_BYTES {
            bail!("the arguments need {end} bytes, and the limit is {MAX_BYTES}");
        }
        (self.bytes, self.align) = (end as u32, self.align.max(align));
        Ok(offset as u32)
    }

    /// Appends the pieces of a value whose parts start at `next`: dwords, except that each byte of a vector is a piece.
    fn cut(&mut self, types: &Types, ty: Type, next: &mut usize) {
        if !ty.is_primitive() {
            let members = (0..).map_while(|index| types.member(ty, index).filter(|_| types.size(ty) > 0));
            return members.for_each(|(member, _)| self.cut(types, member, next));
        }
        let (step, mut left) = (if ty.element() == Type::I8 { 8 } else { 32 }, types.bits(ty));
        let (start, is_float) = (*next, matches!(ty.element(), Type::F32 | Type::F16) || ty == Type::BF16);
        let first = self.pieces.len();
        while left > 0 {
            let (part, bits, place) = (*next, self.parts[*next].bits, Place::Stack(0));
            let piece = |shift| {
                let (bits, is_first) = (step.min(bits - shift), part == start && shift == 0);
                Piece { part, shift, bits, extension: None, place, is_first, is_float }
            };
            self.pieces.extend((0..bits).step_by(step as usize).map(piece));
            (*next, left) = (part + 1, left.saturating_sub(bits));
        }
        if ty.element() == FAT_POINTER {
            // The descriptors of all lanes come first, and then their offsets.
            let (first_part, per_lane) = (self.pieces[first].part, types.bits(FAT_POINTER) as usize / 32);
            self.pieces[first..].sort_by_key(|piece| (piece.part - first_part).is_multiple_of(per_lane));
        }
    }

    /// The objects that arguments point to, with the index of each such argument.
    pub fn referents(&self) -> impl Iterator<Item = (usize, Slot)> {
        let slots = self.arguments.iter().enumerate().filter_map(|(index, argument)| Some((index, argument.slot?)));
        slots.filter(|(_, slot)| slot.is_referent)
    }
}
