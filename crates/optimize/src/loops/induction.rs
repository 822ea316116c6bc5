//! Simplifies counters. Equal ones merge, those that cannot wrap say so, and small ones take 32 bits. A loop that does
//! nothing but count is replaced by its last pass, which gives the values that it leaves.

use smallvec::SmallVec;
use warpwave_ir::{Effects, Flags, Function, Inst, IntPredicate, Op, Result, Type, Value};
use warpwave_lower::{Builder, low_bits};

use super::close::close;
use super::copy::Copier;
use super::counters::{Comparison, Counter, Counting};
use super::nest::{Loop, Nest};
use super::trips::{Trips, add_counter, advance, before_end};
use crate::Context;

type Counters = SmallVec<[Counter; 4]>;

/// Each sweep removes one level of a nest that only counts.
const MOST_SWEEPS: usize = 4;

pub fn rewrite_induction(context: Context, function: &mut Function) -> Result<bool> {
    let mut has_changed = false;
    for _ in 0..MOST_SWEEPS {
        let Some(nest) = Nest::find(function) else { break };
        let (idle, busy): (Vec<_>, Vec<_>) =
            nest.loops().partition(|of| only_counts(context, Counting { function, nest: &nest, of }));
        if idle.is_empty() {
            let mut builder = Builder::new(context.module, function);
            busy.iter().for_each(|of| has_changed |= simplify_counters(&mut builder, &nest, of));
            break;
        }
        has_changed = true;
        close(function, &nest, idle.iter().copied());
        let mut copier = Copier::new(context.module, function, &nest);
        idle.iter().for_each(|of| keep_last_pass(context, &mut copier, &nest, of));
        copier.finish();
    }
    Ok(has_changed)
}

fn counters(counting: Counting) -> Counters {
    counting.function.phis(counting.of.header).iter().filter_map(|&phi| counting.counter(phi)).collect()
}

fn only_counts(context: Context, counting: Counting) -> bool {
    counting.function.phis(counting.of.header).iter().all(|&phi| counting.counter(phi).is_some())
        && Trips::of(context, counting).is_some_and(|trips| Effects::READ.contains(trips.effects))
}

fn keep_last_pass(context: Context, copier: &mut Copier, nest: &Nest, of: &Loop) {
    let counting = Counting { function: copier.builder.function, nest, of };
    let (Some(trips), counters) = (Trips::of(context, counting), counters(counting)) else { return };
    let starts: SmallVec<[_; 4]> = before_end(&mut copier.builder, of.preheader, |builder| {
        let skipped = trips.back_edges(builder);
        counters.iter().map(|counter| advance(builder, counter.start, counter.step, skipped)).collect()
    });
    for (counter, start) in counters.iter().zip(starts) {
        copier.builder.function.set_incoming(counter.phi, &[(of.preheader, start), (of.latch, counter.next)]);
    }
    copier.start(of);
    copier.pass(of, Some((trips.test.block, false)));
}

/// Tells whether a phi was replaced.
fn simplify_counters(builder: &mut Builder, nest: &Nest, of: &Loop) -> bool {
    let counting = Counting { function: builder.function, nest, of };
    let (mut counters, passes) = (counters(counting), counting.most_passes().map(|found| found.1));
    let comparisons: SmallVec<[_; 2]> = counting.tests().iter().filter_map(|test| counting.comparison(test)).collect();
    let mut has_replaced = false;
    counters.sort_by_key(|counter| (counter.start, counter.step));
    for equal in counters.chunk_by(|first, second| (first.start, first.step) == (second.start, second.step)) {
        let (kept, function) = (equal[0], &mut *builder.function);
        let promised = equal.iter().fold(Flags::all(), |flags, counter| flags & function[counter.next].flags);
        let range = passes.and_then(|passes| range(function, &kept, passes));
        function[kept.next].flags = promised | proven_flags(function, &kept, promised, range, &comparisons);
        let is_small = |(start, end): (i128, i128)| start.min(end) >= 0 && start.max(end) <= i32::MAX.into();
        if function.ty(kept.phi) == Type::I64 && range.is_some_and(is_small) {
            narrow(builder, of, equal);
            has_replaced = true;
            continue;
        }
        for other in &equal[1..] {
            let zero = builder.constant_like(kept.step, 0);
            let sum = builder.function.op(kept.next);
            replace(builder.function, other.phi, sum, Flags::empty(), &[kept.phi, zero]);
            has_replaced = true;
        }
    }
    if has_replaced {
        let mut header = std::mem::take(&mut builder.function.blocks[of.header]);
        header.sort_by_key(|&value| !matches!(builder.function.op(value), Op::Phi(_)));
        builder.function.blocks[of.header] = header;
    }
    has_replaced
}

fn replace(function: &mut Function, value: Value, op: Op, flags: Flags, operands: &[Value]) {
    let inst: Inst = function[value].with_op(op).with_flags(flags);
    function.redefine(value, inst, operands);
}

/// An integer counter's start and its value after so many steps, as signed numbers that do not wrap.
fn range(function: &Function, counter: &Counter, passes: u64) -> Option<(i128, i128)> {
    let start = i128::from(function.const_signed(counter.start).filter(|_| function.ty(counter.phi).is_int())?);
    Some((start, start.checked_add(i128::from(function.const_signed(counter.step)?) * i128::from(passes))?))
}

fn proven_flags(
    function: &Function,
    counter: &Counter,
    mut flags: Flags,
    range: Option<(i128, i128)>,
    comparisons: &[Comparison],
) -> Flags {
    let (Op::Add, Some(start), Some(step)) =
        (function.op(counter.next), function.const_signed(counter.start), function.const_signed(counter.step))
    else {
        return flags;
    };
    let largest = i128::from(low_bits(function.ty(counter.phi).width()) >> 1);
    let is_below = |predicate| comparisons.iter().any(|it| it.tested == counter.next && it.predicate == predicate);
    if range.is_some_and(|(_, end)| (-largest - 1..=largest).contains(&end))
        || step == 1 && i128::from(start) < largest && is_below(IntPredicate::Slt)
    {
        flags |= Flags::NSW;
    }
    if flags.contains(Flags::NSW) && start >= 0 && step > 0 || step == 1 && start != -1 && is_below(IntPredicate::Ult) {
        flags |= Flags::NUW;
    }
    flags
}

/// For equal counters that stay within 31 bits.
fn narrow(builder: &mut Builder, of: &Loop, counters: &[Counter]) {
    let [start, step] = [counters[0].start, counters[0].step].map(|wide| builder.cast(Op::Trunc, wide, Type::I32));
    let site = builder.function[counters[0].next].site;
    let function = &mut *builder.function;
    let flags = Flags::NSW | function[counters[0].next].flags & Flags::NUW;
    let new = add_counter(function, of, start, step, site);
    function[new.next].flags = flags;
    function.blocks[of.header].splice(..0, [new.phi, new.next]);
    for counter in counters {
        replace(function, counter.phi, Op::ZExt, Flags::NNEG, &[new.phi]);
        replace(function, counter.next, Op::ZExt, Flags::NNEG, &[new.next]);
    }
}
