//! A function's body: one table of values, pooled operand lists, and a list of values for each block.

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, PrimaryMap};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::hashing::{operation_hash, spread};
use crate::{Cfg, ConstId, GlobalId, Inst, Module, Op, Type, id};

id!(
    /// An instruction and its result, or a leaf.
    Value,
    "v"
);
id!(Block, "b");

/// Where the blocks of a phi or a switch start in their pool. There are as many as the instruction has operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockList(u32);

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// One for each parameter. In legal form, one for each part of each parameter.
    pub params: Vec<Value>,
    /// Phis first and a terminator last. An empty block is a deleted one.
    pub blocks: PrimaryMap<Block, Vec<Value>>,
    values: PrimaryMap<Value, Inst>,
    operand_pool: Vec<Value>,
    block_pool: Vec<Block>,
    /// Each with its hash.
    leaves: HashTable<(u32, Value)>,
}

impl Function {
    /// It has no predecessors.
    pub const ENTRY: Block = Block(0);

    pub fn with_capacity(values: usize) -> Self {
        Self {
            values: PrimaryMap::with_capacity(values),
            operand_pool: Vec::with_capacity(2 * values),
            ..Self::default()
        }
    }

    /// The size for a dense side table. Values that passes have dropped from their blocks still count.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.values.len()).map(Value::new)
    }

    /// Every instruction that stands in a block.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.values().flatten().copied()
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(Vec::new())
    }

    pub fn add_param(&mut self, ty: Type) -> Value {
        let value = self.values.push(Inst::new(Op::Param(self.params.len() as u32), ty));
        self.params.push(value);
        value
    }

    /// Makes a value without placing it in a block.
    #[inline]
    pub fn create(&mut self, mut inst: Inst, operands: &[Value]) -> Value {
        (inst.first_operand, inst.operand_count) = (self.operand_pool.len() as u32, operands.len() as u32);
        self.operand_pool.extend_from_slice(operands);
        self.values.push(inst)
    }

    #[inline]
    pub fn append(&mut self, block: Block, inst: Inst, operands: &[Value]) -> Value {
        let value = self.create(inst, operands);
        self.blocks[block].push(value);
        value
    }

    /// Makes an instruction with several results, without placing it. Its parts are the values that follow it.
    pub fn create_tuple(&mut self, mut inst: Inst, operands: &[Value], parts: &[Type]) -> Value {
        inst.ty = Type::tuple(parts.len() as u32);
        let tuple = self.create(inst, operands);
        for (index, &ty) in (0..).zip(parts) {
            self.create(Inst { site: inst.site, ..Inst::new(Op::Part(index), ty) }, &[tuple]);
        }
        tuple
    }

    /// The results of an instruction: a tuple's parts, nothing for `void`, or else the value itself.
    #[inline]
    pub fn parts(&self, value: Value) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        let ty = self[value].ty;
        let itself = ty != Type::VOID && ty != Type::tuple(ty.tuple_len());
        (if itself { value.0..value.0 + 1 } else { value.0 + 1..value.0 + 1 + ty.tuple_len() }).map(Value)
    }

    /// The one value for this leaf, so that equal leaves have equal ids. Parameters come from `add_param`.
    #[inline]
    pub fn leaf(&mut self, op: Op, ty: Type) -> Value {
        let hash = operation_hash(op, ty, 0);
        let is_equal = |&(known, value): &(u32, Value)| known == hash && self.values[value].computes(op, ty);
        match self.leaves.entry(spread(hash), is_equal, |entry| spread(entry.0)) {
            Entry::Occupied(known) => known.get().1,
            Entry::Vacant(place) => place.insert((hash, self.values.push(Inst::new(op, ty)))).get().1,
        }
    }

    /// Gives each symbol's leaf its new id, or makes it poison where there is none.
    pub(crate) fn renumber_globals(&mut self, new_id: impl Fn(GlobalId) -> Option<GlobalId>) {
        let symbols: Vec<_> = self.leaves.extract_if(|leaf| matches!(self.values[leaf.1].op, Op::Global(_))).collect();
        for (_, value) in symbols {
            let Inst { op, ty, .. } = self[value];
            self.values[value].op = Op::Poison;
            if let Op::Global(old) = op
                && let Some(new) = new_id(old)
            {
                self.values[value].op = Op::Global(new);
                let hash = operation_hash(Op::Global(new), ty, 0);
                self.leaves.insert_unique(spread(hash), (hash, value), |entry| spread(entry.0));
            }
        }
    }

    /// The leaf for a constant of the module.
    pub fn constant(&mut self, module: &Module, id: ConstId) -> Value {
        self.leaf(module.constant_op(id), module[id].ty)
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self[value].op
    }

    /// The bits of an [`Op::Const`].
    #[inline]
    pub fn const_bits(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    /// An integer [`Op::Const`] of at most 64 bits, sign-extended.
    #[inline]
    pub fn const_signed(&self, value: Value) -> Option<i64> {
        let unused = 64u32.checked_sub(self.ty(value).width()).filter(|&unused| unused < 64)?;
        Some((self.const_bits(value)? << unused) as i64 >> unused)
    }

    /// The symbol that a call names directly.
    #[inline]
    pub fn callee(&self, call: Value) -> Option<GlobalId> {
        match (self.op(call), self.operands(call).first().map(|&callee| self.op(callee))) {
            (Op::Call(_), Some(Op::Global(id))) => Some(id),
            _ => None,
        }
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let inst = &self[value];
        &self.operand_pool[inst.first_operand as usize..][..inst.operand_count as usize]
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let inst = &self.values[value];
        &mut self.operand_pool[inst.first_operand as usize..][..inst.operand_count as usize]
    }

    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.operands(value)[index]
    }

    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        let inst = &mut self.values[value];
        if operands.len() > inst.operand_count as usize {
            inst.first_operand = self.operand_pool.len() as u32;
            self.operand_pool.extend_from_slice(operands);
        }
        inst.operand_count = operands.len() as u32;
        self.operands_mut(value).copy_from_slice(operands);
    }

    /// Turns `value` into another instruction, wherever it stands.
    pub fn redefine(&mut self, value: Value, inst: Inst, operands: &[Value]) {
        let Inst { first_operand, operand_count, .. } = self[value];
        self[value] = Inst { first_operand, operand_count, ..inst };
        self.set_operands(value, operands);
    }

    pub fn add_block_list(&mut self, blocks: &[Block]) -> BlockList {
        let list = BlockList(self.block_pool.len() as u32);
        self.block_pool.extend_from_slice(blocks);
        list
    }

    /// The blocks that an instruction names: a terminator's targets, or a phi's predecessors.
    #[inline]
    pub fn blocks_of(&self, value: Value) -> &[Block] {
        let inst = &self[value];
        match &inst.op {
            Op::Jump(target) => std::slice::from_ref(target),
            Op::Branch(targets) | Op::Invoked(targets) => targets,
            Op::Phi(list) | Op::Switch(list) => &self.block_pool[list.0 as usize..][..inst.operand_count as usize],
            _ => &[],
        }
    }

    #[inline]
    pub fn blocks_of_mut(&mut self, value: Value) -> &mut [Block] {
        let inst = &mut self.values[value];
        match &mut inst.op {
            Op::Jump(target) => std::slice::from_mut(target),
            Op::Branch(targets) | Op::Invoked(targets) => targets,
            Op::Phi(list) | Op::Switch(list) => &mut self.block_pool[list.0 as usize..][..inst.operand_count as usize],
            _ => &mut [],
        }
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Value> {
        self.blocks[block].last().copied().filter(|&last| self.op(last).is_terminator())
    }

    /// May name a block twice.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.terminator(block).map_or(&[], |terminator| self.blocks_of(terminator))
    }

    pub fn phis(&self, block: Block) -> &[Value] {
        let values = &self.blocks[block];
        &values[..values.iter().take_while(|&&value| matches!(self.op(value), Op::Phi(_))).count()]
    }

    pub fn incoming(&self, phi: Value) -> impl Iterator<Item = (Block, Value)> {
        self.blocks_of(phi).iter().copied().zip(self.operands(phi).iter().copied())
    }

    /// Makes `phi` a phi with these entries.
    pub fn set_incoming(&mut self, phi: Value, incoming: &[(Block, Value)]) {
        let inst = &mut self.values[phi];
        inst.op = Op::Phi(BlockList(self.block_pool.len() as u32));
        (inst.first_operand, inst.operand_count) = (self.operand_pool.len() as u32, incoming.len() as u32);
        self.block_pool.extend(incoming.iter().map(|entry| entry.0));
        self.operand_pool.extend(incoming.iter().map(|entry| entry.1));
    }

    pub fn retain_incoming(&mut self, phi: Value, mut keep: impl FnMut(Block) -> bool) {
        let mut kept = 0;
        for index in 0..self.operands(phi).len() {
            if keep(self.blocks_of(phi)[index]) {
                self.blocks_of_mut(phi).swap(kept, index);
                self.operands_mut(phi).swap(kept, index);
                kept += 1;
            }
        }
        self[phi].operand_count = kept as u32;
    }

    /// Deletes the blocks that `cfg` does not reach, and the entries of phis for edges that are gone.
    pub fn prune(&mut self, cfg: &Cfg) {
        let mut precedes = vec![None; self.blocks.len()];
        for block in self.blocks.keys() {
            if !cfg.reaches(block) {
                self.blocks[block].clear();
                continue;
            }
            let predecessors = cfg.predecessors(block);
            if self.phis(block).iter().any(|&phi| self.operands(phi).len() != predecessors.len()) {
                predecessors.iter().for_each(|from| precedes[from.index()] = Some(block));
                for phi in self.phis(block).to_vec() {
                    self.retain_incoming(phi, |from| precedes[from.index()] == Some(block));
                }
            }
        }
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.values[value]
    }
}

/// To replace a whole instruction, use [`Function::redefine`].
impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.values[value]
    }
}
