//! Takes one instruction apart. A family of instructions asks for the modifiers and operands that it knows; the
//! instruction is refused if any is left over. The registers that it asks for feed the model of time.

use warpwave_sim::{Cause, fault};

use super::Context;
use crate::lanes::{CARRY_ROW, Destination, Source};
use crate::memory::function_address;
use crate::syntax::{Instruction, Label, Literal, Operand, Register, Slot, Symbol};
use crate::types::{Space, Type};

pub struct Decoder<'a> {
    /// The mnemonic up to its first dot.
    pub opcode: &'a str,
    modifiers: Vec<&'a str>,
    instruction: &'a Instruction<'a>,
    pub(super) context: Context<'a>,
    /// A bit for each operand that has been asked for.
    taken: u64,
    pub(super) reads: Vec<u32>,
    pub(super) writes: Vec<u32>,
    /// Whether the instruction lets one block see what another has done.
    pub(super) needs_order: bool,
}

/// An operand in brackets.
#[derive(Clone, Copy)]
pub struct Address {
    pub space: Space,
    pub source: Source,
    /// The `.param` or `.local` variable that it names, and how far into that it points.
    pub slot: Option<(Slot, u64)>,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(context: Context<'a>, instruction: &'a Instruction<'a>) -> Self {
        let mut parts = instruction.mnemonic.split('.').map(str::trim_ascii);
        let (opcode, modifiers) = (parts.next().unwrap_or(""), parts.collect());
        Self { opcode, modifiers, instruction, context, taken: 0, reads: vec![], writes: vec![], needs_order: false }
    }

    /// Refuses what nobody has asked for.
    pub(super) fn finish(&self) -> Result<(), Cause> {
        if let Some(modifier) = self.modifiers.first() {
            fault!(".{modifier} is not simulated");
        }
        if self.taken.count_ones() as usize != self.operand_count() {
            fault!("it has too many operands");
        }
        Ok(())
    }

    /// Whether the next instruction in the text that touches memory, or waits for others, is a compare-and-swap.
    pub(super) fn precedes_swap(&self) -> bool {
        let all = &self.context.function.body.instructions;
        let later = all.element_offset(self.instruction).map_or(&[][..], |index| &all[index + 1..]);
        let stops = |mnemonic: &&str| ["ld", "st", "atom", "bar", "call"].iter().any(|name| mnemonic.starts_with(name));
        later.iter().map(|instruction| instruction.mnemonic).find(stops).is_some_and(|next| next.contains(".cas"))
    }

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

    /// Takes all of these modifiers, which make no difference here.
    pub fn ignore(&mut self, names: &[&str]) {
        self.modifiers.retain(|modifier| !names.contains(modifier));
    }

    /// Takes the first type that is left.
    pub fn ty(&mut self) -> Result<Type, Cause> {
        self.modifier(Type::named).ok_or_else(|| Cause::new("its type is missing or not simulated"))
    }

    /// Takes the first state space that is left.
    pub fn space(&mut self) -> Space {
        self.modifier(Space::named).unwrap_or(Space::Generic)
    }

    pub fn operand_count(&self) -> usize {
        self.instruction.operands.len()
    }

    pub(super) fn peek(&self, index: usize) -> Option<&'a Operand<'a>> {
        self.instruction.operands.get(index)
    }

    pub(super) fn operand(&mut self, index: usize) -> Result<&'a Operand<'a>, Cause> {
        self.taken |= 1 << (index % 64);
        self.peek(index).ok_or_else(|| Cause::new("it has too few operands"))
    }

