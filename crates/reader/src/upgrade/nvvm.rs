//! The rules for `llvm.nvvm` intrinsics: those that LLVM has renamed or removed, and those that only libNVVM has.

use warpwave_ir::{Access, Compound, Flags, IntPredicate, Intrinsic, Op, Ordering, Result, RmwOp, Type, Value, bail};

use super::intrinsics::Declared;
use super::old_call::{OldCall, Rule};

const GLOBAL_POINTER: Type = Type::pointer(1);
const SHARED_POINTER: Type = Type::pointer(3);
const CLUSTER_POINTER: Type = Type::pointer(7);

pub(super) fn rule(declared: Declared) -> Option<Rule> {
    by_name(declared.name).or_else(|| by_stem(declared)).or_else(|| by_signature(declared))
}

fn by_name(name: &str) -> Option<Rule> {
    Some(match name {
        "min.s" | "min.i" | "min.ll" => |call| Ok(call.again_as(Intrinsic::SMin.name())),
        "max.s" | "max.i" | "max.ll" => |call| Ok(call.again_as(Intrinsic::SMax.name())),
        "min.us" | "min.ui" | "min.ull" => |call| Ok(call.again_as(Intrinsic::UMin.name())),
        "max.us" | "max.ui" | "max.ull" => |call| Ok(call.again_as(Intrinsic::UMax.name())),
        "brev32" | "brev64" => |call| Ok(call.again_as(Intrinsic::BitReverse.name())),
        "h2f" => |call| Ok(call.again_as(Intrinsic::ConvertFromFp16.name())),
        "abs.i" | "abs.ll" => |call| integer_function(call, Intrinsic::Abs, 2),
        "clz.i" | "clz.ll" => |call| integer_function(call, Intrinsic::Ctlz, 2),
        "popc.i" | "popc.ll" => |call| integer_function(call, Intrinsic::Ctpop, 1),
        "rotate.b32" | "rotate.b64" => |call| rotate(call, Intrinsic::Fshl, call.argument(1)?),
        "rotate.right.b64" => |call| rotate(call, Intrinsic::Fshr, call.argument(1)?),
        "swap.lo.hi.b64" => |call| {
            let half = call.constant(Type::I64, 32);
            rotate(call, Intrinsic::Fshl, half)
        },
        "bitcast.f2i" | "bitcast.i2f" | "bitcast.ll2d" | "bitcast.d2ll" => cast,

        "fabs.f" | "fabs.d" => |call| overloaded(call, "llvm.nvvm.fabs"),
        "fabs.ftz.f" => |call| overloaded(call, "llvm.nvvm.fabs.ftz"),
        "ex2.approx.f" | "ex2.approx.d" | "ex2.approx.f16x2" => |call| overloaded(call, "llvm.nvvm.ex2.approx"),
        "ex2.approx.ftz.f" => |call| overloaded(call, "llvm.nvvm.ex2.approx.ftz"),
        "abs.bf16" => |call| on_bfloats(call, "llvm.nvvm.fabs.bf16"),
        "abs.bf16x2" => |call| on_bfloats(call, "llvm.nvvm.fabs.v2bf16"),
        "tanh.approx.f32" => |call| {
            let tanh = call.again_as(Intrinsic::Tanh.name());
            Ok(call.flagged(tanh, Flags::APPROXIMATE))
        },

        "barrier0" | "barrier.n" | "bar.sync" => |call| {
            call.pad_arguments(1, Type::I32);
            Ok(call.again_as("llvm.nvvm.barrier.cta.sync.aligned.all"))
        },
        "barrier" => |call| Ok(call.again_as("llvm.nvvm.barrier.cta.sync.aligned.count")),
        "barrier.sync" => |call| Ok(call.again_as("llvm.nvvm.barrier.cta.sync.all")),
        "barrier.sync.cnt" => |call| Ok(call.again_as("llvm.nvvm.barrier.cta.sync.count")),
        "barrier0.popc" => |call| barrier_reduction(call, "popc", Type::I32),
        "barrier0.and" => |call| barrier_reduction(call, "and", Type::I1),
        "barrier0.or" => |call| barrier_reduction(call, "or", Type::I1),

        "shfl.sync.i32" => |call| by_mode(call, shuffle),
        "vote.sync" => |call| by_mode(call, vote),
        "match.all.sync.i32" | "match.all.sync.i64" => |call| Ok(call.again_as(&(call.name() + "p"))),
        _ => return None,
    })
}

