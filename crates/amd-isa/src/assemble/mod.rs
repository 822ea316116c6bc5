//! The assembler, for LLVM's syntax: one section of labels, instructions and data.
//!
//! An instruction is parsed by its row into an [`Instruction`], and takes the first of its encodings that the encoder
//! accepts. Rules that concern what the hardware can execute, such as the limit on scalar sources, are not checked.
//! Text that uses a symbol before its definition is assembled twice; no size depends on such a symbol.

mod cursor;
mod directive;
mod expression;
mod graphics;
mod immediate;
mod instruction;
mod mnemonic;
mod modifier;
mod operand;
mod register;

use std::fmt;

use crate::{Instruction, Isa};
use cursor::{Cursor, Flaw, Result, flaw};
use expression::{Symbols, Value, is_decimal};

/// Offsets are in bytes, from the start of `bytes`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assembly {
    pub bytes: Vec<u8>,
    /// Each with its offset. What directives add is only in `bytes`.
    pub instructions: Vec<(usize, Instruction)>,
    /// The named labels, in order, with their offsets.
    pub labels: Vec<(String, usize)>,
    pub references: Vec<Reference>,
}

/// A literal that is left as zero for the linker, as in `s_add_u32 s0, s0, table@rel32@lo+4`. One that is relative to
/// a label of the text itself needs no linker, and is filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Of the literal.
    pub offset: usize,
    pub symbol: String,
    pub specifier: Specifier,
    pub addend: i64,
}

/// Which half of a symbol's address, of its distance, or of the distance to its entry in the global offset table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specifier {
    Abs32Low,
    Abs32High,
    Rel32Low,
    Rel32High,
    GotPcRel32Low,
    GotPcRel32High,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssemblyError {
    /// Both count from 1, and the column counts characters.
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for AssemblyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for AssemblyError {}

impl Isa {
    /// The registers that a name such as `v[2:3]` or `vcc` stands for.
    pub fn register_named(self, name: &str) -> Option<crate::Register> {
        let mut parser = Parser::new(self, name, None);
        parser.register().ok()??.0.register().filter(|_| parser.cursor.at_line_end())
    }

    /// Stops at the first error.
    pub fn assemble(self, text: &str) -> std::result::Result<Assembly, AssemblyError> {
        let passes = Parser::run(self, text, None).and_then(|first| {
            if first.looked_ahead { Parser::run(self, text, Some(first.symbols)) } else { Ok(first) }
        });
        passes.map(|last| last.output).map_err(|Flaw { at, message }| {
            let lines = text[..at].rsplit('\n');
            let column = 1 + lines.clone().next().unwrap_or_default().chars().count();
            AssemblyError { line: lines.count(), column, message }
        })
    }
}

struct Parser<'a> {
    isa: Isa,
    cursor: Cursor<'a>,
    output: Assembly,
    /// Those defined so far.
    symbols: Symbols<'a>,
    /// In the second pass, all the symbols.
    first_pass: Option<Symbols<'a>>,
    /// A symbol was used that had no definition yet.
    looked_ahead: bool,
}

impl<'a> Parser<'a> {
    fn new(isa: Isa, text: &'a str, first_pass: Option<Symbols<'a>>) -> Self {
        let (cursor, output, symbols) = (Cursor::new(text), Assembly::default(), Symbols::default());
        Self { isa, cursor, output, symbols, first_pass, looked_ahead: false }
    }

    fn run(isa: Isa, text: &'a str, first_pass: Option<Symbols<'a>>) -> Result<Self> {
        let mut parser = Self::new(isa, text, first_pass);
        loop {
            parser.statement()?;
            if !parser.cursor.at_line_end() {
                return parser.cursor.expected("the end of the line");
            }
            if !parser.cursor.eat("\n") {
                return Ok(parser);
            }
        }
    }

    fn statement(&mut self) -> Result<()> {
        while !self.cursor.at_line_end() && !self.cursor.sees("#") {
            let at = self.cursor.at;
            let Some(name) = self.cursor.symbol() else { return self.cursor.expected("an instruction or a label") };
            if self.cursor.eat(":") {
                self.define_label(name, at)?;
            } else if self.cursor.eat("=") {
                return self.assign(name, at);
            } else if name.starts_with('.') {
                return self.directive(name, at);
            } else {
                return self.instruction(name, at);
            }
        }
        self.cursor.skip_line();
        Ok(())
    }

    fn define_label(&mut self, name: &'a str, at: usize) -> Result<()> {
        let offset = self.output.bytes.len();
        if is_decimal(name.as_bytes()) {
            self.symbols.numbered.entry(name).or_default().push(offset);
        } else if self.symbols.named.insert(name, Value::address(offset)).is_some() {
            return flaw(at, format!("`{name}` is already defined"));
        } else {
            self.output.labels.push((name.to_owned(), offset));
        }
        Ok(())
    }

    fn assign(&mut self, name: &'a str, at: usize) -> Result<()> {
        let value = self.expression()?;
        if name == "." || self.symbols.named.insert(name, value).is_some_and(|old| old.labels != 0) {
            return flaw(at, format!("`{name}` is already defined as an address"));
        }
        Ok(())
    }
}
