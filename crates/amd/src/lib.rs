//! The back end for AMD GPUs. Internal to warpwave: no stable interface.

mod assembly;
mod callees;
mod code;
mod features;
mod graphics;
mod hsa;
mod libraries;
mod lines;
mod module;
mod object;
mod pipeline;
mod report;
mod runtime;
mod usage;

pub use features::FEATURES;
pub use libraries::configure_libraries;
pub use module::{Compiled, Format, Options, compile, describe_abi, inform_optimizer};
pub use pipeline::{Observer, PASSES, Stage};
pub use report::{KernelReport, Limit};
pub use warpwave_amd_select::System;
