//! Parameters, calls and variadic arguments.
//!
//! A caller stores the further arguments of a variadic call in a buffer on its stack, each in a slot of its allocation
//! size, and passes a generic pointer to it. A `va_list` is such a pointer, to the first slot not yet read.

use warpwave_ir::{Align, AttributeKind, Call, Error, Flags, Inst, Intrinsic, Op, Result, Type, Value, bail};

use super::{Splitter, Values};
use crate::is_register;

/// The most bytes that a `byval` argument may put in the buffer, since it is copied without a loop.
const MAX_COPIED: u64 = 1 << 16;
const COPY_STEP: u64 = 16;

impl Splitter<'_> {
    pub(super) fn parameters(&mut self, signature: Type) -> Result<()> {
        for &param in &self.old.params {
            let ty = self.old.ty(param);
            let parts = if is_register(self.types, ty) {
                Values::from_elem(self.b.function.add_param(ty), 1)
            } else {
                self.layout(ty)?.iter().map(|part| self.b.function.add_param(part.ty)).collect()
            };
            self.define(param, &parts);
            self.check_growth()?;
        }
        if let Some((_, _, true)) = self.types.signature(signature) {
            self.further_arguments = Some(self.b.function.add_param(Type::PTR));
        }
        Ok(())
    }

    pub(super) fn call(&mut self, inst: &Inst, call: Call, operands: &[Value]) -> Result<Values> {
        let parts = match self.types.signature(call.signature) {
            Some((result, fixed, true)) if self.is_function(operands[0]) && operands.len() > fixed.len() => {
                // A target may have replaced the result by its address.
                let (named, further) = operands.split_at(1 + fixed.len() + usize::from(inst.ty != result));
                let mut parts = self.flatten(named)?;
                parts.push(self.fill_buffer(call, fixed.len(), further)?);
                parts
            }
            _ => self.flatten(operands)?,
        };
        self.emit_for_parts(*inst, &parts, inst.ty)
    }

    /// Whether a callee follows the calling convention, which intrinsics and inline assembly do not.
    fn is_function(&self, callee: Value) -> bool {
        match self.old.op(callee) {
            Op::Asm(_) => false,
            Op::Global(id) => !self.b.module[id].is_intrinsic(),
            _ => true,
        }
    }

    /// Stores the arguments from index `first` on, and gives the pointer to pass.
    fn fill_buffer(&mut self, call: Call, first: usize, arguments: &[Value]) -> Result<Value> {
        let attributes = &self.b.module[call.attributes];
        let by_value = |index: usize| attributes.param(first + index).ty(AttributeKind::ByVal);
        let (mut offsets, mut size, mut align) = (Vec::new(), 0, Align::ONE);
        for (index, &argument) in arguments.iter().enumerate() {
            let ty = by_value(index).unwrap_or(self.old.ty(argument));
            let slot_align = self.target.variadic_align(self.types.align(ty));
            offsets.push(slot_align.round_up(size));
            (size, align) = (offsets[index].saturating_add(self.types.size(ty)), align.max(slot_align));
        }
        let buffer = self.reserve_buffer(size, align);
        for (index, (&argument, offset)) in arguments.iter().zip(offsets).enumerate() {
            let (slot, slot_align) = (self.b.offset(buffer, offset as i64), align.at_offset(offset));
            if let Some(ty) = by_value(index) {
                let source = self.first_part(argument)?;
                let source_align = attributes.param(first + index).align().unwrap_or(Align::ONE);
                self.copy_bytes(self.types.size(ty), (slot, slot_align), (source, source_align))?;
            } else {
                let image = self.image(argument, false)?;
                self.store_plain(self.old.ty(argument), slot, slot_align, &image)?;
            }
            self.check_growth()?;
        }
        Ok(self.b.cast(Op::AddrSpaceCast, buffer, Type::PTR))
    }

    /// Grows the function's one buffer. Its content is needed only until the call returns.
    fn reserve_buffer(&mut self, size: u64, align: Align) -> Value {
        let ty = Type::pointer(self.target.stack_space());
        let buffer = *self.argument_buffer.get_or_insert_with(|| {
            let one = self.b.constant(Type::I64, 1);
            let buffer = self.b.function.create(Inst::new(Op::Alloca(Type::I8, Align::ONE), ty), &[one]);
            self.prologue.push(buffer);
            buffer
        });
        if self.b.function.const_bits(self.b.function.operand(buffer, 0)) < Some(size) {
            self.b.function.operands_mut(buffer)[0] = self.b.constant(Type::I64, size);
        }
        if let Op::Alloca(_, reserved) = &mut self.b.function[buffer].op {
            *reserved = align.max(*reserved);
        }
        buffer
    }

    fn copy_bytes(&mut self, size: u64, to: (Value, Align), from: (Value, Align)) -> Result<()> {
        if size > MAX_COPIED {
            bail!("a variadic argument of {size} bytes is larger than the limit of {MAX_COPIED}");
        }
        for offset in (0..size).step_by(COPY_STEP as usize) {
            let ty = Type::I8.vector(COPY_STEP.min(size - offset) as u32);
            let (source, destination) = (self.b.offset(from.0, offset as i64), self.b.offset(to.0, offset as i64));
            let image = self.load_plain(ty, source, from.1.at_offset(offset))?;
            self.store_plain(ty, destination, to.1.at_offset(offset), &image)?;
        }
        Ok(())
    }

    /// `va_start`, `va_copy` or `va_end`.
    pub(super) fn update_argument_list(&mut self, kind: Intrinsic, operands: &[Value]) -> Result<()> {
        let lists = self.flatten(operands)?;
        let cursor = match kind {
            Intrinsic::VaStart => self
                .further_arguments
                .ok_or_else(|| Error::new("`llvm.va_start` is called in a function that is not variadic"))?,
            Intrinsic::VaCopy => self.load_cursor(lists[1]),
            _ => return Ok(()),
        };
        self.store_cursor(lists[0], cursor);
        Ok(())
    }

    /// `va_arg`.
    pub(super) fn next_argument(&mut self, value: Value, list: Value) -> Result<()> {
        let (ty, list) = (self.old.ty(value), self.first_part(list)?);
        let align = self.target.variadic_align(self.types.align(ty));
        let cursor = self.load_cursor(list);
        let address = self.recast(cursor, self.int_type(Type::PTR));
        let negated = self.b.neg(address);
        let padding = self.b.binary_constant(Op::And, negated, align.bytes() - 1);
        let slot = self.b.ptr_add(cursor, padding);
        let next = self.b.offset(slot, self.types.size(ty) as i64);
        self.store_cursor(list, next);
        let image = self.load_plain(ty, slot, align)?;
        self.define_from_image(value, &image)
    }

    fn load_cursor(&mut self, list: Value) -> Value {
        self.b.load(Type::PTR, list, self.types.align(Type::PTR), Flags::empty())
    }

    fn store_cursor(&mut self, list: Value, cursor: Value) {
        self.b.store(list, cursor, self.types.align(Type::PTR), Flags::empty());
    }
}
