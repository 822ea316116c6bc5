//! The object file that a linker takes. For any system but HSA, an addend lies in the place that it is for.

use object::elf;

use super::file::{File, Header, RELOCATION_BYTES, SymbolTable, put_relocation};
use super::{Binding, Object, Relocation, Section};
use crate::RelocationKind;

const OS_HSA: u8 = 64;
const ADDEND_BYTES: u64 = 8;

impl Object {
    pub fn to_relocatable(&self) -> Vec<u8> {
        let has_addends = self.os_abi == OS_HSA;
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
