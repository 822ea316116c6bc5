//! Labels, branches, phis, and the intrinsics that are ordered like them.
//!
//! A phi is a copy at the end of each predecessor, whichever way that then branches. This is safe when the phi's block
//! comes later, since no earlier value of the phi can still be wanted. The phis of a loop's header each get a second
//! register instead, which the header copies from. ptxas removes these copies.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Block, Cfg, Flags, Function, Intrinsic, MetadataId, Module, Op, Result, Value};

use super::{operands, pointer, unsupported, with_constant};
use crate::syntax::{Register, emit, put};
use crate::writer::Writer;

struct PhiInput {
    from: Block,
    to: Block,
    phi: Value,
    source: Value,
}

pub struct Edges<'a> {
    cfg: &'a Cfg,
    /// Those not yet written, in the order of their predecessors.
    inputs: Vec<PhiInput>,
    staging: SecondaryMap<Value, Option<Register>>,
}

impl<'a> Edges<'a> {
    pub fn new(function: &Function, cfg: &'a Cfg) -> Self {
        let mut inputs = Vec::new();
        for &to in cfg.order() {
            for &phi in function.phis(to) {
                let defined = function.incoming(phi).filter(|&(from, source)| {
                    cfg.reaches(from) && !matches!(function.op(source), Op::Undef | Op::Poison)
                });
                inputs.extend(defined.map(|(from, source)| PhiInput { from, to, phi, source }));
            }
        }
        inputs.sort_by_key(|input| cfg.position(input.from));
        Self { cfg, inputs, staging: SecondaryMap::new() }
    }

    /// Writes a phi, a jump or a branch. Blocks come last to first.
    pub fn write(&mut self, w: &mut Writer, block: Block, value: Value) {
        let next = self.cfg.order().get(self.cfg.position(block) as usize + 1).copied();
        let last = match w.function.op(value) {
            Op::Jump(target) => {
                self.copy_inputs(w, block);
                target
            }
            Op::Branch(targets) => {
                self.copy_inputs(w, block);
                branch(w, w.function.operand(value, 0), targets, next)
            }
            _ if self.is_staged(w, block, value) => return emit!(w, "mov", w.class(value); value, self.stage(w, value)),
            _ => return,
        };
        if Some(last) != next {
            emit!(w, "bra.uni"; last);
        }
    }

    fn is_staged(&self, w: &Writer, block: Block, phi: Value) -> bool {
        is_loop_header(self.cfg, block) && !w.is_joined(phi)
    }

    fn stage(&mut self, w: &mut Writer, phi: Value) -> Register {
        *self.staging[phi].get_or_insert_with(|| w.temporary(w.class(phi)))
    }

    fn copy_inputs(&mut self, w: &mut Writer, block: Block) {
        let first = self.inputs.iter().rposition(|input| input.from != block).map_or(0, |last| last + 1);
        for index in first..self.inputs.len() {
            let PhiInput { to, phi, source, .. } = self.inputs[index];
            let target = if self.is_staged(w, to, phi) { self.stage(w, phi) } else { w.register(phi) };
            w.copy(target, source);
        }
        self.inputs.truncate(first);
    }
}

/// Writes the conditional half of a branch, and gives the block to go to otherwise.
fn branch(w: &mut Writer, mut condition: Value, [mut if_true, mut if_false]: [Block; 2], next: Option<Block>) -> Block {
    if let Some((inverse, 1)) = with_constant(w, condition, Op::Xor) {
        (condition, if_true, if_false) = (inverse, if_false, if_true);
    }
    if if_true == if_false {
        return if_true;
    }
    let (guard, taken, other) =
        if Some(if_true) == next { ("@!", if_false, if_true) } else { ("@", if_true, if_false) };
    emit!(w, guard, condition, " bra"; taken);
    other
}

fn is_loop_header(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|&last| cfg.position(last) >= cfg.position(block))
}

pub fn label(w: &mut Writer, cfg: &Cfg, block: Block) {
    let position = cfg.position(block);
    if cfg.predecessors(block).iter().any(|&from| cfg.position(from) + 1 != position) {
        put!(w, block, ":\n");
    }
    let latches = cfg.predecessors(block).iter().filter(|&&from| cfg.position(from) >= position);
    let stays_rolled = |branch: Value| {
        let properties = w.module.metadata.attachment(w.function[branch].metadata, "llvm.loop");
        w.function[branch].flags.contains(Flags::NO_UNROLL)
            || properties.is_some_and(|properties| forbids_unrolling(w.module, properties))
    };
    if latches.filter_map(|&latch| w.function.terminator(latch)).any(stays_rolled) {
        emit!(w, ".pragma \"nounroll\"");
    }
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
