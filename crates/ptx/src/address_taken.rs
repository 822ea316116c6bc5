//! Finds the symbols that are used other than as the callee of a call with their own signature. An internal function
//! that is not among them has only callers that know it, so its convention is ours to choose.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{ConstId, ConstantKind, GlobalId, GlobalKind, Module, Op};

use crate::unit::is_directive;

/// Only internal functions care, so a module without them is not searched.
pub fn find_address_taken(module: &Module) -> SecondaryMap<GlobalId, bool> {
    let mut taken = SecondaryMap::new();
    if !module.globals.values().any(|global| global.function().is_some() && global.linkage.is_local()) {
        return taken;
    }
    let mut live = SecondaryMap::<ConstId, bool>::new();
    for body in module.bodies.values().flatten() {
        for value in body.instructions() {
            let direct = match (body.op(value), body.callee(value)) {
                (Op::Call(call), Some(callee)) => call.signature == module[callee].value_type,
                _ => false,
            };
            for &operand in &body.operands(value)[usize::from(direct)..] {
                match body.op(operand) {
                    Op::Global(id) => taken[id] = true,
                    Op::Constant(id) => live[id] = true,
                    _ => {}
                }
            }
        }
    }
    for global in module.globals.values().filter(|global| !is_directive(global)) {
        match &global.kind {
            GlobalKind::Variable(variable) => variable.initializer.into_iter().for_each(|id| live[id] = true),
            GlobalKind::Alias(id) => live[*id] = true,
            GlobalKind::Function(_) => {}
        }
    }
    for (id, constant) in module.constants.iter().rev() {
        match &constant.kind {
            _ if !live[id] => {}
            ConstantKind::Global(global) => taken[*global] = true,
            ConstantKind::Aggregate(operands) | ConstantKind::Expr { operands, .. } => {
                operands.iter().for_each(|&operand| live[operand] = true);
            }
            _ => {}
        }
    }
    taken
}
