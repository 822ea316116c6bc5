//! Branches, barriers, traps, messages, and the hardware registers.
//!
//! Waits, hints and cache operations do nothing here: memory takes effect at once, and `strict` follows the waits.

use warpwave_amd_isa::immediate::Hwreg;
use warpwave_amd_isa::{Generation, Instruction, Isa, Kind, Opcode, Operand, Register};
use warpwave_sim::{Cause, fault};

use crate::mode::Mode;
use crate::wave::{PRIVATE_APERTURE, SHARED_APERTURE, Wave};

/// What the wave does after an instruction.
#[derive(Clone, Copy)]
pub enum Flow {
    Next,
    Jump(u64),
    /// Lets the other waves run.
    Sleep,
    Barrier,
    End,
    /// These go to the graphics pipeline, which only a shader has.
    Message,
    Export,
    NotSimulated,
}

pub enum Operation {
    Go(Flow),
    Branch(fn(&Wave) -> bool, u64),
    /// Writes the address of the next instruction, if there is a destination, and goes to the target.
    Link {
        next: u64,
        target: Target,
    },
    Trap,
    Halt,
    /// Sets `scc` in the wave that signals a barrier first, which here is always wave 0.
    SignalFirst,
    /// Reads bits of a value. The function is given the time.
    Read(Bits, fn(&Wave, u64) -> u64),
    /// Writes bits of the mode from this source.
    SetMode(Bits, usize),
    /// Writes this half of `flat_scratch`.
    SetFlatScratch(usize),
    /// Turns the indexing of VGPRs on or off, and sets the index and the operands that it applies to from these sources.
    GprIndex {
        enable: Option<bool>,
        index: Option<usize>,
        operands: Option<usize>,
    },
}

pub enum Target {
    Next,
    Label(u64),
    Source,
}

#[derive(Clone, Copy)]
pub struct Bits {
    shift: u32,
    count: u32,
}

const WHOLE: Bits = Bits { shift: 0, count: 64 };

/// The barrier of the whole work-group, on gfx12.
const GROUP_BARRIER: u16 = u16::MAX;

/// Without a debugger, the runtime's handler returns from this trap.
const DEBUG_TRAP: u16 = 3;

const MESSAGE_INTERRUPT: u16 = 1;
const MESSAGE_DEALLOCATE_VGPRS: u16 = 3;
const MESSAGE_GET_DOORBELL: u16 = 128;
const MESSAGE_GET_REAL_TIME: u16 = 131;

const REGISTER_MODE: u8 = 1;
const REGISTER_FLAT_SCRATCH: u8 = 20;

