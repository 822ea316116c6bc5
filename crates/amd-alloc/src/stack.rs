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

    pub fn load(&self, code: &mut Vec<Inst>, data: Register, offset: u64) {
        let load = added(LOADS[usize::from(data.dwords) - 1], &[data.into()], &[]);
        self.address(code, load, offset);
    }

    pub fn store(&self, code: &mut Vec<Inst>, data: Register, offset: u64) {
        let mut store = added(STORES[usize::from(data.dwords) - 1], &[], &[]);
        store.src[Instruction::DATA] = data.into();
        self.address(code, store, offset);
    }

    fn address(&self, code: &mut Vec<Inst>, mut access: Inst, offset: u64) {
        access.memories = Memories::PRIVATE;
        if Self::is_near(&self.target, offset) {
            access.src[Instruction::BASE] = self.base.map_or(Operand::None, Operand::Fixed);
            access.modifiers.offset = offset as i32;
        } else {
            let (spare, offset) = (self.spare.into(), Operand::Constant(offset as u32));
            access.src[Instruction::BASE] = spare;
            match self.base {
                None => code.push(added(Opcode::s_mov_b32, &[spare], &[offset])),
                // The address is even, so its lowest bit can hold `scc` meanwhile.
                Some(base) => code.extend([
                    added(Opcode::s_addc_u32, &[spare], &[base.into(), offset]),
                    added(Opcode::s_bitcmp1_b32, &[], &[spare, Operand::ZERO]),
                    added(Opcode::s_bitset0_b32, &[spare], &[Operand::ZERO]),
                ]),
            }
        }
        code.push(access);
    }
}
