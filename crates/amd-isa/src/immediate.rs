//! The immediates that are made of fields: waits, delays, hardware registers, messages and swizzles.

use std::fmt;

use crate::Generation;

fn field(bits: u16, low: u8, width: u8) -> u8 {
    (bits >> low & ((1 << width) - 1)) as u8
}

/// The operand of `s_waitcnt`: how many operations of each sort may still be outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waitcnt {
    pub vm: u8,
    pub exp: u8,
    pub lgkm: u8,
}

impl Waitcnt {
    /// The largest counts, which wait for nothing.
    pub fn none(generation: Generation) -> Waitcnt {
        Waitcnt::decode(generation, u16::MAX)
    }

    pub fn decode(generation: Generation, bits: u16) -> Waitcnt {
        let at = |low, width| field(bits, low, width);
        match generation {
            Generation::Gfx9 => Waitcnt { vm: at(0, 4) | at(14, 2) << 4, exp: at(4, 3), lgkm: at(8, 4) },
            Generation::Gfx10 => Waitcnt { vm: at(0, 4) | at(14, 2) << 4, exp: at(4, 3), lgkm: at(8, 6) },
            Generation::Gfx11 | Generation::Gfx12 => Waitcnt { vm: at(10, 6), exp: at(0, 3), lgkm: at(4, 6) },
        }
    }

    /// A count that is too large for its field becomes the largest.
    pub fn encode(self, generation: Generation) -> u16 {
        let most = Waitcnt::none(generation);
        let [vm, exp, lgkm] = [self.vm.min(most.vm), self.exp.min(most.exp), self.lgkm.min(most.lgkm)].map(u16::from);
        match generation {
            Generation::Gfx9 | Generation::Gfx10 => vm & 0xf | vm >> 4 << 14 | exp << 4 | lgkm << 8,
            Generation::Gfx11 | Generation::Gfx12 => vm << 10 | exp | lgkm << 4,
        }
    }

    pub(crate) fn write(self, f: &mut fmt::Formatter, generation: Generation) -> fmt::Result {
        let most = Waitcnt::none(generation);
        write_counts(
            f,
            &[("vmcnt", self.vm, most.vm), ("expcnt", self.exp, most.exp), ("lgkmcnt", self.lgkm, most.lgkm)],
        )
    }
}

/// Writes the counts that are below their largest value, or all if none is.
fn write_counts(f: &mut fmt::Formatter, counts: &[(&str, u8, u8)]) -> fmt::Result {
    let all = counts.iter().all(|(_, count, most)| count == most);
    for (i, (name, count, _)) in counts.iter().filter(|(_, count, most)| all || count != most).enumerate() {
        write!(f, "{}{name}({count})", if i == 0 { "" } else { " " })?;
    }
    Ok(())
}

/// A counter of `s_waitcnt_depctr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depctr {
    pub name: &'static str,
    low: u8,
    width: u8,
}

impl Depctr {
    pub const HOLD_CNT: Depctr = Depctr { name: "depctr_hold_cnt", low: 7, width: 1 };
    pub const SA_SDST: Depctr = Depctr { name: "depctr_sa_sdst", low: 0, width: 1 };
    pub const VA_VDST: Depctr = Depctr { name: "depctr_va_vdst", low: 12, width: 4 };
    pub const VA_SDST: Depctr = Depctr { name: "depctr_va_sdst", low: 9, width: 3 };
    pub const VA_SSRC: Depctr = Depctr { name: "depctr_va_ssrc", low: 8, width: 1 };
    pub const VA_VCC: Depctr = Depctr { name: "depctr_va_vcc", low: 1, width: 1 };
    pub const VM_VSRC: Depctr = Depctr { name: "depctr_vm_vsrc", low: 2, width: 3 };
    pub const ALL: [Depctr; 7] =
        [Self::HOLD_CNT, Self::SA_SDST, Self::VA_VDST, Self::VA_SDST, Self::VA_SSRC, Self::VA_VCC, Self::VM_VSRC];
    /// The immediate that waits for nothing.
    pub const NONE: u16 = 0xff9f;

    pub fn get(self, bits: u16) -> u8 {
        field(bits, self.low, self.width)
    }

    /// The count that waits for nothing.
    pub fn most(self) -> u8 {
        self.get(Self::NONE)
    }

    /// A count that is too large becomes the largest.
    pub fn set(self, bits: u16, count: u8) -> u16 {
        bits & !(u16::from(self.most()) << self.low) | u16::from(count.min(self.most())) << self.low
    }

