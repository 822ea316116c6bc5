//! Internal to warpwave: the PTX back end.

mod asm;
mod legality;
mod names;
mod nvvm;
mod options;
mod processor;
mod space;
mod syntax;
mod unit;
mod writer;

pub use options::{Contract, Options};
pub use processor::{Processor, Variant};
