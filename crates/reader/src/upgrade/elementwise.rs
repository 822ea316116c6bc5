//! An `elementwise` atomic access, which LLVM 23 added, becomes one access for each lane.

use warpwave_ir::{Access, Block, Error, Flags, Function, Inst, Module, Op, Result, RmwOp, Type, Types, Value};

use super::ELEMENTWISE;

pub(super) fn split_atomics(module: &mut Module) -> Result<()> {
    for (id, body) in module.bodies.iter_mut() {
        let Some(function) = body else { continue };
        for block in function.blocks.keys() {
            for value in std::mem::take(&mut function.blocks[block]) {
                let inst = &mut function[value];
                if let Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) = inst.op
                    && inst.flags.contains(ELEMENTWISE)
                {
                    inst.flags.remove(ELEMENTWISE);
                    split(function, &module.types, block, value, access)
                        .map_err(|error| error.inside(&module.globals[id].name))?;
                }
                function.blocks[block].push(value);
            }
        }
    }
    Ok(())
}

/// Adds the new instructions to `block`, except for the last one, which `value` becomes.
fn split(function: &mut Function, types: &Types, block: Block, value: Value, access: Access) -> Result<()> {
    let (whole, address, data) =
        (function[value], function.operand(value, 0), function.operands(value).get(1).copied());
    let vector = data.map_or(whole.ty, |data| function.ty(data));
    if !vector.is_vector() {
        return Err(Error::new("`elementwise` needs a vector").at(whole.site));
    }
    let element = vector.element();
    // Both vendors have one instruction for this.
    if matches!((whole.op, vector), (Op::AtomicRmw(RmwOp::FAdd, _), Type::F16X2 | Type::BF16X2))
        && access.align.bytes() >= 4
    {
        return Ok(());
    }
    let helper = |op, ty| {
        let mut inst = Inst::new(op, ty);
        inst.site = whole.site;
        inst
    };
    let mut result = function.leaf(Op::Poison, vector);
    for lane in 0..vector.lanes().into() {
        let index = function.leaf(Op::Const(lane), Type::I32);
        let step = helper(Op::Gep(element), function.ty(address)).with_flags(Flags::INBOUNDS | Flags::NSW);
        let mut operands = vec![function.append(block, step, &[address, index])];
        operands.extend(data.map(|data| function.append(block, helper(Op::ExtractElement, element), &[data, index])));
        let access = Access { align: access.align.at_offset(lane * types.store_size(element)), ..access };
        let (op, ty) = match whole.op {
            Op::AtomicRmw(operation, _) => (Op::AtomicRmw(operation, access), element),
            Op::Load(_) => (Op::Load(access), element),
            _ => (Op::Store(access), Type::VOID),
        };
        let part = function.append(block, whole, &operands);
        (function[part].op, function[part].ty) = (op, ty);
        result = match ty {
            Type::VOID => part,
            _ => function.append(block, helper(Op::InsertElement, vector), &[result, part, index]),
        };
    }
    function.blocks[block].pop();
    let operands = function.operands(result).to_vec();
    function.redefine(value, function[result], &operands);
    Ok(())
}
