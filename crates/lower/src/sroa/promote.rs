//! Rewrites each access of an alloca that qualifies as reads and writes of its slices' variables.

use warpwave_ir::{Flags, Function, Intrinsic, Module, Op, Result, Type, Value};

use super::pointers::Pointers;
use super::slices::{Slice, Slices, int_of_size, lanes_of, members_of};
use crate::{Builder, Rewrite, Variables, rewrite};

pub(super) fn promote(module: &Module, function: &mut Function, pointers: &Pointers, slices: &Slices) -> Result<()> {
    let mut promoter = Promoter { pointers, slices, variables: Variables::new(slices.0.len()) };
    rewrite(module, function, |builder, value| Ok(promoter.visit(builder, value)))?;
    promoter.variables.connect(function);
    Ok(())
}

struct Promoter<'a> {
    pointers: &'a Pointers,
    slices: &'a Slices,
    /// One for each slice.
    variables: Variables,
}

impl Promoter<'_> {
    fn visit(&mut self, builder: &mut Builder, value: Value) -> Rewrite {
        let function = &*builder.function;
        // What a load of this round gives is no pointer of this round: a stored address disqualifies its alloca.
        let position = |index| self.pointers.position(function.operand(value, index));
        match function.op(value) {
            Op::Load(_) if let Some(start) = position(0) => {
                return Rewrite::Replace(self.read(builder, start, builder.ty(value)));
            }
            Op::Store(_) if let Some(start) = position(0) => self.write(builder, start, function.operand(value, 1)),
            Op::Transfer { .. } if position(0).or(position(1)).is_some() => self.transfer(builder, value),
            op if op.marks_lifetime() && position(0).is_some() => {}
            _ if self.pointers.position(value).is_some() => {}
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    }

    fn read(&mut self, builder: &mut Builder, start: u64, ty: Type) -> Value {
        let types = &builder.module.types;
        if ty.is_compound() {
            return members_of(types, ty).fold(builder.undef(ty), |aggregate, (index, member, offset)| {
                let operands =
                    [aggregate, self.read(builder, start + offset, member), builder.constant(Type::I32, index)];
                builder.op(Op::InsertValue, ty, &operands)
            });
        }
        let Some(vector) = lanes_of(types, ty) else { return self.read_scalar(builder, start, ty) };
        let stride = types.store_size(vector.element());
        let lane = |index| self.read_scalar(builder, start + u64::from(index) * stride, vector.element());
        let lanes: Vec<Value> = (0..vector.lanes()).map(lane).collect();
        let vector = builder.build_vector(&lanes);
        builder.reinterpret(vector, ty)
    }

    fn write(&mut self, builder: &mut Builder, start: u64, value: Value) {
        let (types, ty) = (&builder.module.types, builder.ty(value));
        if ty.is_compound() {
            for (index, member, offset) in members_of(types, ty) {
                let index = builder.constant(Type::I32, index);
                let member = builder.op(Op::ExtractValue, member, &[value, index]);
                self.write(builder, start + offset, member);
            }
        } else if let Some(vector) = lanes_of(types, ty) {
            let (value, stride) = (builder.reinterpret(value, vector), types.store_size(vector.element()));
            for index in 0..vector.lanes() {
                let lane = builder.extract_lane(value, index);
                self.write_scalar(builder, start + u64::from(index) * stride, lane);
            }
        } else {
            self.write_scalar(builder, start, value);
        }
    }

    /// The first and the last slice may reach beyond the scalar.
    fn read_scalar(&mut self, builder: &mut Builder, start: u64, ty: Type) -> Value {
        let end = start + builder.module.types.store_size(ty);
        let mut whole = None;
        for index in self.slices.within(start..end) {
            let slice = self.slices.0[index];
            let value = self.variables.read(builder, index, slice.ty);
            if is_undefined(builder, value) {
                continue;
            }
            if (slice.start, slice.end) == (start, end) {
                return convert(builder, value, ty);
            }
            let bytes = bytes_from(builder, value, start.saturating_sub(slice.start), int_of_size(end - start));
            let placed = builder.binary_constant(Op::Shl, bytes, 8 * slice.start.saturating_sub(start));
            whole = Some(whole.map_or(placed, |lower| builder.or(lower, placed)));
        }
        match whole {
            Some(whole) => convert(builder, whole, ty),
            None => builder.undef(ty),
        }
    }

    fn write_scalar(&mut self, builder: &mut Builder, start: u64, value: Value) {
        for index in self.slices.within(start..start + builder.module.types.store_size(builder.ty(value))) {
            let slice = self.slices.0[index];
            let piece = bytes_from(builder, value, slice.start - start, slice.ty);
            self.variables.write(builder, index, piece);
        }
    }

    /// Moves one slice at a time, and reads them all before it writes any, as the two ranges may overlap.
    fn transfer(&mut self, builder: &mut Builder, transfer: Value) {
        let function = &*builder.function;
        let (Op::Transfer { kind, to, from }, &[destination, source, length]) =
            (function.op(transfer), function.operands(transfer))
        else {
            return;
        };
        let (written, read) = (self.pointers.position(destination), self.pointers.position(source));
        let (Some(start), Some(length @ 1..)) = (written.or(read), function.const_bits(length)) else { return };
        let (slices, indices) = (self.slices, self.slices.within(start..start + length));
        let fetch = |slice: &Slice| match (slice.start - start, read) {
            _ if kind == Intrinsic::Memset => repeat_byte(builder, source, slice),
            (offset, Some(read)) => self.read_scalar(builder, read + offset, slice.ty),
            (offset, None) => {
                let address = builder.offset_inside(source, offset as i64);
                builder.load(slice.ty, address, from.at_offset(offset), Flags::empty())
            }
        };
        let values: Vec<Value> = slices.0[indices.clone()].iter().map(fetch).collect();
        for (index, value) in indices.zip(values) {
            if written.is_some() {
                self.variables.write(builder, index, value);
            } else if !is_undefined(builder, value) {
                let offset = slices.0[index].start - start;
                let address = builder.offset_inside(destination, offset as i64);
                builder.store(address, value, to.at_offset(offset), Flags::empty());
            }
        }
    }
}

