//! What is known about integers where the sweep stands: their ranges, and the comparisons that led here.
//!
//! A range is derived on demand from the operands' ranges, and remembered until the sweep leaves the blocks that the
//! current one dominates. It may rest on flags, which the builder takes away when it reuses a value for one without
//! them, so every such weakening outdates the derived ranges.

use cranelift_entity::EntityRef;
use warpwave_ir::{Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use warpwave_lower::{Builder, low_bits, sign_extend};

use super::logic::connective;
use super::range::{Exact, Range, has_range, is_equality, outcomes, verdict};

/// How far one query follows operands, and how far a condition is taken apart.
const MAX_DEPTH: u32 = 5;
/// How many of the latest comparisons are searched.
const MOST_RELATIONS: usize = 16;
/// The stamp of a range that no weakening outdates. The others have the number of weakenings plus one.
const FOR_GOOD: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    value: Value,
    range: Range,
    stamp: u32,
    /// The value's slot before this entry.
    shadowed: u32,
}

pub(super) struct Facts {
    /// For each value, one more than the index of its latest entry, or 0.
    slots: Vec<u32>,
    entries: Vec<Entry>,
    relations: Vec<(IntPredicate, Value, Value)>,
    /// For each dominator of the current block, how many entries and relations there were before it.
    scopes: Vec<(usize, usize)>,
}

impl Facts {
    pub fn new(values: usize) -> Self {
        Self { slots: vec![0; values], entries: Vec::new(), relations: Vec::new(), scopes: Vec::new() }
    }

    /// Moves to a block at this depth of the dominator tree, and forgets what does not hold there.
    pub fn enter(&mut self, depth: u32) {
        if let Some(&(entries, relations)) = self.scopes.get(depth as usize) {
            self.entries.drain(entries..).rev().for_each(|entry| self.slots[entry.value.index()] = entry.shadowed);
            self.relations.truncate(relations);
            self.scopes.truncate(depth as usize);
        }
        self.scopes.push((self.entries.len(), self.relations.len()));
    }

    pub fn establish(&mut self, value: Value, range: Range) {
        self.remember(value, range, FOR_GOOD);
    }

    #[inline]
    fn remember(&mut self, value: Value, range: Range, stamp: u32) {
        if value.index() >= self.slots.len() {
            self.slots.resize(value.index() + 64, 0);
        }
        let shadowed = std::mem::replace(&mut self.slots[value.index()], self.entries.len() as u32 + 1);
        self.entries.push(Entry { value, range, stamp, shadowed });
    }

    #[inline]
    pub fn remembered(&self, builder: &Builder, value: Value) -> Option<Range> {
        let entry = &self.entries[self.slots.get(value.index())?.checked_sub(1)? as usize];
        (entry.stamp > builder.weakenings()).then_some(entry.range)
    }

    /// Notes that a branch has found `condition` to have this truth.
    pub fn assume(&mut self, builder: &mut Builder, condition: Value, truth: bool) {
        self.assume_at(builder, condition, truth, 0);
    }

    fn assume_at(&mut self, builder: &mut Builder, condition: Value, truth: bool, depth: u32) {
        if depth > MAX_DEPTH || builder.function.const_bits(condition).is_some() {
            return;
        }
        self.establish(condition, Range::only(-i64::from(truth)));
        let inst = &builder.function[condition];
        match (inst.op, builder.function.operands(condition)) {
            (Op::ICmp(predicate), &[left, right]) => {
                let predicate = if truth { predicate } else { predicate.inverse() };
                self.relations.push((predicate, left, right));
                if has_range(builder.ty(left)) {
                    self.constrain(builder, left, predicate, right);
                    self.constrain(builder, right, predicate.swapped(), left);
                }
            }
            (Op::Xor, &[opposite, one]) if builder.function.const_bits(one) == Some(1) => {
                self.assume_at(builder, opposite, !truth, depth + 1);
            }
            (op, operands) => {
                if let Some((is_and, first, second)) = connective(builder.function, op, operands)
                    && is_and == truth
                {
                    self.assume_at(builder, first, truth, depth + 1);
                    self.assume_at(builder, second, truth, depth + 1);
                }
            }
        }
    }

