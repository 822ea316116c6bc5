//! Vectors: reaching their lanes, packing lanes into parts, and the operations that work lane by lane.

use smallvec::SmallVec;
use warpwave_ir::{Flags, Inst, IntPredicate, Op, Result, Type, Value};

use super::image::{Image, Piece};
use super::scalars::{Scalar, Scalars};
use super::{Splitter, Values};
use crate::parts::lanes_per_part;
use crate::{Action, Part, is_register, low_bits};

/// The longest vector whose lanes are remembered through an insertion, which visits them all.
const MAX_REMEMBERED: u32 = 64;

/// Whether a type is a vector whose lanes share `i32` words.
fn is_in_words(ty: Type) -> bool {
    lanes_per_part(ty) > 1 && ty.element().is_int()
}

impl Splitter<'_> {
    /// An operation with a vector result. A scalar operand serves every lane.
    pub(super) fn lanewise(&mut self, value: Value) -> Result<()> {
        let (inst, operands) = (self.old[value], self.old.operands(value));
        if self.works_on_whole_parts(&inst, operands) {
            let sources = operands.iter().map(|&operand| self.parts(operand)).collect::<Result<SmallVec<[_; 3]>>>()?;
            let flags = if inst.ty.element().is_int() { Flags::empty() } else { inst.flags };
            let mut parts = Values::new();
            for index in 0..sources[0].len() {
                let operands: Values = sources.iter().map(|source| source[index]).collect();
                parts.push(self.apply(inst.with_type(self.b.ty(operands[0])).with_flags(flags), &operands)?);
            }
            self.define(value, &parts);
            return Ok(());
        }
        // A lane that broke its flags' promise would spoil its neighbours in the word.
        let flags = if is_in_words(inst.ty) { Flags::empty() } else { inst.flags };
        let lane_inst = inst.with_type(inst.ty.element()).with_flags(flags);
        let mut lanes = Values::new();
        for index in 0..inst.ty.lanes() {
            let mut scalars = Scalars::new();
            for &operand in operands {
                scalars.push(Scalar { ty: self.old.ty(operand).element(), limbs: self.lane(operand, index)? });
            }
            lanes.extend(self.scalar(lane_inst, &scalars)?);
            self.check_growth()?;
        }
        self.define_from_lanes(value, &lanes)
    }

    fn works_on_whole_parts(&self, inst: &Inst, operands: &[Value]) -> bool {
        if lanes_per_part(inst.ty) == 1
            || operands.is_empty()
            || operands.iter().any(|&operand| self.old.ty(operand) != inst.ty)
        {
            return false;
        }
        if is_in_words(inst.ty) {
            return matches!(inst.op, Op::And | Op::Or | Op::Xor);
        }
        let pair = inst.ty.vector(2);
        self.target.action(inst.op, pair, pair, inst.flags) == Action::Legal
    }

    pub(super) fn build_vector(&mut self, value: Value, lanes: &[Value]) -> Result<()> {
        let lanes = self.flatten(lanes)?;
        self.define_from_lanes(value, &lanes)
    }

    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Result<Values> {
        let (ty, index) = (self.old.ty(vector), self.lane_index(index)?);
        if let Some(constant) = self.b.function.const_bits(index) {
            // The result is poison beyond the last lane, so any will do.
            return self.lane(vector, (constant as u32).min(ty.lanes() - 1));
        }
        if let Some([read, _]) = self.lane_operations(ty) {
            let operands = [&[index], &self.parts(vector)?[..]].concat();
            return Ok(Values::from_elem(self.b.op(read, ty.element(), &operands), 1));
        }
        if !is_in_words(ty) {
            let lanes = (0..ty.lanes()).map(|lane| self.lane(vector, lane)).collect::<Result<_>>()?;
            return self.choose(lanes, index);
        }
        let words = self.parts(vector)?.into_iter().map(|word| Values::from_elem(word, 1)).collect();
        let (word_index, shift) = self.place_in_words(ty, index);
        let word = self.choose(words, word_index)?[0];
        let lane = self.b.lshr(word, shift);
        Ok(self.resize_integer(&[lane], 32, ty.width(), false))
    }

    fn lane_operations(&self, ty: Type) -> Option<[Op; 2]> {
        let has_registers = lanes_per_part(ty) == 1 && is_register(self.types, ty.element());
        has_registers.then(|| self.target.lane_operations(self.types.bits(ty.element()), ty.lanes()))?
    }

    /// The number of the word that holds a lane, and the bit where it starts.
    fn place_in_words(&mut self, ty: Type, index: Value) -> (Value, Value) {
        let within = self.b.binary_constant(Op::And, index, (lanes_per_part(ty) - 1).into());
        (self.shift_by(Op::LShr, index, lanes_per_part(ty).ilog2()), self.shift_by(Op::Shl, within, ty.width().ilog2()))
    }

    /// The candidate at `index`, by a tree of selects with one level for each bit of the index.
    fn choose(&mut self, mut candidates: Vec<Values>, index: Value) -> Result<Values> {
        let mut bit = 0;
        while candidates.len() > 1 {
            let is_odd = self.test_bit(index, bit);
            let choice = |pair: &[Values]| match pair {
                [even, odd] => self.select_parts(Flags::empty(), is_odd, odd, even),
                _ => Ok(pair[0].clone()),
            };
            candidates = candidates.chunks(2).map(choice).collect::<Result<_>>()?;
            bit += 1;
        }
        Ok(candidates.swap_remove(0))
    }

    pub(super) fn insert_element(&mut self, value: Value, operands: &[Value]) -> Result<()> {
        let (ty, vector) = (self.old.ty(value), operands[0]);
        let (element, index) = (self.parts(operands[1])?, self.lane_index(operands[2])?);
        if let Some(constant) = self.b.function.const_bits(index) {
            return self.insert_at(value, vector, &element, (constant as u32).min(ty.lanes() - 1));
        }
        if is_in_words(ty) {
            return self.insert_in_words(value, vector, element[0], index);
        }
        if let Some([_, write]) = self.lane_operations(ty) {
            let operands = [&[index, element[0]], &self.parts(vector)?[..]].concat();
            let lanes = self.emit_for_parts(self.old[value].with_op(write), &operands, ty)?;
            return self.define_from_lanes(value, &lanes);
        }
        let mut lanes = Values::new();
        for lane in 0..ty.lanes() {
            let (is_here, kept) =
                (self.b.icmp_constant(IntPredicate::Eq, index, lane.into()), self.lane(vector, lane)?);
            lanes.extend(self.select_parts(Flags::empty(), is_here, &element, &kept)?);
        }
        self.define_from_lanes(value, &lanes)
    }

    /// Each word takes the element under a mask, which is empty in all but one.
    fn insert_in_words(&mut self, value: Value, vector: Value, element: Value, index: Value) -> Result<()> {
        let (ty, element) = (self.old.ty(value), self.zero_if_undefined(element));
        let (word_index, shift) = self.place_in_words(ty, index);
        let [ones, none] = [low_bits(ty.width()), 0].map(|bits| self.b.constant(Type::I32, bits));
        let element = self.b.resize(element, Type::I32, false);
        let [placed, field] = [element, ones].map(|bits| self.b.shl(bits, shift));
        let mut words = self.parts(vector)?;
        for (number, word) in (0..).zip(&mut words) {
            let (is_here, old) =
                (self.b.icmp_constant(IntPredicate::Eq, word_index, number), self.zero_if_undefined(*word));
            let mask = if ty.lanes() > lanes_per_part(ty) { self.b.select(is_here, field, none) } else { field };
            let difference = self.b.xor(placed, old);
            let change = self.b.and(difference, mask);
            *word = self.b.xor(change, old);
        }
        self.define(value, &words);
        Ok(())
    }

    fn insert_at(&mut self, value: Value, vector: Value, element: &[Value], index: u32) -> Result<()> {
        let ty = self.old.ty(value);
        let per_part = lanes_per_part(ty);
        if per_part == 1 {
            return self.define_updated(value, vector, index as usize * element.len(), element);
        }
        let (position, within) = ((index / per_part) as usize, index % per_part);
        let span = self.span(vector)?;
        let mut part = self.pool[span.range()][position];
        if is_in_words(ty) {
            part = self.insert_in_word(part, element[0], ty.width(), within);
            if ty.lanes() <= MAX_REMEMBERED {
                let mut lanes = Values::new();
                for lane in 0..ty.lanes() {
                    lanes.push(if lane == index { element[0] } else { self.lane(vector, lane)?[0] });
                }
                self.origins.insert(value, image_of_lanes(ty, &lanes)[..].into());
            }
        } else if self.b.ty(part).is_vector() {
            let mut lanes = [element[0]; 2];
            lanes[1 - within as usize] = self.b.extract_lane(part, 1 - within);
            part = self.b.build_vector(&lanes);
        } else {
            part = element[0];
        }
        self.define_updated(value, vector, position, &[part])
    }

    fn insert_in_word(&mut self, word: Value, element: Value, width: u32, index: u32) -> Value {
        let (word, element) = (self.zero_if_undefined(word), self.zero_if_undefined(element));
        let others = self.b.binary_constant(Op::And, word, !(((1 << width) - 1) << (index * width)));
        let element = self.resize_integer(&[element], width, 32, false)[0];
        let placed = self.shift_by(Op::Shl, element, index * width);
        self.b.or(others, placed)
    }

    pub(super) fn shuffle(&mut self, value: Value, operands: &[Value]) -> Result<()> {
        let (ty, count) = (self.old.ty(value), u64::from(self.old.ty(operands[0]).lanes()));
        let mask = self.parts(operands[2])?;
        let source = |&index: &Value| {
            let index = self.b.function.const_bits(index).filter(|&index| index < 2 * count)?;
            Some((operands[(index / count) as usize], (index % count) as u32))
        };
        let sources: SmallVec<[_; 16]> = mask.iter().map(source).collect();
        let mut lanes = Values::new();
        for source in &sources {
            match *source {
                Some((vector, index)) => lanes.extend(self.lane(vector, index)?),
                None => lanes.extend(self.layout(ty.element())?.iter().map(|part| self.b.undef(part.ty))),
            }
        }
        self.define_from_lanes(value, &lanes)?;
        if lanes_per_part(ty) > 1 {
            for (slot, sources) in self.span(value)?.range().zip(sources.chunks(lanes_per_part(ty) as usize)) {
                if let Some(part) = self.unshuffled_part(sources, lanes_per_part(ty))?
                    && self.b.ty(part) == self.b.ty(self.pool[slot])
                {
                    self.pool[slot] = part;
                }
            }
        }
        Ok(())
    }

    /// The part of an operand that already has these lanes in this order, if there is one.
    fn unshuffled_part(&mut self, sources: &[Option<(Value, u32)>], per_part: u32) -> Result<Option<Value>> {
        let Some(&(vector, index)) = sources.iter().flatten().next() else { return Ok(None) };
        let position = index / per_part;
        let in_place = (position * per_part..)
            .zip(sources)
            .all(|(lane, source)| source.is_none_or(|source| source == (vector, lane)));
        let span = self.span(vector)?;
        Ok(in_place.then(|| self.pool[span.range()][position as usize]))
    }

    /// An index of any width as an `i32`.
    fn lane_index(&mut self, index: Value) -> Result<Value> {
        if let Some(constant) = self.old.const_bits(index) {
            return Ok(self.b.constant(Type::I32, constant));
        }
        let limbs = self.parts(index)?;
        Ok(self.resize_integer(&limbs, self.old.ty(index).width(), 32, false)[0])
    }

    /// The parts that a lane has as a scalar. A scalar is each of its own lanes.
    fn lane(&mut self, old: Value, index: u32) -> Result<Values> {
        let (ty, span) = (self.old.ty(old), self.span(old)?);
        let (parts, per_part) = (&self.pool[span.range()], lanes_per_part(ty));
        if per_part == 1 {
            let limbs = parts.len() / ty.lanes() as usize;
            return Ok(Values::from_slice(&parts[(index % ty.lanes()) as usize * limbs..][..limbs]));
        }
        let value = parts[(index / per_part) as usize];
        let lane = match self.origins.get(&old).cloned() {
            Some(origin) => self.gather(&origin, Part::lane(ty, index)),
            None => {
                let register = self.b.ty(value);
                let part = Part { ty: register, bit_offset: 0, bits: self.types.bits(register) };
                self.gather(&[Piece { part, value }], Part::lane(ty, index % per_part))
            }
        };
        Ok(Values::from_elem(lane, 1))
    }

    /// Defines a vector by the parts of each lane in turn.
    fn define_from_lanes(&mut self, value: Value, lanes: &[Value]) -> Result<()> {
        let ty = self.old.ty(value);
        if lanes_per_part(ty) == 1 {
            self.define(value, lanes);
            return Ok(());
        }
        self.define_from_image(value, &image_of_lanes(ty, lanes))
    }
}

/// For a vector whose lanes each fit in one register.
fn image_of_lanes(ty: Type, lanes: &[Value]) -> Image {
    (0..).zip(lanes).map(|(index, &value)| Piece { part: Part::lane(ty, index), value }).collect()
}
