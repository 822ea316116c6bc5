//! What every target needs between reading a module and selecting instructions: the linker, the optimisations and
//! the legaliser. Internal to warpwave: no stable interface.

mod addresses;
mod alias;
mod builder;
mod canonicalize;
mod copy;
mod dead;
mod expand;
mod fold;
mod inline;
mod known_bits;
mod link;
mod numbering;
mod parts;
mod query;
mod reach;
mod rewrite;
mod simplify;
mod slots;
mod spaces;
mod split;
mod sroa;
mod target;
mod threads;
mod vectorize;

pub use addresses::separate_offsets;
pub use builder::Builder;
pub use canonicalize::canonicalize;
pub use dead::remove_dead;
pub use expand::expand;
pub use inline::inline;
pub use known_bits::{KnownBits, KnownBitsCache};
pub use link::link;
pub use parts::{MAX_PARTS, Part, is_register, parts_of};
pub use query::answer_queries;
pub use reach::remove_unreached;
pub use rewrite::{Rewrite, rewrite};
pub use slots::share_slots;
pub use spaces::infer_spaces;
pub use split::split;
pub use sroa::sroa;
pub use target::{Action, Target};
pub use threads::compile_each;
pub use vectorize::vectorize;
