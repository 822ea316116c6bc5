//! Removes the instructions that nothing observable depends on, dead cycles of phis included.

use cranelift_entity::EntityRef;
use warpwave_ir::{Effects, Function, Module};

pub fn remove_dead(module: &Module, function: &mut Function) {
    let mut live = vec![false; function.value_count()];
    let mut pending = Vec::new();
    for root in function.instructions() {
        if !module.effects(function, root).intersects(Effects::WRITE | Effects::OTHER | Effects::CONVERGENT) {
            continue;
        }
        live[root.index()] = true;
        pending.push(root);
        while let Some(value) = pending.pop() {
            for &operand in function.operands(value) {
                if !std::mem::replace(&mut live[operand.index()], true) {
                    pending.push(operand);
                }
            }
        }
    }
    for block in function.blocks.values_mut() {
        block.retain(|value| live[value.index()]);
    }
}
