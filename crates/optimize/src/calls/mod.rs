//! What looks at the whole module: linkage, inlining, and what calls tell about their callees.

mod inline;
mod linkage;

pub use inline::inline;
pub use linkage::internalize;
