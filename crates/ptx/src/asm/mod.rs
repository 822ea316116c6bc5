//! Inline PTX.
//!
//! The text and the constraints of each piece of assembly are read once for the whole module. A call binds
//! each operand to a register, a constant or an address, writes the text, and moves the outputs that are not yet where
//! they belong.

mod constraints;
mod packing;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{AsmId, Function, GlobalId, Op, Result, Type, Value, bail};
use warpwave_lower::asm::{Assembly, Constraint, Dialect, Fragment, Held, Modifier};

use self::constraints::Allowed;
use crate::space;
use crate::syntax::{Address, Base, Class, Move, Operand, Register, emit, put};
use crate::writer::{Hole, Writer};

pub const DIALECT: Dialect = Dialect { comment: "//", private: "$L__", check: constraints::check };

/// What stands for an operand in the text.
#[derive(Clone, Copy)]
enum Binding {
    Register(Register),
    Number(Operand),
    Symbol(GlobalId, i32),
    Memory(Address),
}

/// Writes a call of inline assembly.
pub fn write_call(w: &mut Writer, call: Value) -> Result<()> {
    let (Assembly { constraints, fragments, .. }, operands) = w.unit.assemblies.of_call(w.module, w.function, call)?;
    let each = || constraints.iter().zip((0..).map(|index| (operands.ty(index), operands.parts(index))));

    let mut bindings = SmallVec::<[Binding; 16]>::with_capacity(constraints.len());
    let (mut moves, first_hole) = (Vec::new(), (w.holes.len(), w.text.len()));
    for (constraint, (ty, parts)) in each() {
        let binding = match constraint.tied_to {
            Some(output) => bind_tied(w, bindings[output], ty, parts, &mut moves)?,
            None => bind(w, constraint, ty, parts)?,
        };
        bindings.push(binding);
    }
    if !moves.is_empty() {
        // They come first, as the other tied operands may already have written to outputs.
        w.holes.insert(first_hole.0, (first_hole.1, Hole::Moves(moves.into())));
    }

    put!(w, '\t');
    for &fragment in fragments {
        match fragment {
            Fragment::Text(text) => put!(w, text),
            Fragment::Operand(index, modifier) => write_operand(w, bindings[index], modifier)?,
            Fragment::Unique => put!(w, call.index() * w.module.globals.len() + w.id.index()),
        }
    }
    put!(w, '\n');

    for ((constraint, (ty, parts)), binding) in each().zip(bindings) {
        match binding {
            Binding::Register(register) if constraint.is_result() => packing::scatter(w, parts, 0, register)?,
            Binding::Register(register) if constraint.is_output => store(w, parts[0].1, ty, register)?,
            _ => {}
        }
    }
    Ok(())
}

/// The inline assembly that `value` calls, if any.
#[inline]
pub fn callee(function: &Function, value: Value) -> Option<AsmId> {
    let (Op::Call(_), &[callee, ..]) = (function.op(value), function.operands(value)) else { return None };
    if let Op::Asm(id) = function.op(callee) { Some(id) } else { None }
}

/// Whether `value` calls inline assembly that ties an input to an output.
#[inline]
pub fn ties(w: &Writer, value: Value) -> bool {
    callee(w.function, value).is_some_and(|id| w.unit.assemblies.has_tied_operands(id))
}

fn bind(w: &mut Writer, constraint: &Constraint, ty: Type, parts: &[Held]) -> Result<Binding> {
    let allowed = Allowed::by(constraint);
    if constraint.is_indirect && allowed.memory {
        return Ok(Binding::Memory(w.address(parts[0].1)));
    }
    if let Some(binding) = as_constant(w, allowed, parts).filter(|_| !constraint.is_output) {
        return Ok(binding);
    }
    if !allowed.register() && !allowed.memory {
        bail!("an operand of inline assembly is not the constant that its constraint asks for");
    }
    let bits = if constraint.is_indirect { w.module.types.bits(ty) } else { extent(parts) };
    let class = allowed.class.unwrap_or(Class::holding(bits));
    if class == Class::B128 {
        w.require("a 128-bit operand of inline assembly", 70, 83)?;
    }
    Ok(match constraint.is_output {
        true if constraint.is_result() && packing::is_exact(w, parts, class) => Binding::Register(w.assign(parts[0].1)),
        true => Binding::Register(w.temporary(class)),
        false if allowed.register() => Binding::Register(gather(w, ty, parts, class)?),
        false => Binding::Memory(spill(w, parts)?),
    })
}

