//! `getelementptr` as byte arithmetic: an addition for each variable index, then one for all the constant ones.

use smallvec::SmallVec;
use warpwave_ir::{Compound, Error, Flags, Inst, Op, Result, Type, Value};

use crate::Builder;

pub(super) fn build(builder: &mut Builder, over: Type, gep: Inst, operands: &[Value]) -> Result<Value> {
    let types = &builder.module.types;
    let index_type = types.index_type(gep.ty);
    let no_wrap = gep.flags & (Flags::NSW | Flags::NUW);
    let mut steps = SmallVec::<[Value; 4]>::new();
    let (mut inside, mut constant) = (over, 0u64);
    let mut is_reordered = false;
    for (position, &index) in operands[1..].iter().enumerate() {
        let known = builder.function.const_signed(index);
        match types.compound(inside) {
            _ if position == 0 => {}
            Some(Compound::Array { element, .. }) => inside = *element,
            Some(_) => {
                let field = known.and_then(|field| types.member(inside, field as u64));
                let (ty, offset) = field.ok_or_else(|| Error::new("an index into a struct names no field"))?;
                (inside, constant) = (ty, constant.wrapping_add(offset));
                continue;
            }
            None => inside = inside.element(),
        }
        let stride = types.size(inside);
        if let Some(known) = known {
            constant = constant.wrapping_add(stride.wrapping_mul(known as u64));
            continue;
        }
        is_reordered |= constant != 0;
        let index = in_every_lane(builder, index, gep.ty);
        let operands = [builder.resize(index, index_type, true), builder.constant(index_type, stride)];
        steps.push(builder.emit(Inst::new(Op::Mul, index_type).with_flags(no_wrap), &operands));
    }
    if constant != 0 {
        steps.push(builder.signed(index_type, constant as i64));
    }
    // Reordered steps may leave the object on their way, unless they all go upward.
    let is_sound = !is_reordered || gep.flags.contains(Flags::NUW);
    let add = Inst::new(Op::PtrAdd, gep.ty).with_flags(if is_sound { gep.flags } else { Flags::empty() });
    let base = in_every_lane(builder, operands[0], gep.ty);
    Ok(steps.into_iter().fold(base, |address, step| builder.emit(add, &[address, step])))
}

fn in_every_lane(builder: &mut Builder, value: Value, shape: Type) -> Value {
    if builder.ty(value).is_vector() == shape.is_vector() {
        return value;
    }
    builder.build_vector(&vec![value; shape.lanes() as usize])
}
