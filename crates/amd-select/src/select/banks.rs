//! Decides which uniform values are computed in scalar registers.

use warpwave_ir::{Function, GlobalId, Value};

use super::memory;
use crate::{Flow, Unit};

pub(super) struct Banks {}

impl Banks {
    pub fn new(unit: &Unit, id: GlobalId, function: &Function, flow: &Flow, memory: &memory::State) -> Self {
        Self {}
    }

    /// Only a uniform value is. For an `i1`, whether the scalar unit computes it.
    pub fn is_scalar(&self, value: Value) -> bool {
        false
    }
}
