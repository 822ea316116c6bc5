//! Replaces the uses of aliases by what they stand for, where no linker can make the two differ. A call through an alias
//! is then a direct one, whose needs are known, and an alias in LDS, which has no symbol, gets its address.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{ConstId, ConstantKind, GlobalId, GlobalKind, Module, Op};
use warpwave_lower::LinkTimeValue;

use crate::lds::is_in_lds;

pub(crate) fn resolve_aliases(module: &mut Module) {
    let mut meanings = SecondaryMap::<GlobalId, Option<ConstId>>::new();
    for id in module.globals.keys() {
        if let Some(constant) = meaning(module, id) {
            meanings[id] = Some(constant);
        }
    }
    if meanings.values().all(Option::is_none) {
        return;
    }
    for id in module.constants.keys() {
        // A constant must follow its operands.
        if let ConstantKind::Global(symbol) = module[id].kind
            && let Some(kind) = meanings[symbol].map(|constant| &module[constant].kind)
            && kind.operands().iter().all(|&operand| operand < id)
        {
            module.constants[id].kind = kind.clone();
        }
    }
    for id in module.globals.keys() {
        let Some(mut body) = module.bodies[id].take() else { continue };
        for value in body.instructions().collect::<Vec<_>>() {
            for index in 0..body.operands(value).len() {
                if let Op::Global(symbol) = body.op(body.operand(value, index))
                    && let Some(constant) = meanings[symbol]
                {
                    body.operands_mut(value)[index] = body.constant(module, constant);
                }
            }
        }
        module.bodies[id] = Some(body);
    }
}

/// The first constant along a chain of aliases that is not itself one.
fn meaning(module: &Module, mut id: GlobalId) -> Option<ConstId> {
    let GlobalKind::Alias(_) = module[id].kind else { return None };
    // This also rules out cycles and long chains.
    let base = LinkTimeValue::of_symbol(module, id).ok()?.symbol?;
    let is_fixed = |id: GlobalId| !module[id].linkage.is_interposable() || is_in_lds(module, base);
    loop {
        let GlobalKind::Alias(aliasee) = module[id].kind else { return None };
        match module[aliasee].kind {
            _ if !is_fixed(id) || !is_fixed(base) => return None,
            ConstantKind::Global(next) if next != base => id = next,
            _ => return Some(aliasee),
        }
    }
}
