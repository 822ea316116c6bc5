//! `call` and `invoke`, with inline assembly and operand bundles.

use std::borrow::Cow;

use smallvec::SmallVec;
use warpwave_ir::{
    AsmId, Attributes, Call, CallConv, Flags, FunctionInfo, Global, GlobalId, GlobalKind, InlineAsm, Inst, Op, Origin,
    Result, TailKind, Type, Value, name,
};

use super::attribute::Place;
use super::body::Binding;
use super::lexer::Token;
use super::names::Name;
use super::{Parser, error_at};

enum Callee<'a> {
    Value(Value),
    /// It is declared by its first call, whose arguments give its type.
    UndeclaredIntrinsic(Cow<'a, [u8]>),
}

impl<'a> Parser<'a> {
    pub(super) fn call(&mut self, binding: Binding<'a>, tail: Option<TailKind>) -> Result<()> {
        let Some(inst) = self.call_site(tail)? else {
            return self.finish(Inst::new(Op::Undef, Type::VOID), binding.0).map(drop);
        };
        let inst = self.finish(inst, binding.0)?;
        self.define(binding, inst)
    }

    pub(super) fn invoke(&mut self, binding: Binding<'a>) -> Result<()> {
        let position = binding.0;
        let inst = self.call_site(None)?.ok_or_else(|| error_at(position, "a debug intrinsic cannot be invoked"))?;
        let mut target = |word| self.lex.expect_word(word).and_then(|()| self.typed_label());
        let mut terminator = Inst::new(Op::Invoked([target("to")?, target("unwind")?]), Type::VOID);
        let inst = self.finish(inst, position)?;
        self.define(binding, inst)?;
        self.body.operands.clear();
        terminator.site = inst.site;
        self.define((position, None), terminator)
    }

    /// `None` for a call that is dropped.
    fn call_site(&mut self, tail: Option<TailKind>) -> Result<Option<Inst>> {
        let (flags, conv) = (self.flags(Flags::FAST), self.calling_convention()?);
        self.attribute_set(Place::Result)?;
        let space = self.address_space()?.unwrap_or(self.module.types.data_layout().program_space);
        let written = self.any_type()?;
        let position = self.lex.start;
        // The arguments of a debug intrinsic may wrap local values, which the IR's metadata cannot.
        if self
            .lex
            .spelling()
            .strip_prefix('@')
            .is_some_and(|name| name.trim_start_matches('"').starts_with("llvm.dbg."))
        {
            self.lex.advance();
            self.lex.skip_group(b'(')?;
            self.attribute_set(Place::Function)?;
            self.take_attributes();
            return Ok(None);
        }
        let callee = self.callee(Type::pointer(space))?;
        let arguments = self.arguments()?;
        self.attribute_set(Place::Function)?;
        let attributes = self.take_attributes();
        self.skip_bundles(position)?;

        let (result, signature) = match self.module.types.signature(written) {
            Some((result, ..)) => (result, written),
            None => (written, self.call_signature(&callee, written, &arguments)?),
        };
        let callee = match callee {
            Callee::Value(value) => value,
            Callee::UndeclaredIntrinsic(name) => {
                let id = self.declare_intrinsic(name, signature, position);
                self.body.function.leaf(Op::Global(id), Type::PTR)
            }
        };
        self.body.operands.insert(0, callee);
        Ok(Some(Inst::new(Op::Call(Call { signature, attributes, conv, tail }), result).with_flags(flags)))
    }

    fn callee(&mut self, ty: Type) -> Result<Callee<'a>> {
        if self.lex.eat_word("asm") {
            let asm = self.inline_assembly()?;
            return Ok(Callee::Value(self.body.function.leaf(Op::Asm(asm), Type::PTR)));
        }
        if self.lex.token == Token::Global {
            let start = self.lex;
            let name = self.lex.name();
            match (self.globals.get(&name), name) {
                (Some(id), _) => {
                    self.check_type(Type::pointer(self.module[id].space), ty, start.start)?;
                    return Ok(Callee::Value(self.body.function.leaf(Op::Global(id), ty)));
                }
                (None, Name::Text(name)) if name.starts_with(b"llvm.") => return Ok(Callee::UndeclaredIntrinsic(name)),
                _ => return Err(self.lex.error_about(start.start, "is not defined")),
            }
        }
        self.value(ty).map(Callee::Value)
    }

    fn arguments(&mut self) -> Result<SmallVec<[Type; 16]>> {
        let mut types = SmallVec::new();
        self.list(*b"()", |parser| {
            if parser.lex.word() == "..." {
                return Err(parser.lex.error("forwarding variable arguments is not supported on GPUs"));
            }
            let ty = parser.ty()?;
            parser.attribute_set(Place::Param(types.len()))?;
            types.push(ty);
            if ty != Type::METADATA {
                return parser.operand(ty);
            }
            let node = parser.metadata_operand()?;
            parser.body.operands.push(parser.body.function.leaf(Op::Metadata(node), ty));
            Ok(())
        })?;
        Ok(types)
    }

    /// Takes the callee's own type where it fits, which saves building one.
    fn call_signature(&mut self, callee: &Callee, result: Type, arguments: &[Type]) -> Result<Type> {
        if let Callee::Value(callee) = *callee
            && let Op::Global(id) = self.body.function.op(callee)
            && self.module.types.signature(self.module[id].value_type) == Some((result, arguments, false))
        {
            return Ok(self.module[id].value_type);
        }
        self.signature(result, arguments.to_vec(), false)
    }

    fn declare_intrinsic(&mut self, name: Cow<'a, [u8]>, signature: Type, position: usize) -> GlobalId {
        *self.undeclared_intrinsics.entry((name, signature)).or_insert_with_key(|(name, _)| {
            let kind = GlobalKind::Function(FunctionInfo::new(CallConv::C, Attributes::NONE, false));
            let global = Global::new(name::from_bytes(name), kind, signature, 0);
            self.module.globals.push(Global { origin: Origin::new(position), ..global })
        })
    }

    fn inline_assembly(&mut self) -> Result<AsmId> {
        let start = self.lex.start;
        let (side_effects, align_stack) = (self.lex.eat_word("sideeffect"), self.lex.eat_word("alignstack"));
        self.lex.eat_word("inteldialect");
        self.lex.eat_word("unwind");
        let mut strings = self.lex;
        self.lex = self.lex.peek().peek();
        let spelling = &self.lex.bytes()[start..self.lex.end];
        self.lex.advance();
        if let Some(&known) = self.inline_asm.get(spelling) {
            return Ok(known);
        }
        let text = strings.string()?;
        strings.expect(b',')?;
        let id =
            self.module.inline_asm.push(InlineAsm { text, constraints: strings.string()?, side_effects, align_stack });
        self.inline_asm.insert(spelling, id);
        Ok(id)
    }

    /// The bundles of `llvm.assume` are hints, and convergent calls never move here, so neither kind is needed.
    fn skip_bundles(&mut self, callee: usize) -> Result<()> {
        if !self.lex.is(b'[') {
            return Ok(());
        }
        let is_assume = self.elsewhere(callee, |parser| Ok(parser.lex.spelling().contains("llvm.assume")))?;
        self.list(*b"[]", |parser| {
            let position = parser.lex.start;
            if *parser.lex.string_bytes()? != *b"convergencectrl" && !is_assume {
                return Err(parser.lex.error_about(position, "is an operand bundle that is not supported on GPUs"));
            }
            parser.lex.skip_group(b'(')
        })
    }
}
