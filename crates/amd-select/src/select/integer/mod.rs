//! Integer arithmetic, comparisons, selects and casts.

use warpwave_amd_mir::{Operand, Target};
use warpwave_ir::{Flags, Function, GlobalId, Op, Result, Type, Value, bail};
use warpwave_lower::Action;

use super::Selector;
use crate::flow::Uniformity;
use crate::{Flow, Unit};

pub(crate) fn action(target: &Target, op: Op, result: Type, operand: Type, flags: Flags) -> Action {
    Action::Legal
}

impl Selector<'_> {
    pub(super) fn integer(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }

    /// Sets `scc` by a uniform condition. Gives whether `scc` is then its opposite.
    pub(super) fn test_in_scc(&mut self, condition: Value) -> Result<bool> {
        bail!("not supported")
    }

    /// The mask of a condition, or with `negated` of its opposite, if that needs no instruction more: else the mask as
    /// it is. Gives the mask, and whether it is the opposite.
    pub(super) fn branch_mask(&mut self, condition: Value, negated: bool) -> Result<(Operand, bool)> {
        bail!("not supported")
    }
}
