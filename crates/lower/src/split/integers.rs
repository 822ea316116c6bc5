//! Integers that do not fill their registers. The spare bits are unspecified, so an operation first extends the operands
//! whose spare bits it would see, then works on the full registers, and then corrects its result.

use smallvec::{SmallVec, smallvec};
use warpwave_ir::{Inst, IntPredicate, Intrinsic, Op, Result, Type, Value};

use super::{Splitter, Values};
use crate::Action;
use crate::parts::scalar_register;

/// What an operation needs in the spare bits of an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fill {
    Anything,
    Zeros,
    Sign,
    /// The operand is an `i1` option, and stays as it is.
    Option,
}

/// `None` for an operation that cannot be done in wider registers.
fn fills(op: Op) -> Option<[Fill; 2]> {
    use Fill::*;
    use Intrinsic::*;
    Some(match op {
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Intrinsic(ByteSwap | BitReverse) => {
            [Anything; 2]
        }
        Op::Shl => [Anything, Zeros],
        Op::AShr => [Sign, Zeros],
        Op::ICmp(predicate) if predicate.is_signed() => [Sign; 2],
        Op::SDiv | Op::SRem | Op::Intrinsic(SMin | SMax) => [Sign; 2],
        Op::ICmp(_) | Op::LShr | Op::UDiv | Op::URem | Op::Intrinsic(UMin | UMax | Ctpop) => [Zeros; 2],
        Op::Intrinsic(Abs) => [Sign, Option],
        Op::Intrinsic(Ctlz) => [Zeros, Option],
        Op::Intrinsic(Cttz) => [Anything, Option],
        _ => return None,
    })
}

/// The integer register that `Widen` leads to, if there is one.
pub(super) fn wider(ty: Type) -> Option<Type> {
    (ty != Type::I64).then_some(if ty == Type::I32 { Type::I64 } else { Type::I32 })
}

/// An integer register type, or `i32` if it is narrower.
pub(super) fn at_least_word(ty: Type) -> Type {
    if ty == Type::I64 { ty } else { Type::I32 }
}

