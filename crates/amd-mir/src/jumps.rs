//! Tidies the wave's graph after allocation, when it is known which blocks have stayed empty: jumps go past those, and
//! straight runs of blocks become one. The lane edges are dropped.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use warpwave_amd_isa::{Implicit, Opcode};

use crate::{Block, BlockId, Exit, Function, Inst, Operand};

impl Function {
    pub fn simplify_jumps(&mut self) {
        self.thread_jumps();
        self.join_runs();
    }

    /// From the last block to the first, so that a later block's own target is already final.
    fn thread_jumps(&mut self) {
        let exec = self.target.exec();
        for id in self.blocks.keys().rev() {
            let mut exit = self.blocks[id].exit;
            for target in exit.targets_mut() {
                if let Block { insts, exit: Exit::Jump(next), .. } = &self.blocks[*target]
                    && insts.is_empty()
                {
                    *target = *next;
                }
            }
            if let Exit::Branch(_, [first, second]) = exit
                && first == second
            {
                exit = Exit::Jump(first);
            }
            // Where nested regions end together, only the outermost needs its lanes back.
            if let Exit::Jump(next) = exit
                && next > id
                && self.blocks[id].insts.last().is_some_and(|last| restores(last, exec))
                && self.blocks[next].insts.first().is_some_and(|first| restores(first, exec) || ends_program(first))
            {
                self.blocks[id].insts.pop();
            }
            self.blocks[id].exit = exit;
        }
    }

    fn join_runs(&mut self) {
        let mut entries: SecondaryMap<BlockId, u32> = SecondaryMap::with_capacity(self.blocks.len());
        let mut pending = vec![Self::ENTRY];
        while let Some(id) = pending.pop() {
            entries[id] += 1;
            if entries[id] == 1 {
                pending.extend(self.blocks[id].exit.targets());
            }
        }
        let mut joined: PrimaryMap<BlockId, Block> = PrimaryMap::with_capacity(self.blocks.len());
        let mut new_ids = vec![Self::ENTRY; self.blocks.len()];
        for (id, mut block) in std::mem::take(&mut self.blocks).into_iter().filter(|&(id, _)| entries[id] > 0) {
            match joined.last_mut() {
                Some((_, last)) if last.exit == Exit::Jump(id) && entries[id] == 1 => {
                    if last.insts.is_empty() {
                        last.insts = block.insts;
                    } else {
                        last.insts.append(&mut block.insts);
                    }
                    last.exit = block.exit;
                }
                _ => {
                    let Block { insts, exit, loop_depth, .. } = block;
                    new_ids[id.index()] = joined.push(Block { insts, exit, loop_depth, ..Block::default() });
                }
            }
        }
        for id in joined.keys() {
            joined[id].exit.targets_mut().iter_mut().for_each(|target| *target = new_ids[target.index()]);
            for &target in { joined[id].exit }.targets() {
                joined[target].wave_predecessors.push(id);
            }
        }
        self.blocks = joined;
    }
}

/// Whether it sets `exec` without reading it.
fn restores(inst: &Inst, exec: Operand) -> bool {
    inst.dst[0] == exec
        && !inst.src.contains(&exec)
        && inst.opcode().is_some()
        && !inst.implicit().intersects(Implicit::READS_EXEC | Implicit::READS_SCC)
        && inst.traits.difference(crate::Traits::MOVE).is_empty()
}

fn ends_program(inst: &Inst) -> bool {
    inst.opcode() == Some(Opcode::s_endpgm)
}
