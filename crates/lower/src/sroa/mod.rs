//! Turns stack memory into SSA values (scalar replacement of aggregates).
//!
//! It takes and leaves canonical form. An alloca qualifies if its address goes only through constant offsets and casts
//! to plain loads, stores and transfers of constant length. It is cut into slices wherever one of those begins or ends,
//! so that every write replaces whole slices, and each slice becomes a variable.
//!
//! Unoptimised code keeps the addresses of allocas in other allocas. Those qualify in a later round.

mod arrays;
mod pointers;
mod promote;
mod slices;

use warpwave_ir::{Function, Module, Op, Result};

pub use arrays::index_arrays;
use pointers::Pointers;
use promote::promote;
use slices::Slices;

/// Each round sees through one more level of addresses held in memory.
const MOST_ROUNDS: usize = 8;

/// Returns whether any alloca qualified.
pub fn sroa(module: &Module, function: &mut Function) -> Result<bool> {
    let mut has_changed = false;
    for _ in 0..MOST_ROUNDS {
        if !function.instructions().any(|value| matches!(function.op(value), Op::Alloca(..))) {
            break;
        }
        let pointers = Pointers::find(&module.types, function);
        if pointers.any_qualifies() {
            let slices = Slices::cut(&module.types, function, &pointers);
            promote(module, function, &pointers, &slices)?;
            has_changed = true;
        }
        if !pointers.frees_an_address() {
            break;
        }
    }
    Ok(has_changed)
}
