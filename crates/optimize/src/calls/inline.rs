//! Decides which calls to inline, callees first.
//!
//! A call on a GPU costs a stack, the registers of the worst callee, and what is known about pointers, so most calls go.
//! A function with one call is copied as it is: its caller simplifies it anyway. Any other is first simplified, and
//! judged by the size that it then has.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{AttributeKind, Function, GlobalId, Module, Op, Result, Value};
use warpwave_lower::{Inliner, callees_first, remove_unreached};

use super::effects::{infer_effects, is_on_stack};
use super::lifetimes::mark_lifetimes;
use super::uses::Uses;

/// The most instructions in a callee that is inlined: in general, if the call is given stack memory that could then
/// become values, and if it is rare or code is meant to be small.
const USUAL_LIMIT: usize = 550;
const STACK_LIMIT: usize = 3000;
const THRIFTY_LIMIT: usize = 15;
/// Each round after the first inlines the calls that the one before has made direct.
const MOST_ROUNDS: usize = 4;

/// Takes a function from source form to simple canonical form.
type Simplify<'a> = &'a dyn Fn(&Module, GlobalId, &Function) -> Result<Function>;

/// Leaves every function in canonical form.
pub fn inline(module: &mut Module, simplify: Simplify) -> Result<()> {
    let (sizes, is_simple, has_indirect_calls) = Default::default();
    let mut walk = Walk { inliner: Inliner::new(module), simplify, sizes, is_simple, has_indirect_calls };
    for _ in 0..MOST_ROUNDS {
        walk.round(module)?;
        if !std::mem::take(&mut walk.has_indirect_calls) {
            break;
        }
    }
    Ok(())
}

struct Walk<'a> {
    inliner: Inliner,
    simplify: Simplify<'a>,
    /// 0 for a function that is inlined whatever its size.
    sizes: SecondaryMap<GlobalId, usize>,
    is_simple: SecondaryMap<GlobalId, bool>,
    has_indirect_calls: bool,
}

impl Walk<'_> {
    fn round(&mut self, module: &mut Module) -> Result<()> {
        let ((order, recursive), uses) = (callees_first(module), Uses::of_all(module));
        let mut left_to_callers = Vec::new();
        self.inliner.withdraw_offers();
        for id in order {
            if uses[id].is_only_called() && uses[id].calls == 1 && !recursive[id] && self.offer(module, id) {
                self.sizes[id] = 0;
                left_to_callers.push(id);
                continue;
            }
            self.finish(module, id)?;
            if !recursive[id] {
                infer_effects(module, id);
                self.offer(module, id);
            }
        }
        remove_unreached(module);
        // Those that stayed calls after all, callers first.
        for id in left_to_callers.into_iter().rev() {
            self.finish(module, id)?;
        }
        remove_unreached(module);
        Ok(())
    }

    fn offer(&mut self, module: &mut Module, id: GlobalId) -> bool {
        let is_offered = self.inliner.offer(module, id);
        if is_offered {
            mark_lifetimes(module, id);
        }
        is_offered
    }

    fn finish(&mut self, module: &mut Module, id: GlobalId) -> Result<()> {
        let Some(body) = &module.bodies[id] else { return Ok(()) };
        let was_indirect = has_indirect_call(body);
        let policy = |module: &Module, body: &Function, call, callee| {
            can_share_body(module, id, callee) && self.sizes[callee] <= limit(module, id, body, call, callee)
        };
        if (self.inliner.inline_into(module, id, &policy) || !self.is_simple[id])
            && let Some(source) = module.bodies[id].take()
        {
            self.has_indirect_calls |= was_indirect || has_indirect_call(&source);
            let body = (self.simplify)(module, id, &source).map_err(module[id].blame())?;
            self.inliner.refund(source.value_count().saturating_sub(body.value_count()));
            (module.bodies[id], self.is_simple[id]) = (Some(Box::new(body)), true);
        }
        let is_forced = module.function_attributes(id).function.has(AttributeKind::AlwaysInline);
        self.sizes[id] = module.bodies[id].as_deref().filter(|_| !is_forced).map_or(0, size);
        Ok(())
    }
}

pub fn has_indirect_call(body: &Function) -> bool {
    let is_indirect = |value| {
        matches!(body.op(value), Op::Call(_)) && !matches!(body.op(body.operand(value, 0)), Op::Global(_) | Op::Asm(_))
    };
    body.instructions().any(is_indirect)
}

/// Leaves out what seldom becomes a machine instruction.
fn size(body: &Function) -> usize {
    use Op::{AddrSpaceCast, Alloca, Bitcast, ExtractValue, InsertValue, IntToPtr, Jump, Phi, PtrAdd, PtrToInt, Trunc};
    let is_free = |value| match body.op(value) {
        Phi(_) | Jump(_) | Alloca(..) | Bitcast | Trunc | PtrToInt | IntToPtr | AddrSpaceCast => true,
        ExtractValue | InsertValue => true,
        PtrAdd => body.const_bits(body.operand(value, 1)).is_some(),
        op => op.marks_lifetime(),
    };
    body.instructions().filter(|&value| !is_free(value)).count()
}

fn limit(module: &Module, caller: GlobalId, body: &Function, call: Value, callee: GlobalId) -> usize {
    use AttributeKind::{Cold, MinSize, NoReturn, OptSize};
    let has =
        |id, kinds: [AttributeKind; 2]| kinds.iter().any(|&kind| module.function_attributes(id).function.has(kind));
    if has(callee, [Cold, NoReturn]) || has(caller, [OptSize, MinSize]) {
        THRIFTY_LIMIT
    } else if body.operands(call)[1..].iter().any(|&argument| is_on_stack(body, argument)) {
        STACK_LIMIT
    } else {
        USUAL_LIMIT
    }
}

/// Whether the callee's arithmetic means the same in the caller. A library's functions state no mode, or a dynamic one.
fn can_share_body(module: &Module, caller: GlobalId, callee: GlobalId) -> bool {
    let [outer, inner] = [caller, callee].map(|id| &module.function_attributes(id).function);
    let agrees = |key| {
        inner.text(key).is_none_or(|mode| mode.contains("dynamic") || outer.text(key).unwrap_or("ieee,ieee") == mode)
    };
    inner.has(AttributeKind::AlwaysInline)
        || agrees("denormal-fp-math")
            && agrees("denormal-fp-math-f32")
            && (!inner.has(AttributeKind::StrictFp) || outer.has(AttributeKind::StrictFp))
}
