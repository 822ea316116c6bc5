//! Moves arithmetic on freshly loaded values past a guarded load that follows, so that the two loads overlap.
//!
//! A guarded load is a block that some lanes skip. The same lanes are active before it and after it.

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_amd_isa::{Encoding, Implicit, Kind};
use warpwave_amd_mir::{BlockId, Function, Inst, Operand, Reg, Regs};

use super::graph::is_barrier;

/// For how many blocks a loaded value may still be under way.
const FRESH_BLOCKS: usize = 16;
/// The most instructions that move past one load, which also bounds the registers that this costs.
const MOST_MOVED: usize = 24;

#[derive(Clone, Copy, Default)]
struct Marks {
    /// The index of the first block in which the register no longer waits for a load.
    fresh_until: u32,
    /// The guarded block before whose end it is read.
    needed_by: u32,
}

pub fn sink_past_loads(function: &mut Function) {
    if !function.blocks.keys().any(|block| guarded_load(function, block).is_some()) {
        return;
    }
    let mut marks = SecondaryMap::<Reg, Marks>::new();
    marks.resize(function.reg_count());
    for id in function.blocks.keys() {
        mark_fresh(function, id, &mut marks);
        let Some((guarded, join)) = guarded_load(function, id) else { continue };
        let need = |marks: &mut SecondaryMap<Reg, Marks>, operand: Operand| {
            regs_of(operand).for_each(|reg| marks[reg].needed_by = guarded.as_u32());
        };
        let phis = [guarded, join].into_iter().flat_map(|block| &function.blocks[block].phis);
        let read = function.blocks[guarded].insts.iter().flat_map(Inst::operands);
        read.chain(phis.flat_map(|phi| phi.sources.iter().copied())).for_each(|operand| need(&mut marks, operand));

        let mut moved = Vec::new();
        for (index, inst) in function.blocks[id].insts.iter().enumerate().rev() {
            if is_barrier(inst) || moved.len() == MOST_MOVED {
                break;
            }
            let is_due = |reg: Reg| marks[reg].fresh_until > id.as_u32() && marks[reg].needed_by != guarded.as_u32();
            if regs_of(inst.dst[0]).all(is_due) && is_movable(function, inst) {
                moved.push(index);
            } else {
                inst.operands().for_each(|operand| need(&mut marks, operand));
            }
        }
        let mut indices = 0..;
        let is_moved = |_: &mut Inst| moved.pop_if(|next| Some(*next) == indices.next()).is_some();
        let sunk: Vec<Inst> = function.blocks[id].insts.extract_if(.., is_moved).collect();
        function.blocks[join].insts.splice(..0, sunk);
    }
}

pub fn regs_of(operand: Operand) -> impl Iterator<Item = Reg> {
    operand.regs().into_iter().flat_map(Regs::iter)
}

pub fn is_load(inst: &Inst) -> bool {
    inst.row().is_some_and(|row| row.format().is_vector_memory() && matches!(row.kind, Kind::Load(_)))
}

/// The guarded load after the block, and where the lanes meet again.
fn guarded_load(function: &Function, id: BlockId) -> Option<(BlockId, BlockId)> {
    let &[a, b] = &function.blocks[id].lane_successors[..] else { return None };
    let (guarded, join) = (&function.blocks[a.min(b)], &function.blocks[a.max(b)]);
    let is_skipped = id < a.min(b)
        && guarded.lane_predecessors.len() == 1
        && guarded.lane_successors[..] == [a.max(b)]
        && join.lane_predecessors.len() == 2
        && join.loop_depth == function.blocks[id].loop_depth;
    (is_skipped && guarded.insts.iter().any(is_load) && !guarded.insts.iter().any(is_barrier))
        .then_some((a.min(b), a.max(b)))
}

fn mark_fresh(function: &Function, id: BlockId, marks: &mut SecondaryMap<Reg, Marks>) {
    let mut pass_on = |result: Operand, sources: &[Operand], least: usize| {
        let sources = sources.iter().filter_map(|source| source.regs());
        let until = sources.map(|regs| marks[regs.first()].fresh_until).fold(least as u32, u32::max);
        regs_of(result).for_each(|reg| marks[reg].fresh_until = until);
    };
    let block = &function.blocks[id];
    block.phis.iter().for_each(|phi| pass_on(phi.dst.into(), &phi.sources, 0));
    for inst in &block.insts {
        pass_on(inst.dst[0], &inst.src, if is_load(inst) { id.index() + FRESH_BLOCKS } else { 0 });
    }
}

/// Whether it computes one vector result in each lane, from nothing but its operands.
fn is_movable(function: &Function, inst: &Inst) -> bool {
    let is_free = |operand: Operand| match operand {
        Operand::Virtual(regs) => function.pin(regs.first()).is_none(),
        Operand::Fixed(_) | Operand::Special(_) => false,
        _ => true,
    };
    let is_plain =
        matches!(inst.encoding, Encoding::E32 | Encoding::E64) && inst.traits.is_empty() && inst.extra.is_none();
    is_plain
        && inst.row().is_some_and(|row| {
            row.kind.matrix().is_none() && (row.implicit - Implicit::READS_EXEC - Implicit::READS_DST).is_empty()
        })
        && inst.dst[0]
            .regs()
            .is_some_and(|regs| function.is_vector(regs.into()) && function.group(regs.first()) == regs)
        && inst.dst[1].regs().is_none()
        && inst.results().chain(inst.operands()).all(is_free)
}
