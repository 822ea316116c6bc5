//! The headers and fields of the graphics formats.

use crate::layout::Class::{Aligned, Attribute, Code, Vector};
use crate::layout::Field::{Dmask, Exported, Fixed, Neg, Offset, OpSel, Operand, Setting, Switch};
use crate::layout::{
    ADDRESS, BASE, Bits, DATA, DST, E64_CLAMP, E64_DST, E64_SRC0, E64_SRC1, E64_SRC2, Fields, Header, SRC0, SRC1, SRC3,
    VOP3, bit, bits, header, split,
};
use crate::{Features, Format, Generation, Image, Instruction, Isa, Row, Switches as S, Type};

/// Where typed accesses have a format of their own, the table numbers them after the untyped ones, from here on.
const FIRST_TYPED: u16 = 240;

/// What differs between generations.
pub struct Graphics {
    /// Of the formats that the generation has.
    pub headers: &'static [Header],
    /// The VOP3 number of VINTRP's first instruction.
    vintrp_in_vop3: Option<u16>,
    export: Fields,
    parameter: Fields,
    typed: Fields,
    /// Whether a typed access has the fields of an untyped one as well.
    extends_untyped: bool,
    /// The fields of all image instructions, and then those of accesses, of samples and of rays.
    image: [Fields; 4],
    /// The field that counts the words which a scattered address adds.
    pub scatter_words: Option<Bits>,
    pub address_bytes: &'static [usize],
}

const EXP: Header = header(Format::Exp, 0b111110, 6, bits(0, 0), 2);
const VINTERP: Header = header(Format::Vinterp, 0xcd, 8, bits(16, 7), 2);
const LDSDIR: Header = header(Format::Ldsdir, 0xce, 8, bits(20, 2), 1);
const MTBUF: Header = header(Format::Mtbuf, 0b111010, 6, bits(15, 4), 2);

const GFX9_TEXELS: Fields = &[
    (Dmask, bits(8, 4)),
    (Switch(S::UNORM), bit(12)),
    (Switch(S::GLC), bit(13)),
    (Switch(S::LAYERED), bit(14)),
    (Switch(S::A16), bit(15)),
    (Switch(S::LWE), bit(17)),
    (Switch(S::SLC), bit(25)),
    (Switch(S::D16), bit(63)),
    (Operand(ADDRESS, Vector), bits(32, 8)),
    (Operand(BASE, Aligned(2)), bits(48, 5)),
    (Operand(SRC3, Aligned(2)), bits(53, 5)),
];

const GFX9: Graphics = Graphics {
    headers: &[
        Header { value: 0b110001 << 26, ..EXP },
        header(Format::Vintrp, 0b110101, 6, bits(16, 2), 1),
        header(Format::Mimg, 0b111100, 6, bits(18, 7), 2),
        MTBUF,
    ],
    vintrp_in_vop3: Some(0x270),
    export: &[(Switch(S::COMPRESSED), bit(10)), (Switch(S::VALID_MASK), bit(12))],
    parameter: &[],
    extends_untyped: false,
    typed: &[
        (Offset, bits(0, 12)),
        (Switch(S::OFFEN), bit(12)),
        (Switch(S::IDXEN), bit(13)),
        (Switch(S::GLC), bit(14)),
        (Setting, bits(19, 7)),
        (Switch(S::SC1), bit(53)),
        (Switch(S::SLC), bit(54)),
        (Operand(ADDRESS, Vector), bits(32, 8)),
        (Operand(DATA, Vector), split(40, 8, 55)),
        (Operand(DST, Vector), split(40, 8, 55)),
        (Operand(BASE, Aligned(2)), bits(48, 5)),
        (Operand(SRC3, Code), bits(56, 8)),
    ],
    image: [
        &[(Switch(S::TFE), bit(16)), (Operand(DATA, Vector), bits(40, 8)), (Operand(DST, Vector), bits(40, 8))],
        GFX9_TEXELS,
        GFX9_TEXELS,
        &[],
    ],
    scatter_words: None,
    address_bytes: &[],
};

const WITH_AGPRS: Graphics = Graphics {
    image: [
        &[(Operand(DATA, Vector), split(40, 8, 16)), (Operand(DST, Vector), split(40, 8, 16))],
        GFX9_TEXELS,
        GFX9_TEXELS,
        &[],
    ],
    ..GFX9
};

const GFX10_TEXELS: Fields = &[
    (Setting, bits(3, 3)),
    (Switch(S::DLC), bit(7)),
    (Dmask, bits(8, 4)),
    (Switch(S::UNORM), bit(12)),
    (Switch(S::GLC), bit(13)),
    (Switch(S::R128), bit(15)),
    (Switch(S::TFE), bit(16)),
    (Switch(S::LWE), bit(17)),
    (Switch(S::SLC), bit(25)),
    (Switch(S::D16), bit(63)),
];

