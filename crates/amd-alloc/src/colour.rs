//! Places the bundles of one bank, whole and the most constrained first: where a hint says, or else as low as they fit.
//!
//! One sweep is nearly always within a few registers of the pressure. A second, from the other end of the code, is tried
//! only if the first fails or costs a wave.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use warpwave_amd_isa::Register;
use warpwave_amd_mir::{Bank, Function, Reg, Regs};

use crate::coalesce::Bundles;
use crate::occupancy::{Occupancy, Places};
use crate::program::{Program, single};
use crate::wishes::Wishes;

/// Numbers of registers that are lacking, or to be left unused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shortage {
    pub anywhere: u32,
    /// For values that outlive a call, or something else that overwrites registers.
    pub across_calls: u32,
    /// For tuples that are defined outside the loops, which the loops should not pay for.
    pub outside_loops: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Pinned,
    CrossesCalls,
    NearPin,
    Other,
}

/// The order among bundles of one rank and width.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sweep {
    Forward,
    Backward,
}

#[derive(Clone, Copy)]
struct Turn {
    rank: Rank,
    /// When the sweep meets the bundle.
    time: u32,
    bundle: Regs,
}

pub struct Colouring<'a> {
    function: &'a Function,
    program: &'a Program,
    bundles: &'a Bundles,
    clobbered: &'a [(u32, u16)],
    wishes: Wishes,
    /// The number of each lane's register.
    pub places: Vec<Option<u8>>,
}

/// The state of the file that is being filled.
struct File {
    occupancy: Occupancy,
    available: Places,
    /// What costs a save and a restore.
    costly: Places,
    used: Places,
    /// The registers on each side of each clause.
    sides: Vec<Places>,
    /// Wishes are granted only below this number, which the file would reach anyway.
    ceiling: u32,
}

impl<'a> Colouring<'a> {
    pub fn new(
        function: &'a Function,
        program: &'a Program,
        bundles: &'a Bundles,
        clobbered: &'a [(u32, u16)],
    ) -> Self {
        let wishes = Wishes::new(function, program, bundles);
        Self { function, program, bundles, clobbered, wishes, places: vec![None; bundles.lanes.len()] }
    }

    /// The registers that are used, or the width of the bundles that found none. No fewer than `pressure` would do.
    pub fn fill(&mut self, bank: Bank, available: Places, pressure: u32) -> Result<Places, Shortage> {
        let target = &self.function.target;
        let waves =
            |count| if bank == Bank::Vector { target.waves_for(count).min(self.function.budget.waves) } else { 0 };
        let forward = self.sweep(bank, available, pressure, Sweep::Forward);
        if forward.is_ok_and(|used| waves(used.count()) >= waves(pressure)) {
            return forward;
        }
        let places = self.places.clone();
        match self.sweep(bank, available, pressure, Sweep::Backward) {
            Ok(used) if !forward.is_ok_and(|first| first.top() <= used.top()) => Ok(used),
            _ => {
                self.places = places;
                forward
            }
        }
    }

    fn sweep(&mut self, bank: Bank, available: Places, pressure: u32, sweep: Sweep) -> Result<Places, Shortage> {
        let mut file = File {
            occupancy: Occupancy::new(self.program.steps.len()),
            available,
            costly: Places::of(&self.function.preserved, bank),
            used: Places::default(),
            sides: vec![Places::default(); self.wishes.sides],
            ceiling: if bank == Bank::Scalar { Places::COUNT } else { pressure },
        };
        for &(gap, set) in self.clobbered {
            file.occupancy.take(gap..gap + 1, Places::of(&self.program.clobbers[usize::from(set)], bank));
        }
        let order = self.order(bank, sweep);
        if sweep == Sweep::Backward {
            order.iter().flat_map(|turn| turn.bundle.iter()).for_each(|lane| self.places[lane.index()] = None);
        }
        let (pinned, others) = order.split_at(order.partition_point(|turn| turn.rank == Rank::Pinned));
        for &Turn { bundle, .. } in pinned {
            self.place(&mut file, bundle, self.bundles.pin(bundle).unwrap_or_default());
        }
        if bank == Bank::Scalar {
            self.share_vcc(&mut file, others.iter().map(|turn| turn.bundle));
        }
        let mut shortage = Shortage::default();
        for &Turn { rank, bundle, .. } in others {
            if self.places[bundle.first().index()].is_none() {
                match self.choose(&file, bundle) {
                    Some(first) => self.place(&mut file, bundle, first),
                    None if rank == Rank::CrossesCalls => shortage.across_calls += u32::from(bundle.dwords()),
                    None if bundle.dwords() > 1 && self.starts_outside_loops(bundle) => {
                        shortage.outside_loops += u32::from(bundle.dwords());
                    }
                    None => shortage.anywhere += u32::from(bundle.dwords()),
                }
            }
        }
        if shortage == Shortage::default() { Ok(file.used) } else { Err(shortage) }
    }

    fn segments(&self, lane: Reg) -> impl Iterator<Item = std::ops::Range<u32>> {
        self.bundles.lives[lane]
            .segments
            .iter()
            .map(|segment| segment.start..segment.end)
            .filter(|gaps| !gaps.is_empty())
    }

    fn starts_outside_loops(&self, bundle: Regs) -> bool {
        let start = bundle.iter().filter_map(|lane| self.time(lane, Sweep::Forward)).min().unwrap_or_default();
        self.function.blocks[self.program.block_at(start)].loop_depth == 0
    }

