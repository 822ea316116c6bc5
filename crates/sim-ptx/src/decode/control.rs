//! Branches, calls, and the ways in which a thread ends or pauses.

use warpwave_sim::{Cause, Class, fault};

use super::Decoder;
use crate::op::{Call, Effect, Op};
use crate::runtime::Routine;
use crate::syntax::{Label, Operand, Slot};
use crate::types::{Space, Type};

pub fn branch(decoder: &mut Decoder) -> Result<Op, Cause> {
    decoder.flag("uni");
    let indexed = decoder.opcode == "brx" && decoder.flag("idx");
    let index = indexed.then(|| decoder.source(0, Type::U32)).transpose()?;
    let &Operand::Name(name) = decoder.operand(indexed.into())? else { fault!("it needs a label") };
    let target = |name| match *decoder.label(name)? {
        Label::Instruction(index) => Ok(index as u32),
        _ => fault!("{name} is not the label of an instruction"),
    };
    let effect = match (index, decoder.label(name)?) {
        (None, _) => Effect::Branch(target(name)?),
        (Some(index), Label::BranchTargets(names)) => {
            Effect::Switch(index, names.iter().copied().map(target).collect::<Result<_, Cause>>()?)
        }
        _ => fault!("{name} is not a list of branch targets"),
    };
    Ok(Op { class: Class::Branch, effect })
}

pub fn call(decoder: &mut Decoder) -> Result<Op, Cause> {
    decoder.flag("uni");
    let callee = usize::from(decoder.is_list(0));
    let results = if callee == 1 { decoder.elements(0)? } else { &[] };
    let has_arguments = decoder.is_list(callee + 1);
    let arguments = if has_arguments { decoder.elements(callee + 1)? } else { &[] };
    let mut variables = Vec::new();
    for variable in results.iter().chain(arguments) {
        let &Operand::Slot(Slot { space: Space::Param, size, .. }) = variable else {
            fault!("only results and arguments in .param variables are simulated")
        };
        variables.push((decoder.value(variable, Type::U64)?, size));
    }
    match *decoder.operand(callee)? {
        Operand::Name(name) if decoder.symbol(name).is_err() => {
            if let Some(routine) = Routine::named(name) {
                decoder.needs_order |= routine.uses_heap();
                return routine.call(results.len(), variables);
            }
        }
        Operand::Name(_) => {}
        // What the callee takes is checked when it is known, so the prototype is not needed.
        _ => _ = decoder.operand(callee + 1 + usize::from(has_arguments))?,
    }
    let call = Call { callee: decoder.source(callee, Type::U64)?, result_count: results.len(), variables };
    Ok(Op { class: Class::Branch, effect: Effect::Call(call.into()) })
}

pub fn end(decoder: &mut Decoder) -> Result<Op, Cause> {
    decoder.flag("uni");
    Ok(match decoder.opcode {
        "ret" => Op { class: Class::Branch, effect: Effect::Return },
        "exit" => Op { class: Class::Branch, effect: Effect::Exit },
        "trap" => Op::new(Class::Branch, |_| fault!("the kernel trapped")),
        _ => Op::new(Class::Branch, |_| fault!("the kernel reached a breakpoint")),
    })
}

/// Instructions that change only how fast a kernel runs.
pub fn hint(decoder: &mut Decoder) -> Result<Op, Cause> {
    decoder.ignore(&["u32", "inc", "dec", "sync", "aligned", "launch_dependents", "wait", "mask"]);
    if decoder.opcode != "griddepcontrol" {
        decoder.source(0, Type::U32)?;
    }
    let sleeps = decoder.opcode == "nanosleep";
    Ok(Op::new(Class::Wait, move |lanes| {
        lanes.threads.polls += u32::from(sleeps);
        Ok(())
    }))
}
