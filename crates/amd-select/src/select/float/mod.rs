//! Floating-point arithmetic, comparisons and conversions.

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
    pub(super) fn float(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }
}
