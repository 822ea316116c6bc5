//! Whether two memory accesses of a legal function may touch the same bytes, judged by base and offset, by address
//! space and by object.

use warpwave_ir::{AttributeKind, Function, GlobalId, Module, Op, Result, Value};

use crate::{Target, parts_of};

/// How many additions and casts to look through for the object.
const MAX_STEPS: usize = 8;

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
        let is_private = |object: Value| match function.op(object) {
            Op::Param(index) => self.exclusive.get(index as usize) == Some(&true),
            op => matches!(op, Op::Alloca(..)),
        };
        // Declarations do not count: all the external arrays of shared memory start at one address.
        let is_defined_variable = |object: Value| match function.op(object) {
            Op::Global(id) => self.module[id].variable().is_some_and(|variable| variable.initializer.is_some()),
            _ => false,
        };
        first == second
            || !(is_private(first) || is_private(second) || is_defined_variable(first) && is_defined_variable(second))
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
