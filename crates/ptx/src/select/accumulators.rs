//! Keeps each accumulator of `wgmma` in one register.
//!
//! `wgmma` writes its accumulators in the background, and ptxas runs a pipeline of them one by one if it finds a copy of
//! one in flight. Elsewhere ptxas removes copies itself, so only functions with `wgmma` come here.
//!
//! Tied operands and phis join the outputs of inline assembly into webs. A web gets one register if every read of a
//! member would find that member in it. Any other web keeps its copies.

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_ir::{Block, Cfg, Op, Type, Value};

use super::cast::same_bits;
use crate::asm;
use crate::writer::Writer;

/// A read or a write of a web's register. Instruction `n` of the function reads at time `2n` and writes at `2n + 1`.
#[derive(Clone, Copy)]
struct Event {
    time: u32,
    block: Block,
    value: Value,
}

#[derive(Clone, Default)]
struct Web {
    /// One for each member, in order.
    writes: Vec<Event>,
    reads: Vec<Event>,
    /// What phis need in the register at the end of a block. A value from outside the web is copied there.
    at_ends: Vec<(Block, Value)>,
    /// The first read by an instruction that may be folded into a later one.
    first_loose_read: Option<u32>,
}

struct Webs<'a, 'w> {
    w: &'a Writer<'w>,
    cfg: &'a Cfg,
    /// A forest over the phis and the outputs of assembly, with a tree for each web.
    parents: SecondaryMap<Value, Option<Value>>,
    /// The values that an instruction other than a phi or inline assembly reads.
    computed_on: SecondaryMap<Value, bool>,
    /// The time at which each block ends.
    ends: SecondaryMap<Block, u32>,
    /// For the root of each tree that has a tie, its place in `webs`.
    places: SecondaryMap<Value, Option<u32>>,
    webs: Vec<Web>,
}

/// Runs before any instruction has a register.
pub fn join(w: &mut Writer, cfg: &Cfg) {
    let function = w.function;
    let is_wgmma = |value| matches!(function.op(value), Op::Asm(id) if w.module.inline_asm[id].text.contains("wgmma."));
    if !w.options.processor.is_architecture(90) || !function.values().any(is_wgmma) {
        return;
    }
    let (parents, computed_on, ends, places, webs) = Default::default();
    let mut webs = Webs { w, cfg, parents, computed_on, ends, places, webs };
    webs.connect();
    webs.record();
    let Webs { webs, ends, .. } = webs;

    let mut wanted = SecondaryMap::new();
    for (place, web) in webs.iter().enumerate() {
        if web.fits_one_register(cfg, &ends, place, &mut wanted) {
            web.writes.iter().for_each(|write| w.join_register(write.value, web.writes[0].value));
        }
    }
}

impl Webs<'_, '_> {
    fn connect(&mut self) {
        let function = self.w.function;
        let mut links = Vec::new();
        let mut tied = Vec::new();
        for value in self.cfg.order().iter().flat_map(|&block| &function.blocks[block]).copied() {
            if let Op::Phi(_) = function.op(value) {
                links.extend(function.operands(value).iter().map(|&source| (value, source)));
            } else if let Some(inputs) = asm::inputs(self.w, value) {
                links.extend(inputs.iter().filter_map(|&(input, output)| Some((output?, input))));
                tied.extend(inputs.iter().filter_map(|&(_, output)| output));
            } else {
                function.operands(value).iter().for_each(|&operand| self.computed_on[operand] = true);
                continue;
            }
            // A branch reads its predicate after the copies for phis.
            function
                .parts(value)
                .filter(|&part| function.ty(part) != Type::I1)
                .for_each(|part| self.parents[part] = Some(part));
        }
        for (value, source) in links {
            if let (Some(root), Some(other)) = (self.root(value), self.root(self.origin(source))) {
                self.parents[root] = Some(other);
            }
        }
        for output in tied {
            if let Some(root) = self.root(output).filter(|&root| self.places[root].is_none()) {
                self.places[root] = Some(self.webs.len() as u32);
                self.webs.push(Web::default());
            }
        }
    }

