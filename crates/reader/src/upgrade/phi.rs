//! LLVM gives a phi an entry for each edge, so a predecessor may come twice. Ours have one for each predecessor.

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_ir::{Block, Error, Function, Module, Result, Value};

pub(super) fn merge_entries(module: &mut Module) -> Result<()> {
    for (id, body) in module.bodies.iter_mut() {
        if let Some(function) = body {
            merge_in(function).map_err(|error| error.inside(&module.globals[id].name))?;
        }
    }
    Ok(())
}

fn merge_in(function: &mut Function) -> Result<()> {
    // For each predecessor, the last phi that named it and the value that it gave.
    let mut seen = SecondaryMap::<Block, Option<(Value, Value)>>::new();
    let mut entries = Vec::new();
    for block in (0..function.blocks.len()).map(Block::new) {
        for index in 0..function.phis(block).len() {
            let phi = function.blocks[block][index];
            entries.clear();
            for (from, value) in function.incoming(phi) {
                match seen[from].replace((phi, value)).filter(|&(earlier, _)| earlier == phi) {
                    None => entries.push((from, value)),
                    Some((_, earlier)) if earlier == value => {}
                    Some(_) => {
                        return Err(Error::new("a phi has two values for one predecessor").at(function[phi].site));
                    }
                }
            }
            if entries.len() < function.operands(phi).len() {
                function.set_incoming(phi, &entries);
            }
        }
    }
    Ok(())
}
