//! The records of instructions, other than calls. A result's type is worked out here and checked by the verifier.

use warpwave_ir::{Access, Align, Compound, Flags, Op, Ordering, Result, RmwOp, SyncScope, Type, TypeKind, bail};

use super::body::Body;
use super::operations;
use super::record::{Fields, alignment, damaged, lookup, signed};
use super::types::address_space;
use crate::upgrade::ELEMENTWISE;

const BINARY: u64 = 2;
const CAST: u64 = 3;
const EXTRACT_ELEMENT: u64 = 6;
const INSERT_ELEMENT: u64 = 7;
const SHUFFLE: u64 = 8;
const RETURN: u64 = 10;
const BRANCH: u64 = 11;
const SWITCH: u64 = 12;
const INVOKE: u64 = 13;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const VA_ARG: u64 = 23;
const EXTRACT_VALUE: u64 = 26;
const INSERT_VALUE: u64 = 27;
const COMPARE: u64 = 28;
const SELECT: u64 = 29;
const INDIRECT_BRANCH: u64 = 31;
const CALL: u64 = 34;
const FENCE: u64 = 36;
const OLD_ATOMIC_RMW: u64 = 38;
const RESUME: u64 = 39;
const ATOMIC_LOAD: u64 = 41;
const GEP: u64 = 43;
const STORE: u64 = 44;
const ATOMIC_STORE: u64 = 45;
const CMPXCHG: u64 = 46;
const LANDING_PAD: u64 = 47;
const FIRST_FUNCLET: u64 = 48;
const LAST_FUNCLET: u64 = 52;
const OPERAND_BUNDLE: u64 = 55;
const UNARY: u64 = 56;
const CALL_BRANCH: u64 = 57;
const FREEZE: u64 = 58;
const ATOMIC_RMW: u64 = 59;

const NO_FLAGS: Flags = Flags::empty();

fn flag_if(field: u64, flags: Flags) -> Flags {
    if field != 0 { flags } else { NO_FLAGS }
}

fn ordering(field: u64) -> Result<Ordering> {
    lookup(Ordering::ALL, field, "ordering").copied()
}

impl Body<'_, '_> {
    #[inline]
    pub(super) fn read_instruction(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let fields = &mut fields;
        match code {
            BINARY => {
                let ((left, ty), right) = (self.typed_value(fields)?, self.value(fields)?);
                let op = operations::binary(fields.next()?, ty)?;
                self.add(op, ty, operations::flags(op, fields.or_zero()), &[left, right])
            }
            UNARY => {
                let ((value, ty), op) = (self.typed_value(fields)?, operations::unary(fields.next()?)?);
                self.add(op, ty, operations::flags(op, fields.or_zero()), &[value])
            }
            CAST => {
                let ((value, _), ty) = (self.typed_value(fields)?, self.ty(fields)?);
                let op = operations::cast(fields.next()?)?;
                self.add(op, ty, operations::flags(op, fields.or_zero()), &[value])
            }
            COMPARE => {
                let ((left, ty), right) = (self.typed_value(fields)?, self.value(fields)?);
                let op = operations::comparison(fields.next()?)?;
                self.add(op, ty.with_element(Type::I1), operations::flags(op, fields.or_zero()), &[left, right])
            }
            SELECT => {
                let ((if_true, ty), if_false) = (self.typed_value(fields)?, self.value(fields)?);
                let operands = [self.typed_value(fields)?.0, if_true, if_false];
                self.add(Op::Select, ty, operations::flags(Op::Select, fields.or_zero()), &operands)
            }
            FREEZE => {
                let (value, ty) = self.typed_value(fields)?;
                self.add(Op::Freeze, ty, NO_FLAGS, &[value])
            }
            PHI => self.phi(fields),

            EXTRACT_ELEMENT => {
                let ((vector, ty), (index, _)) = (self.typed_value(fields)?, self.typed_value(fields)?);
                self.add(Op::ExtractElement, ty.element(), NO_FLAGS, &[vector, index])
            }
            INSERT_ELEMENT => {
                let (vector, ty) = self.typed_value(fields)?;
                let operands = [vector, self.value(fields)?, self.typed_value(fields)?.0];
                self.add(Op::InsertElement, ty, NO_FLAGS, &operands)
            }
            SHUFFLE => self.shuffle(fields),
            EXTRACT_VALUE => self.member(Op::ExtractValue, fields),
            INSERT_VALUE => self.member(Op::InsertValue, fields),

            ALLOCA => self.alloca(fields),
            GEP => self.address(fields),
            LOAD | ATOMIC_LOAD => {
                let ((address, _), ty) = (self.typed_value(fields)?, self.ty(fields)?);
                let (access, flags) = self.access(ty, code == ATOMIC_LOAD, fields)?;
                self.add(Op::Load(access), ty, flags, &[address])
            }
            STORE | ATOMIC_STORE => {
                let ((address, _), (value, ty)) = (self.typed_value(fields)?, self.typed_value(fields)?);
                let (access, flags) = self.access(ty, code == ATOMIC_STORE, fields)?;
                self.add(Op::Store(access), Type::VOID, flags, &[address, value])
            }
            ATOMIC_RMW | OLD_ATOMIC_RMW => self.atomic_rmw(code, fields),
            CMPXCHG => self.cmpxchg(fields),
            FENCE => {
                let op = Op::Fence(ordering(fields.next()?)?, self.sync_scope(fields.next()?)?);
                self.add(op, Type::VOID, NO_FLAGS, &[])
            }
            VA_ARG => {
                let (_, list, ty) = (fields.next()?, self.value(fields)?, self.ty(fields)?);
                self.add(Op::VaArg, ty, NO_FLAGS, &[list])
            }

            CALL => self.call(fields),
            INVOKE => self.invoke(fields),
            OPERAND_BUNDLE => self.operand_bundle(fields),
            LANDING_PAD => self.landing_pad(fields),

            RETURN if fields.is_empty() => self.add(Op::Return, Type::VOID, NO_FLAGS, &[]),
            RETURN | RESUME => {
                let (value, _) = self.typed_value(fields)?;
                self.add(if code == RETURN { Op::Return } else { Op::Resume }, Type::VOID, NO_FLAGS, &[value])
            }
            BRANCH if fields.0.len() == 1 => self.add(Op::Jump(self.target(fields)?), Type::VOID, NO_FLAGS, &[]),
            BRANCH => {
                let (targets, condition) = ([self.target(fields)?, self.target(fields)?], self.value(fields)?);
                self.add(Op::Branch(targets), Type::VOID, NO_FLAGS, &[condition])
            }
            SWITCH => self.switch(fields),
            UNREACHABLE => self.add(Op::Unreachable, Type::VOID, NO_FLAGS, &[]),

            INDIRECT_BRANCH => bail!("`indirectbr` is not supported"),
            CALL_BRANCH => bail!("`callbr` is not supported"),
            FIRST_FUNCLET..=LAST_FUNCLET => bail!("exception handling with funclets is not supported"),
            _ => Err(self.reader.unknown_record("instruction", code)),
        }
    }

