//! Operands, their types, and the values of constants.

use crate::{Generation, WaveSize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    /// 128 registers, numbered alike in all generations: the SGPRs, `vcc`, the trap temporaries, `m0` and `exec`.
    /// On gfx9, 102 and 103 are `flat_scratch`, and 104 and 105 `xnack_mask`.
    Scalar,
    Vector,
    Accumulator,
}

/// A run of consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub file: File,
    pub first: u8,
    pub dwords: u8,
}

impl Register {
    pub const VCC: u8 = 106;
    pub const TTMP: u8 = 108;
    /// On gfx12, the ids of the work-group: y below z in one register, and x. The wave's number is in between.
    pub const GROUP_YZ: u8 = Self::TTMP + 7;
    pub const WAVE_INFO: u8 = Self::TTMP + 8;
    pub const GROUP_X: u8 = Self::TTMP + 9;
    pub const M0: u8 = 124;
    pub const EXEC: u8 = 126;

    /// The numbers of the registers within their file.
    pub fn range(self) -> std::ops::Range<usize> {
        usize::from(self.first)..usize::from(self.first) + usize::from(self.dwords)
    }

    pub fn overlaps(self, other: Register) -> bool {
        self.file == other.file && self.range().start < other.range().end && other.range().start < self.range().end
    }
}

/// A source that reads a state of the wave. The discriminant is its code in a source field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    SharedBase = 235,
    SharedLimit = 236,
    PrivateBase = 237,
    PrivateLimit = 238,
    PopsExitingWaveId = 239,
    Vccz = 251,
    Execz = 252,
    Scc = 253,
}

impl Special {
    /// Each source with its name in assembly.
    pub const NAMES: [(Special, &str); 8] = [
        (Special::SharedBase, "src_shared_base"),
        (Special::SharedLimit, "src_shared_limit"),
        (Special::PrivateBase, "src_private_base"),
        (Special::PrivateLimit, "src_private_limit"),
        (Special::PopsExitingWaveId, "src_pops_exiting_wave_id"),
        (Special::Vccz, "src_vccz"),
        (Special::Execz, "src_execz"),
        (Special::Scc, "src_scc"),
    ];

    pub fn exists_in(self, generation: Generation) -> bool {
        self != Special::PopsExitingWaveId || generation < Generation::Gfx11
    }
}

/// A constant that fits in a source field: an integer from -16 to 64, or one of nine floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inline(u8);

