//! Finds accesses to shared memory that nothing orders.
//!
//! Threads that run in lockstep form one agent. Each agent counts its own epochs, which end when it synchronises, and
//! has a vector clock with the last epoch of every agent that is ordered before it. Each word of memory remembers its
//! accesses since the whole block last met. A new access races with a remembered one that its agent's clock does not
//! cover, unless both read, both are atomic, or both write the same value.

use std::collections::HashMap;
use std::rc::Rc;

use crate::{Accessor, Cause, fault};

const WORD: usize = 4;
const WRITES: usize = 1;
const ATOMIC: usize = 2;
/// By the flags above.
const KINDS: [&str; 4] = ["a read", "a write", "an atomic read", "an atomic write"];

/// Agents that have just met share one.
type VectorClock = Rc<[u32]>;

#[derive(Clone, Copy)]
struct Access {
    thread: u32,
    epoch: u32,
    /// A bit for each byte of the word.
    bytes: u8,
}

#[derive(Clone, Default)]
struct Word {
    /// The accesses count only while this is the detector's.
    generation: u64,
    by_kind: [Vec<Access>; KINDS.len()],
}

pub(crate) struct Races {
    lockstep: u32,
    epochs: Vec<u32>,
    clocks: Vec<VectorClock>,
    objects: HashMap<u64, VectorClock>,
    words: Vec<Word>,
    /// How often the whole block has met.
    generation: u64,
}

impl Races {
    pub fn new(len: usize, threads: u32, lockstep: u32) -> Self {
        let agents = threads.div_ceil(lockstep) as usize;
        Self {
            lockstep,
            epochs: vec![1; agents],
            clocks: std::iter::repeat_n(vec![0; agents].into(), agents).collect(),
            objects: HashMap::new(),
            words: vec![Word::default(); len.div_ceil(WORD)],
            generation: 0,
        }
    }

    fn agent(&self, thread: u32) -> usize {
        (thread / self.lockstep) as usize
    }

    /// `old` is what the memory holds at `offset`, and `new` what a write puts there.
    pub fn access(&mut self, by: Accessor, offset: usize, old: &[u8], new: Option<&[u8]>) -> Result<(), Cause> {
        let kind = if by.atomic { ATOMIC } else { 0 } | if new.is_some() { WRITES } else { 0 };
        let (end, epoch) = (offset + old.len(), self.epochs[self.agent(by.thread)]);
        for index in offset / WORD..end.div_ceil(WORD) {
            let (mut bytes, mut changed) = (0, 0);
            for at in offset.max(index * WORD)..end.min((index + 1) * WORD) {
                bytes |= 1 << (at % WORD);
                changed |= u8::from(new.is_some_and(|new| new[at - offset] != old[at - offset])) << (at % WORD);
            }
            let access = Access { thread: by.thread, epoch, bytes };
            self.words[index].enter(self.generation);
            self.check(index, kind, access, changed)?;
            remember(&mut self.words[index].by_kind[kind], access);
        }
        Ok(())
    }

    fn check(&self, index: usize, kind: usize, access: Access, changed: u8) -> Result<(), Cause> {
        let agent = self.agent(access.thread);
        for (earlier_kind, earlier) in self.words[index].by_kind.iter().enumerate() {
            let bytes = if kind & earlier_kind & WRITES != 0 { changed } else { access.bytes };
            if bytes == 0 || (kind | earlier_kind) & WRITES == 0 || kind & earlier_kind & ATOMIC != 0 {
                continue;
            }
            for earlier in earlier.iter().filter(|earlier| earlier.bytes & bytes != 0) {
                let other = self.agent(earlier.thread);
                if other != agent && earlier.epoch > self.clocks[agent][other] {
                    fault!(
                        "a race at offset {} of shared memory: nothing orders {} by thread {} and {} by thread {}",
                        index * WORD + (earlier.bytes & bytes).trailing_zeros() as usize,
                        KINDS[earlier_kind],
                        earlier.thread,
                        KINDS[kind],
                        access.thread
                    );
                }
            }
        }
        Ok(())
    }

    pub fn synchronize(&mut self, threads: impl Iterator<Item = u32>) {
        let mut agents: Vec<_> = threads.map(|thread| self.agent(thread)).collect();
        agents.sort_unstable();
        agents.dedup();
        let mut joined: VectorClock = vec![0; self.epochs.len()].into();
        for alike in agents.chunk_by(|&a, &b| Rc::ptr_eq(&self.clocks[a], &self.clocks[b])) {
            join(&mut joined, &self.clocks[alike[0]]);
        }
        agents.iter().for_each(|&agent| end_epoch(&mut self.epochs, agent, &mut joined));
        agents.iter().for_each(|&agent| self.clocks[agent] = joined.clone());
        self.generation += u64::from(agents.len() == self.epochs.len());
    }

