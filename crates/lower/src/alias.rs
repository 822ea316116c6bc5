//! Whether two memory accesses may touch the same bytes, judged by base and offset, by address space and by origin.
//!
//! [`Aliases`] answers from the two addresses alone, on legal form. The middle end adds what takes a sweep over the
//! function, such as which addresses escape, to the same rules of [`Origins`].

use std::ops::BitOr;

use warpwave_ir::{AttributeKind, Function, GlobalId, GlobalKind, Module, Op, Result, Value};

use crate::{Target, parts_of};

/// How many additions and casts to look through for the object.
const MAX_STEPS: usize = 8;

/// A set of the kinds of thing that a pointer may come from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Origins(u8);

impl Origins {
    /// An alloca or a `byval` parameter.
    pub const STACK: Self = Self(1);
    /// A `noalias` parameter.
    pub const EXCLUSIVE: Self = Self(2);
    /// A symbol that the module defines.
    pub const DEFINED: Self = Self(4);
    /// One that it declares. All the external arrays of shared memory start at one address.
    pub const DECLARED: Self = Self(8);
    /// Any other parameter.
    pub const PARAMETER: Self = Self(16);
    /// Memory, a call or an integer.
    pub const UNKNOWN: Self = Self(32);
    /// Not an origin: the address has gone where unknown pointers come from.
    pub const ESCAPED: Self = Self(64);

    /// For a pointer that is derived from no other. `param` tells about a parameter.
    pub fn of(module: &Module, root: Op, param: impl FnOnce(usize) -> Self) -> Self {
        match root {
            Op::Alloca(..) => Self::STACK,
            Op::Param(index) => param(index as usize),
            Op::Global(id) if module[id].is_declaration() => Self::DECLARED,
            Op::Global(id) if !matches!(module[id].kind, GlobalKind::Alias(_)) => Self::DEFINED,
            _ => Self::UNKNOWN,
        }
    }

    #[inline]
    pub fn includes(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }

    /// Whether pointers with no root in common may reach the same memory.
    #[inline]
    pub fn may_meet(self, other: Self) -> bool {
        self.reach().includes(other) || other.reach().includes(self)
    }

    #[inline]
    fn reach(self) -> Self {
        let named = Self::DEFINED | Self::DECLARED | Self::PARAMETER;
        match self {
            _ if self.includes(Self::UNKNOWN) => named | Self::UNKNOWN | Self::ESCAPED,
            _ if self.includes(Self::PARAMETER) => named,
            _ => Self(self.0 & Self::DECLARED.0),
        }
    }
}

impl BitOr for Origins {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The bytes that an access touches.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub base: Value,
    pub offset: i64,
    pub bytes: u32,
}

impl Extent {
    pub fn new(function: &Function, address: Value, bytes: u32) -> Self {
        match (function.op(address), function.operands(address)) {
            (Op::PtrAdd, &[base, offset]) if let Some(offset) = function.const_signed(offset) => {
                Self { base, offset, bytes }
            }
            _ => Self { base: address, offset: 0, bytes },
        }
    }
}

pub(crate) struct Aliases<'a> {
    module: &'a Module,
    target: &'a dyn Target,
    exclusive: Vec<bool>,
}

impl<'a> Aliases<'a> {
    pub fn new(module: &'a Module, target: &'a dyn Target, id: GlobalId) -> Result<Self> {
        Ok(Self { module, target, exclusive: exclusive_params(module, id)? })
    }

    pub fn may_overlap(&self, function: &Function, first: Extent, second: Extent) -> bool {
        if first.base == second.base {
            let distance = i128::from(second.offset) - i128::from(first.offset);
            return distance < first.bytes.into() && -distance < second.bytes.into();
        }
        if !self.target.spaces_overlap(function.ty(first.base).space(), function.ty(second.base).space()) {
            return false;
        }
        let (Some(first), Some(second)) = (object(function, first.base), object(function, second.base)) else {
            return true;
        };
        let param =
            |index| if self.exclusive.get(index) == Some(&true) { Origins::EXCLUSIVE } else { Origins::PARAMETER };
        let [first_origins, second_origins] =
            [first, second].map(|object| Origins::of(self.module, function.op(object), param));
        first == second || first_origins.may_meet(second_origins)
    }
}

/// For each parameter in legal form, whether it is `noalias`.
pub fn exclusive_params(module: &Module, id: GlobalId) -> Result<Vec<bool>> {
    let (mut parts, mut exclusive) = (Vec::new(), Vec::new());
    let params = module.types.signature(module[id].value_type).map_or(&[][..], |(_, params, _)| params);
    for (index, &ty) in params.iter().enumerate() {
        parts_of(&module.types, ty, &mut parts)?;
        exclusive.resize(parts.len(), module.function_attributes(id).param(index).has(AttributeKind::NoAlias));
    }
    Ok(exclusive)
}

/// The `alloca`, symbol or parameter that a pointer comes from.
fn object(function: &Function, mut pointer: Value) -> Option<Value> {
    for _ in 0..MAX_STEPS {
        match function.op(pointer) {
            Op::PtrAdd | Op::AddrSpaceCast => pointer = function.operand(pointer, 0),
            Op::Alloca(..) | Op::Global(_) | Op::Param(_) => return Some(pointer),
            _ => break,
        }
    }
    None
}

/// Whether `!noalias.addrspace` says that an access does not reach an address space.
pub fn excludes_space(module: &Module, function: &Function, access: Value, space: u32) -> bool {
    let Some(ranges) = module.metadata.attachment(function[access].metadata, "noalias.addrspace") else { return false };
    let bound = |item: &Option<_>| module.metadata_number((*item)?);
    module.metadata.items(ranges).chunks_exact(2).any(|range| {
        bound(&range[0]).zip(bound(&range[1])).is_some_and(|(low, high)| (low..high).contains(&space.into()))
    })
}
