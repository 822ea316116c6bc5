//! Switches that need no jumps: those that only choose values, and those with two ways to go.

use smallvec::SmallVec;
use warpwave_ir::{Block, IntPredicate, Op, Type, Value};
use warpwave_lower::low_bits;

use super::clean::{is_void, target_for};
use super::cost::words;
use super::graph::{Blocks, Graph, Values};
use super::selects::{arms_cost, end_of_arm, merge_terminators};

/// The most that the arms of a switch and the choice among their values may cost.
const SWITCH_BUDGET: u32 = 24;
/// What arithmetic on the case's number costs, with its check of the range.
const FORMULA_COST: u32 = 5;

pub fn simplify(graph: &mut Graph, block: Block) -> bool {
    let (function, last) = (&*graph.function, graph.last(block));
    let value = function.operand(last, 0);
    let cases = function.incoming(last).skip(1).map(|(target, case)| Some((function.const_signed(case)?, target)));
    let Some(mut cases) = cases.collect::<Option<Vec<_>>>().filter(|cases| !cases.is_empty()) else { return false };
    cases.sort_unstable();
    let mut switch = Switch { block, value, default: function.blocks_of(last)[0], cases, graph };
    switch.follow_select() || switch.choose_values() || switch.test_membership()
}

struct Switch<'a, 'b> {
    graph: &'a mut Graph<'b>,
    block: Block,
    value: Value,
    default: Block,
    /// In signed order.
    cases: Vec<(i64, Block)>,
}

/// How to compute the result of each case from its distance to the first.
enum Formula {
    Linear { start: u64, step: u64 },
    Packed { table: u64, width: u32 },
}

