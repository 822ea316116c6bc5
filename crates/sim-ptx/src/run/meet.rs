//! How the lanes of a warp wait for each other: at exchanges, at barriers and at aligned instructions.

use warpwave_sim::{Block, Cause, fault};

use super::BARRIER_COUNT;
use super::paths::Path;
use super::warp::Warp;
use crate::decode::{Arrival, Barrier, BarrierKind, Exchange};
use crate::lanes::{Row, Source, WARP_SIZE, lanes_in};
use crate::op::Effect;

#[derive(Default)]
pub struct Meetings {
    arrivals: [Arrival; WARP_SIZE],
    /// The lanes that wait at an exchange.
    exchanging: u32,
    /// The lanes that wait at each barrier.
    at_barrier: [u32; BARRIER_COUNT],
    /// What the lanes at a barrier have brought. Lanes at different barriers never get any further.
    barrier: Option<BarrierArrival>,
}

/// What a warp brings to a barrier.
#[derive(Clone, Copy)]
pub struct BarrierArrival {
    pub number: usize,
    pub kind: BarrierKind,
    pub threads: Option<u32>,
    pub voters: u32,
    pub votes: u32,
}

impl<'k> Warp<'k> {
    /// Waits until the whole warp is at this instruction.
    pub fn converge(&mut self, path: Path<'k>) -> Result<(), Cause> {
        if self.alive != u32::MAX {
            fault!("the instruction needs all {WARP_SIZE} lanes, but the warp has only {:#010x}", self.alive);
        }
        if self.paths.park(path) == u32::MAX {
            self.paths.wake(u32::MAX, 0);
        }
        Ok(())
    }

    pub fn exit(&mut self, mask: u32, block: &mut Block) {
        self.alive &= !mask;
        self.complete_exchanges(block);
    }

    pub fn join_exchange(&mut self, path: Path<'k>, exchange: &Exchange, block: &mut Block) -> Result<(), Cause> {
        let result_rows = exchange.results.map(|result| path.base + result.0 as usize);
        let row = |source: Source| (source, &self.rows[path.base + source.row as usize]);
        let ([first, second, third], members) = (exchange.operands.map(row), row(exchange.members));
        for lane in lanes_in(path.mask) {
            let get = |(source, row): (Source, &Row)| source.value(row[lane]);
            let members = get(members) as u32;
            if members >> lane & 1 == 0 {
                let text = format!("lane {lane} is not in the member mask, {members:#010x}");
                return Err(Cause::new(text).in_lane(lane as u32));
            }
            let operands = [get(first), get(second), get(third)];
            self.meetings.arrivals[lane] = Arrival { kind: exchange.kind, members, operands, result_rows };
        }
        self.meetings.exchanging |= path.mask;
        self.paths.park(path);
        self.complete_exchanges(block);
        Ok(())
    }

    /// Completes each exchange whose members have all arrived or exited.
    fn complete_exchanges(&mut self, block: &mut Block) {
        let (Meetings { arrivals, exchanging, .. }, first_thread) = (&mut self.meetings, self.first_thread);
        let mut rest = *exchanging;
        while let Some(first) = lanes_in(rest).next() {
            let arrival = arrivals[first];
            let alike = lanes_in(rest & arrival.members)
                .filter(|&lane| (arrivals[lane].kind, arrivals[lane].members) == (arrival.kind, arrival.members));
            let present = alike.fold(0, |mask, lane| mask | 1 << lane);
            rest &= !present;
            if present != arrival.members & self.alive {
                continue;
            }
            let junk = block.junk.word();
            let uniform = arrival.is_uniform().then(|| Arrival::results(arrivals, present, first, junk));
            for lane in lanes_in(present) {
                let results = uniform.unwrap_or_else(|| Arrival::results(arrivals, present, lane, junk));
                for (row, result) in arrivals[lane].result_rows.into_iter().zip(results) {
                    self.rows[row][lane] = result;
                }
            }
            if arrival.orders_memory() {
                block.shared.synchronize(lanes_in(present).map(move |lane| first_thread + lane as u32));
            }
            *exchanging &= !present;
            self.paths.wake(present, 1);
        }
    }

    pub fn join_barrier(&mut self, path: Path<'k>, barrier: &Barrier) -> Result<(), Cause> {
        let mut number = 0;
        for lane in lanes_in(path.mask) {
            number = self.get(path, barrier.number, lane) as usize;
            let Some(lanes) = self.meetings.at_barrier.get_mut(number) else { fault!("there is no barrier {number}") };
            *lanes |= 1 << lane;
        }
        let threads =
            barrier.threads.map(|threads| self.get(path, threads, path.mask.trailing_zeros() as usize) as u32);
        if let Some(threads) = threads.filter(|threads| !threads.is_multiple_of(WARP_SIZE as u32)) {
            fault!("a barrier for {threads} threads, which is not a multiple of {WARP_SIZE}");
        }
        let (threads, votes) =
            (threads.filter(|&threads| threads > 0), self.lanes_where(path, barrier.vote).count_ones());
        let first = BarrierArrival { number, kind: barrier.kind, threads, voters: 0, votes: 0 };
        let arrival = self.meetings.barrier.get_or_insert(first);
        arrival.voters += path.mask.count_ones();
        arrival.votes += votes;
        self.paths.park(path);
        Ok(())
    }

    /// The warp reaches a barrier when all its lanes that are alive have.
    pub fn reach_barrier(&mut self) -> Option<BarrierArrival> {
        self.meetings.barrier.take_if(|arrival| self.meetings.at_barrier[arrival.number] == self.alive)
    }

    pub fn leave_barrier(&mut self, voters: u32, votes: u32) {
        for path in &self.paths.parked {
            let Effect::Barrier(barrier) = &path.step().effect else { continue };
            let result = match barrier.kind {
                BarrierKind::Sync | BarrierKind::Arrive => continue,
                BarrierKind::Count => votes.into(),
                BarrierKind::And => (votes == voters).into(),
                BarrierKind::Or => (votes > 0).into(),
            };
            lanes_in(path.mask).for_each(|lane| self.rows[path.base + barrier.result.0 as usize][lane] = result);
        }
        self.meetings.at_barrier.fill(0);
        self.paths.wake(u32::MAX, 1);
    }
}
