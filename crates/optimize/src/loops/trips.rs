//! How often a loop with one exit goes back to its header, as a value that is computed before it.

use warpwave_ir::{AttributeKind, Block, Effects, Flags, Function, Inst, IntPredicate, Op, Site, Value};
use warpwave_lower::Builder;

use super::counters::{Comparison, Counter, Counting, Test};
use super::hints::Hints;
use super::nest::Loop;
use crate::Context;

/// A loop that is certain to end by one comparison, before its counter comes round to where it began.
#[derive(Clone, Copy)]
pub struct Trips {
    pub test: Test,
    pub comparison: Comparison,
    /// The size of the counter's step, without its sign.
    pub stride: u64,
    descends: bool,
    /// The start is known to pass the comparison that each next value meets.
    is_guarded: bool,
    /// Those of all its instructions but the terminators.
    pub effects: Effects,
}

impl Trips {
    pub fn of(context: Context, counting: Counting) -> Option<Self> {
        use IntPredicate::*;
        let Counting { function, nest, of } = counting;
        (of.height == 0 && nest.exits(function, of).count() == 1).then_some(())?;
        let test = *counting.tests().first().filter(|test| test.is_whole)?;
        let comparison @ Comparison { counter, predicate, .. } = counting.comparison(&test)?;
        let step =
            function.const_signed(counter.step).filter(|&step| step != 0 && function.ty(counter.phi).is_int())?;
        let (stride, descends) = (step.unsigned_abs(), step < 0);
        let is_strict = match predicate.unsigned() {
            Ne => true,
            Ult | Ule if !descends => predicate.unsigned() == Ult,
            Ugt | Uge if descends => predicate.unsigned() == Ugt,
            _ => return None,
        };
        let work = nest.instructions(function, of).filter(|&value| !function.op(value).is_terminator());
        let effects = work.map(|value| context.module.effects(function, value)).collect::<Effects>();
        let promises = match predicate {
            Ne => Flags::NSW | Flags::NUW,
            _ if predicate.is_signed() => Flags::NSW,
            _ if descends => Flags::empty(),
            _ => Flags::NUW,
        };
        // A power of two that steps over the bound once does so for ever.
        let must_end =
            || stride.is_power_of_two() && !effects.contains(Effects::OTHER) && must_progress(context, counting);
        (stride == 1 && is_strict || function[counter.next].flags.intersects(promises) || must_end()).then_some(Self {
            test,
            comparison,
            stride,
            descends,
            is_guarded: is_guarded(counting, &comparison),
            effects,
        })
    }

    /// The start or the bound, whichever is the greater.
    pub fn upper_end(&self) -> Value {
        if self.descends { self.comparison.counter.start } else { self.comparison.bound }
    }

    /// The tested value in the first pass.
    pub fn first(&self, builder: &mut Builder) -> Value {
        let Comparison { counter, tested, .. } = self.comparison;
        if tested == counter.phi { counter.start } else { builder.add(counter.start, counter.step) }
    }

    /// One less than the number of passes, which may itself not fit the counter's type.
    pub fn back_edges(&self, builder: &mut Builder) -> Value {
        use IntPredicate::*;
        let Comparison { counter, predicate, bound, .. } = self.comparison;
        let first = if self.is_guarded { counter.start } else { self.first(builder) };
        let distance = if self.descends { builder.sub(first, bound) } else { builder.sub(bound, first) };
        let inside = builder.binary_constant(Op::Sub, distance, matches!(predicate.unsigned(), Ult | Ugt).into());
        let steps = builder.binary_constant(Op::UDiv, inside, self.stride);
        if self.is_guarded || predicate == Ne {
            return steps;
        }
        let (count, zero) = (builder.binary_constant(Op::Add, steps, 1), builder.constant_like(first, 0));
        let goes_on = builder.icmp(predicate, first, bound);
        builder.select(goes_on, count, zero)
    }
}

fn is_guarded(Counting { function, nest, of }: Counting, comparison: &Comparison) -> bool {
    let Comparison { counter: Counter { start, next, .. }, tested, predicate, bound } = *comparison;
    if let &[guard] = nest.cfg.predecessors(of.preheader)
        && let Some(branch) = function.terminator(guard).filter(|_| tested == next && predicate != IntPredicate::Ne)
        && let (Op::Branch(targets), &[condition]) = (function.op(branch), function.operands(branch))
        && let (Op::ICmp(asked), &[left, right]) = (function.op(condition), function.operands(condition))
        && (targets[0] == of.preheader) != (targets[1] == of.preheader)
    {
        let known = if targets[0] == of.preheader { asked } else { asked.inverse() };
        let is_above_zero = known == IntPredicate::Ne && function.const_bits(right) == Some(0);
        let known = if is_above_zero { IntPredicate::Ugt } else { known };
        return [(left, known, right), (right, known.swapped(), left)].contains(&(start, predicate, bound));
    }
    false
}

fn must_progress(context: Context, Counting { function, of, .. }: Counting) -> bool {
    context.module.function_attributes(context.id).function.has(AttributeKind::MustProgress)
        || Hints::of(context.module, function, of).must_progress
}

/// Runs `build` with the builder standing before a block's terminator, and at its source location.
pub fn before_end<T>(builder: &mut Builder, block: Block, build: impl FnOnce(&mut Builder) -> T) -> T {
    let last = builder.function.blocks[block].pop();
    builder.site = last.map_or(builder.site, |last| builder.function[last].site);
    if builder.block() != block {
        builder.switch_to(block);
    }
    let result = build(builder);
    builder.function.blocks[block].extend(last);
    result
}

/// `start` after so many steps, wrapping.
pub fn advance(builder: &mut Builder, start: Value, step: Value, count: Value) -> Value {
    let count = builder.resize(count, builder.ty(step), false);
    let distance = builder.mul(count, step);
    if builder.ty(start).is_pointer() { builder.ptr_add(start, distance) } else { builder.add(start, distance) }
}

/// Neither the phi nor the sum is placed.
pub fn add_counter(function: &mut Function, of: &Loop, start: Value, step: Value, site: Site) -> Counter {
    let ty = function.ty(start);
    let mut inst = Inst::new(if ty.is_pointer() { Op::PtrAdd } else { Op::Add }, ty);
    inst.site = site;
    let phi = function.create(inst, &[]);
    let next = function.create(inst, &[phi, step]);
    function.set_incoming(phi, &[(of.preheader, start), (of.latch, next)]);
    Counter { phi, start, step, next }
}
