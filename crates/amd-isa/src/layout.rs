//! Where the parts of an instruction lie in its words. The decoder and the encoder both walk these tables.

use crate::graphics::layout::Graphics;
use crate::{DppControl, Encoding, Features, Format, Generation, Isa, Kind, Modifiers, Row, Switches, Type};

/// Places among an instruction's [`operands`](crate::Instruction::operands).
pub const DST: usize = 0;
pub const CARRY: usize = 1;
pub const SRC0: usize = 2;
pub const SRC1: usize = 3;
pub const SRC2: usize = 4;
pub const SRC3: usize = 5;
pub const ADDRESS: usize = SRC0;
pub const DATA: usize = SRC1;
pub const BASE: usize = SRC2;

/// The operands that can be halves of registers, each with its bit of `op_sel`.
pub const HALVES: [(usize, u8); 4] = [(SRC0, 1), (SRC1, 2), (SRC2, 4), (DST, Modifiers::DST_HIGH)];

/// Codes in a source field that are no operand.
pub const DPP8_CODE: u32 = 233;
pub const DPP8_FETCH_INACTIVE_CODE: u32 = 234;
pub const SDWA_CODE: u32 = 249;
pub const DPP16_CODE: u32 = 250;
pub const LITERAL_CODE: u32 = 255;
/// The code of `v0`. Accumulation registers have the next bit set as well.
pub const VECTOR_CODE: u32 = 256;
pub const ACCUMULATOR_BIT: u32 = 512;

/// A run of bits, with perhaps one more from elsewhere on top.
#[derive(Clone, Copy)]
pub struct Bits {
    pub low: u8,
    pub width: u8,
    pub top: Option<u8>,
}

pub const fn bits(low: u8, width: u8) -> Bits {
    Bits { low, width, top: None }
}

pub const fn bit(low: u8) -> Bits {
    bits(low, 1)
}

pub const fn split(low: u8, width: u8, top: u8) -> Bits {
    Bits { low, width, top: Some(top) }
}

impl Bits {
    pub const fn mask(self) -> u32 {
        (1 << self.width) - 1
    }

    pub fn shifted(self, shift: u8) -> Bits {
        Bits { low: self.low + shift, width: self.width, top: self.top.map(|top| top + shift) }
    }

    pub fn read(self, words: u128) -> u32 {
        (words >> self.low) as u32 & self.mask() | self.top.map_or(0, |top| ((words >> top) as u32 & 1) << self.width)
    }
}

/// How a field names an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// By the code of a source, as far as the field is wide; an immediate by its value.
    Code,
    /// By the code of a scalar register without this many low bits.
    Aligned(u8),
    /// By the code of a scalar register, or by this code if there is no operand.
    CodeOr(u32),
    /// By the number of a vector register, unless the type is scalar. The top bit makes it an accumulation register.
    Vector,
    /// By the number of an accumulation register.
    Accumulator,
    /// By the number of a vector register, if the top bit is set.
    OptionalVector,
    /// By the number of a vector register, or with the top bit by the code of a scalar source.
    SdwaSource,
    /// `vcc`, or with the top bit the code of a scalar register.
    SdwaMask,
    /// By the number of a vector register without its low bit, which is not that of the first half's destination.
    DualDst,
    /// By the number of an attribute, with its channel on top.
    Attribute,
}

#[derive(Clone, Copy)]
pub enum Field {
    Operand(usize, Class),
    Switch(Switches),
    Fixed(u32),
    Neg,
    Abs,
    Sext,

    OpSel,
    OpSelHi,
    NegHi,
    Omod,
    Cbsz,
    Abid,
    Blgp,
    Dmask,
    Setting,
    /// The format of a typed access, or 1.
    BufferFormat,
    /// The bit that enables this source of an export.
    Exported(usize),
    /// These bits of a truth table.
    Truth(u8),
    Offset,
    SignedOffset,
    /// The second word of gfx9's SMEM: an offset, a register or both, as the bits below say.
    ScalarOffsets,
    /// The scalar base of a scratch instruction that cannot have an address as well, or the code for that address.
    AddressOrBase {
        vector: u32,
    },
    DppControl,
    Dpp8,
    RowMask,
    BankMask,
    BoundCtrl,
    FetchInactive,
    DstSelect,
    DstUnused,
    SourceSelect(usize),
}

