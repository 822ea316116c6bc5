//! Removes and moves loads and stores.

mod alias;
mod choices;
mod constants;
mod copies;
mod dead_stores;
mod forward;
mod history;
mod hoist;
mod overlaps;
mod registers;

use warpwave_ir::{Function, Result};
use warpwave_lower::sroa;

pub use dead_stores::remove_dead_stores;
pub use forward::forward;
pub use hoist::hoist;

use crate::Context;

/// Each round takes apart one more level of choices between addresses.
const CHOICE_ROUNDS: usize = 4;

/// Turns stack memory into values, also where a phi or a select chooses the address.
pub fn promote(context: Context, function: &mut Function) -> Result<bool> {
    let mut has_changed = sroa(context.module, function)?;
    for _ in 0..CHOICE_ROUNDS {
        if !choices::distribute_accesses(context, function)? {
            break;
        }
        sroa(context.module, function)?;
        has_changed = true;
    }
    Ok(has_changed)
}
