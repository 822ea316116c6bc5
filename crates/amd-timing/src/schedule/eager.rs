//! Hides latency within limits on the registers: a list scheduler that departs from a given order.
//!
//! It keeps the pressure that each point of that order would have from here on, and takes a node out of turn only if
//! all the points that it passes can afford it. So it never has to go back. Loads and what computes their addresses
//! come first; then the earliest node that would not stall.

use super::Orders;
use super::cost::{MEMORY_LATENCY, REACH};
use super::graph::{Pressure, Region, VECTOR};
use super::progress::Progress;

/// How many ready nodes of each list are weighed at each step.
const CHOICES: usize = 8;
/// The pressure at a point that has gone.
const GONE: i32 = i32::MIN / 2;

#[derive(Clone, Copy)]
pub struct Limits {
    /// For starting a load early.
    pub loads: Pressure,
    /// For filling a stall.
    pub others: Pressure,
    /// The vector registers that the occupancy allows, even for a moment.
    pub room: i32,
}

#[derive(Clone, Copy, Default)]
struct Timing {
    position: u32,
    /// When its operands are ready.
    start: u32,
    /// If it is a load or feeds one: `REACH` more than the position from which that load is worth starting.
    urgency: Option<u32>,
}

#[derive(Default)]
pub struct Eager {
    /// For each node of the region.
    timings: Vec<Timing>,
    first_node: u32,
    /// For each part of a pressure, its value after each position.
    profiles: [Vec<i32>; 2],
    /// The first position that is not placed, and the first that is too far from it to be considered.
    head: u32,
    horizon: u32,
    /// A bit for the position of each node that is ready.
    ready: Vec<u64>,
    /// The urgencies and the positions of those that have one, in order.
    urgent: Vec<(u32, u32)>,
    released: Vec<u32>,
    clock: u32,
}

impl Eager {
    /// Puts the better order in `result`.
    pub fn run(
        &mut self,
        progress: &mut Progress,
        region: &Region,
        orders: &Orders,
        limits: Limits,
        result: &mut Vec<u32>,
    ) {
        let order = &orders.nodes[region.nodes.clone()];
        self.prepare(progress, region, order, &orders.pressures[region.nodes.clone()]);
        result.clear();
        progress.start(region);
        while let Some(&node) = order.get(self.head as usize) {
            if progress.is_placed(node) {
                self.head += 1;
                continue;
            }
            while self.horizon < (self.head + REACH).min(order.len() as u32) {
                let node = order[self.horizon as usize];
                self.horizon += 1;
                if progress.is_ready(node) {
                    self.admit(node);
                }
            }
            let node = order[self.choose(progress, order, limits) as usize];
            self.place(progress, node);
            result.push(node);
        }
    }

    fn prepare(&mut self, progress: &Progress, region: &Region, order: &[u32], pressures: &[Pressure]) {
        (self.first_node, self.head, self.horizon, self.clock) = (region.nodes.start as u32, 0, 0, 0);
        for (class, profile) in self.profiles.iter_mut().enumerate() {
            profile.clear();
            profile.extend(pressures.iter().map(|pressure| pressure[class]));
        }
        self.ready.resize(order.len().div_ceil(64), 0);
        self.timings.clear();
        self.timings.resize(order.len(), Timing::default());
        for (position, &node) in order.iter().enumerate().rev() {
            let (position, reach) = (position as u32, progress.graph.nodes[node as usize].cost.reach);
            let start = if progress.graph.nodes[node as usize].is_held_up { MEMORY_LATENCY } else { 0 };
            let readers = progress.graph.successors(node).iter().filter(|edge| edge.is_data);
            let own = (reach > 0).then_some(position + REACH - reach);
            let urgency = readers.filter_map(|edge| self.timing(edge.node).urgency).chain(own).min();
            self.timings[(node - self.first_node) as usize] = Timing { position, start, urgency };
        }
    }

    #[inline]
    fn timing(&self, node: u32) -> Timing {
        self.timings[(node - self.first_node) as usize]
    }