pub const SCRATCH_ADDRESS: Bits = bits(32, 8);
pub const NO_SCRATCH_BASE: Class = Class::CodeOr(127);

pub const SMEM_HAS_OFFSET: Bits = bit(17);
pub const SMEM_HAS_BOTH: Bits = bit(14);
pub const SMEM_OFFSET: Bits = bits(32, 21);
pub const SMEM_LONE_REGISTER: Bits = bits(32, 7);
pub const SMEM_REGISTER: Bits = bits(57, 7);

/// Fields are read in order, so those that decide an operand's size come before it.
pub type Fields = &'static [(Field, Bits)];

/// What tells a format from the others, in the first word.
#[derive(Clone, Copy)]
pub struct Header {
    pub format: Format,
    pub mask: u32,
    pub value: u32,
    pub number: Bits,
    pub words: u8,
}

impl Header {
    pub fn matches(&self, word: u32) -> bool {
        word & self.mask == self.value
    }
}

/// `prefix` is the top `width` bits.
pub const fn header(format: Format, prefix: u32, width: u8, number: Bits, words: u8) -> Header {
    Header { format, mask: !(u32::MAX >> width), value: prefix << (32 - width), number, words }
}

const fn flat_header(format: Format, segment: u32, low: u8) -> Header {
    let flat = header(format, 0b110111, 6, bits(18, 7), 2);
    Header { mask: flat.mask | 3 << low, value: flat.value | segment << low, ..flat }
}

pub const DUAL_HEADER: Header = header(Format::Vop2, 0b110010, 6, bits(22, 4), 2);
pub const DUAL_FIRST_DST: Bits = bits(56, 8);
pub const DUAL_SECOND_NUMBER: Bits = bits(17, 5);

/// What differs between generations.
pub struct Layouts {
    /// In the order of [`Format`].
    pub headers: [Header; Format::COUNT],
    /// The VOP3 number of VOP1's first instruction.
    vop1_in_vop3: u16,
    /// The codes of `m0` and `null`.
    pub m0: u32,
    pub null: u32,
    smem: Fields,
    ds: Fields,
    /// The cache bits, where all vector memory instructions have them in one place.
    policy: Fields,
    /// The fields that the three flat formats share, and those of each.
    any_flat: Fields,
    flat: Fields,
    scratch: Fields,
    global: Fields,
    mubuf: Fields,
    /// The result and the accumulator of a dense MFMA.
    accumulators: Fields,
}

const VOP2_IN_VOP3: u16 = 0x100;

use Class::*;
use Field::{Abs, Fixed, Neg, Offset, Operand, SignedOffset, Switch};

/// Before gfx12, buffer instructions differ only in the bits of their data and of their switches.
macro_rules! mubuf {
    ($data:expr; $($switch:ident $bit:literal),*) => {
        &[
            (Offset, bits(0, 12)),
            $((Switch(Switches::$switch), bit($bit)),)*
            (Operand(ADDRESS, Vector), bits(32, 8)),
            (Operand(DATA, Vector), $data),
            (Operand(DST, Vector), $data),
            (Operand(BASE, Aligned(2)), bits(48, 5)),
            (Operand(SRC3, Code), bits(56, 8)),
        ]
    };
}