    fn constrain(&mut self, builder: &mut Builder, value: Value, predicate: IntPredicate, other: Value) {
        if builder.function.const_bits(value).is_some() {
            return;
        }
        let width = builder.ty(value).width();
        let range = self.range(builder, value).satisfying(predicate, self.range(builder, other), width);
        self.establish(value, range);
        let (inner, implied) = match (builder.function.op(value), builder.function.operands(value)) {
            (Op::Add, &[inner, step]) if let Some(step) = builder.function.const_signed(step) => {
                (inner, Range::exact(Op::Sub, range, Range::only(step)))
            }
            (Op::SExt | Op::ZExt, &[inner]) => (inner, Some(Exact { min: range.min.into(), max: range.max.into() })),
            _ => return,
        };
        let width = builder.ty(inner).width();
        if let Some(implied) = implied.filter(|implied| implied.fits(width)) {
            let range = self.range(builder, inner).intersection(implied.cut(width, true));
            self.establish(inner, range);
        }
    }

    /// The result of a comparison of scalars, if ranges or an earlier comparison settle it.
    pub fn decide(
        &mut self,
        builder: &mut Builder,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        let signed = predicate.is_signed();
        let (mut possible, mut signs_agree) = (7, false);
        if has_range(builder.ty(left)) {
            let (first, second) = (self.range(builder, left), self.range(builder, right));
            possible = first.possible_outcomes(second, signed || is_equality(predicate), builder.ty(left).width());
            signs_agree = first.min >= 0 && second.min >= 0;
        }
        for &(known, first, second) in self.relations.iter().rev().take(MOST_RELATIONS) {
            let known = match (first, second) {
                pair if pair == (left, right) => known,
                pair if pair == (right, left) => known.swapped(),
                _ => continue,
            };
            if signs_agree || is_equality(known) || known.is_signed() == signed && !is_equality(predicate) {
                possible &= outcomes(known);
            } else if outcomes(known) & 2 == 0 {
                possible &= !2;
            }
        }
        verdict(predicate, possible)
    }

    /// The value must have a type that [`has_range`].
    #[inline]
    pub fn range(&mut self, builder: &mut Builder, value: Value) -> Range {
        self.range_at(builder, value, 0)
    }

    #[inline]
    fn range_at(&mut self, builder: &mut Builder, value: Value, depth: u32) -> Range {
        let inst = &builder.function[value];
        if let Op::Const(bits) = inst.op {
            return Range::only(sign_extend(bits, inst.ty.width()));
        }
        self.remembered(builder, value).unwrap_or_else(|| self.derive(builder, value, depth + 1))
    }

    fn derive(&mut self, builder: &mut Builder, value: Value, depth: u32) -> Range {
        let inst = builder.function[value];
        let width = inst.ty.width();
        if depth > MAX_DEPTH {
            return Range::full(width);
        }
        let range = match (inst.op, builder.function.operands(value)) {
            (Op::Load(_) | Op::Call(_), _) => declared(builder, value),
            (Op::Trunc | Op::ZExt | Op::SExt, &[source]) if has_range(builder.ty(source)) => {
                Some(resized(&inst, self.range_at(builder, source, depth), builder.ty(source).width()))
            }
            (Op::Select, &[_, first, second]) => {
                Some(self.range_at(builder, first, depth).union(self.range_at(builder, second, depth)))
            }
            (Op::Intrinsic(Intrinsic::SCmp | Intrinsic::UCmp), _) if width > 1 => Some(Range { min: -1, max: 1 }),
            (op, &[left, right]) if op.is_int_binary() || bounds_its_result(op) => {
                binary(&inst, self.range_at(builder, left, depth), self.range_at(builder, right, depth))
            }
            (Op::Intrinsic(_) | Op::Phi(_), _) => Some(Range::from_bits(builder.known_bits(value), width)),
            _ => None,
        };
        let range = range.unwrap_or(Range::full(width));
        self.remember(value, range, builder.weakenings() + 1);
        range
    }
}

