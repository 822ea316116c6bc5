//! The instructions that touch memory.

use warpwave_ir::{Access, Align, Flags, Function, IntPredicate, Intrinsic, Op, RmwOp, Type, Value};

use crate::datum::{Datum, Scalar};
use crate::float_intrinsics::extreme;
use crate::machine::Machine;
use crate::operations::cannot_run;
use crate::{Result, float, image, integer};

fn type_in_memory(access: Access, ty: Type) -> Type {
    access.narrow.map_or(ty, |narrow| Type::int(narrow.bits()))
}

/// Truncates or extends between a register and narrower memory.
fn convert(access: Access, value: &Datum, to: Type) -> Datum {
    let Some(narrow) = access.narrow else { return value.clone() };
    let op = if narrow.is_signed() { Op::SExt } else { Op::ZExt };
    integer::resize(op, Flags::empty(), value.scalar(), &Scalar::new(to, 0_u8)).into()
}

impl Machine<'_> {
    pub fn read(&mut self, ty: Type, address: &Scalar, align: Align) -> Result<Datum> {
        self.rely_on(address);
        Ok(image::decode(self.types, ty, &self.memory.read(address, self.types.store_size(ty), align)?))
    }

    pub fn write(&mut self, ty: Type, address: &Scalar, value: &Datum, align: Align) -> Result<()> {
        self.rely_on(address);
        self.memory.write(address, &image::encode(self.types, ty, value), align)
    }

    /// The address and alignment of the value at `index` among those that one access moves.
    fn slot(&self, address: &Scalar, access: Access, ty: Type, index: usize) -> (Scalar, Align) {
        let offset = index as u64 * self.types.store_size(ty);
        (address.like(&address.bits + offset).tainted_if(!address.is_defined()), access.align.at_offset(offset))
    }

    pub fn load(&mut self, function: &Function, load: Value, access: Access, address: &Scalar) -> Result<Datum> {
        let parts = function.parts(load).enumerate().map(|(index, part)| {
            let ty = type_in_memory(access, function.ty(part));
            let (address, align) = self.slot(address, access, ty, index);
            Ok(convert(access, &self.read(ty, &address, align)?, function.ty(part)))
        });
        parts.collect::<Result<_>>().map(Datum::from_parts)
    }

    pub fn store(&mut self, function: &Function, store: Value, access: Access, operands: &[Datum]) -> Result<Datum> {
        for (index, (&operand, value)) in function.operands(store).iter().zip(operands).skip(1).enumerate() {
            let ty = type_in_memory(access, function.ty(operand));
            let (address, align) = self.slot(operands[0].scalar(), access, ty, index);
            self.write(ty, &address, &convert(access, value, ty), align)?;
        }
        Ok(Datum::default())
    }

    pub fn read_modify_write(
        &mut self,
        op: RmwOp,
        access: Access,
        register: Type,
        operands: &[Datum],
    ) -> Result<Datum> {
        let [address, value] = operands else { return Err(cannot_run(Op::AtomicRmw(op, access))) };
        let ty = type_in_memory(access, register);
        let (old, value) = (self.read(ty, address.scalar(), access.align)?, convert(access, value, ty));
        let lanes = old.items().iter().zip(value.items()).map(|(old, value)| modify(op, old.scalar(), value.scalar()));
        let new = Datum::from_parts(lanes.map(|lane| lane.map(Datum::Scalar)).collect::<Result<_>>()?);
        self.write(ty, address.scalar(), &new, access.align)?;
        Ok(convert(access, &old, register))
    }

    /// The old value, and whether it was the expected one.
    pub fn compare_exchange(
        &mut self,
        access: Access,
        address: &Scalar,
        expected: &Datum,
        new: &Datum,
    ) -> Result<[Datum; 2]> {
        let register = expected.scalar().ty;
        let ty = type_in_memory(access, register);
        let old = self.read(ty, address, access.align)?;
        let equal =
            integer::compare(IntPredicate::Eq, Flags::empty(), old.scalar(), convert(access, expected, ty).scalar());
        self.rely_on(&equal);
        if !equal.is_zero() {
            self.write(ty, address, &convert(access, new, ty), access.align)?;
        }
        Ok([convert(access, &old, register), equal.into()])
    }

    /// An exchange of two limbs in legal form: `[address, new...]`, or `[address, expected..., new...]`.
    pub fn exchange_limbs(&mut self, access: Access, operands: &[Datum]) -> Result<Datum> {
        let (address, limbs) = (operands[0].scalar(), Type::I64.vector(2));
        let (expected, new) = operands[1..].split_at(operands.len() - 3);
        let old = self.read(limbs, address, access.align)?;
        if expected.iter().zip(old.items()).all(|(expected, old)| expected.scalar().bits == old.scalar().bits) {
            self.write(limbs, address, &Datum::List(new.to_vec()), access.align)?;
        }
        Ok(old)
    }

    /// Any of the intrinsics that copy or set memory.
    pub fn transfer(&mut self, kind: Intrinsic, [to, from]: [Align; 2], operands: &[Datum]) -> Result<Datum> {
        let [destination, source, length, ..] = operands else { return Err(cannot_run(Op::Intrinsic(kind))) };
        let (destination, size) = (destination.scalar(), length.scalar().to_u64());
        self.rely_on(length.scalar());
        if size > 0 {
            self.rely_on(destination);
        }
        let mut bytes = self.memory.read(destination, size, to)?;
        if matches!(kind, Intrinsic::Memset | Intrinsic::MemsetInline) {
            bytes.fill(image::encode(self.types, source.scalar().ty, source)[0]);
        } else if size > 0 {
            self.rely_on(source.scalar());
            bytes = self.memory.read(source.scalar(), size, from)?;
            let distance = self.memory.offset(destination).abs_diff(self.memory.offset(source.scalar()));
            if kind != Intrinsic::Memmove && (1..size).contains(&distance) {
                return Err(crate::Fault::Undefined("a memcpy between ranges that overlap"));
            }
        }
        self.memory.write(destination, &bytes, to)?;
        Ok(Datum::default())
    }

    /// Moves the enabled lanes from memory into `lanes`, or the other way. `addresses` may be that of the first lane.
    pub fn masked(&mut self, stores: bool, addresses: &Datum, mask: &Datum, lanes: &Datum) -> Result<Datum> {
        let mut lanes = lanes.items().to_vec();
        for (index, lane) in lanes.iter_mut().enumerate() {
            self.rely_on(mask.lane(index));
            if mask.lane(index).is_zero() {
                continue;
            }
            let (ty, step) = (lane.scalar().ty, if let Datum::Scalar(_) = addresses { index } else { 0 });
            let (address, align) = self.slot(addresses.lane(index), Access::plain(Align::ONE), ty, step);
            if stores { self.write(ty, &address, lane, align)? } else { *lane = self.read(ty, &address, align)? }
        }
        Ok(if stores { Datum::default() } else { Datum::List(lanes) })
    }
}