impl Operation {
    /// `None` for the instructions of other units, and for those that are not simulated.
    pub fn new(isa: Isa, instruction: &Instruction, next: u64) -> Option<Self> {
        let immediate = if let Operand::Immediate(value) = instruction.src[0] { value } else { 0 };
        let label = next.wrapping_add_signed(4 * i64::from(immediate as i16));
        let register = Hwreg::decode(immediate);
        let field = Bits { shift: register.offset.into(), count: register.size.into() };
        let names_group_barrier = instruction.constant(0) == Some(u32::MAX.into());
        let gpr_index = |enable, index, operands| Self::GprIndex { enable, index, operands };
        Some(match (instruction.opcode, immediate) {
            (Opcode::s_branch, _) => Self::Go(Flow::Jump(label)),
            (Opcode::s_cbranch_scc0, _) => Self::Branch(|wave| !wave.scc, label),
            (Opcode::s_cbranch_scc1, _) => Self::Branch(|wave| wave.scc, label),
            (Opcode::s_cbranch_vccz, _) => Self::Branch(|wave| wave.vcc() == 0, label),
            (Opcode::s_cbranch_vccnz, _) => Self::Branch(|wave| wave.vcc() != 0, label),
            (Opcode::s_cbranch_execz, _) => Self::Branch(|wave| wave.exec() == 0, label),
            (Opcode::s_cbranch_execnz, _) => Self::Branch(|wave| wave.exec() != 0, label),
            (Opcode::s_getpc_b64, _) => Self::Link { next, target: Target::Next },
            (Opcode::s_call_b64, _) => Self::Link { next, target: Target::Label(label) },
            (Opcode::s_setpc_b64 | Opcode::s_swappc_b64, _) => Self::Link { next, target: Target::Source },
            (Opcode::s_barrier, _) | (Opcode::s_barrier_wait, GROUP_BARRIER) => Self::Go(Flow::Barrier),
            (Opcode::s_barrier_signal, _) if names_group_barrier => Self::Go(Flow::Next),
            (Opcode::s_barrier_signal_isfirst, _) if names_group_barrier => Self::SignalFirst,
            (Opcode::s_sleep | Opcode::s_sleep_var, _) => Self::Go(Flow::Sleep),
            (Opcode::s_endpgm, _) => Self::Go(Flow::End),
            (Opcode::s_trap, DEBUG_TRAP) | (Opcode::s_sethalt, 0) => Self::Go(Flow::Next),
            (Opcode::s_trap, _) => Self::Trap,
            (Opcode::s_sethalt | Opcode::s_sendmsghalt | Opcode::s_code_end, _) => Self::Halt,
            (Opcode::s_sendmsg, MESSAGE_INTERRUPT) => Self::Go(Flow::Next),
            (Opcode::s_sendmsg, MESSAGE_DEALLOCATE_VGPRS) if isa.generation() >= Generation::Gfx11 => {
                Self::Go(Flow::Next)
            }
            (Opcode::exp, _) => Self::Go(Flow::Export),
            (Opcode::s_sendmsg, _) => Self::Go(Flow::Message),
            (Opcode::s_sendmsg_rtn_b32, MESSAGE_GET_DOORBELL) => Self::Read(WHOLE, |_, _| 0),
            (Opcode::s_sendmsg_rtn_b32 | Opcode::s_sendmsg_rtn_b64, MESSAGE_GET_REAL_TIME)
            | (Opcode::s_memtime | Opcode::s_memrealtime, _) => Self::Read(WHOLE, |_, time| time),
            (Opcode::s_getreg_b32, _) => Self::Read(field, hardware_register(isa, register.id)?),
            (Opcode::s_setreg_b32 | Opcode::s_setreg_imm32_b32, _) if register.id == REGISTER_MODE => {
                Self::SetMode(field, 1)
            }
            (Opcode::s_setreg_b32, _)
                if let Some(half @ (0 | 1)) = register.id.checked_sub(REGISTER_FLAT_SCRATCH)
                    && (isa.generation(), field.count) == (Generation::Gfx10, 32) =>
            {
                Self::SetFlatScratch(half.into())
            }
            (Opcode::s_round_mode, _) => Self::SetMode(Bits { shift: Mode::ROUND_SHIFT, count: 4 }, 0),
            (Opcode::s_denorm_mode, _) => Self::SetMode(Bits { shift: Mode::DENORM_SHIFT, count: 4 }, 0),
            (Opcode::s_set_gpr_idx_on, _) => gpr_index(Some(true), Some(0), Some(1)),
            (Opcode::s_set_gpr_idx_off, _) => gpr_index(Some(false), None, None),
            (Opcode::s_set_gpr_idx_idx, _) => gpr_index(None, Some(0), None),
            (Opcode::s_set_gpr_idx_mode, _) => gpr_index(None, None, Some(0)),
            (opcode, _) if has_no_effect(opcode) => Self::Go(Flow::Next),
            _ => return None,
        })
    }

