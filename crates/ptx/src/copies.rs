//! Copies the functions that are used in ways PTX does not allow.
//!
//! `.alias` cannot name a kernel or a weak function, and cannot be weak, so such an alias becomes a function of its
//! own. `call` cannot name a kernel, so calls go to a device function with the same body.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{CallConv, GlobalId, GlobalKind, Linkage, Module, Op, Value};
use warpwave_lower::LinkTimeValue;

use crate::Options;

/// The processor and PTX version that have `.alias`.
pub const ALIAS_NEEDS: (u32, u32) = (30, 63);

pub fn copy_functions(module: &mut Module, options: &Options) {
    copy_for_aliases(module, options);
    copy_called_kernels(module);
}

fn copy_for_aliases(module: &mut Module, options: &Options) {
    let is_strong = |linkage: Linkage| linkage == Linkage::External || linkage.is_local();
    for id in module.globals.keys() {
        let Some(target) = LinkTimeValue::aliased_function(module, id) else { continue };
        let plain = !module[target].is_kernel() && is_strong(module[target].linkage) && is_strong(module[id].linkage);
        if !plain || !options.permits(ALIAS_NEEDS.0, ALIAS_NEEDS.1) {
            module.globals[id].kind = module[target].kind.clone();
            module.globals[id].value_type = module[target].value_type;
            module.bodies[id] = module.bodies[target].clone();
        }
    }
}

fn copy_called_kernels(module: &mut Module) {
    let mut copies = SecondaryMap::<GlobalId, Option<GlobalId>>::new();
    let mut callers: Vec<GlobalId> = module.globals.keys().collect();
    while let Some(caller) = callers.pop() {
        for (call, kernel) in kernel_calls(module, caller) {
            let copy = *copies[kernel].get_or_insert_with(|| {
                let copy = add_device_copy(module, kernel);
                callers.push(copy);
                copy
            });
            let Some(body) = &mut module.bodies[caller] else { continue };
            body.operands_mut(call)[0] = body.leaf(Op::Global(copy), body.ty(body.operand(call, 0)));
            if let Op::Call(call) = &mut body[call].op {
                call.conv = CallConv::C;
            }
        }
    }
}

fn kernel_calls(module: &Module, caller: GlobalId) -> Vec<(Value, GlobalId)> {
    let Some(body) = &module.bodies[caller] else { return Vec::new() };
    if !body.values().any(|value| matches!(body.op(value), Op::Global(id) if module[id].is_kernel())) {
        return Vec::new();
    }
    let calls = body.instructions().filter_map(|value| Some((value, body.callee(value)?)));
    calls.filter(|&(_, callee)| module[callee].is_kernel() && !module[callee].is_declaration()).collect()
}

fn add_device_copy(module: &mut Module, kernel: GlobalId) -> GlobalId {
    let mut copy = module[kernel].clone();
    // The dot makes `Names` respell it, and so keep it unique.
    copy.name.push_str(".device");
    copy.linkage = Linkage::Internal;
    if let GlobalKind::Function(info) = &mut copy.kind {
        info.conv = CallConv::C;
    }
    let id = module.globals.push(copy);
    module.bodies[id] = module.bodies[kernel].clone();
    id
}
