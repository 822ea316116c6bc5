//! Entries, calls, returns and the stack.
//!
//! What a convention puts in certain registers is copied from or to pinned ones right beside the entry, call or return,
//! so that everything else is in ordinary registers. The return address stays where it arrives, and is saved with the
//! frame.

mod call;
mod chain;
mod inputs;
mod kernel;
mod pieces;
mod stack;

use warpwave_amd_isa::{File, Opcode, Register};
use warpwave_amd_mir::{Bank, Extra, Frame, Inst, Op as MachineOp, Operand, RegisterSet, Role, Target, Traits};
use warpwave_ir::{Function, GlobalId, Intrinsic, Op, Result, Value};

use self::inputs::registers_of;
use super::Selector;
use crate::convention::{Place, Signature};
use crate::{Input, Unit};

#[derive(Default)]
pub(super) struct State {
    /// By [`Input`]. The work-item ids may all be in one register.
    inputs: [Operand; Input::ALL.len()],
    /// Where a kernel's hidden arguments start.
    hidden_offset: u32,
    return_address: Operand,
}

/// A word, and the register that a convention wants it in.
type Binding = (Register, Operand);

/// The parameters in the order of the assignment, and the base that `lower_calls` has added.
fn split_params(function: &Function, signature: &Signature) -> Result<(Vec<Value>, Value)> {
    let mut params = function.params.clone();
    let base = params.remove(params.len() - 1 - usize::from(signature.is_variadic));
    Ok((signature.reorder(params)?, base))
}

/// For each parameter of a function in legal form, whether it arrives in scalar registers.
pub(crate) fn scalar_params(unit: &Unit, id: GlobalId, function: &Function) -> Result<Vec<bool>> {
    let mut scalar = vec![true; function.params.len()];
    if !unit.module[id].is_kernel() {
        let signature = unit.signature(id)?;
        let (params, _) = split_params(function, signature)?;
        for piece in &signature.arguments.pieces {
            if let Op::Param(index) = function.op(params[piece.part]) {
                scalar[index as usize] &= matches!(piece.place, Place::Register(Register { file: File::Scalar, .. }));
            }
        }
    }
    Ok(scalar)
}