/// How many bits the parts span.
fn extent(parts: &[Held]) -> u32 {
    parts.last().map_or(0, |(part, _)| u32::try_from(part.bit_offset).unwrap_or(u32::MAX).saturating_add(part.bits))
}

/// Copies an input to the register of the output that it is tied to.
fn bind_tied(w: &mut Writer, output: Binding, ty: Type, parts: &[Held], moves: &mut Vec<Move>) -> Result<Binding> {
    let Binding::Register(register) = output else { bail!("an input of inline assembly is tied to a memory operand") };
    match *parts {
        [(_, value)] if matches!(w.function.op(value), Op::Undef | Op::Poison) => {}
        [(_, value)] if packing::is_exact(w, parts, register.class) => {
            moves.push(Move { target: register, source: w.untyped_operand(value) })
        }
        _ => {
            let source = gather(w, ty, parts, register.class)?;
            emit!(w, "mov", register.class; register, source);
        }
    }
    Ok(output)
}

fn gather(w: &mut Writer, ty: Type, parts: &[Held], class: Class) -> Result<Register> {
    // Of a wide integer, only the limbs that reach the register matter.
    let kept = if ty.is_int() { parts.len().min(class.bits().div_ceil(64) as usize) } else { parts.len() };
    packing::gather(w, &parts[..kept], 0, class)
}

fn as_constant(w: &Writer, allowed: Allowed, parts: &[Held]) -> Option<Binding> {
    let (&[(part, mut value)], true) = (parts, allowed.number || allowed.symbol) else { return None };
    let number = match w.function.op(value) {
        Op::Const(bits) => bits,
        Op::Undef | Op::Poison => 0,
        op => {
            if op == Op::PtrToInt {
                value = w.function.operand(value, 0);
            }
            let (base, offset) = w.base_and_offset(value);
            let Op::Global(id) = w.function.op(base) else { return None };
            return allowed.symbol.then_some(Binding::Symbol(id, offset));
        }
    };
    let unused = 64 - part.bits;
    allowed.number.then_some(Binding::Number(match part.ty {
        Type::F32 => Operand::F32(number as u32),
        Type::F64 => Operand::F64(number),
        _ => Operand::Int((number << unused) as i64 >> unused),
    }))
}

/// Puts a value in a local variable, for a memory constraint that is not given an address.
fn spill(w: &mut Writer, parts: &[Held]) -> Result<Address> {
    let class = Class::holding(extent(parts).clamp(16, 64));
    let value = packing::gather(w, parts, 0, class)?;
    let address = w.temporary(w.class_of(Type::PTR));
    let variable = ("%operand", address.number);
    emit!(w, ".local .align 8 .b64 ", variable);
    emit!(w, "st.local", class; ('[', variable, ']'), value);
    emit!(w, "cvta.local", address.class.integer(false); address, variable);
    Ok(Address { base: Base::Register(address), offset: 0 })
}

/// Stores an indirect output that the assembly left in a register.
fn store(w: &mut Writer, pointer: Value, ty: Type, register: Register) -> Result<()> {
    let bits = if ty.is_primitive() { w.module.types.bits(ty) } else { 0 };
    if bits < 8 || !bits.is_power_of_two() || bits > register.class.bits() {
        bail!("an indirect output of inline assembly cannot have the type {}", w.module.types.display(ty));
    }
    emit!(w, "st", space::qualifier(w.function.ty(pointer).space())?, ".b", bits; w.address(pointer), register);
    Ok(())
}

fn write_operand(w: &mut Writer, binding: Binding, modifier: Modifier) -> Result<()> {
    match (binding, modifier) {
        (Binding::Register(register), Modifier::None) => put!(w, register),
        (Binding::Register(register), Modifier::Address) => put!(w, '[', register, ']'),
        (Binding::Memory(address), Modifier::None) => put!(w, address),
        (Binding::Number(Operand::Int(number)), Modifier::Negated) => put!(w, number.wrapping_neg()),
        (Binding::Number(_) | Binding::Symbol(..), Modifier::Negated)
        | (Binding::Register(_) | Binding::Memory(_), _) => {
            bail!("a modifier in inline assembly does not suit its operand")
        }
        (Binding::Number(number), _) => put!(w, number),
        (Binding::Symbol(id, offset), _) => put!(w, id, (offset != 0).then_some(('+', offset))),
    }
    Ok(())
}
