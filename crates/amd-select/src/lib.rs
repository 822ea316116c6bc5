//! From the neutral IR to machine IR for AMD GPUs. Internal to warpwave: no stable interface.

#![allow(dead_code, unused_imports, unused_variables)]

mod attributes;
mod flow;
mod intrinsics;
mod legality;
mod lower;
mod select;
pub mod space;
mod unit;

pub use attributes::{Denormals, FloatMode, GroupSize};
pub use flow::{Flow, prepare_flow};
pub use legality::Legality;
pub use lower::{lower_early, lower_late};
pub use select::select;
pub use unit::Unit;
