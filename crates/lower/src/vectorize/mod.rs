//! Merges the adjacent loads, and then the adjacent stores, of each block of a legal function into wider ones.
//!
//! It needs `separate_offsets` before it. The accesses are sorted by base and offset, and each run that is contiguous
//! and aligned enough becomes one load where its first load was, or one store where its last store was, if nothing in
//! between may touch the same memory. On the same terms, a load that repeats another is dropped.

mod merge;

use std::ops::Range;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{Align, Block, Effects, Flags, Function, GlobalId, Module, Narrow, Op, Result, Value};

use crate::alias::{Aliases, Extent};
use crate::rewrite::forward_operands;
use crate::{Builder, Target};

/// How many other accesses one may be moved across.
const MAX_CROSSED: usize = 128;
/// How many candidates are tried for one run.
const MAX_CANDIDATES: usize = 64;

#[derive(Clone, Copy)]
struct Candidate {
    value: Value,
    position: usize,
    extent: Extent,
    align: Align,
    is_store: bool,
    /// Only accesses of the same kind merge.
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    /// How many instructions that no access may cross come before it.
    epoch: u32,
    base: Value,
    element_bytes: u32,
    is_narrow: bool,
    flags: u32,
}

impl Candidate {
    /// Whether the next in their order is of the same kind, with no gap before it.
    fn touches(&self, next: &Self) -> bool {
        self.kind == next.kind && next.extent.offset.wrapping_sub(self.extent.offset) as u64 <= self.extent.bytes.into()
    }
}

struct Run {
    /// In the order of their offsets.
    members: SmallVec<[Candidate; 4]>,
    align: Align,
}

/// Tells whether any load repeated another.
pub fn vectorize(module: &Module, target: &dyn Target, id: GlobalId, function: &mut Function) -> Result<bool> {
    let mut pass = Vectorizer {
        target,
        aliases: Aliases::new(module, target, id)?,
        forward: Vec::new(),
        builder: Builder::new(module, function),
        accesses: Vec::new(),
        sorted: Vec::new(),
        repeats: Vec::new(),
    };
    for block in pass.builder.function.blocks.keys() {
        pass.collect(block);
        if pass.merge_runs(block, false) {
            pass.collect(block);
        }
        pass.merge_runs(block, true);
    }
    let Vectorizer { mut forward, repeats, .. } = pass;
    for &(repeat, first) in &repeats {
        forward.extend((forward.len()..function.value_count()).map(Value::new));
        for (old, new) in function.parts(repeat).zip(function.parts(first)) {
            forward[old.index()] = forward[new.index()];
        }
    }
    if !forward.is_empty() {
        function.values().for_each(|value| forward_operands(function, value, &forward));
    }
    Ok(!repeats.is_empty())
}

struct Vectorizer<'a> {
    target: &'a dyn Target,
    aliases: Aliases<'a>,
    builder: Builder<'a>,
    /// The plain loads and stores of the block, in order.
    accesses: Vec<Candidate>,
    /// Its loads or its stores, by kind and offset.
    sorted: Vec<Candidate>,
    forward: Vec<Value>,
    /// Each load that repeats another, and that other.
    repeats: Vec<(Value, Value)>,
}