impl Switch<'_, '_> {
    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.graph.function.leaf(Op::Const(bits & low_bits(ty.width())), ty)
    }

    fn with_constant(&mut self, op: Op, left: Value, right: u64) -> Value {
        let ty = self.graph.function.ty(left);
        let right = self.constant(ty, right);
        self.graph.emit(self.block, op, if matches!(op, Op::ICmp(_)) { Type::I1 } else { ty }, &[left, right])
    }

    fn resize(&mut self, value: Value, to: Type) -> Value {
        match self.graph.function.ty(value).width().cmp(&to.width()) {
            std::cmp::Ordering::Equal => value,
            order => self.graph.emit(self.block, if order.is_lt() { Op::ZExt } else { Op::Trunc }, to, &[value]),
        }
    }

    fn distance(&self, case: i64) -> u64 {
        case.abs_diff(self.cases[0].0)
    }

    /// The distance of the last case.
    fn span(&self) -> u64 {
        self.distance(self.cases[self.cases.len() - 1].0)
    }

    fn has_gaps(&self) -> bool {
        self.span() >= self.cases.len() as u64
    }

    /// The value's distance from the first case, and whether it is no further than the last.
    fn locate(&mut self) -> (Value, Value) {
        let index = self.with_constant(Op::Sub, self.value, self.cases[0].0 as u64);
        (index, self.with_constant(Op::ICmp(IntPredicate::Ule), index, self.span()))
    }

    fn targets(&self) -> Blocks {
        let mut targets: Blocks = self.cases.iter().map(|case| case.1).chain([self.default]).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    fn branch(&mut self, condition: Value, kept: [Block; 2]) -> bool {
        for target in self.targets().into_iter().filter(|target| !kept.contains(target)) {
            self.graph.remove_edge(self.block, target);
        }
        merge_terminators(self.graph, self.block, &[], Op::Branch(kept), &[condition]);
        true
    }

    /// A switch on a select of constants is a branch on its condition.
    fn follow_select(&mut self) -> bool {
        let (function, last) = (&*self.graph.function, self.graph.last(self.block));
        if let (Op::Select, &[condition, first, second]) = (function.op(self.value), function.operands(self.value))
            && let [Some(first), Some(second)] = [first, second].map(|value| target_for(function, last, value))
        {
            return self.branch(condition, [first, second]);
        }
        false
    }

    /// Where all cases have one target, a range or a mask tells them from the default.
    fn test_membership(&mut self) -> bool {
        let target = self.cases[0].1;
        if self.cases.iter().any(|case| case.1 != target) {
            return false;
        }
        let is_member = if !self.has_gaps() {
            self.locate().1
        } else if self.cases.len() > 3 && self.span() < 64 {
            let table = self.cases.iter().fold(0, |table, case| table | 1 << self.distance(case.0));
            let (index, is_inside) = self.locate();
            let bit = self.apply(&Formula::Packed { table, width: 1 }, index, Type::I1);
            let never = self.constant(Type::I1, 0);
            self.graph.select(self.block, is_inside, bit, never)
        } else if self.cases.len() <= 3 {
            let (always, never) = (self.constant(Type::I1, 1), self.constant(Type::I1, 0));
            self.select_chain(&Values::from_elem(always, self.cases.len()), never)
        } else {
            return false;
        };
        self.branch(is_member, [target, self.default])
    }

    /// Where all ways meet again after cheap arms, each phi becomes arithmetic or a chain of selects.
    fn choose_values(&mut self) -> bool {
        let (graph, block) = (&*self.graph, self.block);
        let mut targets = self.targets();
        let has_default = !is_void(graph.function, self.default);
        targets.retain(|target| has_default || *target != self.default);
        let Some(&first) = targets.first() else { return false };
        let meets_at =
            |end| targets.iter().all(|&target| target == end || end_of_arm(graph, block, target) == Some(end));
        let Some(end) = end_of_arm(graph, block, first).into_iter().chain([first]).find(|&end| meets_at(end)) else {
            return false;
        };
        targets.retain(|target| *target != end);
        let cost = arms_cost(graph, targets.iter().copied());
        let Some(mut cost) = cost.filter(|_| has_default || self.cases.iter().all(|case| case.1 != self.default))
        else {
            return false;
        };
        let mut plans = SmallVec::<[_; 2]>::new();
        for phi in self.graph.phis(end) {
            let mut input = |target| self.graph.input(phi, if target == end { block } else { target });
            let results: Values = self.cases.iter().map(|case| input(case.1)).collect();
            let otherwise = if has_default { input(self.default) } else { results[0] };
            let each = 1 + words(self.graph.module, self.graph.function.ty(phi));
            let chain_cost = each * results.iter().filter(|&&result| result != otherwise).count() as u32;
            let formula = self.formula(&results, otherwise).filter(|_| chain_cost > FORMULA_COST);
            cost = cost.saturating_add(if formula.is_some() { FORMULA_COST } else { chain_cost });
            plans.push((results, otherwise, formula));
        }
        if cost > SWITCH_BUDGET {
            return false;
        }
        merge_terminators(self.graph, block, &targets, Op::Jump(end), &[]);
        targets.iter().for_each(|&arm| self.graph.dissolve(arm, block));
        let inputs: Values = (plans.into_iter())
            .map(|(results, otherwise, formula)| {
                let Some(formula) = formula else { return self.select_chain(&results, otherwise) };
                let (index, is_inside) = self.locate();
                let result = self.apply(&formula, index, self.graph.function.ty(otherwise));
                if has_default { self.graph.select(block, is_inside, result, otherwise) } else { result }
            })
            .collect();
        targets.iter().for_each(|&arm| self.graph.remove_edge(arm, end));
        if !has_default {
            self.graph.remove_edge(block, self.default);
        }
        self.graph.set_edge(block, end, &inputs);
        true
    }

    fn select_chain(&mut self, results: &[Value], otherwise: Value) -> Value {
        let mut chosen = otherwise;
        for (index, &result) in results.iter().enumerate().filter(|(_, result)| **result != otherwise) {
            let matches = self.with_constant(Op::ICmp(IntPredicate::Eq), self.value, self.cases[index].0 as u64);
            chosen = self.graph.select(self.block, matches, result, chosen);
        }
        chosen
    }

    fn formula(&self, results: &[Value], otherwise: Value) -> Option<Formula> {
        let (function, ty) = (&*self.graph.function, self.graph.function.ty(otherwise));
        if !ty.is_int() || ty.width() > 64 || self.has_gaps() && self.span() >= 64 {
            return None;
        }
        let gap = if self.has_gaps() { function.const_bits(otherwise)? } else { 0 };
        let mut numbers = vec![gap; self.span() as usize + 1];
        for (case, &result) in self.cases.iter().zip(results) {
            numbers[self.distance(case.0) as usize] = function.const_bits(result)?;
        }
        let (start, step) = (numbers[0], numbers.get(1)?.wrapping_sub(numbers[0]));
        if numbers.windows(2).all(|pair| pair[0].wrapping_add(step) & low_bits(ty.width()) == pair[1]) {
            return Some(Formula::Linear { start, step });
        }
        let width = (64 - numbers.iter().fold(1, |all, number| all | number).leading_zeros()).min(ty.width());
        let pack = || numbers.iter().rev().fold(0, |table, number| table << width | number);
        (width as usize * numbers.len() <= 64).then(|| Formula::Packed { table: pack(), width })
    }

    /// The result may be poison where the index is beyond the last case.
    fn apply(&mut self, formula: &Formula, index: Value, ty: Type) -> Value {
        match *formula {
            Formula::Linear { start, step } => {
                let index = self.resize(index, ty);
                let scaled = self.with_constant(Op::Mul, index, step);
                self.with_constant(Op::Add, scaled, start)
            }
            Formula::Packed { table, width } => {
                let word = if (self.span() + 1) * u64::from(width) <= 32 { Type::I32 } else { Type::I64 };
                let (table, index) = (self.constant(word, table), self.resize(index, word));
                let place = self.with_constant(Op::Mul, index, width.into());
                let shifted = self.graph.emit(self.block, Op::LShr, word, &[table, place]);
                let field = self.with_constant(Op::And, shifted, low_bits(width));
                self.resize(field, ty)
            }
        }
    }
}
