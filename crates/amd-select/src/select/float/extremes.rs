//! Minima and maxima, whose operands `lower_late` has made quiet, and the instructions that do two at once.

use warpwave_amd_isa::{Opcode, Options, Switches};
use warpwave_amd_mir::Inst;
use warpwave_ir::{Flags, Intrinsic, Op, Result, Value};

use super::one;
use super::opcodes::{MAX, MAX_THEN_MIN, MAX3, MED3, MIN, MIN_THEN_MAX, MIN3};
use crate::select::Selector;
use crate::select::emit::is_inline;

/// `outer(inner(first, second), last)`.
#[derive(Clone, Copy)]
struct Nest {
    /// Whether the inner and the outer operation are minima.
    are_minima: [bool; 2],
    operands: [Value; 3],
    inner: Value,
}

impl Selector<'_> {
    fn is_minimum(&self, value: Value) -> Option<bool> {
        match self.function.op(value) {
            Op::Intrinsic(Intrinsic::MinNum) => Some(true),
            Op::Intrinsic(Intrinsic::MaxNum) => Some(false),
            _ => None,
        }
    }

    /// An inner operation that has itself taken in a further one is left alone.
    fn nest(&self, value: Value) -> Option<Nest> {
        let &[a, b] = self.function.operands(value) else { return None };
        [(a, b), (b, a)].into_iter().find_map(|(inner, last)| {
            let are_minima = [self.is_minimum(inner)?, self.is_minimum(value)?];
            let operands = [self.function.operand(inner, 0), self.function.operand(inner, 1), last];
            let is_foldable =
                self.flow.users(inner).len() == 1 && self.flow.are_in_same_loop(self.flow.block_of(inner), self.block);
            (is_foldable && !self.floats.nested.contains(inner)).then_some(Nest { are_minima, operands, inner })
        })
    }

    pub(super) fn plan_extreme(&mut self, value: Value) -> Result<Option<Inst>> {
        if let Some(nest) = self.nest(value)
            && let Some(inst) = self.plan_nest(value, nest)?
        {
            self.floats.nested.insert(value);
            return Ok(Some(inst));
        }
        self.plan_plain(if self.is_minimum(value) == Some(true) { MIN } else { MAX }, value)
    }

    fn plan_nest(&mut self, value: Value, nest: Nest) -> Result<Option<Inst>> {
        let family = match nest.are_minima {
            [true, true] => MIN3,
            [false, false] => MAX3,
            _ if let Some(inst) = self.plan_bounded(nest)? => return Ok(Some(inst)),
            [true, false] => MIN_THEN_MAX,
            [false, true] => MAX_THEN_MIN,
        };
        let opcode = family.of(self.function.ty(value)).filter(|&opcode| self.has(opcode));
        self.plan_with(opcode, &nest.operands)
    }

    /// A number between two constants. `clamp` and the median take a NaN to the lower one, as a maximum that comes first
    /// does.
    fn plan_bounded(
        &mut self,
        Nest { are_minima, operands: [number, first, last], inner }: Nest,
    ) -> Result<Option<Inst>> {
        let (function, ty) = (self.function, self.function.ty(number));
        let [lower, upper] = if are_minima[0] { [last, first] } else { [first, last] };
        let (Some(least), Some(most)) = (function.const_bits(lower), function.const_bits(upper)) else {
            return Ok(None);
        };
        let has_no_nans = function[inner].flags.contains(Flags::NO_NANS);
        if are_minima[0] && !has_no_nans {
            return Ok(None);
        }
        if (least, most) == (0, one(ty)) && (has_no_nans || self.unit.float_mode(self.id).dx10_clamp) {
            return self.plan_clamped(number);
        }
        let Some(median) = MED3.of(ty) else { return Ok(None) };
        let [least, most] = [least, most].map(|bits| crate::lower::float::to_f64(bits, ty));
        if least < most && self.has_inline(median, [lower, upper])? {
            return self.plan_with(Some(median), &[number, lower, upper]);
        }
        Ok(None)
    }

    fn has_inline(&mut self, opcode: Opcode, constants: [Value; 2]) -> Result<bool> {
        let words = [self.word(constants[0])?, self.word(constants[1])?];
        Ok(words.iter().any(|&word| is_inline(word, opcode.row().src[0])))
    }

    fn plan_clamped(&mut self, number: Value) -> Result<Option<Inst>> {
        // Planning an extreme here would recurse along a chain of them.
        let own = if self.is_minimum(number).is_none() { self.plan_modifiable(number, Options::CLAMP)? } else { None };
        let inst = if own.is_some() { own } else { self.plan_unchanged(number)? };
        Ok(inst.map(|mut inst| {
            inst.modifiers.switches |= Switches::CLAMP;
            inst
        }))
    }
}
