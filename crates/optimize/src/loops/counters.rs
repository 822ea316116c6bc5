//! A loop's counters, the tests that end it, and how many passes those allow.

use smallvec::SmallVec;
use warpwave_ir::{Block, Function, IntPredicate, Op, Value};
use warpwave_lower::{evaluate, low_bits, sign_extend};

use super::nest::{Loop, Nest};

/// How many conditions of one loop are looked at.
const MOST_TESTS: usize = 8;
/// A loop that does not count in equal steps is run for so many passes, with so many operations for each value.
const MOST_SIMULATED: u64 = 65;
const FUEL: u32 = 12;

/// A phi of the header that gains the same amount in each pass.
#[derive(Clone, Copy)]
pub struct Counter {
    pub phi: Value,
    pub start: Value,
    pub step: Value,
    /// The sum of the phi and the step.
    pub next: Value,
}

/// A condition that each pass meets, and that must have a certain value for the loop to go on.
#[derive(Clone, Copy)]
pub struct Test {
    pub block: Block,

    pub condition: Value,
    pub stays_if: bool,
    /// The branch depends on nothing else.
    pub is_whole: bool,
}

/// The loop goes on while `tested`, which is the counter or its next value, stands in this relation to `bound`.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub counter: Counter,
    pub tested: Value,
    pub predicate: IntPredicate,
    pub bound: Value,
}

/// One loop under analysis.
#[derive(Clone, Copy)]
pub struct Counting<'a> {
    pub function: &'a Function,
    pub nest: &'a Nest,
    pub of: &'a Loop,
}

