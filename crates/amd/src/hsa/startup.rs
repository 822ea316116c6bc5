//! Constructors and destructors of variables. The runtime runs each kernel that the metadata marks `init` after it loads
//! a code object, and each `fini` before it unloads it, with one thread.

use warpwave_ir::{
    Attribute, AttributeList, AttributeSet, Attributes, Call, CallConv, Compound, ConstId, ConstantKind, Function,
    FunctionInfo, Global, GlobalKind, Inst, Module, Op, Result, Type, bail,
};
use warpwave_lower::LinkTimeValue;

/// The list of functions, the kernel's kind, and the attribute that gives it.
const KINDS: [(&str, &str, &str); 2] =
    [("llvm.global_ctors", "init", "device-init"), ("llvm.global_dtors", "fini", "device-fini")];

pub(super) fn kind_of(attributes: &AttributeSet) -> Option<&'static str> {
    KINDS.iter().find(|(.., attribute)| attributes.text(attribute).is_some()).map(|&(_, kind, _)| kind)
}

pub(crate) fn add_startup_kernels(module: &mut Module) -> Result<()> {
    for (list, kind, attribute) in KINDS {
        let name = format!("amdgcn.device.{kind}");
        let Some(list) = module.find_global(list).filter(|_| module.find_global(&name).is_none()) else { continue };
        let Some(entries) = module[list].variable().and_then(|variable| variable.initializer) else { continue };
        let mut functions = by_priority(module, entries).map_err(module[list].blame())?;
        if kind == "fini" {
            functions.reverse();
        }
        if !functions.is_empty() {
            add_kernel(module, name, attribute, &functions);
        }
    }
    Ok(())
}

fn by_priority(module: &Module, list: ConstId) -> Result<Vec<ConstId>> {
    let ConstantKind::Aggregate(entries) = &module[list].kind else { return Ok(Vec::new()) };
    let mut functions = Vec::new();
    for &entry in entries {
        let &[priority, function, ..] = module[entry].kind.operands() else { continue };
        if module[function].ty != Type::PTR {
            bail!("a constructor or destructor must be the address of a function");
        }
        let evaluate = |id| LinkTimeValue::of_constant(module, id, |_| 0);
        if evaluate(function)?.symbol.is_some() {
            functions.push((evaluate(priority)?.offset as u32, function));
        }
    }
    functions.sort_by_key(|&(priority, _)| priority);
    Ok(functions.into_iter().map(|(_, function)| function).collect())
}

fn add_kernel(module: &mut Module, name: String, attribute: &str, functions: &[ConstId]) {
    let signature = module.types.intern(Compound::Function { result: Type::VOID, params: Vec::new(), variadic: false });
    let mut body = Function::default();
    let block = body.add_block();
    for &function in functions {
        let call = Call { signature, attributes: Attributes::NONE, conv: CallConv::C, tail: None };
        let callee = body.constant(module, function);
        body.append(block, Inst::new(Op::Call(call), Type::VOID), &[callee]);
    }
    body.append(block, Inst::new(Op::Return, Type::VOID), &[]);

    let mut list = AttributeList::default();
    for (key, value) in [(attribute, ""), ("amdgpu-flat-work-group-size", "1,1")] {
        list.function.set(Attribute::Text(key.to_owned(), value.to_owned()));
    }
    let info = FunctionInfo::new(CallConv::AMDGPU_KERNEL, module.intern_attributes(list), true);
    let id = module.globals.push(Global::new(name, GlobalKind::Function(info), signature, 0));
    module.bodies[id] = Some(Box::new(body));
}
