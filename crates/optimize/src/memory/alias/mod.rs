//! Where each instruction reads and writes, and whether two such places may overlap.
//!
//! An address is a constant offset on a line: a root pointer plus a sum of scaled variables. Places on one line are
//! compared by offset, those with one root by stride, and the others by address space, origin and `!tbaa`.
//!
//! A variable is taken to have one value in both places. So of two places in different rounds of a loop, one must have
//! an address that the loop does not change.

mod classes;
mod lines;
mod touches;
mod types;

use warpwave_ir::{Align, Attachments, AttributeKind, Flags, Function, Op, Value};
use warpwave_lower::Origins;

use self::classes::Classes;
use self::lines::{Line, Lines};
pub use self::touches::Touch;
use crate::Context;

/// The size of a place that may be anywhere in its object.
const ANY_SIZE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Place {
    pub line: Line,
    pub offset: i64,
    pub bytes: u32,
    /// Is equal for pointers that may have a root in common.
    pub class: Value,
    pub origins: Origins,
    /// Nothing writes to it while the function runs.
    pub is_constant: bool,
    /// Its class has one root.
    pub is_alone: bool,
    /// The root is an alloca, a symbol or a parameter.
    has_named_root: bool,
    /// For its `!tbaa`.
    pub metadata: Attachments,
}

impl Place {
    /// How far into this place another lies, if it is wholly inside.
    #[inline]
    pub fn position_of(&self, inner: &Self) -> Option<u32> {
        let distance = u32::try_from(inner.offset.checked_sub(self.offset)?).ok()?;
        let is_inside = self.line.id == inner.line.id && distance.checked_add(inner.bytes)? <= self.bytes;
        (is_inside && self.has_size()).then_some(distance)
    }

    #[inline]
    pub fn has_size(&self) -> bool {
        self.bytes != ANY_SIZE
    }

    /// Only this thread can reach it.
    #[inline]
    pub fn is_on_stack(&self) -> bool {
        self.origins | Origins::ESCAPED == Origins::STACK | Origins::ESCAPED
    }

    /// Other threads, or functions that are not given its address, may reach it.
    #[inline]
    pub fn is_visible(&self) -> bool {
        self.origins != Origins::STACK
    }

    /// Whether the two may share a byte if their addresses differ by any multiple of `2^stride` besides.
    #[inline]
    fn meets_modulo(&self, other: &Self, stride: u8) -> bool {
        let period = 1u64 << stride;
        let distance = other.offset.wrapping_sub(self.offset) as u64 & (period - 1);
        !self.has_size()
            || !other.has_size()
            || distance < self.bytes.into()
            || distance + u64::from(other.bytes) > period
    }
}

pub struct Aliases<'a> {
    context: Context<'a>,
    classes: Classes,
    lines: Lines,
}

impl<'a> Aliases<'a> {
    pub fn new(context: Context<'a>, function: &Function) -> Self {
        Self { context, classes: Classes::find(context, function), lines: Lines::new(function) }
    }

    /// Takes note that the operands of an instruction may have been replaced with equal values.
    #[inline]
    pub fn forget(&mut self, value: Value) {
        self.lines.forget(value);
    }

    /// Without a size, anywhere in the object.
    pub fn place(&mut self, function: &Function, address: Value, bytes: Option<u64>) -> Place {
        let Context { module, target, .. } = self.context;
        let (mut line, offset) = self.lines.locate(function, address);
        let (root, (class, facts)) = (function.op(line.root), self.classes.of(line.root));
        let has_named_root = matches!(root, Op::Alloca(..) | Op::Global(_) | Op::Param(_));
        let mut is_constant = !facts.may_change || target.is_constant_space(line.space);
        let mut origins = facts.origins;
        match root {
            Op::Alloca(..) => line.space = target.stack_space(),
            Op::Global(id) => is_constant |= module[id].variable().is_some_and(|variable| variable.constant),
            _ => {}
        }
        if has_named_root {
            let own = classes::facts_of_root(self.context, root).origins;
            origins = if origins.includes(Origins::ESCAPED) { own | Origins::ESCAPED } else { own };
        }
        let bytes = bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(ANY_SIZE);
        Place {
            line,
            offset,
            bytes,
            class,
            origins,
            is_constant,
            is_alone: facts.roots == 1,
            has_named_root,
            metadata: Attachments::NONE,
        }
    }

    /// The place of a load or a store.
    pub fn accessed_by(&mut self, function: &Function, access: Value) -> Place {
        let operands = function.operands(access);
        let bytes = self.context.module.types.store_size(function.ty(*operands.get(1).unwrap_or(&access)));
        let mut place = self.place(function, operands[0], Some(bytes));
        place.metadata = function[access].metadata;
        place.is_constant |= function[access].flags.contains(Flags::INVARIANT);
        place
    }

    #[inline]
    pub fn may_overlap(&self, first: &Place, second: &Place) -> bool {
        if first.line.root == second.line.root {
            let is_same_line = first.line.id == second.line.id;
            return first.meets_modulo(
                second,
                if is_same_line { Line::MAX_STRIDE } else { first.line.stride.min(second.line.stride) },
            );
        }
        let may_share_root = first.class == second.class && !(first.has_named_root && second.has_named_root);
        (may_share_root || first.origins.may_meet(second.origins))
            && self.context.target.spaces_overlap(first.line.space, second.line.space)
            && types::may_overlap(&self.context.module.metadata, first.metadata, second.metadata)
    }

    #[inline]
    pub fn may_touch(&self, touch: &Touch, place: &Place) -> bool {
        touch.place.as_ref().map_or(place.is_visible(), |touched| self.may_overlap(touched, place))
    }

    /// Whether the place can be read with this alignment wherever its root is defined.
    pub fn is_readable(&self, function: &Function, place: &Place, align: Align) -> bool {
        let is_inside = |(size, known): (u64, Align)| {
            let end = u64::try_from(place.offset).map(|offset| offset + u64::from(place.bytes));
            end.is_ok_and(|end| end <= size) && known.at_offset(place.offset as u64) >= align
        };
        place.line.is_fixed()
            && place.has_size()
            && object(self.context, function, place.line.root).is_some_and(is_inside)
    }
}

/// How many bytes are known to follow a root pointer, and its alignment.
pub fn object(context: Context, function: &Function, root: Value) -> Option<(u64, Align)> {
    let Context { module, id, .. } = context;
    match function.op(root) {
        Op::Alloca(_, align) => Some((function.const_bits(function.operand(root, 0))?, align)),
        Op::Global(id) if module[id].variable()?.initializer.is_some() && !module[id].linkage.is_interposable() => {
            let ty = module[id].value_type;
            Some((module.types.size(ty), module[id].align.unwrap_or(module.types.align(ty))))
        }
        Op::Param(index) => {
            let attributes = module.function_attributes(id).param(index as usize);
            let size = match attributes.ty(AttributeKind::ByVal).or(attributes.ty(AttributeKind::ByRef)) {
                Some(ty) => module.types.size(ty),
                None => attributes.number(AttributeKind::Dereferenceable)?,
            };
            Some((size, attributes.align().unwrap_or_default()))
        }
        Op::Call(call) => {
            let result = &module[call.attributes].result;
            Some((result.number(AttributeKind::Dereferenceable)?, result.align().unwrap_or_default()))
        }
        _ => None,
    }
}
