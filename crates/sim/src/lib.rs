//! What the PTX and AMD simulators share: memory, faults, statistics and the launch of a grid. Internal to warpwave:
//! no stable interface.
//!
//! A vendor's simulator loads a program into a [`Memory`] and gives a [`Kernel`], which knows how to run one block.
//! [`launch`] does the rest. Nothing here, or in the simulators, knows the compiler's IR.

mod fault;
mod junk;
mod launch;
mod memory;
mod races;
mod shared;
mod stats;

pub use fault::{Cause, Failure, Fault, source_place};
pub use junk::Junk;
pub use launch::{Argument, Block, Grid, Kernel, Launch, Outcome, Parameter, check_arguments, launch, list_parameters};
pub use memory::Memory;
pub use shared::{Accessor, SharedMemory};
pub use stats::{Class, Clock, Stats};
