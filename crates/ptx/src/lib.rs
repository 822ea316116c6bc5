//! Internal to warpwave: the PTX back end.

mod legality;
mod names;
mod options;
mod processor;
mod space;
mod syntax;
mod unit;
mod writer;

pub use options::{Contract, Options};
pub use processor::{Processor, Variant};
