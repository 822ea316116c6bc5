//! Internal to warpwave: the PTX back end.

mod processor;

pub use processor::{Processor, Variant};
