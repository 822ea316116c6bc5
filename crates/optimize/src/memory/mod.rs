//! Removes and moves loads and stores.

use warpwave_ir::{Function, Result};

use crate::Context;

pub fn forward(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn remove_dead_stores(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn hoist(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}
