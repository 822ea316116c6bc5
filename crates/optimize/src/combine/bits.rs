//! `and`, `or` and `xor`, and the rotations and byte swaps that are spelled with them.

use warpwave_ir::{Inst, Intrinsic, Op, Type, Value};
use warpwave_lower::low_bits;

use super::rules::Combiner;

/// How many instructions a byte swap may be spelled with.
const SWAP_BUDGET: u32 = 40;

/// For each byte of a value, which byte of the source it is, or `ZERO`.
type Bytes = [u8; 8];
const ZERO: u8 = 0xFF;

impl Combiner<'_, '_> {
    pub(super) fn as_complement(&self, value: Value) -> Option<Value> {
        let (inner, mask) = self.with_constant(value, Op::Xor)?;
        (mask == low_bits(self.ty(value).width())).then_some(inner)
    }

    pub(super) fn bitwise(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        if let Some(constant) = self.bits(right) {
            return self.with_mask(inst, left, constant);
        }
        let found = self.absorbed(inst.op, left, right).or_else(|| self.absorbed(inst.op, right, left));
        found.or_else(|| self.factored(inst.op, left, right)).or_else(|| match inst.op {
            Op::And | Op::Or if inst.ty == Type::I1 => self.connected(inst.op == Op::And, left, right),
            Op::And => self.masked_by_boolean(left, right).or_else(|| self.masked_by_boolean(right, left)),
            _ => self.byte_swap(inst, left, right).or_else(|| self.rotation(left, right)),
        })
    }

    fn with_mask(&mut self, inst: &Inst, left: Value, mask: u64) -> Option<Value> {
        let width = inst.ty.width();
        match (inst.op, self.function.op(left), self.function.operands(left)) {
            (Op::Xor, Op::ICmp(predicate), &[a, b]) if self.has_one_use(left) => {
                Some(self.icmp(predicate.inverse(), a, b))
            }
            (Op::Xor, Op::FCmp(predicate), &[a, b]) if self.has_one_use(left) => {
                let inverse = self.function[left].with_op(Op::FCmp(predicate.inverse()));
                Some(self.emit(inverse, &[a, b]))
            }
            (Op::And, ..) => {
                let (_, most) = self.range(left).unsigned(width);
                let possible = low_bits(64 - most.leading_zeros());
                if possible & !mask == 0 {
                    return Some(left);
                } else if possible & mask == 0 {
                    return Some(self.constant(inst.ty, 0));
                }
                // What is added above the mask never reaches it.
                let [a, b] = self.as_op(left, Op::Add)?;
                let reach = low_bits(64 - mask.leading_zeros());
                let (rest, _) = [(a, b), (b, a)].into_iter().find(|pair| self.known_bits(pair.1).max & reach == 0)?;
                Some(self.binary_constant(Op::And, rest, mask))
            }
            (Op::Or, ..) => (mask & !self.known_bits(left).min == 0).then_some(left),
            _ => None,
        }
    }

    fn masked_by_boolean(&mut self, value: Value, mask: Value) -> Option<Value> {
        let condition = self.as_boolean(mask, Op::SExt)?;
        let zero = self.constant_like(value, 0);
        Some(self.select(condition, value, zero))
    }

    /// `first op second`, where `second` is made from `first`.
    fn absorbed(&mut self, op: Op, first: Value, second: Value) -> Option<Value> {
        if self.as_complement(second) == Some(first) {
            return Some(self.constant_like(first, if op == Op::And { 0 } else { u64::MAX }));
        }
        let inner = self.function.op(second);
        let other = self.partner(second, inner, first)?;
        match (op, inner) {
            (Op::Xor, Op::Xor) => Some(other),
            (Op::And, Op::And) | (Op::Or, Op::Or) => Some(second),
            (Op::And, Op::Or) | (Op::Or, Op::And) => Some(first),
            _ => None,
        }
    }

    /// Does once what both operands do.
    fn factored(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        let inner = self.function.op(left);
        if inner != self.function.op(right) {
            return None;
        } else if (op, inner) == (Op::Xor, Op::Xor) {
            return self.shared_operand(left, right, inner).map(|[_, first, second]| self.xor(first, second));
        } else if !self.has_one_use(left) || !self.has_one_use(right) {
            return None;
        }
        match (op, inner) {
            (Op::Or | Op::Xor, Op::And) | (Op::And, Op::Or) => {
                let [shared, first, second] = self.shared_operand(left, right, inner)?;
                let rest = self.binary(op, first, second);
                Some(self.binary(inner, shared, rest))
            }
            (_, Op::Xor) => {
                let (first, second) = (self.as_complement(left)?, self.as_complement(right)?);
                let dual = self.binary(if op == Op::And { Op::Or } else { Op::And }, first, second);
                Some(self.not(dual))
            }
            _ => None,
        }
    }

