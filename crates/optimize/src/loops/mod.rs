//! Changes the shape of loops.

mod close;
mod copy;
mod cost;
mod counters;
mod hints;
mod induction;
mod nest;
mod partial;
mod rotate;
mod strength;
mod trips;
mod unroll;

pub use induction::rewrite_induction;
pub use partial::unroll_partly;
pub use rotate::rotate;
pub use strength::reduce_strength;
pub use unroll::unroll_fully;
