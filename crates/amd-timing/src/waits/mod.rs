//! Adds the waits for memory operations, after allocation, and replaces each [`Op::Wait`].
//!
//! A [`Scoreboard`] follows which registers may still be written, and a wait with the highest sufficient counts goes
//! right before the first instruction that touches one. The latest operation of each class writes a slot that is no
//! register, so a fence is just a read of such slots. Waits that are close together become one.

mod counters;
mod scoreboard;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_amd_isa::immediate::Sendmsg;
use warpwave_amd_isa::{Access, Encoding, File, Format, Kind, Opcode, Shape, Switches};
use warpwave_amd_mir::{BlockId, Counters, Function, Inst, Memories, Op, Operand, Role};

use self::counters::{Counter, Counting, Counts, EXPORTS, Event, Queue};
use self::scoreboard::{Score, Scoreboard};
use crate::forward::{Edits, Problem, solve};
use crate::slots::{SlotSet, Span};
use crate::uses::{Roles, Uses, control};

const LOADS: Span = Span::other(0);
const STORES: Span = Span::other(1);
const LDS: Span = Span::other(2);
const SCALAR_LOADS: Span = Span::other(3);
/// Loads from memory into LDS, which keep no order with the LDS instructions.
const TRANSFERS: Span = Span::other(4);
/// Scalar loads of memory that a later vector store, which they keep no order with, may change.
const WRITABLE_SCALAR_LOADS: Span = Span::other(5);
const SCRATCH_STORES: Span = Span::other(6);
/// Samples and rays, which write their results in no order with other loads.
const SAMPLES: Span = Span::other(7);

const FENCED: [(Counters, Span); 5] = [
    (Counters::VECTOR_LOADS, LOADS),
    (Counters::VECTOR_STORES, STORES),
    (Counters::LDS, LDS),
    (Counters::LDS, TRANSFERS),
    (Counters::SCALAR_LOADS, SCALAR_LOADS),
];

/// How many blocks and instructions of a loop are searched for waits to do before it.
const LOOP_REACH: usize = 256;
/// How many instructions one wait may serve. Waiting for the later ones costs at most as many cycles.
const MERGE_REACH: usize = 6;

pub fn insert_waits(function: &mut Function) {
    let mut loop_ends = vec![None; function.blocks.len()];
    for (id, block) in &function.blocks {
        block
            .exit
            .targets()
            .iter()
            .filter(|&&target| target <= id)
            .for_each(|header| loop_ends[header.index()] = Some(id));
    }
    let (counting, uses) = (Counting::of(function.target.isa.generation()), Uses::new(&function.target));
    solve(function, &mut Waits { function, counting, uses, loop_ends, is_short_of_registers: None }).apply(function);
}

struct Waits<'a> {
    function: &'a Function,
    counting: &'static Counting,
    uses: Uses,
    /// For the header of a loop, its last block.
    loop_ends: Vec<Option<BlockId>>,
    is_short_of_registers: Option<bool>,
}

impl Problem for Waits<'_> {
    type Fact = Score;

    fn is_about_the_same(a: &Score, b: &Score) -> bool {
        (a.span, a.queue) == (b.span, b.queue)
    }

    fn visit(&mut self, id: BlockId, scores: &mut Vec<Score>, settle: bool, edits: &mut Edits) {
        let (block, counting) = (&self.function.blocks[id], self.counting);
        let (mut board, mut owed) = (Scoreboard::new(counting, scores), Counts::NO_WAIT);
        if id == Function::ENTRY && self.function.role != Role::Kernel {
            owed = counting.at_calls;
            self.cross_call(&mut board);
        }
        let pay = |board: &mut Scoreboard, edits: &mut Edits, index, owed: Counts| {
            if owed != Counts::NO_WAIT {
                board.complete(owed);
                counting.encode(owed).for_each(|wait| edits.insert(index, wait));
            }
        };
        for (index, inst) in block.insts.iter().enumerate() {
            if owed == Counts::NO_WAIT && is_computation(inst) && !may_touch_busy_register(&board, inst) {
                continue;
            }
            let explicit = match inst.op {
                Op::Entry => continue,
                Op::Wait(counters) => Some(fence(&board, counters)),
                _ => counting.decode(inst),
            };
            if let Some(counts) = explicit {
                owed = owed.and(counts);
                edits.remove(index);
                continue;
            }
            let event = Event::of(inst);
            let needed = self.register_wait(&board, inst, event).and(self.memory_wait(&board, inst, event));
            let mut counts = std::mem::replace(&mut owed, Counts::NO_WAIT).and(needed);
            if counts != Counts::NO_WAIT {
                counts = self.with_next_waits(&board, counts, &block.insts[index..]);
            }
            let own_wait = with_own_wait(&mut board, inst, &mut counts);
            pay(&mut board, edits, index, counts);
            if let Some(waiting) = own_wait {
                edits.insert(index, waiting);
                edits.remove(index);
            }
            match (event, inst.op) {
                (Some(event), _) => self.issue(&mut board, inst, event),
                (_, Op::Call) => self.cross_call(&mut board),
                (_, Op::Asm(_)) if !inst.memories.is_empty() => self.issue_unknown(&mut board),
                (_, Op::Machine(Opcode::s_endpgm)) if self.should_release_registers(&board) => {
                    // The hardware needs a gap before this message.
                    edits.insert(index, control(Opcode::s_nop, 0));
                    edits.insert(index, control(Opcode::s_sendmsg, Sendmsg::DEALLOC_VGPRS.into()));
                }
                _ => {}
            }
        }
        for &target in block.exit.targets().iter().filter(|&&target| target > id) {
            owed = owed.and(self.wait_before_loop(&board, target));
        }
        if settle {
            owed = owed.and(board.wait_for(|_| true));
        }
        pay(&mut board, edits, block.insts.len(), owed);
    }
}

