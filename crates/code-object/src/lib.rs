//! AMD code objects, linked and relocatable: the ELF file, its kernel descriptors and its metadata. Internal to
//! warpwave: no stable interface.

mod descriptor;
mod directives;
mod elf;
mod metadata;
mod settings;
pub mod write;
mod yaml;

use std::fmt;

pub use descriptor::{Descriptor, Field};
pub use directives::{Name, Registers};
pub use elf::{CodeObject, Place, Relocation, RelocationKind, Section, Segment, Symbol, SymbolKind};
pub use metadata::{Argument, KernelMetadata, Metadata, read_document};
pub use rmpv::Value;
pub use settings::{CONFIGURATION_SECTION, KERNEL_HEADER_BYTES, PAL_PAIRS_NOTE};
pub use yaml::write_metadata;

/// Why a file cannot be read, in lower case and without a final full stop.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    fn damaged(what: impl fmt::Display) -> Self {
        Self(format!("the code object is damaged: {what}"))
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::damaged(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
