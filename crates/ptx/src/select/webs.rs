//! Gives one register to the values that a phi or a tied operand of inline assembly would copy between.
//!
//! Such values have open registers while the text is drafted, so their live ranges come from the reads that were really
//! written, after all folding. Two webs then join if their ranges do not meet, the most often executed copies first.
//!
//! ptxas removes most copies by itself, but it runs a pipeline of `wgmma` one by one if it finds a copy of an
//! accumulator in flight.
//!
//! Each label and each instruction takes two ticks of time: it reads at the first and writes at the second.

use std::cmp::Reverse;
use std::ops::Range;

use smallvec::SmallVec;
use warpwave_ir::{Cfg, Value};

use crate::syntax::{Class, Move, Operand, Register};
use crate::writer::{Hole, Writer};

/// How many blocks and ranges are visited for each tick of the function. After that, the copies stay.
const BUDGET: usize = 16;

/// Sorted, and apart from each other.
type Ranges = SmallVec<[Range<u32>; 2]>;

/// An open register. `ranges` and `name` are those of the whole web, at its root.
struct Member {
    class: Class,
    /// The position of the block that defines it.
    home: u32,
    written: u32,
    parent: u32,
    ranges: Ranges,
    name: Option<Register>,
}

#[derive(Clone, Copy)]
struct Read {
    member: u32,
    position: u32,
    /// The first tick at which the register may be written again.
    end: u32,
}

#[derive(Default)]
pub struct Webs {
    /// The time at which the block in each position starts, and then the function's end.
    pub starts: Vec<u32>,
    members: Vec<Member>,
    reads: Vec<Read>,
    /// The copies between members, each with its weight.
    links: Vec<(u32, [u32; 2])>,
}

