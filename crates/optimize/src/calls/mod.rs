//! What looks at the whole module: linkage, inlining, and what all uses together tell about a symbol.

mod arguments;
mod effects;
mod inline;
mod lifetimes;
mod linkage;
mod uses;

pub use arguments::propagate_arguments;
pub use inline::{has_indirect_call, inline};
pub use linkage::{internalize, mark_constants};
