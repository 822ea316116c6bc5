//! Where lanes wait for the wave, given which branches are divergent.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Block, Function, Value};

use super::Layout;

/// A place that the wave must not pass, in the order of the code: a block where lanes may wait, or the end of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop(u32);

impl Stop {
    pub fn before(layout: &Layout, block: Block) -> Self {
        Self(2 * layout.position(block))
    }

    pub fn after(layout: &Layout, block: Block) -> Self {
        Self(2 * layout.position(block) + 1)
    }

    /// Less than twice the number of blocks.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Routes {
    awaited: SecondaryMap<Block, bool>,
    /// For each header of a divergent loop, where the lanes that leave it go.
    exits: SecondaryMap<Block, Vec<Block>>,
    divergent_loops: SecondaryMap<Block, bool>,
    next_stops: SecondaryMap<Block, Option<Stop>>,
    later_stops: SecondaryMap<Block, Option<Stop>>,
}

/// The stops that lie ahead.
#[derive(Default)]
struct Ahead(BinaryHeap<Reverse<Stop>>);

impl Ahead {
    fn first_after(&mut self, here: Stop) -> Option<Stop> {
        while self.0.peek().is_some_and(|stop| stop.0 <= here) {
            self.0.pop();
        }
        self.0.peek().map(|stop| stop.0)
    }
}

impl Routes {
    /// Whether lanes may wait at the block, so that they can arrive at different times and over different edges.
    #[inline]
    pub fn is_awaited(&self, block: Block) -> bool {
        self.awaited[block]
    }

    /// Whether lanes may leave a loop in different iterations.
    #[inline]
    pub fn is_divergent_loop(&self, header: Block) -> bool {
        self.divergent_loops[header]
    }

    pub fn exits(&self, header: Block) -> &[Block] {
        &self.exits[header]
    }

    /// Where the wave goes on if the block has no lanes.
    pub fn next_stop(&self, block: Block) -> Option<Stop> {
        self.next_stops[block]
    }

    /// The first stop past the block, and past the end of its loop if it is a latch, once its own lanes have left it.
    pub fn later_stop(&self, block: Block) -> Option<Stop> {
        self.later_stops[block]
    }

    /// Sweeps the blocks, and tells whether it found more divergent loops, in which case it has to sweep again.
    pub(super) fn update(&mut self, function: &Function, layout: &Layout, diverges: impl Fn(Value) -> bool) -> bool {
        let (mut ahead, mut found_loop) = (Ahead::default(), false);
        let end_of = |header| Stop::after(layout, layout.latch(header));
        self.awaited.clear();
        self.exits.clear();
        for &block in &layout.order {
            if self.divergent_loops[block] {
                ahead.0.push(Reverse(end_of(block)));
            }
            let here = Stop::before(layout, block);
            let next = ahead.first_after(here);
            self.next_stops[block] = next;
            let targets = function.successors(block);
            let is_fatal = |&to: &Block| layout.is_fatal(block, to);
            let splits = function.terminator(block).is_some_and(&diverges) && !targets.iter().any(is_fatal);
            for &to in targets.iter().filter(|to| !is_fatal(to)) {
                let stop = Stop::before(layout, to);
                let is_second = splits && targets.iter().any(|&other| Stop::before(layout, other) < stop);
                if is_second || next.is_some_and(|next| next < stop) {
                    self.awaited[to] = true;
                    ahead.0.push(Reverse(stop));
                }
                for header in layout.loops.around(block).take_while(|&header| !layout.loop_contains(header, to)) {
                    if splits || next.is_some_and(|next| next <= end_of(header)) {
                        found_loop |= !std::mem::replace(&mut self.divergent_loops[header], true);
                        self.exits[header].push(to);
                    }
                }
            }
            self.later_stops[block] = ahead.first_after(Stop::after(layout, block));
        }
        found_loop
    }
}
