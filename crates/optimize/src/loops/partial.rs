//! Puts several passes of a small innermost loop between two tests.
//!
//! With a constant count, only the copy in which the loop ends keeps its test. With a count that is known on entry, the
//! unrolled loop runs while whole rounds are left, and a plain copy does the rest. A loop that asks to be unrolled and
//! has neither keeps all its tests.

use warpwave_ir::{Attachments, Block, Effects, Flags, Function, IntPredicate, Op, Result, Value};
use warpwave_lower::{Builder, KnownBitsCache};

use super::close::{can_close, close};
use super::copy::Copier;
use super::cost::{self, Budget, Estimator, HINTED_LIMIT};
use super::counters::{Counting, Test};
use super::hints::{Hints, Unroll};
use super::nest::{Loop, Nest};
use super::trips::{Trips, advance, before_end};
use crate::Context;

/// The factor for a loop with a remainder, if its size allows.
const USUAL_FACTOR: u64 = 8;
/// The size of a loop's test and branch, which are not repeated.
const TEST_SIZE: u64 = 2;

enum Tests {
    All,
    /// Only this copy keeps this test.
    One(Test, u64),
    Remainder,
}

struct Plan<'a> {
    of: &'a Loop,
    factor: u64,
    tests: Tests,
    is_hinted: bool,
}

pub fn unroll_partly(context: Context, function: &mut Function) -> Result<bool> {
    let Some(nest) = Nest::find(function) else { return Ok(false) };
    let (mut estimator, mut budget) = (Estimator::new(function), Budget::new(function));
    let mut known_bits = KnownBitsCache::default();
    let innermost = nest.loops().filter(|of| of.height == 0);
    let plans: Vec<_> = innermost
        .filter_map(|of| plan(context, function, &nest, of, &mut estimator, &mut known_bits, &mut budget))
        .collect();
    if plans.is_empty() {
        return Ok(false);
    }
    close(function, &nest, plans.iter().map(|plan| plan.of));
    let mut copier = Copier::new(context.module, function, &nest);
    for plan in &plans {
        match plan.tests {
            Tests::All => in_place(&mut copier, plan, |_| None),
            Tests::One(test, kept) => in_place(&mut copier, plan, |copy| (copy != kept).then_some((test.block, true))),
            Tests::Remainder => with_remainder(context, &mut copier, &nest, plan),
        }
    }
    copier.finish();
    Ok(true)
}

fn plan<'a>(
    context: Context,
    function: &Function,
    nest: &Nest,
    of: &'a Loop,
    estimator: &mut Estimator,
    known_bits: &mut KnownBitsCache,
    budget: &mut Budget,
) -> Option<Plan<'a>> {
    let (counting, module) = (Counting { function, nest, of }, context.module);
    let (hints, policy) = (Hints::of(module, function, of), context.target.partial_unrolling());
    let size: u64 = nest.instructions(function, of).map(|value| cost::size(module, function, value)).sum();
    let fitting = |limit: u64| (limit - TEST_SIZE) / size.saturating_sub(TEST_SIZE).max(1);
    let most = match hints.unroll {
        Unroll::Never => return None,
        Unroll::By(count) => count.min(fitting(HINTED_LIMIT)),
        _ => fitting(policy.largest),
    };
    (most > 1 && can_close(function, nest, of)).then_some(())?;
    let estimate = estimator.estimate(module, counting)?;
    let (is_hinted, is_counted) = (hints.unroll != Unroll::IfItPays, matches!(hints.unroll, Unroll::By(_)));
    let is_convergent =
        nest.instructions(function, of).any(|value| module.effects(function, value).contains(Effects::CONVERGENT));
    let usual = if is_counted { most } else { 1 << most.min(USUAL_FACTOR).ilog2() };
    let (factor, tests) = if let Some((test, passes)) = counting.most_passes().filter(|found| found.0.is_whole) {
        let divisor = || (2..=most.min(passes / 2)).rev().find(|factor| passes % factor == 0);
        let factor = if is_counted { most } else { divisor().or((!is_convergent).then_some(usual))? };
        (factor < passes).then_some((factor, Tests::One(test, (passes - 1) % factor)))?
    } else {
        let is_wanted = match hints.unroll {
            Unroll::IfItPays => policy.has_remainders || estimate.indexes_shared,
            unroll => unroll != Unroll::Fully,
        };
        (is_wanted && !is_convergent && !hints.forbids_remainder).then_some(())?;
        match Trips::of(context, counting).filter(|trips| allows_remainder(counting, trips, usual)) {
            Some(trips)
                if is_counted || may_be_long(&trips, known_bits.get(module, function, trips.upper_end()).max) =>
            {
                (usual, Tests::Remainder)
            }
            _ => is_counted.then_some((usual, Tests::All))?,
        }
    };
    budget.spend(estimate.work * (factor + 1)).then_some(Plan { of, factor, tests, is_hinted })
}

