//! Inlining, on source or canonical form. By itself it inlines the functions marked `alwaysinline`, and the small ones
//! that came from a library.
//!
//! A budget for the whole module keeps the growth linear. Not inlining is always right, so whatever is awkward stays a
//! call: recursion, variadic functions, stack memory of varying size, and calls whose type is not the callee's.

mod by_value;
mod sweep;

use cranelift_entity::SecondaryMap;
use warpwave_ir::{AttributeKind, Cfg, Function, GlobalId, Module, Op, Type, Value};

use self::by_value::ByValueCopies;
use self::sweep::Sweep;

/// The most instructions in a library function that is inlined unasked.
const SMALL: usize = 60;
/// Inlining may add this many values to any module, and this many more for each that it has. That keeps a compilation
/// within its 20 MB plus 300 bytes per instruction.
const FREE_GROWTH: usize = 120_000;
const GROWTH_FACTOR: usize = 2;

/// `linked` are the symbols that came from libraries. Returns whether any call was inlined.
pub fn inline(module: &mut Module, linked: &[GlobalId]) -> bool {
    let mut is_linked = SecondaryMap::new();
    linked.iter().for_each(|&id| is_linked[id] = true);
    let always = |module: &Module, id| module.function_attributes(id).function.has(AttributeKind::AlwaysInline);
    if linked.is_empty() && !module.globals.keys().any(|id| module.bodies[id].is_some() && always(module, id)) {
        return false;
    }
    let (mut inliner, mut has_inlined) = (Inliner::new(module), false);
    let (order, recursive) = callees_first(module);
    for id in order {
        has_inlined |= inliner.inline_into(module, id, &|_, _, _, _| true);
        let is_small = |body: &Function| body.instructions().nth(SMALL).is_none();
        let wanted = always(module, id) || is_linked[id] && module.bodies[id].as_deref().is_some_and(is_small);
        if wanted && !recursive[id] {
            inliner.offer(module, id);
        }
    }
    has_inlined
}

/// Decides on a call, given the module, the caller's body, the call and the callee.
pub type Policy<'a> = &'a dyn Fn(&Module, &Function, Value, GlobalId) -> bool;

pub struct Inliner {
    is_offered: SecondaryMap<GlobalId, bool>,
    /// How many values inlining may still add.
    budget: usize,
    by_value: ByValueCopies,
}

impl Inliner {
    pub fn new(module: &Module) -> Self {
        let size: usize = module.bodies.values().flatten().map(|body| body.value_count()).sum();
        let (is_offered, by_value) = Default::default();
        Self { is_offered, budget: FREE_GROWTH + GROWTH_FACTOR * size, by_value }
    }

    /// Lets calls of a function be inlined from now on, and tells whether they can be. It must not be recursive.
    pub fn offer(&mut self, module: &mut Module, id: GlobalId) -> bool {
        self.is_offered[id] = can_inline(module, id);
        if self.is_offered[id] {
            module.bodies[id].iter_mut().for_each(|body| prune(body));
            self.by_value.prepare(module, id);
        }
        self.is_offered[id]
    }

    pub fn withdraw_offers(&mut self) {
        self.is_offered.clear();
    }

    /// Takes back the growth of a body that has shrunk or gone.
    pub fn refund(&mut self, values: usize) {
        self.budget += values;
    }

    /// Inlines the calls in a function, and those in the copies that this makes. Returns whether there were any.
    pub fn inline_into(&mut self, module: &mut Module, id: GlobalId, policy: Policy) -> bool {
        let has_choice =
            |body: &Function| body.instructions().any(|value| self.choice(module, body, value, policy).is_some());
        let is_wanted = module.bodies[id].as_deref().is_some_and(has_choice);
        let Some(mut caller) = module.bodies[id].take_if(|_| is_wanted) else { return false };
        prune(&mut caller);
        let mut source = std::mem::take(&mut module.source);
        let inherited = Sweep::new(self, module, &mut caller, &mut source, policy).run();
        if let Some(info) = module.globals[id].function_mut() {
            info.personality = info.personality.or(inherited);
        }
        (module.source, module.bodies[id]) = (source, Some(caller));
        true
    }

    /// The function to put in place of `value`, if that is a call to be inlined.
    #[inline]
    fn choice<'a>(
        &self,
        module: &'a Module,
        caller: &Function,
        value: Value,
        policy: Policy,
    ) -> Option<(GlobalId, &'a Function)> {
        let (Op::Call(call), Some(id)) = (caller.op(value), caller.callee(value)) else { return None };
        let body =
            module.bodies[id].as_deref().filter(|body| self.is_offered[id] && body.value_count() < self.budget)?;
        let is_allowed =
            call.signature == module[id].value_type && !module[call.attributes].function.has(AttributeKind::NoInline);
        (is_allowed && policy(module, caller, value, id)).then_some((id, body))
    }
}

/// The defined functions in a postorder of the call graph, and a set of them that holds one of every cycle.
pub fn callees_first(module: &Module) -> (Vec<GlobalId>, SecondaryMap<GlobalId, bool>) {
    enum Step {
        Enter(GlobalId),
        Leave(GlobalId),
    }
    let (mut order, mut recursive) = (Vec::new(), SecondaryMap::new());
    let (mut entered, mut left) = (SecondaryMap::<_, bool>::new(), SecondaryMap::<_, bool>::new());
    let mut stack: Vec<Step> = module.globals.keys().rev().map(Step::Enter).collect();
    while let Some(step) = stack.pop() {
        match step {
            Step::Enter(id) if entered[id] => recursive[id] |= !left[id],
            Step::Enter(id) => {
                let Some(body) = &module.bodies[id] else { continue };
                entered[id] = true;
                stack.push(Step::Leave(id));
                stack.extend(body.instructions().filter_map(|value| body.callee(value)).map(Step::Enter));
            }
            Step::Leave(id) => {
                left[id] = true;
                order.push(id);
            }
        }
    }
    (order, recursive)
}

fn can_inline(module: &Module, id: GlobalId) -> bool {
    use AttributeKind::{ByVal, Naked, NoInline, ReturnsTwice};
    let (global, attributes) = (&module[id], module.function_attributes(id));
    let (Some(body), Some((_, params, false))) = (&module.bodies[id], module.types.signature(global.value_type)) else {
        return false;
    };
    let is_alloca = |&value: &Value| matches!(body.op(value), Op::Alloca(..));
    let fixed_in_entry = body.blocks[Function::ENTRY].iter().filter(|&&value| is_fixed_alloca(body, value));
    !global.is_kernel()
        && !global.linkage.is_interposable()
        && ![NoInline, Naked, ReturnsTwice].into_iter().any(|kind| attributes.function.has(kind))
        && params.iter().zip(&attributes.params).all(|(&ty, set)| !set.has(ByVal) || ty == stack_pointer(module))
        && body.instructions().filter(is_alloca).count() == fixed_in_entry.count()
}

/// In code that cannot be reached, a call's result may be its own argument, and forwarding it would never end.
fn prune(function: &mut Function) {
    if function.blocks.len() > 1 {
        function.prune(&Cfg::new(function));
    }
}

fn stack_pointer(module: &Module) -> Type {
    Type::pointer(module.types.data_layout().stack_space)
}

fn is_fixed_alloca(function: &Function, value: Value) -> bool {
    matches!(function.op(value), Op::Alloca(..)) && function.const_bits(function.operand(value, 0)).is_some()
}
