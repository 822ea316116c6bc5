//! The decoded form of an instruction. Most are closures that hold their operands and loop over the active lanes.

use warpwave_sim::{Cause, Class};

use crate::decode::{Barrier, Exchange};
use crate::lanes::{Destination, Lanes, Source};

pub type Action = Box<dyn Fn(&mut Lanes) -> Result<(), Cause> + Sync>;

pub struct Op {
    pub class: Class,
    pub effect: Effect,
}

pub enum Effect {
    /// Runs for whichever lanes are there.
    Plain(Action),
    /// Runs once all 32 lanes are there.
    Aligned(Action),
    /// To the instruction with this index in the function.
    Branch(u32),
    Switch(Source, Box<[u32]>),
    Call(Box<Call>),
    Return,
    Exit,
    Exchange(Box<Exchange>),
    Barrier(Box<Barrier>),
}

pub struct Call {
    pub callee: Source,
    pub result_count: usize,
    /// The address and the size of each result, then of each argument.
    pub variables: Vec<(Source, Option<u32>)>,
}

impl Op {
    pub fn new(class: Class, action: impl Fn(&mut Lanes) -> Result<(), Cause> + Sync + 'static) -> Self {
        Self { class, effect: Effect::Plain(Box::new(action)) }
    }

    /// Does something that may fault, in one lane after another.
    pub fn each(class: Class, action: impl Fn(&mut Lanes, usize) -> Result<(), Cause> + Sync + 'static) -> Self {
        Self::new(class, move |lanes| lanes.each(|lanes, lane| action(lanes, lane)))
    }

    /// A `.sync.aligned` instruction that takes the whole warp.
    pub fn aligned(class: Class, action: impl Fn(&mut Lanes) -> Result<(), Cause> + Sync + 'static) -> Self {
        Self { class, effect: Effect::Aligned(Box::new(action)) }
    }

    /// Computes one result in each lane from that lane's operands.
    pub fn map<const N: usize>(
        class: Class,
        destination: Destination,
        sources: [Source; N],
        compute: impl Fn([u64; N]) -> u64 + Sync + 'static,
    ) -> Self {
        Self::new(class, move |lanes| {
            for lane in lanes.active() {
                let mut values = [0; N];
                for index in 0..N {
                    values[index] = lanes.get(sources[index], lane);
                }
                lanes.set(destination, lane, compute(values));
            }
            Ok(())
        })
    }
}
