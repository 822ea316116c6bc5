//! Integer intrinsics that ranges decide, the members of aggregates and vectors, and `freeze`.

use smallvec::SmallVec;
use warpwave_ir::{AttributeKind, ConstantKind, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};

use super::range::{Range, has_range};
use super::rules::Combiner;

/// The operation that an intrinsic checks or saturates, and the flag which says that it need not.
fn checked_operation(intrinsic: Intrinsic) -> Option<(Op, Flags)> {
    use Intrinsic::*;
    Some(match intrinsic {
        SAddOverflow | SAddSat => (Op::Add, Flags::NSW),
        UAddOverflow | UAddSat => (Op::Add, Flags::NUW),
        SSubOverflow | SSubSat => (Op::Sub, Flags::NSW),
        USubOverflow | USubSat => (Op::Sub, Flags::NUW),
        SMulOverflow => (Op::Mul, Flags::NSW),
        UMulOverflow => (Op::Mul, Flags::NUW),
        _ => return None,
    })
}

impl Combiner<'_, '_> {
    pub(super) fn intrinsic_call(&mut self, inst: &Inst, intrinsic: Intrinsic, operands: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        if inst.ty.element().is_float() {
            return self.float_intrinsic(inst, intrinsic, operands);
        } else if !has_range(inst.ty) {
            return None;
        }
        match (intrinsic, operands) {
            (SMin, &[left, right]) => self.bound(inst, IntPredicate::Sle, left, right),
            (SMax, &[left, right]) => self.bound(inst, IntPredicate::Sge, left, right),
            (UMin, &[left, right]) => self.bound(inst, IntPredicate::Ule, left, right),
            (UMax, &[left, right]) => self.bound(inst, IntPredicate::Uge, left, right),
            (Abs, &[value, _]) => self.is_non_negative(value).then_some(value),
            (Ctlz | Cttz, &[value, zero_is_poison]) => {
                let source = self.as_op(value, Op::Intrinsic(BitReverse));
                let opposite = if intrinsic == Ctlz { Cttz } else { Ctlz };
                source.map(|[source]| self.intrinsic(opposite, &[source, zero_is_poison]))
            }
            (ByteSwap | BitReverse, &[value]) => self.as_op(value, inst.op).map(|[source]| source),
            (_, &[left, right]) => {
                let (op, flag) = checked_operation(intrinsic)?;
                (!self.overflows(op, flag, left, right)?).then(|| self.flagged(op, flag, left, right))
            }
            _ => None,
        }
    }

    /// A minimum or maximum, which gives `left` if that passes the comparison with `right`.
    fn bound(&mut self, inst: &Inst, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        if left == right {
            return Some(left);
        } else if self.bits(left).is_some() {
            return Some(self.emit(*inst, &[right, left]));
        }
        for (first, second) in [(left, right), (right, left)] {
            if self.decide(predicate, first, second) == Some(true) || self.partner(first, inst.op, second).is_some() {
                return Some(first);
            }
        }
        if let Some((inner, _)) = self.with_constant(left, inst.op).filter(|_| self.bits(right).is_some()) {
            let both = self.function.operand(left, 1);
            let both = self.emit(*inst, &[both, right]);
            return Some(self.emit(*inst, &[inner, both]));
        }
        let narrow = self.narrow_type(left, right).filter(|&narrow| narrow == Type::I32)?;
        Range::full(32).contains(self.range(left).union(self.range(right))).then(|| {
            let operands = [left, right].map(|operand| self.cast(Op::Trunc, operand, narrow));
            let result = self.emit(inst.with_type(narrow), &operands);
            self.cast(Op::SExt, result, inst.ty)
        })
    }

    /// Whether the operation breaks the promise of `flag`, if that is known.
    fn overflows(&mut self, op: Op, flag: Flags, left: Value, right: Value) -> Option<bool> {
        let width = has_range(self.ty(left)).then(|| self.ty(left).width())?;
        let (first, second) = (self.range(left), self.range(right));
        if flag == Flags::NSW {
            let exact = Range::exact(op, first, second)?;
            return (exact.fits(width) || exact.min == exact.max).then_some(!exact.fits(width));
        } else if op == Op::Sub {
            return self.decide(IntPredicate::Ult, left, right);
        }
        let ((a, b), (c, d)) = (first.unsigned(width), second.unsigned(width));
        let [least, most] = [(a, c), (b, d)].map(|(a, b)| {
            let (a, b) = (u128::from(a), u128::from(b));
            (if op == Op::Add { a + b } else { a * b }) >> width != 0
        });
        (least == most).then_some(least)
    }

