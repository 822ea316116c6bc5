//! Scheduling, waits and hazards for AMD GPUs. Internal to warpwave: no stable interface.

mod clauses;
mod delays;
mod dual;
mod forward;
mod hazards;
mod schedule;
mod shrink;
mod slots;
#[cfg(test)]
mod tests;
mod uses;
mod waits;

pub use clauses::form_clauses;
pub use delays::add_delays;
pub use dual::pair_duals;
pub use hazards::pad_hazards;
pub use schedule::schedule;
pub use shrink::shrink;
pub use waits::insert_waits;
