//! Lays a module out as a code object: the one description from which assembly and both kinds of file are written.

mod symbols;
mod variables;

use std::ops::Range;

use rustc_hash::FxHashMap;
use warpwave_amd_isa::{Generation, Isa, Opcode};
use warpwave_amd_mir::Setting;
use warpwave_amd_select::{System, Unit, is_entry};
use warpwave_code_object::SymbolKind;
use warpwave_code_object::write::{Binding, Content, Object, Relocation, Section};
use warpwave_ir::{Align, Result, SourceFiles, bail};

use crate::code::{Code, Referent, Routine, WORD, filler};
use crate::lines::{self, Lines};

pub(crate) const KERNEL_ALIGN: u64 = 256;
const TEXT: &str = ".text";

/// A run of bytes in a section.
pub(crate) struct Piece {
    pub section: usize,
    pub bytes: Range<u64>,
    pub align: u64,
    /// The symbol that it is the content of.
    pub symbol: Option<usize>,
    pub form: Form,
    pub lines: Option<Lines>,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Code(Isa),
    Data,
    /// That of the kernel with this index.
    Descriptor(usize),
    /// The DWARF line program, which an assembler makes by itself.
    LineProgram,
    /// One word over and over, which also fills the gap before the piece.
    Filler([u8; WORD]),
}

pub(crate) struct Image<'a> {
    pub unit: &'a Unit<'a>,
    pub object: Object,
    pub pieces: Vec<Piece>,
    /// What the module's code as a whole requires.
    pub xnack: Setting,
    pub sramecc: Setting,
    /// Only if the code has locations, and once the image is finished.
    pub source_files: Option<SourceFiles>,
    symbols: symbols::Symbols<'a>,
    sections: FxHashMap<String, usize>,
    nop: [u8; WORD],
}

impl<'a> Image<'a> {
    pub fn new(unit: &'a Unit<'a>) -> Result<Self> {
        let (target, (object, pieces, source_files, symbols, sections)) = (unit.target, Default::default());
        let (xnack, sramecc) = (target.xnack, target.sramecc);
        let nop = filler(target.isa, Opcode::s_nop)?;
        let mut image = Self { unit, object, pieces, xnack, sramecc, source_files, symbols, sections, nop };
        image.section(TEXT, Content::Code)?;
        if !unit.module.asm.is_empty() {
            image.add_module_assembly()?;
        }
        Ok(image)
    }

    /// The section of that name, made if it is new. One that holds both constants and variables is writable.
    pub fn section(&mut self, name: &str, content: Content) -> Result<usize> {
        let sections = &mut self.object.sections;
        let Some(&index) = self.sections.get(name) else {
            if sections.len() == Object::MAX_SECTIONS {
                bail!("the module has more than {} sections", Object::MAX_SECTIONS);
            }
            self.sections.insert(name.to_owned(), sections.len());
            sections.push(Section::new(name, content));
            return Ok(sections.len() - 1);
        };
        match (sections[index].content, content) {
            (Content::Writable, Content::ReadOnly) => {}
            (Content::ReadOnly, Content::Writable) => sections[index].content = content,
            (old, new) if old == new => {}
            _ => bail!("the section `{name}` already holds another kind of content"),
        }
        Ok(index)
    }

    /// Adds `size` bytes that start with `data`, and gives their offset.
    pub fn add_piece(&mut self, section: usize, form: Form, align: u64, data: &[u8], size: u64) -> u64 {
        let own = &mut self.object.sections[section];
        if own.content == Content::Code {
            let gap = own.size().next_multiple_of(align) - own.size();
            own.data.extend(if let Form::Filler(word) = form { word } else { self.nop }.repeat(gap as usize / WORD));
        }
        let start = own.pad(align);
        own.data.extend_from_slice(data);
        own.grow_to(start + size);
        self.pieces.push(Piece { section, bytes: start..start + size, align, symbol: None, form, lines: None });
        start
    }

    /// Makes the last piece the content of a symbol.
    pub fn name_piece(&mut self, symbol: usize, kind: SymbolKind, size: u64) {
        let Some(piece) = self.pieces.last_mut() else { return };
        let own = &mut self.object.symbols[symbol];
        (own.section, own.offset, own.size, own.kind) = (Some(piece.section), piece.bytes.start, size, kind);
        piece.symbol = Some(symbol);
    }

