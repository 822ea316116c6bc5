//! The first sweep: notes where everything at the top level is, and reads the entries that name nothing else.

use std::ops::Range;

use warpwave_ir::{ComdatKind, Error, Global, GlobalId, GlobalKind, Origin, Result, Type, Variable};

use super::Parser;
use super::lexer::Token;
use super::names::{Name, Table};

#[derive(Default)]
pub(super) struct Index {
    pub triple: String,
    pub data_layout: String,
    pub data_layout_origin: Origin,
    pub globals: Vec<(GlobalId, Range<usize>)>,
    pub named_metadata: Vec<usize>,
}

/// The first tokens of other languages that get handed to a compiler by mistake.
const OTHER_LANGUAGES: [(&str, &[&str]); 7] = [
    ("PTX", &[".version", ".target", ".address_size", ".visible", ".entry"]),
    ("assembly", &[".text", ".amdgcn_target", ".section", ".file", ".globl"]),
    ("C, C++ or CUDA source", &["#include", "#define", "#pragma", "#if", "#ifdef", "#ifndef", "typedef", "template"]),
    ("C, C++ or CUDA source", &["__global__", "__device__", "__kernel", "kernel", "extern", "static", "void", "int"]),
    (
        "C, C++ or CUDA source",
        &["struct", "const", "inline", "unsigned", "float", "double", "namespace", "using", "class"],
    ),
    ("Python source", &["import", "from", "def"]),
    ("MLIR", &["func.func", "tt.func", "llvm.func", "gpu.module", "#loc", "#blocked"]),
];

/// The first bytes of other files.
const OTHER_FORMATS: [(&str, &[u8]); 9] = [
    ("an ELF object", b"\x7FELF"),
    ("SPIR-V", b"\x03\x02\x23\x07"),
    ("a CUDA fat binary", b"\x50\xED\x55\xBA"),
    ("an offload bundle", b"__CLANG_OFFLOAD_BUNDLE__"),
    ("an offload bundle", b"CCOB"),
    ("an offload package", b"\x10\xFF\x10\xAD"),
    ("a compressed file", b"\x1F\x8B"),
    ("a compressed file", b"\x28\xB5\x2F\xFD"),
    ("a compressed file", b"\xFD7zXZ"),
];

impl<'a> Parser<'a> {
    pub(super) fn index(&mut self) -> Result<Index> {
        if self.lex.bytes().is_empty() {
            return Err(Error::new("the input is empty"));
        }
        let (mut index, first) = (Index::default(), self.lex.start);
        while self.lex.token != Token::End {
            let start = self.lex.start;
            if !self.at_entry() {
                let other = if start == first { self.other_language() } else { None };
                return Err(other.unwrap_or_else(|| self.not_an_entry()));
            }
            self.index_entry(&mut index)?;
        }
        Ok(index)
    }

