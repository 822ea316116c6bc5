//! What every target needs between reading a module and selecting instructions: the linker, the optimisations and
//! the legaliser. Internal to warpwave: no stable interface.

mod builder;
mod canonicalize;
mod dead;
mod fold;
mod known_bits;
mod numbering;
mod parts;
mod rewrite;
mod target;

pub use builder::Builder;
pub use canonicalize::canonicalize;
pub use dead::remove_dead;
pub use known_bits::{KnownBits, KnownBitsCache};
pub use parts::{MAX_PARTS, Part, is_register, parts_of};
pub use rewrite::{Rewrite, rewrite};
pub use target::{Action, Target};