fn is_undefined(builder: &Builder, value: Value) -> bool {
    matches!(builder.function.op(value), Op::Undef | Op::Poison)
}

/// The value's bits as another scalar or small vector, cut off or filled up with zeros.
fn convert(builder: &mut Builder, value: Value, to: Type) -> Value {
    let types = &builder.module.types;
    let (from_bits, to_bits) = (types.bits(builder.ty(value)), types.bits(to));
    if from_bits == to_bits {
        return builder.reinterpret(value, to);
    }
    let bits = builder.reinterpret(value, Type::int(from_bits));
    let bits = builder.resize(bits, Type::int(to_bits), false);
    builder.reinterpret(bits, to)
}

/// What lies `offset` bytes into `value` in memory. Poison becomes undef, which leaves its neighbours intact.
fn bytes_from(builder: &mut Builder, mut value: Value, offset: u64, to: Type) -> Value {
    if is_undefined(builder, value) {
        return builder.undef(to);
    }
    if offset > 0 {
        let bits = builder.reinterpret(value, Type::int(builder.module.types.bits(builder.ty(value))));
        value = builder.binary_constant(Op::LShr, bits, 8 * offset);
    }
    convert(builder, value, to)
}

fn repeat_byte(builder: &mut Builder, byte: Value, slice: &Slice) -> Value {
    if builder.function.const_bits(byte) == Some(0) {
        return builder.constant(slice.ty, 0);
    }
    let size = slice.end - slice.start;
    let mut bits = bytes_from(builder, byte, 0, int_of_size(size));
    for doubling in 0..size.next_power_of_two().ilog2() {
        let shifted = builder.binary_constant(Op::Shl, bits, 8 << doubling);
        bits = builder.or(bits, shifted);
    }
    convert(builder, bits, slice.ty)
}
