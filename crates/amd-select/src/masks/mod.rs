//! Turns the branches that lanes take into masks, and into the jumps that the wave takes.
//!
//! One sweep goes through the selected blocks in order, and adds blocks of its own for all that changes `exec`. Along each
//! wave edge it carries the masks of the lanes that wait further on, so they come out in SSA form. A block where lanes wait
//! gets them back in the cheapest way that serves: from a twin that had the same lanes, as the other side of one branch,
//! or from such a mask.

mod pending;
mod skips;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::{self as mir, Bank, BlockId, Exit, Inst, Operand, Phi, Test};
use warpwave_ir::{Block, Site};

use self::pending::{Key, Pending};
use crate::flow::{Flow, Stop};
use crate::mask_op::{AND, AND_NOT, AND_NOT_SAVE, AND_SAVE, MOV, MaskOp, OR};

/// A block as selection leaves it. The sources of its phis are in the order of its predecessors.
#[derive(Clone, Default)]
pub struct Selected {
    pub phis: Vec<Phi>,
    pub insts: Vec<Inst>,
    pub predecessors: SmallVec<[Block; 2]>,
    pub end: End,
    pub site: Site,
}

#[derive(Clone, Copy, Default)]
pub enum End {
    #[default]
    None,
    Jump(Block),
    /// The targets for a set `scc` and for a clear one.
    Uniform([Block; 2]),
    /// The lanes of the condition go to the first target, which is the earlier one or else a doomed one.
    Divergent(Condition, [Block; 2]),
}

#[derive(Clone, Copy)]
pub struct Condition {
    pub mask: Operand,
    pub negated: bool,
}

impl Condition {
    fn opposite(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

/// What `exec` holds on a wave edge.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lanes {
    /// Lanes that are bound for its target, from this block.
    From(Block),
    None,
    /// Lanes that are bound elsewhere. The edge is the only one out of a block that was made for it.
    Stale,
}

/// A wave edge whose target may not have been made yet.
#[derive(Clone)]
struct Edge {
    from: BlockId,
    /// Which of the exit's targets it is.
    index: usize,
    lanes: Lanes,
    pending: Pending,
}

/// How a block where lanes wait gets them back.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Recall {
    Twin(Block),
    /// They are those that this block's branch has not sent to its first target.
    OtherSide(Block),
    Accumulated,
}

struct Linearizer<'a> {
    flow: &'a Flow,
    selected: SecondaryMap<Block, Selected>,
    out: &'a mut mir::Function,
    exec: Operand,
    /// The edges into each stop, and into each block that is not one.
    arrivals: Vec<Vec<Edge>>,
    bodies: SecondaryMap<Block, Option<BlockId>>,
    /// Whether a later block needs a block's lanes, and the mask that has them.
    is_saved: SecondaryMap<Block, bool>,
    saved: SecondaryMap<Block, Operand>,
    /// For each loop, the masks that its header's last phis are for.
    carried: SecondaryMap<Block, Vec<Key>>,
    /// The selected block that the sweep is at.
    block: Block,
}

pub fn linearize(flow: &Flow, selected: SecondaryMap<Block, Selected>, out: &mut mir::Function) {
    let (bodies, is_saved, saved, carried) = Default::default();
    let (exec, arrivals, block) = (out.target.exec(), vec![Vec::new(); 2 * flow.order().len()], flow.order()[0]);
    // Each may need a block before it and one after it. Growing would leave gaps in the heap.
    out.blocks.reserve(3 * flow.order().len());
    let mut pass = Linearizer { flow, selected, out, exec, arrivals, bodies, is_saved, saved, carried, block };
    for &block in flow.order() {
        if let Some(Recall::Twin(earlier) | Recall::OtherSide(earlier)) = pass.recall(block) {
            pass.is_saved[earlier] |= pass.needs_lanes(block);
        }
    }
    for &block in flow.order() {
        if block == pass.block || !pass.selected[block].predecessors.is_empty() {
            pass.block = block;
            pass.visit();
        }
    }
    pass.link_lanes();
}

