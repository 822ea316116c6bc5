//! An instruction: its operands in the order of its row, and the choice of its encoding.

use super::cursor::{Flaw, Result, flaw};
use super::mnemonic::{self, Suffix};
use super::operand::Literal;
use super::{Parser, Reference, Specifier};
use crate::graphics::names::DEFAULT_FORMAT;
use crate::layout::{DATA, DST, SRC0, SRC3};
use crate::{
    Code, Dpp, DppControl, Dual, EncodeError, Encoding, File, Format, Instruction, Kind, Modifiers, Opcode, Operand,
    Options, Placement, Register, Sdwa, Switches, Type, Unused,
};

/// What has been read of an instruction.
#[derive(Clone, Copy)]
pub struct Draft<'a> {
    pub instruction: Instruction,
    pub placement: &'static Placement,
    pub literal: Option<Literal<'a>>,
    pub dpp_control: Option<DppControl>,
    /// The other settings of DPP, and those of SDWA, once one of them is written.
    pub dpp: Option<Dpp>,
    pub sdwa: Option<Sdwa>,
    /// `op_sel` is written, which rules out the 32-bit encodings.
    pub lists_op_sel: bool,
    /// The parts of an image's address after the first.
    pub further_parts: [Option<Register>; 12],
    /// Where the instruction, each operand and the modifiers start.
    at: usize,
    operands_at: [usize; 6],
    modifiers_at: usize,
}

impl<'a> Draft<'a> {
    pub fn add_literal(&mut self, literal: Literal<'a>, at: usize) -> Result<()> {
        match self.literal.replace(literal) {
            Some(other) if other != literal && ![other, literal].contains(&Literal::Pending) => {
                flaw(at, "an instruction cannot have two different literals")
            }
            _ => Ok(()),
        }
    }

    /// The settings of SDWA, or those that it has when none is written.
    pub fn sdwa_settings(&self) -> Sdwa {
        let unused = if self.placement.selects_result() { Unused::Preserve } else { Unused::Pad };
        self.sdwa.unwrap_or(Sdwa { unused, ..Sdwa::default() })
    }

    /// The encodings that the suffix and the modifiers leave, shortest first.
    fn encodings(&self, suffix: Suffix) -> Result<Vec<Encoding>> {
        let sdwa = Encoding::Sdwa(self.sdwa_settings());
        let dpp = self.dpp_control.map(|control| Dpp { control, ..self.dpp.unwrap_or(Dpp::new(control)) });
        let wants_dpp = self.dpp.is_some() || matches!(suffix, Suffix::Dpp | Suffix::E64Dpp);
        let mut encodings = match (suffix, dpp, self.sdwa) {
            (_, None, _) if wants_dpp => return flaw(self.modifiers_at, "DPP needs a control, such as `row_shr:1`"),
            (Suffix::None | Suffix::Dpp, Some(dpp), None) => vec![Encoding::E32Dpp(dpp), Encoding::E64Dpp(dpp)],
            (Suffix::E64Dpp | Suffix::E64, Some(dpp), None) => vec![Encoding::E64Dpp(dpp)],
            (Suffix::None, None, Some(_)) | (Suffix::Sdwa, None, _) => vec![sdwa],
            (Suffix::None, None, None) => vec![Encoding::Fixed, Encoding::E32, Encoding::E64, sdwa],
            (Suffix::E32, None, None) => vec![Encoding::Fixed, Encoding::E32],
            (Suffix::E64, None, None) => vec![Encoding::E64],
            _ => return flaw(self.modifiers_at, "no encoding has these modifiers and this suffix"),
        };
        // Without a modifier of its own, SDWA is only for `sext`.
        let is_sdwa_asked = suffix == Suffix::Sdwa || self.sdwa.is_some() || self.instruction.modifiers.sext != 0;
        encodings.retain(|&encoding| (encoding != sdwa || is_sdwa_asked) && (encoding.is_e64() || !self.lists_op_sel));
        Ok(encodings)
    }
}

