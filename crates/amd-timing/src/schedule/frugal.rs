//! An order that needs few registers.
//!
//! A node that adds to the pressure waits until another needs it, and one that does not goes as soon as it is ready.

use super::Orders;
use super::graph::{Pressure, Region, SCALAR, VECTOR};
use super::progress::{Progress, higher};

#[derive(Default)]
pub struct Frugal {
    pub order: Orders,
    peak: Pressure,
    /// The nodes that wait for their predecessors, each with how many of those have been looked at.
    path: Vec<(u32, usize)>,
    released: Vec<u32>,
}

impl Frugal {
    /// Leaves the order in `self.order`, and gives its peak.
    pub fn run(&mut self, progress: &mut Progress, region: &Region) -> Pressure {
        self.order.nodes.clear();
        self.order.pressures.clear();
        self.peak = region.entry;
        progress.start(region);
        for node in region.nodes.clone().map(|node| node as u32) {
            if !progress.is_placed(node) && is_due(progress, node) {
                self.demand(progress, node);
            }
        }
        self.peak
    }

    fn demand(&mut self, progress: &mut Progress, root: u32) {
        self.path.push((root, 0));
        while let Some((node, seen)) = self.path.last_mut() {
            if progress.is_placed(*node) {
                self.path.pop();
            } else if progress.is_ready(*node) {
                let node = *node;
                self.place(progress, node);
            } else {
                let next = progress.graph.predecessors(*node)[*seen].node;
                *seen += 1;
                self.path.push((next, 0));
            }
        }
    }

    fn place(&mut self, progress: &mut Progress, first: u32) {
        self.released.push(first);
        let mut next = 0;
        while let Some(&node) = self.released.get(next) {
            next += 1;
            if node == first || is_free(progress, node) {
                self.peak = higher(self.peak, progress.graph.nodes[node as usize].summit(progress.pressure));
                progress.place(node, |ready| self.released.push(ready));
                self.order.nodes.push(node);
                self.order.pressures.push(progress.pressure);
                self.peak = higher(self.peak, progress.pressure);
            }
        }
        self.released.clear();
    }
}

/// Whether the node should go at its place in the source's order, after whatever it needs that has been held back.
fn is_due(progress: &Progress, node: u32) -> bool {
    let graph = progress.graph;
    let combines = || graph.predecessors(node).iter().filter(|edge| edge.is_data).count() > 1;
    !graph.successors(node).iter().any(|edge| edge.is_data)
        || progress.is_ready(node) && is_free(progress, node)
        || combines() && progress.growth(node)[VECTOR] < 0
}

/// Whether placing the node now takes no more registers. A vector register is worth more than any scalar ones.
#[inline]
fn is_free(progress: &Progress, node: u32) -> bool {
    let growth = progress.growth(node);
    (growth[VECTOR], growth[SCALAR]) <= (0, 0) && !progress.graph.nodes[node as usize].starts_sum
}
