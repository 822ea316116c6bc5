//! Metadata blocks and attachments.
//!
//! Records become small [`Node`]s, and a node enters the module only when an attachment, a name or an argument reaches
//! it. That settles forward references and cycles, and leaves out all that only debug information uses.

use std::borrow::Cow;
use std::ops::Range;

use warpwave_ir::{Flags, GlobalId, Inst, Metadata, MetadataId, MetadataKind, Result, name};

use super::Reader;
use super::debug::DebugNode;
use super::record::{Fields, Record, damaged, lookup, text};
use super::stream::{Bits, Block};
use crate::normal;

const OLD_STRING: u64 = 1;
const VALUE: u64 = 2;
const TUPLE: u64 = 3;
const NAME: u64 = 4;
const DISTINCT_TUPLE: u64 = 5;
const KIND: u64 = 6;
const NAMED_TUPLE: u64 = 10;
const STRINGS: u64 = 35;
const GLOBAL_ATTACHMENT: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;

pub enum Node<'a> {
    String(Cow<'a, [u8]>),
    Value(u64),
    /// Its items are in the pool, counted from 1.
    Tuple {
        items: Range<usize>,
        distinct: bool,
    },
    Debug(DebugNode),
}

#[derive(Clone, Copy)]
enum Kind {
    Debug,
    /// On an instruction it becomes these flags, if there are any.
    Other(MetadataKind, Flags),
}

#[derive(Default)]
pub struct NodeTable<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Each node's place in the module, once it has one.
    places: Vec<Option<MetadataId>>,
    item_pool: Vec<u64>,
    kinds: Vec<Option<Kind>>,
    /// Nodes that have a place but no content yet.
    unfilled: Vec<(usize, MetadataId)>,
    attachments: Vec<(MetadataKind, MetadataId)>,
}

impl NodeTable<'_> {
    /// Forgets the nodes of a function.
    pub fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
        self.places.truncate(len);
    }

    #[inline]
    fn kind(&self, id: u64) -> Result<Kind> {
        lookup(&self.kinds, id, "kind of metadata")?.ok_or_else(|| damaged("a kind of metadata is not defined"))
    }
}

impl<'a> Reader<'a> {
    pub(super) fn read_metadata(&mut self, block: Block<'a>, record: &mut Record<'a>) -> Result<()> {
        let mut cursor = block.enter(&self.block_info);
        // These two may name nodes that come later.
        let (mut named, mut attached) = (Vec::new(), Vec::new());
        let mut name = String::new();
        while cursor.next_record(record)? {
            match record.code {
                KIND => self.read_kind(record.reader())?,
                STRINGS => self.read_strings(record)?,
                NAME => name = text(&record.fields),
                NAMED_TUPLE => named.push((std::mem::take(&mut name), record.fields.clone())),
                GLOBAL_ATTACHMENT => attached.push(record.fields.clone()),
                INDEX | INDEX_OFFSET => {}
                _ => self.read_node(record)?,
            }
        }
        self.metadata.places.resize(self.metadata.nodes.len(), None);
        for (name, ids) in named {
            let nodes = ids.into_iter().map(|id| self.metadata_node(id)).collect::<Result<_>>()?;
            self.module.metadata.named.push((name, nodes));
        }
        for fields in attached {
            let mut fields = Fields(&fields);
            self.attach_to_global(self.constants.global(fields.next()?)?, fields.0)?;
        }
        Ok(())
    }

    fn read_kind(&mut self, mut fields: Fields) -> Result<()> {
        let (id, name) = (fields.index()?, text(fields.0));
        if let Some(gap) = id.checked_sub(self.metadata.kinds.len()) {
            self.spend(gap.saturating_mul(size_of::<Kind>()))?;
            self.metadata.kinds.resize(id + 1, None);
        }
        let mut other = |flags| Kind::Other(self.module.metadata.intern_kind(normal::metadata_kind(&name)), flags);
        let kind = match name.as_str() {
            "dbg" => Kind::Debug,
            "invariant.load" => other(Flags::INVARIANT),
            "nontemporal" => other(Flags::NONTEMPORAL),
            _ => other(Flags::empty()),
        };
        self.metadata.kinds[id] = Some(kind);
        Ok(())
    }

