//! Names, and tables from names to what they stand for.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use warpwave_ir::hashing::spread;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl Name<'_> {
    /// Empty for a number.
    pub fn text(&self) -> String {
        match self {
            Self::Number(_) => String::new(),
            Self::Text(bytes) => warpwave_ir::name::from_bytes(bytes),
        }
    }
}

#[inline]
fn hash(text: &[u8]) -> u32 {
    FxBuildHasher.hash_one(text) as u32
}

/// Numbers index a vector, unless they are so far apart that it would be mostly empty.
pub(super) struct Table<'a, T> {
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u32, T>,
    /// A hash and an index into `entries`. This is all that is reached at random, so it is kept small.
    texts: HashTable<(u32, u32)>,
    entries: Vec<(Cow<'a, [u8]>, T)>,
    len: usize,
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: FxHashMap::default(), texts: HashTable::new(), entries: Vec::new(), len: 0 }
    }
}

impl<'a, T: Copy> Table<'a, T> {
    #[inline]
    pub fn get(&self, name: &Name) -> Option<T> {
        match name {
            Name::Number(number) => match self.dense.get(*number as usize) {
                Some(Some(entry)) => Some(*entry),
                _ => self.sparse.get(number).copied(),
            },
            Name::Text(text) => {
                let hash = hash(text);
                let is_equal = |&(known, index): &(u32, u32)| known == hash && self.entries[index as usize].0 == *text;
                self.texts.find(spread(hash), is_equal).map(|&(_, index)| self.entries[index as usize].1)
            }
        }
    }

    /// Adds a name that is not in the table.
    #[inline]
    pub fn insert(&mut self, name: Name<'a>, entry: T) {
        self.len += 1;
        match name {
            Name::Number(number) if (number as usize) < 16 * self.len + 4096 => {
                if number as usize >= self.dense.len() {
                    self.dense.resize(number as usize + 64, None);
                }
                self.dense[number as usize] = Some(entry);
            }
            Name::Number(number) => drop(self.sparse.insert(number, entry)),
            Name::Text(text) => {
                let hash = hash(&text);
                self.texts.insert_unique(spread(hash), (hash, self.entries.len() as u32), |known| spread(known.0));
                self.entries.push((text, entry));
            }
        }
    }

    /// Keeps only as much room as was just used, since clearing takes time in proportion to the room.
    pub fn clear(&mut self) {
        self.dense.clear();
        self.sparse = FxHashMap::default();
        self.texts.clear();
        self.entries.clear();
        self.texts.shrink_to(4 * self.len + 1024, |known| spread(known.0));
        self.len = 0;
    }
}
