//! Metadata: attachments, named lists, and the numbered nodes that these reach.

use warpwave_ir::{Attachments, Flags, Metadata, MetadataId};

use crate::Printer;
use crate::debug::DebugNode;
use crate::spelling::{metadata_name, quoted};

const MODULE_FLAGS: &str = "llvm.module.flags";
const COMPILE_UNITS: &str = "llvm.dbg.cu";

/// The flags that LLVM writes as attachments, with their nodes.
const FLAG_ATTACHMENTS: [(Flags, &str, &str); 2] =
    [(Flags::INVARIANT, "invariant.load", "!{}"), (Flags::NONTEMPORAL, "nontemporal", "!{i32 1}")];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node<'a> {
    Tuple(MetadataId),
    /// A node that the module does not hold, as its text.
    Fixed(&'static str),
    /// The properties of a loop that is not to be unrolled, which must name themselves first.
    RolledLoop,
    Debug(DebugNode<'a>),
}

impl<'a> Printer<'a> {
    pub fn node(&mut self, node: Node<'a>) {
        let number = self.nodes.number(node);
        put!(self, "!{number}");
    }

    /// A tuple's item or a call's argument.
    pub fn metadata(&mut self, id: MetadataId) {
        match &self.module.metadata.nodes[id] {
            Metadata::String(text) => put!(self, "!{}", quoted(text)),
            Metadata::Constant(constant) => self.typed_constant(*constant),
            _ => self.node(Node::Tuple(id)),
        }
    }

    fn is_tuple(&self, id: MetadataId) -> bool {
        matches!(self.module.metadata.nodes[id], Metadata::Tuple { .. })
    }

    /// Prints `separator` before each attachment.
    pub fn attachments(&mut self, attachments: Attachments, separator: &str) {
        let table = &self.module.metadata;
        let mut list: Vec<_> = table.attachments(attachments).iter().filter(|entry| self.is_tuple(entry.1)).collect();
        list.sort_by_key(|entry| table.kind_name(entry.0));
        for &(kind, id) in list {
            put!(self, "{separator}!{} ", metadata_name(table.kind_name(kind)));
            self.node(Node::Tuple(id));
        }
    }

    pub fn flag_attachments(&mut self, flags: Flags) {
        for (_, name, text) in FLAG_ATTACHMENTS.into_iter().filter(|entry| flags.contains(entry.0)) {
            put!(self, ", !{name} ");
            self.node(Node::Fixed(text));
        }
        if flags.contains(Flags::NO_UNROLL) {
            self.text(", !llvm.loop ");
            self.node(Node::RolledLoop);
        }
    }

    pub fn named_metadata(&mut self) {
        let module = self.module;
        let mut version = self.debug.missing_version_flag(module);
        if let Some(unit) = self.debug.unit() {
            self.named_list(COMPILE_UNITS, [unit]);
        }
        for (name, ids) in module.metadata.named.iter().filter(|(name, _)| name != COMPILE_UNITS) {
            let mut nodes: Vec<_> = ids.iter().copied().filter(|&id| self.is_tuple(id)).map(Node::Tuple).collect();
            nodes.extend(version.take_if(|_| name == MODULE_FLAGS));
            self.named_list(name, nodes);
        }
        if version.is_some() {
            self.named_list(MODULE_FLAGS, version);
        }
    }

    fn named_list(&mut self, name: &str, nodes: impl IntoIterator<Item = Node<'a>>) {
        put!(self, "!{} = !{{", metadata_name(name));
        self.list(nodes, Self::node);
        self.text("}\n");
    }

    /// Printing a node may number further ones, which then follow.
    pub fn node_definitions(&mut self) {
        let mut number = 0;
        while let Some(&node) = self.nodes.items().get(number) {
            put!(self, "!{number} = ");
            match node {
                Node::Tuple(id) => self.tuple(id),
                Node::Fixed(text) => self.text(text),
                Node::RolledLoop => {
                    put!(self, "distinct !{{!{number}, ");
                    self.node(Node::Fixed("!{!\"llvm.loop.unroll.disable\"}"));
                    self.text("}");
                }
                Node::Debug(node) => self.debug_node(node),
            }
            self.text("\n");
            number += 1;
        }
    }

    fn tuple(&mut self, id: MetadataId) {
        let table = &self.module.metadata;
        self.text_if(matches!(table.nodes[id], Metadata::Tuple { distinct: true, .. }), "distinct ");
        self.text("!{");
        let is_kept = |item: &&Option<MetadataId>| match item.map(|item| &table.nodes[item]) {
            Some(Metadata::Location(loc)) => self.debug.location_in_tuple(id, *loc).is_some(),
            _ => true,
        };
        let items: Vec<_> = table.items(id).iter().filter(is_kept).collect();
        self.list(items, |this, item| match item.map(|item| (item, &table.nodes[item])) {
            None | Some((_, Metadata::Debug)) => this.text("null"),
            Some((_, Metadata::Location(loc))) => {
                this.debug.location_in_tuple(id, *loc).into_iter().for_each(|node| this.node(node));
            }
            Some((item, _)) => this.metadata(item),
        });
        self.text("}");
    }
}
