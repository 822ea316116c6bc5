//! The bodies of functions: blocks, local names and operands.
//!
//! A value that is used before its definition starts as a stand-in, which the definition overwrites. Labels are
//! numbered as they are first named, and turned into blocks when the body ends.

use std::ops::Range;

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, ConstantKind, Function, GlobalId, Inst, Op, Result, Type, Value};

use super::lexer::Token;
use super::names::{Name, Table};
use super::{Parser, error_at};

/// Where a value or block is defined, and its name. Without one it takes the next number.
pub(super) type Binding<'a> = (usize, Option<Name<'a>>);

pub(super) struct Header<'a> {
    pub id: GlobalId,
    pub params: Vec<Binding<'a>>,
    pub body: Range<usize>,
}

/// No named value has this operation once it is defined.
const STAND_IN: Op = Op::Undef;
/// A little under the average, to size a function's tables from its text.
const BYTES_PER_VALUE: usize = 64;

#[derive(Default)]
pub(super) struct State<'a> {
    pub function: Function,
    /// Of the instruction being parsed.
    pub operands: Vec<Value>,
    pub targets: Vec<Block>,
    /// Of the block being parsed.
    instructions: Vec<Value>,
    next_number: u32,
    values: Table<'a, Value>,
    /// Each stand-in, and where it was first used.
    stand_ins: Vec<(Value, usize)>,
    label_names: Table<'a, usize>,
    /// Where each label was first named, and its block once it is defined.
    labels: Vec<(usize, Option<Block>)>,
    label_users: Vec<Value>,
}

impl<'a> Parser<'a> {
    pub(super) fn function_body(&mut self, header: Header<'a>) -> Result<()> {
        self.body.function = Function::with_capacity(header.body.len() / BYTES_PER_VALUE);
        self.body.next_number = 0;
        self.body.values.clear();
        self.body.label_names.clear();
        self.bind_parameters(header.id, header.params)?;
        self.lex.seek(header.body.start);
        self.lex.expect(b'{')?;
        loop {
            self.block()?;
            self.skip_use_list_orders()?;
            if self.lex.eat(b'}') {
                break;
            }
        }
        if self.lex.start != header.body.end {
            return Err(self.not_an_entry());
        }
        self.resolve_names()?;
        self.module.bodies[header.id] = Some(Box::new(std::mem::take(&mut self.body.function)));
        Ok(())
    }

    fn bind_parameters(&mut self, id: GlobalId, params: Vec<Binding<'a>>) -> Result<()> {
        let types = self.module.types.signature(self.module[id].value_type).map(|(_, types, _)| types.to_vec());
        for (binding, ty) in params.into_iter().zip(types.unwrap_or_default()) {
            let (position, name) = (binding.0, self.bound_name(binding)?);
            if self.body.values.get(&name).is_some() {
                return Err(self.lex.error_about(position, "is defined twice"));
            }
            self.body.values.insert(name, self.body.function.add_param(ty));
        }
        Ok(())
    }

