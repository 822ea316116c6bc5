//! Moves values between registers and `.param` variables: a function's own, and those of its calls.
//!
//! A variable holds the value's memory image. Parts that fill whole, aligned bytes move in vectors where they can. The
//! others, such as the fields of packed structs and the lanes of `<8 x i1>`, move a byte at a time.

use std::ops::Range;

use smallvec::SmallVec;
use warpwave_ir::{Result, Type, Value, bail};
use warpwave_lower::{Part, parts_of};

use super::memory::{Data, shape};
use super::pointer::take_address;
use super::registers::{resize, resize_into};
use crate::convention::{Shape, Signature, Slot};
use crate::space::PARAM;
use crate::syntax::{Address, Base, Class, Operand, Register, emit};
use crate::writer::Writer;

/// The widest access to a parameter, in bytes.
pub const WIDEST: u64 = 16;

/// A slot, and the values that fill it. For `byval`, that is one pointer.
pub struct Binding<'a> {
    pub slot: &'a Slot,
    pub values: &'a [Value],
    parts: Vec<Part>,
}

/// Parts that move together.
enum Run {
    /// Each takes so many bits.
    Vector(Range<usize>, u32),
    Bytes(usize),
}

/// Shares `values` out among the slots.
pub fn bind<'a>(w: &Writer, slots: &'a [Slot], mut values: &'a [Value]) -> Result<Vec<Binding<'a>>> {
    let mut bindings = Vec::with_capacity(slots.len());
    for slot in slots {
        let mut parts = Vec::new();
        parts_of(&w.module.types, if slot.by_value { Type::PTR } else { slot.ty }, &mut parts)?;
        if slot.shape == Shape::Flags {
            parts.iter_mut().for_each(|part| part.bit_offset *= 8);
        }
        let Some(own) = values.split_off(..parts.len()) else { bail!("there are fewer arguments than parameters") };
        bindings.push(Binding { slot, values: own, parts });
    }
    Ok(bindings)
}

/// Binds the function's parameters, and tells the writer which are `byval`.
pub fn lay_out<'a, 'w: 'a>(w: &mut Writer<'w>, signature: &'a Signature) -> Result<Vec<Binding<'a>>> {
    let bindings = bind(w, &signature.params, &w.function.params)?;
    let by_value = (0..).zip(&bindings).filter(|(_, binding)| binding.slot.by_value && binding.slot.size > 0);
    w.by_value = by_value.map(|(index, binding)| (binding.values[0], index)).collect();
    Ok(bindings)
}

pub fn load_params(w: &mut Writer, bindings: &[Binding]) -> Result<()> {
    for (index, binding) in (0..).zip(bindings) {
        match *binding.values {
            [handle] if matches!(binding.slot.shape, Shape::Opaque(_)) => {
                emit!(w, "mov.u64"; handle, Base::Param(index))
            }
            _ if !binding.slot.by_value => binding.load(w, Base::Param(index)),
            [pointer] if !w.is_used(pointer) => {}
            [pointer] if binding.slot.size > 0 => take_address(w, pointer, Base::Param(index), PARAM)?,
            _ => emit!(w, "mov", w.class(binding.values[0]); binding.values[0], binding.slot.align.bytes()),
        }
    }
    Ok(())
}

pub fn write_return(w: &mut Writer, slot: &Slot, value: Value) -> Result<()> {
    for binding in bind(w, std::slice::from_ref(slot), w.function.operands(value))? {
        binding.store(w, Base::Result);
    }
    emit!(w, "ret");
    Ok(())
}

