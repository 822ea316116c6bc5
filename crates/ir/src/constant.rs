//! Module-level constants: initialisers, and the operands that do not fit in an instruction.

use crate::{Flags, GlobalId, Op, Type, id};

id!(ConstId, "const");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

/// A constant refers only to earlier constants, so a sweep in order of ids meets operands first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// As [`Op::Const`].
    Bits(u64),
    /// A scalar that needs more than 64 bits: all its limbs, the lowest first, with zeros above its width.
    Wide(Box<[u64]>),
    Undef,
    Poison,
    Global(GlobalId),
    /// The members of a struct, array or vector.
    Aggregate(Box<[ConstId]>),
    /// An array or vector of 8-, 16-, 32- or 64-bit integers or floats, as its little-endian bytes.
    Data(Box<[u8]>),
    /// A constant expression: the instruction `op`, with its operands in the same order.
    Expr {
        op: Op,
        flags: Flags,
        operands: Box<[ConstId]>,
    },
}

impl ConstantKind {
    /// The members of an aggregate or the operands of an expression.
    pub fn operands(&self) -> &[ConstId] {
        match self {
            Self::Aggregate(operands) | Self::Expr { operands, .. } => operands,
            _ => &[],
        }
    }
}
