//! The masks that grow as lanes are left waiting: for each block its lanes, and those of them for which each of its `i1`
//! phis is true. A lane arrives once, so a mask starts empty and only gains bits.

use smallvec::SmallVec;
use warpwave_amd_mir::{self as mir, BlockId, Exit, Operand, Phi, Regs};
use warpwave_ir::Block;

use super::{Edge, Linearizer, Recall};
use crate::mask_op::{AND, OR};

/// The position of a block, and 0 for its lanes or else the number of a phi.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u32, u32);

/// The masks that are not known to be empty, in the order of their keys.
#[derive(Clone, Default)]
pub struct Pending(SmallVec<[(Key, Operand); 2]>);

impl Pending {
    fn find(&self, key: Key) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |entry| entry.0)
    }

    fn get(&self, key: Key) -> Operand {
        self.find(key).map_or(Operand::ZERO, |index| self.0[index].1)
    }

    fn set(&mut self, key: Key, mask: Operand) {
        match self.find(key) {
            Ok(index) => self.0[index].1 = mask,
            Err(index) => self.0.insert(index, (key, mask)),
        }
    }

    pub fn take(&mut self, key: Key) -> Operand {
        self.find(key).map_or(Operand::ZERO, |index| self.0.remove(index).1)
    }
}

impl Linearizer<'_> {
    pub(super) fn lanes_key(&self, block: Block) -> Key {
        Key(self.flow.layout.position(block), 0)
    }

    /// The phis of a block that are accumulated. Where lanes wait, only masks have scalar phis.
    fn phis_to_accumulate(&self, block: Block) -> impl Iterator<Item = (Key, &Phi)> {
        let phis = if self.flow.routes.is_awaited(block) { &self.selected[block].phis[..] } else { &[] };
        let position = self.flow.layout.position(block);
        (1..)
            .map(move |number| Key(position, number))
            .zip(phis.iter().filter(|phi| !self.out.is_vector(phi.dst.into())))
    }

    pub(super) fn mask_phis(&self, block: Block) -> Vec<(Key, Regs)> {
        self.phis_to_accumulate(block).map(|(key, phi)| (key, phi.dst)).collect()
    }

    /// Whether a block has any masks.
    pub(super) fn accumulates(&self, block: Block) -> bool {
        self.recall(block) == Some(Recall::Accumulated) || self.phis_to_accumulate(block).next().is_some()
    }

    /// Adds lanes that go from this block to the masks of their target. If they do not wait, `exec` takes them there.
    pub(super) fn leave_waiting(&mut self, edge: &mut Edge, target: Block, lanes: Operand, waits: bool) {
        if waits && self.recall(target) == Some(Recall::Accumulated) {
            self.accumulate(edge, self.lanes_key(target), lanes);
        }
        let position = |&block: &Block| self.flow.layout.position(block);
        let Ok(index) = self.selected[target].predecessors.binary_search_by_key(&position(&self.block), position)
        else {
            return;
        };
        let sources: Vec<_> = self.phis_to_accumulate(target).map(|(key, phi)| (key, phi.sources[index])).collect();
        for (key, source) in sources {
            match source {
                Operand::ZERO | Operand::Undef => {}
                Operand::ONES => self.accumulate(edge, key, lanes),
                _ => {
                    let truths = self.new_mask();
                    self.write(edge.from, AND, truths, &[source, lanes]);
                    self.accumulate(edge, key, truths);
                }
            }
        }
    }

    fn accumulate(&mut self, edge: &mut Edge, key: Key, lanes: Operand) {
        let sum = match edge.pending.get(key) {
            Operand::ZERO if lanes == self.exec => self.snapshot(edge.from),
            Operand::ZERO => lanes,
            earlier => {
                let sum = self.new_mask();
                self.write(edge.from, OR, sum, &[earlier, lanes]);
                sum
            }
        };
        edge.pending.set(key, sum);
    }

    /// Makes a block that the edges lead to, with a phi for each mask in which they differ. It ends in a jump.
    pub(super) fn join(&mut self, edges: &[Edge]) -> (BlockId, Pending) {
        let (exit, loop_depth) = (Exit::Jump(self.out.blocks.next_key()), self.flow.loop_depth(self.block));
        let block = self.out.blocks.push(mir::Block { exit, loop_depth, ..mir::Block::default() });
        edges.iter().for_each(|edge| self.connect(edge, block));
        let mut masks: SmallVec<[_; 2]> = edges.iter().flat_map(|edge| edge.pending.0.iter().copied()).collect();
        if edges.len() > 1 {
            masks.sort_by_key(|entry| entry.0);
            masks.dedup_by_key(|entry| entry.0);
            for (key, mask) in &mut masks {
                if edges.iter().any(|edge| edge.pending.get(*key) != *mask) {
                    *mask = self.add_phi(block, edges.iter().map(|edge| edge.pending.get(*key)));
                }
            }
        }
        (block, Pending(masks))
    }

    fn add_phi(&mut self, block: BlockId, sources: impl IntoIterator<Item = Operand>) -> Operand {
        let dst = self.out.new_regs(mir::Bank::Scalar, self.out.target.mask_dwords());
        let phis = &mut self.out.blocks[block].phis;
        // Most blocks get one or two.
        phis.reserve_exact(usize::from(phis.len() < 2));
        phis.push(Phi { dst, sources: sources.into_iter().collect() });
        dst.into()
    }

    /// Gives the header of a divergent loop a phi for each mask of the blocks that it exits to.
    pub(super) fn carry_around_loop(&mut self, header: BlockId, pending: &mut Pending) {
        let mut keys = Vec::new();
        for &exit in self.flow.routes.exits(self.block) {
            keys.extend((self.recall(exit) == Some(Recall::Accumulated)).then(|| self.lanes_key(exit)));
            keys.extend(self.phis_to_accumulate(exit).map(|entry| entry.0));
        }
        keys.sort_unstable();
        keys.dedup();
        for &key in &keys {
            pending.set(key, self.add_phi(header, [pending.get(key)]));
        }
        self.carried[self.block] = keys;
    }

    pub(super) fn close_loop(&mut self, edge: &Edge, header: Block) {
        let Some(body) = self.bodies[header] else { return };
        self.connect(edge, body);
        for (phi, &key) in self.out.blocks[body].phis.iter_mut().rev().zip(self.carried[header].iter().rev()) {
            phi.sources.push(edge.pending.get(key));
        }
    }
}
