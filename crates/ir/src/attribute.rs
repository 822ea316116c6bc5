//! Attributes of functions, parameters and calls.
//!
//! Those that affect meaning, the binary interface or our optimisations are kept. Readers drop the other hints.

use crate::{Align, Type, keywords};

keywords! {
    AttributeKind {
        // With a number.
        Align = "align",
        AlignStack = "alignstack",
        Dereferenceable = "dereferenceable",
        DereferenceableOrNull = "dereferenceable_or_null",
        NoFpClass = "nofpclass",
        // With a type.
        ByRef = "byref",
        ByVal = "byval",
        ElementType = "elementtype",
        StructRet = "sret",
        // Plain.
        AlwaysInline = "alwaysinline",
        Builtin = "builtin",
        Cold = "cold",
        Convergent = "convergent",
        ImmArg = "immarg",
        InlineHint = "inlinehint",
        InReg = "inreg",
        MinSize = "minsize",
        MustProgress = "mustprogress",
        Naked = "naked",
        Nest = "nest",
        NoAlias = "noalias",
        NoBuiltin = "nobuiltin",
        NoCallback = "nocallback",
        /// LLVM 21 and later spell it `captures(none)`.
        NoCapture = "nocapture",
        NoDuplicate = "noduplicate",
        NoFree = "nofree",
        NoInline = "noinline",
        NoMerge = "nomerge",
        NonNull = "nonnull",
        NoRecurse = "norecurse",
        NoReturn = "noreturn",
        NoSync = "nosync",
        NoUndef = "noundef",
        NoUnwind = "nounwind",
        NullPointerIsValid = "null_pointer_is_valid",
        OptNone = "optnone",
        OptSize = "optsize",
        /// On parameters only, like the next one and `WriteOnly`: functions have [`Attribute::Memory`].
        ReadNone = "readnone",
        ReadOnly = "readonly",
        Returned = "returned",
        ReturnsTwice = "returns_twice",
        SignExt = "signext",
        Speculatable = "speculatable",
        StrictFp = "strictfp",
        WillReturn = "willreturn",
        WriteOnly = "writeonly",
        ZeroExt = "zeroext",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Plain(AttributeKind),
    /// Alignments are in bytes.
    Number(AttributeKind, u64),
    Typed(AttributeKind, Type),
    /// What a function may do to the memory of its arguments, to memory that the module cannot reach, and to the rest.
    Memory {
        arguments: Effects,
        inaccessible: Effects,
        other: Effects,
    },
    /// From `low` up to but without `high`, wrapping. Ranges of types wider than 64 bits are dropped.
    Range {
        ty: Type,
        low: u64,
        high: u64,
    },
    /// A key and its value, which may be empty.
    Text(String, String),
}

impl Attribute {
    /// Orders attributes. A set has at most one for each key.
    pub fn key(&self) -> (u8, Option<AttributeKind>, &str) {
        match self {
            Self::Plain(kind) | Self::Number(kind, _) | Self::Typed(kind, _) => (0, Some(*kind), ""),
            Self::Memory { .. } => (1, None, ""),
            Self::Range { .. } => (2, None, ""),
            Self::Text(key, _) => (3, None, key),
        }
    }
}

bitflags::bitflags! {
    /// What an instruction does besides giving its result.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        const READ = 1;
        const WRITE = 2;
        /// It may not return, or is observable some other way: never removed, merged or reordered with its like.
        const OTHER = 4;
        /// It depends on which threads run it together, so it stays in its block.
        const CONVERGENT = 8;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSet(pub Vec<Attribute>);

impl AttributeSet {
    /// Adds an attribute, in place of any with the same key. A sorted set stays sorted.
    pub fn set(&mut self, attribute: Attribute) {
        self.0.retain(|own| own.key() != attribute.key());
        self.0.insert(self.0.iter().take_while(|own| own.key() < attribute.key()).count(), attribute);
    }

    pub fn has(&self, kind: AttributeKind) -> bool {
        use Attribute::{Number, Plain, Typed};
        self.0.iter().any(|attribute| matches!(attribute, Plain(own) | Number(own, _) | Typed(own, _) if *own == kind))
    }

    pub fn number(&self, kind: AttributeKind) -> Option<u64> {
        self.0.iter().find_map(|attribute| match attribute {
            Attribute::Number(own, number) if *own == kind => Some(*number),
            _ => None,
        })
    }

    pub fn align(&self) -> Option<Align> {
        Align::from_bytes(self.number(AttributeKind::Align)?)
    }

    pub fn ty(&self, kind: AttributeKind) -> Option<Type> {
        self.0.iter().find_map(|attribute| match attribute {
            Attribute::Typed(own, ty) if *own == kind => Some(*ty),
            _ => None,
        })
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().find_map(|attribute| match attribute {
            Attribute::Text(own, value) if own == key => Some(value.as_str()),
            _ => None,
        })
    }

    pub fn range(&self) -> Option<(u64, u64)> {
        self.0.iter().find_map(|attribute| match attribute {
            Attribute::Range { low, high, .. } => Some((*low, *high)),
            _ => None,
        })
    }

    /// The most that a function with these attributes may do, leaving aside whether it is convergent.
    pub fn effects(&self) -> Effects {
        let memory = self.0.iter().find_map(|attribute| match attribute {
            Attribute::Memory { arguments, inaccessible, other } => Some(*arguments | *inaccessible | *other),
            _ => None,
        });
        let returns = self.has(AttributeKind::WillReturn) && self.has(AttributeKind::NoUnwind);
        memory.unwrap_or(Effects::READ | Effects::WRITE) | if returns { Effects::empty() } else { Effects::OTHER }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList {
    pub function: AttributeSet,
    pub result: AttributeSet,
    /// May be shorter than the list of parameters.
    pub params: Vec<AttributeSet>,
}

impl AttributeList {
    pub fn param(&self, index: usize) -> &AttributeSet {
        static EMPTY: AttributeSet = AttributeSet(Vec::new());
        self.params.get(index).unwrap_or(&EMPTY)
    }

    pub fn param_mut(&mut self, index: usize) -> &mut AttributeSet {
        self.params.resize_with(self.params.len().max(index + 1), AttributeSet::default);
        &mut self.params[index]
    }
}

/// An interned [`AttributeList`]: index the module with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(pub(crate) u32);

impl Attributes {
    pub const NONE: Self = Self(0);
}