impl Linearizer<'_> {
    fn stop_before(&self, block: Block) -> Stop {
        Stop::before(&self.flow.layout, block)
    }

    fn recall(&self, block: Block) -> Option<Recall> {
        if !self.flow.routes.is_awaited(block) {
            return None;
        }
        let loops = &self.flow.layout.loops;
        Some(match (self.flow.layout.twin(block), &self.selected[block].predecessors[..]) {
            (Some(twin), _) => Recall::Twin(twin),
            (_, &[only])
                if matches!(self.selected[only].end, End::Divergent(_, [_, second]) if second == block)
                    && loops.innermost(only) == loops.innermost(block) =>
            {
                Recall::OtherSide(only)
            }
            _ => Recall::Accumulated,
        })
    }

    /// The last block does not, if it only ends the program.
    fn needs_lanes(&self, block: Block) -> bool {
        self.flow.routes.next_stop(block).is_some()
            || !matches!(&self.selected[block].insts[..], [only] if only.opcode() == Some(Opcode::s_endpgm))
    }

    fn visit(&mut self) {
        let (block, flow) = (self.block, self.flow);
        let mut edges = std::mem::take(&mut self.arrivals[Stop::before(&flow.layout, block).index()]);
        if let Some(recall) = self.recall(block) {
            edges = vec![self.recall_lanes(recall, edges)];
        }
        let phis = self.take_phis(&edges);
        let (body, mut pending) = self.join(&edges);
        self.bodies[block] = Some(body);
        self.out.blocks[body].phis.extend(phis);
        self.out.blocks[body].insts = std::mem::take(&mut self.selected[block].insts);
        if flow.routes.is_divergent_loop(block) {
            self.carry_around_loop(body, &mut pending);
        }
        let edge = |index, pending| Edge { from: body, index, lanes: Lanes::From(block), pending };
        if self.is_saved[block] && !matches!(self.selected[block].end, End::Divergent(..)) {
            self.saved[block] = match self.recall(block) {
                Some(Recall::Twin(twin)) => self.saved[twin],
                _ => self.snapshot(body),
            };
        }
        match self.selected[block].end {
            End::None => self.out.blocks[body].exit = Exit::None,
            End::Jump(target) => self.send(edge(0, pending), target, flow.routes.next_stop(block)),
            End::Uniform(targets) => {
                self.out.blocks[body].exit = Exit::Branch(Test::Scc, [body; 2]);
                self.send(edge(0, pending.clone()), targets[0], flow.routes.next_stop(block));
                self.send(edge(1, pending), targets[1], flow.routes.next_stop(block));
            }
            End::Divergent(condition, targets) => {
                let tail = self.extend(edge(0, pending));
                self.split(tail, condition, targets);
            }
        }
        self.end_loop();
    }

    /// Makes the head of a block where lanes wait, and gives the edge to its body.
    fn recall_lanes(&mut self, recall: Recall, mut edges: Vec<Edge>) -> Edge {
        let (block, exec) = (self.block, self.exec);
        let brings_lanes = edges.iter().any(|edge| matches!(edge.lanes, Lanes::From(_)));
        if recall == Recall::Accumulated && brings_lanes {
            for edge in edges.iter_mut().filter(|edge| edge.lanes == Lanes::Stale) {
                self.write(edge.from, MOV, exec, &[Operand::ZERO]);
            }
        }
        let (head, mut pending) = self.join(&edges);
        let waiting = pending.take(self.lanes_key(block));
        for (key, phi) in self.mask_phis(block) {
            self.out.blocks[head].insts.push(Inst::copy(phi, pending.take(key)));
        }
        match recall {
            _ if !self.needs_lanes(block) => {}
            Recall::Twin(twin) => self.write(head, MOV, exec, &[self.saved[twin]]),
            Recall::OtherSide(from) => {
                if let End::Divergent(condition, _) = self.selected[from].end {
                    self.restrict(head, exec, self.saved[from], condition.opposite());
                }
            }
            Recall::Accumulated if brings_lanes => self.write(head, OR, exec, &[exec, waiting]),
            Recall::Accumulated => self.write(head, MOV, exec, &[waiting]),
        }
        let edge = Edge { from: head, index: 0, lanes: Lanes::From(block), pending };
        if !matches!(recall, Recall::Twin(_)) {
            self.skip_if_empty(&edge, block);
        }
        edge
    }

    /// Ends a block with a divergent branch.
    fn split(&mut self, mut edge: Edge, condition: Condition, [first, second]: [Block; 2]) {
        let (block, tail, exec) = (self.block, edge.from, self.exec);
        let is_fatal = self.flow.layout.is_fatal(block, first);
        if !is_fatal && self.accumulates(second) {
            let others = self.new_mask();
            self.restrict(tail, others, exec, condition.opposite());
            self.leave_waiting(&mut edge, second, others, true);
        }
        if self.is_saved[block] || is_fatal {
            self.saved[block] = self.new_mask();
            let op = if condition.negated { AND_NOT_SAVE } else { AND_SAVE };
            self.write(tail, op, self.saved[block], &[condition.mask]);
        } else {
            self.restrict(tail, exec, exec, condition);
        }
        let next = self.flow.routes.next_stop(block);
        if is_fatal {
            self.out.blocks[tail].exit = Exit::Branch(Test::AnyLane, [tail; 2]);
            self.send(edge.clone(), first, None);
            let rest = self.extend(Edge { index: 1, ..edge });
            self.write(rest.from, MOV, exec, &[self.saved[block]]);
            return self.send(rest, second, next);
        }
        if self.stop_before(first) <= self.stop_before(block) {
            self.branch_on_lanes(&edge, Stop::after(&self.flow.layout, block));
        } else if !self.flow.routes.is_awaited(first) {
            self.skip_if_empty(&edge, first);
        }
        self.send(edge, first, next);
    }

    fn skip_if_empty(&mut self, edge: &Edge, block: Block) {
        if let Some(next) = self.flow.routes.next_stop(block)
            && !skips::is_needless(self.flow, &self.selected[block], block, next)
        {
            self.branch_on_lanes(edge, next);
        }
    }

    /// The edge is taken only if it has lanes, and otherwise the wave goes to a stop.
    fn branch_on_lanes(&mut self, edge: &Edge, stop: Stop) {
        self.out.blocks[edge.from].exit = Exit::Branch(Test::AnyLane, [edge.from; 2]);
        self.arrivals[stop.index()].push(Edge { index: 1, lanes: Lanes::None, ..edge.clone() });
    }

    /// Sends the edge's lanes to a block, and the wave there too unless `next` comes first.
    fn send(&mut self, mut edge: Edge, target: Block, next: Option<Stop>) {
        let mut stop = self.stop_before(target);
        if stop <= self.stop_before(self.block) {
            return self.close_loop(&edge, target);
        }
        let is_fatal = self.flow.layout.is_fatal(self.block, target);
        if is_fatal {
            edge.pending = Pending::default();
        }
        let detour = next.filter(|&next| next < stop && !is_fatal);
        if detour.is_some() || !self.mask_phis(target).is_empty() {
            edge = self.extend(edge);
            self.leave_waiting(&mut edge, target, self.exec, detour.is_some());
        }
        if let Some(next) = detour {
            (stop, edge.lanes) = (next, Lanes::Stale);
        }
        self.arrivals[stop.index()].push(edge);
    }

    /// Gathers the edges that leave a divergent loop, if this block is its last.
    fn end_loop(&mut self) {
        let edges = std::mem::take(&mut self.arrivals[Stop::after(&self.flow.layout, self.block).index()]);
        if let Some(next) = self.flow.routes.later_stop(self.block).filter(|_| !edges.is_empty()) {
            let (end, pending) = self.join(&edges);
            self.out.blocks[end].loop_depth -= 1;
            let lanes = if edges.iter().all(|edge| edge.lanes == Lanes::None) { Lanes::None } else { Lanes::Stale };
            self.arrivals[next.index()].push(Edge { from: end, index: 0, lanes, pending });
        }
    }

    /// Leads an edge through a new block.
    fn extend(&mut self, edge: Edge) -> Edge {
        let (from, pending) = self.join(std::slice::from_ref(&edge));
        Edge { from, index: 0, lanes: edge.lanes, pending }
    }

    fn connect(&mut self, edge: &Edge, to: BlockId) {
        self.out.blocks[edge.from].exit.targets_mut()[edge.index] = to;
        self.out.blocks[to].wave_predecessors.push(edge.from);
    }

    /// The block's vector phis, and its scalar ones with their sources in the order of the edges.
    fn take_phis(&mut self, edges: &[Edge]) -> Vec<Phi> {
        let selected = &mut self.selected[self.block];
        let is_scalar = |phi: &Phi| self.out.bank(phi.dst.first()) == Bank::Scalar;
        if self.flow.routes.is_awaited(self.block) {
            return selected.phis.extract_if(.., |phi| !is_scalar(phi)).collect();
        }
        let mut phis = std::mem::take(&mut selected.phis);
        // A loop's header has only its first edge so far, and its sources are in order as they are.
        if edges.len() == selected.predecessors.len() {
            let position = |&block: &Block| self.flow.layout.position(block);
            let index = |edge: &Edge| match edge.lanes {
                Lanes::From(from) => selected.predecessors.binary_search_by_key(&position(&from), position).ok(),
                _ => None,
            };
            for phi in phis.iter_mut().filter(|phi| is_scalar(phi)) {
                phi.sources =
                    edges.iter().map(|edge| index(edge).map_or(Operand::Undef, |at| phi.sources[at])).collect();
            }
        }
        phis
    }

    fn link_lanes(&mut self) {
        for &block in self.flow.order() {
            let Some(body) = self.bodies[block] else { continue };
            for from in self.selected[block].predecessors.iter().filter_map(|&from| self.bodies[from]) {
                self.out.blocks[body].lane_predecessors.push(from);
                self.out.blocks[from].lane_successors.push(body);
            }
        }
    }

    fn new_mask(&mut self) -> Operand {
        self.out.new_regs(Bank::Scalar, self.out.target.mask_dwords()).into()
    }

    fn snapshot(&mut self, block: BlockId) -> Operand {
        let mask = self.new_mask();
        self.out.blocks[block].insts.push(Inst::copy(mask, self.exec).at(self.selected[self.block].site));
        mask
    }

    fn write(&mut self, block: BlockId, op: MaskOp, result: Operand, sources: &[Operand]) {
        let inst = op.inst(&self.out.target, result, sources);
        // Most of these blocks hold one instruction, and there are more of them than of any other.
        self.out.blocks[block].insts.reserve_exact(1);
        self.out.blocks[block].insts.push(inst.at(self.selected[self.block].site));
    }

    /// Puts in `result` those of `lanes` for which a condition holds.
    fn restrict(&mut self, block: BlockId, result: Operand, lanes: Operand, condition: Condition) {
        self.write(block, if condition.negated { AND_NOT } else { AND }, result, &[lanes, condition.mask]);
    }
}