const GFX9: Layouts = Layouts {
    headers: [
        header(Format::Sop1, 0b1_0111_1101, 9, bits(8, 8), 1),
        header(Format::Sop2, 0b10, 2, bits(23, 7), 1),
        header(Format::Sopk, 0b1011, 4, bits(23, 5), 1),
        header(Format::Sopc, 0b1_0111_1110, 9, bits(16, 7), 1),
        header(Format::Sopp, 0b1_0111_1111, 9, bits(16, 7), 1),
        header(Format::Smem, 0b110000, 6, bits(18, 8), 2),
        header(Format::Vop1, 0b011_1111, 7, bits(9, 8), 1),
        header(Format::Vop2, 0b0, 1, bits(25, 6), 1),
        header(Format::Vopc, 0b011_1110, 7, bits(17, 8), 1),
        header(Format::Vop3, 0b110100, 6, bits(16, 10), 2),
        header(Format::Vop3p, 0b1_1010_0111, 9, bits(16, 7), 2),
        header(Format::Ds, 0b110110, 6, bits(17, 8), 2),
        flat_header(Format::Flat, 0, 14),
        flat_header(Format::Scratch, 1, 14),
        flat_header(Format::Global, 2, 14),
        header(Format::Mubuf, 0b111000, 6, bits(18, 7), 2),
    ],
    vop1_in_vop3: 0x140,
    m0: 124,
    null: 125,
    smem: &[
        (Switch(Switches::GLC), bit(16)),
        (Operand(DST, Code), bits(6, 7)),
        (Operand(DATA, Code), bits(6, 7)),
        (Operand(BASE, Aligned(1)), bits(0, 6)),
        (Field::ScalarOffsets, SMEM_OFFSET),
    ],
    ds: &[
        (Offset, bits(0, 16)),
        (Switch(Switches::GDS), bit(16)),
        (Operand(ADDRESS, Vector), bits(32, 8)),
        (Operand(DATA, Vector), split(40, 8, 25)),
        (Operand(SRC2, Vector), split(48, 8, 25)),
        (Operand(DST, Vector), split(56, 8, 25)),
    ],
    policy: &[],
    any_flat: &[
        (Switch(Switches::GLC), bit(16)),
        (Switch(Switches::SLC), bit(17)),
        (Switch(Switches::SC1), bit(25)),
        (Operand(DATA, Vector), split(40, 8, 55)),
        (Operand(DST, Vector), split(56, 8, 55)),
    ],
    flat: &[(Offset, bits(0, 12)), (Operand(ADDRESS, Vector), bits(32, 8))],
    scratch: &[
        (SignedOffset, bits(0, 13)),
        (Operand(BASE, CodeOr(127)), bits(48, 7)),
        (Operand(ADDRESS, OptionalVector), split(32, 8, 13)),
    ],
    global: &[
        (SignedOffset, bits(0, 13)),
        (Operand(BASE, CodeOr(127)), bits(48, 7)),
        (Operand(ADDRESS, Vector), bits(32, 8)),
    ],
    mubuf: mubuf!(split(40, 8, 55); OFFEN 12, IDXEN 13, GLC 14, SC1 15, LDS 16, SLC 17),
    accumulators: &[MFMA_DST, (Operand(SRC2, Code), split(50, 9, 15))],
};

/// Before gfx942, the bit that says whether scratch has a vector address sends a load to LDS.
const EARLY_SEGMENT: Fields = &[
    (SignedOffset, bits(0, 13)),
    (Switch(Switches::LDS), bit(13)),
    (Operand(BASE, CodeOr(127)), bits(48, 7)),
    (Operand(ADDRESS, Vector), bits(32, 8)),
];
const EARLY_GFX9: Layouts = Layouts { scratch: EARLY_SEGMENT, global: EARLY_SEGMENT, ..GFX9 };

const GCN: Layouts = Layouts {
    any_flat: &[
        (Switch(Switches::GLC), bit(16)),
        (Switch(Switches::SLC), bit(17)),
        (Operand(DATA, Vector), bits(40, 8)),
        (Operand(DST, Vector), bits(56, 8)),
    ],
    mubuf: mubuf!(bits(40, 8); OFFEN 12, IDXEN 13, GLC 14, TFE 55, LDS 16, SLC 17),
    accumulators: &[
        (Operand(DST, Accumulator), bits(0, 8)),
        (Operand(SRC2, Accumulator), bits(50, 8)),
        (Fixed(1), bit(58)),
    ],
    ..EARLY_GFX9
};

const GFX10: Layouts = Layouts {
    headers: replaced(
        GFX11.headers,
        &[flat_header(Format::Flat, 0, 14), flat_header(Format::Scratch, 1, 14), flat_header(Format::Global, 2, 14)],
    ),
    m0: 124,
    null: 125,
    smem: &[
        (Switch(Switches::DLC), bit(14)),
        (Switch(Switches::GLC), bit(16)),
        (Operand(DST, Code), bits(6, 7)),
        (Operand(DATA, Code), bits(6, 7)),
        (Operand(BASE, Aligned(1)), bits(0, 6)),
        (SignedOffset, SMEM_OFFSET),
        (Operand(SRC3, CodeOr(125)), SMEM_REGISTER),
    ],
    any_flat: &[
        (Switch(Switches::DLC), bit(12)),
        (Switch(Switches::LDS), bit(13)),
        (Switch(Switches::GLC), bit(16)),
        (Switch(Switches::SLC), bit(17)),
        (Operand(DATA, Vector), bits(40, 8)),
        (Operand(DST, Vector), bits(56, 8)),
    ],
    flat: &[(Offset, bits(0, 11)), (Fixed(125), bits(48, 7)), (Operand(ADDRESS, Vector), bits(32, 8))],
    scratch: &[(SignedOffset, bits(0, 12)), (Field::AddressOrBase { vector: 125 }, bits(48, 7))],
    global: &[
        (SignedOffset, bits(0, 12)),
        (Operand(BASE, CodeOr(125)), bits(48, 7)),
        (Operand(ADDRESS, Vector), bits(32, 8)),
    ],
    mubuf: mubuf!(bits(40, 8); OFFEN 12, IDXEN 13, GLC 14, DLC 15, LDS 16, SLC 54, TFE 55),
    ..GFX11
};

