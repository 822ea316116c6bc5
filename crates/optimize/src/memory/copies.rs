//! Simplifies transfers. An alloca that is only ever a copy of constant memory, such as a table or a `byval`
//! parameter, gives way to its source. A transfer that one access can do becomes a load and a store.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Align, Effects, Flags, Function, Intrinsic, Op, Result, Type, Value};
use warpwave_lower::{Builder, Rewrite, rewrite};

use super::alias::{Aliases, Place, object};
use super::constants;
use crate::Context;

/// An alloca that one transfer fills.
#[derive(Clone, Copy)]
struct Copy {
    by: Value,
    source: Place,
    align: Align,
}

pub fn simplify(context: Context, function: &mut Function) -> Result<bool> {
    let mut aliases = Aliases::new(context, function);
    let copies = find_copies(context, function, &mut aliases);
    // For each pointer into a copy, its twin in the source.
    let mut twins = SecondaryMap::<Value, Option<(Value, Value)>>::new();
    let mut has_changed = false;
    rewrite(context.module, function, |builder, value| {
        let twin = |index: usize| builder.function.operands(value).get(index).and_then(|&pointer| twins[pointer]);
        let (first, second) = (twin(0), twin(1));
        match (builder.function.op(value), first) {
            (Op::Alloca(..), _) if let Some(Copy { by, source, .. }) = copies[value] => {
                twins[value] = Some((builder.offset_inside(source.line.root, source.offset), by));
                has_changed = true;
            }
            (Op::AddrSpaceCast, _) => twins[value] = first,
            (Op::PtrAdd, Some((base, by))) => {
                let index_type = context.module.types.index_type(builder.ty(base));
                let bytes = builder.resize(builder.function.operand(value, 1), index_type, true);
                twins[value] = Some((builder.ptr_add(base, bytes), by));
            }
            (Op::Load(_), Some((address, _))) => builder.function.operands_mut(value)[0] = address,
            (op, Some((_, by))) if op.marks_lifetime() || by == value => return Ok(Rewrite::Remove),
            (Op::Transfer { .. }, _) if let Some((source, _)) = second => {
                builder.function.operands_mut(value)[1] = source
            }
            (Op::Transfer { .. }, _) if as_one_access(builder, &mut aliases, value).is_some() => {
                has_changed = true;
                return Ok(Rewrite::Remove);
            }
            _ => {}
        }
        Ok(Rewrite::Keep)
    })?;
    Ok(has_changed)
}

fn find_copies(context: Context, function: &Function, aliases: &mut Aliases) -> SecondaryMap<Value, Option<Copy>> {
    let mut copies = SecondaryMap::<Value, Option<Copy>>::new();
    for by in function.instructions() {
        if let (Op::Transfer { kind: Intrinsic::Memcpy | Intrinsic::Memmove, from, .. }, &[to, source, length]) =
            (function.op(by), function.operands(by))
            && let Some(bytes) = function.const_bits(length)
            && let [to, source] = [to, source].map(|address| aliases.place(function, address, Some(bytes)))
            && matches!(function.op(to.line.root), Op::Alloca(..))
            && object(context, function, to.line.root).is_some_and(|(size, _)| size == bytes)
            && to.line.is_fixed()
            && to.offset == 0
            && source.is_constant
            && source.line.is_fixed()
            && function.op(source.line.root).is_leaf()
        {
            let known =
                object(context, function, source.line.root).map(|(_, align)| align.at_offset(source.offset as u64));
            copies[to.line.root] = Some(Copy { by, source, align: from.max(known.unwrap_or_default()) });
        }
    }
    if copies.is_empty() {
        return copies;
    }
    for user in function.instructions() {
        let inst = &function[user];
        for (index, &pointer) in
            function.operands(user).iter().enumerate().filter(|&(_, &operand)| function.ty(operand).is_pointer())
        {
            let root = aliases.place(function, pointer, None).line.root;
            let Some(copy) = copies[root] else { continue };
            let is_allowed = match (inst.op, index) {
                _ if inst.flags.contains(Flags::VOLATILE) => false,
                (Op::Load(access), _) => {
                    access.align <= copy.align && context.module.effects(function, user) == Effects::READ
                }
                (Op::Transfer { from, .. }, 1) => from <= copy.align,
                (op, _) => matches!(op, Op::PtrAdd | Op::AddrSpaceCast) || op.marks_lifetime() || user == copy.by,
            };
            if !is_allowed {
                copies[root] = None;
            }
        }
    }
    copies
}

/// A transfer on the stack stays, since the fields that it moves may yet become values of their own types.
fn as_one_access(builder: &mut Builder, aliases: &mut Aliases, transfer: Value) -> Option<()> {
    let function = &*builder.function;
    let (Op::Transfer { kind, to, from }, &[destination, source, length]) =
        (function.op(transfer), function.operands(transfer))
    else {
        return None;
    };
    let bytes = function.const_bits(length).filter(|bytes| matches!(bytes, 1 | 2 | 4 | 8))?;
    let mut is_on_stack =
        |address| function.ty(address).is_pointer() && aliases.place(function, address, None).is_on_stack();
    if function[transfer].flags.contains(Flags::VOLATILE) || is_on_stack(destination) || is_on_stack(source) {
        return None;
    }
    let ty = Type::int(8 * bytes as u32);
    let value = match kind {
        Intrinsic::Memset => constants::repeated(builder, function.const_bits(source)? as u8, ty)?,
        _ => builder.load(ty, source, from, Flags::empty()),
    };
    builder.store(destination, value, to, Flags::empty());
    Some(())
}
