//! Leaves: constant expressions become instructions where they are used, and constant vectors `BuildVector`.

use cranelift_entity::EntityRef;
use warpwave_ir::{ConstId, ConstantKind, GlobalId, Inst, Op, Result, Type, Value, bail};

use super::{Canonicalizer, Operands};

const MAX_NESTING: u32 = 256;

impl Canonicalizer<'_> {
    pub(super) fn leaf(&mut self, old: Value) -> Result<Value> {
        let Inst { op, ty, .. } = self.source[old];
        let new = match op {
            Op::Constant(id) => self.constant(id, 0)?,
            Op::Global(id) => self.address(id, ty),
            _ if op.is_leaf() => self.builder.function.leaf(op, ty),
            // A dropped hint, or a value of a block that turned out dead.
            _ => self.builder.undef(ty),
        };
        if self.builder.function.op(new).is_leaf() {
            self.values[old.index()] = Some(new);
        }
        Ok(new)
    }

    /// A target may have moved the symbol out of the generic address space in which it was written.
    fn address(&mut self, id: GlobalId, written: Type) -> Value {
        let address = self.builder.function.leaf(Op::Global(id), Type::pointer(self.builder.module[id].space));
        self.builder.cast(Op::AddrSpaceCast, address, written)
    }

    fn constant(&mut self, id: ConstId, depth: u32) -> Result<Value> {
        if depth > MAX_NESTING {
            bail!("a constant is nested more than {MAX_NESTING} deep");
        }
        if let Some(&(_, value)) = self.expanded.get(&id).filter(|built| built.0 == self.builder.block()) {
            return Ok(value);
        }
        let module = self.builder.module;
        let ty = module[id].ty;
        let mut each =
            |ids: &[ConstId]| ids.iter().map(|&id| self.constant(id, depth + 1)).collect::<Result<Operands>>();
        let value = match &module[id].kind {
            ConstantKind::Expr { op, flags, operands } => {
                let operands = each(operands)?;
                self.operation(Inst::new(*op, ty).with_flags(*flags), &operands)?
            }
            ConstantKind::Aggregate(ids) => {
                let members = each(ids)?;
                if ty.is_vector() { self.builder.build_vector(&members) } else { self.aggregate(id, ids, &members) }
            }
            ConstantKind::Data(bytes) if ty.is_vector() => {
                let bits = |lane: &[u8]| lane.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                let lanes =
                    bytes.chunks(ty.width() as usize / 8).map(|lane| self.builder.constant(ty.element(), bits(lane)));
                let lanes: Operands = lanes.collect();
                self.builder.build_vector(&lanes)
            }
            ConstantKind::Global(global) => self.address(*global, ty),
            _ => self.builder.function.constant(module, id),
        };
        self.expanded.insert(id, (self.builder.block(), value));
        Ok(value)
    }

    /// The constant itself if its members are as they were, or else a chain of insertions.
    fn aggregate(&mut self, id: ConstId, ids: &[ConstId], members: &[Value]) -> Value {
        let builder = &mut self.builder;
        let ty = builder.module[id].ty;
        let unchanged = |(&member, &id): (&Value, &ConstId)| match builder.module[id].kind {
            ConstantKind::Expr { .. } => false,
            ConstantKind::Aggregate(_) | ConstantKind::Data(_) => builder.function.op(member) == Op::Constant(id),
            _ => builder.function.op(member).is_leaf(),
        };
        if members.iter().zip(ids).all(unchanged) {
            return builder.function.leaf(Op::Constant(id), ty);
        }
        let empty = builder.undef(ty);
        (0..).zip(members).fold(empty, |aggregate, (index, &member)| {
            let index = builder.constant(Type::I32, index);
            builder.op(Op::InsertValue, ty, &[aggregate, member, index])
        })
    }
}
