//! The object file that a linker takes. For any system but HSA, an addend lies in the place that it is for.

use object::elf;

use super::file::{File, Header, RELOCATION_BYTES, SymbolTable, put_relocation};
use super::{Binding, Object, Relocation, Section, Symbol};
use crate::{RelocationKind, SymbolKind};

const OS_HSA: u8 = 64;
const ADDEND_BYTES: u64 = 8;

impl Object {
    pub fn to_relocatable(&self) -> Vec<u8> {
        if self.os_abi == OS_HSA { self.write(true) } else { self.anchored().write(false) }
    }

    /// Counts the places of local symbols from the starts of their sections, as LLVM's assembler does, since that shows
    /// in the bytes when they hold the addends.
    fn anchored(&self) -> Self {
        let (mut object, mut anchors) = (self.clone(), vec![None; self.sections.len()]);
        for relocation in object.sections.iter_mut().flat_map(|section| &mut section.relocations) {
            let own = &self.symbols[relocation.symbol];
            let is_indirect = matches!(relocation.kind, RelocationKind::GotPcRel32Low | RelocationKind::GotPcRel32High);
            let needs_anchor = own.binding == Binding::Local && own.kind != SymbolKind::Section && !is_indirect;
            let Some(section) = own.section.filter(|_| needs_anchor) else { continue };
            relocation.addend = relocation.addend.wrapping_add_unsigned(own.offset);
            relocation.symbol = *anchors[section].get_or_insert_with(|| {
                object.symbols.push(Symbol { name: Vec::new(), offset: 0, size: 0, kind: SymbolKind::Other, ..*own });
                object.symbols.len() - 1
            });
        }
        object
    }

    fn write(&self, has_addends: bool) -> Vec<u8> {
        let (prefix, kind, entry_bytes) = match has_addends {
            true => (".rela", elf::SHT_RELA, RELOCATION_BYTES),
            false => (".rel", elf::SHT_REL, RELOCATION_BYTES - ADDEND_BYTES),
        };
        let symbols = SymbolTable::new(self, |_| true, |symbol| symbol.binding == Binding::Local);
        let relocated: Vec<_> = (1..)
            .zip(&self.sections)
            .filter(|(_, section)| !section.relocations.is_empty())
            .map(|(index, section)| (index, format!("{prefix}{}", section.name), &section.relocations))
            .collect();
        let symbols_index = (1 + self.sections.len() + relocated.len()) as u32;

        let mut file = File::new();
        for section in &self.sections {
            let patched = (!has_addends).then(|| with_addends(section));
            file.add(Header::of(section), patched.as_ref().unwrap_or(&section.data));
        }
        for (index, name, relocations) in &relocated {
            let mut table = Vec::new();
            for &Relocation { offset, kind, symbol, addend } in *relocations {
                put_relocation(&mut table, offset, kind, symbols.indices[symbol], addend);
                table.truncate(table.len() - (RELOCATION_BYTES - entry_bytes) as usize);
            }
            let header = Header::table(name, kind.0, entry_bytes);
            file.add(Header { flags: elf::SHF_INFO_LINK.0, link: symbols_index, info: *index, ..header }, &table);
        }
        let table = symbols.to_bytes(self, |section| (section as u16 + 1, 0));
        file.finish(self, symbols, &table, &[])
    }
}

fn with_addends(section: &Section) -> Vec<u8> {
    let mut data = section.data.clone();
    for &Relocation { offset, kind, addend, .. } in &section.relocations {
        let size = if matches!(kind, RelocationKind::Abs64 | RelocationKind::Rel64) { 8 } else { 4 };
        data[offset as usize..][..size].copy_from_slice(&addend.to_le_bytes()[..size]);
    }
    data
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::write::{Content, Visibility};

    #[test]
    fn the_offset_of_a_local_symbol_joins_the_addend_in_place() {
        let relocations = vec![Relocation { offset: 4, kind: RelocationKind::Rel32Low, symbol: 0, addend: 4 }];
        let (name, data) = (".text".to_owned(), [&b"code"[..], &[0; 12]].concat());
        let text = Section { name, content: Content::Code, align: 4, data, zeros: 0, relocations };
        let (kind, binding, visibility) = (SymbolKind::Function, Binding::Local, Visibility::Default);
        let callee = Symbol { name: b"f".into(), section: Some(0), offset: 12, size: 4, kind, binding, visibility };
        let file = Object { sections: vec![text], symbols: vec![callee], ..Object::default() }.to_relocatable();
        assert!(file.windows(8).any(|bytes| bytes == b"code\x10\0\0\0"));
    }
}