    fn record(&mut self) {
        let (function, cfg) = (self.w.function, self.cfg);
        let mut time = 0;
        for &block in cfg.order() {
            for &value in &function.blocks[block] {
                self.record_reads(Event { time, block, value });
                for part in function.parts(value) {
                    if let Some(web) = self.web(part) {
                        web.writes.push(Event { time: time + 1, block, value: part });
                    }
                }
                time += 2;
            }
            self.ends[block] = time;
        }
    }

    fn record_reads(&mut self, Event { time, block, value: user }: Event) {
        let (w, cfg) = (self.w, self.cfg);
        if let Op::Phi(_) = w.function.op(user) {
            let is_copied =
                |&(from, source): &_| cfg.reaches(from) && !matches!(w.function.op(source), Op::Undef | Op::Poison);
            for (from, source) in w.function.incoming(user).filter(is_copied) {
                let source = self.origin(source);
                for member in [user, source] {
                    self.web(member).into_iter().for_each(|web| web.at_ends.push((from, source)));
                }
            }
        } else if let Some(inputs) = asm::inputs(w, user) {
            // Assembly may write its outputs before it reads an input that is not tied.
            for (input, output) in inputs {
                self.read(Event { time: time + u32::from(output.is_none()), block, value: input }, false);
            }
        } else if same_bits(w, user).is_none() {
            let is_loose = self.computed_on[user] || w.function.ty(user).is_pointer();
            w.function.operands(user).iter().for_each(|&value| self.read(Event { time, block, value }, is_loose));
        }
    }

    fn read(&mut self, event: Event, is_loose: bool) {
        let value = self.origin(event.value);
        if let Some(web) = self.web(value) {
            web.reads.push(Event { value, ..event });
            web.first_loose_read = web.first_loose_read.or(is_loose.then_some(event.time));
        }
    }

    /// The value whose register this one has.
    fn origin(&self, value: Value) -> Value {
        std::iter::successors(Some(value), |&value| same_bits(self.w, value)).last().unwrap_or(value)
    }

    fn root(&mut self, mut value: Value) -> Option<Value> {
        while let Some(parent) = Some(self.parents[value]?).filter(|&parent| parent != value) {
            self.parents[value] = self.parents[parent];
            value = parent;
        }
        Some(value)
    }

    fn web(&mut self, value: Value) -> Option<&mut Web> {
        let root = self.root(value)?;
        Some(&mut self.webs[self.places[root]? as usize])
    }
}

impl Web {
    /// Follows each read back to the last write before it. `wanted` notes what a web needs at the end of each block.
    fn fits_one_register(
        &self,
        cfg: &Cfg,
        ends: &SecondaryMap<Block, u32>,
        place: usize,
        wanted: &mut SecondaryMap<Block, Option<(usize, Value)>>,
    ) -> bool {
        let mut members: Vec<usize> = self.writes.iter().map(|write| write.value.index()).collect();
        members.sort_unstable();
        let is_member = |value: Value| members.binary_search(&value.index()).is_ok();

        // A folded read happens later than it stands, but never after a write that stands before it.
        let copies = self.at_ends.iter().filter(|end| !is_member(end.1)).map(|end| ends[end.0]);
        let last_write = self.writes.iter().map(|write| write.time).chain(copies).max();
        let write_at_once = self.writes.windows(2).any(|pair| pair[0].time == pair[1].time);
        if write_at_once || self.first_loose_read.is_some_and(|read| Some(read) < last_write) {
            return false;
        }

        let (mut reads, mut at_ends) = (self.reads.clone(), self.at_ends.clone());
        loop {
            if let Some((block, value)) = at_ends.pop() {
                match wanted[block].replace((place, value)) {
                    Some((web, other)) if web == place && other != value => return false,
                    Some((web, _)) if web == place => {}
                    _ => reads.extend(is_member(value).then_some(Event { time: ends[block], block, value })),
                }
            } else if let Some(Event { time, block, value }) = reads.pop() {
                let earlier = &self.writes[..self.writes.partition_point(|write| write.time <= time)];
                match earlier.last().filter(|write| write.block == block) {
                    Some(write) if write.value != value => return false,
                    Some(_) => {}
                    None => at_ends.extend(cfg.predecessors(block).iter().map(|&from| (from, value))),
                }
            } else {
                return true;
            }
        }
    }
}
