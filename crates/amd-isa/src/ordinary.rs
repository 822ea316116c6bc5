//! A short cut through the encoder for most of what a compiler emits: ALU instructions without modifiers, whose operands
//! are plain registers and constants. It declines all else, and debug builds compare it with the long way.

use crate::layout::{self, Class, Field, Layouts, SRC0};
use crate::rules::is_scalar_tuple;
use crate::{
    Code, Encoding, Features, File, Format, Implicit, Instruction, Isa, Kind, Operand, Options, Placement, Register,
    Type,
};

const UNUSUAL_EFFECTS: Implicit = Implicit::WRITES_SRC.union(Implicit::READS_M0);

impl Isa {
    #[inline]
    pub(crate) fn encode_ordinary(self, instruction: &Instruction) -> Option<Code> {
        let (row, layouts) = (instruction.row(), Layouts::of(self));
        let &Placement { format, number, options, .. } = row.placement(self.processor)?;
        let (format, number) = match (format, instruction.encoding) {
            (Format::Vop1 | Format::Vop2 | Format::Vopc, Encoding::E32) => (format, number),
            (Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3, Encoding::E64) => {
                (Format::Vop3, layouts.promoted(format, number))
            }
            (_, Encoding::Fixed) if format.is_scalar_alu() => (format, number),
            _ => return None,
        };
        if !instruction.modifiers.are_none()
            || instruction.opcode.is_graphics()
            || options.intersects(Options::E32_ONLY | Options::DUAL_ONLY)
            || row.implicit.intersects(UNUSUAL_EFFECTS)
            || matches!(row.kind, Kind::Scale(_))
            || self.writes_only_exec(row)
        {
            return None;
        }
        let (operands, types) =
            (instruction.operands(), [row.dst[0], row.dst[1], row.src[0], row.src[1], row.src[2], row.src[3]]);
        // A bit for each operand that needs a field.
        let (mut codes, mut unplaced) = ([0; 6], 0u8);
        for (place, (operand, ty)) in operands.into_iter().zip(types).enumerate() {
            if ty != Type::None || !operand.is_none() {
                codes[place] = self.ordinary_code(format, place, operand, ty)?;
                unplaced |= u8::from(ty != Type::Mask || codes[place] != Register::VCC.into()) << place;
            }
        }
        let header = &layouts.headers[format as usize];
        let mut word = u64::from(header.value | u32::from(number) << header.number.low);
        for fields in layouts.layout(format, row, instruction.encoding).fields {
            for &(field, bits) in fields {
                let Field::Operand(place, class) = field else { continue };
                let value = match (class, types[place]) {
                    (Class::Code, _) | (_, Type::None | Type::Mask) => codes[place],
                    _ => codes[place].checked_sub(layout::VECTOR_CODE)?,
                };
                if value > bits.mask() {
                    return None;
                }
                word |= u64::from(value) << bits.low;
                unplaced &= !(1 << place);
            }
        }
        (unplaced == 0).then(|| Code::with_literal(word.into(), header.words, instruction))
    }

    #[inline(always)]
    fn ordinary_code(self, format: Format, place: usize, operand: Operand, ty: Type) -> Option<u32> {
        let is_plain = match ty {
            Type::I32 | Type::U32 | Type::F32 | Type::I64 | Type::U64 | Type::F64 | Type::Mask => true,
            Type::I16 | Type::U16 | Type::F16 => !self.has(Features::TRUE16),
            _ => false,
        };
        let takes_constant = place >= SRC0 && ty != Type::Mask;
        match operand {
            Operand::Immediate(value) if ty.is_immediate() => Some(value.into()),
            _ if !is_plain => None,
            Operand::Register(register) if register.dwords != ty.dwords(self.wave) => None,
            Operand::Register(register @ Register { file: File::Vector, first, .. }) => {
                let fits = !format.is_scalar_alu() && ty != Type::Mask && register.range().end <= 256;
                fits.then_some(layout::VECTOR_CODE | u32::from(first))
            }
            Operand::Register(register @ Register { file: File::Scalar, first, .. }) => {
                (first != Register::M0 && is_scalar_tuple(register)).then_some(first.into())
            }
            Operand::Inline(inline) if takes_constant => Some(inline.code().into()),
            Operand::Literal if takes_constant && (format != Format::Vop3 || self.has(Features::E64_LITERAL)) => {
                Some(layout::LITERAL_CODE)
            }
            _ => None,
        }
    }
}
