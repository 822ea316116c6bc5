//! The dependences within each block of a function.
//!
//! A node is a run of instructions that stay together: from a write of `scc`, `m0` or a pinned register to its last
//! read, and from the copies that gather a tuple to their user. So none of those registers is live between nodes.

use std::ops::Range;

use cranelift_entity::EntityRef;
use warpwave_amd_isa::{Implicit, Kind, Opcode, Register, Special, Switches};
use warpwave_amd_mir::{Bank, Block, BlockId, Exit, Function, Inst, Liveness, Op, Operand, Reg, Test, Traits};

use super::barriers::Barriers;
use super::cost::Cost;
use super::in_flight::InFlight;
use super::memory::MemoryOrder;

/// The dwords in vector and accumulation registers, and those in scalar registers.
pub type Pressure = [i32; 2];
pub const VECTOR: usize = 0;
pub const SCALAR: usize = 1;

#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub node: u32,
    /// Whether a value passes along it, or the later node waits for the earlier one to complete.
    pub is_data: bool,
}

/// A register that dies within the block, with the index of its part of a [`Pressure`].
#[derive(Clone, Copy)]
pub struct Read {
    pub reg: u32,
    pub class: u8,
}

#[derive(Default)]
pub struct Node {
    pub insts: Range<u32>,
    pub cost: Cost,
    /// The results that are live after it.
    pub defines: Pressure,
    /// Whether it reads what a load of an earlier block has yet to bring.
    pub is_held_up: bool,
    /// Whether it is a product without an addend, whose result needs new registers while its factors are still live.
    pub starts_sum: bool,
    predecessors: Range<u32>,
    successors: Range<u32>,
    reads: Range<u32>,
}

impl Node {
    /// The pressure while it runs, unless that after it is higher.
    #[inline]
    pub fn summit(&self, before: Pressure) -> Pressure {
        [before[VECTOR] + if self.starts_sum { self.defines[VECTOR] } else { 0 }, before[SCALAR]]
    }
}

/// The nodes of one block, and the pressure before them.
pub struct Region {
    pub nodes: Range<usize>,
    pub entry: Pressure,
    reads: Range<usize>,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    pub regions: Vec<Region>,
    predecessors: Vec<Edge>,
    successors: Vec<Edge>,
    reads: Vec<Read>,
}

pub fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Graph {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.values().map(|block| block.insts.len()).sum();
        let graph = Self {
            nodes: Vec::with_capacity(count),
            predecessors: Vec::with_capacity(3 * count),
            reads: Vec::with_capacity(2 * count),
            regions: Vec::with_capacity(function.blocks.len()),
            successors: Vec::new(),
        };
        let regs = vec![RegState::default(); function.reg_count()];
        let ((starts, memory, barriers), edge_of) = (Default::default(), Vec::with_capacity(count));
        let mut builder =
            Builder { function, graph, regs, starts, edge_of, memory, barriers, in_flight: InFlight::new(function) };
        let liveness = Liveness::of_both(function);
        function.blocks.iter().for_each(|(id, block)| builder.add_block(id, block, &liveness));
        builder.graph.link_successors();
        builder.graph
    }

    #[inline]
    pub fn predecessors(&self, node: u32) -> &[Edge] {
        &self.predecessors[widen(&self.nodes[node as usize].predecessors)]
    }

    #[inline]
    pub fn successors(&self, node: u32) -> &[Edge] {
        &self.successors[widen(&self.nodes[node as usize].successors)]
    }

    #[inline]
    pub fn reads(&self, node: u32) -> &[Read] {
        &self.reads[widen(&self.nodes[node as usize].reads)]
    }

    pub fn all_reads(&self, region: &Region) -> &[Read] {
        &self.reads[region.reads.clone()]
    }

    fn link_successors(&mut self) {
        self.predecessors.iter().for_each(|edge| self.nodes[edge.node as usize].successors.end += 1);
        let mut next = 0;
        for node in &mut self.nodes {
            (node.successors, next) = (next..next, next + node.successors.end);
        }
        self.successors = vec![Edge::default(); self.predecessors.len()];
        for node in 0..self.nodes.len() {
            for edge in &self.predecessors[widen(&self.nodes[node].predecessors)] {
                let end = &mut self.nodes[edge.node as usize].successors.end;
                self.successors[*end as usize] = Edge { node: node as u32, ..*edge };
                *end += 1;
            }
        }
    }
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct RegState {
    /// The node that defines it. While a block is cut into nodes, for a pinned register, the instruction.
    definition: u32,
    last_reader: u32,
    /// The last block that it was found to be live out of.
    outlives: u32,
}

