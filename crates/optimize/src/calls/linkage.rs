//! Makes internal the functions that no other module needs from this one, so that they can go or change.

use warpwave_ir::{AttributeKind, Linkage, Module, Visibility};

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
fn allow_optimization(module: &mut Module, id: warpwave_ir::GlobalId) {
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
