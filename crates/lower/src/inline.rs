//! Inlines the functions marked `alwaysinline`, and the small ones that came from a library.
//!
//! It works on source form. Callees are finished before their callers, so each body is swept once, and a budget for
//! the whole module keeps the growth linear. Not inlining is always right, so whatever is awkward stays a call:
//! recursion, variadic functions, stack memory of varying size, and calls whose type is not the callee's.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use warpwave_ir::{
    Align, Attachments, Attribute, AttributeKind, AttributeList, AttributeSet, Attributes, Block, Call, CallConv, Cfg,
    Compound, Function, FunctionInfo, Global, GlobalId, GlobalKind, Inst, Intrinsic, Loc, Location, Module, Op, Result,
    Site, SourceMap, Type, Value,
};

use crate::copy::Copies;
use crate::{Builder, Rewrite, rewrite};

/// The most instructions in a library function that is inlined unasked.
const SMALL: usize = 60;
/// Inlining may add this many values to any module, and this many more for each that it has. That keeps a compilation
/// within its 20 MB plus 300 bytes per instruction.
const FREE_GROWTH: usize = 120_000;
const GROWTH_FACTOR: usize = 2;

/// `linked` are the symbols that came from libraries. Returns whether any call was inlined.
pub fn inline(module: &mut Module, linked: &[GlobalId]) -> Result<bool> {
    let mut is_linked = SecondaryMap::new();
    linked.iter().for_each(|&id| is_linked[id] = true);
    let always = |module: &Module, id| module.function_attributes(id).function.has(AttributeKind::AlwaysInline);
    if linked.is_empty() && !module.globals.keys().any(|id| module.bodies[id].is_some() && always(module, id)) {
        return Ok(false);
    }
    let (mut inliner, mut has_inlined) = (Inliner::new(module), false);
    let (order, recursive) = callees_first(module);
    for id in order {
        has_inlined |= inliner.inline_into(module, id, &|_, _, _| true)?;
        let is_small = |body: &Function| body.instructions().nth(SMALL).is_none();
        let wanted = always(module, id) || is_linked[id] && module.bodies[id].as_deref().is_some_and(is_small);
        if wanted && !recursive[id] {
            inliner.offer(module, id);
        }
    }
    Ok(has_inlined)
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
    !global.is_kernel()
        && !global.linkage.is_interposable()
        && ![NoInline, Naked, ReturnsTwice].into_iter().any(|kind| attributes.function.has(kind))
        && params.iter().zip(&attributes.params).all(|(&ty, set)| !set.has(ByVal) || ty == stack_pointer(module))
        && body.instructions().filter(is_alloca).count() == static_allocas(body).count()
}

fn stack_pointer(module: &Module) -> Type {
    Type::pointer(module.types.data_layout().stack_space)
}

fn static_allocas(function: &Function) -> impl Iterator<Item = Value> {
    function.blocks[Function::ENTRY].iter().copied().filter(|&value| is_fixed_alloca(function, value))
}

fn is_fixed_alloca(function: &Function, value: Value) -> bool {
    matches!(function.op(value), Op::Alloca(..)) && function.const_bits(function.operand(value, 0)).is_some()
}

/// The intrinsic that copies `byval` arguments.
fn declare_memcpy(module: &mut Module) -> GlobalId {
    let (pointer, space) = (stack_pointer(module), stack_pointer(module).space());
    let name = format!("llvm.memcpy.p{space}.p{space}.i64");
    module.find_global(&name).unwrap_or_else(|| {
        let params = vec![pointer, pointer, Type::I64, Type::I1];
        let signature = module.types.intern(Compound::Function { result: Type::VOID, params, variadic: false });
        let info = FunctionInfo::new(CallConv::C, Attributes::NONE, false);
        let kind = GlobalKind::Function(FunctionInfo { intrinsic: Some(Intrinsic::Memcpy), ..info });
        module.globals.push(Global::new(name, kind, signature, 0))
    })
}

pub struct Inliner {
    inlinable: SecondaryMap<GlobalId, bool>,
    /// How many values inlining may still add.
    budget: usize,
    memcpy: Option<GlobalId>,
}

/// Decides on a call, given the module, the caller and the call.
type Policy<'a> = &'a dyn Fn(&Module, &Function, Value) -> bool;

impl Inliner {
    pub fn new(module: &Module) -> Self {
        let size: usize = module.bodies.values().flatten().map(|body| body.value_count()).sum();
        Self { inlinable: SecondaryMap::new(), budget: FREE_GROWTH + GROWTH_FACTOR * size, memcpy: None }
    }

