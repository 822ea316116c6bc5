//! The PTX simulator. Internal to warpwave: no stable interface.
//!
//! [`Program::load`] parses and links modules. Asking it for a kernel decodes the functions that the kernel can reach,
//! mostly into closures over the lanes of a warp. Every thread has its own program counter; lanes that stand at the
//! same instruction execute it together.

mod alu;
mod decode;
mod kernel;
mod lanes;
mod memory;
mod op;
mod parse;
mod program;
mod run;
mod runtime;
mod special;
mod state;
mod syntax;
mod types;

pub use program::Program;
