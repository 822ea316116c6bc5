//! The passes in a back end's order, for a target on which everything is legal.

use warpwave_interpreter::{Argument, assert_refines};
use warpwave_ir::{DataLayout, Flags, Function, GlobalId, Module, Op, Type, Value};
use warpwave_lower::{self as lower, Action, Target};
use warpwave_reader::ReadOptions;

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

/// A module, and its function `@f` after the passes.
pub struct Optimized {
    text: String,
    module: Module,
    id: GlobalId,
    pub function: Function,
}

impl Optimized {
    pub fn new(text: &str) -> Self {
        Self::with_layout(text, DataLayout::NVPTX64)
    }

    pub fn with_layout(text: &str, layout: &str) -> Self {
        let options = ReadOptions { data_layout: Some(layout), ..Default::default() };
        let module = warpwave_reader::read(text.as_bytes(), &options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let id = module.find_global("f").unwrap();
        let mut function = lower::canonicalize(&module, module.bodies[id].as_ref().unwrap()).unwrap();
        lower::share_slots(&mut function);
        lower::infer_spaces(&module, &Lenient, &mut function);
        lower::expand(&module, &Lenient, &mut function).unwrap();
        let mut function = lower::split(&module, &Lenient, id, &function).unwrap();
        lower::separate_offsets(&module, &mut function, |_| true).unwrap();
        lower::vectorize(&module, &Lenient, id, &mut function).unwrap();
        lower::remove_dead(&module, &mut function);
        Self { text: text.to_owned(), module, id, function }
    }

    /// Whether the arguments had a defined outcome to compare.
    pub fn check(&self, arguments: &[Argument]) -> bool {
        let _shown = ShownOnPanic(&self.text);
        assert_refines(&self.module, (&self.module, self.id, &self.function), "f", arguments)
    }

    pub fn all(&self, keyword: &str) -> Vec<Value> {
        self.function.instructions().filter(|&value| self.function.op(value).keyword() == keyword).collect()
    }

    pub fn count(&self, keyword: &str) -> usize {
        self.all(keyword).len()
    }
}

struct ShownOnPanic<'a>(&'a str);

impl Drop for ShownOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

pub fn random_buffer(random: &mut fastrand::Rng, len: usize) -> Argument {
    Argument::Buffer((0..len).map(|_| random.u8(..)).collect())
}