const GFX11: Layouts = Layouts {
    headers: replaced(
        GFX9.headers,
        &[
            header(Format::Smem, 0b111101, 6, bits(18, 8), 2),
            header(Format::Vop3, 0b110101, 6, bits(16, 10), 2),
            header(Format::Vop3p, 0b1100_1100, 8, bits(16, 7), 2),
            header(Format::Ds, 0b110110, 6, bits(18, 8), 2),
            flat_header(Format::Flat, 0, 16),
            flat_header(Format::Scratch, 1, 16),
            flat_header(Format::Global, 2, 16),
            header(Format::Mubuf, 0b111000, 6, bits(18, 8), 2),
        ],
    ),
    vop1_in_vop3: 0x180,
    m0: 125,
    null: 124,
    smem: &[
        (Switch(Switches::DLC), bit(13)),
        (Switch(Switches::GLC), bit(14)),
        (Operand(DST, Code), bits(6, 7)),
        (Operand(DATA, Code), bits(6, 7)),
        (Operand(BASE, Aligned(1)), bits(0, 6)),
        (SignedOffset, SMEM_OFFSET),
        (Operand(SRC3, CodeOr(124)), SMEM_REGISTER),
    ],
    ds: &[
        (Offset, bits(0, 16)),
        (Switch(Switches::GDS), bit(17)),
        (Operand(ADDRESS, Vector), bits(32, 8)),
        (Operand(DATA, Vector), bits(40, 8)),
        (Operand(SRC2, Vector), bits(48, 8)),
        (Operand(DST, Vector), bits(56, 8)),
    ],
    policy: &[],
    any_flat: &[
        (Switch(Switches::DLC), bit(13)),
        (Switch(Switches::GLC), bit(14)),
        (Switch(Switches::SLC), bit(15)),
        (Operand(DATA, Vector), bits(40, 8)),
        (Operand(DST, Vector), bits(56, 8)),
    ],
    flat: &[(Offset, bits(0, 12)), (Fixed(124), bits(48, 7)), (Operand(ADDRESS, Vector), bits(32, 8))],
    scratch: &[
        (SignedOffset, bits(0, 13)),
        (Operand(BASE, CodeOr(124)), bits(48, 7)),
        (Operand(ADDRESS, OptionalVector), split(32, 8, 55)),
    ],
    global: &[
        (SignedOffset, bits(0, 13)),
        (Operand(BASE, CodeOr(124)), bits(48, 7)),
        (Operand(ADDRESS, Vector), bits(32, 8)),
    ],
    mubuf: mubuf!(bits(40, 8); SLC 12, DLC 13, GLC 14, TFE 53, OFFEN 54, IDXEN 55),
    accumulators: &[],
};