/// Whether the instruction is sure to wait for nothing but its registers, and to start nothing.
#[inline]
fn is_computation(inst: &Inst) -> bool {
    inst.row().is_some_and(|row| row.format().is_vector_alu() || matches!(row.format(), Format::Sop2 | Format::Sopc))
}

/// A quick test that may err towards yes.
#[inline]
fn may_touch_busy_register(board: &Scoreboard, inst: &Inst) -> bool {
    let is_busy = |operand: &Operand| operand.fixed().is_some_and(|register| board.is_busy(register.into()));
    let has_hidden = inst.opcode().is_none() || inst.extra.is_some() || matches!(inst.encoding, Encoding::Dual(_));
    board.has_busy_register()
        && (has_hidden || inst.src.iter().any(is_busy) || inst.dst.iter().any(is_busy) || board.is_busy(Span::IMPLICIT))
}

fn fence(board: &Scoreboard, counters: Counters) -> Counts {
    let fenced = FENCED.iter().filter(|(class, _)| counters.contains(*class));
    fenced.fold(Counts::NO_WAIT, |counts, &(_, span)| counts.and(board.wait_for_span(span)))
}

/// An interpolation can wait for its parameters by itself, which takes them out of `counts`.
#[inline]
fn with_own_wait(board: &mut Scoreboard, inst: &Inst, counts: &mut Counts) -> Option<Inst> {
    if counts.0[Counter::Exp as usize] == Counts::ANY
        || inst.row()?.format() != Format::Vinterp
        || !board.has_busy_register()
    {
        return None;
    }
    board.complete(*counts);
    let mut waiting = inst.clone();
    waiting.modifiers.setting = std::mem::replace(&mut counts.0[Counter::Exp as usize], Counts::ANY);
    Some(waiting)
}

/// Whether the instruction loads from memory into LDS.
fn is_transfer(inst: &Inst) -> bool {
    inst.modifiers.switches.contains(Switches::LDS)
        || inst.row().is_some_and(|row| matches!(row.kind, Kind::Load(Access { shape: Shape::ToLds, .. })))
}

