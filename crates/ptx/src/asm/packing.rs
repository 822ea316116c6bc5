//! Moves a value between the registers of its parts and the one register that its constraint asks for.
//!
//! Only bits move. A value that is narrower than the register gets zeros above it, and a wider scalar is cut off.

use warpwave_ir::{Result, bail};
use warpwave_lower::asm::Held;

use crate::select::registers::resize_into;
use crate::syntax::{Braces, Class, Register, emit};
use crate::writer::Writer;

/// Whether the value's own register will do.
pub fn is_exact(w: &Writer, parts: &[Held], class: Class) -> bool {
    matches!(parts, [(part, value)] if part.bits == class.bits() && w.class(*value) == class)
}

/// A register with the bits of the parts from `offset` on.
pub fn gather(w: &mut Writer, parts: &[Held], offset: u64, class: Class) -> Result<Register> {
    if is_exact(w, parts, class) {
        return Ok(w.register(parts[0].1));
    }
    let whole = w.temporary(class);
    match *parts {
        [] if class != Class::B128 => emit!(w, "mov", class; whole, 0),
        [(part, value)] if part.bit_offset == offset && class != Class::B128 => {
            let source = w.register(value);
            resize_into(w, whole, source, false);
            if part.bits < source.class.bits().min(class.bits()) {
                emit!(w, "and", class; whole, whole, u64::MAX >> (64 - part.bits));
            }
        }
        _ => {
            let (half, middle, low, high) = halve(parts, offset, class)?;
            let halves = [gather(w, low, offset, half)?, gather(w, high, middle, half)?];
            emit!(w, "mov", class; whole, Braces(halves));
        }
    }
    Ok(whole)
}

/// Fills the parts from `whole`, which has their bits from `offset` on.
pub fn scatter(w: &mut Writer, parts: &[Held], offset: u64, whole: Register) -> Result<()> {
    match *parts {
        [] => {}
        [(_, value)] if w.assign(value) == whole => {}
        [(part, value)] if part.bit_offset == offset && whole.class != Class::B128 => {
            let target = w.assign(value);
            resize_into(w, target, whole, false);
        }
        _ => {
            let (half, middle, low, high) = halve(parts, offset, whole.class)?;
            let halves = [w.temporary(half), w.temporary(half)];
            emit!(w, "mov", whole.class; Braces(halves), whole);
            scatter(w, low, offset, halves[0])?;
            scatter(w, high, middle, halves[1])?;
        }
    }
    Ok(())
}

/// The class of half a register, where its upper half starts, and the parts in each half.
fn halve(parts: &[Held], offset: u64, class: Class) -> Result<(Class, u64, &[Held], &[Held])> {
    let half = class.bits() / 2;
    let middle = offset + u64::from(half);
    let (low, high) = parts.split_at(parts.partition_point(|(part, _)| part.bit_offset < middle));
    let overhangs =
        |parts: &[Held], end| parts.last().is_some_and(|(part, _)| part.bit_offset + u64::from(part.bits) > end);
    if half < 16 || overhangs(low, middle) || overhangs(high, middle + u64::from(half)) {
        bail!("an operand of inline assembly does not fit the register that its constraint asks for");
    }
    Ok((Class::holding(half), middle, low, high))
}
