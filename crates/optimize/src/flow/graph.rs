//! A function whose edges change one at a time, with its predecessors and phis kept up to date.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{Block, Cfg, Function, Inst, Module, Op, Type, Value};

use super::beside;
use super::replacements::Replacements;

/// An edit takes time in proportion to the edges of its blocks, so those with more than this are left alone.
const MAX_EDGES: usize = 128;

pub type Blocks = SmallVec<[Block; 4]>;
pub type Values = SmallVec<[Value; 8]>;

pub struct Graph<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    pub replacements: Replacements,
    predecessors: Vec<Blocks>,
}

impl<'a> Graph<'a> {
    pub fn new(module: &'a Module, function: &'a mut Function, cfg: &Cfg) -> Self {
        let predecessors = function.blocks.keys().map(|block| Blocks::from_slice(cfg.predecessors(block))).collect();
        Self { module, function, replacements: Replacements::default(), predecessors }
    }

    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    pub fn is_crowded(&self, block: Block) -> bool {
        self.predecessors(block).len() > MAX_EDGES || self.function.successors(block).len() > MAX_EDGES
    }

    /// The terminator of a block that has not been deleted.
    #[inline]
    pub fn last(&self, block: Block) -> Value {
        let values = &self.function.blocks[block];
        values[values.len() - 1]
    }

    /// All but the phis and the terminator.
    pub fn body(&self, block: Block) -> &[Value] {
        let values = &self.function.blocks[block];
        &values[self.function.phis(block).len()..values.len() - 1]
    }

    pub fn phis(&self, block: Block) -> Values {
        Values::from_slice(self.function.phis(block))
    }

    /// What a phi takes from one of its predecessors.
    pub fn input(&mut self, phi: Value, from: Block) -> Value {
        let input = self.function.incoming(phi).find(|entry| entry.0 == from).map_or(phi, |entry| entry.1);
        self.replacements.resolve(input)
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacements.insert(self.function, old, new);
    }

    pub fn add_block(&mut self) -> Block {
        self.predecessors.push(Blocks::new());
        self.function.add_block()
    }

    /// Adds an instruction before the terminator, with its source location.
    pub fn emit(&mut self, block: Block, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = self.function.create(beside(self.function[self.last(block)], op, ty), operands);
        self.place(block, &[value]);
        value
    }

    pub fn select(&mut self, block: Block, condition: Value, if_true: Value, if_false: Value) -> Value {
        if if_true == if_false {
            return if_true;
        }
        self.emit(block, Op::Select, self.function.ty(if_true), &[condition, if_true, if_false])
    }

    /// Puts values before the terminator.
    pub fn place(&mut self, block: Block, new: &[Value]) {
        let values = &mut self.function.blocks[block];
        let last = values.pop();
        values.extend_from_slice(new);
        values.extend(last);
    }

    /// Leaves the edges to the caller.
    pub fn set_terminator(&mut self, block: Block, inst: Inst, operands: &[Value]) {
        self.function.redefine(self.last(block), inst, operands);
    }

    /// Notes an edge, new or not, on which the phis take these values. Leaves the terminator to the caller.
    pub fn set_edge(&mut self, from: Block, to: Block, inputs: &[Value]) {
        let is_new = !self.predecessors(to).contains(&from);
        self.predecessors[to.index()].extend(is_new.then_some(from));
        for (index, &input) in inputs.iter().enumerate() {
            let phi = self.function.blocks[to][index];
            match self.function.blocks_of(phi).iter().position(|&block| block == from) {
                Some(entry) => self.function.operands_mut(phi)[entry] = input,
                None => {
                    let incoming: SmallVec<[_; 8]> = self.function.incoming(phi).chain([(from, input)]).collect();
                    self.function.set_incoming(phi, &incoming);
                }
            }
        }
    }

    /// Leaves the terminator to the caller.
    pub fn remove_edge(&mut self, from: Block, to: Block) {
        self.predecessors[to.index()].retain(|block| *block != from);
        for index in 0..self.function.phis(to).len() {
            self.function.retain_incoming(self.function.blocks[to][index], |block| block != from);
        }
    }

    /// The edge leaves `new`, which had none to that block. Leaves the terminators to the caller.
    pub fn move_edge(&mut self, old: Block, new: Block, to: Block) {
        let rename =
            |blocks: &mut [Block]| blocks.iter_mut().filter(|block| **block == old).for_each(|block| *block = new);
        rename(&mut self.predecessors[to.index()]);
        for index in 0..self.function.phis(to).len() {
            rename(self.function.blocks_of_mut(self.function.blocks[to][index]));
        }
    }

    /// Replaces the phis of a block if it has one predecessor.
    pub fn remove_trivial_phis(&mut self, block: Block) {
        if self.predecessors(block).len() != 1 {
            return;
        }
        let phis = self.phis(block);
        phis.iter().for_each(|&phi| self.replace(phi, self.function.operand(phi, 0)));
        self.function.blocks[block].drain(..phis.len());
    }

    /// Moves the code of a block without phis before the terminator of `to`, and deletes the block.
    pub fn dissolve(&mut self, block: Block, to: Block) {
        let values = std::mem::take(&mut self.function.blocks[block]);
        self.place(to, &values[..values.len() - 1]);
        self.predecessors[block.index()].clear();
    }
}
