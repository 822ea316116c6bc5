//! Accesses through fat pointers, which become calls of the buffer intrinsics, with fences around those that are atomic.
//!
//! `split` leaves each access in a size that an instruction has, with an offset and a descriptor's words as its address.

use smallvec::{SmallVec, smallvec};
use warpwave_amd_isa::Processor;
use warpwave_ir::{
    Access, Flags, Function, GlobalId, Module, Narrow, Op, Ordering, Result, RmwOp, Type, Types, Value, bail,
};
use warpwave_lower::{Builder, Rewrite};

use super::lower::helper_call;
use super::{Recipe, declare, tables};
use crate::{Unit, space};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Load,
    Store,
    Modify(RmwOp),
    CompareExchange,
}

/// All that loads and stores move: a value, or several of one width.
const MOVED: &[Type] = &[
    Type::I8,
    Type::I16,
    Type::I32,
    Type::I64,
    Type::I32.vector(2),
    Type::I32.vector(3),
    Type::I32.vector(4),
    Type::I64.vector(2),
];
const INTEGERS: &[Type] = &[Type::I32, Type::I64];
const FLOATS: &[Type] = &[Type::F32, Type::F64, Type::F16X2, Type::BF16X2];

/// Each operation's intrinsic, and the types that some processor may have it for.
const INTRINSICS: [(Operation, &str, &[Type]); 20] = {
    use Operation::*;
    [
        (Load, "load", MOVED),
        (Store, "store", MOVED),
        (CompareExchange, "atomic.cmpswap", INTEGERS),
        (Modify(RmwOp::Xchg), "atomic.swap", INTEGERS),
        (Modify(RmwOp::Add), "atomic.add", INTEGERS),
        (Modify(RmwOp::Sub), "atomic.sub", INTEGERS),
        (Modify(RmwOp::And), "atomic.and", INTEGERS),
        (Modify(RmwOp::Or), "atomic.or", INTEGERS),
        (Modify(RmwOp::Xor), "atomic.xor", INTEGERS),
        (Modify(RmwOp::Max), "atomic.smax", INTEGERS),
        (Modify(RmwOp::Min), "atomic.smin", INTEGERS),
        (Modify(RmwOp::UMax), "atomic.umax", INTEGERS),
        (Modify(RmwOp::UMin), "atomic.umin", INTEGERS),
        (Modify(RmwOp::UIncWrap), "atomic.inc", INTEGERS),
        (Modify(RmwOp::UDecWrap), "atomic.dec", INTEGERS),
        (Modify(RmwOp::USubCond), "atomic.cond.sub.u32", INTEGERS),
        (Modify(RmwOp::USubSat), "atomic.sub.clamp.u32", INTEGERS),
        (Modify(RmwOp::FAdd), "atomic.fadd", FLOATS),
        (Modify(RmwOp::FMax), "atomic.fmax", FLOATS),
        (Modify(RmwOp::FMin), "atomic.fmin", FLOATS),
    ]
};

/// The offset, and the words of the descriptor.
const ADDRESS_PARTS: usize = 5;

/// The declarations that accesses turn into. There are none in a module without fat pointers.
pub(super) struct Accessors(Vec<(Operation, Type, GlobalId)>);

impl Accessors {
    pub fn declare(module: &mut Module) -> Self {
        let is_fat = |ty: Type| ty.element() == Type::pointer(space::BUFFER_FAT);
        let has_fat = |function: &Function| function.values().any(|value| is_fat(function.ty(value)));
        if !module.bodies.values().flatten().any(|function| has_fat(function))
            && !module.constants.values().any(|constant| is_fat(constant.ty))
        {
            return Self(Vec::new());
        }
        let mut accessors = Vec::new();
        for (operation, name, types) in INTRINSICS {
            for &ty in types {
                let (result, data) = match operation {
                    Operation::Load => (ty, &[][..]),
                    Operation::Store => (Type::VOID, &[ty][..]),
                    Operation::Modify(_) => (ty, &[ty][..]),
                    Operation::CompareExchange => (ty, &[ty, ty][..]),
                };
                let params = [data, &[Type::I32.vector(4), Type::I32, Type::I32, Type::I32]].concat();
                accessors.push((operation, ty, declare(module, &format!("raw.buffer.{name}"), ty, result, &params)));
            }
        }
        Self(accessors)
    }
}

