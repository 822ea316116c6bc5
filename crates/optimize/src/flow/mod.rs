//! Simplifies the control flow.

mod bypass;
mod clean;
mod common;
mod cost;
mod facts;
mod graph;
mod replacements;
mod selects;
mod switches;
mod thread;

use warpwave_ir::{Block, Cfg, Inst, Op, Type};

pub use self::clean::clean_up;
pub use self::cost::{speculation_cost, words};
pub use self::selects::make_selects;
pub use self::thread::thread_jumps;

/// Whether the edge closes a cycle.
fn goes_back(cfg: &Cfg, from: Block, to: Block) -> bool {
    cfg.position(to) <= cfg.position(from)
}

fn heads_loop(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|&last| goes_back(cfg, last, block))
}

/// An operation with the source location of `model`, and no flags or attachments.
fn beside(model: Inst, op: Op, ty: Type) -> Inst {
    let mut inst = Inst::new(op, ty);
    inst.site = model.site;
    inst
}
