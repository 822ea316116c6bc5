//! One machine instruction, with every operand explicit.

use bitflags::bitflags;

use crate::{Opcode, Operand, Row, Type};

/// The operands of ALU instructions are in the order of the assembly text, with the `vcc` of the 32-bit encodings and
/// the constant of `v_fmaak_f32` among them. `dst[1]` is a carry. An accumulating destination is not repeated as a
/// source: see [`Implicit::READS_DST`](crate::Implicit). Memory instructions put what they load in `dst[0]` (`None` for
/// an atomic that returns nothing), and have their sources in the places that the constants below name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub encoding: Encoding,
    pub dst: [Operand; 2],
    pub src: [Operand; 4],
    /// The value of each [`Operand::Literal`]; zero without one.
    pub literal: u32,
    pub modifiers: Modifiers,
}

impl Instruction {
    /// The vector address or offset; for a buffer, the index and then the offset.
    pub const ADDRESS: usize = 0;
    /// What is stored, or an atomic's operand.
    pub const DATA: usize = 1;
    /// The second data operand of a DS instruction.
    pub const DATA2: usize = 2;
    /// The scalar base address, or the buffer's descriptor.
    pub const BASE: usize = 2;
    /// The scalar offset of a buffer or scalar memory instruction.
    pub const SCALAR_OFFSET: usize = 3;
    /// The descriptor of an image instruction's sampler.
    pub const SAMPLER: usize = 3;

    /// An instruction without modifiers, but for the `op_sel_hi` that leaves packed operands as they are.
    pub fn new(opcode: Opcode, encoding: Encoding, dst: &[Operand], src: &[Operand]) -> Instruction {
        Instruction {
            opcode,
            encoding,
            dst: std::array::from_fn(|i| dst.get(i).copied().unwrap_or_default()),
            src: std::array::from_fn(|i| src.get(i).copied().unwrap_or_default()),
            literal: 0,
            modifiers: Modifiers { op_sel_hi: opcode.row().default_op_sel_hi(), ..Modifiers::default() },
        }
    }

    /// The destinations, then the sources.
    pub fn operands(&self) -> [Operand; 6] {
        [self.dst[0], self.dst[1], self.src[0], self.src[1], self.src[2], self.src[3]]
    }

    /// The operand at `place` among [`Instruction::operands`].
    pub fn operand_mut(&mut self, place: usize) -> &mut Operand {
        if place < self.dst.len() { &mut self.dst[place] } else { &mut self.src[place - self.dst.len()] }
    }

    pub fn has_literal(&self) -> bool {
        self.src.contains(&Operand::Literal)
            || matches!(self.encoding, Encoding::Dual(second) if second.src.contains(&Operand::Literal))
    }

    pub fn row(&self) -> &'static Row {
        self.opcode.row()
    }

    pub fn has(&self, switches: Switches) -> bool {
        self.modifiers.switches.contains(switches)
    }

    /// The bits that source `index` reads, before modifiers, if it is a constant. Immediates are zero-extended.
    pub fn constant(&self, index: usize) -> Option<u64> {
        let ty = self.row().constant_type(index);
        match self.src[index] {
            Operand::Inline(inline) => Some(inline.bits(ty)),
            Operand::Literal => Some(ty.literal_bits(self.literal)),
            Operand::Immediate(value) => Some(value.into()),
            Operand::Null => Some(0),
            _ => None,
        }
    }

    /// In bytes, from the next instruction to the label that this one names.
    pub fn jump_distance(&self) -> Option<isize> {
        let place = self.row().src.iter().position(|&ty| ty == Type::Label)?;
        let Operand::Immediate(distance) = self.src[place] else { return None };
        Some(4 * isize::from(distance as i16))
    }

    /// The second half of a dual instruction, as an instruction of its own. Both halves read before either writes.
    pub fn second_half(&self) -> Option<Instruction> {
        let Encoding::Dual(Dual { opcode, dst, src }) = self.encoding else { return None };
        Some(Instruction { literal: self.literal, ..Instruction::new(opcode, Encoding::E32, &[dst], &src) })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The only encoding of a scalar or memory instruction.
    Fixed,
    /// VOP1, VOP2 or VOPC.
    E32,
    /// VOP3 or VOP3P.
    E64,
    E32Dpp(Dpp),
    E64Dpp(Dpp),
    Sdwa(Sdwa),
    /// VOPD: the instruction is the first half, and this the second.
    Dual(Dual),
    /// An image's address in several parts, with the first register of each but the first part, which is the operand.
    Scattered([u8; 12]),
    /// `v_mfma_scale_*`, with the vector registers that hold the scales of the two matrices. `op_sel` and `op_sel_hi`
    /// have the low and the high bit of the number of each one's byte.
    Scaled([u8; 2]),
}

