//! What the branches that lead to an edge say about the values on it.

use smallvec::SmallVec;
use warpwave_ir::{Block, Function, IntPredicate, Op, Type, Value};
use warpwave_lower::low_bits;

/// How deep conditions are taken apart.
const MAX_DEPTH: u32 = 3;

/// The numbers from `first` to `first + extent`, which may wrap around at `mask`.
#[derive(Clone, Copy)]
struct Range {
    first: u64,
    extent: u64,
    mask: u64,
}

impl Range {
    /// The numbers that stand in this relation to a constant, unless there are none.
    fn of(predicate: IntPredicate, constant: u64, ty: Type) -> Option<Self> {
        let mask = low_bits(ty.width());
        let least = if predicate.is_signed() { mask / 2 + 1 } else { 0 };
        let below = constant.wrapping_sub(least) & mask;
        let (first, extent) = match predicate.unsigned() {
            IntPredicate::Eq => (constant, 0),
            IntPredicate::Ne => (constant.wrapping_add(1), mask - 1),
            IntPredicate::Ult => (least, below.checked_sub(1)?),
            IntPredicate::Ule => (least, below),
            IntPredicate::Ugt => (constant.wrapping_add(1), (mask - below).checked_sub(1)?),
            _ => (constant, mask - below),
        };
        Some(Self { first, extent, mask })
    }

    fn contains(self, other: Self) -> bool {
        let start = other.first.wrapping_sub(self.first) & self.mask;
        self.extent == self.mask || start.checked_add(other.extent).is_some_and(|end| end <= self.extent)
    }
}

#[derive(Clone, Copy)]
enum Fact {
    Equals(Value, u64),
    Compares(IntPredicate, Value, Value),
}

#[derive(Default)]
pub struct Facts(SmallVec<[Fact; 12]>);

impl Facts {
    /// Adds what it means that this edge is taken.
    pub fn learn_edge(&mut self, function: &Function, from: Block, to: Block) {
        let Some(last) = function.terminator(from) else { return };
        match function.op(last) {
            Op::Branch([first, second]) if first != second => {
                self.learn(function, function.operand(last, 0), to == first, MAX_DEPTH);
            }
            Op::Switch(_) if function.blocks_of(last)[0] != to => {
                let mut cases = function.incoming(last).filter(|case| case.0 == to);
                if let (Some((_, case)), None) = (cases.next(), cases.next()) {
                    self.learn_comparison(function, IntPredicate::Eq, function.operand(last, 0), case);
                }
            }
            _ => {}
        }
    }

    fn learn(&mut self, function: &Function, condition: Value, truth: bool, depth: u32) {
        self.0.push(Fact::Equals(condition, truth.into()));
        let Some(depth) = depth.checked_sub(1) else { return };
        let is = |value, truth: bool| function.const_bits(value) == Some(truth.into());
        let mut both = |first: (Value, bool), second| {
            self.learn(function, first.0, first.1, depth);
            self.learn(function, second, truth, depth);
        };
        match (function.op(condition), function.operands(condition)) {
            (Op::And, &[left, right]) if truth => both((left, truth), right),
            (Op::Or, &[left, right]) if !truth => both((left, truth), right),
            (Op::Select, &[choice, taken, other]) if is(other, !truth) => both((choice, true), taken),
            (Op::Select, &[choice, other, taken]) if is(other, !truth) => both((choice, false), taken),
            (Op::Xor, &[value, ones]) if is(ones, true) => self.learn(function, value, !truth, depth),
            (Op::ICmp(predicate), &[left, right]) => {
                self.learn_comparison(function, if truth { predicate } else { predicate.inverse() }, left, right);
            }
            _ => {}
        }
    }

    fn learn_comparison(&mut self, function: &Function, predicate: IntPredicate, left: Value, right: Value) {
        self.0.push(match (predicate, number(function, right)) {
            (IntPredicate::Eq, Some(bits)) => Fact::Equals(left, bits),
            _ => Fact::Compares(predicate, left, right),
        });
    }

    /// The bits of an integer in the edge's target, given its phis and their inputs. The target heads no loop.
    pub fn evaluate(&self, function: &Function, value: Value, inputs: &[(Value, Value)]) -> Option<u64> {
        self.bits(function, value, inputs, MAX_DEPTH + 1)
    }

    fn bits(&self, function: &Function, value: Value, inputs: &[(Value, Value)], depth: u32) -> Option<u64> {
        let translate = |value| inputs.iter().find(|entry| entry.0 == value).map_or(value, |entry| entry.1);
        let value = translate(value);
        let ty = function.ty(value);
        if !ty.is_int() || ty.width() > 64 {
            return None;
        }
        let known = |fact: &Fact| {
            if let Fact::Equals(own, bits) = *fact
                && own == value
            {
                Some(bits)
            } else {
                None
            }
        };
        if let Some(bits) = function.const_bits(value).or_else(|| self.0.iter().find_map(known)) {
            return Some(bits);
        }
        let (depth, mask) = (depth.checked_sub(1)?, low_bits(ty.width()));
        let operand = |index| self.bits(function, function.operand(value, index), inputs, depth);
        match function.op(value) {
            Op::ZExt | Op::Trunc => Some(operand(0)? & mask),
            Op::Xor => Some(operand(0)? ^ operand(1)?),
            op @ (Op::And | Op::Or) => match [operand(0), operand(1)] {
                [Some(left), Some(right)] => Some(if op == Op::And { left & right } else { left | right }),
                [left, right] => left.or(right).filter(|&bits| bits == if op == Op::And { 0 } else { mask }),
            },
            Op::Select => match operand(0) {
                Some(choice) => operand(2 - choice as usize),
                None => operand(2).filter(|&bits| operand(1) == Some(bits)),
            },
            Op::ICmp(predicate) => {
                let [left, right] = [0, 1].map(|index| translate(function.operand(value, index)));
                let bits = [operand(0), operand(1)];
                let holds = |predicate| self.proves(function, predicate, [left, right], bits);
                if holds(predicate) { Some(1) } else { holds(predicate.inverse()).then_some(0) }
            }
            _ => None,
        }
    }

    fn proves(&self, function: &Function, wanted: IntPredicate, operands: [Value; 2], bits: [Option<u64>; 2]) -> bool {
        let ty = function.ty(operands[0]);
        let range = bits[1].and_then(|constant| Range::of(wanted, constant, ty));
        let suffices = |predicate, constant| Some(range?.contains(Range::of(predicate, constant?, ty)?));
        operands[0] == operands[1] && wanted == IntPredicate::Eq
            || suffices(IntPredicate::Eq, bits[0]) == Some(true)
            || self.0.iter().any(|fact| match *fact {
                Fact::Compares(known, left, right) if [left, right] == operands && known == wanted => true,
                Fact::Compares(known, left, right) if [right, left] == operands => known.swapped() == wanted,
                Fact::Compares(known, left, right) if left == operands[0] => {
                    suffices(known, number(function, right)) == Some(true)
                }
                _ => false,
            })
    }
}

/// The bits of a constant integer of at most 64 bits.
fn number(function: &Function, value: Value) -> Option<u64> {
    function.const_bits(value).filter(|_| function.ty(value).is_int() && function.ty(value).width() <= 64)
}
