//! Moves a loop's test from its top to its bottom.
//!
//! A header that may leave the loop is copied into the preheader, where it guards the loop and often folds. The
//! original is then reached from the latch alone, and ends each pass. All loops share one repair of SSA form.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use warpwave_ir::{Block, Effects, Function, Module, Op, Result, Value};
use warpwave_lower::{Builder, Duplicate, move_loop_hints, repair_ssa};

use super::copy::{add_incoming, copy_instruction, copy_terminator};
use super::cost;
use super::nest::{Loop, Nest};
use crate::Context;

/// The size of the largest header that is copied.
const LARGEST_HEADER: u64 = 16;

pub fn rotate(context: Context, function: &mut Function) -> Result<bool> {
    let Some(nest) = Nest::find(function) else { return Ok(false) };
    let chosen: Vec<_> = nest.all_loops().iter().filter(|each| pays(context.module, function, &nest, each)).collect();
    if chosen.is_empty() {
        return Ok(false);
    }
    let (mut copies, mut duplicates) = (SecondaryMap::new(), Vec::new());
    let mut builder = Builder::new(context.module, function);
    for each in chosen {
        let first = duplicates.len();
        add_guard(&mut builder, each, &mut copies, &mut duplicates);
        duplicates[first..].iter().for_each(|duplicate| copies[duplicate.original] = None);
    }
    repair_ssa(function, &duplicates);
    Ok(true)
}

fn pays(module: &Module, function: &Function, nest: &Nest, candidate: &Loop) -> bool {
    let leaves = |block: Block| function.successors(block).iter().any(|&target| !nest.contains(candidate, target));
    let Loop { header, latch, .. } = *candidate;
    let is_empty_edge = function.blocks[latch].len() == 1 && nest.cfg.predecessors(latch) == [header];
    let can_copy = |&value: &Value| {
        !module.effects(function, value).contains(Effects::CONVERGENT) && cost::can_copy(module, function, value)
    };
    function.terminator(header).is_some_and(|last| matches!(function.op(last), Op::Branch(_)))
        && leaves(header)
        && !leaves(latch)
        && !is_empty_edge
        && function.blocks[header].iter().map(|&value| cost::size(module, function, value)).sum::<u64>()
            <= LARGEST_HEADER
        && function.blocks[header].iter().all(can_copy)
}

fn add_guard(
    builder: &mut Builder,
    of: &Loop,
    copies: &mut SecondaryMap<Value, Option<Value>>,
    duplicates: &mut Vec<Duplicate>,
) {
    let Loop { header, preheader, latch, .. } = *of;
    let (Some(test), Some(back)) = (builder.function.terminator(header), builder.function.terminator(latch)) else {
        return;
    };
    builder.function.blocks[preheader].pop();
    builder.switch_to(preheader);
    for position in 0..builder.function.blocks[header].len() - 1 {
        let original = builder.function.blocks[header][position];
        let copy = match builder.function.op(original) {
            Op::Phi(_) => of.inputs(builder.function, original)[0],
            _ => copy_instruction(builder, original, |old| copies[old].unwrap_or(old)),
        };
        copies[original] = Some(copy);
        duplicates.push(Duplicate { original, block: preheader, copy });
    }
    let condition = builder.function.operand(test, 0);
    copy_terminator(builder, test, &[copies[condition].unwrap_or(condition)], None);
    let function = &mut *builder.function;
    for target in SmallVec::<[Block; 2]>::from_slice(function.successors(preheader)) {
        for phi in SmallVec::<[Value; 8]>::from_slice(function.phis(target)) {
            let input = function.incoming(phi).find(|entry| entry.0 == header);
            add_incoming(function, phi, input.map(|entry| (preheader, entry.1)));
        }
    }
    move_loop_hints(function, back, test);
}