    #[inline]
    fn bound_name(&mut self, (position, name): Binding<'a>) -> Result<Name<'a>> {
        let name = name.unwrap_or(Name::Number(self.body.next_number));
        if let Name::Number(number) = name {
            if number < self.body.next_number {
                let complaint = format!("is out of order: the next free number is {}", self.body.next_number);
                return Err(self.lex.error_about(position, &complaint));
            }
            self.body.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    fn block(&mut self) -> Result<()> {
        let position = self.lex.start;
        let written = (self.lex.token == Token::Label).then(|| self.lex.name());
        let name = self.bound_name((position, written))?;
        let label = self.label_index(name, position);
        let block = self.body.function.add_block();
        if self.body.labels[label].1.replace(block).is_some() {
            return Err(self.lex.error_about(position, "is defined twice"));
        }
        while !self.body.instructions.last().is_some_and(|&last| self.body.function.op(last).is_terminator()) {
            self.statement()?;
        }
        self.body.function.blocks[block].extend_from_slice(&self.body.instructions);
        self.body.instructions.clear();
        Ok(())
    }

    #[inline]
    fn statement(&mut self) -> Result<()> {
        let position = self.lex.start;
        let name = match self.lex.token {
            Token::Local => Some(self.result_name()?),
            Token::Record if self.lex.spelling().starts_with("#dbg_") => {
                self.lex.advance();
                return self.lex.skip_group(b'(');
            }
            Token::Label | Token::Mark(b'}') => return Err(self.lex.expected("a terminator to end the block")),
            _ => None,
        };
        self.body.operands.clear();
        self.body.targets.clear();
        self.instruction((position, name))
    }

    /// With its `=`.
    #[inline]
    fn result_name(&mut self) -> Result<Name<'a>> {
        if let Some(number) = self.lex.eat_usual(|text| text.number_after("%").filter(|_| text.text(" =").is_some())) {
            return Ok(Name::Number(number));
        }
        let name = self.lex.name();
        self.lex.expect(b'=').map(|()| name)
    }

    /// Appends an instruction with the operands just parsed.
    #[inline]
    pub(super) fn define(&mut self, binding: Binding<'a>, inst: Inst) -> Result<()> {
        let value = match binding {
            (_, None) if inst.ty == Type::VOID => self.body.function.create(inst, &self.body.operands),
            (position, _) if inst.ty == Type::VOID => {
                return Err(error_at(position, "this instruction has no result to name"));
            }
            _ => self.define_named(binding, inst)?,
        };
        if !self.body.function.blocks_of(value).is_empty() {
            self.body.label_users.push(value);
        }
        self.body.instructions.push(value);
        Ok(())
    }

    #[inline]
    fn define_named(&mut self, binding: Binding<'a>, inst: Inst) -> Result<Value> {
        let (position, name) = (binding.0, self.bound_name(binding)?);
        let Some(value) = self.body.values.get(&name) else {
            let value = self.body.function.create(inst, &self.body.operands);
            self.body.values.insert(name, value);
            return Ok(value);
        };
        if self.body.function.op(value) != STAND_IN {
            return Err(self.lex.error_about(position, "is defined twice"));
        }
        if self.body.function.ty(value) != inst.ty {
            let first_use = self.body.stand_ins.iter().find(|entry| entry.0 == value).map_or(position, |entry| entry.1);
            return Err(self.type_mismatch(inst.ty, self.body.function.ty(value), first_use));
        }
        self.body.function.redefine(value, inst, &self.body.operands);
        Ok(value)
    }

    /// Parses a value of this type and adds it to the operands.
    #[inline]
    pub(super) fn operand(&mut self, ty: Type) -> Result<()> {
        let value = self.value(ty)?;
        self.body.operands.push(value);
        Ok(())
    }

    pub(super) fn typed_operand(&mut self) -> Result<Type> {
        let body = &self.body;
        let known = self.lex.eat_usual(|text| {
            let (ty, value) = (text.primitive_type()?, body.values.get(&Name::Number(text.number_after(" %")?))?);
            (body.function.ty(value) == ty).then_some((ty, value))
        });
        if let Some((ty, value)) = known {
            self.body.operands.push(value);
            return Ok(ty);
        }
        let ty = self.ty()?;
        self.operand(ty)?;
        Ok(ty)
    }

    pub(super) fn constant_operand(&mut self, ty: Type, bits: u64) {
        self.body.operands.push(self.body.function.leaf(Op::Const(bits), ty));
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if self.lex.token == Token::Local {
            return self.local(ty);
        }
        let op = match self.constant(ty)? {
            ConstantKind::Bits(bits) => Op::Const(bits),
            ConstantKind::Undef => Op::Undef,
            ConstantKind::Poison => Op::Poison,
            ConstantKind::Global(id) => Op::Global(id),
            kind => Op::Constant(self.intern_constant(ty, kind)),
        };
        Ok(self.body.function.leaf(op, ty))
    }

    #[inline]
    fn local(&mut self, ty: Type) -> Result<Value> {
        let (position, name) = (self.lex.start, self.lex.name());
        if let Some(value) = self.body.values.get(&name) {
            self.check_type(self.body.function.ty(value), ty, position)?;
            return Ok(value);
        }
        let value = self.body.function.create(Inst::new(STAND_IN, ty), &[]);
        self.body.values.insert(name, value);
        self.body.stand_ins.push((value, position));
        Ok(value)
    }

    /// `label %name`
    pub(super) fn typed_label(&mut self) -> Result<Block> {
        self.lex.expect_word("label")?;
        self.label()
    }

    pub(super) fn label(&mut self) -> Result<Block> {
        let (position, name) = (self.lex.start, self.lex.expect_name(Token::Local, "the name of a block")?);
        Ok(Block::new(self.label_index(name, position)))
    }

    fn label_index(&mut self, name: Name<'a>, position: usize) -> usize {
        self.body.label_names.get(&name).unwrap_or_else(|| {
            self.body.label_names.insert(name, self.body.labels.len());
            self.body.labels.push((position, None));
            self.body.labels.len() - 1
        })
    }

    fn resolve_names(&mut self) -> Result<()> {
        let body = &mut self.body;
        if let Some((_, position)) = body.stand_ins.drain(..).find(|&(value, _)| body.function.op(value) == STAND_IN) {
            return Err(self.lex.error_about(position, "is not defined"));
        }
        for user in body.label_users.drain(..) {
            for label in body.function.blocks_of_mut(user) {
                let (position, block) = body.labels[label.index()];
                *label = block.ok_or_else(|| self.lex.error_about(position, "is not a defined block"))?;
            }
        }
        body.labels.clear();
        Ok(())
    }

    /// `uselistorder i32 %value, { 1, 0 }`
    fn skip_use_list_orders(&mut self) -> Result<()> {
        while self.lex.eat_word("uselistorder") {
            while !self.lex.eat(b',') {
                self.lex.skip()?;
            }
            self.lex.skip_group(b'{')?;
        }
        Ok(())
    }
}