impl Default for RegState {
    fn default() -> Self {
        Self { definition: NONE, last_reader: NONE, outlives: NONE }
    }
}

struct Builder<'a> {
    function: &'a Function,
    graph: Graph,
    regs: Vec<RegState>,
    /// The first instruction of each node of the block, and then the block's length.
    starts: Vec<u32>,
    /// For each node, the latest edge from it.
    edge_of: Vec<u32>,
    memory: MemoryOrder,
    barriers: Barriers,
    in_flight: InFlight,
}

fn is_m0(operand: Operand) -> bool {
    operand.fixed().is_some_and(|register| register.first == Register::M0 && register.file == Bank::Scalar)
}

/// Whether nothing at all may move across the instruction.
#[inline]
pub fn is_barrier(inst: &Inst) -> bool {
    let by_operation = match inst.op {
        Op::Entry | Op::Call | Op::Return => true,
        Op::Machine(Opcode::s_barrier | Opcode::s_barrier_signal | Opcode::s_barrier_wait) => false,
        Op::Machine(opcode) => matches!(opcode.row().kind, Kind::Control | Kind::Branch),
        Op::Copy | Op::Address { .. } | Op::Wait(_) | Op::Asm(_) => false,
    };
    by_operation
        || inst.traits.contains(Traits::BARRIER)
        || inst.implicit().contains(Implicit::WRITES_EXEC)
        || inst.results().fold(false, |is_barrier, result| is_barrier | (result.fixed().is_some() && !is_m0(result)))
}

