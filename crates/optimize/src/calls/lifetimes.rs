//! Makes a callee's arrays live from its entry to its returns, unless it says otherwise. Once it is inlined, they can
//! then share memory with those of other callees. On source or canonical form.

use cranelift_entity::EntitySet;
use warpwave_ir::{Function, GlobalId, Inst, Intrinsic, Module, Op, Type, Value};

/// Smaller allocas nearly always become values.
const LEAST_BYTES: u64 = 16;
/// How many markers one function may get.
const MOST_MARKERS: usize = 256;

pub fn mark_lifetimes(module: &mut Module, id: GlobalId) {
    let allocas = module.bodies[id].as_deref().map_or(Vec::new(), |body| unmarked_arrays(module, body));
    if let Some(function) = module.bodies[id].as_deref_mut().filter(|_| !allocas.is_empty()) {
        add_markers(function, allocas);
    }
}

fn unmarked_arrays(module: &Module, function: &Function) -> Vec<Value> {
    let is_array = |&value: &Value| match (function.op(value), function.operands(value)) {
        (Op::Alloca(ty, _), &[count]) if let Some(count) = function.const_bits(count) => {
            module.types.size(ty).saturating_mul(count) >= LEAST_BYTES
        }
        _ => false,
    };
    let mut allocas: Vec<Value> = function.blocks[Function::ENTRY].iter().copied().filter(is_array).collect();
    if allocas.is_empty() {
        return allocas;
    }
    let is_marker = |&value: &Value| {
        let called = function.callee(value).and_then(|callee| module[callee].function()?.intrinsic);
        called.map_or(function.op(value), Op::Intrinsic).marks_lifetime()
    };
    let mut marked = EntitySet::new();
    for &object in function.instructions().filter(is_marker).filter_map(|marker| function.operands(marker).last()) {
        // Older IR may mark any pointer.
        if !matches!(function.op(object), Op::Alloca(..)) {
            return Vec::new();
        }
        marked.insert(object);
    }
    allocas.retain(|&alloca| !marked.contains(alloca));
    allocas
}

fn add_markers(function: &mut Function, mut allocas: Vec<Value>) {
    let ends = function.blocks.keys().filter_map(|block| Some((block, function.terminator(block)?)));
    let returns: Vec<_> = ends.filter(|&(_, last)| function.op(last) == Op::Return).collect();
    allocas.truncate(MOST_MARKERS / (1 + returns.len()));
    let mark = |function: &mut Function, kind, alloca: Value, beside: Value| {
        let marker = function.create(Inst::new(Op::Intrinsic(kind), Type::VOID), &[alloca]);
        function[marker].site = function[beside].site;
        marker
    };
    for alloca in allocas {
        let start = mark(function, Intrinsic::LifetimeStart, alloca, alloca);
        let entry = &mut function.blocks[Function::ENTRY];
        entry.insert(1 + entry.iter().take_while(|&&value| value != alloca).count(), start);
        for &(block, last) in &returns {
            let end = mark(function, Intrinsic::LifetimeEnd, alloca, last);
            function.blocks[block].pop();
            function.blocks[block].extend([end, last]);
        }
    }
}