fn modify(op: RmwOp, old: &Scalar, value: &Scalar) -> Result<Scalar> {
    let none = Flags::empty();
    let binary = |op| integer::binary(op, none, old, value);
    let intrinsic = |kind| integer::binary_intrinsic(kind, old, value).ok_or_else(|| cannot_run(Op::Intrinsic(kind)));
    let computed = |bits| Ok(old.like(bits).tainted_if(!old.is_defined() || !value.is_defined()));
    match op {
        RmwOp::Xchg => Ok(value.clone()),
        RmwOp::Add => binary(Op::Add),
        RmwOp::Sub => binary(Op::Sub),
        RmwOp::And => binary(Op::And),
        RmwOp::Or => binary(Op::Or),
        RmwOp::Xor => binary(Op::Xor),
        RmwOp::Nand => integer::binary(Op::Xor, none, &binary(Op::And)?, &old.wrapping(&(-1).into())),
        RmwOp::Max => intrinsic(Intrinsic::SMax),
        RmwOp::Min => intrinsic(Intrinsic::SMin),
        RmwOp::UMax => intrinsic(Intrinsic::UMax),
        RmwOp::UMin => intrinsic(Intrinsic::UMin),
        RmwOp::USubSat => intrinsic(Intrinsic::USubSat),
        RmwOp::UIncWrap => computed(if old.bits >= value.bits { 0_u8.into() } else { &old.bits + 1_u8 }),
        RmwOp::UDecWrap => {
            computed(if old.is_zero() || old.bits > value.bits { value.bits.clone() } else { &old.bits - 1_u8 })
        }
        RmwOp::USubCond => computed(if old.bits >= value.bits { &old.bits - &value.bits } else { old.bits.clone() }),
        RmwOp::FAdd => Ok(float::binary(Op::FAdd, none, old, value)),
        RmwOp::FSub => Ok(float::binary(Op::FSub, none, old, value)),
        RmwOp::FMax => Ok(extreme(Intrinsic::MaxNum, old, value)),
        RmwOp::FMin => Ok(extreme(Intrinsic::MinNum, old, value)),
        RmwOp::FMaximum => Ok(extreme(Intrinsic::Maximum, old, value)),
        RmwOp::FMinimum => Ok(extreme(Intrinsic::Minimum, old, value)),
    }
}
