//! Makes the values of some loops leave them only through phis in exit blocks of their own. A pass can then copy or
//! remove such a loop, and need change nothing else but those phis.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use warpwave_ir::{Block, Function, Inst, Op, Value};
use warpwave_lower::edges::funnel;
use warpwave_lower::{Duplicate, repair_ssa};

use super::nest::{Loop, Nest};

/// Each value that is used later may need an entry for each of a loop's exits, so a loop with more is left alone.
const MOST_EXITS: usize = 32;

struct Exit {
    block: Block,
    sources: SmallVec<[Block; 2]>,
}

pub fn can_close(function: &Function, nest: &Nest, candidate: &Loop) -> bool {
    nest.exits(function, candidate).nth(MOST_EXITS).is_none()
}

/// The loops must not overlap. `nest` stays right about their own blocks.
pub fn close<'a>(function: &mut Function, nest: &Nest, loops: impl Iterator<Item = &'a Loop>) {
    let mut owners = SecondaryMap::<Block, Option<usize>>::with_capacity(function.blocks.len());
    let mut exits = Vec::new();
    for each in loops {
        nest.blocks(each).iter().for_each(|&block| owners[block] = Some(exits.len()));
        exits.push(add_exit_blocks(function, nest, each));
    }
    let mut stand_ins = vec![None; function.value_count()];
    let (mut phis, mut duplicates) = (Vec::new(), Vec::new());
    for block in function.blocks.keys() {
        for position in 0..function.blocks[block].len() {
            let user = function.blocks[block][position];
            for index in 0..function.operands(user).len() {
                let value = function.operand(user, index);
                let Some((home, owner)) = nest.home(value).and_then(|home| Some((home, owners[home]?))) else {
                    continue;
                };
                let at = if let Op::Phi(_) = function.op(user) { function.blocks_of(user)[index] } else { block };
                if owners[at] == Some(owner) {
                    continue;
                }
                function.operands_mut(user)[index] = *stand_ins[value.index()].get_or_insert_with(|| {
                    let first = phis.len();
                    let has_value = |exit: &&Exit| exit.sources.iter().all(|&to| nest.dominators.dominates(home, to));
                    phis.extend(exits[owner].iter().filter(has_value).map(|exit| exit_phi(function, exit, value)));
                    if let [only] = phis[first..] {
                        return only.copy;
                    }
                    duplicates.extend(&phis[first..]);
                    value
                });
            }
        }
    }
    // An exit block ends in its jump, and all before that is phis.
    for Duplicate { block, copy, .. } in phis {
        let values = &mut function.blocks[block];
        values.insert(values.len() - 1, copy);
    }
    if !duplicates.is_empty() {
        repair_ssa(function, &duplicates);
    }
}

fn add_exit_blocks(function: &mut Function, nest: &Nest, of: &Loop) -> SmallVec<[Exit; 1]> {
    let mut edges: SmallVec<[_; 4]> = nest.exits(function, of).collect();
    edges.sort_unstable_by_key(|&(from, to)| (to, from));
    edges.dedup();
    let exits = edges.chunk_by(|first, second| first.1 == second.1).map(|edges| {
        let sources: SmallVec<_> = edges.iter().map(|edge| edge.0).collect();
        Exit { block: funnel(function, &sources, edges[0].1), sources }
    });
    exits.collect()
}

fn exit_phi(function: &mut Function, exit: &Exit, original: Value) -> Duplicate {
    let Inst { ty, site, .. } = function[original];
    let copy = function.create(Inst::new(Op::Undef, ty), &[]);
    function[copy].site = site;
    function.set_incoming(copy, &exit.sources.iter().map(|&from| (from, original)).collect::<SmallVec<[_; 2]>>());
    Duplicate { original, block: exit.block, copy }
}
