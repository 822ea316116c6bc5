//! Instructions, other than calls. Each parser leaves its operands in the body's list.

use smallvec::SmallVec;
use warpwave_ir::{
    Access, Align, Compound, Flags, FloatPredicate, Inst, IntPredicate, Op, Ordering, Origin, Result, RmwOp, SyncScope,
    TailKind, Type,
};

use super::body::Binding;
use super::lexer::Token;
use super::names::Name;
use super::{Parser, error_at};
use crate::upgrade::ELEMENTWISE;

fn flag(word: &str) -> Option<Flags> {
    Some(match word {
        "nuw" => Flags::NUW,
        "nsw" | "nusw" => Flags::NSW,
        "inbounds" => Flags::INBOUNDS | Flags::NSW,
        "exact" => Flags::EXACT,
        "disjoint" => Flags::DISJOINT,
        "nneg" => Flags::NNEG,
        "samesign" => Flags::SAME_SIGN,
        "fast" => Flags::FAST,
        "reassoc" => Flags::REASSOC,
        "nnan" => Flags::NO_NANS,
        "ninf" => Flags::NO_INFS,
        "nsz" => Flags::NO_SIGNED_ZEROS,
        "arcp" => Flags::RECIPROCAL,
        "contract" => Flags::CONTRACT,
        "afn" => Flags::APPROXIMATE,
        "volatile" => Flags::VOLATILE,
        "weak" => Flags::WEAK,
        _ => return None,
    })
}

