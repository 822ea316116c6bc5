//! A call whose callee or descriptor must be in scalar registers, but differs between lanes, becomes a loop. Each round
//! takes the first lane's value, and makes the call for all the lanes that share it.

use cranelift_entity::EntityRef;
use warpwave_ir::{Function, IntPredicate, Op, Result, Type, Value};
use warpwave_lower::{Builder, Rewrite, rewrite};

use super::Flow;
use super::divergence::READ_FIRST_LANE;
use crate::Unit;
use crate::convention::is_chain;
use crate::select::intrinsic;

fn divergent_operands(unit: &Unit, function: &Function, flow: &Flow, call: Value) -> Vec<usize> {
    // A chain call is uniform by its contract.
    if !matches!(function.op(call), Op::Call(details) if !is_chain(details.conv)) {
        return Vec::new();
    }
    let mut indices = match function.callee(call) {
        Some(callee) if unit.module[callee].is_intrinsic() => intrinsic::scalar_operands(unit, function, call),
        Some(_) => Vec::new(),
        None => vec![0],
    };
    let escapes = |operand| {
        let mut loops = flow.layout.loops.around(flow.block_of(operand));
        loops.any(|header| {
            flow.routes.is_divergent_loop(header) && !flow.layout.loop_contains(header, flow.block_of(call))
        })
    };
    indices.retain(|&index| !flow.is_uniform(function.operand(call, index)) || escapes(function.operand(call, index)));
    indices
}

/// Tells whether there were such calls.
pub fn repeat_for_each_value(unit: &Unit, function: &mut Function, flow: &Flow) -> Result<bool> {
    let found = function.instructions().map(|call| (call, divergent_operands(unit, function, flow, call)));
    let mut calls: Vec<_> = found.filter(|(_, indices)| !indices.is_empty()).collect();
    if calls.is_empty() {
        return Ok(false);
    }
    calls.sort_unstable();
    rewrite(unit.module, function, |b, call| {
        let Ok(found) = calls.binary_search_by_key(&call.index(), |entry| entry.0.index()) else {
            return Ok(Rewrite::Keep);
        };
        build_loop(b, call, &calls[found].1);
        Ok(Rewrite::Remove)
    })?;
    Ok(true)
}

/// The call's results turn into the phis that collect those of its copy, so that their users stay as they are.
fn build_loop(b: &mut Builder, call: Value, indices: &[usize]) {
    let [header, body, latch, rest] = [(); 4].map(|()| b.function.add_block());
    b.jump(header);
    b.switch_to(header);
    let (mut operands, mut is_served) = (b.function.operands(call).to_vec(), b.boolean(true));
    for &index in indices {
        let ty = b.ty(operands[index]);
        let own = b.reinterpret(operands[index], Type::int(b.module.types.bits(ty)));
        let first = read_first_lane(b, own);
        let is_same = b.icmp(IntPredicate::Eq, own, first);
        (operands[index], is_served) = (b.reinterpret(first, ty), b.and(is_served, is_same));
    }
    b.branch(is_served, body, latch);
    b.switch_to(body);
    let results = b.function.parts(call);
    let types: Vec<Type> = results.clone().map(|result| b.ty(result)).collect();
    let copy = b.emit_parts(b.function[call], &operands, &types);
    b.jump(latch);
    b.switch_to(latch);
    for (result, new) in results.zip(b.function.parts(copy)) {
        let undef = b.undef(b.ty(new));
        b.function.set_incoming(result, &[(header, undef), (body, new)]);
        b.place(result);
    }
    b.branch(is_served, rest, header);
    b.switch_to(rest);
}

fn read_first_lane(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let mut whole = b.constant(ty, 0);
    for shift in (0..ty.width().into()).step_by(32) {
        let shifted = b.binary_constant(Op::LShr, value, shift);
        let word = b.resize(shifted, Type::I32, false);
        let first = b.op(READ_FIRST_LANE, Type::I32, &[word]);
        let first = b.resize(first, ty, false);
        let placed = b.binary_constant(Op::Shl, first, shift);
        whole = b.or(whole, placed);
    }
    whole
}
