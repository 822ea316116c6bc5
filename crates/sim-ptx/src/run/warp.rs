//! Executes the instructions of one warp.

use std::ops::Range;

use warpwave_sim::{Block, Cause, Clock, Failure, fault};

use super::call::Frame;
use super::meet::Meetings;
use super::paths::{Path, Paths};
use crate::decode::{Mbarriers, Step};
use crate::kernel::Kernel;
use crate::lanes::{Lanes, Row, Source, WARP_SIZE, lanes_in};
use crate::op::{Action, Effect};
use crate::parse::find_source;
use crate::state::{Common, Threads};

/// After so many polls, or so many instructions, other lanes and other warps get a turn.
const POLLS_PER_TURN: u32 = 64;
const STEPS_PER_TURN: u64 = 1 << 18;

pub struct Warp<'k> {
    pub kernel: &'k Kernel<'k>,
    pub first_thread: u32,
    /// The lanes that have not exited.
    pub alive: u32,
    pub paths: Paths<'k>,
    /// The registers of all calls. Lanes in different functions use the same rows, each its own column.
    pub rows: Vec<Row>,
    /// The calls that each lane is in.
    pub frames: [Vec<Frame<'k>>; WARP_SIZE],
    pub threads: Threads,
    pub meetings: Meetings,
    pub clock: Clock,
    /// When each row's value is there.
    pub ready_times: Vec<u64>,
}

impl<'k> Warp<'k> {
    pub fn new(kernel: &'k Kernel<'k>, first_thread: u32, block: &Block) -> Self {
        let count = (block.launch.grid.threads_per_block() - first_thread).min(WARP_SIZE as u32);
        let (alive, mut paths) = (u32::MAX >> (WARP_SIZE as u32 - count), Paths::default());
        if let Some(code) = &kernel.codes[kernel.entry] {
            paths.add(Path { code, pc: 0, base: 0, mask: alive });
        }
        let (rows, frames, threads, meetings, clock, ready_times) = Default::default();
        Self { kernel, first_thread, alive, paths, rows, frames, threads, meetings, clock, ready_times }
    }

    pub fn is_alive(&self) -> bool {
        self.alive != 0
    }

    pub fn can_run(&self) -> bool {
        self.paths.any_ready()
    }

    pub fn thread_range(&self, block: &Block) -> Range<u32> {
        self.first_thread..block.launch.grid.threads_per_block().min(self.first_thread + WARP_SIZE as u32)
    }

    /// Runs until every lane waits or has exited, or until the turn is over.
    pub fn run(&mut self, block: &mut Block, mbarriers: &mut Mbarriers) -> Result<(), Failure> {
        let turn_end = self.threads.steps + STEPS_PER_TURN;
        self.threads.polls = 0;
        while let Some((mut path, limit)) = self.paths.take() {
            // Registers are made only now, so that a warp can take over the memory of one that has finished.
            let started = if self.rows.is_empty() { self.start(path, block) } else { Ok(()) };
            let outcome = started.and_then(|()| self.follow(&mut path, limit, turn_end, block, mbarriers));
            if outcome.map_err(|cause| self.blame(path, block, &cause))? == Turn::Over {
                break;
            }
        }
        if !self.is_alive() {
            (self.rows, self.threads) = Default::default();
        }
        Ok(())
    }

    /// Runs one path until another may have to go first. After a fault, `path` is at the instruction to blame.
    fn follow(
        &mut self,
        path: &mut Path<'k>,
        limit: u32,
        turn_end: u64,
        block: &mut Block,
        mbarriers: &mut Mbarriers,
    ) -> Result<Turn, Cause> {
        loop {
            let step = path.step();
            if step.rank >= limit {
                self.paths.add(*path);
                return Ok(Turn::GoesOn);
            }
            let mask = step.guard.map_or(path.mask, |guard| self.lanes_where(*path, guard));
            if matches!(step.effect, Effect::Aligned(_)) && mask != 0 && mask != u32::MAX {
                self.paths.add(path.next().with(path.mask & !mask));
                return self.converge(path.with(mask)).map(|()| Turn::GoesOn);
            }
            self.issue(step, path.base, mask, block)?;
            let blame_first = |cause: Cause| cause.in_lane(mask.trailing_zeros());
            match &step.effect {
                _ if mask == 0 => {}
                Effect::Plain(action) | Effect::Aligned(action) => {
                    self.act(action, path.with(mask), block, mbarriers).map_err(blame_first)?;
                }
                _ if self.is_turn_over(step, turn_end) => {
                    self.transfer(*path, mask, block).map_err(blame_first)?;
                    self.paths.defer(mask);
                    return Ok(Turn::Over);
                }
                &Effect::Branch(target) if mask == path.mask && !self.paths.any_ready() => {
                    path.pc = target;
                    continue;
                }
                _ => return self.transfer(*path, mask, block).map_err(blame_first).map(|()| Turn::GoesOn),
            }
            path.pc += 1;
        }
    }

