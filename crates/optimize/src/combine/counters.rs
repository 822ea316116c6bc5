//! The ranges of phis: what their edges let through, and for a loop's counter, the way that it moves.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Flags, IntPredicate, Op, Value};

use super::range::{Range, has_range};
use super::{State, Sweep};

/// A phi with more entries gets no range.
const MOST_ENTRIES: usize = 6;

impl Sweep<'_> {
    pub(super) fn note_range(&mut self, phi: Value, block: Block) {
        let ty = self.builder.ty(phi);
        if has_range(ty)
            && ty.width() > 1
            && self.builder.function.operands(phi).len() <= MOST_ENTRIES
            && let Some(range) = self.phi_range(phi, block).filter(|&range| range != Range::full(ty.width()))
        {
            self.knowledge.facts.borrow_mut().establish(phi, range);
        }
    }

    fn phi_range(&mut self, phi: Value, block: Block) -> Option<Range> {
        let width = self.builder.ty(phi).width();
        let (mut start, mut back) = (None::<Range>, None);
        for index in 0..self.builder.function.operands(phi).len() {
            let (from, input) =
                (self.builder.function.blocks_of(phi)[index], self.builder.function.operand(phi, index));
            let test = self.test_on_edge(from, block, input);
            if self.states[from.index()] == State::Unvisited && !self.is_settled(input) {
                back.replace((input, test)).is_none().then_some(())?;
                continue;
            }
            let range = self.settled_range(input);
            let range = test.map_or(range, |(predicate, bound)| range.satisfying(predicate, bound, width));
            start = Some(start.map_or(range, |start| start.union(range)));
        }
        let (start, Some((next, test))) = (start?, back) else { return start };
        let full = Range::full(width);
        let allowed = test.map_or(full, |(predicate, bound)| full.satisfying(predicate, bound, width));
        let reached = self.trend(phi, next, start, start.union(allowed), test).unwrap_or(full);
        Some(start.union(test.map_or(reached, |(predicate, bound)| reached.satisfying(predicate, bound, width))))
    }

    fn settled_range(&mut self, value: Value) -> Range {
        if !self.is_settled(value) {
            return Range::full(self.builder.ty(value).width());
        }
        self.knowledge.facts.borrow_mut().range(&mut self.builder, value)
    }

    /// The comparison that `input` has passed when the edge is taken, with the range of the other side.
    fn test_on_edge(&mut self, from: Block, to: Block, input: Value) -> Option<(IntPredicate, Range)> {
        let function = &*self.builder.function;
        let branch = function.terminator(from)?;
        let Op::Branch([if_true, if_false]) = function.op(branch) else { return None };
        let condition = function.operand(branch, 0);
        let (Op::ICmp(predicate), &[left, right]) = (function.op(condition), function.operands(condition)) else {
            return None;
        };
        let predicate = if if_true == to { predicate } else { predicate.inverse() };
        let (predicate, bound) = match (self.forwarded(left), self.forwarded(right)) {
            _ if if_true == if_false => return None,
            (left, right) if left == input => (predicate, right),
            (left, right) if right == input => (predicate.swapped(), left),
            _ => return None,
        };
        Some((predicate, self.settled_range(bound)))
    }

    /// Where `next` stays, given where its counter starts, a range that the counter is within, and the loop's test.
    fn trend(
        &mut self,
        phi: Value,
        next: Value,
        start: Range,
        within: Range,
        test: Option<(IntPredicate, Range)>,
    ) -> Option<Range> {
        let inst = self.builder.function[next];
        let step = match *self.builder.function.operands(next) {
            _ if !inst.op.is_int_binary() => return None,
            [counter, step] if counter == phi => step,
            [step, counter] if counter == phi && inst.op.is_commutative() => step,
            _ => return None,
        };
        let (step, full) = (self.settled_range(self.forwarded(step)), Range::full(inst.ty.width()));
        let (upward, downward) = (Range { min: start.min, ..full }, Range { max: start.max, ..full });
        let never_wraps = inst.flags.contains(Flags::NSW)
            || Range::exact(inst.op, within, step).is_some_and(|exact| exact.fits(inst.ty.width()));
        match (inst.op, test) {
            (Op::Add, Some((IntPredicate::Ne, end))) if let Some(range) = until_equal(start, step, end) => Some(range),
            (Op::Add, _) if never_wraps && step.min >= 0 => Some(upward),
            (Op::Add, _) if never_wraps && step.max <= 0 => Some(downward),
            (Op::Sub, _) if never_wraps && step.min >= 0 => Some(downward),
            (Op::Shl, _) if never_wraps && start.min >= 0 => Some(upward),
            (Op::LShr | Op::AShr | Op::UDiv | Op::And, _) if start.min >= 0 => Some(Range { min: 0, ..start }),
            (Op::SDiv, _) if start.min >= 0 && step.min > 0 => Some(Range { min: 0, ..start }),
            _ => None,
        }
    }
}

/// The values of a counter that is sure to meet the constant at which its loop ends.
fn until_equal(start: Range, step: Range, end: Range) -> Option<Range> {
    let (step, end) = (step.constant()?, end.constant()?);
    let is_behind = if step > 0 { start.max < end } else { step < 0 && start.min > end };
    let meets = matches!(step, 1 | -1) || end.checked_sub(start.constant()?)?.checked_rem(step)? == 0;
    (is_behind && meets).then(|| start.union(Range::only(end - step)))
}
