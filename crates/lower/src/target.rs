//! What the shared passes ask about a target.

use warpwave_ir::{Align, Flags, Op, Type};

/// What the legaliser does with an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// The target selects it as it is.
    Legal,
    /// Compute it in the next wider type: 16-bit floats in `float`, `i1` and `i16` in `i32`, `i32` in `i64`.
    Widen,
    /// Compute each lane of a packed vector, or each half of an `i64`, on its own.
    Split,
    /// Build it from other operations.
    Expand,
}

/// Which loops the middle end unrolls in part without being asked.
#[derive(Clone, Copy)]
pub struct PartialUnrolling {
    /// About how many instructions the unrolled loop may have.
    pub largest: u64,
    /// Also those that then need a second loop for the remaining passes. If not, only those that index shared memory.
    pub has_remainders: bool,
}

pub trait Target: Sync {
    /// `operand` is the type of the first operand; for an atomic operation, that of its address. Both types are
    /// register types, except that loads, stores and atomic operations are asked about with their type in memory.
    fn action(&self, op: Op, result: Type, operand: Type, flags: Flags) -> Action;

    /// The most bytes that one load or store moves in an address space, given that they are aligned to their size.
    fn widest_access(&self, space: u32) -> u32;

    /// How many of so many bytes with this alignment the first access to them moves.
    fn access_bytes(&self, space: u32, bytes: u64, align: Align) -> u64 {
        1 << bytes.min(align.bytes()).min(self.widest_access(space).into()).max(1).ilog2()
    }

    /// Whether one access can give several bytes or 16-bit values a register each. If not, they travel in words.
    fn spreads_narrow_values(&self) -> bool {
        true
    }

    /// For a vector that the target can index at run time, with a register for each lane: the operation that takes an
    /// `i32` index and the lanes and gives one, and the one that takes an index, a new lane and the lanes and gives all.
    fn lane_operations(&self, _lane_bits: u32, _lanes: u32) -> Option<[Op; 2]> {
        None
    }

    /// Whether pointers of two address spaces may reach the same memory.
    fn spaces_overlap(&self, _first: u32, _second: u32) -> bool {
        true
    }

    /// Whether nothing writes to an address space while a kernel runs.
    fn is_constant_space(&self, _space: u32) -> bool {
        false
    }

    /// Whether legal form may have a `Switch`, on an `i32` that is sure to be one of the cases 0, 1, 2 and so on.
    fn has_jump_tables(&self) -> bool {
        false
    }

    /// Whether a cast from an address space to the generic one leaves a pointer's bits as they are.
    fn has_generic_addresses(&self, _space: u32) -> bool {
        false
    }

    fn partial_unrolling(&self) -> PartialUnrolling {
        PartialUnrolling { largest: 75, has_remainders: true }
    }

    /// Whether the compiler that takes the output gives a loop's addresses counters by itself.
    fn reduces_strength_later(&self) -> bool {
        false
    }

    /// The address space of the stack.
    fn stack_space(&self) -> u32;

    /// The alignment of a variadic argument's slot, given that of its type.
    fn variadic_align(&self, natural: Align) -> Align {
        natural
    }
}
