//! Values that are used outside a divergent loop.
//!
//! Each lane needs the value from the iteration in which it left, and only vector registers keep that. So the users
//! outside get a `Freeze` of it, made in the loop, which selection puts in vector registers and no pattern looks past.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_ir::{Block, Function, Inst, IntPredicate, Op, Type, Value};

use super::{Flow, Layout, Routes, Users};

/// Visits each such user, with the index of the operand.
pub fn for_each_escape(
    function: &Function,
    layout: &Layout,
    routes: &Routes,
    users: &Users,
    mut visit: impl FnMut(Value, usize),
) {
    if !layout.loops.headers().iter().any(|&header| routes.is_divergent_loop(header)) {
        return;
    }
    // Where the innermost divergent loop around each block ends.
    let mut ends = SecondaryMap::with_default(u32::MAX);
    for &block in &layout.order {
        if routes.is_divergent_loop(block) {
            ends[block] = layout.position(layout.latch(block));
        } else if let Some(header) = layout.loops.around(block).find(|&header| header != block) {
            ends[block] = ends[header];
        }
    }
    let Some(first_end) = ends.values().copied().min().filter(|&end| end != u32::MAX) else { return };
    for &block in &layout.order {
        let is_past_a_loop = layout.position(block) > first_end;
        for &user in if is_past_a_loop { &function.blocks[block] } else { function.phis(block) } {
            for (index, &operand) in function.operands(user).iter().enumerate() {
                let end = ends[users.block_of(operand)];
                if end != u32::MAX && layout.position(place_of_use(function, block, user, index)) > end {
                    visit(user, index);
                }
            }
        }
    }
}

#[inline]
fn place_of_use(function: &Function, block: Block, user: Value, index: usize) -> Block {
    if matches!(function.op(user), Op::Phi(_)) { function.blocks_of(user)[index] } else { block }
}

/// Tells whether there were any.
pub fn copy_escaping_values(function: &mut Function, flow: &Flow) -> bool {
    let mut escapes = Vec::new();
    for_each_escape(function, &flow.layout, &flow.routes, &flow.users, |user, index| escapes.push((user, index)));
    let (mut copies, mut tests) = (FxHashMap::default(), FxHashMap::default());
    // What goes at the start of each block's code, and at its end.
    let mut additions: SecondaryMap<Block, [Vec<Value>; 2]> = SecondaryMap::new();
    for &(user, index) in &escapes {
        let value = function.operand(user, index);
        let (ty, site) = (function.ty(value), function[value].site);
        let mut add = |function: &mut Function, block: Block, end: bool, op, ty, operands: &[Value]| {
            let mut inst = Inst::new(op, ty);
            inst.site = site;
            let new = function.create(inst, operands);
            additions[block][usize::from(end)].push(new);
            new
        };
        let home = flow.block_of(value);
        let mut copy = *copies.entry(value).or_insert_with(|| {
            let word = if ty == Type::I1 { add(function, home, true, Op::ZExt, Type::I32, &[value]) } else { value };
            add(function, home, true, Op::Freeze, function.ty(word), &[word])
        });
        if ty == Type::I1 {
            let block = place_of_use(function, flow.block_of(user), user, index);
            let zero = function.leaf(Op::Const(0), Type::I32);
            let test = || add(function, block, false, Op::ICmp(IntPredicate::Ne), ty, &[copy, zero]);
            copy = *tests.entry((block, value)).or_insert_with(test);
        }
        function.operands_mut(user)[index] = copy;
    }
    for (block, [first, last]) in additions.iter() {
        let (start, values) = (function.phis(block).len(), &mut function.blocks[block]);
        let end = values.len().saturating_sub(1);
        values.splice(end..end, last.iter().copied());
        values.splice(start..start, first.iter().copied());
    }
    !escapes.is_empty()
}
