//! Register allocation and stack frames for AMD GPUs. Internal to warpwave: no stable interface.

mod accumulators;
mod allocate;
mod build;
mod chain;
mod check;
mod coalesce;
mod colour;
mod files;
mod frame;
mod moves;
mod occupancy;
mod program;
mod ranges;
mod rewrite;
mod scratch;
mod spill;
mod stack;
mod wishes;

pub use allocate::allocate;
pub use check::check;
pub use frame::build_frame;
