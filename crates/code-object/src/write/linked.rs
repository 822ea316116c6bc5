//! The shared object that the runtime loads: what `ld.lld -shared --no-undefined` makes of the relocatable one.
//!
//! The relocations decide the sizes of the global offset table and of the loader's relocations. Then every section gets
//! its address, in three segments: read-only, executable and writable. Last, the tables and the relocations are filled in.

use std::collections::BTreeMap;

use object::elf;

use super::file::{
    File, HEADER_BYTES, Header, RELOCATION_BYTES, SEGMENT_BYTES, SYMBOL_BYTES, SymbolTable, put, put_relocation,
};
use super::{Binding, Content, Object, Relocation};
use crate::{RelocationKind as Kind, SymbolKind};

const PAGE: u64 = 4096;
const WORD: u64 = 8;
/// The segments' own table, three that are loaded, the dynamic section and the note.
const MOST_SEGMENTS: u64 = 6;
const DYNAMIC_ENTRIES: u64 = 9;

/// A relocation that cannot be done.
#[derive(Clone, Copy, Debug)]
pub struct LinkError {
    pub section: usize,
    pub relocation: Relocation,
    /// Otherwise it asks for a part of an address, which the loader cannot supply.
    pub is_undefined: bool,
}

/// The linker's own sections. They are numbered after the object's.
#[derive(Clone, Copy)]
enum Table {
    Symbols,
    Hash,
    Strings,
    Relocations,
    Dynamic,
    Got,
}

struct Linker<'a> {
    object: &'a Object,
    exported: SymbolTable,
    /// The offset in the global offset table of each symbol that has an entry.
    got: BTreeMap<usize, u64>,
    /// The loader's relocations, each with its section.
    deferred: Vec<(usize, Relocation)>,
    file: File<'a>,
    /// For each section, its index in the file; zero if it is left out.
    indices: Vec<usize>,
}

impl Object {
    pub fn to_linked(&self) -> Result<Vec<u8>, LinkError> {
        let exported = SymbolTable::new(self, |symbol| symbol.is_exported(), |_| false);
        let (got, deferred, indices) = Default::default();
        let mut linker = Linker { object: self, exported, got, deferred, file: File::new(), indices };
        linker.scan()?;
        let segments = linker.lay_out();
        linker.relocate();
        linker.fill_tables();
        let symbols = SymbolTable::new(
            self,
            |symbol| symbol.kind != SymbolKind::Section,
            |symbol| !symbol.is_exported() && symbol.section.is_some(),
        );
        let table = symbols.to_bytes(self, |section| linker.place(section));
        Ok(linker.file.finish(self, symbols, &table, &segments))
    }
}

impl<'a> Linker<'a> {
    fn section_of(&self, table: Table) -> usize {
        self.object.sections.len() + table as usize
    }

    fn place(&self, section: usize) -> (u16, u64) {
        (self.indices[section] as u16, self.file.headers[self.indices[section]].address)
    }

    fn table_address(&self, table: Table) -> u64 {
        self.place(self.section_of(table)).1
    }

    fn symbol_address(&self, symbol: usize) -> u64 {
        let symbol = &self.object.symbols[symbol];
        symbol.section.map_or(0, |section| self.place(section).1 + symbol.offset)
    }