fn by_stem(declared: Declared) -> Option<Rule> {
    Some(match declared.name.split_once('.')? {
        ("ptr", rest) if rest.starts_with("gen.to.") || rest.contains(".to.gen") => cast,
        ("ldg", _) if declared.is(&["ldg.global.i", "ldg.global.f", "ldg.global.p"]) => invariant_load,
        ("atomic", _) if declared.is(&["atomic.load.add"]) => |call| atomic(call, RmwOp::FAdd),
        ("atomic", _) if declared.is(&["atomic.load.inc.32"]) => |call| atomic(call, RmwOp::UIncWrap),
        ("atomic", _) if declared.is(&["atomic.load.dec.32"]) => |call| atomic(call, RmwOp::UDecWrap),
        _ => return None,
    })
}

/// For the intrinsics that kept their names while their types changed.
fn by_signature(declared: Declared) -> Option<Rule> {
    let Declared { name, result, params } = declared;
    let is_bfloat_arithmetic =
        || name.trim_end_matches("x2").ends_with(".bf16") && declared.is(&["fma", "fmax", "fmin", "neg"]);
    let copies_to_cluster = || {
        declared.is(&["cp.async.bulk.global.to.shared.cluster", "cp.async.bulk.shared.cta.to.cluster"])
            && params.first() == Some(&SHARED_POINTER)
    };
    Some(match name {
        _ if result.is_int() && is_bfloat_arithmetic() => |call| on_bfloats(call, &call.name()),
        "match.any.sync.i64" if result == Type::I64 => |call| with_result(call, Type::I32),
        "mapa.shared.cluster" if result == SHARED_POINTER => |call| with_result(call, CLUSTER_POINTER),
        _ if copies_to_cluster()
            || declared.is(&["cp.async.bulk.tensor.g2s.tile", "cp.async.bulk.tensor.g2s.im2col"]) =>
        {
            let is_current = params.first() == Some(&CLUSTER_POINTER) && params.last() == Some(&Type::I32);
            return (!is_current).then_some(copy_to_cluster);
        }
        _ => return None,
    })
}

fn cast(call: &mut OldCall) -> Result<Value> {
    let [value] = call.exactly()?;
    call.returning(value)
}

fn overloaded(call: &mut OldCall, stem: &str) -> Result<Value> {
    Ok(call.again_as(&format!("{stem}.{}", call.module.types.mangle(call.inst.ty))))
}

fn with_result(call: &mut OldCall, result: Type) -> Result<Value> {
    let value = call.call(&call.name(), result, &call.arguments.clone());
    call.returning(value)
}

/// A second argument, where there is one, says that no input gives poison.
fn integer_function(call: &mut OldCall, intrinsic: Intrinsic, arity: usize) -> Result<Value> {
    let [value] = call.exactly()?;
    let arguments = [value, call.constant(Type::I1, 0)];
    let result = call.generic(intrinsic, &arguments[..arity]);
    call.returning(result)
}

fn rotate(call: &mut OldCall, shift: Intrinsic, amount: Value) -> Result<Value> {
    let value = call.argument(0)?;
    let amount = call.convert(amount, call.ty(value));
    Ok(call.generic(shift, &[value, value, amount]))
}

