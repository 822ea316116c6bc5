//! Changes the shape of loops.

mod close;
mod copy;
mod cost;
mod counters;
mod hints;
mod nest;
mod rotate;
mod unroll;

use warpwave_ir::{Function, Result};

pub use rotate::rotate;
pub use unroll::unroll_fully;

use crate::Context;

pub fn rewrite_induction(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn unroll_partly(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}
