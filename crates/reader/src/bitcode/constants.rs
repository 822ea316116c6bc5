//! Blocks of constants, and the table that numbers them together with the symbols.
//!
//! A constant that fits in an instruction enters the module only if another constant or metadata needs it there.
//! Aggregates and expressions may refer forwards, so they wait for the end of their block and are then added operands
//! first.

use std::ops::Range;

use warpwave_ir::{ConstId, ConstantKind, Error, Flags, GlobalId, InlineAsm, Module, Op, Result, Type, TypeKind, bail};

use super::record::{Fields, Record, damaged, lookup, signed};
use super::stream::Block;
use super::{Reader, operations};
use crate::normal;

const SET_TYPE: u64 = 1;
const NULL: u64 = 2;
const UNDEF: u64 = 3;
const INTEGER: u64 = 4;
const WIDE_INTEGER: u64 = 5;
const FLOAT: u64 = 6;
const AGGREGATE: u64 = 7;
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const OLD_GEP: u64 = 12;
const SELECT: u64 = 13;
const EXTRACT_ELEMENT: u64 = 14;
const INSERT_ELEMENT: u64 = 15;
const SHUFFLE: u64 = 16;
const COMPARE: u64 = 17;
const RESIZING_SHUFFLE: u64 = 19;
const OLD_INBOUNDS_GEP: u64 = 20;
const BLOCK_ADDRESS: u64 = 21;
const DATA: u64 = 22;
const LLVM_7_ASM: u64 = 23;
const OLD_RANGED_GEP: u64 = 24;
const UNARY: u64 = 25;
const POISON: u64 = 26;
const DSO_LOCAL_EQUIVALENT: u64 = 27;
const LLVM_13_ASM: u64 = 28;
const NO_CFI: u64 = 29;
const ASM: u64 = 30;
const RANGED_GEP: u64 = 31;
const GEP: u64 = 32;
const BYTE: u64 = 35;
const WIDE_BYTE: u64 = 36;

#[derive(Clone, Copy)]
enum Slot {
    /// With its place in the module, once it has one.
    Leaf(Op, Type, Option<ConstId>),
    /// An index among the block's [`Composite`]s.
    Waiting(usize),
    Resolving,
    /// Parameters are numbered between the module's constants and the function's.
    Param,
}

/// An aggregate, or with `op` an expression.
struct Composite {
    id: usize,
    ty: Type,
    op: Option<Op>,
    flags: Flags,
    operands: Range<usize>,
}

#[derive(Default)]
pub struct ConstantTable {
    slots: Vec<Slot>,
    composites: Vec<Composite>,
    operand_pool: Vec<u64>,
}

impl ConstantTable {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.slots.truncate(len);
    }

    pub fn add_param(&mut self) {
        self.slots.push(Slot::Param);
    }

    pub fn add_global(&mut self, id: GlobalId, space: u32) {
        self.slots.push(Slot::Leaf(Op::Global(id), Type::pointer(space), None));
    }

    #[inline]
    pub fn leaf(&self, id: u64) -> Result<(Op, Type)> {
        match *lookup(&self.slots, id, "constant")? {
            Slot::Leaf(op, ty, _) => Ok((op, ty)),
            _ => Err(not_constant()),
        }
    }

    pub fn global(&self, id: u64) -> Result<GlobalId> {
        if let (Op::Global(global), _) = self.leaf(id)? { Ok(global) } else { Err(damaged("a symbol was expected")) }
    }

    /// Puts the constant in the module, if it is not there yet.
    pub fn in_module(&mut self, id: u64, module: &mut Module) -> Result<ConstId> {
        let (op, ty, kind) = match *lookup(&self.slots, id, "constant")? {
            Slot::Leaf(_, _, Some(known)) | Slot::Leaf(Op::Constant(known), ..) => return Ok(known),
            Slot::Leaf(op @ Op::Const(bits), ty, _) => (op, ty, ConstantKind::Bits(bits)),
            Slot::Leaf(op @ Op::Undef, ty, _) => (op, ty, ConstantKind::Undef),
            Slot::Leaf(op @ Op::Poison, ty, _) => (op, ty, ConstantKind::Poison),
            Slot::Leaf(op @ Op::Global(global), ty, _) => (op, ty, ConstantKind::Global(global)),
            _ => return Err(not_constant()),
        };
        let constant = module.add_constant(ty, kind);
        self.slots[id as usize] = Slot::Leaf(op, ty, Some(constant));
        Ok(constant)
    }

    fn wait(&mut self, ty: Type, op: Option<Op>, flags: Flags, operands: impl IntoIterator<Item = u64>) -> Slot {
        let start = self.operand_pool.len();
        self.operand_pool.extend(operands);
        self.composites.push(Composite { id: self.len(), ty, op, flags, operands: start..self.operand_pool.len() });
        Slot::Waiting(self.composites.len() - 1)
    }

    /// Adds the waiting constants to the module, depth first.
    fn resolve(&mut self, module: &mut Module) -> Result<()> {
        let mut stack = Vec::new();
        for root in 0..self.composites.len() {
            self.start(self.composites[root].id as u64, &mut stack)?;
            while let Some((index, operands)) = stack.last_mut() {
                if let Some(position) = operands.next() {
                    self.start(self.operand_pool[position], &mut stack)?;
                } else {
                    let id = self.composites[*index].id;
                    self.slots[id] = self.finish(*index, module)?;
                    stack.pop();
                }
            }
        }
        self.composites.clear();
        self.operand_pool.clear();
        Ok(())
    }

    fn start(&mut self, id: u64, stack: &mut Vec<(usize, Range<usize>)>) -> Result<()> {
        match *lookup(&self.slots, id, "constant")? {
            Slot::Waiting(index) => {
                self.slots[id as usize] = Slot::Resolving;
                stack.push((index, self.composites[index].operands.clone()));
            }
            Slot::Resolving => return Err(damaged("a constant contains itself")),
            Slot::Leaf(..) | Slot::Param => {}
        }
        Ok(())
    }

    fn finish(&mut self, index: usize, module: &mut Module) -> Result<Slot> {
        let Composite { ty, op, flags, ref operands, .. } = self.composites[index];
        let positions = operands.clone();
        let operands = positions.clone().map(|position| self.in_module(self.operand_pool[position], module));
        let operands: Box<[_]> = operands.collect::<Result<_>>()?;
        if op.is_some_and(|op| normal::is_first_operand(module, op, ty, &operands)) {
            return Ok(self.slots[self.operand_pool[positions.start] as usize]);
        }
        let kind = match op {
            Some(op) => ConstantKind::Expr { op, flags, operands },
            None => aggregate(module, ty, operands)?,
        };
        let op = match kind {
            ConstantKind::Bits(bits) => Op::Const(bits),
            ConstantKind::Undef => Op::Undef,
            ConstantKind::Poison => Op::Poison,
            _ => Op::Constant(module.add_constant(ty, kind)),
        };
        Ok(Slot::Leaf(op, ty, None))
    }
}

