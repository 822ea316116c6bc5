//! Lets allocas whose lifetimes never meet share their memory, and removes the lifetime markers. On canonical form.
//!
//! A forward dataflow finds the allocas that may be alive at each block. Two conflict if one may be alive where the
//! other starts. From the largest down, each alloca then joins the first slot with which it has no conflict.

use std::cmp::Reverse;

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_ir::{Cfg, Function, Intrinsic, Op, Value};

use crate::rewrite::forward_operands;

/// One bit for each candidate. Only the largest allocas are candidates, so that a set has a fixed size.
type Set = [u128; 2];
const MAX_CANDIDATES: usize = 256;
/// The dataflow needs a round for each level of loops. Past these, nothing is shared.
const MAX_ROUNDS: usize = 16;

fn only(index: usize) -> Set {
    std::array::from_fn(|word| u128::from(word == index / 128) << (index % 128))
}

fn union(first: Set, second: Set) -> Set {
    [first[0] | second[0], first[1] | second[1]]
}

fn meets(first: Set, second: Set) -> bool {
    first[0] & second[0] != 0 || first[1] & second[1] != 0
}

pub fn share_slots(function: &mut Function) {
    let markers: Vec<Value> = function.instructions().filter(|&value| function.op(value).marks_lifetime()).collect();
    if markers.is_empty() {
        return;
    }
    let candidates = candidates(function, &markers);
    let conflicts = conflicts(function, &candidates);
    for block in function.blocks.keys() {
        let mut values = std::mem::take(&mut function.blocks[block]);
        values.retain(|&value| !function.op(value).marks_lifetime());
        function.blocks[block] = values;
    }
    if let Some(conflicts) = conflicts {
        merge(function, &candidates, &conflicts);
    }
}

/// The allocas of fixed size that start their lifetimes with a marker, the largest first.
fn candidates(function: &Function, markers: &[Value]) -> Vec<Value> {
    let mut starts = SecondaryMap::<Value, bool>::new();
    for &marker in markers {
        let object = function.operand(marker, 0);
        // Older IR may mark any pointer, and then there is no telling which allocas are meant.
        if !matches!(function.op(object), Op::Alloca(..)) {
            return Vec::new();
        }
        starts[object] |= function.op(marker) == Op::Intrinsic(Intrinsic::LifetimeStart);
    }
    let size = |alloca: Value| function.const_bits(function.operand(alloca, 0));
    let entry = function.blocks[Function::ENTRY].iter().copied();
    let mut candidates: Vec<Value> = entry.filter(|&value| starts[value] && size(value).is_some()).collect();
    candidates.sort_by_key(|&alloca| Reverse(size(alloca)));
    candidates.truncate(MAX_CANDIDATES);
    candidates
}

/// For each candidate, those that may be alive where it starts.
fn conflicts(function: &Function, candidates: &[Value]) -> Option<Vec<Set>> {
    if candidates.len() < 2 {
        return None;
    }
    let mut numbers = SecondaryMap::<Value, Option<u8>>::new();
    (0..=u8::MAX).zip(candidates).for_each(|(number, &alloca)| numbers[alloca] = Some(number));
    let cfg = Cfg::new(function);
    let (mut conflicts, mut alive_after) =
        (vec![Set::default(); candidates.len()], vec![Set::default(); cfg.block_count()]);
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        for &block in cfg.order() {
            let mut alive =
                cfg.predecessors(block).iter().map(|from| alive_after[from.index()]).fold(Set::default(), union);
            for &marker in function.blocks[block].iter().filter(|&&value| function.op(value).marks_lifetime()) {
                let Some(number) = numbers[function.operand(marker, 0)].map(usize::from) else { continue };
                if function.op(marker) == Op::Intrinsic(Intrinsic::LifetimeStart) {
                    conflicts[number] = union(conflicts[number], alive);
                    alive = union(alive, only(number));
                } else {
                    alive[number / 128] &= !(1 << (number % 128));
                }
            }
            changed |= std::mem::replace(&mut alive_after[block.index()], alive) != alive;
        }
        if !changed {
            return Some(conflicts);
        }
    }
    None
}

struct Slot {
    alloca: Value,
    members: Set,
    conflicts: Set,
}

fn merge(function: &mut Function, candidates: &[Value], conflicts: &[Set]) {
    let mut forward: Vec<Value> = function.values().collect();
    let mut slots: Vec<Slot> = Vec::new();
    for (number, (&alloca, &conflicts)) in candidates.iter().zip(conflicts).enumerate() {
        let fits = |slot: &&mut Slot| {
            !meets(slot.members, conflicts)
                && !meets(slot.conflicts, only(number))
                && function.ty(slot.alloca) == function.ty(alloca)
        };
        let Some(slot) = slots.iter_mut().find(fits) else {
            slots.push(Slot { alloca, members: only(number), conflicts });
            continue;
        };
        (slot.members, slot.conflicts) = (union(slot.members, only(number)), union(slot.conflicts, conflicts));
        if let (Op::Alloca(_, needed), Op::Alloca(_, align)) = (function.op(alloca), &mut function[slot.alloca].op) {
            *align = needed.max(*align);
        }
        forward[alloca.index()] = slot.alloca;
    }
    function.values().for_each(|value| forward_operands(function, value, &forward));
    function.blocks[Function::ENTRY].retain(|&value| forward[value.index()] == value);
    // A slot must come before the uses of all its members.
    hoist_fixed_allocas(function);
}

/// Moves the entry block's allocas of fixed size to its start.
pub(crate) fn hoist_fixed_allocas(function: &mut Function) {
    let is_fixed = |value: Value| {
        matches!(function.op(value), Op::Alloca(..)) && function.const_bits(function.operand(value, 0)).is_some()
    };
    let (mut fixed, others): (Vec<Value>, Vec<Value>) =
        function.blocks[Function::ENTRY].iter().partition(|&&value| is_fixed(value));
    fixed.extend(others);
    function.blocks[Function::ENTRY] = fixed;
}
