//! The type table.
//!
//! A struct may be used before its record, so all records are gathered before any is resolved. A type that we do not
//! support is an error only where it is used, since Zig lists every type that LLVM has.

use rustc_hash::FxHashSet;
use warpwave_ir::{Compound, Error, Result, Type, Types, bail};

use super::Reader;
use super::producer::Producer;
use super::record::{Fields, Record, damaged, lookup, text};
use super::stream::Block;

const ENTRY_COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const LABEL: u64 = 5;
const OPAQUE: u64 = 6;
const INTEGER: u64 = 7;
const TYPED_POINTER: u64 = 8;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const X86_FP80: u64 = 13;
const FP128: u64 = 14;
const PPC_FP128: u64 = 15;
const METADATA: u64 = 16;
const X86_MMX: u64 = 17;
const LITERAL_STRUCT: u64 = 18;
const NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;
const TOKEN: u64 = 22;
const BFLOAT: u64 = 23;
const X86_AMX: u64 = 24;
const POINTER: u64 = 25;
const TARGET: u64 = 26;
const BYTE: u64 = 27;

struct TypeRecord {
    code: u64,
    fields: Vec<u64>,
    name: String,
}

#[derive(Default)]
pub struct TypeTable {
    records: Vec<TypeRecord>,
    resolved: Vec<Option<Result<Type>>>,
}

impl TypeTable {
    #[inline]
    pub fn get(&self, id: u64) -> Result<Type> {
        match lookup(&self.resolved, id, "type")? {
            Some(Ok(ty)) => Ok(*ty),
            other => Err(unusable(other)),
        }
    }

    /// What a typed pointer points to.
    pub fn pointee(&self, pointer: u64) -> Result<u64> {
        match lookup(&self.records, pointer, "type")? {
            TypeRecord { code: TYPED_POINTER, fields, .. } => Fields(fields).next(),
            _ => Err(damaged("a record leaves out a type that no typed pointer supplies")),
        }
    }

    /// The ids of a function type's parameters.
    pub fn params(&self, function: u64) -> Result<&[u64]> {
        Ok(lookup(&self.records, function, "type")?.fields.get(2..).unwrap_or_default())
    }
}

#[cold]
fn unusable(entry: &Option<Result<Type>>) -> Error {
    entry.clone().and_then(Result::err).unwrap_or_else(|| damaged("a type is not defined"))
}

pub fn address_space(field: u64) -> Result<u32> {
    if field > Type::MAX_ADDRESS_SPACE.into() {
        bail!("address space {field} is not supported: the highest is {}", Type::MAX_ADDRESS_SPACE);
    }
    Ok(field as u32)
}

impl<'a> Reader<'a> {
    pub(super) fn read_types(&mut self, block: Block<'a>) -> Result<()> {
        if !self.types.records.is_empty() {
            return Err(damaged("there are two type tables"));
        }
        let (mut cursor, mut record) = (block.enter(&self.block_info), Record::default());
        let (mut records, mut name) = (Vec::new(), String::new());
        while cursor.next_record(&mut record)? {
            match record.code {
                ENTRY_COUNT => {}
                NAME => name = text(&record.fields),
                code => {
                    self.spend(8 * record.fields.len())?;
                    records.push(TypeRecord { code, fields: record.fields.clone(), name: std::mem::take(&mut name) });
                }
            }
        }
        make_names_unique(&mut records);
        self.seen.byte_types = records.iter().any(|record| record.code == BYTE);
        let mut resolver = Resolver {
            records: &records,
            resolved: vec![None; records.len()],
            types: &mut self.module.types,
            producer: &self.producer,
        };
        for id in 0..records.len() as u64 {
            // A failure stays in the table until the type is used.
            resolver.resolve(id, 0).ok();
        }
        self.types = TypeTable { resolved: resolver.resolved, records };
        Ok(())
    }
}

/// Makes up a name for each struct that has none, or one that is taken.
fn make_names_unique(records: &mut [TypeRecord]) {
    let (mut taken, mut number) = (FxHashSet::default(), 0);
    for record in records.iter_mut().filter(|record| matches!(record.code, NAMED_STRUCT | OPAQUE)) {
        while record.name.is_empty() || !taken.insert(record.name.clone()) {
            record.name = format!("anon.{number}");
            number += 1;
        }
    }
}

