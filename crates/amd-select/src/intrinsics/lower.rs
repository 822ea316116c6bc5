//! The intrinsics that become operations of the neutral IR, and so fold and share like any others.

use smallvec::SmallVec;
use warpwave_amd_isa::Opcode;
use warpwave_ir::{
    Access, Attributes, Call, CallConv, Effects, Flags, FloatPredicate, Function, GlobalId, IntPredicate, Intrinsic,
    Op, Ordering, Result, SyncScope, Type, Value, bail,
};
use warpwave_lower::{Builder, Rewrite, rewrite};

use super::lanes::{reduce, shuffle};
use super::row::{Early, Late};
use super::{Definition, Recipe};
use crate::convention::ShaderStage;
use crate::lower::machine;
use crate::{Unit, space};

/// The number of the first integer predicate in LLVM.
const FIRST_INT_PREDICATE: u64 = 32;

type Arguments = SmallVec<[Value; 4]>;

/// The graphics languages define these by the hardware's approximations, and their front ends set no flag.
fn allow_graphics_precision(function: &mut Function) {
    for value in function.values() {
        if let Op::Intrinsic(Intrinsic::Sin | Intrinsic::Cos | Intrinsic::Pow) = function.op(value) {
            function[value].flags |= Flags::APPROXIMATE;
        }
    }
}