fn aggregate(module: &Module, ty: Type, members: Box<[ConstId]>) -> Result<ConstantKind> {
    let types = &module.types;
    let count = if ty.is_vector() { Some(ty.lanes().into()) } else { types.member_count(ty) };
    let member_type = |index| types.member(ty, index).map_or(ty.element(), |(member, _)| member);
    if count != Some(members.len() as u64)
        || (0..).zip(&members).any(|(index, &id)| module[id].ty != member_type(index))
    {
        return Err(damaged("the members of a constant do not fit its type"));
    }
    Ok(normal::compact(types, ty, members.iter().map(|&id| &module[id])).unwrap_or(ConstantKind::Aggregate(members)))
}

#[cold]
fn not_constant() -> Error {
    damaged("a constant was expected")
}

impl<'a> Reader<'a> {
    pub(super) fn read_constants(&mut self, block: Block<'a>, record: &mut Record<'a>) -> Result<()> {
        let (mut cursor, mut ty) = (block.enter(&self.block_info), Type::I32);
        while cursor.next_record(record)? {
            if record.code == SET_TYPE {
                ty = self.types.get(record.reader().next()?)?;
            } else {
                let slot = self.read_constant(record.code, record.reader(), ty)?;
                self.constants.slots.push(slot);
            }
        }
        self.constants.resolve(&mut self.module)
    }

    fn read_constant(&mut self, code: u64, mut fields: Fields, ty: Type) -> Result<Slot> {
        let op = match code {
            NULL => Op::Const(0),
            UNDEF => Op::Undef,
            POISON => Op::Poison,
            INTEGER | BYTE if ty.kind() == TypeKind::Int => {
                let value = signed(fields.next()?);
                self.number(ty, std::iter::once(value).chain(std::iter::repeat((value as i64 >> 63) as u64)))?
            }
            WIDE_INTEGER | WIDE_BYTE if ty.kind() == TypeKind::Int => {
                self.number(ty, fields.0.iter().copied().map(signed))?
            }
            FLOAT if ty.element().is_float() => self.number(ty, fields.0.iter().copied())?,
            INTEGER | WIDE_INTEGER | BYTE | WIDE_BYTE | FLOAT => {
                return Err(damaged("a number has a type of another kind"));
            }
            STRING | DATA | C_STRING => self.data(ty, fields.0, code == C_STRING)?,
            LLVM_7_ASM | LLVM_13_ASM | ASM => {
                fields.take(usize::from(code == ASM))?;
                let (flags, text, constraints) = (fields.next()?, fields.counted_text()?, fields.counted_text()?);
                let asm = InlineAsm { text, constraints, side_effects: flags & 1 != 0, align_stack: flags & 2 != 0 };
                Op::Asm(self.module.inline_asm.push(asm))
            }
            AGGREGATE => {
                self.spend(8 * fields.0.len())?;
                return Ok(self.constants.wait(ty, None, Flags::empty(), fields.0.iter().copied()));
            }
            OLD_GEP | OLD_INBOUNDS_GEP | OLD_RANGED_GEP | RANGED_GEP | GEP => return self.address(code, fields, ty),
            BLOCK_ADDRESS => bail!("`blockaddress` is not supported"),
            _ => return self.expression(code, fields, ty),
        };
        Ok(Slot::Leaf(op, ty, None))
    }

