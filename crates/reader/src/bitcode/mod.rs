//! Reads bitcode from LLVM 7 to 24, and from the writers of libNVVM and Zig.
//!
//! One sweep over the module's block reads its tables and symbols, and steps over the function bodies. Those are then
//! decoded straight into the IR: all of them, or only those that the wanted symbols reach. Names of values, use lists
//! and summaries are never decoded.
//!
//! Every id that enters the module is in range, whatever the input. Types and dominance are left to the verifier.

mod attributes;
mod body;
mod calls;
mod constants;
mod debug;
mod instructions;
mod metadata;
mod operations;
mod producer;
mod reach;
mod record;
mod stream;
mod symbols;
mod types;

use std::cell::Cell;

use warpwave_ir::{DataLayout, Error, Module, Result, SyncScope, bail};

use self::producer::Producer;
use self::record::{Record, damaged, text};
use self::stream::{Bits, Block, BlockInfo, Entry};
use crate::ReadOptions;
use crate::upgrade::Seen;

pub const MAGIC: &[u8] = b"BC\xC0\xDE";
pub const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

mod block_id {
    pub const BLOCK_INFO: u64 = 0;
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const IDENTIFICATION: u64 = 13;
    pub const NAMES: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const BUNDLE_TAGS: u64 = 21;
    pub const METADATA_KINDS: u64 = 22;
    pub const STRINGS: u64 = 23;
    pub const SYNC_SCOPES: u64 = 26;
}

// The records of the module's block.
const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const DATA_LAYOUT: u64 = 3;
const ASM: u64 = 4;
const SECTION: u64 = 5;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const OLD_ALIAS: u64 = 9;
const COMDAT: u64 = 12;
const ALIAS: u64 = 14;
const IFUNC: u64 = 15;
const SOURCE_FILENAME: u64 = 16;
const LAST_KNOWN_RECORD: u64 = 20;

/// How much the input may have us copy: this much, and more for each of its bytes.
const BASE_BUDGET: usize = 64 << 20;
const BUDGET_PER_BYTE: usize = 128;

#[derive(Default)]
struct Reader<'a> {
    module: Module,
    seen: Seen,
    producer: Producer,
    block_info: BlockInfo,
    types: types::TypeTable,
    attributes: attributes::AttributeTable,
    symbols: symbols::SymbolTables<'a>,
    constants: constants::ConstantTable,
    metadata: metadata::NodeTable<'a>,
    sync_scopes: Vec<SyncScope>,
    bundle_tags: Vec<String>,
    /// The input's own, whatever the options make of them.
    triple: String,
    data_layout: String,
    stack_space: u32,
    bodies: Vec<Block<'a>>,
    body_buffers: body::BodyBuffers,
    budget: Cell<usize>,
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions, wanted: Option<&[&str]>) -> Result<(Module, Seen)> {
    let mut reader = Reader {
        sync_scopes: vec![SyncScope::SINGLE_THREAD, SyncScope::SYSTEM],
        budget: bytes.len().saturating_mul(BUDGET_PER_BYTE).saturating_add(BASE_BUDGET).into(),
        ..Reader::default()
    };
    let module = reader.read_outer_blocks(unwrap(bytes)?)?;
    reader.read_module(module)?;
    reader.complete_symbols()?;
    options.apply(&mut reader.module, &reader.triple, &reader.data_layout)?;
    reader.read_bodies(wanted)?;
    Ok((reader.module, reader.seen))
}

/// The bitstream after its magic number, out of its wrapper if it has one.
fn unwrap(mut bytes: &[u8]) -> Result<&[u8]> {
    if let [magic, _version, offset, size, ..] = bytes.as_chunks().0
        && magic == WRAPPER_MAGIC
    {
        let [offset, size] = [offset, size].map(|&word| u32::from_le_bytes(word) as usize);
        let inner = bytes.get(offset..).and_then(|rest| rest.get(..size));
        bytes = inner.ok_or_else(|| damaged("it is shorter than its wrapper says"))?;
    }
    bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("its wrapper holds no bitcode"))
}

impl<'a> Reader<'a> {
    fn unknown_record(&self, kind: &str, code: u64) -> Error {
        self.producer.unknown_record(kind, code)
    }

    /// Accounts for bytes that a record asks for without holding them, so that no small input takes much memory.
    fn spend(&self, bytes: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(bytes);
        self.budget.set(left.ok_or_else(|| damaged("it describes far more than its size allows"))?);
        Ok(())
    }

