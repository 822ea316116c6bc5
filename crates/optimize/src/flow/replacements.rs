//! Values that others have replaced. Their users are changed in one sweep, at the end of a pass.

use cranelift_entity::EntityRef;
use warpwave_ir::{Function, Value};

#[derive(Default)]
pub struct Replacements(Vec<Option<Value>>);

impl Replacements {
    pub fn insert(&mut self, function: &Function, old: Value, new: Value) {
        if old.index() >= self.0.len() {
            self.0.resize(function.value_count(), None);
        }
        let new = self.resolve(new);
        self.0[old.index()] = (new != old).then_some(new);
    }

    /// What stands for the value now. Shortens the chain that it follows.
    #[inline]
    pub fn resolve(&mut self, mut value: Value) -> Value {
        while let Some(&Some(next)) = self.0.get(value.index()) {
            if let Some(&Some(after)) = self.0.get(next.index()) {
                self.0[value.index()] = Some(after);
            }
            value = next;
        }
        value
    }

    #[inline]
    pub fn update(&mut self, function: &mut Function, user: Value) {
        if !self.0.is_empty() {
            function.operands_mut(user).iter_mut().for_each(|operand| *operand = self.resolve(*operand));
        }
    }

    pub fn update_all(mut self, function: &mut Function) {
        if self.0.is_empty() {
            return;
        }
        for block in function.blocks.keys() {
            for index in 0..function.blocks[block].len() {
                self.update(function, function.blocks[block][index]);
            }
        }
    }
}
