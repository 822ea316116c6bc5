//! LLVM's numbers for PTX's state spaces.

use warpwave_ir::{Global, Result, bail};

pub const GENERIC: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const SHARED: u32 = 3;
pub const CONST: u32 = 4;
pub const LOCAL: u32 = 5;
pub const SHARED_CLUSTER: u32 = 7;
/// A kernel's parameters.
pub const PARAM: u32 = 101;

/// The qualifier of a state space, with its dot. Generic addresses have none.
#[inline]
pub fn qualifier(space: u32) -> Result<&'static str> {
    Ok(match space {
        GENERIC => "",
        GLOBAL => ".global",
        SHARED => ".shared",
        CONST => ".const",
        LOCAL => ".local",
        SHARED_CLUSTER => ".shared::cluster",
        PARAM => ".param",
        _ => bail!("PTX has no memory in address space {space}"),
    })
}

/// The state space that holds a variable.
pub fn home(variable: &Global) -> u32 {
    if variable.space == GENERIC { GLOBAL } else { variable.space }
}
