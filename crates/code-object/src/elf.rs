//! Reads the ELF file. Names and contents stay in the caller's bytes.

use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian, SymbolIndex};

use crate::settings::{PAL_PAIRS_NOTE, pairs};
use crate::{Descriptor, Error, Metadata};

type Header = FileHeader64<LittleEndian>;
const LE: LittleEndian = LittleEndian;
pub(crate) const KERNEL_SYMBOL: elf::SymbolType = elf::SymbolType(elf::STT_LOOS);
pub(crate) const METADATA_NOTE: (&[u8], u32) = (b"AMDGPU", 32);

#[derive(Clone, Debug, Default)]
pub struct CodeObject<'a> {
    /// Whether it is a shared object, which the runtime can load, and not a relocatable one.
    pub linked: bool,
    /// The ELF header's flags: the processor in the low byte, and its features.
    pub flags: u32,
    /// The system that it is for.
    pub os_abi: u8,
    /// The code object version: 4 to 6 for LLVM 22.
    pub version: u32,
    /// The loadable ones. A relocatable object has none.
    pub segments: Vec<Segment<'a>>,
    /// By their index, so the first is empty.
    pub sections: Vec<Section<'a>>,
    /// The full table, or the dynamic one of a stripped file.
    pub symbols: Vec<Symbol<'a>>,
    pub relocations: Vec<Relocation<'a>>,
    pub metadata: Metadata,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Segment<'a> {
    pub address: u64,
    /// In memory, where zeros follow `data`.
    pub size: u64,
    pub align: u64,
    pub data: &'a [u8],
    pub writable: bool,
    pub executable: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Section<'a> {
    pub name: &'a str,
    /// 0 in a relocatable object.
    pub address: u64,
    pub size: u64,
    pub data: &'a [u8],
    pub executable: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    pub name: &'a str,
    /// An address, or in a relocatable object an offset in the section.
    pub value: u64,
    pub size: u64,
    pub kind: SymbolKind,
    pub place: Place,
    pub weak: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Object,
    /// Code after a header, as Mesa has its kernels.
    Kernel,
    /// The start of a section, for relocations. It has no name.
    Section,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Undefined,
    Absolute,
    Section(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation<'a> {
    /// The section that `offset` counts from. A dynamic relocation has none, and `offset` is an address.
    pub section: Option<usize>,
    pub offset: u64,
    pub kind: RelocationKind,
    pub symbol: Option<Symbol<'a>>,
    pub addend: i64,
}

macro_rules! relocation_kinds {
    ($($kind:ident $number:literal $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum RelocationKind { $($kind = $number,)* }

        impl RelocationKind {
            fn from_number(number: u32) -> Option<Self> {
                match number { $($number => Some(Self::$kind),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => concat!("R_AMDGPU_", $name),)* }
            }
        }
    };
}

relocation_kinds! {
    None 0 "NONE",
    Abs32Low 1 "ABS32_LO",
    Abs32High 2 "ABS32_HI",
    Abs64 3 "ABS64",
    Rel32 4 "REL32",
    Rel64 5 "REL64",
    Abs32 6 "ABS32",
    GotPcRel 7 "GOTPCREL",
    GotPcRel32Low 8 "GOTPCREL32_LO",
    GotPcRel32High 9 "GOTPCREL32_HI",
    Rel32Low 10 "REL32_LO",
    Rel32High 11 "REL32_HI",
    Relative64 13 "RELATIVE64",
    Rel16 14 "REL16",
}

impl<'a> CodeObject<'a> {
    pub fn is_elf(file: &[u8]) -> bool {
        file.starts_with(&elf::ELFMAG)
    }

    pub fn parse(file: &'a [u8]) -> Result<Self, Error> {
        let header = Header::parse(file).ok().filter(|header| header.e_machine(LE) == elf::EM_AMDGPU);
        let header = header.ok_or_else(|| Error("the file is not an AMD code object".to_owned()))?;
        let table = header.sections(LE, file)?;
        let mut symbols = table.symbols(LE, file, elf::SHT_SYMTAB)?;
        if symbols.is_empty() {
            symbols = table.symbols(LE, file, elf::SHT_DYNSYM)?;
        }
        let loaded = header.program_headers(LE, file)?.iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD);
        Ok(Self {
            linked: header.e_type(LE) == elf::ET_DYN,
            flags: header.e_flags(LE).0,
            os_abi: header.e_ident.os_abi.0,
            version: u32::from(header.e_ident.abi_version) + 2,
            segments: loaded.map(|header| segment(header, file)).collect::<Result<_, _>>()?,
            sections: table.iter().map(|header| section(&table, header, file)).collect::<Result<_, _>>()?,
            symbols: (1..symbols.len()).map(|index| symbol(&symbols, SymbolIndex(index))).collect::<Result<_, _>>()?,
            relocations: relocations(&table, file)?,
            metadata: metadata(&table, file)?,
        })
    }

    /// The `EF_AMDGPU_MACH` number of the processor.
    pub fn machine(&self) -> u8 {
        self.flags as u8
    }

    /// Whether the code is meant to run with XNACK, which replays memory instructions after a page fault.
    pub fn allows_xnack(&self) -> bool {
        // Of the field's values, "any" and "on" are the odd ones.
        self.flags >> 8 & 1 != 0
    }

    /// What the file holds for a symbol, up to the end of its section.
    pub fn bytes_from(&self, symbol: &Symbol) -> Option<&'a [u8]> {
        let Place::Section(index) = symbol.place else { return None };
        let section = self.sections.get(index)?;
        section.data.get(usize::try_from(symbol.value.checked_sub(section.address)?).ok()?..)
    }

    /// Each kernel's descriptor, with its symbol: the kernel's name and `.kd`.
    pub fn descriptors(&self) -> impl Iterator<Item = (&Symbol<'a>, Descriptor)> {
        let symbols = self.symbols.iter().filter(|symbol| symbol.name.ends_with(".kd"));
        symbols.filter_map(|symbol| Some((symbol, Descriptor::from_bytes(self.bytes_from(symbol)?.first_chunk()?))))
    }
}

