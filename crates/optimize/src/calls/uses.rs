//! How the module uses each symbol.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;
use warpwave_ir::{ConstId, ConstantKind, GlobalId, GlobalKind, Module, Op};
use warpwave_lower::words_of_assembly;

#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// The calls that name it and have its type.
    pub calls: u32,
    /// Another module, the host, a constant or assembly may have its address.
    pub is_exposed: bool,
    /// An instruction takes its address.
    pub is_operand: bool,
}

impl Uses {
    pub fn of_all(module: &Module) -> SecondaryMap<GlobalId, Self> {
        let mut uses = SecondaryMap::<GlobalId, Self>::with_capacity(module.globals.len());
        let mut constants: Vec<ConstId> = Vec::new();
        let words: FxHashSet<&str> = words_of_assembly(module).collect();
        for (id, global) in &module.globals {
            uses[id].is_exposed =
                !global.linkage.is_local() || global.is_kernel() || words.contains(global.name.as_str());
            constants.extend(match &global.kind {
                GlobalKind::Function(info) => info.personality,
                GlobalKind::Variable(variable) => variable.initializer,
                GlobalKind::Alias(target) => Some(*target),
            });
        }
        for body in module.bodies.values().flatten() {
            for value in body.instructions() {
                let has_its_type = |&id: &GlobalId| matches!(body.op(value), Op::Call(call) if call.signature == module[id].value_type);
                let called = body.callee(value).filter(has_its_type);
                called.into_iter().for_each(|id| uses[id].calls += 1);
                for &operand in &body.operands(value)[usize::from(called.is_some())..] {
                    match body.op(operand) {
                        Op::Global(id) => uses[id].is_operand = true,
                        Op::Constant(id) => constants.push(id),
                        _ => {}
                    }
                }
            }
        }
        let mut seen = EntitySet::new();
        while let Some(id) = constants.pop() {
            match &module[id].kind {
                ConstantKind::Global(global) => uses[*global].is_exposed = true,
                kind if seen.insert(id) => constants.extend(kind.operands()),
                _ => {}
            }
        }
        uses
    }

    /// Whether its calls in this module are all its uses.
    pub fn is_only_called(self) -> bool {
        !self.is_exposed && !self.is_operand
    }
}
