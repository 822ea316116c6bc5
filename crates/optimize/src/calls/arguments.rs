//! Puts a constant in place of each parameter that every call gives that constant. Signatures stay as they are.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{AttributeKind, Function, GlobalId, Module, Op, Value};
use warpwave_lower::callees_first;

use super::uses::Uses;

/// What the calls so far have passed.
#[derive(Clone, Copy, PartialEq)]
enum Passed {
    Nothing,
    Constant(Op),
    Various,
}

/// Callers come first, so that a constant passes down a whole chain of calls.
pub fn propagate_arguments(module: &mut Module) {
    if !module.globals.iter().any(|(id, global)| global.linkage.is_local() && module.bodies[id].is_some()) {
        return;
    }
    let uses = Uses::of_all(module);
    let mut passed = SecondaryMap::<GlobalId, Vec<Passed>>::new();
    let mut calls_seen = SecondaryMap::<GlobalId, u32>::new();
    for id in callees_first(module).0.into_iter().rev() {
        let Some(mut body) = module.bodies[id].take() else { continue };
        // In a cycle of several functions, some calls are still to come.
        let own_calls = body.instructions().filter(|&value| body.callee(value) == Some(id)).count() as u32;
        if uses[id].is_only_called() && calls_seen[id] + own_calls == uses[id].calls {
            body.instructions()
                .filter(|&value| body.callee(value) == Some(id))
                .for_each(|call| record(&mut passed[id], &body, call, true));
            substitute(module, id, &mut body, &passed[id]);
        }
        for call in body.instructions() {
            if let Some(callee) = body.callee(call).filter(|&callee| callee != id && uses[callee].is_only_called()) {
                calls_seen[callee] += 1;
                record(&mut passed[callee], &body, call, false);
            }
        }
        module.bodies[id] = Some(body);
    }
}

fn record(passed: &mut Vec<Passed>, caller: &Function, call: Value, is_recursive: bool) {
    let arguments = &caller.operands(call)[1..];
    passed.resize(passed.len().max(arguments.len()), Passed::Nothing);
    for ((index, known), &argument) in (0..).zip(passed).zip(arguments) {
        *known = match caller.op(argument) {
            Op::Param(own) if is_recursive && own == index => *known,
            op @ (Op::Const(_) | Op::Global(_)) if [Passed::Nothing, Passed::Constant(op)].contains(known) => {
                Passed::Constant(op)
            }
            _ => Passed::Various,
        };
    }
}

fn substitute(module: &Module, id: GlobalId, body: &mut Function, passed: &[Passed]) {
    let attributes = module.function_attributes(id);
    let mut constants = vec![None; body.params.len()];
    for (index, (constant, known)) in constants.iter_mut().zip(passed).enumerate() {
        // A `byval` parameter points to a copy.
        if let Passed::Constant(op) = *known
            && !attributes.param(index).has(AttributeKind::ByVal)
        {
            *constant = Some(body.leaf(op, body.ty(body.params[index])));
        }
    }
    if constants.iter().all(Option::is_none) {
        return;
    }
    for value in body.instructions().collect::<Vec<_>>() {
        for position in 0..body.operands(value).len() {
            if let Op::Param(index) = body.op(body.operand(value, position))
                && let Some(constant) = constants[index as usize]
            {
                body.operands_mut(value)[position] = constant;
            }
        }
    }
}
