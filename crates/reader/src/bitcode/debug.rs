//! Reduces debug nodes to the module's source map, as locations ask for them.
//!
//! Nodes refer to each other by ids counted from 1, with 0 for none.

use rustc_hash::FxHashMap;
use warpwave_ir::{Loc, Location, Result, Scope, ScopeId, name};

use super::Reader;
use super::metadata::Node;
use super::record::{Fields, damaged, lookup_optional};
use crate::normal;

const LOCATION: u64 = 7;
const FILE: u64 = 16;
const COMPILE_UNIT: u64 = 20;
const SUBPROGRAM: u64 = 21;
const LEXICAL_BLOCK: u64 = 22;
const LEXICAL_BLOCK_FILE: u64 = 23;

/// The field of a compile unit that is 0 for `NoDebug`.
const EMISSION_KIND: usize = 8;
/// The field of a subprogram that names its unit. It stands later if the first field lacks this flag, as before LLVM 8.
const UNIT: usize = 12;
const OLD_UNIT: usize = 15;
const HAS_PACKED_FLAGS: u64 = 4;

/// A line, a column, a scope and the location of the call that was inlined.
pub type LocationFields = [u32; 4];

#[derive(Clone, Copy)]
pub enum DebugNode {
    Location(LocationFields),
    File {
        name: u32,
        directory: u32,
    },
    Subprogram {
        name: u32,
        linkage_name: u32,
        file: u32,
        line: u32,
        unit: u32,
    },
    /// A compile unit that asks for no debug information. Code inlined from one stands at its call.
    NoDebugUnit,
    Block {
        parent: u32,
        file: u32,
    },
    /// This and the next replace a node once it is in the source map already.
    Located(Loc),
    /// With the node of its file.
    Scope(ScopeId, u32),
    Other,
}

impl DebugNode {
    pub fn read(code: u64, mut fields: Fields) -> Result<Self> {
        let all = fields.0;
        let mut after = |skipped| fields.take(skipped).map(|_| std::array::from_fn(|_| fields.or_zero() as u32));
        Ok(match code {
            LOCATION => {
                let [line, column, scope, inlined_at] = after(1)?;
                Self::Location([line, column, scope.wrapping_add(1), inlined_at])
            }
            FILE => after(1).map(|[name, directory, ..]| Self::File { name, directory })?,
            COMPILE_UNIT if all.get(EMISSION_KIND) == Some(&0) => Self::NoDebugUnit,
            SUBPROGRAM => {
                let [name, linkage_name, file, line] = after(2)?;
                let unit = all.get(if all[0] & HAS_PACKED_FLAGS != 0 { UNIT } else { OLD_UNIT });
                Self::Subprogram { name, linkage_name, file, line, unit: unit.map_or(0, |&unit| unit as u32) }
            }
            LEXICAL_BLOCK | LEXICAL_BLOCK_FILE => after(1).map(|[parent, file, ..]| Self::Block { parent, file })?,
            _ => Self::Other,
        })
    }
}

/// The locations of one function's instructions.
pub type KnownLocations = FxHashMap<LocationFields, Loc>;

impl Reader<'_> {
    fn debug_node(&self, id: u32) -> Result<DebugNode> {
        Ok(match lookup_optional(&self.metadata.nodes, id.into(), "metadata node")? {
            Some(&Node::Debug(node)) => node,
            _ => DebugNode::Other,
        })
    }

    fn debug_string(&self, id: u32) -> Result<String> {
        let Some(Node::String(bytes)) = lookup_optional(&self.metadata.nodes, id.into(), "metadata node")? else {
            return Ok(String::new());
        };
        self.spend(bytes.len())?;
        Ok(name::from_bytes(bytes))
    }

    fn add_scope(&mut self, mut scope: Scope, file: u32) -> Result<DebugNode> {
        if let DebugNode::File { name, directory } = self.debug_node(file)? {
            (scope.file, scope.directory) = (self.debug_string(name)?, self.debug_string(directory)?);
        }
        self.spend(scope.name.len() + scope.linkage_name.len())?;
        Ok(DebugNode::Scope(self.module.source.scopes.push(scope), file))
    }

    /// The nodes from `id` outwards for as long as `parent` gives another, and the id that ends them.
    fn chain(&self, mut id: u32, parent: fn(DebugNode) -> Option<u32>) -> Result<(Vec<u32>, u32)> {
        let mut chain = Vec::new();
        while let Some(next) = parent(self.debug_node(id)?) {
            if chain.len() > self.metadata.nodes.len() {
                return Err(damaged("a debug scope or location lies inside itself"));
            }
            chain.push(std::mem::replace(&mut id, next));
        }
        Ok((chain, id))
    }

    fn replace_node(&mut self, id: u32, node: DebugNode) {
        self.metadata.nodes[id as usize - 1] = Node::Debug(node);
    }

    pub(super) fn scope(&mut self, id: u32) -> Result<Option<ScopeId>> {
        let (blocks, outer) = self.chain(id, |node| match node {
            DebugNode::Block { parent, .. } => Some(parent),
            _ => None,
        })?;
        let mut scope = self.debug_node(outer)?;
        if let DebugNode::Subprogram { name, linkage_name, file, line, unit } = scope
            && !matches!(self.debug_node(unit)?, DebugNode::NoDebugUnit)
        {
            let (name, linkage_name) = (self.debug_string(name)?, self.debug_string(linkage_name)?);
            scope = self.add_scope(Scope { name, linkage_name, line, ..Scope::default() }, file)?;
            self.replace_node(outer, scope);
        }
        for &block in blocks.iter().rev() {
            scope = match (scope, self.debug_node(block)?) {
                (DebugNode::Scope(outer, outer_file), DebugNode::Block { file, .. })
                    if file != 0 && file != outer_file =>
                {
                    self.add_scope(normal::block_scope(&self.module.source, outer), file)?
                }
                (DebugNode::Scope(..), _) => scope,
                _ => DebugNode::Other,
            };
            self.replace_node(block, scope);
        }
        Ok(if let DebugNode::Scope(scope, _) = scope { Some(scope) } else { None })
    }

    pub(super) fn location_node(&mut self, id: u32) -> Result<Loc> {
        let (calls, outer) = self.chain(id, |node| match node {
            DebugNode::Location([.., inlined_at]) => Some(inlined_at),
            _ => None,
        })?;
        let mut loc = if let DebugNode::Located(known) = self.debug_node(outer)? { known } else { Loc::NONE };
        for &call in calls.iter().rev() {
            if let DebugNode::Location(fields) = self.debug_node(call)? {
                loc = self.add_location(fields, loc)?;
                self.replace_node(call, DebugNode::Located(loc));
            }
        }
        Ok(loc)
    }

    pub(super) fn location(&mut self, fields: LocationFields, known: &mut KnownLocations) -> Result<Loc> {
        if let Some(&loc) = known.get(&fields) {
            return Ok(loc);
        }
        let inlined_at = self.location_node(fields[3])?;
        let loc = self.add_location(fields, inlined_at)?;
        known.insert(fields, loc);
        Ok(loc)
    }

    fn add_location(&mut self, [line, column, scope, _]: LocationFields, inlined_at: Loc) -> Result<Loc> {
        let Some(scope) = self.scope(scope)? else { return Ok(inlined_at) };
        Ok(self.module.source.add(Location { line, column, scope, inlined_at }))
    }
}
