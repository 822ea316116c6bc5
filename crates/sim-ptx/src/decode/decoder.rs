//! Takes one instruction apart. A family of instructions asks for the modifiers and operands that it knows; the
//! instruction is refused if any is left over. The registers that it asks for feed the model of time.

use warpwave_sim::{Cause, fault};

use crate::lanes::{Destination, Source};
use crate::syntax::{Instruction, Literal, Operand};
use crate::types::Type;

pub struct Decoder<'a> {
    /// The mnemonic up to its first dot.
    pub opcode: &'a str,
    modifiers: Vec<&'a str>,
    operands: &'a [Operand],
}

impl<'a> Decoder<'a> {
    /// Takes this modifier, given without its dot, if it is there.
    pub fn flag(&mut self, name: &str) -> bool {
        self.modifier(|modifier| (modifier == name).then_some(())).is_some()
    }

    /// Takes the first modifier that is in the table.
    pub fn choice<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.modifier(|modifier| table.iter().find(|row| row.0 == modifier).map(|row| row.1))
    }

    /// Takes the first modifier that `read` understands.
    pub fn modifier<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) = self.modifiers.iter().enumerate().find_map(|(index, name)| Some((index, read(name)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    /// Takes the first type that is left.
    pub fn ty(&mut self) -> Result<Type, Cause> {
        self.modifier(Type::named).ok_or_else(|| Cause::new("its type is missing or not simulated"))
    }

    pub fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// Whether the operand is in braces.
    pub fn is_list(&self, index: usize) -> bool {
        matches!(self.operands.get(index), Some(Operand::List(_)))
    }

    /// A register, which may be a negated predicate, or a literal, converted to `ty`.
    pub fn source(&mut self, index: usize, ty: Type) -> Result<Source, Cause> {
        fault!("{index} {ty:?}")
    }

    /// The elements of `{a, b, ...}`. A lone operand counts as one element.
    pub fn sources(&mut self, index: usize, ty: Type) -> Result<Vec<Source>, Cause> {
        fault!("{index} {ty:?}")
    }

    /// An operand that must be an integer literal.
    pub fn integer(&mut self, index: usize) -> Result<u64, Cause> {
        fault!("{index}")
    }

    /// A register or `_`.
    pub fn destination(&mut self, index: usize) -> Result<Destination, Cause> {
        fault!("{index}")
    }

    /// The elements of `{a, b, ...}`. A lone operand counts as one element.
    pub fn destinations(&mut self, index: usize) -> Result<Vec<Destination>, Cause> {
        fault!("{index}")
    }

    /// `p|q`, or `p` with the sink.
    pub fn destination_pair(&mut self, index: usize) -> Result<[Destination; 2], Cause> {
        fault!("{index}")
    }

    /// `[address]` as an offset into shared memory. It takes `.shared`; without that the address is generic.
    pub fn shared_address(&mut self, index: usize) -> Result<Source, Cause> {
        fault!("{index}")
    }

    /// The carry flag, to read and to write.
    pub fn carry(&mut self) -> (Source, Destination) {
        (Source::constant(0), Destination::SINK)
    }
}
