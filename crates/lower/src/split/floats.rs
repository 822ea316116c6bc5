//! Float operations that the target lacks at 16 bits, and conversions that it lacks between two register types.
//!
//! `float` has over twice the precision of either 16-bit type, so rounding twice is harmless for sums, products,
//! quotients and roots. Everything else that rounds is first *rounded to odd*: cut off, with the last bit set if
//! anything was lost. That bit keeps the second rounding from seeing a tie where there was none.

use warpwave_ir::{Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Result, Type, Value};

use super::{Splitter, Values};
use crate::Action;

const F32_PRECISION: u32 = 24;
const BF16_QUIET_BIT: u64 = 0x40;

/// Whether an operation only changes the sign bit, even of a NaN.
pub(super) fn is_sign_operation(op: Op) -> bool {
    matches!(op, Op::FNeg | Op::Intrinsic(Intrinsic::FAbs | Intrinsic::CopySign))
}

fn is_short(ty: Type) -> bool {
    matches!(ty, Type::F16 | Type::BF16)
}

impl Splitter<'_> {
    pub(super) fn substitute_float(&mut self, inst: Inst, operands: &[Value], action: Action) -> Result<Option<Value>> {
        let value = operands[0];
        Ok(Some(match (inst.op, self.b.ty(value), inst.ty) {
            (op, ..) if is_sign_operation(op) => self.change_sign(op, operands)?,
            (Op::FpExt, Type::BF16, Type::F32) => self.bfloat_to_float(value),
            (Op::FpTrunc, Type::F32, Type::BF16) => self.float_to_bfloat(value)?,
            (Op::FpExt, from, Type::F64) if is_short(from) => {
                let float = self.convert(value, Type::F32)?;
                self.convert(float, Type::F64)?
            }
            (Op::FpTrunc, Type::F64, to) if is_short(to) => {
                let float = self.double_to_odd_float(value)?;
                self.convert(float, to)?
            }
            (Op::FpExt | Op::FpTrunc, ..) => return Ok(None),
            (Op::SiToFp | Op::UiToFp, ..) => return self.int_to_float(inst, value),
            (Op::Intrinsic(Intrinsic::FMulAdd), ..) => {
                let product = self.apply(inst.with_op(Op::FMul), &operands[..2])?;
                self.apply(inst.with_op(Op::FAdd), &[product, operands[2]])?
            }
            // A subnormal number is normal in the wider type.
            (Op::Intrinsic(Intrinsic::IsFpClass), ..) => return Ok(None),
            _ if action != Action::Widen => return Ok(None),
            (Op::Intrinsic(Intrinsic::Fma), _, to) if is_short(to) => self.fused_multiply_add(to, operands)?,
            (op, _, Type::I1 | Type::I16) if !matches!(op, Op::FCmp(_)) => {
                self.in_wider_integer(Type::I32, inst, operands)?
            }
            (_, from, _) if is_short(from) => self.in_float(inst, operands)?,
            (_, _, Type::I32) => self.in_wider_integer(Type::I64, inst, operands)?,
            _ => return Ok(None),
        }))
    }

    fn convert(&mut self, value: Value, to: Type) -> Result<Value> {
        let op = if to.width() < self.b.ty(value).width() { Op::FpTrunc } else { Op::FpExt };
        self.apply(Inst::new(op, to), &[value])
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Result<Value> {
        self.apply(Inst::new(Op::FCmp(predicate), Type::I1), &[left, right])
    }

    fn in_float(&mut self, inst: Inst, operands: &[Value]) -> Result<Value> {
        let mut widened = Values::new();
        for &operand in operands {
            widened.push(if is_short(self.b.ty(operand)) { self.convert(operand, Type::F32)? } else { operand });
        }
        if !is_short(inst.ty) {
            return self.apply(inst, &widened);
        }
        let result = self.apply(inst.with_type(Type::F32), &widened)?;
        self.convert(result, inst.ty)
    }

    fn in_wider_integer(&mut self, wider: Type, inst: Inst, operands: &[Value]) -> Result<Value> {
        let result = self.apply_in(wider, inst, operands)?;
        Ok(self.b.cast(Op::Trunc, result, inst.ty))
    }

    /// Works on the bits of a scalar or of a pair.
    fn change_sign(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        let ty = self.b.ty(operands[0]);
        let bits = self.int_type(ty);
        let signs = (1..=ty.lanes()).fold(0, |signs, lane| signs | 1 << (lane * ty.width() - 1));
        let [signs, rest] = [signs, !signs].map(|mask| self.b.constant(bits, mask));
        let value = self.recast(operands[0], bits);
        let mut result = if op == Op::FNeg {
            self.apply_like(Op::Xor, &[value, signs])?
        } else {
            self.apply_like(Op::And, &[value, rest])?
        };
        if let Some(&model) = operands.get(1) {
            let model = self.recast(model, bits);
            let sign = self.apply_like(Op::And, &[model, signs])?;
            result = self.apply_like(Op::Or, &[result, sign])?;
        }
        Ok(self.recast(result, ty))
    }

    fn bfloat_to_float(&mut self, value: Value) -> Value {
        let bits = self.recast(value, Type::I16);
        let bits = self.b.cast(Op::ZExt, bits, Type::I32);
        let bits = self.shift_by(Op::Shl, bits, 16);
        self.recast(bits, Type::F32)
    }

    /// Rounds to nearest even by adding just under half a unit, or half a unit if the last kept bit is odd.
    fn float_to_bfloat(&mut self, value: Value) -> Result<Value> {
        let bits = self.recast(value, Type::I32);
        let kept = self.shift_by(Op::LShr, bits, 16);
        let odd = self.b.binary_constant(Op::And, kept, 1);
        let bias = self.b.binary_constant(Op::Add, odd, 0x7FFF);
        let biased = self.b.add(bits, bias);
        let rounded = self.shift_by(Op::LShr, biased, 16);
        let is_nan = self.compare_floats(FloatPredicate::Uno, value, value)?;
        let quiet = self.b.binary_constant(Op::Or, kept, BF16_QUIET_BIT);
        let result = self.b.select(is_nan, quiet, rounded);
        let result = self.b.cast(Op::Trunc, result, Type::I16);
        Ok(self.recast(result, Type::BF16))
    }

    fn double_to_odd_float(&mut self, value: Value) -> Result<Value> {
        let nearest = self.convert(value, Type::F32)?;
        let back = self.convert(nearest, Type::F64)?;
        let inexact = self.compare_floats(FloatPredicate::One, back, value)?;
        let [rounded, exact] = [back, value].map(|value| self.apply_like(Op::Intrinsic(Intrinsic::FAbs), &[value]));
        let overshot = self.compare_floats(FloatPredicate::Ogt, rounded?, exact?)?;
        Ok(self.round_to_odd(nearest, inexact, overshot))
    }

    /// Turns a result that was rounded to nearest into one rounded to odd.
    fn round_to_odd(&mut self, nearest: Value, inexact: Value, overshot: Value) -> Value {
        let ty = self.b.ty(nearest);
        let bits = self.recast(nearest, self.int_type(ty));
        let excess = self.b.cast(Op::ZExt, overshot, self.int_type(ty));
        let cut = self.b.sub(bits, excess);
        let odd = self.b.binary_constant(Op::Or, cut, 1);
        let result = self.b.select(inexact, odd, bits);
        self.recast(result, ty)
    }

    /// In `double` the product is exact, and Knuth's two-sum gives what the addition loses.
    fn fused_multiply_add(&mut self, ty: Type, operands: &[Value]) -> Result<Value> {
        let wide = operands.iter().map(|&operand| self.convert(operand, Type::F64)).collect::<Result<Values>>()?;
        let (product, addend) = (self.b.fmul(wide[0], wide[1]), wide[2]);
        let sum = self.b.fadd(product, addend);
        let from_addend = self.b.fsub(sum, product);
        let from_product = self.b.fsub(sum, from_addend);
        let losses = [self.b.fsub(product, from_product), self.b.fsub(addend, from_addend)];
        let (lost, zero) = (self.b.fadd(losses[0], losses[1]), self.b.constant(Type::F64, 0));
        let inexact = self.compare_floats(FloatPredicate::One, lost, zero)?;
        let [sum_bits, lost_bits] = [sum, lost].map(|value| self.recast(value, Type::I64));
        let signs = self.b.xor(sum_bits, lost_bits);
        let overshot = self.b.icmp_constant(IntPredicate::Slt, signs, 0);
        let odd = self.round_to_odd(sum, inexact, overshot);
        self.convert(odd, ty)
    }

    fn int_to_float(&mut self, inst: Inst, mut value: Value) -> Result<Option<Value>> {
        let (from, signed) = (self.b.ty(value), inst.op == Op::SiToFp);
        let inst = inst.with_flags(Flags::empty());
        let is_legal_from = |from| self.target.action(inst.op, inst.ty, from, inst.flags) == Action::Legal;
        if is_short(inst.ty) && (from.width() >= 32 || !is_legal_from(Type::I32)) {
            // Whatever `float` cannot hold exactly is infinite as a `half`.
            if inst.ty == Type::BF16 && from.width() > F32_PRECISION {
                value = self.round_integer_to_odd(value, signed)?;
            }
            let float = self.apply(inst.with_type(Type::F32), &[value])?;
            return self.convert(float, inst.ty).map(Some);
        }
        let wider = match from {
            Type::I64 => return Ok(None),
            Type::I32 => Type::I64,
            _ => Type::I32,
        };
        let value = self.b.resize(value, wider, signed);
        self.apply(inst, &[value]).map(Some)
    }

    /// Rounds to as many significant bits as `float` holds.
    fn round_integer_to_odd(&mut self, value: Value, signed: bool) -> Result<Value> {
        let sign = self.limb_above(value, signed);
        let magnitude = self.b.xor(value, sign);
        let nonzero = self.b.binary_constant(Op::Or, magnitude, 1);
        let zero_is_poison = self.b.boolean(true);
        let leading = self.apply_like(Op::Intrinsic(Intrinsic::Ctlz), &[nonzero, zero_is_poison])?;
        let ones = self.b.constant_like(value, u64::MAX >> (64 - self.b.ty(value).width() + F32_PRECISION));
        let dropped = self.b.lshr(ones, leading);
        let lost = self.b.and(value, dropped);
        // This carries into the last kept bit exactly if something is lost.
        let sticky = self.b.add(lost, dropped);
        let (marked, kept) = (self.b.or(value, sticky), self.b.not(dropped));
        Ok(self.b.and(marked, kept))
    }
}