const GFX10: Graphics = Graphics {
    headers: &[
        EXP,
        header(Format::Vintrp, 0b110010, 6, bits(16, 2), 1),
        header(Format::Mimg, 0b111100, 6, split(18, 7, 0), 2),
        Header { number: split(16, 3, 53), ..MTBUF },
    ],
    vintrp_in_vop3: Some(0x200),
    typed: &[
        (Offset, bits(0, 12)),
        (Switch(S::OFFEN), bit(12)),
        (Switch(S::IDXEN), bit(13)),
        (Switch(S::GLC), bit(14)),
        (Switch(S::DLC), bit(15)),
        (Setting, bits(19, 7)),
        (Switch(S::SLC), bit(54)),
        (Operand(ADDRESS, Vector), bits(32, 8)),
        (Operand(DATA, Vector), bits(40, 8)),
        (Operand(DST, Vector), bits(40, 8)),
        (Operand(BASE, Aligned(2)), bits(48, 5)),
        (Operand(SRC3, Code), bits(56, 8)),
    ],
    image: [
        &[
            (Switch(S::A16), bit(62)),
            (Operand(ADDRESS, Vector), bits(32, 8)),
            (Operand(DATA, Vector), bits(40, 8)),
            (Operand(DST, Vector), bits(40, 8)),
            (Operand(BASE, Aligned(2)), bits(48, 5)),
            (Operand(SRC3, Aligned(2)), bits(53, 5)),
        ],
        GFX10_TEXELS,
        GFX10_TEXELS,
        &[(Fixed(0x9f), bits(8, 8))],
    ],
    scatter_words: Some(bits(1, 2)),
    address_bytes: &[8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19],
    ..GFX9
};

const GFX11_TEXELS: Fields = &[
    (Setting, bits(2, 3)),
    (Switch(S::UNORM), bit(7)),
    (Dmask, bits(8, 4)),
    (Switch(S::SLC), bit(12)),
    (Switch(S::DLC), bit(13)),
    (Switch(S::GLC), bit(14)),
    (Switch(S::R128), bit(15)),
    (Switch(S::D16), bit(17)),
    (Switch(S::TFE), bit(53)),
    (Switch(S::LWE), bit(54)),
];

const GFX11: Graphics = Graphics {
    headers: &[EXP, VINTERP, LDSDIR, header(Format::Mimg, 0b111100, 6, bits(18, 8), 2), MTBUF],
    vintrp_in_vop3: None,
    export: &[(Switch(S::ROW), bit(13))],
    parameter: &[],
    extends_untyped: true,
    typed: &[(Setting, bits(19, 7))],
    image: [
        &[
            (Switch(S::A16), bit(16)),
            (Operand(ADDRESS, Vector), bits(32, 8)),
            (Operand(DATA, Vector), bits(40, 8)),
            (Operand(DST, Vector), bits(40, 8)),
            (Operand(BASE, Aligned(2)), bits(48, 5)),
            (Operand(SRC3, Aligned(2)), bits(58, 5)),
        ],
        GFX11_TEXELS,
        GFX11_TEXELS,
        &[(Fixed(0x11f), bits(7, 9))],
    ],
    scatter_words: Some(bit(0)),
    address_bytes: &[8, 9, 10, 11],
};

const GFX12: Graphics = Graphics {
    headers: &[
        EXP,
        VINTERP,
        LDSDIR,
        header(Format::Mimg, 0b110100, 6, bits(14, 8), 3),
        header(Format::Vsample, 0b111001, 6, bits(14, 8), 3),
    ],
    parameter: &[(Switch(S::PASSES_VMEM), bit(23))],
    typed: &[],
    image: [
        &[
            (Switch(S::A16), bit(6)),
            (Operand(DATA, Vector), bits(32, 8)),
            (Operand(DST, Vector), bits(32, 8)),
            (Operand(BASE, Code), bits(41, 9)),
            (Operand(ADDRESS, Vector), bits(64, 8)),
        ],
        &[
            (Setting, bits(0, 3)),
            (Switch(S::R128), bit(4)),
            (Switch(S::D16), bit(5)),
            (Dmask, bits(22, 4)),
            (Switch(S::TFE), bit(55)),
        ],
        &[
            (Setting, bits(0, 3)),
            (Switch(S::TFE), bit(3)),
            (Switch(S::R128), bit(4)),
            (Switch(S::D16), bit(5)),
            (Switch(S::UNORM), bit(13)),
            (Dmask, bits(22, 4)),
            (Switch(S::LWE), bit(40)),
            (Operand(SRC3, Code), bits(55, 9)),
        ],
        &[(Fixed(1), bit(4)), (Fixed(15), bits(22, 4))],
    ],
    scatter_words: None,
    address_bytes: &[9, 10, 11, 7],
    ..GFX11
};

