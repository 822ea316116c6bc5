//! Finds the symbols that only this module can use, so that they can go or change.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{AttributeKind, Cfg, Flags, GlobalId, GlobalKind, Linkage, Module, Op, Ordering, Value, Visibility};

use super::uses::Uses;

/// A module that uses a `linkonce_odr` function has its own copy. Variables stay, since the host may look for them.
pub fn internalize(module: &mut Module, is_whole_program: bool) {
    let is_whole_program = is_whole_program && module.globals.values().any(|global| global.is_kernel());
    for id in module.globals.keys() {
        let global = &mut module.globals[id];
        if module.bodies[id].is_none() {
            continue;
        }
        if !global.is_kernel() && (is_whole_program || global.linkage == Linkage::LinkOnceOdr) {
            (global.linkage, global.visibility, global.comdat) = (Linkage::Internal, Visibility::Default, None);
        }
        allow_optimization(module, id);
    }
}

/// clang's `-O0` marks every function `optnone`, and with it `noinline`. The caller has asked for the opposite.
fn allow_optimization(module: &mut Module, id: GlobalId) {
    if !module.function_attributes(id).function.has(AttributeKind::OptNone) {
        return;
    }
    let mut list = module.function_attributes(id).clone();
    let is_ban = |kind| matches!(kind, Some(AttributeKind::OptNone | AttributeKind::NoInline));
    list.function.0.retain(|attribute| !is_ban(attribute.key().1));
    let attributes = module.intern_attributes(list);
    if let Some(info) = module.globals[id].function_mut() {
        info.attributes = attributes;
    }
}

/// Marks as constant the internal variables that functions, in canonical form, only read.
pub fn mark_constants(module: &mut Module) {
    let is_candidate = |module: &Module, id: GlobalId| {
        let has_value = |id| !matches!(module.constant_op(id), Op::Undef | Op::Poison);
        module[id].linkage.is_local()
            && module[id].variable().is_some_and(|variable| {
                !variable.constant && !variable.externally_initialized && variable.initializer.is_some_and(has_value)
            })
    };
    if !module.globals.keys().any(|id| is_candidate(module, id)) {
        return;
    }
    let (uses, may_change) = (Uses::of_all(module), find_changed(module));
    for id in module.globals.keys() {
        if is_candidate(module, id)
            && !uses[id].is_exposed
            && !may_change[id]
            && let GlobalKind::Variable(variable) = &mut module.globals[id].kind
        {
            variable.constant = true;
        }
    }
}

/// The symbols whose addresses lead to anything but plain reads.
fn find_changed(module: &Module) -> SecondaryMap<GlobalId, bool> {
    let mut may_change = SecondaryMap::new();
    for body in module.bodies.values().flatten() {
        let (cfg, mut inside) = (Cfg::new(body), SecondaryMap::<Value, Option<GlobalId>>::new());
        let in_order = cfg.order().iter().flat_map(|&block| &body.blocks[block]);
        // What a phi takes along a back edge is known only after the sweep.
        for &value in in_order.chain(cfg.order().iter().flat_map(|&block| body.phis(block))) {
            for (index, &operand) in body.operands(value).iter().enumerate() {
                let symbol = if let Op::Global(id) = body.op(operand) { Some(id) } else { inside[operand] };
                let Some(id) = symbol else { continue };
                match (body.op(value), index) {
                    _ if body[value].flags.contains(Flags::VOLATILE) => may_change[id] = true,
                    (Op::PtrAdd | Op::AddrSpaceCast, 0) => inside[value] = symbol,
                    (Op::Load(access), _) if access.ordering == Ordering::NotAtomic => {}
                    (Op::Transfer { .. }, 1) | (Op::ICmp(_), _) => {}
                    _ => may_change[id] = true,
                }
            }
        }
    }
    may_change
}
