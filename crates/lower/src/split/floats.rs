//! Float operations that the target wants widened.
//!
//! `float` has over twice the precision of either 16-bit type, so rounding twice is harmless for sums, products,
//! quotients and roots. The operations that it would harm, such as `fma` and conversions, are left to `expand`.

use warpwave_ir::{Inst, Intrinsic, Op, Result, Type, Value};

use super::integers::wider;
use super::{Splitter, Values};

fn is_short(ty: Type) -> bool {
    matches!(ty, Type::F16 | Type::BF16)
}

impl Splitter<'_> {
    pub(super) fn widen_float(&mut self, inst: Inst, operands: &[Value]) -> Result<Option<Value>> {
        use Intrinsic::*;
        let from = self.b.ty(operands[0]);
        Ok(Some(match inst.op {
            Op::SiToFp | Op::UiToFp if let Some(wider) = wider(from) => {
                let value = self.b.resize(operands[0], wider, inst.op == Op::SiToFp);
                self.apply(inst, &[value])?
            }
            Op::FpToSi | Op::FpToUi if let Some(wider) = wider(inst.ty) => {
                let result = self.apply(inst.with_type(wider), operands)?;
                self.b.cast(Op::Trunc, result, inst.ty)
            }
            Op::Intrinsic(FMulAdd) => {
                let product = self.apply(inst.with_op(Op::FMul), &operands[..2])?;
                self.apply(inst.with_op(Op::FAdd), &[product, operands[2]])?
            }
            // In a wider type these would give another answer.
            Op::FNeg | Op::Intrinsic(Fma | FAbs | CopySign | IsFpClass) => return Ok(None),
            op if is_short(from) && !op.is_cast() => self.in_float(inst, operands)?,
            _ => return Ok(None),
        }))
    }

    fn in_float(&mut self, inst: Inst, operands: &[Value]) -> Result<Value> {
        let mut widened = Values::from_slice(operands);
        for operand in &mut widened {
            if is_short(self.b.ty(*operand)) {
                *operand = self.apply(Inst::new(Op::FpExt, Type::F32), &[*operand])?;
            }
        }
        if !is_short(inst.ty) {
            return self.apply(inst, &widened);
        }
        let result = self.apply(inst.with_type(Type::F32), &widened)?;
        self.apply(Inst::new(Op::FpTrunc, inst.ty), &[result])
    }
}
