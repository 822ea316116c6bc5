//! Finds the values that may differ between the active lanes of a wave.
//!
//! Divergence spreads from its sources to their users, from branches to the phis where lanes meet again, and from a loop
//! that lanes leave at different times to whatever uses its values outside.

use cranelift_entity::EntityRef;
use warpwave_amd_isa::Opcode;
use warpwave_ir::{Function, GlobalId, Op, Result, Value};

use super::escapes::for_each_escape;
use super::{Layout, Routes, Users};
use crate::lower::kill::IN_LIVE_QUAD;
use crate::select::{asm, calls, intrinsic};
use crate::{Unit, space};

/// Whether all active lanes get the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uniformity {
    Always,
    /// If they have the same operands.
    LikeOperands,
    Never,
}

/// After so many sweeps of the blocks every branch counts as divergent, which keeps the time linear.
const MAX_SWEEPS: u32 = 24;

pub const READ_FIRST_LANE: Op = Op::Machine(Opcode::v_readfirstlane_b32.index() as u16);

#[inline]
fn uniformity(unit: &Unit, function: &Function, value: Value) -> Uniformity {
    match function.op(value) {
        Op::Load(_) if matches!(function.ty(function.operand(value, 0)).space(), space::FLAT | space::PRIVATE) => {
            Uniformity::Never
        }
        Op::AtomicRmw(..) | Op::CmpXchg(..) | IN_LIVE_QUAD => Uniformity::Never,
        Op::Alloca(..) | READ_FIRST_LANE => Uniformity::Always,
        Op::Part(_) | Op::Call(_) => uniformity_of_result(unit, function, value),
        _ => Uniformity::LikeOperands,
    }
}

/// For a call or a part.
fn uniformity_of_result(unit: &Unit, function: &Function, value: Value) -> Uniformity {
    let of_asm =
        |result| if asm::gives_scalar(unit, function, result) { Uniformity::Always } else { Uniformity::Never };
    let is_asm =
        |call| matches!(function.op(call), Op::Call(_)) && matches!(function.op(function.operand(call, 0)), Op::Asm(_));
    match function.op(value) {
        Op::Part(_) if is_asm(function.operand(value, 0)) => of_asm(value),
        Op::Call(_) if is_asm(value) && function.parts(value).len() == 1 => of_asm(value),
        Op::Call(_) if function.callee(value).is_some_and(|callee| unit.module[callee].is_intrinsic()) => {
            intrinsic::uniformity(unit, function, value)
        }
        Op::Call(_) => Uniformity::Never,
        _ => Uniformity::LikeOperands,
    }
}

struct Analysis<'a> {
    unit: &'a Unit<'a>,
    function: &'a Function,
    users: &'a Users,
    divergent: Vec<bool>,
    pending: Vec<Value>,
    /// Whether a branch has become divergent since the routes were found.
    has_new_branch: bool,
}

impl Analysis<'_> {
    fn mark(&mut self, value: Value) {
        self.visit(value);
        while let Some(value) = self.pending.pop() {
            self.users.of(value).iter().for_each(|&user| self.visit(user));
        }
    }

    #[inline]
    fn visit(&mut self, value: Value) {
        if !self.divergent[value.index()] && uniformity(self.unit, self.function, value) != Uniformity::Always {
            self.divergent[value.index()] = true;
            self.has_new_branch |= matches!(self.function.op(value), Op::Branch(_));
            self.pending.push(value);
        }
    }
}

pub fn analyse(
    unit: &Unit,
    id: GlobalId,
    function: &Function,
    layout: &Layout,
    users: &Users,
) -> Result<(Vec<bool>, Routes)> {
    let divergent = vec![false; function.value_count()];
    let mut analysis = Analysis { unit, function, users, divergent, pending: Vec::new(), has_new_branch: false };
    for (&param, is_scalar) in function.params.iter().zip(calls::scalar_params(unit, id, function)?) {
        if !is_scalar {
            analysis.mark(param);
        }
    }
    for value in function.instructions() {
        if !analysis.divergent[value.index()] && uniformity(unit, function, value) == Uniformity::Never {
            analysis.mark(value);
        }
    }
    let mut routes = Routes::default();
    for sweep in 1.. {
        let branches = layout.order.iter().filter_map(|&block| function.terminator(block));
        if sweep == MAX_SWEEPS {
            branches.filter(|&last| matches!(function.op(last), Op::Branch(_))).for_each(|last| analysis.mark(last));
        }
        analysis.has_new_branch = false;
        let splits = |last: Value| analysis.divergent[last.index()] && matches!(function.op(last), Op::Branch(_));
        let has_new_loop = routes.update(function, layout, splits);
        if has_new_loop {
            for_each_escape(function, layout, &routes, users, |user, _| analysis.mark(user));
        }
        for &block in layout.order.iter().filter(|&&block| routes.is_awaited(block)) {
            function.phis(block).iter().for_each(|&phi| analysis.mark(phi));
        }
        if !has_new_loop && !analysis.has_new_branch {
            break;
        }
    }
    Ok((analysis.divergent, routes))
}