    fn other_language(&self) -> Option<Error> {
        let bytes = self.lex.bytes();
        let mut lex = self.lex;
        while lex.is(b'/') {
            lex.seek(memchr::memchr(b'\n', &bytes[lex.start..]).map_or(bytes.len(), |len| lex.start + len));
        }
        let language = match bytes {
            [b'!', b'<', b'a', b'r', b'c', b'h', ..] | [b'!', b'<', b't', b'h', b'i', b'n', ..] => {
                return Some(lex.error("the input is an archive, which only a library may be; see `--link`"));
            }
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
                return Some(lex.error("the input looks like UTF-16 text; save it as UTF-8"));
            }
            _ if let Some(format) = OTHER_FORMATS.iter().find(|format| bytes.starts_with(format.1)) => format.0,
            _ => OTHER_LANGUAGES.iter().find(|(_, starts)| starts.contains(&lex.spelling()))?.0,
        };
        Some(lex.error(format!("the input looks like {language}, not LLVM IR")))
    }

    pub(super) fn not_an_entry(&self) -> Error {
        self.lex.expected("the next definition or declaration of LLVM IR")
    }

    fn at_entry(&self) -> bool {
        match self.lex.token {
            Token::Global | Token::Local | Token::Comdat | Token::Metadata => {
                self.lex.bytes()[self.lex.end..].starts_with(b" =") || self.lex.peek().is(b'=')
            }
            Token::Mark(b'^') => true,
            _ => match self.lex.word() {
                "define" | "declare" | "attributes" | "source_filename" | "module" | "deplibs" => true,
                "uselistorder" | "uselistorder_bb" => true,
                "target" => !self.lex.peek().is(b'('),
                _ => false,
            },
        }
    }

    /// Passes the rest of an entry, and gives the position of the next.
    fn skip_entry(&mut self) -> Result<usize> {
        while self.lex.token != Token::End && !self.at_entry() {
            self.lex.skip()?;
        }
        Ok(self.lex.start)
    }

    fn index_entry(&mut self, index: &mut Index) -> Result<()> {
        let start = self.lex.start;
        match self.lex.token {
            Token::Global => {
                let id = self.add_global(start)?;
                index.globals.push((id, start..self.skip_entry()?));
            }
            Token::Local => {
                let name = self.new_name(|parser| &parser.types.names)?;
                self.lex.expect(b'=')?;
                self.lex.expect_word("type")?;
                let definition = self.lex.start..self.skip_entry()?;
                self.types.declare(name, definition);
            }
            Token::Comdat => {
                let name = self.new_name(|parser| &parser.comdats)?;
                self.lex.expect(b'=')?;
                self.lex.expect_word("comdat")?;
                let kind = self.lex.expect_keyword("a kind of comdat", |word| match word {
                    "noduplicates" => Some(ComdatKind::NoDeduplicate),
                    _ => ComdatKind::from_keyword(word),
                })?;
                self.comdats.insert(name, kind);
            }
            Token::Metadata if self.lex.bytes()[start + 1].is_ascii_digit() => {
                let name = self.new_name(|parser| &parser.metadata.names)?;
                self.lex.expect(b'=')?;
                let node = self.inline_node()?;
                self.metadata.names.insert(name, node);
            }
            Token::Metadata => {
                index.named_metadata.push(start);
                self.lex.advance();
                self.lex.expect(b'=')?;
                self.lex.expect(b'!')?;
                self.lex.skip_group(b'{')?;
            }
            _ => self.index_keyword_entry(index)?,
        }
        Ok(())
    }

    fn index_keyword_entry(&mut self, index: &mut Index) -> Result<()> {
        let (start, keyword) = (self.lex.start, self.lex.word());
        self.lex.advance();
        match keyword {
            "define" | "declare" => {
                while self.lex.token != Token::Global && self.lex.token != Token::End && !self.at_entry() {
                    self.lex.skip()?;
                }
                if self.lex.token != Token::Global || self.at_entry() {
                    return Err(self.lex.error_about(start, "is not followed by the name of a function"));
                }
                let id = self.add_global(start)?;
                index.globals.push((id, start..self.skip_entry()?));
            }
            "attributes" => {
                let name = self.lex.expect_name(Token::Group, "the number of an attribute group")?;
                self.lex.expect(b'=')?;
                self.attributes.declare_group(name, self.lex.start);
                self.lex.skip_group(b'{')?;
            }
            "target" if self.lex.eat_word("triple") => index.triple = self.assigned_string()?,
            "target" => {
                self.lex.expect_word("datalayout")?;
                index.data_layout_origin = Origin::new(self.lex.peek().start);
                index.data_layout = self.assigned_string()?;
            }
            "source_filename" => self.module.source_filename = self.assigned_string()?,
            "module" => {
                self.lex.expect_word("asm")?;
                self.module_asm()?;
            }
            // Summaries, the order of uses and lists of libraries have no bearing on the code.
            _ => drop(self.skip_entry()?),
        }
        Ok(())
    }

    /// Since LLVM 23, the processor and its features may come first, and several lines may follow.
    fn module_asm(&mut self) -> Result<()> {
        if self.lex.is(b'(') {
            self.lex.skip()?;
        }
        loop {
            self.module.asm += &self.lex.string()?;
            if !self.module.asm.is_empty() && !self.module.asm.ends_with('\n') {
                self.module.asm.push('\n');
            }
            if self.lex.token != Token::String {
                return Ok(());
            }
        }
    }

    fn assigned_string(&mut self) -> Result<String> {
        self.lex.expect(b'=')?;
        self.lex.string()
    }

    fn new_name<T: Copy>(&mut self, table: impl Fn(&Self) -> &Table<'a, T>) -> Result<Name<'a>> {
        let (position, name) = (self.lex.start, self.lex.name());
        match table(self).get(&name) {
            Some(_) => Err(self.lex.error_about(position, "is defined twice")),
            None => Ok(name),
        }
    }

    /// Adds a stand-in for the symbol that the token names. It has type `void` until its definition is parsed.
    fn add_global(&mut self, start: usize) -> Result<GlobalId> {
        let name = self.new_name(|parser| &parser.globals)?;
        let global = Global::new(name.text(), GlobalKind::Variable(Variable::default()), Type::VOID, 0);
        let id = self.module.globals.push(Global { origin: Origin::new(start), ..global });
        self.globals.insert(name, id);
        Ok(id)
    }
}
