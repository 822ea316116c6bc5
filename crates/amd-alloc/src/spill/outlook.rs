//! What the spiller knows of the future: where each value is used, and how crowded each loop is.

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_amd_mir::{Bank, BlockId, Function, Reg, Regs};

use super::Limits;
use crate::program::{Action, Program, dwords};
use crate::ranges::Ranges;

/// The positions of the uses of each value.
#[derive(Clone)]
pub struct Uses {
    /// Value by value, each list ending in [`Uses::NEVER`].
    positions: Vec<u32>,
    /// The index of each value's first use that has not been passed.
    cursors: Vec<u32>,
}

impl Uses {
    pub const NEVER: u32 = u32::MAX;

    pub fn new(program: &Program, ranges: &Ranges) -> Self {
        let steps = || (0..program.position()).rev().filter(|&position| !ranges.is_useless[position as usize]);
        let all = || steps().flat_map(|at| dwords(program.step(at).2).map(move |reg| (at, reg)));
        let mut cursors = vec![0; program.values.len()];
        all().for_each(|(_, reg)| cursors[reg.index()] += 1);
        let mut total = 0;
        for cursor in &mut cursors {
            *cursor += total;
            total = *cursor + 1;
        }
        let mut positions = vec![Self::NEVER; total as usize];
        for (position, reg) in all() {
            cursors[reg.index()] -= 1;
            positions[cursors[reg.index()] as usize] = position;
        }
        Self { positions, cursors }
    }

    /// The first use at or after a position, which is never less than in the call before.
    #[inline]
    pub fn next(&mut self, reg: Reg, position: u32) -> u32 {
        let cursor = &mut self.cursors[reg.index()];
        while self.positions[*cursor as usize] < position {
            *cursor += 1;
        }
        self.positions[*cursor as usize]
    }
}

/// A loop, for its header, and otherwise one block.
#[derive(Clone, Copy, Default)]
pub struct Region {
    /// The index after its last block.
    pub end: usize,
    /// The most values by which it exceeds a limit, or the least by which it stays below.
    pub excess: i64,
    /// How many values can stay in registers throughout, and still leave each step those that it needs.
    pub room: u32,
    pub has_clobbers: bool,
}

/// How many registers the copies next to a step may need beyond that step's own.
pub const MARGIN: u32 = 2;

/// How many dwords of the runs are in the bank.
pub fn width(program: &Program, bank: Bank, runs: &[Regs]) -> u32 {
    runs.iter().filter(|&&run| program.bank(run) == bank).map(|run| u32::from(run.dwords())).sum()
}

pub fn regions(
    function: &Function,
    program: &Program,
    pressures: &[i32],
    limits: &Limits,
) -> SecondaryMap<BlockId, Region> {
    let mut regions = SecondaryMap::<BlockId, Region>::with_capacity(function.blocks.len());
    for (id, block) in function.blocks.iter().rev() {
        let end = block.predecessors(limits.bank).iter().fold(id, |last, &from| last.max(from)).index() + 1;
        let mut region = Region { end, excess: i64::MIN, room: limits.anywhere, has_clobbers: false };
        let positions = program.positions(id);
        for position in positions.start..positions.end - 1 {
            let (action, defs, uses) = program.step(position);
            let (defs, uses) = (width(program, limits.bank, defs), width(program, limits.bank, uses));
            let pressure = i64::from(pressures[position as usize]);
            region.excess = region.excess.max(pressure - i64::from(limits.anywhere));
            region.room = region.room.min(limits.anywhere.saturating_sub(defs + uses + MARGIN));
            if let Action::Inst(demands) = action
                && let Some(survivors) = demands.clobbers.map(|set| limits.across[usize::from(set)])
            {
                region.excess = region.excess.max(pressure - i64::from(defs + survivors));
                (region.room, region.has_clobbers) = (region.room.min(survivors), true);
            }
        }
        let mut next = id.index() + 1;
        while next < region.end {
            let inner = regions[BlockId::new(next)];
            region = Region {
                end: region.end.max(inner.end),
                excess: region.excess.max(inner.excess),
                room: region.room.min(inner.room),
                has_clobbers: region.has_clobbers || inner.has_clobbers,
            };
            next = inner.end;
        }
        regions[id] = region;
    }
    regions
}