    /// An integer or float from its limbs, or a vector with it in every lane. Limbs that are missing are zero.
    #[inline]
    fn number(&mut self, ty: Type, mut limbs: impl Iterator<Item = u64>) -> Result<Op> {
        let top_mask = u64::MAX >> (ty.width().wrapping_neg() % 64);
        if ty.width() <= 64 {
            return Ok(Op::Const(limbs.next().unwrap_or(0) & top_mask));
        }
        let count = ty.width().div_ceil(64) as usize;
        self.spend(8 * count + 4 * ty.lanes() as usize)?;
        let mut limbs: Box<[u64]> = (0..count).map(|_| limbs.next().unwrap_or(0)).collect();
        limbs[count - 1] &= top_mask;
        if limbs[1..].iter().all(|&limb| limb == 0) {
            return Ok(Op::Const(limbs[0]));
        }
        let mut id = self.module.add_constant(ty.element(), ConstantKind::Wide(limbs));
        if ty.is_vector() {
            id = self.module.add_constant(ty, ConstantKind::Aggregate(vec![id; ty.lanes() as usize].into()));
        }
        Ok(Op::Constant(id))
    }

    fn data(&mut self, ty: Type, elements: &[u64], add_zero: bool) -> Result<Op> {
        let len = elements.len() as u64 + u64::from(add_zero);
        let shape = normal::data_shape(&self.module.types, ty).filter(|shape| shape.1 == len);
        let (size, _) = shape.ok_or_else(|| damaged("a list of numbers does not fit its type"))?;
        if let [first, rest @ ..] = elements
            && (*first == 0 || ty.is_vector() && !add_zero)
            && rest.iter().all(|element| element == first)
        {
            return Ok(Op::Const(first & u64::MAX >> (64 - 8 * size)));
        }
        let mut bytes = vec![0; size * len as usize];
        for (place, element) in bytes.chunks_exact_mut(size).zip(elements) {
            place.iter_mut().zip(element.to_le_bytes()).for_each(|(to, from)| *to = from);
        }
        Ok(Op::Constant(self.module.add_constant(ty, ConstantKind::Data(bytes.into()))))
    }

    fn address(&mut self, code: u64, mut fields: Fields, ty: Type) -> Result<Slot> {
        let op = Op::Gep(self.types.get(fields.next()?)?);
        let flags = match code {
            OLD_GEP => 0,
            OLD_INBOUNDS_GEP => 1,
            OLD_RANGED_GEP => fields.next()? & 1,
            _ => fields.next()?,
        };
        if code == RANGED_GEP {
            let bits = fields.next()?;
            fields.range(bits)?;
        }
        let (typed_operands @ [_, ..], []) = fields.0.as_chunks() else {
            return Err(damaged("a constant `getelementptr` lacks an operand"));
        };
        let operands = typed_operands.iter().map(|&[_, id]| id);
        Ok(self.constants.wait(ty, Some(op), operations::flags(op, flags), operands))
    }

    fn expression(&mut self, code: u64, mut fields: Fields, ty: Type) -> Result<Slot> {
        // The operation, and the positions of the operands among the fields.
        let (op, positions): (Op, &[usize]) = match code {
            UNARY => (operations::unary(fields.next()?)?, &[0]),
            BINARY => (operations::binary(fields.next()?, ty)?, &[0, 1]),
            CAST => (operations::cast(fields.next()?)?, &[1]),
            // Both stand for the address of their symbol.
            DSO_LOCAL_EQUIVALENT | NO_CFI => (Op::Bitcast, &[1]),
            COMPARE => (operations::comparison(*lookup(fields.0, 3, "field")?)?, &[1, 2]),
            SELECT => (Op::Select, &[0, 1, 2]),
            EXTRACT_ELEMENT => (Op::ExtractElement, &[1, 3]),
            INSERT_ELEMENT => (Op::InsertElement, &[0, 1, 3]),
            SHUFFLE => (Op::ShuffleVector, &[0, 1, 2]),
            RESIZING_SHUFFLE => (Op::ShuffleVector, &[1, 2, 3]),
            _ => return Err(self.unknown_record("constant", code)),
        };
        let operands = fields.take(positions[positions.len() - 1] + 1)?;
        let flags = operations::flags(op, if code == BINARY { fields.or_zero() } else { 0 });
        Ok(self.constants.wait(ty, Some(op), flags, positions.iter().map(|&position| operands[position])))
    }
}
