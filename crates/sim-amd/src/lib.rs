//! Runs AMD machine code, more strictly than the hardware. Internal to warpwave: no stable interface.

mod mode;
mod step;
mod strict;
mod valu;
mod wave;
