//! From an instruction to its words. Each field of the layout takes its part out of a copy of the instruction, and
//! whatever is left at the end has no encoding.

use std::fmt;
use std::mem::take;

use crate::graphics::layout::{Graphics, exported};
use crate::layout::{self, ADDRESS, BASE, Bits, Class, DST, Field, Layouts, SRC0, SRC3};
use crate::{
    DppControl, Encoding, Features, File, Format, Instruction, Isa, Modifiers, Opcode, Operand, Options, Placement,
    Register, Switches, Type,
};

/// The words of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    bytes: [u8; 20],
    length: u8,
}

impl Code {
    #[inline]
    fn new(bits: u128, words: u8) -> Code {
        let mut bytes = [0; 20];
        bytes[..16].copy_from_slice(&bits.to_le_bytes());
        Code { bytes, length: 4 * words }
    }

    /// Adds the instruction's literal, if it has one.
    #[inline]
    pub(crate) fn with_literal(bits: u128, words: u8, instruction: &Instruction) -> Code {
        match instruction.has_literal() {
            true => Code::new(bits | u128::from(instruction.literal) << (32 * words), words + 1),
            false => Code::new(bits, words),
        }
    }

    pub(crate) fn of_four_words(bits: u128) -> Code {
        Code::new(bits, 4)
    }

    pub(crate) fn bits(&self) -> u128 {
        u128::from_le_bytes(std::array::from_fn(|index| self.bytes[index]))
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }

    pub fn words(&self) -> impl Iterator<Item = u32> {
        self.bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EncodeError {
    Opcode,
    Encoding,
    /// The place among [`Instruction::operands`].
    Operand(usize),
    Modifier,
    Offset,
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            EncodeError::Opcode => f.write_str("the processor does not have this instruction"),
            EncodeError::Encoding => f.write_str("the instruction does not have this encoding"),
            EncodeError::Operand(place @ ..SRC0) => write!(f, "destination {place} cannot be this operand"),
            EncodeError::Operand(place) => write!(f, "source {} cannot be this operand", place - SRC0),
            EncodeError::Modifier => f.write_str("the instruction cannot have these modifiers"),
            EncodeError::Offset => f.write_str("the offset is out of range"),
        }
    }
}

impl std::error::Error for EncodeError {}

type Result<T = ()> = std::result::Result<T, EncodeError>;

impl Isa {
    pub fn encode(self, instruction: &Instruction) -> Result<Code> {
        let Some(code) = self.encode_ordinary(instruction) else { return self.encode_any(instruction) };
        debug_assert_eq!(self.encode_any(instruction), Ok(code), "{instruction:?}");
        Ok(code)
    }

    #[inline(never)]
    fn encode_any(self, instruction: &Instruction) -> Result<Code> {
        let placement = instruction.row().placement(self.processor).ok_or(EncodeError::Opcode)?;
        if !self.has_encoding(instruction.opcode, instruction.encoding) {
            return Err(EncodeError::Encoding);
        }
        if let Encoding::Scaled(scales) = instruction.encoding {
            return self.encode_scaled(instruction, scales);
        }
        let mut encoder = Encoder::new(self, instruction, placement, 0)?;
        let words = match instruction.second_half() {
            Some(second) => encoder.dual(&second)?,
            None if instruction.opcode.is_graphics() => return encoder.graphics(),
            None => encoder.single()?,
        };
        Ok(Code::with_literal(encoder.bits, words, instruction))
    }
}

struct Encoder<'a> {
    isa: Isa,
    layouts: &'static Layouts,
    instruction: &'a Instruction,
    placement: &'static Placement,
    types: [Type; 6],
    has_modifiers: bool,
    bits: u128,
    /// The bits that have their value, which fields that share them must agree on.
    written: u128,
    /// What no field has taken yet.
    operands: [Operand; 6],
    modifiers: Modifiers,
}

impl<'a> Encoder<'a> {
    #[inline(always)]
    fn new(isa: Isa, instruction: &'a Instruction, placement: &'static Placement, bits: u128) -> Result<Self> {
        let (types, has_modifiers) = (isa.operand_types(instruction), !instruction.modifiers.are_none());
        isa.check(instruction, placement, &types)?;
        let (operands, modifiers) = (instruction.operands(), instruction.modifiers);
        let layouts = Layouts::of(isa);
        Ok(Encoder {
            isa,
            layouts,
            instruction,
            placement,
            types,
            has_modifiers,
            bits,
            written: 0,
            operands,
            modifiers,
        })
    }

