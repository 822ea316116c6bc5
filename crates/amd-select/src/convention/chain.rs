//! Chain functions, which are jumped to and never return, and `llvm.amdgcn.cs.chain`, which makes the jump.

use warpwave_amd_isa::File;
use warpwave_amd_mir::{RegisterSet, Role};
use warpwave_ir::AttributeKind::InReg;
use warpwave_ir::{
    Attribute, AttributeList, AttributeSet, Call, CallConv, Compound, Function, Global, Module, Op, Result, Type,
    Value, bail,
};

use super::{Convention, Then, When};

const INTRINSIC: &str = "llvm.amdgcn.cs.chain";

pub(super) const CHAIN: Convention = Convention {
    role: Role::Chained,
    arguments: &[
        (When::Has(InReg), Then::Registers(File::Scalar, 0, 104)),
        (When::Lacks(InReg), Then::Registers(File::Vector, 8, 254)),
    ],
    results: &[],
    inputs: &[],
    preserved: RegisterSet::EMPTY,
};

pub(super) const PRESERVING_CHAIN: Convention =
    Convention { preserved: RegisterSet::EMPTY.with(File::Vector, 8, 255), ..CHAIN };

pub(crate) fn is_chain(conv: CallConv) -> bool {
    matches!(conv, CallConv::AMDGPU_CS_CHAIN | CallConv::AMDGPU_CS_CHAIN_PRESERVE)
}

/// Turns each call of the intrinsic into a call of its callee by the chain convention, so that all analyses see it. Its
/// arguments are those for the SGPRs, those for the VGPRs, the new `exec`, and any that the flags announce.
pub(crate) fn expose_chain_calls(module: &mut Module) -> Result<()> {
    let is_involved = |global: &Global| {
        global.function().is_some_and(|info| is_chain(info.conv)) || global.name.starts_with(INTRINSIC)
    };
    if !module.globals.values().any(is_involved) {
        return Ok(());
    }
    for id in module.globals.keys() {
        let Some(mut body) = module.bodies[id].take() else { continue };
        let conv = module[id].function().map_or(CallConv::C, |info| info.conv);
        for block in body.blocks.keys() {
            for index in 0..body.blocks[block].len() {
                let (value, next) = (body.blocks[block][index], body.blocks[block].get(index + 1).copied());
                let exposed = expose(module, &mut body, conv, value, next);
                exposed.map_err(|error| module[id].blame()(error.at(body[value].site)))?;
            }
        }
        module.bodies[id] = Some(body);
    }
    Ok(())
}

fn expose(module: &mut Module, body: &mut Function, caller: CallConv, value: Value, next: Option<Value>) -> Result<()> {
    let Op::Call(call) = body.op(value) else { return Ok(()) };
    if is_chain(call.conv) {
        bail!("a chain function cannot be called; {INTRINSIC} jumps to it");
    }
    if !body.callee(value).is_some_and(|callee| module[callee].name.starts_with(INTRINSIC)) {
        return Ok(());
    }
    if !is_chain(caller) && caller != CallConv::AMDGPU_CS || next.is_none_or(|next| body.op(next) != Op::Unreachable) {
        bail!("{INTRINSIC} must be in a compute shader or a chain function, and be followed by `unreachable`");
    }
    let operands = match *body.operands(value) {
        [_, callee, exec, scalars, vectors, flags, ref more @ ..]
            if matches!((body.const_bits(flags), more.len()), (Some(0), 0) | (Some(1), 3)) =>
        {
            [&[callee, scalars, vectors, exec], more].concat()
        }
        _ => bail!("{INTRINSIC} takes flags of 0 and five arguments, or flags of 1 and eight"),
    };
    let params = operands[1..].iter().map(|&operand| body.ty(operand)).collect();
    let signature = module.types.intern(Compound::Function { result: Type::VOID, params, variadic: false });
    let list = AttributeList { params: vec![AttributeSet(vec![Attribute::Plain(InReg)])], ..AttributeList::default() };
    let call =
        Call { signature, attributes: module.intern_attributes(list), conv: CallConv::AMDGPU_CS_CHAIN, tail: None };
    body.redefine(value, body[value].with_op(Op::Call(call)), &operands);
    Ok(())
}
