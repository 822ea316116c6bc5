//! Simplifies values.

use warpwave_ir::{Function, Result};

use crate::Context;

pub fn propagate(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn combine(context: Context, function: &mut Function) -> Result<bool> {
    warpwave_lower::simplify(context.module, function, |_, _| None).map(|()| true)
}
