//! Inline PTX.
//!
//! The text and the constraints of each piece of assembly are read once for the whole module. A call binds
//! each operand to a register, a constant or an address, writes the text, and moves the outputs that are not yet where
//! they belong.

mod constraints;
mod packing;
mod template;

use std::ops::Range;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{AsmId, AttributeKind, Call, Compound, GlobalId, InlineAsm, Module, Op, Result, Type, Value, bail};
use warpwave_lower::{Part, is_register, parts_of};

use self::constraints::Constraint;
use self::packing::Held;
use self::template::{Fragment, Modifier};
use crate::space;
use crate::syntax::{Address, Base, Class, Operand, Register, emit, put};
use crate::writer::Writer;

struct Parsed<'a> {
    constraints: Vec<Constraint>,
    fragments: Vec<Fragment<'a>>,
}

/// The inline assembly of a module.
pub struct Assemblies<'a>(Vec<Result<Parsed<'a>>>);

impl<'a> Assemblies<'a> {
    pub fn new(module: &'a Module) -> Self {
        let parse = |asm: &'a InlineAsm| {
            let constraints = constraints::parse(&asm.constraints)?;
            Ok(Parsed { fragments: template::parse(&asm.text, constraints.len())?, constraints })
        };
        Self(module.inline_asm.values().map(parse).collect())
    }

    fn get(&self, id: AsmId) -> Result<&Parsed<'a>> {
        self.0[id.index()].as_ref().map_err(Clone::clone)
    }
}

/// What stands for an operand in the text.
#[derive(Clone, Copy)]
enum Binding {
    Register(Register),
    Number(Operand),
    Symbol(GlobalId, i32),
    Memory(Address),
}

/// An operand of one call.
struct Slot {
    /// The type of the value; for an indirect operand, of the value in memory.
    ty: Type,
    /// Its place in [`Operands::parts`].
    parts: Range<usize>,
}

#[derive(Default)]
struct Operands {
    slots: SmallVec<[Slot; 16]>,
    parts: SmallVec<[Held; 16]>,
}

