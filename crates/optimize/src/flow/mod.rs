//! Simplifies the control flow.

mod bypass;
mod clean;
mod replacements;

use warpwave_ir::{Block, Cfg, Function, Result};

pub use self::clean::clean_up;
use crate::Context;

pub fn thread_jumps(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

pub fn make_selects(_context: Context, _function: &mut Function) -> Result<bool> {
    Ok(false)
}

/// Whether the edge closes a cycle.
fn goes_back(cfg: &Cfg, from: Block, to: Block) -> bool {
    cfg.position(to) <= cfg.position(from)
}

fn heads_loop(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|&last| goes_back(cfg, last, block))
}