    /// Only a loop keeps others from running, so a turn ends only at a branch.
    fn is_turn_over(&self, step: &Step, turn_end: u64) -> bool {
        matches!(step.effect, Effect::Branch(_) | Effect::Switch(..))
            && (self.threads.polls >= POLLS_PER_TURN || self.threads.steps >= turn_end)
    }

    #[inline]
    fn issue(&mut self, step: &Step, base: usize, mask: u32, block: &mut Block) -> Result<(), Cause> {
        self.threads.steps += 1;
        if self.threads.steps > block.launch.max_steps {
            fault!("the warp has issued more than {} instructions (--max-steps)", block.launch.max_steps);
        }
        block.stats.count(step.class, mask.count_ones());
        if block.launch.timed {
            let times = &mut self.ready_times[base..];
            step.reads.iter().for_each(|&row| self.clock.wait_until(times[row as usize]));
            let ready = self.clock.issue(step.class);
            step.writes.iter().for_each(|&row| times[row as usize] = ready);
        }
        Ok(())
    }

    #[inline]
    fn act(&mut self, action: &Action, path: Path, block: &mut Block, mbarriers: &mut Mbarriers) -> Result<(), Cause> {
        let Kernel { program, parameters, heap, .. } = self.kernel;
        action(&mut Lanes {
            mask: path.mask,
            rows: &mut self.rows[path.base..],
            first_thread: self.first_thread,
            block,
            threads: &mut self.threads,
            common: Common { constants: &program.constants, parameters, heap, mbarriers },
        })
    }

    /// Executes an instruction that takes the lanes in `mask` off the path.
    fn transfer(&mut self, whole: Path<'k>, mask: u32, block: &mut Block) -> Result<(), Cause> {
        let path = whole.with(mask);
        if mask != whole.mask {
            self.paths.add(whole.next().with(whole.mask & !mask));
        }
        match &path.step().effect {
            Effect::Plain(_) | Effect::Aligned(_) => self.paths.add(path),
            Effect::Branch(target) => self.paths.add(path.at(*target)),
            Effect::Switch(index, targets) => {
                for lane in lanes_in(mask) {
                    let index = self.get(path, *index, lane);
                    let Some(&target) = targets.get(index as usize) else {
                        let text = format!("index {index} is beyond the {} branch targets", targets.len());
                        return Err(Cause::new(text).in_lane(lane as u32));
                    };
                    self.paths.add(path.at(target).with(1 << lane));
                }
            }
            Effect::Call(call) => self.call(path, call, block)?,
            Effect::Return if path.base > 0 => self.return_from(path)?,
            Effect::Return | Effect::Exit => self.exit(mask, block),
            Effect::Exchange(exchange) => self.join_exchange(path, exchange, block)?,
            Effect::Barrier(barrier) => self.join_barrier(path, barrier)?,
        }
        Ok(())
    }

    #[inline]
    pub fn get(&self, path: Path, source: Source, lane: usize) -> u64 {
        source.value(self.rows[path.base + source.row as usize][lane])
    }

    #[inline]
    pub fn lanes_where(&self, path: Path, predicate: Source) -> u32 {
        let row = &self.rows[path.base + predicate.row as usize];
        lanes_in(path.mask).fold(0, |mask, lane| mask | (predicate.value(row[lane]) as u32) << lane)
    }

    fn blame(&self, path: Path, block: &Block, cause: &Cause) -> Failure {
        let function = path.code.function;
        let (file, span) =
            (self.kernel.program.file(function.module), &function.body.instructions[path.pc as usize].span);
        let text = file.text[span.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
        let lane = cause.lane().unwrap_or(path.mask.trailing_zeros());
        block.fault(self.first_thread + lane, file.place(span.start), text, find_source(file, span.start), cause)
    }

    /// Blames the first lanes that wait. There must be some.
    pub fn blame_waiter(&self, block: &Block, cause: Cause) -> Failure {
        self.blame(self.paths.parked[0], block, &cause)
    }
}

#[derive(PartialEq)]
enum Turn {
    GoesOn,
    Over,
}