const GFX12: Layouts = Layouts {
    headers: replaced(
        GFX11.headers,
        &[
            header(Format::Smem, 0b111101, 6, bits(13, 6), 2),
            header(Format::Flat, 0xec, 8, bits(14, 8), 3),
            header(Format::Scratch, 0xed, 8, bits(14, 8), 3),
            header(Format::Global, 0xee, 8, bits(14, 8), 3),
            header(Format::Mubuf, 0b110001, 6, bits(14, 8), 3),
        ],
    ),
    smem: &[
        (Switch(Switches::SCOPE_SE), bit(21)),
        (Switch(Switches::SCOPE_DEV), bit(22)),
        (Switch(Switches::GLC), bit(23)),
        (Switch(Switches::SLC), bit(24)),
        (Operand(DST, Code), bits(6, 7)),
        (Operand(DATA, Code), bits(6, 7)),
        (Operand(BASE, Aligned(1)), bits(0, 6)),
        (SignedOffset, bits(32, 24)),
        (Operand(SRC3, CodeOr(124)), SMEM_REGISTER),
    ],
    policy: &[
        (Switch(Switches::SCOPE_SE), bit(50)),
        (Switch(Switches::SCOPE_DEV), bit(51)),
        (Switch(Switches::GLC), bit(52)),
        (Switch(Switches::SLC), bit(53)),
        (Switch(Switches::DLC), bit(54)),
    ],
    any_flat: &[
        (Operand(DATA, Vector), bits(55, 8)),
        (Operand(DST, Vector), bits(32, 8)),
        (SignedOffset, bits(72, 24)),
    ],
    flat: &[(Fixed(124), bits(0, 7)), (Operand(ADDRESS, Vector), bits(64, 8))],
    scratch: &[(Operand(BASE, CodeOr(124)), bits(0, 7)), (Operand(ADDRESS, OptionalVector), split(64, 8, 49))],
    global: &[(Operand(BASE, CodeOr(124)), bits(0, 7)), (Operand(ADDRESS, Vector), bits(64, 8))],
    mubuf: &[
        (Switch(Switches::TFE), bit(22)),
        (Field::BufferFormat, bits(55, 7)),
        (Switch(Switches::OFFEN), bit(62)),
        (Switch(Switches::IDXEN), bit(63)),
        (SignedOffset, bits(72, 24)),
        (Operand(ADDRESS, Vector), bits(64, 8)),
        (Operand(DATA, Vector), bits(32, 8)),
        (Operand(DST, Vector), bits(32, 8)),
        (Operand(BASE, Code), bits(41, 7)),
        (Operand(SRC3, Code), bits(0, 7)),
    ],
    ..GFX11
};

const fn replaced(mut headers: [Header; Format::COUNT], mut changes: &[Header]) -> [Header; Format::COUNT] {
    while let [change, rest @ ..] = changes {
        headers[change.format as usize] = *change;
        changes = rest;
    }
    headers
}

const SOP: Fields =
    &[(Operand(SRC0, Code), bits(0, 8)), (Operand(SRC1, Code), bits(8, 8)), (Operand(DST, Code), bits(16, 7))];
const SOP_MULTIPLYING: Fields = &[SOP[0], (Operand(SRC2, Code), SOP[1].1), SOP[2]];
const SOPK_WRITING: Fields = &[(Operand(SRC0, Code), bits(0, 16)), (Operand(DST, Code), bits(16, 7))];
const SOPK_READING: Fields = &[(Operand(SRC1, Code), bits(0, 16)), (Operand(SRC0, Code), bits(16, 7))];
const SOPK_SETTING: Fields = &[(Operand(SRC0, Code), bits(0, 16)), (Operand(SRC1, Code), bits(16, 7))];

/// The first source of the vector formats, whose field names the extension if there is one.
pub const E32_SRC0: Bits = bits(0, 9);
pub const E64_SRC0: Bits = bits(32, 9);

const E32_DST: (Field, Bits) = (Operand(DST, Vector), bits(17, 8));
const E32_SRC1: (Field, Bits) = (Operand(SRC1, Vector), bits(9, 8));
/// `v_fmamk_f32` and its like have the literal as their second source.
const E32_SRC2: (Field, Bits) = (Operand(SRC2, Vector), bits(9, 8));

pub const E64_DST: (Field, Bits) = (Operand(DST, Vector), bits(0, 8));
pub const E64_SRC1: (Field, Bits) = (Operand(SRC1, Code), bits(41, 9));
pub const E64_SRC2: (Field, Bits) = (Operand(SRC2, Code), bits(50, 9));
pub const E64_CLAMP: (Field, Bits) = (Switch(Switches::CLAMP), bit(15));
const E64_OMOD: (Field, Bits) = (Field::Omod, bits(59, 2));
const E64_NEG: (Field, Bits) = (Neg, bits(61, 3));

pub const VOP3: Fields =
    &[E64_DST, (Abs, bits(8, 3)), (Field::OpSel, bits(11, 4)), E64_CLAMP, E64_SRC1, E64_SRC2, E64_OMOD, E64_NEG];
