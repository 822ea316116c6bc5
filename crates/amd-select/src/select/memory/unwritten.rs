//! Finds the loads of a kernel that no write to the same global memory can precede. The scalar cache does not see
//! vector stores, so only those may go through it.
//!
//! Each `noalias` parameter is one object, and all other memory another. One dataflow finds the objects that each
//! pointer may point into, and a second those that may have been written on the way to each block.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Block, Effects, Function, GlobalId, Module, Op, Value};
use warpwave_lower::{exclusive_params, pointer_sources};

use super::spaces_overlap;
use crate::{Flow, space};

/// A bit for each object.
type Objects = u64;
const OTHER: Objects = 1 << 63;
const ANY: Objects = Objects::MAX;

/// A dataflow needs a round for each level of loops. Past these, everything counts as written.
const MAX_ROUNDS: usize = 8;

#[derive(Default)]
pub(super) struct Unwritten(SecondaryMap<Value, bool>);

impl Unwritten {
    pub fn find(module: &Module, id: GlobalId, function: &Function, flow: &Flow) -> Self {
        let is_uniform_load = |value: Value| {
            matches!(function.op(value), Op::Load(_))
                && function.ty(function.operand(value, 0)).space() == space::GLOBAL
                && flow.is_uniform(function.operand(value, 0))
        };
        let has_any = |&block: &Block| function.blocks[block].iter().copied().any(is_uniform_load);
        let blocks: Vec<Block> =
            flow.order().iter().copied().filter(|block| module[id].is_kernel() && has_any(block)).collect();
        if blocks.is_empty() {
            return Self::default();
        }
        let mut search = Search { module, function, flow, objects: SecondaryMap::with_default(ANY) };
        search.find_objects(id).and_then(|()| search.find_loads(&blocks)).unwrap_or_default()
    }

    pub fn contains(&self, load: Value) -> bool {
        self.0[load]
    }
}

struct Search<'a> {
    module: &'a Module,
    function: &'a Function,
    flow: &'a Flow,
    objects: SecondaryMap<Value, Objects>,
}

impl Search<'_> {
    fn find_objects(&mut self, id: GlobalId) -> Option<()> {
        let (function, exclusive) = (self.function, exclusive_params(self.module, id).ok()?);
        let mut bits = (0..63).map(|bit| 1 << bit);
        for (&param, is_exclusive) in function.params.iter().zip(exclusive) {
            self.objects[param] = if is_exclusive { bits.next().unwrap_or(OTHER) } else { OTHER };
        }
        let in_order = self.flow.order().iter().flat_map(|&block| &function.blocks[block]).copied();
        let derived: Vec<Value> = in_order.filter(|&value| !pointer_sources(function, value).is_empty()).collect();
        derived.iter().for_each(|&pointer| self.objects[pointer] = 0);
        let mut sweep = || {
            derived.iter().fold(true, |is_settled, &pointer| {
                let all = pointer_sources(function, pointer).iter().fold(0, |all, &source| all | self.of(source));
                is_settled & (std::mem::replace(&mut self.objects[pointer], all) == all)
            })
        };
        (0..MAX_ROUNDS).any(|_| sweep()).then_some(())
    }

    fn of(&self, pointer: Value) -> Objects {
        match self.function.op(pointer) {
            Op::Global(_) => OTHER,
            Op::Const(0) | Op::Undef | Op::Poison => 0,
            _ => self.objects[pointer],
        }
    }

    fn find_loads(&self, blocks: &[Block]) -> Option<Unwritten> {
        let (function, order) = (self.function, self.flow.order());
        let (mut within, mut before) = (SecondaryMap::<Block, Objects>::new(), SecondaryMap::<Block, Objects>::new());
        for &block in order {
            within[block] = function.blocks[block].iter().fold(0, |all, &value| all | self.written_by(value));
        }
        let mut sweep = || {
            let mut is_settled = true;
            for &block in order {
                let after = before[block] | within[block];
                for &next in function.successors(block) {
                    is_settled &= after & !before[next] == 0;
                    before[next] |= after;
                }
            }
            is_settled
        };
        (0..MAX_ROUNDS).any(|_| sweep()).then_some(())?;
        let mut loads = Unwritten::default();
        for &block in blocks {
            let mut written = before[block];
            for &value in &function.blocks[block] {
                written |= self.written_by(value);
                if let Op::Load(_) = function.op(value) {
                    loads.0[value] = self.of(function.operand(value, 0)) & written == 0;
                }
            }
        }
        Some(loads)
    }

    #[inline]
    fn written_by(&self, value: Value) -> Objects {
        if self.module.effects(self.function, value).contains(Effects::WRITE) { self.reached_by(value) } else { 0 }
    }

    /// An access that may receive another thread's signal counts for all that this thread may have written.
    fn reached_by(&self, value: Value) -> Objects {
        let function = self.function;
        match function.op(value) {
            Op::Fence(..) => 0,
            Op::AtomicRmw(..) if !self.flow.users(value).is_empty() => ANY,
            Op::Store(_) | Op::AtomicRmw(..) => {
                let pointer = function.operand(value, 0);
                if spaces_overlap(function.ty(pointer).space(), space::GLOBAL) { self.of(pointer) } else { 0 }
            }
            _ => ANY,
        }
    }
}
