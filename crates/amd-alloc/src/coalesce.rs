//! Gives the two sides of copies one place, where their lives allow it and those in the deepest loops first.
//!
//! A *bundle* is a cluster that hosts others. Each value of the host is a *lane*, which stands for the values that share
//! its place and has all their segments. A cluster moves only into one that contains it, so bundles never get wider.

use std::cmp::Reverse;

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap};
use warpwave_amd_mir::{BlockId, Function, Reg, Regs};
use warpwave_ir::{Result, bail};

use crate::program::{Action, Program, Purpose, Value, representative};
use crate::ranges::{Life, Segment, Segments};

pub struct Bundles {
    /// A value that is not a lane has no segments left.
    pub lives: PrimaryMap<Reg, Life>,
    /// With the pins and the likings of what each lane stands for.
    pub values: PrimaryMap<Reg, Value>,
    /// Each value's lane.
    pub lanes: PrimaryMap<Reg, Reg>,
    /// Pairs of values that were left apart but gain from sharing a place, the greatest gain first.
    pub hints: Vec<(Reg, Reg)>,
}

/// Which copies are coalesced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zeal {
    All,
    /// A pair whose high half is a constant hosts no long life, which would keep one of the aligned places to itself.
    Careful,
    None,
}

/// How many steps a long life spans.
const LONG_LIFE: u32 = 64;

/// `accumulations` and the program's ties always get one place.
pub fn coalesce(
    function: &Function,
    program: &Program,
    lives: PrimaryMap<Reg, Life>,
    accumulations: &[(Regs, Regs)],
    zeal: Zeal,
) -> Result<Bundles> {
    let lanes = program.values.keys().collect();
    let mut bundles = Bundles { lives, values: program.values.clone(), lanes, hints: Vec::new() };
    for &(result, source) in program.ties.iter().chain(accumulations) {
        if !bundles.merge(result.first(), source.first(), true) {
            bail!("a result cannot take the registers of the operand that it is tied to");
        }
    }
    let mut padded = EntitySet::new();
    for position in (0..program.position()).filter(|_| zeal == Zeal::Careful) {
        if let (Action::Set(_), &[high], _) = program.step(position)
            && let pair = bundles.lives[high.first()].cluster
            && pair.dwords() == 2
            && pair.first() != high.first()
        {
            padded.insert(pair.first());
        }
    }
    for position in deepest_first(function).flat_map(|block| program.positions(block)) {
        if let (Action::Copy, &[to], &[from]) = program.step(position)
            && program.bank(to) == program.bank(from)
            && (zeal == Zeal::None
                || padded.contains(to.first()) && bundles.is_long(from.first())
                || !bundles.merge(to.first(), from.first(), false))
        {
            bundles.hints.push((to.first(), from.first()));
        }
    }
    bundles
        .hints
        .extend(program.hints.iter().filter(|hint| program.values[hint.0].bank == program.values[hint.1].bank));
    program.values.keys().for_each(|reg| bundles.lanes[reg] = representative(&mut bundles.lanes, reg));
    Ok(bundles)
}

/// The blocks, those in the deepest loops first.
pub fn deepest_first(function: &Function) -> impl Iterator<Item = BlockId> + use<> {
    let mut blocks: Vec<_> = function.blocks.keys().collect();
    blocks.sort_by_key(|&block| Reverse(function.blocks[block].loop_depth));
    blocks.into_iter()
}

impl Bundles {
    /// The lane's bundle, and its index there.
    pub fn locate(&self, lane: Reg) -> (Regs, u8) {
        let bundle = self.lives[lane].cluster;
        (bundle, (lane.index() - bundle.first().index()) as u8)
    }

    /// The index of a lane whose place must be a multiple of a number, and that number. The others' alignment follows.
    pub fn anchor(&self, bundle: Regs) -> (u8, u8) {
        let alignments = (0..bundle.dwords()).map(|index| (index, self.lives[bundle.at(index)].alignment));
        alignments.max_by_key(|anchor| anchor.1).unwrap_or((0, 1))
    }

    pub fn pin(&self, bundle: Regs) -> Option<u8> {
        if let Purpose::Pinned(number) = self.values[bundle.first()].purpose { Some(number) } else { None }
    }

    fn is_long(&mut self, reg: Reg) -> bool {
        let segments = &self.lives[representative(&mut self.lanes, reg)].segments;
        segments.first().zip(segments.last()).is_some_and(|(first, last)| last.end - first.start > LONG_LIFE)
    }

    /// Whether the two values share a lane afterwards.
    fn merge(&mut self, a: Reg, b: Reg, is_forced: bool) -> bool {
        let (a, b) = (representative(&mut self.lanes, a), representative(&mut self.lanes, b));
        let (mut host, mut guest) = (self.locate(a), self.locate(b));
        if host.0 == guest.0 {
            return a == b;
        }
        if host.0.dwords() < guest.0.dwords() {
            std::mem::swap(&mut host, &mut guest);
        }
        let Some(offset) = host.1.checked_sub(guest.1).filter(|offset| offset + guest.0.dwords() <= host.0.dwords())
        else {
            return false;
        };
        let (host, guest) = (host.0, guest.0);
        let (host_anchor, guest_anchor) = (self.anchor(host), self.anchor(guest));
        let pairs = || Regs::new(host.at(offset), guest.dwords()).iter().zip(guest.iter());
        if host_anchor.0.abs_diff(guest_anchor.0 + offset) % host_anchor.1.min(guest_anchor.1) != 0
            || !is_forced && (self.pin(host).is_some() || self.pin(guest).is_some())
            || pairs().any(|(lane, reg)| conflict(&self.lives[lane].segments, &self.lives[reg].segments))
        {
            return false;
        }
        for (lane, reg) in pairs() {
            let (segments, alignment) = (std::mem::take(&mut self.lives[reg].segments), self.lives[reg].alignment);
            let life = &mut self.lives[lane];
            unite(&mut life.segments, segments);
            life.alignment = life.alignment.max(alignment);
            self.values[lane].likes_vcc |= self.values[reg].likes_vcc;
            self.lanes[reg] = lane;
        }
        true
    }
}

/// Whether different contents are live at once.
pub fn conflict(a: &Segments, b: &Segments) -> bool {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    few.iter().any(|own| {
        let later = &many[many.partition_point(|other| other.end <= own.start)..];
        later.iter().take_while(|other| other.start < own.end).any(|other| other.content != own.content)
    })
}

/// The two sides of a copy touch, so most segments only lengthen another and move none.
pub fn unite(segments: &mut Segments, mut more: Segments) {
    if segments.len() < more.len() {
        std::mem::swap(segments, &mut more);
    }
    for new in more {
        let is_same = |other: &Segment| other.content == new.content;
        let first = segments.partition_point(|other| other.end < new.start + u32::from(!is_same(other)));
        let count = segments[first..].iter().take_while(|other| other.start <= new.end && is_same(other)).count();
        if count == 0 {
            segments.insert(first, new);
            continue;
        }
        let (start, end) = (segments[first].start.min(new.start), segments[first + count - 1].end.max(new.end));
        segments[first] = Segment { start, end, ..new };
        if count > 1 {
            segments.drain(first + 1..first + count);
        }
    }
}
