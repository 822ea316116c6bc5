//! The neutral SSA IR that the readers build and every pass works on. Internal to warpwave: no stable interface.
//!
//! Ids are 32-bit indices into dense tables and there are no use lists. A [`Module`] is frozen while its functions
//! compile, so whatever a pass must create (scalar and vector types, scalar constants) needs no module table.
//!
//! A function goes through three forms, which `docs/architecture.md` describes: *source* (as read), *canonical* and
//! *legal*.

mod attribute;
mod cfg;
mod constant;
mod dominators;
mod error;
mod function;
mod global;
pub mod hashing;
mod instruction;
mod intrinsic;
mod layout;
mod mangling;
mod metadata;
mod module;
pub mod name;
mod source;
mod types;

pub use attribute::{Attribute, AttributeKind, AttributeList, AttributeSet, Attributes, Effects};
pub use cfg::Cfg;
pub use constant::{ConstId, Constant, ConstantKind};
pub use dominators::Dominators;
pub use error::{Error, Result};
pub use function::{Block, BlockList, Function, Value};
pub use global::{
    CallConv, Comdat, ComdatKind, FunctionInfo, Global, GlobalId, GlobalKind, Linkage, UnnamedAddr, Variable,
    Visibility,
};
pub use instruction::{
    Access, Align, Call, Contract, Flags, FloatPredicate, Inst, IntPredicate, Narrow, Op, Ordering, RmwOp, SyncScope,
    TailKind,
};
pub use intrinsic::Intrinsic;
pub use layout::DataLayout;
pub use metadata::{Attachments, Metadata, MetadataId, MetadataKind, MetadataTable};
pub use module::{AsmId, InlineAsm, Module};
pub use source::{Loc, Location, Origin, Position, Scope, ScopeId, Site, SourceFiles, SourceMap};
pub use types::{Compound, Type, TypeKind, Types};

/// Declares an enum whose variants are spelled as keywords in LLVM text.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_meta])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn from_keyword(text: &str) -> Option<Self> {
                match text { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}
use keywords;

/// Declares a 32-bit id.
macro_rules! id {
    ($(#[$meta:meta])* $name:ident, $prefix:expr) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}
use id;
