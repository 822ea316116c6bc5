//! Changes the shape of loops.

use warpwave_ir::{Function, Result};

use crate::Context;

pub fn rotate(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn unroll_fully(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn rewrite_induction(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn unroll_partly(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}