impl Webs {
    /// Gives an open register to a value of the block that was started last.
    pub fn add(&mut self, w: &mut Writer, value: Value, written: u32) {
        let (class, number, home) = (w.class(value), self.members.len() as u32, self.starts.len() as u32 - 1);
        self.members.push(Member { class, home, written, parent: number, ranges: Ranges::new(), name: None });
        w.set_register(value, Register { class, number, is_open: true });
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn read(&mut self, source: Operand, position: u32, end: u32) {
        self.reads.extend(source.open_number().map(|member| Read { member, position, end }));
    }

    /// Notes a copy whose source must last until `end`.
    pub fn link(&mut self, copy: Move, position: u32, end: u32, weight: u32) {
        self.read(copy.source, position, end);
        if let Some(source) = copy.source.open_number().filter(|_| copy.target.is_open) {
            self.links.push((weight, [copy.target.number, source]));
        }
    }

    /// Notes the reads of the instruction at `time`, whose holes start at `first`. What it reads after it has written a
    /// result cannot share that result's register, and of inline assembly we do not know the order.
    pub fn note_instruction(&mut self, w: &Writer, first: usize, position: u32, time: u32, is_assembly: bool) {
        let mut result = None;
        for &(offset, ref hole) in &w.holes[first..] {
            match *hole {
                Hole::Moves(ref moves) => moves.iter().for_each(|&copy| self.link(copy, position, time + 1, u32::MAX)),
                Hole::Register(member) if self.members[member as usize].written == time + 1 => {
                    result.get_or_insert(offset);
                }
                Hole::Register(member) => {
                    let is_late = is_assembly || result.is_some_and(|result| w.text[result..offset].contains(';'));
                    self.reads.push(Read { member, position, end: time + 1 + u32::from(is_late) });
                }
            }
        }
    }

    /// Runs once all reads are known.
    pub fn join(&mut self, cfg: &Cfg) {
        if self.members.is_empty() {
            return;
        }
        let mut budget = BUDGET * self.starts[cfg.order().len()] as usize;
        self.find_ranges(cfg, &mut budget);
        let mut links = std::mem::take(&mut self.links);
        links.sort_by_key(|link| Reverse(link.0));
        for (_, pair) in links {
            let mut roots = pair.map(|member| self.root(member));
            roots.sort_by_key(|&root| self.members[root].ranges.len());
            if let Ok([small, large]) = self.members.get_disjoint_mut(roots)
                && absorb(&mut large.ranges, &small.ranges, &mut budget)
            {
                small.parent = roots[1] as u32;
            }
        }
    }

    /// Follows each read back to the definition.
    fn find_ranges(&mut self, cfg: &Cfg, budget: &mut usize) {
        self.reads.sort_unstable_by_key(|read| read.member);
        let mut live_in = vec![u32::MAX; cfg.order().len()];
        let (mut reads, mut pending, mut found) = (self.reads.iter().peekable(), Vec::new(), Ranges::new());
        for (number, member) in (0..).zip(&mut self.members) {
            pending.extend(std::iter::from_fn(|| reads.next_if(|read| read.member == number).copied()));
            found.push(member.written..member.written + 1);
            while let Some(Read { position, end, .. }) = pending.pop() {
                if position == member.home {
                    found[0].end = found[0].end.max(end);
                    continue;
                }
                found.push(self.starts[position as usize]..end);
                let predecessors = cfg.predecessors(cfg.order()[position as usize]);
                if std::mem::replace(&mut live_in[position as usize], number) == number {
                    continue;
                }
                if !spend(budget, predecessors.len()) {
                    found.push(0..u32::MAX);
                    pending.clear();
                    break;
                }
                let positions = predecessors.iter().map(|&from| cfg.position(from));
                let at_end = |position| Read { member: number, position, end: self.starts[position as usize + 1] };
                pending.extend(positions.map(at_end));
            }
            found.sort_unstable_by_key(|range| range.start);
            fuse(&mut found, 1);
            member.ranges.extend(found.drain(..));
        }
    }

    fn root(&mut self, mut member: u32) -> usize {
        loop {
            let parent = self.members[member as usize].parent;
            if parent == member {
                return member as usize;
            }
            self.members[member as usize].parent = self.members[parent as usize].parent;
            member = parent;
        }
    }

    /// The register that stands for an open one's whole web. Others stand for themselves.
    pub fn web(&mut self, register: Register) -> Register {
        if register.is_open { Register { number: self.root(register.number) as u32, ..register } } else { register }
    }

    /// Whether a web holds a value as the block in `position` starts.
    pub fn is_live(&self, web: Register, position: u32) -> bool {
        let start = self.starts[position as usize];
        meets(&self.members[web.number as usize].ranges, &(start..start + 1))
    }

    /// The register that the text has for an open one.
    pub fn name(&mut self, w: &mut Writer, member: u32) -> Register {
        let root = self.root(member);
        let Member { class, name, .. } = &mut self.members[root];
        *name.get_or_insert_with(|| w.temporary(*class))
    }
}

fn spend(budget: &mut usize, amount: usize) -> bool {
    budget.checked_sub(amount).inspect(|&left| *budget = left).is_some()
}

fn meets(ranges: &Ranges, other: &Range<u32>) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= other.start)).is_some_and(|range| range.start < other.end)
}

/// Adds the small list to the large one, unless they meet.
fn absorb(large: &mut Ranges, small: &Ranges, budget: &mut usize) -> bool {
    let first = large.partition_point(|range| range.start < small[0].start);
    let fits = spend(budget, small.len())
        && !small.iter().any(|range| meets(large, range))
        && spend(budget, large.len() - first);
    if fits {
        large.extend(small.iter().cloned());
        large[first..].sort_by_key(|range| range.start);
        fuse(large, first.max(1));
    }
    fits
}

/// Makes one of sorted ranges that touch, from the index `first` on.
fn fuse(ranges: &mut Ranges, first: usize) {
    let mut last = first - 1;
    for index in first..ranges.len() {
        if ranges[index].start <= ranges[last].end {
            ranges[last].end = ranges[last].end.max(ranges[index].end);
        } else {
            last += 1;
            ranges.swap(last, index);
        }
    }
    ranges.truncate(last + 1);
}
