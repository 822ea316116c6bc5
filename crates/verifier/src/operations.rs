//! Operand counts and types of the operations without effects, which constant expressions share with instructions.

use warpwave_ir::{Compound, ConstantKind, Error, Op, Result, Type};

use crate::types::same_shape;
use crate::{Operand, Rules};

impl Rules<'_> {
    #[inline]
    pub fn pure_operation(&self, op: Op, ty: Type, operands: &[Operand]) -> Result<()> {
        let element = ty.element();
        let valid = match (op, operands) {
            (Op::Gep(pointee), [base, indices @ ..]) => return self.address(pointee, ty, base.ty, indices),
            (_, [left, right]) if op.is_int_binary() => element.is_int() && left.ty == ty && right.ty == ty,
            (_, [left, right]) if op.is_float_binary() => element.is_float() && left.ty == ty && right.ty == ty,
            (_, [source]) if op.is_cast() => self.is_cast(op, source.ty, ty),
            (Op::ICmp(_) | Op::FCmp(_), [left, right]) => {
                let kind_fits = left.ty.element().is_float() == matches!(op, Op::FCmp(_));
                kind_fits && left.ty == right.ty && element == Type::I1 && same_shape(left.ty, ty)
            }
            (Op::FNeg, [value]) => element.is_float() && value.ty == ty,
            (Op::Freeze, [value]) => value.ty == ty && self.is_data(ty),
            (Op::Select, [condition, if_true, if_false]) => {
                let picks = condition.ty == Type::I1 || condition.ty == ty.with_element(Type::I1);
                picks && if_true.ty == ty && if_false.ty == ty && self.is_data(ty)
            }
            (Op::PtrAdd, [base, bytes]) => {
                element.is_pointer() && base.ty == ty && bytes.ty == self.types.index_type(ty)
            }
            (Op::ExtractElement, [vector, index]) => {
                vector.ty.is_vector() && vector.ty.element() == ty && index.ty.is_int()
            }
            (Op::InsertElement, [vector, lane, index]) => {
                ty.is_vector() && vector.ty == ty && lane.ty == element && index.ty.is_int()
            }
            (Op::ShuffleVector, [left, right, mask]) => {
                require!(
                    self.is_mask(mask, 2 * left.ty.lanes()),
                    "a shuffle's mask must be a constant that names lanes"
                );
                let sources_fit = left.ty.is_vector() && left.ty == right.ty && left.ty.element() == element;
                sources_fit && ty.is_vector() && mask.ty == ty.with_element(Type::I32)
            }
            (Op::BuildVector, lanes) => {
                ty.is_vector() && lanes.len() == ty.lanes() as usize && lanes.iter().all(|lane| lane.ty == element)
            }
            (Op::ExtractValue, [whole, path @ ..]) => self.member_at(whole.ty, path) == Some(ty),
            (Op::InsertValue, [whole, member, path @ ..]) => {
                whole.ty == ty && self.member_at(ty, path) == Some(member.ty)
            }
            _ => false,
        };
        if valid { Ok(()) } else { Err(self.mismatch(op, ty, operands)) }
    }

    #[cold]
    pub fn mismatch(&self, op: Op, ty: Type, operands: &[Operand]) -> Error {
        let operands: Vec<_> = operands.iter().take(12).map(|operand| self.types.display(operand.ty)).collect();
        Error::new(format!("`{}` cannot take ({}) and give {}", op.keyword(), operands.join(", "), self.show(ty)))
    }

    fn is_cast(&self, op: Op, from: Type, to: Type) -> bool {
        let (source, result) = (from.element(), to.element());
        if op == Op::Bitcast && !source.is_pointer() && !result.is_pointer() {
            return from.is_primitive() && to.is_primitive() && self.types.bits(from) == self.types.bits(to);
        }
        let elements_fit = match op {
            Op::Trunc => source.is_int() && result.is_int() && source.width() > result.width(),
            Op::ZExt | Op::SExt => source.is_int() && result.is_int() && source.width() < result.width(),
            Op::FpTrunc => source.is_float() && result.is_float() && source.width() > result.width(),
            Op::FpExt => source.is_float() && result.is_float() && source.width() < result.width(),
            Op::FpToUi | Op::FpToSi => source.is_float() && result.is_int(),
            Op::UiToFp | Op::SiToFp => source.is_int() && result.is_float(),
            Op::PtrToInt => source.is_pointer() && result.is_int(),
            Op::IntToPtr => source.is_int() && result.is_pointer(),
            Op::AddrSpaceCast => source.is_pointer() && result.is_pointer() && source != result,
            _ => return source == result && from.lanes() == to.lanes(),
        };
        elements_fit && same_shape(from, to)
    }

    fn is_mask(&self, mask: &Operand, lanes: u32) -> bool {
        let names_lane =
            |op| matches!(op, Op::Undef | Op::Poison) || matches!(op, Op::Const(lane) if lane < lanes.into());
        match mask.op {
            Op::Constant(id) => match &self.module[id].kind {
                ConstantKind::Aggregate(ids) => ids.iter().all(|&id| names_lane(self.module.constant_op(id))),
                ConstantKind::Data(bytes) => bytes.as_chunks().0.iter().all(|&lane| u32::from_le_bytes(lane) < lanes),
                _ => false,
            },
            // Canonical form's spelling of a constant vector.
            Op::BuildVector => true,
            op => names_lane(op),
        }
    }

    fn member_at(&self, ty: Type, path: &[Operand]) -> Option<Type> {
        let step =
            |ty, index: &Operand| Some(self.types.member(ty, index.bits().filter(|_| index.ty == Type::I32)?)?.0);
        path.iter().try_fold(ty, step).filter(|_| !path.is_empty())
    }

    /// A `getelementptr`. Any operand may be a vector, which makes the result one.
    fn address(&self, pointee: Type, ty: Type, base: Type, indices: &[Operand]) -> Result<()> {
        require!(base.element().is_pointer(), "the base of a `getelementptr` has type {}", self.show(base));
        let has_size = self.types.is_sized(pointee) || indices.is_empty();
        require!(has_size, "a `getelementptr` steps over {}, which has no size", self.show(pointee));
        let (mut expected, mut inner) = (base, pointee);
        for (depth, index) in indices.iter().enumerate() {
            if index.ty.is_vector() && !expected.is_vector() {
                expected = index.ty.with_element(base);
            }
            let fits = index.ty.element().is_int() && (index.ty.is_scalar() || same_shape(index.ty, expected));
            require!(fits, "an index of this `getelementptr` cannot have type {}", self.show(index.ty));
            let member = match self.types.compound(inner) {
                _ if depth == 0 => continue,
                Some(Compound::Array { element, .. }) => Some(*element),
                Some(_) => self.member_at(inner, &[Operand { ty: index.ty.element(), ..*index }]),
                None => inner.is_vector().then(|| inner.element()),
            };
            require!(member.is_some(), "index {depth} of a `getelementptr` names no member of {}", self.show(inner));
            inner = member.unwrap_or(inner);
        }
        self.same_type("the result of a `getelementptr`", ty, expected)
    }
}