impl Splitter<'_> {
    /// An operation on integers of `width` bits, computed in limbs of type `register`. The operands are in such limbs
    /// already, or else each fills one narrower register.
    pub(super) fn integer(&mut self, op: Op, width: u32, register: Type, operands: &[Values]) -> Result<Values> {
        let fills = match (op, fills(op)) {
            (_, Some(fills)) => fills,
            (Op::Intrinsic(kind @ (Intrinsic::SMulHigh | Intrinsic::UMulHigh)), _) => {
                return self.multiply_high(width, register, operands, kind == Intrinsic::SMulHigh);
            }
            _ => return Err(self.unsupported(op, Type::int(width), Type::VOID)),
        };
        let top = operands[0].len() - 1;
        let top_width = width - top as u32 * register.width();
        let spare = register.width() - top_width;
        let mut operands: SmallVec<[Values; 2]> = operands.into();
        for (limbs, fill) in operands.iter_mut().zip(fills).filter(|(_, fill)| *fill != Fill::Option) {
            if self.b.ty(limbs[top]) != register {
                limbs[top] = self.b.resize(limbs[top], register, fill == Fill::Sign);
            } else if fill != Fill::Anything {
                limbs[top] = self.extend_in_register(limbs[top], top_width, fill == Fill::Sign);
            }
        }
        if spare > 0 && op == Op::Intrinsic(Intrinsic::Cttz) {
            operands[0][top] = self.b.binary_constant(Op::Or, operands[0][top], 1 << top_width);
        }
        let mut result = self.in_full_registers(op, &operands)?;
        match op {
            _ if spare == 0 => {}
            Op::Intrinsic(Intrinsic::Ctlz) => result[0] = self.b.binary_constant(Op::Sub, result[0], spare.into()),
            Op::Intrinsic(Intrinsic::ByteSwap | Intrinsic::BitReverse) => {
                let amount = self.b.constant(register, spare.into());
                result = self.in_full_registers(Op::LShr, &[result, smallvec![amount]])?;
            }
            _ => {}
        }
        Ok(result)
    }

    fn in_full_registers(&mut self, op: Op, operands: &[Values]) -> Result<Values> {
        if operands[0].len() > 1 {
            return self.on_limbs(op, operands);
        }
        let registers: Values = operands.iter().map(|limbs| limbs[0]).collect();
        let ty = if matches!(op, Op::ICmp(_)) { Type::I1 } else { self.b.ty(registers[0]) };
        Ok(smallvec![self.apply(Inst::new(op, ty), &registers)?])
    }

    /// The upper half of a product, computed at twice the width.
    fn multiply_high(&mut self, width: u32, register: Type, operands: &[Values], signed: bool) -> Result<Values> {
        let count = operands[0].len();
        let register = if count == 1 && width > 16 { Type::I64 } else { register };
        let factors = [0, 1].map(|index| self.extend_limbs(&operands[index], width, register, 2 * width, signed));
        let product = self.in_full_registers(Op::Mul, &factors)?;
        let half = self.b.constant(register, width.into());
        let result = self.in_full_registers(Op::LShr, &[product, smallvec![half]])?;
        Ok(result[..count].iter().map(|&limb| self.b.resize(limb, self.b.ty(operands[0][0]), false)).collect())
    }

    /// An integer operation on registers that the target wants widened or halved.
    pub(super) fn substitute_integer(
        &mut self,
        inst: Inst,
        operands: &[Value],
        action: Action,
    ) -> Result<Option<Value>> {
        let ty = self.b.ty(operands[0]);
        if ty == Type::I1
            && let Some(result) = self.on_booleans(inst.op, operands)
        {
            return Ok(Some(result));
        }
        let (register, limbs): (_, SmallVec<[Values; 3]>) = match action {
            _ if inst.ty != ty && !matches!(inst.op, Op::ICmp(_)) => return Ok(None),
            Action::Widen if let Some(wider) = wider(ty) => {
                (wider, operands.iter().map(|&operand| smallvec![operand]).collect())
            }
            Action::Split if ty == Type::I64 => {
                let halve = |&operand| {
                    if self.b.ty(operand) == ty { self.halves(operand)[..].into() } else { smallvec![operand] }
                };
                (Type::I32, operands.iter().map(halve).collect())
            }
            _ => return Ok(None),
        };
        Ok(Some(match self.integer(inst.op, ty.width(), register, &limbs)?[..] {
            [low, high] => self.join_halves(low, high),
            ref result => self.b.resize(result[0], inst.ty, false),
        }))
    }

    /// Arithmetic on `i1` as logic. As a signed number, true is -1.
    fn on_booleans(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        use IntPredicate::*;
        use Intrinsic::*;
        let (logic, negated) = match op {
            // Only a shift by 0 and a division by 1 are defined.
            Op::Shl | Op::LShr | Op::AShr | Op::UDiv | Op::SDiv => return Some(operands[0]),
            Op::Intrinsic(Abs | Ctpop | BitReverse) => return Some(operands[0]),
            Op::URem | Op::SRem => return Some(self.b.boolean(false)),
            Op::Intrinsic(Ctlz | Cttz) => return Some(self.b.not(operands[0])),
            Op::Add | Op::Sub | Op::Xor | Op::ICmp(Ne) => (Op::Xor, None),
            Op::Mul | Op::And | Op::Intrinsic(UMin | SMax) => (Op::And, None),
            Op::Or | Op::Intrinsic(UMax | SMin) => (Op::Or, None),
            Op::ICmp(Eq) => (Op::Xor, Some(1)),
            Op::ICmp(Ugt | Slt) => (Op::And, Some(1)),
            Op::ICmp(Ult | Sgt) => (Op::And, Some(0)),
            Op::ICmp(Uge | Sle) => (Op::Or, Some(1)),
            Op::ICmp(Ule | Sge) => (Op::Or, Some(0)),
            _ => return None,
        };
        let mut operands = [operands[0], operands[1]];
        if let Some(index) = negated {
            operands[index] = self.b.not(operands[index]);
        }
        Some(self.b.binary(logic, operands[0], operands[1]))
    }

    /// Truncates or extends an integer from one width to another.
    pub(super) fn resize_integer(&mut self, limbs: &[Value], from: u32, to: u32, signed: bool) -> Values {
        let register = scalar_register(Type::int(to));
        if to > from {
            return self.extend_limbs(limbs, from, register, to, signed);
        }
        limbs[..to.div_ceil(64) as usize].iter().map(|&limb| self.b.resize(limb, register, false)).collect()
    }

    fn extend_limbs(&mut self, limbs: &[Value], from: u32, register: Type, to: u32, signed: bool) -> Values {
        let (mut limbs, top) = (Values::from_slice(limbs), limbs.len() - 1);
        limbs[top] = self.extend_in_register(limbs[top], from - top as u32 * register.width(), signed);
        limbs[top] = self.b.resize(limbs[top], register, signed);
        let count = to.div_ceil(register.width()) as usize;
        if count > limbs.len() {
            let fill = self.limb_above(limbs[top], signed);
            limbs.resize(count, fill);
        }
        limbs
    }

    /// Fills a register above its lowest `width` bits with zeros or with their sign.
    pub(super) fn extend_in_register(&mut self, value: Value, width: u32, signed: bool) -> Value {
        let spare = self.b.ty(value).width() - width;
        if spare == 0 {
            return value;
        }
        let value = self.zero_if_undefined(value);
        if !signed {
            return self.b.binary_constant(Op::And, value, (1 << width) - 1);
        }
        let raised = self.shift_by(Op::Shl, value, spare);
        self.shift_by(Op::AShr, raised, spare)
    }

    pub(super) fn shift_by(&mut self, op: Op, value: Value, amount: u32) -> Value {
        if amount == 0 { value } else { self.b.binary_constant(op, value, amount.into()) }
    }

    pub(super) fn test_bit(&mut self, value: Value, bit: u32) -> Value {
        let masked = self.b.binary_constant(Op::And, value, 1 << bit);
        self.b.icmp_constant(IntPredicate::Ne, masked, 0)
    }

    /// The words of an `i64`, the lower first.
    pub(super) fn halves(&mut self, value: Value) -> [Value; 2] {
        [value, self.shift_by(Op::LShr, value, 32)].map(|half| self.b.cast(Op::Trunc, half, Type::I32))
    }

    pub(super) fn join_halves(&mut self, low: Value, high: Value) -> Value {
        let [low, high] = [low, high].map(|half| self.b.cast(Op::ZExt, half, Type::I64));
        let high = self.shift_by(Op::Shl, high, 32);
        self.b.or(low, high)
    }
}