    #[inline]
    fn admit(&mut self, node: u32) {
        let Timing { position, urgency, .. } = self.timing(node);
        self.ready[position as usize / 64] |= 1 << (position % 64);
        urgency.into_iter().for_each(|urgency| insert(&mut self.urgent, (urgency, position)));
    }

    /// The position of the node to place next.
    fn choose(&self, progress: &Progress, order: &[u32], limits: Limits) -> u32 {
        let start = |position: u32| self.timing(order[position as usize]).start.max(self.clock);
        let fits = |position: u32, limit| self.fits(progress, order[position as usize], position, limit, limits.room);
        let mut best = (start(self.head), self.head);
        let urgent = self.urgent.iter().take(CHOICES).take_while(|&&(urgency, _)| urgency <= self.head + REACH);
        for &(_, position) in urgent {
            if start(position) > self.clock && start(position) >= best.0 {
                continue;
            }
            // Later loads would take the registers that this one is waiting for.
            if !fits(position, limits.loads) {
                break;
            }
            best = (start(position), position);
            if best.0 == self.clock {
                return position;
            }
        }
        if best.0 == self.clock {
            return best.1;
        }
        for position in self.ready_positions().take(CHOICES) {
            if start(position) < best.0 && fits(position, limits.others) {
                best = (start(position), position);
                if best.0 == self.clock {
                    break;
                }
            }
        }
        best.1
    }

    #[inline]
    fn ready_positions(&self) -> impl Iterator<Item = u32> {
        let (mut word, mut bits) = (self.head / 64, self.ready[self.head as usize / 64]);
        std::iter::from_fn(move || {
            while bits == 0 && (word + 1) * 64 < self.horizon {
                word += 1;
                bits = self.ready[word as usize];
            }
            let position = (bits != 0).then(|| word * 64 + bits.trailing_zeros());
            bits &= bits.wrapping_sub(1);
            position
        })
    }

    #[inline]
    fn fits(&self, progress: &Progress, node: u32, position: u32, limit: Pressure, room: i32) -> bool {
        if position == self.head {
            return true;
        }
        let (growth, own) = (progress.growth(node), &progress.graph.nodes[node as usize]);
        if own.starts_sum && own.summit(progress.pressure)[VECTOR] > room {
            return false;
        }
        (0..2).filter(|&class| growth[class] > 0).all(|class| {
            let passed = &self.profiles[class][self.head as usize..position as usize];
            let room = limit[class] - growth[class];
            progress.pressure[class] <= room && !passed.iter().fold(false, |is_over, &point| is_over | (point > room))
        })
    }

    fn place(&mut self, progress: &mut Progress, node: u32) {
        let (Timing { position, start, urgency }, cost) = (self.timing(node), progress.graph.nodes[node as usize].cost);
        self.ready[position as usize / 64] &= !(1 << (position % 64));
        urgency.into_iter().for_each(|urgency| remove(&mut self.urgent, (urgency, position)));
        let before = progress.pressure;
        progress.place(node, |ready| self.released.push(ready));
        for (class, profile) in self.profiles.iter_mut().enumerate() {
            let growth = progress.pressure[class] - before[class];
            if growth != 0 {
                profile[self.head as usize..position as usize].iter_mut().for_each(|point| *point += growth);
            }
            profile[position as usize] = GONE;
        }
        // A copy that disappears waits for nothing, but its readers do.
        let issued = start.max(self.clock);
        self.clock = if cost.issue == 0 { self.clock } else { issued.saturating_add(cost.issue) };
        for edge in progress.graph.successors(node).iter().filter(|edge| edge.is_data) {
            let start = &mut self.timings[(edge.node - self.first_node) as usize].start;
            *start = issued.saturating_add(cost.latency).max(*start);
        }
        while let Some(ready) = self.released.pop() {
            if self.timing(ready).position < self.horizon {
                self.admit(ready);
            }
        }
    }
}

#[inline]
fn insert<T: Ord>(sorted: &mut Vec<T>, item: T) {
    sorted.insert(sorted.partition_point(|other| *other < item), item);
}

#[inline]
fn remove<T: Ord>(sorted: &mut Vec<T>, item: T) {
    sorted.remove(sorted.partition_point(|other| *other < item));
}
