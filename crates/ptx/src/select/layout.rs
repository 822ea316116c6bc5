//! Turns the draft of a function into its text: puts the pieces in order, fills their holes, and writes the labels, the
//! branches and the copies on their edges. Blocks that turn out to do nothing are passed over.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Loc, Op, ScopeId, Value};

use super::control::{Edges, branch_of, is_loop_header, stays_rolled};
use super::moves::Mover;
use super::webs::Webs;
use crate::lines::Locator;
use crate::syntax::{Commas, Move, emit, put};
use crate::writer::{Hole, Writer};

/// Where a piece starts, in the text and among the holes.
#[derive(Clone, Copy)]
struct Mark {
    text: usize,
    holes: usize,
    loc: Loc,
}

/// The pieces of the text, last to first.
pub struct Draft {
    marks: Vec<Mark>,
    /// For each block, last to first, how many pieces stand after it.
    blocks: Vec<usize>,
}

impl Draft {
    pub fn new(instructions: usize, blocks: usize) -> Self {
        Self { marks: Vec::with_capacity(instructions + 2), blocks: Vec::with_capacity(blocks + 1) }
    }

    /// Starts a piece that stands before all those so far.
    #[inline]
    pub fn start_piece(&mut self, w: &Writer, loc: Loc) {
        self.marks.push(Mark { text: w.text.len(), holes: w.holes.len(), loc });
    }

    pub fn start_block(&mut self) {
        self.blocks.push(self.marks.len());
    }

    /// From the start of the first piece that was written for the block in `position` to the end of the last.
    fn marks_of(&self, position: usize) -> &[Mark] {
        let index = self.blocks.len() - 2 - position;
        &self.marks[self.blocks[index]..=self.blocks[index + 1]]
    }
}

struct Layout<'a> {
    cfg: &'a Cfg,
    edges: &'a Edges,
    mover: Mover,
    locator: Locator,
    /// Where a branch to each block goes.
    destinations: Vec<Block>,
    has_label: Vec<bool>,
    /// The copies for two edges.
    buffers: [Vec<Move>; 2],
}

/// Gives the inlined functions that the line table names.
pub fn lay_out(w: &mut Writer, cfg: &Cfg, edges: &Edges, webs: Webs, mut draft: Draft) -> Vec<ScopeId> {
    draft.start_block();
    draft.start_piece(w, Loc::NONE);
    let lines = if w.unit.source_files.is_some() { w.text.len() } else { 0 };
    let capacity = w.text.len() + lines + 8 * w.holes.len() + 64 * cfg.order().len() + 256;
    let (text, holes) = (std::mem::replace(&mut w.text, Vec::with_capacity(capacity)), std::mem::take(&mut w.holes));
    let (destinations, has_label) = (w.function.blocks.keys().collect(), vec![false; cfg.block_count()]);
    let (locator, buffers) = Default::default();
    let mut layout = Layout { cfg, edges, mover: Mover::new(webs), locator, destinations, has_label, buffers };
    layout.locator.start_function(w);
    let order = layout.skip_idle_blocks(w, &draft);
    for (index, &block) in order.iter().enumerate() {
        layout.label(w, block);
        for piece in draft.marks_of(cfg.position(block) as usize).windows(2).rev() {
            let mut start = piece[0].text;
            if start < piece[1].text {
                layout.locator.move_to(w, piece[0].loc);
            }
            for (offset, hole) in &holes[piece[0].holes..piece[1].holes] {
                put!(w, &text[std::mem::replace(&mut start, *offset)..*offset]);
                layout.fill(w, hole);
            }
            put!(w, &text[start..piece[1].text]);
        }
        if let Some(terminator) = w.function.terminator(block) {
            layout.leave(w, block, terminator, order.get(index + 1).copied());
        }
    }
    layout.locator.inlined
}

