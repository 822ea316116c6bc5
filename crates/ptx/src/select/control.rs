//! What the control flow asks for: the copies on each edge, the loops, and the intrinsics that are ordered like
//! branches.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Flags, Intrinsic, MetadataId, Module, Op, Result, Value};

use super::webs::Webs;
use super::{operands, pointer, unsupported, with_constant};
use crate::syntax::{Move, emit};
use crate::writer::Writer;

pub struct Edges {
    /// For the phis, sorted by their edges.
    moves: Vec<([Block; 2], Move)>,
    /// For each block, how many loops start no later and end no earlier.
    depths: Vec<u32>,
}

impl Edges {
    /// Marks the inputs of phis and the conditions of branches as used, and tells the webs of them.
    pub fn new(w: &mut Writer, cfg: &Cfg, webs: &mut Webs) -> Self {
        let function = w.function;
        let mut edges = Self { moves: Vec::new(), depths: loop_depths(cfg) };
        for (position, &block) in (0..).zip(cfg.order()) {
            for &phi in function.phis(block) {
                for (from, source) in function.incoming(phi) {
                    if !cfg.reaches(from) || matches!(function.op(source), Op::Undef | Op::Poison) {
                        continue;
                    }
                    let copy = Move { target: w.register(phi), source: w.untyped_operand(source) };
                    let (last, depth) = (cfg.position(from), edges.depth(from).min(edges.depth(block)));
                    webs.link(copy, last, webs.starts[last as usize + 1], 2 * depth + u32::from(last >= position));
                    edges.moves.push(([from, block], copy));
                }
            }
            let condition = match function.terminator(block).map(|last| (last, function.op(last))) {
                Some((branch, Op::Branch(_))) => branch_of(w, branch).0,
                Some((switch, Op::Switch(_))) => function.operand(switch, 0),
                _ => continue,
            };
            webs.read(w.register(condition).into(), position, webs.starts[position as usize + 1]);
        }
        edges.moves.sort_by_key(|entry| entry.0);
        edges
    }

    pub fn moves(&self, from: Block, to: Block) -> impl Iterator<Item = Move> {
        let rest = &self.moves[self.moves.partition_point(|entry| entry.0 < [from, to])..];
        rest.iter().take_while(move |entry| entry.0 == [from, to]).map(|entry| entry.1)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.depths[block.index()]
    }
}

fn loop_depths(cfg: &Cfg) -> Vec<u32> {
    // Until its turn comes, a block's entry counts the loops that end with it.
    let (mut depths, mut depth) = (vec![0; cfg.block_count()], 0);
    for &block in cfg.order() {
        if let Some(latch) = cfg.predecessors(block).last().filter(|_| is_loop_header(cfg, block)) {
            depths[latch.index()] += 1;
            depth += 1;
        }
        depth -= std::mem::replace(&mut depths[block.index()], depth);
    }
    depths
}

/// A branch's condition without a negation, and the targets for true and for false.
pub fn branch_of(w: &Writer, branch: Value) -> (Value, [Block; 2]) {
    let ([condition], targets) = (operands(w, branch), w.function.blocks_of(branch));
    match with_constant(w, condition, Op::Xor) {
        Some((inverse, 1)) => (inverse, [targets[1], targets[0]]),
        _ => (condition, [targets[0], targets[1]]),
    }
}

pub fn is_loop_header(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|&last| cfg.position(last) >= cfg.position(block))
}

pub fn stays_rolled(w: &Writer, cfg: &Cfg, header: Block) -> bool {
    let latches = cfg.predecessors(header).iter().filter(|&&from| cfg.position(from) >= cfg.position(header));
    latches.filter_map(|&latch| w.function.terminator(latch)).any(|branch| {
        let properties = w.module.metadata.attachment(w.function[branch].metadata, "llvm.loop");
        w.function[branch].flags.contains(Flags::NO_UNROLL)
            || properties.is_some_and(|properties| forbids_unrolling(w.module, properties))
    })
}

fn forbids_unrolling(module: &Module, properties: MetadataId) -> bool {
    let metadata = &module.metadata;
    metadata.items(properties).iter().flatten().any(|&property| match *metadata.items(property) {
        [Some(name)] => metadata.string(name) == Some("llvm.loop.unroll.disable"),
        [Some(name), Some(count)] => {
            metadata.string(name) == Some("llvm.loop.unroll.count") && module.metadata_number(count) == Some(1)
        }
        _ => false,
    })
}

pub fn intrinsic(w: &mut Writer, value: Value, intrinsic: Intrinsic) -> Result<()> {
    match intrinsic {
        Intrinsic::Trap | Intrinsic::UbsanTrap => emit!(w, "trap"),
        Intrinsic::DebugTrap => emit!(w, "brkpt"),
        Intrinsic::ReadCycleCounter => emit!(w, "mov.u64"; value, "%clock64"),
        Intrinsic::ReadSteadyCounter => emit!(w, "mov.u64"; value, "%globaltimer"),
        Intrinsic::StackSave => return pointer::save_stack(w, value),
        Intrinsic::StackRestore => return pointer::restore_stack(w, operands::<1>(w, value)[0]),
        _ => return Err(unsupported(w, value)),
    }
    Ok(())
}
