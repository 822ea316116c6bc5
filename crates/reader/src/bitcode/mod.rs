//! The reader of LLVM bitcode.

use warpwave_ir::{Module, Result, bail};

use crate::ReadOptions;

pub(crate) fn read(_: &[u8], _: &ReadOptions, _: Option<&[&str]>) -> Result<Module> {
    bail!("bitcode cannot be read")
}
