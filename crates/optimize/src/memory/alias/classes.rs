//! Puts each pointer in one class with those that it is derived from, by union and find. A class knows where its
//! pointers come from, whether one escapes, and whether their memory may change.

use cranelift_entity::EntityRef;
use warpwave_ir::{AttributeKind, Effects, Function, Module, Op, Value};
use warpwave_lower::{Origins, pointer_sources};

use crate::Context;

#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub origins: Origins,
    pub may_change: bool,
    /// How many roots it has, up to a few.
    pub roots: u8,
}

const UNKNOWN: Facts = Facts { origins: Origins::UNKNOWN, may_change: true, roots: 1 };

pub struct Classes {
    parents: Vec<Value>,
    /// Valid for the values that are their own parents.
    facts: Vec<Facts>,
}

impl Classes {
    pub fn find(context: Context, function: &Function) -> Self {
        let mut classes =
            Self { parents: function.values().collect(), facts: vec![Facts::default(); function.value_count()] };
        for value in function.values().filter(|&value| function.ty(value).is_pointer()) {
            if pointer_sources(function, value).is_empty() {
                classes.facts[value.index()] = facts_of_root(context, function.op(value));
            }
        }
        for value in function.instructions().filter(|&value| !is_arithmetic(function.op(value))) {
            let is_derived = !pointer_sources(function, value).is_empty();
            for (index, &operand) in function.operands(value).iter().enumerate() {
                match function.op(operand) {
                    _ if !function.ty(operand).is_pointer() => {}
                    // Constants are shared, and would join classes that have nothing else in common.
                    Op::Const(_) | Op::Undef | Op::Poison if is_derived => classes.add(value, UNKNOWN),
                    _ if is_derived => classes.join(value, operand),
                    _ => classes.add(operand, facts_of_use(context.module, function, value, index)),
                }
            }
        }
        classes
    }

    /// A pointer that is younger than the analysis is taken for one from memory.
    #[inline]
    pub fn of(&mut self, pointer: Value) -> (Value, Facts) {
        if pointer.index() >= self.parents.len() {
            return (pointer, UNKNOWN);
        }
        let leader = self.leader(pointer);
        (leader, self.facts[leader.index()])
    }

    #[inline]
    fn leader(&mut self, mut value: Value) -> Value {
        while self.parents[value.index()] != value {
            let next = self.parents[self.parents[value.index()].index()];
            (self.parents[value.index()], value) = (next, next);
        }
        value
    }

    fn add(&mut self, pointer: Value, new: Facts) {
        let leader = self.leader(pointer);
        let known = &mut self.facts[leader.index()];
        known.origins = known.origins | new.origins;
        known.may_change |= new.may_change;
        known.roots = known.roots.saturating_add(new.roots);
    }

    fn join(&mut self, derived: Value, source: Value) {
        let (derived, source) = (self.leader(derived), self.leader(source));
        if derived != source {
            self.parents[derived.index()] = source;
            self.add(source, self.facts[derived.index()]);
        }
    }
}

fn is_arithmetic(op: Op) -> bool {
    op.is_int_binary() || op.is_float_binary() || matches!(op, Op::ICmp(_) | Op::FCmp(_))
}

/// All threads run the same kernel, so what it never writes through a `noalias` parameter stays as it is.
pub fn facts_of_root(context: Context, root: Op) -> Facts {
    let Context { module, id, .. } = context;
    let origins = Origins::of(module, root, |index| match module.function_attributes(id).param(index) {
        attributes if attributes.has(AttributeKind::ByVal) => Origins::STACK,
        attributes if attributes.has(AttributeKind::NoAlias) => Origins::EXCLUSIVE,
        _ => Origins::PARAMETER,
    });
    let is_own = origins == Origins::STACK || origins == Origins::EXCLUSIVE && module[id].is_kernel();
    Facts { origins, may_change: !(is_own && matches!(root, Op::Param(_))), roots: 1 }
}

fn facts_of_use(module: &Module, function: &Function, user: Value, index: usize) -> Facts {
    let (escapes, may_change) = match (function.op(user), index) {
        (Op::Load(_), _) => (false, module.effects(function, user) != Effects::READ),
        (Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Transfer { .. }, 0) => (false, true),
        (Op::Transfer { .. }, _) => (false, false),
        (Op::Call(_), 1..) => {
            let has = |kind| argument_has(module, function, user, index - 1, kind);
            let is_copied = has(AttributeKind::ByVal);
            (!is_copied && !has(AttributeKind::NoCapture), !is_copied && !has(AttributeKind::ReadOnly))
        }
        (op, _) => (!op.marks_lifetime(), true),
    };
    Facts {
        origins: if escapes { Origins::ESCAPED } else { Origins::default() },
        may_change: may_change || escapes,
        roots: 0,
    }
}

/// Whether the call or its callee gives an argument an attribute.
pub fn argument_has(module: &Module, function: &Function, call: Value, index: usize, kind: AttributeKind) -> bool {
    matches!(function.op(call), Op::Call(site) if module[site.attributes].param(index).has(kind))
        || function.callee(call).is_some_and(|callee| module.function_attributes(callee).param(index).has(kind))
}
