//! Moves accesses through a select or a phi of addresses to the addresses themselves, where one is on the stack.
//! `std::min` and its like choose between references, and would keep their arguments in memory.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;
use warpwave_ir::{Access, Align, Block, Effects, Flags, Function, Inst, Op, Result, Value};
use warpwave_lower::{Builder, Rewrite, pointer_sources, remove_dead, rewrite};

use super::alias::{Aliases, Place};
use crate::Context;

/// The most entries of a phi.
const MOST_CHOICES: usize = 8;
/// How many instructions that touch memory may stand between a phi and a load.
const MOST_CROSSED: usize = 32;

/// Returns whether it changed anything.
pub fn distribute_accesses(context: Context, function: &mut Function) -> Result<bool> {
    let is_choice = |value| matches!(function.op(value), Op::Select | Op::Phi(_)) && function.ty(value).is_pointer();
    let has_allocas =
        function.blocks[Function::ENTRY].iter().any(|&value| matches!(function.op(value), Op::Alloca(..)));
    if !has_allocas || !function.instructions().any(is_choice) {
        return Ok(false);
    }
    let aliases = Aliases::new(context, function);
    let mut pass = Distributor {
        aliases,
        homes: SecondaryMap::new(),
        writes: Vec::new(),
        phis: Vec::new(),
        written_back: EntitySet::new(),
    };
    let mut has_changed = false;
    rewrite(context.module, function, |builder, value| {
        let outcome = pass.visit(builder, value);
        has_changed |= outcome.is_some();
        Ok(outcome.unwrap_or(Rewrite::Keep))
    })?;
    pass.phis.iter().for_each(|phi| phi.build(function));
    if has_changed {
        for block in function.blocks.keys() {
            let mut values = std::mem::take(&mut function.blocks[block]);
            values.retain(|&value| {
                !(function.op(value).marks_lifetime() && pass.written_back.contains(function.operand(value, 0)))
            });
            function.blocks[block] = values;
        }
        remove_dead(context.module, function);
    }
    Ok(has_changed)
}

struct Distributor<'a> {
    aliases: Aliases<'a>,
    /// The block of each phi.
    homes: SecondaryMap<Value, Option<Block>>,
    /// The instructions of this block so far that may write.
    writes: Vec<Value>,
    phis: Vec<LoadedPhi>,
    /// Allocas that may now be stored to outside their lifetimes, and so lose their markers.
    written_back: EntitySet<Value>,
}

