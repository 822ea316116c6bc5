//! Internal to warpwave: the PTX back end. `docs/ptx.md` describes its output.

mod abi;
mod address_taken;
mod asm;
mod byval;
mod convention;
mod copies;
mod images;
mod legality;
mod lines;
mod module;
mod names;
mod nvvm;
mod options;
mod pipeline;
mod processor;
mod report;
mod select;
mod space;
mod stack_atomics;
mod startup;
mod syntax;
mod unit;
mod writer;

pub use abi::describe_abi;
pub use nvvm::{IntrinsicForm, intrinsic_rows};
pub use options::Options;
pub use pipeline::{Compiled, Observer, PASSES, compile, inform_optimizer};
pub use processor::{Processor, Variant};
pub use report::KernelReport;
pub use warpwave_ir::Contract;
