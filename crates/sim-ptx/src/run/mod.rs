//! Runs a block: its warps take turns, and meet at its barriers.

mod call;
mod meet;
mod paths;
mod warp;

use warpwave_sim::{Block, Cause, Clock, Failure, fault};

use self::meet::BarrierArrival;
use self::warp::Warp;
use crate::decode::{BarrierKind, Mbarriers};
use crate::kernel::Kernel;
use crate::lanes::WARP_SIZE;

const BARRIER_COUNT: usize = 16;

/// A barrier that some warps have reached.
#[derive(Default)]
struct Gathering {
    /// What the first warp asked for.
    threads: Option<u32>,
    arrived: u32,
    /// The warps that have arrived and not gone on.
    waiting: Vec<usize>,
    voters: u32,
    votes: u32,
    clock: Clock,
}

struct Scheduler<'k> {
    warps: Vec<Warp<'k>>,
    barriers: [Gathering; BARRIER_COUNT],
}

pub fn run_block<'k>(kernel: &'k Kernel<'k>, block: &mut Block) -> Result<(), Failure> {
    let firsts = (0..block.launch.grid.threads_per_block()).step_by(WARP_SIZE);
    let warps = firsts.map(|first_thread| Warp::new(kernel, first_thread, block)).collect();
    let (mut scheduler, mut mbarriers) = (Scheduler { warps, barriers: Default::default() }, Mbarriers::default());
    while scheduler.warps.iter().any(Warp::can_run) {
        for index in 0..scheduler.warps.len() {
            if scheduler.warps[index].can_run() {
                scheduler.warps[index].run(block, &mut mbarriers)?;
                scheduler
                    .after_turn(index, block)
                    .map_err(|cause| scheduler.warps[index].blame_waiter(block, cause))?;
            }
        }
    }
    if let Some(warp) = scheduler.warps.iter().find(|warp| warp.is_alive()) {
        return Err(warp.blame_waiter(block, scheduler.deadlock(warp)));
    }
    block.stats.cycles += scheduler.warps.iter().map(|warp| warp.clock.0).max().unwrap_or(0);
    Ok(())
}

impl Scheduler<'_> {
    fn after_turn(&mut self, index: usize, block: &mut Block) -> Result<(), Cause> {
        if let Some(arrival) = self.warps[index].reach_barrier() {
            self.arrive(index, arrival, block)?;
            self.try_release(arrival.number, block);
        } else if !self.warps[index].is_alive() {
            (0..BARRIER_COUNT).for_each(|number| self.try_release(number, block));
        }
        Ok(())
    }

    fn arrive(&mut self, index: usize, arrival: BarrierArrival, block: &mut Block) -> Result<(), Cause> {
        let BarrierArrival { number, kind, threads, voters, votes } = arrival;
        let threads = threads.filter(|&threads| threads as usize != self.warps.len() * WARP_SIZE);
        let (warp, barrier) = (&mut self.warps[index], &mut self.barriers[number]);
        if barrier.arrived > 0 && barrier.threads != threads {
            fault!("the warps at barrier {number} disagree on how many threads take part");
        }
        barrier.threads = threads;
        barrier.arrived += WARP_SIZE as u32;
        barrier.voters += voters;
        barrier.votes += votes;
        barrier.clock = barrier.clock.max(warp.clock);
        if kind == BarrierKind::Arrive {
            warp.thread_range(block).for_each(|thread| block.shared.release(thread, barrier_object(number)));
            warp.leave_barrier(0, 0);
        } else {
            barrier.waiting.push(index);
        }
        Ok(())
    }

    /// A barrier for the whole block does not wait for warps that have exited.
    fn needed(&self, barrier: &Gathering) -> u32 {
        barrier.threads.unwrap_or_else(|| (self.warps.iter().filter(|warp| warp.is_alive()).count() * WARP_SIZE) as u32)
    }

    fn try_release(&mut self, number: usize, block: &mut Block) {
        let barrier = &self.barriers[number];
        if barrier.arrived == 0 || barrier.arrived < self.needed(barrier) {
            return;
        }
        let Gathering { threads, arrived, waiting, voters, votes, clock } = std::mem::take(&mut self.barriers[number]);
        if block.launch.races {
            let takes_part =
                |&(index, warp): &(usize, &Warp)| waiting.contains(&index) || threads.is_none() && !warp.is_alive();
            let warps = self.warps.iter().enumerate().filter(takes_part);
            let members: Vec<u32> = warps.flat_map(|(_, warp)| warp.thread_range(block)).collect();
            if arrived as usize > waiting.len() * WARP_SIZE {
                members.iter().for_each(|&thread| block.shared.acquire(thread, barrier_object(number)));
            }
            block.shared.synchronize(members.into_iter());
        }
        for index in waiting {
            self.warps[index].clock = clock;
            self.warps[index].leave_barrier(voters, votes);
        }
    }

    fn deadlock(&self, warp: &Warp) -> Cause {
        let is_at = |barrier: &Gathering| barrier.waiting.iter().any(|&index| std::ptr::eq(&self.warps[index], warp));
        Cause::new(match self.barriers.iter().enumerate().find(|(_, barrier)| is_at(barrier)) {
            Some((number, barrier)) => {
                let (needed, arrived) = (self.needed(barrier), barrier.arrived);
                format!("barrier {number} cannot complete: it waits for {needed} threads, and only {arrived} arrive")
            }
            None => "this cannot complete: other lanes of the warp wait elsewhere, or with another mask".to_owned(),
        })
    }
}

/// What stands for a barrier in the detection of races.
fn barrier_object(number: usize) -> u64 {
    u64::MAX - number as u64
}