/// Runs on canonical form.
pub(crate) fn lower_early(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<()> {
    if ShaderStage::of(&unit.module[id]).is_some() {
        allow_graphics_precision(function);
    }
    let shape = unit.group_size(id).required;
    let is_early =
        |call| unit.intrinsics.of(function, call).is_some_and(|it| matches!(it.row.recipe, Recipe::Early(_)));
    let changes = |value| match function.op(value) {
        Op::Load(_) => shape.is_some() && loaded_extent(unit, function, value).is_some(),
        op => matches!(op, Op::Call(_)) && is_early(value),
    };
    if shape.is_none() && !unit.intrinsics.has_early_recipes || !function.values().any(changes) {
        return Ok(());
    }
    rewrite(unit.module, function, |b, value| {
        if let Some(extent) = shape.and_then(|shape| Some(shape[loaded_extent(unit, b.function, value)?])) {
            return Ok(Rewrite::Replace(b.constant(Type::I16, extent.into())));
        }
        let Some(definition) = unit.intrinsics.of(b.function, value) else { return Ok(Rewrite::Keep) };
        let Recipe::Early(recipe) = definition.row.recipe else { return Ok(Rewrite::Keep) };
        let arguments = Arguments::from_slice(&b.function.operands(value)[1..]);
        Ok(Rewrite::Replace(match recipe {
            Early::Compare => compare(b, definition, &arguments)?,
            Early::Reduce(op, identity) => {
                reduce(b, definition, (op, identity), &arguments, unit.target_of(id).isa.wave.lanes())
            }
            Early::Shuffle => shuffle(b, definition, arguments[0], arguments[1], unit.target_of(id).isa),
            Early::FatToLds => fat_to_lds(b, definition, value, &arguments),
            Early::Modify(operation, _) => {
                let plain = Access::plain(b.module.types.align(definition.result));
                let access = Access { ordering: Ordering::Monotonic, scope: SyncScope::SINGLE_THREAD, ..plain };
                b.op(Op::AtomicRmw(operation, access), definition.result, &arguments)
            }
            Early::Undefined => b.undef(definition.result),
            Early::MakeResource => make_resource(b, definition.result, &arguments),
            Early::Multiply24(shift) => {
                let [left, right] = [0, 1].map(|index| {
                    let raised = b.binary_constant(Op::Shl, arguments[index], 8);
                    let factor = b.binary_constant(shift, raised, 8);
                    b.resize(factor, Type::I64, shift == Op::AShr)
                });
                b.mul(left, right)
            }
        }))
    })
}

/// The axis whose number of threads an instruction loads, from the dispatch packet or the hidden arguments.
fn loaded_extent(unit: &Unit, function: &Function, load: Value) -> Option<usize> {
    let is_plain = || !unit.module.effects(function, load).contains(Effects::OTHER);
    let is_load = matches!(function.op(load), Op::Load(_)) && function.ty(load) == Type::I16 && is_plain();
    let address = is_load.then(|| function.operand(load, 0)).filter(|&address| function.op(address) == Op::PtrAdd)?;
    let first = match unit.intrinsics.of(function, function.operand(address, 0))?.row.name {
        "dispatch.ptr" => 4,
        "implicitarg.ptr" => 12,
        _ => return None,
    };
    let offset = function.const_bits(function.operand(address, 1))?;
    (0..3).position(|axis| offset == first + 2 * axis)
}

/// For any call in legal form.
pub(crate) fn lower_call(unit: &Unit, b: &mut Builder, call: Value) -> Rewrite {
    let Some(definition) = unit.intrinsics.of(b.function, call) else { return Rewrite::Keep };
    let (Recipe::Machine(opcode) | Recipe::Late(_, opcode)) = definition.row.recipe else { return Rewrite::Keep };
    let (ty, arguments) = (b.ty(call), Arguments::from_slice(&b.function.operands(call)[1..]));
    Rewrite::Replace(match definition.row.recipe {
        Recipe::Late(Late::FastDivide, _) => fast_divide(b, opcode, arguments[0], arguments[1]),
        Recipe::Late(Late::Finite, _) => {
            let limits = match ty {
                Type::F32 => [f32::MAX, f32::MIN].map(|limit| limit.to_bits().into()),
                _ => [f64::MAX, f64::MIN].map(f64::to_bits),
            };
            let (result, [most, least]) = (machine(b, opcode, ty, &arguments), limits.map(|bits| b.constant(ty, bits)));
            let result = b.intrinsic(Intrinsic::MinNum, &[result, most]);
            b.intrinsic(Intrinsic::MaxNum, &[result, least])
        }
        _ => machine(b, opcode, ty, &arguments),
    })
}

/// The operation that calls an intrinsic, and its first operand.
pub(super) fn helper_call(b: &mut Builder, helper: GlobalId) -> (Op, Value) {
    let call =
        Call { signature: b.module[helper].value_type, attributes: Attributes::NONE, conv: CallConv::C, tail: None };
    (Op::Call(call), b.function.leaf(Op::Global(helper), Type::pointer(b.module[helper].space)))
}

pub(super) fn call_helper(b: &mut Builder, helper: GlobalId, ty: Type, arguments: &[Value]) -> Value {
    let (call, callee) = helper_call(b, helper);
    b.op(call, ty, &[&[callee], arguments].concat())
}

/// A number that is no predicate gives an undefined result.
fn compare(b: &mut Builder, definition: &Definition, arguments: &[Value]) -> Result<Value> {
    let Some(number) = b.function.const_bits(arguments[2]) else {
        bail!("argument 2 of llvm.amdgcn.{} must be a constant", definition.row.name);
    };
    let op = if b.ty(arguments[0]).is_float() {
        FloatPredicate::ALL.get(number as usize).copied().map(Op::FCmp)
    } else {
        IntPredicate::ALL.get(number.wrapping_sub(FIRST_INT_PREDICATE) as usize).copied().map(Op::ICmp)
    };
    let Some(op) = op else { return Ok(b.undef(definition.result)) };
    let condition = b.op(op, Type::I1, &arguments[..2]);
    Ok(call_helper(b, definition.helpers[0], definition.result, &[condition]))
}

fn fat_to_lds(b: &mut Builder, definition: &Definition, call: Value, arguments: &[Value]) -> Value {
    let words = b.reinterpret(arguments[0], Type::I32.vector(5));
    let [offset, descriptor @ ..] = [0, 1, 2, 3, 4].map(|lane| b.extract_lane(words, lane));
    let (descriptor, zero) = (b.build_vector(&descriptor), b.constant(Type::I32, 0));
    let (op, callee) = helper_call(b, definition.helpers[0]);
    let operands = [callee, descriptor, arguments[1], arguments[2], offset, zero, arguments[3], arguments[4]];
    b.emit(b.function[call].with_op(op), &operands)
}

/// From an address of 48 bits, a stride, a size and the last dword.
fn make_resource(b: &mut Builder, ty: Type, arguments: &[Value]) -> Value {
    let address = b.cast(Op::PtrToInt, arguments[0], Type::I64);
    let high = b.binary_constant(Op::LShr, address, 32);
    let [low, high, stride, size] =
        [address, high, arguments[1], arguments[2]].map(|field| b.resize(field, Type::I32, false));
    let (high, stride) = (b.binary_constant(Op::And, high, 0xffff), b.binary_constant(Op::Shl, stride, 16));
    let second = b.or(high, stride);
    let words = b.build_vector(&[low, second, size, arguments[3]]);
    let descriptor = b.reinterpret(words, Type::pointer(space::BUFFER_RESOURCE));
    b.cast(Op::AddrSpaceCast, descriptor, ty)
}

/// Scales a divisor above 2^96 by 2^-32, so that its reciprocal is not flushed.
fn fast_divide(b: &mut Builder, reciprocal: Opcode, dividend: Value, divisor: Value) -> Value {
    let [limit, shrink, one] = [96, -32, 0].map(|exponent| b.constant(Type::F32, ((127 + exponent) << 23) as u64));
    let magnitude = b.intrinsic(Intrinsic::FAbs, &[divisor]);
    let is_large = b.fcmp(FloatPredicate::Ogt, magnitude, limit);
    let scale = b.select(is_large, shrink, one);
    let scaled = b.fmul(divisor, scale);
    let inverse = machine(b, reciprocal, Type::F32, &[scaled]);
    let quotient = b.fmul(dividend, inverse);
    b.fmul(scale, quotient)
}
