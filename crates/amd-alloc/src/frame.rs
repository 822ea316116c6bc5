//! Adds prologues and epilogues.

use warpwave_amd_mir::Function;
use warpwave_ir::Result;

pub fn build_frame(_function: &mut Function) -> Result<()> {
    Ok(())
}