impl Counting<'_> {
    pub fn is_header_phi(&self, value: Value) -> bool {
        matches!(self.function.op(value), Op::Phi(_)) && self.nest.home(value) == Some(self.of.header)
    }

    pub fn counter(&self, phi: Value) -> Option<Counter> {
        let ty = self.function.ty(phi);
        (self.is_header_phi(phi) && (ty.is_pointer() || ty.is_int() && ty.width() <= 64)).then_some(())?;
        let [start, next] = self.of.inputs(self.function, phi);
        let step = match (self.function.op(next), self.function.operands(next)) {
            (Op::Add | Op::PtrAdd, &[left, step]) if left == phi => step,
            (Op::Add, &[step, right]) if right == phi => step,
            _ => return None,
        };
        (!self.nest.defines(self.of, step)).then_some(Counter { phi, start, step, next })
    }

    /// The counter that a value is, or is the next value of.
    pub fn counter_behind(&self, value: Value) -> Option<Counter> {
        let stepped = self.function.operands(value).iter().take(2).filter_map(|&operand| self.counter(operand));
        self.counter(value).into_iter().chain(stepped.filter(|counter| counter.next == value)).next()
    }

    /// From the latch upward.
    pub fn tests(&self) -> SmallVec<[Test; 2]> {
        let Self { function, nest, of } = *self;
        let mut tests = SmallVec::new();
        let upward = std::iter::successors(Some(of.latch), |&block| nest.dominators.parent(block));
        for block in upward.take_while(|&block| nest.contains(of, block)) {
            if let Some(branch) = function.terminator(block)
                && let Op::Branch([first, second]) = function.op(branch)
                && nest.contains(of, first) != nest.contains(of, second)
                && nest.forest.innermost(block) == Some(of.header)
            {
                let (condition, stays_if) = (function.operand(branch, 0), nest.contains(of, first));

                self.add_tests(&mut tests, Test { block, condition, stays_if, is_whole: true }, 3);
            }
        }
        tests
    }

    fn add_tests(&self, tests: &mut SmallVec<[Test; 2]>, test: Test, depth: u32) {
        let bits = |value| self.function.const_bits(value);
        let parts = match (self.function.op(test.condition), self.function.operands(test.condition), test.stays_if) {
            _ if tests.len() == MOST_TESTS || depth == 0 => return,
            (Op::Xor, &[condition, one], _) if bits(one) == Some(1) => {
                return self.add_tests(tests, Test { condition, stays_if: !test.stays_if, ..test }, depth - 1);
            }
            (Op::And, &[first, second], true) | (Op::Or, &[first, second], false) => [first, second],
            (Op::Select, &[first, second, other], true) if bits(other) == Some(0) => [first, second],
            (Op::Select, &[first, other, second], false) if bits(other) == Some(1) => [first, second],
            _ => return tests.push(test),
        };
        for condition in parts {
            self.add_tests(tests, Test { condition, is_whole: false, ..test }, depth - 1);
        }
    }

    pub fn comparison(&self, test: &Test) -> Option<Comparison> {
        let (Op::ICmp(predicate), &[left, right]) =
            (self.function.op(test.condition), self.function.operands(test.condition))
        else {
            return None;
        };
        let predicate = if test.stays_if { predicate } else { predicate.inverse() };
        let (tested, predicate, bound) = if self.nest.defines(self.of, right) {
            (right, predicate.swapped(), left)
        } else {
            (left, predicate, right)
        };
        let counter = self.counter_behind(tested).filter(|_| !self.nest.defines(self.of, bound))?;
        Some(Comparison { counter, tested, predicate, bound })
    }

    /// The test that fails first among those for which that is known, and in which pass, counted from 1.
    pub fn most_passes(&self) -> Option<(Test, u64)> {
        let passes = |test: &Test| self.count(test).or_else(|| self.simulate(test));
        self.tests().into_iter().filter_map(|test| Some((test, passes(&test)?))).min_by_key(|found| found.1)
    }

    fn count(&self, test: &Test) -> Option<u64> {
        let Comparison { counter, tested, predicate, bound } = self.comparison(test)?;
        let (step, width) = (self.function.const_bits(counter.step)?, self.function.ty(counter.step).width());
        let [(start_base, start), (bound_base, bound)] = [counter.start, bound].map(|value| self.split_constant(value));
        // Only equality does not depend on where a common base lies.
        (start_base == bound_base && (start_base.is_none() || predicate == IntPredicate::Ne)).then_some(())?;
        let first = if tested == counter.phi { start } else { start.wrapping_add(step) };
        steps_until_false(predicate, width, first, step, bound)?.checked_add(1)
    }

    fn split_constant(&self, value: Value) -> (Option<Value>, u64) {
        match (self.function.op(value), self.function.operands(value)) {
            (Op::Const(bits), _) => (None, bits),
            (Op::Add | Op::PtrAdd, &[base, offset]) if let Some(bits) = self.function.const_bits(offset) => {
                (Some(base), bits)
            }
            _ => (Some(value), 0),
        }
    }

    fn simulate(&self, test: &Test) -> Option<u64> {
        let Self { function, of, .. } = *self;
        let starts = |&phi: &Value| Some((phi, function.const_bits(of.inputs(function, phi)[0])?));
        let mut state: SmallVec<[_; 4]> =
            function.phis(of.header).iter().filter_map(starts).take(FUEL as usize).collect();
        for pass in 1..=MOST_SIMULATED {
            if (self.evaluate(test.condition, &state, &mut { FUEL })? == 1) != test.stays_if {
                return Some(pass);
            }
            let next = |phi| Some((phi, self.evaluate(of.inputs(function, phi)[1], &state, &mut { FUEL })?));
            state = state.iter().filter_map(|entry| next(entry.0)).collect();
        }
        None
    }

    /// An integer's bits, given those of some of the header's phis.
    fn evaluate(&self, value: Value, state: &[(Value, u64)], fuel: &mut u32) -> Option<u64> {
        let (function, ty) = (self.function, self.function.ty(value));
        *fuel = fuel.checked_sub(1).filter(|_| ty.is_int() && ty.width() <= 64)?;
        let mut operand = |index| self.evaluate(function.operand(value, index), state, fuel);
        let operand_width = || function.ty(function.operand(value, 0)).width();
        let bits = match function.op(value) {
            Op::Const(bits) => bits,
            Op::Phi(_) => state.iter().find(|entry| entry.0 == value)?.1,
            Op::Trunc | Op::ZExt => operand(0)?,
            Op::SExt => sign_extend(operand(0)?, operand_width()) as u64,
            Op::ICmp(predicate) => evaluate::compare(predicate, operand_width(), operand(0)?, operand(1)?).into(),
            op if op.is_int_binary() => evaluate::binary(op, ty.width(), operand(0)?, operand(1)?)?,
            _ => return None,
        };
        Some(bits & low_bits(ty.width()))
    }
}

/// How many steps lead from `first` to a value that does not stand in the relation to `bound`, unless they wrap.
fn steps_until_false(predicate: IntPredicate, width: u32, first: u64, step: u64, bound: u64) -> Option<u64> {
    use IntPredicate::*;
    let mask = low_bits(width);
    if !evaluate::compare(predicate, width, first & mask, bound & mask) {
        return Some(0);
    }
    // Flipping bits turns every order into the unsigned one, and every descent into an ascent.
    let descends =
        if predicate == Ne { sign_extend(step, width) < 0 } else { matches!(predicate.unsigned(), Ugt | Uge) };
    let flip = if descends { mask } else { 0 } ^ u64::from(predicate.is_signed()) << (width - 1);
    let [first, bound] = [first, bound].map(|bits| (bits ^ flip) & mask);
    let step = if descends { step.wrapping_neg() & mask } else { step };
    let distance = bound.wrapping_sub(first) & mask;
    let steps = match predicate.unsigned() {
        _ if step == 0 => return None,
        Eq => return Some(1),
        Ne => return distance.is_multiple_of(step).then_some(distance / step),
        Ult | Ugt => distance.div_ceil(step),
        _ => (distance / step).checked_add(1)?,
    };
    (steps.checked_mul(step)?.checked_add(first)? <= mask).then_some(steps)
}
