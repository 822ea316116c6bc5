//! Makes pointers: to symbols, to the stack, and from those of other address spaces.

use warpwave_ir::{Align, Function, Op, Result, Type, Value, bail};
use warpwave_lower::LinkTimeValue;

use super::registers::{resize, resize_into};
use super::{operands, unsupported};
use crate::byval::GENERIC_ADDRESS_NEEDS;
use crate::space::{self, GENERIC, LOCAL, PARAM, SHARED_CLUSTER};
use crate::syntax::{Base, Class, Register, emit, put};
use crate::writer::Writer;

/// The least alignment of a dynamic `alloca`, which keeps the stack pointer aligned.
const STACK_ALIGN: u64 = 8;

/// The state space that an address in a register points into. Taking the address of a device function's parameter
/// makes ptxas copy it to local memory.
pub fn effective_space(w: &Writer, space: u32) -> u32 {
    if space == PARAM && !w.module[w.id].is_kernel() { LOCAL } else { space }
}

/// The qualifier of a state space, once the processor is known to have it.
pub fn qualifier(w: &mut Writer, space: u32) -> Result<&'static str> {
    if space == SHARED_CLUSTER {
        w.require("the shared memory of a cluster", 90, 78)?;
    }
    space::qualifier(space)
}

fn pointer_class(w: &Writer, space: u32) -> Class {
    w.class_of(Type::pointer(space))
}

/// Writes an instruction, through `write`, that gives an address in `from`, and converts that to the value's space.
fn define(w: &mut Writer, value: Value, from: u32, write: impl FnOnce(&mut Writer, Register)) -> Result<()> {
    let (target, to) = (w.register(value), w.function.ty(value).space());
    if effective_space(w, from) == effective_space(w, to) && pointer_class(w, from) == target.class {
        write(w, target);
        return Ok(());
    }
    let source = w.temporary(pointer_class(w, from));
    write(w, source);
    convert(w, target, to, source, from)
}

pub fn take_address(w: &mut Writer, value: Value, base: Base, space: u32) -> Result<()> {
    define(w, value, space, |w, target| emit!(w, "mov", target.class; target, base))
}

pub fn change_space(w: &mut Writer, value: Value) -> Result<()> {
    let [source] = operands(w, value);
    let (from, to) = (w.function.ty(source).space(), w.function.ty(value).space());
    if let Some(base) = w.named_base(source, to) {
        return take_address(w, value, base, to);
    }
    let (target, source) = (w.register(value), w.register(source));
    convert(w, target, to, source, from)
}

/// Goes through a generic address.
fn convert(w: &mut Writer, target: Register, to: u32, source: Register, from: u32) -> Result<()> {
    let (from, to) = (effective_space(w, from), effective_space(w, to));
    if from == PARAM || to == PARAM {
        w.require("the generic address of a kernel's parameter", GENERIC_ADDRESS_NEEDS.0, GENERIC_ADDRESS_NEEDS.1)?;
    }
    let mut address = resize(w, source, Class::B64, false);
    for (opcode, space, last) in [("cvta", from, to == GENERIC), ("cvta.to", to, true)] {
        if space != GENERIC {
            let next = if last && target.class == Class::B64 { target } else { w.temporary(Class::B64) };
            emit!(w, opcode, qualifier(w, space)?, ".u64"; next, address);
            address = next;
        }
    }
    if address != target {
        resize_into(w, target, address, false);
    }
    Ok(())
}

/// Gives a constant or a symbol's address its register.
pub fn fill_leaf(w: &mut Writer, leaf: Value) -> Result<()> {
    let register = w.register(leaf);
    if let Some(bits) = w.immediate(leaf) {
        emit!(w, "mov", register.class; register, bits);
        return Ok(());
    }
    let Op::Global(id) = w.function.op(leaf) else { return Err(unsupported(w, leaf)) };
    let LinkTimeValue { symbol: Some(id), offset, .. } = LinkTimeValue::of_symbol(w.module, id)? else {
        bail!("the alias `{}` does not stand for a symbol", w.module[id].name);
    };
    let space = w.module[id].variable().map_or(w.function.ty(leaf).space(), |_| space::home(&w.module[id]));
    take_address(w, leaf, Base::Symbol(id), space)?;
    if offset != 0 {
        emit!(w, "add", register.class.integer(true); register, register, offset);
    }
    Ok(())
}

/// Each `alloca` of a known size in the entry block becomes a variable, and ptxas lays the frame out. Gives their
/// total size.
pub fn find_stack_slots(w: &mut Writer) -> u64 {
    let function = w.function;
    let is_fixed = |&value: &Value| {
        matches!(function.op(value), Op::Alloca(..)) && function.const_bits(function.operand(value, 0)).is_some()
    };
    w.stack_slots = function.blocks[Function::ENTRY].iter().copied().filter(is_fixed).collect();
    w.stack_slots.sort_unstable();
    w.stack_slots.iter().filter_map(|&slot| function.const_bits(function.operand(slot, 0))).fold(0, u64::saturating_add)
}

pub fn declare_stack_slots(w: &mut Writer) {
    for slot in std::mem::take(&mut w.stack_slots) {
        if let (Op::Alloca(_, align), Some(size)) =
            (w.function.op(slot), w.function.const_bits(w.function.operand(slot, 0)))
        {
            put!(w, "\t.local .align ", align.bytes(), " .b8 ", Base::Stack(slot), '[', size.max(1), "];\n");
        }
    }
}

fn require_dynamic_stack(w: &mut Writer) -> Result<()> {
    w.require("a stack of variable size", 52, 73)
}

pub fn alloca(w: &mut Writer, value: Value, align: Align) -> Result<()> {
    if let Some(slot) = w.named_base(value, LOCAL) {
        return take_address(w, value, slot, LOCAL);
    }
    require_dynamic_stack(w)?;
    let size = w.register(w.function.operand(value, 0));
    define(w, value, LOCAL, |w, target| {
        let (class, size) = (target.class, resize(w, size, target.class, false));
        let [padded, rounded] = [(); 2].map(|()| w.temporary(class));
        emit!(w, "add", class.integer(true); padded, size, STACK_ALIGN - 1);
        emit!(w, "and", class; rounded, padded, -(STACK_ALIGN as i64));
        emit!(w, "alloca", class.integer(false); target, rounded, align.bytes().max(STACK_ALIGN));
    })
}

pub fn is_on_stack(w: &mut Writer, value: Value) -> Result<()> {
    let pointer = w.register(operands::<1>(w, value)[0]);
    emit!(w, "isspacep.local"; value, pointer);
    Ok(())
}

pub fn save_stack(w: &mut Writer, value: Value) -> Result<()> {
    require_dynamic_stack(w)?;
    define(w, value, LOCAL, |w, target| emit!(w, "stacksave", target.class.integer(false); target))
}

pub fn restore_stack(w: &mut Writer, saved: Value) -> Result<()> {
    require_dynamic_stack(w)?;
    let (local, source) = (w.temporary(pointer_class(w, LOCAL)), w.register(saved));
    convert(w, local, LOCAL, source, w.function.ty(saved).space())?;
    emit!(w, "stackrestore", local.class.integer(false); local);
    Ok(())
}