    fn write(&mut self, section: usize, offset: u64, bytes: &[u8]) {
        let start = self.file.headers[self.indices[section]].offset + offset;
        self.file.bytes[start as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    fn scan(&mut self) -> Result<(), LinkError> {
        for (section, own) in self.object.sections.iter().enumerate() {
            for &relocation in &own.relocations {
                let symbol = &self.object.symbols[relocation.symbol];
                match relocation.kind {
                    _ if symbol.section.is_none() && symbol.binding != Binding::Weak => {
                        return Err(LinkError { section, relocation, is_undefined: true });
                    }
                    Kind::Rel32Low | Kind::Rel32High | Kind::Rel64 => {}
                    Kind::Abs32 | Kind::Abs64 if own.content == Content::Unloaded => {}
                    Kind::Abs64 => self.defer(section, relocation),
                    Kind::GotPcRel32Low | Kind::GotPcRel32High => self.add_to_got(relocation.symbol),
                    _ => return Err(LinkError { section, relocation, is_undefined: false }),
                }
            }
        }
        Ok(())
    }

    fn add_to_got(&mut self, symbol: usize) {
        if !self.got.contains_key(&symbol) {
            let offset = self.got.len() as u64 * WORD;
            self.got.insert(symbol, offset);
            self.defer(self.section_of(Table::Got), Relocation { offset, kind: Kind::Abs64, symbol, addend: 0 });
        }
    }

    /// A weak symbol that nothing can define any more stays zero.
    fn defer(&mut self, section: usize, relocation: Relocation) {
        let symbol = &self.object.symbols[relocation.symbol];
        if symbol.is_preemptible() || symbol.section.is_some() {
            self.deferred.push((section, relocation));
        }
    }

    /// In the order of [`Table`]. A section that is not needed is `None`.
    fn table_headers(&self) -> [Option<(Content, Header<'a>)>; 6] {
        let symbols = self.exported.members.len() as u64 + 1;
        let table = |name, kind: elf::SectionType, entry_bytes: u64, count: u64, content| {
            let flags = elf::SHF_ALLOC.0 | if content == Content::Writable { elf::SHF_WRITE.0 } else { 0 };
            let header = Header { flags, size: entry_bytes * count, ..Header::table(name, kind.0, entry_bytes) };
            (count > 0).then_some((content, header))
        };
        [
            table(".dynsym", elf::SHT_DYNSYM, SYMBOL_BYTES, symbols, Content::ReadOnly),
            table(".hash", elf::SHT_HASH, 4, 2 + 2 * symbols, Content::ReadOnly),
            table(".dynstr", elf::SHT_STRTAB, 1, self.exported.strings.0.len() as u64, Content::ReadOnly),
            table(".rela.dyn", elf::SHT_RELA, RELOCATION_BYTES, self.deferred.len() as u64, Content::ReadOnly),
            table(".dynamic", elf::SHT_DYNAMIC, 2 * WORD, DYNAMIC_ENTRIES, Content::Writable),
            table(".got", elf::SHT_PROGBITS, WORD, self.got.len() as u64, Content::Writable),
        ]
    }

    /// Puts the sections in the file, and gives the table of segments.
    fn lay_out(&mut self) -> Vec<u8> {
        let own = self.object.sections.iter().map(|section| Some((section.content, Header::of(section))));
        let all: Vec<_> = own.chain(self.table_headers()).collect();
        self.indices = vec![0; all.len()];
        let mut order: Vec<_> = all.into_iter().enumerate().filter_map(|(index, own)| Some((index, own?))).collect();
        order.sort_by_key(|&(_, (content, _))| content);
        let unloaded = order.split_off(order.partition_point(|&(_, (content, _))| content != Content::Unloaded));

        self.file.bytes.resize((HEADER_BYTES + MOST_SEGMENTS * SEGMENT_BYTES) as usize, 0);
        let (mut loaded, mut end) = (Vec::new(), 0u64);
        for run in order.chunk_by(|(_, (first, _)), (_, (second, _))| access(*first) == access(*second)) {
            let align = run.iter().map(|(_, (_, header))| header.align).fold(PAGE, u64::max);
            // Each segment starts on a page of its own, with addresses that are aligned as its offsets are.
            let (shift, first) = (end.next_multiple_of(align), self.file.headers.len());
            for &(section, (content, header)) in run {
                self.indices[section] = self.file.headers.len();
                let start = match content {
                    Content::Zeros => end,
                    _ => shift + self.file.bytes.len() as u64,
                };
                let header = Header { address: start.next_multiple_of(header.align), ..header };
                match self.object.sections.get(section) {
                    Some(own) => self.file.add(header, &own.data),
                    None => self.file.add(header, &vec![0; header.size as usize]),
                }
                end = header.address + header.size;
            }
            let offset = if loaded.is_empty() { 0 } else { self.file.headers[first].offset };
            let (address, in_file) = (shift + offset, self.file.bytes.len() as u64 - offset);
            let size = in_file.max(end - address);
            loaded.push(Segment {
                kind: elf::PT_LOAD.0,
                access: access(run[0].1.0),
                offset,
                address,
                in_file,
                size,
                align,
            });
        }
        for (section, (_, header)) in unloaded {
            self.indices[section] = self.file.headers.len();
            self.file.add(header, &self.object.sections[section].data);
        }
        self.segment_table(loaded)
    }

    fn segment_table(&self, mut segments: Vec<Segment>) -> Vec<u8> {
        let kinds =
            [(elf::SHT_DYNAMIC, elf::PT_DYNAMIC, Content::Writable), (elf::SHT_NOTE, elf::PT_NOTE, Content::Note)];
        for (section, kind, content) in kinds {
            let header = self.file.headers.iter().find(|header| header.kind == section.0);
            segments.extend(header.map(|header| Segment::around(header, kind.0, content)));
        }
        let size = (segments.len() as u64 + 1) * SEGMENT_BYTES;
        let table = Header { offset: HEADER_BYTES, address: HEADER_BYTES, size, align: WORD, ..Header::default() };
        segments.insert(0, Segment::around(&table, elf::PT_PHDR.0, Content::ReadOnly));
        let mut out = Vec::new();
        for Segment { kind, access, offset, address, in_file, size, align } in segments {
            put!(out, kind, access, offset, address, address, in_file, size, align);
        }
        out
    }

    fn relocate(&mut self) {
        for (section, own) in self.object.sections.iter().enumerate() {
            for &Relocation { offset, kind, symbol, addend } in &own.relocations {
                let target = match kind {
                    Kind::GotPcRel32Low | Kind::GotPcRel32High => self.table_address(Table::Got) + self.got[&symbol],
                    _ => self.symbol_address(symbol),
                };
                let address = target.wrapping_add_signed(addend);
                let distance = address.wrapping_sub(self.place(section).1 + offset);
                let (value, bytes) = match kind {
                    Kind::Rel32Low | Kind::GotPcRel32Low => (distance, 0..4),
                    Kind::Rel32High | Kind::GotPcRel32High => (distance, 4..8),
                    Kind::Rel64 => (distance, 0..8),
                    // What is not loaded has the addresses of the file.
                    Kind::Abs32 if own.content == Content::Unloaded => (address, 0..4),
                    Kind::Abs64 if own.content == Content::Unloaded => (address, 0..8),
                    _ => continue,
                };
                self.write(section, offset, &value.to_le_bytes()[bytes]);
            }
        }
    }

    fn fill_tables(&mut self) {
        let tables = [
            (Table::Symbols, self.exported.to_bytes(self.object, |section| self.place(section)), Some(Table::Strings)),
            (Table::Hash, self.hash_table(), Some(Table::Symbols)),
            (Table::Strings, self.exported.strings.0.clone(), None),
            (Table::Relocations, self.dynamic_relocations(), Some(Table::Symbols)),
            (Table::Dynamic, self.dynamic_section(), Some(Table::Strings)),
        ];
        for (table, bytes, link) in tables.into_iter().filter(|(_, bytes, _)| !bytes.is_empty()) {
            self.write(self.section_of(table), 0, &bytes);
            let (index, link) = (self.section_of(table), link.map(|link| self.section_of(link)));
            let header = &mut self.file.headers[self.indices[index]];
            header.link = link.map_or(0, |link| self.indices[link] as u32);
            header.info = if matches!(table, Table::Symbols) { self.exported.first_global } else { 0 };
        }
    }

    /// System V's, with as many buckets as symbols.
    fn hash_table(&self) -> Vec<u8> {
        let count = self.exported.members.len() as u32 + 1;
        let (mut buckets, mut chains) = (vec![0u32; count as usize], vec![0]);
        for (index, &member) in (1..).zip(&self.exported.members) {
            let bucket = elf::hash(&self.object.symbols[member].name) % count;
            chains.push(std::mem::replace(&mut buckets[bucket as usize], index));
        }
        [count, count].into_iter().chain(buckets).chain(chains).flat_map(u32::to_le_bytes).collect()
    }

    fn dynamic_relocations(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for &(section, Relocation { offset, symbol, addend, .. }) in &self.deferred {
            let address = self.place(section).1 + offset;
            if self.object.symbols[symbol].is_preemptible() {
                put_relocation(&mut out, address, Kind::Abs64, self.exported.indices[symbol], addend);
            } else {
                let target = addend.wrapping_add_unsigned(self.symbol_address(symbol));
                put_relocation(&mut out, address, Kind::Relative64, 0, target);
            }
        }
        out
    }

    /// The zeros that follow these entries end the list.
    fn dynamic_section(&self) -> Vec<u8> {
        let relocations = [
            (elf::DT_RELA, self.table_address(Table::Relocations)),
            (elf::DT_RELASZ, self.deferred.len() as u64 * RELOCATION_BYTES),
            (elf::DT_RELAENT, RELOCATION_BYTES),
        ];
        let symbols = [
            (elf::DT_SYMTAB, self.table_address(Table::Symbols)),
            (elf::DT_SYMENT, SYMBOL_BYTES),
            (elf::DT_STRTAB, self.table_address(Table::Strings)),
            (elf::DT_STRSZ, self.exported.strings.0.len() as u64),
            (elf::DT_HASH, self.table_address(Table::Hash)),
        ];
        let mut out = Vec::new();
        for (tag, value) in relocations.into_iter().filter(|_| !self.deferred.is_empty()).chain(symbols) {
            put!(out, tag.0, value);
        }
        out
    }
}

struct Segment {
    kind: u32,
    access: u32,
    offset: u64,
    address: u64,
    in_file: u64,
    size: u64,
    align: u64,
}

impl Segment {
    fn around(&Header { offset, address, size, align, .. }: &Header, kind: u32, content: Content) -> Self {
        Self { kind, access: access(content), offset, address, in_file: size, size, align }
    }
}

fn access(content: Content) -> u32 {
    match content {
        Content::Note | Content::ReadOnly | Content::Unloaded => elf::PF_R.0,
        Content::Code => elf::PF_R.0 | elf::PF_X.0,
        Content::Writable | Content::Zeros => elf::PF_R.0 | elf::PF_W.0,
    }
}
