//! Conversions, and arithmetic in the narrowest type that gives the same result.
//!
//! On a GPU, 64 bits cost twice as much as 32 or more, and fewer than 32 cost no less. So 64-bit operations shrink
//! wherever they can, and the others only to be rid of their extensions.

use warpwave_ir::{Flags, Inst, Op, Type, Value};

use super::range::{Range, has_range};
use super::rules::Combiner;

/// How many levels of an expression are searched for extensions.
const MAX_DEPTH: u32 = 4;

impl Combiner<'_, '_> {
    /// What `value` extends.
    #[inline]
    pub(super) fn as_extension(&self, value: Value) -> Option<Value> {
        matches!(self.function.op(value), Op::ZExt | Op::SExt).then(|| self.function.operand(value, 0))
    }

    /// The condition that `value` is this extension of.
    pub(super) fn as_boolean(&self, value: Value, extension: Op) -> Option<Value> {
        self.as_op(value, extension).map(|[narrow]| narrow).filter(|&narrow| self.ty(narrow) == Type::I1)
    }

    pub(super) fn conversion(&mut self, inst: &mut Inst, value: Value) -> Option<Value> {
        let are_small = has_range(inst.ty) && has_range(self.ty(value));
        match inst.op {
            Op::Trunc if are_small => self.truncation(inst.ty, value),
            Op::ZExt | Op::SExt if are_small => self.extension(inst, value),
            Op::UiToFp | Op::SiToFp => self.integer_to_float(inst, value),
            Op::FpExt | Op::FpTrunc | Op::FpToSi | Op::FpToUi => self.float_conversion(inst, value),
            Op::IntToPtr if inst.ty == Type::PTR => self.generic_pointer(value),
            _ => None,
        }
        .or_else(|| self.over_constant_select(inst, value, None))
    }

    /// clang makes a kernel's global pointers generic by way of an integer, which hides where they point.
    fn generic_pointer(&mut self, address: Value) -> Option<Value> {
        let [pointer] = self.as_op(address, Op::PtrToInt).filter(|_| self.ty(address) == Type::I64)?;
        let is_same = self.knowledge.target.has_generic_addresses(self.ty(pointer).space());
        is_same.then(|| self.cast(Op::AddrSpaceCast, pointer, Type::PTR))
    }

    fn extension(&mut self, inst: &mut Inst, value: Value) -> Option<Value> {
        let signed = inst.op == Op::SExt;
        if let Some([source]) = self.as_op(value, Op::Trunc).filter(|&[source]| has_range(self.ty(source))) {
            let (range, width) = (self.range(source), self.ty(value).width());
            let fits =
                if signed { Range::full(width).contains(range) } else { range.min >= 0 && range.max >> width == 0 };
            if fits || self.flags(value).contains(if signed { Flags::NSW } else { Flags::NUW }) {
                return Some(self.resize(source, inst.ty, signed));
            }
        }
        if inst.flags.contains(Flags::NNEG) || !self.is_non_negative(value) {
            return None;
        } else if !signed {
            inst.flags |= Flags::NNEG;
            return None;
        }
        // An extension from before the sign was known is shared rather than done again in the other way.
        let earlier = self.find(Op::SExt, inst.ty, &[value]);
        earlier.or_else(|| Some(self.emit(inst.with_op(Op::ZExt).with_flags(Flags::NNEG), &[value])))
    }

    fn truncation(&mut self, to: Type, value: Value) -> Option<Value> {
        let inst = self.function[value];
        if to == Type::I1
            && let Some([condition, yes, no]) = self.as_op(value, Op::Select)
            && (self.bits(yes).is_some() || self.bits(no).is_some())
            && self.has_one_use(value)
        {
            let [yes, no] = [yes, no].map(|arm| self.cast(Op::Trunc, arm, to));
            return Some(self.select(condition, yes, no));
        }
        let halves = inst.ty.width() > 32 && to.width() == 32;
        if !self.can_shrink(value, to) || !halves && !self.shrinks_freely(value, to, 0) {
            return None;
        }
        Some(match *self.function.operands(value) {
            [condition, yes, no] => {
                let [yes, no] = [yes, no].map(|arm| self.cast(Op::Trunc, arm, to));
                self.select(condition, yes, no)
            }
            [left, right] => {
                let [left, right] = [left, right].map(|operand| self.cast(Op::Trunc, operand, to));
                self.binary(inst.op, left, right)
            }
            _ => return None,
        })
    }

