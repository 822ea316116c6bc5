//! Removes the instructions that nothing observable depends on, dead cycles of phis included.

use cranelift_entity::EntityRef;
use warpwave_ir::{Effects, Function, Module, Value};

pub fn remove_dead(module: &Module, function: &mut Function) {
    remove_dead_and_count_uses(module, function);
}

/// Returns how often each value is an operand of what is left. An effect counts as one more use.
pub fn remove_dead_and_count_uses(module: &Module, function: &mut Function) -> Vec<u32> {
    let mut uses = vec![0; function.value_count()];
    let mut is_first_use = |value: Value| {
        uses[value.index()] += 1;
        uses[value.index()] == 1
    };
    let mut pending = Vec::new();
    for root in function.instructions() {
        if module.effects(function, root).intersects(Effects::WRITE | Effects::OTHER | Effects::CONVERGENT)
            && is_first_use(root)
        {
            pending.push(root);
        }
        while let Some(value) = pending.pop() {
            for &operand in function.operands(value) {
                if is_first_use(operand) {
                    pending.push(operand);
                }
            }
        }
    }
    for block in function.blocks.values_mut() {
        block.retain(|value| uses[value.index()] > 0);
    }
    uses
}
