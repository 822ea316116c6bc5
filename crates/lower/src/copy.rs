//! Copies one function's blocks into another, for the linker and the inliner.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{Block, Function, Inst, Op, Value};

/// For each value of the original function, the value that stands for it in the copy.
pub(crate) struct Copies(Vec<Option<Value>>);

impl Copies {
    pub fn new(original: &Function, arguments: &[Value]) -> Self {
        let mut copies = Self(vec![None; original.value_count()]);
        original.params.iter().zip(arguments).for_each(|(&param, &argument)| copies.set(param, argument));
        copies
    }

    /// An instruction that is given a stand-in is left out of the copy.
    pub fn set(&mut self, original: Value, stand_in: Value) {
        self.0[original.index()] = Some(stand_in);
    }

    pub fn get(&self, original: Value) -> Option<Value> {
        self.0[original.index()]
    }

    /// Appends the entry block of `original` to `entry`, and its other blocks to new ones. Each instruction, and each
    /// leaf that one of them uses, goes through `translate`.
    pub fn copy_blocks(
        &mut self,
        original: &Function,
        into: &mut Function,
        entry: Block,
        mut translate: impl FnMut(Inst) -> Inst,
    ) {
        // Deleted blocks are named by nothing, so they need no copy.
        let later = original.blocks.values().skip(1).map(|old| if old.is_empty() { entry } else { into.add_block() });
        let blocks: SmallVec<[Block; 8]> = std::iter::once(entry).chain(later).collect();
        let mut copied = Vec::with_capacity(original.value_count());
        for (block, values) in &original.blocks {
            into.blocks[blocks[block.index()]].reserve(values.len());
            for &value in values {
                if self.0[value.index()].is_some() {
                    continue;
                }
                let mut inst = translate(original[value]);
                if let Op::Phi(list) | Op::Switch(list) = &mut inst.op {
                    *list = into.add_block_list(original.blocks_of(value));
                }
                let copy = into.append(blocks[block.index()], inst, original.operands(value));
                into.blocks_of_mut(copy).iter_mut().for_each(|named| *named = blocks[named.index()]);
                self.set(value, copy);
                copied.push(copy);
            }
        }
        // Operands wait until now because they may be defined in a later block.
        for copy in copied {
            for index in 0..into.operands(copy).len() {
                let operand = into.operand(copy, index);
                into.operands_mut(copy)[index] = *self.0[operand.index()].get_or_insert_with(|| {
                    let leaf = translate(original[operand]);
                    into.leaf(leaf.op, leaf.ty)
                });
            }
        }
    }
}