    pub(crate) fn write(f: &mut fmt::Formatter, bits: u16) -> fmt::Result {
        if bits & !Self::NONE != 0 {
            return write!(f, "{bits:#x}");
        }
        write_counts(f, &Self::ALL.map(|counter| (counter.name, counter.get(bits), counter.most())))
    }
}

/// The operand of `s_delay_alu`: what the next instruction depends on, and what one `skip` further on does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DelayAlu {
    /// An index into [`DelayAlu::DEPENDENCIES`], as is `second`.
    pub first: u8,
    pub skip: u8,
    pub second: u8,
}

impl DelayAlu {
    pub const DEPENDENCIES: [&str; 12] = [
        "NO_DEP",
        "VALU_DEP_1",
        "VALU_DEP_2",
        "VALU_DEP_3",
        "VALU_DEP_4",
        "TRANS32_DEP_1",
        "TRANS32_DEP_2",
        "TRANS32_DEP_3",
        "FMA_ACCUM_CYCLE_1",
        "SALU_CYCLE_1",
        "SALU_CYCLE_2",
        "SALU_CYCLE_3",
    ];
    pub const SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

    pub fn decode(bits: u16) -> DelayAlu {
        DelayAlu { first: field(bits, 0, 4), skip: field(bits, 4, 3), second: field(bits, 7, 4) }
    }

    pub fn encode(self) -> u16 {
        u16::from(self.first) | u16::from(self.skip) << 4 | u16::from(self.second) << 7
    }

    pub(crate) fn write(f: &mut fmt::Formatter, bits: u16) -> fmt::Result {
        let delay = DelayAlu::decode(bits);
        let parts: [(_, _, &[&str]); 3] = [
            ("instid0", delay.first, &Self::DEPENDENCIES),
            ("instskip", delay.skip, &Self::SKIPS),
            ("instid1", delay.second, &Self::DEPENDENCIES),
        ];
        if bits == 0 || delay.encode() != bits || parts.iter().any(|(_, i, names)| usize::from(*i) >= names.len()) {
            return write!(f, "{bits}");
        }
        for (i, (part, value, names)) in parts.iter().filter(|part| part.1 != 0).enumerate() {
            write!(f, "{}{part}({})", if i == 0 { "" } else { " | " }, names[usize::from(*value)])?;
        }
        Ok(())
    }
}

