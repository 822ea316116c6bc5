//! Decides which calls to inline.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{AttributeKind, Function, GlobalId, Module, Result};
use warpwave_lower::{Inliner, callees_first};

const SMALL: usize = 500;

pub fn inline(module: &mut Module, simplify: impl Fn(&Module, GlobalId, &Function) -> Result<Function>) -> Result<()> {
    let mut inliner = Inliner::new(module);
    let mut calls = SecondaryMap::<GlobalId, u32>::new();
    for body in module.bodies.values().flatten() {
        body.instructions().filter_map(|value| body.callee(value)).for_each(|callee| calls[callee] += 1);
    }
    let (order, recursive) = callees_first(module);
    for id in order {
        inliner.inline_into(module, id, &|_, _, _| true)?;
        let Some(source) = module.bodies[id].take() else { continue };
        let body = simplify(module, id, &source).map_err(module[id].blame())?;
        inliner.refund(source.value_count().saturating_sub(body.value_count()));
        let is_wanted = body.instructions().nth(SMALL).is_none()
            || calls[id] == 1 && module[id].linkage.is_local()
            || module.function_attributes(id).function.has(AttributeKind::AlwaysInline);
        module.bodies[id] = Some(Box::new(body));
        if is_wanted && !recursive[id] {
            inliner.offer(module, id);
        }
    }
    Ok(())
}