impl Vectorizer<'_> {
    fn collect(&mut self, block: Block) {
        let (module, function) = (self.builder.module, &*self.builder.function);
        let mut epoch = 1;
        self.accesses.clear();
        for (position, &value) in function.blocks[block].iter().enumerate() {
            let (effects, inst) = (module.effects(function, value), &function[value]);
            let (access, element, count) = match (inst.op, function.operands(value)) {
                (Op::Load(access), _) if effects == Effects::READ => {
                    (access, function.parts(value).next().unwrap_or(value), function.parts(value).len())
                }
                (Op::Store(access), [_, values @ ..]) if effects == Effects::WRITE => (access, values[0], values.len()),
                _ => {
                    epoch += u32::from(effects.intersects(Effects::READ | Effects::WRITE | Effects::OTHER));
                    continue;
                }
            };
            let element_bytes = access.narrow.map_or(module.types.bits(function.ty(element)), Narrow::bits) / 8;
            let extent = Extent::new(function, function.operand(value, 0), element_bytes * count as u32);
            let kind = Kind {
                epoch: if inst.flags.contains(Flags::INVARIANT) { 0 } else { epoch },
                base: extent.base,
                element_bytes,
                is_narrow: access.narrow.is_some(),
                flags: inst.flags.bits(),
            };
            self.accesses.push(Candidate {
                value,
                position,
                extent,
                align: access.align,
                is_store: effects == Effects::WRITE,
                kind,
            });
        }
    }

    /// Returns whether it changed the block.
    fn merge_runs(&mut self, block: Block, stores: bool) -> bool {
        self.sorted.clear();
        self.sorted.extend(self.accesses.iter().filter(|access| access.is_store == stores));
        self.sorted.sort_unstable_by_key(|access| (access.kind, access.extent.offset, access.position));
        if !self.sorted.windows(2).any(|pair| pair[0].touches(&pair[1])) {
            return false;
        }
        let mut sorted = std::mem::take(&mut self.sorted);
        // Loads move past other loads freely.
        let obstacles: Vec<Candidate> =
            self.accesses.iter().copied().filter(|access| stores || access.is_store).collect();
        if !stores {
            sorted.dedup_by(|later, earlier| self.note_repeat(later, earlier, &obstacles));
        }
        let mut runs = Vec::new();
        for group in sorted.chunk_by(|first, second| first.kind == second.kind).filter(|group| group.len() > 1) {
            self.find_runs(group, &obstacles, &mut runs);
        }
        self.sorted = sorted;
        if !runs.is_empty() {
            self.rebuild(block, &runs);
        }
        !runs.is_empty()
    }

    /// Tells whether a load reads what an earlier one has read.
    fn note_repeat(&mut self, later: &Candidate, earlier: &Candidate, obstacles: &[Candidate]) -> bool {
        let function = &*self.builder.function;
        let types = |load: &Candidate| function.parts(load.value).map(|part| function.ty(part));
        let repeats = (later.kind, later.extent.offset) == (earlier.kind, earlier.extent.offset)
            && types(later).eq(types(earlier))
            && merge::narrow_of(&self.builder, later) == merge::narrow_of(&self.builder, earlier)
            && self.can_move(later, earlier.position, obstacles);
        self.repeats.extend(repeats.then_some((later.value, earlier.value)));
        repeats
    }

    fn find_runs(&mut self, group: &[Candidate], obstacles: &[Candidate], runs: &mut Vec<Run>) {
        let base = group[0].extent.base;
        let space = self.builder.ty(base).space();
        let base_align = Align::from_log2(self.builder.known_bits(base).trailing_zeros());
        let best = group.iter().fold(group[0], |best, other| if other.align > best.align { *other } else { best });
        let mut taken = vec![false; group.len()];
        for (start, first) in group.iter().enumerate() {
            let offset = first.extent.offset;
            let implied = best.align.at_offset(offset.wrapping_sub(best.extent.offset) as u64);
            let align = first.align.max(implied).max(base_align.at_offset(offset as u64));
            let mut bytes = self.target.access_bytes(space, u64::MAX, align) as u32;
            while !taken[start] && bytes > first.extent.bytes {
                if let Some(chosen) = self.fill(group, start, bytes, &taken, obstacles) {
                    chosen.iter().for_each(|&index| taken[index] = true);
                    runs.push(Run { members: chosen.iter().map(|&index| group[index]).collect(), align });
                }
                bytes = self.target.access_bytes(space, (bytes - 1).into(), align) as u32;
            }
        }
    }

    /// Accesses that cover `bytes` from the one at `start` exactly, and that can be done at once.
    fn fill(
        &self,
        group: &[Candidate],
        start: usize,
        bytes: u32,
        taken: &[bool],
        obstacles: &[Candidate],
    ) -> Option<SmallVec<[usize; 8]>> {
        let (mut chosen, mut filled) = (SmallVec::<[usize; 8]>::new(), 0);
        for (index, next) in group.iter().enumerate().skip(start).take(MAX_CANDIDATES) {
            let distance = next.extent.offset.wrapping_sub(group[start].extent.offset) as u64;
            if distance > filled.into() || filled == bytes {
                break;
            }
            if distance == filled.into() && !taken[index] && filled + next.extent.bytes <= bytes {
                chosen.push(index);
                filled += next.extent.bytes;
            }
        }
        let anchor = anchor(chosen.iter().map(|&index| &group[index]));
        (filled == bytes && chosen.iter().all(|&index| self.can_move(&group[index], anchor, obstacles)))
            .then_some(chosen)
    }

    fn can_move(&self, access: &Candidate, to: usize, obstacles: &[Candidate]) -> bool {
        if access.kind.epoch == 0 {
            return true;
        }
        let Range { start, end } = access.position.min(to) + 1..access.position.max(to);
        let after = &obstacles[obstacles.partition_point(|other| other.position < start)..];
        let crossed = &after[..after.partition_point(|other| other.position < end)];
        let conflicts = |other: &Candidate| {
            other.kind.epoch != 0 && self.aliases.may_overlap(self.builder.function, access.extent, other.extent)
        };
        crossed.len() <= MAX_CROSSED && !crossed.iter().any(conflicts)
    }

    fn rebuild(&mut self, block: Block, runs: &[Run]) {
        let old = self.builder.restart(block);
        let mut run_at = vec![None; old.len()];
        for run in runs {
            run.members.iter().for_each(|member| run_at[member.position] = Some(run));
        }
        for (position, value) in old.into_iter().enumerate() {
            self.builder.site = self.builder.function[value].site;
            match run_at[position] {
                None => self.builder.place(value),
                Some(run) if anchor(run.members.iter()) != position => {}
                Some(run) if run.members[0].is_store => merge::stores(&mut self.builder, self.target, run),
                Some(run) => {
                    self.forward.extend((self.forward.len()..self.builder.function.value_count()).map(Value::new));
                    merge::loads(&mut self.builder, self.target, run, &mut self.forward);
                }
            }
        }
    }
}

/// Where a run is done: at its first load, or at its last store.
fn anchor<'a>(members: impl Iterator<Item = &'a Candidate>) -> usize {
    let chosen =
        members.reduce(|best, next| if (next.position > best.position) == next.is_store { next } else { best });
    chosen.map_or(0, |member| member.position)
}
