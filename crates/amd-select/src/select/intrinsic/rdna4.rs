//! What came with gfx12: split barriers, the wave's number, a clock of 64 bits, prefetches and special accesses.

use warpwave_amd_isa::immediate::Hwreg;
use warpwave_amd_isa::{Instruction, Kind, Opcode, Register, Switches};
use warpwave_amd_mir::{Bank, Inst, Memories, Operand, Traits};
use warpwave_ir::Result;

use super::M0;
use crate::convention::sgprs;
use crate::intrinsics::{Call, Rdna4, Role};
use crate::select::Selector;

/// The number of the barrier that the whole work-group shares.
const GROUP_BARRIER: i32 = -1;
/// The width and the place of the wave's number in its register.
const WAVE_ID_FIELD: u32 = 5 << 16 | 25;
const CYCLES: [Hwreg; 2] = [Hwreg { id: 29, offset: 0, size: 32 }, Hwreg { id: 30, offset: 0, size: 32 }];
/// The longest prefetch that an instruction has room for.
const MOST_LINES: u32 = 31;
const PREFETCH_OFFSETS: u32 = 1 << 23;

impl Selector<'_> {
    pub(super) fn rdna4_intrinsic(&mut self, call: Call, recipe: Rdna4, opcode: Opcode) -> Result<()> {
        match recipe {
            Rdna4::HalfBarrier => self.half_barrier(opcode, barrier_number(self, call)?),
            Rdna4::SignalFirst => {
                let number = Operand::Constant(barrier_number(self, call)? as u32);
                // A wave that is alone leaves `scc` as it is. Others write it late, as if they loaded it.
                self.in_place(Opcode::s_cmp_eq_u32, &[Operand::ZERO; 2]);
                self.in_place(opcode, &[number]);
                self.in_place(Opcode::s_wait_kmcnt, &[Operand::Immediate(0)]);
                let select = self.target.for_mask(Opcode::s_cselect_b32, Opcode::s_cselect_b64);
                let mask = self.in_place(select, &[Operand::ONES, Operand::ZERO]);
                self.bind(call.value, mask);
            }
            Rdna4::BarrierState => {
                let number = match self.word(call.argument(0))? {
                    constant @ Operand::Constant(bits) if (-16..=64).contains(&(bits as i32)) => constant,
                    _ => self.set_m0(call.argument(0)).map(|()| M0.into())?,
                };
                let state = self.in_place(opcode, &[number]);
                self.bind(call.value, state);
            }
            Rdna4::WaveId => {
                let id = self.emit(opcode, &[sgprs(Register::WAVE_INFO, 1).into(), Operand::Constant(WAVE_ID_FIELD)]);
                self.bind(call.value, id);
            }
            Rdna4::Access => self.special_access(call, opcode)?,
            Rdna4::Prefetch => self.prefetch(call, opcode)?,
        }
        Ok(())
    }

    /// The work-group's barrier, in one instruction or in two.
    pub(super) fn barrier(&mut self) {
        if self.has(Opcode::s_barrier) {
            return self.push(Inst { traits: Traits::ORDERED, ..Inst::machine(Opcode::s_barrier, &[], &[]) });
        }
        self.half_barrier(Opcode::s_barrier_signal, GROUP_BARRIER);
        self.half_barrier(Opcode::s_barrier_wait, GROUP_BARRIER);
    }

    fn half_barrier(&mut self, opcode: Opcode, number: i32) {
        if number == GROUP_BARRIER && self.unit.group_size(self.id).threads() <= self.target.isa.wave.lanes() {
            return self.separate(Traits::ORDERED);
        }
        let is_wait = opcode == Opcode::s_barrier_wait;
        let number = if is_wait { Operand::Immediate(number as u16) } else { Operand::Constant(number as u32) };
        self.push(Inst { traits: Traits::ORDERED, ..Inst::machine(opcode, &[], &[number]) });
    }

    /// If the high half changes between its two readings, the low one was zero at some time in between.
    pub(super) fn read_split_cycles(&mut self) -> [Operand; 2] {
        let [before, low, high] = [CYCLES[1], CYCLES[0], CYCLES[1]].map(|half| self.get_register(half));
        self.emit(Opcode::s_cmp_eq_u32, &[before, high]);
        [self.emit(Opcode::s_cselect_b32, &[low, Operand::ZERO]), high]
    }

    fn special_access(&mut self, call: Call, opcode: Opcode) -> Result<()> {
        let dwords = opcode.row().dst[0].dwords(self.target.isa.wave);
        if self.module.types.bits(call.definition.result) != 32 * u32::from(dwords) {
            return Err(call.error(self.module, &format!("gives {dwords} dwords in a wave of this size")));
        }
        let mut inst = self.global_instruction(call.argument(0), opcode)?;
        let data = self.lane_words(call.with_role(Role::Data))?;
        inst.src[Instruction::DATA] = self.gather(Bank::Vector, &data);
        inst.modifiers.switches.set(Switches::GLC, matches!(opcode.row().kind, Kind::Atomic(..)));
        self.finish(call, Inst { traits: Traits::ORDERED, memories: Memories::GLOBAL, ..inst });
        Ok(())
    }

    /// The first argument says where, and the last how much.
    fn prefetch(&mut self, call: Call, opcode: Opcode) -> Result<()> {
        let (mut inst, params) = (Inst::machine(opcode, &[], &[]), &call.definition.params);
        let (base, offset) = (self.words_of(call.parts(&params[0]))?, call.immediate_for(Role::Offset));
        // It is a hint, and the scalar unit reaches neither LDS nor the stack.
        if base.len() < 2 || offset >= PREFETCH_OFFSETS {
            return Ok(());
        }
        (inst.src[Instruction::BASE], inst.modifiers.offset) = (self.gather(Bank::Scalar, &base), offset as i32);
        [inst.src[Instruction::DATA], inst.src[Instruction::SCALAR_OFFSET]] =
            match self.word(call.argument(params.len() - 1))? {
                Operand::Constant(lines @ ..=MOST_LINES) => [Operand::Immediate(lines as u16), Operand::None],
                lines => [Operand::Immediate(0), lines],
            };
        self.emit_inst(Inst { traits: Traits::ORDERED, ..inst });
        Ok(())
    }
}

fn barrier_number(selector: &Selector, call: Call) -> Result<i32> {
    let number = selector.function.const_signed(call.argument(0)).filter(|number| (-16..=64).contains(number));
    number.map(|number| number as i32).ok_or_else(|| call.error(selector.module, "names no barrier"))
}