impl Encoding {
    pub fn dpp(self) -> Option<Dpp> {
        if let Encoding::E32Dpp(dpp) | Encoding::E64Dpp(dpp) = self { Some(dpp) } else { None }
    }

    pub fn is_e64(self) -> bool {
        matches!(self, Encoding::E64 | Encoding::E64Dpp(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dual {
    pub opcode: Opcode,
    pub dst: Operand,
    pub src: [Operand; 3],
}

/// Reads the first source from another lane. DPP8 has full masks and no `bound_ctrl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp {
    pub control: DppControl,
    pub row_mask: u8,
    pub bank_mask: u8,
    /// A lane without a source reads zero, where it would otherwise be disabled.
    pub bound_ctrl: bool,
    /// Inactive lanes can be read.
    pub fetch_inactive: bool,
}

impl Dpp {
    pub const fn new(control: DppControl) -> Dpp {
        Dpp { control, row_mask: 0xf, bank_mask: 0xf, bound_ctrl: false, fetch_inactive: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DppControl {
    /// Two bits for each lane of four.
    QuadPerm(u8),
    RowShl(u8),
    RowShr(u8),
    RowRor(u8),
    WaveShl,
    WaveRol,
    WaveShr,
    WaveRor,
    RowMirror,
    RowHalfMirror,
    RowBcast15,
    RowBcast31,
    /// Every lane reads this lane of its row; `row_newbcast` on gfx9.
    RowShare(u8),
    RowXmask(u8),
    /// The source of each lane of eight.
    Dpp8([u8; 8]),
}

impl DppControl {
    /// The control of DPP16 with this code, in whichever generation.
    pub fn from_code(code: u16) -> Option<DppControl> {
        let amount = code as u8 & 0xf;
        Some(match code {
            0..=0xff => DppControl::QuadPerm(code as u8),
            0x101..=0x10f => DppControl::RowShl(amount),
            0x111..=0x11f => DppControl::RowShr(amount),
            0x121..=0x12f => DppControl::RowRor(amount),
            0x150..=0x15f => DppControl::RowShare(amount),
            0x160..=0x16f => DppControl::RowXmask(amount),
            _ => Self::PLAIN.iter().find(|entry| entry.1 == code)?.0,
        })
    }

    /// `None` for DPP8, and if the amount is out of range.
    pub fn code(self) -> Option<u16> {
        let code = match self {
            DppControl::QuadPerm(lanes) => lanes.into(),
            DppControl::RowShl(amount) => 0x100 + u16::from(amount),
            DppControl::RowShr(amount) => 0x110 + u16::from(amount),
            DppControl::RowRor(amount) => 0x120 + u16::from(amount),
            DppControl::RowShare(lane) => 0x150 + u16::from(lane),
            DppControl::RowXmask(mask) => 0x160 + u16::from(mask),
            _ => Self::PLAIN.iter().find(|entry| entry.0 == self)?.1,
        };
        (Self::from_code(code) == Some(self)).then_some(code)
    }

    /// The controls without an amount: code, and text in assembly.
    pub const PLAIN: [(DppControl, u16, &str); 8] = [
        (DppControl::WaveShl, 0x130, "wave_shl:1"),
        (DppControl::WaveRol, 0x134, "wave_rol:1"),
        (DppControl::WaveShr, 0x138, "wave_shr:1"),
        (DppControl::WaveRor, 0x13c, "wave_ror:1"),
        (DppControl::RowMirror, 0x140, "row_mirror"),
        (DppControl::RowHalfMirror, 0x141, "row_half_mirror"),
        (DppControl::RowBcast15, 0x142, "row_bcast:15"),
        (DppControl::RowBcast31, 0x143, "row_bcast:31"),
    ];
}

/// Works on bytes or words of the operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sdwa {
    pub dst: Select,
    pub unused: Unused,
    pub src: [Select; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Select {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    #[default]
    Dword,
}

impl Select {
    /// In the order of their codes, with their names in assembly.
    pub const NAMES: [(Select, &str); 7] = [
        (Select::Byte0, "BYTE_0"),
        (Select::Byte1, "BYTE_1"),
        (Select::Byte2, "BYTE_2"),
        (Select::Byte3, "BYTE_3"),
        (Select::Word0, "WORD_0"),
        (Select::Word1, "WORD_1"),
        (Select::Dword, "DWORD"),
    ];
}

/// What SDWA writes to the rest of the destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unused {
    #[default]
    Pad,
    SignExtend,
    Preserve,
}

impl Unused {
    /// In the order of their codes, with their names in assembly.
    pub const NAMES: [(Unused, &str); 3] =
        [(Unused::Pad, "UNUSED_PAD"), (Unused::SignExtend, "UNUSED_SEXT"), (Unused::Preserve, "UNUSED_PRESERVE")];
}

/// Scales a float result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Omod {
    #[default]
    None,
    Mul2,
    Mul4,
    Div2,
}

/// In the masks, bit `i` is for source `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Also the `neg_lo` of packed instructions, and the `neg` of the f64 MFMAs.
    pub neg: u8,
    /// Also for `v_fma_mix*`, which encodes it in the place of `neg_hi`.
    pub abs: u8,
    pub sext: u8,
    /// Selects high halves, also those written `v1.h` in any encoding. Bit 3 is for the destination.
    pub op_sel: u8,
    pub op_sel_hi: u8,
    pub neg_hi: u8,
    pub omod: Omod,
    pub cbsz: u8,
    pub abid: u8,
    pub blgp: u8,
    /// The channels of an image's texels.
    pub dmask: u8,
    /// An export's target, an image's [`Dimension`](crate::Dimension), a typed access's format, the `wait_exp` of an
    /// interpolation, or the `wait_vdst` of a load of a parameter.
    pub setting: u8,
    pub switches: Switches,
    /// In bytes. A DS instruction with two addresses has `offset0` in the low byte and `offset1` in the next.
    /// Also the truth table of `v_bitop3_b32`, whose bit 4 is the result when only the first source is set.
    pub offset: i32,
}

impl Modifiers {
    /// The bit of `op_sel` for the destination.
    pub const DST_HIGH: u8 = 1 << 3;

    /// The same as being the default, without a branch for each field.
    #[inline]
    pub(crate) fn are_none(&self) -> bool {
        let Modifiers {
            neg,
            abs,
            sext,
            op_sel,
            op_sel_hi,
            neg_hi,
            omod,
            cbsz,
            abid,
            blgp,
            dmask,
            setting,
            switches,
            offset,
        } = *self;
        let small = neg | abs | sext | op_sel | op_sel_hi | neg_hi | omod as u8 | cbsz | abid | blgp | dmask | setting;
        i32::from(small) | switches.bits() as i32 | offset == 0
    }
}

bitflags! {
    /// The modifiers that are on or off.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Switches: u32 {
        const CLAMP = 1 << 0;
        /// Also `sc0`. Makes an atomic return the old value.
        const GLC = 1 << 1;
        /// Also `nt`.
        const SLC = 1 << 2;
        const DLC = 1 << 3;
        const SC1 = 1 << 4;
        const OFFEN = 1 << 5;
        const IDXEN = 1 << 6;
        const LDS = 1 << 7;
        const GDS = 1 << 8;
        const TFE = 1 << 9;
        /// A scalar load of gfx9 has an offset of zero beside its offset register, which is encoded unlike none.
        const ZERO_OFFSET = 1 << 10;
        /// gfx12's scope: the shader engine, the device, or with both the system. `GLC`, `SLC` and `DLC` are the bits
        /// of its temporal hint.
        const SCOPE_SE = 1 << 11;
        const SCOPE_DEV = 1 << 12;
        /// An image's coordinates count texels.
        const UNORM = 1 << 16;
        /// `da`: gfx9's image is an array or a cube.
        const LAYERED = 1 << 17;
        const R128 = 1 << 18;
        /// An image's coordinates are halves.
        const A16 = 1 << 19;
        /// An image's data are halves.
        const D16 = 1 << 20;
        const LWE = 1 << 21;
        /// The last export of its kind.
        const DONE = 1 << 22;
        /// `vm`: `exec` tells which pixels are valid.
        const VALID_MASK = 1 << 23;
        /// `compr`: the first two sources are the halves of one register, and so are the others.
        const COMPRESSED = 1 << 24;
        /// `row_en`: `m0` has the row to export to.
        const ROW = 1 << 25;
        /// Interpolates the attribute's high half.
        const HIGH = 1 << 26;
        /// `wait_vm_vsrc:1`: does not wait for vector memory instructions to read their sources.
        const PASSES_VMEM = 1 << 27;
    }
}
