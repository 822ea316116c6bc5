//! A value as the string of bits that it is in memory. Bitcasts, loads and stores all cut one such image into other
//! registers than those that hold it.

use smallvec::SmallVec;
use warpwave_ir::{Op, Result, Type, Value};

use super::integers::at_least_word;
use super::{Splitter, Values};
use crate::parts::scalar_register;
use crate::{Part, is_register};

/// A register and the bits of the image that it holds.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub part: Part,
    pub value: Value,
}

/// Pieces in the order of their offsets. The bits between them are zero.
pub(super) type Image = SmallVec<[Piece; 8]>;

impl Part {
    pub(super) fn end(&self) -> u64 {
        self.bit_offset + u64::from(self.bits)
    }

    /// A lane of a vector whose elements fit in one register.
    pub(super) fn lane(vector: Type, index: u32) -> Self {
        let bits = vector.width();
        Self { ty: scalar_register(vector.element()), bit_offset: (index * bits).into(), bits }
    }

    /// Whether this is a pair, and `wanted` is one of its lanes in a 16-bit register.
    fn has_lane(&self, wanted: &Self) -> bool {
        let is_lane = |lane: Self| (lane.bit_offset, lane.bits) == (wanted.bit_offset, wanted.bits);
        self.ty.is_vector() && wanted.ty.width() == 16 && self.halves(self.ty.element()).into_iter().any(is_lane)
    }

    fn halves(&self, ty: Type) -> [Self; 2] {
        let low = Self { ty, bit_offset: self.bit_offset, bits: ty.width() };
        [low, Self { ty, bit_offset: low.end(), bits: self.bits - low.bits }]
    }
}

impl Splitter<'_> {
    pub(super) fn bitcast(&mut self, value: Value, operand: Value) -> Result<()> {
        let (from, to) = (self.old.ty(operand), self.old.ty(value));
        if is_register(self.types, from) && is_register(self.types, to) && from.is_int() != to.is_int() {
            let operand = self.first_part(operand)?;
            let result = self.b.cast(Op::Bitcast, operand, to);
            self.define(value, &[result]);
            return Ok(());
        }
        let image = self.image(operand, to.is_vector() && to.width() < 32)?;
        self.define_from_image(value, &image)
    }

    /// With `unpacked`, a value that was packed from smaller pieces is given as those.
    pub(super) fn image(&mut self, old: Value, unpacked: bool) -> Result<Image> {
        let ty = self.old.ty(old);
        if unpacked && let Some(origin) = self.origins.get(&old) {
            return Ok(Image::from_slice(origin));
        }
        let (layout, span) = (self.layout(ty)?, self.span(old)?);
        Ok(layout.iter().zip(&self.pool[span.range()]).map(|(&part, &value)| Piece { part, value }).collect())
    }

    pub(super) fn define_from_image(&mut self, value: Value, image: &[Piece]) -> Result<()> {
        let ty = self.old.ty(value);
        let parts: Values = self.layout(ty)?.iter().map(|&part| self.gather(image, part)).collect();
        self.define(value, &parts);
        if image.len() > parts.len() {
            self.origins.insert(value, image.into());
        }
        Ok(())
    }

    /// The register that holds the `wanted` bits of an image.
    pub(super) fn gather(&mut self, image: &[Piece], wanted: Part) -> Value {
        let image = &image[image.partition_point(|piece| piece.part.end() <= wanted.bit_offset)..];
        let image = &image[..image.partition_point(|piece| piece.part.bit_offset < wanted.end())];
        match *image {
            [only] if only.part == wanted => only.value,
            _ if image.iter().all(|piece| self.is_undefined(piece.value)) => self.b.undef(wanted.ty),
            [Piece { part, value }] if part.has_lane(&wanted) => {
                let lane = self.b.extract_lane(value, u32::from(wanted.bit_offset > part.bit_offset));
                self.recast(lane, wanted.ty)
            }
            [_, _, ..] if wanted.ty.is_vector() => {
                let lanes = wanted.halves(wanted.ty.element()).map(|lane| self.gather(image, lane));
                self.b.build_vector(&lanes)
            }
            // Small pieces are cheaper to shift and merge in words.
            [_, _, _, ..] if wanted.bits > 32 => {
                let halves = wanted.halves(Type::I32).map(|half| self.gather(image, half));
                let [low, high] = halves.map(|half| self.zero_if_undefined(half));
                let whole = self.join_halves(low, high);
                self.recast(whole, wanted.ty)
            }
            _ => self.merge(image, wanted),
        }
    }

    /// Shifts each piece to its place among the wanted bits.
    fn merge(&mut self, image: &[Piece], wanted: Part) -> Value {
        let result = self.int_type(wanted.ty);
        let word = at_least_word(result);
        let mut merged = None;
        for &Piece { part, value } in image {
            if self.is_undefined(value) {
                continue;
            }
            let start = part.bit_offset.max(wanted.bit_offset);
            let mut bits = self.recast(value, self.int_type(part.ty));
            let has_junk = part.bits < self.b.ty(bits).width();
            bits = self.b.resize(bits, at_least_word(self.b.ty(bits)), false);
            bits = self.shift_by(Op::LShr, bits, (start - part.bit_offset) as u32);
            bits = self.b.resize(bits, word, false);
            if has_junk && part.end() < wanted.end() {
                bits = self.extend_in_register(bits, (part.end() - start) as u32, false);
            }
            bits = self.shift_by(Op::Shl, bits, (start - wanted.bit_offset) as u32);
            merged = Some(merged.map_or(bits, |lower| self.b.or(lower, bits)));
        }
        let merged = merged.unwrap_or_else(|| self.b.undef(word));
        let merged = self.b.resize(merged, result, false);
        self.recast(merged, wanted.ty)
    }

    /// The integer type that is as wide as a register.
    pub(super) fn int_type(&self, register: Type) -> Type {
        Type::int(self.types.bits(register))
    }

    /// The same bits in another register type of the same size, by way of an integer.
    pub(super) fn recast(&mut self, value: Value, to: Type) -> Value {
        if self.b.ty(value) == to {
            return value;
        }
        let bits = self.b.reinterpret(value, self.int_type(to));
        self.b.reinterpret(bits, to)
    }
}