    fn phi(&mut self, fields: &mut Fields) -> Result<()> {
        let ty = self.ty(fields)?;
        self.buffers.blocks.clear();
        while fields.0.len() > 1 {
            let (value, block) = (self.numbered(self.number(signed(fields.next()?)))?, self.target(fields)?);
            self.buffers.operands.push(value);
            self.buffers.blocks.push(block);
        }
        let op = Op::Phi(self.function.add_block_list(&self.buffers.blocks));
        self.add_gathered(op, ty, operations::flags(op, fields.or_zero()))
    }

    fn switch(&mut self, fields: &mut Fields) -> Result<()> {
        let (_, mut value) = (fields.next()?, self.value(fields)?);
        self.buffers.blocks.clear();
        loop {
            self.buffers.operands.push(value);
            self.buffers.blocks.push(self.target(fields)?);
            let Some(case) = fields.optional() else { break };
            value = self.numbered(case as u32)?;
        }
        let op = Op::Switch(self.function.add_block_list(&self.buffers.blocks));
        self.add_gathered(op, Type::VOID, NO_FLAGS)
    }

    fn shuffle(&mut self, fields: &mut Fields) -> Result<()> {
        let ((left, ty), right) = (self.typed_value(fields)?, self.value(fields)?);
        let (mask, mask_type) = self.typed_value(fields)?;
        if !ty.is_vector() {
            return Err(damaged("`shufflevector` needs vectors"));
        }
        self.add(Op::ShuffleVector, mask_type.with_element(ty.element()), NO_FLAGS, &[left, right, mask])
    }

    fn member(&mut self, op: Op, fields: &mut Fields) -> Result<()> {
        let (aggregate, ty) = self.typed_value(fields)?;
        self.buffers.operands.push(aggregate);
        if op == Op::InsertValue {
            let (member, _) = self.typed_value(fields)?;
            self.buffers.operands.push(member);
        }
        let mut member_type = ty;
        for &index in fields.0 {
            let member = self.reader.module.types.member(member_type, index).filter(|_| index <= u32::MAX.into());
            (member_type, _) = member.ok_or_else(|| damaged("an index lies outside its aggregate"))?;
            self.buffers.operands.push(self.function.leaf(Op::Const(index), Type::I32));
        }
        self.add_gathered(op, if op == Op::InsertValue { ty } else { member_type }, NO_FLAGS)
    }