const EXPORT: Fields = &[
    (Setting, bits(4, 6)),
    (Switch(S::DONE), bit(11)),
    (Exported(0), bit(0)),
    (Exported(1), bit(1)),
    (Exported(2), bit(2)),
    (Exported(3), bit(3)),
];
const PARAMETER: Fields = &[E64_DST, (Operand(SRC0, Code), bits(8, 8)), (Setting, bits(16, 4))];
const VINTRP: Fields = &[(Operand(SRC0, Code), bits(8, 8)), (Operand(DST, Vector), bits(18, 8))];
const VINTRP_IN_VOP3: Fields = &[(Operand(SRC0, Attribute), bits(32, 8)), (Switch(S::HIGH), bit(40))];
const IN_REGISTERS: Fields = &[
    E64_DST,
    (Setting, bits(8, 3)),
    (OpSel, bits(11, 4)),
    E64_CLAMP,
    (Operand(SRC0, Code), E64_SRC0),
    E64_SRC1,
    E64_SRC2,
    (Neg, bits(61, 3)),
];

/// The field of an export's source, with the bit that enables it on top. Compressed, two sources share a field.
pub fn exported(instruction: &Instruction, index: usize, enable: Bits) -> Bits {
    split(32 + 8 * (index as u8 >> u8::from(instruction.has(S::COMPRESSED))), 8, enable.low)
}

impl Graphics {
    pub fn of(isa: Isa) -> &'static Graphics {
        match isa.generation() {
            Generation::Gfx9 if isa.has(Features::SHARED_AGPRS) => &WITH_AGPRS,
            Generation::Gfx9 => &GFX9,
            Generation::Gfx10 => &GFX10,
            Generation::Gfx11 => &GFX11,
            Generation::Gfx12 => &GFX12,
        }
    }

    pub fn header(&self, format: Format) -> Option<&'static Header> {
        self.headers.iter().find(|header| header.format == format)
    }

    pub fn has_vsample(&self) -> bool {
        self.header(Format::Vsample).is_some()
    }

    /// The format and number in the code of a graphics instruction with these in the table.
    pub fn encoded(&self, row: &Row, format: Format, number: u16, is_e64: bool) -> (Format, u16) {
        match (format, self.vintrp_in_vop3) {
            (Format::Vintrp, Some(first)) if is_e64 => (Format::Vop3, first + number),
            (Format::Mubuf, _) if self.header(Format::Mtbuf).is_some() => (Format::Mtbuf, number - FIRST_TYPED),
            (Format::Mimg, _) if self.has_vsample() && row.image().is_some_and(Image::is_sampled) => {
                (Format::Vsample, number)
            }
            _ => (format, number),
        }
    }

    /// The reverse, if the two differ.
    pub fn listed(&self, format: Format, number: u16) -> Option<(Format, u16)> {
        match format {
            Format::Vop3 => Some((Format::Vintrp, number.checked_sub(self.vintrp_in_vop3?).filter(|&n| n < 3)?)),
            Format::Mtbuf => Some((Format::Mubuf, FIRST_TYPED + number)),
            Format::Vsample => Some((Format::Mimg, number)),
            _ => None,
        }
    }

    /// `format` is the one that is encoded, and `untyped` the fields of a buffer instruction.
    pub fn fields(&self, format: Format, row: &Row, untyped: Fields) -> [Fields; 2] {
        let [any_image, access, sample, ray] = self.image;
        match (format, row.image()) {
            (_, Some(image)) if image.is_ray() => [ray, any_image],
            (_, Some(image)) => [if image.is_sampled() { sample } else { access }, any_image],
            (Format::Exp, _) => [self.export, EXPORT],
            (Format::Ldsdir, _) => [self.parameter, PARAMETER],
            (Format::Vinterp, _) => [IN_REGISTERS, &[]],
            (Format::Vop3, _) => [VOP3, VINTRP_IN_VOP3],
            (Format::Vintrp, _) if row.src[1] == Type::Vertex => {
                [VINTRP, const { &[(Operand(SRC1, Code), bits(0, 8))] }]
            }
            (Format::Vintrp, _) => [VINTRP, const { &[(Operand(SRC1, Vector), bits(0, 8))] }],
            _ if self.extends_untyped => [untyped, self.typed],
            _ => [self.typed, &[]],
        }
    }
}
