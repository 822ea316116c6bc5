//! Where instructions come from: a place in our input, and a place in the front end's source.
//!
//! Of debug information only what line tables need is kept. Variables and types are skipped as they are read.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::id;

/// Line tables leave out the outer calls of deeper inlining, which keeps their size linear.
const MOST_FRAMES: usize = 128;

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

impl Scope {
    /// The file with its directory. Never empty, and without a null byte.
    fn path(&self) -> String {
        let is_absolute = matches!(self.file.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
        let path = match self.directory.as_str() {
            _ if self.file.is_empty() => "<unknown>".to_owned(),
            directory if is_absolute || directory.is_empty() => self.file.clone(),
            directory => [directory.trim_end_matches('/'), &self.file].join("/"),
        };
        path.replace('\0', "?")
    }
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

    /// The scope itself, or the function that it is a part of.
    pub fn function_of(&self, scope: ScopeId) -> ScopeId {
        self.scopes[scope].parent.unwrap_or(scope)
    }

    /// Stands for the code before a function's first statement.
    pub fn start_of(&self, scope: ScopeId) -> Location {
        Location { line: self.scopes[scope].line, column: 0, scope, inlined_at: Loc::NONE }
    }

    /// Fills `frames` with the calls that `location` was inlined into, the outermost first, and then with itself.
    pub fn find_frames(&self, location: Location, frames: &mut Vec<Location>) {
        let outwards = std::iter::successors(Some(location), |inner| self.get(inner.inlined_at).copied());
        frames.clear();
        frames.extend(outwards.take(MOST_FRAMES));
        frames.reverse();
    }
}

/// A location as line tables have it. Files count from 1. A line or a column is 0 if it is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: u32,
    pub line: u32,
    pub column: u16,
}

/// Numbers the files of a module's line table.
pub struct SourceFiles {
    /// In the order of their numbers.
    pub paths: Vec<String>,
    numbers: SecondaryMap<ScopeId, u32>,
}

impl SourceFiles {
    /// `None` for a module without locations.
    pub fn new(source: &SourceMap) -> Option<Self> {
        source.locations.first()?;
        let (mut paths, mut numbers, mut known) = (Vec::new(), SecondaryMap::new(), FxHashMap::default());
        for (id, scope) in &source.scopes {
            numbers[id] = *known.entry(scope.path()).or_insert_with_key(|path| {
                paths.push(path.clone());
                paths.len() as u32
            });
        }
        Some(Self { paths, numbers })
    }

    #[inline]
    pub fn position(&self, &Location { line, column, scope, .. }: &Location) -> Position {
        Position { file: self.numbers[scope], line, column: column.try_into().unwrap_or(0) }
    }
}