    #[inline]
    pub fn execute(&self, instruction: &Instruction, wave: &mut Wave, time: u64) -> Result<Flow, Cause> {
        match *self {
            Self::Go(flow) => return Ok(flow),
            Self::Branch(taken, label) => return Ok(if taken(wave) { Flow::Jump(label) } else { Flow::Next }),
            Self::Link { next, ref target } => {
                let flow = match *target {
                    Target::Next => Flow::Next,
                    Target::Label(label) => Flow::Jump(label),
                    Target::Source => Flow::Jump(wave.read_scalar(instruction, 0)),
                };
                wave.write_scalar(instruction.dst[0], next);
                return Ok(flow);
            }
            Self::SignalFirst => wave.scc = wave.scalar[usize::from(Register::WAVE_INFO)] == 0,
            Self::Trap => fault!("the kernel traps"),
            Self::Halt => fault!("the wave halts, and nothing will wake it"),
            Self::Read(Bits { shift, count }, value) => {
                wave.write_scalar(instruction.dst[0], value(wave, time) >> shift & u64::MAX >> (64 - count));
            }
            Self::SetMode(Bits { shift, count }, source) => {
                wave.mode.set(shift, count, wave.read_scalar(instruction, source) as u32);
            }
            Self::SetFlatScratch(half) => wave.flat_scratch[half] = wave.read_scalar(instruction, 1) as u32,
            Self::GprIndex { enable, index, operands } => {
                for (source, shift, mask) in [(index, 0, 0xff), (operands, 12, 0xf)] {
                    let Some(source) = source else { continue };
                    let bits = wave.read_scalar(instruction, source) as u32 & mask;
                    wave.scalar[usize::from(Register::M0)] = wave.m0() & !(mask << shift) | bits << shift;
                }
                if let Some(enable) = enable {
                    wave.mode.set(Mode::GPR_INDEXING, 1, enable.into());
                }
            }
        }
        Ok(Flow::Next)
    }
}

/// The registers that `s_getreg_b32` can read, by their number.
fn hardware_register(isa: Isa, number: u8) -> Option<fn(&Wave, u64) -> u64> {
    Some(match (number, isa.generation()) {
        (REGISTER_MODE, _) => |wave, _| wave.mode.0.into(),
        // SH_MEM_BASES.
        (15, Generation::Gfx9 | Generation::Gfx10 | Generation::Gfx11) => {
            |_, _| SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48
        }
        // HW_ID and XCC_ID, or HW_ID1 and HW_ID2: every wave is on the first compute unit.
        (4 | 20, Generation::Gfx9) | (23 | 24, Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12) => |_, _| 0,
        // SHADER_CYCLES.
        (29, Generation::Gfx10 | Generation::Gfx11) => |_, time| time & 0xf_ffff,
        (29, Generation::Gfx12) => |_, time| time & 0xffff_ffff,
        (30, Generation::Gfx12) => |_, time| time >> 32,
        _ => return None,
    })
}

fn has_no_effect(opcode: Opcode) -> bool {
    const HINTS: &[Opcode] = &[
        Opcode::s_nop,
        Opcode::ds_nop,
        Opcode::s_waitcnt,
        Opcode::s_waitcnt_vscnt,
        Opcode::s_waitcnt_vmcnt,
        Opcode::s_waitcnt_expcnt,
        Opcode::s_waitcnt_lgkmcnt,
        Opcode::s_waitcnt_depctr,
        Opcode::s_wait_idle,
        Opcode::s_wait_loadcnt,
        Opcode::s_wait_storecnt,
        Opcode::s_wait_samplecnt,
        Opcode::s_wait_bvhcnt,
        Opcode::s_wait_expcnt,
        Opcode::s_wait_dscnt,
        Opcode::s_wait_kmcnt,
        Opcode::s_wait_loadcnt_dscnt,
        Opcode::s_wait_storecnt_dscnt,
        Opcode::s_delay_alu,
        Opcode::s_clause,
        Opcode::s_set_inst_prefetch_distance,
        Opcode::s_setprio,
        Opcode::s_wakeup,
        Opcode::s_version,
        Opcode::s_icache_inv,
        Opcode::s_incperflevel,
        Opcode::s_decperflevel,
        Opcode::s_ttracedata,
        Opcode::s_ttracedata_imm,
        Opcode::s_atc_probe,
        Opcode::s_atc_probe_buffer,
        // No debugger is attached, so these are never taken.
        Opcode::s_cbranch_cdbgsys,
        Opcode::s_cbranch_cdbguser,
        Opcode::s_cbranch_cdbgsys_or_user,
        Opcode::s_cbranch_cdbgsys_and_user,
    ];
    opcode.row().kind == Kind::Cache || HINTS.contains(&opcode)
}
