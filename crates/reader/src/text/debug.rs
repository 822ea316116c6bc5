//! Reduces locations, subprograms, lexical blocks and files to the module's source map.
//!
//! A location or scope that makes no sense is left out, as LLVM leaves out invalid debug information. So are
//! those of a compile unit that asks for no debug information: code inlined from one stands at its call.

use smallvec::SmallVec;
use warpwave_ir::{Loc, Location, Result, Scope, ScopeId};

use super::Parser;
use super::lexer::Token;
use super::metadata::NodeId;
use super::names::Name;
use super::usual::Usual;
use crate::normal;

/// What a debug node has been found to stand for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Unknown,
    /// Also while a node is being resolved, which ends any cycle.
    Nothing,
    Location(Loc),
    /// A compile unit that asks for line tables at least.
    Unit,
    /// With the node of its file.
    Scope(ScopeId, Option<NodeId>),
}

/// The fields of any debug node that line tables need. Strings are left where they are, as positions.
#[derive(Clone, Copy, Default)]
struct Fields {
    line: u32,
    column: u32,
    scope: Option<NodeId>,
    inlined_at: Option<NodeId>,
    file: Option<NodeId>,
    unit: Option<NodeId>,
    is_no_debug: bool,
    name: Option<usize>,
    linkage_name: Option<usize>,
    directory: Option<usize>,
}

