//! One caller's sweep. It visits the copies that it makes too, so a chain of calls is copied only once.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpwave_ir::{
    Attachments, Block, Cfg, ConstId, Function, GlobalId, Inst, Loc, Location, Module, Op, Site, SourceMap, Type, Value,
};

use super::{Inliner, Policy, is_fixed_alloca};
use crate::copy::Copies;

pub(super) struct Sweep<'a> {
    inliner: &'a mut Inliner,
    module: &'a Module,
    function: &'a mut Function,
    source: &'a mut SourceMap,
    policy: Policy<'a>,
    /// A call may split the entry block, so the allocas wait outside it.
    allocas: Vec<Value>,
    /// The caller's alloca for each alloca or `byval` parameter of a callee. Two calls of one function are never under
    /// way together, so they share these.
    slots: FxHashMap<(GlobalId, Value), Value>,
    /// The calls that an argument has made direct. They stay, since they may lead back into the function they are from.
    made_direct: EntitySet<Value>,
    results: SecondaryMap<Value, Option<Value>>,
    /// The block being filled, and the instructions that are still to come in it, the last one first.
    block: Block,
    waiting: Vec<Value>,
    /// The blocks that continue another after a call.
    continuations: EntitySet<Block>,
    personality: Option<ConstId>,
    has_lost_edges: bool,
}

impl<'a> Sweep<'a> {
    pub fn new(
        inliner: &'a mut Inliner,
        module: &'a Module,
        function: &'a mut Function,
        source: &'a mut SourceMap,
        policy: Policy<'a>,
    ) -> Self {
        let entry = std::mem::take(&mut function.blocks[Function::ENTRY]);
        let (allocas, others) = entry.into_iter().partition(|&value| is_fixed_alloca(function, value));
        function.blocks[Function::ENTRY] = others;
        let (slots, made_direct, results, waiting, continuations, personality, has_lost_edges) = Default::default();
        let block = Function::ENTRY;
        Self {
            inliner,
            module,
            function,
            source,
            policy,
            allocas,
            slots,
            made_direct,
            results,
            block,
            waiting,
            continuations,
            personality,
            has_lost_edges,
        }
    }

    /// Returns the personality of a callee that has one.
    pub fn run(mut self) -> Option<ConstId> {
        let mut tails = Vec::new();
        while tails.len() < self.function.blocks.len() {
            self.block = Block::new(tails.len());
            if !self.continuations.contains(self.block) {
                self.sweep_block();
            }
            tails.push(self.block);
        }
        self.function.blocks[Function::ENTRY].splice(..0, std::mem::take(&mut self.allocas));
        for block in self.function.blocks.keys() {
            for position in 0..self.function.blocks[block].len() {
                let value = self.function.blocks[block][position];
                self.forward_results(value);
                if let Op::Phi(_) = self.function.op(value) {
                    self.function.blocks_of_mut(value).iter_mut().for_each(|from| *from = tails[from.index()]);
                }
            }
        }
        if self.has_lost_edges {
            self.function.prune(&Cfg::new(self.function));
        }
        self.personality
    }

    fn sweep_block(&mut self) {
        self.waiting.extend(self.function.blocks[self.block].drain(..).rev());
        while let Some(value) = self.waiting.pop() {
            match self.inliner.choice(self.module, self.function, value, self.policy) {
                Some((callee, body)) if !self.made_direct.contains(value) => self.inline_call(value, callee, body),
                _ => self.function.blocks[self.block].push(value),
            }
        }
    }

    /// A result may be that of another call, so each chain is shortened as it is followed.
    fn forward_results(&mut self, user: Value) {
        for operand in self.function.operands_mut(user) {
            let end = std::iter::successors(Some(*operand), |&value| self.results[value]).last().unwrap_or(*operand);
            while *operand != end {
                *operand = self.results[*operand].replace(end).unwrap_or(end);
            }
        }
    }