/// Before LLVM 17 these passed their bits in integers.
fn on_bfloats(call: &mut OldCall, name: &str) -> Result<Value> {
    let ty = if call.name().ends_with("x2") { Type::BF16X2 } else { Type::BF16 };
    (0..call.arguments.len()).try_for_each(|index| call.convert_argument(index, ty))?;
    let result = call.call(name, ty, &call.arguments.clone());
    call.returning(result)
}

fn barrier_reduction(call: &mut OldCall, operation: &str, result: Type) -> Result<Value> {
    let ([predicate], zero) = (call.exactly()?, call.constant(Type::I32, 0));
    let predicate = call.op(Op::ICmp(IntPredicate::Ne), Type::I1, &[predicate, zero]);
    let reduced = call.call(&format!("llvm.nvvm.barrier.cta.red.{operation}.aligned.all"), result, &[zero, predicate]);
    call.returning(reduced)
}

fn invariant_load(call: &mut OldCall) -> Result<Value> {
    let [address, align] = call.exactly()?;
    let access = Access::plain(call.alignment(align, call.module.types.align(call.inst.ty))?);
    let address = call.convert(address, GLOBAL_POINTER);
    let load = call.op(Op::Load(access), call.inst.ty, &[address]);
    Ok(call.flagged(load, Flags::INVARIANT))
}

/// These stood for a bare `atom`, which is relaxed and has the scope of the device.
fn atomic(call: &mut OldCall, operation: RmwOp) -> Result<Value> {
    call.atomic(operation, call.exactly()?, Ordering::Monotonic, "device")
}

/// The destination has moved to the cluster's address space, and tensor copies have gained a CTA group.
fn copy_to_cluster(call: &mut OldCall) -> Result<Value> {
    call.convert_argument(0, CLUSTER_POINTER)?;
    if call.name().contains(".tensor.") && call.arguments.last().is_some_and(|&last| call.ty(last) == Type::I1) {
        call.pad_arguments(call.arguments.len() + 1, Type::I32);
    }
    Ok(call.again_as(&call.name()))
}

/// libNVVM's second argument picks one of four operations. It must be a constant, but may become one only when a
/// wrapper is inlined. In that case all four run, and the mode selects a result.
fn by_mode(call: &mut OldCall, operation: fn(&mut OldCall, usize) -> Result<Value>) -> Result<Value> {
    let mode = call.remove_argument(1)?;
    match call.function.const_bits(mode) {
        Some(mode @ 0..4) => operation(call, mode as usize),
        Some(mode) => bail!("`{}` has no mode {mode}", call.name()),
        None => (1..4).try_fold(operation(call, 0)?, |others, candidate| {
            let (result, number) = (operation(call, candidate)?, call.constant(Type::I32, candidate as u64));
            let chosen = call.op(Op::ICmp(IntPredicate::Eq), Type::I1, &[mode, number]);
            Ok(call.op(Op::Select, call.ty(result), &[chosen, result, others]))
        }),
    }
}

fn shuffle(call: &mut OldCall, mode: usize) -> Result<Value> {
    Ok(call.again_as(&format!("llvm.nvvm.shfl.sync.{}.i32p", ["idx", "up", "down", "bfly"][mode])))
}

/// The result has a field for a ballot and one for the other modes.
fn vote(call: &mut OldCall, mode: usize) -> Result<Value> {
    const FIELDS: [Type; 2] = [Type::I32, Type::I1];
    let (operation, field) = [("all", 1), ("any", 1), ("uni", 1), ("ballot", 0)][mode];
    if !matches!(call.module.types.compound(call.inst.ty), Some(Compound::Struct { fields, .. }) if *fields == FIELDS) {
        return Err(call.wrong_signature());
    }
    let outcome = call.call(&format!("llvm.nvvm.vote.{operation}.sync"), FIELDS[field], &call.exactly::<2>()?);
    let operands = [call.constant(call.inst.ty, 0), outcome, call.constant(Type::I32, field as u64)];
    Ok(call.op(Op::InsertValue, call.inst.ty, &operands))
}
