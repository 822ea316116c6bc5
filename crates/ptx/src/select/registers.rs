//! Moves bits between registers: of different widths, of halves and wholes, and of predicates.

use warpwave_ir::Value;

use super::operands;
use crate::syntax::{Braces, Class, Register, emit};
use crate::writer::Writer;

/// Truncates or extends the integer in `source`. A predicate is an integer of one bit.
pub fn resize_into(w: &mut Writer, target: Register, source: Register, signed: bool) {
    match (target.class, source.class) {
        (to, from) if to == from => emit!(w, "mov", to; target, source),
        (to, Class::Pred) => emit!(w, "selp", to; target, if signed { -1 } else { 1 }, 0, source),
        (Class::Pred, from) => {
            let low_bit = w.temporary(from);
            emit!(w, "and", from; low_bit, source, 1);
            emit!(w, "setp.ne", from; target, low_bit, 0);
        }
        (to, from) => emit!(w, "cvt", to.integer(signed), from.integer(signed); target, source),
    }
}

/// `source` itself, if it has that class.
pub fn resize(w: &mut Writer, source: Register, class: Class, signed: bool) -> Register {
    if source.class == class {
        return source;
    }
    let target = w.temporary(class);
    resize_into(w, target, source, signed);
    target
}

/// One register with the bits of all the values, the first lowest.
pub fn pack(w: &mut Writer, values: &[Value]) -> Register {
    if let &[only] = values {
        return w.register(only);
    }
    let whole = w.temporary(Class::holding(w.class(values[0]).bits() * values.len() as u32));
    pack_into(w, whole, values);
    whole
}

pub fn pack_into(w: &mut Writer, whole: Register, values: &[Value]) {
    let pieces: smallvec::SmallVec<[Register; 4]> = values.iter().map(|&value| w.register(value)).collect();
    emit!(w, "mov", whole.class; whole, Braces(pieces));
}

/// Copies one half of `whole`.
pub fn unpack_half(w: &mut Writer, target: Register, whole: Register, high: bool) {
    // The sink `_` would do for the other half, but only from PTX 7.1 on.
    let other = w.temporary(target.class);
    emit!(w, "mov", whole.class; Braces(if high { [other, target] } else { [target, other] }), whole);
}

pub fn select(w: &mut Writer, value: Value) {
    let [condition, if_true, if_false] = operands(w, value);
    let class = w.class(value);
    match (class, w.immediate(if_true), w.immediate(if_false)) {
        (Class::Pred, _, Some(0)) => emit!(w, "and.pred"; value, condition, if_true),
        (Class::Pred, Some(-1), _) => emit!(w, "or.pred"; value, condition, if_false),
        (Class::Pred, ..) => {
            let [otherwise, first, second] = [(); 3].map(|()| w.temporary(Class::Pred));
            emit!(w, "not.pred"; otherwise, condition);
            emit!(w, "and.pred"; first, condition, if_true);
            emit!(w, "and.pred"; second, otherwise, if_false);
            emit!(w, "or.pred"; value, first, second);
        }
        _ => emit!(w, "selp", class; value, if_true, if_false, condition),
    }
}