/// Writes a call of inline assembly.
pub fn write_call(w: &mut Writer, call: Value, site: Call, id: AsmId) -> Result<()> {
    let Parsed { constraints, fragments } = w.unit.assemblies.get(id)?;
    let operands = Operands::of(w, call, site, constraints)?;
    let each =
        || constraints.iter().zip(operands.slots.iter().map(|slot| (slot.ty, &operands.parts[slot.parts.clone()])));

    let mut bindings = SmallVec::<[Binding; 16]>::with_capacity(constraints.len());
    for (constraint, (ty, parts)) in each() {
        let binding = match constraint.tied_to {
            Some(output) => bind_tied(w, bindings[output], ty, parts)?,
            None => bind(w, constraint, ty, parts)?,
        };
        bindings.push(binding);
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

/// If `call` is well-formed inline assembly, the parts of its arguments, each with the output whose register it is
/// copied to as it is.
pub fn inputs(w: &Writer, call: Value) -> Option<Vec<(Value, Option<Value>)>> {
    let Op::Call(site) = w.function.op(call) else { return None };
    let Op::Asm(id) = w.function.op(w.function.operand(call, 0)) else { return None };
    let constraints = &w.unit.assemblies.get(id).ok()?.constraints;
    let operands = Operands::of(w, call, site, constraints).ok()?;
    let mut inputs = Vec::new();
    for (index, constraint) in constraints.iter().enumerate().filter(|(_, constraint)| !constraint.is_result()) {
        let fits = |index, class| packing::is_exact(w, operands.parts(index), class);
        let direct_class = |output: Constraint| output.is_result().then_some(output.class?);
        let output = constraint.tied_to.filter(|&output| {
            direct_class(constraints[output]).is_some_and(|class| fits(index, class) && fits(output, class))
        });
        let output = output.map(|output| operands.parts(output)[0].1);
        inputs.extend(operands.parts(index).iter().map(|&(_, value)| (value, output)));
    }
    Some(inputs)
}

impl Operands {
    fn parts(&self, index: usize) -> &[Held] {
        &self.parts[self.slots[index].parts.clone()]
    }

    /// Deals the parts of a call's results and arguments out to its constraints.
    fn of(w: &Writer, call: Value, site: Call, constraints: &[Constraint]) -> Result<Self> {
        const MISMATCH: &str = "the constraints of inline assembly do not match its type";
        let types = &w.module.types;
        let Some((result, params, false)) = types.signature(site.signature) else { bail!("{MISMATCH}") };
        let result_count = constraints.iter().filter(|constraint| constraint.is_result()).count();
        let results = match types.compound(result) {
            Some(Compound::Struct { fields, .. }) if result_count != 1 => fields,
            _ if result == Type::VOID => &[][..],
            _ => std::slice::from_ref(&result),
        };
        if results.len() != result_count || params.len() != constraints.len() - result_count {
            bail!("{MISMATCH}, {}", types.display(site.signature));
        }

        let (mut result_parts, mut argument_parts) =
            (w.function.parts(call), w.function.operands(call)[1..].iter().copied());
        let (mut operands, mut parts, mut param) = (Self::default(), Vec::new(), 0);
        for (index, constraint) in constraints.iter().enumerate() {
            let (mut ty, values): (_, &mut dyn Iterator<Item = Value>) = match constraint.is_result() {
                true => (results[index - param], &mut result_parts),
                false => (params[param], &mut argument_parts),
            };
            let start = operands.parts.len();
            if is_register(ty) {
                operands
                    .parts
                    .extend(values.next().map(|value| (Part { ty, bit_offset: 0, bits: types.bits(ty) }, value)));
            } else {
                parts_of(types, ty, &mut parts)?;
                operands.parts.extend(parts.drain(..).zip(values));
            }
            if constraint.is_indirect {
                if !ty.is_pointer() {
                    bail!("an indirect operand of inline assembly is not a pointer");
                }
                ty = w.module[site.attributes].param(param).ty(AttributeKind::ElementType).unwrap_or(Type::VOID);
            }
            param += usize::from(!constraint.is_result());
            operands.slots.push(Slot { ty, parts: start..operands.parts.len() });
        }
        Ok(operands)
    }
}

fn bind(w: &mut Writer, constraint: &Constraint, ty: Type, parts: &[Held]) -> Result<Binding> {
    if constraint.is_indirect && constraint.allows_memory {
        return Ok(Binding::Memory(w.address(parts[0].1)));
    }
    if let Some(binding) = as_constant(w, constraint, parts) {
        return Ok(binding);
    }
    if !constraint.allows_register() && !constraint.allows_memory {
        bail!("an operand of inline assembly is not the constant that its constraint asks for");
    }
    let bits = if constraint.is_indirect { w.module.types.bits(ty) } else { extent(parts) };
    let class = constraint.class.unwrap_or(Class::holding(bits));
    if class == Class::B128 {
        w.require("a 128-bit operand of inline assembly", 70, 83)?;
    }
    Ok(match constraint.is_output {
        true if constraint.is_result() && packing::is_exact(w, parts, class) => Binding::Register(w.assign(parts[0].1)),
        true => Binding::Register(w.temporary(class)),
        false if constraint.allows_register() => Binding::Register(gather(w, ty, parts, class)?),
        false => Binding::Memory(spill(w, parts)?),
    })
}

/// How many bits the parts span.
fn extent(parts: &[Held]) -> u32 {
    parts.last().map_or(0, |(part, _)| u32::try_from(part.bit_offset).unwrap_or(u32::MAX).saturating_add(part.bits))
}

/// Copies an input to the register of the output that it is tied to.
fn bind_tied(w: &mut Writer, output: Binding, ty: Type, parts: &[Held]) -> Result<Binding> {
    let Binding::Register(register) = output else { bail!("an input of inline assembly is tied to a memory operand") };
    match *parts {
        [(_, value)] if matches!(w.function.op(value), Op::Undef | Op::Poison) => {}
        [(_, value)] if packing::is_exact(w, parts, register.class) => w.copy(register, value),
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

fn as_constant(w: &mut Writer, constraint: &Constraint, parts: &[Held]) -> Option<Binding> {
    let &[(part, mut value)] = parts else { return None };
    if constraint.is_output || !constraint.allows_number && !constraint.allows_symbol {
        return None;
    }
    let number = match w.function.op(value) {
        Op::Const(bits) => bits,
        Op::Undef | Op::Poison => 0,
        op => {
            if op == Op::PtrToInt {
                value = w.function.operand(value, 0);
            }
            let (base, offset) = w.base_and_offset(value);
            let Op::Global(id) = w.function.op(base) else { return None };
            return constraint.allows_symbol.then_some(Binding::Symbol(id, offset));
        }
    };
    let unused = 64 - part.bits;
    constraint.allows_number.then_some(Binding::Number(match part.ty {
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
