//! Gives the spilled values slots, which are reused. The vector values of a cluster get consecutive ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use warpwave_amd_mir::{Bank, Reg, Regs};

use crate::program::single;
use crate::ranges::Ranges;

/// The slot of each value, and how many slots there are. `spilled` is in the order of the values.
pub fn assign(ranges: &Ranges, bank: Bank, spilled: &[Reg]) -> (SecondaryMap<Reg, u32>, u32) {
    let cluster = |reg: Reg| if bank == Bank::Scalar { single(reg) } else { ranges.lives[reg].cluster };
    let hull = |run: &[Reg]| {
        let segments = || run.iter().map(|&reg| &ranges.lives[reg].segments);
        let start = segments().filter_map(|segments| Some(segments.first()?.start)).min().unwrap_or_default();
        let end = segments().filter_map(|segments| Some(segments.last()?.end)).max().unwrap_or_default();
        (start, end, Regs::new(run[0], run.len() as u8))
    };
    let runs = spilled.chunk_by(|&a, &b| cluster(a) == cluster(b) && a.as_u32() + 1 == b.as_u32());
    let mut hulls: Vec<_> = runs.map(hull).collect();
    hulls.sort_by_key(|hull| hull.0);

    let (mut slots, mut count) = (SecondaryMap::new(), 0);
    // For each width, the slots with the position after which they are free.
    let mut pools = vec![BinaryHeap::new(); hulls.iter().map(|hull| hull.2.dwords()).max().map_or(0, usize::from)];
    for (start, end, run) in hulls {
        let pool = &mut pools[usize::from(run.dwords()) - 1];
        let first = match pool.peek() {
            Some(&Reverse((free_after, first))) if free_after < start => {
                pool.pop();
                first
            }
            _ => {
                count += u32::from(run.dwords());
                count - u32::from(run.dwords())
            }
        };
        pool.push(Reverse((end, first)));
        run.iter().zip(first..).for_each(|(reg, slot)| slots[reg] = slot);
    }
    (slots, count)
}