/// The inline floats in the order of their codes: text, then bits as f16, f32 and f64.
const FLOATS: [(&str, u16, u32, u64); 9] = [
    ("0.5", 0x3800, 0x3f00_0000, 0x3fe0 << 48),
    ("-0.5", 0xb800, 0xbf00_0000, 0xbfe0 << 48),
    ("1.0", 0x3c00, 0x3f80_0000, 0x3ff0 << 48),
    ("-1.0", 0xbc00, 0xbf80_0000, 0xbff0 << 48),
    ("2.0", 0x4000, 0x4000_0000, 0x4000 << 48),
    ("-2.0", 0xc000, 0xc000_0000, 0xc000 << 48),
    ("4.0", 0x4400, 0x4080_0000, 0x4010 << 48),
    ("-4.0", 0xc400, 0xc080_0000, 0xc010 << 48),
    ("0.15915494", 0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

impl Inline {
    pub const ZERO: Inline = Inline(128);
    const FIRST_FLOAT: u8 = 240;

    pub const fn from_code(code: u8) -> Option<Inline> {
        if matches!(code, 128..=208 | 240..=248) { Some(Inline(code)) } else { None }
    }

    pub const fn code(self) -> u8 {
        self.0
    }

    pub const fn integer(value: i64) -> Option<Inline> {
        match value {
            0..=64 => Some(Inline(128 + value as u8)),
            -16..0 => Some(Inline(192 + -value as u8)),
            _ => None,
        }
    }

    pub const fn as_integer(self) -> Option<i64> {
        match self.0 {
            128..=192 => Some(self.0 as i64 - 128),
            193..=208 => Some(192 - self.0 as i64),
            _ => None,
        }
    }

    /// How a float is written, or `None` for an integer.
    pub fn float_text(self) -> Option<&'static str> {
        Some(FLOATS[usize::from(self.0.checked_sub(Self::FIRST_FLOAT)?)].0)
    }

    /// What an operand of this type reads: 64 bits for the 64-bit types, else 32, of which a 16-bit operand uses the
    /// low half. A packed operand gets a float in its low element only.
    pub fn bits(self, ty: Type) -> u64 {
        if let Some(value) = self.as_integer() {
            return if ty.is_64_bit() { value as u64 } else { u64::from(value as u32) };
        }
        let (_, half, single, double) = FLOATS[usize::from(self.0 - Self::FIRST_FLOAT)];
        match ty {
            Type::F16 | Type::PkF16 => half.into(),
            Type::BF16 | Type::PkBF16 => (single >> 16).into(),
            _ if ty.is_64_bit() => double,
            _ => single.into(),
        }
    }

    /// The constant that gives these bits to an operand of this type.
    pub fn with_bits(bits: u64, ty: Type) -> Option<Inline> {
        let signed = match ty {
            _ if ty.is_16_bit() => (bits as i16).into(),
            _ if ty.is_64_bit() => bits as i64,
            _ => (bits as i32).into(),
        };
        let mut floats = (Self::FIRST_FLOAT..).take(FLOATS.len()).map(Inline);
        Inline::integer(signed).or_else(|| floats.find(|float| float.bits(ty) == bits))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// No operand in this place; `off` in an address.
    #[default]
    None,
    Register(Register),
    /// Reads as zero and discards what is written.
    Null,
    Special(Special),
    Inline(Inline),
    /// The instruction's one `literal`.
    Literal,
    /// A number held in the instruction word, which the operand's type gives a meaning.
    Immediate(u16),
}

impl Operand {
    pub const fn scalar(first: u8, dwords: u8) -> Operand {
        Operand::Register(Register { file: File::Scalar, first, dwords })
    }

    pub const fn vector(first: u8, dwords: u8) -> Operand {
        Operand::Register(Register { file: File::Vector, first, dwords })
    }

    pub const fn accumulator(first: u8, dwords: u8) -> Operand {
        Operand::Register(Register { file: File::Accumulator, first, dwords })
    }

    pub const fn vcc(wave: WaveSize) -> Operand {
        Operand::scalar(Register::VCC, wave.mask_dwords())
    }

    pub const fn exec(wave: WaveSize) -> Operand {
        Operand::scalar(Register::EXEC, wave.mask_dwords())
    }

    pub const fn register(self) -> Option<Register> {
        if let Operand::Register(register) = self { Some(register) } else { None }
    }

    pub const fn is_none(self) -> bool {
        matches!(self, Operand::None)
    }

    pub fn is_in(self, file: File) -> bool {
        self.register().is_some_and(|register| register.file == file)
    }
}

/// What an instruction takes an operand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    None,
    I16,
    /// Unsigned integers, and plain bits.
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    BF16,
    F32,
    F64,
    /// Two elements, in one register or (`PkF32`) two.
    PkI16,
    PkF16,
    PkBF16,
    PkF32,
    B96,
    B128,
    B192,
    B256,
    B320,
    B512,
    B1024,
    /// A bit for each lane, in scalar registers.
    Mask,
    /// WMMA's accumulator: eight registers in a wave of 32, and four in a wave of 64.
    Tile,
    /// A half and a quarter of that.
    HalfTile,
    QuarterTile,
    /// 32 bits of a vector instruction that must be scalar.
    Sgpr,
    /// 32 bits that must be in a vector register.
    Vgpr,
    /// 32 bits that must be in an accumulation register.
    Agpr,
    /// An image instruction's data and its address, whose sizes its modifiers decide.
    Texels,
    Coordinates,
    /// Always the literal.
    K16,
    K32,
    // The rest are immediates.
    /// A number that is written in decimal if it is small.
    Count,
    /// A number that is written in hexadecimal.
    Hex,
    /// A number that is written with its sign.
    Signed,
    /// A number that is left out if it is zero.
    Optional,
    /// A signed distance in dwords from the next instruction.
    Label,
    Waitcnt,
    Depctr,
    DelayAlu,
    Hwreg,
    Sendmsg,
    GprIndex,
    /// Four times the number of an attribute, plus that of its channel.
    Attribute,
    /// The parameter of a primitive: `p10`, `p20` or `p0`.
    Vertex,
}

impl Type {
    /// The number of registers that an operand fills.
    pub const fn dwords(self, wave: WaveSize) -> u8 {
        match self {
            Type::None => 0,
            Type::I64 | Type::U64 | Type::F64 | Type::PkF32 => 2,
            Type::B96 => 3,
            Type::B128 | Type::Texels | Type::Coordinates => 4,
            Type::B192 => 6,
            Type::B256 => 8,
            Type::B320 => 10,
            Type::B512 => 16,
            Type::B1024 => 32,
            Type::Mask => wave.mask_dwords(),
            Type::Tile => 8 / wave.mask_dwords(),
            Type::HalfTile => 4 / wave.mask_dwords(),
            Type::QuarterTile => 2 / wave.mask_dwords(),
            _ => 1,
        }
    }

    pub const fn is_16_bit(self) -> bool {
        matches!(self, Type::I16 | Type::U16 | Type::F16 | Type::BF16 | Type::K16)
    }

    /// Whether constants have 64 bits. Those of a mask do, and a wave of 32 uses the low half.
    pub const fn is_64_bit(self) -> bool {
        matches!(self, Type::I64 | Type::U64 | Type::F64 | Type::Mask)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::BF16 | Type::F32 | Type::F64 | Type::PkF16 | Type::PkBF16 | Type::PkF32)
    }

    pub const fn is_immediate(self) -> bool {
        self as u8 >= Type::Count as u8
    }

    /// What an operand of this type reads from a literal: a double has it as its high half.
    pub const fn literal_bits(self, literal: u32) -> u64 {
        match self {
            Type::F64 => (literal as u64) << 32,
            Type::I64 => literal as i32 as u64,
            _ => literal as u64,
        }
    }
}
