//! Internal to warpwave: runs one thread of a function in any of the three forms, as an oracle for tests.
//!
//! ```text
//! let arguments = [Argument::Buffer(bytes), Argument::Bits(7)];
//! let outcome = Interpreter::new(&module).run("f", &arguments)?;
//! assert_eq!(outcome.result(), Some(42));
//! assert!(assert_refines(&module, (&module, id, &lowered), "f", &arguments));
//! ```
//!
//! Every value has concrete bits. Those that LLVM leaves open (undef, poison, the payload of a NaN) are marked as
//! such, and undef and poison are junk. [`assert_refines`] skips what is marked before a pass, and takes the bits
//! after it as they are, as hardware would.
//!
//! Memory is checked for bounds, stated alignment and address space. An address has other bits in each space with
//! 64-bit pointers, so a missing cast shows. Pointers carry no provenance, and denormals are never flushed. A caller
//! and its callee must agree on their parameters, so legal form needs both to be legal unless all are registers.

mod access;
mod calls;
mod compare;
mod datum;
mod float;
mod float_intrinsics;
mod image;
mod integer;
mod intrinsics;
mod machine;
mod memory;
mod operations;

use std::fmt;

use warpwave_ir::{Function, GlobalId, Module};

pub use crate::compare::{Outcome, assert_refines};
use crate::machine::Machine;

#[derive(Clone, Debug)]
pub enum Argument {
    /// A pointer to a copy of these bytes, aligned to 256.
    Buffer(Vec<u8>),
    /// The bits of a scalar or a small vector, cut to its width.
    Bits(u128),
}

/// Why a run has no outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Undefined behaviour that depends on values: a division by zero, say, or reaching `unreachable`.
    Undefined(&'static str),
    /// An access that is out of bounds, misaligned, in the wrong address space, or a store to a constant.
    Memory(String),
    /// `llvm.trap` and its like.
    Trap,
    /// Too many steps, calls or bytes.
    Limit(&'static str),
    /// Malformed IR, or a call that nothing answers.
    Unsupported(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undefined(cause) => write!(f, "undefined behaviour: {cause}"),
            Self::Trap => f.write_str("trapped"),
            Self::Limit(what) => write!(f, "too many {what}"),
            Self::Memory(cause) | Self::Unsupported(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Fault {}

type Result<T> = std::result::Result<T, Fault>;

/// Answers a call of a declaration, by its name, or of inline assembly, by its text. It takes the arguments' scalars
/// and gives the result's, or `None` if it does not know the callee.
pub type Hook<'a> = &'a dyn Fn(&str, &[u128]) -> Option<Vec<u128>>;

/// What to run. Each run starts from fresh memory.
#[derive(Clone)]
pub struct Interpreter<'a> {
    module: &'a Module,
    bodies: Vec<(GlobalId, &'a Function)>,
    hook: Option<Hook<'a>>,
    step_limit: u64,
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, bodies: Vec::new(), hook: None, step_limit: 2_000_000 }
    }

    /// Runs `body` in place of the one that the module has for `id`.
    #[must_use]
    pub fn with_body(mut self, id: GlobalId, body: &'a Function) -> Self {
        self.bodies.push((id, body));
        self
    }

    #[must_use]
    pub fn with_hook(self, hook: Hook<'a>) -> Self {
        Self { hook: Some(hook), ..self }
    }

    #[must_use]
    pub fn with_step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// Calls the function `name`, with one argument for each parameter of its body.
    pub fn run(&self, name: &str, arguments: &[Argument]) -> Result<Outcome> {
        let id = self.module.find_global(name).ok_or_else(|| Fault::Unsupported(format!("there is no @{name}")))?;
        Machine::new(self)?.run(id, arguments)
    }

    fn body(&self, id: GlobalId) -> Option<&'a Function> {
        let replaced = self.bodies.iter().rfind(|entry| entry.0 == id).map(|entry| entry.1);
        replaced.or(self.module.bodies[id].as_deref())
    }
}

impl<'a> From<&'a Module> for Interpreter<'a> {
    fn from(module: &'a Module) -> Self {
        Self::new(module)
    }
}

/// A module with one body replaced.
impl<'a> From<(&'a Module, GlobalId, &'a Function)> for Interpreter<'a> {
    fn from((module, id, body): (&'a Module, GlobalId, &'a Function)) -> Self {
        Self::new(module).with_body(id, body)
    }
}

impl<'a> From<&Interpreter<'a>> for Interpreter<'a> {
    fn from(interpreter: &Self) -> Self {
        interpreter.clone()
    }
}
