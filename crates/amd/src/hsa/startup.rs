//! Constructors and destructors of variables. The runtime runs each kernel that the metadata marks `init` after it loads
//! a code object, and each `fini` before it unloads it, with one thread.

use warpwave_ir::{AttributeSet, CallConv, Function, Inst, Module, Op, Result, Type};
use warpwave_lower::startup::{Phase, add_kernel, append_call};

/// The attribute that gives a kernel its kind.
fn marker(phase: Phase) -> &'static str {
    if phase == Phase::Init { "device-init" } else { "device-fini" }
}

pub(super) fn kind_of(attributes: &AttributeSet) -> Option<&'static str> {
    Phase::ALL.into_iter().find(|&phase| attributes.text(marker(phase)).is_some()).map(Phase::name)
}

pub(crate) fn add_startup_kernels(module: &mut Module) -> Result<()> {
    for phase in Phase::ALL {
        let (name, mut entries) = (format!("amdgcn.device.{}", phase.name()), phase.entries(module)?);
        if entries.is_empty() || module.find_global(&name).is_some() {
            continue;
        }
        if phase == Phase::Fini {
            entries.reverse();
        }
        let mut body = Function::default();
        let block = body.add_block();
        for entry in entries {
            let callee = body.constant(module, entry.address);
            append_call(module, &mut body, block, callee);
        }
        body.append(block, Inst::new(Op::Return, Type::VOID), &[]);
        let attributes = [(marker(phase), ""), ("amdgpu-flat-work-group-size", "1,1")];
        add_kernel(module, name, CallConv::AMDGPU_KERNEL, &attributes, body);
    }
    Ok(())
}
