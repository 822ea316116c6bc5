//! Sends every instruction through the builder once more, with values numbered across the whole function, and removes
//! the phis that choose nothing. It keeps the form and the control flow that it finds.

use warpwave_ir::{Cfg, Dominators, Function, Module, Op, Result, Value};

use crate::{Builder, Rewrite, rewrite};

/// `improve` is asked first for a better value than each instruction's.
pub fn simplify(
    module: &Module,
    function: &mut Function,
    mut improve: impl FnMut(&mut Builder, Value) -> Option<Value>,
) -> Result<()> {
    let mut dominators = Some(Dominators::new(&Cfg::new(function)));
    rewrite(module, function, |builder, value| {
        if let Some(dominators) = dominators.take() {
            builder.number_globally(dominators);
        }
        if let Op::Phi(_) = builder.function.op(value) {
            return Ok(only_input(builder.function, value).map_or(Rewrite::Keep, Rewrite::Replace));
        }
        Ok(Rewrite::Replace(improve(builder, value).unwrap_or_else(|| builder.reemit(value))))
    })
}

pub(crate) fn only_input(function: &Function, phi: Value) -> Option<Value> {
    let mut inputs = function.operands(phi).iter().copied().filter(|&input| input != phi);
    let first = inputs.next()?;
    inputs.all(|input| input == first).then_some(first)
}
