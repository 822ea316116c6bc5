//! Turns a DWARF unit into sections of the code object, with their relocations.

use gimli::write::{self, DwarfUnit, EndianVec, RelocateWriter, RelocationTarget, Sections};
use gimli::{LittleEndian, SectionId};
use rustc_hash::FxHashMap;
use warpwave_code_object::RelocationKind;
use warpwave_code_object::write::{Content, Relocation, Symbol};
use warpwave_ir::{Error, Result};

use crate::object::{Form, Image};

#[derive(Clone)]
struct Draft {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<write::Relocation>,
}

impl RelocateWriter for Draft {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}

pub(super) fn add(image: &mut Image, mut unit: DwarfUnit) -> Result<()> {
    let mut drafts = Sections::new(Draft { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    unit.write(&mut drafts).map_err(|error| Error::new(format!("cannot write the line tables: {error}")))?;
    let mut symbols = FxHashMap::default();
    drafts.for_each(|id, Draft { bytes, relocations }| {
        if bytes.slice().is_empty() {
            return Ok(());
        }
        let section = image.section(id.name(), Content::Unloaded)?;
        let form = if id == SectionId::DebugLine { Form::LineProgram } else { Form::Data };
        image.add_piece(section, form, 1, bytes.slice(), bytes.slice().len() as u64);
        for &write::Relocation { offset, size, target, addend, .. } in relocations {
            let target = match target {
                RelocationTarget::Symbol(code) => code,
                RelocationTarget::Section(id) => image.section(id.name(), Content::Unloaded)?,
            };
            let symbol = *symbols.entry(target).or_insert_with(|| image.add_symbol(Symbol::start_of(target)));
            let kind = if size == 4 { RelocationKind::Abs32 } else { RelocationKind::Abs64 };
            image.object.sections[section].relocations.push(Relocation { offset: offset as u64, kind, symbol, addend });
        }
        Ok(())
    })
}
