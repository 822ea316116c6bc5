//! Source modifiers: the negations, magnitudes and choices of a half that an instruction does for nothing.

use warpwave_amd_isa::{Encoding, Opcode, Options, Sdwa, Select};
use warpwave_amd_mir::{Inst, Operand};
use warpwave_ir::{Intrinsic, Op, Result, Type, Value};

use crate::select::Selector;
use crate::select::integer::Field;

/// How many operations one source looks through.
const MAX_DEPTH: usize = 6;

/// The arrays have an entry for each half of a packed result. Other instructions read only the first.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Source {
    pub operand: Operand,
    pub abs: bool,
    pub neg: [bool; 2],
    /// Whether the operand's high half is read.
    pub high: [bool; 2],
}

impl Source {
    pub fn plain(operand: Operand) -> Self {
        Self { operand, high: [false, true], ..Self::default() }
    }

    /// The low half of a 64-bit constant must be zero.
    pub fn constant(bits: u64, ty: Type) -> Self {
        Self::plain(match ty {
            Type::F64 => Operand::HighHalf((bits >> 32) as u32),
            _ if ty.is_vector() => Operand::Constant(bits as u32 * 0x1_0001),
            _ => Operand::Constant(bits as u32),
        })
    }

    pub fn negated_if(self, negates: bool) -> Self {
        Self { neg: self.neg.map(|neg| neg ^ negates), ..self }
    }

    pub fn has_sign_modifier(self) -> bool {
        self.abs || self.neg[0]
    }

    pub fn is_constant(self) -> bool {
        matches!(self.operand, Operand::Constant(_) | Operand::HighHalf(_))
    }

    /// A scalar constant takes its modifiers into its bits, which keeps the short encodings open.
    pub fn folded(self, ty: Type) -> Self {
        let apply =
            |bits: u32, sign: u32| (if self.abs { bits & !sign } else { bits }) ^ if self.neg[0] { sign } else { 0 };
        Self::plain(match (self.operand, ty) {
            (Operand::Constant(bits), Type::F32) => Operand::Constant(apply(bits, 1 << 31)),
            (Operand::HighHalf(bits), Type::F64) => Operand::HighHalf(apply(bits, 1 << 31)),
            (Operand::Constant(bits), Type::F16 | Type::BF16) => {
                Operand::Constant(apply(if self.high[0] { bits >> 16 } else { bits & 0xffff }, 1 << 15))
            }
            _ => return self,
        })
    }
}

impl Selector<'_> {
    /// A value as a source with all the modifiers that its type allows.
    pub(super) fn source(&mut self, value: Value) -> Result<Source> {
        let ty = self.function.ty(value);
        if ty.is_vector() { self.pair_source(value) } else { Ok(self.scalar_source(value, true)?.folded(ty)) }
    }

    /// A 16-bit value as either half of a word, with no other modifier.
    pub(super) fn half_source(&mut self, value: Value) -> Result<Source> {
        Ok(self.scalar_source(value, false)?.folded(Type::F16))
    }

    /// What is left of a value without the operations on its sign, and whether they negate it and take its magnitude.
    pub(super) fn unsigned(&self, mut value: Value) -> (Value, bool, bool) {
        let (mut neg, mut abs) = (false, false);
        for _ in 0..MAX_DEPTH {
            match self.function.op(value) {
                Op::FNeg => neg ^= !abs,
                Op::Intrinsic(Intrinsic::FAbs) => abs = true,
                _ => break,
            }
            value = self.function.operand(value, 0);
        }
        (value, neg, abs)
    }

    fn scalar_source(&mut self, value: Value, takes_signs: bool) -> Result<Source> {
        let function = self.function;
        let unsigned = |this: &Self, value| if takes_signs { this.unsigned(value) } else { (value, false, false) };
        let (value, mut neg, mut abs) = unsigned(self, value);
        let (operand, high) = match (function.op(value), function.operands(value)) {
            (Op::ExtractElement, &[pair, lane]) => {
                let (pair, pair_neg, pair_abs) = unsigned(self, pair);
                (neg, abs) = (neg ^ (pair_neg && !abs), abs | pair_abs);
                (self.word(pair)?, function.const_bits(lane) == Some(1))
            }
            _ => {
                let operand = self.operand(value)?;
                match self.field_of(operand).filter(|_| function.ty(value).width() == 16) {
                    Some(Field { word, offset: offset @ (0 | 16), width: 16, .. }) => (word, offset == 16),
                    _ => (operand, false),
                }
            }
        };
        Ok(Source { operand, abs, neg: [neg; 2], high: [high, true] })
    }

    fn pair_source(&mut self, value: Value) -> Result<Source> {
        let (value, neg) = match self.unsigned(value) {
            (inner, neg, false) => (inner, neg),
            _ => (value, false),
        };
        if let (Op::BuildVector, &[low, high]) = (self.function.op(value), self.function.operands(value)) {
            let (low, high) = match (self.source(low)?, self.source(high)?) {
                (Source { operand: Operand::Undef, .. }, only) | (only, Source { operand: Operand::Undef, .. }) => {
                    (only, only)
                }
                both => both,
            };
            if low.operand == high.operand && !low.abs && !high.abs && !low.is_constant() {
                let source = Source { neg: [low.neg[0], high.neg[0]], high: [low.high[0], high.high[0]], ..low };
                return Ok(source.negated_if(neg));
            }
        }
        Ok(Source::plain(self.word(value)?).negated_if(neg))
    }

    /// An instruction with its sources' modifiers, in an encoding that has them.
    pub(super) fn build(&mut self, opcode: Opcode, sources: &[Source]) -> Inst {
        let mut inst = Inst::machine(opcode, &[], &[]);
        let (mut op_sel_hi, mut neg_hi) = (0, 0);
        for (index, source) in sources.iter().enumerate() {
            inst.src[index] = source.operand;
            inst.modifiers.abs |= u8::from(source.abs) << index;
            inst.modifiers.neg |= u8::from(source.neg[0]) << index;
            inst.modifiers.op_sel |= u8::from(source.high[0]) << index;
            neg_hi |= u8::from(source.neg[1]) << index;
            op_sel_hi |= u8::from(source.high[1]) << index;
        }
        let options = self.options_of(opcode);
        if options.contains(Options::PACKED) {
            (inst.modifiers.op_sel_hi, inst.modifiers.neg_hi) = (op_sel_hi, neg_hi);
        } else if options.contains(Options::MIX) {
            inst.modifiers.op_sel_hi = op_sel_hi;
        } else if inst.modifiers.op_sel != 0 && !options.contains(Options::OP_SEL) {
            self.read_high_halves(&mut inst, opcode);
        }
        inst
    }

    pub(in crate::select) fn options_of(&self, opcode: Opcode) -> Options {
        opcode.row().placement(self.target.isa.processor).map_or(Options::empty(), |placement| placement.options)
    }

    /// Does without `op_sel`.
    fn read_high_halves(&mut self, inst: &mut Inst, opcode: Opcode) {
        let high = std::mem::take(&mut inst.modifiers.op_sel);
        let src = [1, 2].map(|bit| if high & bit != 0 { Select::Word1 } else { Select::Dword });
        let sdwa = Encoding::Sdwa(Sdwa { src, ..Sdwa::default() });
        if self.target.isa.has_encoding(opcode, sdwa) {
            inst.encoding = sdwa;
            return;
        }
        for (_, source) in inst.src.iter_mut().enumerate().filter(|(index, _)| high >> index & 1 != 0) {
            *source = self.high_to_low(*source);
        }
    }
}
