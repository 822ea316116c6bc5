//! What is worked out once for a module, and read by every function as it compiles.

use warpwave_ir::Module;

use crate::Options;
use crate::names::Names;

pub struct Unit<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub names: Names<'a>,
}
