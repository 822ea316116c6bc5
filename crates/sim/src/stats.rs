//! Instruction counts, and the model of time behind `cycles`.
//!
//! Each warp or wave has its own clock. An instruction issues when the one before it has issued and its inputs are
//! ready, holds the issue port for a few cycles, and has its result some time later. A barrier moves every clock to the
//! latest of them. A block takes as long as its slowest warp, and `cycles` is the sum over the blocks.

macro_rules! classes {
    ($($(#[$meta:meta])* $class:ident $name:literal $issue:literal $latency:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Class { $($(#[$meta])* $class,)* }

        impl Class {
            pub const ALL: &[Self] = &[$(Self::$class,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$class => $name,)* }
            }

            /// The cycles for which it holds the issue port, and those until its result is ready.
            #[inline]
            pub fn cost(self) -> (u64, u64) {
                match self { $(Self::$class => ($issue, $latency),)* }
            }
        }
    };
}

classes! {
    Scalar "scalar" 1 2,
    Vector "vector" 1 4,
    Double "double" 2 8,
    /// Reciprocals, roots, exponentials and their like.
    Special "special" 4 16,
    Matrix "matrix" 8 32,
    Branch "branch" 4 4,
    /// Scalar loads, and loads of parameters and constants.
    Constant "constant" 1 30,
    /// Shared memory, and exchanges between lanes that go through it.
    Shared "shared" 2 30,
    Global "global" 4 300,
    Stack "stack" 4 100,
    Barrier "barrier" 4 4,
    /// Waits, nops and hints.
    Wait "wait" 1 1,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    counts: [u64; Class::ALL.len()],
    /// Instructions times the threads that were active in them.
    pub thread_instructions: u64,
    pub cycles: u64,
}

impl Stats {
    /// Counts one instruction of a warp or wave.
    #[inline]
    pub fn count(&mut self, class: Class, active_threads: u32) {
        self.counts[class as usize] += 1;
        self.thread_instructions += u64::from(active_threads);
    }

    pub fn of(&self, class: Class) -> u64 {
        self.counts[class as usize]
    }

    pub fn instructions(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.thread_instructions += other.thread_instructions;
        self.cycles += other.cycles;
    }
}

/// When a warp or wave can issue its next instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clock(pub u64);

impl Clock {
    #[inline]
    pub fn wait_until(&mut self, time: u64) {
        self.0 = self.0.max(time);
    }

    /// Issues an instruction, and gives the time at which its result is ready.
    #[inline]
    pub fn issue(&mut self, class: Class) -> u64 {
        let (issue, latency) = class.cost();
        self.0 += issue;
        self.0 - issue + latency
    }
}
