//! Which operations selection takes as they are.

use warpwave_amd_mir::Target;
use warpwave_ir::{Align, Flags, Intrinsic, Op, Type};
use warpwave_lower::Action;

use crate::select::{READ_LANE, WRITE_LANE};
use crate::space;

/// The sizes of the vectors that `m0` indexes. A shorter one takes few selects, and no tuple is longer.
const INDEXED_DWORDS: std::ops::RangeInclusive<u32> = 8..=32;

pub struct Legality {
    pub target: Target,
    /// The smaller of the function's budgets for the two files.
    pub registers: u32,
}

impl warpwave_lower::Target for Legality {
    fn action(&self, op: Op, result: Type, operand: Type, flags: Flags) -> Action {
        let is_float = |ty: Type| ty.element().is_float();
        match op {
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                crate::select::memory::action(&self.target, op, result, operand, flags)
            }
            Op::Select | Op::Bitcast => Action::Legal,
            Op::Intrinsic(Intrinsic::ReturnAddress | Intrinsic::FrameAddress) => Action::Legal,
            _ if is_float(result) || is_float(operand) => {
                crate::select::float::action(&self.target, op, result, operand, flags)
            }
            _ => crate::select::integer::action(op, operand),
        }
    }

    fn widest_access(&self, _space: u32) -> u32 {
        16
    }

    fn access_bytes(&self, space: u32, bytes: u64, align: Align) -> u64 {
        crate::select::memory::access_bytes(space, bytes, align)
    }

    fn spreads_narrow_values(&self) -> bool {
        false
    }

    fn lane_operations(&self, lane_bits: u32, lanes: u32) -> Option<[Op; 2]> {
        // No part of a tuple can be spilled while it is indexed, so it must leave room.
        let dwords = lane_bits / 32 * lanes;
        (INDEXED_DWORDS.contains(&dwords) && 2 * dwords <= self.registers).then_some([READ_LANE, WRITE_LANE])
    }

    fn spaces_overlap(&self, first: u32, second: u32) -> bool {
        crate::select::memory::spaces_overlap(first, second)
    }

    fn variadic_align(&self, _natural: Align) -> Align {
        Align::natural(4)
    }

    fn is_constant_space(&self, space: u32) -> bool {
        matches!(space, space::CONSTANT | space::CONSTANT_32)
    }

    fn has_generic_addresses(&self, space: u32) -> bool {
        matches!(space, space::GLOBAL | space::CONSTANT)
    }

    fn partial_unrolling(&self) -> warpwave_lower::PartialUnrolling {
        warpwave_lower::PartialUnrolling { largest: 150, has_remainders: false }
    }

    fn stack_space(&self) -> u32 {
        space::PRIVATE
    }
}