/// Given the most that the counter's upper end can be. Only a power of two is cheap to count by.
fn may_be_long(trips: &Trips, most: u64) -> bool {
    // A negative start makes a bound of zero say nothing.
    trips.stride.is_power_of_two() && (most == 0 || most / trips.stride > USUAL_FACTOR)
}

fn allows_remainder(Counting { function, nest, of }: Counting, trips: &Trips, factor: u64) -> bool {
    // The count is branched on before the loop, where poison is harmless if the first pass never comes to its test.
    let may_not_return = |value| matches!(function.op(value), Op::Call(_));
    trips.test.block == of.latch
        && factor.is_power_of_two()
        && factor.ilog2() < function.ty(trips.comparison.bound).width()
        && !(trips.effects.contains(Effects::OTHER) && nest.instructions(function, of).any(may_not_return))
}

fn in_place(copier: &mut Copier, plan: &Plan, decided: impl Fn(u64) -> Option<(Block, bool)>) {
    copier.start(plan.of);
    copier.open_cycle();
    if (0..plan.factor).all(|copy| copier.pass(plan.of, decided(copy))) {
        close_cycle(copier, plan.of, plan.is_hinted);
    }
}

fn with_remainder(context: Context, copier: &mut Copier, nest: &Nest, &Plan { of, factor, is_hinted, .. }: &Plan) {
    // Closing the loops before this one may have changed its start and its bound.
    let Some(trips) = Trips::of(context, Counting { function: copier.builder.function, nest, of }) else { return };
    let (has_round, last, has_rest) = before_end(&mut copier.builder, of.preheader, |builder| {
        let (first, back_edges) = (trips.first(builder), trips.back_edges(builder));
        let passes = builder.binary_constant(Op::Add, back_edges, 1);
        let rest = builder.binary_constant(Op::And, passes, factor - 1);
        let steps = builder.sub(back_edges, rest);
        let last = advance(builder, first, trips.comparison.counter.step, steps);

        (
            builder.icmp_constant(IntPredicate::Uge, back_edges, factor - 1),
            last,
            builder.icmp_constant(IntPredicate::Ne, rest, 0),
        )
    });
    let without_rounds = fork(&mut copier.builder, of, of.preheader, has_round);
    copier.start(of);
    copier.open_cycle();
    if (0..factor).all(|_| copier.pass(of, Some((of.latch, true)))) {
        let tested = copier.copy_of(trips.comparison.tested);
        let block = copier.builder.block();
        let has_more = before_end(&mut copier.builder, block, |builder| builder.icmp(IntPredicate::Ne, tested, last));
        let after_rounds = fork(&mut copier.builder, of, block, has_more);
        close_cycle(copier, of, is_hinted);
        copier.leave_unless(of, after_rounds, has_rest);
    }
    copier.start_from(of, without_rounds);
    if factor == 2 {
        copier.pass(of, Some((of.latch, false)));
    } else {
        copier.open_cycle();
        copier.pass(of, None);
        close_cycle(copier, of, true);
    }
}

/// Makes a block's jump to the header conditional, and returns the empty block that it otherwise leads to.
fn fork(builder: &mut Builder, of: &Loop, block: Block, condition: Value) -> Block {
    let other = builder.function.add_block();
    builder.function.blocks[block].pop();
    builder.branch(condition, of.header, other);
    other
}

/// A loop that is not final keeps its hints, and a later compiler may unroll it further.
fn close_cycle(copier: &mut Copier, of: &Loop, is_final: bool) {
    let (Some(new), Some(old)) = (copier.close_cycle(of), copier.builder.function.terminator(of.latch)) else { return };
    let function = &mut *copier.builder.function;
    (function[new].flags, function[new].metadata) =
        if is_final { (Flags::NO_UNROLL, Attachments::NONE) } else { (Flags::empty(), function[old].metadata) };
}
