//! Types. A typed pointer becomes an opaque one.

use std::ops::Range;

use rustc_hash::FxHashMap;
use warpwave_ir::{Compound, Result, Type, Types};

use super::lexer::{Token, decimal};
use super::names::{Name, Table};
use super::{Parser, error_at};

#[derive(Default)]
pub(super) struct State<'a> {
    pub names: Table<'a, usize>,
    named: Vec<NamedType<'a>>,
    /// Structs and arrays by their text, since bodies repeat them in full at each use.
    spelled: FxHashMap<&'a [u8], Type>,
    /// What the last typed pointer pointed at.
    pub pointee: Option<Type>,
}

struct NamedType<'a> {
    name: Name<'a>,
    definition: Range<usize>,
    started: bool,
    ty: Option<Type>,
}

impl<'a> State<'a> {
    pub fn declare(&mut self, name: Name<'a>, definition: Range<usize>) {
        self.names.insert(name.clone(), self.named.len());
        self.named.push(NamedType { name, definition, started: false, ty: None });
    }
}

impl Parser<'_> {
    pub(super) fn define_types(&mut self) -> Result<()> {
        (0..self.types.named.len()).try_for_each(|index| self.named_type(index).map(drop))
    }

    /// Any type, `void` and function types included.
    #[inline]
    pub(super) fn any_type(&mut self) -> Result<Type> {
        let base = self.base_type()?;
        self.types.pointee = None;
        if self.lex.is(b'*') || self.lex.is(b'(') || self.lex.word() == "addrspace" {
            return self.type_suffixes(base);
        }
        Ok(base)
    }

    /// A type that a value can have.
    pub(super) fn ty(&mut self) -> Result<Type> {
        let position = self.lex.start;
        let ty = self.any_type()?;
        if ty.is_primitive() { Ok(ty) } else { self.check_value_type(ty, position) }
    }

    fn check_value_type(&self, ty: Type, position: usize) -> Result<Type> {
        if ty == Type::VOID || ty == Type::LABEL || self.module.types.signature(ty).is_some() {
            return Err(error_at(position, format!("a value cannot have type `{}`", self.module.types.display(ty))));
        }
        Ok(ty)
    }

    #[inline]
    fn base_type(&mut self) -> Result<Type> {
        if let Some(ty) = self.lex.eat_usual(|text| text.primitive_type()) {
            return Ok(ty);
        }
        match self.lex.token {
            Token::Word => self.keyword_type(),
            Token::Local => {
                let (position, name) = (self.lex.start, self.lex.name());
                let index = self.types.names.get(&name);
                self.named_type(index.ok_or_else(|| self.lex.error_about(position, "is not a defined type"))?)
            }
            Token::Mark(b'<') if !self.lex.peek().is(b'{') => self.nested(Self::vector_type),
            Token::Mark(b'<' | b'{' | b'[') => self.literal_aggregate_type(),
            _ => Err(self.lex.expected("a type")),
        }
    }

    #[inline]
    fn keyword_type(&mut self) -> Result<Type> {
        let ty = match self.lex.spelling() {
            "ptr" => {
                self.lex.advance();
                return Ok(Type::pointer(self.address_space()?.unwrap_or(0)));
            }
            "i32" => Type::I32,
            "i64" => Type::I64,
            "float" => Type::F32,
            "half" => Type::F16,
            "void" => Type::VOID,
            "double" => Type::F64,
            "bfloat" => Type::BF16,
            "fp128" => Type::F128,
            "label" => Type::LABEL,
            "metadata" => Type::METADATA,
            "token" => Type::TOKEN,
            "x86_fp80" | "x86_mmx" | "x86_amx" | "ppc_fp128" | "target" => return Err(self.lex.unsupported()),
            // The byte types of LLVM 23 are integers that may also carry a pointer's provenance.
            word => match word.strip_prefix(['i', 'b']).and_then(|digits| decimal(digits.as_bytes())) {
                Some(bits) if (1..=Type::MAX_INT_BITS.into()).contains(&bits) => {
                    self.seen.byte_types |= word.starts_with('b');
                    Type::int(bits as u32)
                }
                Some(_) => return Err(self.lex.error(format!("an integer has 1 to {} bits", Type::MAX_INT_BITS))),
                None => return Err(self.lex.expected("a type")),
            },
        };
        self.lex.advance();
        Ok(ty)
    }

    fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            if self.lex.is(b'(') {
                ty = self.nested(|parser| parser.function_type(ty))?;
                self.types.pointee = None;
            } else if let Some(pointer) = self.pointer_suffix()? {
                self.types.pointee = Some(std::mem::replace(&mut ty, pointer));
            } else {
                return Ok(ty);
            }
        }
    }

    fn pointer_suffix(&mut self) -> Result<Option<Type>> {
        let Some(space) = self.address_space()? else { return Ok(self.lex.eat(b'*').then_some(Type::PTR)) };
        self.lex.expect(b'*')?;
        Ok(Some(Type::pointer(space)))
    }

    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.lex.eat_word("addrspace") {
            return Ok(None);
        }
        self.lex.expect(b'(')?;
        let layout = self.module.types.data_layout();
        let named = match self.lex.spelling() {
            "\"A\"" => Some(layout.stack_space),
            "\"G\"" => Some(layout.global_space),
            "\"P\"" => Some(layout.program_space),
            _ => None,
        };
        let position = self.lex.start;
        let space = named.map_or_else(|| self.lex.unsigned(), Ok)?;
        if named.is_some() {
            self.lex.advance();
        } else if space > Type::MAX_ADDRESS_SPACE {
            return Err(error_at(position, format!("address spaces go up to {}", Type::MAX_ADDRESS_SPACE)));
        }
        self.lex.expect(b')')?;
        Ok(Some(space))
    }

    fn vector_type(&mut self) -> Result<Type> {
        self.lex.advance();
        if self.lex.word() == "vscale" {
            return Err(self.lex.error("scalable vectors are not supported on GPUs"));
        }
        let (position, lanes) = (self.lex.start, self.lex.unsigned()?);
        if !(1..=Type::MAX_LANES).contains(&lanes) {
            return Err(error_at(position, format!("a vector has 1 to {} lanes", Type::MAX_LANES)));
        }
        self.lex.expect_word("x")?;
        let (position, element) = (self.lex.start, self.member_type()?);
        if !element.is_scalar() {
            return Err(error_at(position, "the lanes of a vector must be integers, floats or pointers"));
        }
        self.lex.expect(b'>')?;
        Ok(element.vector(lanes))
    }

    fn literal_aggregate_type(&mut self) -> Result<Type> {
        let start = self.lex;
        let spelling = self.lex.skip()?;
        if let Some(&known) = self.types.spelled.get(spelling) {
            return Ok(known);
        }
        self.lex = start;
        let ty =
            self.nested(|parser| if parser.lex.is(b'[') { parser.array_type() } else { parser.struct_type(None) })?;
        self.types.spelled.insert(spelling, ty);
        Ok(ty)
    }

    fn array_type(&mut self) -> Result<Type> {
        self.lex.advance();
        let len = self.lex.unsigned()?;
        self.lex.expect_word("x")?;
        let element = self.field_type()?;
        self.lex.expect(b']')?;
        self.intern_type(Compound::Array { element, len })
    }

    fn struct_type(&mut self, name: Option<String>) -> Result<Type> {
        let (packed, mut fields) = (self.lex.eat(b'<'), Vec::new());
        self.list(*b"{}", |parser| parser.field_type().map(|field| fields.push(field)))?;
        if packed {
            self.lex.expect(b'>')?;
        }
        self.intern_type(Compound::Struct { name, fields, packed })
    }

    fn field_type(&mut self) -> Result<Type> {
        let (position, ty) = (self.lex.start, self.member_type()?);
        self.check_value_type(ty, position)
    }

    /// Does not look into what a typed pointer points at, since named structs refer to each other through them.
    fn member_type(&mut self) -> Result<Type> {
        if self.lex.word() == "ptr" && self.lex.peek().word() == "addrspace" {
            return self.any_type();
        }
        let (start, mut pointer) = (self.lex, None);
        self.lex.skip()?;
        loop {
            if self.lex.is(b'(') {
                self.lex.skip()?;
                pointer = None;
            } else if let Some(outer) = self.pointer_suffix()? {
                pointer = Some(outer);
            } else if let Some(pointer) = pointer {
                return Ok(pointer);
            } else {
                self.lex = start;
                return self.any_type();
            }
        }
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        let (mut params, mut variadic) = (Vec::new(), false);
        self.list(*b"()", |parser| {
            variadic = parser.ellipsis()?;
            if variadic { Ok(()) } else { parser.ty().map(|param| params.push(param)) }
        })?;
        self.signature(result, params, variadic)
    }

    /// Passes the `...` that may end a list of parameters.
    pub(super) fn ellipsis(&mut self) -> Result<bool> {
        let found = self.lex.eat_word("...");
        if found && !self.lex.is(b')') { Err(self.lex.expected("`)`")) } else { Ok(found) }
    }

    pub(super) fn signature(&mut self, result: Type, params: Vec<Type>, variadic: bool) -> Result<Type> {
        if result != Type::VOID {
            self.check_value_type(result, self.lex.start)?;
        }
        self.intern_type(Compound::Function { result, params, variadic })
    }

    pub(super) fn intern_type(&mut self, compound: Compound) -> Result<Type> {
        let ty = self.module.types.intern(compound);
        if self.module.types.depth(ty) > Types::MAX_DEPTH {
            return Err(self.lex.error(format!("types may nest only {} deep", Types::MAX_DEPTH)));
        }
        Ok(ty)
    }

    #[inline]
    fn named_type(&mut self, index: usize) -> Result<Type> {
        self.types.named[index].ty.map_or_else(|| self.define_type(index), Ok)
    }

    fn define_type(&mut self, index: usize) -> Result<Type> {
        let Range { start, end } = self.types.named[index].definition;
        if std::mem::replace(&mut self.types.named[index].started, true) {
            return Err(error_at(start, "this type contains itself"));
        }
        let name = self.struct_name(index);
        let ty = self.elsewhere(start, |parser| {
            let ty = parser.nested(|parser| parser.type_definition(name))?;
            if parser.lex.start == end { Ok(ty) } else { Err(parser.not_an_entry()) }
        })?;
        self.types.named[index].ty = Some(ty);
        Ok(ty)
    }

    fn type_definition(&mut self, name: String) -> Result<Type> {
        if self.lex.eat_word("opaque") {
            self.intern_type(Compound::Opaque { name })
        } else if self.lex.is(b'{') || self.lex.is(b'<') && self.lex.peek().is(b'{') {
            self.struct_type(Some(name))
        } else {
            self.member_type()
        }
    }

    /// A numbered struct gets a name that no other has.
    fn struct_name(&self, index: usize) -> String {
        let Name::Number(number) = self.types.named[index].name else { return self.types.named[index].name.text() };
        let mut name = format!("anon.{number}");
        while self.types.names.get(&Name::Text(name.as_bytes().into())).is_some() {
            name.push('_');
        }
        name
    }
}
