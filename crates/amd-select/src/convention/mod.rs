//! The calling conventions.

mod kernel;

pub use kernel::{KernelArgument, KernelLayout};
