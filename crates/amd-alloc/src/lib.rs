//! Register allocation and stack frames for AMD GPUs. Internal to warpwave: no stable interface.

mod allocate;
mod frame;
mod stack;

pub use allocate::allocate;
pub use frame::build_frame;
