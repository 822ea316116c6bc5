//! The reader of LLVM text.
//!
//! A first sweep skims the top level, leaping over bracketed groups, and notes where each type, symbol, attribute group
//! and metadata node is defined. The parser then builds the IR directly and jumps to whatever is named before its
//! definition, so only the values and blocks of a body are ever patched. Debug nodes that no line table needs are never
//! parsed.
//!
//! The reader checks what it needs to give each value a type. The verifier checks the rest.

mod attribute;
mod body;
mod call;
mod constant;
mod debug;
mod global;
mod index;
mod instruction;
mod lexer;
mod metadata;
mod names;
mod number;
mod types;
mod usual;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use warpwave_ir::{AsmId, ComdatKind, ConstId, Constant, Error, GlobalId, Module, Origin, Result, Type, Types};

use self::lexer::Lexer;
use self::names::Table;
use crate::ReadOptions;
use crate::upgrade::Seen;

#[derive(Default)]
struct Parser<'a> {
    lex: Lexer<'a>,
    module: Module,
    seen: Seen,
    /// How many types and constants enclose the one being parsed.
    nesting: u32,
    types: types::State<'a>,
    attributes: attribute::State<'a>,
    metadata: metadata::State<'a>,
    body: body::State<'a>,
    globals: Table<'a, GlobalId>,
    comdats: Table<'a, ComdatKind>,
    /// Uses of symbols whose address space is not known yet: the symbol, the type written, and the position.
    early_uses: Vec<(GlobalId, Type, usize)>,
    constants: FxHashMap<Constant, ConstId>,
    /// By the text that follows `asm`.
    inline_asm: FxHashMap<&'a [u8], AsmId>,
    undeclared_intrinsics: FxHashMap<(Cow<'a, [u8]>, Type), GlobalId>,
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<(Module, Seen)> {
    let text = match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => bytes.iter().map(|&byte| if byte.is_ascii() { char::from(byte) } else { '?' }).collect(),
    };
    let mut parser = Parser { lex: Lexer::new(bytes, &text), ..Parser::default() };
    parser.read_module(options)?;
    Ok((parser.module, parser.seen))
}

impl Parser<'_> {
    fn read_module(&mut self, options: &ReadOptions) -> Result<()> {
        let index = self.index()?;
        let applied = options.apply(&mut self.module, &index.triple, &index.data_layout);
        applied.map_err(|error| error.at_origin(index.data_layout_origin))?;
        self.define_types()?;
        self.define_attribute_groups()?;
        let mut bodies = Vec::new();
        for (id, span) in index.globals {
            self.lex.seek(span.start);
            bodies.extend(self.global(id, span.end).map_err(|error| self.inside(id, error))?);
        }
        for (id, ty, position) in std::mem::take(&mut self.early_uses) {
            self.check_type(Type::pointer(self.module[id].space), ty, position)?;
        }
        for header in bodies {
            let id = header.id;
            self.function_body(header).map_err(|error| self.inside(id, error))?;
        }
        for position in index.named_metadata {
            self.lex.seek(position);
            self.named_metadata()?;
        }
        self.fill_tuples()
    }

    fn inside(&self, id: GlobalId, error: Error) -> Error {
        if self.module[id].name.is_empty() { error } else { error.inside(&self.module[id].name) }
    }

    /// Parses at another position, and comes back.
    fn elsewhere<T>(&mut self, position: usize, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let here = self.lex;
        self.lex.seek(position);
        let parsed = parse(self);
        self.lex = here;
        parsed
    }

    /// Parses something that may hold more of its kind, with a bound on the recursion.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting > Types::MAX_DEPTH {
            return Err(self.lex.error(format!("types and constants may nest only {} deep", Types::MAX_DEPTH)));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Parses items with commas between them, between a pair of brackets.
    #[inline]
    fn list(&mut self, [open, close]: [u8; 2], mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.lex.expect(open)?;
        if self.lex.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.lex.eat(b',') {
                return self.lex.expect(close);
            }
        }
    }

    #[inline]
    fn check_type(&self, actual: Type, written: Type, position: usize) -> Result<()> {
        if actual == written { Ok(()) } else { Err(self.type_mismatch(actual, written, position)) }
    }

    #[cold]
    fn type_mismatch(&self, actual: Type, written: Type, position: usize) -> Error {
        let (actual, written) = (self.module.types.display(actual), self.module.types.display(written));
        self.lex.error_about(position, &format!("has type `{actual}`, but is used as `{written}`"))
    }
}

#[cold]
fn error_at(position: usize, message: impl Into<String>) -> Error {
    Error::new(message).at_origin(Origin::new(position))
}