/// Numbers with names, each with the first and the last generation that has it.
type Names = [(u8, &'static str, [Generation; 2])];
const GFX9: [Generation; 2] = [Generation::Gfx9; 2];
const GFX10: [Generation; 2] = [Generation::Gfx10; 2];
const GFX11: [Generation; 2] = [Generation::Gfx11; 2];
const GFX12: [Generation; 2] = [Generation::Gfx12; 2];
const TO_GFX11: [Generation; 2] = [Generation::Gfx9, Generation::Gfx11];
const FROM_GFX11: [Generation; 2] = [Generation::Gfx11, Generation::Gfx12];
const ALL: [Generation; 2] = [Generation::Gfx9, Generation::Gfx12];

fn names_in(names: &'static Names, generation: Generation) -> impl Iterator<Item = (u8, &'static str)> {
    names
        .iter()
        .filter(move |(.., [first, last])| (*first..=*last).contains(&generation))
        .map(|entry| (entry.0, entry.1))
}

/// The bits of a hardware register that `s_getreg_b32` reads or `s_setreg_b32` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hwreg {
    pub id: u8,
    pub offset: u8,
    /// From 1 to 32.
    pub size: u8,
}

impl Hwreg {
    pub const MODE: u8 = 1;

    const NAMES: &Names = &[
        (1, "HW_REG_MODE", TO_GFX11),
        (2, "HW_REG_STATUS", TO_GFX11),
        (3, "HW_REG_TRAPSTS", TO_GFX11),
        (4, "HW_REG_HW_ID", GFX9),
        (5, "HW_REG_GPR_ALLOC", TO_GFX11),
        (6, "HW_REG_LDS_ALLOC", TO_GFX11),
        (7, "HW_REG_IB_STS", ALL),
        (15, "HW_REG_SH_MEM_BASES", TO_GFX11),
        (16, "HW_REG_TBA_LO", GFX9),
        (17, "HW_REG_TBA_HI", GFX9),
        (18, "HW_REG_TMA_LO", GFX9),
        (19, "HW_REG_TMA_HI", GFX9),
        (20, "HW_REG_XCC_ID", GFX9),
        (21, "HW_REG_SQ_PERF_SNAPSHOT_DATA", GFX9),
        (22, "HW_REG_SQ_PERF_SNAPSHOT_DATA1", GFX9),
        (23, "HW_REG_SQ_PERF_SNAPSHOT_PC_LO", GFX9),
        (24, "HW_REG_SQ_PERF_SNAPSHOT_PC_HI", GFX9),
        (16, "HW_REG_TBA_LO", GFX10),
        (17, "HW_REG_TBA_HI", GFX10),
        (18, "HW_REG_TMA_LO", GFX10),
        (19, "HW_REG_TMA_HI", GFX10),
        (20, "HW_REG_FLAT_SCR_LO", GFX10),
        (21, "HW_REG_FLAT_SCR_HI", GFX10),
        (23, "HW_REG_HW_ID1", GFX10),
        (24, "HW_REG_HW_ID2", GFX10),
        (25, "HW_REG_POPS_PACKER", GFX10),
        (29, "HW_REG_SHADER_CYCLES", GFX10),
        (18, "HW_REG_PERF_SNAPSHOT_PC_LO", GFX11),
        (19, "HW_REG_PERF_SNAPSHOT_PC_HI", GFX11),
        (20, "HW_REG_FLAT_SCR_LO", GFX11),
        (21, "HW_REG_FLAT_SCR_HI", GFX11),
        (23, "HW_REG_HW_ID1", GFX11),
        (24, "HW_REG_HW_ID2", GFX11),
        (27, "HW_REG_PERF_SNAPSHOT_DATA", GFX11),
        (29, "HW_REG_SHADER_CYCLES", GFX11),
        (1, "HW_REG_WAVE_MODE", GFX12),
        (2, "HW_REG_WAVE_STATUS", GFX12),
        (4, "HW_REG_WAVE_STATE_PRIV", GFX12),
        (5, "HW_REG_WAVE_GPR_ALLOC", GFX12),
        (6, "HW_REG_WAVE_LDS_ALLOC", GFX12),
        (10, "HW_REG_PERF_SNAPSHOT_DATA", GFX12),
        (11, "HW_REG_PERF_SNAPSHOT_PC_LO", GFX12),
        (12, "HW_REG_PERF_SNAPSHOT_PC_HI", GFX12),
        (15, "HW_REG_PERF_SNAPSHOT_DATA1", GFX12),
        (16, "HW_REG_PERF_SNAPSHOT_DATA2", GFX12),
        (17, "HW_REG_WAVE_EXCP_FLAG_PRIV", GFX12),
        (18, "HW_REG_WAVE_EXCP_FLAG_USER", GFX12),
        (19, "HW_REG_WAVE_TRAP_CTRL", GFX12),
        (20, "HW_REG_WAVE_SCRATCH_BASE_LO", GFX12),
        (21, "HW_REG_WAVE_SCRATCH_BASE_HI", GFX12),
        (23, "HW_REG_WAVE_HW_ID1", GFX12),
        (24, "HW_REG_WAVE_HW_ID2", GFX12),
        (26, "HW_REG_WAVE_SCHED_MODE", GFX12),
        (29, "HW_REG_SHADER_CYCLES_LO", GFX12),
        (30, "HW_REG_SHADER_CYCLES_HI", GFX12),
        (31, "HW_REG_WAVE_DVGPR_ALLOC_LO", GFX12),
        (32, "HW_REG_WAVE_DVGPR_ALLOC_HI", GFX12),
        (1, "HW_REG_MODE", GFX12),
        (2, "HW_REG_STATUS", GFX12),
        (23, "HW_REG_HW_ID1", GFX12),
        (24, "HW_REG_HW_ID2", GFX12),
    ];

    /// The ids that have a name.
    pub fn names(generation: Generation) -> impl Iterator<Item = (u8, &'static str)> {
        names_in(Self::NAMES, generation)
    }

    pub fn decode(bits: u16) -> Hwreg {
        Hwreg { id: field(bits, 0, 6), offset: field(bits, 6, 5), size: field(bits, 11, 5) + 1 }
    }

    pub fn encode(self) -> u16 {
        u16::from(self.id) | u16::from(self.offset) << 6 | u16::from(self.size.wrapping_sub(1)) << 11
    }

    pub(crate) fn write(self, f: &mut fmt::Formatter, generation: Generation) -> fmt::Result {
        match Self::names(generation).find(|entry| entry.0 == self.id) {
            Some((_, name)) => write!(f, "hwreg({name}")?,
            None => write!(f, "hwreg({}", self.id)?,
        }
        if self.offset == 0 && self.size == 32 {
            f.write_str(")")
        } else {
            write!(f, ", {}, {})", self.offset, self.size)
        }
    }
}

/// The operand of `s_sendmsg`. From gfx11 on it has no operation or stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sendmsg {
    pub id: u8,
    pub operation: u8,
    pub stream: u8,
}

