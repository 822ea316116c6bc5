//! Replaces loops that have a known greatest number of passes with a copy for each.
//!
//! A sweep takes the innermost loops that pay. The next one sees the loops around those at their new size, and the
//! copies of those inside with their new bounds.

use warpwave_ir::{Function, Module, Result};

use super::close::{can_close, close};
use super::copy::Copier;
use super::cost::{Budget, Estimate, Estimator, HINTED_LIMIT};
use super::counters::{Counting, Test};
use super::hints::{Hints, Unroll};
use super::nest::{Loop, Nest};
use crate::Context;

const MOST_SWEEPS: usize = 8;

/// The largest size of an unrolled loop, by what it gains.
const PLAIN_LIMIT: u64 = 300;
const INDEXING_LIMIT: u64 = 1000;
const ARRAY_LIMIT: u64 = 2700;

/// How many operands may be copied for each unit of a loop's limit, counting those that fold.
const WORK_PER_SIZE: u64 = 12;

struct Plan<'a> {
    of: &'a Loop,
    test: Test,
    passes: u64,
}

pub fn unroll_fully(context: Context, function: &mut Function) -> Result<bool> {
    let mut budget = Budget::new(function);
    let mut has_changed = false;
    for _ in 0..MOST_SWEEPS {
        let Some(nest) = Nest::find(function) else { break };
        let plans = choose(context.module, function, &nest, &mut budget);
        if plans.is_empty() {
            break;
        }
        has_changed = true;
        close(function, &nest, plans.iter().map(|plan| plan.of));
        let mut copier = Copier::new(context.module, function, &nest);
        plans.iter().for_each(|plan| unroll(&mut copier, plan));
        copier.finish();
        if plans.iter().all(|plan| plan.of.height == 0 && nest.forest.parent(plan.of.header).is_none()) {
            break;
        }
    }
    Ok(has_changed)
}

fn choose<'a>(module: &Module, function: &Function, nest: &'a Nest, budget: &mut Budget) -> Vec<Plan<'a>> {
    let (mut plans, mut estimator) = (Vec::<Plan>::new(), None);
    for of in nest.loops() {
        let counting = Counting { function, nest, of };
        if !plans.last().is_some_and(|inner| inner.of.overlaps(of))
            && let Some((test, passes)) = counting.most_passes()
            && let Some(estimate) = estimator.get_or_insert_with(|| Estimator::new(function)).estimate(module, counting)
            && let limit = limit(Hints::of(module, function, of), &estimate, passes)
            && let work = estimate.work.saturating_mul(passes)
            && (passes == 1 || estimate.size.saturating_mul(passes) <= limit && work <= WORK_PER_SIZE * limit)
            && can_close(function, nest, of)
            && budget.spend(work)
        {
            plans.push(Plan { of, test, passes });
        }
    }
    plans
}

fn limit(hints: Hints, estimate: &Estimate, passes: u64) -> u64 {
    match hints.unroll {
        Unroll::Never => 0,
        Unroll::By(count) if count < passes => 0,
        Unroll::By(_) | Unroll::Fully | Unroll::Enable => HINTED_LIMIT,
        Unroll::IfItPays if estimate.frees_array() => ARRAY_LIMIT,
        Unroll::IfItPays if estimate.folds_table || estimate.indexes_shared => INDEXING_LIMIT,
        Unroll::IfItPays => PLAIN_LIMIT,
    }
}

fn unroll(copier: &mut Copier, &Plan { of, test, passes }: &Plan) {
    copier.start(of);
    for pass in 1..=passes {
        let stays = pass < passes;
        if !copier.pass(of, (test.is_whole || !stays).then_some((test.block, stays))) {
            break;
        }
    }
}