struct Resolver<'r> {
    records: &'r [TypeRecord],
    resolved: Vec<Option<Result<Type>>>,
    types: &'r mut Types,
    producer: &'r Producer,
}

impl Resolver<'_> {
    fn resolve(&mut self, id: u64, depth: u32) -> Result<Type> {
        if let Some(known) = lookup(&self.resolved, id, "type")? {
            return known.clone();
        }
        let too_deep = || Error::new(format!("a type contains itself, or nests more than {} deep", Types::MAX_DEPTH));
        let result = if depth > Types::MAX_DEPTH { Err(too_deep()) } else { self.build(id as usize, depth + 1) };
        let result =
            result.and_then(|ty| if self.types.depth(ty) > Types::MAX_DEPTH { Err(too_deep()) } else { Ok(ty) });
        self.resolved[id as usize].insert(result).clone()
    }

    fn member(&mut self, id: u64, depth: u32) -> Result<Type> {
        let ty = self.resolve(id, depth)?;
        if ty.is_primitive() || ty.is_compound() && self.types.signature(ty).is_none() {
            return Ok(ty);
        }
        bail!("a struct or array cannot hold `{}`", self.types.display(ty))
    }

    fn build(&mut self, index: usize, depth: u32) -> Result<Type> {
        let TypeRecord { code, fields, name } = &self.records[index];
        let mut fields = Fields(fields);
        Ok(match *code {
            VOID => Type::VOID,
            HALF => Type::F16,
            BFLOAT => Type::BF16,
            FLOAT => Type::F32,
            DOUBLE => Type::F64,
            FP128 => Type::F128,
            LABEL => Type::LABEL,
            METADATA => Type::METADATA,
            TOKEN => Type::TOKEN,
            INTEGER | BYTE => match fields.next()? {
                bits if (1..=Type::MAX_INT_BITS.into()).contains(&bits) => Type::int(bits as u32),
                bits => bail!("`i{bits}` is not supported: integers have 1 to {} bits", Type::MAX_INT_BITS),
            },
            POINTER => Type::pointer(address_space(fields.next()?)?),
            TYPED_POINTER => Type::pointer(address_space(fields.0.get(1).copied().unwrap_or(0))?),
            VECTOR => self.vector(fields, depth)?,
            ARRAY => {
                let [len, element] = fields.array()?;
                let element = self.member(element, depth)?;
                self.types.intern(Compound::Array { element, len })
            }
            LITERAL_STRUCT | NAMED_STRUCT => {
                let (name, packed) = ((*code == NAMED_STRUCT).then(|| name.clone()), fields.next()? != 0);
                let fields = fields.0.iter().map(|&id| self.member(id, depth)).collect::<Result<_>>()?;
                self.types.intern(Compound::Struct { name, fields, packed })
            }
            OPAQUE => self.types.intern(Compound::Opaque { name: name.clone() }),
            FUNCTION => {
                let (variadic, result) = (fields.next()? != 0, self.resolve(fields.next()?, depth)?);
                let params = fields.0.iter().map(|&id| self.resolve(id, depth)).collect::<Result<_>>()?;
                self.types.intern(Compound::Function { result, params, variadic })
            }
            X86_FP80 => bail!("the type `x86_fp80` is not supported"),
            PPC_FP128 => bail!("the type `ppc_fp128` is not supported"),
            X86_MMX => bail!("the type `x86_mmx` is not supported"),
            X86_AMX => bail!("the type `x86_amx` is not supported"),
            TARGET => bail!("the type `target(\"{name}\")` is not supported"),
            code => return Err(self.producer.unknown_record("type", code)),
        })
    }

    fn vector(&mut self, mut fields: Fields, depth: u32) -> Result<Type> {
        let (lanes, element) = (fields.next()?, self.resolve(fields.next()?, depth)?);
        if fields.or_zero() != 0 {
            bail!("scalable vectors are not supported");
        }
        if !(1..=Type::MAX_LANES.into()).contains(&lanes) {
            bail!("a vector of {lanes} lanes is not supported: vectors have 1 to {} lanes", Type::MAX_LANES);
        }
        if !element.is_scalar() {
            bail!("a vector cannot hold `{}`", self.types.display(element));
        }
        Ok(element.vector(lanes as u32))
    }
}