    /// Returns the number of words before a literal.
    fn single(&mut self) -> Result<u8> {
        let (row, encoding) = (self.instruction.row(), self.instruction.encoding);
        let Placement { mut format, mut number, .. } = *self.placement;
        if format.is_e32() && encoding.is_e64() {
            (format, number) = (Format::Vop3, self.layouts.promoted(format, number));
        } else if format.is_e32() && self.isa.has(Features::TRUE16) {
            self.fold_halves()?;
        }
        let header = &self.layouts.headers[format as usize];
        self.bits = (header.value | u32::from(number) << header.number.low).into();
        if format == Format::Vop3 && self.isa.writes_only_exec(row) {
            self.bits |= u128::from(Register::EXEC);
        }
        let layout = self.layouts.layout(format, row, encoding);
        for fields in layout.fields.into_iter().filter(|fields| !fields.is_empty()) {
            self.fields(fields, 0)?;
        }
        if let Some(code) = extension_code(encoding) {
            self.bits |= u128::from(code) << if encoding.is_e64() { layout::E64_SRC0 } else { layout::E32_SRC0 }.low;
            self.fields(layout.extension, 32 * header.words)?;
        }
        self.finish()?;
        Ok(header.words + u8::from(!layout.extension.is_empty()))
    }

    fn graphics(&mut self) -> Result<Code> {
        let (graphics, row, Placement { format, number, .. }) =
            (Graphics::of(self.isa), self.instruction.row(), *self.placement);
        let (format, number) = graphics.encoded(row, format, number, self.instruction.encoding.is_e64());
        let header = graphics.header(format).unwrap_or_else(|| &self.layouts.headers[format as usize]);
        self.bits = header.value.into();
        self.put(header.number, number.into()).ok_or(EncodeError::Opcode)?;
        for fields in self.layouts.graphics_layout(graphics, format, row).fields {
            self.fields(fields, 0)?;
        }
        self.finish()?;
        let mut code = Code::new(self.bits, header.words);
        if row.image().is_some() {
            let length = self.isa.encode_parts(self.instruction, &mut code.bytes, code.length);
            code.length = length.ok_or(EncodeError::Operand(ADDRESS))?;
        }
        Ok(code)
    }

    fn dual(&mut self, second: &Instruction) -> Result<u8> {
        let number = |half: &Instruction| half.opcode.dual_number().map(u32::from).ok_or(EncodeError::Encoding);
        let numbers = number(self.instruction)? << layout::DUAL_HEADER.number.low
            | number(second)? << layout::DUAL_SECOND_NUMBER.low;
        self.bits = (layout::DUAL_HEADER.value | numbers).into();
        self.fields(&layout::dual_fields(self.instruction.row(), false), 0)?;
        self.finish()?;
        let parity = |half: &Instruction| half.dst[0].register().map(|register| register.first & 1);
        if parity(self.instruction) == parity(second) {
            return Err(EncodeError::Operand(DST));
        }
        let placement = second.row().placement(self.isa.processor).ok_or(EncodeError::Opcode)?;
        let mut other = Encoder::new(self.isa, second, placement, self.bits)?;
        other.fields(&layout::dual_fields(second.row(), true), 0)?;
        other.finish()?;
        self.bits = other.bits;
        Ok(layout::DUAL_HEADER.words)
    }

    /// In a 32-bit encoding, the top bit of a register's number selects its high half.
    fn fold_halves(&mut self) -> Result {
        for (place, bit) in layout::HALVES {
            if let Operand::Register(Register { file: File::Vector, first, .. }) = &mut self.operands[place]
                && self.isa.names_half(self.instruction.opcode, place)
            {
                if *first >= 128 {
                    return Err(EncodeError::Operand(place));
                }
                *first |= u8::from(self.modifiers.op_sel & bit != 0) << 7;
                self.modifiers.op_sel &= !bit;
            }
        }
        Ok(())
    }

    /// Operands without a field must be the implied ones.
    fn finish(&self) -> Result {
        for (place, &operand) in self.operands.iter().enumerate().filter(|(_, operand)| !operand.is_none()) {
            match self.types[place] {
                Type::Mask if operand == Operand::vcc(self.isa.wave) => {}
                Type::K16 | Type::K32 => {}
                _ => return Err(EncodeError::Operand(place)),
            }
        }
        if self.modifiers.are_none() { Ok(()) } else { Err(EncodeError::Modifier) }
    }

    /// `None` if the value is too large, or another field has put something else there.
    #[inline]
    fn put(&mut self, bits: Bits, value: u32) -> Option<()> {
        let mut mask = u128::from(bits.mask()) << bits.low;
        let mut placed = u128::from(value & bits.mask()) << bits.low;
        match (value >> bits.width, bits.top) {
            (0, None) => {}
            (high @ (0 | 1), Some(top)) => (mask, placed) = (mask | 1 << top, placed | u128::from(high) << top),
            _ => return None,
        }
        let agrees = (self.bits ^ placed) & mask & self.written == 0;
        (self.bits, self.written) = (self.bits | placed, self.written | mask);
        agrees.then_some(())
    }

