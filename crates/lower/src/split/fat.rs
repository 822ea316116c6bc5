//! Operations on fat pointers, whose parts are an offset and then the four words of a buffer's descriptor.

use smallvec::smallvec;
use warpwave_ir::{Inst, IntPredicate, Op, Result, Type, Value, bail};

use super::image::{Image, Piece};
use super::scalars::Scalar;
use super::{Splitter, Values};
use crate::parts::is_descriptor;

impl Splitter<'_> {
    /// An operation other than `select` whose result or first operand is a fat pointer.
    pub(super) fn fat_pointer_operation(&mut self, inst: Inst, operands: &[Scalar]) -> Result<Values> {
        let (first, bits) = (&operands[0], Type::int(self.types.bits(operands[0].ty)));
        match inst.op {
            Op::PtrAdd => {
                let mut parts = first.limbs.clone();
                parts[0] = self.b.add(parts[0], operands[1].limbs[0]);
                Ok(parts)
            }
            Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) => {
                let mut is_equal = self.b.boolean(true);
                for (&left, &right) in first.limbs.iter().zip(&operands[1].limbs) {
                    let is_same = self.b.icmp(IntPredicate::Eq, left, right);
                    is_equal = self.b.and(is_equal, is_same);
                }
                Ok(smallvec![if predicate == IntPredicate::Eq { is_equal } else { self.b.not(is_equal) }])
            }
            // Only the offset is an address.
            Op::ICmp(predicate) => Ok(smallvec![self.b.icmp(predicate, first.limbs[0], operands[1].limbs[0])]),
            Op::PtrToInt => {
                let limbs = self.recut(&first.limbs, first.ty, bits)?;
                Ok(self.resize_integer(&limbs, bits.width(), inst.ty.width(), false))
            }
            Op::IntToPtr => {
                let whole = Type::int(self.types.bits(inst.ty));
                let limbs = self.resize_integer(&first.limbs, bits.width(), whole.width(), false);
                self.recut(&limbs, whole, inst.ty)
            }
            Op::AddrSpaceCast if is_descriptor(first.ty) => {
                let mut parts = self.recut(&first.limbs, first.ty, Type::I32.vector(4))?;
                parts.insert(0, self.b.constant(Type::I32, 0));
                Ok(parts)
            }
            Op::AddrSpaceCast if self.is_null_or_undefined(&first.limbs) => {
                Ok(self.layout(inst.ty)?.iter().map(|part| self.b.constant(part.ty, 0)).collect())
            }
            Op::AddrSpaceCast => {
                bail!("a cast from address space {} to {} is not supported", first.ty.space(), inst.ty.space())
            }
            op => Err(self.unsupported(op, inst.ty, first.ty)),
        }
    }

    fn is_null_or_undefined(&self, parts: &[Value]) -> bool {
        parts.iter().all(|&part| self.is_undefined(part) || self.b.function.const_bits(part) == Some(0))
    }

    /// The same bits as the parts of another type.
    fn recut(&mut self, parts: &[Value], from: Type, to: Type) -> Result<Values> {
        let image: Image = self.layout(from)?.iter().zip(parts).map(|(&part, &value)| Piece { part, value }).collect();
        Ok(self.layout(to)?.iter().map(|&part| self.gather(&image, part)).collect())
    }
}