/// The operands that a spelling leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Omitted {
    Nothing,
    /// They are `vcc`.
    Masks,
    /// The result of an atomic that returns nothing, or of a load into LDS.
    Destination,
}

impl<'a> Parser<'a> {
    pub fn instruction(&mut self, name: &str, at: usize) -> Result<()> {
        let (draft, code) = match name.strip_prefix("v_dual_") {
            Some(first) => self.dual(first, at)?,
            None if name.starts_with("v_mfma_scale_") => self.scaled(&name.replacen("_scale", "", 1), at)?,
            None => {
                let (opcode, suffix) = mnemonic::find(name, self.isa.processor).or_else(|why| flaw(at, why))?;
                self.any_spelling(opcode, at, |parser, mut draft| {
                    draft.modifiers_at = parser.cursor.at;
                    parser.modifiers(&mut draft)?;
                    if draft.further_parts[0].is_some() {
                        return parser.encode(draft, &[parser.scattered_encoding(&draft, draft.operands_at[SRC0])?]);
                    }
                    parser.encode(draft, &draft.encodings(suffix)?)
                })?
            }
        };
        self.emit(draft, code, at)
    }

    fn scaled(&mut self, name: &str, at: usize) -> Result<(Draft<'a>, Code)> {
        let (opcode, _) = mnemonic::find(name, self.isa.processor).or_else(|why| flaw(at, why))?;
        self.any_spelling(opcode, at, |parser, mut draft| {
            let scales = [parser.scale(draft)?, parser.scale(draft)?];
            draft.modifiers_at = parser.cursor.at;
            parser.modifiers(&mut draft)?;
            parser.encode(draft, &[Encoding::Scaled(scales)])
        })
    }

    fn scale(&mut self, mut draft: Draft<'a>) -> Result<u8> {
        self.cursor.eat(",");
        let at = self.cursor.at;
        match self.operand(&mut draft, SRC0)? {
            Operand::Register(Register { file: File::Vector, first, dwords: 1 }) => Ok(first),
            _ => flaw(at, "a scale must be in a vector register"),
        }
    }

    fn dual(&mut self, first: &str, at: usize) -> Result<(Draft<'a>, Code)> {
        let mut draft = self.dual_half(first, at, None)?;
        self.cursor.expect("::")?;
        let second_at = self.cursor.at;
        let Some(name) = self.cursor.word().strip_prefix("v_dual_") else {
            return flaw(second_at, "expected a second `v_dual_` instruction");
        };
        let Draft { instruction: second, literal, .. } = self.dual_half(name, second_at, draft.literal)?;
        if second.modifiers != Modifiers::default() {
            return flaw(second_at, EncodeError::Modifier.to_string());
        }
        let parity = |half: &Instruction| half.dst[0].register().map(|register| register.first % 2);
        if parity(&draft.instruction) == parity(&second) {
            return flaw(second_at, "one destination must be even and the other odd");
        }
        let [a, b, c, _] = second.src;
        // The encoder does not say which half an operand is in.
        (draft.literal, draft.operands_at) = (literal, [at; 6]);
        self.encode(draft, &[Encoding::Dual(Dual { opcode: second.opcode, dst: second.dst[0], src: [a, b, c] })])
    }