impl Waits<'_> {
    #[inline]
    fn register_wait(&mut self, board: &Scoreboard, inst: &Inst, event: Option<Event>) -> Counts {
        let mut counts = Counts::NO_WAIT;
        if !may_touch_busy_register(board, inst) {
            return counts;
        }
        let queues = event.map_or(&[][..], |event| self.counting.queues(event));
        for used in self.uses.of(inst).iter().filter(|used| used.span.is_register() && board.is_busy(used.span)) {
            // A load may overwrite the result of one that is sure to return first.
            let follows = |queue: Queue| match queue {
                EXPORTS => !used.roles.intersects(Roles::RESULT),
                _ if used.roles.intersects(Roles::READ) => false,
                _ => {
                    self.counting.writes_in_order(queue)
                        && queues == [queue]
                        && !board.is_busy(SAMPLES)
                        && !matches!(event, Some(Event::Sample | Event::Ray))
                }
            };
            counts = counts.and(board.wait_for(|score| score.span.overlaps(used.span) && !follows(score.queue)));
        }
        counts
    }

    /// Adds what the next few instructions will wait for, unless that would hold up an access to memory.
    fn with_next_waits(&mut self, board: &Scoreboard, counts: Counts, insts: &[Inst]) -> Counts {
        let only_computes =
            |inst: &Inst| Event::of(inst).is_none() && inst.row().is_some_and(|row| row.kind != Kind::Control);
        let next = insts.iter().take(MERGE_REACH).take_while(|inst| only_computes(inst)).skip(1);
        next.fold(counts, |counts, inst| counts.and(self.register_wait(board, inst, None)))
    }

    /// What an instruction waits for besides its registers.
    #[inline]
    fn memory_wait(&self, board: &Scoreboard, inst: &Inst, event: Option<Event>) -> Counts {
        let Some(row) = inst.row() else {
            let is_awaited = |score: &Score| self.counting.at_calls.0[score.queue.counter as usize] == 0;
            return if inst.op == Op::Return { board.wait_for(is_awaited) } else { Counts::NO_WAIT };
        };
        let mut counts = Counts::NO_WAIT;
        let mut wait_if =
            |applies: bool, span| counts = if applies { counts.and(board.wait_for_span(span)) } else { counts };
        match event {
            // Else a load could fill the cache again with what was to be dropped. gfx12 keeps the two in order.
            None => wait_if(row.kind == Kind::Cache && row.format() != Format::Global, LOADS),
            Some(event) => {
                let writes = matches!(row.kind, Kind::Store(_) | Kind::Atomic(..));
                let may_reach_lds = matches!(event, Event::Lds | Event::FlatLoad | Event::FlatStore);
                wait_if(may_reach_lds && row.kind != Kind::Permute, TRANSFERS);
                wait_if(writes && inst.memories.contains(Memories::GLOBAL), WRITABLE_SCALAR_LOADS);
            }
        }
        counts
    }

    fn issue(&self, board: &mut Scoreboard, inst: &Inst, event: Event) {
        let format = inst.row().map(|row| row.format());
        for (position, &queue) in self.counting.queues(event).iter().enumerate() {
            let mut spans: SmallVec<[Span; 3]> = inst.results().filter_map(Operand::fixed).map(Span::from).collect();
            spans.extend(
                inst.extra.iter().flat_map(|extra| &extra.results).filter_map(|result| result.fixed()).map(Span::from),
            );
            if event == Event::Export {
                spans.extend(inst.src.iter().filter_map(|source| source.fixed()).map(Span::from));
            }
            spans.push(match event {
                Event::Export => Span::EXEC,
                Event::Parameter => LDS,
                Event::FlatLoad | Event::FlatStore if position > 0 => LDS,
                Event::Load | Event::FlatLoad | Event::Sample | Event::Ray => LOADS,
                Event::Store | Event::FlatStore | Event::WriteBack => STORES,
                Event::Lds => LDS,
                Event::ScalarMemory | Event::Message => SCALAR_LOADS,
            });
            spans.extend(match event {
                Event::Load if is_transfer(inst) => Some(TRANSFERS),
                Event::Sample | Event::Ray => Some(SAMPLES),
                Event::ScalarMemory if !inst.memories.is_empty() => Some(WRITABLE_SCALAR_LOADS),
                Event::Store | Event::FlatStore
                    if format == Some(Format::Scratch) || inst.memories.contains(Memories::PRIVATE) =>
                {
                    Some(SCRATCH_STORES)
                }
                _ => None,
            });
            board.issue(queue, &spans);
        }
    }

    /// Any number of these operations may have started.
    fn issue_any(&self, board: &mut Scoreboard, event: Event, spans: &[Span]) {
        self.counting.queues(event).iter().for_each(|&queue| board.issue(Queue { in_order: false, ..queue }, spans));
    }

    /// Inline assembly waits for the registers that it loads, but a later fence covers its accesses too.
    fn issue_unknown(&self, board: &mut Scoreboard) {
        self.issue_any(board, Event::Load, &[LOADS]);
        self.issue_any(board, Event::Store, &[STORES, SCRATCH_STORES]);
        self.issue_any(board, Event::Lds, &[LDS]);
    }

    /// On entry and after a call, only stores can be outstanding, and only if they have a counter to themselves.
    fn cross_call(&self, board: &mut Scoreboard) {
        self.issue_any(board, Event::Store, &[STORES, SCRATCH_STORES]);
        board.complete(self.counting.at_calls);
    }

    /// The wait for what a loop uses but does not load itself, which it would otherwise repeat in every iteration.
    fn wait_before_loop(&mut self, board: &Scoreboard, header: BlockId) -> Counts {
        let Some(last) = self.loop_ends[header.index()].filter(|_| board.has_busy_register()) else {
            return Counts::NO_WAIT;
        };
        let (mut used, mut loaded) = (SlotSet::default(), SlotSet::default());
        let blocks = &self.function.blocks.values().as_slice()[header.index()..=last.index()];
        for inst in blocks.iter().take(LOOP_REACH).flat_map(|block| &block.insts).take(LOOP_REACH) {
            self.uses.of(inst).iter().filter(|own| own.span.is_register()).for_each(|own| used.insert(own.span));
            Event::of(inst).and(inst.dst[0].fixed()).into_iter().for_each(|register| loaded.insert(register.into()));
        }
        board.wait_for(|score| used.overlaps(score.span) && !loaded.overlaps(score.span))
    }

    /// Releasing the registers lets another wave start before the stores complete. It would release scratch memory too.
    fn should_release_registers(&mut self, board: &Scoreboard) -> bool {
        let (function, target) = (self.function, &self.function.target);
        self.counting.can_release_registers
            && target.optimize
            && board.is_busy(STORES)
            && !board.is_busy(SCRATCH_STORES)
            && *self.is_short_of_registers.get_or_insert_with(|| {
                let results = function.blocks.values().flat_map(|block| &block.insts).flat_map(Inst::results);
                let vector = results.filter_map(Operand::fixed).filter(|register| register.file == File::Vector);
                let count = vector.map(|register| register.range().end as u32).max().unwrap_or(0);
                target.waves_for(count) < target.hardware.waves
            })
    }
}
