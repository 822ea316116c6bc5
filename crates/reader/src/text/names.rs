//! Names, and tables from names to what they stand for.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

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

/// Numbers index a vector, unless they are so far apart that it would be mostly empty.
pub(super) struct Table<'a, T> {
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u32, T>,
    texts: FxHashMap<Cow<'a, [u8]>, T>,
    len: usize,
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: FxHashMap::default(), texts: FxHashMap::default(), len: 0 }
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
            Name::Text(text) => self.texts.get(&**text).copied(),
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
            Name::Text(text) => drop(self.texts.insert(text, entry)),
        }
    }

    /// Keeps only as much room as was just used, since clearing takes time in proportion to the room.
    pub fn clear(&mut self) {
        self.dense.clear();
        self.sparse = FxHashMap::default();
        self.texts.clear();
        self.texts.shrink_to(4 * self.len + 1024);
        self.len = 0;
    }
}
