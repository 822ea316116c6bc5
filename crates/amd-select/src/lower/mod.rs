//! Rewrites in the neutral IR, where the builder folds and numbers what they make and divergence is still to be found.

mod divide;
pub(crate) mod float;
pub(crate) mod kill;
mod memory;
mod pointers;

mod calls;

use warpwave_amd_isa::{Features, Opcode};
use warpwave_ir::{Function, GlobalId, Op, Result, Type, Value};
use warpwave_lower::{Builder, Rewrite, rewrite};

pub use self::calls::lower_calls;
pub use self::memory::{find_global_pointers, promote_allocas};
use crate::{Unit, intrinsics};

/// Runs on canonical form, before address spaces are inferred.
pub fn lower_early(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<()> {
    memory::prepare(unit, id, function)?;
    intrinsics::lower_early(unit, id, function)
}

/// Runs on legal form, before addresses are simplified and accesses merged.
pub fn lower_late(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<()> {
    let (target, float_mode) = (unit.target_of(id), unit.float_mode(id));
    rewrite(unit.module, function, |b, value| {
        Ok(match b.function.op(value) {
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => Rewrite::Replace(divide::divide(b, &target, value)),
            Op::FpTrunc if b.ty(value) == Type::BF16 && target.has(Features::CDNA4) => Rewrite::Keep,
            op if float::is_lowered(op) => float::lower(b, float_mode, value),
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..)
                if !b.ty(b.function.operand(value, 0)).is_pointer() =>
            {
                intrinsics::lower_fat_access(unit, b, value)?
            }
            Op::AddrSpaceCast => pointers::cast(b, value)?,
            Op::Call(_) if let Some(new) = pointers::call(b, value) => Rewrite::Replace(new),
            Op::Call(_) if let Some(lowered) = kill::lower(unit, id, b, value) => lowered?,
            Op::Call(_) => intrinsics::lower_call(unit, b, value),
            _ => Rewrite::Keep,
        })
    })
}

/// A vector ALU instruction that works on each lane alone, with one result. Its operands are in the table's order.
pub(crate) fn machine(b: &mut Builder, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
    b.op(Op::Machine(opcode.index() as u16), ty, operands)
}
