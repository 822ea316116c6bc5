//! Turns the instructions of a function into [`Op`]s. Each submodule but the first knows a family of instructions.

mod decoder;

mod access;
mod atomic;
mod collective;
mod control;
mod copy;
mod mbarrier;
mod moves;
mod order;

use warpwave_sim::{Cause, Class, Failure, fault};

pub use self::collective::{Arrival, Barrier, BarrierKind, Exchange};
pub use self::copy::Copy;
pub use self::decoder::Decoder;
pub use self::mbarrier::Mbarriers;
use crate::lanes::Source;
use crate::op::{Effect, Op};
use crate::program::Program;
use crate::syntax::{Function, Instruction};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub program: &'a Program<'a>,
    pub function: &'a Function<'a>,
    /// Of each variable in its own space.
    pub addresses: &'a [u64],
}

/// A decoded function.
pub struct Code<'a> {
    pub function: &'a Function<'a>,
    /// One for each of its instructions.
    pub steps: Vec<Step>,
    pub needs_order: bool,
}

pub struct Step {
    pub class: Class,
    pub effect: Effect,
    pub guard: Option<Source>,
    /// Among lanes that have diverged, those at the lowest rank run first.
    pub rank: u32,
    /// Rows, for the model of time.
    pub reads: Box<[u32]>,
    pub writes: Box<[u32]>,
}

pub fn decode<'a>(function: &'a Function<'a>, context: Context) -> Result<Code<'a>, Failure> {
    let mut code = Code { function, steps: Vec::with_capacity(function.body.instructions.len()), needs_order: false };
    for instruction in &function.body.instructions {
        add_step(&mut code, context, instruction).map_err(|cause| {
            let message = format_args!("{}: {cause}", instruction.mnemonic);
            context.program.file(function.module).error(instruction.span.start, message)
        })?;
    }
    order::rank(&mut code.steps);
    Ok(code)
}

fn add_step<'a>(code: &mut Code, context: Context<'a>, instruction: &'a Instruction<'a>) -> Result<(), Cause> {
    let mut decoder = Decoder::new(context, instruction);
    let (guard, Op { class, effect }) = (decoder.guard()?, operation(&mut decoder)?);
    decoder.finish()?;
    code.needs_order |= decoder.needs_order;
    code.steps.push(Step { class, effect, guard, rank: 0, reads: decoder.reads.into(), writes: decoder.writes.into() });
    Ok(())
}

fn operation(decoder: &mut Decoder) -> Result<Op, Cause> {
    match decoder.opcode {
        "mov" => moves::mov(decoder),
        "cvta" => moves::cvta(decoder),
        "isspacep" => moves::isspacep(decoder),
        "alloca" | "stacksave" | "stackrestore" => moves::stack(decoder),
        "ld" | "ldu" => access::load(decoder),
        "st" => access::store(decoder),
        "fence" | "membar" => access::fence(decoder),
        "prefetch" | "prefetchu" | "applypriority" | "createpolicy" => access::cache_hint(decoder),
        "atom" | "red" => atomic::decode(decoder),
        "cp" => copy::decode(decoder),
        "mbarrier" => mbarrier::decode(decoder),
        "bar" | "barrier" => collective::barrier(decoder),
        "shfl" | "vote" | "match" | "redux" | "elect" => collective::exchange(decoder),
        "activemask" => collective::activemask(decoder),
        "bra" | "brx" => control::branch(decoder),
        "call" => control::call(decoder),
        "ret" | "exit" | "trap" | "brkpt" => control::end(decoder),
        "nanosleep" | "setmaxnreg" | "griddepcontrol" | "pmevent" => control::hint(decoder),
        _ => match crate::alu::decode(decoder)? {
            Some(op) => Ok(op),
            None => fault!("this instruction is not simulated"),
        },
    }
}
