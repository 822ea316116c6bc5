//! Constants and constant expressions. As in LLVM, each aggregate takes the most compact form that holds it.

use warpwave_ir::{Compound, ConstId, Constant, ConstantKind, Flags, Op, Result, Type};

use super::lexer::Token;
use super::{Parser, error_at, number};
use crate::normal;

/// Larger tables are not worth comparing with each other.
const LARGEST_SHARED_DATA: usize = 1024;

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Result<ConstId> {
        let ty = self.ty()?;
        self.constant_id(ty)
    }

    pub(super) fn constant_id(&mut self, ty: Type) -> Result<ConstId> {
        let kind = self.constant(ty)?;
        Ok(self.intern_constant(ty, kind))
    }

    pub(super) fn intern_constant(&mut self, ty: Type, kind: ConstantKind) -> ConstId {
        if matches!(&kind, ConstantKind::Data(bytes) if bytes.len() > LARGEST_SHARED_DATA) {
            return self.module.add_constant(ty, kind);
        }
        let constants = &mut self.module.constants;
        *self.constants.entry(Constant { ty, kind }).or_insert_with_key(|constant| constants.push(constant.clone()))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<ConstantKind> {
        let position = self.lex.start;
        let kind = match (self.lex.token, self.lex.word()) {
            (Token::Number, _) => return self.number(ty),
            (Token::Global, _) => return self.global_address(ty),
            (Token::Mark(b'{' | b'[' | b'<'), _) => return self.nested(|parser| parser.aggregate(ty)),
            _ if ty == Type::METADATA => None,
            (_, "undef") => Some(ConstantKind::Undef),
            (_, "poison") => Some(ConstantKind::Poison),
            (_, "zeroinitializer") => Some(ConstantKind::Bits(0)),
            (_, "null") => ty.is_pointer().then_some(ConstantKind::Bits(0)),
            (_, "none") => (ty == Type::TOKEN).then_some(ConstantKind::Bits(0)),
            (_, word @ ("true" | "false")) => (ty == Type::I1).then_some(ConstantKind::Bits((word == "true").into())),
            (_, "c") => return self.character_array(ty),
            (_, "splat") => return self.nested(|parser| parser.splat(ty)),
            (_, "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth") => return Err(self.lex.unsupported()),
            (_, word) if word.get(1..3) == Some("0x") => return self.number(ty),
            _ => {
                let expression = self.expression()?;
                self.check_type(expression.ty, ty, position)?;
                return Ok(expression.kind);
            }
        };
        let kind = kind.ok_or_else(|| self.not_of_type(ty))?;
        self.lex.advance();
        Ok(kind)
    }

    #[cold]
    fn not_of_type(&self, ty: Type) -> warpwave_ir::Error {
        self.lex.expected(&format!("a value of type `{}`", self.module.types.display(ty)))
    }

    #[inline]
    pub(super) fn number(&mut self, ty: Type) -> Result<ConstantKind> {
        if ty.is_float() {
            return self.float(ty);
        }
        let integer = if ty.is_int() { number::integer(self.lex.spelling(), ty.width()) } else { None };
        let integer = integer.ok_or_else(|| self.not_of_type(ty))?;
        self.lex.advance();
        Ok(integer)
    }

    fn global_address(&mut self, ty: Type) -> Result<ConstantKind> {
        let (position, name) = (self.lex.start, self.lex.name());
        let id = self.globals.get(&name).ok_or_else(|| self.lex.error_about(position, "is not defined"))?;
        if self.module[id].value_type == Type::VOID && ty.is_pointer() {
            self.early_uses.push((id, ty, position));
        } else {
            self.check_type(Type::pointer(self.module[id].space), ty, position)?;
        }
        Ok(ConstantKind::Global(id))
    }

    fn character_array(&mut self, ty: Type) -> Result<ConstantKind> {
        self.lex.advance();
        let (position, bytes) = (self.lex.start, self.lex.string_bytes()?);
        let actual = self.intern_type(Compound::Array { element: Type::I8, len: bytes.len() as u64 })?;
        self.check_type(actual, ty, position)?;
        Ok(if bytes.iter().all(|&byte| byte == 0) { ConstantKind::Bits(0) } else { ConstantKind::Data(bytes.into()) })
    }

    fn splat(&mut self, ty: Type) -> Result<ConstantKind> {
        if !ty.is_vector() {
            return Err(self.not_of_type(ty));
        }
        self.lex.advance();
        self.lex.expect(b'(')?;
        let lane = self.member(ty.element())?;
        self.lex.expect(b')')?;
        if matches!(lane, ConstantKind::Bits(_) | ConstantKind::Undef | ConstantKind::Poison) {
            return Ok(lane);
        }
        Ok(ConstantKind::Aggregate(vec![self.intern_constant(ty.element(), lane); ty.lanes() as usize].into()))
    }

    fn member(&mut self, expected: Type) -> Result<ConstantKind> {
        let (position, ty) = (self.lex.start, self.ty()?);
        if ty != expected {
            let expected = self.module.types.display(expected);
            return Err(error_at(position, format!("this member must have type `{expected}`")));
        }
        self.constant(ty)
    }

    fn member_type_at(&self, aggregate: Type, index: usize) -> Option<Type> {
        if aggregate.is_vector() {
            return (index < aggregate.lanes() as usize).then_some(aggregate.element());
        }
        Some(self.module.types.member(aggregate, index as u64)?.0)
    }

    /// A long array of plain numbers, straight into bytes. A list of its members would take many times the memory.
    fn table(&mut self, ty: Type) -> Option<ConstantKind> {
        let &Compound::Array { element, len } = self.module.types.compound(ty)? else { return None };
        let (size, _) = normal::data_shape(&self.module.types, ty).filter(|_| len > LARGEST_SHARED_DATA as u64)?;
        let (start, mut bytes) = (self.lex, Vec::new());
        let is_plain = (0..len).all(|index| {
            let follows = self.lex.eat(if index == 0 { b'[' } else { b',' });
            let number = follows
                && self.lex.eat_usual(|text| text.primitive_type()) == Some(element)
                && self.lex.token == Token::Number;
            let Some(Ok(ConstantKind::Bits(bits))) = number.then(|| self.number(element)) else { return false };
            bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
            true
        });
        if !is_plain || !self.lex.eat(b']') {
            self.lex = start;
            return None;
        }
        Some(if bytes.iter().all(|&byte| byte == 0) { ConstantKind::Bits(0) } else { ConstantKind::Data(bytes.into()) })
    }

    fn aggregate(&mut self, ty: Type) -> Result<ConstantKind> {
        let (brackets, packed) = match self.module.types.compound(ty) {
            Some(Compound::Array { .. }) => (*b"[]", false),
            Some(Compound::Struct { packed, .. }) => (*b"{}", *packed),
            _ if ty.is_vector() => (*b"<>", false),
            _ => return Err(self.not_of_type(ty)),
        };
        if let Some(table) = self.table(ty) {
            return Ok(table);
        }
        let (position, mut members) = (self.lex.start, Vec::new());
        let wrong_count = |parser: &Self, position, amount: &str| {
            error_at(position, format!("too {amount} members for `{}`", parser.module.types.display(ty)))
        };
        if packed {
            self.lex.expect(b'<')?;
        }
        self.list(brackets, |parser| {
            let member = parser.member_type_at(ty, members.len());
            let member = member.ok_or_else(|| wrong_count(parser, parser.lex.start, "many"))?;
            parser.member(member).map(|kind| members.push(Constant { ty: member, kind }))
        })?;
        if packed {
            self.lex.expect(b'>')?;
        }
        if self.member_type_at(ty, members.len()).is_some() {
            return Err(wrong_count(self, position, "few"));
        }
        Ok(normal::compact(&self.module.types, ty, members.iter()).unwrap_or_else(|| {
            let members = members.into_iter().map(|member| self.intern_constant(member.ty, member.kind));
            ConstantKind::Aggregate(members.collect())
        }))
    }

    pub(super) fn expression(&mut self) -> Result<Constant> {
        self.nested(|parser| {
            let position = parser.lex.start;
            let head = parser.lex;
            let word = parser.lex.word();
            parser.lex.advance();
            let operation = parser.operation(word)?.filter(|(op, _)| !matches!(op, Op::VaArg | Op::Freeze));
            let (op, flags) = operation.ok_or_else(|| head.expected("a value"))?;
            parser.skip_inrange()?;
            parser.lex.expect(b'(')?;
            let expression = parser.expression_operands(op, flags, position)?;
            parser.lex.expect(b')')?;
            Ok(expression)
        })
    }

    fn skip_inrange(&mut self) -> Result<()> {
        if self.lex.eat_word("inrange") && self.lex.is(b'(') { self.lex.skip_group(b'(') } else { Ok(()) }
    }

    fn expression_operands(&mut self, mut op: Op, flags: Flags, position: usize) -> Result<Constant> {
        if let Op::Gep(source) = &mut op {
            *source = self.ty()?;
            self.lex.expect(b',')?;
        }
        let mut operands = vec![self.typed_constant()?];
        let mut indices = Vec::new();
        while self.lex.eat(b',') {
            self.skip_inrange()?;
            if self.lex.token == Token::Number && matches!(op, Op::ExtractValue | Op::InsertValue) {
                indices.push(self.lex.unsigned()?);
            } else {
                operands.push(self.typed_constant()?);
            }
        }
        let types: Vec<Type> = operands.iter().map(|&operand| self.module[operand].ty).collect();
        let ty = if op.is_cast() && operands.len() == 1 {
            self.lex.expect_word("to")?;
            self.ty()?
        } else {
            self.result_type(op, &types, &indices, position)?
        };
        if normal::is_first_operand(&self.module, op, ty, &operands) {
            return Ok(self.module[operands[0]].clone());
        }
        operands.extend(indices.iter().map(|&index| self.intern_constant(Type::I32, ConstantKind::Bits(index.into()))));
        Ok(Constant { ty, kind: ConstantKind::Expr { op, flags, operands: operands.into() } })
    }
}
