//! When a block with no lanes is cheaper to run than to jump over.

use warpwave_amd_isa::{Implicit, Kind};
use warpwave_amd_mir::{Inst, Op};
use warpwave_ir::Block;

use super::{End, Selected};
use crate::flow::{Flow, Stop};

/// The most instructions that are run for nothing.
const LONGEST_IDLE_RUN: usize = 10;

/// The block must do no harm without lanes, and lead to `next` or to another test.
pub fn is_needless(flow: &Flow, selected: &Selected, block: Block, next: Stop) -> bool {
    let reaches_next = |target| next <= Stop::before(&flow.layout, target) && !flow.layout.is_fatal(block, target);
    let goes_on = match selected.end {
        End::Jump(target) => reaches_next(target),
        End::Divergent(_, [first, second]) => reaches_next(second) && !flow.layout.is_fatal(block, first),
        End::None | End::Uniform(_) => false,
    };
    let mut work = selected.insts.iter().filter(|inst| inst.op != Op::Copy);
    goes_on && work.by_ref().take(LONGEST_IDLE_RUN).all(is_harmless) && work.next().is_none()
}

fn is_harmless(inst: &Inst) -> bool {
    use Kind::*;
    inst.traits.is_empty()
        && !inst.implicit().contains(Implicit::IGNORES_EXEC)
        && inst.row().is_some_and(|row| {
            matches!(row.kind, Salu | ScalarCompare(_) | Valu | Transcendental | Double | Dot | Compare(_) | Class)
        })
}
