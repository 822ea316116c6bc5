//! Loads, stores, atomic operations and fences.

use warpwave_amd_mir::{Operand, Target};
use warpwave_ir::{Flags, Function, GlobalId, Op, Result, Type, Value, bail};
use warpwave_lower::Action;

use super::Selector;
use crate::flow::Uniformity;
use crate::{Flow, Unit};

pub(crate) fn action(target: &Target, op: Op, result: Type, operand: Type, flags: Flags) -> Action {
    Action::Legal
}

pub(super) struct State {}

impl State {
    pub fn new(unit: &Unit, id: GlobalId, function: &Function, flow: &Flow) -> Self {
        Self {}
    }

    /// Whether a load is uniform, and the scalar unit may do it.
    pub fn is_scalar_load(&self, load: Value) -> bool {
        false
    }
}

impl Selector<'_> {
    pub(super) fn access(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }

    pub(super) fn cast_space(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }

    pub(super) fn symbol_address(&mut self, symbol: GlobalId) -> Result<[Operand; 2]> {
        bail!("not supported")
    }
}