    /// Whether the low bits of `value` depend only on those of its operands, and nothing else needs it.
    fn can_shrink(&self, value: Value, to: Type) -> bool {
        self.has_one_use(value)
            && match self.function.op(value) {
                Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Select => true,
                Op::Shl => self.with_constant(value, Op::Shl).is_some_and(|(_, amount)| amount < to.width().into()),
                _ => false,
            }
    }

    /// Whether `value` can be had in the type `to` without any truncation left over.
    fn shrinks_freely(&self, value: Value, to: Type, depth: u32) -> bool {
        if let Some(narrow) = self.as_extension(value) {
            return self.ty(narrow).width() <= to.width();
        }
        let operands = &self.function.operands(value)[usize::from(self.function.op(value) == Op::Select)..];
        self.bits(value).is_some()
            || depth < MAX_DEPTH
                && self.can_shrink(value, to)
                && operands.iter().all(|&operand| self.shrinks_freely(operand, to, depth + 1))
    }

    /// The type that two operands were extended from. The second may be a constant.
    pub(super) fn narrow_type(&self, left: Value, right: Value) -> Option<Type> {
        let first = self.ty(self.as_extension(left)?);
        let second = if self.bits(right).is_some() { first } else { self.ty(self.as_extension(right)?) };
        let is_wide = self.ty(left).width() > 32 && first.width().max(second.width()) <= 32;
        match (first, second) {
            (Type::I1, Type::I1) => Some(Type::I1),
            _ => is_wide.then_some(Type::I32),
        }
    }

    /// An operation on extended values, as an extension of the operation on the narrow ones.
    pub(super) fn before_extension(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        let narrow = self.narrow_type(left, right)?;
        let (first, second, width) = (self.range(left), self.range(right), narrow.width());
        let is_constant = self.bits(right).is_some();
        let is_gain = narrow == Type::I32 || self.has_one_use(left) || !is_constant && self.has_one_use(right);
        let (both, room) = (first.union(second), Range::full(width));
        let are_unsigned = both.min >= 0 && both.max >> width == 0;
        let signed = match inst.op {
            _ if !is_gain => return None,
            Op::And | Op::Or | Op::Xor if are_unsigned => false,
            Op::And if second.min >= 0 && second.max >> width == 0 => false,
            Op::And | Op::Or | Op::Xor if room.contains(both) => true,
            Op::LShr if are_unsigned && second.max < width.into() => false,
            Op::AShr if room.contains(both) && second.min >= 0 && second.max < width.into() => true,
            // A scaled index stays wide, since the widening is part of the instruction that scales it.
            Op::Mul if is_constant => return None,
            Op::Add | Op::Sub | Op::Mul if narrow == Type::I32 => {
                Range::exact(inst.op, first, second)?.fits(width).then_some(true)?
            }
            _ => return None,
        };
        let [left, right] = [left, right].map(|operand| self.cast(Op::Trunc, operand, narrow));
        let result = self.binary(inst.op, left, right);
        Some(self.resize(result, inst.ty, signed))
    }

    fn integer_to_float(&mut self, inst: &Inst, value: Value) -> Option<Value> {
        let (from, signed) = (self.ty(value), inst.op == Op::SiToFp);
        if self.bits(value).is_some() {
            return self.float_conversion(inst, value);
        } else if !has_range(from) || from.width() <= 32 {
            return None;
        }
        let range = self.range(value);
        let op = match range {
            _ if range.min >= 0 && range.max <= u32::MAX.into() => Op::UiToFp,
            _ if signed && Range::full(32).contains(range) => Op::SiToFp,
            // It spares the sign's handling.
            _ if signed && range.min >= 0 => return Some(self.cast(Op::UiToFp, value, inst.ty)),
            _ => return None,
        };
        let narrow = self.cast(Op::Trunc, value, Type::I32);
        Some(self.cast(op, narrow, inst.ty))
    }
}
