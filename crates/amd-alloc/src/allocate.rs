//! Gives each virtual register a place.

use warpwave_amd_mir::Function;
use warpwave_ir::Result;

pub fn allocate(_function: &mut Function) -> Result<()> {
    warpwave_ir::bail!("registers cannot be allocated yet")
}
