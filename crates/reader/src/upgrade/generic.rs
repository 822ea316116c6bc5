//! The rules for intrinsics that belong to no target.

use warpwave_ir::{Align, Intrinsic, Op, Result, Type, Value};

use super::intrinsics::Declared;
use super::old_call::{OldCall, Rule};

/// For an intrinsic whose name LLVM 22 has.
pub(super) fn signature_rule(intrinsic: Intrinsic, param_count: usize) -> Option<Rule> {
    use Intrinsic::*;
    Some(match (intrinsic, param_count) {
        (Ctlz | Cttz, 1) => |call| padded(call, 2, Type::I1),
        (ObjectSize, 2 | 3) => |call| padded(call, 4, Type::I1),
        (PtrAnnotation | VarAnnotation, 4) => |call| padded(call, 5, call.ty(call.argument(1)?)),
        (Memcpy | Memmove, 5) => |call| alignment_as_attribute(call, 3, &[0, 1], Align::ONE),
        (Memset, 5) => |call| alignment_as_attribute(call, 3, &[0], Align::ONE),
        (MaskedLoad | MaskedGather, 4) => |call| masked(call, 0, call.inst.ty),
        (MaskedStore | MaskedScatter, 4) => |call| masked(call, 1, call.ty(call.argument(0)?)),
        // The readers drop the bundles that use these tokens, and LLVM refuses a token that no convergent call uses.
        (ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop, 0) => remove,
        (LifetimeStart | LifetimeEnd, 2) => lifetime_without_size,
        _ => return None,
    })
}

/// For a name that LLVM 22 does not have.
pub(super) fn name_rule(declared: Declared) -> Option<Rule> {
    Some(match declared.name {
        _ if declared.is(&["dbg"]) && declared.result == Type::VOID => remove,
        // The first version of these two ignored its start value under some flags, and LLVM has no upgrade for it.
        _ if declared.is(&["experimental.vector.reduce.fadd", "experimental.vector.reduce.fmul"]) => return None,
        _ if declared.is(&["experimental.vector.reduce"]) => {
            |call| Ok(call.again_as(&call.name().replacen(".experimental.", ".", 1).replacen(".v2.", ".", 1)))
        }
        _ if declared.is(&["invariant.group.barrier"]) => |call| Ok(call.again_as("llvm.launder.invariant.group")),
        "flt.rounds" => |call| Ok(call.again_as("llvm.get.rounding")),
        _ => return None,
    })
}

fn remove(call: &mut OldCall) -> Result<Value> {
    Ok(call.constant(Type::TOKEN, 0))
}

fn padded(call: &mut OldCall, count: usize, ty: Type) -> Result<Value> {
    call.pad_arguments(count, ty);
    Ok(call.again_as(&call.name()))
}

fn alignment_as_attribute(call: &mut OldCall, index: usize, pointers: &[usize], default: Align) -> Result<Value> {
    let align = call.remove_argument(index).and_then(|bytes| call.alignment(bytes, default))?;
    pointers.iter().for_each(|&pointer| call.align_argument(pointer, align));
    Ok(call.again_as(&call.name()))
}

fn masked(call: &mut OldCall, pointer: usize, vector: Type) -> Result<Value> {
    alignment_as_attribute(call, pointer + 1, &[pointer], call.module.types.align(vector.element()))
}

/// A marker now names an `alloca` itself. One that names anything else means nothing, and is dropped.
fn lifetime_without_size(call: &mut OldCall) -> Result<Value> {
    /// Unreachable code may cast in a circle.
    const MOST_CASTS: usize = 16;
    let [_, mut pointer] = call.exactly()?;
    for _ in 0..MOST_CASTS {
        let is_zero = |&index: &Value| call.function.const_bits(index) == Some(0);
        match (call.function.op(pointer), call.function.operands(pointer)) {
            (Op::Alloca(..), _) => return Ok(call.call(&call.name(), Type::VOID, &[pointer])),
            (Op::Bitcast | Op::AddrSpaceCast | Op::Gep(_), [base, indices @ ..]) if indices.iter().all(is_zero) => {
                pointer = *base;
            }
            _ => break,
        }
    }
    Ok(pointer)
}
