//! Numbers registers so that those whose lives lie apart share a number, a *seat*. The sets of live registers are then
//! only as wide as the pressure, however long the function is.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;

use crate::{Bank, BlockId, Function, Reg};

/// A register, and the run of blocks outside which it is dead.
#[derive(Clone, Copy)]
pub(super) struct Tenant {
    pub reg: Reg,
    pub first: BlockId,
    pub last: BlockId,
    pub seat: u32,
    /// Where its uses start and end, in the caller's list.
    pub uses: (u32, u32),
}

#[derive(Default)]
pub(super) struct Seats {
    /// By seat, and then in the order of the code.
    pub tenants: Vec<Tenant>,
    /// The tenant that each seat was last asked for. Blocks are visited in order, so the next one is near.
    latest: Vec<Cell<u32>>,
}

impl Seats {
    pub fn new(mut tenants: Vec<Tenant>) -> Self {
        if tenants.len() > u64::BITS as usize {
            share_seats(&mut tenants);
        } else {
            tenants.iter_mut().zip(0..).for_each(|(tenant, seat)| tenant.seat = seat);
        }
        let starts = (0..tenants.len()).filter(|&index| index == 0 || tenants[index - 1].seat != tenants[index].seat);
        Self { latest: starts.map(|index| Cell::new(index as u32)).collect(), tenants }
    }

    /// The register that is live in this seat.
    #[inline]
    pub fn tenant(&self, seat: u32, block: BlockId) -> Reg {
        let latest = &self.latest[seat as usize];
        let mut index = latest.get() as usize;
        while block < self.tenants[index].first {
            index -= 1;
        }
        while block > self.tenants[index].last {
            index += 1;
        }
        let tenant = &self.tenants[index];
        assert!(tenant.seat == seat && tenant.first <= block, "a use that its definition does not dominate");
        latest.set(index as u32);
        tenant.reg
    }
}

/// Each takes the lowest free seat.
fn share_seats(tenants: &mut [Tenant]) {
    tenants.sort_by_key(|tenant| tenant.first);
    let (mut taken, mut free) = (BinaryHeap::new(), BinaryHeap::new());
    for tenant in &mut *tenants {
        while let Some(&Reverse((last, seat))) = taken.peek()
            && last < tenant.first
        {
            taken.pop();
            free.push(Reverse(seat));
        }
        tenant.seat = free.pop().map_or(taken.len() as u32, |seat| seat.0);
        taken.push(Reverse((tenant.last, tenant.seat)));
    }
    tenants.sort_by_key(|tenant| tenant.seat);
}

#[derive(Clone, Copy)]
struct Loop {
    header: BlockId,
    last: BlockId,
    parent: u32,
}

/// The loops of one graph. The first is the whole function.
pub(super) struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<u32>,
}

impl Loops {
    pub fn new(function: &Function, bank: Bank) -> Self {
        let whole = Loop { header: Function::ENTRY, last: BlockId::new(function.blocks.len()), parent: 0 };
        let (mut loops, mut current) = (vec![whole], 0);
        let mut enter = |(id, block): (BlockId, &crate::Block)| {
            while loops[current as usize].last < id {
                current = loops[current as usize].parent;
            }
            if let Some(&last) = block.predecessors(bank).iter().max().filter(|&&last| last >= id) {
                loops.push(Loop { header: id, last, parent: current });
                current = loops.len() as u32 - 1;
            }
            current
        };
        let innermost = function.blocks.iter().map(&mut enter).collect();
        Self { loops, innermost }
    }

    /// The last block in which a use keeps a register live: it lasts through the loops that it was defined before.
    #[inline]
    pub fn last_needed(&self, home: BlockId, user: BlockId) -> BlockId {
        let (mut last, mut around) = (user, &self.loops[self.innermost[user.index()] as usize]);
        while around.header > home {
            (last, around) = (last.max(around.last), &self.loops[around.parent as usize]);
        }
        last
    }
}