    /// The blob holds the lengths of the strings, then their bytes.
    fn read_strings(&mut self, record: &Record<'a>) -> Result<()> {
        let too_short = || damaged("the metadata strings are cut short");
        let mut fields = record.reader();
        let (count, offset) = (fields.next()?, fields.index()?);
        let (lengths, mut bytes) = record.blob.split_at_checked(offset).ok_or_else(too_short)?;
        let mut lengths = Bits::new(lengths);
        for _ in 0..count {
            let string = bytes.split_off(..lengths.variable(6) as usize).filter(|_| !lengths.is_overrun());
            self.metadata.nodes.push(Node::String(string.ok_or_else(too_short)?.into()));
        }
        Ok(())
    }

    fn read_node(&mut self, record: &Record) -> Result<()> {
        let mut fields = record.reader();
        let node = match record.code {
            OLD_STRING => Node::String(fields.0.iter().map(|&field| field as u8).collect()),
            VALUE => Node::Value(fields.array::<2>()?[1]),
            TUPLE | DISTINCT_TUPLE => {
                self.spend(size_of_val(fields.0))?;
                let pool = &mut self.metadata.item_pool;
                pool.extend_from_slice(fields.0);
                Node::Tuple { items: pool.len() - fields.0.len()..pool.len(), distinct: record.code == DISTINCT_TUPLE }
            }
            code => Node::Debug(DebugNode::read(code, fields)?),
        };
        self.metadata.nodes.push(node);
        Ok(())
    }

    /// Puts a node in the module with all that it reaches, unless it is there already.
    #[inline]
    pub(super) fn metadata_node(&mut self, id: u64) -> Result<MetadataId> {
        let place = self.place(id)?;
        while let Some((index, place)) = self.metadata.unfilled.pop() {
            self.module.metadata.nodes[place] = self.content(index)?;
        }
        Ok(place)
    }

    #[inline]
    fn place(&mut self, id: u64) -> Result<MetadataId> {
        if let Some(known) = *lookup(&self.metadata.places, id, "metadata node")? {
            return Ok(known);
        }
        let place = self.module.metadata.nodes.push(Metadata::Debug);
        self.metadata.places[id as usize] = Some(place);
        self.metadata.unfilled.push((id as usize, place));
        Ok(place)
    }

    fn content(&mut self, index: usize) -> Result<Metadata> {
        Ok(match self.metadata.nodes[index] {
            Node::String(ref bytes) => Metadata::String(name::from_bytes(bytes)),
            Node::Value(id) => Metadata::Constant(self.constants.in_module(id, &mut self.module)?),
            Node::Tuple { items: ref positions, distinct } => {
                let (positions, mut items) = (positions.clone(), Vec::with_capacity(positions.len()));
                for position in positions {
                    items.push(self.metadata.item_pool[position].checked_sub(1).map(|id| self.place(id)).transpose()?);
                }
                Metadata::Tuple { items, distinct }
            }
            Node::Debug(DebugNode::Location(_) | DebugNode::Located(_)) => {
                Metadata::Location(self.location_node(index as u32 + 1)?)
            }
            Node::Debug(_) => Metadata::Debug,
        })
    }

    pub(super) fn attach_to_global(&mut self, id: GlobalId, pairs: &[u64]) -> Result<()> {
        let mut list = self.module.metadata.attachments(self.module[id].metadata).to_vec();
        self.spend(size_of_val(&*list))?;
        for &[kind, node] in pairs.as_chunks().0 {
            if let Kind::Other(kind, _) = self.metadata.kind(kind)? {
                list.push((kind, self.metadata_node(node)?));
            } else if let (scope, Some(info)) =
                (self.scope((node as u32).wrapping_add(1))?, self.module.globals[id].function_mut())
            {
                info.scope = scope;
            }
        }
        self.module.globals[id].metadata = self.module.metadata.intern_attachments(&list);
        Ok(())
    }

    pub(super) fn attach_to_instruction(&mut self, inst: &mut Inst, pairs: &[u64]) -> Result<()> {
        self.metadata.attachments.clear();
        for &[kind, node] in pairs.as_chunks().0 {
            match self.metadata.kind(kind)? {
                Kind::Other(kind, flags) if flags.is_empty() => {
                    let node = self.metadata_node(node)?;
                    self.metadata.attachments.push((kind, node));
                }
                Kind::Other(_, flags) => inst.flags |= flags,
                Kind::Debug => {}
            }
        }
        inst.metadata = self.module.metadata.intern_attachments(&self.metadata.attachments);
        Ok(())
    }
}
