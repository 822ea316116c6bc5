//! Variables, aliases and the headers of functions.

use warpwave_ir::{
    CallConv, Comdat, FunctionInfo, Global, GlobalId, GlobalKind, Linkage, Result, Type, UnnamedAddr, Variable,
    Visibility, name,
};

use super::attribute::Place;
use super::body::{Binding, Header};
use super::lexer::{Token, decimal};
use super::names::Name;
use super::{Parser, error_at};

impl<'a> Parser<'a> {
    /// Parses a symbol's entry, which ends at `end`. A function's body is left for later.
    pub(super) fn global(&mut self, id: GlobalId, end: usize) -> Result<Option<Header<'a>>> {
        let mut global = self.module[id].clone();
        let mut header = None;
        if self.lex.token == Token::Global {
            self.lex.advance();
            self.lex.expect(b'=')?;
            self.variable_or_alias(&mut global)?;
        } else {
            let params = self.function_header(&mut global)?;
            header = (!global.is_declaration()).then_some(Header { id, params, body: self.lex.start..end });
        }
        if header.is_none() && self.lex.start != end {
            return Err(self.not_an_entry());
        }
        let hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        global.dso_local |= hidden || global.linkage.is_local();
        self.module.globals[id] = global;
        Ok(header)
    }

    /// Parses the words that may open any symbol, and gives the linkage if it is among them.
    fn linkage_and_visibility(&mut self, global: &mut Global) -> Option<Linkage> {
        let linkage = self.lex.eat_keyword(Linkage::from_keyword);
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = !self.lex.eat_word("dso_preemptable") && self.lex.eat_word("dso_local");
        global.visibility = self.lex.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        self.lex.eat_keyword(|word| matches!(word, "dllimport" | "dllexport").then_some(()));
        linkage
    }

    fn variable_or_alias(&mut self, global: &mut Global) -> Result<()> {
        let declared = matches!(self.linkage_and_visibility(global), Some(Linkage::External | Linkage::ExternWeak));
        let thread_local = self.lex.eat_word("thread_local");
        if thread_local && self.lex.is(b'(') {
            self.lex.skip()?;
        }
        global.unnamed_addr = self.lex.eat_keyword(UnnamedAddr::from_keyword);
        match self.lex.word() {
            "alias" => self.alias(global)?,
            "ifunc" => return Err(self.lex.unsupported()),
            _ => self.variable(global, declared, thread_local)?,
        }
        while self.lex.eat(b',') {
            if self.lex.token == Token::Metadata {
                self.global_attachments(global)?;
            } else if !self.global_property(global)? {
                return Err(self.lex.expected("a property of a variable"));
            }
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            // Without its comma, LLVM takes `align` for an attribute that means nothing.
            self.alignment()?;
            self.attribute_set(Place::Function)?;
            variable.attributes = self.take_attributes();
        }
        Ok(())
    }

    fn variable(&mut self, global: &mut Global, declared: bool, thread_local: bool) -> Result<()> {
        global.space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.lex.eat_word("externally_initialized");
        let constant = self.lex.expect_keyword("`global` or `constant`", |word| {
            matches!(word, "global" | "constant").then_some(word == "constant")
        })?;
        global.value_type = self.ty()?;
        let initializer = if declared { None } else { Some(self.constant_id(global.value_type)?) };
        let variable = Variable { initializer, constant, thread_local, externally_initialized, ..Variable::default() };
        global.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn alias(&mut self, global: &mut Global) -> Result<()> {
        self.lex.advance();
        global.value_type = self.any_type()?;
        self.lex.expect(b',')?;
        let position = self.lex.start;
        let target = if matches!(self.lex.word(), "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr") {
            let expression = self.expression()?;
            self.intern_constant(expression.ty, expression.kind)
        } else {
            self.typed_constant()?
        };
        if !self.module[target].ty.is_pointer() {
            return Err(error_at(position, "an alias must stand for a pointer"));
        }
        (global.kind, global.space) = (GlobalKind::Alias(target), self.module[target].ty.space());
        Ok(())
    }

    /// Parses a section, an alignment or the like, if one comes next.
    fn global_property(&mut self, global: &mut Global) -> Result<bool> {
        let (start, word) = (self.lex, self.lex.word());
        if let Some(align) = self.alignment()? {
            global.align = Some(align);
            return Ok(true);
        }
        self.lex.advance();
        match word {
            "section" => global.section = Some(self.lex.string()?),
            "comdat" => global.comdat = Some(self.comdat(&global.name, start.start)?),
            "partition" | "code_model" | "gc" => drop(self.lex.string_bytes()?),
            "prefalign" => self.lex.skip_group(b'(')?,
            "no_sanitize_address" | "no_sanitize_hwaddress" | "sanitize_address_dyninit" | "sanitize_memtag" => {}
            "prefix" | "prologue" => return Err(start.unsupported()),
            _ => {
                self.lex = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn comdat(&mut self, symbol: &str, position: usize) -> Result<Comdat> {
        let mut name = Name::Text(name::to_bytes(symbol));
        if self.lex.eat(b'(') {
            name = self.lex.expect_name(Token::Comdat, "the name of a comdat")?;
            self.lex.expect(b')')?;
        }
        let kind = self.comdats.get(&name).ok_or_else(|| error_at(position, "this comdat is not defined"))?;
        Ok(Comdat { name: name.text(), kind })
    }

    fn function_header(&mut self, global: &mut Global) -> Result<Vec<Binding<'a>>> {
        let defined = self.lex.word() == "define";
        self.lex.advance();
        if !defined {
            self.global_attachments(global)?;
        }
        self.linkage_and_visibility(global);
        let conv = self.calling_convention()?;
        self.attribute_set(Place::Result)?;
        let result = self.any_type()?;
        self.lex.expect_name(Token::Global, "the name of the function")?;
        let names;
        (global.value_type, names) = self.parameters(result)?;
        global.unnamed_addr = self.lex.eat_keyword(UnnamedAddr::from_keyword);
        global.space = self.address_space()?.unwrap_or(self.module.types.data_layout().program_space);
        self.attribute_set(Place::Function)?;
        while self.global_property(global)? {
            self.attribute_set(Place::Function)?;
        }
        let mut info = FunctionInfo::new(conv, self.take_attributes(), defined);
        if conv.is_kernel() {
            info.param_names =
                names.iter().map(|(_, name)| name.as_ref().map(Name::text).unwrap_or_default()).collect();
        }
        if self.lex.eat_word("personality") {
            info.personality = Some(self.typed_constant()?);
        }
        global.kind = GlobalKind::Function(info);
        if defined {
            self.global_attachments(global)?;
        }
        Ok(names)
    }

    fn parameters(&mut self, result: Type) -> Result<(Type, Vec<Binding<'a>>)> {
        let (mut types, mut names, mut variadic) = (Vec::new(), Vec::new(), false);
        self.list(*b"()", |parser| {
            variadic = parser.ellipsis()?;
            if !variadic {
                types.push(parser.ty()?);
                parser.attribute_set(Place::Param(names.len()))?;
                names.push((parser.lex.start, (parser.lex.token == Token::Local).then(|| parser.lex.name())));
            }
            Ok(())
        })?;
        Ok((self.signature(result, types, variadic)?, names))
    }

    pub(super) fn calling_convention(&mut self) -> Result<CallConv> {
        if self.lex.eat_word("cc") {
            return self.lex.unsigned().map(CallConv);
        }
        let numbered = |word: &str| decimal(word.strip_prefix("cc")?.as_bytes())?.try_into().ok().map(CallConv);
        let known = self.lex.eat_keyword(|word| CallConv::from_keyword(word).or_else(|| numbered(word)));
        if known.is_none() && self.lex.word().ends_with("cc") {
            return Err(self.lex.unsupported());
        }
        Ok(known.unwrap_or(CallConv::C))
    }
}
