//! What a wave needs to run a function and all that it calls.
//!
//! As in llc, code that is called indirectly or lies outside the module is taken to need no more registers than the
//! module's own functions. Its stack, like that of recursion, is left to the runtime as a dynamic one.

use cranelift_entity::SecondaryMap;
use warpwave_amd_select::Unit;
use warpwave_code_object::Registers;
use warpwave_ir::GlobalId;

use crate::code::Routine;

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
    pub fn new(unit: &Unit, routines: &[Routine]) -> Self {
        let (graph, mut own) = (&unit.call_graph, SecondaryMap::new());
        routines.iter().for_each(|routine| own[routine.id] = routine.usage);
        let callable = || routines.iter().filter(|routine| !unit.module[routine.id].is_kernel());
        let registers = callable().map(|routine| routine.usage.registers).fold(Registers::default(), Registers::max);
        let unknown = Usage { registers, stack_bytes: 0, has_dynamic_stack: true };
        let direct = Self::sum(unit, &own, unknown, unknown);
        if !routines.iter().any(|routine| graph[routine.id].calls_indirectly) {
            return direct;
        }
        // The fixed size covers one level of indirect calls, so that those need nothing from the runtime.
        let pointed_at = callable().filter(|routine| graph[routine.id].is_address_taken);
        Self::sum(unit, &own, unknown, pointed_at.map(|routine| direct.of(routine.id)).fold(unknown, Usage::max))
    }

    /// A cycle counts each of its functions once.
    fn sum(unit: &Unit, own: &SecondaryMap<GlobalId, Usage>, external: Usage, indirect: Usage) -> Self {
        let mut totals = SecondaryMap::<GlobalId, Usage>::new();
        for component in unit.call_graph.components() {
            let (mut members, mut callees) = (Usage::default(), Usage::default());
            for &id in component {
                let node = &unit.call_graph[id];
                members = members.plus(own[id]);
                members.has_dynamic_stack |= node.is_recursive;
                let is_missing = |&callee: &GlobalId| unit.module[callee].is_declaration();
                let unknown =
                    [(node.external_callees.iter().any(is_missing), external), (node.calls_indirectly, indirect)];
                let unknown = unknown.into_iter().filter_map(|(is_called, usage)| is_called.then_some(usage));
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