    /// Finds the module's block, and reads the two around it.
    fn read_outer_blocks(&mut self, bytes: &'a [u8]) -> Result<Block<'a>> {
        let (mut bits, mut module, mut record) = (Bits::new(bytes), None, Record::default());
        while let Some(block) = bits.outer_block()? {
            match block.id {
                block_id::IDENTIFICATION => self.producer = Producer::read(block.enter(&self.block_info))?,
                block_id::MODULE if module.is_some() => bail!("bitcode with several modules is not supported"),
                block_id::MODULE => module = Some(block),
                block_id::STRINGS if block.enter(&self.block_info).next_record(&mut record)? => {
                    self.symbols.strings = Some(record.blob);
                }
                _ => {}
            }
        }
        module.ok_or_else(|| damaged("it holds no module"))
    }

    /// A block whose every record is a string.
    fn read_names(&self, block: Block<'a>) -> Result<Vec<String>> {
        let (mut cursor, mut record, mut names) = (block.enter(&self.block_info), Record::default(), Vec::new());
        while cursor.next_record(&mut record)? {
            names.push(text(&record.fields));
        }
        Ok(names)
    }

    fn read_module(&mut self, block: Block<'a>) -> Result<()> {
        let (mut cursor, mut record) = (block.enter(&self.block_info), Record::default());
        loop {
            match cursor.next(&mut record)? {
                Entry::Record => self.read_module_record(&record)?,
                Entry::Block(inner) => self.read_inner_block(inner, &mut record)?,
                Entry::End => return Ok(()),
            }
        }
    }

    fn read_module_record(&mut self, record: &Record) -> Result<()> {
        let mut fields = record.reader();
        match record.code {
            VERSION => match fields.next()? {
                1 => self.symbols.strings = None,
                2 if self.symbols.strings.is_some() => {}
                2 => return Err(damaged("it has no string table")),
                version => bail!("version {version} of the bitcode format is not supported"),
            },
            TRIPLE => self.triple = text(fields.0),
            DATA_LAYOUT => {
                self.data_layout = text(fields.0);
                self.stack_space = DataLayout::parse(&self.data_layout).map_or(0, |layout| layout.stack_space);
            }
            SOURCE_FILENAME => self.module.source_filename = text(fields.0),
            ASM => self.module.asm.extend(text(fields.0).lines().flat_map(|line| [line, "\n"])),
            SECTION => self.symbols.sections.push(text(fields.0)),
            COMDAT => self.read_comdat(fields)?,
            VARIABLE => self.read_symbol(fields, Self::variable)?,
            FUNCTION => self.read_symbol(fields, Self::function)?,
            ALIAS => self.read_symbol(fields, Self::alias)?,
            // The first version of the format gave this number to a count that we do not need.
            IFUNC if self.symbols.strings.is_some() => bail!("`ifunc` is not supported"),
            code if code == OLD_ALIAS || code > LAST_KNOWN_RECORD => return Err(self.unknown_record("module", code)),
            _ => {}
        }
        Ok(())
    }

    fn read_inner_block(&mut self, block: Block<'a>, record: &mut Record<'a>) -> Result<()> {
        match block.id {
            block_id::BLOCK_INFO => self.block_info = BlockInfo::read(block)?,
            block_id::TYPES => self.read_types(block)?,
            block_id::ATTRIBUTE_GROUPS | block_id::ATTRIBUTE_LISTS => self.read_attributes(block)?,
            block_id::CONSTANTS => self.read_constants(block, record)?,
            block_id::METADATA | block_id::METADATA_KINDS => self.read_metadata(block, record)?,
            block_id::BUNDLE_TAGS => self.bundle_tags = self.read_names(block)?,
            block_id::SYNC_SCOPES => {
                let names = self.read_names(block)?;
                let scopes: Option<_> = names.iter().map(|name| self.module.intern_sync_scope(name)).collect();
                self.sync_scopes = scopes.ok_or_else(|| Error::new("there are too many sync scopes"))?;
            }
            block_id::FUNCTION => self.bodies.push(block),
            block_id::NAMES if self.symbols.strings.is_none() => self.read_symbol_names(block)?,
            _ => {}
        }
        Ok(())
    }

    fn read_bodies(&mut self, wanted: Option<&[&str]>) -> Result<()> {
        if self.bodies.len() != self.symbols.defined.len() {
            return Err(damaged("the number of function bodies is not that of the defined functions"));
        }
        let bodies: Vec<_> = self.symbols.defined.drain(..).zip(self.bodies.drain(..)).collect();
        match wanted {
            Some(wanted) => self.read_reached_bodies(&bodies, wanted),
            None => bodies.into_iter().try_for_each(|(id, block)| self.read_body(id, block)),
        }
    }
}