    fn fields(&mut self, fields: &[(Field, Bits)], shift: u8) -> Result {
        for &(field, bits) in fields {
            let bits = bits.shifted(shift);
            match field {
                Field::Operand(place, class) => self.operand(place, class, bits).ok_or(EncodeError::Operand(place))?,
                Field::Offset | Field::SignedOffset => {
                    self.offset(bits, matches!(field, Field::SignedOffset)).ok_or(EncodeError::Offset)?
                }
                Field::AddressOrBase { vector } => {
                    self.address_or_base(vector, bits).ok_or(EncodeError::Operand(BASE))?
                }
                Field::Exported(index) => {
                    let (place, bits) = (SRC0 + index, exported(self.instruction, index, bits));
                    self.operand(place, Class::OptionalVector, bits).ok_or(EncodeError::Operand(place))?
                }
                Field::ScalarOffsets => self.scalar_offsets()?,
                Field::Neg | Field::Abs | Field::OpSel | Field::Omod | Field::Switch(_) if !self.has_modifiers => {}
                _ => self.modifier(field).and_then(|value| self.put(bits, value)).ok_or(EncodeError::Modifier)?,
            }
        }
        Ok(())
    }

    fn offset(&mut self, bits: Bits, signed: bool) -> Option<()> {
        let offset = take(&mut self.modifiers.offset);
        if !signed {
            return self.put(bits, offset as u32);
        }
        let is_scalar_buffer = self.instruction.row().src[Instruction::BASE] == Type::B128;
        let limit = 1 << (bits.width - 1);
        let least = if is_scalar_buffer { 0 } else { -limit };
        (least..limit).contains(&offset).then(|| self.put(bits, offset as u32 & bits.mask()))?
    }

    fn address_or_base(&mut self, vector: u32, bits: Bits) -> Option<()> {
        if self.operands[ADDRESS].is_none() {
            return self.operand(BASE, layout::NO_SCRATCH_BASE, bits);
        }
        self.put(bits, vector)?;
        self.operand(ADDRESS, Class::Vector, layout::SCRATCH_ADDRESS)
    }

    fn scalar_offsets(&mut self) -> Result {
        if self.instruction.row().src[Instruction::SCALAR_OFFSET] == Type::None {
            return Ok(());
        }
        let has_register = !self.operands[SRC3].is_none();
        let is_zero = self.modifiers.offset == 0;
        let has_both = has_register && (!is_zero || self.instruction.has(Switches::ZERO_OFFSET));
        self.modifiers.switches.remove(Switches::ZERO_OFFSET);
        self.bits |= u128::from(has_both) << layout::SMEM_HAS_BOTH.low;
        if has_both || !has_register {
            self.bits |= 1 << layout::SMEM_HAS_OFFSET.low;
            self.offset(layout::SMEM_OFFSET, true).ok_or(EncodeError::Offset)?;
        }
        if has_register {
            let bits = if has_both { layout::SMEM_REGISTER } else { layout::SMEM_LONE_REGISTER };
            self.operand(SRC3, Class::Code, bits).ok_or(EncodeError::Operand(SRC3))?;
        }
        Ok(())
    }

    fn operand(&mut self, place: usize, class: Class, mut bits: Bits) -> Option<()> {
        let ty = self.types[place];
        let operand = take(&mut self.operands[place]);
        let Some(code) = self.code(operand, ty) else {
            return if let (Class::CodeOr(none), true) = (class, ty != Type::None) {
                self.put(bits, none)
            } else {
                Some(())
            };
        };
        let number = code.checked_sub(layout::VECTOR_CODE);
        let value = match class {
            Class::Code => {
                // The top bit belongs to the other operands, unless this is a register that it can apply to.
                bits.top = bits.top.filter(|_| number.is_some());
                code
            }
            Class::CodeOr(none) => Some(code).filter(|&code| code != none || operand == Operand::Null)?,
            Class::Aligned(shift) => code >> shift,
            Class::Vector if matches!(ty, Type::Sgpr | Type::Mask) => code,
            Class::Vector => number? & 0xff | u32::from(code & layout::ACCUMULATOR_BIT != 0) << 8,
            Class::Accumulator => code.checked_sub(layout::ACCUMULATOR_BIT | layout::VECTOR_CODE)?,
            Class::OptionalVector => Some(number?).filter(|&number| number < 256)? | 0x100,
            Class::SdwaSource => code ^ layout::VECTOR_CODE,
            Class::SdwaMask if code == Register::VCC.into() => 0,
            Class::SdwaMask => code | 0x80,
            Class::Attribute => u8::try_from(code).ok()?.rotate_right(2).into(),
            Class::DualDst => number? >> 1,
        };
        self.put(bits, value)
    }

