//! Decides where each `byval` parameter lives. Needs and leaves canonical form.
//!
//! A parameter that is only read stays in parameter space: its address and the offsets from it get twins in that
//! space, and reads go through those. So does a kernel's `grid_constant`, whose other uses keep the generic address.
//! Any other parameter is copied to the stack.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{AttributeKind, AttributeSet, Cfg, Function, GlobalId, Intrinsic, Module, Op, Ordering, Type, Value};
use warpwave_lower::Followers;

use crate::{Options, space};

/// The processor and PTX version that can make a generic address of a kernel's parameter.
pub const GENERIC_ADDRESS_NEEDS: (u32, u32) = (70, 77);

const IN_PARAMS: Type = Type::pointer(space::PARAM);

pub fn lower_byval(module: &Module, options: &Options, id: GlobalId, function: &mut Function) {
    let attributes = module.function_attributes(id);
    let params: Vec<_> = (function.params.iter().zip(&attributes.params))
        .filter(|(param, _)| function.ty(**param) == Type::PTR)
        .filter_map(|(&param, attributes)| Some((param, attributes.ty(AttributeKind::ByVal)?, attributes)))
        .collect();
    if params.is_empty() {
        return;
    }
    let cfg = Cfg::new(function);
    let order: Vec<Value> = cfg.order().iter().flat_map(|&block| &function.blocks[block]).copied().collect();
    let escapes = find_escapes(module, function, &order, params.iter().map(|entry| entry.0));

    let mut followers = Followers::default();
    let mut twins = SecondaryMap::<Value, Option<Value>>::new();
    let mut copies = twins.clone();
    for (param, ty, attributes) in params {
        let twin = followers.add(function, param, Op::AddrSpaceCast, IN_PARAMS, &[param]);
        if !escapes[param] || module[id].is_kernel() && is_grid_constant(options, attributes) {
            twins[param] = Some(twin);
            continue;
        }
        let align = attributes.align().unwrap_or_default().max(module.types.align(ty));
        let size = function.leaf(Op::Const(module.types.size(ty)), Type::I64);
        let copy = followers.add(function, twin, Op::Alloca(Type::I8, align), Type::PTR, &[size]);
        let transfer = Op::Transfer { kind: Intrinsic::Memcpy, to: align, from: align };
        followers.add(function, copy, transfer, Type::VOID, &[copy, twin, size]);
        copies[param] = Some(copy);
    }
    for value in order {
        for operand in function.operands_mut(value) {
            *operand = copies[*operand].unwrap_or(*operand);
        }
        if let (Op::PtrAdd, &[base, offset]) = (function.op(value), function.operands(value)) {
            twins[value] =
                twins[base].map(|base| followers.add(function, value, Op::PtrAdd, IN_PARAMS, &[base, offset]));
        } else if let Some(index) = read_operand(function, value) {
            let address = &mut function.operands_mut(value)[index];
            *address = twins[*address].unwrap_or(*address);
        }
    }
    followers.place(function);
}

fn is_grid_constant(options: &Options, attributes: &AttributeSet) -> bool {
    let (sm, version) = GENERIC_ADDRESS_NEEDS;
    attributes.text("nvvm.grid_constant").is_some() && options.permits(sm, version)
        || attributes.has(AttributeKind::ReadOnly) && options.has(sm, version)
}

/// Which operand is an address that the instruction only reads through.
fn read_operand(function: &Function, value: Value) -> Option<usize> {
    match function.op(value) {
        Op::Load(access) if access.ordering == Ordering::NotAtomic => Some(0),
        Op::Transfer { kind: Intrinsic::Memcpy | Intrinsic::Memmove, .. } => Some(1),
        _ => None,
    }
}

/// The parameters whose addresses are used for more than reading.
fn find_escapes(
    module: &Module,
    function: &Function,
    order: &[Value],
    params: impl Iterator<Item = Value>,
) -> SecondaryMap<Value, bool> {
    let mut roots = SecondaryMap::<Value, Option<Value>>::new();
    params.for_each(|param| roots[param] = Some(param));
    for &value in order.iter().filter(|&&value| function.op(value) == Op::PtrAdd) {
        roots[value] = roots[function.operand(value, 0)];
    }
    let mut escapes = SecondaryMap::new();
    for &value in order {
        for (index, &operand) in function.operands(value).iter().enumerate() {
            let Some(root) = roots[operand] else { continue };
            escapes[root] |= match function.op(value) {
                Op::PtrAdd => false,
                Op::AddrSpaceCast => function.ty(value) != IN_PARAMS,
                // Selection copies from one parameter straight to another.
                Op::Call(call) if index > 0 && operand == root => {
                    !module[call.attributes].param(index - 1).has(AttributeKind::ByVal)
                }
                _ => read_operand(function, value) != Some(index),
            };
        }
    }
    escapes
}
