//! Writes to LDS that a wave has not waited for.
//!
//! A wave's own LDS instructions keep their order, but those of different waves do not, and a barrier waits for no
//! counter. So what was outstanding when its wave reached a barrier must not be read by other waves before the next one.
//! A load from memory into LDS is not even in order with its own wave's reads.

use std::collections::VecDeque;
use std::ops::Range;

use warpwave_amd_isa::{Isa, Kind, Shape, Switches};
use warpwave_sim::{Cause, fault};

use super::counters::{COUNTERS, CounterId, Counting, Traffic};
use super::facts::{Facts, Kinds};
use super::quote;
use super::waits::Waits;

/// The bytes of LDS that one instruction has touched, in runs.
#[derive(Default)]
pub struct Accesses {
    pub(super) wanted: bool,
    runs: Vec<Range<u32>>,
}

impl Accesses {
    #[inline]
    pub fn note(&mut self, address: u64, size: u32) {
        if !self.wanted {
            return;
        }
        let (start, end) = (address as u32, (address as u32).saturating_add(size));
        match self.runs.last_mut() {
            Some(last) if (last.start..=last.end).contains(&start) => last.end = last.end.max(end),
            _ => self.runs.push(start..end),
        }
    }
}

/// What an instruction may do to LDS. Atomics need no order among themselves, and are not followed.
#[derive(Clone, Copy)]
pub enum Effect {
    None,
    Reads,
    Writes(CounterId),
}

impl Effect {
    pub fn of(facts: &Facts, traffic: Traffic) -> Self {
        let (instruction, lds) = (&facts.instruction, facts.kinds.contains(Kinds::LDS));
        match (instruction.row().kind, traffic) {
            (Kind::Store(_), Traffic::Joins([queue])) if lds => Self::Writes(queue.counter),
            (Kind::Load(access), Traffic::Joins([queue]))
                if access.shape == Shape::ToLds || instruction.has(Switches::LDS) =>
            {
                Self::Writes(queue.counter)
            }
            (Kind::Load(_), _) => Self::Reads,
            _ => Self::None,
        }
    }
}

#[derive(Clone)]
pub struct Write<'a> {
    facts: &'a Facts,
    counter: CounterId,
    /// Its place among all that the counter has counted in order.
    number: u64,
    bytes: Range<u32>,
}

#[derive(Default)]
pub struct Writes<'a> {
    /// For each counter, the oldest first.
    own: [VecDeque<Write<'a>>; COUNTERS],
    /// What the other waves had outstanding at the last barrier.
    pub foreign: Vec<Write<'a>>,
    /// Where a barrier is split: what was outstanding at this wave's signal, until it has passed.
    pub signalled: Option<Vec<Write<'a>>>,
}

impl<'a> Writes<'a> {
    /// Whether the instruction's accesses matter.
    #[inline]
    pub fn concern(&self, effect: Effect) -> bool {
        match effect {
            Effect::None => false,
            Effect::Reads => !self.foreign.is_empty() || self.transfers().next().is_some(),
            Effect::Writes(_) => true,
        }
    }

    /// The wave's own loads into LDS. They have a counter to themselves.
    fn transfers(&self) -> impl Iterator<Item = &Write<'a>> {
        self.own.iter().filter(|writes| writes.front().is_some_and(|w| w.facts.kinds.contains(Kinds::VMEM))).flatten()
    }

    pub fn outstanding(&self) -> impl Iterator<Item = &Write<'a>> {
        self.own.iter().flatten()
    }

    pub fn forget_completed(&mut self, waits: &Waits) {
        for (counter, writes) in self.own.iter_mut().enumerate() {
            while writes.pop_front_if(|write| write.number < waits.numbers(counter).start).is_some() {}
        }
    }

    pub fn add(&mut self, facts: &'a Facts, counter: CounterId, waits: &Waits, accesses: &mut Accesses) {
        let number = waits.numbers(counter).end - 1;
        self.own[counter].extend(accesses.runs.drain(..).map(|bytes| Write { facts, counter, number, bytes }));
    }

    pub fn check_read(&self, isa: Isa, accesses: &mut Accesses) -> Result<(), Cause> {
        for read in accesses.runs.drain(..) {
            let overlaps = |write: &&Write| write.bytes.start < read.end && read.start < write.bytes.end;
            let (write, whose, when) = match (self.transfers().find(overlaps), self.foreign.iter().find(overlaps)) {
                (Some(write), _) => (write, "", "first"),
                (_, Some(write)) => (write, "another wave's ", "before the barrier"),
                _ => continue,
            };
            let (offset, writer) = (read.start.max(write.bytes.start), quote(isa, write.facts));
            let cure = Counting::of(isa).wait_text([(write.counter, 0)].into_iter());
            fault!(
                "LDS offset {offset} is read while {whose}{writer} may still be outstanding; it needs {cure} {when}"
            );
        }
        Ok(())
    }
}
