//! From words to an instruction. The fields are read as they come, and the result counts only if it encodes to the same
//! words: so the rules are written once, and a reserved bit that is set makes the words no instruction.

use std::fmt;

use crate::graphics::layout::{Graphics, exported};
use crate::layout::{self, ADDRESS, BASE, Bits, Class, Field, Layouts, SRC0, SRC3};
use crate::{
    Dpp, DppControl, Dual, Encoding, Features, File, Format, Inline, Instruction, Isa, Omod, Opcode, Operand, Options,
    Register, Sdwa, Select, Special, Switches, Type, Unused,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The bytes end within an instruction.
    Truncated,
    /// No instruction in the table starts with this word.
    Unknown(u32),
    /// The instruction has an operand, a modifier or a reserved bit that it cannot have.
    Malformed(Opcode),
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            DecodeError::Truncated => f.write_str("the code ends within an instruction"),
            DecodeError::Unknown(word) => write!(f, "no known instruction starts with {word:#010x}"),
            DecodeError::Malformed(opcode) => write!(f, "{opcode:?} has an invalid operand, modifier or reserved bit"),
        }
    }
}

impl std::error::Error for DecodeError {}

impl Isa {
    /// The instruction at the start of `bytes`, and its size in bytes.
    pub fn decode(self, bytes: &[u8]) -> Result<(Instruction, usize), DecodeError> {
        if let Some(scaled) = self.decode_scaled(bytes) {
            return scaled;
        }
        let first = u32::from_le_bytes(*bytes.first_chunk().ok_or(DecodeError::Truncated)?);
        let mut padded = [0; 16];
        let available = bytes.len().min(padded.len());
        padded[..available].copy_from_slice(&bytes[..available]);
        let decoder = Decoder { isa: self, layouts: Layouts::of(self), bits: u128::from_le_bytes(padded) };

        let is_dual = self.has(Features::VOPD) && layout::DUAL_HEADER.matches(first);
        let (mut instruction, words) = if is_dual { decoder.dual() } else { decoder.single(available) }?;
        let words = words + instruction.row().image().map_or(0, |_| self.decode_parts(&mut instruction, bytes));
        let size = 4 * (usize::from(words) + usize::from(instruction.has_literal()));
        let bytes = bytes.get(..size).ok_or(DecodeError::Truncated)?;
        if instruction.has_literal() {
            instruction.literal = (decoder.bits >> (32 * words)) as u32;
        }
        // The field of a source that an export leaves out can hold anything.
        let compared = if instruction.opcode == Opcode::exp { 4 } else { size };
        match self.encode(&instruction) {
            Ok(code) if code.bytes().len() == size && code.bytes()[..compared] == bytes[..compared] => {
                Ok((instruction, size))
            }
            _ => Err(DecodeError::Malformed(instruction.opcode)),
        }
    }
}

struct Decoder {
    isa: Isa,
    layouts: &'static Layouts,
    bits: u128,
}

impl Decoder {
    fn unknown(&self) -> DecodeError {
        DecodeError::Unknown(self.bits as u32)
    }

    /// Returns the number of words before a literal.
    fn single(&self, available: usize) -> Result<(Instruction, u8), DecodeError> {
        let graphics = Graphics::of(self.isa);
        let headers =
            self.layouts.headers.iter().chain(graphics.headers).filter(|header| header.matches(self.bits as u32));
        let header = headers.max_by_key(|header| header.mask).ok_or(self.unknown())?;
        let number = header.number.read(self.bits) as u16;
        let (format, number) = match header.format {
            format if let Some(listed) = graphics.listed(format, number) => listed,
            Format::Vop3 => self.layouts.demoted(number),
            format => (format, number),
        };
        let opcode = Opcode::numbered(self.isa.processor, format, number).ok_or(self.unknown())?;
        let mut instruction = Instruction::new(opcode, self.encoding(header.format, opcode), &[], &[]);
        let layout = match opcode.is_graphics() {
            true => self.layouts.graphics_layout(graphics, header.format, opcode.row()),
            false => self.layouts.layout(header.format, opcode.row(), instruction.encoding),
        };
        let words = header.words + u8::from(!layout.extension.is_empty());
        if available < 4 * usize::from(words) {
            return Err(DecodeError::Truncated);
        }
        self.imply(&mut instruction);
        for fields in layout.fields {
            self.fields(&mut instruction, fields, 0)?;
        }
        self.fields(&mut instruction, layout.extension, 32 * header.words)?;
        if header.format.is_e32() {
            self.unfold_halves(&mut instruction);
        }
        Ok((instruction, words))
    }

