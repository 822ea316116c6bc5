//! The object file that a linker takes.

use object::elf;

use super::file::{File, Header, RELOCATION_BYTES, SymbolTable, put_relocation};
use super::{Binding, Object, Relocation};

impl Object {
    pub fn to_relocatable(&self) -> Vec<u8> {
        let symbols = SymbolTable::new(self, |_| true, |symbol| symbol.binding == Binding::Local);
        let relocated: Vec<_> = (1..)
            .zip(&self.sections)
            .filter(|(_, section)| !section.relocations.is_empty())
            .map(|(index, section)| (index, format!(".rela{}", section.name), &section.relocations))
            .collect();
        let symbols_index = (1 + self.sections.len() + relocated.len()) as u32;

        let mut file = File::new();
        self.sections.iter().for_each(|section| file.add(Header::of(section), &section.data));
        for (index, name, relocations) in &relocated {
            let mut table = Vec::new();
            for &Relocation { offset, kind, symbol, addend } in *relocations {
                put_relocation(&mut table, offset, kind, symbols.indices[symbol], addend);
            }
            let header = Header::table(name, elf::SHT_RELA.0, RELOCATION_BYTES);
            file.add(Header { flags: elf::SHF_INFO_LINK.0, link: symbols_index, info: *index, ..header }, &table);
        }
        let table = symbols.to_bytes(self, |section| (section as u16 + 1, 0));
        file.finish(self, symbols, &table, &[])
    }
}