/// Whether one instruction does an `atomicrmw`, or for `None` a `cmpxchg`, through a fat pointer.
pub(crate) fn has_buffer_atomic(processor: &Processor, operation: Option<RmwOp>, ty: Type) -> bool {
    let operation = operation.map_or(Operation::CompareExchange, Operation::Modify);
    let Some((_, name, _)) = INTRINSICS.iter().find(|entry| entry.0 == operation && entry.2.contains(&ty)) else {
        return false;
    };
    tables::named(&format!("llvm.amdgcn.raw.buffer.{name}")).iter().any(|row| {
        let Recipe::Buffer(access) = row.recipe else { return false };
        access.opcode(ty, &Types::default()).is_some_and(|opcode| opcode.row().placement(processor).is_some())
    })
}

/// For a load, a store or an atomic operation whose first operand is no pointer. It turns into the call, so that its
/// results stay what they are.
pub(crate) fn lower_fat_access(unit: &Unit, b: &mut Builder, value: Value) -> Result<Rewrite> {
    let (inst, operands) = (b.function[value], SmallVec::<[Value; 10]>::from_slice(b.function.operands(value)));
    let (address, data) = operands.split_at(ADDRESS_PARTS);
    let (operation, access, failure) = match inst.op {
        Op::Load(access) => (Operation::Load, access, Ordering::NotAtomic),
        Op::Store(access) => (Operation::Store, access, Ordering::NotAtomic),
        Op::AtomicRmw(operation, access) => (Operation::Modify(operation), access, Ordering::NotAtomic),
        Op::CmpXchg(access, failure) => (Operation::CompareExchange, access, failure),
        _ => return Ok(Rewrite::Keep),
    };
    let ty = match operation {
        Operation::Load => moved_type(b, b.function.parts(value), access),
        Operation::Store => moved_type(b, data.iter().copied(), access),
        _ => inst.ty,
    };
    let Some(&(.., accessor)) = unit.intrinsics.accessors.0.iter().find(|entry| (entry.0, entry.1) == (operation, ty))
    else {
        bail!("`{}` of {ty:?} is not supported through a buffer", inst.op.keyword());
    };
    let ((call, callee), zero) = (helper_call(b, accessor), b.constant(Type::I32, 0));
    let mut arguments: SmallVec<[Value; 12]> = smallvec![callee];
    arguments.extend_from_slice(data);
    if operation == Operation::CompareExchange {
        arguments.swap(1, 2);
    }
    arguments.extend_from_slice(&address[1..]);
    arguments.extend([address[0], zero, zero]);

    let mut flags = inst.flags & (Flags::VOLATILE | Flags::NONTEMPORAL);
    // A volatile access passes by every cache that is not coherent.
    if access.ordering != Ordering::NotAtomic {
        flags |= Flags::VOLATILE;
    }
    let acquires = |ordering| matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst);
    if access.ordering.max(failure) >= Ordering::Release {
        b.op(Op::Fence(Ordering::Release, access.scope), Type::VOID, &[]);
    }
    b.function.redefine(value, inst.with_op(call).with_flags(flags), &arguments);
    b.place(value);
    if acquires(access.ordering) || acquires(failure) {
        b.op(Op::Fence(Ordering::Acquire, access.scope), Type::VOID, &[]);
    }
    Ok(Rewrite::Remove)
}

/// The entry of [`MOVED`] that has parts of the same size and number.
fn moved_type(b: &Builder, mut parts: impl ExactSizeIterator<Item = Value>, access: Access) -> Type {
    let count = parts.len() as u32;
    let bits = parts.next().map_or(32, |first| b.module.types.bits(b.ty(first)));
    let element = Type::int(access.narrow.map_or(bits, Narrow::bits));
    if count > 1 { element.vector(count) } else { element }
}
