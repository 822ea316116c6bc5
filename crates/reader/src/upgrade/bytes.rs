//! The readers take LLVM 23's byte types for integers. Only bytes can be `bitcast` to and from pointers, though.

use warpwave_ir::{ConstantKind, Flags, Function, Inst, Module, Op, Type, Types};

pub(super) fn cast_pointers_through_integers(module: &mut Module) {
    for function in module.bodies.values_mut().flatten() {
        upgrade_body(function, &module.types);
    }
    for id in module.constants.keys() {
        if let ConstantKind::Expr { op: Op::Bitcast, operands, .. } = &module[id].kind
            && let [operand] = operands[..]
            && let Some(casts) = steps(&module.types, module[operand].ty, module[id].ty)
            && let [(op, _), (Op::Bitcast, _)] | [_, (op, _)] = casts
            && module[operand].ty.lanes() == module[id].ty.lanes()
        {
            module.constants[id].kind = ConstantKind::Expr { op, flags: Flags::empty(), operands: [operand].into() };
        }
    }
}

/// The two casts, each with its result, that replace a `bitcast` between pointers and integers.
fn steps(types: &Types, from: Type, to: Type) -> Option<[(Op, Type); 2]> {
    let addresses = |pointers: Type| {
        let bits = types.bits(pointers.element());
        (bits <= Type::MAX_INT_BITS).then(|| pointers.with_element(Type::int(bits)))
    };
    if from.element().is_pointer() && to.element().is_int() {
        Some([(Op::PtrToInt, addresses(from)?), (Op::Bitcast, to)])
    } else if from.element().is_int() && to.element().is_pointer() {
        Some([(Op::Bitcast, addresses(to)?), (Op::IntToPtr, to)])
    } else {
        None
    }
}

fn upgrade_body(function: &mut Function, types: &Types) {
    for block in function.blocks.keys() {
        for value in std::mem::take(&mut function.blocks[block]) {
            let inst = function[value];
            if let (Op::Bitcast, &[operand]) = (inst.op, function.operands(value))
                && let Some([(first, between), (last, _)]) = steps(types, function.ty(operand), inst.ty)
            {
                let mut step = Inst::new(first, between);
                step.site = inst.site;
                let step = function.append(block, step, &[operand]);
                function[value].op = last;
                function.set_operands(value, &[step]);
            }
            function.blocks[block].push(value);
        }
    }
}
