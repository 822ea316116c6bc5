//! Places the bundles of one bank, whole and the most constrained first: where a hint says, or else as low as they fit.

use cranelift_entity::EntityRef;
use warpwave_amd_isa::Register;
use warpwave_amd_mir::{Bank, Function, Reg, Regs};

use crate::coalesce::Bundles;
use crate::occupancy::{Occupancy, Places};
use crate::program::Program;

/// Why a bundle found no place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crowding {
    Everywhere,
    /// It has to outlive a call, or something else that overwrites registers.
    AcrossCalls,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Pinned,
    CrossesCalls,
    NearPin,
    Other,
}

/// The lane of a bundle would like to share the place of another lane.
#[derive(Clone, Copy)]
struct Hint {
    bundle: Reg,
    index: u8,
    other: Reg,
}

pub struct Colouring<'a> {
    function: &'a Function,
    program: &'a Program,
    bundles: &'a Bundles,
    clobbered: &'a [(u32, u16)],
    hints: Vec<Hint>,
    /// Where the hints of each bundle start.
    first_hints: Vec<u32>,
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
    /// Hints are followed only below this number, which the file would reach anyway.
    ceiling: u32,
}

impl<'a> Colouring<'a> {
    pub fn new(
        function: &'a Function,
        program: &'a Program,
        bundles: &'a Bundles,
        clobbered: &'a [(u32, u16)],
    ) -> Self {
        let hint = |own: Reg, other: Reg| {
            let (bundle, index) = bundles.locate(bundles.lanes[own]);
            Hint { bundle: bundle.first(), index, other: bundles.lanes[other] }
        };
        let mut hints: Vec<Hint> = bundles.hints.iter().flat_map(|&(a, b)| [hint(a, b), hint(b, a)]).collect();
        hints.sort_by_key(|hint| hint.bundle);
        let mut first_hints = vec![0; bundles.lanes.len()];
        hints.iter().enumerate().rev().for_each(|(index, hint)| first_hints[hint.bundle.index()] = index as u32);
        Self { function, program, bundles, clobbered, hints, first_hints, places: vec![None; bundles.lanes.len()] }
    }

    /// The registers that are used. `pressure` is the least number of them that there can be.
    pub fn fill(&mut self, bank: Bank, available: Places, pressure: u32) -> Result<Places, Crowding> {
        let mut file = File {
            occupancy: Occupancy::new(self.program.steps.len()),
            available,
            costly: Places::of(&self.function.preserved, bank),
            used: Places::default(),
            ceiling: if bank == Bank::Scalar { Places::COUNT } else { pressure },
        };
        for &(gap, set) in self.clobbered {
            file.occupancy.take(gap..gap + 1, Places::of(&self.program.clobbers[usize::from(set)], bank));
        }
        let order = self.order(bank);
        let (pinned, others) = order.split_at(order.partition_point(|entry| entry.0 == Rank::Pinned));
        for &(_, bundle) in pinned {
            self.place(&mut file, bundle, self.bundles.pin(bundle).unwrap_or_default());
        }
        if bank == Bank::Scalar {
            self.share_vcc(&mut file, others.iter().map(|entry| entry.1));
        }
        for &(rank, bundle) in others {
            if self.places[bundle.first().index()].is_none() {
                let crowding = if rank == Rank::CrossesCalls { Crowding::AcrossCalls } else { Crowding::Everywhere };
                let first = self.choose(&file, bundle).ok_or(crowding)?;
                self.place(&mut file, bundle, first);
            }
        }
        Ok(file.used)
    }

    fn segments(&self, lane: Reg) -> impl Iterator<Item = std::ops::Range<u32>> {
        self.bundles.lives[lane].segments.iter().map(|segment| segment.start..segment.end)
    }

    fn hints(&self, bundle: Regs) -> impl Iterator<Item = &Hint> {
        let first = bundle.first();
        self.hints[self.first_hints[first.index()] as usize..].iter().take_while(move |hint| hint.bundle == first)
    }

    fn order(&self, bank: Bank) -> Vec<(Rank, Regs)> {
        let mut order = Vec::new();
        for (lane, life) in &self.bundles.lives {
            let bundle = life.cluster;
            if bundle.first() == lane
                && self.bundles.values[lane].bank == bank
                && let Some(start) = bundle.iter().filter_map(|lane| Some(self.segments(lane).next()?.start)).min()
            {
                let width = u64::from(u8::MAX - bundle.dwords());
                let rank = self.rank(bundle);
                order.push(((rank as u64) << 40 | width << 32 | u64::from(start), rank, bundle));
            }
        }
        order.sort_by_key(|entry| entry.0);
        order.into_iter().map(|(_, rank, bundle)| (rank, bundle)).collect()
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
        } else if self.hints(bundle).any(|hint| self.bundles.pin(self.bundles.locate(hint.other).0).is_some()) {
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
        let wants_vcc =
            |bundle: Regs| self.hints(bundle).any(|hint| self.places[hint.other.index()] == Some(vcc.first));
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
        let (offset, alignment) = self.bundles.anchor(bundle);
        (0..bundle.dwords()).fold(Places::aligned(offset, alignment), |starts, index| {
            let free = self.segments(bundle.at(index)).fold(among, |free, gaps| free & !file.occupancy.taken(gaps));
            starts & (free >> index)
        })
    }

    fn choose(&self, file: &File, bundle: Regs) -> Option<u8> {
        let starts = self.starts(file, bundle, file.available);
        let cheap = (0..bundle.dwords()).fold(starts, |starts, index| starts & !(file.costly >> index));
        let low = cheap & Places::below((file.ceiling + 1).saturating_sub(bundle.dwords().into()));
        let mut hinted = self.hints(bundle).filter_map(|hint| self.places[hint.other.index()]?.checked_sub(hint.index));
        hinted.find(|&first| low.contains(first)).or(cheap.lowest()).or(starts.lowest())
    }

    fn place(&mut self, file: &mut File, bundle: Regs, first: u8) {
        for (lane, number) in bundle.iter().zip(first..=u8::MAX) {
            let place = Places::one(number);
            self.segments(lane).for_each(|gaps| file.occupancy.take(gaps, place));
            self.places[lane.index()] = Some(number);
            file.used |= place;
        }
        file.costly = file.costly & !file.used;
        file.ceiling = file.ceiling.max(u32::from(first) + u32::from(bundle.dwords()));
    }
}