fn allowed_flags(op: Op) -> Flags {
    match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => Flags::NUW | Flags::NSW,
        Op::Gep(_) => Flags::NUW | Flags::NSW | Flags::INBOUNDS,
        Op::UDiv | Op::SDiv | Op::LShr | Op::AShr => Flags::EXACT,
        Op::Or => Flags::DISJOINT,
        Op::ZExt => Flags::NNEG,
        Op::UiToFp => Flags::NNEG | Flags::FAST,
        Op::FNeg | Op::FpTrunc | Op::FpExt | Op::SiToFp | Op::Select => Flags::FAST,
        _ if op.is_float_binary() => Flags::FAST,
        _ => Flags::empty(),
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn instruction(&mut self, binding: Binding<'a>) -> Result<()> {
        let (position, word) = (self.lex.start, self.lex.word());
        if word.is_empty() {
            return Err(self.lex.expected("an instruction"));
        }
        self.lex.advance();
        let inst = match word {
            "load" => self.load()?,
            "store" => self.store()?,
            "call" => return self.call(binding, None),
            "br" => self.branch()?,
            "phi" => self.phi()?,
            "ret" => self.ret()?,
            _ if let Some((op, flags)) = self.operation(word)? => self.operands(op, position)?.with_flags(flags),
            _ if let Some(tail) = TailKind::from_keyword(word) => {
                self.lex.expect_word("call")?;
                return self.call(binding, Some(tail));
            }
            "invoke" => return self.invoke(binding),
            "alloca" => self.alloca()?,
            "switch" => self.switch()?,
            "atomicrmw" => self.atomic_rmw()?,
            "cmpxchg" => self.compare_exchange()?,
            "fence" => {
                self.scope_and_ordering().map(|(scope, order)| Inst::new(Op::Fence(order, scope), Type::VOID))?
            }
            "landingpad" => self.landing_pad()?,
            "resume" => self.typed_operand().map(|_| Inst::new(Op::Resume, Type::VOID))?,
            "unreachable" => Inst::new(Op::Unreachable, Type::VOID),
            "indirectbr" | "callbr" | "catchswitch" | "catchpad" | "catchret" | "cleanuppad" | "cleanupret" => {
                return Err(self.lex.error_about(position, "is not supported on GPUs"));
            }
            _ => return Err(self.lex.error_about(position, "is not an instruction")),
        };
        let inst = self.finish(inst, binding.0)?;
        self.define(binding, inst)
    }

    /// Adds the origin and the attachments.
    #[inline]
    pub(super) fn finish(&mut self, mut inst: Inst, position: usize) -> Result<Inst> {
        inst.site.origin = Origin::new(position);
        let names = &self.metadata.names;
        if let Some(node) = self.lex.eat_usual(|text| names.get(&Name::Number(text.number_after(", !dbg !")?))) {
            inst.site.loc = self.location(node)?;
        }
        if self.lex.is(b',') {
            self.instruction_attachments(&mut inst)?;
        }
        Ok(inst)
    }

    #[inline]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        while let Some(flag) = self.lex.eat_keyword(|word| flag(word).filter(|&flag| allowed.contains(flag))) {
            flags |= flag;
        }
        flags
    }

    /// Parses the flags and the predicate that follow `word`, if it names something that constants can do too.
    #[inline]
    pub(super) fn operation(&mut self, word: &str) -> Result<Option<(Op, Flags)>> {
        let op = match word {
            "getelementptr" => Op::Gep(Type::VOID),
            "icmp" => {
                let flags = self.flags(Flags::SAME_SIGN);
                return Ok(Some((
                    Op::ICmp(self.lex.expect_keyword("a predicate", IntPredicate::from_keyword)?),
                    flags,
                )));
            }
            "fcmp" => {
                let flags = self.flags(Flags::FAST);
                return Ok(Some((
                    Op::FCmp(self.lex.expect_keyword("a predicate", FloatPredicate::from_keyword)?),
                    flags,
                )));
            }
            "ptrtoaddr" => Op::PtrToInt,
            _ => match Op::from_keyword(word) {
                Some(op) if !op.is_terminator() => op,
                _ => return Ok(None),
            },
        };
        Ok(Some((op, self.flags(allowed_flags(op)))))
    }

    /// Passes a comma, unless it is the one before the attachments.
    #[inline]
    fn more(&mut self) -> bool {
        if !self.lex.is(b',') || self.lex.bytes()[self.lex.end..].starts_with(b" !dbg") {
            return false;
        }
        let next = self.lex.peek();
        if next.token != Token::Metadata {
            self.lex = next;
        }
        next.token != Token::Metadata
    }

    #[inline]
    fn operands(&mut self, mut op: Op, position: usize) -> Result<Inst> {
        if let Op::Gep(source) = &mut op {
            *source = self.ty()?;
            self.lex.expect(b',')?;
        }
        let first = self.typed_operand()?;
        let is_comparison = matches!(op, Op::ICmp(_) | Op::FCmp(_));
        let ty = if op.is_int_binary() || op.is_float_binary() || is_comparison {
            self.lex.expect(b',')?;
            self.operand(first)?;
            if is_comparison { first.with_element(Type::I1) } else { first }
        } else if op.is_cast() {
            self.lex.expect_word("to")?;
            self.ty()?
        } else if op == Op::VaArg {
            self.lex.expect(b',')?;
            self.ty()?
        } else {
            self.further_operands(op, first, position)?
        };
        Ok(Inst::new(op, ty))
    }

    fn further_operands(&mut self, op: Op, first: Type, position: usize) -> Result<Type> {
        let mut types = SmallVec::<[Type; 8]>::from_elem(first, 1);
        let mut indices = SmallVec::<[u32; 4]>::new();
        while self.more() {
            if op == Op::ExtractValue || op == Op::InsertValue && types.len() == 2 {
                indices.push(self.lex.unsigned()?);
            } else {
                types.push(self.typed_operand()?);
            }
        }
        indices.iter().for_each(|&index| self.constant_operand(Type::I32, index.into()));
        self.result_type(op, &types, &indices, position)
    }

    /// The type of an operation other than a cast, from the types of its operands and its literal indices.
    pub(super) fn result_type(&self, op: Op, operands: &[Type], indices: &[u32], position: usize) -> Result<Type> {
        let member = |aggregate| {
            indices.first()?;
            indices.iter().try_fold(aggregate, |ty, &index| Some(self.module.types.member(ty, index.into())?.0))
        };
        let ty = match (op, operands) {
            (Op::Gep(_), &[base, ..]) if base.element().is_pointer() => {
                Some(operands.iter().find(|ty| ty.is_vector()).map_or(base, |shape| shape.with_element(base)))
            }
            (Op::FNeg | Op::Freeze, &[ty]) | (Op::Select, &[_, ty, _]) | (Op::InsertElement, &[ty, _, _]) => Some(ty),
            (Op::ExtractElement, &[vector, _]) => Some(vector.element()),
            (Op::ShuffleVector, &[left, _, mask]) if left.is_vector() => Some(mask.with_element(left.element())),
            (Op::ExtractValue, &[aggregate]) => member(aggregate),
            (Op::InsertValue, &[aggregate, _]) => member(aggregate).map(|_| aggregate),
            (Op::ICmp(_) | Op::FCmp(_), &[left, _]) => Some(left.with_element(Type::I1)),
            (_, &[left, _]) if op.is_int_binary() || op.is_float_binary() => Some(left),
            _ => None,
        };
        ty.ok_or_else(|| self.lex.error_about(position, "cannot take these operands"))
    }

    fn phi(&mut self) -> Result<Inst> {
        let (flags, ty) = (self.flags(Flags::FAST), self.ty()?);
        let mut more = self.lex.is(b'[');
        while more {
            self.lex.expect(b'[')?;
            self.operand(ty)?;
            self.lex.expect(b',')?;
            let predecessor = self.label()?;
            self.body.targets.push(predecessor);
            self.lex.expect(b']')?;
            more = self.more();
        }
        Ok(Inst::new(Op::Phi(self.body.function.add_block_list(&self.body.targets)), ty).with_flags(flags))
    }

    fn ret(&mut self) -> Result<Inst> {
        let ty = self.any_type()?;
        if ty != Type::VOID {
            self.operand(ty)?;
        }
        Ok(Inst::new(Op::Return, Type::VOID))
    }

    fn branch(&mut self) -> Result<Inst> {
        if self.lex.word() == "label" {
            return Ok(Inst::new(Op::Jump(self.typed_label()?), Type::VOID));
        }
        self.typed_operand()?;
        let mut target = || self.lex.expect(b',').and_then(|()| self.typed_label());
        Ok(Inst::new(Op::Branch([target()?, target()?]), Type::VOID))
    }

    fn switch(&mut self) -> Result<Inst> {
        self.value_and_target()?;
        self.lex.expect(b'[')?;
        while !self.lex.eat(b']') {
            self.value_and_target()?;
        }
        Ok(Inst::new(Op::Switch(self.body.function.add_block_list(&self.body.targets)), Type::VOID))
    }

    fn value_and_target(&mut self) -> Result<()> {
        self.typed_operand()?;
        self.lex.expect(b',')?;
        self.typed_label().map(|target| self.body.targets.push(target))
    }

    fn landing_pad(&mut self) -> Result<Inst> {
        let (ty, cleanup) = (self.ty()?, self.lex.eat_word("cleanup"));
        while self.lex.eat_word("catch") || self.lex.eat_word("filter") {
            self.typed_operand()?;
        }
        Ok(Inst::new(Op::LandingPad { cleanup }, ty))
    }

    fn alloca(&mut self) -> Result<Inst> {
        if self.lex.word() == "inalloca" {
            return Err(self.lex.unsupported());
        }
        self.lex.eat_word("swifterror");
        let (ty, mut align, mut space) = (self.ty()?, None, 0);
        while self.more() {
            match self.lex.word() {
                "align" => align = self.alignment()?,
                "addrspace" => space = self.address_space()?.unwrap_or(0),
                _ if self.body.operands.is_empty() => drop(self.typed_operand()?),
                _ => return Err(self.lex.expected("`align` or `addrspace`")),
            }
        }
        if self.body.operands.is_empty() {
            self.constant_operand(Type::I32, 1);
        }
        Ok(Inst::new(Op::Alloca(ty, align.unwrap_or_else(|| self.preferred_alignment(ty))), Type::pointer(space)))
    }

    /// LLVM prefers eight bytes or more for a struct, and for `i64` even in a layout that needs only four.
    fn preferred_alignment(&self, ty: Type) -> Align {
        match self.module.types.compound(ty) {
            Some(Compound::Array { element, .. }) => self.preferred_alignment(*element),
            None if ty != Type::I64 => self.module.types.align(ty),
            _ => self.module.types.align(ty).max(Align::natural(8)),
        }
    }

    #[inline]
    fn access_flags(&mut self, atomic: bool) -> Flags {
        let flags = self.flags(Flags::VOLATILE);
        if atomic && self.lex.eat_word("elementwise") {
            self.seen.elementwise = true;
            return flags | ELEMENTWISE;
        }
        flags
    }

    fn load(&mut self) -> Result<Inst> {
        let atomic = self.lex.eat_word("atomic");
        let (flags, ty) = (self.access_flags(atomic), self.ty()?);
        self.lex.expect(b',')?;
        self.typed_operand()?;
        Ok(Inst::new(Op::Load(self.access(ty, atomic)?), ty).with_flags(flags))
    }

    fn store(&mut self) -> Result<Inst> {
        let atomic = self.lex.eat_word("atomic");
        let (flags, ty) = (self.access_flags(atomic), self.typed_operand()?);
        self.lex.expect(b',')?;
        self.typed_operand()?;
        self.body.operands.swap(0, 1);
        Ok(Inst::new(Op::Store(self.access(ty, atomic)?), Type::VOID).with_flags(flags))
    }

    fn atomic_rmw(&mut self) -> Result<Inst> {
        let flags = self.access_flags(true);
        if matches!(self.lex.word(), "fmaximumnum" | "fminimumnum") {
            return Err(self.lex.unsupported());
        }
        let operation = self.lex.expect_keyword("an atomic operation", RmwOp::from_keyword)?;
        self.typed_operand()?;
        self.lex.expect(b',')?;
        let ty = self.typed_operand()?;
        Ok(Inst::new(Op::AtomicRmw(operation, self.access(ty, true)?), ty).with_flags(flags))
    }

    fn compare_exchange(&mut self) -> Result<Inst> {
        let flags = self.flags(Flags::WEAK | Flags::VOLATILE);
        self.typed_operand()?;
        self.lex.expect(b',')?;
        let ty = self.typed_operand()?;
        self.lex.expect(b',')?;
        self.typed_operand()?;
        let (scope, ordering) = self.scope_and_ordering()?;
        let failure = self.ordering()?;
        let access = Access { scope, ordering, ..Access::plain(self.access_alignment(ty, true)?) };
        let result = self.intern_type(Compound::Struct { name: None, fields: vec![ty, Type::I1], packed: false })?;
        Ok(Inst::new(Op::CmpXchg(access, failure), result).with_flags(flags))
    }

    #[inline]
    fn access(&mut self, ty: Type, atomic: bool) -> Result<Access> {
        let (scope, ordering) =
            if atomic { self.scope_and_ordering()? } else { (SyncScope::SYSTEM, Ordering::NotAtomic) };
        Ok(Access { scope, ordering, ..Access::plain(self.access_alignment(ty, atomic)?) })
    }

    #[inline]
    fn access_alignment(&mut self, ty: Type, atomic: bool) -> Result<Align> {
        if self.more() {
            return self.alignment()?.ok_or_else(|| self.lex.expected("`align`"));
        }
        Ok(if atomic { Align::natural(self.module.types.store_size(ty)) } else { self.module.types.align(ty) })
    }

    fn scope_and_ordering(&mut self) -> Result<(SyncScope, Ordering)> {
        let mut scope = SyncScope::SYSTEM;
        if self.lex.eat_word("syncscope") {
            self.lex.expect(b'(')?;
            let (position, name) = (self.lex.start, self.lex.string()?);
            scope = self.module.intern_sync_scope(&name).ok_or_else(|| error_at(position, "too many sync scopes"))?;
            self.lex.expect(b')')?;
        }
        Ok((scope, self.ordering()?))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.lex.expect_keyword("an atomic ordering", Ordering::from_keyword)
    }
}
