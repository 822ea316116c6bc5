//! Switches as balanced trees of comparisons, with jump tables where the cases are dense and the target has them.
//!
//! Neighbouring cases with one target become a range. The tree knows which values can reach each of its nodes, so a
//! range is tested only on the sides that are still open. The phis are mended afterwards, all in one go.

use warpwave_ir::{Block, Function, IntPredicate, Module, Op, Type, Value};

use crate::{Builder, Target};

/// Up to this many ranges are tested one after the other.
const LONGEST_CHAIN: usize = 3;
/// A table needs this many ranges, and has at most so many entries for each.
const SMALLEST_TABLE: usize = 5;
const MOST_ENTRIES: u64 = 8;

#[derive(Clone, Copy)]
struct Range {
    first: i64,
    last: i64,
    target: Block,
}

/// An edge of a tree that stands for one of its switch. `from` is `None` for the switch's own edge, which is gone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    target: Block,
    switch: Block,
    from: Option<Block>,
}

/// Tells whether there were any. Blocks that only an unreachable default led to are left for the caller to prune.
pub fn expand_switches(module: &Module, target: &dyn Target, function: &mut Function) -> bool {
    let is_switch = |&(_, last): &(Block, Value)| matches!(function.op(last), Op::Switch(_));
    let ends = function.blocks.iter().filter_map(|(block, values)| Some((block, *values.last()?)));
    let switches: Vec<(Block, Value)> = ends.filter(is_switch).collect();
    if switches.is_empty() {
        return false;
    }
    let (mut builder, mut edges) = (Builder::new(module, function), Vec::new());
    let has_tables = target.has_jump_tables();
    for (block, switch) in switches {
        let function = &mut *builder.function;
        function.blocks[block].pop();
        let (targets, operands) = (function.blocks_of(switch).to_vec(), function.operands(switch).to_vec());
        edges.extend(targets.iter().map(|&target| Edge { target, switch: block, from: None }));
        builder.site = function[switch].site;
        builder.switch_to(block);
        let mut tree = Tree {
            builder: &mut builder,
            edges: &mut edges,
            block,
            value: operands[0],
            default: targets[0],
            has_tables,
        };
        tree.build(&operands[1..], &targets[1..]);
    }
    mend_phis(function, edges);
    true
}

fn mend_phis(function: &mut Function, mut edges: Vec<Edge>) {
    edges.sort_unstable();
    edges.dedup();
    let mut incoming = Vec::new();
    for edges in edges.chunk_by(|a, b| a.target == b.target) {
        for phi in function.phis(edges[0].target).to_vec() {
            incoming.clear();
            for (block, value) in function.incoming(phi) {
                let start = edges.partition_point(|edge| edge.switch < block);
                match &edges[start..edges.partition_point(|edge| edge.switch <= block)] {
                    [] => incoming.push((block, value)),
                    new => incoming.extend(new.iter().filter_map(|edge| Some((edge.from?, value)))),
                }
            }
            function.set_incoming(phi, &incoming);
        }
    }
}

struct Tree<'t, 'f> {
    builder: &'t mut Builder<'f>,
    edges: &'t mut Vec<Edge>,
    /// Where the switch stood.
    block: Block,
    value: Value,
    default: Block,
    has_tables: bool,
}

impl Tree<'_, '_> {
    fn build(&mut self, cases: &[Value], targets: &[Block]) {
        let width = self.builder.ty(self.value).width();
        if width > 64 {
            for (&case, &target) in cases.iter().zip(targets) {
                let matches = self.builder.icmp(IntPredicate::Eq, self.value, case);
                self.leave_if(matches, target);
            }
            return self.leave(self.default);
        }
        let (least, greatest) = match self.builder.known_bits(self.value) {
            known if known.is_non_negative(width) => (known.min as i64, known.max as i64),
            _ => (i64::MIN >> (64 - width), i64::MAX >> (64 - width)),
        };
        let function = &*self.builder.function;
        let mut ranges: Vec<Range> = (cases.iter().zip(targets))
            .filter(|&(_, &target)| target != self.default)
            .filter_map(|(&case, &target)| {
                function.const_signed(case).map(|first| Range { first, last: first, target })
            })
            .filter(|range| (least..=greatest).contains(&range.first))
            .collect();
        ranges.sort_unstable_by_key(|range| range.first);
        let is_complete =
            function.blocks[self.default].first().is_some_and(|&only| function.op(only) == Op::Unreachable);
        ranges.dedup_by(|next, range| {
            let joins = next.target == range.target && (is_complete || next.first - 1 == range.last);
            range.last = if joins { next.last } else { range.last };
            joins
        });
        if is_complete && let [lowest, .., highest] | [lowest @ highest] = *ranges {
            close_gaps(&mut ranges);
            return self.search(&ranges, lowest.first, highest.last);
        }
        self.search(&ranges, least, greatest);
    }

