//! Which virtual registers are live where blocks start and end.
//!
//! Only registers that are read outside their own block take part. They get [`seats`], and are followed backward from
//! their uses, 64 seats at a time, so that time and memory grow with the live ranges and not with blocks times registers.

mod seats;

use cranelift_entity::EntityRef;

use self::seats::{Loops, Seats, Tenant};
use crate::{Bank, BlockId, Function, Operand, Reg, Regs};

/// Some of the seats from number `64 * word` on, at one block.
#[derive(Clone, Copy, Default)]
struct Chunk {
    block: u32,
    word: u32,
    bits: u64,
}

/// A set of registers for each block.
#[derive(Default)]
struct Sets {
    chunks: Vec<Chunk>,
    starts: Vec<u32>,
}

impl Sets {
    fn new(unsorted: &[Chunk], blocks: usize) -> Self {
        let mut starts = vec![0; blocks + 1];
        unsorted.iter().for_each(|chunk| starts[chunk.block as usize] += 1);
        (0..blocks).for_each(|block| starts[block + 1] += starts[block]);
        let mut chunks = vec![Chunk::default(); unsorted.len()];
        for chunk in unsorted.iter().rev() {
            starts[chunk.block as usize] -= 1;
            chunks[starts[chunk.block as usize] as usize] = *chunk;
        }
        Self { chunks, starts }
    }

    fn of(&self, block: BlockId) -> &[Chunk] {
        let Some(&[start, end]) = self.starts.get(block.index()..block.index() + 2) else { return &[] };
        &self.chunks[start as usize..end as usize]
    }
}

/// The scalar registers along the wave edges, or all others along the lane edges. A phi's result is not live into its
/// block, and its sources are live out of the predecessors.
#[derive(Default)]
pub struct Liveness {
    seats: Seats,
    live_in: Sets,
    live_out: Sets,
}

/// A read of a register in a block that does not define it, or at the end of any block.
struct Use {
    reg: Reg,
    block: BlockId,
    is_at_end: bool,
}

/// Is told what code defines and reads, in the order of the code.
pub struct Accesses {
    homes: Vec<BlockId>,
    /// The last block that defined or read each register.
    seen: Vec<BlockId>,
    /// For the lane graph, and for the wave graph.
    uses: [Vec<Use>; 2],
}

impl Accesses {
    pub fn new(regs: usize) -> Self {
        Self { homes: vec![Function::ENTRY; regs], seen: vec![Function::ENTRY; regs], uses: Default::default() }
    }

    #[inline]
    pub fn define(&mut self, reg: Reg, block: BlockId) {
        (self.homes[reg.index()], self.seen[reg.index()]) = (block, block);
    }

    #[inline]
    pub fn read(&mut self, reg: Reg, bank: Bank, block: BlockId) {
        if std::mem::replace(&mut self.seen[reg.index()], block) != block {
            self.uses[usize::from(bank == Bank::Scalar)].push(Use { reg, block, is_at_end: false });
        }
    }

    /// Of the function, only the edges are used.
    pub fn liveness(&mut self, function: &Function, bank: Bank) -> Liveness {
        Liveness::solve(function, bank, &self.homes, &mut self.uses[usize::from(bank == Bank::Scalar)])
    }
}

impl Liveness {
    /// In the lane graph, and in the wave graph.
    pub fn of_both(function: &Function) -> [Self; 2] {
        if function.blocks.len() == 1 {
            return Default::default();
        }
        let mut accesses = Accesses::new(function.reg_count());
        for (id, block) in &function.blocks {
            for phi in &block.phis {
                phi.dst.iter().for_each(|reg| accesses.define(reg, id));
                for (&source, &block) in phi.sources.iter().zip(block.predecessors(function.bank(phi.dst.first()))) {
                    let Some(source) = source.regs() else { continue };
                    let uses = source.iter().map(|reg| Use { reg, block, is_at_end: true });
                    accesses.uses[usize::from(function.bank(source.first()) == Bank::Scalar)].extend(uses);
                }
            }
            for inst in block.insts.iter().filter(|_| id != Function::ENTRY) {
                inst.operands().filter_map(Operand::regs).for_each(|regs| {
                    let bank = function.bank(regs.first());
                    regs.iter().for_each(|reg| accesses.read(reg, bank, id));
                });
                inst.results().filter_map(Operand::regs).flat_map(Regs::iter).for_each(|reg| accesses.define(reg, id));
            }
        }
        [Bank::Vector, Bank::Scalar].map(|bank| accesses.liveness(function, bank))
    }

