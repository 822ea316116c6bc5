//! Runs AMD machine code, more strictly than the hardware. Internal to warpwave: no stable interface.
//!
//! [`Program`] loads a code object as the ROCm runtime does. A kernel's code is decoded once (`code`) into steps, each
//! of which belongs to one unit: `scalar`, `control`, `valu` or `memory`. `block` starts the waves of a block and
//! interleaves them, and `strict` checks each instruction before it takes effect. `shader` runs one wave of a
//! graphics shader instead.

mod block;
mod code;
mod control;
mod dispatch;
mod hardware;
mod interpolate;
mod lines;
mod memory;
mod mode;
mod program;
mod scalar;
mod shader;
mod step;
mod strict;
mod valu;
mod wave;

pub use program::Program;
pub use shader::{Export, ShaderEnd, ShaderStart};