const VOP3_CARRYING: Fields =
    &[E64_DST, (Operand(CARRY, Code), bits(8, 7)), E64_CLAMP, E64_SRC1, E64_SRC2, E64_OMOD, E64_NEG];
const VOP3P: Fields = &[
    E64_DST,
    (Field::NegHi, bits(8, 3)),
    (Field::OpSel, bits(11, 3)),
    E64_CLAMP,
    E64_SRC1,
    E64_SRC2,
    (Field::OpSelHi, split(59, 2, 14)),
    (Neg, bits(61, 3)),
];
const VOP3_LOGIC: Fields = &[
    E64_DST,
    (Field::Truth(0x07), bits(61, 3)),
    (Field::Truth(0x38), bits(8, 3)),
    (Field::Truth(0xc0), bits(59, 2)),
    (Field::OpSel, bits(11, 4)),
    E64_SRC1,
    E64_SRC2,
];
const MFMA_DST: (Field, Bits) = (Operand(DST, Vector), split(0, 8, 15));
const MFMA: Fields = &[
    (Field::Blgp, bits(61, 3)),
    (Field::Cbsz, bits(8, 3)),
    (Field::Abid, bits(11, 4)),
    (Operand(SRC0, Code), split(32, 9, 59)),
    (Operand(SRC1, Code), split(41, 9, 60)),
];

/// The extensions, which are the word after the instruction.
const DPP16: Fields = &[
    (Operand(SRC0, Vector), bits(0, 8)),
    (Field::DppControl, bits(8, 9)),
    (Field::FetchInactive, bit(18)),
    (Field::BoundCtrl, bit(19)),
    (Field::BankMask, bits(24, 4)),
    (Field::RowMask, bits(28, 4)),
];
const DPP8: Fields = &[(Operand(SRC0, Vector), bits(0, 8)), (Field::Dpp8, bits(8, 24))];
const SDWA: Fields = &[
    (Operand(SRC0, SdwaSource), split(0, 8, 23)),
    (Field::SourceSelect(0), bits(16, 3)),
    (Field::SourceSelect(1), bits(24, 3)),
    (Field::Sext, split(19, 1, 27)),
    (Neg, split(20, 1, 28)),
    (Abs, split(21, 1, 29)),
];

/// What a 32-bit encoding has in its extension, counted from the first word.
const E32_DPP16: Fields = &[(Neg, split(52, 1, 54)), (Abs, split(53, 1, 55))];
const SDWA_SRC1: (Field, Bits) = (Operand(SRC1, SdwaSource), split(9, 8, 63));
const SDWA_COMPARE: Fields = &[SDWA_SRC1, (Operand(DST, SdwaMask), split(40, 7, 47))];
const SDWA_RESULT: Fields = &[
    E32_DST,
    (Field::DstSelect, bits(40, 3)),
    (Field::DstUnused, bits(43, 2)),
    (Switch(Switches::CLAMP), bit(45)),
    (Field::Omod, bits(46, 2)),
];

/// The fields of the two halves of a dual instruction.
pub fn dual_fields(row: &Row, second: bool) -> [(Field, Bits); 3] {
    let src1 = if row.src[1] == Type::K32 { SRC2 } else { SRC1 };
    let (low, dst) = if second { (32, (DualDst, bits(49, 7))) } else { (0, (Vector, DUAL_FIRST_DST)) };
    [(Operand(SRC0, Code), bits(low, 9)), (Operand(src1, Vector), bits(low + 9, 8)), (Operand(DST, dst.0), dst.1)]
}

/// The fields of one instruction.
pub struct Layout {
    pub fields: [Fields; 3],
    /// Empty if there is no extension.
    pub extension: Fields,
}

