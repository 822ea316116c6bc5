//! Builds SSA for variables that are read and written during one sweep in reverse postorder.
//!
//! A read of what its own block has not written gives a stand-in. Afterwards each variable's merge points are found
//! as the iterated dominance frontier of its writes, and each stand-in is looked up. A phi is made only when a look-up
//! arrives at it, so none is dead. The work for a variable depends on its own blocks, not on the function's size.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpwave_ir::{Access, Align, Block, Cfg, Dominators, Function, Inst, Op, Type, Value};

use crate::Builder;
use crate::rewrite::forward_operands;

#[derive(Clone, Copy)]
struct Event {
    variable: usize,
    block: Block,
    value: Value,
}

pub struct Variables {
    /// For each variable, the block that last touched it and its value there.
    current: Vec<Option<(Block, Value)>>,
    writes: Vec<Event>,
    stand_ins: Vec<Event>,
}

impl Variables {
    pub fn new(count: usize) -> Self {
        Self { current: vec![None; count], writes: Vec::new(), stand_ins: Vec::new() }
    }

    pub fn write(&mut self, builder: &Builder, variable: usize, value: Value) {
        self.current[variable] = Some((builder.block(), value));
        self.writes.push(Event { variable, block: builder.block(), value });
    }

    /// The value stands in no block and means nothing until `connect` has run.
    pub fn read(&mut self, builder: &mut Builder, variable: usize, ty: Type) -> Value {
        let block = builder.block();
        match self.current[variable] {
            Some((last, value)) if last == block => value,
            _ if block == Function::ENTRY => builder.undef(ty),
            _ => {
                let value = self.stand_in(builder.function, block, variable, ty);
                self.current[variable] = Some((block, value));
                value
            }
        }
    }

    /// For the variable's value on entry to the block.
    fn stand_in(&mut self, function: &mut Function, block: Block, variable: usize, ty: Type) -> Value {
        // No fold assumes anything about what a load gives.
        let value = function.create(Inst::new(Op::Load(Access::plain(Align::ONE)), ty), &[]);
        self.stand_ins.push(Event { variable, block, value });
        value
    }

    /// Places the phis, and replaces each stand-in with the value that reaches it.
    pub fn connect(mut self, function: &mut Function) {
        if self.stand_ins.is_empty() {
            return;
        }
        self.writes.sort_by_key(|write| write.variable);
        self.stand_ins.sort_unstable_by_key(|read| (read.variable, read.value));
        let mut forward: Vec<Value> = function.values().collect();
        let cfg = Cfg::new(function);
        let mut search = Search::new(function, &cfg);
        for reads in self.stand_ins.chunk_by(|first, second| first.variable == second.variable) {
            let writes = &self.writes[self.writes.partition_point(|write| write.variable < reads[0].variable)..];
            search.start(reads[0].value, writes.iter().take_while(|write| write.variable == reads[0].variable));
            reads.iter().for_each(|read| forward[read.value.index()] = search.on_entry(read.block));
            search.complete_phis();
        }
        for (block, phis) in search.phis.iter().filter(|(_, phis)| !phis.is_empty()) {
            search.function.blocks[block].splice(..0, phis.iter().copied());
        }
        // A stand-in can only lead to one in a dominator of its block.
        self.stand_ins.sort_unstable_by_key(|read| cfg.position(read.block));
        for index in self.stand_ins.iter().map(|read| read.value.index()) {
            forward[index] = forward.get(forward[index].index()).copied().unwrap_or(forward[index]);
        }
        for value in function.instructions().collect::<Vec<_>>() {
            forward_operands(function, value, &forward);
        }
        // Passes that sweep the table of values must not meet a load without an address.
        self.stand_ins.iter().for_each(|read| function[read.value].op = Op::Poison);
    }
}

/// A value that stands for `original` from the end of `block` on.
#[derive(Clone, Copy)]
pub struct Duplicate {
    pub original: Value,
    pub block: Block,
    pub copy: Value,
}

/// Restores SSA form after blocks were duplicated, in one sweep for any number of values.
///
/// Each use of an original outside its own block takes the definition that reaches it, through new phis if need be. A
/// phi's use counts as one at the end of its predecessor. Inside a copy's block, only phis of its successors may still
/// name the original, and they get the copy.
pub fn repair_ssa(function: &mut Function, duplicates: &[Duplicate]) {
    let cfg = Cfg::new(function);
    function.prune(&cfg);
    let mut variables = Variables::new(0);
    let mut is_original = vec![false; function.value_count()];
    let mut at_end = FxHashMap::default();
    let mut define = |original: Value, block: Block, value: Value| {
        variables.writes.push(Event { variable: original.index(), block, value });
        at_end.insert((original, block), value);
    };
    duplicates.iter().for_each(|duplicate| is_original[duplicate.original.index()] = true);
    let mut homes = vec![None; is_original.len()];
    for &block in cfg.order() {
        for &value in function.blocks[block].iter().filter(|value| is_original[value.index()]) {
            homes[value.index()] = Some(block);
            define(value, block, value);
        }
    }
    // A copy may itself be an original that has copies, such as what a phi took along the duplicated edge.
    let mut reads = Vec::new();
    for duplicate in duplicates.iter().filter(|duplicate| cfg.reaches(duplicate.block)) {
        let Duplicate { original, block, copy } = *duplicate;
        let is_indirect = is_original.get(copy.index()) == Some(&true) && homes[copy.index()] != Some(block);
        let value = if is_indirect { function.create(Inst::new(Op::Poison, function.ty(copy)), &[]) } else { copy };
        reads.extend(is_indirect.then_some(Event { variable: copy.index(), block, value }));
        define(original, block, value);
    }
    variables.stand_ins = reads;
    for &block in cfg.order() {
        for position in 0..function.blocks[block].len() {
            let user = function.blocks[block][position];
            for index in 0..function.operands(user).len() {
                let operand = function.operand(user, index);
                if !is_original[operand.index()] {
                    continue;
                }
                let (at, known) = match function.op(user) {
                    Op::Phi(_) => {
                        let from = function.blocks_of(user)[index];
                        (from, at_end.get(&(operand, from)).copied())
                    }
                    _ => (block, (homes[operand.index()] == Some(block)).then_some(operand)),
                };
                let ty = function.ty(operand);
                let reaching = known.unwrap_or_else(|| variables.stand_in(function, at, operand.index(), ty));
                function.operands_mut(user)[index] = reaching;
            }
        }
    }
    variables.connect(function);
}

