//! The passes that take a function from source form to machine code.

use warpwave_amd_alloc::{allocate, build_frame, check};
use warpwave_amd_mir as mir;
use warpwave_amd_select::{
    Legality, Unit, assign_lanes, find_global_pointers, lower_calls, lower_early, lower_late, prepare_flow,
    promote_allocas, select, switch_indexing, switch_lanes,
};
use warpwave_amd_timing::{add_delays, form_clauses, insert_waits, pad_hazards, pair_duals, schedule, shrink};
use warpwave_ir::{Function, GlobalId, Module, Result};
use warpwave_lower::{
    canonicalize, expand, infer_spaces, remove_dead, separate_offsets, share_slots, split, vectorize,
};

use crate::callees::Footprints;
use crate::code::{Routine, encode};

/// A function in either IR.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    Neutral(&'a Function),
    Machine(&'a mir::Function),
}

/// Is shown each function after each pass, with the pass's name, on any thread.
pub type Observer<'a> = &'a (dyn Fn(&'static str, &Module, GlobalId, Stage) + Sync);

/// The names of the passes, in order.
pub const PASSES: &[&str] = &[
    "canonicalize",
    "lower-early",
    "lower-calls",
    "sroa",
    "share-slots",
    "infer-spaces",
    "expand",
    "split",
    "lower-late",
    "addresses",
    "vectorize",
    "remove-dead",
    "flow",
    "select",
    "schedule",
    "modes",
    "allocate",
    "frame",
    "jumps",
    "shrink",
    "pair",
    "waits",
    "hazards",
    "clauses",
    "delays",
    "encode",
];

pub(crate) fn compile_function(
    unit: &Unit,
    id: GlobalId,
    source: Box<Function>,
    callees: &Footprints,
    observe: Observer,
) -> Result<Routine> {
    let mut function = select_function(unit, id, source, observe)?;
    let done = |pass: &'static str, function: &mir::Function| observe(pass, unit.module, id, Stage::Machine(function));
    done("select", &function);
    if function.target.optimize {
        schedule(&mut function);
        done("schedule", &function);
    }
    let has_modes = assign_lanes(unit, &mut function)?;
    done("modes", &function);
    callees.narrow_calls(&mut function);
    let unallocated = cfg!(debug_assertions).then(|| function.clone());
    allocate(&mut function)?;
    done("allocate", &function);
    if let Some(unallocated) = unallocated {
        check(&unallocated, &function)?;
    }
    if has_modes {
        switch_lanes(&mut function);
    }
    build_frame(&mut function)?;
    done("frame", &function);
    function.simplify_jumps();
    done("jumps", &function);
    shrink(&mut function);
    done("shrink", &function);
    if function.target.optimize {
        pair_duals(&mut function);
        done("pair", &function);
    }
    switch_indexing(&mut function);
    insert_waits(&mut function);
    done("waits", &function);
    pad_hazards(&mut function);
    done("hazards", &function);
    if function.target.optimize {
        form_clauses(&mut function);
        done("clauses", &function);
        add_delays(&mut function);
        done("delays", &function);
    }
    let routine = encode(&function)?;
    done("encode", &function);
    Ok(routine)
}

fn select_function(unit: &Unit, id: GlobalId, source: Box<Function>, observe: Observer) -> Result<mir::Function> {
    let (module, budget) = (unit.module, unit.budget(id));
    let legality = &Legality { target: unit.target_of(id), registers: budget.vgprs.min(budget.sgprs) };
    let optimize = legality.target.optimize;
    let done = |pass: &'static str, function: &Function| observe(pass, module, id, Stage::Neutral(function));

    let mut function = canonicalize(module, &source)?;
    drop(source);
    done("canonicalize", &function);
    lower_early(unit, id, &mut function)?;
    done("lower-early", &function);
    lower_calls(unit, id, &mut function)?;
    done("lower-calls", &function);
    if optimize {
        promote_allocas(unit, id, &mut function)?;
        done("sroa", &function);
    }
    share_slots(&mut function);
    done("share-slots", &function);
    if optimize {
        find_global_pointers(module, id, &mut function);
        infer_spaces(module, legality, &mut function);
        done("infer-spaces", &function);
    }
    expand(module, legality, &mut function)?;
    done("expand", &function);
    function = split(module, legality, id, &function)?;
    done("split", &function);
    lower_late(unit, id, &mut function)?;
    done("lower-late", &function);
    if optimize {
        separate_offsets(module, &mut function, |_| true)?;
        done("addresses", &function);
        // What is computed from equal loads is equal too.
        if vectorize(module, legality, id, &mut function)? {
            separate_offsets(module, &mut function, |_| true)?;
        }
        done("vectorize", &function);
    }
    remove_dead(module, &mut function);
    done("remove-dead", &function);
    let flow = prepare_flow(unit, id, &mut function)?;
    done("flow", &function);
    select(unit, id, &function, &flow)
}
