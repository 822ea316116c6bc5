//! The parts of an ELF file that both kinds have: its header, its sections, and tables of strings and symbols.

use object::elf;

use super::{Binding, Content, Object, Section, Symbol};
use crate::elf::KERNEL_SYMBOL;
use crate::{RelocationKind, SymbolKind};

pub const HEADER_BYTES: u64 = 64;
pub const SEGMENT_BYTES: u64 = 56;
pub const SYMBOL_BYTES: u64 = 24;
pub const RELOCATION_BYTES: u64 = 24;
const SECTION_BYTES: u16 = 64;

/// Appends numbers, each in little-endian order and as wide as its type.
macro_rules! put {
    ($out:expr, $($number:expr),+) => {{ $($out.extend_from_slice(&$number.to_le_bytes());)+ }};
}
pub(super) use put;

#[derive(Clone, Copy, Default)]
pub struct Header<'a> {
    pub name: &'a str,
    pub kind: u32,
    pub flags: u64,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub align: u64,
    pub entry_bytes: u64,
}

impl<'a> Header<'a> {
    pub fn of(section: &'a Section) -> Self {
        let (kind, flags) = match section.content {
            Content::Note => (elf::SHT_NOTE, 0),
            Content::ReadOnly | Content::Unloaded => (elf::SHT_PROGBITS, 0),
            Content::Code => (elf::SHT_PROGBITS, elf::SHF_EXECINSTR.0),
            Content::Writable => (elf::SHT_PROGBITS, elf::SHF_WRITE.0),
            Content::Zeros => (elf::SHT_NOBITS, elf::SHF_WRITE.0),
        };
        let (name, size, align) = (&section.name, section.size(), section.align);
        let flags = if section.content == Content::Unloaded { flags } else { flags | elf::SHF_ALLOC.0 };
        Self { name, kind: kind.0, flags, size, align, ..Self::default() }
    }

    pub fn table(name: &'a str, kind: u32, entry_bytes: u64) -> Self {
        Self { name, kind, entry_bytes, align: entry_bytes.clamp(1, 8), ..Self::default() }
    }
}

pub struct Strings(pub Vec<u8>);

impl Default for Strings {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl Strings {
    fn add(&mut self, name: &[u8]) -> u32 {
        if name.is_empty() {
            return 0;
        }
        let offset = self.0.len() as u32;
        self.0.extend(name);
        self.0.push(0);
        offset
    }
}

/// Some of an object's symbols, the local ones first.
pub struct SymbolTable {
    /// Without the empty symbol that every table starts with.
    pub members: Vec<usize>,
    /// For each of the object's symbols, its index here.
    pub indices: Vec<u32>,
    pub first_global: u32,
    pub strings: Strings,
    names: Vec<u32>,
}

impl SymbolTable {
    pub fn new(object: &Object, has: impl Fn(&Symbol) -> bool, is_local: impl Fn(&Symbol) -> bool) -> Self {
        let all = (0..object.symbols.len()).filter(|&index| has(&object.symbols[index]));
        let (mut members, globals): (Vec<_>, Vec<_>) = all.partition(|&index| is_local(&object.symbols[index]));
        let first_global = members.len() as u32 + 1;
        members.extend(globals);
        let (mut indices, mut strings) = (vec![0; object.symbols.len()], Strings::default());
        (1..).zip(&members).for_each(|(index, &member)| indices[member] = index);
        let names = members.iter().map(|&member| strings.add(&object.symbols[member].name)).collect();
        Self { members, indices, first_global, strings, names }
    }

    /// `place` gives the index and the address that a section of the object has in the file.
    pub fn to_bytes(&self, object: &Object, place: impl Fn(usize) -> (u16, u64)) -> Vec<u8> {
        let mut out = vec![0; SYMBOL_BYTES as usize];
        for ((index, &member), name) in (1..).zip(&self.members).zip(&self.names) {
            let symbol = &object.symbols[member];
            let (section, address) = symbol.section.map_or((0, 0), &place);
            let binding = if index < self.first_global { Binding::Local } else { symbol.binding };
            let kind = match symbol.kind {
                SymbolKind::Function => elf::STT_FUNC,
                SymbolKind::Object => elf::STT_OBJECT,
                SymbolKind::Kernel => KERNEL_SYMBOL,
                SymbolKind::Section => elf::STT_SECTION,
                SymbolKind::Other => elf::STT_NOTYPE,
            };
            let info = (binding as u8) << 4 | kind.0;
            put!(out, name, info, symbol.visibility as u8, section, address + symbol.offset, symbol.size);
        }
        out
    }
}

pub fn put_relocation(out: &mut Vec<u8>, offset: u64, kind: RelocationKind, symbol: u32, addend: i64) {
    put!(out, offset, kind as u32, symbol, addend);
}

pub struct File<'a> {
    pub bytes: Vec<u8>,
    /// Of the sections. The first is empty.
    pub headers: Vec<Header<'a>>,
}

impl<'a> File<'a> {
    pub fn new() -> Self {
        Self { bytes: vec![0; HEADER_BYTES as usize], headers: vec![Header::default()] }
    }

    /// Adds a section at the end.
    pub fn add(&mut self, header: Header<'a>, data: &[u8]) {
        let offset = (self.bytes.len() as u64).next_multiple_of(header.align);
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend_from_slice(data);
        self.headers.push(Header { offset, size: header.size.max(data.len() as u64), ..header });
    }

    /// Adds the symbols, then the strings, and writes the headers. A file with segments is a shared object.
    pub fn finish(mut self, object: &Object, symbols: SymbolTable, table: &[u8], segments: &[u8]) -> Vec<u8> {
        let strings_index = self.headers.len() as u32 + 1;
        let header = Header::table(".symtab", elf::SHT_SYMTAB.0, SYMBOL_BYTES);
        self.add(Header { link: strings_index, info: symbols.first_global, ..header }, table);
        let (mut strings, header) = (symbols.strings, Header::table(".strtab", elf::SHT_STRTAB.0, 0));
        let names: Vec<u32> =
            self.headers.iter().chain([&header]).map(|own| strings.add(own.name.as_bytes())).collect();
        self.add(header, &strings.0);

        let Self { mut bytes, headers } = self;
        let headers_offset = bytes.len().next_multiple_of(8);
        bytes.resize(headers_offset, 0);
        for (header, name) in headers.iter().zip(names) {
            let Header { kind, flags, address, offset, size, link, info, align, entry_bytes, .. } = header;
            put!(bytes, name, kind, flags, address, offset, size, link, info, align, entry_bytes);
        }

        let (kind, segments_offset, segment_bytes) =
            if segments.is_empty() { (elf::ET_REL, 0, 0) } else { (elf::ET_DYN, HEADER_BYTES, SEGMENT_BYTES) };
        let (class, order, version) = (elf::ELFCLASS64.0, elf::ELFDATA2LSB.0, elf::EV_CURRENT.0);
        let mut start =
            [&elf::ELFMAG[..], &[class, order, version, object.os_abi, object.abi_version], &[0; 7]].concat();
        put!(start, kind.0, elf::EM_AMDGPU.0, u32::from(version), 0u64, segments_offset, headers_offset as u64);
        put!(start, object.flags, HEADER_BYTES as u16, segment_bytes as u16);
        put!(start, (segments.len() as u64 / SEGMENT_BYTES) as u16, SECTION_BYTES, headers.len() as u16);
        put!(start, strings_index as u16);
        start.extend(segments);
        bytes[..start.len()].copy_from_slice(&start);
        bytes
    }
}
