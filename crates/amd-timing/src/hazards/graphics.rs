//! The hazards of graphics instructions from gfx11 on, whose cures are fields or sequences of their own.

use warpwave_amd_isa::immediate::Depctr;
use warpwave_amd_isa::{Features, Generation, Kind, Opcode, Switches};
use warpwave_amd_mir::{Function, Inst, Op, Operand, Role};

use super::{Kinds, wait_for};
use crate::forward::edit;
use crate::slots::Span;
use crate::uses::{Uses, control, immediate};

/// The `wait_vdst` that waits for nothing.
const NO_WAIT: u8 = 15;
/// How many instructions before a load of a parameter are searched. Those further back may do anything.
const REACH: usize = 64;
/// Where exports need it, the priority of a wave that is not finishing some.
const USUAL_PRIORITY: u16 = 2;

pub fn pad(function: &mut Function) {
    let isa = function.target.isa;
    if isa.generation() < Generation::Gfx11 {
        return;
    }
    let (mut uses, mut edits, mut exports) = (Uses::new(&function.target), Vec::new(), false);
    for (id, block) in &mut function.blocks {
        for index in 0..block.insts.len() {
            exports |= is_export(&block.insts[index]);
            if let (before, [load, ..]) = block.insts.split_at_mut(index)
                && load.row().is_some_and(|row| row.kind == Kind::Parameter)
                && let Some(result) = load.dst[0].fixed()
            {
                let mut past =
                    Past { insts: before, is_all: id == Function::ENTRY, span: result.into(), uses: &mut uses };
                load.modifiers.setting = past.harmless_alu();
                match (past.may_be_in_access(), isa.generation()) {
                    (true, Generation::Gfx11) => edits.push((index, Some(wait_for(Depctr::VM_VSRC)))),
                    (false, Generation::Gfx12) => load.modifiers.switches |= Switches::PASSES_VMEM,
                    _ => {}
                }
            }
        }
        edit(&mut block.insts, edits.drain(..));
    }
    if exports && isa.has(Features::EXPORT_PRIORITY) {
        yield_after_exports(function);
    }
}

/// What comes before a load of a parameter, which writes `span` without waiting for its earlier users.
struct Past<'a> {
    insts: &'a [Inst],
    /// Whether nothing comes before those.
    is_all: bool,
    span: Span,
    uses: &'a mut Uses,
}

impl Past<'_> {
    fn touches(&mut self, inst: &Inst) -> bool {
        self.uses.of(inst).iter().any(|used| used.span.overlaps(self.span))
    }

    fn is_known(&self) -> bool {
        self.is_all && self.insts.len() <= REACH
    }

    /// How many vector ALU instructions may be outstanding. Transcendental ones complete out of order.
    fn harmless_alu(&mut self) -> u8 {
        let (mut count, mut is_in_order) = (0, true);
        for inst in self.insts.iter().rev().take(REACH) {
            let kinds = Kinds::of(inst);
            is_in_order &= !kinds.contains(Kinds::TRANS);
            if kinds.contains(Kinds::DRAIN) || count == NO_WAIT {
                return NO_WAIT;
            } else if is_opaque(inst) || kinds.intersects(Kinds::VALU) && self.touches(inst) {
                return if is_in_order && !is_opaque(inst) { count } else { 0 };
            }
            count += u8::from(kinds.intersects(Kinds::VALU));
        }
        if self.is_known() { NO_WAIT } else { 0 }
    }

    /// Whether an access to memory may not have read the register yet. A vector ALU instruction waits for that.
    fn may_be_in_access(&mut self) -> bool {
        for inst in self.insts.iter().rev().take(REACH) {
            let (kinds, is_parameter) = (Kinds::of(inst), inst.row().is_some_and(|row| row.kind == Kind::Parameter));
            if kinds.intersects(Kinds::VALU) || is_export(inst) {
                return false;
            } else if is_opaque(inst) || kinds.intersects(Kinds::MEMORY) && !is_parameter && self.touches(inst) {
                return true;
            }
        }
        !self.is_known()
    }
}

fn is_opaque(inst: &Inst) -> bool {
    matches!(inst.op, Op::Call | Op::Asm(_))
}

fn is_export(inst: &Inst) -> bool {
    inst.op == Op::Machine(Opcode::exp)
}

/// Raises the wave's priority, and lowers it for a moment after each run of exports.
fn yield_after_exports(function: &mut Function) {
    let (nop, priority) = (control(Opcode::s_nop, 0), |level| control(Opcode::s_setprio, level));
    let wait = Inst::machine(Opcode::s_waitcnt_expcnt, &[], &[Operand::Null, Operand::Immediate(0)]);
    let mut edits = Vec::new();
    for (id, block) in &mut function.blocks {
        if id == Function::ENTRY && function.role != Role::Callable {
            let start = block.insts.iter().take_while(|inst| inst.op == Op::Entry).count();
            edits.push((start, Some(priority(USUAL_PRIORITY))));
        }
        for index in 0..block.insts.len() {
            let (inst, next) = (&block.insts[index], block.insts.get(index + 1));
            if inst.opcode() == Some(Opcode::s_setprio) {
                block.insts[index].src[0] =
                    Operand::Immediate(immediate(inst.src[0]).saturating_add(USUAL_PRIORITY).min(3));
            } else if is_export(inst) && !next.is_some_and(is_export) {
                let pause = match next.and_then(Inst::opcode) {
                    Some(Opcode::s_endpgm) => vec![priority(0), nop.clone(), nop.clone()],
                    _ => vec![priority(0), wait.clone(), nop.clone(), nop.clone(), priority(USUAL_PRIORITY)],
                };
                edits.extend(pause.into_iter().map(|inst| (index + 1, Some(inst))));
            }
        }
        edit(&mut block.insts, edits.drain(..));
    }
}