/// What a block does to the variable at hand.
#[derive(Clone, Copy, Default)]
struct Mark {
    written: Option<Value>,
    merges: bool,
    phi: Option<Value>,
}

/// Finds the values of one variable after another.
struct Search<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    dominators: Dominators,
    frontiers: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// The new phis of all variables.
    phis: SecondaryMap<Block, Vec<Value>>,
    ty: Type,
    marks: SecondaryMap<Block, Mark>,
    marked: Vec<Block>,
    /// From each of these preorder numbers of the dominator tree up to the next, the nearest marked dominator.
    regions: Vec<(u32, Option<Block>)>,
    incomplete: Vec<(Block, Value)>,
}

impl<'a> Search<'a> {
    fn new(function: &'a mut Function, cfg: &'a Cfg) -> Self {
        let dominators = Dominators::new(cfg);
        let mut frontiers = SecondaryMap::<_, SmallVec<_>>::with_capacity(cfg.block_count());
        for &join in cfg.order() {
            for &predecessor in cfg.predecessors(join) {
                let upwards = std::iter::successors(Some(predecessor), |&block| dominators.parent(block));
                for block in upwards.take_while(|&block| Some(block) != dominators.parent(join)) {
                    if frontiers[block].last() == Some(&join) {
                        break;
                    }
                    frontiers[block].push(join);
                }
            }
        }
        let (phis, marks, marked, regions, incomplete) = Default::default();
        Self { function, cfg, dominators, frontiers, phis, ty: Type::VOID, marks, marked, regions, incomplete }
    }

    /// Turns to the variable that has the type of `model` and these writes.
    fn start<'e>(&mut self, model: Value, writes: impl Iterator<Item = &'e Event>) {
        self.ty = self.function.ty(model);
        self.marked.drain(..).for_each(|block| self.marks[block] = Mark::default());
        for write in writes {
            if self.marks[write.block].written.replace(write.value).is_none() {
                self.marked.push(write.block);
            }
        }
        let mut next = 0;
        while let Some(&block) = self.marked.get(next) {
            for &join in &self.frontiers[block] {
                let mark = &mut self.marks[join];
                if !std::mem::replace(&mut mark.merges, true) && mark.written.is_none() {
                    self.marked.push(join);
                }
            }
            next += 1;
        }
        self.find_regions();
    }

    fn find_regions(&mut self) {
        let tree = &self.dominators;
        self.marked.sort_unstable_by_key(|&block| tree.preorder(block));
        self.regions.clear();
        self.regions.push((0, None));
        let mut open = SmallVec::<[Block; 8]>::new();
        for next in self.marked.iter().copied().map(Some).chain([None]) {
            while let Some(&last) = open.last().filter(|&&last| next.is_none_or(|next| !tree.dominates(last, next))) {
                open.pop();
                self.regions.push((tree.subtree_end(last), open.last().copied()));
            }
            open.extend(next);
            self.regions.extend(next.map(|block| (tree.preorder(block), next)));
        }
    }

    fn on_entry(&mut self, block: Block) -> Value {
        match self.dominators.parent(block) {
            _ if self.marks[block].merges => self.phi(block),
            parent => self.on_exit(parent.unwrap_or(block)),
        }
    }

    fn on_exit(&mut self, block: Block) -> Value {
        let number = self.dominators.preorder(block);
        match self.regions[self.regions.partition_point(|&(start, _)| start <= number) - 1].1 {
            Some(nearest) => self.marks[nearest].written.unwrap_or_else(|| self.phi(nearest)),
            None => self.function.leaf(Op::Undef, self.ty),
        }
    }

    fn phi(&mut self, block: Block) -> Value {
        *self.marks[block].phi.get_or_insert_with(|| {
            let no_blocks = self.function.add_block_list(&[]);
            let phi = self.function.create(Inst::new(Op::Phi(no_blocks), self.ty), &[]);
            self.phis[block].push(phi);
            self.incomplete.push((block, phi));
            phi
        })
    }

    fn complete_phis(&mut self) {
        while let Some((block, phi)) = self.incomplete.pop() {
            let predecessors = self.cfg.predecessors(block).iter();
            let incoming: SmallVec<[_; 4]> = predecessors.map(|&from| (from, self.on_exit(from))).collect();
            self.function.set_incoming(phi, &incoming);
        }
    }
}
