//! Runs functions before and after `expand`, on edge values and seeded random ones, for two made-up targets.

mod atomics;
mod floats;
mod harness;
mod integers;
mod memory;
mod switches;
