//! Entries, calls, returns and the stack.

use warpwave_amd_mir::{Operand, Target};
use warpwave_ir::{Flags, Function, GlobalId, Op, Result, Type, Value, bail};
use warpwave_lower::Action;

use super::Selector;
use crate::flow::Uniformity;
use crate::{Flow, Input, Unit};

#[derive(Default)]
pub(super) struct State {}

/// For each parameter of a function in legal form, whether it arrives in scalar registers.
pub(crate) fn scalar_params(unit: &Unit, id: GlobalId, function: &Function) -> Result<Vec<bool>> {
    Ok(vec![unit.module[id].is_kernel(); function.params.len()])
}

impl Selector<'_> {
    /// Starts the entry block: binds the parameters, and sets the budget, the frame and the sets of registers.
    pub(super) fn enter(&mut self) -> Result<()> {
        bail!("not supported")
    }

    /// The value of an implicit input: one operand of [`Input::dwords`] dwords, or a constant.
    pub(super) fn input(&mut self, input: Input) -> Result<Operand> {
        bail!("not supported")
    }

    pub(super) fn leave(&mut self, terminator: Value) -> Result<()> {
        bail!("not supported")
    }

    pub(super) fn call(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }

    pub(super) fn stack(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }
}
