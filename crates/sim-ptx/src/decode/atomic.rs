//! `atom` and `red`. Threads take turns, and so do the blocks of a kernel that has these, so each is a load and a store.

use warpwave_float::{BF16, F16, F32, F64, Format, Rounding};
use warpwave_sim::{Cause, Class, fault};

use super::Decoder;
use super::access::Access;
use crate::lanes::Destination;
use crate::memory::Place;
use crate::op::Op;
use crate::types::{Kind, Space, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    And,
    Or,
    Xor,
    Add,
    Min,
    Max,
    Increment,
    Decrement,
    Exchange,
    CompareAndSwap,
}

pub const OPERATIONS: &[(&str, Operation)] = &[
    ("and", Operation::And),
    ("or", Operation::Or),
    ("xor", Operation::Xor),
    ("add", Operation::Add),
    ("min", Operation::Min),
    ("max", Operation::Max),
    ("inc", Operation::Increment),
    ("dec", Operation::Decrement),
    ("exch", Operation::Exchange),
    ("cas", Operation::CompareAndSwap),
];

impl Operation {
    pub fn on_integers(self, ty: Type, old: u64, operand: u64) -> u64 {
        let is_less =
            if ty.kind() == Kind::Signed { (ty.extend(old) as i64) < ty.extend(operand) as i64 } else { old < operand };
        match self {
            Self::And => old & operand,
            Self::Or => old | operand,
            Self::Xor => old ^ operand,
            Self::Add => old.wrapping_add(operand),
            Self::Min | Self::Max if is_less == (self == Self::Min) => old,
            Self::Increment if is_less => old + 1,
            Self::Increment => 0,
            Self::Decrement if old != 0 && old <= operand => old - 1,
            _ => operand,
        }
    }

    fn on_float(self, format: Format, old: u64, operand: u64) -> u64 {
        match self {
            Self::Add => format.add(old, operand, Rounding::Nearest),
            _ if format.is_nan(old) => operand,
            _ if format.is_nan(operand) || (format.rank(old) < format.rank(operand)) == (self == Self::Min) => old,
            _ => operand,
        }
    }

    fn apply(self, ty: Type, space: Space, old: u64, operand: u64) -> u64 {
        let halves = |format| {
            let half = |shift: u32| self.on_float(format, old >> shift & 0xFFFF, operand >> shift & 0xFFFF) << shift;
            half(0) | half(16)
        };
        match ty {
            Type::F16 | Type::F16x2 => halves(F16),
            Type::Bf16 | Type::Bf16x2 => halves(BF16),
            // Global memory's adder has no subnormal numbers.
            Type::F32 if space == Space::Global => F32.flush(self.on_float(F32, F32.flush(old), F32.flush(operand))),
            Type::F32 => self.on_float(F32, old, operand),
            Type::F64 => self.on_float(F64, old, operand),
            _ => self.on_integers(ty, old, operand),
        }
    }
}

pub fn decode(decoder: &mut Decoder) -> Result<Op, Cause> {
    let first = usize::from(decoder.opcode == "atom");
    let Some(operation) = decoder.choice(OPERATIONS) else { fault!("its operation is missing or not simulated") };
    let access = Access::decode(decoder, first)?;
    let Access { class, space, address, ty, size, .. } = access;
    if ty.kind() == Kind::Float && !matches!(operation, Operation::Add | Operation::Min | Operation::Max) {
        fault!("the operation needs an integer type");
    }
    decoder.flag("noftz");
    decoder.needs_order |= class == Class::Global;
    let compares = operation == Operation::CompareAndSwap;
    let expected = if compares { access.check_count(decoder.sources(first + 1, ty)?)? } else { Vec::new() };
    let operands = access.check_count(decoder.sources(first + 1 + usize::from(compares), ty)?)?;
    let results = if first == 1 {
        access.check_count(decoder.destinations(0)?)?
    } else {
        vec![Destination::SINK; operands.len()]
    };
    if operands.len() > 8 {
        fault!("it has too many elements");
    }
    let (ordering, width) = (access.ordering.unwrap_or_default(), access.element_size());
    Ok(Op::new(class, move |lanes| {
        lanes.threads.polls += first as u32;
        lanes.each(|lanes, lane| {
            let place = Place::aligned(space, lanes.get(address, lane), size)?;
            if place.space == Space::Local {
                fault!("an atomic operation on local memory");
            }
            let (element, mut olds) = (|index: usize| place.plus(index as u64 * u64::from(width)), [0; 8]);
            for (index, old) in olds[..operands.len()].iter_mut().enumerate() {
                *old = lanes.load_sized(lane, element(index), width, true)?;
            }
            lanes.after_atomic_load(lane, place, ordering);
            if expected.iter().zip(olds).all(|(&expected, old)| lanes.get(expected, lane) == old) {
                for (index, &operand) in operands.iter().enumerate() {
                    let new = operation.apply(ty, place.space, olds[index], lanes.get(operand, lane));
                    lanes.store_sized(lane, element(index), width, true, new)?;
                }
                lanes.after_atomic_store(lane, place, ordering);
            }
            results.iter().zip(olds).for_each(|(&result, old)| lanes.set(result, lane, old));
            Ok(())
        })
    }))
}
