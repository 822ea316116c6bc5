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
        }
        self.graph.all_reads(region).iter().for_each(|read| self.readers[read.reg as usize] += 1);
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

    /// Notes the pressure after each node in the source's order, and gives the peak.
    pub fn trace(&mut self, region: &Region, pressures: &mut [Pressure]) -> Pressure {
        // Backward, a register dies at the first node that is found to read it.
        for (node, growth) in region.nodes.clone().zip(pressures.iter_mut()).rev() {
            *growth = self.graph.nodes[node].defines;
            for read in self.graph.reads(node as u32) {
                growth[usize::from(read.class)] -=
                    i32::from(std::mem::replace(&mut self.readers[read.reg as usize], 1) == 0);
            }
        }
        self.graph.all_reads(region).iter().for_each(|read| self.readers[read.reg as usize] = 0);
        let (mut current, mut peak) = (region.entry, region.entry);
        for (node, pressure) in self.graph.nodes[region.nodes.clone()].iter().zip(pressures) {
            peak = higher(peak, node.summit(current));
            current = [current[0] + pressure[0], current[1] + pressure[1]];
            (*pressure, peak) = (current, higher(peak, current));
        }
        peak
    }
}

#[inline]
pub fn higher(a: Pressure, b: Pressure) -> Pressure {
    [a[0].max(b[0]), a[1].max(b[1])]
}
