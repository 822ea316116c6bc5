//! Starts the waves of a block and runs them in turns.
//!
//! A turn lasts until the wave ends, sleeps, reaches a barrier or has had its share, so a wave that waits for another
//! in a loop gets its answer. As on the hardware, a barrier waits only for the waves that have not ended.

use std::sync::{Mutex, PoisonError};

use warpwave_amd_isa::{Features, Register};
use warpwave_code_object::Field;
use warpwave_sim::{Block, Cause, Failure, Grid, Kernel, Memory, Parameter};

use crate::code::Code;
use crate::control::Flow;
use crate::dispatch::{self, Dispatch};
use crate::lines::LineTables;
use crate::memory::{Ports, Stack, scratch};
use crate::mode::Mode;
use crate::program::{Entry, input_error};
use crate::strict::{Accesses, Monitor};
use crate::wave::{FILE_SIZE, VectorFile, Wave};

/// The most instructions in one turn.
const TURN: u64 = 4096;

pub struct Runner<'a> {
    entry: &'a Entry,
    code: Code<'a>,
    lines: &'a LineTables,
    /// The index of the first step.
    start: usize,
    dispatch: Dispatch,
    /// The registers of waves that have ended, which cost more to allocate than a short wave does to run.
    spare_files: Mutex<Vec<VectorFile>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    AtBarrier,
    Ended,
}

/// A wave, and where it stands.
struct Task<'a> {
    wave: Wave,
    monitor: Monitor<'a>,
    stack: Stack,
    first_thread: u32,
    /// The index of the next step.
    next: usize,
    issued: u64,
    state: State,
}

impl Kernel for Runner<'_> {
    fn name(&self) -> &str {
        &self.entry.metadata.name
    }

    fn parameters(&self) -> Vec<Parameter> {
        dispatch::parameters(&self.entry.metadata)
    }

    fn prepare(&mut self, grid: &Grid, arguments: &[Vec<u8>], memory: &mut Memory) -> Result<u32, Failure> {
        self.dispatch = Dispatch::new(self.code.isa, self.entry, grid, arguments, memory).map_err(input_error)?;
        Ok(self.dispatch.lds_bytes)
    }

    fn lockstep(&self) -> u32 {
        self.code.isa.wave.lanes()
    }

    fn needs_order(&self) -> bool {
        self.code.steps.iter().flatten().any(|step| step.reaches_other_blocks())
    }

    fn run_block(&self, block: &mut Block) -> Result<(), Failure> {
        let first_threads = (0..block.launch.grid.threads_per_block()).step_by(self.lockstep() as usize);
        let mut tasks: Vec<_> = first_threads.map(|first| self.start_wave(first, block)).collect();
        while tasks.iter().any(|task| task.state != State::Ended) {
            let waiting = tasks.iter().any(|task| task.state == State::AtBarrier);
            for task in tasks.iter_mut().filter(|task| task.state == State::Running) {
                self.take_turn(task, block, waiting)?;
            }
            if tasks.iter().all(|task| task.state != State::Running) {
                pass_barrier(&mut tasks, block);
            }
        }
        block.stats.cycles += tasks.iter().map(|task| task.monitor.clock.0).max().unwrap_or(0);
        let mut spare = self.spare_files.lock().unwrap_or_else(PoisonError::into_inner);
        spare.extend(tasks.into_iter().map(|task| task.wave.vector));
        Ok(())
    }
}

fn pass_barrier(tasks: &mut [Task], block: &mut Block) {
    let mut monitors = Vec::new();
    for task in tasks.iter_mut().filter(|task| task.state == State::AtBarrier) {
        task.state = State::Running;
        monitors.push(&mut task.monitor);
    }
    if !monitors.is_empty() {
        Monitor::meet(&mut monitors);
        block.shared.synchronize(0..block.launch.grid.threads_per_block());
    }
}

impl<'a> Runner<'a> {
    pub(crate) fn new(entry: &'a Entry, code: Code<'a>, lines: &'a LineTables, start: usize) -> Self {
        Self { entry, code, lines, start, dispatch: Dispatch::default(), spare_files: Mutex::default() }
    }

