//! Runs functions before and after the optimisations that every compile goes through, and checks that they bite.

mod control;
mod folds;
mod harness;
mod memory;
