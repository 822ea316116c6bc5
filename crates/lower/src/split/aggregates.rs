//! Structs and arrays. A member is a range of its aggregate's parts, so no instruction is needed to reach it.

use std::ops::Range;

use cranelift_entity::EntityRef;
use warpwave_ir::{Error, Inst, Op, Result, Type, Value};

use super::{Span, Splitter, Values};

/// Up to this many parts, copying them is cheaper than finding out whether they may be changed in place.
const CHEAP_COPY: u32 = 64;

impl Splitter<'_> {
    pub(super) fn extract_value(&mut self, value: Value, operands: &[Value]) -> Result<()> {
        let whole = self.span(operands[0])?;
        let member = self.member_parts(self.old.ty(operands[0]), &operands[1..])?;
        self.spans[value.index()] = Some(Span { start: whole.start + member.start as u32, len: member.len() as u32 });
        Ok(())
    }

    pub(super) fn insert_value(&mut self, value: Value, operands: &[Value]) -> Result<()> {
        let member = self.member_parts(self.old.ty(value), &operands[2..])?;
        let parts = self.parts(operands[1])?;
        self.define_updated(value, operands[0], member.start, &parts)
    }

    /// Defines `value` as `base` with other parts from index `first` on. A long chain of insertions works in place,
    /// which keeps it linear.
    pub(super) fn define_updated(&mut self, value: Value, base: Value, first: usize, parts: &[Value]) -> Result<()> {
        let mut span = self.span(base)?;
        let owns_parts = matches!(self.old.op(base), Op::InsertValue | Op::InsertElement);
        if !(owns_parts && span.len > CHEAP_COPY && self.has_one_use(base)) {
            let start = self.pool.len() as u32;
            self.pool.extend_from_within(span.range());
            span.start = start;
        }
        self.pool[span.range()][first..][..parts.len()].copy_from_slice(parts);
        self.spans[value.index()] = Some(span);
        Ok(())
    }

    /// A select of any type whose condition is a scalar.
    pub(super) fn select_whole(&mut self, inst: &Inst, operands: &[Value]) -> Result<Values> {
        let condition = self.first_part(operands[0])?;
        let (if_true, if_false) = (self.parts(operands[1])?, self.parts(operands[2])?);
        self.select_parts(inst.flags, condition, &if_true, &if_false)
    }

    fn has_one_use(&mut self, old: Value) -> bool {
        if self.use_counts.is_empty() {
            self.use_counts = vec![0; self.old.value_count()];
            for operand in self.old.instructions().flat_map(|user| self.old.operands(user)) {
                self.use_counts[operand.index()] += 1;
            }
        }
        self.use_counts[old.index()] == 1
    }

    /// Which of an aggregate's parts belong to the member at the end of a path of indices.
    fn member_parts(&mut self, aggregate: Type, path: &[Value]) -> Result<Range<usize>> {
        let layout = self.layout(aggregate)?;
        let (mut ty, mut start) = (aggregate, 0);
        for &index in path {
            let member = self.old.const_bits(index).and_then(|index| self.types.member(ty, index));
            let (member, offset) = member.ok_or_else(|| Error::new("an aggregate has no member at this index"))?;
            (ty, start) = (member, start + offset);
        }
        let first_from = |offset: u64| layout.partition_point(|part| part.bit_offset / 8 < offset);
        Ok(first_from(start)..first_from(start + self.types.size(ty)))
    }
}