    /// Lets calls of a function be inlined from now on, if they can be. It must not be recursive.
    pub fn offer(&mut self, module: &mut Module, id: GlobalId) {
        self.inlinable[id] = can_inline(module, id);
        let params = &module.function_attributes(id).params;
        if self.inlinable[id] && params.iter().any(|param| param.has(AttributeKind::ByVal)) {
            self.memcpy.get_or_insert_with(|| declare_memcpy(module));
        }
    }

    /// Takes back the growth of a body that has shrunk or gone.
    pub fn refund(&mut self, values: usize) {
        self.budget += values;
    }

    /// The function to put in place of `value`, if that is a call to be inlined.
    fn callee<'a>(&self, module: &'a Module, caller: &Function, value: Value) -> Option<(GlobalId, &'a Function)> {
        let (Op::Call(call), Some(id)) = (caller.op(value), caller.callee(value)) else { return None };
        let body =
            module.bodies[id].as_deref().filter(|body| self.inlinable[id] && body.value_count() < self.budget)?;
        let forbidden = module[call.attributes].function.has(AttributeKind::NoInline);
        (call.signature == module[id].value_type && !forbidden).then_some((id, body))
    }

    /// Returns whether any call was inlined.
    pub fn inline_into(&mut self, module: &mut Module, id: GlobalId, policy: Policy) -> Result<bool> {
        let Some(caller) = module.bodies[id].as_deref() else { return Ok(false) };
        let (mut callees, mut is_chosen) = (Vec::new(), SecondaryMap::new());
        for call in caller.instructions() {
            if let Some((callee, _)) = self.callee(module, caller, call).filter(|_| policy(module, caller, call)) {
                callees.push(callee);
                is_chosen[call] = true;
            }
        }
        let Some(mut caller) = module.bodies[id].take_if(|_| !callees.is_empty()) else { return Ok(false) };
        let inherited = callees.iter().find_map(|&callee| module[callee].function()?.personality);
        if let Some(info) = module.globals[id].function_mut() {
            info.personality = info.personality.or(inherited);
        }
        let mut sweep = Sweep {
            copies: self.memcpy.map(|memcpy| by_value_copies(module, memcpy, &callees)).unwrap_or_default(),
            source: std::mem::take(&mut module.source),
            // A call may split the entry block, so the allocas wait outside it.
            allocas: static_allocas(&caller).collect(),
            slots: FxHashMap::default(),
        };
        let entry = std::mem::take(&mut caller.blocks[Function::ENTRY]);
        caller.blocks[Function::ENTRY] = entry.into_iter().filter(|&value| !is_fixed_alloca(&caller, value)).collect();
        let mut follows_inlined = false;
        rewrite(module, &mut caller, |builder, value| {
            let callee = is_chosen[value].then(|| self.callee(builder.module, builder.function, value)).flatten();
            Ok(match (std::mem::replace(&mut follows_inlined, callee.is_some()), callee, builder.function.op(value)) {
                (_, Some((callee, body)), _) => {
                    self.budget -= body.value_count();
                    sweep.inline_call(builder, value, callee, body)
                }
                // Nothing unwinds on a GPU.
                (true, _, Op::Invoked([normal, _])) => {
                    builder.jump(normal);
                    Rewrite::Remove
                }
                _ => Rewrite::Keep,
            })
        })?;
        caller.blocks[Function::ENTRY].splice(..0, sweep.allocas);
        caller.prune(&Cfg::new(&caller));
        (module.source, module.bodies[id]) = (sweep.source, Some(caller));
        Ok(true)
    }
}

/// How a `byval` argument is copied.
struct ByValue {
    ty: Type,
    align: Align,
    memcpy: GlobalId,
    /// Those of the call of `memcpy`.
    attributes: Attributes,
}

/// By callee and index of the parameter. They are made ahead because the module is frozen during a sweep.
fn by_value_copies(
    module: &mut Module,
    memcpy: GlobalId,
    callees: &[GlobalId],
) -> FxHashMap<(GlobalId, usize), ByValue> {
    let mut copies = FxHashMap::default();
    for &callee in callees {
        for index in 0..module.function_attributes(callee).params.len() {
            let param = module.function_attributes(callee).param(index);
            let Some(ty) = param.ty(AttributeKind::ByVal) else { continue };
            let promised = param.align().unwrap_or(Align::ONE);
            let align = promised.max(module.types.align(ty));
            let aligned = |align: Align| AttributeSet(vec![Attribute::Number(AttributeKind::Align, align.bytes())]);
            let list = AttributeList { params: vec![aligned(align), aligned(promised)], ..Default::default() };
            copies.insert((callee, index), ByValue { ty, align, memcpy, attributes: module.intern_attributes(list) });
        }
    }
    copies
}

