//! Runs generated functions before and after legalisation, for targets with different tables.

mod arithmetic;
mod calls;
mod harness;
mod memory;
mod shapes;