    pub fn release(&mut self, thread: u32, object: u64) {
        let agent = self.agent(thread);
        let clock = self.objects.entry(object).or_insert_with(|| self.clocks[agent].clone());
        join(clock, &self.clocks[agent]);
        end_epoch(&mut self.epochs, agent, clock);
    }

    pub fn acquire(&mut self, thread: u32, object: u64) {
        let agent = self.agent(thread);
        if let Some(clock) = self.objects.get(&object) {
            join(&mut self.clocks[agent], clock);
        }
    }
}

impl Word {
    fn enter(&mut self, generation: u64) {
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.by_kind.iter_mut().for_each(Vec::clear);
        }
    }
}

fn join(clock: &mut VectorClock, other: &[u32]) {
    Rc::make_mut(clock).iter_mut().zip(other).for_each(|(epoch, other)| *epoch = *other.max(epoch));
}

/// Makes `clock` cover what the agent has done so far, and nothing that it does later.
fn end_epoch(epochs: &mut [u32], agent: usize, clock: &mut VectorClock) {
    Rc::make_mut(clock)[agent] = epochs[agent];
    epochs[agent] = epochs[agent].saturating_add(1);
}

/// Whatever races with a thread's access also races with its later ones, so a full list keeps only the last of each.
fn remember(accesses: &mut Vec<Access>, access: Access) {
    if accesses.len() == accesses.capacity() {
        accesses.sort_unstable_by_key(|access| (access.thread, access.bytes, !access.epoch));
        accesses.dedup_by_key(|access| (access.thread, access.bytes));
        accesses.reserve(accesses.len());
    }
    accesses.push(access);
}

#[cfg(test)]
mod tests {
    use crate::{Accessor, Junk, SharedMemory};

    /// Runs steps on four threads. Each is a letter and digits: `r`, `w` or, atomically, `R`, `W` with a thread, an
    /// offset and a value, on two bytes; `s` with the threads that meet; `>` releases and `<` acquires, with a thread
    /// and an object.
    fn race(steps: &str, lockstep: u32) -> Option<String> {
        let mut memory = SharedMemory::new(16, &mut Junk::new(0), 4, lockstep, true);
        for step in steps.split(' ') {
            let (letter, digits) = (step.as_bytes()[0], step[1..].bytes().map(|digit| u32::from(digit - b'0')));
            let numbers: Vec<_> = digits.clone().collect();
            let (by, at) = (Accessor { thread: numbers[0], atomic: letter.is_ascii_uppercase() }, numbers[1].into());
            let mut result = Ok(());
            match letter {
                b'r' | b'R' => result = memory.read(by, at, 2).map(drop),
                b'w' | b'W' => result = memory.write(by, at, &[numbers[2] as u8; 2]),
                b'>' => memory.release(by.thread, at),
                b'<' => memory.acquire(by.thread, at),
                _ => memory.synchronize(digits),
            }
            if let Err(cause) = result {
                return Some(cause.to_string());
            }
        }
        None
    }

    #[test]
    fn ordered_and_harmless_accesses_do_not_race() {
        let cases = [
            "w001 r00 w002 w121",
            "r00 r10 s0123 w201",
            "w001 w101 s012 r20",
            "W001 W102 R20",
            "w001 s01 s12 w202",
            "w001 >07 <17 >18 <28 r20",
        ];
        cases.into_iter().for_each(|steps| assert_eq!(race(steps, 1), None, "{steps}"));
        assert_eq!(race("w001 r10 s02 r30", 2), None);
    }

    #[test]
    fn unordered_accesses_race() {
        let cases = [
            "w001 w102",
            "W001 r10",
            "r00 r10 r20 r20 r20 r20 r20 s123 w301",
            "w001 w101 s12 r20",
            "s0123 w001 r10",
            "w001 s12 s01 r20",
            ">07 w001 <17 r10",
            "w001 >07 <18 r10",
        ];
        cases.into_iter().for_each(|steps| assert!(race(steps, 1).is_some(), "{steps}"));
        assert_eq!(
            race("w131 R24", 2).unwrap(),
            "a race at offset 4 of shared memory: nothing orders a write by thread 1 and an atomic read by thread 2"
        );
    }
}