    fn solve(function: &Function, bank: Bank, homes: &[BlockId], uses: &mut [Use]) -> Self {
        if uses.is_empty() {
            return Self::default();
        }
        uses.sort_unstable_by_key(|found| found.reg);
        let (loops, mut end) = (Loops::new(function, bank), 0);
        let tenant = |uses: &[Use]| {
            let (reg, first, start) = (uses[0].reg, homes[uses[0].reg.index()], end);
            end += uses.len() as u32;
            let last = uses.iter().map(|found| loops.last_needed(first, found.block)).fold(first, BlockId::max);
            Tenant { reg, first, last, seat: 0, uses: (start, end) }
        };
        let seats = Seats::new(uses.chunk_by(|a, b| a.reg == b.reg).map(tenant).collect());

        let blocks = function.blocks.len();
        let mut walk = Walk {
            states: vec![State::default(); blocks],
            touched: Vec::with_capacity(blocks),
            pending: vec![0; blocks.div_ceil(64)],
            pending_words: (usize::MAX, 0),
        };
        let (mut live_in, mut live_out) = (Vec::with_capacity(blocks), Vec::with_capacity(blocks));
        for (word, batch) in (0..).zip(seats.tenants.chunk_by(|a, b| a.seat / 64 == b.seat / 64)) {
            for tenant in batch {
                let bit = 1 << (tenant.seat % 64);
                walk.touch(tenant.first).defined |= bit;
                for found in &uses[tenant.uses.0 as usize..tenant.uses.1 as usize] {
                    (if found.is_at_end { Walk::leave } else { Walk::enter })(&mut walk, found.block, bit);
                }
            }
            while let Some(block) = walk.next() {
                let bits = std::mem::take(&mut walk.states[block.index()].new);
                function.blocks[block].predecessors(bank).iter().for_each(|&from| walk.leave(from, bits));
            }
            for block in walk.touched.drain(..) {
                let state = std::mem::take(&mut walk.states[block.index()]);
                let chunk = |bits| (bits != 0).then_some(Chunk { block: block.as_u32(), word, bits });
                live_in.extend(chunk(state.live_in));
                live_out.extend(chunk(state.live_out));
            }
        }
        Self { seats, live_in: Sets::new(&live_in, blocks), live_out: Sets::new(&live_out, blocks) }
    }

    pub fn live_in(&self, block: BlockId) -> impl Iterator<Item = Reg> {
        self.members(self.live_in.of(block))
    }

    pub fn count_in(&self, block: BlockId) -> u32 {
        self.live_in.of(block).iter().map(|chunk| chunk.bits.count_ones()).sum()
    }

    pub fn live_out(&self, block: BlockId) -> impl Iterator<Item = Reg> {
        self.members(self.live_out.of(block))
    }

    fn members(&self, chunks: &[Chunk]) -> impl Iterator<Item = Reg> {
        chunks.iter().flat_map(move |&Chunk { block, word, mut bits }| {
            (0..bits.count_ones()).map(move |_| {
                let seat = 64 * word + bits.trailing_zeros();
                bits &= bits - 1;
                self.seats.tenant(seat, BlockId::from_u32(block))
            })
        })
    }
}

/// What a block has of the 64 seats at hand.
#[derive(Clone, Copy, Default)]
struct State {
    defined: u64,
    live_in: u64,
    live_out: u64,
    /// Live in, but the predecessors do not know yet.
    new: u64,
    is_touched: bool,
}

struct Walk {
    states: Vec<State>,
    touched: Vec<BlockId>,
    /// A bit for each block that has something new, and the first and the last word that may have any.
    pending: Vec<u64>,
    pending_words: (usize, usize),
}

impl Walk {
    /// The latest block first, so that few are visited twice.
    fn next(&mut self) -> Option<BlockId> {
        let (first, last) = self.pending_words;
        let word = (first..=last).rev().find(|&word| self.pending[word] != 0);
        self.pending_words = word.map_or((usize::MAX, 0), |word| (first, word));
        let bit = self.pending[word?].ilog2() as usize;
        self.pending[word?] ^= 1 << bit;
        Some(BlockId::new(64 * word? + bit))
    }

    #[inline]
    fn touch(&mut self, block: BlockId) -> &mut State {
        let state = &mut self.states[block.index()];
        if !std::mem::replace(&mut state.is_touched, true) {
            self.touched.push(block);
        }
        state
    }

    fn leave(&mut self, block: BlockId, bits: u64) {
        self.touch(block).live_out |= bits;
        self.enter(block, bits);
    }

    #[inline]
    fn enter(&mut self, block: BlockId, bits: u64) {
        let state = self.touch(block);
        let new = bits & !(state.defined | state.live_in);
        let becomes_pending = new != 0 && state.new == 0;
        state.live_in |= new;
        state.new |= new;
        if becomes_pending {
            let (word, (first, last)) = (block.index() / 64, self.pending_words);
            self.pending[word] |= 1 << (block.index() % 64);
            self.pending_words = (first.min(word), last.max(word));
        }
    }
}
