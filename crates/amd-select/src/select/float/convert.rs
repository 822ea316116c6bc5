//! Conversions that one instruction does, with the extraction of their operand from a word.

use warpwave_amd_isa::{Encoding, Opcode, Sdwa, Select};
use warpwave_amd_mir::{Inst, Operand};
use warpwave_ir::{Op, Result, Type, Value};

use super::arithmetic::Formula;
use super::opcodes::conversion;
use super::source::Source;
use crate::select::Selector;
use crate::select::integer::{Field, sdwa_select};

const FROM_BYTE: [Opcode; 4] =
    [Opcode::v_cvt_f32_ubyte0, Opcode::v_cvt_f32_ubyte1, Opcode::v_cvt_f32_ubyte2, Opcode::v_cvt_f32_ubyte3];

impl Selector<'_> {
    pub(super) fn plan_conversion(&mut self, value: Value, signed: bool) -> Result<Option<Inst>> {
        let operand = self.function.operand(value, 0);
        let (from, to) = (self.function.ty(operand), self.function.ty(value));
        let special = match (from, to) {
            (Type::I32, Type::F32) => self.plan_from_field(operand, signed)?,
            (Type::F32, Type::BF16) => self.plan_with(Some(Opcode::v_cvt_pk_bf16_f32), &[operand; 2])?,
            (Type::F32, Type::F16) if self.is_foldable(operand) => self.plan_narrowed(operand)?,
            _ => None,
        };
        if special.is_some() { Ok(special) } else { self.plan_with(conversion(from, to, signed), &[operand]) }
    }

    /// Rounds two `float`s to a pair in one instruction.
    pub(super) fn plan_narrowed_pair(&mut self, lanes: [Value; 2]) -> Result<Option<Inst>> {
        let function = self.function;
        let opcode =
            if function.ty(lanes[0]) == Type::BF16 { Opcode::v_cvt_pk_bf16_f32 } else { Opcode::v_cvt_pk_f16_f32 };
        let is_narrowed =
            |lane| function.op(lane) == Op::FpTrunc && function.ty(function.operand(lane, 0)) == Type::F32;
        if !self.has(opcode) || !lanes.into_iter().all(|lane| is_narrowed(lane) && self.is_foldable(lane)) {
            return Ok(None);
        }
        self.plan_with(Some(opcode), &lanes.map(|lane| function.operand(lane, 0)))
    }

    /// Computes a `float` and rounds it to `half` in one instruction.
    fn plan_narrowed(&mut self, single: Value) -> Result<Option<Inst>> {
        if let op @ (Op::SiToFp | Op::UiToFp) = self.function.op(single) {
            return self.plan_from_short(self.function.operand(single, 0), op == Op::SiToFp);
        }
        // A sum of `float`s would need a register for its factor of one.
        let gains = |formula: &Formula| {
            formula.multiplier.is_some() || formula.terms().any(|(term, _)| self.extended_half(term).is_some())
        };
        match self.formula(single).filter(gains) {
            Some(formula) if self.has(Opcode::v_fma_mixlo_f16) => {
                Ok(Some(Inst { tied: Operand::Undef, ..self.plan_mixed(Opcode::v_fma_mixlo_f16, formula)? }))
            }
            _ => Ok(None),
        }
    }

    /// An `i32` to `half`, if it fits in 16 bits.
    fn plan_from_short(&mut self, integer: Value, signed: bool) -> Result<Option<Inst>> {
        let word = self.word(integer)?;
        let (word, signed) = match self.field_of(word) {
            Some(Field { word, offset: 0, width: 16, signed: extends }) if signed || !extends => (word, extends),
            Some(Field { width: ..=16, signed: true, .. }) if signed => (word, true),
            _ if self.known_bits(integer).max <= 0xffff => (word, false),
            _ => return Ok(None),
        };
        Ok(conversion(Type::I16, Type::F16, signed).map(|opcode| self.build(opcode, &[Source::plain(word)])))
    }

    /// An `i32` that is a byte or a half of a word to `float`.
    fn plan_from_field(&mut self, integer: Value, signed: bool) -> Result<Option<Inst>> {
        let word = self.word(integer)?;
        let field = self.field_of(word).filter(|field| signed || !field.signed);
        let Some((field, select)) = field.and_then(|field| Some((field, sdwa_select(field)?))) else { return Ok(None) };
        if field.width == 8 && !field.signed {
            return Ok(Some(Inst::machine(FROM_BYTE[usize::from(field.offset / 8)], &[], &[field.word])));
        }
        let encoding = Encoding::Sdwa(Sdwa { src: [select, Select::Dword], ..Sdwa::default() });
        let mut inst = Inst { encoding, ..Inst::machine(Opcode::v_cvt_f32_i32, &[], &[field.word]) };
        inst.modifiers.sext = field.signed.into();
        Ok(self.target.isa.has_encoding(Opcode::v_cvt_f32_i32, encoding).then_some(inst))
    }
}
