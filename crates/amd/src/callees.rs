//! Lets a caller keep values in the registers that its callee never touches, whatever the convention allows the callee.
//!
//! Functions are compiled in a few rounds, callees first. What one round learns is used only in later ones, so the code
//! does not depend on the order within a round.

use cranelift_entity::SecondaryMap;
use warpwave_amd_mir::{self as mir, Bank, Frame, Op, RegisterSet};
use warpwave_amd_select::{Unit, is_entry};
use warpwave_code_object::Registers;
use warpwave_ir::{Function, GlobalId, Linkage, Result};
use warpwave_lower::{Growth, compile_each, guarded};

use crate::code::{Routine, WORD};
use crate::pipeline::{Observer, compile_function};

/// Deeper chains of calls share the last round with the kernels, so that threads have enough to do in each.
const LAST_ROUND: u8 = 5;

/// How many registers of each file a call to a function can touch, where that is known.
#[derive(Default)]
pub(crate) struct Footprints(SecondaryMap<GlobalId, Option<Registers>>);

/// The routines are in the order of their ids.
pub(crate) fn compile_all(
    unit: &Unit,
    mut sources: Vec<(GlobalId, Box<Function>)>,
    threads: usize,
    observe: Observer,
) -> Result<Vec<Routine>> {
    let mut rounds = SecondaryMap::<GlobalId, u8>::new();
    for &id in unit.call_graph.bottom_up() {
        let (global, node) = (&unit.module[id], &unit.call_graph[id]);
        let is_final = matches!(global.linkage, Linkage::Private | Linkage::Internal | Linkage::External);
        let is_known =
            is_final && unit.target.optimize && !(is_entry(global) || node.is_recursive || node.calls_unknown());
        let after_callees = node.callees.iter().map(|&callee| rounds[callee] + 1).max().unwrap_or(0);
        rounds[id] = if is_known { after_callees.min(LAST_ROUND) } else { LAST_ROUND };
    }
    let (mut footprints, mut routines) = (Footprints::default(), Vec::with_capacity(sources.len()));
    let growth = Growth::default();
    for round in 0..=LAST_ROUND {
        let due = sources.extract_if(.., |source| rounds[source.0] == round).collect();
        let compile = |id, source: Box<Function>| {
            guarded(Some(&unit.module[id]), || {
                let (before, routine) =
                    (source.value_count(), compile_function(unit, id, source, &footprints, observe)?);
                growth.add(before, routine.code.bytes.len() / WORD).map(|()| routine)
            })
        };
        let done = compile_each(due, threads, &compile)?;
        for routine in done.iter().filter(|_| round < LAST_ROUND) {
            let callees = unit.call_graph[routine.id].callees.iter().filter_map(|&callee| footprints.0[callee]);
            footprints.0[routine.id] = Some(callees.fold(routine.usage.registers, Registers::max));
        }
        routines.extend(done);
    }
    routines.sort_by_key(|routine| routine.id);
    Ok(routines)
}

impl Footprints {
    /// Takes from the clobbers of each direct call what the callee leaves alone.
    pub fn narrow_calls(&self, function: &mut mir::Function) {
        if !function.frame.has_calls || self.0.is_empty() {
            return;
        }
        let numbered_sgprs = function.target.hardware.sgprs as usize;
        let mut targets = SecondaryMap::<mir::Reg, Option<Registers>>::new();
        for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
            match (inst.op, inst.dst[0].regs(), inst.src[0].regs(), &mut inst.extra) {
                (Op::Address { symbol, via_table: false }, Some(address), ..) => {
                    targets[address.first()] = self.0[symbol];
                }
                (Op::Call, _, Some(address), Some(extra)) => {
                    let Some(Registers { sgprs, vgprs, agprs }) = targets[address.first()] else { continue };
                    let mut touched = RegisterSet::EMPTY.with(Bank::Scalar, numbered_sgprs, u8::MAX.into());
                    touched.insert(Frame::RETURN_ADDRESS);
                    for (bank, count) in [(Bank::Scalar, sgprs), (Bank::Vector, vgprs), (Bank::Accumulator, agprs)] {
                        touched = (count as usize).checked_sub(1).map_or(touched, |last| touched.with(bank, 0, last));
                    }
                    extra.clobbers = extra.clobbers & touched;
                }
                _ => {}
            }
        }
    }
}
