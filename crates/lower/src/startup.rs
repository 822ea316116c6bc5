//! Constructors and destructors of variables. A GPU has no loader to call them, so each target gives them to a kernel
//! that the runtime starts with one thread.

use warpwave_ir::{
    Attribute, AttributeList, Attributes, Block, Call, CallConv, Compound, ConstId, ConstantKind, Function,
    FunctionInfo, Global, GlobalId, GlobalKind, Inst, Module, Op, Result, Type, Value, bail,
};

use crate::LinkTimeValue;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Calls the constructors, by rising priority.
    Init,
    /// Calls the destructors, by falling priority.
    Fini,
}

pub struct Entry {
    pub priority: u32,
    pub address: ConstId,
    pub function: GlobalId,
}

impl Phase {
    pub const ALL: [Self; 2] = [Self::Init, Self::Fini];

    pub fn name(self) -> &'static str {
        if self == Self::Init { "init" } else { "fini" }
    }

    /// The module's constructors or destructors, by rising priority.
    pub fn entries(self, module: &Module) -> Result<Vec<Entry>> {
        let name = if self == Self::Init { "llvm.global_ctors" } else { "llvm.global_dtors" };
        let Some(list) = module.find_global(name).map(|id| &module[id]) else { return Ok(Vec::new()) };
        let entries = list.variable().and_then(|variable| variable.initializer);
        entries.map_or(Ok(Vec::new()), |entries| by_priority(module, entries).map_err(list.blame()))
    }
}

fn by_priority(module: &Module, list: ConstId) -> Result<Vec<Entry>> {
    let ConstantKind::Aggregate(items) = &module[list].kind else { return Ok(Vec::new()) };
    let mut entries = Vec::new();
    for &item in items {
        let &[priority, address, ..] = module[item].kind.operands() else { continue };
        if module[address].ty != Type::PTR {
            bail!("a constructor or destructor must be the address of a function");
        }
        let evaluate = |id| LinkTimeValue::of_constant(module, id, |_| 0);
        if let Some(function) = evaluate(address)?.symbol {
            entries.push(Entry { priority: evaluate(priority)?.offset as u32, address, function });
        }
    }
    entries.sort_by_key(|entry| entry.priority);
    Ok(entries)
}

/// Appends a call of a constructor or destructor.
pub fn append_call(module: &mut Module, body: &mut Function, block: Block, callee: Value) {
    let call = Call { signature: signature(module), attributes: Attributes::NONE, conv: CallConv::C, tail: None };
    body.append(block, Inst::new(Op::Call(call), Type::VOID), &[callee]);
}

/// Adds a kernel without parameters, whose attributes are keys with their texts.
pub fn add_kernel(
    module: &mut Module,
    name: String,
    conv: CallConv,
    attributes: &[(&str, &str)],
    body: Function,
) -> GlobalId {
    let mut list = AttributeList::default();
    for &(key, value) in attributes {
        list.function.set(Attribute::Text(key.to_owned(), value.to_owned()));
    }
    let (info, signature) = (FunctionInfo::new(conv, module.intern_attributes(list), true), signature(module));
    let id = module.globals.push(Global::new(name, GlobalKind::Function(info), signature, 0));
    module.bodies[id] = Some(Box::new(body));
    id
}

fn signature(module: &mut Module) -> Type {
    module.types.intern(Compound::Function { result: Type::VOID, params: Vec::new(), variadic: false })
}