    /// A `header` is data that the symbol starts with.
    pub fn add_function(&mut self, Routine { id, code, .. }: Routine, header: Option<&[u8]>) -> Result<()> {
        let (global, target) = (&self.unit.module[id], self.unit.target_of(id));
        agree("xnack", &mut self.xnack, target.xnack)?;
        agree("sramecc", &mut self.sramecc, target.sramecc)?;
        let least = if is_entry(global) { KERNEL_ALIGN } else { WORD as u64 };
        let align = checked_align(global.align)?.max(least);
        let section = self.section(global.section.as_deref().unwrap_or(TEXT), Content::Code)?;
        let (symbol, size) = (self.symbol(id), code.bytes.len() as u64);
        let lines = Lines::new(&self.unit.module.source, global, &code);
        if let Some(header) = header {
            self.add_piece(section, Form::Data, align, header, header.len() as u64);
            self.name_piece(symbol, SymbolKind::Kernel, header.len() as u64 + size);
            self.add_code(section, WORD as u64, code);
        } else {
            self.add_code(section, align, code);
            self.name_piece(symbol, SymbolKind::Function, size);
        }
        if let Some(piece) = self.pieces.last_mut() {
            piece.lines = lines;
        }
        Ok(())
    }

    fn add_code(&mut self, section: usize, align: u64, code: Code) {
        let start = self.add_piece(section, Form::Code(code.isa), align, &code.bytes, code.bytes.len() as u64);
        for reference in code.references {
            let symbol = match &reference.referent {
                Referent::Global(id) => self.symbol(*id),
                Referent::Named(name) => self.named_symbol(name),
            };
            let (offset, kind, addend) = (start + reference.offset as u64, reference.kind, reference.addend);
            self.object.sections[section].relocations.push(Relocation { offset, kind, symbol, addend });
        }
    }

    /// It starts the first section. Its labels may be what the module's declarations name.
    fn add_module_assembly(&mut self) -> Result<()> {
        let mut code = Code::new(self.unit.target.isa);
        for (name, offset) in code.assemble(&self.unit.module.asm)? {
            if self.global_named(&name).is_some_and(|id| !self.unit.module[id].is_declaration()) {
                bail!("the module's assembly defines `{name}`, and so does its IR");
            }
            let symbol = self.named_symbol(&name);
            let symbol = &mut self.object.symbols[symbol];
            (symbol.section, symbol.offset, symbol.binding) = (Some(0), offset as u64, Binding::Local);
        }
        self.add_code(0, WORD as u64, code);
        Ok(())
    }

    /// Adds all that is not a function.
    pub fn finish(&mut self) -> Result<()> {
        // Mesa joins the parts of a shader, and pads the whole itself.
        if matches!(self.unit.system, System::Hsa | System::Pal) {
            self.pad_code()?;
        }
        self.add_variables()?;
        self.add_aliases()?;
        self.bind_direct_references();
        lines::add_tables(self)?;
        let processor = self.unit.target.isa.processor;
        let features = match self.unit.system {
            System::Hsa => {
                u32::from(processor.generic_version()) << 24 | (self.xnack as u32) << 8 | (self.sramecc as u32) << 10
            }
            _ => u32::from(self.xnack.may_be_on()) << 8 | u32::from(self.sramecc.may_be_on()) << 9,
        };
        (self.object.os_abi, self.object.flags) =
            (self.unit.system.os_abi(), features | u32::from(processor.elf_machine));
        Ok(())
    }

    /// The hardware fetches instructions well ahead, and must find memory there.
    fn pad_code(&mut self) -> Result<()> {
        let isa = self.unit.target.isa;
        let (opcode, line_bytes, lines) = match isa.generation() {
            Generation::Gfx9 => (Opcode::s_nop, 64, 16),
            Generation::Gfx10 => (Opcode::s_code_end, 64, 3),
            Generation::Gfx11 | Generation::Gfx12 => (Opcode::s_code_end, 128, 3),
        };
        let (word, size) = (filler(isa, opcode)?, line_bytes * lines);
        for section in 0..self.object.sections.len() {
            if self.object.sections[section].content == Content::Code {
                self.add_piece(section, Form::Filler(word), line_bytes, &word.repeat(size as usize / WORD), size);
            }
        }
        Ok(())
    }
}

fn agree(mode: &str, all: &mut Setting, own: Setting) -> Result<()> {
    match (*all, own) {
        (Setting::On, Setting::Off) | (Setting::Off, Setting::On) => {
            bail!("this function and another need opposite settings of `{mode}`")
        }
        (Setting::Any, _) => *all = own,
        _ => {}
    }
    Ok(())
}

/// Alignment costs as many bytes of padding.
fn checked_align(align: Option<Align>) -> Result<u64> {
    const MOST: u64 = 1 << 24;
    match align.map_or(1, Align::bytes) {
        bytes @ ..=MOST => Ok(bytes),
        bytes => bail!("the symbol needs an alignment of {bytes} bytes, and the limit is {MOST}"),
    }
}
