//! Orders that need few registers.
//!
//! A node that adds to the pressure waits until another needs it, and one that does not goes as soon as it is ready.

use super::graph::{Pressure, Region, SCALAR, VECTOR};
use super::progress::{Progress, higher};

/// Which nodes, taken in the source's order, have what they need placed.
#[derive(Clone, Copy)]
pub enum Demand {
    /// Those that end a live range, which keeps much of the source's order.
    Consumers,
    /// Only those whose results are not read in the block, which finishes one tree of operations before the next.
    Roots,
}

#[derive(Default)]
pub struct Frugal {
    pub order: Vec<u32>,
    peak: Pressure,
    /// The nodes that wait for their predecessors, each with how many of those have been looked at.
    path: Vec<(u32, usize)>,
    released: Vec<u32>,
}

impl Frugal {
    /// Leaves the order in `self.order`, and gives its peak.
    pub fn run(&mut self, progress: &mut Progress, region: &Region, demand: Demand) -> Pressure {
        self.order.clear();
        self.peak = region.entry;
        progress.start(region);
        for node in region.nodes.clone().map(|node| node as u32) {
            let is_wanted = !progress.is_placed(node)
                && (!progress.graph.successors(node).iter().any(|edge| edge.is_data)
                    || match demand {
                        Demand::Consumers => {
                            progress.graph.predecessors(node).iter().filter(|edge| edge.is_data).count() > 1
                                && progress.growth(node)[VECTOR] < 0
                                || progress.is_ready(node) && is_free(progress, node)
                        }
                        Demand::Roots => false,
                    });
            if is_wanted {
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
                progress.place(node, |ready| self.released.push(ready));
                self.order.push(node);
                self.peak = higher(self.peak, progress.pressure);
            }
        }
        self.released.clear();
    }
}

/// Whether placing the node now takes no more registers. A vector register is worth more than any scalar ones.
#[inline]
fn is_free(progress: &Progress, node: u32) -> bool {
    let growth = progress.growth(node);
    (growth[VECTOR], growth[SCALAR]) <= (0, 0)
}