impl Parser<'_> {
    #[inline]
    pub(super) fn location(&mut self, node: NodeId) -> Result<Loc> {
        if let Meaning::Unknown = self.metadata.nodes[node].meaning {
            self.resolve_location(node)?;
        }
        Ok(self.known_location(Some(node)))
    }

    #[inline]
    fn known_location(&self, node: Option<NodeId>) -> Loc {
        if let Some(Meaning::Location(loc)) = node.map(|node| self.metadata.nodes[node].meaning) {
            loc
        } else {
            Loc::NONE
        }
    }

    fn resolve_location(&mut self, node: NodeId) -> Result<()> {
        for (node, fields) in self.unresolved_chain(node, "!DILocation", |fields| fields.inlined_at)?.into_iter().rev()
        {
            let Fields { line, column, .. } = fields;
            let inlined_at = self.known_location(fields.inlined_at);
            let loc = match fields.scope.map_or(Ok(None), |scope| self.scope(scope))? {
                Some(scope) => self.module.source.add(Location { line, column, scope, inlined_at }),
                None => inlined_at,
            };
            self.metadata.nodes[node].meaning = Meaning::Location(loc);
        }
        Ok(())
    }

    pub(super) fn scope(&mut self, node: NodeId) -> Result<Option<ScopeId>> {
        if let Meaning::Unknown = self.metadata.nodes[node].meaning {
            let blocks = self.unresolved_chain(node, "!DILexicalBlock", |fields| fields.scope)?;
            if let Some(outermost) = blocks.last().map_or(Some(node), |(_, fields)| fields.scope) {
                self.resolve_subprogram(outermost)?;
            }
            for (node, fields) in blocks.into_iter().rev() {
                self.metadata.nodes[node].meaning = self.lexical_block(fields)?;
            }
        }
        Ok(if let Meaning::Scope(scope, _) = self.metadata.nodes[node].meaning { Some(scope) } else { None })
    }

    fn resolve_subprogram(&mut self, node: NodeId) -> Result<()> {
        if let Some((node, fields)) = self.unresolved_chain(node, "!DISubprogram", |_| None)?.pop()
            && !fields.unit.map_or(Ok(false), |unit| self.is_no_debug(unit))?
        {
            let (name, linkage_name) = (self.string_at(fields.name)?, self.string_at(fields.linkage_name)?);
            let scope = Scope { name, linkage_name, line: fields.line, ..Scope::default() };
            self.metadata.nodes[node].meaning = self.add_scope(scope, fields.file)?;
        }
        Ok(())
    }

    fn is_no_debug(&mut self, unit: NodeId) -> Result<bool> {
        if let Some((_, fields)) = self.unresolved_chain(unit, "!DICompileUnit", |_| None)?.pop()
            && !fields.is_no_debug
        {
            self.metadata.nodes[unit].meaning = Meaning::Unit;
        }
        Ok(matches!(self.metadata.nodes[unit].meaning, Meaning::Nothing))
    }

    /// A block gets a scope of its own only if it lies in another file than its parent.
    fn lexical_block(&mut self, fields: Fields) -> Result<Meaning> {
        match fields.scope.map(|parent| self.metadata.nodes[parent].meaning) {
            Some(Meaning::Scope(parent, file)) if fields.file.is_some() && fields.file != file => {
                self.add_scope(normal::block_scope(&self.module.source, parent), fields.file)
            }
            Some(parent @ Meaning::Scope(..)) => Ok(parent),
            _ => Ok(Meaning::Nothing),
        }
    }

    fn add_scope(&mut self, mut scope: Scope, file: Option<NodeId>) -> Result<Meaning> {
        if let Some(file) = file.filter(|&file| self.node_starts_with(file, "!DIFile")) {
            let fields = self.fields(file)?;
            (scope.file, scope.directory) = (self.string_at(fields.name)?, self.string_at(fields.directory)?);
        }
        Ok(Meaning::Scope(self.module.source.scopes.push(scope), file))
    }

    /// Parses a node and those it leads to, for as long as they are unresolved and of this kind.
    fn unresolved_chain(
        &mut self,
        first: NodeId,
        kind: &str,
        link: impl Fn(&Fields) -> Option<NodeId>,
    ) -> Result<SmallVec<[(NodeId, Fields); 2]>> {
        let (mut chain, mut next) = (SmallVec::new(), Some(first));
        while let Some(node) = next
            && matches!(self.metadata.nodes[node].meaning, Meaning::Unknown)
            && self.node_starts_with(node, kind)
        {
            self.metadata.nodes[node].meaning = Meaning::Nothing;
            let fields = self.fields(node)?;
            next = link(&fields);
            chain.push((node, fields));
        }
        Ok(chain)
    }

    fn fields(&mut self, node: NodeId) -> Result<Fields> {
        let mut fields = Fields::default();
        let named = |number| self.metadata.names.get(&Name::Number(number));
        if let Some((line, column, scope, call)) =
            Usual(&self.lex.bytes()[self.metadata.nodes[node].position..]).location()
            && let (scope @ Some(_), inlined_at) = (named(scope), call.and_then(named))
            && inlined_at.is_some() == call.is_some()
        {
            return Ok(Fields { line, column, scope, inlined_at, ..fields });
        }
        self.elsewhere(self.metadata.nodes[node].position, |parser| {
            parser.lex.advance();
            parser.list(*b"()", |parser| parser.field(&mut fields))
        })?;
        Ok(fields)
    }

    fn field(&mut self, fields: &mut Fields) -> Result<()> {
        if self.lex.token != Token::Label {
            return Err(self.lex.expected("the name of a field"));
        }
        let label = self.lex.spelling();
        self.lex.advance();
        match label {
            _ if self.lex.word() == "null" => {}
            "line:" => fields.line = self.lex.unsigned()?,
            "column:" => fields.column = self.lex.unsigned()?,
            "scope:" if self.lex.peek().token != Token::String => fields.scope = Some(self.node()?),
            "inlinedAt:" => fields.inlined_at = Some(self.node()?),
            "file:" => fields.file = Some(self.node()?),
            "unit:" => fields.unit = Some(self.node()?),
            "emissionKind:" => fields.is_no_debug = matches!(self.lex.spelling(), "NoDebug" | "0"),
            "name:" | "filename:" => fields.name = Some(self.lex.start),
            "linkageName:" => fields.linkage_name = Some(self.lex.start),
            "directory:" => fields.directory = Some(self.lex.start),
            _ => {}
        }
        while !self.lex.is(b',') && !self.lex.is(b')') {
            self.lex.skip()?;
        }
        Ok(())
    }

    fn string_at(&mut self, position: Option<usize>) -> Result<String> {
        position.map_or(Ok(String::new()), |position| self.elsewhere(position, |parser| parser.lex.string()))
    }
}
