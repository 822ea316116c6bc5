//! Where instructions come from: a place in our input, and a place in the front end's source.
//!
//! Of debug information only what line tables need is kept. Variables and types are skipped as they are read.

use cranelift_entity::PrimaryMap;

use crate::id;

/// A place in our input: a byte offset in text, or in bitcode the index of the [`crate::Value`] as it was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(u32);

impl Origin {
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn new(position: usize) -> Self {
        Self(u32::try_from(position + 1).unwrap_or(0))
    }

    pub fn position(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

/// An entry of a [`SourceMap`], or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(u32);

impl Loc {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub origin: Origin,
    pub loc: Loc,
}

id!(ScopeId, "scope");

/// A source function, or a part of one that lies in another file. Plain lexical blocks share their function's scope.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    pub name: String,
    pub linkage_name: String,
    pub file: String,
    pub directory: String,
    pub line: u32,
    /// The function, for a part of one.
    pub parent: Option<ScopeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: ScopeId,
    /// The call that this code was inlined into. Always an earlier entry, so chains end.
    pub inlined_at: Loc,
}

#[derive(Clone, Default)]
pub struct SourceMap {
    pub scopes: PrimaryMap<ScopeId, Scope>,
    locations: Vec<Location>,
}

impl SourceMap {
    pub fn add(&mut self, location: Location) -> Loc {
        self.locations.push(location);
        Loc(self.locations.len() as u32)
    }

    pub fn get(&self, loc: Loc) -> Option<&Location> {
        self.locations.get((loc.0 as usize).checked_sub(1)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Loc, &Location)> {
        (1..).map(Loc).zip(&self.locations)
    }
}
