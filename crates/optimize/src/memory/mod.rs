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
mod stack;

pub use self::dead_stores::remove_dead_stores;
pub use self::forward::forward;
pub use self::hoist::hoist;
pub use self::stack::promote;
