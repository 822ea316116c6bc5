//! Calls of intrinsics.

use warpwave_amd_mir::{Operand, Target};
use warpwave_ir::{Flags, Function, GlobalId, Op, Result, Type, Value, bail};
use warpwave_lower::Action;

use super::Selector;
use crate::flow::Uniformity;
use crate::{Flow, Unit};

/// For a call of a target's intrinsic.
pub(crate) fn uniformity(unit: &Unit, function: &Function, call: Value) -> Uniformity {
    Uniformity::Never
}

/// Whether a call of a target's intrinsic leaves a uniform result in scalar registers.
pub(crate) fn gives_scalar(unit: &Unit, function: &Function, call: Value) -> bool {
    false
}

/// The operands of such a call that must be uniform, such as a buffer's descriptor, by their index. Where one is not, the
/// call is repeated for each of its values.
pub(crate) fn scalar_operands(unit: &Unit, function: &Function, call: Value) -> Vec<usize> {
    Vec::new()
}

impl Selector<'_> {
    pub(super) fn target_intrinsic(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }

    /// A generic intrinsic with effects, such as a trap or a clock.
    pub(super) fn effect_intrinsic(&mut self, value: Value) -> Result<()> {
        bail!("not supported")
    }
}