impl Binding<'_> {
    /// The bits of the one access that moves a part and touches no other, if there is such an access.
    fn access_bits(&self, index: usize) -> Option<u32> {
        let part = self.parts[index];
        let bits = part.bits.next_power_of_two().max(8);
        let size = if self.slot.shape == Shape::Flags { 4 } else { self.slot.size };
        let end = self.parts.get(index + 1).map_or(8 * size, |next| next.bit_offset);
        (self.is_aligned(part.bit_offset, bits.into()) && part.bit_offset + u64::from(bits) <= end).then_some(bits)
    }

    fn is_aligned(&self, bit_offset: u64, bits: u64) -> bool {
        bit_offset.is_multiple_of(bits) && bits <= 8 * self.slot.align.bytes().min(WIDEST)
    }

    fn run_at(&self, w: &Writer, first: usize) -> Run {
        let Some(bits) = self.access_bits(first) else { return Run::Bytes(first) };
        let start = self.parts[first].bit_offset;
        let continues = |index: usize| {
            self.parts.get(index).is_some_and(|part| {
                part.bit_offset == start + (index - first) as u64 * u64::from(bits)
                    && self.access_bits(index) == Some(bits)
                    && w.class_of(part.ty) == w.class_of(self.parts[first].ty)
            })
        };
        let fits = |&count: &usize| {
            self.is_aligned(start, count as u64 * u64::from(bits)) && (first + 1..first + count).all(continues)
        };
        Run::Vector(first..first + [4, 2].into_iter().find(fits).unwrap_or(1), bits)
    }

    fn runs(&self, w: &Writer) -> SmallVec<[Run; 2]> {
        let (mut runs, mut next) = (SmallVec::new(), 0);
        while next < self.parts.len() {
            let run = self.run_at(w, next);
            next = if let Run::Vector(range, _) = &run { range.end } else { next + 1 };
            runs.push(run);
        }
        runs
    }

    fn address(&self, base: Base, index: usize) -> Address {
        Address::from(base).plus(self.parts[index].bit_offset / 8)
    }

    /// For each byte of a part: its offset, where the bits start in the byte and in the part, and their count.
    fn fragments(&self, index: usize) -> impl Iterator<Item = [u64; 4]> {
        let (start, end) =
            (self.parts[index].bit_offset, self.parts[index].bit_offset + u64::from(self.parts[index].bits));
        (start / 8..end.div_ceil(8)).map(move |byte| {
            let (low, high) = (start.max(8 * byte), end.min(8 * byte + 8));
            [byte, low % 8, low - start, high - low]
        })
    }

    /// Loads the values that are used.
    pub fn load(&self, w: &mut Writer, base: Base) {
        for run in self.runs(w) {
            match run {
                Run::Vector(range, bits) if self.values[range.clone()].iter().any(|&value| w.is_used(value)) => {
                    load_vector(w, &self.values[range.clone()], self.address(base, range.start), bits);
                }
                Run::Bytes(index) if w.is_used(self.values[index]) => self.load_bytes(w, base, index),
                _ => {}
            }
        }
    }

    fn load_bytes(&self, w: &mut Writer, base: Base, index: usize) {
        let (target, byte, whole) = (w.register(self.values[index]), w.temporary(Class::B64), w.temporary(Class::B64));
        emit!(w, "mov.b64"; whole, 0);
        for [offset, in_byte, in_part, count] in self.fragments(index) {
            emit!(w, "ld.param.u8"; byte, Address::from(base).plus(offset));
            if in_byte > 0 {
                emit!(w, "shr.u64"; byte, byte, in_byte);
            }
            emit!(w, "bfi.b64"; whole, byte, whole, in_part, count);
        }
        resize_into(w, target, whole, false);
    }

    pub fn store(&self, w: &mut Writer, base: Base) {
        if let (Shape::Untyped { signed }, &[value]) = (self.slot.shape, self.values) {
            let source = extended(w, value, self.parts[0].bits, signed);
            return emit!(w, "st.param.b", 8 * self.slot.size; Address::from(base), source);
        }
        let mut byte = None;
        for run in self.runs(w) {
            match run {
                Run::Vector(range, bits) => {
                    let values = &self.values[range.clone()];
                    let sources: SmallVec<[Operand; 4]> = values.iter().map(|&value| storable(w, value)).collect();
                    let address = self.address(base, range.start);
                    emit!(w, "st.param", shape(sources.len(), 'b', bits); address, Data(&sources));
                }
                Run::Bytes(index) => self.store_bytes(w, base, index, &mut byte),
            }
        }
    }

    /// `byte` gathers bits, and is stored once the next part lies in another byte.
    fn store_bytes(&self, w: &mut Writer, base: Base, index: usize, byte: &mut Option<Register>) {
        let source = w.register(self.values[index]);
        let (source, piece) = (resize(w, source, Class::B64, false), w.temporary(Class::B64));
        for [offset, in_byte, in_part, count] in self.fragments(index) {
            let gathered = w.temporary(Class::B64);
            emit!(w, "shr.u64"; piece, source, in_part);
            emit!(w, "bfi.b64"; gathered, piece, byte.take().map_or(Operand::Int(0), Operand::from), in_byte, count);
            if self.parts.get(index + 1).is_some_and(|next| next.bit_offset / 8 == offset) {
                *byte = Some(gathered);
            } else {
                emit!(w, "st.param.b8"; Address::from(base).plus(offset), gathered);
            }
        }
    }
}

fn load_vector(w: &mut Writer, values: &[Value], address: Address, bits: u32) {
    let targets: SmallVec<[Register; 4]> = (values.iter())
        .map(|&value| if w.class(value) == Class::Pred { w.temporary(Class::B16) } else { w.register(value) })
        .collect();
    emit!(w, "ld.param", shape(values.len(), 'b', bits); Data(&targets), address);
    for (&value, loaded) in values.iter().zip(targets) {
        let target = w.register(value);
        if target != loaded {
            resize_into(w, target, loaded, false);
        }
    }
}

/// Predicates cannot be stored.
fn storable(w: &mut Writer, value: Value) -> Operand {
    if w.class(value) == Class::Pred { extended(w, value, 1, None) } else { w.untyped_operand(value) }
}

/// A scalar of `bits` bits in at least 32, extended if `signed` says how.
fn extended(w: &mut Writer, value: Value, bits: u32, signed: Option<bool>) -> Operand {
    let class = w.class(value);
    if class.bits() < 32 {
        if let Some(number) = w.immediate(value) {
            return Operand::Int(if signed == Some(true) { number } else { number & ((1 << bits) - 1) });
        }
        let register = w.register(value);
        return resize(w, register, Class::B32, signed == Some(true)).into();
    }
    let Some(signed) = signed.filter(|_| bits < class.bits()) else { return w.untyped_operand(value) };
    let whole = w.temporary(class);
    emit!(w, "bfe", class.integer(signed); whole, value, 0, bits);
    whole.into()
}
