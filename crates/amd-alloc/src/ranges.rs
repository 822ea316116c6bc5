//! When each value of a [`Program`] is live, and which values must be neighbours.
//!
//! A value occupies the gaps from its definition up to its last use, in the order of the code and with holes. A result
//! that is never used occupies one gap. A use that must stay clear of the step's results lasts one gap longer.

use cranelift_entity::{EntityRef, PrimaryMap};
use smallvec::SmallVec;
use warpwave_amd_mir::{Accesses, Bank, Block, BlockId, Function, Liveness, Reg, Regs};

use crate::program::{Action, ByBank, Demands, Program, Purpose, dwords, single};

#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
    /// The value of the bank that this one is a copy of, if any. Segments with the same content can share a place.
    pub content: Reg,
}

/// In order, and disjoint.
pub type Segments = SmallVec<[Segment; 1]>;

#[derive(Clone, Debug)]
pub struct Life {
    pub segments: Segments,
    /// The values, with this among them, that need consecutive places because runs join them.
    pub cluster: Regs,
    /// What the number of this value's place must be a multiple of.
    pub alignment: u8,
    content: Reg,
    /// The start of the last block in which a mailbox was found to share with this value.
    shared_in: u32,
}

pub struct Ranges {
    pub lives: PrimaryMap<Reg, Life>,
    /// The most values that are live at once, but for the moments when mailboxes are filled.
    pub pressure: ByBank<u32>,
    /// Pairs of a result and the addend that it replaces.
    pub accumulations: Vec<(Regs, Regs)>,
    /// Gaps, from the last to the first, with the index of what is overwritten in them.
    pub clobbered: Vec<(u32, u16)>,
    /// For each step, whether it is a move whose result nothing uses.
    pub is_useless: Vec<bool>,
    /// For each step, whether it fills a mailbox with a value that lives on, as one does at the end of a loop for what
    /// comes after. The two are then likely to share a place, and are counted as one.
    pub is_shared: Vec<bool>,
    /// In the wave graph and in the lane graph.
    graphs: [Liveness; 2],
    /// How many values of each bank are live in the gap at hand.
    live: ByBank<u32>,
    block_start: u32,
}

impl Ranges {
    pub fn new(function: &Function, program: &Program) -> Self {
        let life = |reg| Life {
            segments: Segments::new(),
            cluster: single(reg),
            alignment: 1,
            content: reg,
            shared_in: u32::MAX,
        };
        let mut ranges = Self {
            lives: program.values.keys().map(life).collect(),
            pressure: ByBank::default(),
            accumulations: Vec::new(),
            clobbered: Vec::new(),
            is_useless: vec![false; program.steps.len()],
            is_shared: vec![false; program.steps.len()],
            graphs: Default::default(),
            live: ByBank::default(),
            block_start: 0,
        };
        let mut accesses = ranges.survey(function, program);
        let [scalars, vectors] = [Bank::Scalar, Bank::Vector].map(|bank| accesses.liveness(function, bank));
        // Vector values are carried over the blocks that no lane enters, which saves a segment at each.
        let mut next_with_lanes = program.position();
        for (id, block) in function.blocks.iter().rev() {
            let positions = program.positions(id);
            (ranges.live, ranges.block_start) = (ByBank::default(), positions.start);
            ranges.leave(program, &scalars, id, positions.end);
            ranges.leave(program, &vectors, id, next_with_lanes);
            if !block.lane_predecessors.is_empty() {
                next_with_lanes = positions.start;
            }
            positions.rev().for_each(|position| ranges.step_back(program, block, position));
        }
        ranges.lives.values_mut().for_each(|life| life.segments.reverse());
        Self { graphs: [scalars, vectors], ..ranges }
    }

    pub fn liveness(&self, bank: Bank) -> &Liveness {
        &self.graphs[usize::from(bank != Bank::Scalar)]
    }

    /// Finds the clusters and the contents.
    fn survey(&mut self, function: &Function, program: &Program) -> Accesses {
        let mut accesses = Accesses::new(program.values.len());
        for block in function.blocks.keys() {
            for position in program.positions(block) {
                let (action, defs, uses) = program.step(position);
                // All that the entry block reads is its own, which is what a register is taken for at first.
                if block != Function::ENTRY {
                    for &run in uses {
                        run.iter().for_each(|reg| accesses.read(reg, program.bank(run), block));
                    }
                    dwords(defs).for_each(|reg| accesses.define(reg, block));
                }
                for &run in program.runs_of(position).iter().filter(|run| run.dwords() > 1) {
                    self.join(run, function.target.alignment(program.bank(run), run.dwords()));
                }
                if let Action::Copy = action
                    && program.values[defs[0].first()].purpose != Purpose::Mailbox
                    && program.bank(defs[0]) == program.bank(uses[0])
                {
                    for (to, from) in defs[0].iter().zip(uses[0].iter()) {
                        self.lives[to].content = self.lives[from].content;
                    }
                }
            }
        }
        accesses
    }

    fn join(&mut self, run: Regs, alignment: u8) {
        let last = self.lives[run.at(run.dwords() - 1)].cluster;
        let life = &mut self.lives[run.first()];
        life.alignment = life.alignment.max(alignment);
        if life.cluster != last {
            let first = life.cluster.first();
            let cluster = Regs::new(first, (last.first().index() - first.index()) as u8 + last.dwords());
            cluster.iter().for_each(|reg| self.lives[reg].cluster = cluster);
        }
    }

