//! Internal to warpwave: the IR as LLVM 22 text.
//!
//! Whatever the text numbers (values, blocks, attribute groups, metadata) or lists (types, comdats) goes by its first
//! appearance there and never by its id, so printing what was printed changes nothing.

/// Appends formatted text to a printer's output.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        let _infallible = std::fmt::Write::write_fmt(&mut $printer.out, format_args!($($format)*));
    }};
}

mod attributes;
mod body;
mod call;
mod constant;
mod debug;
mod instruction;
mod metadata;
mod numbering;
mod respell;
mod spelling;
mod symbols;
mod types;

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Function, GlobalId, Module, Type, Value};

use crate::body::Body;
use crate::call::Declaration;
use crate::debug::DebugInfo;
use crate::metadata::Node;
use crate::numbering::Numbering;

/// The whole module. LLVM reads the text back if every function is in source or canonical form.
pub fn print(module: &Module) -> String {
    let mut printer = Printer::new(module);
    printer.debug = DebugInfo::new(module);
    printer.whole_module();
    printer.out
}

/// One function, for people: each instruction as it is, even if LLVM has no such instruction, and no source locations.
pub fn print_function(module: &Module, id: GlobalId, function: &Function) -> String {
    let mut printer = Printer::new(module);
    printer.definition(id, function);
    printer.out
}

/// One instruction or leaf, as [`print_function`] shows it.
pub fn print_instruction(module: &Module, function: &Function, value: Value) -> String {
    let mut printer = Printer::new(module);
    let body = Body::new(function, None);
    if function.op(value).is_leaf() {
        printer.typed(&body, value);
    } else {
        printer.instruction(&body, value);
    }
    printer.out
}

struct Printer<'a> {
    module: &'a Module,
    out: String,
    /// The numbers of the symbols that have no name.
    symbol_numbers: SecondaryMap<GlobalId, u32>,
    named_types: Numbering<Type>,
    attribute_groups: Numbering<String>,
    nodes: Numbering<Node<'a>>,
    /// The intrinsics that canonical form uses without a symbol.
    declarations: Numbering<Declaration>,
    debug: DebugInfo,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        Self {
            module,
            out: String::new(),
            symbol_numbers: symbols::number_unnamed(module),
            named_types: Numbering::default(),
            attribute_groups: Numbering::default(),
            nodes: Numbering::default(),
            declarations: Numbering::default(),
            debug: DebugInfo::default(),
        }
    }

    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn text_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.text(text);
        }
    }

    /// Prints the items with commas between them.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.text_if(index > 0, ", ");
            print(self, item);
        }
    }

    /// What `print` prints, instead of appending it.
    fn capture(&mut self, print: impl FnOnce(&mut Self)) -> String {
        let before = std::mem::take(&mut self.out);
        print(self);
        std::mem::replace(&mut self.out, before)
    }

    /// Puts a blank line before what `print` prints, unless that is nothing or comes first.
    fn paragraph(&mut self, print: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        print(self);
        if start > 0 && self.out.len() > start {
            self.out.insert(start, '\n');
        }
    }
}