/// The state of one caller's sweep.
struct Sweep {
    copies: FxHashMap<(GlobalId, usize), ByValue>,
    source: SourceMap,
    allocas: Vec<Value>,
    /// The caller's alloca for each alloca or `byval` parameter of a callee. Two calls of one function are never under
    /// way together, so they share these.
    slots: FxHashMap<(GlobalId, Value), Value>,
}

impl Sweep {
    fn inline_call(&mut self, builder: &mut Builder, call: Value, callee: GlobalId, body: &Function) -> Rewrite {
        let (module, site) = (builder.module, builder.site);
        let mut copies = Copies::new(body, &builder.function.operands(call)[1..]);
        for (index, &param) in body.params.iter().enumerate() {
            if let Some(&ByValue { ty, align, memcpy, attributes }) = self.copies.get(&(callee, index)) {
                let slot = self.slot(builder, (callee, param), Inst::new(Op::Alloca(ty, align), body.ty(param)), 1);
                let operands = [
                    builder.function.leaf(Op::Global(memcpy), Type::PTR),
                    slot,
                    builder.function.operand(call, 1 + index),
                    builder.constant(Type::I64, module.types.size(ty)),
                    builder.boolean(false),
                ];
                let copy = Call { signature: module[memcpy].value_type, attributes, conv: CallConv::C, tail: None };
                builder.emit_parts(Inst::new(Op::Call(copy), Type::VOID), &operands, &[]);
                copies.set(param, slot);
            }
        }
        for alloca in static_allocas(body) {
            let count = body.const_bits(body.operand(alloca, 0)).unwrap_or(1);
            copies.set(alloca, self.slot(builder, (callee, alloca), body[alloca], count));
        }
        let (entry, first_new) = (builder.block(), builder.function.blocks.len());
        let mut locations = FxHashMap::default();
        copies.copy_blocks(body, builder.function, entry, |mut inst| {
            inst.site =
                Site { origin: site.origin, loc: self.inlined_location(inst.site.loc, site.loc, &mut locations) };
            // Both promise something about one activation of the callee, which no longer has its own.
            if let Op::Call(call) = &mut inst.op {
                call.tail = None;
            }
            if module.metadata.attachment(inst.metadata, "noalias").is_some() {
                inst.metadata = Attachments::NONE;
            }
            inst
        });
        let blocks = std::iter::once(entry).chain((first_new..builder.function.blocks.len()).map(Block::new));
        merge_returns(builder, blocks, builder.ty(call))
    }

    fn slot(&mut self, builder: &mut Builder, key: (GlobalId, Value), mut alloca: Inst, count: u64) -> Value {
        *self.slots.entry(key).or_insert_with(|| {
            let count = builder.constant(Type::I64, count);
            alloca.site = Site { origin: builder.site.origin, loc: Loc::NONE };
            let slot = builder.function.create(alloca, &[count]);
            self.allocas.push(slot);
            slot
        })
    }

    /// `loc` with `call` at the end of its chain. `known` remembers the chains made for this call.
    fn inlined_location(&mut self, mut loc: Loc, call: Loc, known: &mut FxHashMap<Loc, Loc>) -> Loc {
        if call == Loc::NONE {
            return Loc::NONE;
        }
        let mut chain = Vec::new();
        while let Some(&location) = self.source.get(loc).filter(|_| !known.contains_key(&loc)) {
            chain.push((loc, location));
            loc = location.inlined_at;
        }
        chain.into_iter().rfold(known.get(&loc).copied().unwrap_or(call), |inlined_at, (old, location)| {
            *known.entry(old).insert_entry(self.source.add(Location { inlined_at, ..location })).get()
        })
    }
}

/// Takes the returns out of the copied `blocks`, and leaves the builder where they meet.
fn merge_returns(builder: &mut Builder, blocks: impl Iterator<Item = Block>, ty: Type) -> Rewrite {
    let function = &mut *builder.function;
    let mut returns = Vec::new();
    for block in blocks {
        if let Some(exit) = function.terminator(block).filter(|&last| function.op(last) == Op::Return) {
            function.blocks[block].pop();
            returns.push((block, function.operands(exit).first().copied()));
        }
    }
    if let [(block, result)] = returns[..] {
        builder.switch_to(block);
        return result.map_or(Rewrite::Remove, Rewrite::Replace);
    }
    let after = function.add_block();
    for &(block, _) in &returns {
        builder.switch_to(block);
        builder.jump(after);
    }
    builder.switch_to(after);
    if ty == Type::VOID {
        return Rewrite::Remove;
    }
    let incoming: Vec<_> = returns.into_iter().filter_map(|(block, result)| Some((block, result?))).collect();
    let phi = builder.phi(ty);
    builder.function.set_incoming(phi, &incoming);
    Rewrite::Replace(phi)
}
