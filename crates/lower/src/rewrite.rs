//! The sweep that most passes are made of: visit each instruction in reverse postorder, rebuild its block, and forward
//! replaced values through a table.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Function, Module, Op, Result, Value};

use crate::Builder;

pub enum Rewrite {
    /// The instruction stays, after whatever the visitor has built.
    Keep,
    /// Its users take this value.
    Replace(Value),
    /// It goes; it had no users, or the visitor has built its replacement terminator.
    Remove,
}

/// Calls `visit` on each instruction, with its operands already forwarded (but not a phi's) and the builder standing
/// where it stood. The visitor may build control flow: the rest of the block then follows wherever the builder ends.
/// If it replaces a terminator and so adds edges, it gives the targets' phis their entries for the new blocks.
pub fn rewrite(
    module: &Module,
    function: &mut Function,
    mut visit: impl FnMut(&mut Builder, Value) -> Result<Rewrite>,
) -> Result<()> {
    let cfg = Cfg::new(function);
    function.prune(&cfg);
    let mut forward: Vec<Value> = function.values().collect();
    let mut tails: Vec<Block> = function.blocks.keys().collect();
    let (mut phis, mut old) = (Vec::new(), Vec::new());
    let mut builder = Builder::new(module, function);
    for &block in cfg.order() {
        old.clear();
        old.append(&mut builder.function.blocks[block]);
        builder.switch_to(block);
        for &value in &old {
            if matches!(builder.function.op(value), Op::Phi(_)) {
                phis.push(value);
            } else {
                forward_operands(builder.function, value, &forward);
            }
            builder.site = builder.function[value].site;
            match visit(&mut builder, value).map_err(|error| error.at(builder.site))? {
                Rewrite::Keep => builder.place(value),
                // A phi may give one of its inputs, which have not been forwarded yet.
                Rewrite::Replace(new) => forward[value.index()] = forward.get(new.index()).copied().unwrap_or(new),
                Rewrite::Remove => {}
            }
        }
        tails[block.index()] = builder.block();
    }
    for phi in phis {
        forward_operands(function, phi, &forward);
        for from in function.blocks_of_mut(phi) {
            *from = tails.get(from.index()).copied().unwrap_or(*from);
        }
    }
    Ok(())
}

#[inline]
pub(crate) fn forward_operands(function: &mut Function, value: Value, forward: &[Value]) {
    for operand in function.operands_mut(value) {
        *operand = forward.get(operand.index()).copied().unwrap_or(*operand);
    }
}