    /// Two opposite shifts that meet, joined by `or`, `xor` or an addition.
    pub(super) fn rotation(&mut self, left: Value, right: Value) -> Option<Value> {
        let (up, down) = if self.function.op(left) == Op::Shl { (left, right) } else { (right, left) };
        let ([high, by], [low, back]) = (self.as_op(up, Op::Shl)?, self.as_op(down, Op::LShr)?);
        let width = u64::from(self.ty(left).width());
        if !matches!(width, 32 | 64) || high != low && !(self.has_one_use(up) && self.has_one_use(down)) {
            return None;
        }
        let is_rest = |amount, of| {
            self.as_op(amount, Op::Sub).is_some_and(|[whole, part]| part == of && self.bits(whole) == Some(width))
        };
        let (kind, amount) = match (self.bits(by), self.bits(back)) {
            (Some(first), Some(second)) if first.wrapping_add(second) == width => (Intrinsic::Fshl, by),
            _ if is_rest(back, by) => (Intrinsic::Fshl, by),
            _ if is_rest(by, back) => (Intrinsic::Fshr, back),
            _ => return None,
        };
        Some(self.intrinsic(kind, &[high, low, amount]))
    }

    /// `(x << (n & 31)) | (x >> (-n & 31))`, which unlike the plain form is a rotation only with `or`.
    fn masked_rotation(&mut self, left: Value, right: Value) -> Option<Value> {
        let (up, down) = if self.function.op(left) == Op::Shl { (left, right) } else { (right, left) };
        let ([value, by], [same, back]) = (self.as_op(up, Op::Shl)?, self.as_op(down, Op::LShr)?);
        let width = u64::from(self.ty(left).width());
        let unmasked = |amount| self.with_constant(amount, Op::And).filter(|by| by.1 == width - 1).map(|by| by.0);
        let is_opposite = |amount, of| {
            unmasked(amount).and_then(|amount| self.as_op(amount, Op::Sub)).is_some_and(|[whole, part]| {
                (part == of || Some(part) == unmasked(of)) && self.bits(whole).is_some_and(|whole| whole % width == 0)
            })
        };
        let (kind, amount) = match () {
            () if value != same || !matches!(width, 32 | 64) => return None,
            () if is_opposite(back, by) => (Intrinsic::Fshl, by),
            () if is_opposite(by, back) => (Intrinsic::Fshr, back),
            () => return None,
        };
        let amount = unmasked(amount).unwrap_or(amount);
        Some(self.intrinsic(kind, &[value, value, amount]))
    }

    fn byte_swap(&mut self, inst: &Inst, left: Value, right: Value) -> Option<Value> {
        if inst.op != Op::Or || !matches!(inst.ty, Type::I32 | Type::I64) {
            return None;
        }
        let count = inst.ty.width() as usize / 8;
        let mut tracer = Tracer { combiner: self, count, source: None, budget: SWAP_BUDGET };
        match (tracer.joined(left, right), tracer.source) {
            (Some(bytes), Some(source)) if (0..count).all(|index| usize::from(bytes[index]) == count - 1 - index) => {
                Some(self.intrinsic(Intrinsic::ByteSwap, &[source]))
            }
            _ => self.masked_rotation(left, right),
        }
    }
}

/// Follows bytes through shifts and masks back to one source.
struct Tracer<'a, 'b, 'c> {
    combiner: &'a Combiner<'b, 'c>,
    /// How many bytes the values have.
    count: usize,
    source: Option<Value>,
    budget: u32,
}

impl Tracer<'_, '_, '_> {
    fn joined(&mut self, left: Value, right: Value) -> Option<Bytes> {
        let (left, right) = (self.bytes(left)?, self.bytes(right)?);
        let is_disjoint = left.iter().zip(right).all(|(&first, second)| first == ZERO || second == ZERO);
        is_disjoint.then(|| std::array::from_fn(|index| left[index] & right[index]))
    }

    fn bytes(&mut self, value: Value) -> Option<Bytes> {
        self.budget = self.budget.checked_sub(1)?;
        let (function, count) = (&*self.combiner.function, self.count);
        let each = |byte: &dyn Fn(usize) -> Option<u8>| {
            std::array::from_fn(|index| byte(index).filter(|_| index < count).unwrap_or(ZERO))
        };
        let whole_bytes =
            |amount| function.const_bits(amount).filter(|bits| bits % 8 == 0).map(|bits| bits as usize / 8);
        Some(match (function.op(value), function.operands(value)) {
            _ if self.source == Some(value) => each(&|index| Some(index as u8)),
            (Op::Or, &[left, right]) => self.joined(left, right)?,
            (op @ (Op::Shl | Op::LShr), &[inner, amount]) => {
                let (step, inner) = (whole_bytes(amount)?, self.bytes(inner)?);
                let from = |index: usize| if op == Op::Shl { index.checked_sub(step) } else { index.checked_add(step) };
                each(&|index| inner.get(from(index)?).copied())
            }
            (Op::And, &[inner, mask]) if let Some(mask) = function.const_bits(mask).map(u64::to_le_bytes) => {
                mask.iter().all(|byte| matches!(byte, 0 | 0xFF)).then_some(())?;
                let inner = self.bytes(inner)?;
                each(&|index| (mask[index] != 0).then_some(inner[index]))
            }
            (Op::Intrinsic(Intrinsic::Fshl), &[high, low, amount]) if high == low => {
                let (step, inner) = (whole_bytes(amount)? % count, self.bytes(high)?);
                each(&|index| Some(inner[(index + count - step) % count]))
            }
            _ => self.source.replace(value).is_none().then(|| each(&|index| Some(index as u8)))?,
        })
    }
}
