//! Barriers, traps, clocks and the mode register.

use warpwave_amd_isa::immediate::{Hwreg, Sendmsg};
use warpwave_amd_isa::{Features, Opcode, Switches};
use warpwave_amd_mir::{Bank, Classes, Counters, Inst, Memories, Op, Operand, Traits};
use warpwave_ir::{self as ir, CallConv, Intrinsic, Result, Value, bail};

use super::M0;
use crate::intrinsics::{Call, Control};
use crate::select::Selector;

const TRAP: u16 = 2;
const DEBUG_TRAP: u16 = 3;
const MESSAGE_INTERRUPT: u16 = 1;
const MESSAGE_GET_DOORBELL: u16 = 128;
/// An interrupt's payload: the queue's doorbell, and the bit that asks to abort it.
const DOORBELL_BITS: u32 = 0x3ff;
const ABORT_QUEUE: u32 = 0x400;
const HALT_FATALLY: u16 = 5;

/// Before gfx11 an ordered count names its stage: these from 1 on, and any other as 0.
const ORDERED_STAGES: [CallConv; 3] = [CallConv::AMDGPU_PS, CallConv::AMDGPU_VS, CallConv::AMDGPU_GS];

const ROUNDING: Hwreg = Hwreg { id: Hwreg::MODE, offset: 0, size: 4 };
/// Rounding, denormals, clamping and which exceptions are enabled, among other bits.
const FLOAT_MODE: Hwreg = Hwreg { id: Hwreg::MODE, offset: 0, size: 24 };
const FLOAT_MODE_BITS: u32 = 0x87_f3ff;
/// The two halves of the floating-point environment: the mode, and the exceptions so far.
const ENVIRONMENT: [Hwreg; 2] = [Hwreg { id: Hwreg::MODE, offset: 0, size: 23 }, Hwreg { id: 3, offset: 0, size: 5 }];
const SHADER_CYCLES: Hwreg = Hwreg { id: 29, offset: 0, size: 20 };

/// Four bits for each value of [`ROUNDING`]: the number that LLVM gives it, less 4 if that is above the standard ones.
const ROUNDING_NUMBERS: u64 = 0x0c96_f385_eb24_da71;
/// The inverse table.
const ROUNDING_MODES: u64 = 0xb73e_62d9_1c84_a50f;
const STANDARD_ROUNDINGS: Operand = Operand::Constant(4);

/// The bits of a scheduling barrier's mask that let each class cross it: its own, and that of its family.
const CROSSINGS: [(Classes, u32); 8] = [
    (Classes::VECTOR, 0x2 | 0x1),
    (Classes::SCALAR, 0x4 | 0x1),
    (Classes::MATRIX, 0x8 | 0x1),
    (Classes::TRANSCENDENTAL, 0x400 | 0x1),
    (Classes::MEMORY_READ, 0x20 | 0x10),
    (Classes::MEMORY_WRITE, 0x40 | 0x10),
    (Classes::LDS_READ, 0x100 | 0x80),
    (Classes::LDS_WRITE, 0x200 | 0x80),
];

