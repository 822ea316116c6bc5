//! Finds what calls of a function can do, so that they may merge, move or go like any other instruction.

use warpwave_ir::{AttributeKind, Cfg, Effects, Flags, Function, GlobalId, Module, Op, Value};

/// How many additions and casts to look through for an alloca.
const MAX_STEPS: usize = 8;

/// For a function in canonical form whose callees have had their turn.
pub fn infer_effects(module: &mut Module, id: GlobalId) {
    use warpwave_ir::Linkage::{External, Internal, Private};
    // Another module's copy of an `odr` function may be less optimised, and so do more.
    let is_exact = matches!(module[id].linkage, External | Internal | Private) && !module[id].is_kernel();
    let Some(body) = module.bodies[id].as_deref().filter(|_| is_exact) else { return };
    let declared = &module.function_attributes(id).function;
    let mut effects =
        if declared.has(AttributeKind::WillReturn) || !has_cycle(body) { Effects::empty() } else { Effects::OTHER };
    for value in body.instructions() {
        let is_plain = !body[value].flags.contains(Flags::VOLATILE);
        effects |= match body.op(value) {
            Op::Load(_) | Op::Store(_) if is_plain && is_on_stack(body, body.operand(value, 0)) => continue,
            op if op.is_terminator() || op.marks_lifetime() => continue,
            _ => module.effects(body, value),
        };
    }
    // A call copies its `byval` arguments.
    if module.function_attributes(id).params.iter().any(|param| param.has(AttributeKind::ByVal)) {
        effects |= Effects::READ;
    }
    if !effects.contains(Effects::WRITE)
        && !declared.has(AttributeKind::Naked)
        && let Some(info) = module.globals[id].function_mut()
    {
        info.effects = Some(effects);
    }
}

fn has_cycle(body: &Function) -> bool {
    body.blocks.len() > 1 && {
        let cfg = Cfg::new(body);
        cfg.order()
            .iter()
            .any(|&block| body.successors(block).iter().any(|&next| cfg.position(next) <= cfg.position(block)))
    }
}

/// Whether a value points into an alloca of the function, in source or canonical form.
pub fn is_on_stack(body: &Function, pointer: Value) -> bool {
    let base = |&pointer: &Value| {
        matches!(body.op(pointer), Op::PtrAdd | Op::Gep(_) | Op::AddrSpaceCast).then(|| body.operand(pointer, 0))
    };
    std::iter::successors(Some(pointer), base).take(MAX_STEPS).any(|pointer| matches!(body.op(pointer), Op::Alloca(..)))
}