impl Builder<'_> {
    fn class(&self, reg: Reg) -> usize {
        if self.function.bank(reg) == Bank::Scalar { SCALAR } else { VECTOR }
    }

    fn add_block(&mut self, id: BlockId, block: &Block, liveness: &[Liveness; 2]) {
        let mut entry = liveness.each_ref().map(|liveness| liveness.count_in(id) as i32);
        block.phis.iter().for_each(|phi| entry[self.class(phi.dst.first())] += i32::from(phi.dst.dwords()));
        let live_out = liveness.iter().flat_map(|liveness| liveness.live_out(id));
        live_out.for_each(|reg| self.regs[reg.index()].outlives = id.as_u32());
        self.cut(block);
        self.memory.clear();
        self.in_flight.start(block);
        self.barriers.start(&block.insts);
        let (first, first_read) = (self.graph.nodes.len() as u32, self.graph.reads.len());
        let (mut barrier, count) = (None, self.starts.len() - 1);
        for index in 0..count {
            let (range, node) = (self.starts[index]..self.starts[index + 1], first + index as u32);
            let insts = &block.insts[widen(&range)];
            let (edges, reads) = (self.graph.predecessors.len() as u32, self.graph.reads.len() as u32);
            self.graph.nodes.push(Node {
                insts: range,
                predecessors: edges..edges,
                reads: reads..reads,
                ..Node::default()
            });
            self.edge_of.push(NONE);
            insts.iter().for_each(|inst| self.add_inst(id, first, inst));
            barrier.into_iter().for_each(|barrier| link(&mut self.graph, &mut self.edge_of, barrier, false));
            let feeds_exit = index + 1 == count && matches!(block.exit, Exit::Branch(Test::Scc, _));
            if feeds_exit || insts.iter().any(is_barrier) {
                for earlier in barrier.unwrap_or(first)..node {
                    if self.edge_of[earlier as usize] == NONE {
                        link(&mut self.graph, &mut self.edge_of, earlier, false);
                    }
                }
                barrier = Some(node);
            }
        }
        self.graph.regions.push(Region {
            nodes: first as usize..self.graph.nodes.len(),
            entry,
            reads: first_read..self.graph.reads.len(),
        });
    }

    /// Finds where the block's nodes start.
    fn cut(&mut self, block: &Block) {
        let (mut scc, mut m0, mut gathering, mut has_pins) = (0, 0, None, false);
        self.starts.clear();
        for (index, inst) in (0..).zip(&block.insts) {
            let (implicit, mut start) = (inst.implicit(), index);
            if implicit.contains(Implicit::READS_SCC) {
                start = scc;
            }
            if implicit.contains(Implicit::READS_M0)
                || inst.modifiers.switches.intersects(Switches::LDS | Switches::GDS)
            {
                start = start.min(m0);
            }
            inst.operands().for_each(|operand| match operand {
                Operand::Virtual(regs) if has_pins && self.function.pin(regs.first()).is_some() => {
                    start = regs.iter().fold(start, |start, reg| start.min(self.regs[reg.index()].definition));
                }
                Operand::Special(Special::Scc) => start = start.min(scc),
                _ if is_m0(operand) => start = start.min(m0),
                _ => {}
            });
            inst.results().for_each(|result| match result {
                Operand::Virtual(regs) if self.function.pin(regs.first()).is_some() => {
                    regs.iter().for_each(|reg| self.regs[reg.index()].definition = index);
                    has_pins = true;
                }
                _ if is_m0(result) => m0 = index,
                _ => {}
            });
            let gathers =
                inst.op == Op::Copy && inst.dst[0].regs().is_some_and(|regs| self.function.group(regs.first()) != regs);
            if gathers {
                gathering.get_or_insert(index);
            } else if let Some(first_copy) = gathering.take() {
                start = start.min(self.first_gathered(&block.insts[..index as usize], first_copy, inst));
            }
            scc = if implicit.contains(Implicit::WRITES_SCC) { index } else { scc };
            m0 = if implicit.contains(Implicit::WRITES_M0) { index } else { m0 };
            self.starts.push(index);
            self.join_from(start);
        }
        if matches!(block.exit, Exit::Branch(Test::Scc, _)) {
            self.join_from(scc);
        }
        self.starts.push(block.insts.len() as u32);
    }

    /// The first of the copies at the end of `earlier` that fills a tuple which the user reads.
    fn first_gathered(&self, earlier: &[Inst], first_copy: u32, user: &Inst) -> u32 {
        let group = |operand: Operand| operand.regs().map(|regs| self.function.group(regs.first()));
        let is_read =
            |&copy: &u32| user.operands().any(|operand| group(operand) == group(earlier[copy as usize].dst[0]));
        (first_copy..earlier.len() as u32).find(is_read).unwrap_or(NONE)
    }

    /// Makes one node of everything from this instruction on.
    fn join_from(&mut self, start: u32) {
        while self.starts.pop_if(|last| *last > start).is_some() {}
    }

    /// Adds an instruction to the last node.
    fn add_inst(&mut self, block: BlockId, first: u32, inst: &Inst) {
        let node = self.graph.nodes.len() as u32 - 1;
        inst.operands().filter_map(Operand::regs).for_each(|regs| {
            let class = self.class(regs.first());
            for reg in regs.iter() {
                let state = &mut self.regs[reg.index()];
                if state.definition == node || state.last_reader == node {
                    continue;
                }
                let (is_local, dies) = ((first..node).contains(&state.definition), state.outlives != block.as_u32());
                if is_local {
                    link(&mut self.graph, &mut self.edge_of, state.definition, true);
                    self.graph.nodes[state.definition as usize].defines[class] +=
                        i32::from(dies && state.last_reader == NONE);
                }
                if dies {
                    self.graph.reads.push(Read { reg: reg.as_u32(), class: class as u8 });
                }
                state.last_reader = node;
            }
        });
        self.barriers.add(node, inst, |earlier| link(&mut self.graph, &mut self.edge_of, earlier, false));
        let waits = matches!(inst.op, Op::Wait(_));
        self.memory.add(node, inst, |earlier| link(&mut self.graph, &mut self.edge_of, earlier, waits));
        inst.results().filter_map(Operand::regs).for_each(|regs| {
            let class = self.class(regs.first());
            for reg in regs.iter() {
                let state = &mut self.regs[reg.index()];
                state.definition = node;
                self.graph.nodes[node as usize].defines[class] += i32::from(state.outlives == block.as_u32());
            }
        });
        let own = &mut self.graph.nodes[node as usize];
        own.starts_sum |= inst.traits.contains(Traits::EARLY_CLOBBER)
            && inst.src[2].regs().is_none()
            && inst.row().is_some_and(|row| row.kind.matrix().is_some());
        own.is_held_up |= self.in_flight.add(inst);
        (own.cost, own.reads.end) = (own.cost.then(Cost::of(inst)), self.graph.reads.len() as u32);
    }
}

/// Makes the last node follow another.
#[inline]
fn link(graph: &mut Graph, edge_of: &mut [u32], earlier: u32, is_data: bool) {
    let last = graph.nodes.len() - 1;
    let (edges, edge) = (&mut graph.nodes[last].predecessors, &mut edge_of[earlier as usize]);
    if edges.contains(edge) {
        graph.predecessors[*edge as usize].is_data |= is_data;
    } else if earlier as usize != last {
        (*edge, edges.end) = (edges.end, edges.end + 1);
        graph.predecessors.push(Edge { node: earlier, is_data });
    }
}
