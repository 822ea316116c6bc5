//! Parses a function's body. It gives each register a row when it is first used, and lays out the stack frame.

use rustc_hash::FxHashMap;
use warpwave_sim::Failure;

use super::lexer::{Lexer, MAX_DEPTH};
use super::variable::Element;
use crate::lanes::{FIRST_PARAMETER_ROW, FRAME_ROW};
use crate::special::Special;
use crate::syntax::{Body, Instruction, Label, Operand, Register, Slot, Variable};
use crate::types::{Space, Type};

const WIDEST_PARAMETER_ACCESS: u64 = 16;

/// `signature` has the results, then the parameters. Variables that are not on the stack are added to `variables`.
pub fn parse<'a: 's, 's>(
    lexer: &mut Lexer<'a>,
    module: usize,
    signature: impl Iterator<Item = &'s Variable<'a>>,
    variables: &mut Vec<Variable<'a>>,
) -> Result<Body<'a>, Failure> {
    let body = Body { rows: FIRST_PARAMETER_ROW, frame_align: 1, parents: vec![None], ..Body::default() };
    let mut parser = Parser { module, variables, body, scope: Scope::default(), outer: Vec::new() };
    for parameter in signature {
        let size = parameter.size.map(|size| size.try_into().unwrap_or(u32::MAX));
        let slot = Slot { space: Space::Param, row: parser.new_rows(1), offset: 0, size };
        parser.scope.names.insert(parameter.name, Operand::Slot(slot));
    }
    lexer.expect("{")?;
    while !(parser.outer.is_empty() && lexer.token == "}") {
        parser.statement(lexer)?;
    }
    let span = lexer.at..lexer.at + lexer.take().len();
    parser.body.instructions.push(Instruction { span, scope: 0, guard: None, mnemonic: "ret", operands: Vec::new() });
    Ok(parser.body)
}

#[derive(Default)]
struct Scope<'a> {
    index: usize,
    names: FxHashMap<&'a str, Operand<'a>>,
    /// Registers declared as `%r<10>`, by prefix.
    ranges: FxHashMap<&'a str, (Element, u64)>,
    /// Where its variables end in the frame. Neighbouring scopes share what lies beyond.
    top: u64,
    /// Where the variables of the scopes that it has held so far end.
    inner_top: u64,
}

impl Scope<'_> {
    fn in_range(&self, name: &str) -> Option<Element> {
        let digits = name.trim_end_matches(|character: char| character.is_ascii_digit()).len();
        (digits..name.len()).take(8).find_map(|split| {
            let &(element, count) = self.ranges.get(&name[..split])?;
            (name[split..].parse::<u64>().ok()? < count).then_some(element)
        })
    }
}

struct Parser<'a, 'v> {
    module: usize,
    variables: &'v mut Vec<Variable<'a>>,
    body: Body<'a>,
    scope: Scope<'a>,
    outer: Vec<Scope<'a>>,
}

