//! Shapes the control flow for a wave, and finds what differs between its lanes.
//!
//! The graph is made reducible, with one returning block, and a preheader and one latch for each loop. Its blocks are then
//! put in an order that the wave goes through only forwards, but for back edges. Lanes that are bound for a later block
//! wait there until the wave arrives, and a uniform branch stays a jump unless it would pass them (partial
//! linearisation, after Moll and Hack).

mod divergence;
mod escapes;
mod irreducible;
mod lanes;
mod layout;
mod returns;
mod routes;
mod users;
mod waterfall;

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Cfg, Dominators, Function, GlobalId, Result, Value};
use warpwave_lower::{Loops, edges};

pub(crate) use self::divergence::READ_FIRST_LANE;
pub use self::divergence::Uniformity;
pub(crate) use self::layout::Layout;
pub(crate) use self::routes::{Routes, Stop};
use self::users::Users;
use crate::Unit;

pub struct Flow {
    pub(crate) layout: Layout,
    pub(crate) routes: Routes,
    users: Users,
    /// Values that are newer than the analysis are divergent.
    divergent: Vec<bool>,
}

pub fn prepare_flow(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<Flow> {
    edges::drop_needless_edges(function);
    let exit = returns::unify(function);
    let mut flow = Flow::new(unit, id, function)?;
    while waterfall::make_operands_uniform(unit, function, &flow)? {
        flow = Flow::new(unit, id, function)?;
    }
    sort_phis(function, &flow.layout);
    let has_tail_calls = exit.is_some_and(|exit| returns::restore_tail_calls(function, &mut flow, exit));
    if escapes::copy_escaping_values(function, &flow) || has_tail_calls {
        flow.users = Users::new(function, flow.order());
    }
    Ok(flow)
}

/// Puts the entries of each phi in the order of the code.
fn sort_phis(function: &mut Function, layout: &Layout) {
    let mut incoming = Vec::new();
    for &block in &layout.order {
        for index in 0..function.phis(block).len() {
            let phi = function.blocks[block][index];
            if !function.blocks_of(phi).is_sorted_by_key(|&from| layout.position(from)) {
                incoming.clear();
                incoming.extend(function.incoming(phi));
                incoming.sort_by_key(|entry| layout.position(entry.0));
                function.set_incoming(phi, &incoming);
            }
        }
    }
}

fn shape(function: &mut Function) -> Layout {
    loop {
        let cfg = Cfg::new(function);
        function.prune(&cfg);
        let dominators = Dominators::new(&cfg);
        let Some(loops) = Loops::find(&cfg, &dominators) else {
            irreducible::give_cycles_headers(function, &cfg);
            continue;
        };
        if !loops.add_preheaders_and_latches(function, &cfg) {
            return Layout::new(function, cfg, &dominators, loops);
        }
    }
}

impl Flow {
    fn new(unit: &Unit, id: GlobalId, function: &mut Function) -> Result<Self> {
        let layout = shape(function);
        let users = Users::new(function, &layout.order);
        let (divergent, routes) = divergence::analyse(unit, id, function, &layout, &users)?;
        Ok(Self { layout, routes, users, divergent })
    }

    /// The blocks in the order of the code: each follows its dominators, and each loop is one run.
    pub fn order(&self) -> &[Block] {
        &self.layout.order
    }

    /// Whether all active lanes have the same value. For a branch, whether they go the same way.
    #[inline]
    pub fn is_uniform(&self, value: Value) -> bool {
        self.divergent.get(value.index()) == Some(&false)
    }

    /// The instructions that use a value, once for each use. Those of a tuple are its parts.
    #[inline]
    pub fn users(&self, value: Value) -> &[Value] {
        self.users.of(value)
    }

    /// The block that an instruction or a part is defined in; the entry for a leaf.
    #[inline]
    pub fn block_of(&self, value: Value) -> Block {
        self.users.block_of(value)
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.layout.cfg.predecessors(block)
    }

    pub fn are_in_same_loop(&self, first: Block, second: Block) -> bool {
        self.layout.loops.innermost(first) == self.layout.loops.innermost(second)
    }

    pub fn loop_depth(&self, block: Block) -> u32 {
        self.layout.loops.depth(block)
    }
}
