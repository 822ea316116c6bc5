//! Operands that must be in scalar registers, but differ between lanes. A call with such a callee or descriptor becomes a
//! loop. Each round takes the first lane's value, and makes the call for all the lanes that share it.

use smallvec::{SmallVec, smallvec};
use warpwave_ir::{Function, IntPredicate, Op, Result, Type, Value};
use warpwave_lower::{Builder, Rewrite, rewrite};

use super::divergence::READ_FIRST_LANE;
use super::{Flow, lanes};
use crate::Unit;
use crate::convention::is_chain;
use crate::select::{READ_LANE, WRITE_LANE, intrinsic};

type Indices = SmallVec<[usize; 16]>;

/// `None` if there are none.
fn divergent_operands(unit: &Unit, function: &Function, flow: &Flow, user: Value) -> Option<Indices> {
    let mut indices: Indices = match (function.op(user), function.callee(user)) {
        // A chain call is uniform by its contract.
        (Op::Call(details), _) if is_chain(details.conv) => return None,
        (_, Some(_)) => intrinsic::scalar_operands(unit, function, user).collect(),
        _ => smallvec![0],
    };
    let escapes = |operand| {
        let mut loops = flow.layout.loops.around(flow.block_of(operand));
        loops.any(|header| {
            flow.routes.is_divergent_loop(header) && !flow.layout.loop_contains(header, flow.block_of(user))
        })
    };
    let differs = |operand| !flow.is_uniform(operand) || escapes(operand);
    indices.retain(|index| differs(function.operand(user, *index)));
    (!indices.is_empty()).then_some(indices)
}

/// Tells whether there were such operands.
pub fn make_operands_uniform(unit: &Unit, function: &mut Function, flow: &Flow) -> Result<bool> {
    let may_have_any = |&user: &Value| matches!(function.op(user), Op::Call(_) | READ_LANE | WRITE_LANE);
    let found = function.instructions().filter(may_have_any);
    let mut users: Vec<_> =
        found.filter_map(|user| Some((user, divergent_operands(unit, function, flow, user)?))).collect();
    if users.is_empty() {
        return Ok(false);
    }
    users.sort_unstable();
    rewrite(unit.module, function, |b, user| {
        Ok(match (users.binary_search_by_key(&user, |entry| entry.0), b.function.op(user)) {
            (Err(_), _) => Rewrite::Keep,
            (_, READ_LANE) => lanes::read(b, user),
            (_, WRITE_LANE) => lanes::write(b, user),
            (Ok(found), _) => {
                build_loop(b, user, &users[found].1);
                Rewrite::Remove
            }
        })
    })?;
    Ok(true)
}

/// The call's results turn into the phis that collect those of its copy, so that their users stay as they are.
fn build_loop(b: &mut Builder, call: Value, indices: &[usize]) {
    let [header, body, latch, rest] = [(); 4].map(|()| b.function.add_block());
    b.jump(header);
    b.switch_to(header);
    let (mut operands, mut is_served) = (b.function.operands(call).to_vec(), b.boolean(true));
    let mut words = Vec::new();
    for &index in indices {
        operands[index] = read_first_lane(b, operands[index], &mut words);
    }
    // One instruction compares two words.
    for pair in words.chunks(2) {
        let ty = Type::int(32 * pair.len() as u32);
        let [own, first] = [0, 1].map(|side| join_words(b, ty, pair.iter().map(|word| word[side])));
        let is_same = b.icmp(IntPredicate::Eq, own, first);
        is_served = b.and(is_served, is_same);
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

/// Adds each word of the value to `words`, with that of the first lane.
fn read_first_lane(b: &mut Builder, value: Value, words: &mut Vec<[Value; 2]>) -> Value {
    let (ty, start) = (Type::int(b.module.types.bits(b.ty(value))), words.len());
    let bits = b.reinterpret(value, ty);
    for shift in (0..ty.width().into()).step_by(32) {
        let shifted = b.binary_constant(Op::LShr, bits, shift);
        let word = b.resize(shifted, Type::I32, false);
        words.push([word, b.op(READ_FIRST_LANE, Type::I32, &[word])]);
    }
    let first = join_words(b, ty, words[start..].iter().map(|word| word[1]));
    b.reinterpret(first, b.ty(value))
}

fn join_words(b: &mut Builder, ty: Type, words: impl Iterator<Item = Value>) -> Value {
    let zero = b.constant(ty, 0);
    (0..).step_by(32).zip(words).fold(zero, |whole, (shift, word)| {
        let word = b.resize(word, ty, false);
        let placed = b.binary_constant(Op::Shl, word, shift);
        b.or(whole, placed)
    })
}
