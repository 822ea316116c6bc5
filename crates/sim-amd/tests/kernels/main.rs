//! Runs small kernels, written in assembly, on every processor and wave size that has their instructions.

mod control;
mod harness;
mod lds;
mod loader;
mod memory;
mod scalar;
