//! The decoded form of an instruction. Most are closures that hold their operands and loop over the active lanes.

use std::cell::Cell;

use warpwave_sim::{Cause, Class};

use crate::decode::{Barrier, Exchange};
use crate::lanes::{Destination, Lanes, Source, lanes_in};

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
            // Cells let the rows be found once, although the destination may be a source too.
            let rows = Cell::from_mut(&mut *lanes.rows).as_slice_of_cells();
            let results = rows[destination.0 as usize].as_array_of_cells();
            let mut operands = [results; N];
            for index in 0..N {
                operands[index] = rows[sources[index].row as usize].as_array_of_cells();
            }
            for lane in lanes_in(lanes.mask) {
                let mut values = [0; N];
                for index in 0..N {
                    values[index] = sources[index].value(operands[index][lane].get());
                }
                results[lane].set(compute(values));
            }
            Ok(())
        })
    }
}
