//! Moves registers to and from a lane's stack memory.

use warpwave_amd_isa::{Instruction, Opcode, Register};
use warpwave_amd_mir::{Inst, Memories, Operand, Target, Traits};

/// By the number of dwords, less one.
const LOADS: [Opcode; 4] =
    [Opcode::scratch_load_b32, Opcode::scratch_load_b64, Opcode::scratch_load_b96, Opcode::scratch_load_b128];
const STORES: [Opcode; 4] =
    [Opcode::scratch_store_b32, Opcode::scratch_store_b64, Opcode::scratch_store_b96, Opcode::scratch_store_b128];

/// An instruction that the allocator adds.
pub(crate) fn added(opcode: Opcode, dst: &[Operand], src: &[Operand]) -> Inst {
    Inst { traits: Traits::MOVE, ..Inst::machine(opcode, dst, src) }
}

/// How a frame is addressed. Every access keeps `scc`, and moves the active lanes of one to four registers.
#[derive(Clone, Copy)]
pub(crate) struct Stack {
    pub target: Target,
    /// The register that offsets count from, or none if they count from zero.
    pub base: Option<Register>,
    /// A scalar register, which is overwritten only for an offset that is not [near](Self::is_near).
    pub spare: Register,
}

impl Stack {
    /// Whether the offset fits in an instruction.
    pub fn is_near(_target: &Target, offset: u64) -> bool {
        offset < 1 << 12
    }

    /// The source that takes the register which an access's offset counts from.
    pub fn base_place(target: &Target) -> usize {
        if target.has_stack_buffer() { Instruction::SCALAR_OFFSET } else { Instruction::BASE }
    }

    /// A lane's bytes as the registers of the frame count them.
    pub fn scaled(target: &Target, bytes: u64) -> u32 {
        (bytes << target.stack_shift()) as u32
    }

    pub fn load(&self, code: &mut Vec<Inst>, data: Register, offset: u64) {
        let opcode = self.opcode(Opcode::buffer_load_b32, LOADS, data);
        self.access(code, data, offset, |part| added(opcode, &[part], &[]));
    }

    pub fn store(&self, code: &mut Vec<Inst>, data: Register, offset: u64) {
        let opcode = self.opcode(Opcode::buffer_store_b32, STORES, data);
        self.access(code, data, offset, |part| {
            let mut store = added(opcode, &[], &[]);
            store.src[Instruction::DATA] = part;
            store
        });
    }

    fn opcode(&self, through_buffer: Opcode, direct: [Opcode; 4], data: Register) -> Opcode {
        if self.target.has_stack_buffer() { through_buffer } else { direct[usize::from(data.dwords) - 1] }
    }

    fn access(&self, code: &mut Vec<Inst>, data: Register, offset: u64, moving: impl Fn(Operand) -> Inst) {
        let (step, no_base) =
            if self.target.has_stack_buffer() { (1, Operand::ZERO) } else { (data.dwords, Operand::None) };
        let (base, start) = if Self::is_near(&self.target, offset + 4 * u64::from(data.dwords - step)) {
            (self.base.map_or(no_base, Operand::Fixed), offset as i32)
        } else {
            (self.far_base(code, offset), 0)
        };
        for word in (0..data.dwords).step_by(step.into()) {
            let mut access = moving(Operand::Fixed(data).slice(word, step));
            access.src[Self::base_place(&self.target)] = base;
            (access.modifiers.offset, access.memories) = (start + 4 * i32::from(word), Memories::PRIVATE);
            code.push(access);
        }
    }

    fn far_base(&self, code: &mut Vec<Inst>, offset: u64) -> Operand {
        let (spare, offset) = (self.spare.into(), Operand::Constant(Self::scaled(&self.target, offset)));
        match self.base {
            None => code.push(added(Opcode::s_mov_b32, &[spare], &[offset])),
            // The address is even, so its lowest bit can hold `scc` meanwhile.
            Some(base) => code.extend([
                added(Opcode::s_addc_u32, &[spare], &[base.into(), offset]),
                added(Opcode::s_bitcmp1_b32, &[], &[spare, Operand::ZERO]),
                added(Opcode::s_bitset0_b32, &[spare], &[Operand::ZERO]),
            ]),
        }
        spare
    }
}
