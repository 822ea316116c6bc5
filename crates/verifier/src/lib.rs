//! Internal to warpwave: checks that IR is well formed, so that passes may take its shape and types for granted.
//!
//! The rules are LLVM's, as far as they bear on meaning. Hints that do no harm when they are wrong go unchecked.

/// Returns an error with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($format:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::complaint(format_args!($($format)*)));
        }
    };
}

mod body;
mod calls;
mod constants;
mod forms;
mod intrinsics;
mod memory;
mod operations;
mod symbols;
mod types;

use std::thread;

use warpwave_ir::{Error, Function, GlobalId, Module, Op, Result, Type, Types};

/// With less work than this, a thread costs more to start than it saves.
const VALUES_PER_THREAD: usize = 10_000;

/// See `docs/architecture.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Source,
    Canonical,
    Legal,
}

/// Checks a module whose functions are in source form.
pub fn verify(module: &Module) -> Result<()> {
    verify_on(module, 1)
}

/// As [`verify`], with the same error on any number of threads.
pub fn verify_on(module: &Module, threads: usize) -> Result<()> {
    let rules = Rules::new(module, Form::Source);
    rules.compound_types()?;
    rules.constants()?;
    rules.symbols()?;
    let bodies: Vec<_> = module.bodies.iter().filter_map(|(id, body)| Some((id, body.as_deref()?))).collect();
    let check = |share: &[(GlobalId, &Function)]| {
        let mut scratch = body::Scratch::default();
        share.iter().try_for_each(|&(id, function)| rules.body(id, function, &mut scratch))
    };
    let threads = threads.min(bodies.iter().map(|(_, body)| body.value_count()).sum::<usize>() / VALUES_PER_THREAD);
    if threads <= 1 {
        return check(&bodies);
    }
    thread::scope(|scope| {
        let (own, others) = bodies.split_at(bodies.len().div_ceil(threads));
        let start = |share| (share, thread::Builder::new().spawn_scoped(scope, move || check(share)));
        let workers: Vec<_> = others.chunks(own.len()).map(start).collect();
        check(own)?;
        // A share whose thread did not start, or panicked, is checked here.
        let finish = |(share, worker): (_, std::io::Result<thread::ScopedJoinHandle<_>>)| {
            worker.ok().and_then(|worker| worker.join().ok()).unwrap_or_else(|| check(share))
        };
        workers.into_iter().try_for_each(finish)
    })
}

/// Checks a body for the function `id` of a module that is itself well formed.
pub fn verify_function(module: &Module, id: GlobalId, function: &Function, form: Form) -> Result<()> {
    Rules::new(module, form).body(id, function, &mut body::Scratch::default())
}

struct Rules<'a> {
    module: &'a Module,
    types: &'a Types,
    form: Form,
}

impl<'a> Rules<'a> {
    fn new(module: &'a Module, form: Form) -> Self {
        Self { module, types: &module.types, form }
    }
}

/// What the rules need to know about an operand, whether of an instruction or of a constant expression.
#[derive(Clone, Copy)]
struct Operand {
    op: Op,
    ty: Type,
}

impl Operand {
    fn bits(&self) -> Option<u64> {
        if let Op::Const(bits) = self.op { Some(bits) } else { None }
    }
}

#[cold]
#[inline(never)]
fn complaint(message: std::fmt::Arguments) -> Error {
    Error::new(message.to_string())
}
