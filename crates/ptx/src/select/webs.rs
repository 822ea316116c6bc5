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
    last_read: Option<u32>,
    parent: u32,
    ranges: Ranges,
    name: Option<Register>,
}

#[derive(Clone, Copy)]
struct Read {
    position: u32,
    /// The first tick at which the register may be written again.
    end: u32,
}

#[derive(Default)]
pub struct Webs {
    /// The time at which the block in each position starts, and then the function's end.
    pub starts: Vec<u32>,
    members: Vec<Member>,
    /// Each with the member's read before it.
    reads: Vec<(Read, Option<u32>)>,
    /// The copies between members, each with its weight.
    links: Vec<(u32, [u32; 2])>,
}

impl Webs {
    /// Gives an open register to a value of the block that was started last.
    pub fn add(&mut self, w: &mut Writer, value: Value, written: u32) {
        let (class, number, home) = (w.class(value), self.members.len() as u32, self.starts.len() as u32 - 1);
        self.members.push(Member {
            class,
            home,
            written,
            last_read: None,
            parent: number,
            ranges: Ranges::new(),
            name: None,
        });
        w.set_register(value, Register { class, number, is_open: true });
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn read(&mut self, source: Operand, position: u32, end: u32) {
        source.open_number().into_iter().for_each(|member| self.add_read(member, Read { position, end }));
    }

    fn add_read(&mut self, member: u32, read: Read) {
        self.reads.push((read, self.members[member as usize].last_read.replace(self.reads.len() as u32)));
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
                    let is_late = is_assembly || result.is_some_and(|result| w.text[result..offset].contains(&b';'));
                    self.add_read(member, Read { position, end: time + 1 + u32::from(is_late) });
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
        // For each block, the last member that was live at its start, and where its range there ends.
        let mut live_in = vec![(u32::MAX, 0); cfg.order().len()];
        let (mut pending, mut crossed) = (Vec::new(), Vec::new());
        for (number, member) in (0..).zip(&mut self.members) {
            let mut at_home = member.written..member.written + 1;
            let indices = std::iter::successors(member.last_read, |&index| self.reads[index as usize].1);
            indices.for_each(|index| pending.push(self.reads[index as usize].0));
            while let Some(Read { position, end }) = pending.pop() {
                let seen = &mut live_in[position as usize];
                if position == member.home {
                    at_home.end = at_home.end.max(end);
                } else if seen.0 == number {
                    seen.1 = seen.1.max(end);
                } else if let predecessors = cfg.predecessors(cfg.order()[position as usize])
                    && spend(budget, predecessors.len())
                {
                    *seen = (number, end);
                    crossed.push(position);
                    for position in predecessors.iter().map(|&from| cfg.position(from)) {
                        pending.push(Read { position, end: self.starts[position as usize + 1] });
                    }
                } else {
                    at_home = 0..u32::MAX;
                    pending.clear();
                    crossed.clear();
                }
            }
            crossed.push(member.home);
            crossed.sort_unstable();
            for position in crossed.drain(..) {
                let (start, end) = (self.starts[position as usize], live_in[position as usize].1);
                append(&mut member.ranges, if position == member.home { at_home.clone() } else { start..end });
            }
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
        let later: Ranges = large.drain(first..).collect();
        let mut later = later.into_iter().peekable();
        for range in small {
            while let Some(earlier) = later.next_if(|other| other.start < range.start) {
                append(large, earlier);
            }
            append(large, range.clone());
        }
        later.for_each(|range| append(large, range));
    }
    fits
}

#[inline]
fn append(ranges: &mut Ranges, range: Range<u32>) {
    match ranges.last_mut() {
        Some(last) if last.end == range.start => last.end = range.end,
        _ => ranges.push(range),
    }
}
