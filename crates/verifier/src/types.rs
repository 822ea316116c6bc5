//! Which types may stand where.

use std::fmt::{self, Display};

use warpwave_ir::{Compound, Result, Type, TypeKind};

use crate::Rules;

/// No GPU addresses more, and sums of sizes and offsets below it cannot overflow, even in bits.
const SIZE_LIMIT: u64 = 1 << 48;

impl Rules<'_> {
    /// Formats the type only if the message is needed.
    pub fn show(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| f.write_str(&self.types.display(ty)))
    }

    /// A type of data, which need not have a size.
    pub fn is_data(&self, ty: Type) -> bool {
        ty.is_primitive() || ty.is_compound() && self.types.signature(ty).is_none()
    }

    pub fn compound_types(&self) -> Result<()> {
        for (ty, compound) in self.types.iter() {
            let valid = match compound {
                Compound::Array { element, .. } => self.is_data(*element),
                Compound::Struct { fields, .. } => fields.iter().all(|&field| self.is_data(field)),
                Compound::Opaque { .. } => true,
                Compound::Function { result, params, .. } => {
                    let is_param = |&param: &Type| self.is_data(param) || matches!(param, Type::TOKEN | Type::METADATA);
                    (self.is_data(*result) || matches!(*result, Type::VOID | Type::TOKEN))
                        && params.iter().all(is_param)
                }
            };
            require!(valid, "{} is not a valid type", self.show(ty));
        }
        Ok(())
    }

    /// A type that can be in memory.
    #[inline]
    pub fn sized(&self, ty: Type) -> Result<()> {
        if !ty.is_primitive() {
            require!(self.types.is_sized(ty), "the type {} has no size", self.show(ty));
            require!(self.types.size(ty) < SIZE_LIMIT, "the type {} is too large", self.show(ty));
        }
        Ok(())
    }

    /// A type that a value, or an instruction without a result, can have.
    #[inline]
    pub fn value_type(&self, ty: Type) -> Result<()> {
        match ty.kind() {
            _ if ty.is_primitive() => Ok(()),
            TypeKind::Void | TypeKind::Token | TypeKind::Tuple => Ok(()),
            _ => self.sized(ty),
        }
    }

    #[inline]
    pub fn same_type(&self, what: &str, found: Type, expected: Type) -> Result<()> {
        require!(found == expected, "{what} has type {} in place of {}", self.show(found), self.show(expected));
        Ok(())
    }

    /// Whether `ty` is a struct of just these fields, not packed.
    pub fn is_pair(&self, ty: Type, pair: [Type; 2]) -> bool {
        matches!(self.types.compound(ty), Some(Compound::Struct { fields, packed: false, .. }) if fields[..] == pair)
    }
}

/// Both scalars, or vectors of as many lanes.
#[inline]
pub fn same_shape(left: Type, right: Type) -> bool {
    left.is_primitive() && right.is_primitive() && left.with_element(Type::I1) == right.with_element(Type::I1)
}
