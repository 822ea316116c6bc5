//! Copies closed loops one pass at a time, through the builder. What folds is not copied, nor is what only a folded
//! branch led to, and straight runs of blocks are joined.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use warpwave_ir::{Attachments, Block, Cfg, Flags, Function, Module, Op, Type, Value};
use warpwave_lower::Builder;
use warpwave_lower::edges::redirect;

use super::nest::{Loop, Nest, is_header};

/// An edge from the copy of a block. It still names its original target.
#[derive(Clone, Copy)]
struct Edge {
    original: Block,
    copy: Block,
}

pub struct Copier<'a> {
    pub builder: Builder<'a>,
    nest: &'a Nest,
    /// The latest copy of each value.
    values: Vec<Value>,
    /// The edges that wait for the next copy of each block.
    waiting: SecondaryMap<Block, SmallVec<[Edge; 2]>>,
    /// The latest copy of each header that still heads a loop.
    headers: SecondaryMap<Block, Option<Block>>,
    /// New entries for the phis of exit blocks and of headers. A header's phi has none until it has all, or else folds
    /// would take it for its first input.
    entries: Vec<(Value, Block, Value)>,
    /// The next pass begins a new loop.
    opens_cycle: bool,
}

impl<'a> Copier<'a> {
    pub fn new(module: &'a Module, function: &'a mut Function, nest: &'a Nest) -> Self {
        let values = function.values().collect();
        let (waiting, headers, entries) = Default::default();
        Self { builder: Builder::new(module, function), nest, values, waiting, headers, entries, opens_cycle: false }
    }

    #[inline]
    pub fn copy_of(&self, value: Value) -> Value {
        self.values.get(value.index()).copied().unwrap_or(value)
    }

    /// Takes over the edge from the preheader, so that the next pass follows it.
    pub fn start(&mut self, of: &Loop) {
        self.waiting[of.header].push(Edge { original: of.preheader, copy: of.preheader });
    }

    /// Ends an empty block with one more way into the next pass, which brings the values that the loop starts with.
    pub fn start_from(&mut self, of: &Loop, block: Block) {
        self.builder.switch_to(block);
        self.builder.jump(of.header);
        self.waiting[of.header].push(Edge { original: of.preheader, copy: block });
    }

    /// Ends an empty block that follows the last pass with a branch to the next one, or to the latch's exit.
    pub fn leave_unless(&mut self, of: &Loop, block: Block, stays: Value) {
        let Some(&exit) = self.builder.function.successors(of.latch).iter().find(|&&to| to != of.header) else {
            return;
        };
        self.builder.switch_to(block);
        self.builder.branch(stays, of.header, exit);
        for target in [of.header, exit] {
            self.follow(of, Edge { original: of.latch, copy: block }, target);
        }
    }

    /// Makes the next pass the first of a new loop.
    pub fn open_cycle(&mut self) {
        self.opens_cycle = true;
    }

    /// Leads the last pass back to the first of the new loop, and returns the terminator that does it.
    pub fn close_cycle(&mut self, of: &Loop) -> Option<Value> {
        let edge = self.waiting[of.header].pop()?;
        self.lead_back(edge, of.header);
        self.builder.function.terminator(edge.copy)
    }

    /// Copies one pass after the last. `decided` is a block that may leave the loop, and whether it stays this time.
    /// Tells whether another pass may follow.
    pub fn pass(&mut self, of: &Loop, decided: Option<(Block, bool)>) -> bool {
        for &block in self.nest.blocks(of) {
            let heads_loop = if block == of.header {
                std::mem::take(&mut self.opens_cycle)
            } else {
                is_header(&self.nest.cfg, block)
            };
            if self.enter(block, heads_loop) {
                self.instructions(block);
                self.terminator(of, block, decided.filter(|decided| decided.0 == block).map(|decided| decided.1));
            }
        }
        !self.waiting[of.header].is_empty()
    }

    /// Completes the phis, and deletes the loops that nothing enters any more.
    pub fn finish(mut self) {
        let function = &mut *self.builder.function;
        self.entries.sort_by_key(|entry| entry.0);
        for entries in self.entries.chunk_by(|first, second| first.0 == second.0) {
            add_incoming(function, entries[0].0, entries.iter().map(|&(_, from, value)| (from, value)));
        }
        function.prune(&Cfg::new(function));
    }

    /// Stands in the copy of a block, after its phis, if anything leads there.
    fn enter(&mut self, block: Block, expects_back_edge: bool) -> bool {
        let edges = std::mem::take(&mut self.waiting[block]);
        let Some(first) = edges.first() else { return false };
        let function = &mut *self.builder.function;
        let only_jumps = function.terminator(first.copy).is_some_and(|last| function.op(last) == Op::Jump(block));
        let copy = if only_jumps && edges.len() == 1 && !expects_back_edge {
            function.blocks[first.copy].pop();
            first.copy
        } else {
            let copy = function.add_block();
            edges.iter().for_each(|edge| redirect(function, edge.copy, block, copy));
            copy
        };
        if copy != self.builder.block() {
            self.builder.switch_to(copy);
        }
        if expects_back_edge {
            self.headers[block] = Some(copy);
        }
        // All phis read before any is written.
        let phis = SmallVec::<[Value; 8]>::from_slice(self.builder.function.phis(block));
        let copies: SmallVec<[_; 8]> = phis.iter().map(|&phi| self.phi(phi, &edges, expects_back_edge)).collect();
        phis.iter().zip(copies).for_each(|(phi, copy)| self.values[phi.index()] = copy);
        true
    }

