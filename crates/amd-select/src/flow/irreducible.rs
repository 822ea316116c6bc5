//! Gives each cycle that has several entries one header, which passes each lane on to the entry that it was bound for.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_ir::{Block, Cfg, Function, Inst, IntPredicate, Op, Type};

use warpwave_lower::edges::{append_jump, funnel, merge, redirect};

/// The cycles of a region are its strongly connected components, and each of those without its entries is a region again.
pub fn give_cycles_headers(function: &mut Function, cfg: &Cfg) {
    let mut search = Search { cfg, regions: SecondaryMap::new(), region_count: 0 };
    let mut pending = vec![cfg.order().to_vec()];
    while let Some(region) = pending.pop() {
        for cycle in search.cycles(function, &region) {
            let is_entry = |&block: &Block| {
                cfg.predecessors(block).iter().any(|&from| search.regions[from] != search.regions[block])
            };
            let (entries, inner): (Vec<_>, Vec<_>) = cycle.into_iter().partition(is_entry);
            if entries.len() > 1 {
                dispatch(function, cfg, &entries);
            }
            pending.push(inner);
        }
    }
}

struct Search<'a> {
    cfg: &'a Cfg,
    /// A number that each block shares with the others of the set that it was last put in.
    regions: SecondaryMap<Block, u32>,
    region_count: u32,
}

impl Search<'_> {
    fn new_region(&mut self) -> u32 {
        self.region_count += 1;
        self.region_count
    }

    /// Moves a block from one region to another, if it is in the first.
    fn claim(&mut self, block: Block, from: u32, to: u32) -> bool {
        let is_there = self.regions[block] == from;
        if is_there {
            self.regions[block] = to;
        }
        is_there
    }

    /// The components of more than one block, by Kosaraju's algorithm. Each is left as a region.
    fn cycles(&mut self, function: &Function, blocks: &[Block]) -> Vec<Vec<Block>> {
        let (unvisited, visited) = (self.new_region(), self.new_region());
        blocks.iter().for_each(|&block| self.regions[block] = unvisited);
        let (mut postorder, mut stack) = (Vec::new(), Vec::new());
        for &root in blocks {
            if self.claim(root, unvisited, visited) {
                stack.push((root, function.successors(root)));
            }
            while let Some((block, successors)) = stack.last_mut() {
                match successors.split_off_first() {
                    Some(&next) if self.claim(next, unvisited, visited) => {
                        stack.push((next, function.successors(next)))
                    }
                    Some(_) => {}
                    None => {
                        postorder.push(*block);
                        stack.pop();
                    }
                }
            }
        }
        let mut cycles = Vec::new();
        for &root in postorder.iter().rev() {
            let (region, mut next) = (self.new_region(), 0);
            let mut members = Vec::from_iter(self.claim(root, visited, region).then_some(root));
            while let Some(&block) = members.get(next) {
                let predecessors = self.cfg.predecessors(block);
                members.extend(predecessors.iter().filter(|&&from| self.claim(from, visited, region)));
                next += 1;
            }
            cycles.extend((members.len() > 1).then_some(members));
        }
        cycles
    }
}

/// The entries' phis move to the header, beside one that numbers the entry.
fn dispatch(function: &mut Function, cfg: &Cfg, entries: &[Block]) {
    let header = function.add_block();
    let mut numbers = Vec::new();
    for (number, &entry) in (0..).zip(entries) {
        let number = function.leaf(Op::Const(number), Type::I32);
        // A block of its own for each edge, since a branch may lead to two entries.
        for &from in cfg.predecessors(entry) {
            let edge = funnel(function, &[from], entry);
            redirect(function, edge, entry, header);
            numbers.push((edge, number));
        }
    }
    for &entry in entries {
        let phi_count = function.phis(entry).len();
        for phi in function.blocks[entry].drain(..phi_count).collect::<Vec<_>>() {
            let (own, undef) =
                (FxHashMap::from_iter(function.incoming(phi)), function.leaf(Op::Undef, function.ty(phi)));
            let incoming: Vec<_> = numbers.iter().map(|(edge, _)| (*edge, *own.get(edge).unwrap_or(&undef))).collect();
            function.set_incoming(phi, &incoming);
            function.blocks[header].push(phi);
        }
    }
    let (chosen, mut block) = (merge(function, header, &numbers), header);
    for (number, &entry) in (0..).zip(&entries[..entries.len() - 1]) {
        let (number, next) = (function.leaf(Op::Const(number), Type::I32), function.add_block());
        let is_it = function.append(block, Inst::new(Op::ICmp(IntPredicate::Eq), Type::I1), &[chosen, number]);
        function.append(block, Inst::new(Op::Branch([entry, next]), Type::VOID), &[is_it]);
        block = next;
    }
    append_jump(function, block, entries[entries.len() - 1]);
}
