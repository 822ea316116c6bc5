//! Metadata and its attachments. A node is parsed only if something refers to it. Tuples wait in a queue until the
//! rest of the module is read, so neither their cycles nor their depth matter.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpwave_ir::{Flags, Global, Inst, Metadata, MetadataId, MetadataKind, Result, name};

use super::Parser;
use super::debug::Meaning;
use super::lexer::{Token, unescape};
use super::names::Table;
use crate::normal;

/// An index into [`State::nodes`].
pub(super) type NodeId = usize;

pub(super) struct Node {
    /// Of the `!` that opens the node, after any `distinct`.
    pub position: usize,
    distinct: bool,
    id: Option<MetadataId>,
    pub meaning: Meaning,
}

#[derive(Default)]
pub(super) struct State<'a> {
    pub names: Table<'a, NodeId>,
    pub nodes: Vec<Node>,
    unfilled_tuples: Vec<(MetadataId, NodeId)>,
    /// Where each name is in the module's list.
    named: FxHashMap<String, usize>,
}

type AttachmentList = SmallVec<[(MetadataKind, MetadataId); 4]>;

impl<'a> Parser<'a> {
    /// Passes a node that is written out here, and notes where it is.
    pub(super) fn inline_node(&mut self) -> Result<NodeId> {
        let (distinct, position) = (self.lex.eat_word("distinct"), self.lex.start);
        if self.lex.token == Token::Metadata {
            if self.lex.eat_usual(|text| text.location()).is_none() {
                self.lex.advance();
                self.lex.skip_group(b'(')?;
            }
        } else if self.lex.eat(b'!') {
            self.lex.skip_group(b'{')?;
        } else {
            return Err(self.lex.expected("a metadata node"));
        }
        self.metadata.nodes.push(Node { position, distinct, id: None, meaning: Meaning::Unknown });
        Ok(self.metadata.nodes.len() - 1)
    }

    /// A node's number, or the node itself.
    #[inline]
    pub(super) fn node(&mut self) -> Result<NodeId> {
        if self.lex.token != Token::Metadata || !self.lex.bytes()[self.lex.start + 1].is_ascii_digit() {
            return self.inline_node();
        }
        let (position, name) = (self.lex.start, self.lex.name());
        self.metadata.names.get(&name).ok_or_else(|| self.lex.error_about(position, "is not defined"))
    }

    pub(super) fn node_starts_with(&self, node: NodeId, start: &str) -> bool {
        self.lex.bytes()[self.metadata.nodes[node].position..].starts_with(start.as_bytes())
    }

    fn is_tuple(&self, node: NodeId) -> bool {
        !self.lex.bytes()[self.metadata.nodes[node].position + 1].is_ascii_alphabetic()
    }

    fn metadata_id(&mut self, node: NodeId) -> Result<MetadataId> {
        if let Some(id) = self.metadata.nodes[node].id {
            return Ok(id);
        }
        let is_location = self.node_starts_with(node, "!DILocation(");
        let content = if is_location { Metadata::Location(self.location(node)?) } else { Metadata::Debug };
        let id = self.module.metadata.nodes.push(content);
        if self.is_tuple(node) {
            self.metadata.unfilled_tuples.push((id, node));
        }
        self.metadata.nodes[node].id = Some(id);
        Ok(id)
    }

    /// A node, a string or a constant.
    pub(super) fn metadata_operand(&mut self) -> Result<MetadataId> {
        let content = if self.lex.is(b'!') && self.lex.peek().token == Token::String {
            self.lex.advance();
            Metadata::String(self.lex.string()?)
        } else if self.lex.is(b'!') || self.lex.token == Token::Metadata || self.lex.word() == "distinct" {
            let node = self.node()?;
            return self.metadata_id(node);
        } else {
            Metadata::Constant(self.typed_constant()?)
        };
        Ok(self.module.metadata.nodes.push(content))
    }

    pub(super) fn fill_tuples(&mut self) -> Result<()> {
        while let Some((id, node)) = self.metadata.unfilled_tuples.pop() {
            let Node { position, distinct, .. } = self.metadata.nodes[node];
            self.lex.seek(position + 1);
            let mut items = Vec::new();
            self.list(*b"{}", |parser| {
                items.push(if parser.lex.eat_word("null") { None } else { Some(parser.metadata_operand()?) });
                Ok(())
            })?;
            self.module.metadata.nodes[id] = Metadata::Tuple { items, distinct };
        }
        Ok(())
    }

    /// `!name = !{!0, !1}`. A name that comes again gets more nodes.
    pub(super) fn named_metadata(&mut self) -> Result<()> {
        let name = name::from_bytes(&unescape(self.metadata_name()?.as_bytes()));
        if name == "llvm.dbg.cu" {
            return Ok(());
        }
        self.lex.expect(b'=')?;
        self.lex.expect(b'!')?;
        let named = &mut self.module.metadata.named;
        let index = *self.metadata.named.entry(name).or_insert_with_key(|name| {
            named.push((name.clone(), Vec::new()));
            named.len() - 1
        });
        self.list(*b"{}", |parser| {
            let id = parser.node().and_then(|node| parser.metadata_id(node))?;
            parser.module.metadata.named[index].1.push(id);
            Ok(())
        })
    }

    #[inline]
    fn metadata_name(&mut self) -> Result<&'a str> {
        if self.lex.token != Token::Metadata {
            return Err(self.lex.expected("a metadata attachment"));
        }
        let name = &self.lex.spelling()[1..];
        self.lex.advance();
        Ok(name)
    }

    #[inline]
    pub(super) fn instruction_attachments(&mut self, inst: &mut Inst) -> Result<()> {
        let mut list = AttachmentList::new();
        while self.lex.eat(b',') {
            match (self.metadata_name()?, self.node()?) {
                ("dbg", node) => inst.site.loc = self.location(node)?,
                ("invariant.load", _) => inst.flags |= Flags::INVARIANT,
                ("nontemporal", _) => inst.flags |= Flags::NONTEMPORAL,
                (kind, node) => self.attach(&mut list, kind, node)?,
            }
        }
        inst.metadata = self.module.metadata.intern_attachments(&list);
        Ok(())
    }

    pub(super) fn global_attachments(&mut self, global: &mut Global) -> Result<()> {
        let mut list = AttachmentList::from_slice(self.module.metadata.attachments(global.metadata));
        while self.lex.token == Token::Metadata {
            match (self.metadata_name()?, self.node()?, global.function_mut()) {
                ("dbg", node, Some(info)) => info.scope = self.scope(node)?,
                ("dbg", ..) => {}
                (kind, node, _) => self.attach(&mut list, kind, node)?,
            }
        }
        global.metadata = self.module.metadata.intern_attachments(&list);
        Ok(())
    }

    /// Debug nodes are not kept, so neither are their attachments.
    fn attach(&mut self, list: &mut AttachmentList, kind: &str, node: NodeId) -> Result<()> {
        if self.is_tuple(node) {
            let kind = if kind.contains('\\') { &name::from_bytes(&unescape(kind.as_bytes())) } else { kind };
            list.push((self.module.metadata.intern_kind(normal::metadata_kind(kind)), self.metadata_id(node)?));
        }
        Ok(())
    }
}