    fn alloca(&mut self, fields: &mut Fields) -> Result<()> {
        const IN_ALLOCA: u64 = 1 << 5;
        const EXPLICIT_TYPE: u64 = 1 << 6;
        let [ty, _, count, bits] = fields.array()?;
        if bits & IN_ALLOCA != 0 {
            bail!("`inalloca` is not supported");
        }
        let types = &self.reader.types;
        let ty = types.get(if bits & EXPLICIT_TYPE != 0 { ty } else { types.pointee(ty)? })?;
        let align =
            alignment(bits & 0x1F | (bits >> 8 & 7) << 5)?.unwrap_or_else(|| self.reader.module.types.align(ty));
        let space = fields.optional().map_or(Ok(self.reader.stack_space), address_space)?;
        let count = self.numbered(count as u32)?;
        self.add(Op::Alloca(ty, align), Type::pointer(space), NO_FLAGS, &[count])
    }

    fn address(&mut self, fields: &mut Fields) -> Result<()> {
        let (flags, op) = (fields.next()?, Op::Gep(self.ty(fields)?));
        let (base, mut ty) = self.typed_value(fields)?;
        if ty.kind() != TypeKind::Pointer {
            return Err(damaged("`getelementptr` needs a pointer"));
        }
        self.buffers.operands.push(base);
        while !fields.is_empty() {
            let (index, index_type) = self.typed_value(fields)?;
            self.buffers.operands.push(index);
            ty = index_type.with_element(ty);
        }
        self.add_gathered(op, ty, operations::flags(op, flags))
    }

    fn sync_scope(&self, field: u64) -> Result<SyncScope> {
        lookup(&self.reader.sync_scopes, field, "sync scope").copied()
    }

    #[inline]
    fn access(&mut self, ty: Type, atomic: bool, fields: &mut Fields) -> Result<(Access, Flags)> {
        let [align, volatile] = fields.array()?;
        let mut access = Access::plain(alignment(align)?.unwrap_or_else(|| self.reader.module.types.align(ty)));
        let mut flags = flag_if(volatile, Flags::VOLATILE);
        if atomic {
            (access.ordering, access.scope) = (ordering(fields.next()?)?, self.sync_scope(fields.next()?)?);
            flags |= self.elementwise_if(fields.or_zero());
        }
        Ok((access, flags))
    }

    fn elementwise_if(&mut self, field: u64) -> Flags {
        self.reader.seen.elementwise |= field != 0;
        flag_if(field, ELEMENTWISE)
    }

    /// Before LLVM 13, an atomic update had no alignment of its own.
    fn update_access(&self, ty: Type, order: u64, scope: u64, align: u64) -> Result<Access> {
        let align = alignment(align)?.unwrap_or_else(|| Align::natural(self.reader.module.types.store_size(ty)));
        Ok(Access { ordering: ordering(order)?, scope: self.sync_scope(scope)?, ..Access::plain(align) })
    }

    fn atomic_rmw(&mut self, code: u64, fields: &mut Fields) -> Result<()> {
        const MAXIMUM_NUMBER: u64 = 21;
        const MINIMUM_NUMBER: u64 = 22;
        const EACH_LANE: u64 = 1 << 5;
        let (address, _) = self.typed_value(fields)?;
        let (value, ty) = if code == ATOMIC_RMW {
            self.typed_value(fields)?
        } else {
            let value = self.value(fields)?;
            (value, self.guess_type(value))
        };
        let [op, volatile, order, scope] = fields.array()?;
        let access = self.update_access(ty, order, scope, fields.or_zero())?;
        let flags = flag_if(volatile, Flags::VOLATILE) | self.elementwise_if(op & EACH_LANE);
        let op = match op & !EACH_LANE {
            MAXIMUM_NUMBER => bail!("`fmaximumnum` is not supported"),
            MINIMUM_NUMBER => bail!("`fminimumnum` is not supported"),
            op => *lookup(RmwOp::ALL, op, "atomic operation")?,
        };
        self.add(Op::AtomicRmw(op, access), ty, flags, &[address, value])
    }

    fn cmpxchg(&mut self, fields: &mut Fields) -> Result<()> {
        let ((address, _), (expected, ty)) = (self.typed_value(fields)?, self.typed_value(fields)?);
        let (new, [volatile, success, scope, failure, weak]) = (self.value(fields)?, fields.array()?);
        if !ty.is_primitive() {
            return Err(damaged("`cmpxchg` needs an integer or a pointer"));
        }
        let op = Op::CmpXchg(self.update_access(ty, success, scope, fields.or_zero())?, ordering(failure)?);
        let result = Compound::Struct { name: None, fields: vec![ty, Type::I1], packed: false };
        let result = self.reader.module.types.intern(result);
        self.add(op, result, flag_if(volatile, Flags::VOLATILE) | flag_if(weak, Flags::WEAK), &[address, expected, new])
    }

    fn landing_pad(&mut self, fields: &mut Fields) -> Result<()> {
        let (ty, [cleanup, clauses]) = (self.ty(fields)?, fields.array()?);
        for _ in 0..clauses {
            let (_, (clause, _)) = (fields.next()?, self.typed_value(fields)?);
            self.buffers.operands.push(clause);
        }
        self.add_gathered(Op::LandingPad { cleanup: cleanup != 0 }, ty, NO_FLAGS)
    }
}
