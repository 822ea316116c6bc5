//! Phis that choose nothing, or the same as another phi of their block.

use std::hash::{Hash, Hasher};

use cranelift_entity::EntityRef;
use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};
use warpwave_ir::{Block, Flags, Op, Value};

use super::{State, Sweep};

/// How many entries are looked at to see that a cycle of phis only hands one value around.
const MOST_ENTRIES: usize = 64;

/// An entry of a phi, in a form that is equal for two counters which start and step alike.
#[derive(PartialEq, Eq, Hash)]
enum Input {
    Value(Value),
    Step(Op, Flags, Value),
}

impl Sweep<'_> {
    pub(super) fn phis(&mut self, block: Block, phis: &[Value]) {
        if phis.is_empty() {
            return;
        }
        let predecessors = self.cfg.predecessors(block);
        let has_dead_edges = self.has_lost_edges && predecessors.iter().any(|&from| !self.has_edge(from, block));
        let mut kept = SmallVec::<[(u64, Value); 8]>::new();
        for &phi in phis {
            if has_dead_edges {
                let live = self.builder.function.incoming(phi).filter(|entry| self.has_edge(entry.0, block));
                let live: SmallVec<[_; 4]> = live.collect();
                self.builder.function.set_incoming(phi, &live);
            }
            self.forward_inputs(phi);
            match self.only_input(phi, block) {
                Some(input) => self.replace(phi, input),
                None => kept.push((if phis.len() > 1 { self.hash(phi) } else { 0 }, phi)),
            }
        }
        self.merge_equal(&mut kept);
        let is_open = predecessors.iter().any(|from| self.states[from.index()] == State::Unvisited);
        for &phi in phis {
            if self.forwarded(phi) == phi {
                self.builder.place(phi);
                self.open_phis.extend(is_open.then_some(phi));
                self.note_range(phi, block);
            }
        }
    }

    pub(super) fn forward_inputs(&mut self, phi: Value) {
        for input in self.builder.function.operands_mut(phi) {
            *input = self.forward.get(input.index()).copied().unwrap_or(*input);
        }
    }

    /// Whether the value is a leaf or stands in a finished block.
    pub(super) fn is_settled(&self, value: Value) -> bool {
        self.home(value).is_some() || self.builder.function.op(value).is_leaf()
    }

    fn home(&self, value: Value) -> Option<Block> {
        *self.homes.get(value.index())?
    }

    /// The one value that reaches the phi, be it through phis that come later.
    fn only_input(&self, phi: Value, block: Block) -> Option<Value> {
        let function = &*self.builder.function;
        let mut web: SmallVec<[Value; 8]> = smallvec![phi];
        let (mut only, mut undefined) = (None, None);
        let (mut next, mut budget) = (0, MOST_ENTRIES + function.operands(phi).len());
        while let Some(&member) = web.get(next) {
            next += 1;
            budget = budget.checked_sub(function.operands(member).len())?;
            for input in function.operands(member).iter().map(|&input| self.forwarded(input)) {
                match function.op(input) {
                    Op::Undef => undefined = Some(input),
                    Op::Poison => undefined = undefined.or(Some(input)),
                    _ if self.is_settled(input) => (*only.get_or_insert(input) == input).then_some(())?,
                    Op::Phi(_) if web.contains(&input) => {}
                    Op::Phi(_) if web.len() < MOST_ENTRIES => web.push(input),
                    _ => return None,
                }
            }
        }
        let (Some(value), Some(undefined)) = (only, undefined) else { return only.or(undefined) };
        // What may be poison cannot stand for undef.
        let can_stand_in = match function.op(undefined) {
            Op::Undef => matches!(function.op(value), Op::Const(_) | Op::Global(_)),
            _ => self.home(value).is_none_or(|home| self.builder.dominates(home, block)),
        };
        can_stand_in.then_some(value)
    }

    fn inputs(&self, phi: Value) -> impl Iterator<Item = (Block, Input)> {
        let function = &*self.builder.function;
        function.incoming(phi).map(move |(from, input)| match *function.operands(input) {
            [counter, step] if counter == phi && function.op(input).is_int_binary() => {
                (from, Input::Step(function.op(input), function[input].flags, self.forwarded(step)))
            }
            _ => (from, Input::Value(input)),
        })
    }

    fn hash(&self, phi: Value) -> u64 {
        let mut hasher = FxHasher::default();
        self.inputs(phi).for_each(|entry| entry.hash(&mut hasher));
        hasher.finish()
    }

    fn merge_equal(&mut self, phis: &mut [(u64, Value)]) {
        phis.sort_unstable();
        for run in phis.chunk_by(|first, second| first.0 == second.0) {
            let first = run[0].1;
            for &(_, other) in &run[1..] {
                if self.inputs(first).eq(self.inputs(other)) {
                    self.replace(other, first);
                }
            }
        }
    }
}
