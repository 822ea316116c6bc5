//! Sends every instruction through the builder once more, with values numbered across the whole function, and removes
//! the phis that choose nothing. It takes and leaves legal form, and keeps the control flow.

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
        let better = improve(builder, value).or_else(|| remainder_from_quotient(builder, value));
        Ok(Rewrite::Replace(better.unwrap_or_else(|| builder.reemit(value))))
    })
}

/// It uses the dividend twice, which is sound in legal form only: there an undefined value is some fixed bits.
fn remainder_from_quotient(builder: &mut Builder, value: Value) -> Option<Value> {
    let (division, dividend, divisor) = match (builder.function.op(value), builder.function.operands(value)) {
        (Op::URem, &[dividend, divisor]) => (Op::UDiv, dividend, divisor),
        (Op::SRem, &[dividend, divisor]) => (Op::SDiv, dividend, divisor),
        _ => return None,
    };
    builder.find(division, builder.ty(value), &[dividend, divisor])?;
    let quotient = builder.binary(division, dividend, divisor);
    let multiple = builder.mul(quotient, divisor);
    Some(builder.sub(dividend, multiple))
}

pub(crate) fn only_input(function: &Function, phi: Value) -> Option<Value> {
    let mut inputs = function.operands(phi).iter().copied().filter(|&input| input != phi);
    let first = inputs.next()?;
    inputs.all(|input| input == first).then_some(first)
}
