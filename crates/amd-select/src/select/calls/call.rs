//! Calls, and jumps that stand for them.

use warpwave_amd_isa::{File, Register};
use warpwave_amd_mir::{Frame, Memories, Op as MachineOp, Operand, RegisterSet, Role};
use warpwave_ir::{Flags, Function, Op, Result, TailKind, Value, bail};

use super::Binding;
use crate::convention::{Signature, sgprs};
use crate::select::Selector;

/// What a call has whatever the budget: the return address, the stack's pointers, and a pair for the callee's address.
const SGPRS_BEYOND_ARGUMENTS: u32 = 8;

/// Whether a call, one of the `block`'s instructions, can leave its callee to return in the function's place.
pub(super) fn is_tail_call(
    function: &Function,
    block: &[Value],
    call: Value,
    own: &Signature,
    callee: &Signature,
) -> bool {
    let (Op::Call(details), &[.., before, last]) = (function.op(call), block) else { return false };
    let is_marked = matches!(details.tail, Some(TailKind::Tail | TailKind::MustTail));
    if !is_marked || before != call || function.op(last) != Op::Return {
        return false;
    }
    let is_returned = function.operands(last).is_empty()
        || function.operands(last).iter().copied().eq(function.parts(call))
            && own.results.pieces == callee.results.pieces;
    // Such calls pass memory that goes with the frame, or that the callee's frame would overwrite.
    let passes_memory = function[call].flags.contains(Flags::VOLATILE)
        || callee.is_variadic
        || own.arguments.referents().next().is_some();
    let fits = callee.arguments.bytes <= own.arguments.bytes;
    let keeps_registers =
        own.preserved() == callee.preserved() && own.preserved() & callee.arguments.registers() == RegisterSet::EMPTY;
    is_returned && !passes_memory && fits && keeps_registers
}

impl Selector<'_> {
    pub(in crate::select) fn call(&mut self, value: Value) -> Result<()> {
        let function = self.function;
        let (Op::Call(call), [callee, arguments @ ..]) = (function.op(value), function.operands(value)) else {
            bail!("a call has no callee");
        };
        let signature = Signature::of_call(self.unit, call, function.callee(value))?;
        if signature.convention.role == Role::Chained {
            return self.chain(*callee, arguments, &signature);
        }
        let (own, block) = (self.unit.signature(self.id)?, &function.blocks[self.block]);
        let is_tail = !self.module[self.id].is_kernel() && is_tail_call(function, block, value, own, &signature);

        let address = self.operand(*callee)?;
        let address = self.in_bank(File::Scalar, address, 2);
        let stack = if is_tail { self.out.frame.incoming_base() } else { Some(Frame::STACK_POINTER) };
        let mut bindings = self.send(&signature.arguments, &signature.reorder(arguments.to_vec())?, stack)?;
        self.forward_inputs(&signature, function.callee(value), &mut bindings)?;
        let scalars = bindings.iter().filter(|binding| binding.0.file == File::Scalar);
        let top = scalars.map(|binding| binding.0.range().end as u32).max().unwrap_or(0);
        self.out.budget.sgprs = self.out.budget.sgprs.max(top + SGPRS_BEYOND_ARGUMENTS);
        if is_tail {
            return self.jump_to(address, &signature, &bindings);
        }
        let mut inst = self.after_pinning(MachineOp::Call, address, &bindings);
        inst.memories = Memories::all();
        inst.extra.get_or_insert_default().clobbers =
            signature.convention.clobbers() | signature.results.registers() | super::never_preserved(&self.target);
        self.receive(inst, &[], &signature.results, &function.parts(value).collect::<Vec<_>>()).map(drop)
    }

    fn jump_to(&mut self, address: Operand, signature: &Signature, bindings: &[Binding]) -> Result<()> {
        // The epilogue restores the preserved registers first.
        let mut taken = signature.preserved() | self.out.reserved;
        bindings.iter().for_each(|binding| taken.insert(binding.0));
        let pair = self.spare_sgprs(&mut taken, 2)?;
        let address = self.pin_whole(pair, address);
        let mut inst = self.after_pinning(MachineOp::Return, address, bindings);
        inst.memories = Memories::all();
        self.push(inst);
        Ok(())
    }

    /// Takes registers for what a jump needs besides its arguments.
    pub(super) fn spare_sgprs(&self, taken: &mut RegisterSet, dwords: u8) -> Result<Register> {
        let mut all = (0..self.target.hardware.sgprs as u8).step_by(dwords.into()).map(|first| sgprs(first, dwords));
        let Some(free) = all.find(|&register| !taken.overlaps(register)) else {
            bail!("the arguments of a jump to another function leave no SGPRs for the jump itself");
        };
        taken.insert(free);
        Ok(free)
    }
}