impl Selector<'_> {
    /// Starts the entry block: binds the parameters, and sets the budget, the frame and the sets of registers.
    pub(super) fn enter(&mut self) -> Result<()> {
        self.out.budget = self.unit.budget(self.id);
        let signature = self.unit.signature(self.id)?;
        if self.module[self.id].is_kernel() {
            self.plan_frame(None)?;
            return self.enter_kernel(signature);
        }
        self.out.preserved = signature.preserved() & !never_preserved(&self.target);
        self.out.frame.bytes = signature.arguments.bytes.into();
        self.out.frame.scratch_inputs = self.unit.shader_layout(self.id)?.scratch;
        let is_callable = self.out.role == Role::Callable;
        let reads_return_address = self.plan_frame(Some(signature).filter(|_| is_callable))?;
        self.enter_function(signature)?;
        if (signature.arguments.registers() & self.out.reserved).overlaps(Frame::STACK_POINTER) {
            self.out.frame.starts_late = true;
            self.set_stack_pointer(Opcode::s_mov_b32, &[Operand::ZERO]);
        }
        if reads_return_address && is_callable {
            self.calls.return_address = self.read_frame_register(Frame::RETURN_ADDRESS);
        }
        Ok(())
    }

    /// Chooses the registers that address the frame. Tells whether the body reads its return address.
    fn plan_frame(&mut self, own: Option<&Signature>) -> Result<bool> {
        let function = self.function;
        let (mut moves_stack, mut reads_stack, mut reads_return_address, mut chains) = (false, false, false, false);
        for values in function.blocks.values() {
            for &value in values {
                let is_fixed = matches!(function.op(value), Op::Alloca(..)) && self.is_fixed_alloca(value);
                let frame = &mut self.out.frame;
                match function.op(value) {
                    Op::Alloca(_, align) if is_fixed => frame.align = frame.align.max(align),
                    Op::Alloca(..) => frame.is_dynamic = true,
                    Op::Intrinsic(Intrinsic::StackRestore) => moves_stack = true,
                    Op::Intrinsic(Intrinsic::StackSave) => reads_stack = true,
                    Op::Intrinsic(Intrinsic::ReturnAddress) => reads_return_address = true,
                    Op::Call(call) if self.unit.calls_function(function, value) => {
                        let callee = Signature::of_call(self.unit, call, function.callee(value))
                            .map_err(|error| error.at(function[value].site))?;
                        if callee.convention.role == Role::Chained {
                            self.out.preserved = self.out.preserved & !callee.arguments.registers();
                            chains = true;
                            continue;
                        }
                        frame.align = frame.align.max(callee.arguments.align);
                        frame.has_calls |=
                            !own.is_some_and(|own| call::is_tail_call(function, values, value, own, &callee));
                    }
                    _ => {}
                }
            }
        }
        let (frame, reserved) = (&mut self.out.frame, &mut self.out.reserved);
        moves_stack |= frame.has_calls || frame.is_dynamic;
        if own.is_some() {
            let has_frame_pointer = moves_stack || frame.is_realigned();
            frame.base = Some(if has_frame_pointer { Frame::FRAME_POINTER } else { Frame::STACK_POINTER });
            reserved.insert(Frame::RETURN_ADDRESS);
            [frame.base, frame.incoming_base()].into_iter().flatten().for_each(|register| reserved.insert(register));
        }
        if self.target.has_stack_buffer() {
            // A shader's arguments are where its callees want the descriptor, so the allocator finds that a place.
            let arrival = if self.module[self.id].is_kernel() {
                frame.has_calls.then_some(Frame::BUFFER)
            } else {
                self.out.role.buffer()
            };
            frame.buffer = arrival.filter(|&arrival| arrival == Frame::BUFFER || !frame.has_calls);
            frame.uses_buffer |= frame.has_calls || chains;
            let passed = [frame.has_calls.then_some(Frame::BUFFER), chains.then_some(Frame::CHAIN_BUFFER)];
            passed.into_iter().chain([frame.buffer]).flatten().for_each(|register| reserved.insert(register));
        }
        if own.is_some() || moves_stack || reads_stack {
            reserved.insert(Frame::STACK_POINTER);
        }
        Ok(reads_return_address)
    }

    fn enter_function(&mut self, signature: &Signature) -> Result<()> {
        let (params, base) = split_params(self.function, signature)?;
        let needs = self.unit.needs[self.id];
        let inputs: Vec<_> = signature.convention.inputs.iter().copied().filter(|row| needs.has(row.0)).collect();
        let entry = Inst::new(MachineOp::Entry, &[], &[]);
        let copies = self.receive(entry, &registers_of(&inputs), &signature.arguments, &params)?;
        self.bind_inputs(&inputs, &copies);
        if let Some(register) = self.out.frame.incoming_base() {
            let address = self.frame_address(register, 0);
            self.bind(base, address);
        }
        Ok(())
    }

    /// Whether the block already ends in a jump to another function.
    pub(super) fn has_left(&self) -> bool {
        self.insts.last().is_some_and(|last| last.op == MachineOp::Return)
    }

    pub(super) fn leave(&mut self, terminator: Value) -> Result<()> {
        if self.has_left() {
            return Ok(());
        }
        let is_callable = self.out.role == Role::Callable;
        let signature = self.unit.signature(self.id)?;
        if !is_callable && signature.results.pieces.is_empty() {
            let end = Inst::machine(Opcode::s_endpgm, &[], &[Operand::Immediate(0)]);
            self.push(Inst { traits: Traits::BARRIER, ..end });
            return Ok(());
        }
        let bindings = self.send(&signature.results, self.function.operands(terminator), None)?;
        let target = if is_callable { Frame::RETURN_ADDRESS.into() } else { Operand::None };
        let inst = self.after_pinning(MachineOp::Return, target, &bindings);
        self.push(inst);
        Ok(())
    }

    /// Copies words to pinned registers, and gives the instruction that must come next and read them.
    fn after_pinning(&mut self, op: MachineOp, target: Operand, bindings: &[Binding]) -> Inst {
        let defined = bindings.iter().filter(|binding| binding.1 != Operand::Undef);
        let operands = defined.map(|&(register, word)| self.pin_whole(register, word)).collect();
        let extra = Some(Box::new(Extra { operands, ..Extra::default() }));
        Inst { traits: Traits::BARRIER, extra, ..Inst::new(op, &[], &[target]) }
    }

    fn pin_whole(&mut self, register: Register, source: Operand) -> Operand {
        let pinned = self.new_pinned(register);
        self.push(Inst::copy(pinned, source));
        pinned
    }

    /// The convention's registers are available whatever the attributes ask for.
    fn new_pinned(&mut self, register: Register) -> Operand {
        let budget = &mut self.out.budget;
        let limit = if register.file == File::Scalar { &mut budget.sgprs } else { &mut budget.vgprs };
        *limit = (register.range().end as u32).max(*limit);
        self.out.new_pinned(register).into()
    }

    /// Appends an entry or a call that fills these registers, and gives copies of them. A register that is wanted
    /// `paired` shares a group with the next.
    fn push_defining(&mut self, mut inst: Inst, registers: &[(Register, bool)]) -> Vec<Operand> {
        let pinned: Vec<Operand> = registers.iter().map(|entry| self.new_pinned(entry.0)).collect();
        inst.extra.get_or_insert_default().results.clone_from(&pinned);
        self.push(Inst { traits: Traits::BARRIER, ..inst });
        let (mut copies, mut partner) = (Vec::with_capacity(pinned.len()), None);
        for (&(register, paired), pinned) in registers.iter().zip(pinned) {
            let copy = partner.take().unwrap_or_else(|| {
                let group = Operand::from(self.out.new_regs(register.file, register.dwords + u8::from(paired)));
                partner = paired.then(|| group.word(1));
                group.slice(0, register.dwords)
            });
            self.push(Inst::copy(copy, pinned));
            copies.push(copy);
        }
        copies
    }
}

/// Whatever the convention, a function need not save accumulation registers that cannot reach memory.
fn never_preserved(target: &Target) -> RegisterSet {
    if target.has_separate_agprs() { RegisterSet::EMPTY.with(Bank::Accumulator, 0, 255) } else { RegisterSet::EMPTY }
}
