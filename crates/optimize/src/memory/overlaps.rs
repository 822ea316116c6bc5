//! An index of places, which finds those that contain a given one.

use rustc_hash::FxHashMap;

use super::alias::Place;

/// A place is filed under each aligned piece of this many bytes that it touches, unless those are too many.
const PIECE_LOG2: u32 = 4;
const MOST_PIECES: i64 = 16;
/// The piece under which the long places of a line are filed.
const LONG: i64 = i64::MAX;
/// How many entries of a piece are looked at.
const MOST_TRIED: usize = 32;

pub struct Overlaps<T> {
    /// The newest entry for each line and piece.
    newest: FxHashMap<(u32, i64), u32>,
    /// Each with the one before it.
    entries: Vec<(Option<u32>, Place, T)>,
    has_long: bool,
}

impl<T: Copy> Overlaps<T> {
    pub fn new() -> Self {
        Self { newest: FxHashMap::default(), entries: Vec::new(), has_long: false }
    }

    pub fn insert(&mut self, place: Place, item: T) {
        let first = place.offset >> PIECE_LOG2;
        let last = place.offset.saturating_add(i64::from(place.bytes) - 1) >> PIECE_LOG2;
        let is_long = last - first >= MOST_PIECES;
        self.has_long |= is_long;
        for piece in if is_long { LONG..=LONG } else { first..=last } {
            let older = self.newest.insert((place.line.id, piece), self.entries.len() as u32);
            self.entries.push((older, place, item));
        }
    }

    /// The items whose places contain `place`, with its position in each: short places first, and then newer ones.
    pub fn containing(&self, place: &Place) -> impl Iterator<Item = (T, u32)> {
        let pieces = [place.offset >> PIECE_LOG2, LONG].into_iter().take(1 + usize::from(self.has_long));
        let entries = pieces.flat_map(|piece| {
            let newest = self.newest.get(&(place.line.id, piece)).copied();
            std::iter::successors(newest, |&index| self.entries[index as usize].0).take(MOST_TRIED)
        });
        entries.filter_map(|index| {
            let (_, outer, item) = &self.entries[index as usize];
            Some((*item, outer.position_of(place)?))
        })
    }
}
