//! Keeps a wave's memory instructions outstanding until a wait proves them complete, and faults on any use of their
//! destinations before that.
//!
//! A wait for a count of N proves an instruction complete if N later ones of the same in-order queue have been issued:
//! were it outstanding, they would be too. One that completes in any order needs a count of zero. Registers are tracked
//! whole. The lanes do not matter, nor does the half that a `d16` load fills, since gfx11 rewrites the other half too.

use std::collections::VecDeque;
use std::ops::Range;

use warpwave_amd_isa::{File, Isa, Register};
use warpwave_sim::{Cause, fault};

use super::counters::{COUNTERS, CounterId, Counting, Queue, Traffic};
use super::facts::{Facts, Roles, Use};
use super::{name, quote};

/// A set of registers. AGPRs share the bits of the VGPRs, from the top down, so it may seem to hold more than it does.
#[derive(Clone, Copy, Default)]
pub struct Footprint([u64; 6]);

impl Footprint {
    pub fn of(registers: impl Iterator<Item = Register>) -> Self {
        let mut set = Self::default();
        registers.for_each(|register| set.insert(register));
        set
    }

    fn insert(&mut self, register: Register) {
        for number in register.range() {
            let bit = match register.file {
                File::Vector => number % 256,
                File::Accumulator => 255 - number % 256,
                File::Scalar => 256 + number % 128,
            };
            self.0[bit / 64] |= 1 << (bit % 64);
        }
    }

    #[inline]
    fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |common, (own, other)| common | own & other) != 0
    }
}

#[derive(Clone, Copy)]
struct Outstanding<'a> {
    facts: &'a Facts,
    destination: Option<Register>,
    /// The time at which it completes.
    ready: u64,
}

/// What one counter counts, the oldest first.
#[derive(Default)]
struct Counted<'a> {
    in_order: VecDeque<Outstanding<'a>>,
    /// How many have ever joined `in_order`.
    issued: u64,
    /// Only those with a destination. Their number is bounded, as no two may have the same.
    any_order: Vec<Outstanding<'a>>,
    any_order_ready: u64,
}

#[derive(Default)]
pub struct Waits<'a> {
    counters: [Counted<'a>; COUNTERS],
    /// At least the destinations of all that is outstanding.
    pending: Footprint,
}

impl<'a> Waits<'a> {
    /// `touched` holds all the instruction's registers.
    #[inline]
    pub fn check(&self, isa: Isa, facts: &Facts, touched: &Footprint, traffic: Traffic) -> Result<(), Cause> {
        if self.pending.meets(touched) { self.search(isa, facts, traffic) } else { Ok(()) }
    }

    pub fn check_complete(&self, isa: Isa) -> Result<(), Cause> {
        match self.all().find(|entry| entry.2.destination.is_some()) {
            Some((.., load)) => fault!("the shader ends while {} may still be outstanding", quote(isa, load.facts)),
            None => Ok(()),
        }
    }

    fn search(&self, isa: Isa, facts: &Facts, traffic: Traffic) -> Result<(), Cause> {
        for &used in &facts.uses {
            // A load may overwrite the destination of an earlier one that is sure to return first.
            let follows = |queue: Queue| {
                queue.in_order
                    && Counting::of(isa).writes_in_order(queue.counter)
                    && !used.roles.intersects(Roles::READS)
                    && matches!(traffic, Traffic::Joins(queues) if queues == [queue])
            };
            let mut conflicts = self.all().filter(|&(queue, _, load)| {
                load.destination.is_some_and(|register| register.overlaps(used.register)) && !follows(queue)
            });
            if let Some(first) = conflicts.next() {
                return report(isa, used, first.2.facts, std::iter::once(first).chain(conflicts));
            }
        }
        Ok(())
    }

    /// All that is outstanding, with its queue and the highest count that proves it complete; the latest first.
    fn all(&self) -> impl Iterator<Item = (Queue, usize, Outstanding<'a>)> {
        self.counters.iter().enumerate().flat_map(|(counter, counted)| {
            let any_order = counted.any_order.iter().map(move |&load| (Queue { counter, in_order: false }, 0, load));
            let in_order = counted.in_order.iter().rev().enumerate();
            any_order.chain(in_order.map(move |(later, &load)| (Queue { counter, in_order: true }, later, load)))
        })
    }

    /// The numbers of what is outstanding in order, counted from the wave's start.
    pub fn numbers(&self, counter: CounterId) -> Range<u64> {
        let counted = &self.counters[counter];
        counted.issued - counted.in_order.len() as u64..counted.issued
    }

    /// Counts an instruction that completes at `ready`. Gives the time until which a full counter stalls it.
    pub fn join(&mut self, isa: Isa, facts: &'a Facts, queues: &[Queue], ready: u64) -> u64 {
        let destination = facts.instruction.dst[0].register();
        let (joining, mut stall) = (Outstanding { facts, destination, ready }, None);
        for queue in queues {
            let counted = &mut self.counters[queue.counter];
            if queue.in_order {
                if counted.in_order.len() == Counting::of(isa).counters[queue.counter].most.into() {
                    stall = stall.max(counted.in_order.pop_front().map(|oldest| oldest.ready));
                }
                counted.in_order.push_back(joining);
                counted.issued += 1;
            } else {
                counted.any_order.extend(destination.map(|_| joining));
                counted.any_order_ready = counted.any_order_ready.max(ready);
            }
        }
        destination.into_iter().for_each(|register| self.pending.insert(register));
        stall.unwrap_or(0)
    }

    /// Waits until each counter is at most its count. Gives the time at which that is so.
    pub fn wait(&mut self, counts: [u8; COUNTERS]) -> u64 {
        let (mut time, mut pending) = (0, Footprint::default());
        for (counted, count) in self.counters.iter_mut().zip(counts) {
            while counted.in_order.len() > count.into() {
                time = counted.in_order.pop_front().map_or(time, |done| time.max(done.ready));
            }
            if count == 0 {
                counted.any_order.clear();
                time = time.max(counted.any_order_ready);
            }
            for load in counted.in_order.iter().chain(&counted.any_order) {
                load.destination.into_iter().for_each(|register| pending.insert(register));
            }
        }
        self.pending = pending;
        time
    }
}

#[cold]
fn report<'a>(
    isa: Isa,
    used: Use,
    load: &Facts,
    conflicts: impl Iterator<Item = (Queue, usize, Outstanding<'a>)>,
) -> Result<(), Cause> {
    let mut counts = [None; COUNTERS];
    for (queue, count, _) in conflicts {
        counts[queue.counter].get_or_insert(count);
    }
    let cure = Counting::of(isa).wait_text((0..).zip(counts).filter_map(|(counter, count)| Some((counter, count?))));
    let (register, verb, load) = (name(isa, used.register), used.verb(), quote(isa, load));
    fault!("{register} is {verb} while {load} may still be outstanding; it needs {cure} first")
}
