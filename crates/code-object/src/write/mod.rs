//! The description of a code object, and the two ELF files that are made from it. The same description always gives
//! the same bytes.

mod file;
mod linked;
mod relocatable;

use rmpv::Value;

use crate::elf::METADATA_NOTE;
use crate::{RelocationKind, SymbolKind};

pub use linked::LinkError;

/// Sections and symbols are named by their indices here.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub os_abi: u8,
    pub abi_version: u8,
    pub flags: u32,
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
}

/// In the order in which a linked file has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Note,
    ReadOnly,
    Code,
    Writable,
    /// Writable, and takes no room in the file.
    Zeros,
    /// Only in the file.
    Unloaded,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub content: Content,
    pub align: u64,
    /// Empty for [`Content::Zeros`].
    pub data: Vec<u8>,
    /// How many bytes of [`Content::Zeros`] there are.
    pub zeros: u64,
    /// In the order of their offsets. The data is zero in their places.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub kind: RelocationKind,
    pub symbol: usize,
    pub addend: i64,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Vec<u8>,
    /// `None` if it is undefined.
    pub section: Option<usize>,
    pub offset: u64,
    pub size: u64,
    pub kind: SymbolKind,
    pub binding: Binding,
    pub visibility: Visibility,
}

/// With ELF's numbers, like [`Visibility`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local = 0,
    Global = 1,
    Weak = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Default = 0,
    Hidden = 2,
    Protected = 3,
}

impl Object {
    /// A relocatable file has two sections for each of these, and counts them in 16 bits.
    pub const MAX_SECTIONS: usize = 32_000;

    /// Adds the note that tells the runtime about the kernels.
    pub fn add_metadata(&mut self, document: &Value) {
        let mut description = Vec::new();
        // Writing to memory cannot fail.
        _ = rmpv::encode::write_value(&mut description, document);
        self.add_note(METADATA_NOTE, &description);
    }

    /// Notes that are added one after another share a section.
    pub fn add_note(&mut self, (owner, kind): (&[u8], u32), description: &[u8]) {
        let last = self.sections.pop_if(|last| last.content == Content::Note);
        let mut note = last.unwrap_or_else(|| Section::new(".note", Content::Note));
        note.data.extend([owner.len() as u32 + 1, description.len() as u32, kind].map(u32::to_le_bytes).as_flattened());
        for part in [&[owner, b"\0"].concat(), description] {
            note.data.extend(part);
            note.pad(4);
        }
        self.sections.push(note);
    }
}

impl Section {
    pub fn new(name: &str, content: Content) -> Self {
        Self { name: name.to_owned(), content, align: 1, data: Vec::new(), zeros: 0, relocations: Vec::new() }
    }

    pub fn size(&self) -> u64 {
        self.data.len() as u64 + self.zeros
    }

    pub fn grow_to(&mut self, size: u64) {
        if self.content == Content::Zeros { self.zeros = size } else { self.data.resize(size as usize, 0) }
    }

    /// Adds zeros until the end is aligned, and gives that offset.
    pub fn pad(&mut self, align: u64) -> u64 {
        self.align = self.align.max(align);
        self.grow_to(self.size().next_multiple_of(align));
        self.size()
    }
}

impl Symbol {
    pub fn undefined(name: Vec<u8>) -> Self {
        let (kind, binding, visibility) = (SymbolKind::Other, Binding::Global, Visibility::Default);
        Self { name, section: None, offset: 0, size: 0, kind, binding, visibility }
    }

    pub fn start_of(section: usize) -> Self {
        let (kind, binding) = (SymbolKind::Section, Binding::Local);
        Self { section: Some(section), kind, binding, ..Self::undefined(Vec::new()) }
    }

    /// Whether the loader may give the name another object's definition.
    pub fn is_preemptible(&self) -> bool {
        self.binding != Binding::Local && self.visibility == Visibility::Default
    }

    fn is_exported(&self) -> bool {
        self.binding != Binding::Local && self.visibility != Visibility::Hidden
    }
}