    fn dual_half(&mut self, name: &str, at: usize, shared: Option<Literal<'a>>) -> Result<Draft<'a>> {
        let found = mnemonic::find(&format!("v_{name}"), self.isa.processor);
        let Some((opcode, Suffix::None)) = found.ok().filter(|(opcode, _)| opcode.dual_number().is_some()) else {
            return flaw(at, format!("`v_dual_{name}` is not an instruction"));
        };
        let mut draft = self.any_spelling(opcode, at, |_, draft| Ok(draft))?;
        if let Some(shared) = shared {
            draft.add_literal(shared, at)?;
        }
        Ok(draft)
    }

    /// Reads the operands in each way that they can be written, until `finish` accepts one. The error is that of the
    /// spelling that was read furthest.
    fn any_spelling<T>(
        &mut self,
        opcode: Opcode,
        at: usize,
        finish: impl Fn(&mut Self, Draft<'a>) -> Result<T>,
    ) -> Result<T> {
        let Some(placement) = opcode.row().placement(self.isa.processor) else {
            return flaw(at, EncodeError::Opcode.to_string());
        };
        let start = self.cursor;
        let mut read = |omitted| {
            self.cursor = start;
            let result = self.operands(opcode, placement, at, omitted).and_then(|draft| finish(self, draft));
            result.map_err(|flaw| (self.cursor.at, flaw))
        };
        let shorter = match opcode.row().kind {
            _ if placement.format.is_e32() => Omitted::Masks,
            Kind::Atomic(..) if placement.format != Format::Ds => Omitted::Destination,
            _ if placement.options.contains(Options::LDS) => Omitted::Destination,
            _ => return read(Omitted::Nothing).map_err(|(_, flaw)| flaw),
        };
        let further = |full: (usize, Flaw), short: (usize, Flaw)| {
            let is_short_complete = short.0 == full.0 && full.1.at == full.0;
            if short.0 > full.0 || is_short_complete && short.1.at < short.0 { short.1 } else { full.1 }
        };
        read(Omitted::Nothing).or_else(|full| read(shorter).map_err(|short| further(full, short)))
    }

    fn operands(
        &mut self,
        opcode: Opcode,
        placement: &'static Placement,
        at: usize,
        omitted: Omitted,
    ) -> Result<Draft<'a>> {
        let mut draft = Draft {
            instruction: Instruction::new(opcode, Encoding::Fixed, &[], &[]),
            placement,
            literal: None,
            dpp_control: None,
            dpp: None,
            sdwa: None,
            lists_op_sel: false,
            further_parts: [None; 12],
            at,
            operands_at: [at; 6],
            modifiers_at: at,
        };
        draft.instruction.modifiers.setting = match placement.format {
            Format::Exp => self.export_target()?,
            Format::Mubuf if opcode.is_graphics() => DEFAULT_FORMAT,
            _ => 0,
        };
        let (row, mut is_first) = (opcode.row(), true);
        for &place in self.isa.text_order(opcode) {
            let ty = if place < SRC0 { row.dst[place] } else { row.src[place - SRC0] };
            let is_absent = place == DST && (omitted == Omitted::Destination || self.isa.writes_only_exec(row));
            let is_zero_offset = row.format() == Format::Smem && place == SRC3 && self.only_modifiers_remain();
            *draft.instruction.operand_mut(place) = match ty {
                _ if ty == Type::None || is_absent || is_zero_offset => continue,
                Type::Mask if omitted == Omitted::Masks => Operand::vcc(self.isa.wave),
                Type::Optional if self.cursor.at_line_end() => Operand::Immediate(0),
                _ => {
                    // As in LLVM, the commas may be left out.
                    if !std::mem::take(&mut is_first) {
                        self.cursor.eat(",");
                    }
                    if place == SRC3 && row.is_prefetch() {
                        draft.instruction.modifiers.offset = self.offset()?;
                        self.cursor.eat(",");
                    }
                    draft.operands_at[place] = self.cursor.at;
                    self.operand(&mut draft, place)?
                }
            };
        }
        Ok(draft)
    }

    fn only_modifiers_remain(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat(",");
        let switches = self.isa.switch_names(Format::Smem).iter().copied();
        ahead.at_line_end() || ahead.choose(switches).is_some()
    }

    /// Takes the first encoding that holds the instruction. The error is that of the last one that it has.
    fn encode(&self, mut draft: Draft<'a>, encodings: &[Encoding]) -> Result<(Draft<'a>, Code)> {
        self.return_in_data(&mut draft.instruction);
        if let Some(Literal::Bits(bits)) = draft.literal {
            draft.instruction.literal = bits;
        }
        let mut error = EncodeError::Encoding;
        for &encoding in encodings {
            draft.instruction.encoding = encoding;
            match self.isa.encode(&draft.instruction) {
                Ok(code) => return Ok((draft, code)),
                Err(EncodeError::Encoding) => {}
                Err(other) => error = other,
            }
        }
        match error {
            EncodeError::Operand(place) => flaw(draft.operands_at[place], self.misfit(&draft, place)),
            EncodeError::Modifier | EncodeError::Offset => flaw(draft.modifiers_at, error.to_string()),
            EncodeError::Opcode | EncodeError::Encoding => flaw(draft.at, error.to_string()),
        }
    }

    /// A buffer or scalar atomic returns its result in the registers of its data.
    fn return_in_data(&self, instruction: &mut Instruction) {
        if self.isa.text_order(instruction.opcode).first() == Some(&DATA)
            && instruction.has(Switches::GLC)
            && let (Some(data), dwords @ 1..) =
                (instruction.src[Instruction::DATA].register(), self.isa.operand_dwords(instruction, DST))
        {
            instruction.dst[0] = Operand::Register(Register { dwords, ..data });
        }
    }

    fn misfit(&self, draft: &Draft, place: usize) -> String {
        let instruction = &draft.instruction;
        match (instruction.operands()[place], self.isa.operand_dwords(instruction, place)) {
            (Operand::None, _) => "an operand is missing for these modifiers".to_owned(),
            (Operand::Literal, _) if draft.literal == Some(Literal::Pending) => {
                "this is neither a register nor a symbol that is set above".to_owned()
            }
            (_, 0) => "with these modifiers the instruction does not take this operand".to_owned(),
            _ if instruction.second_half().is_some() => "a dual instruction cannot have these operands".to_owned(),
            (Operand::Register(register), dwords) if register.dwords != dwords => {
                format!(
                    "expected an operand of {} bits, found {}",
                    32 * u32::from(dwords),
                    32 * u32::from(register.dwords)
                )
            }
            (Operand::Register(register), _) => {
                format!("this operand cannot be {}", self.isa.display_register(register))
            }
            (Operand::Literal, _) => "this operand cannot be a literal".to_owned(),
            _ => "this operand cannot be a constant".to_owned(),
        }
    }

    fn emit(&mut self, draft: Draft, code: Code, at: usize) -> Result<()> {
        let (start, mut instruction) = (self.output.bytes.len(), draft.instruction);
        if !start.is_multiple_of(4) {
            return flaw(at, "an instruction must start at a multiple of 4 bytes");
        }
        self.output.bytes.extend(code.bytes());
        if let Some(Literal::Symbol(symbol, specifier, addend)) = draft.literal {
            let offset = self.output.bytes.len() - 4;
            instruction.literal = self.resolve(Reference { offset, symbol: symbol.to_owned(), specifier, addend });
            self.output.bytes[offset..].copy_from_slice(&instruction.literal.to_le_bytes());
        }
        self.output.instructions.push((start, instruction));
        Ok(())
    }

    /// The literal's value if the text alone decides it. Otherwise the reference is kept for the linker.
    fn resolve(&mut self, reference: Reference) -> u32 {
        let value = self.named_symbol(&reference.symbol);
        self.looked_ahead |= value.is_none();
        let sum = value.map(|value| (value.labels, value.number.wrapping_add(reference.addend)));
        let distance = |address: i64| address.wrapping_sub(reference.offset as i64);
        match (reference.specifier, sum) {
            (Specifier::Abs32Low, Some((0, number))) => number as u32,
            (Specifier::Abs32High, Some((0, number))) => (number >> 32) as u32,
            (Specifier::Rel32Low, Some((1, address))) => distance(address) as u32,
            (Specifier::Rel32High, Some((1, address))) => (distance(address) >> 32) as u32,
            _ => {
                self.output.references.push(reference);
                0
            }
        }
    }
}
