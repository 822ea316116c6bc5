//! Internal to warpwave: the middle end that `--optimize` runs. `docs/optimizer.md` describes it.

mod calls;
mod combine;
mod flow;
mod loops;
mod memory;
mod pipeline;

use warpwave_ir::{GlobalId, Module};
use warpwave_lower::Target;

pub use pipeline::{Observer, Options, PASSES, optimize};

/// What a pass knows besides the function that it changes.
#[derive(Clone, Copy)]
struct Context<'a> {
    module: &'a Module,
    target: &'a dyn Target,
    id: GlobalId,
}
