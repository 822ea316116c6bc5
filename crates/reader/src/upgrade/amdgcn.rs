//! The rules for `llvm.amdgcn` intrinsics.

use warpwave_ir::{ConstantKind, Flags, Intrinsic, Metadata, Ordering, Result, RmwOp, Type, Value};

use super::intrinsics::Declared;
use super::old_call::{OldCall, Rule};

const FLAT: u32 = 0;
const LOCAL: u32 = 3;
const PRIVATE: u64 = 5;

/// The intrinsics that have become `atomicrmw`.
const ATOMICS: [(&[&str], Rule); 7] = [
    (&["atomic.inc"], |call| atomic(call, RmwOp::UIncWrap)),
    (&["atomic.dec"], |call| atomic(call, RmwOp::UDecWrap)),
    (&["atomic.cond.sub"], |call| atomic(call, RmwOp::USubCond)),
    (&["atomic.csub", "global.atomic.csub"], |call| atomic(call, RmwOp::USubSat)),
    (&["ds.fadd", "global.atomic.fadd", "flat.atomic.fadd"], |call| atomic(call, RmwOp::FAdd)),
    (&["ds.fmin", "global.atomic.fmin", "flat.atomic.fmin"], |call| atomic(call, RmwOp::FMin)),
    (&["ds.fmax", "global.atomic.fmax", "flat.atomic.fmax"], |call| atomic(call, RmwOp::FMax)),
];

pub(super) fn rule(declared: Declared) -> Option<Rule> {
    Some(match declared.name {
        "alignbit" => |call| Ok(call.again_as(Intrinsic::Fshr.name())),
        _ if declared.is(&["ldexp"]) => |call| Ok(call.again_as(Intrinsic::Ldexp.name())),
        _ if declared.is(&["make.buffer.rsrc"]) && declared.params.get(2) == Some(&Type::I32) => |call| {
            call.convert_argument(2, Type::I64)?;
            Ok(call.again_as(&call.name()))
        },
        // `global.atomic.fmin.num` and its like remain.
        name if name.contains(".num") => return None,
        _ => ATOMICS.iter().find(|(stems, _)| declared.is(stems))?.1,
    })
}

/// Some take an ordering, a scope that never had an effect, and whether the access is volatile.
fn atomic(call: &mut OldCall, operation: RmwOp) -> Result<Value> {
    let (address, mut value) = (call.argument(0)?, call.argument(1)?);
    let number = |index: usize| call.arguments.get(index).map(|&argument| call.function.const_bits(argument));
    let ordering = match number(2).flatten() {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    };
    let volatile = if number(4).is_some_and(|flag| flag != Some(0)) { Flags::VOLATILE } else { Flags::empty() };
    if call.ty(value) == Type::I16.vector(2) {
        value = call.convert(value, Type::BF16X2);
    }
    let atomic = call.atomic(operation, [address, value], ordering, "agent")?;
    call.flagged(atomic, volatile);
    attach_assumptions(call, atomic, call.ty(address).space(), operation == RmwOp::FAdd && call.ty(value) == Type::F32);
    call.returning(atomic)
}

/// An intrinsic always became the hardware's instruction, so it assumed whatever that needs.
fn attach_assumptions(call: &mut OldCall, atomic: Value, space: u32, flushes_denormals: bool) {
    let assumptions: [(bool, &str, &[u64]); 3] = [
        (space == FLAT, "noalias.addrspace", &[PRIVATE, PRIVATE + 1]),
        (space != LOCAL, "amdgpu.no.fine.grained.memory", &[]),
        (space != LOCAL && flushes_denormals, "amdgpu.ignore.denormal.mode", &[]),
    ];
    let (module, mut list) = (&mut *call.module, Vec::new());
    for (_, kind, numbers) in assumptions.into_iter().filter(|assumption| assumption.0) {
        let item = |&number: &u64| {
            let constant = module.add_constant(Type::I32, ConstantKind::Bits(number));
            Some(module.metadata.nodes.push(Metadata::Constant(constant)))
        };
        let tuple = Metadata::Tuple { items: numbers.iter().map(item).collect(), distinct: false };
        list.push((module.metadata.intern_kind(kind), module.metadata.nodes.push(tuple)));
    }
    call.function[atomic].metadata = module.metadata.intern_attachments(&list);
}