impl<'a> Parser<'a, '_> {
    fn statement(&mut self, lexer: &mut Lexer<'a>) -> Result<(), Failure> {
        match lexer.token {
            "{" if self.outer.len() == MAX_DEPTH => return Err(lexer.error("scopes nest too deeply")),
            "{" => {
                let inner = Scope { index: self.body.parents.len(), top: self.scope.top, ..Scope::default() };
                self.body.parents.push(Some(self.scope.index));
                self.outer.push(std::mem::replace(&mut self.scope, inner));
                lexer.take();
            }
            "}" => {
                let inner = std::mem::replace(&mut self.scope, self.outer.pop().unwrap_or_default());
                self.scope.inner_top = self.scope.inner_top.max(inner.top).max(inner.inner_top);
                lexer.take();
            }
            ".loc" | ".file" => lexer.skip_line(),
            ".pragma" | ";" => lexer.skip_past(";")?,
            ".reg" => self.registers(lexer)?,
            ".local" | ".param" | ".shared" | ".const" | ".global" => {
                for variable in super::variables(lexer, self.module)? {
                    self.variable(lexer, variable)?;
                }
            }
            _ => self.label_or_instruction(lexer)?,
        }
        Ok(())
    }

    fn new_rows(&mut self, count: u32) -> u32 {
        self.body.rows += count;
        self.body.rows - count
    }

    fn new_register(&mut self, Element { ty, count, .. }: Element) -> Operand<'a> {
        let mut scalar = || Operand::Register(Register { row: self.new_rows(ty.bits().div_ceil(64)), ty });
        if count == 1 { scalar() } else { Operand::List((0..count).map(|_| scalar()).collect()) }
    }

    fn registers(&mut self, lexer: &mut Lexer<'a>) -> Result<(), Failure> {
        lexer.take();
        let element = Element::parse(lexer)?;
        let declare = |lexer: &mut Lexer<'a>| {
            let name = lexer.name()?;
            if lexer.eat("<") {
                self.scope.ranges.insert(name, (element, lexer.count()?));
                return lexer.expect(">");
            }
            let register = self.new_register(element);
            self.scope.names.insert(name, register);
            Ok(())
        };
        lexer.list(";", declare).map(drop)
    }

    fn variable(&mut self, lexer: &Lexer, variable: Variable<'a>) -> Result<(), Failure> {
        let Variable { name, space, size, align, .. } = variable;
        if !matches!(space, Space::Local | Space::Param) {
            self.scope.names.insert(name, Operand::Variable(self.variables.len()));
            self.variables.push(variable);
            return Ok(());
        }
        // A callee reads the caller's variable in place, and may have declared it with a higher alignment.
        let align = if space == Space::Param { align.max(WIDEST_PARAMETER_ACCESS) } else { align };
        let offset = self.scope.top.max(self.scope.inner_top).next_multiple_of(align);
        let (Ok(start), Ok(size)) = (offset.try_into(), size.unwrap_or(0).try_into()) else {
            return Err(lexer.file.error(variable.span.start, "the variable is too large for a stack"));
        };
        let slot = Slot { space, row: FRAME_ROW, offset: start, size: Some(size) };
        self.scope.top = offset + slot.extent().unwrap_or(0);
        self.body.frame_size = self.body.frame_size.max(self.scope.top);
        self.body.frame_align = self.body.frame_align.max(align);
        self.scope.names.insert(name, Operand::Slot(slot));
        Ok(())
    }

    fn label_or_instruction(&mut self, lexer: &mut Lexer<'a>) -> Result<(), Failure> {
        let start = lexer.at;
        let guard = lexer.eat("@").then(|| self.scalar(lexer)).transpose()?;
        let first = lexer.at;
        let name = lexer.name().map_err(|_| lexer.expected("an instruction"))?;
        if guard.is_none() && lexer.eat(":") {
            return self.label(lexer, name, start);
        }
        while lexer.directive(|name| name.starts_with(char::is_alphabetic).then_some(())).is_some() {}
        let mnemonic = &lexer.file.text[first..lexer.end];
        let operands = lexer.list(";", |lexer| {
            if name.starts_with("call") && lexer.eat("(") {
                lexer.list(")", |lexer| self.scalar(lexer)).map(Operand::List)
            } else {
                self.operand(lexer)
            }
        })?;
        let (span, scope) = (start..lexer.end, self.scope.index);
        self.body.instructions.push(Instruction { span, scope, guard, mnemonic, operands });
        Ok(())
    }

    fn label(&mut self, lexer: &mut Lexer<'a>, name: &'a str, start: usize) -> Result<(), Failure> {
        let label = if lexer.eat(".branchtargets") {
            Label::BranchTargets(lexer.list(";", Lexer::name)?)
        } else if lexer.eat(".callprototype") || lexer.eat(".calltargets") {
            lexer.skip_past(";").map(|()| Label::Callees)?
        } else {
            Label::Instruction(self.body.instructions.len())
        };
        match self.body.labels.insert((self.scope.index, name), label) {
            Some(_) => Err(lexer.file.error(start, format_args!("label {name} is defined twice"))),
            None => Ok(()),
        }
    }

    fn operand(&mut self, lexer: &mut Lexer<'a>) -> Result<Operand<'a>, Failure> {
        if lexer.eat("[") {
            // Textures and tensors have coordinates after the handle.
            let parts = lexer.list("]", |lexer| self.vector(lexer))?;
            let address = <[_; 1]>::try_from(parts).map_or_else(Operand::List, |[address]| address);
            return Ok(Operand::Address(address.into()));
        }
        let first = self.vector(lexer)?;
        Ok(if lexer.eat("|") { Operand::Pair([first, self.scalar(lexer)?].into()) } else { first })
    }

    fn vector(&mut self, lexer: &mut Lexer<'a>) -> Result<Operand<'a>, Failure> {
        if lexer.eat("{") { lexer.list("}", |lexer| self.scalar(lexer)).map(Operand::List) } else { self.scalar(lexer) }
    }

    fn scalar(&mut self, lexer: &mut Lexer<'a>) -> Result<Operand<'a>, Failure> {
        let start = *lexer;
        let negated = lexer.eat("!");
        if !lexer.at_name() {
            *lexer = start;
            return lexer.expression().map(Operand::Literal);
        }
        let operand = self.resolve(lexer.take());
        Ok(match lexer.addend()? {
            None if negated => Operand::Not(operand.into()),
            None => operand,
            Some(_) if negated => return Err(start.expected("a predicate")),
            Some(addend) => Operand::Sum(operand.into(), addend),
        })
    }

    fn resolve(&mut self, name: &'a str) -> Operand<'a> {
        if let Some(operand) = self.declared(name) {
            return operand;
        }
        if let Some((vector, component)) = name.split_once('.')
            && let Some(Operand::List(elements)) = self.declared(vector)
            && let Some(index) = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&name| name == component)
            && let Some(element) = elements.get(index % 4)
        {
            return element.clone();
        }
        let Some(special) = Special::named(name) else {
            return if name == "_" { Operand::Sink } else { Operand::Name(name) };
        };
        let register = Register { row: self.new_rows(1), ty: Type::B64 };
        self.body.specials.push((special, register.row));
        self.outer.first_mut().unwrap_or(&mut self.scope).names.insert(name, Operand::Register(register));
        Operand::Register(register)
    }

    fn declared(&mut self, name: &'a str) -> Option<Operand<'a>> {
        for depth in (0..=self.outer.len()).rev() {
            let scope = self.outer.get(depth).unwrap_or(&self.scope);
            if let Some(operand) = scope.names.get(name) {
                return Some(operand.clone());
            }
            if let Some(element) = scope.in_range(name) {
                let register = self.new_register(element);
                self.outer.get_mut(depth).unwrap_or(&mut self.scope).names.insert(name, register.clone());
                return Some(register);
            }
        }
        None
    }
}