    fn inline_call(&mut self, call: Value, callee: GlobalId, body: &Function) {
        let (module, site) = (self.module, self.function[call].site);
        self.inliner.budget -= body.value_count();
        self.personality = self.personality.or(module[callee].function().and_then(|info| info.personality));
        // Nothing unwinds on a GPU.
        if let Some(&next) = self.waiting.last()
            && let Op::Invoked([normal, _]) = self.function.op(next)
        {
            (self.function[next].op, self.has_lost_edges) = (Op::Jump(normal), true);
        }
        let mut copies = self.stand_ins(call, callee, body);
        let (entry, start, first_new) =
            (self.block, self.function.blocks[self.block].len(), self.function.blocks.len());
        let is_straight = body.blocks.values().skip(1).all(Vec::is_empty)
            && body.terminator(Function::ENTRY).is_some_and(|end| body.op(end) == Op::Return);
        let first = if is_straight { entry } else { self.function.add_block() };
        let mut locations = FxHashMap::default();
        copies.copy_blocks(body, self.function, first, |mut inst| {
            let loc = inlined_location(self.source, inst.site.loc, site.loc, &mut locations);
            inst.site = Site { origin: site.origin, loc };
            // Both promise something about one activation of the callee, which no longer has its own.
            if let Op::Call(call) = &mut inst.op {
                call.tail = None;
            }
            if module.metadata.attachment(inst.metadata, "noalias").is_some() {
                inst.metadata = Attachments::NONE;
            }
            inst
        });
        let is_indirect = |&value: &Value| matches!(body.op(value), Op::Call(_)) && body.callee(value).is_none();
        body.instructions()
            .filter(is_indirect)
            .filter_map(|value| copies.get(value))
            .for_each(|copy| _ = self.made_direct.insert(copy));
        if is_straight {
            let exit = self.function.blocks[entry].pop();
            self.results[call] = exit.and_then(|exit| self.function.operands(exit).first().copied());
            self.waiting.extend(self.function.blocks[entry].drain(start..).rev());
        } else {
            let mut jump = Inst::new(Op::Jump(first), Type::VOID);
            jump.site = site;
            self.function.append(entry, jump, &[]);
            self.merge_returns(call, first_new);
        }
    }

    /// What takes the place of the callee's parameters and allocas.
    fn stand_ins(&mut self, call: Value, callee: GlobalId, body: &Function) -> Copies {
        let site = self.function[call].site;
        let mut copies = Copies::new(body, &self.function.operands(call)[1..]);
        for (index, &param) in body.params.iter().enumerate() {
            let Some(by_value) = self.inliner.by_value.get(callee, index) else { continue };
            let alloca = Inst::new(Op::Alloca(by_value.ty, by_value.align), body.ty(param));
            let slot = self.slot(site, (callee, param), alloca, 1);
            let copy = by_value.copy(self.module, self.function, site, slot, self.function.operand(call, 1 + index));
            self.function.blocks[self.block].push(copy);
            copies.set(param, slot);
        }
        for &alloca in body.blocks[Function::ENTRY].iter().filter(|&&value| is_fixed_alloca(body, value)) {
            let count = body.const_bits(body.operand(alloca, 0)).unwrap_or(1);
            copies.set(alloca, self.slot(site, (callee, alloca), body[alloca], count));
        }
        copies
    }

    fn slot(&mut self, call: Site, key: (GlobalId, Value), mut alloca: Inst, count: u64) -> Value {
        *self.slots.entry(key).or_insert_with(|| {
            let count = self.function.leaf(Op::Const(count), Type::I64);
            alloca.site = Site { origin: call.origin, loc: Loc::NONE };
            let slot = self.function.create(alloca, &[count]);
            self.allocas.push(slot);
            slot
        })
    }

    /// Makes the returns in the blocks from `first_new` on jump to a new one, where the sweep goes on.
    fn merge_returns(&mut self, call: Value, first_new: usize) {
        let function = &mut *self.function;
        self.block = function.add_block();
        self.continuations.insert(self.block);
        let mut incoming = SmallVec::<[(Block, Value); 4]>::new();
        let mut returns = false;
        for block in (first_new..self.block.index()).map(Block::new) {
            if let Some(exit) = function.terminator(block).filter(|&last| function.op(last) == Op::Return) {
                returns = true;
                incoming.extend(function.operands(exit).first().map(|&result| (block, result)));
                function.redefine(exit, function[exit].with_op(Op::Jump(self.block)), &[]);
            }
        }
        self.has_lost_edges |= !returns;
        // The call itself becomes the phi, so its users stay as they are.
        if function.ty(call) != Type::VOID {
            let mut phi = Inst::new(Op::Poison, function.ty(call));
            phi.site = function[call].site;
            function.redefine(call, phi, &[]);
            function.set_incoming(call, &incoming);
            function.blocks[self.block].push(call);
        }
    }
}

/// `loc` with `call` at the end of its chain. `known` remembers the chains made for this call.
fn inlined_location(source: &mut SourceMap, mut loc: Loc, call: Loc, known: &mut FxHashMap<Loc, Loc>) -> Loc {
    if call == Loc::NONE {
        return Loc::NONE;
    }
    let mut chain = Vec::new();
    while let Some(&location) = source.get(loc).filter(|_| !known.contains_key(&loc)) {
        chain.push((loc, location));
        loc = location.inlined_at;
    }
    chain.into_iter().rfold(known.get(&loc).copied().unwrap_or(call), |inlined_at, (old, location)| {
        *known.entry(old).insert_entry(source.add(Location { inlined_at, ..location })).get()
    })
}
