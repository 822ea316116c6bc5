//! Replaces loads with values that are at hand, and removes stores of what is there already.
//!
//! One sweep files what each load, store and transfer says about its place. A later access looks for a fact that
//! dominates it, and only then searches the history for a write in between. Failing that, it looks for a fact at the
//! end of each predecessor of the last join, and makes a phi.

use smallvec::SmallVec;
use warpwave_ir::{
    Attachments, Block, Cfg, Dominators, Effects, Flags, Function, Inst, Intrinsic, Module, Op, Result, Type, Value,
};
use warpwave_lower::{Builder, Origins, Rewrite, rewrite};

use super::alias::{Aliases, Place};
use super::history::{History, State};
use super::overlaps::Overlaps;
use super::{constants, copies};
use crate::Context;

/// How many predecessors one load may ask for its value, those of nested joins included.
const MOST_EDGES: usize = 12;

/// After `by`, a load, store or transfer, its place holds what it has read or written.
#[derive(Clone, Copy)]
struct Fact {
    by: Value,
    /// None for a transfer.
    value: Option<Value>,
    block: Block,
    state: State,
}

pub fn forward(context: Context, function: &mut Function) -> Result<bool> {
    let (mut has_accesses, mut has_transfers) = (false, false);
    for value in function.instructions() {
        has_accesses |= matches!(function.op(value), Op::Load(_) | Op::Store(_));
        has_transfers |= matches!(function.op(value), Op::Transfer { .. });
    }
    if !has_accesses && !has_transfers {
        return Ok(false);
    }
    let has_changed = has_transfers && copies::simplify(context, function)?;
    let (cfg, mut aliases) = (Cfg::new(function), Aliases::new(context, function));
    let history = History::new(context.module, function, &cfg, &mut aliases);
    let (facts, dominators) = (Overlaps::new(), Dominators::new(&cfg));
    let mut pass =
        Forwarder { cfg: &cfg, dominators, aliases, history, facts, block: None, phis: Vec::new(), has_changed };
    rewrite(context.module, function, |builder, value| Ok(pass.visit(builder, value)))?;
    pass.phis.sort_by_key(|&(block, _)| block);
    for phis in pass.phis.chunk_by(|first, second| first.0 == second.0) {
        function.blocks[phis[0].0].splice(..0, phis.iter().map(|&(_, phi)| phi));
    }
    Ok(pass.has_changed)
}

struct Forwarder<'a> {
    cfg: &'a Cfg,
    dominators: Dominators,
    aliases: Aliases<'a>,
    history: History<'a>,
    facts: Overlaps<Fact>,
    block: Option<Block>,
    phis: Vec<(Block, Value)>,
    has_changed: bool,
}