impl Sendmsg {
    /// On gfx11.
    pub const DEALLOC_VGPRS: u8 = 3;
    pub const GET_REALTIME: u8 = 131;

    const NAMES: &Names = &[
        (1, "MSG_INTERRUPT", ALL),
        (2, "MSG_GS", GFX9),
        (3, "MSG_GS_DONE", GFX9),
        (4, "MSG_SAVEWAVE", GFX9),
        (5, "MSG_STALL_WAVE_GEN", TO_GFX11),
        (6, "MSG_HALT_WAVES", TO_GFX11),
        (7, "MSG_ORDERED_PS_DONE", GFX9),
        (8, "MSG_EARLY_PRIM_DEALLOC", GFX9),
        (9, "MSG_GS_ALLOC_REQ", ALL),
        (10, "MSG_GET_DOORBELL", GFX9),
        (15, "MSG_SYSMSG", GFX9),
        (2, "MSG_GS", GFX10),
        (3, "MSG_GS_DONE", GFX10),
        (4, "MSG_SAVEWAVE", GFX10),
        (7, "MSG_ORDERED_PS_DONE", GFX10),
        (8, "MSG_EARLY_PRIM_DEALLOC", GFX10),
        (10, "MSG_GET_DOORBELL", GFX10),
        (11, "MSG_GET_DDID", GFX10),
        (15, "MSG_SYSMSG", GFX10),
        (2, "MSG_HS_TESSFACTOR", FROM_GFX11),
        (3, "MSG_DEALLOC_VGPRS", FROM_GFX11),
        (128, "MSG_RTN_GET_DOORBELL", FROM_GFX11),
        (129, "MSG_RTN_GET_DDID", FROM_GFX11),
        (130, "MSG_RTN_GET_TMA", FROM_GFX11),
        (131, "MSG_RTN_GET_REALTIME", FROM_GFX11),
        (132, "MSG_RTN_SAVE_WAVE", FROM_GFX11),
        (133, "MSG_RTN_GET_TBA", FROM_GFX11),
        (134, "MSG_RTN_GET_TBA_TO_PC", FROM_GFX11),
        (135, "MSG_RTN_GET_SE_AID_ID", GFX12),
    ];

    /// The ids that have a name.
    pub fn names(generation: Generation) -> impl Iterator<Item = (u8, &'static str)> {
        names_in(Self::NAMES, generation)
    }

    /// The operations of a message that needs one: number, name, and whether it takes a stream.
    pub fn operations(generation: Generation, id: u8) -> &'static [(u8, &'static str, bool)] {
        const GS: &[(u8, &str, bool)] =
            &[(0, "GS_OP_NOP", false), (1, "GS_OP_CUT", true), (2, "GS_OP_EMIT", true), (3, "GS_OP_EMIT_CUT", true)];
        match (generation, id) {
            (Generation::Gfx9 | Generation::Gfx10, 2) => &GS[1..],
            (Generation::Gfx9 | Generation::Gfx10, 3) => GS,
            (Generation::Gfx9 | Generation::Gfx10, 15) => &[
                (1, "SYSMSG_OP_ECC_ERR_INTERRUPT", false),
                (2, "SYSMSG_OP_REG_RD", false),
                (4, "SYSMSG_OP_TTRACE_PC", false),
            ],
            _ => &[],
        }
    }

    pub fn decode(generation: Generation, bits: u16) -> Sendmsg {
        match generation {
            Generation::Gfx9 | Generation::Gfx10 => {
                Sendmsg { id: field(bits, 0, 4), operation: field(bits, 4, 3), stream: field(bits, 8, 2) }
            }
            Generation::Gfx11 | Generation::Gfx12 => Sendmsg { id: bits as u8, ..Sendmsg::default() },
        }
    }

    pub fn encode(self) -> u16 {
        u16::from(self.id) | u16::from(self.operation) << 4 | u16::from(self.stream) << 8
    }

    pub(crate) fn write(f: &mut fmt::Formatter, generation: Generation, bits: u16) -> fmt::Result {
        let message @ Sendmsg { id, operation, stream } = Sendmsg::decode(generation, bits);
        let operations = Self::operations(generation, id);
        let name = Self::names(generation).find(|entry| entry.0 == id);
        match (name, operations.iter().find(|entry| entry.0 == operation)) {
            (Some((_, name)), Some((_, operation, true))) => write!(f, "sendmsg({name}, {operation}, {stream})"),
            (Some((_, name)), Some((_, operation, _))) if stream == 0 => write!(f, "sendmsg({name}, {operation})"),
            (Some((_, name)), None) if operations.is_empty() && operation | stream == 0 => write!(f, "sendmsg({name})"),
            _ if message.encode() == bits => write!(f, "sendmsg({id}, {operation}, {stream})"),
            _ => write!(f, "{bits}"),
        }
    }
}

