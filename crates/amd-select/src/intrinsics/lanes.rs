//! Reductions and shuffles over a wave, built from simpler intrinsics on canonical form.

use warpwave_amd_isa::{DppControl, Features, Isa, WaveSize};
use warpwave_ir::{IntPredicate, Intrinsic, Op, Type, Value};
use warpwave_lower::Builder;

use super::Definition;
use super::lower::call_helper;
use super::row::Identity;

/// The strategy that asks for a loop.
const BY_LOOP: u64 = 1;
const ROW: usize = 16;
/// Each reaches the other half of a group of 2, 4, 8 and 16 lanes.
const PARTNERS: [DppControl; 4] = [
    DppControl::QuadPerm(0b10_11_00_01),
    DppControl::QuadPerm(0b01_00_11_10),
    DppControl::RowHalfMirror,
    DppControl::RowMirror,
];

pub(super) fn reduce(
    b: &mut Builder,
    definition: &Definition,
    (op, identity): (Op, Identity),
    arguments: &[Value],
    lanes: u32,
) -> Value {
    let (ty, value) = (definition.result, arguments[0]);
    let sign = 1 << (ty.width() - 1);
    let identity = match identity {
        Identity::Zero => 0,
        Identity::Ones => u64::MAX,
        Identity::SignBit => sign,
        Identity::AllButSign => sign - 1,
    };
    let identity = b.constant(ty, identity);
    // A sum of floats depends on its order.
    if matches!(op, Op::FAdd | Op::FSub) || b.function.const_bits(arguments[1]) == Some(BY_LOOP) {
        return fold_lanes(b, definition, lanes, [identity, value], |b, total, _, term| b.op(op, ty, &[total, term]));
    }
    let total = combine_rows(b, definition, if op == Op::Sub { Op::Add } else { op }, [identity, value], lanes);
    if op == Op::Sub { b.neg(total) } else { total }
}

/// In the whole wave, each lane gathers the total of its row. The scalar unit then combines the rows.
fn combine_rows(b: &mut Builder, definition: &Definition, op: Op, [identity, value]: [Value; 2], lanes: u32) -> Value {
    let (ty, [read, set_inactive, exchange, whole_wave]) = (b.ty(value), [1, 2, 3, 4].map(|i| definition.helpers[i]));
    let (all, undefined, bound) = (b.constant(Type::I32, 0xf), b.undef(ty), b.boolean(true));
    let mut rows = call_helper(b, set_inactive, ty, &[value, identity]);
    for control in PARTNERS {
        let control = b.constant(Type::I32, control.code().unwrap_or(0).into());
        let partner = call_helper(b, exchange, ty, &[undefined, rows, control, all, all, bound]);
        rows = b.op(op, ty, &[partner, rows]);
    }
    let mut total = None;
    for first in (0..lanes).step_by(ROW) {
        let lane = b.constant(Type::I32, first.into());
        let row = call_helper(b, read, ty, &[rows, lane]);
        total = Some(total.map_or(row, |total| b.op(op, ty, &[total, row])));
    }
    call_helper(b, whole_wave, ty, &[total.unwrap_or(identity)])
}

pub(super) fn shuffle(b: &mut Builder, definition: &Definition, value: Value, source: Value, isa: Isa) -> Value {
    let (ty, lanes) = (definition.result, isa.wave.lanes());
    let bits = b.module.types.bits(ty);
    // Where a wave of 64 runs as two halves, a permutation stays within each.
    if isa.has(Features::WAVE32) && isa.wave == WaveSize::Wave64 || bits != 32 {
        let source = b.binary_constant(Op::And, source, (lanes - 1).into());
        return fold_lanes(b, definition, lanes, [value; 2], |b, chosen, lane, term| {
            let is_wanted = b.icmp(IntPredicate::Eq, source, lane);
            b.select(is_wanted, term, chosen)
        });
    }
    let (address, word) = (b.binary_constant(Op::Shl, source, 2), b.reinterpret(value, Type::I32));
    let moved = call_helper(b, definition.helpers[2], Type::I32, &[address, word]);
    b.reinterpret(moved, ty)
}

/// A uniform loop over the active lanes. Each `step` gets the result so far, a lane's number, and its `value`.
fn fold_lanes(
    b: &mut Builder,
    definition: &Definition,
    lanes: u32,
    [start, value]: [Value; 2],
    step: impl FnOnce(&mut Builder, Value, Value, Value) -> Value,
) -> Value {
    let (ty, mask_type, always) = (definition.result, Type::int(lanes), b.boolean(true));
    let active = call_helper(b, definition.helpers[0], Type::I64, &[always]);
    let active = b.resize(active, mask_type, false);
    let (before, body, after) = (b.block(), b.function.add_block(), b.function.add_block());
    b.jump(body);

    b.switch_to(body);
    let (waiting, total) = (b.phi(mask_type), b.phi(ty));
    let lane = b.intrinsic(Intrinsic::Cttz, &[waiting, always]);
    let lane = b.resize(lane, Type::I32, false);
    let term = call_helper(b, definition.helpers[1], ty, &[value, lane]);
    let next_total = step(b, total, lane, term);
    let below = b.binary_constant(Op::Add, waiting, u64::MAX);
    let next_waiting = b.and(waiting, below);
    let is_more = b.icmp_constant(IntPredicate::Ne, next_waiting, 0);
    b.branch(is_more, body, after);
    b.function.set_incoming(waiting, &[(before, active), (body, next_waiting)]);
    b.function.set_incoming(total, &[(before, start), (body, next_total)]);

    b.switch_to(after);
    next_total
}
