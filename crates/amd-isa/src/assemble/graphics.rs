//! The operands and modifiers that only graphics instructions have.

use super::Parser;
use super::cursor::{Result, flaw};
use super::instruction::Draft;
use crate::graphics::names::{self, DATA_FORMATS, NUMBER_FORMATS};
use crate::{Dimension, Encoding, File, Format, Generation, Operand, Register, Switches};

impl Parser<'_> {
    pub fn export_target(&mut self) -> Result<u8> {
        let (generation, word) = (self.isa.generation(), self.cursor.peek_word());
        let found = (0..64).find(|&number| names::target(generation, number).to_string() == word);
        found.inspect(|_| _ = self.cursor.word()).map_or_else(|| self.cursor.expected("the target of an export"), Ok)
    }

    /// As in `attr3.y`.
    pub fn attribute(&mut self) -> Result<u16> {
        let read = |word: &str| {
            let (number, channel) = word.strip_prefix("attr")?.split_once('.')?;
            let channel = names::CHANNELS.iter().position(|&name| name == channel)?;
            number.parse::<u16>().ok().filter(|&number| number < 64).map(|number| number << 2 | channel as u16)
        };
        let found = self.cursor.attempt(|ahead| read(ahead.word()));
        found.map_or_else(|| self.cursor.expected("an attribute, such as `attr0.x`"), Ok)
    }

    /// A list of registers after its `[`. Returns the first.
    pub fn scattered_address(&mut self, draft: &mut Draft) -> Result<Operand> {
        let mut parts = Vec::new();
        while parts.is_empty() || parts.len() <= 12 && self.cursor.eat(",") {
            let at = self.cursor.at;
            match self.register()? {
                Some((Operand::Register(part @ Register { file: File::Vector, .. }), None)) => parts.push(part),
                _ => return flaw(at, "expected a vector register"),
            }
        }
        for (slot, &part) in draft.further_parts.iter_mut().zip(&parts[1..]) {
            *slot = Some(part);
        }
        self.cursor.expect("]").map(|()| Operand::Register(parts[0]))
    }

    /// The encoding of an address that is written as a list, once the modifiers say what parts it has.
    pub fn scattered_encoding(&self, draft: &Draft, at: usize) -> Result<Encoding> {
        let encoding = Encoding::Scattered(draft.further_parts.map(|part| part.map_or(0, |part| part.first)));
        let sizes = self.isa.address_parts(&draft.instruction).skip(1);
        if sizes.eq(draft.further_parts.iter().flatten().map(|part| part.dwords)) {
            return Ok(encoding);
        }
        let sizes: Vec<_> = self.isa.address_parts(&draft.instruction).collect();
        flaw(at, format!("with these modifiers the parts of the address have {sizes:?} registers"))
    }

    /// Whether the name is known.
    pub fn graphics_setting(&mut self, draft: &mut Draft, name: &str) -> Result<bool> {
        let (generation, is_graphics) = (self.isa.generation(), draft.instruction.opcode.is_graphics());
        let modifiers = &mut draft.instruction.modifiers;
        match (draft.placement.format, name) {
            (Format::Mimg, "dmask") => modifiers.dmask = self.byte(0, 15)?,
            (Format::Mimg, "dim") if generation > Generation::Gfx9 => modifiers.setting = self.dimension()?,
            (Format::Vinterp, "wait_exp") => modifiers.setting = self.byte(0, 7)?,
            (Format::Ldsdir, "wait_vm_vsrc") => modifiers.switches.set(Switches::PASSES_VMEM, self.byte(0, 1)? == 1),
            (Format::Ldsdir, _) if name == names::parameter_wait(generation) => modifiers.setting = self.byte(0, 15)?,
            (Format::Mubuf, "format") if is_graphics => modifiers.setting = self.buffer_format()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn dimension(&mut self) -> Result<u8> {
        self.cursor.eat(names::DIMENSION_PREFIX);
        self.name_among((0..).zip(Dimension::ALL.map(|dimension| dimension.name)))
    }

    /// A number, or in brackets a format's name or those of a data format and a number format.
    fn buffer_format(&mut self) -> Result<u8> {
        let (at, generation) = (self.cursor.at, self.isa.generation());
        if !self.cursor.eat("[") {
            return self.byte(0, 127);
        }
        let (mut pair, mut whole) = ((1, 0), None);
        loop {
            if self.cursor.eat("BUF_DATA_FORMAT_") {
                pair.0 = self.name_among((0..).zip(DATA_FORMATS.map(|entry| entry.0)))?;
            } else if self.cursor.eat("BUF_NUM_FORMAT_") {
                pair.1 = self.name_among((0..).zip(NUMBER_FORMATS))?;
            } else {
                whole = Some(format!("[{}]", self.cursor.word()));
            }
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.cursor.expect("]")?;
        let found = (0..128).find(|&format| match &whole {
            Some(text) => names::format(generation, format).to_string() == *text,
            None => names::format_pair(generation, format) == Some(pair),
        });
        found.map_or_else(|| flaw(at, format!("{} has no such format", self.isa.processor.name)), Ok)
    }
}