    /// The code of an operand in a source field.
    fn code(&self, operand: Operand, ty: Type) -> Option<u32> {
        Some(match operand {
            Operand::None => return None,
            Operand::Register(Register { file: File::Scalar, first: Register::M0, .. }) => self.layouts.m0,
            Operand::Register(Register { file, first, .. }) => match file {
                File::Scalar => u32::from(first),
                File::Accumulator if ty != Type::Agpr => {
                    layout::ACCUMULATOR_BIT | layout::VECTOR_CODE | u32::from(first)
                }
                _ => layout::VECTOR_CODE | u32::from(first),
            },
            Operand::Null => self.layouts.null,
            Operand::Special(special) => special as u32,
            Operand::Inline(inline) => inline.code().into(),
            Operand::Literal => layout::LITERAL_CODE,
            Operand::Immediate(value) => value.into(),
        })
    }

    /// Takes the value of a field that is neither an operand nor an offset.
    fn modifier(&mut self, field: Field) -> Option<u32> {
        let (row, options, modifiers) = (self.instruction.row(), self.placement.options, &mut self.modifiers);
        let value = match field {
            Field::Fixed(value) => return Some(value),
            Field::Switch(switch) => {
                modifiers.switches.remove(switch);
                self.instruction.has(switch).into()
            }
            Field::Truth(mask) => {
                let part = modifiers.offset as u8 & mask;
                modifiers.offset &= !i32::from(mask);
                part >> mask.trailing_zeros()
            }
            Field::Neg => take(&mut modifiers.neg),
            Field::Abs => take(&mut modifiers.abs),
            Field::Sext => take(&mut modifiers.sext),

            // The text has a bit for the accumulator, but the destination's bit selects its half.
            Field::OpSel if self.instruction.opcode == Opcode::v_fmac_f16 => take(&mut modifiers.op_sel) & !0b100,
            Field::OpSel => take(&mut modifiers.op_sel),
            // The bits that select nothing are set.
            Field::OpSelHi if options.intersects(Options::PACKED | Options::MIX) => {
                take(&mut modifiers.op_sel_hi) | 0b111 & !row.source_mask()
            }
            Field::OpSelHi => 0b111,
            Field::NegHi => take(&mut modifiers.neg_hi) | take(&mut modifiers.abs),
            Field::Omod => take(&mut modifiers.omod) as u8,
            Field::Dmask => take(&mut modifiers.dmask),
            Field::BufferFormat if !self.instruction.opcode.is_graphics() => 1,
            Field::Setting | Field::BufferFormat => take(&mut modifiers.setting),
            Field::Cbsz => take(&mut modifiers.cbsz),
            Field::Abid => take(&mut modifiers.abid),
            Field::Blgp => take(&mut modifiers.blgp) | take(&mut modifiers.neg),
            _ => return self.extension(field),
        };
        Some(value.into())
    }

    fn extension(&self, field: Field) -> Option<u32> {
        let encoding = self.instruction.encoding;
        Some(match (field, encoding, encoding.dpp()) {
            (Field::DstSelect, Encoding::Sdwa(sdwa), _) => sdwa.dst as u32,
            (Field::DstUnused, Encoding::Sdwa(sdwa), _) => sdwa.unused as u32,
            (Field::SourceSelect(i), ..) if self.instruction.src[i].is_none() => 0,
            (Field::SourceSelect(i), Encoding::Sdwa(sdwa), _) => sdwa.src[i] as u32,
            (Field::DppControl, _, Some(dpp)) => dpp.control.code()?.into(),
            (Field::RowMask, _, Some(dpp)) => dpp.row_mask.into(),
            (Field::BankMask, _, Some(dpp)) => dpp.bank_mask.into(),
            (Field::BoundCtrl, _, Some(dpp)) => dpp.bound_ctrl.into(),
            (Field::FetchInactive, _, Some(dpp)) => dpp.fetch_inactive.into(),
            (Field::Dpp8, _, Some(crate::Dpp { control: DppControl::Dpp8(lanes), .. })) => {
                lanes.iter().rev().try_fold(0, |all, &lane| (lane < 8).then_some(all << 3 | u32::from(lane)))?
            }
            _ => return None,
        })
    }
}

/// What stands in the field of the first source when the source itself is in an extension.
fn extension_code(encoding: Encoding) -> Option<u32> {
    let Some(dpp) = encoding.dpp() else { return matches!(encoding, Encoding::Sdwa(_)).then_some(layout::SDWA_CODE) };
    Some(match dpp.control {
        DppControl::Dpp8(_) if dpp.fetch_inactive => layout::DPP8_FETCH_INACTIVE_CODE,
        DppControl::Dpp8(_) => layout::DPP8_CODE,
        _ => layout::DPP16_CODE,
    })
}