    /// The elements of `{a, b, ...}`. A lone operand counts as one element.
    pub(super) fn elements(&mut self, index: usize) -> Result<&'a [Operand<'a>], Cause> {
        Ok(match self.operand(index)? {
            Operand::List(elements) => elements,
            operand => std::slice::from_ref(operand),
        })
    }

    /// Whether the operand is in braces.
    pub fn is_list(&self, index: usize) -> bool {
        matches!(self.peek(index), Some(Operand::List(_)))
    }

    pub(super) fn guard(&mut self) -> Result<Option<Source>, Cause> {
        self.instruction.guard.as_ref().map(|guard| self.value(guard, Type::Pred)).transpose()
    }

    /// A register, which may be a negated predicate, or a literal, converted to `ty`.
    pub fn source(&mut self, index: usize, ty: Type) -> Result<Source, Cause> {
        self.operand(index).and_then(|operand| self.value(operand, ty))
    }

    /// The elements of `{a, b, ...}`. A lone operand counts as one element, and a `.b128` register as two.
    pub fn sources(&mut self, index: usize, ty: Type) -> Result<Vec<Source>, Cause> {
        let mut sources = Vec::new();
        for element in self.elements(index)? {
            let source = self.value(element, ty)?;
            sources.push(source);
            if ty == Type::B128 {
                let Operand::Register(_) = element else { fault!("a .b128 operand must be a register") };
                sources.push(Source { row: source.row + 1, ..source });
            }
        }
        Ok(sources)
    }

    pub(super) fn value(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Source, Cause> {
        let source = match *operand {
            Operand::Register(register) if register.ty.bits() < ty.bits() => {
                fault!("a .{} register is too narrow for .{}", register.ty.name(), ty.name())
            }
            Operand::Register(Register { row, .. }) => {
                self.reads.push(row);
                Source { row, addend: 0, mask: u64::MAX }
            }
            Operand::Literal(literal) => match literal.bits(ty) {
                Some(bits) => Source::constant(bits),
                None => fault!("a float literal cannot be .{}", ty.name()),
            },
            Operand::Not(ref predicate) if ty == Type::Pred => self.value(predicate, ty)?.plus(1),
            Operand::Sum(ref base, addend) => self.value(base, ty)?.plus(addend),
            _ => self.variable(operand)?.1,
        };
        Ok(Source { mask: ty.mask(), ..source })
    }

    pub(super) fn symbol(&self, name: &str) -> Result<Symbol, Cause> {
        let symbol = self.context.program.resolve(self.context.function.module, name);
        symbol.ok_or_else(|| Cause::new(format!("{name} is not defined")))
    }

    /// The space of a variable or a function, and its address there.
    fn variable(&self, operand: &Operand) -> Result<(Space, Source), Cause> {
        let symbol = match *operand {
            Operand::Slot(Slot { space, row, offset, .. }) => {
                return Ok((space, Source { row, addend: offset.into(), mask: u64::MAX }));
            }
            Operand::Variable(index) => Symbol::Variable(index),
            Operand::Name(name) => self.symbol(name)?,
            _ => fault!("an operand has the wrong form"),
        };
        let (space, address) = match symbol {
            Symbol::Function(index) => (Space::Global, function_address(index)),
            Symbol::Variable(index) => (self.context.program.variables[index].space, self.context.addresses[index]),
        };
        Ok((space, Source::constant(address)))
    }

    /// An operand that must be an integer literal.
    pub fn integer(&mut self, index: usize) -> Result<u64, Cause> {
        let &Operand::Literal(Literal::Integer(value)) = self.operand(index)? else {
            fault!("operand {} must be an integer literal", index + 1)
        };
        Ok(value)
    }

    /// A register or `_`.
    pub fn destination(&mut self, index: usize) -> Result<Destination, Cause> {
        match self.elements(index)? {
            [operand] => self.target(operand),
            _ => fault!("its destination must be one register"),
        }
    }

    /// The elements of `{a, b, ...}`. A lone operand counts as one element, and a `.b128` register as two.
    pub fn destinations(&mut self, index: usize) -> Result<Vec<Destination>, Cause> {
        let mut destinations = Vec::new();
        for element in self.elements(index)? {
            destinations.push(self.target(element)?);
            if let Operand::Register(Register { row, ty: Type::B128 }) = element {
                destinations.push(Destination(row + 1));
            }
        }
        Ok(destinations)
    }

    /// `p|q`, or `p` with the sink.
    pub fn destination_pair(&mut self, index: usize) -> Result<[Destination; 2], Cause> {
        match self.operand(index)? {
            Operand::Pair(pair) => Ok([self.target(&pair[0])?, self.target(&pair[1])?]),
            operand => Ok([self.target(operand)?, Destination::SINK]),
        }
    }

    fn target(&mut self, operand: &Operand) -> Result<Destination, Cause> {
        match *operand {
            Operand::Register(Register { row, .. }) => {
                self.writes.push(row);
                Ok(Destination(row))
            }
            Operand::Sink => Ok(Destination::SINK),
            Operand::Name(name) => fault!("{name} is not a register"),
            _ => fault!("its destination must be a register"),
        }
    }

    /// `[address]` in `space`. A generic address that names a variable becomes one in that variable's space.
    pub fn address(&mut self, index: usize, space: Space) -> Result<Address, Cause> {
        let Operand::Address(inner) = self.operand(index)? else { fault!("operand {} must be an address", index + 1) };
        let (base, addend) = if let Operand::Sum(base, addend) = &**inner { (&**base, *addend) } else { (&**inner, 0) };
        let (own_space, source) = match *base {
            Operand::Register(Register { ty, .. }) => (space, self.value(base, ty)?),
            Operand::Literal(_) => (space, self.value(base, Type::U64)?),
            _ => self.variable(base)?,
        };
        if space != own_space && space != Space::Generic {
            fault!("the variable is in another state space");
        }
        let slot = if let Operand::Slot(slot) = *base { Some((slot, addend)) } else { None };
        Ok(Address { space: own_space, source: source.plus(addend), slot })
    }

    /// `[address]` as an offset into shared memory. It takes `.shared`; without that the address is generic.
    pub fn shared_address(&mut self, index: usize) -> Result<Source, Cause> {
        let space = self.space();
        match self.address(index, space)? {
            Address { space: Space::Shared, source, .. } => Ok(source),
            Address { space: Space::Generic, source, .. } => Ok(source.plus(Space::Shared.window().wrapping_neg())),
            _ => fault!("the address must be in shared memory"),
        }
    }

    /// The carry flag, to read and to write.
    pub fn carry(&mut self) -> (Source, Destination) {
        self.reads.push(CARRY_ROW);
        self.writes.push(CARRY_ROW);
        (Source { row: CARRY_ROW, addend: 0, mask: 1 }, Destination(CARRY_ROW))
    }

    pub(super) fn label(&self, name: &'a str) -> Result<&'a Label<'a>, Cause> {
        let label = self.context.function.body.label(self.instruction.scope, name);
        label.ok_or_else(|| Cause::new(format!("there is no label {name}")))
    }
}
