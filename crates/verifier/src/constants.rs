//! Constants against their types, both the module's and the leaves of functions.

use cranelift_entity::EntityRef;
use warpwave_ir::{Compound, ConstId, ConstantKind, Op, Result, Type};

use crate::{Operand, Rules};

impl Rules<'_> {
    pub fn constants(&self) -> Result<()> {
        let mut scratch = Vec::new();
        self.module.constants.keys().try_for_each(|id| self.constant(id, &mut scratch))
    }

    fn constant(&self, id: ConstId, scratch: &mut Vec<Operand>) -> Result<()> {
        let module = self.module;
        let (ty, kind) = (module[id].ty, &module[id].kind);
        require!(kind.operands().iter().all(|&operand| operand < id), "a constant depends on itself");
        match kind {
            ConstantKind::Wide(limbs) => {
                let (width, top) = (ty.width(), limbs.last().copied().unwrap_or(0));
                let fits =
                    limbs.len() == width.div_ceil(64) as usize && top.leading_zeros() >= width.wrapping_neg() % 64;
                require!(
                    ty.is_scalar() && width > 64 && fits,
                    "a wide constant does not fit its type {}",
                    self.show(ty)
                );
                Ok(())
            }
            ConstantKind::Data(bytes) => {
                let (element, count) = self.sequence(ty).unwrap_or((ty, 0));
                let fits = element.is_scalar() && matches!(element.width(), 8 | 16 | 32 | 64);
                let fits = fits && count.checked_mul((element.width() / 8).into()) == Some(bytes.len() as u64);
                require!(fits, "{} bytes of constant data do not fit the type {}", bytes.len(), self.show(ty));
                Ok(())
            }
            ConstantKind::Aggregate(members) => self.aggregate(ty, members),
            ConstantKind::Expr { op, operands, .. } => {
                scratch.clear();
                scratch.extend(operands.iter().map(|&id| Operand { op: module.constant_op(id), ty: module[id].ty }));
                scratch.iter().try_for_each(|operand| self.sized(operand.ty))?;
                self.pure_operation(*op, ty, scratch)
            }
            _ => self.leaf(Operand { op: module.constant_op(id), ty }),
        }
    }

    /// The element and the length of an array or a vector.
    fn sequence(&self, ty: Type) -> Option<(Type, u64)> {
        match self.types.compound(ty) {
            Some(&Compound::Array { element, len }) => Some((element, len)),
            _ => ty.is_vector().then(|| (ty.element(), ty.lanes().into())),
        }
    }

    fn aggregate(&self, ty: Type, members: &[ConstId]) -> Result<()> {
        let count = self.sequence(ty).map(|(_, len)| len).or(self.types.member_count(ty));
        require!(
            count == Some(members.len() as u64),
            "a constant of type {} has {} members",
            self.show(ty),
            members.len()
        );
        (0..).zip(members).try_for_each(|(index, &member)| {
            let expected = self.types.member(ty, index).map_or(ty.element(), |(member, _)| member);
            self.same_type("a member of a constant", self.module[member].ty, expected)
        })
    }

    /// Any leaf but a parameter.
    pub fn leaf(&self, Operand { op, ty }: Operand) -> Result<()> {
        let module = self.module;
        let valid = match op {
            Op::Const(bits) if ty.is_primitive() => 64 - bits.leading_zeros() <= self.types.bits(ty.element()),
            Op::Const(0) | Op::Undef | Op::Poison => self.is_data(ty) || ty == Type::TOKEN,
            Op::Global(id) => module.globals.get(id).is_some_and(|global| ty == Type::pointer(global.space)),
            Op::Constant(id) => module.constants.get(id).is_some_and(|constant| ty == constant.ty),
            Op::Asm(id) => ty.is_pointer() && id.index() < module.inline_asm.len(),
            Op::Metadata(id) => ty == Type::METADATA && id.index() < module.metadata.nodes.len(),
            _ => false,
        };
        require!(valid, "a {} does not fit its type {}", op.keyword(), self.show(ty));
        Ok(())
    }
}
