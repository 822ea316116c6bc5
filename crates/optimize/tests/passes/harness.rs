//! The whole middle end for a target with NVIDIA's address spaces, with the verifier after each pass.

use warpwave_interpreter::{Argument, assert_refines};
use warpwave_ir::{DataLayout, Flags, Function, Module, Op, Type};
use warpwave_lower::{Action, Target};
use warpwave_optimize::{Options, optimize};
use warpwave_printer::{print, print_function};
use warpwave_reader::{ReadOptions, read};
use warpwave_verifier::{Form, verify, verify_function};

/// How many random programs a test tries. `WARPWAVE_EFFORT` multiplies it.
pub fn seeds(usual: u64) -> u64 {
    usual * std::env::var("WARPWAVE_EFFORT").map_or(1, |factor| factor.parse().unwrap())
}

struct Lenient;

impl Target for Lenient {
    fn action(&self, _: Op, _: Type, _: Type, _: Flags) -> Action {
        Action::Legal
    }

    fn widest_access(&self, _: u32) -> u32 {
        16
    }

    fn spaces_overlap(&self, first: u32, second: u32) -> bool {
        first == second || first == 0 || second == 0
    }

    fn stack_space(&self) -> u32 {
        5
    }
}

/// A module with a function `@f`, before and after.
pub struct Optimized {
    source: String,
    before: Module,
    after: Module,
}

impl Optimized {
    pub fn new(source: &str) -> Self {
        let options = ReadOptions { data_layout: Some(DataLayout::NVPTX64), ..Default::default() };
        let before = read(source.as_bytes(), &options).unwrap_or_else(|error| panic!("{error}\n{source}"));
        verify(&before).unwrap_or_else(|error| panic!("{error}\n{source}"));
        let observe = &|pass: &str, module: &Module, id, function: &Function| {
            if let Err(error) = verify_function(module, id, function, Form::Canonical) {
                panic!("after {pass}: {error}\n{source}\n{}", print_function(module, id, function));
            }
        };
        let mut after = before.clone();
        optimize(&mut after, &Options { target: &Lenient, is_whole_program: false, threads: 1, observe }).unwrap();
        Self { source: source.to_owned(), before, after }
    }

    /// Panics if the outcomes differ. Returns whether the arguments had a defined outcome to compare.
    pub fn check(&self, arguments: &[Argument]) -> bool {
        assert_refines(&self.before, &self.after, "f", arguments)
    }

    pub fn before(&self) -> &Module {
        &self.before
    }

    pub fn function(&self) -> &Function {
        self.after.bodies[self.after.find_global("f").unwrap()].as_ref().unwrap()
    }

    pub fn function_mut(&mut self) -> &mut Function {
        let id = self.after.find_global("f").unwrap();
        self.after.bodies[id].as_mut().unwrap()
    }

    /// How many instructions of `@f` have this keyword, or this name of a generic intrinsic.
    pub fn count(&self, keyword: &str) -> usize {
        self.function().instructions().filter(|&value| self.function().op(value).keyword() == keyword).count()
    }

    pub fn text(&self) -> String {
        print(&self.after)
    }
}

impl Drop for Optimized {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}\nbecame\n{}", self.source, self.text());
        }
    }
}
