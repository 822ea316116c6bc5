//! What a wave needs to run a function and all that it calls.
//!
//! Code that is called indirectly needs no more registers than the module's own functions. Code outside the module gets
//! as many as its declaration allows, as far as its caller may have them. The stack of both, like that of
//! recursion, is left to the runtime as a dynamic one.

use cranelift_entity::SecondaryMap;
use warpwave_amd_select::{Unit, is_entry};
use warpwave_code_object::Registers;
use warpwave_ir::GlobalId;

use crate::code::Routine;

/// A larger budget includes AGPRs.
const ADDRESSABLE_VGPRS: u32 = 256;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub registers: Registers,
    /// For each lane.
    pub stack_bytes: u64,
    /// Whether the stack may grow beyond that.
    pub has_dynamic_stack: bool,
}

impl Usage {
    /// Enough for either.
    fn max(self, other: Self) -> Self {
        Self {
            registers: self.registers.max(other.registers),
            stack_bytes: self.stack_bytes.max(other.stack_bytes),
            has_dynamic_stack: self.has_dynamic_stack || other.has_dynamic_stack,
        }
    }

    /// Enough for both at once, as caller and callee.
    fn plus(self, other: Self) -> Self {
        Self { stack_bytes: self.stack_bytes.saturating_add(other.stack_bytes), ..self.max(other) }
    }
}

/// Each function's usage with that of its callees.
pub(crate) struct Totals(SecondaryMap<GlobalId, Usage>);

impl Totals {
    /// A cycle counts each of its functions once.
    pub fn new(unit: &Unit, routines: &[Routine]) -> Self {
        let mut own = SecondaryMap::<GlobalId, Usage>::new();
        routines.iter().for_each(|routine| own[routine.id] = routine.usage);
        let callable = routines.iter().filter(|routine| !is_entry(&unit.module[routine.id]));
        let registers = callable.map(|routine| routine.usage.registers).fold(Registers::default(), Registers::max);
        let indirect = Usage { registers, stack_bytes: 0, has_dynamic_stack: true };
        let external = |caller, callee| {
            let budget = unit.budget(caller);
            let (vgprs, sgprs) = (budget.vgprs.min(unit.budget(callee).vgprs).min(ADDRESSABLE_VGPRS), budget.sgprs);
            Usage { registers: registers.max(Registers { vgprs, sgprs, ..Registers::default() }), ..indirect }
        };
        let mut totals = SecondaryMap::<GlobalId, Usage>::new();
        for component in unit.call_graph.components() {
            let (mut members, mut callees) = (Usage::default(), Usage::default());
            for &id in component {
                let node = &unit.call_graph[id];
                members = members.plus(own[id]);
                members.has_dynamic_stack |= node.is_recursive;
                let missing = node.external_callees.iter().filter(|&&callee| unit.module[callee].is_declaration());
                let unknown =
                    missing.map(|&callee| external(id, callee)).chain(node.calls_indirectly.then_some(indirect));
                callees = node.callees.iter().map(|&callee| totals[callee]).chain(unknown).fold(callees, Usage::max);
            }
            component.iter().for_each(|&id| totals[id] = members.plus(callees));
        }
        Self(totals)
    }

    pub fn of(&self, id: GlobalId) -> Usage {
        self.0[id]
    }
}