    fn dual(&self) -> Result<(Instruction, u8), DecodeError> {
        let half = |number: Bits, second| {
            let opcode = Opcode::with_dual_number(number.read(self.bits) as u8).ok_or(self.unknown())?;
            let mut half = Instruction::new(opcode, Encoding::E32, &[], &[]);
            self.imply(&mut half);
            self.fields(&mut half, &layout::dual_fields(opcode.row(), second), 0).map(|()| half)
        };
        let (first, second) = (half(layout::DUAL_HEADER.number, false)?, half(layout::DUAL_SECOND_NUMBER, true)?);
        let [a, b, c, _] = second.src;
        let encoding = Encoding::Dual(Dual { opcode: second.opcode, dst: second.dst[0], src: [a, b, c] });
        Ok((Instruction { encoding, ..first }, layout::DUAL_HEADER.words))
    }

    /// The encoding, with an extension's fields still to be read.
    fn encoding(&self, format: Format, opcode: Opcode) -> Encoding {
        if !format.is_vector_alu() {
            return Encoding::Fixed;
        }
        let code = if format.is_e32() { layout::E32_SRC0 } else { layout::E64_SRC0 }.read(self.bits);
        let dpp8 = Dpp::new(DppControl::Dpp8([0; 8]));
        let dpp = match code {
            _ if opcode.is_graphics() => return if format.is_e32() { Encoding::E32 } else { Encoding::E64 },
            layout::SDWA_CODE if format.is_e32() => return Encoding::Sdwa(Sdwa::default()),
            layout::DPP16_CODE => Dpp::new(DppControl::RowMirror),
            layout::DPP8_CODE => dpp8,
            layout::DPP8_FETCH_INACTIVE_CODE => Dpp { fetch_inactive: true, ..dpp8 },
            _ => return if format.is_e32() { Encoding::E32 } else { Encoding::E64 },
        };
        if format.is_e32() { Encoding::E32Dpp(dpp) } else { Encoding::E64Dpp(dpp) }
    }

    /// Gives operands the values that they have when the encoding has no field for them.
    fn imply(&self, instruction: &mut Instruction) {
        for place in 0..=SRC3 {
            *instruction.operand_mut(place) = match self.isa.operand_type(instruction, place) {
                Type::Mask => Operand::vcc(self.isa.wave),
                Type::K16 | Type::K32 => Operand::Literal,
                _ => Operand::None,
            };
        }
    }

    fn unfold_halves(&self, instruction: &mut Instruction) {
        for (place, bit) in layout::HALVES {
            if self.isa.names_half(instruction.opcode, place)
                && let Operand::Register(Register { file: File::Vector, first: first @ 128.., .. }) =
                    instruction.operand_mut(place)
            {
                *first -= 128;
                instruction.modifiers.op_sel |= bit;
            }
        }
    }

    fn fields(&self, instruction: &mut Instruction, fields: &[(Field, Bits)], shift: u8) -> Result<(), DecodeError> {
        let all = fields.iter().try_for_each(|&(field, bits)| self.field(instruction, field, bits.shifted(shift)));
        all.ok_or(DecodeError::Malformed(instruction.opcode))
    }

    fn field(&self, instruction: &mut Instruction, field: Field, bits: Bits) -> Option<()> {
        let (row, value) = (instruction.row(), bits.read(self.bits));
        let options = row.placement(self.isa.processor)?.options;
        let (modifiers, small) = (&mut instruction.modifiers, value as u8);
        match field {
            Field::Operand(place, class) => return self.operand(instruction, place, class, value),
            Field::ScalarOffsets => return self.scalar_offsets(instruction),
            Field::AddressOrBase { vector } if value == vector => {
                return self.field(instruction, Field::Operand(ADDRESS, Class::Vector), layout::SCRATCH_ADDRESS);
            }
            Field::AddressOrBase { .. } => return self.operand(instruction, BASE, layout::NO_SCRATCH_BASE, value),
            Field::Fixed(_) => {}
            Field::Exported(index) => {
                let source = Field::Operand(SRC0 + index, Class::OptionalVector);
                return self.field(instruction, source, exported(instruction, index, bits));
            }
            Field::Dmask => modifiers.dmask = small,
            Field::BufferFormat if !instruction.opcode.is_graphics() => {}
            Field::Setting | Field::BufferFormat => modifiers.setting = small,
            Field::Switch(switch) => modifiers.switches.set(switch, value != 0),
            Field::Offset => modifiers.offset = value as i32,
            Field::SignedOffset => modifiers.offset = (value as i32) << (32 - bits.width) >> (32 - bits.width),
            Field::Truth(mask) => modifiers.offset |= i32::from(small) << mask.trailing_zeros(),
            Field::Neg => modifiers.neg = small,
            Field::Abs => modifiers.abs = small,
            Field::Sext => modifiers.sext = small,
            Field::OpSel => modifiers.op_sel = small,
            Field::OpSelHi if options.intersects(Options::PACKED | Options::MIX) => {
                modifiers.op_sel_hi = small & row.source_mask()
            }
            Field::OpSelHi => {}
            Field::NegHi if options.contains(Options::MIX) => modifiers.abs = small,
            Field::NegHi => modifiers.neg_hi = small,
            Field::Omod => modifiers.omod = [Omod::None, Omod::Mul2, Omod::Mul4, Omod::Div2][value as usize],
            Field::Cbsz => modifiers.cbsz = small,
            Field::Abid => modifiers.abid = small,
            Field::Blgp if self.isa.negates_by_blgp(row) => modifiers.neg = small,
            Field::Blgp => modifiers.blgp = small,
            Field::SourceSelect(i) if row.src[i] == Type::None => {}
            _ => return extension(&mut instruction.encoding, field, value),
        }
        Some(())
    }

