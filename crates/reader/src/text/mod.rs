//! The reader of LLVM text.

use warpwave_ir::{Module, Result, bail};

use crate::ReadOptions;

pub(crate) fn read(_: &[u8], options: &ReadOptions) -> Result<Module> {
    options.apply(&mut Module::default(), "", "")?;
    bail!("text cannot be read")
}
