//! Metadata other than debug information: tuples, strings and constants, and their attachments.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::{ConstId, Loc, id};

id!(MetadataId, "!");

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Metadata {
    String(String),
    Constant(ConstId),
    /// Tuples may form cycles.
    Tuple {
        items: Vec<Option<MetadataId>>,
        distinct: bool,
    },
    /// A `DILocation` inside a tuple, as in `llvm.loop`.
    Location(Loc),
    /// Any other debug node. Its content is not kept.
    Debug,
}

/// The name of an attachment, such as `range`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MetadataKind(u32);

/// An interned list of attachments. `!dbg` is never among them, nor, on instructions, those that are [`crate::Flags`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attachments(u32);

impl Attachments {
    pub const NONE: Self = Self(0);
}

type AttachmentList = Box<[(MetadataKind, MetadataId)]>;

#[derive(Clone, Default)]
pub struct MetadataTable {
    pub nodes: PrimaryMap<MetadataId, Metadata>,
    /// Named metadata, such as `llvm.module.flags`.
    pub named: Vec<(String, Vec<MetadataId>)>,
    kinds: Vec<String>,
    kind_ids: FxHashMap<String, MetadataKind>,
    lists: Vec<AttachmentList>,
    list_ids: FxHashMap<AttachmentList, Attachments>,
}

impl MetadataTable {
    pub fn intern_kind(&mut self, name: &str) -> MetadataKind {
        if let Some(&known) = self.kind_ids.get(name) {
            return known;
        }
        let kind = MetadataKind(self.kinds.len() as u32);
        self.kinds.push(name.to_owned());
        self.kind_ids.insert(name.to_owned(), kind);
        kind
    }

    pub fn kind_name(&self, kind: MetadataKind) -> &str {
        &self.kinds[kind.0 as usize]
    }

    pub fn intern_attachments(&mut self, list: &[(MetadataKind, MetadataId)]) -> Attachments {
        if list.is_empty() {
            return Attachments::NONE;
        }
        if let Some(&known) = self.list_ids.get(list) {
            return known;
        }
        self.lists.push(list.into());
        let id = Attachments(self.lists.len() as u32);
        self.list_ids.insert(list.into(), id);
        id
    }

    #[inline]
    pub fn attachments(&self, id: Attachments) -> &[(MetadataKind, MetadataId)] {
        (id.0 as usize).checked_sub(1).map_or(&[], |index| &self.lists[index])
    }

    #[inline]
    pub fn attachment(&self, id: Attachments, name: &str) -> Option<MetadataId> {
        self.attachments(id).iter().find(|(kind, _)| self.kind_name(*kind) == name).map(|&(_, node)| node)
    }

    /// Empty when there is no named metadata of that name.
    pub fn named(&self, name: &str) -> &[MetadataId] {
        self.named.iter().find(|(known, _)| known == name).map_or(&[], |(_, nodes)| nodes)
    }

    /// Empty when the node is not a tuple.
    pub fn items(&self, id: MetadataId) -> &[Option<MetadataId>] {
        match &self.nodes[id] {
            Metadata::Tuple { items, .. } => items,
            _ => &[],
        }
    }

    pub fn string(&self, id: MetadataId) -> Option<&str> {
        match &self.nodes[id] {
            Metadata::String(text) => Some(text),
            _ => None,
        }
    }
}