fn name(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|_| Error::damaged("a name is not UTF-8"))
}

fn segment<'a>(header: &ProgramHeader64<LittleEndian>, file: &'a [u8]) -> Result<Segment<'a>, Error> {
    let (address, size, flags) = (header.p_vaddr(LE), header.p_memsz(LE), header.p_flags(LE).0);
    let data =
        header.data(LE, file).ok().filter(|data| data.len() as u64 <= size && address.checked_add(size).is_some());
    Ok(Segment {
        address,
        size,
        align: header.p_align(LE),
        data: data.ok_or_else(|| Error::damaged("a segment's size or offset is wrong"))?,
        writable: flags & elf::PF_W.0 != 0,
        executable: flags & elf::PF_X.0 != 0,
    })
}

fn section<'a>(
    table: &SectionTable<'a, Header>,
    header: &SectionHeader64<LittleEndian>,
    file: &'a [u8],
) -> Result<Section<'a>, Error> {
    Ok(Section {
        name: name(table.section_name(LE, header)?)?,
        address: header.sh_addr(LE),
        size: header.sh_size(LE),
        data: header.data(LE, file)?,
        executable: header.sh_flags(LE).0 & elf::SHF_EXECINSTR.0 != 0,
    })
}

fn symbol<'a>(table: &SymbolTable<'a, Header>, index: SymbolIndex) -> Result<Symbol<'a>, Error> {
    let entry = table.symbol(index)?;
    Ok(Symbol {
        name: name(table.symbol_name(LE, entry)?)?,
        value: entry.st_value(LE),
        size: entry.st_size(LE),
        kind: match entry.st_type() {
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_OBJECT => SymbolKind::Object,
            KERNEL_SYMBOL => SymbolKind::Kernel,
            elf::STT_SECTION => SymbolKind::Section,
            _ => SymbolKind::Other,
        },
        place: match table.symbol_section(LE, entry, index)? {
            Some(section) => Place::Section(section.0),
            None if entry.is_absolute(LE) => Place::Absolute,
            None => Place::Undefined,
        },
        weak: entry.is_weak(),
    })
}

fn relocations<'a>(table: &SectionTable<'a, Header>, file: &'a [u8]) -> Result<Vec<Relocation<'a>>, Error> {
    let mut relocations = Vec::new();
    for header in table.iter() {
        let Some((entries, link)) = header.rela(LE, file)? else { continue };
        // Sections that share their bytes could otherwise ask for any amount of memory.
        if (relocations.len() + entries.len()) * size_of::<elf::Rela64<LittleEndian>>() > file.len() {
            return Err(Error::damaged("its relocation sections overlap"));
        }
        let symbols = table.symbol_table_by_index(LE, file, link)?;
        for entry in entries {
            let (number, index) = (entry.r_type(LE, false).0, entry.r_sym(LE, false) as usize);
            relocations.push(Relocation {
                section: Some(header.sh_info(LE) as usize).filter(|&section| section != 0),
                offset: entry.r_offset.get(LE),
                kind: RelocationKind::from_number(number)
                    .ok_or_else(|| Error(format!("the relocation type {number} is unknown")))?,
                symbol: (index != 0).then(|| symbol(&symbols, SymbolIndex(index))).transpose()?,
                addend: entry.r_addend.get(LE),
            });
        }
    }
    Ok(relocations)
}

fn metadata(table: &SectionTable<Header>, file: &[u8]) -> Result<Metadata, Error> {
    let section = table.iter().find_map(|header| header.notes(LE, file).transpose()).transpose()?;
    let mut metadata = Metadata::default();
    for note in section.into_iter().flatten() {
        let note = note?;
        match (note.name(), note.n_type(LE).0) {
            METADATA_NOTE => metadata.add_note(note.desc())?,
            PAL_PAIRS_NOTE => metadata.pal_pairs.extend(pairs(note.desc())),
            _ => {}
        }
    }
    Ok(metadata)
}
