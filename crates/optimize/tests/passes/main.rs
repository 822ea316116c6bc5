//! Runs functions in the interpreter before and after the middle end, and looks at what is left of them.

mod calls;
mod combine;
mod flow;
mod graphs;
mod harness;
mod loops;
mod memory;
