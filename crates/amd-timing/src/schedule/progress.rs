//! The state of a block while its nodes are put in some order.

use super::graph::{Graph, Pressure, Region};

pub struct Progress<'a> {
    pub graph: &'a Graph,
    pub pressure: Pressure,
    /// For each register, how many nodes have yet to read it. All are zero between blocks.
    readers: Vec<u32>,
    /// For each node, how many of its predecessors have yet to be placed.
    awaited: Vec<u32>,
}

const PLACED: u32 = u32::MAX;

impl<'a> Progress<'a> {
    pub fn new(graph: &'a Graph, regs: usize) -> Self {
        Self { graph, pressure: [0; 2], readers: vec![0; regs], awaited: vec![0; graph.nodes.len()] }
    }

    /// Every node of the region must be placed before the next call.
    pub fn start(&mut self, region: &Region) {
        self.pressure = region.entry;
        for node in region.nodes.clone() {
            self.awaited[node] = self.graph.predecessors(node as u32).len() as u32;
            self.graph.reads(node as u32).iter().for_each(|read| self.readers[read.reg as usize] += 1);
        }
    }

    #[inline]
    pub fn is_ready(&self, node: u32) -> bool {
        self.awaited[node as usize] == 0
    }

    #[inline]
    pub fn is_placed(&self, node: u32) -> bool {
        self.awaited[node as usize] == PLACED
    }

    /// What placing the node next adds to the pressure.
    #[inline]
    pub fn growth(&self, node: u32) -> Pressure {
        let mut growth = self.graph.nodes[node as usize].defines;
        for read in self.graph.reads(node) {
            growth[usize::from(read.class)] -= i32::from(self.readers[read.reg as usize] == 1);
        }
        growth
    }

    /// Places a node that is ready, and names the nodes that this makes ready.
    #[inline]
    pub fn place(&mut self, node: u32, mut release: impl FnMut(u32)) {
        let defines = self.graph.nodes[node as usize].defines;
        self.pressure = [self.pressure[0] + defines[0], self.pressure[1] + defines[1]];
        for read in self.graph.reads(node) {
            let readers = &mut self.readers[read.reg as usize];
            *readers -= 1;
            self.pressure[usize::from(read.class)] -= i32::from(*readers == 0);
        }
        self.awaited[node as usize] = PLACED;
        for edge in self.graph.successors(node) {
            let awaited = &mut self.awaited[edge.node as usize];
            *awaited -= 1;
            if *awaited == 0 {
                release(edge.node);
            }
        }
    }

    /// Goes through a whole order, and gives the pressure after each node.
    pub fn trace(&mut self, region: &Region, order: &[u32], mut note: impl FnMut(Pressure)) {
        self.start(region);
        for &node in order {
            self.place(node, |_| {});
            note(self.pressure);
        }
    }

    pub fn peak(&mut self, region: &Region, order: &[u32]) -> Pressure {
        let mut peak = region.entry;
        self.trace(region, order, |pressure| peak = higher(peak, pressure));
        peak
    }
}

#[inline]
pub fn higher(a: Pressure, b: Pressure) -> Pressure {
    [a[0].max(b[0]), a[1].max(b[1])]
}
