//! Places new instructions right after the values that they are made from.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Function, Inst, Op, Type, Value};

/// Each value has at most one follower, which may have its own.
#[derive(Default)]
pub struct Followers {
    next: SecondaryMap<Value, Option<Value>>,
    leaves: Vec<Value>,
}

impl Followers {
    /// Makes an instruction that will stand after `leader`, which is not a phi. Those of leaves open the function.
    pub fn add(&mut self, function: &mut Function, leader: Value, op: Op, ty: Type, operands: &[Value]) -> Value {
        let mut inst = Inst::new(op, ty);
        inst.site = function[leader].site;
        let follower = function.create(inst, operands);
        self.next[leader] = Some(follower);
        self.leaves.extend(function.op(leader).is_leaf().then_some(leader));
        follower
    }

    pub fn place(self, function: &mut Function) {
        let chain = |first: Option<Value>| std::iter::successors(first, |&value| self.next[value]);
        for (block, values) in &mut function.blocks {
            if block != Function::ENTRY && values.iter().all(|&value| self.next[value].is_none()) {
                continue;
            }
            let leaves = if block == Function::ENTRY { &self.leaves[..] } else { &[] };
            let old = std::mem::replace(values, Vec::with_capacity(values.len() + 2 * leaves.len() + 8));
            for first in leaves.iter().map(|&leaf| self.next[leaf]).chain(old.into_iter().map(Some)) {
                chain(first).for_each(|value| values.push(value));
            }
        }
    }
}