    fn scalar_offsets(&self, instruction: &mut Instruction) -> Option<()> {
        if layout::SMEM_HAS_OFFSET.read(self.bits) == 0 {
            return self.field(instruction, Field::Operand(SRC3, Class::Code), layout::SMEM_LONE_REGISTER);
        }
        self.field(instruction, Field::SignedOffset, layout::SMEM_OFFSET)?;
        if layout::SMEM_HAS_BOTH.read(self.bits) != 0 {
            instruction.modifiers.switches.set(Switches::ZERO_OFFSET, instruction.modifiers.offset == 0);
            self.field(instruction, Field::Operand(SRC3, Class::Code), layout::SMEM_REGISTER)?;
        }
        Some(())
    }

    fn operand(&self, instruction: &mut Instruction, place: usize, class: Class, value: u32) -> Option<()> {
        let ty = self.isa.operand_type(instruction, place);
        let code = match class {
            _ if ty == Type::None => return Some(()),
            Class::Attribute => {
                return self.operand(instruction, place, Class::Code, (value as u8).rotate_left(2).into());
            }
            _ if ty.is_immediate() => {
                *instruction.operand_mut(place) = Operand::Immediate(value as u16);
                return Some(());
            }
            Class::CodeOr(none) if value == none => return Some(()),
            Class::Code | Class::CodeOr(_) => value,
            Class::Aligned(shift) => value << shift,
            Class::Vector if place < SRC0 && matches!(ty, Type::Sgpr | Type::Mask) => value,
            Class::Vector => layout::VECTOR_CODE | value & 0xff | ((value >> 8) * layout::ACCUMULATOR_BIT),
            Class::Accumulator => layout::ACCUMULATOR_BIT | layout::VECTOR_CODE | value,
            Class::OptionalVector if value < 0x100 => return Some(()),
            Class::OptionalVector => value,
            Class::SdwaSource => value ^ layout::VECTOR_CODE,
            Class::SdwaMask => value.checked_sub(0x80).unwrap_or(Register::VCC.into()),
            Class::DualDst => layout::VECTOR_CODE | value << 1 | !layout::DUAL_FIRST_DST.read(self.bits) & 1,
        };
        *instruction.operand_mut(place) = self.coded(code, ty, self.isa.operand_dwords(instruction, place))?;
        Some(())
    }

    /// The operand with this code in a source field.
    fn coded(&self, code: u32, ty: Type, dwords: u8) -> Option<Operand> {
        let low = code as u8;
        if code & layout::VECTOR_CODE != 0 {
            let is_accumulator = code & layout::ACCUMULATOR_BIT != 0 || ty == Type::Agpr;
            return Some(if is_accumulator { Operand::accumulator(low, dwords) } else { Operand::vector(low, dwords) });
        }
        Some(match u32::from(low) {
            code if code == self.layouts.null => Operand::Null,
            code if code == self.layouts.m0 => Operand::scalar(Register::M0, dwords),
            ..128 => Operand::scalar(low, dwords),
            layout::LITERAL_CODE => Operand::Literal,
            _ => match Inline::from_code(low) {
                Some(inline) => Operand::Inline(inline),
                None => {
                    let special = Special::NAMES.iter().find(|entry| entry.0 as u8 == low)?.0;
                    special.exists_in(self.isa.generation()).then_some(Operand::Special(special))?
                }
            },
        })
    }
}

fn extension(encoding: &mut Encoding, field: Field, value: u32) -> Option<()> {
    let select = || Select::NAMES.get(value as usize).map(|entry| entry.0);
    match encoding {
        Encoding::Sdwa(sdwa) => match field {
            Field::DstSelect => sdwa.dst = select()?,
            Field::DstUnused => sdwa.unused = Unused::NAMES.get(value as usize)?.0,
            Field::SourceSelect(i) => sdwa.src[i] = select()?,
            _ => return None,
        },
        Encoding::E32Dpp(dpp) | Encoding::E64Dpp(dpp) => match field {
            Field::DppControl => dpp.control = DppControl::from_code(value as u16)?,
            Field::Dpp8 => dpp.control = DppControl::Dpp8(std::array::from_fn(|lane| (value >> (3 * lane)) as u8 & 7)),
            Field::RowMask => dpp.row_mask = value as u8,
            Field::BankMask => dpp.bank_mask = value as u8,
            Field::BoundCtrl => dpp.bound_ctrl = value != 0,
            Field::FetchInactive => dpp.fetch_inactive = value != 0,
            _ => return None,
        },
        _ => return None,
    }
    Some(())
}