impl Distributor<'_> {
    fn visit(&mut self, builder: &mut Builder, value: Value) -> Option<Rewrite> {
        let function = &*builder.function;
        let effects = builder.module.effects(function, value);
        if effects.intersects(Effects::WRITE | Effects::OTHER) {
            self.writes.push(value);
        }
        match function.op(value) {
            Op::Phi(_) => self.homes[value] = Some(builder.block()),
            op if op.is_terminator() => self.writes.clear(),
            Op::Load(access) | Op::Store(access) if !effects.contains(Effects::OTHER) => {
                let place = self.aliases.accessed_by(function, value);
                return self.distribute(builder, value, access.align, &place);
            }
            _ => {}
        }
        None
    }

    fn distribute(&mut self, builder: &mut Builder, access: Value, align: Align, place: &Place) -> Option<Rewrite> {
        let (function, choice) = (&*builder.function, place.line.root);
        let sources = pointer_sources(function, choice);
        if !place.line.is_fixed() || sources.len() > MOST_CHOICES {
            return None;
        }
        let moved = |&source: &Value| {
            let mut moved = self.aliases.place(function, source, Some(place.bytes.into()));
            moved.offset = moved.offset.wrapping_add(place.offset);
            (self.aliases.is_readable(function, &moved, align), matches!(function.op(moved.line.root), Op::Alloca(..)))
        };
        let (is_readable, is_alloca): (SmallVec<[bool; MOST_CHOICES]>, SmallVec<[bool; MOST_CHOICES]>) =
            sources.iter().map(moved).unzip();
        if !is_readable.iter().zip(&is_alloca).any(|(&is_readable, &is_alloca)| is_readable && is_alloca) {
            return None;
        }
        let is_load = matches!(function.op(access), Op::Load(_));
        if function.op(choice) == Op::Select {
            let is_safe = !is_readable.contains(&false) && (is_load || !is_alloca.contains(&false));
            for &source in sources.iter().filter(|_| is_safe && !is_load) {
                self.written_back.insert(self.aliases.place(function, source, None).line.root);
            }
            return is_safe.then(|| through_select(builder, access, choice, place.offset, align));
        }
        let is_safe = |(&from, &is_readable): (&Block, &bool)| {
            is_readable || from != builder.block() && function.successors(from).len() == 1
        };
        let can_move = is_load
            && self.homes[choice] == Some(builder.block())
            && function.blocks_of(choice).iter().zip(&is_readable).all(is_safe)
            && !self.may_have_changed(function, place);
        can_move.then(|| {
            let phi = builder.function.create(builder.function[access].with_op(Op::Undef), &[]);
            let offset = builder.signed(builder.module.types.index_type(builder.ty(choice)), place.offset);
            self.phis.push(LoadedPhi { phi, block: builder.block(), addresses: choice, offset, align });
            Rewrite::Replace(phi)
        })
    }

    /// Since the start of the block.
    fn may_have_changed(&mut self, function: &Function, place: &Place) -> bool {
        let mut touches = SmallVec::<[_; 4]>::new();
        self.writes
            .iter()
            .take(MOST_CROSSED)
            .for_each(|&write| self.aliases.touches(function, write, |touch| touches.push(touch)));
        self.writes.len() > MOST_CROSSED || touches.iter().any(|touch| self.aliases.may_touch(touch, place))
    }
}

/// A store changes each place or writes it back as it was.
fn through_select(builder: &mut Builder, access: Value, select: Value, offset: i64, align: Align) -> Rewrite {
    let [condition, first, second] = [0, 1, 2].map(|index| builder.function.operand(select, index));
    let [first, second] = [first, second].map(|base| builder.offset(base, offset));
    let Some(&stored) = builder.function.operands(access).get(1) else {
        let ty = builder.ty(access);
        let [first, second] = [first, second].map(|address| builder.load(ty, address, align, Flags::empty()));
        return Rewrite::Replace(builder.select(condition, first, second));
    };
    for (address, is_first) in [(first, true), (second, false)] {
        let old = builder.load(builder.ty(stored), address, align, Flags::empty());
        let new =
            if is_first { builder.select(condition, stored, old) } else { builder.select(condition, old, stored) };
        builder.store(address, new, align, Flags::empty());
    }
    Rewrite::Remove
}

/// A phi of what is loaded at the end of each predecessor.
struct LoadedPhi {
    phi: Value,
    block: Block,
    addresses: Value,
    offset: Value,
    align: Align,
}

impl LoadedPhi {
    fn build(&self, function: &mut Function) {
        let mut incoming: Vec<(Block, Value)> = function.incoming(self.addresses).collect();
        let (site, ty) = (function[self.phi].site, function.ty(self.phi));
        for (from, value) in &mut incoming {
            let terminator = function.blocks[*from].pop();
            if function.const_bits(self.offset) != Some(0) {
                *value = function.append(*from, Inst::new(Op::PtrAdd, function.ty(*value)), &[*value, self.offset]);
                function[*value].site = site;
            }
            *value = function.append(*from, Inst::new(Op::Load(Access::plain(self.align)), ty), &[*value]);
            function[*value].site = site;
            function.blocks[*from].extend(terminator);
        }
        (function[self.phi].flags, function[self.phi].metadata) = Default::default();
        function.set_incoming(self.phi, &incoming);
        function.blocks[self.block].insert(0, self.phi);
    }
}
