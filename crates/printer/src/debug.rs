//! Source locations as line-tables-only debug information.
//!
//! LLVM wants each subprogram on one function at most, and each location, through the calls that it was inlined into,
//! in the subprogram of the function where it stands. Whatever breaks these rules is left out.

use rustc_hash::{FxHashMap, FxHashSet};
use warpwave_ir::{GlobalId, Loc, Location, Metadata, MetadataId, Module, ScopeId, SourceMap, Value};

use crate::Printer;
use crate::body::Body;
use crate::metadata::Node;
use crate::spelling::quoted;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum DebugNode<'a> {
    Unit,
    File { name: &'a str, directory: &'a str },
    Scope(ScopeId),
    Location(Location),
}

#[derive(Default)]
pub struct DebugInfo {
    /// The one function that each subprogram is attached to.
    owners: FxHashMap<ScopeId, GlobalId>,
    /// Each location, changed so that equal chains of calls have equal ids, with the subprogram where its chain ends.
    locations: FxHashMap<Loc, (Location, ScopeId)>,
    /// Tuples that are attached in a function to which their locations do not belong.
    misplaced: FxHashSet<MetadataId>,
}

fn subprogram_of(source: &SourceMap, scope: ScopeId) -> ScopeId {
    source.scopes[scope].parent.unwrap_or(scope)
}

impl DebugInfo {
    pub fn new(module: &Module) -> Self {
        let mut info = Self::default();
        for (id, global) in module.globals.iter().filter(|(id, _)| module.bodies[*id].is_some()) {
            if let Some(scope) = global.function().and_then(|function| function.scope) {
                info.owners.entry(subprogram_of(&module.source, scope)).or_insert(id);
            }
        }
        let mut first_ids = FxHashMap::default();
        for (loc, &location) in module.source.iter().filter(|_| !info.owners.is_empty()) {
            let entry = match info.locations.get(&location.inlined_at) {
                Some(&(call, subprogram)) => (Location { inlined_at: first_ids[&call], ..location }, subprogram),
                None => (Location { inlined_at: Loc::NONE, ..location }, subprogram_of(&module.source, location.scope)),
            };
            first_ids.entry(entry.0).or_insert(loc);
            info.locations.insert(loc, entry);
        }
        info
    }

    pub fn unit(&self) -> Option<Node<'static>> {
        (!self.owners.is_empty()).then_some(Node::Debug(DebugNode::Unit))
    }

    /// The module flag without which LLVM discards debug information, if it is needed and not there.
    pub fn missing_version_flag(&self, module: &Module) -> Option<Node<'static>> {
        let missing = !self.owners.is_empty() && module.flag("Debug Info Version").is_none();
        missing.then_some(Node::Fixed(r#"!{i32 2, !"Debug Info Version", i32 3}"#))
    }

    pub fn subprogram(&self, module: &Module, id: GlobalId) -> Option<ScopeId> {
        let scope = subprogram_of(&module.source, module[id].function()?.scope?);
        (self.owners.get(&scope) == Some(&id)).then_some(scope)
    }

    fn location_in(&self, subprogram: Option<ScopeId>, loc: Loc) -> Option<Location> {
        self.locations.get(&loc).filter(|entry| Some(entry.1) == subprogram).map(|entry| entry.0)
    }

    pub fn location_in_tuple(&self, tuple: MetadataId, loc: Loc) -> Option<Node<'static>> {
        let (location, _) = self.locations.get(&loc).filter(|_| !self.misplaced.contains(&tuple))?;
        Some(Node::Debug(DebugNode::Location(*location)))
    }
}

impl<'a> Printer<'a> {
    pub fn debug_attachment(&mut self, body: &Body, value: Value) {
        let (module, inst) = (self.module, &body.function[value]);
        if let Some(tuple) = module.metadata.attachment(inst.metadata, "llvm.loop") {
            let is_misplaced = |&item: &MetadataId| match module.metadata.nodes[item] {
                Metadata::Location(loc) => self.debug.location_in(body.subprogram, loc).is_none(),
                _ => false,
            };
            if module.metadata.items(tuple).iter().flatten().any(is_misplaced) {
                self.debug.misplaced.insert(tuple);
            }
        }
        // A call that could be inlined must have a location. Line 0 stands for none.
        let required = || {
            self.debug.subprogram(module, body.function.callee(value)?)?;
            Some(Location { line: 0, column: 0, scope: body.subprogram?, inlined_at: Loc::NONE })
        };
        if let Some(location) = self.debug.location_in(body.subprogram, inst.site.loc).or_else(required) {
            self.text(", !dbg ");
            self.node(Node::Debug(DebugNode::Location(location)));
        }
    }

    pub fn debug_node(&mut self, node: DebugNode<'a>) {
        match node {
            DebugNode::Unit => {
                self.text("distinct !DICompileUnit(language: DW_LANG_C");
                let first = self.debug.owners.iter().min_by_key(|(_, id)| **id).map(|(scope, _)| *scope);
                first.into_iter().for_each(|scope| self.file_field(scope));
                self.text(", emissionKind: LineTablesOnly");
            }
            DebugNode::File { name, directory } => {
                put!(self, "!DIFile(filename: {}, directory: {}", quoted(name), quoted(directory));
            }
            DebugNode::Scope(id) => self.scope(id),
            DebugNode::Location(Location { line, column, scope, inlined_at }) => {
                put!(self, "!DILocation(line: {line}, column: {}", if column > 0xFFFF { 0 } else { column });
                self.field("scope", Node::Debug(DebugNode::Scope(scope)));
                if let Some(&(call, _)) = self.debug.locations.get(&inlined_at) {
                    self.field("inlinedAt", Node::Debug(DebugNode::Location(call)));
                }
            }
        }
        self.text(")");
    }

    fn scope(&mut self, id: ScopeId) {
        let scope = &self.module.source.scopes[id];
        if let Some(parent) = scope.parent {
            self.text("!DILexicalBlockFile(discriminator: 0");
            self.field("scope", Node::Debug(DebugNode::Scope(parent)));
            return self.file_field(id);
        }
        put!(self, "distinct !DISubprogram(name: {}", quoted(&scope.name));
        if !scope.linkage_name.is_empty() {
            put!(self, ", linkageName: {}", quoted(&scope.linkage_name));
        }
        self.file_field(id);
        put!(self, ", line: {}", scope.line);
        self.field("type", Node::Fixed("!DISubroutineType(types: !{})"));
        self.text(", spFlags: DISPFlagDefinition");
        self.field("unit", Node::Debug(DebugNode::Unit));
    }

    fn file_field(&mut self, id: ScopeId) {
        let scope = &self.module.source.scopes[id];
        // LLVM refuses a compile unit whose file has no name.
        let name = if scope.file.is_empty() { "<unknown>" } else { &scope.file };
        self.field("file", Node::Debug(DebugNode::File { name, directory: &scope.directory }));
    }

    fn field(&mut self, name: &str, node: Node<'a>) {
        put!(self, ", {name}: ");
        self.node(node);
    }
}
