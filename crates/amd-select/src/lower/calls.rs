//! Spells out in canonical form what a calling convention does through memory, so that it is optimised and legalised
//! like any other access: `byval` copies, `byref` parameters, hidden arguments, and results too large for registers.
//!
//! A function gains a parameter for its result's address, if it has one, and then always its *base*: the address of a
//! kernel's segment, or of a function's arguments on the stack. A call whose result goes through memory turns `void`,
//! and gains that address after its declared arguments.

use warpwave_ir::{Align, Call, Flags, Function, GlobalId, Inst, Intrinsic, Op, Result, Type, Value};
use warpwave_lower::{Builder, Rewrite, rewrite};

use crate::convention::Signature;
use crate::{Input, Unit, space};

const STACK_ADDRESS: Type = Type::pointer(space::PRIVATE);

pub fn lower_calls(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<()> {
    let (module, node) = (unit.module, &unit.call_graph[id]);
    let signature = unit.signature(id).map_err(|error| error.at_origin(module[id].origin))?;
    let result_address = signature.result_in_memory.map(|_| function.add_param(Signature::RESULT_ADDRESS));
    let base = function.add_param(if module[id].is_kernel() { Type::pointer(space::CONSTANT) } else { STACK_ADDRESS });
    point_into_base(unit, function, signature, base);
    if module[id].is_kernel() {
        point_to_hidden_arguments(unit, id, function, base)?;
    }
    if result_address.is_none() && node.callees.is_empty() && !node.calls_unknown() {
        return Ok(());
    }
    let mut buffer = None;
    rewrite(module, function, |b, value| match (b.function.op(value), result_address) {
        (Op::Return, Some(address)) => {
            let result = b.function.operand(value, 0);
            b.store(address, result, module.types.align(b.ty(result)), Flags::empty());
            b.function.set_operands(value, &[]);
            Ok(Rewrite::Keep)
        }
        (Op::Call(call), _) if unit.calls_function(b.function, value) => lower_call(unit, b, value, call, &mut buffer),
        _ => Ok(Rewrite::Keep),
    })?;
    function.blocks[Function::ENTRY].splice(0..0, buffer);
    Ok(())
}

impl Unit<'_> {
    /// Whether a call follows a calling convention, which one of an intrinsic or of inline assembly does not.
    pub(crate) fn calls_function(&self, function: &Function, call: Value) -> bool {
        match function.op(function.operand(call, 0)) {
            Op::Asm(_) => false,
            Op::Global(callee) => !self.module[callee].is_intrinsic(),
            _ => true,
        }
    }
}

/// Turns `pointer` into `base + offset`, and gives what must be placed before it.
fn redefine_as_offset(unit: &Unit, function: &mut Function, pointer: Value, base: Value, offset: u32) -> Option<Value> {
    let (ty, old) = (function.ty(base), function[pointer]);
    let operands = [base, function.leaf(Op::Const(offset.into()), unit.module.types.index_type(ty))];
    let add = old.with_op(Op::PtrAdd).with_type(ty).with_flags(Flags::INBOUNDS | Flags::NSW | Flags::NUW);
    if old.ty == ty {
        function.redefine(pointer, add, &operands);
        return None;
    }
    let address = function.create(add, &operands);
    function.redefine(pointer, old.with_op(Op::AddrSpaceCast), &[address]);
    Some(address)
}

/// Leaves the `byval` and `byref` parameters unused.
fn point_into_base(unit: &Unit, function: &mut Function, signature: &Signature, base: Value) {
    let mut prologue = Vec::new();
    for (index, slot) in signature.arguments.referents() {
        let index = index - signature.hidden_arguments();
        let pointer = function.params[index];
        function.params[index] = function.create(function[pointer], &[]);
        prologue.extend(redefine_as_offset(unit, function, pointer, base, slot.offset));
        prologue.push(pointer);
    }
    function.blocks[Function::ENTRY].splice(0..0, prologue);
}

fn point_to_hidden_arguments(unit: &Unit, id: GlobalId, function: &mut Function, base: Value) -> Result<()> {
    let reads_pointer =
        |&&callee: &&GlobalId| Input::read_by(&unit.module[callee].name) == Some(Input::ImplicitArgPointer);
    let Some(&intrinsic) = unit.call_graph[id].intrinsics.iter().find(reads_pointer) else { return Ok(()) };
    let is_read = |&call: &Value| function.callee(call) == Some(intrinsic) && function.ty(call) == function.ty(base);
    let offset = unit.kernel_layout(id)?.hidden_offset;
    for call in function.instructions().filter(is_read).collect::<Vec<_>>() {
        redefine_as_offset(unit, function, call, base, offset);
    }
    Ok(())
}

fn lower_call(unit: &Unit, b: &mut Builder, value: Value, call: Call, buffer: &mut Option<Value>) -> Result<Rewrite> {
    let (types, signature) = (&unit.module.types, Signature::of_call(unit, call, b.function.callee(value))?);
    let mut stack_pointer = None;
    for (index, slot) in signature.arguments.referents() {
        let index = index - signature.hidden_arguments();
        let top = *stack_pointer.get_or_insert_with(|| b.op(Op::Intrinsic(Intrinsic::StackSave), STACK_ADDRESS, &[]));
        let (source, destination) = (b.function.operand(value, 1 + index), b.offset(top, slot.offset.into()));
        let length = b.constant(Type::I32, types.size(slot.ty));
        let from = unit.module[call.attributes].param(index).align().unwrap_or(Align::ONE);
        b.op(
            Op::Transfer { kind: Intrinsic::Memcpy, to: slot.align, from },
            Type::VOID,
            &[destination, source, length],
        );
        b.function.operands_mut(value)[1 + index] = b.undef(b.ty(source));
    }
    // Attributes that deny effects on memory do not speak of these accesses.
    if stack_pointer.is_some() || signature.result_in_memory.is_some() {
        b.function[value].flags |= Flags::VOLATILE;
    }
    let Some(result) = signature.result_in_memory else { return Ok(Rewrite::Keep) };
    let address = grow_buffer(b, buffer, types.size(result), types.align(result));
    let mut operands = b.function.operands(value).to_vec();
    operands.insert(signature.arguments.arguments.len() - usize::from(signature.is_variadic), address);
    b.emit(b.function[value].with_type(Type::VOID), &operands);
    Ok(Rewrite::Replace(b.load(result, address, types.align(result), Flags::empty())))
}

/// All calls share one buffer, since each result is loaded at once.
fn grow_buffer(b: &mut Builder, buffer: &mut Option<Value>, mut size: u64, mut align: Align) -> Value {
    let alloca = *buffer.get_or_insert_with(|| b.function.create(Inst::new(Op::Undef, STACK_ADDRESS), &[]));
    if let Op::Alloca(_, old_align) = b.function.op(alloca) {
        size = size.max(b.function.const_bits(b.function.operand(alloca, 0)).unwrap_or(0));
        align = align.max(old_align);
    }
    let size = b.constant(Type::I32, size);
    b.function.redefine(alloca, Inst::new(Op::Alloca(Type::I8, align), STACK_ADDRESS), &[size]);
    alloca
}
