//! Conversions that one instruction does, with the extraction of their operand from a word.

use warpwave_amd_isa::{Encoding, Opcode, Sdwa, Select};
use warpwave_amd_mir::{Inst, Operand};
use warpwave_ir::{Op, Result, Type, Value};

use super::opcodes::conversion;
use crate::select::Selector;

const FROM_BYTE: [Opcode; 4] =
    [Opcode::v_cvt_f32_ubyte0, Opcode::v_cvt_f32_ubyte1, Opcode::v_cvt_f32_ubyte2, Opcode::v_cvt_f32_ubyte3];

/// An `i32` that is an aligned byte or half of a word, extended.
#[derive(Clone, Copy)]
struct Field {
    whole: Value,
    offset: u32,
    bits: u32,
    signed: bool,
}

impl Selector<'_> {
    pub(super) fn plan_conversion(&mut self, value: Value, signed: bool) -> Result<Option<Inst>> {
        let operand = self.function.operand(value, 0);
        let (from, to) = (self.function.ty(operand), self.function.ty(value));
        let special = match (from, to) {
            (Type::I32, Type::F32) => self.plan_from_field(operand, signed)?,
            (Type::F32, Type::F16) if self.is_foldable(operand) => self.plan_narrowed(operand)?,
            _ => None,
        };
        if special.is_some() { Ok(special) } else { self.plan_with(conversion(from, to, signed), &[operand]) }
    }

    /// Computes a `float` and rounds it to `half` in one instruction.
    fn plan_narrowed(&mut self, single: Value) -> Result<Option<Inst>> {
        if let op @ (Op::SiToFp | Op::UiToFp) = self.function.op(single) {
            let integer = self.function.operand(single, 0);
            let signed = match self.field(integer) {
                Some(Field { signed: true, .. }) if op == Op::SiToFp => true,
                _ if self.known_bits(integer).max <= 0xffff => false,
                _ => return Ok(None),
            };
            return self.plan_with(conversion(Type::I16, Type::F16, signed), &[integer]);
        }
        // A sum of `float`s would need a register for its factor of one.
        let gains = |formula: &super::arithmetic::Formula| {
            formula.multiplier.is_some() || formula.terms().any(|(term, _)| self.extended_half(term).is_some())
        };
        match self.formula(single).filter(gains) {
            Some(formula) if self.has(Opcode::v_fma_mixlo_f16) => {
                Ok(Some(Inst { tied: Operand::Undef, ..self.plan_mixed(Opcode::v_fma_mixlo_f16, formula)? }))
            }
            _ => Ok(None),
        }
    }

    fn plan_from_field(&mut self, integer: Value, signed: bool) -> Result<Option<Inst>> {
        let Some(field) = self.field(integer).filter(|field| signed || !field.signed) else { return Ok(None) };
        let (word, byte) = (self.words(field.whole)?[field.offset as usize / 32], field.offset as usize / 8 % 4);
        if field.bits == 8 && !field.signed {
            return Ok(Some(Inst::machine(FROM_BYTE[byte], &[], &[word])));
        }
        let select = Select::NAMES[if field.bits == 8 { byte } else { 4 + byte / 2 }].0;
        let encoding = Encoding::Sdwa(Sdwa { src: [select, Select::Dword], ..Sdwa::default() });
        let mut inst = Inst { encoding, ..Inst::machine(Opcode::v_cvt_f32_i32, &[], &[word]) };
        inst.modifiers.sext = field.signed.into();
        Ok((self.out.is_vector(word) && self.target.isa.has_encoding(Opcode::v_cvt_f32_i32, encoding)).then_some(inst))
    }

    fn field(&self, value: Value) -> Option<Field> {
        let function = self.function;
        let with_constant = |value: Value| match *function.operands(value) {
            [left, right] if function.op(value).is_int_binary() => {
                Some((function.op(value), left, u32::try_from(function.const_bits(right)?).ok()?))
            }
            _ => None,
        };
        let (mut whole, mut offset, bits, signed) = match (function.op(value), with_constant(value)) {
            _ if function.ty(value) != Type::I32 => return None,
            (op @ (Op::ZExt | Op::SExt), _) => {
                let narrow = function.operand(value, 0);
                (narrow, 0, function.ty(narrow).width(), op == Op::SExt)
            }
            (_, Some((Op::And, whole, mask @ (0xff | 0xffff)))) => (whole, 0, mask.count_ones(), false),
            (_, Some((op @ (Op::LShr | Op::AShr), shifted, right @ (16 | 24)))) => match with_constant(shifted) {
                Some((Op::Shl, whole, left)) if left <= right => (whole, right - left, 32 - right, op == Op::AShr),
                _ => (shifted, right, 32 - right, op == Op::AShr),
            },
            _ => return None,
        };
        if !matches!(bits, 8 | 16) || offset % bits != 0 {
            return None;
        }
        for _ in 0..3 {
            let (inner, shift) = match (function.op(whole), with_constant(whole)) {
                (Op::Trunc | Op::ZExt | Op::SExt, _) => (function.operand(whole, 0), 0),
                (_, Some((Op::LShr | Op::AShr, inner, shift @ ..64))) => (inner, shift),
                _ => break,
            };
            if shift % bits != 0 || offset + shift + bits > function.ty(inner).width() {
                break;
            }
            (whole, offset) = (inner, offset + shift);
        }
        Some(Field { whole, offset, bits, signed })
    }
}
