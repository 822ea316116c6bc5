//! What a compilation gives.

use std::time::Duration;

use crate::Kernel;
use crate::command::report;

/// The result of [`compile`](crate::compile).
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub(crate) bytes: Vec<u8>,
    pub(crate) instructions: usize,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) stages: Vec<Stage>,
    pub(crate) trace: String,
}

impl Output {
    /// The content of the output file. Assembly and LLVM text are UTF-8.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// As [`Output::bytes`], without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// How many IR instructions the input has, without those of libraries.
    pub fn input_instructions(&self) -> usize {
        self.instructions
    }

    /// What each kernel uses, in the order of the module. Empty for LLVM text.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The stages in the order in which they ran. Empty without [`Options::measure`](crate::Options::measure).
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// The sizes, the stages and the kernels as one object of JSON, as `--report=json` writes it.
    pub fn report_json(&self) -> String {
        report::render(self, report::Format::Json)
    }

    /// The IR that [`Options::print_after`](crate::Options::print_after) asked for.
    pub fn trace(&self) -> &str {
        &self.trace
    }
}

/// The time that one stage of a compilation took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// Such as `read`. The stages and their names may change.
    pub name: &'static str,
    /// Summed over all threads.
    pub time: Duration,
}