    fn leave(&mut self, program: &Program, liveness: &Liveness, block: BlockId, end: u32) {
        liveness.live_out(block).for_each(|reg| {
            let life = &mut self.lives[reg];
            match life.segments.last_mut() {
                Some(next) if next.start == end => next.start = self.block_start,
                _ => life.segments.push(Segment { start: self.block_start, end, content: life.content }),
            }
            self.live[program.values[reg].bank] += 1;
        });
    }

    /// Until its definition is found, a live value's earliest segment starts with the block.
    #[inline]
    fn is_live(&self, reg: Reg) -> bool {
        self.lives[reg].segments.last().is_some_and(|segment| segment.start == self.block_start)
    }

    #[inline]
    fn keep_until(&mut self, program: &Program, run: Regs, end: u32) {
        for reg in run.iter() {
            if !self.is_live(reg) {
                let life = &mut self.lives[reg];
                life.segments.push(Segment { start: self.block_start, end, content: life.content });
                self.live[program.values[reg].bank] += 1;
            }
        }
    }

    fn step_back(&mut self, program: &Program, block: &Block, position: u32) {
        let (action, defs, uses) = program.step(position);
        match action {
            Action::Inst(demands) if demands.early_clobber || demands.accumulates || demands.clobbers.is_some() => {
                self.meet(program, position, demands, defs, uses)
            }
            Action::Inst(_) if defs.len() == 1 => return self.define_and_use(program, position, defs[0], uses),
            Action::Copy | Action::Set(_) | Action::Load(_) if !defs[0].iter().any(|reg| self.is_live(reg)) => {
                self.is_useless[position as usize] = true;
                return;
            }
            _ => {}
        }
        defs.iter().for_each(|&run| self.keep_until(program, run, position + 1));
        for &run in defs {
            let bank = program.bank(run);
            let is_delivery =
                program.values[run.first()].purpose == Purpose::Mailbox && !matches!(action, Action::Enter);
            if !is_delivery {
                self.pressure[bank] = self.pressure[bank].max(self.live[bank]);
            } else if let &[source] = uses
                && program.bank(source) == bank
                && block.successors(bank).len() > 1
                && self.is_live(source.first())
            {
                let last = std::mem::replace(&mut self.lives[source.first()].shared_in, self.block_start);
                self.is_shared[position as usize] = last != self.block_start;
            }
            self.live[bank] -= u32::from(run.dwords());
            for (index, reg) in (0..).zip(run.iter()) {
                let content = match action {
                    Action::Copy if program.bank(uses[0]) == bank => self.lives[uses[0].at(index)].content,
                    // A mailbox's own name is for what it held at the start of its block, which may still be live.
                    _ if is_delivery => Reg::new(self.lives.len() + position as usize),
                    _ => reg,
                };
                if let Some(segment) = self.lives[reg].segments.last_mut() {
                    (segment.start, segment.content) = (position, content);
                }
            }
        }
        uses.iter().for_each(|&run| self.keep_until(program, run, position));
    }

    /// The short way for an instruction with one result and no demands.
    #[inline]
    fn define_and_use(&mut self, program: &Program, position: u32, result: Regs, uses: &[Regs]) {
        let (bank, mut unused) = (program.bank(result), 0);
        for reg in result.iter() {
            let segments = &mut self.lives[reg].segments;
            match segments.last_mut().filter(|segment| segment.start == self.block_start) {
                Some(segment) => segment.start = position,
                None => {
                    segments.push(Segment { start: position, end: position + 1, content: reg });
                    unused += 1;
                }
            }
        }
        self.pressure[bank] = self.pressure[bank].max(self.live[bank] + unused);
        self.live[bank] -= u32::from(result.dwords()) - unused;
        uses.iter().for_each(|&run| self.keep_until(program, run, position));
    }

    fn meet(&mut self, program: &Program, position: u32, demands: Demands, defs: &[Regs], uses: &[Regs]) {
        if let Some(set) = demands.clobbers {
            self.clobbered.push((position, set));
            self.clobbered.extend(demands.clobbers_early.then_some((position - 1, set)));
        }
        let uses = &uses[..uses.len() - usize::from(demands.scales)];
        let (others, addend) = uses.split_at(uses.len() - usize::from(demands.accumulates));
        if demands.early_clobber {
            for &run in others.iter().filter(|run| program.values[run.first()].purpose != Purpose::Tied) {
                self.keep_until(program, run, position + 1);
            }
        }
        if let (&[addend], &[result]) = (addend, defs) {
            let is_free = |run: Regs| !matches!(program.values[run.first()].purpose, Purpose::Pinned(_));
            let is_alone = self.lives[result.first()].cluster == result;
            if is_alone && is_free(result) && is_free(addend) && !addend.iter().any(|reg| self.is_live(reg)) {
                self.accumulations.push((result, addend));
            } else {
                self.keep_until(program, addend, position + 1);
            }
        }
    }

    /// How many values of the bank are live in each gap.
    pub fn pressures(&self, program: &Program, bank: Bank) -> Vec<i32> {
        let mut changes = vec![0; program.steps.len() + 1];
        for (_, life) in self.lives.iter().filter(|(reg, _)| program.values[*reg].bank == bank) {
            for segment in life.segments.iter().filter(|segment| !self.is_shared[segment.start as usize]) {
                changes[segment.start as usize] += 1;
                changes[segment.end as usize] -= 1;
            }
        }
        (1..changes.len()).for_each(|gap| changes[gap] += changes[gap - 1]);
        changes
    }

    /// Whether the value occupies the gap.
    pub fn covers(&self, reg: Reg, gap: u32) -> bool {
        let segments = &self.lives[reg].segments;
        segments.get(segments.partition_point(|segment| segment.end <= gap)).is_some_and(|segment| segment.start <= gap)
    }
}
