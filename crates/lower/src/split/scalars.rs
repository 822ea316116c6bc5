//! Operations on scalars: from the source's types to registers, and from there to what the target has.

use smallvec::SmallVec;
use warpwave_ir::{Flags, Inst, Op, Result, Type, Types, Value};

use super::integers::at_least_word;
use super::{Splitter, Values};
use crate::parts::{is_fat, scalar_register};
use crate::{Action, is_register};

/// A scalar of any type, with its parts.
pub(super) struct Scalar {
    pub ty: Type,
    pub limbs: Values,
}

pub(super) type Scalars = SmallVec<[Scalar; 3]>;

/// Whether every target has the operation on whichever registers it may be given.
fn is_universal(op: Op) -> bool {
    matches!(op, Op::Trunc | Op::ZExt | Op::SExt | Op::PtrAdd | Op::AddrSpaceCast)
}

#[inline]
pub(super) fn is_scalar_register(types: &Types, ty: Type) -> bool {
    is_register(types, ty) && !ty.is_vector()
}

impl Splitter<'_> {
    /// An instruction whose result is no vector. Most are legal already, and are only copied.
    #[inline]
    pub(super) fn scalar_instruction(&mut self, inst: &Inst, operands: &[Value]) -> Result<Values> {
        if is_scalar_register(self.types, inst.ty)
            && !matches!(inst.op, Op::PtrToInt | Op::IntToPtr)
            && operands.iter().all(|&operand| is_scalar_register(self.types, self.old.ty(operand)))
        {
            let mut registers = Values::new();
            for &operand in operands {
                registers.push(self.first_part(operand)?);
            }
            let result = match self.action(inst, &registers) {
                Action::Legal => self.copy(*inst, &registers),
                action => self.substitute(*inst, &registers, action)?,
            };
            return Ok(Values::from_elem(result, 1));
        }
        let mut scalars = Scalars::new();
        for &operand in operands {
            let ty = self.old.ty(operand);
            if !ty.is_scalar() {
                return Err(self.unsupported(inst.op, inst.ty, ty));
            }
            scalars.push(Scalar { ty, limbs: self.parts(operand)? });
        }
        self.scalar(*inst, &scalars)
    }

    /// An operation whose result and operands are scalars of any type.
    pub(super) fn scalar(&mut self, inst: Inst, operands: &[Scalar]) -> Result<Values> {
        let (from, to) = (operands.first().map_or(Type::VOID, |first| first.ty), inst.ty);
        match inst.op {
            Op::Select => self.select_parts(inst.flags, operands[0].limbs[0], &operands[1].limbs, &operands[2].limbs),
            _ if is_fat(self.types, from) || is_fat(self.types, to) => self.fat_pointer_operation(inst, operands),
            Op::PtrToInt | Op::IntToPtr
                if [from, to].iter().any(|&ty| ty.is_pointer() && !is_register(self.types, ty)) =>
            {
                Ok(self.resize_integer(&operands[0].limbs, self.types.bits(from), self.types.bits(to), false))
            }
            op @ Op::ICmp(_) if from.is_pointer() && !is_register(self.types, from) => {
                let limbs: SmallVec<[Values; 3]> = operands.iter().map(|operand| operand.limbs.clone()).collect();
                self.integer(op, self.types.bits(from), Type::I64, &limbs)
            }
            Op::PtrToInt => {
                self.layout(from)?;
                let bits = self.recast(operands[0].limbs[0], self.int_type(from));
                Ok(self.resize_integer(&[bits], self.types.bits(from), to.width(), false))
            }
            Op::IntToPtr => {
                self.layout(to)?;
                let bits = self.resize_integer(&operands[0].limbs, from.width(), self.types.bits(to), false);
                Ok(Values::from_elem(self.recast(bits[0], to), 1))
            }
            _ if is_register(self.types, to) && operands.iter().all(|operand| is_register(self.types, operand.ty)) => {
                let registers: Values = operands.iter().map(|operand| operand.limbs[0]).collect();
                Ok(Values::from_elem(self.apply(inst, &registers)?, 1))
            }
            Op::Trunc | Op::ZExt | Op::SExt => {
                Ok(self.resize_integer(&operands[0].limbs, from.width(), to.width(), inst.op == Op::SExt))
            }
            op if from.is_int() && (to == from || matches!(op, Op::ICmp(_))) => {
                let limbs: SmallVec<[Values; 3]> = operands.iter().map(|operand| operand.limbs.clone()).collect();
                self.integer(op, from.width(), scalar_register(from), &limbs)
            }
            _ => self.mixed(inst, operands),
        }
    }

    /// An operation that has integers of odd widths beside other types, as conversions do.
    fn mixed(&mut self, inst: Inst, operands: &[Scalar]) -> Result<Values> {
        let fits = |ty: Type| ty == Type::VOID || ty.is_scalar() && ty.width() <= 64;
        if !fits(inst.ty) || !operands.iter().all(|operand| fits(operand.ty)) {
            return Err(self.unsupported(inst.op, inst.ty, operands.first().map_or(Type::VOID, |first| first.ty)));
        }
        let mut registers = Values::new();
        for Scalar { ty, limbs } in operands {
            let signed = inst.op != Op::UiToFp;
            registers.push(if ty.is_int() { self.extend_in_register(limbs[0], ty.width(), signed) } else { limbs[0] });
        }
        let result = self.apply(inst.with_type(scalar_register(inst.ty)), &registers)?;
        Ok(if inst.ty == Type::VOID { Values::new() } else { Values::from_elem(result, 1) })
    }

    #[inline]
    fn action(&self, inst: &Inst, operands: &[Value]) -> Action {
        if is_universal(inst.op) {
            return Action::Legal;
        }
        let operand = operands.first().map_or(Type::VOID, |&first| self.b.ty(first));
        self.target.action(inst.op, inst.ty, operand, inst.flags)
    }

    /// An operation on registers, in whatever way the target can do it.
    pub(super) fn apply(&mut self, inst: Inst, operands: &[Value]) -> Result<Value> {
        match self.action(&inst, operands) {
            Action::Legal => Ok(self.b.emit(inst, operands)),
            action => self.substitute(inst, operands, action),
        }
    }

    /// Applies an operation whose result has the type of its first operand.
    pub(super) fn apply_like(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        self.apply(Inst::new(op, self.b.ty(operands[0])), operands)
    }

    /// Builds an operation on registers that is not legal from others.
    fn substitute(&mut self, inst: Inst, operands: &[Value], action: Action) -> Result<Value> {
        let from = operands.first().map_or(Type::VOID, |&first| self.b.ty(first));
        let result = match inst.op {
            Op::Select => Some(self.select_bits(operands[0], operands[1], operands[2])),
            _ if from.is_int() && inst.ty.is_int() => self.substitute_integer(inst, operands, action)?,
            _ if action == Action::Widen && (from.is_float() || from.is_int()) => self.widen_float(inst, operands)?,
            _ => None,
        };
        result.ok_or_else(|| self.unsupported(inst.op, inst.ty, from))
    }

    /// Selects each part. The flags go to those that are floats.
    pub(super) fn select_parts(
        &mut self,
        flags: Flags,
        condition: Value,
        if_true: &[Value],
        if_false: &[Value],
    ) -> Result<Values> {
        let mut parts = Values::new();
        for (&if_true, &if_false) in if_true.iter().zip(if_false) {
            let ty = self.b.ty(if_true);
            let flags = if ty.element().is_float() { flags } else { Flags::empty() };
            parts.push(self.apply(Inst::new(Op::Select, ty).with_flags(flags), &[condition, if_true, if_false])?);
        }
        Ok(parts)
    }

    /// A select in a type that has none: by logic, or in a word or a limb.
    fn select_bits(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.b.ty(if_true);
        let [if_true, if_false] = [if_true, if_false].map(|arm| self.zero_if_undefined(arm));
        if ty == Type::I1 {
            let otherwise = self.b.not(condition);
            let (taken, not_taken) = (self.b.and(condition, if_true), self.b.and(otherwise, if_false));
            return self.b.or(taken, not_taken);
        }
        let bits = self.int_type(ty);
        let arms = [if_true, if_false].map(|arm| self.recast(arm, bits));
        let chosen = if ty == Type::I64 {
            let [if_true, if_false] = arms.map(|arm| self.halves(arm));
            let [low, high] = [0, 1].map(|half| self.b.select(condition, if_true[half], if_false[half]));
            self.join_halves(low, high)
        } else {
            let [if_true, if_false] = arms.map(|arm| self.b.resize(arm, at_least_word(bits), false));
            let chosen = self.b.select(condition, if_true, if_false);
            self.b.resize(chosen, bits, false)
        };
        self.recast(chosen, ty)
    }
}