impl Selector<'_> {
    /// A generic intrinsic with effects, such as a trap or a clock.
    pub(in crate::select) fn effect_intrinsic(&mut self, value: Value) -> Result<()> {
        let op = self.function.op(value);
        let ir::Op::Intrinsic(intrinsic) = op else { bail!("`{}` is not an intrinsic", op.keyword()) };
        match intrinsic {
            Intrinsic::Trap | Intrinsic::UbsanTrap => self.trap(),
            Intrinsic::DebugTrap => _ = self.in_place(Opcode::s_trap, &[Operand::Immediate(DEBUG_TRAP)]),
            Intrinsic::ReadCycleCounter if self.target.has(Features::GFX12) => {
                let words = self.read_split_cycles();
                self.bind_words(value, words);
            }
            Intrinsic::ReadCycleCounter if !self.has(Opcode::s_memtime) => {
                let cycles = self.get_register(SHADER_CYCLES);
                self.bind_words(value, [cycles, Operand::ZERO]);
            }
            Intrinsic::ReadCycleCounter | Intrinsic::ReadSteadyCounter => {
                let time = match intrinsic {
                    Intrinsic::ReadCycleCounter => self.in_place(Opcode::s_memtime, &[]),
                    _ if self.has(Opcode::s_memrealtime) => self.in_place(Opcode::s_memrealtime, &[]),
                    _ => self.in_place(Opcode::s_sendmsg_rtn_b64, &[Operand::Immediate(Sendmsg::GET_REALTIME.into())]),
                };
                self.bind(value, time);
            }
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {}
            _ => bail!("the intrinsic {} is not supported for AMD GPUs", intrinsic.name()),
        }
        Ok(())
    }

    pub(super) fn control_wave(&mut self, call: Call, control: Control) -> Result<()> {
        match control {
            Control::Nothing => {}
            Control::Barrier if self.unit.group_size(self.id).threads() > self.target.isa.wave.lanes() => {
                self.barrier()
            }
            Control::Barrier | Control::WaveBarrier => self.separate(Traits::ORDERED),
            Control::ScheduleBarrier => match call.immediate(0) {
                0 => self.separate(Traits::BARRIER),
                mask => {
                    let held = CROSSINGS.iter().filter(|entry| entry.1 & mask == 0).map(|entry| entry.0);
                    self.push(Inst::scheduling_barrier(held.collect()));
                }
            },
            Control::AwaitLoads => self.push(Inst::new(Op::Wait(Counters::VECTOR_LOADS), &[], &[])),
            Control::WaveSync(opcode) => self.synchronize_waves(call, opcode)?,
            Control::OrderedCount { swaps } => self.ordered_count(call, swaps)?,
            Control::SetRegister => {
                let word = self.word(call.argument(1))?;
                self.set_register(Hwreg::decode(call.immediate(0) as u16), word);
            }
            Control::GetRounding => {
                let mode = self.get_register(ROUNDING);
                let entry = self.look_up(ROUNDING_NUMBERS, mode);
                let entry = self.emit(Opcode::s_and_b32, &[entry, Operand::Constant(0xf)]);
                let extended = self.emit(Opcode::s_add_i32, &[entry, STANDARD_ROUNDINGS]);
                self.emit(Opcode::s_cmp_lt_u32, &[entry, STANDARD_ROUNDINGS]);
                let number = self.emit(Opcode::s_cselect_b32, &[entry, extended]);
                self.bind(call.value, number);
            }
            Control::SetRounding => {
                let number = self.word(call.argument(0))?;
                let extended = self.emit(Opcode::s_sub_i32, &[number, STANDARD_ROUNDINGS]);
                let index = self.emit(Opcode::s_min_u32, &[number, extended]);
                let mode = self.look_up(ROUNDING_MODES, index);
                self.set_register(ROUNDING, mode);
            }
            Control::GetMode => {
                let mode = self.get_register(FLOAT_MODE);
                let mode = self.emit(Opcode::s_and_b32, &[mode, Operand::Constant(FLOAT_MODE_BITS)]);
                self.bind(call.value, mode);
            }
            Control::GetEnvironment => {
                let words = ENVIRONMENT.map(|field| self.get_register(field));
                self.bind_words(call.value, words);
            }
            Control::SetEnvironment => {
                let words = self.words(call.argument(0))?;
                ENVIRONMENT.into_iter().zip(words).for_each(|(field, word)| self.set_register(field, word));
            }
        }
        Ok(())
    }

    /// A place in the code that takes no instruction.
    pub(super) fn separate(&mut self, traits: Traits) {
        self.push(Inst { traits, ..Inst::new(Op::Wait(Counters::empty()), &[], &[]) });
    }

    pub(super) fn in_place(&mut self, opcode: Opcode, sources: &[Operand]) -> Operand {
        self.emit_inst(Inst { traits: Traits::ORDERED | Traits::BARRIER, ..Inst::machine(opcode, &[], sources) })[0]
    }

    pub(super) fn get_register(&mut self, field: Hwreg) -> Operand {
        self.in_place(Opcode::s_getreg_b32, &[Operand::Immediate(field.encode())])
    }

    pub(super) fn set_register(&mut self, field: Hwreg, word: Operand) {
        let opcode = if word.constant().is_some() { Opcode::s_setreg_imm32_b32 } else { Opcode::s_setreg_b32 };
        self.in_place(opcode, &[Operand::Immediate(field.encode()), word]);
    }

    /// A word whose lowest four bits are an entry of the table.
    fn look_up(&mut self, table: u64, index: Operand) -> Operand {
        let table = self.join([table as u32, (table >> 32) as u32].map(Operand::Constant));
        let shift = self.emit(Opcode::s_lshl_b32, &[index, Operand::Constant(2)]);
        self.emit(Opcode::s_lshr_b64, &[table, shift]).word(0)
    }

    fn trap(&mut self) {
        self.in_place(Opcode::s_trap, &[Operand::Immediate(TRAP)]);
        // A privileged wave that ignores the trap then does the handler's work itself.
        if self.target.has(Features::PRIVILEGED_TRAP_BUG) {
            let doorbell = self.in_place(Opcode::s_sendmsg_rtn_b32, &[Operand::Immediate(MESSAGE_GET_DOORBELL)]);
            let queue = self.emit(Opcode::s_and_b32, &[doorbell, Operand::Constant(DOORBELL_BITS)]);
            self.push(Inst::machine(Opcode::s_or_b32, &[M0.into()], &[queue, Operand::Constant(ABORT_QUEUE)]));
            self.in_place(Opcode::s_sendmsg, &[Operand::Immediate(MESSAGE_INTERRUPT)]);
            self.in_place(Opcode::s_sethalt, &[Operand::Immediate(HALT_FATALLY)]);
        }
    }

    /// The offset field holds the counter's number, and then all that is to be done with it.
    fn ordered_count(&mut self, call: Call, swaps: bool) -> Result<()> {
        let [counter, releases, is_done] = [5, 6, 7].map(|index| call.immediate(index));
        let (number, generation) = (counter & 0xff_ffff, self.target.isa.generation().major_version());
        // A counter of gfx9 is one dword, and does not say so.
        let (dwords, most) = if generation == 9 { ((counter >> 24) + 1, 1) } else { (counter >> 24, 4) };
        if number > 63 || !(1..=most).contains(&dwords) || is_done > releases {
            let cause = "needs a counter below 64, from gfx10 on of 1 to 4 dwords, and to release when done";
            return Err(call.error(self.module, cause));
        }
        let conv = self.module[self.id].function().map(|info| info.conv).filter(|_| generation < 11);
        let stage = ORDERED_STAGES.iter().position(|&stage| Some(stage) == conv).map_or(0, |index| index as u32 + 1);
        let mut inst = self.arrange(call, Opcode::ds_ordered_count, None)?;
        let control = releases | is_done << 1 | stage << 2 | u32::from(swaps) << 4 | (dwords - 1) << 6;
        (inst.modifiers.offset, inst.modifiers.switches) = ((number << 2 | control << 8) as i32, Switches::GDS);
        self.finish(call, inst);
        Ok(())
    }

    /// An operation on a resource of the global wave sync unit, whose number is the last argument.
    fn synchronize_waves(&mut self, call: Call, opcode: Opcode) -> Result<()> {
        let (mut inst, last) = (Inst::machine(opcode, &[], &[]), call.definition.params.len() - 1);
        if last > 0 {
            // Where pairs are aligned, this register must be too.
            let words = [self.word(call.argument(0))?, Operand::Undef];
            inst.src[0] = self.gather(Bank::Vector, &words[..self.target.alignment(Bank::Vector, 2).into()]).word(0);
        }
        let resource = self.word(call.argument(last))?;
        self.emit_inst(Inst::machine(Opcode::s_lshl_b32, &[M0.into()], &[resource, Operand::Constant(16)]));
        inst.modifiers.switches = Switches::GDS;
        self.push(Inst { memories: Memories::LDS, traits: Traits::ORDERED | Traits::BARRIER, ..inst });
        self.push(Inst { traits: Traits::BARRIER, ..Inst::new(Op::Wait(Counters::all()), &[], &[]) });
        Ok(())
    }
}
