//! Lanes and members taken from values that were just put together.

use warpwave_ir::{Op, Type, Value};

use crate::Builder;

/// How many insertions to look through.
const MAX_CHAIN: usize = 16;

pub(super) fn lane(builder: &mut Builder, ty: Type, mut vector: Value, index: Value) -> Option<Value> {
    let function = &*builder.function;
    let lane = function.const_bits(index).filter(|&lane| lane < function.ty(vector).lanes().into())?;
    for _ in 0..MAX_CHAIN {
        match (function.op(vector), function.operands(vector)) {
            (Op::BuildVector, lanes) => return Some(lanes[lane as usize]),
            (op @ (Op::Const(_) | Op::Undef | Op::Poison), _) => return Some(builder.function.leaf(op, ty)),
            (Op::InsertElement, &[_, element, at]) if function.const_bits(at)? == lane => return Some(element),
            (Op::InsertElement, &[rest, ..]) => vector = rest,
            _ => break,
        }
    }
    None
}

pub(super) fn vector(builder: &mut Builder, ty: Type, lanes: &[Value]) -> Option<Value> {
    let function = &*builder.function;
    match function.op(lanes[0]) {
        op @ (Op::Const(_) | Op::Undef | Op::Poison) => {
            lanes.iter().all(|&lane| lane == lanes[0]).then(|| builder.function.leaf(op, ty))
        }
        Op::ExtractElement => {
            let whole = function.operand(lanes[0], 0);
            let in_place = |(index, &lane): (u64, &Value)| {
                function.op(lane) == Op::ExtractElement
                    && function.operand(lane, 0) == whole
                    && function.const_bits(function.operand(lane, 1)) == Some(index)
            };
            (function.ty(whole) == ty && (0..).zip(lanes).all(in_place)).then_some(whole)
        }
        _ => None,
    }
}

pub(super) fn member(builder: &mut Builder, ty: Type, mut aggregate: Value, path: &[Value]) -> Option<Value> {
    let function = &*builder.function;
    for _ in 0..MAX_CHAIN {
        match (function.op(aggregate), function.operands(aggregate)) {
            (op @ (Op::Const(_) | Op::Undef | Op::Poison), _) => return Some(builder.function.leaf(op, ty)),
            (Op::InsertValue, [_, member, at @ ..]) if at == path => return Some(*member),
            (Op::InsertValue, [rest, _, at @ ..]) if at.iter().zip(path).any(|(a, b)| a != b) => aggregate = *rest,
            _ => break,
        }
    }
    None
}
