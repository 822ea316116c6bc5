//! PTX's fundamental types and state spaces.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
}

macro_rules! types {
    ($($type:ident $name:literal $kind:ident $bits:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Type { $($type,)* }

        impl Type {
            /// The name has no leading dot.
            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$type),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$type => $name,)* }
            }

            pub fn kind(self) -> Kind {
                match self { $(Self::$type => Kind::$kind,)* }
            }

            /// Of a packed type, all elements together.
            pub fn bits(self) -> u32 {
                match self { $(Self::$type => $bits,)* }
            }
        }
    };
}

types! {
    Pred "pred" Predicate 1,
    B8 "b8" Bits 8,
    B16 "b16" Bits 16,
    B32 "b32" Bits 32,
    B64 "b64" Bits 64,
    B128 "b128" Bits 128,
    U8 "u8" Unsigned 8,
    U16 "u16" Unsigned 16,
    U32 "u32" Unsigned 32,
    U64 "u64" Unsigned 64,
    U16x2 "u16x2" Unsigned 32,
    S8 "s8" Signed 8,
    S16 "s16" Signed 16,
    S32 "s32" Signed 32,
    S64 "s64" Signed 64,
    S16x2 "s16x2" Signed 32,
    F16 "f16" Float 16,
    F16x2 "f16x2" Float 32,
    Bf16 "bf16" Float 16,
    Bf16x2 "bf16x2" Float 32,
    Tf32 "tf32" Float 32,
    F32 "f32" Float 32,
    F32x2 "f32x2" Float 64,
    F64 "f64" Float 64,
}

impl Type {
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> 64u32.saturating_sub(self.bits())
    }

    /// Extends a value of this type to 64 bits, with its sign if the type is signed.
    #[inline]
    pub fn extend(self, bits: u64) -> u64 {
        let unused = 64u32.saturating_sub(self.bits());
        if self.kind() == Kind::Signed { ((bits << unused) as i64 >> unused) as u64 } else { bits << unused >> unused }
    }
}

/// A state space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Shared,
    Local,
    Const,
    Param,
}

impl Space {
    /// The name has no leading dot. A cluster is one block, so its shared memory is the block's.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "global" => Self::Global,
            "shared" | "shared::cta" | "shared::cluster" => Self::Shared,
            "local" => Self::Local,
            "const" => Self::Const,
            "param" | "param::entry" | "param::func" => Self::Param,
            _ => return None,
        })
    }
}
