//! Control flow.

use warpwave_ir::{Block, Function, GlobalId, Result, Value};

use crate::Unit;

pub struct Flow {
    order: Vec<Block>,
}

/// Whether all active lanes get the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uniformity {
    Always,
    /// If they have the same operands.
    LikeOperands,
    Never,
}

pub fn prepare_flow(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<Flow> {
    Ok(Flow { order: Vec::new() })
}

impl Flow {
    /// The blocks in the order of the code: each follows its dominators, and each loop is one run.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// Whether all active lanes have the same value.
    pub fn is_uniform(&self, value: Value) -> bool {
        false
    }

    /// The instructions that use a value, once for each use. Those of a tuple are its parts.
    pub fn users(&self, value: Value) -> &[Value] {
        &[]
    }

    /// The block that an instruction or a part is defined in; the entry for a leaf.
    pub fn block_of(&self, value: Value) -> Block {
        Function::ENTRY
    }

    pub fn loop_depth(&self, block: Block) -> u32 {
        0
    }
}
