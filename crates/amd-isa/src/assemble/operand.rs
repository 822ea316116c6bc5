//! One operand: a register or a constant, with the modifiers that are written around it.

use rustc_apfloat::ieee::{BFloat, Double, Half as F16, Single};
use rustc_apfloat::{Float, FloatConvert, Status};

use super::cursor::{Result, flaw};
use super::expression::{Known, Value, either_sign, within};
use super::instruction::Draft;
use super::register::Half;
use super::{Parser, Specifier};
use crate::layout::{HALVES, SRC0, SRC3};
use crate::{File, Format, Generation, Inline, Operand, Options, Type};

const SPECIFIERS: [(Specifier, &str); 6] = [
    (Specifier::Abs32Low, "@abs32@lo"),
    (Specifier::Abs32High, "@abs32@hi"),
    (Specifier::Rel32Low, "@rel32@lo"),
    (Specifier::Rel32High, "@rel32@hi"),
    (Specifier::GotPcRel32Low, "@gotpcrel32@lo"),
    (Specifier::GotPcRel32High, "@gotpcrel32@hi"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Literal<'a> {
    Bits(u32),
    /// With its addend.
    Symbol(&'a str, Specifier, i64),
    /// The second pass will know it.
    Pending,
}

impl<'a> Parser<'a> {
    pub fn operand(&mut self, draft: &mut Draft<'a>, place: usize) -> Result<Operand> {
        let row = draft.instruction.row();
        let Some(index) = place.checked_sub(SRC0) else { return self.register_operand(draft, place) };
        match row.format() {
            _ if row.src[index].is_immediate() => self.immediate(row.src[index]).map(Operand::Immediate),
            Format::Mimg if place == SRC0 && self.isa.generation() > Generation::Gfx9 && self.cursor.eat("[") => {
                self.scattered_address(draft)
            }
            Format::Smem if place == SRC3 => self.scalar_offset(draft),
            format if format.is_vector_alu() => self.modified_source(draft, index),
            _ => self.source(draft, index, false),
        }
    }

    /// A number that is not an address.
    pub fn plain_number(&mut self) -> Result<Value> {
        let at = self.cursor.at;
        self.expression().and_then(|value| not_an_address(at, value))
    }

    fn register_operand(&mut self, draft: &mut Draft, place: usize) -> Result<Operand> {
        self.optional_register(draft, place)?.map_or_else(|| self.cursor.expected("a register"), Ok)
    }

    fn optional_register(&mut self, draft: &mut Draft, place: usize) -> Result<Option<Operand>> {
        let at = self.cursor.at;
        let Some((operand, half)) = self.register()? else { return Ok(None) };
        if half.is_some() && !(operand.is_in(File::Vector) && self.isa.names_half(draft.instruction.opcode, place)) {
            return flaw(at, "this operand cannot be half of a register");
        }
        if let (Some(Half::High), Some((_, bit))) = (half, HALVES.iter().find(|entry| entry.0 == place)) {
            draft.instruction.modifiers.op_sel |= bit;
        }
        Ok(Some(operand))
    }

    fn scalar_offset(&mut self, draft: &mut Draft) -> Result<Operand> {
        Ok(match self.optional_register(draft, SRC3)? {
            Some(Operand::Null) if self.isa.generation() > Generation::Gfx9 => Operand::None,
            Some(register) => register,
            None => {
                draft.instruction.modifiers.offset = self.offset()?;
                Operand::None
            }
        })
    }

    fn modified_source(&mut self, draft: &mut Draft<'a>, index: usize) -> Result<Operand> {
        let at = self.cursor.at;
        let (sext, neg_call) = (self.cursor.eat_call("sext"), self.cursor.eat_call("neg"));
        let neg = neg_call || self.eat_negation();
        let abs_call = self.cursor.eat_call("abs");
        let bars = !abs_call && self.cursor.eat("|");
        let operand = self.source(draft, index, bars)?;
        for (_, close) in [(bars, "|"), (abs_call, ")"), (neg_call, ")"), (sext, ")")].into_iter().filter(|end| end.0) {
            self.cursor.expect(close)?;
        }
        if neg && draft.placement.format == Format::Vop3p && !draft.placement.options.contains(Options::MIX) {
            return flaw(at, "a source of this instruction is negated with `neg_lo` and `neg_hi`");
        }
        let modifiers = &mut draft.instruction.modifiers;
        modifiers.neg |= u8::from(neg) << index;
        modifiers.abs |= u8::from(abs_call || bars) << index;
        modifiers.sext |= u8::from(sext) << index;
        Ok(operand)
    }

    /// Takes a minus sign, unless it belongs to a number.
    fn eat_negation(&mut self) -> bool {
        let before = self.cursor;
        if !self.cursor.eat("-") {
            return false;
        }
        let after = self.cursor;
        let is_modifier = self.cursor.sees("|") || self.cursor.eat_call("abs") || !matches!(self.register(), Ok(None));
        self.cursor = if is_modifier { after } else { before };
        is_modifier
    }

    fn source(&mut self, draft: &mut Draft<'a>, index: usize, in_bars: bool) -> Result<Operand> {
        if let Some(register) = self.optional_register(draft, SRC0 + index)? {
            return Ok(register);
        }
        let (at, ty) = (self.cursor.at, draft.instruction.row().constant_type(index));
        let forced = self.cursor.eat_call("lit");
        let (inline, literal) = if let Some(reference) = self.reference()? {
            (None, Ok(reference))
        } else if let Some(value) = self.float() {
            float_constant(at, value, ty)
        } else {
            let value = if in_bars { self.term() } else { self.expression() };
            integer_constant(at, not_an_address(at, value?)?, ty)
        };
        if forced {
            self.cursor.expect(")")?;
        }
        if let Some(inline) = inline.filter(|_| !forced && !matches!(ty, Type::K16 | Type::K32)) {
            return Ok(Operand::Inline(inline));
        }
        draft.add_literal(literal?, at).map(|()| Operand::Literal)
    }

    fn reference(&mut self) -> Result<Option<Literal<'a>>> {
        let Some(symbol) = self.cursor.attempt(|ahead| ahead.symbol().filter(|_| ahead.sees("@"))) else {
            return Ok(None);
        };
        let Some((specifier, _)) = SPECIFIERS.into_iter().find(|(_, text)| self.cursor.eat(text)) else {
            return self.cursor.expected("`@abs32`, `@rel32` or `@gotpcrel32`, with `@lo` or `@hi`");
        };
        let has_addend = self.cursor.sees("+") || self.cursor.sees("-");
        let addend = if has_addend { self.constant(i64::MIN..=i64::MAX)? } else { 0 };
        Ok(Some(Literal::Symbol(symbol, specifier, addend)))
    }
}

fn not_an_address(at: usize, value: Value) -> Result<Value> {
    if value.labels == 0 || value.known == Known::NotYet {
        return Ok(value);
    }
    flaw(at, "an address is not known here; subtract another label, or use `@rel32@lo`")
}

/// The inline constant that an integer is in an operand of this type, and the literal.
fn integer_constant(at: usize, value: Value, ty: Type) -> (Option<Inline>, Result<Literal<'static>>) {
    if value.known == Known::NotYet {
        return (None, Ok(Literal::Pending));
    }
    let width = if ty.is_16_bit() { 16 } else { 32 };
    let literal = match value.number {
        high_half if ty == Type::F64 && high_half as u32 == 0 => Ok((high_half >> 32) as u32),
        number => within(at, number, either_sign(width)).map(|number| number as u32 & u32::MAX >> (32 - width)),
    };
    let inline = match (ty, &literal) {
        _ if value.known != Known::Constant => None,
        (Type::I16 | Type::U16, _) => Inline::integer(value.number),
        (Type::F64, &Ok(bits)) => {
            Inline::with_bits(value.number as u64, ty).or(Inline::with_bits(ty.literal_bits(bits), ty))
        }
        _ if ty.is_64_bit() => Inline::with_bits(value.number as u64, ty),
        (_, literal) => literal.as_ref().ok().and_then(|&bits| Inline::with_bits(bits.into(), ty)),
    };
    (inline, literal.map(Literal::Bits))
}

/// A float is rounded to the operand's type, or to f32 for an integer. A literal holds only the high half of a double.
fn float_constant(at: usize, value: f64, ty: Type) -> (Option<Inline>, Result<Literal<'static>>) {
    let (bits, ty) = match ty {
        _ if ty.is_64_bit() => (Some(value.to_bits()), ty),
        Type::F16 | Type::PkF16 | Type::K16 => (rounded::<F16>(value), ty),
        Type::BF16 | Type::PkBF16 => (rounded::<BFloat>(value), ty),
        _ => (rounded::<Single>(value), Type::F32),
    };
    let literal = match bits.filter(|_| value.is_finite()) {
        Some(bits) if ty == Type::F64 => Ok((bits >> 32) as u32),
        Some(bits) if !ty.is_64_bit() => Ok(bits as u32),
        _ => flaw(at, format!("this operand cannot hold {value:e}")),
    };
    (bits.and_then(|bits| Inline::with_bits(bits, ty)), literal.map(Literal::Bits))
}

/// `None` if the value is too large or too small.
fn rounded<Narrow: Float>(value: f64) -> Option<u64>
where
    Double: FloatConvert<Narrow>,
{
    let narrow = Double::from_bits(value.to_bits().into()).convert(&mut false);
    (!narrow.status.intersects(Status::OVERFLOW | Status::UNDERFLOW)).then(|| narrow.value.to_bits() as u64)
}
