//! Gives the spilled families slots, which are reused. A *pack* of vector values that are loaded together gets
//! consecutive ones, so that one instruction can move several.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use smallvec::{SmallVec, smallvec};
use warpwave_amd_mir::{Bank, Function, Reg};

use super::batches::{WIDEST, WINDOW};
use super::families::Families;
use crate::coalesce::deepest_first;
use crate::program::{Action, Program};
use crate::ranges::Ranges;

/// The heads of families.
type Pack = SmallVec<[Reg; WIDEST]>;

/// Replaces the values that the bank's loads and stores name by slots, and tells how many there are.
pub fn assign(function: &Function, program: &mut Program, ranges: &Ranges, families: &Families, bank: Bank) -> u32 {
    let positions = deepest_first(function).flat_map(|block| program.positions(block));
    let accesses = positions.filter_map(|position| match program.step(position) {
        (Action::Load(value), &[run], _) | (Action::Store(value), _, &[run]) if program.bank(run) == bank => {
            Some((position, Reg::new(value as usize)))
        }
        _ => None,
    });
    let mut accesses: Vec<_> = accesses.collect();
    accesses.sort_by_key(|access| matches!(program.step(access.0).0, Action::Store(_)));
    let (slots, count) = place(&pack(&accesses, ranges, families, bank), ranges, families);
    for (position, value) in accesses {
        if let Action::Load(slot) | Action::Store(slot) = &mut program.steps[position as usize].action {
            *slot = slots[families.heads[value]];
        }
    }
    count
}

/// The earlier of the accesses decide.
fn pack(accesses: &[(u32, Reg)], ranges: &Ranges, families: &Families, bank: Bank) -> Vec<Pack> {
    let mut unpacked = EntitySet::new();
    unpacked.extend(accesses.iter().map(|access| families.heads[access.1]));
    // The pack that single values may still join, and the position of its first access.
    let (mut packs, mut open) = (Vec::<Pack>::new(), None);
    for &(position, value) in accesses {
        let (head, cluster) = (families.heads[value], ranges.lives[value].cluster);
        if !unpacked.contains(head) {
            continue;
        }
        if bank != Bank::Scalar && cluster.dwords() > 1 {
            packs.push(cluster.iter().map(|reg| families.heads[reg]).filter(|&head| unpacked.remove(head)).collect());
            continue;
        }
        unpacked.remove(head);
        match open.filter(|&(index, start): &(usize, u32)| {
            bank != Bank::Scalar && packs[index].len() < WIDEST && (start..start + WINDOW).contains(&position)
        }) {
            Some((index, _)) => packs[index].push(head),
            None => {
                open = Some((packs.len(), position));
                packs.push(smallvec![head]);
            }
        }
    }
    packs
}

/// The slot of each head, and how many slots there are.
fn place(packs: &[Pack], ranges: &Ranges, families: &Families) -> (SecondaryMap<Reg, u32>, u32) {
    let hull = |pack: &Pack| {
        let segments = || pack.iter().map(|&head| families.segments(ranges, head));
        let start = segments().filter_map(|segments| Some(segments.first()?.start)).min().unwrap_or_default();
        (start, segments().filter_map(|segments| Some(segments.last()?.end)).max().unwrap_or_default())
    };
    let mut hulls: Vec<_> = packs.iter().map(|pack| (hull(pack), pack)).collect();
    hulls.sort_by_key(|&((start, _), _)| start);

    let (mut slots, mut count) = (SecondaryMap::new(), 0);
    // For each width, the slots with the position after which they are free.
    let mut pools = vec![BinaryHeap::new(); packs.iter().map(Pack::len).max().unwrap_or(0) + 1];
    for ((start, end), pack) in hulls {
        let is_free = |pool: &BinaryHeap<_>| pool.peek().is_some_and(|&Reverse((free_after, _))| free_after < start);
        let width = (pack.len()..pools.len()).find(|&width| is_free(&pools[width]));
        let first = match width.and_then(|width| Some((width, pools[width].pop()?))) {
            Some((width, Reverse((free_after, first)))) => {
                pools[width - pack.len()].push(Reverse((free_after, first + pack.len() as u32)));
                first
            }
            None => {
                count += pack.len() as u32;
                count - pack.len() as u32
            }
        };
        pools[pack.len()].push(Reverse((end, first)));
        pack.iter().zip(first..).for_each(|(&head, slot)| slots[head] = slot);
    }
    (slots, count)
}