impl Forwarder<'_> {
    fn visit(&mut self, builder: &mut Builder, value: Value) -> Rewrite {
        if self.block.replace(builder.block()) != Some(builder.block()) {
            self.history.enter(builder.block());
        }
        self.aliases.forget(value);
        let function = &*builder.function;
        let outcome = match function.op(value) {
            Op::Load(_) if builder.module.effects(function, value) == Effects::READ => self.load(builder, value),
            Op::Store(_) if builder.module.effects(function, value) == Effects::WRITE => self.store(builder, value),
            op => {
                self.history.pass(value, None);
                if let (Op::Transfer { .. }, &[to, _, length]) = (op, function.operands(value))
                    && let Some(bytes) =
                        function.const_bits(length).filter(|_| !function[value].flags.contains(Flags::VOLATILE))
                {
                    let place = self.aliases.place(function, to, Some(bytes));
                    self.record(builder, place, value, None);
                }
                Rewrite::Keep
            }
        };
        self.has_changed |= !matches!(outcome, Rewrite::Keep);
        outcome
    }

    fn record(&mut self, builder: &Builder, place: Place, by: Value, value: Option<Value>) {
        self.facts.insert(place, Fact { by, value, block: builder.block(), state: self.history.now });
    }

    fn load(&mut self, builder: &mut Builder, load: Value) -> Rewrite {
        let (place, ty) = (self.aliases.accessed_by(builder.function, load), builder.ty(load));
        if let Some(constant) = constants::read(builder, &place, ty) {
            return Rewrite::Replace(constant);
        }
        // The back ends can read such memory through faster caches.
        if place.is_constant && place.origins == Origins::EXCLUSIVE {
            builder.function[load].flags |= Flags::INVARIANT;
        }
        let mut known = None;
        if self.facts.containing(&place).next().is_some() {
            known = match self.find(builder.function, &place, builder.block(), self.history.now) {
                Some((fact, position)) => self.take(builder, fact, position, load, &place),
                None => self.join(builder, load, &place, self.history.now, &mut { MOST_EDGES }),
            };
        }
        // A fresh fact keeps the next search short.
        self.record(builder, place, load, Some(known.unwrap_or(load)));
        known.map_or(Rewrite::Keep, Rewrite::Replace)
    }

    fn store(&mut self, builder: &mut Builder, store: Value) -> Rewrite {
        let function = &*builder.function;
        let (place, stored) = (self.aliases.accessed_by(function, store), function.operand(store, 1));
        let is_same = |(fact, _): (Fact, u32)| {
            fact.value == Some(stored) && function[fact.by].metadata == function[store].metadata
        };
        let is_needless = self.facts.containing(&place).any(is_same)
            && self.find(function, &place, builder.block(), self.history.now).is_some_and(is_same);
        self.history.pass(store, Some(place));
        self.record(builder, place, store, Some(stored));
        if is_needless { Rewrite::Remove } else { Rewrite::Keep }
    }

    /// A fact that holds in `block` in this state, and where the place is in it.
    fn find(&mut self, function: &Function, place: &Place, block: Block, state: State) -> Option<(Fact, u32)> {
        let (fact, position) =
            self.facts.containing(place).find(|(fact, _)| self.dominators.dominates(fact.block, block))?;
        let holds = place.is_constant && matches!(function.op(fact.by), Op::Load(_))
            || self.history.is_unchanged(&self.aliases, place, fact.state, state);
        holds.then_some((fact, position))
    }

    /// The value of a load, from a fact.
    fn take(&mut self, builder: &mut Builder, fact: Fact, position: u32, load: Value, place: &Place) -> Option<Value> {
        let ty = builder.ty(load);
        let Some(whole) = fact.value else { return self.take_from_transfer(builder, fact, position, load, place) };
        // One bad byte spoils all of a scalar that is loaded.
        let is_loaded = matches!(builder.function.op(fact.by), Op::Load(_));
        if is_loaded
            && !builder.ty(whole).is_vector()
            && builder.module.types.store_size(builder.ty(whole)) != place.bytes.into()
        {
            return None;
        }
        let part = part_of(builder, whole, position, ty)?;
        drop_promises(builder.module, builder.function, whole, load);
        Some(part)
    }

    /// What was copied is loaded from its source, if that is unchanged.
    fn take_from_transfer(
        &mut self,
        builder: &mut Builder,
        fact: Fact,
        position: u32,
        load: Value,
        place: &Place,
    ) -> Option<Value> {
        let (function, ty) = (&*builder.function, builder.ty(load));
        let (Op::Transfer { kind, from, .. }, Op::Load(access)) = (function.op(fact.by), function.op(load)) else {
            return None;
        };
        let source = function.operand(fact.by, 1);
        if kind == Intrinsic::Memset {
            return constants::repeated(builder, function.const_bits(source)? as u8, ty);
        }
        let mut original = self.aliases.place(function, source, Some(place.bytes.into()));
        original.offset = original.offset.checked_add(position.into())?;
        if let Some(constant) = constants::read(builder, &original, ty) {
            return Some(constant);
        }
        // Other memory is read faster than the stack, but not faster than shared memory.
        let is_better =
            kind == Intrinsic::Memcpy && place.is_on_stack() && from.at_offset(position.into()) >= access.align;
        let destination = self.aliases.place(builder.function, builder.function.operand(fact.by, 0), None);
        (is_better
            && !self.aliases.may_overlap(&destination, &original)
            && (original.is_constant
                || self.history.is_unchanged(&self.aliases, &original, fact.state, self.history.now)))
        .then(|| {
            let address = builder.offset_inside(source, position.into());
            builder.load(ty, address, access.align, Flags::empty())
        })
    }

    /// A phi of what the place holds on each edge into the last join.
    fn join(
        &mut self,
        builder: &mut Builder,
        load: Value,
        place: &Place,
        state: State,
        edges: &mut usize,
    ) -> Option<Value> {
        let (cfg, ty) = (self.cfg, builder.ty(load));
        let block = self.history.last_join(&self.aliases, place, state)?;
        let predecessors = cfg.predecessors(block);
        *edges = edges.checked_sub(predecessors.len())?;
        if cfg.position(*predecessors.last()?) >= cfg.position(block) {
            return None;
        }
        let mut incoming = SmallVec::<[(Block, Value); 4]>::new();
        for &from in predecessors {
            let state = self.history.on_exit(from);
            let value = match self.find(builder.function, place, from, state) {
                Some((fact, _)) => fact.value.filter(|&value| builder.ty(value) == ty)?,
                None => self.join(builder, load, place, state, edges)?,
            };
            drop_promises(builder.module, builder.function, value, load);
            incoming.push((from, value));
        }
        let mut inst = Inst::new(Op::Undef, ty);
        inst.site = builder.site;
        let phi = builder.function.create(inst, &[]);
        builder.function.set_incoming(phi, &incoming);
        self.phis.push((block, phi));
        Some(phi)
    }
}

/// An earlier load that stands in for a later one must not be poison where that is not.
fn drop_promises(module: &Module, function: &mut Function, earlier: Value, later: Value) {
    let metadata = function[earlier].metadata;
    let has = |name| module.metadata.attachment(metadata, name).is_some();
    if matches!(function.op(earlier), Op::Load(_))
        && metadata != function[later].metadata
        && ["range", "nonnull", "align"].into_iter().any(has)
        && !has("noundef")
    {
        function[earlier].metadata = Attachments::NONE;
    }
}

/// What a load of `ty` finds `position` bytes into a value in memory, if that is cheap to say.
fn part_of(builder: &mut Builder, whole: Value, position: u32, ty: Type) -> Option<Value> {
    let (types, from) = (&builder.module.types, builder.ty(whole));
    if from == ty {
        return Some(whole);
    }
    let is_plain = |ty: Type| !ty.is_compound() && matches!(types.bits(ty.element()), 8 | 16 | 32 | 64);
    if !is_plain(from) || !is_plain(ty) {
        return None;
    }
    let (bits, lane_bits, start) = (types.bits(ty), types.bits(from.element()), 8 * position);
    if bits == types.bits(from) {
        return Some(builder.reinterpret(whole, ty));
    }
    if start % lane_bits + bits > lane_bits {
        return None;
    }
    let lane = if from.is_vector() { builder.extract_lane(whole, start / lane_bits) } else { whole };
    if bits == lane_bits {
        return Some(builder.reinterpret(lane, ty));
    }
    let lane = builder.reinterpret(lane, Type::int(lane_bits));
    let shifted = builder.binary_constant(Op::LShr, lane, (start % lane_bits).into());
    let part = builder.resize(shifted, Type::int(bits), false);
    Some(builder.reinterpret(part, ty))
}