    /// Finds the range of a value that lies from `least` to `greatest`.
    fn search(&mut self, ranges: &[Range], least: i64, greatest: i64) {
        if ranges.len() <= LONGEST_CHAIN {
            return self.chain(ranges, least, greatest);
        }
        let (first, last) = (ranges[0].first, ranges[ranges.len() - 1].last);
        if self.has_tables
            && ranges.len() >= SMALLEST_TABLE
            && last.abs_diff(first) < MOST_ENTRIES * ranges.len() as u64
        {
            return self.table(ranges, least, greatest);
        }
        let (below, above) = ranges.split_at(ranges.len() / 2);
        let pivot = above[0].first;
        let is_below = self.compare(IntPredicate::Slt, self.value, pivot);
        let [left, right] = [(); 2].map(|()| self.builder.function.add_block());
        self.builder.branch(is_below, left, right);
        self.builder.switch_to(left);
        self.search(below, least, pivot - 1);
        self.builder.switch_to(right);
        self.search(above, pivot, greatest);
    }

    fn table(&mut self, ranges: &[Range], least: i64, greatest: i64) {
        let (mut first, last) = (ranges[0].first, ranges[ranges.len() - 1].last);
        // A few more entries save the subtraction.
        if (0..MOST_ENTRIES as i64).contains(&first) {
            first = 0;
        }
        let distance = self.builder.binary_constant(Op::Sub, self.value, first as u64);
        if least < first || greatest > last {
            let outside = self.compare(IntPredicate::Ugt, distance, last - first);
            self.leave_if(outside, self.default);
        }
        // The first is the switch's default, which is never taken.
        let mut targets = vec![ranges[0].target];
        for range in ranges {
            targets.resize((range.first - first) as usize + 1, self.default);
            targets.resize((range.last - first) as usize + 2, range.target);
        }
        let mut operands = vec![self.builder.resize(distance, Type::I32, false)];
        operands.extend((0..targets.len() as u64 - 1).map(|case| self.builder.constant(Type::I32, case)));
        targets.iter().for_each(|&target| self.record(target));
        let list = self.builder.function.add_block_list(&targets);
        self.builder.op(Op::Switch(list), Type::VOID, &operands);
    }

    fn chain(&mut self, ranges: &[Range], mut least: i64, greatest: i64) {
        for &Range { first, last, target } in ranges {
            let inside = match (first == least, last == greatest) {
                (true, true) => return self.leave(target),
                _ if first == last => self.compare(IntPredicate::Eq, self.value, first),
                (true, false) => self.compare(IntPredicate::Slt, self.value, last + 1),
                (false, true) => self.compare(IntPredicate::Sgt, self.value, first - 1),
                (false, false) => {
                    let distance = self.builder.binary_constant(Op::Sub, self.value, first as u64);
                    self.compare(IntPredicate::Ule, distance, last.wrapping_sub(first))
                }
            };
            self.leave_if(inside, target);
            if first == least {
                least = last + 1;
            }
        }
        self.leave(self.default);
    }

    fn compare(&mut self, predicate: IntPredicate, value: Value, number: i64) -> Value {
        self.builder.icmp_constant(predicate, value, number as u64)
    }

    fn leave_if(&mut self, condition: Value, target: Block) {
        let next = self.builder.function.add_block();
        self.record(target);
        self.builder.branch(condition, target, next);
        self.builder.switch_to(next);
    }

    fn leave(&mut self, target: Block) {
        self.record(target);
        self.builder.jump(target);
    }

    fn record(&mut self, target: Block) {
        self.edges.push(Edge { target, switch: self.block, from: Some(self.builder.block()) });
    }
}

/// Shares out the values that no case has, since they never occur.
fn close_gaps(ranges: &mut [Range]) {
    for index in 1..ranges.len() {
        ranges[index - 1].last = ranges[index].first - 1;
    }
}
