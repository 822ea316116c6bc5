//! The sets of instructions that hazard rules name.

use bitflags::bitflags;
use warpwave_amd_isa::immediate::{Depctr, Hwreg};
use warpwave_amd_isa::{
    self as isa, Element, Encoding, File, Format, Implicit, Inline, Kind, Modifiers, Opcode, Register, Select,
};
use warpwave_amd_mir::{Inst, Op, Operand};

use crate::uses::{hardware_register, immediate};

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Kinds: u32 {
        const SALU = 1 << 0;
        const SMEM = 1 << 1;
        const VMEM = 1 << 2;
        const LDS = 1 << 3;
        /// The vector ALU instructions that are in none of the sets from here to `V_NOP`.
        const PLAIN = 1 << 4;
        const TRANS = 1 << 5;
        const DOT = 1 << 6;
        /// The three sorts of MFMA: on elements narrower than f32, on f32, and on f64.
        const XDL = 1 << 7;
        const SGEMM = 1 << 8;
        const DGEMM = 1 << 9;
        const WMMA = 1 << 10;
        const V_NOP = 1 << 11;
        const DPP = 1 << 12;
        /// Reads or writes one lane.
        const ONE_LANE = 1 << 13;
        const PERMLANE = 1 << 14;
        const CMPX = 1 << 15;
        const FMA_F64 = 1 << 16;
        /// Puts its result in a part of a register, which it chooses.
        const PARTIAL = 1 << 17;
        const SETREG = 1 << 18;
        const GETREG = 1 << 19;
        const SETS_VSKIP = 1 << 20;
        /// Issues only once every vector ALU result has been written.
        const DRAIN = 1 << 21;
        /// A vector ALU instruction with an SGPR, `vcc` or a literal for a source.
        const TAKES_SCALAR = 1 << 22;

        const MFMA = Self::XDL.bits() | Self::SGEMM.bits() | Self::DGEMM.bits();
        /// The vector ALU instructions that are no matrix products.
        const SIMPLE = Self::PLAIN.bits() | Self::TRANS.bits() | Self::DOT.bits();
        const COMPUTING = Self::SIMPLE.bits() | Self::MFMA.bits() | Self::WMMA.bits();
        const VALU = Self::COMPUTING.bits() | Self::V_NOP.bits();
        const MEMORY = Self::VMEM.bits() | Self::LDS.bits();
    }
}

impl Kinds {
    /// What inline assembly is taken for by the instructions after it.
    pub const ASSEMBLY: Self = Self::SALU.union(Self::PLAIN).union(Self::PARTIAL);

    /// Empty for inline assembly, and for what leaves no code.
    #[inline]
    pub fn of(inst: &Inst) -> Self {
        let opcode = match inst.op {
            Op::Machine(opcode) => opcode,
            Op::Address { .. } | Op::Call | Op::Return => return Self::SALU,
            Op::Asm(_) | Op::Copy | Op::Entry | Op::Wait(_) => return Self::empty(),
        };
        match opcode.row().format() {
            Format::Smem => Self::SMEM,
            Format::Ds | Format::Exp => Self::LDS | Self::DRAIN,
            Format::Ldsdir if inst.modifiers.setting == 0 => Self::LDS | Self::DRAIN,
            Format::Ldsdir => Self::LDS,
            format if format.is_vector_memory() => Self::VMEM | Self::DRAIN,
            format if format.is_scalar_alu() => Self::SALU | Self::of_scalar(opcode, inst),
            _ => Self::of_vector(opcode, inst),
        }
    }

    #[inline]
    fn of_scalar(opcode: Opcode, inst: &Inst) -> Self {
        const VSKIP: u8 = 28;
        let has_vskip = |Hwreg { id, offset, size }| id == Hwreg::MODE && (offset..offset + size).contains(&VSKIP);
        match (opcode, hardware_register(inst)) {
            (Opcode::s_waitcnt_depctr, _) if Depctr::VA_VDST.get(immediate(inst.src[0])) == 0 => Self::DRAIN,
            (_, None) => Self::empty(),
            (Opcode::s_getreg_b32, _) => Self::GETREG,
            (_, Some(register)) if has_vskip(register) => Self::SETREG | Self::SETS_VSKIP,
            _ => Self::SETREG,
        }
    }

    #[inline]
    fn of_vector(opcode: Opcode, inst: &Inst) -> Self {
        let row = opcode.row();
        let mut kinds = match (row.kind, opcode) {
            (Kind::Transcendental, _) => Self::TRANS,
            (Kind::Dot, _) => Self::DOT,
            (Kind::Mfma(matrix), _) if matrix.a == Element::F64 => Self::DGEMM,
            (Kind::Mfma(matrix), _) if matrix.a == Element::F32 => Self::SGEMM,
            (Kind::Mfma(_) | Kind::Smfmac(_), _) => Self::XDL,
            (Kind::Wmma(_), _) => Self::WMMA,
            (_, Opcode::v_nop) => Self::V_NOP,
            (_, Opcode::v_readlane_b32 | Opcode::v_readfirstlane_b32 | Opcode::v_writelane_b32) => {
                Self::PLAIN | Self::ONE_LANE
            }
            (_, Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 | Opcode::v_permlane64_b32) => {
                Self::PLAIN | Self::PERMLANE
            }
            (_, Opcode::v_permlane16_swap_b32 | Opcode::v_permlane32_swap_b32) => Self::PLAIN | Self::PERMLANE,
            (Kind::Scale(_), _) if row.implicit.contains(Implicit::READS_DST) => Self::PLAIN | Self::PARTIAL,
            (_, Opcode::v_permlane16_var_b32 | Opcode::v_permlanex16_var_b32) => Self::PLAIN | Self::PERMLANE,
            (_, Opcode::v_fma_f64 | Opcode::v_fmac_f64) => Self::PLAIN | Self::FMA_F64,
            (_, Opcode::v_fma_mixhi_f16 | Opcode::v_cvt_sr_fp8_f32 | Opcode::v_cvt_sr_bf8_f32) => {
                Self::PLAIN | Self::PARTIAL
            }
            _ => Self::PLAIN,
        };
        kinds |= match inst.encoding {
            Encoding::E32Dpp(_) | Encoding::E64Dpp(_) => Self::DPP,
            Encoding::Sdwa(sdwa) if sdwa.dst != Select::Dword => Self::PARTIAL,
            _ if inst.modifiers.op_sel & Modifiers::DST_HIGH != 0 => Self::PARTIAL,
            _ => Self::empty(),
        };
        kinds.set(Self::CMPX, row.implicit.contains(Implicit::WRITES_EXEC));
        kinds
    }
}

/// Whether a vector ALU instruction is in [`Kinds::TAKES_SCALAR`], which is worked out only where a rule needs it.
pub fn takes_scalar(inst: &Inst) -> bool {
    let Some(row) = inst.row() else { return false };
    let is_scalar = |(&operand, ty): (&Operand, isa::Type)| match operand {
        Operand::Fixed(register) => register.file == File::Scalar && register.first < Register::TTMP,
        Operand::Constant(bits) => {
            ty.dwords(isa::WaveSize::Wave64) == 1 && !ty.is_16_bit() && Inline::with_bits(bits.into(), ty).is_none()
        }
        _ => false,
    };
    row.implicit.contains(Implicit::READS_VCC) || inst.src.iter().zip(row.src).any(is_scalar)
}