/// The offset of `ds_swizzle_b32`, which says where in its group of 32 each lane reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swizzle {
    /// Two bits for each lane of four.
    QuadPerm(u8),
    /// Reads lane `(lane & and | or) ^ xor`.
    Bitmask {
        and: u8,
        or: u8,
        xor: u8,
    },
    /// The bits of the lane's number that are in `keep` stay as they are.
    Rotate {
        right: bool,
        amount: u8,
        keep: u8,
    },
    Fft(u8),
}

impl Swizzle {
    /// `None` for a reserved pattern.
    pub fn decode(bits: u16) -> Option<Swizzle> {
        let five = |low| field(bits, low, 5);
        match bits {
            ..0x8000 => Some(Swizzle::Bitmask { and: five(0), or: five(5), xor: five(10) }),
            0x8000..0x8100 => Some(Swizzle::QuadPerm(bits as u8)),
            0x8100..0xc000 => None,
            0xc000..0xe000 => Some(Swizzle::Rotate { right: field(bits, 10, 1) != 0, amount: five(5), keep: five(0) }),
            0xe000.. => Some(Swizzle::Fft(five(0))),
        }
    }

    pub fn encode(self) -> u16 {
        let fives = |low: u8, middle: u8, high: u8| u16::from(low) | u16::from(middle) << 5 | u16::from(high) << 10;
        match self {
            Swizzle::QuadPerm(lanes) => 0x8000 | u16::from(lanes),
            Swizzle::Bitmask { and, or, xor } => fives(and, or, xor),
            Swizzle::Rotate { right, amount, keep } => 0xc000 | fives(keep, amount, right.into()),
            Swizzle::Fft(mask) => 0xe000 | u16::from(mask),
        }
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Swizzle::QuadPerm(l) => write!(f, "swizzle(QUAD_PERM,{},{},{},{})", l & 3, l >> 2 & 3, l >> 4 & 3, l >> 6),
            Swizzle::Rotate { right, amount, .. } => write!(f, "swizzle(ROTATE,{},{amount})", u8::from(right)),
            Swizzle::Fft(mask) => write!(f, "swizzle(FFT,{mask})"),
            Swizzle::Bitmask { and: 31, or: 0, xor } if xor.is_power_of_two() => write!(f, "swizzle(SWAP,{xor})"),
            Swizzle::Bitmask { and: 31, or: 0, xor: xor @ (3 | 7 | 15 | 31) } => {
                write!(f, "swizzle(REVERSE,{})", xor + 1)
            }
            Swizzle::Bitmask { and: and @ (0 | 16 | 24 | 28 | 30), or, xor: 0 } if or < 32 - and => {
                write!(f, "swizzle(BROADCAST,{},{or})", 32 - and)
            }
            Swizzle::Bitmask { and, or, xor } => {
                f.write_str("swizzle(BITMASK_PERM,\"")?;
                for bit in (0..5).rev() {
                    let (from_zero, from_one) = ((or ^ xor) >> bit & 1, ((and | or) ^ xor) >> bit & 1);
                    f.write_str(["0", "p", "i", "1"][usize::from(from_zero << 1 | from_one)])?;
                }
                f.write_str("\")")
            }
        }
    }
}

/// The operands that `s_set_gpr_idx_on` indexes, by their bits.
pub const GPR_INDEX_NAMES: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];