impl Layout<'_> {
    /// Gives the blocks that are left.
    fn skip_idle_blocks(&mut self, w: &Writer, draft: &Draft) -> Vec<Block> {
        let mut order = self.cfg.order().to_vec();
        for (position, &block) in order.iter().enumerate().skip(1).rev() {
            if let Some(Op::Jump(target)) = w.function.terminator(block).map(|last| w.function.op(last))
                && let marks = draft.marks_of(position)
                && marks[0].text == marks[marks.len() - 1].text
                && !is_loop_header(self.cfg, block)
                && self.edges.moves(block, target).all(|copy| self.mover.between_webs(copy).is_none())
            {
                self.destinations[block.index()] = self.destinations[target.index()];
            }
        }
        order.retain(|&block| self.destinations[block.index()] == block);
        order
    }

    fn label(&self, w: &mut Writer, block: Block) {
        let is_header = is_loop_header(self.cfg, block);
        if is_header || self.has_label[block.index()] {
            put!(w, block, ":\n");
        }
        if is_header && stays_rolled(w, self.cfg, block) {
            emit!(w, ".pragma \"nounroll\"");
        }
    }

    fn fill(&mut self, w: &mut Writer, hole: &Hole) {
        match hole {
            Hole::Register(member) => put!(w, self.mover.webs.name(w, *member)),
            Hole::Moves(moves) => {
                self.buffers[0].clear();
                self.buffers[0].extend(moves.iter().filter_map(|&copy| self.mover.between_webs(copy)));
                self.mover.write(w, &self.buffers[0]);
            }
        }
    }

    /// The label to name for a branch to `block`.
    fn target(&mut self, block: Block) -> Block {
        let destination = self.destinations[block.index()];
        self.has_label[destination.index()] = true;
        destination
    }

    fn gather(&mut self, side: usize, from: Block, to: Block) {
        self.buffers[side].clear();
        self.buffers[side].extend(self.edges.moves(from, to).filter_map(|copy| self.mover.between_webs(copy)));
    }

    /// Writes the copies of one side and the jump after them.
    fn follow(&mut self, w: &mut Writer, side: usize, to: Block, next: Option<Block>) {
        self.mover.write(w, &self.buffers[side]);
        if Some(self.destinations[to.index()]) != next {
            emit!(w, "bra.uni"; self.target(to));
        }
    }

    fn leave(&mut self, w: &mut Writer, block: Block, terminator: Value, next: Option<Block>) {
        let loc = w.function[terminator].site.loc;
        match w.function.op(terminator) {
            Op::Jump(to) => {
                self.gather(0, block, to);
                if !self.buffers[0].is_empty() || Some(self.destinations[to.index()]) != next {
                    self.locator.move_to(w, loc);
                    self.follow(w, 0, to, next);
                }
            }
            Op::Branch(_) => {
                self.locator.move_to(w, loc);
                self.branch(w, block, terminator, next);
            }
            Op::Switch(_) => {
                self.locator.move_to(w, loc);
                self.table(w, block, terminator);
            }
            _ => {}
        }
    }

    fn branch(&mut self, w: &mut Writer, block: Block, terminator: Value, next: Option<Block>) {
        let (condition, targets) = branch_of(w, terminator);
        let (condition, guards) = (self.mover.webs.web(w.register(condition)), ["@", "@!"]);
        let predicate = self.mover.name(w, condition.into());
        let destinations = targets.map(|target| self.destinations[target.index()]);
        (0..2).for_each(|side| self.gather(side, block, targets[side]));
        if destinations[0] == destinations[1] && self.buffers[0] == self.buffers[1] {
            return self.follow(w, 0, targets[0], next);
        }
        // The side that is taken needs no second branch, and the other has room for copies.
        let ranks = [0, 1].map(|side| {
            (Some(destinations[side]) != next, self.edges.depth(destinations[side]), self.buffers[side].is_empty())
        });
        let (taken, other) = if ranks[0] >= ranks[1] { (0, 1) } else { (1, 0) };
        let [first, second] = &mut self.buffers;
        let (moves, others) = if taken == 0 { (first, second) } else { (second, first) };
        let leaves_loop = self.edges.depth(destinations[taken]) < self.edges.depth(block);
        if moves.is_empty()
            || !leaves_loop && self.mover.hoist(moves, condition, others, self.cfg.position(targets[other]))
        {
            self.mover.write(w, moves);
            emit!(w, guards[taken], predicate, " bra"; self.target(targets[taken]));
        } else if others.is_empty() {
            emit!(w, guards[other], predicate, " bra"; self.target(targets[other]));
            return self.follow(w, taken, targets[taken], next);
        } else {
            emit!(w, guards[other], predicate, " bra"; (block, "_else"));
            self.follow(w, taken, targets[taken], None);
            put!(w, block, "_else:\n");
        }
        self.follow(w, other, targets[other], next);
    }

    /// An indexed branch. Each edge with copies has a label of its own after it.
    fn table(&mut self, w: &mut Writer, block: Block, switch: Value) {
        let cases = &w.function.blocks_of(switch)[1..];
        let mut detours = cases.to_vec();
        detours.sort_unstable();
        detours.dedup();
        detours.retain(|&to| self.edges.moves(block, to).any(|copy| self.mover.between_webs(copy).is_some()));
        let labels = cases.iter().map(|to| match detours.binary_search(to) {
            Ok(index) => (block, Some(('_', index))),
            Err(_) => (self.target(*to), None),
        });
        emit!(w, block, "_table: .branchtargets"; Commas(labels));
        let index = w.register(w.function.operand(switch, 0));
        emit!(w, "brx.idx"; self.mover.name(w, index.into()), (block, "_table"));
        for (index, &to) in detours.iter().enumerate() {
            put!(w, block, '_', index, ":\n");
            self.gather(0, block, to);
            self.follow(w, 0, to, None);
        }
    }
}
