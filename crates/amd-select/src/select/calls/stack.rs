//! The stack pointer, which a wave's lanes share, and the other registers of the frame.

use warpwave_amd_isa::{File, Opcode, Register};
use warpwave_amd_mir::{Frame, Inst, Operand, Traits};
use warpwave_ir::{Align, Intrinsic, Op, Result, Value, bail};

use crate::select::Selector;
use crate::select::integer::Alu;

/// No lane's stack reaches an address with more bits.
const ADDRESS_BITS: u32 = 21;

impl Selector<'_> {
    pub(in crate::select) fn stack(&mut self, value: Value) -> Result<()> {
        let function = self.function;
        let is_innermost = || function.const_bits(function.operand(value, 0)) == Some(0);
        let result = match function.op(value) {
            Op::Alloca(_, align) => self.grow_stack(function.operand(value, 0), align)?,
            Op::Intrinsic(Intrinsic::StackRestore) => {
                let saved = self.word(function.operand(value, 0))?;
                let top = self.wave_maximum(function.operand(value, 0), saved);
                let top = self.alu_constant(Alu::Shl, top, self.target.stack_shift());
                self.set_stack_pointer(Opcode::s_mov_b32, &[top]);
                return Ok(());
            }
            Op::Intrinsic(Intrinsic::StackSave) => self.read_stack_address(Frame::STACK_POINTER),
            Op::Intrinsic(Intrinsic::FrameAddress) => match self.out.frame.base {
                Some(base) if is_innermost() => self.read_stack_address(base),
                _ => Operand::ZERO,
            },
            Op::Intrinsic(Intrinsic::ReturnAddress) if is_innermost() && !self.calls.return_address.is_none() => {
                self.calls.return_address
            }
            _ => Operand::ZERO,
        };
        if result.dwords() != 0 && result.dwords() != self.dwords(function.ty(value)) {
            bail!("`{}` cannot give a {:?}", function.op(value).keyword(), function.ty(value));
        }
        self.bind(value, result);
        Ok(())
    }

    /// A copy that is made here, and never again from the register, which may change.
    pub(super) fn read_frame_register(&mut self, register: Register) -> Operand {
        let opcode = if register.dwords == 2 { Opcode::s_mov_b64 } else { Opcode::s_mov_b32 };
        let copy = self.out.new_regs(File::Scalar, register.dwords).into();
        self.push(Inst { traits: Traits::ORDERED, ..Inst::machine(opcode, &[copy], &[register.into()]) });
        copy
    }

    /// Likewise, as a lane's address.
    fn read_stack_address(&mut self, register: Register) -> Operand {
        let copy = self.read_frame_register(register);
        self.alu_constant(Alu::LShr, copy, self.target.stack_shift())
    }

    /// A lane's address at so many bytes past a register that the body never changes.
    pub(in crate::select) fn frame_address(&mut self, base: Register, offset: u32) -> Operand {
        let start = match self.target.stack_shift() {
            0 if offset == 0 => self.copy_words(File::Scalar, &[base.into()]),
            0 => base.into(),
            shift => self.emit(Opcode::s_lshr_b32, &[base.into(), Operand::Constant(shift)]),
        };
        if offset == 0 { start } else { self.emit(Opcode::s_add_i32, &[start, Operand::Constant(offset)]) }
    }

    pub(super) fn set_stack_pointer(&mut self, opcode: Opcode, sources: &[Operand]) {
        self.memory.forget_addresses();
        self.emit_inst(Inst {
            traits: Traits::BARRIER,
            ..Inst::machine(opcode, &[Frame::STACK_POINTER.into()], sources)
        });
    }

    fn grow_stack(&mut self, size: Value, align: Align) -> Result<Operand> {
        let kept_align = self.out.frame.align.max(Frame::stack_align());
        let (top, bytes) = (self.read_stack_address(Frame::STACK_POINTER), self.word(size)?);
        let start = if align > kept_align { self.round_up(top, align) } else { top };
        let bytes = self.round_up(bytes, kept_align);
        let bytes = self.wave_maximum(size, bytes);
        let scaled = [start, bytes].map(|word| self.alu_constant(Alu::Shl, word, self.target.stack_shift()));
        self.set_stack_pointer(Opcode::s_add_i32, &scaled);
        Ok(start)
    }

    fn round_up(&mut self, word: Operand, align: Align) -> Operand {
        let low = (align.bytes() - 1) as u32;
        let sum = self.alu_constant(Alu::Add, word, low);
        self.alu_constant(Alu::And, sum, !low)
    }

    /// The greatest of the active lanes' sizes or addresses, which are aligned. `word` is computed from `value` alone.
    /// The search goes bit by bit, which needs neither a loop nor the inactive lanes.
    fn wave_maximum(&mut self, value: Value, word: Operand) -> Operand {
        if self.flow.is_uniform(value) || !self.out.is_vector(word) {
            return word;
        }
        let any = self.target.for_mask(Opcode::s_cmp_lg_u32, Opcode::s_cmp_lg_u64);
        (Frame::stack_align().log2()..ADDRESS_BITS).rev().fold(Operand::ZERO, |reached, bit| {
            let candidate = self.emit(Opcode::s_or_b32, &[reached, Operand::Constant(1 << bit)]);
            let lanes = self.emit(Opcode::v_cmp_le_u32, &[candidate, word]);
            self.emit(any, &[lanes, Operand::ZERO]);
            self.emit(Opcode::s_cselect_b32, &[candidate, reached])
        })
    }
}
