//! Moves, conversions of addresses, and the stack pointer.

use warpwave_sim::{Cause, Class, fault};

use super::Decoder;
use crate::lanes::{Destination, Source};
use crate::memory::Place;
use crate::op::Op;
use crate::syntax::Operand;
use crate::types::{Space, Type};

pub fn mov(decoder: &mut Decoder) -> Result<Op, Cause> {
    let is_vector = decoder.choice(&[("v2", ()), ("v4", ())]).is_some();
    let ty = decoder.ty()?;
    if let Some(shift) = clock(decoder.peek(1)) {
        decoder.operand(1)?;
        return Ok(read_clock(decoder.destination(0)?, shift));
    }
    let [to, from] = [decoder.elements(0)?.len(), decoder.elements(1)?.len()];
    if to == 1 && from == 1 && ty != Type::B128 {
        return Ok(Op::map(Class::Vector, decoder.destination(0)?, [decoder.source(1, ty)?], |[value]| value));
    }
    let destinations = decoder.destinations(0)?;
    let bits = ty.bits() * if is_vector { to as u32 } else { 1 };
    let part = |count: usize| {
        let mut types = [Type::B8, Type::B16, Type::B32, Type::B64, Type::B128].into_iter();
        let part = types.find(|part| part.bits() as usize * count == bits as usize);
        part.filter(|_| bits <= 128).ok_or_else(|| Cause::new("its operands do not add up to its type"))
    };
    let sources = decoder.sources(1, part(from)?)?;
    let widths = [part(destinations.len())?.bits(), part(sources.len())?.bits()];
    Ok(repack(destinations, sources, widths))
}

/// Joins the sources, lowest first, and splits them among the destinations.
fn repack(destinations: Vec<Destination>, sources: Vec<Source>, [to, from]: [u32; 2]) -> Op {
    Op::each(Class::Vector, move |lanes, lane| {
        let join = |bits: u128, &source| bits.unbounded_shl(from) | u128::from(lanes.get(source, lane));
        let mut bits = sources.iter().rev().fold(0, join);
        for &destination in &destinations {
            lanes.set(destination, lane, bits as u64);
            bits = bits.unbounded_shr(to);
        }
        Ok(())
    })
}

/// If the operand is a clock, the first of its bits that it gives.
fn clock(operand: Option<&Operand>) -> Option<u32> {
    match operand? {
        Operand::Name("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo") => Some(0),
        Operand::Name("%clock_hi" | "%globaltimer_hi") => Some(32),
        _ => None,
    }
}

/// Clocks count instructions, so that a run gives the same results whether or not it is timed.
fn read_clock(destination: Destination, shift: u32) -> Op {
    Op::each(Class::Scalar, move |lanes, lane| {
        lanes.set(destination, lane, lanes.threads.steps >> shift);
        Ok(())
    })
}

pub fn cvta(decoder: &mut Decoder) -> Result<Op, Cause> {
    let (to_space, window) = (decoder.flag("to"), decoder.space().window());
    if decoder.ty()? != Type::U64 {
        fault!("generic addresses have 64 bits");
    }
    let source = decoder.source(1, Type::U64)?.plus(if to_space { window.wrapping_neg() } else { window });
    Ok(Op::map(Class::Vector, decoder.destination(0)?, [source], |[address]| address))
}

pub fn isspacep(decoder: &mut Decoder) -> Result<Op, Cause> {
    let space = decoder.space();
    Ok(Op::map(Class::Vector, decoder.destination(0)?, [decoder.source(1, Type::U64)?], move |[address]| {
        // The window of the parameters lies within that of global memory.
        let found = Place::new(Space::Generic, address).space;
        (found == space || (found, space) == (Space::Param, Space::Global)).into()
    }))
}

pub fn stack(decoder: &mut Decoder) -> Result<Op, Cause> {
    decoder.flag("local");
    let ty = decoder.ty()?;
    if decoder.opcode == "stackrestore" {
        let pointer = decoder.source(0, ty)?;
        return Ok(Op::each(Class::Vector, move |lanes, lane| {
            let pointer = lanes.get(pointer, lane);
            lanes.threads.stacks[lane].restore(pointer)
        }));
    }
    let (size, align) = match (decoder.opcode, decoder.operand_count()) {
        ("stacksave", _) => (Source::constant(0), 1),
        (_, 2) => (decoder.source(1, ty)?, 8),
        _ => (decoder.source(1, ty)?, decoder.integer(2)?.max(8)),
    };
    if !align.is_power_of_two() {
        fault!("the alignment must be a power of two");
    }
    let destination = decoder.destination(0)?;
    Ok(Op::each(Class::Vector, move |lanes, lane| {
        let size = lanes.get(size, lane);
        let address = lanes.threads.stacks[lane].allocate(size, align, &mut lanes.block.junk)?;
        lanes.set(destination, lane, address);
        Ok(())
    }))
}