    pub(super) fn member(&mut self, inst: &Inst, aggregate: Value, path: &[Value]) -> Option<Value> {
        match (self.function.op(aggregate), self.function.operands(aggregate)) {
            (Op::Intrinsic(intrinsic), &[left, right]) if let Some((op, flag)) = checked_operation(intrinsic) => {
                let overflows = self.overflows(op, flag, left, right);
                if self.bits(path[0]) == Some(0) {
                    return Some(self.flagged(
                        op,
                        if overflows == Some(false) { flag } else { Flags::empty() },
                        left,
                        right,
                    ));
                }
                let borrows = intrinsic == Intrinsic::USubOverflow;
                let known = overflows.map(|truth| self.boolean(truth));
                known.or_else(|| borrows.then(|| self.icmp(IntPredicate::Ult, left, right)))
            }
            (Op::InsertValue, &[_, member, ref at @ ..]) if path.len() > at.len() && path.starts_with(at) => {
                let rest = &path[at.len()..];
                Some(self.extract(inst, member, rest))
            }
            (Op::InsertValue, &[rest, _, ref at @ ..]) if at.iter().zip(path).any(|(a, b)| a != b) => {
                Some(self.extract(inst, rest, path))
            }
            (Op::Constant(whole), _) => {
                let module = self.module;
                let member = path.iter().try_fold(whole, |outer, &index| {
                    let ConstantKind::Aggregate(members) = &module[outer].kind else { return None };
                    members.get(self.bits(index)? as usize).copied()
                })?;
                // Canonical form builds a constant vector from its lanes.
                (!inst.ty.is_vector()).then(|| self.function.constant(module, member))
            }
            (Op::Select, &[condition, yes, no])
                if [yes, no].iter().any(|&arm| self.function.op(arm) == Op::InsertValue) =>
            {
                let (yes, no) = (self.extract(inst, yes, path), self.extract(inst, no, path));
                Some(self.select(condition, yes, no))
            }
            _ => None,
        }
    }

    fn extract(&mut self, inst: &Inst, aggregate: Value, path: &[Value]) -> Value {
        let operands: SmallVec<[Value; 4]> = std::iter::once(aggregate).chain(path.iter().copied()).collect();
        self.emit(*inst, &operands)
    }

    pub(super) fn lane(&mut self, inst: &Inst, vector: Value, index: Value) -> Option<Value> {
        let lane = self.bits(index).filter(|&lane| lane < self.ty(vector).lanes().into())? as u32;
        match (self.function.op(vector), self.function.operands(vector)) {
            (Op::ShuffleVector, &[first, second, mask]) => {
                let chosen = self.extract_lane(mask, lane);
                let (chosen, count) = (u32::try_from(self.bits(chosen)?).ok()?, self.ty(first).lanes());
                Some(if chosen < count {
                    self.extract_lane(first, chosen)
                } else {
                    self.extract_lane(second, chosen - count)
                })
            }
            (Op::Bitcast, &[source])
                if self.ty(source).is_vector() && self.ty(source).lanes() == self.ty(vector).lanes() =>
            {
                let element = self.extract_lane(source, lane);
                Some(self.cast(Op::Bitcast, element, inst.ty))
            }
            // Equal lanes get equal numbers.
            _ => (self.ty(index) != Type::I32).then(|| self.extract_lane(vector, lane)),
        }
    }

    pub(super) fn frozen(&mut self, value: Value) -> Option<Value> {
        let ty = self.ty(value);
        match self.function.op(value) {
            Op::Undef | Op::Poison => Some(self.constant(ty, 0)),
            Op::Bitcast => self.as_op::<1>(self.function.operand(value, 0), Op::Freeze).map(|_| value),
            Op::Freeze | Op::Global(_) | Op::Alloca(..) => Some(value),
            Op::Call(call) => self.module[call.attributes].result.has(AttributeKind::NoUndef).then_some(value),
            _ => None,
        }
    }
}