impl Layouts {
    pub fn of(isa: Isa) -> &'static Layouts {
        match isa.generation() {
            Generation::Gfx9 if isa.has(Features::GCN) => &GCN,
            Generation::Gfx9 if isa.has(Features::EARLY_GFX9) => &EARLY_GFX9,
            Generation::Gfx9 => &GFX9,
            Generation::Gfx10 => &GFX10,
            Generation::Gfx11 => &GFX11,
            Generation::Gfx12 => &GFX12,
        }
    }

    /// The fields of a graphics instruction. `format` is the one that is encoded.
    pub fn graphics_layout(&self, graphics: &Graphics, format: Format, row: &Row) -> Layout {
        let [first, second] = graphics.fields(format, row, self.mubuf);
        let has_policy = row.format().is_vector_memory();
        Layout { fields: [if has_policy { self.policy } else { &[] }, first, second], extension: &[] }
    }

    /// The VOP3 number of an instruction with a 32-bit encoding.
    pub fn promoted(&self, format: Format, number: u16) -> u16 {
        match format {
            Format::Vop1 => self.vop1_in_vop3 + number,
            Format::Vop2 => VOP2_IN_VOP3 + number,
            _ => number,
        }
    }

    /// The format and number in the table of the instruction with a VOP3 number.
    pub fn demoted(&self, number: u16) -> (Format, u16) {
        match number {
            ..VOP2_IN_VOP3 => (Format::Vopc, number),
            _ if number < VOP2_IN_VOP3 + 64 => (Format::Vop2, number - VOP2_IN_VOP3),
            _ if (self.vop1_in_vop3..self.vop1_in_vop3 + 128).contains(&number) => {
                (Format::Vop1, number - self.vop1_in_vop3)
            }
            _ => (Format::Vop3, number),
        }
    }

    /// `format` is the one that is encoded, so VOP3 for a promoted instruction.
    #[inline]
    pub fn layout(&self, format: Format, row: &Row, encoding: Encoding) -> Layout {
        let is_dpp8 = |dpp: crate::Dpp| matches!(dpp.control, DppControl::Dpp8(_));
        let (extension, shared): (Fields, Fields) = match encoding {
            Encoding::E32Dpp(dpp) | Encoding::E64Dpp(dpp) if is_dpp8(dpp) => (DPP8, &[]),
            Encoding::E32Dpp(_) => (DPP16, E32_DPP16),
            Encoding::E64Dpp(_) => (DPP16, &[]),
            Encoding::Sdwa(_) => (SDWA, &[]),
            Encoding::E32 => (&[], const { &[(Operand(SRC0, Code), E32_SRC0)] }),
            Encoding::E64 if !matches!(row.kind, Kind::Mfma(_) | Kind::Smfmac(_)) => {
                (&[], &[(Operand(SRC0, Code), E64_SRC0)])
            }
            _ => (&[], &[]),
        };
        let [first, second] = self.format_fields(format, row, matches!(encoding, Encoding::Sdwa(_)));
        let fields = if format.is_vector_memory() { [self.policy, first, second] } else { [first, second, shared] };
        Layout { fields, extension }
    }

    #[inline]
    fn format_fields(&self, format: Format, row: &Row, sdwa: bool) -> [Fields; 2] {
        let only = |fields: Fields| [fields, &[]];
        match format {
            Format::Sop2 if row.src[1] == Type::K32 => only(SOP_MULTIPLYING),
            Format::Sop1 | Format::Sop2 | Format::Sopc => only(SOP),
            Format::Sopk if row.src[1].is_immediate() => only(SOPK_READING),
            Format::Sopk if row.src[1] == Type::U32 => only(SOPK_SETTING),
            Format::Sopk | Format::Sopp => only(SOPK_WRITING),
            Format::Vopc if sdwa => only(SDWA_COMPARE),
            Format::Vop1 | Format::Vop2 if sdwa => [SDWA_RESULT, &[SDWA_SRC1]],
            Format::Vopc => only(&[E32_SRC1]),
            Format::Vop2 if matches!(row.src[1], Type::K16 | Type::K32) => only(&[E32_DST, E32_SRC2]),
            Format::Vop1 | Format::Vop2 => only(&[E32_DST, E32_SRC1]),
            Format::Vop3 if row.dst[1] == Type::Mask => only(VOP3_CARRYING),
            Format::Vop3 if row.has_truth_table() => only(VOP3_LOGIC),
            Format::Vop3 => only(VOP3),
            Format::Vop3p => match row.kind {
                Kind::Mfma(_) => [MFMA, self.accumulators],
                Kind::Smfmac(_) => [MFMA, &[MFMA_DST, E64_SRC2]],
                _ => only(VOP3P),
            },
            Format::Smem => only(self.smem),
            Format::Ds => only(self.ds),
            Format::Flat => [self.any_flat, self.flat],
            Format::Global if row.kind == Kind::Cache => only(self.flat),
            Format::Scratch => [self.scratch, self.any_flat],
            Format::Global => [self.global, self.any_flat],
            _ => only(self.mubuf),
        }
    }
}
