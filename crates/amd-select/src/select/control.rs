//! Blocks, phis and branches.

use warpwave_amd_mir as mir;
use warpwave_ir::{Function, GlobalId, Result};

use super::Selector;
use crate::{Flow, Unit};

pub fn select(unit: &Unit, id: GlobalId, function: &Function, flow: &Flow) -> Result<mir::Function> {
    Ok(Selector::new(unit, id, function, flow).out)
}
