//! What later passes must know about memory, on canonical form: each `alloca` is private, and each atomic operation has
//! as flags what its scope and metadata say about the memory that it may reach.

use warpwave_amd_isa::{Features, Generation};
use warpwave_ir::{Flags, Function, GlobalId, Module, Op, Ordering, Result, RmwOp, SyncScope, Type, Value};
use warpwave_lower::{
    Builder, Rewrite, excludes_space, index_arrays, mark_global_pointers, remove_dead, rewrite, sroa,
};

use crate::{Unit, is_entry, space};

/// The most bytes of one array that may stay in registers.
const LARGEST_ARRAY: u64 = 32 * 4;
/// The registers that a function other than a kernel can use without saving them.
const FREE_VGPRS: u32 = 32;

pub(super) fn prepare(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<()> {
    let (mut needs_rewrite, mut loads_through_descriptor) = (false, false);
    for value in function.values() {
        match function.op(value) {
            Op::AtomicRmw(operation, access) if only_reads(function, value, operation, access.ordering) => {
                let (load, address) = (function[value].with_op(Op::Load(access)), function.operand(value, 0));
                function.redefine(value, load, &[address]);
            }
            Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                let flags = atomic_flags(unit, id, function, value);
                function[value].flags |= flags;
            }
            Op::Load(_) => {
                let space = function.ty(function.operand(value, 0)).space();
                loads_through_descriptor |= matches!(space, space::BUFFER_RESOURCE | space::BUFFER_STRIDED);
            }
            Op::Alloca(..) => needs_rewrite |= function.ty(value).space() != space::PRIVATE,
            _ => needs_rewrite |= asks_lds_size(unit.module, function, value),
        }
    }
    if unit.target.has(Features::CDNA1 | Features::GCN) {
        expand_returning_sums(function);
    }
    // Such a load is an error only if it is needed.
    if loads_through_descriptor {
        remove_dead(unit.module, function);
    }
    if !needs_rewrite {
        return Ok(());
    }
    rewrite(unit.module, function, |b, value| {
        Ok(match b.function.op(value) {
            Op::Alloca(..) if b.ty(value).space() != space::PRIVATE => Rewrite::Replace(private_alloca(b, value)),
            op if op.marks_lifetime() && b.function.op(b.function.operand(value, 0)) == Op::AddrSpaceCast => {
                b.function.operands_mut(value)[0] = b.function.operand(b.function.operand(value, 0), 0);
                Rewrite::Keep
            }
            _ if asks_lds_size(b.module, b.function, value) => {
                Rewrite::Replace(b.constant(Type::I32, unit.lds_bytes(id).into()))
            }
            _ => Rewrite::Keep,
        })
    })
}

/// gfx908 can add floats in global memory, but cannot tell what was there.
fn expand_returning_sums(function: &mut Function) {
    let used = function.values().flat_map(|value| function.operands(value)).copied();
    let sums: Vec<_> = used.filter(|&value| matches!(function.op(value), Op::AtomicRmw(RmwOp::FAdd, _))).collect();
    sums.into_iter().for_each(|sum| function[sum].flags |= Flags::FAR_MEMORY);
}

/// Turns the stack into values, with small arrays for as long as they take at most a quarter of the registers.
pub fn promote_allocas(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<()> {
    sroa(unit.module, function)?;
    let vgprs = if is_entry(&unit.module[id]) { unit.budget(id).vgprs } else { FREE_VGPRS };
    if index_arrays(unit.module, function, LARGEST_ARRAY, vgprs.into())? {
        sroa(unit.module, function)?;
    }
    Ok(())
}

/// The host fills constant memory, and can name only global memory.
pub fn find_global_pointers(module: &Module, id: GlobalId, function: &mut Function) {
    mark_global_pointers(module, id, function, space::GLOBAL, space::CONSTANT);
}

fn asks_lds_size(module: &Module, function: &Function, value: Value) -> bool {
    function.ty(value) == Type::I32
        && function.callee(value).is_some_and(|callee| module[callee].name == "llvm.amdgcn.groupstaticsize")
}

fn private_alloca(b: &mut Builder, alloca: Value) -> Value {
    let (inst, bytes) = (b.function[alloca], b.function.operand(alloca, 0));
    // Cut to 32 bits, a size that is far too large might fit.
    let bytes = match b.function.const_bits(bytes) {
        Some(bytes) => b.constant(Type::I32, bytes.min(u32::MAX.into())),
        None => b.resize(bytes, Type::I32, false),
    };
    let private = b.emit(inst.with_type(Type::pointer(space::PRIVATE)), &[bytes]);
    b.cast(Op::AddrSpaceCast, private, inst.ty)
}

/// Whether an operation changes nothing and releases nothing.
fn only_reads(function: &Function, atomic: Value, operation: RmwOp, ordering: Ordering) -> bool {
    matches!(operation, RmwOp::Add | RmwOp::Sub | RmwOp::Or | RmwOp::Xor)
        && function.const_bits(function.operand(atomic, 1)) == Some(0)
        && ordering < Ordering::Release
        && !function[atomic].flags.contains(Flags::VOLATILE)
}

fn atomic_flags(unit: &Unit, id: GlobalId, function: &Function, atomic: Value) -> Flags {
    let (module, mut flags) = (unit.module, Flags::empty());
    if let Op::AtomicRmw(operation, access) = function.op(atomic) {
        flags.set(Flags::FAR_MEMORY, !is_native(unit, id, function, atomic, operation, access.scope));
    }
    // A flat atomic operation on 64 bits does nothing to private memory.
    let is_wide = module.types.bits(function.ty(function.operand(atomic, 1))) == 64;
    flags.set(Flags::MAY_BE_STACK, is_wide && !excludes_space(module, function, atomic, space::PRIVATE));
    flags
}

/// Whether the instruction works on all the memory that the operation may reach. Over PCIe only exchanges and integer
/// additions do, and fine-grained memory may be there.
fn is_native(unit: &Unit, id: GlobalId, function: &Function, atomic: Value, op: RmwOp, scope: SyncScope) -> bool {
    let module = unit.module;
    let says = |name| module.metadata.attachment(function[atomic].metadata, name).is_some();
    let is_float = matches!(op, RmwOp::FAdd | RmwOp::FSub | RmwOp::FMax | RmwOp::FMin);
    let is_unsafe = module.function_attributes(id).function.text("amdgpu-unsafe-fp-atomics") == Some("true");
    let is_system = matches!(module.sync_scope_name(scope), "" | "one-as");
    let caches_do_atomics = match unit.target.isa.generation() {
        Generation::Gfx9 => unit.target.has(Features::CDNA3),
        Generation::Gfx10 | Generation::Gfx11 => false,
        Generation::Gfx12 => true,
    };
    // Before gfx942, an addition of `float`s in memory flushes denormals.
    let flushes = op == RmwOp::FAdd && function.ty(atomic) == Type::F32 && unit.target.has(Features::EARLY_GFX9);
    if flushes && !is_unsafe && !says("amdgpu.ignore.denormal.mode") && unit.float_mode(id).f32.keeps_results {
        return false;
    }
    says("amdgpu.no.fine.grained.memory")
        || is_float && is_unsafe
        || says("amdgpu.no.remote.memory") && (caches_do_atomics || !is_float)
        || caches_do_atomics && !is_system
}
