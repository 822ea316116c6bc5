//! Constant folding and identities.

use warpwave_ir::{Inst, Value};

use crate::Builder;

pub(crate) fn fold(_builder: &mut Builder, _inst: &Inst, _operands: &[Value]) -> Option<Value> {
    None
}
