//! The instructions that neither touch memory nor transfer control. Constant expressions come here too.

use num_bigint::BigInt;
use warpwave_ir::{Compound, Flags, Op, Type};

use crate::datum::{Datum, Scalar, State, ones};
use crate::machine::Machine;
use crate::{Fault, Result, float, image, integer};

/// Applies `operation` to each lane of a result of type `ty`.
fn lanewise(ty: Type, mut operation: impl FnMut(usize) -> Result<Scalar>) -> Result<Datum> {
    if !ty.is_vector() {
        return operation(0).map(Datum::Scalar);
    }
    (0..ty.lanes() as usize).map(|lane| operation(lane).map(Datum::Scalar)).collect::<Result<_>>().map(Datum::List)
}

fn poison(model: &Datum) -> Datum {
    model.map(&|scalar| scalar.clone().poison_if(true))
}

fn freeze(value: &Scalar) -> Scalar {
    if value.is_poison() {
        Scalar { undefined: ones(value.width), state: State::Plain, ..value.clone() }
    } else {
        value.clone()
    }
}

fn position(index: &Datum) -> usize {
    index.scalar().to_u64() as usize
}

fn insert(whole: &Datum, member: &Datum, path: &[Datum]) -> Datum {
    let Some((index, rest)) = path.split_first() else { return member.clone() };
    let mut items = whole.items().to_vec();
    let Some(item) = items.get_mut(position(index)) else { return poison(whole) };
    *item = insert(item, member, rest);
    Datum::List(items).tainted_if(!index.scalar().is_defined())
}

fn extract(whole: &Datum, index: &Datum) -> Datum {
    let item = whole.items().get(position(index)).cloned();
    item.unwrap_or_else(|| poison(&whole.items()[0])).tainted_if(!index.scalar().is_defined())
}

fn shuffle(left: &Datum, right: &Datum, mask: &Datum) -> Datum {
    let lanes = Datum::List([left.items(), right.items()].concat());
    let pick =
        |index: &Datum| if index.scalar().is_defined() { extract(&lanes, index) } else { poison(&left.items()[0]) };
    Datum::List(mask.items().iter().map(pick).collect())
}

fn select(flags: Flags, condition: &Datum, if_true: &Datum, if_false: &Datum) -> Datum {
    let Datum::Scalar(condition) = condition else {
        let lanes = condition.items().iter().zip(if_true.items()).zip(if_false.items());
        return Datum::List(lanes.map(|((condition, yes), no)| select(flags, condition, yes, no)).collect());
    };
    let chosen = if condition.is_zero() { if_false } else { if_true };
    chosen.map(&|scalar| float::apply_flags(scalar.clone(), flags, &[]).tainted_if(!condition.is_defined()))
}

impl Machine<'_> {
    pub fn compute(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Datum]) -> Result<Datum> {
        Ok(match (op, operands) {
            (Op::Freeze, [value]) => value.map(&freeze),
            (Op::Bitcast, [value]) => self.bitcast(value, ty),
            (Op::Select, [condition, if_true, if_false]) => select(flags, condition, if_true, if_false),
            (Op::BuildVector, lanes) => Datum::List(lanes.to_vec()),
            (Op::ExtractElement | Op::ExtractValue, [whole, path @ ..]) => {
                path.iter().fold(whole.clone(), |whole, index| extract(&whole, index))
            }
            (Op::InsertElement | Op::InsertValue, [whole, member, path @ ..]) => insert(whole, member, path),
            (Op::ShuffleVector, [left, right, mask]) => shuffle(left, right, mask),
            (Op::Gep(pointee), [base, indices @ ..]) => {
                lanewise(ty, |lane| self.address(pointee, base, indices, lane))?
            }
            (Op::PtrAdd, [base, bytes @ ..]) => lanewise(ty, |lane| self.address(Type::I8, base, bytes, lane))?,
            (_, [value]) => lanewise(ty, |lane| self.unary(op, flags, value.lane(lane), ty.element()))?,
            (_, [left, right]) => lanewise(ty, |lane| self.binary(op, flags, left.lane(lane), right.lane(lane)))?,
            _ => return Err(cannot_run(op)),
        })
    }

    fn unary(&self, op: Op, flags: Flags, value: &Scalar, to: Type) -> Result<Scalar> {
        use Op::*;
        Ok(match op {
            FNeg => float::apply_flags(float::with_sign(value, !value.sign_bit()), flags, &[]),
            Trunc | ZExt | SExt | PtrToInt | IntToPtr => {
                integer::resize(op, flags, value, &Scalar::of(self.types, to, 0_u8))
            }
            FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp => float::cast(op, flags, value, to),
            AddrSpaceCast => self.memory.cast(value, to).tainted_if(!value.is_defined()),
            _ => return Err(cannot_run(op)),
        })
    }

    fn binary(&mut self, op: Op, flags: Flags, left: &Scalar, right: &Scalar) -> Result<Scalar> {
        if matches!(op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem) {
            self.rely_on(right);
        }
        match op {
            _ if left.ty != right.ty => Err(cannot_run(op)),
            Op::ICmp(predicate) => Ok(integer::compare(predicate, flags, left, right)),
            Op::FCmp(predicate) => Ok(float::compare(predicate, flags, left, right)),
            _ if op.is_int_binary() => integer::binary(op, flags, left, right),
            _ if op.is_float_binary() => Ok(float::binary(op, flags, left, right)),
            _ => Err(cannot_run(op)),
        }
    }

    fn bitcast(&self, value: &Datum, to: Type) -> Datum {
        let from = match value {
            Datum::Scalar(scalar) => scalar.ty,
            Datum::List(lanes) => value.lane(0).ty.vector(lanes.len() as u32),
        };
        image::decode(self.types, to, &image::encode(self.types, from, value))
    }

    /// One lane of a `getelementptr`.
    fn address(&self, pointee: Type, base: &Datum, indices: &[Datum], lane: usize) -> Result<Scalar> {
        let (mut ty, mut offset) = (pointee, BigInt::ZERO);
        for (depth, index) in indices.iter().map(|index| index.lane(lane)).enumerate() {
            match self.types.compound(ty) {
                _ if depth == 0 => {}
                Some(Compound::Array { element, .. }) => ty = *element,
                None => ty = ty.element(),
                Some(_) => {
                    let (field, start) =
                        self.types.member(ty, index.to_u64()).ok_or_else(|| cannot_run(Op::Gep(pointee)))?;
                    (ty, offset) = (field, offset + start);
                    continue;
                }
            }
            offset += index.number(true) * self.types.size(ty);
        }
        let base = base.lane(lane);
        let defined = base.is_defined() && indices.iter().all(|index| index.lane(lane).is_defined());
        // Only the bits that the index type covers take part.
        let low = Scalar::new(self.types.index_type(base.ty), base.bits.clone());
        let sum = low.wrapping(&(low.number(false) + offset));
        Ok(base.like(&base.bits ^ low.bits ^ sum.bits).tainted_if(!defined))
    }
}

pub fn cannot_run(op: Op) -> Fault {
    Fault::Unsupported(format!("`{}` cannot run with these operands", op.keyword()))
}
