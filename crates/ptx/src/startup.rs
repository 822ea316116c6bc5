//! Constructors and destructors of variables, by the protocol of LLVM's runtimes.
//!
//! PTX has no sections for a linker to gather. So each entry is a variable `__init_array_object_*`, whose name ends in
//! its priority. The runtime finds them, sorts them into an array, stores its bounds in `__init_array_start` and
//! `__init_array_end`, and starts the kernel `nvptx$device$init`, which walks it. Destructors have `fini` for `init`.
//!
//! The bounds start as those of the module's own array, so a host with one module need only start the kernel.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use warpwave_ir::{
    Access, Align, CallConv, Compound, ConstId, ConstantKind, Flags, Function, Global, GlobalId, GlobalKind, Inst,
    IntPredicate, Linkage, Module, Op, Result, Type, Variable,
};
use warpwave_lower::startup::{Entry, Phase, add_kernel, append_call};

use crate::space::{CONST, GLOBAL};

const ENTRY_BYTES: u64 = 8;
const CURSOR: Type = Type::pointer(GLOBAL);

pub fn add_startup_kernels(module: &mut Module) -> Result<()> {
    for phase in Phase::ALL {
        let entries = phase.entries(module)?;
        if entries.is_empty() {
            continue;
        }
        publish(module, phase, &entries);
        let name = format!("nvptx$device${}", phase.name());
        if module.find_global(&name).is_none() {
            let bounds = add_bounds(module, phase, &entries);
            let body = walk(module, phase, bounds);
            let kernel = add_kernel(module, name, CallConv::PTX_KERNEL, &[("nvvm.maxntid", "1")], body);
            module.globals[kernel].linkage = Linkage::WeakOdr;
        }
    }
    Ok(())
}

/// The source's name keeps the variables of two modules apart.
fn publish(module: &mut Module, phase: Phase, entries: &[Entry]) {
    for (index, entry) in entries.iter().enumerate() {
        let function = module[entry.function].name.replace('.', "_");
        let unique = FxBuildHasher.hash_one((&module.source_filename, index));
        let name = format!("__{}_array_object_{function}_{unique:x}_{}", phase.name(), entry.priority);
        add_variable(module, name, CONST, Linkage::External, entry.address);
    }
}

fn add_bounds(module: &mut Module, phase: Phase, entries: &[Entry]) -> [GlobalId; 2] {
    let ty = module.types.intern(Compound::Array { element: Type::PTR, len: entries.len() as u64 });
    let addresses =
        module.add_constant(ty, ConstantKind::Aggregate(entries.iter().map(|entry| entry.address).collect()));
    let array = add_variable(module, format!("__{}_array.own", phase.name()), GLOBAL, Linkage::Internal, addresses);
    let start = module.add_constant(CURSOR, ConstantKind::Global(array));
    let operands = [start, module.add_constant(Type::I64, ConstantKind::Bits(1))].into();
    let end = module.add_constant(CURSOR, ConstantKind::Expr { op: Op::Gep(ty), flags: Flags::empty(), operands });
    [("start", start), ("end", end)].map(|(bound, value)| {
        // A C library may have the bounds already.
        let name = format!("__{}_array_{bound}", phase.name());
        module.find_global(&name).unwrap_or_else(|| add_variable(module, name, GLOBAL, Linkage::Weak, value))
    })
}

fn add_variable(module: &mut Module, name: String, space: u32, linkage: Linkage, value: ConstId) -> GlobalId {
    let kind = GlobalKind::Variable(Variable { initializer: Some(value), ..Variable::default() });
    let global = Global { linkage, ..Global::new(name, kind, module[value].ty, space) };
    module.globals.push(global)
}

/// A loop that calls each function between the bounds: constructors forwards, and destructors backwards.
fn walk(module: &mut Module, phase: Phase, bounds: [GlobalId; 2]) -> Function {
    let mut body = Function::default();
    let [entry, test, step, exit] = [(); 4].map(|()| body.add_block());
    let load = Op::Load(Access::plain(Align::natural(ENTRY_BYTES)));
    let [start, end] = bounds.map(|id| {
        let address = body.leaf(Op::Global(id), Type::pointer(module[id].space));
        body.append(entry, Inst::new(load, CURSOR), &[address])
    });
    let forwards = phase == Phase::Init;
    let (first, last, stride) =
        if forwards { (start, end, ENTRY_BYTES) } else { (end, start, ENTRY_BYTES.wrapping_neg()) };
    body.append(entry, Inst::new(Op::Jump(test), Type::VOID), &[]);

    let predecessors = body.add_block_list(&[entry, step]);
    let cursor = body.append(test, Inst::new(Op::Phi(predecessors), CURSOR), &[first, first]);
    let done = body.append(test, Inst::new(Op::ICmp(IntPredicate::Eq), Type::I1), &[cursor, last]);
    body.append(test, Inst::new(Op::Branch([exit, step]), Type::VOID), &[done]);

    let stride = body.leaf(Op::Const(stride), Type::I64);
    let next = body.append(step, Inst::new(Op::Gep(Type::I8), CURSOR), &[cursor, stride]);
    body.operands_mut(cursor)[1] = next;
    let callee = body.append(step, Inst::new(load, Type::PTR), &[if forwards { cursor } else { next }]);
    append_call(module, &mut body, step, callee);
    body.append(step, Inst::new(Op::Jump(test), Type::VOID), &[]);
    body.append(exit, Inst::new(Op::Return, Type::VOID), &[]);
    body
}