    fn phi(&mut self, phi: Value, edges: &[Edge], expects_back_edge: bool) -> Value {
        let incoming: SmallVec<[_; 4]> = edges.iter().map(|edge| (edge.copy, self.input(phi, edge.original))).collect();
        if !expects_back_edge && incoming.iter().all(|entry| entry.1 == incoming[0].1) {
            return incoming[0].1;
        }
        self.builder.site = self.builder.function[phi].site;
        let copy = self.builder.phi(self.builder.ty(phi));
        if expects_back_edge {
            self.entries.extend(incoming.iter().map(|&(from, input)| (copy, from, input)));
        } else {
            self.builder.function.set_incoming(copy, &incoming);
        }
        copy
    }

    /// The copy of what a phi takes from an original block.
    fn input(&self, phi: Value, from: Block) -> Value {
        self.copy_of(self.builder.function.incoming(phi).find(|entry| entry.0 == from).map_or(phi, |entry| entry.1))
    }

    fn operands(&self, value: Value) -> SmallVec<[Value; 4]> {
        self.builder.function.operands(value).iter().map(|&operand| self.copy_of(operand)).collect()
    }

    fn instructions(&mut self, block: Block) {
        for position in self.builder.function.phis(block).len()..self.builder.function.blocks[block].len() - 1 {
            let value = self.builder.function.blocks[block][position];
            self.values[value.index()] =
                copy_instruction(&mut self.builder, value, |old| self.values.get(old.index()).copied().unwrap_or(old));
        }
    }

    fn terminator(&mut self, of: &Loop, block: Block, stays: Option<bool>) {
        let Some(old) = self.builder.function.terminator(block) else { return };
        let operands = self.operands(old);
        let decided =
            self.builder.function.blocks_of(old).iter().copied().find(|&to| Some(self.nest.contains(of, to)) == stays);
        let new = copy_terminator(&mut self.builder, old, &operands, decided);
        let function = &mut *self.builder.function;
        if block == of.latch {
            (function[new].metadata, function[new].flags) = (Attachments::NONE, Flags::empty());
        }
        let mut targets = SmallVec::<[Block; 4]>::from_slice(function.blocks_of(new));
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            self.follow(of, Edge { original: block, copy: self.builder.block() }, target);
        }
    }

    fn follow(&mut self, of: &Loop, edge: Edge, target: Block) {
        let cfg = &self.nest.cfg;
        if !self.nest.contains(of, target) {
            for &phi in self.builder.function.phis(target) {
                self.entries.push((phi, edge.copy, self.input(phi, edge.original)));
            }
        } else if target != of.header && cfg.position(target) <= cfg.position(edge.original) {
            self.lead_back(edge, target);
        } else {
            self.waiting[target].push(edge);
        }
    }

    fn lead_back(&mut self, edge: Edge, header: Block) {
        let Some(copy) = self.headers[header] else { return };
        redirect(self.builder.function, edge.copy, header, copy);
        for (&phi, &new) in self.builder.function.phis(header).iter().zip(&self.builder.function.blocks[copy]) {
            self.entries.push((new, edge.copy, self.input(phi, edge.original)));
        }
    }
}

pub fn add_incoming(function: &mut Function, phi: Value, entries: impl IntoIterator<Item = (Block, Value)>) {
    let incoming: SmallVec<[_; 4]> = function.incoming(phi).chain(entries).collect();
    function.set_incoming(phi, &incoming);
}

/// For anything but phis and terminators.
#[inline]
pub fn copy_instruction(builder: &mut Builder, value: Value, copy_of: impl Fn(Value) -> Value) -> Value {
    let mut inst = builder.function[value];
    let operands: SmallVec<[_; 4]> = builder.function.operands(value).iter().map(|&old| copy_of(old)).collect();
    // The scope may be one pass of the loop, of which the copies are different ones.
    if builder.module.metadata.attachment(inst.metadata, "noalias").is_some() {
        inst.metadata = Attachments::NONE;
    }
    builder.site = inst.site;
    builder.emit(inst, &operands)
}

/// The copy has the same targets, or is a jump to the one that is `decided` or that its operands choose.
pub fn copy_terminator(builder: &mut Builder, old: Value, operands: &[Value], decided: Option<Block>) -> Value {
    let function = &mut *builder.function;
    let (mut inst, targets) = (function[old], SmallVec::<[Block; 4]>::from_slice(function.blocks_of(old)));
    let known = operands.first().and_then(|&condition| function.const_bits(condition));
    let chosen = known.and_then(|bits| match inst.op {
        Op::Branch(_) => Some(usize::from(bits == 0)),
        Op::Switch(_) => Some((1..operands.len()).find(|&case| operands[case] == operands[0]).unwrap_or(0)),
        _ => None,
    });
    builder.site = inst.site;
    if let Some(target) = decided.or(chosen.map(|index| targets[index])) {
        return builder.op(Op::Jump(target), Type::VOID, &[]);
    }
    if let Op::Switch(list) = &mut inst.op {
        *list = function.add_block_list(&targets);
    }
    builder.emit(inst, operands)
}