fn bounds_its_result(op: Op) -> bool {
    use Intrinsic::{Abs, SMax, SMin, UMax, UMin};
    matches!(op, Op::Intrinsic(Abs | SMax | SMin | UMax | UMin))
}

fn binary(inst: &Inst, left: Range, right: Range) -> Option<Range> {
    let width = inst.ty.width();
    let ((a, b), (c, d)) = (left.unsigned(width), right.unsigned(width));
    Some(match inst.op {
        Op::Sub if inst.flags.contains(Flags::NUW) && left.min >= 0 => {
            Range { min: 0, ..left }.intersection(Range::exact(Op::Sub, left, right)?.cut(width, false))
        }
        op if let Some(exact) = Range::exact(op, left, right) => exact.cut(width, inst.flags.contains(Flags::NSW)),
        Op::Or if inst.flags.contains(Flags::DISJOINT) => Range::exact(Op::Add, left, right)?.cut(width, true),
        Op::Or | Op::Xor => Range::from_unsigned(0, low_bits(64 - (b | d).leading_zeros()), width),
        Op::And => Range::from_unsigned(0, b.min(d), width),
        Op::Intrinsic(Intrinsic::SMin) => Range { min: left.min.min(right.min), max: left.max.min(right.max) },
        Op::Intrinsic(Intrinsic::SMax) => Range { min: left.min.max(right.min), max: left.max.max(right.max) },
        Op::Intrinsic(Intrinsic::UMin) => Range::from_unsigned(a.min(c), b.min(d), width),
        Op::Intrinsic(Intrinsic::UMax) => Range::from_unsigned(a.max(c), b.max(d), width),
        Op::Intrinsic(_) => {
            let max = left.min.unsigned_abs().max(left.max.unsigned_abs()).into();
            Exact { min: 0, max }.cut(width, right == Range::only(-1))
        }
        op => Range::quotient(op, left, right, width),
    })
}

fn resized(inst: &Inst, source: Range, from: u32) -> Range {
    match inst.op {
        Op::ZExt if inst.flags.contains(Flags::NNEG) => Range { min: source.min.max(0), max: source.max.max(0) },
        Op::ZExt => {
            let (min, max) = source.unsigned(from);
            Range { min: min as i64, max: max as i64 }
        }
        Op::SExt => source,
        _ => Exact { min: source.min.into(), max: source.max.into() }
            .cut(inst.ty.width(), inst.flags.contains(Flags::NSW)),
    }
}

/// What the attributes and the `!range` of a call or a load say.
fn declared(builder: &Builder, value: Value) -> Option<Range> {
    let (module, function) = (builder.module, &*builder.function);
    let Inst { op, ty, metadata, .. } = function[value];
    let width = ty.width();
    let in_metadata = || match *module.metadata.items(module.metadata.attachment(metadata, "range")?) {
        [Some(low), Some(high)] => module.metadata_number(low).zip(module.metadata_number(high)),
        _ => None,
    };
    let (on_call, on_callee) = match op {
        Op::Call(call) => {
            let callee = function.callee(value).filter(|&id| module[id].value_type == call.signature);
            (
                module[call.attributes].result.range(),
                callee.and_then(|id| module.function_attributes(id).result.range()),
            )
        }
        _ => (None, None),
    };
    let ends = [in_metadata(), on_call, on_callee].into_iter().flatten();
    let ranges = ends.map(|(low, high)| Range::from_unsigned(low, high.wrapping_sub(1) & low_bits(width), width));
    ranges.reduce(Range::intersection)
}
