//! Answers the questions that a module asks its compiler: calls of a known function with a constant string, and
//! loads of known constants, which libraries use to pick the code for a processor or a mode.
//!
//! It works on source form. Branches on the answers are folded at once, because the other paths may hold what the
//! processor cannot run, and so that the inliner copies less.

use warpwave_ir::{Cfg, ConstId, ConstantKind, Function, GlobalId, Module, Op, Result, Value, Variable, bail};

use crate::{Builder, Rewrite, rewrite};

/// Replaces each call of an undefined function in `names` with the `answer` to its string.
pub fn answer_queries(module: &mut Module, names: &[&str], answer: impl Fn(&[u8]) -> i64) -> Result<()> {
    let asks = |&id: &GlobalId| module[id].is_declaration() && names.contains(&module[id].name.as_str());
    let queries: Vec<GlobalId> = module.globals.keys().filter(asks).collect();
    if queries.is_empty() {
        return Ok(());
    }
    let is_query = |_: &Module, body: &Function, value| body.callee(value).is_some_and(|id| queries.contains(&id));
    replace_queries(module, &is_query, &|builder, call| reply(builder, call, &answer))
}

/// Replaces each load of one of these variables, if it is a constant integer, with its value.
pub fn fold_settings(module: &mut Module, settings: &[GlobalId]) -> Result<()> {
    if settings.is_empty() {
        return Ok(());
    }
    let loaded = |module: &Module, body: &Function, value| {
        let id = match (body.op(value), body.operands(value).first().map(|&pointer| body.op(pointer))?) {
            (Op::Load(_), Op::Global(id)) => id,
            (Op::Load(_), Op::Constant(pointer)) => symbol_at(module, pointer)?,
            _ => return None,
        };
        let is_fixed = |variable: &&Variable| variable.constant && !variable.externally_initialized;
        let variable = module[id].variable().filter(is_fixed).filter(|_| !module[id].linkage.is_interposable())?;
        let constant = &module[variable.initializer.filter(|_| settings.contains(&id))?];
        if let ConstantKind::Bits(bits) = constant.kind {
            (constant.ty == body.ty(value)).then_some(bits)
        } else {
            None
        }
    };
    replace_queries(module, &|module, body, value| loaded(module, body, value).is_some(), &|builder, load| {
        let bits = loaded(builder.module, builder.function, load);
        Ok(bits.map_or(Rewrite::Keep, |bits| Rewrite::Replace(builder.constant(builder.ty(load), bits))))
    })
}

fn replace_queries(
    module: &mut Module,
    is_query: &dyn Fn(&Module, &Function, Value) -> bool,
    reply: &dyn Fn(&mut Builder, Value) -> Result<Rewrite>,
) -> Result<()> {
    for id in module.globals.keys() {
        let has_query = |body: &Function| body.instructions().any(|value| is_query(module, body, value));
        let is_wanted = module.bodies[id].as_deref().is_some_and(has_query);
        let Some(mut body) = module.bodies[id].take_if(|_| is_wanted) else { continue };
        let mut follows_query = false;
        rewrite(module, &mut body, |builder, value| {
            let was_invoked = std::mem::replace(&mut follows_query, is_query(module, builder.function, value));
            if follows_query { reply(builder, value) } else { Ok(fold(builder, value, was_invoked)) }
        })
        .map_err(|error| error.inside(&module[id].name))?;
        body.prune(&Cfg::new(&body));
        module.bodies[id] = Some(body);
    }
    Ok(())
}

fn reply(builder: &mut Builder, call: Value, answer: impl Fn(&[u8]) -> i64) -> Result<Rewrite> {
    let question = match *builder.function.operands(call) {
        [_, pointer] => string_at(builder.module, builder.function, pointer),
        _ => None,
    };
    match question {
        Some(question) if builder.ty(call).is_int() => {
            Ok(Rewrite::Replace(builder.signed(builder.ty(call), answer(question))))
        }
        _ => bail!("a question to the compiler must take one constant string and give an integer"),
    }
}

/// The text of the variable whose start `pointer` is, through any casts.
fn string_at<'a>(module: &'a Module, function: &Function, mut pointer: Value) -> Option<&'a [u8]> {
    let variable = loop {
        pointer = match (function.op(pointer), function.operands(pointer)) {
            (Op::Global(id), _) => break id,
            (Op::Constant(id), _) => break symbol_at(module, id)?,
            (Op::AddrSpaceCast | Op::Bitcast | Op::Gep(_), [base, indices @ ..]) => {
                indices.iter().all(|&index| function.const_bits(index) == Some(0)).then_some(*base)?
            }
            // Old libraries convert between address spaces with an intrinsic.
            (Op::Call(_), &[_, converted]) if module[function.callee(pointer)?].is_intrinsic() => converted,
            _ => return None,
        };
    };
    match &module[module[variable].variable()?.initializer?].kind {
        ConstantKind::Data(bytes) => bytes.split(|&byte| byte == 0).next(),
        ConstantKind::Bits(0) => Some(b""),
        _ => None,
    }
}

fn symbol_at(module: &Module, mut pointer: ConstId) -> Option<GlobalId> {
    loop {
        match &module[pointer].kind {
            ConstantKind::Global(id) => return Some(*id),
            ConstantKind::Expr { op: Op::AddrSpaceCast | Op::Bitcast | Op::Gep(_), operands, .. } => {
                let (&base, indices) = operands.split_first()?;
                pointer = indices.iter().all(|&index| module[index].kind == ConstantKind::Bits(0)).then_some(base)?;
            }
            _ => return None,
        }
    }
}

/// Folds what commonly lies between an answer and a branch, and the branch.
fn fold(builder: &mut Builder, value: Value, follows_query: bool) -> Rewrite {
    let function = &*builder.function;
    let (inst, operands) = (function[value], function.operands(value));
    let is_constant = operands.iter().all(|&operand| function.const_bits(operand).is_some());
    let target = match inst.op {
        Op::ICmp(_) | Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::ZExt | Op::Trunc
            if is_constant && inst.ty.is_int() =>
        {
            let operands = operands.to_vec();
            return Rewrite::Replace(builder.emit(inst, &operands));
        }
        Op::Select if let Some(bits) = function.const_bits(operands[0]) => {
            return Rewrite::Replace(operands[if bits == 0 { 2 } else { 1 }]);
        }
        Op::Branch(targets) if is_constant => targets[usize::from(function.const_bits(operands[0]) == Some(0))],
        Op::Switch(_) if is_constant => {
            let case = (1..operands.len()).find(|&case| operands[case] == operands[0]);
            function.blocks_of(value)[case.unwrap_or(0)]
        }
        Op::Invoked([normal, _]) if follows_query => normal,
        _ => return Rewrite::Keep,
    };
    builder.jump(target);
    Rewrite::Remove
}