    /// Where the bundle would start to share the places that it wishes to, and that are known.
    fn hinted(&self, bundle: Regs) -> impl Iterator<Item = u8> {
        self.wishes.partners(bundle).filter_map(|(index, partner)| self.places[partner.index()]?.checked_sub(index))
    }

    /// When the sweep meets the lane.
    fn time(&self, lane: Reg, sweep: Sweep) -> Option<u32> {
        let segments = &self.bundles.lives[lane].segments;
        Some(if sweep == Sweep::Forward { segments.first()?.start } else { !segments.last()?.end })
    }

    fn order(&self, bank: Bank, sweep: Sweep) -> Vec<Turn> {
        let mut order = Vec::with_capacity(self.places.len());
        for (lane, life) in &self.bundles.lives {
            let bundle = life.cluster;
            if bundle.first() == lane
                && self.bundles.values[lane].bank == bank
                && let Some(time) = bundle.iter().filter_map(|lane| self.time(lane, sweep)).min()
            {
                order.push(Turn { rank: self.rank(bundle), time, bundle });
            }
        }
        // Most bundles are single values, which are numbered nearly in the order of the code.
        let is_plain = |turn: &mut Turn| turn.rank == Rank::Other && turn.bundle.dwords() == 1;
        let mut others: Vec<_> = order.extract_if(.., |turn| !is_plain(turn)).collect();
        others.sort_by_key(|turn| (turn.rank, Reverse(turn.bundle.dwords()), turn.time));
        order.sort_by_key(|turn| turn.time);
        order.splice(..0, others);
        order
    }

    fn rank(&self, bundle: Regs) -> Rank {
        let has_clobber = |gaps: std::ops::Range<u32>| {
            let last = self.clobbered.get(self.clobbered.partition_point(|clobber| clobber.0 >= gaps.end));
            last.is_some_and(|clobber| clobber.0 >= gaps.start)
        };
        if self.bundles.pin(bundle).is_some() {
            Rank::Pinned
        } else if !self.clobbered.is_empty() && bundle.iter().any(|lane| self.segments(lane).any(has_clobber)) {
            Rank::CrossesCalls
        } else if self.wishes.partners(bundle).any(|(_, lane)| self.bundles.pin(single(lane)).is_some()) {
            Rank::NearPin
        } else {
            Rank::Other
        }
    }

    /// The shortest lives go first, so that the most instructions get short encodings.
    fn share_vcc(&mut self, file: &mut File, bundles: impl Iterator<Item = Regs>) {
        let vcc = self.function.target.vcc();
        if self.function.reserved.overlaps(vcc) {
            return;
        }
        let is_mask = |bundle: &Regs| bundle.dwords() == vcc.dwords && self.bundles.values[bundle.first()].likes_vcc;
        let wants_vcc = |bundle: Regs| self.hinted(bundle).any(|first| first == vcc.first);
        let length = |bundle: Regs| self.segments(bundle.first()).map(|gaps| gaps.len()).sum::<usize>();
        let mut masks: Vec<_> = bundles.filter(is_mask).map(|mask| (!wants_vcc(mask), length(mask), mask)).collect();
        masks.sort_by_key(|&(is_indifferent, length, _)| (is_indifferent, length));
        for (.., mask) in masks {
            if self.starts(file, mask, !Places::default()).contains(Register::VCC) {
                self.place(file, mask, Register::VCC);
            }
        }
    }

    /// Where the bundle can start, if it is to stay among these places.
    fn starts(&self, file: &File, bundle: Regs, among: Places) -> Places {
        let free = |lane: Reg| self.segments(lane).fold(among, |free, gaps| free & !file.occupancy.taken(gaps));
        let mut starts = free(bundle.first());
        if bundle.dwords() > 1 {
            let (offset, alignment) = self.bundles.anchor(bundle);
            starts = starts & Places::aligned(offset, alignment);
        }
        (1..bundle.dwords()).fold(starts, |starts, index| starts & (free(bundle.at(index)) >> index))
    }

    fn choose(&self, file: &File, bundle: Regs) -> Option<u8> {
        let starts = self.starts(file, bundle, file.available);
        let cheap = (1..bundle.dwords()).fold(starts & !file.costly, |starts, index| starts & !(file.costly >> index));
        if self.wishes.has_none(bundle) {
            return cheap.lowest().or(starts.lowest());
        }
        let low = cheap & Places::below((file.ceiling + 1).saturating_sub(bundle.dwords().into()));
        let clear =
            self.wishes.clauses(bundle).fold(low, |clear, (index, side)| clear & !(file.sides[side ^ 1] >> index));
        let hinted = self.hinted(bundle).find(|&first| low.contains(first));
        hinted.or(clear.lowest()).or(cheap.lowest()).or(starts.lowest())
    }

    fn place(&mut self, file: &mut File, bundle: Regs, first: u8) {
        for (lane, number) in bundle.iter().zip(first..=u8::MAX) {
            let place = Places::one(number);
            self.segments(lane).for_each(|gaps| file.occupancy.take(gaps, place));
            self.places[lane.index()] = Some(number);
            file.used |= place;
        }
        self.wishes.clauses(bundle).for_each(|(index, side)| file.sides[side] |= Places::one(first + index));
        file.costly = file.costly & !file.used;
        file.ceiling = file.ceiling.max(u32::from(first) + u32::from(bundle.dwords()));
    }
}
