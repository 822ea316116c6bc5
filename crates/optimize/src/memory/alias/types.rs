//! What `!tbaa` says: accesses of two scalar types overlap only if one is an ancestor of the other.

use smallvec::SmallVec;
use warpwave_ir::{Attachments, MetadataId, MetadataTable};

/// Also ends a cycle.
const MAX_DEPTH: usize = 16;

pub fn may_overlap(table: &MetadataTable, first: Attachments, second: Attachments) -> bool {
    if first == second || first == Attachments::NONE || second == Attachments::NONE {
        return true;
    }
    let (Some(first), Some(second)) = (ancestry(table, first), ancestry(table, second)) else { return true };
    // Trees with different roots come from different languages, and say nothing about each other.
    first.last() != second.last() || first.contains(&second[0]) || second.contains(&first[0])
}

/// The type of an access, then its parents up to the root.
fn ancestry(table: &MetadataTable, attachments: Attachments) -> Option<SmallVec<[MetadataId; MAX_DEPTH]>> {
    let &[_, Some(mut node), _, ..] = table.items(table.attachment(attachments, "tbaa")?) else { return None };
    let mut ancestry = SmallVec::new();
    while ancestry.len() < MAX_DEPTH {
        ancestry.push(node);
        match *table.items(node) {
            [] | [_] => return Some(ancestry),
            [Some(name), Some(parent)] | [Some(name), Some(parent), _] if table.string(name).is_some() => node = parent,
            _ => break,
        }
    }
    None
}