    fn start_wave(&self, first_thread: u32, block: &mut Block) -> Task<'_> {
        let Code { isa, declared, .. } = self.code;
        let spare = self.spare_files.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut wave = Wave::of_junk(isa, declared, spare, &mut block.junk);
        wave.mode = Mode::at_start(&self.entry.descriptor);
        self.set_scalars(&mut wave.scalar, first_thread, block);
        self.set_threads(&mut wave, first_thread, &block.launch.grid);
        Task {
            wave,
            monitor: Monitor::new(isa, self.entry.xnack, block.launch.timed),
            stack: Stack::new(self.dispatch.stack_bytes, block.junk.word()),
            first_thread,
            next: self.start,
            issued: 0,
            state: State::Running,
        }
    }

    /// The user SGPRs, and the system ones after as many as the descriptor counts.
    fn set_scalars(&self, scalar: &mut [u32; FILE_SIZE], first_thread: u32, block: &Block) {
        let (descriptor, user) = (&self.entry.descriptor, &self.dispatch.user_sgprs);
        scalar[..user.len()].copy_from_slice(user);
        let [x, y, z] = block.position;
        if self.code.isa.has(Features::IDS_IN_TTMPS) {
            let mut set = |register: u8, value| scalar[usize::from(register)] = value;
            set(Register::GROUP_X, x);
            set(Register::WAVE_INFO, (first_thread / self.lockstep()) << 25);
            match [Field::WorkgroupIdY, Field::WorkgroupIdZ].map(|field| descriptor.has(field)) {
                [_, true] => set(Register::GROUP_YZ, y | z << 16),
                [true, _] => set(Register::GROUP_YZ, y),
                _ => {}
            }
            return;
        }
        let info = u32::from(first_thread == 0) << 31 | block.launch.grid.threads_per_block().div_ceil(self.lockstep());
        let system = [
            (Field::WorkgroupIdX, x),
            (Field::WorkgroupIdY, y),
            (Field::WorkgroupIdZ, z),
            (Field::WorkgroupInfo, info),
            (Field::PrivateSegment, scratch::WAVE_OFFSET),
        ];
        let count = system.len() - usize::from(self.code.isa.has(Features::ARCHITECTED_SCRATCH));
        let wanted = system.into_iter().take(count).filter(|&(field, _)| descriptor.has(field));
        for (register, (_, value)) in scalar[descriptor.get(Field::UserSgprCount) as usize..].iter_mut().zip(wanted) {
            *register = value;
        }
    }

    /// Turns on the lanes that have a thread, and puts their positions in `v0` to `v2`, or packs them into `v0`.
    fn set_threads(&self, wave: &mut Wave, first_thread: u32, grid: &Grid) {
        let count = (grid.threads_per_block() - first_thread).min(self.lockstep());
        wave.scalar[usize::from(Register::EXEC) + 1] = 0;
        wave.set_exec(u64::MAX >> (64 - count));
        let last_axis = self.entry.descriptor.get(Field::WorkitemIds).min(2) as usize;
        let (enabled, is_packed) = (u32::MAX >> (22 - 10 * last_axis), wave.isa.has(Features::PACKED_IDS));
        let [mut x, mut y, mut z] = grid.thread_position(first_thread);
        for lane in 0..count as usize {
            if is_packed {
                wave.vector[0][lane] = (x | y << 10 | z << 20) & enabled;
            } else {
                wave.vector[..=last_axis].iter_mut().zip([x, y, z]).for_each(|(register, id)| register[lane] = id);
            }
            x += 1;
            if x == grid.threads[0] {
                (x, y, z) = if y + 1 == grid.threads[1] { (0, 0, z + 1) } else { (0, y + 1, z) };
            }
        }
    }

    /// `others_wait` tells whether a wave of the block is at a barrier.
    fn take_turn<'t>(&'t self, task: &mut Task<'t>, block: &mut Block, others_wait: bool) -> Result<(), Failure> {
        let max_steps = block.launch.max_steps;
        let cause = match self.run(task, block) {
            Ok(Flow::NotSimulated) => {
                let (place, text) = self.code.describe(task.next);
                return Err(Failure::Input(format!("`{text}` at {place} is not simulated")));
            }
            Ok(Flow::Next) if task.issued == max_steps => {
                let barrier =
                    if others_wait { ", so the barrier that other waves wait at cannot complete" } else { "" };
                Cause::new(format!("the wave has not ended after {max_steps} instructions{barrier}"))
            }
            Ok(_) => return Ok(()),
            Err(cause) => cause,
        };
        let lane = cause.lane().unwrap_or(task.wave.exec().trailing_zeros() % 64);
        let thread = (task.first_thread + lane).min(block.launch.grid.threads_per_block() - 1);
        let (place, text) = self.code.describe(task.next);
        let source = self.lines.find_source(self.code.address_of(task.next));
        Err(block.fault(thread, place, text, source, &cause))
    }

    /// Gives what ended the turn: `Flow::Next` if the wave has had its share. After an error `task.next` is its step.
    fn run<'t>(&'t self, task: &mut Task<'t>, block: &mut Block) -> Result<Flow, Cause> {
        let Task { wave, monitor, stack, first_thread, next, issued, state } = task;
        let (global, shared, accesses) = (block.memory, &mut block.shared, Accesses::default());
        let mut ports = Ports { global, shared, stack, accesses, first_thread: *first_thread, guessing: false };
        let limit = block.launch.max_steps.min(*issued + TURN);
        while *issued < limit {
            let step = self.code.steps[*next].as_ref().map_err(Cause::clone)?;
            block.stats.count(step.class, wave.exec().count_ones());
            *issued += 1;
            let flow = step.issue(wave, monitor, &mut ports, *issued)?;
            *next = match flow {
                Flow::Jump(address) => self.code.step_at(address)?,
                Flow::NotSimulated | Flow::Message | Flow::Export => return Ok(Flow::NotSimulated),
                _ => *next + 1,
            };
            *state = match flow {
                Flow::Barrier => State::AtBarrier,
                Flow::End => State::Ended,
                Flow::Sleep => State::Running,
                _ => continue,
            };
            return Ok(flow);
        }
        Ok(Flow::Next)
    }
}
