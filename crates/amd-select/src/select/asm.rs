//! Inline assembly.

use warpwave_amd_mir::{Operand, Target};
use warpwave_ir::{Flags, Function, GlobalId, Op, Result, Type, Value, bail};
use warpwave_lower::Action;

use super::Selector;
use crate::flow::Uniformity;
use crate::{Flow, Unit};

/// For one result of inline assembly: the call itself, or a part of it.
pub(crate) fn gives_scalar(unit: &Unit, function: &Function, result: Value) -> bool {
    false
}

impl Selector<'_> {
    pub(super) fn inline_asm(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }
}
