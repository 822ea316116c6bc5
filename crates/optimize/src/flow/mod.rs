//! Simplifies the control flow.

use warpwave_ir::{Function, Result};

use crate::Context;

pub fn clean_up(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn thread_jumps(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn make_selects(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}
