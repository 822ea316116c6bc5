//! Removes stores and transfers that nothing can read: those that every path overwrites first, and those to stack
//! memory that is not read again.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_ir::{Block, Cfg, Effects, Flags, Function, Op, Result, Value};
use warpwave_lower::Origins;

use super::alias::{Aliases, Place, Touch};
use super::overlaps::Overlaps;
use crate::Context;

/// How many accesses and edges one search for overwrites may visit.
const MOST_STEPS: usize = 192;
/// Liveness needs a round for each level of loops. Past these, all stack memory counts as live.
const MOST_ROUNDS: usize = 12;

/// One bit for each class of pointers into the stack. The last bit stands for all that have none of their own.
type Objects = u128;

pub fn remove_dead_stores(context: Context, function: &mut Function) -> Result<bool> {
    if !function.instructions().any(|value| matches!(function.op(value), Op::Store(_) | Op::Transfer { .. })) {
        return Ok(false);
    }
    let (cfg, mut aliases) = (Cfg::new(function), Aliases::new(context, function));
    let (mut touches, mut ranges) = (Vec::new(), vec![0..0; cfg.block_count()]);
    for &block in cfg.order() {
        let start = touches.len();
        function.blocks[block].iter().for_each(|&value| aliases.touches(function, value, |touch| touches.push(touch)));
        ranges[block.index()] = start..touches.len();
    }
    let pass = Finder { function, cfg, aliases, touches, ranges };
    let mut is_dead = SecondaryMap::new();
    pass.find_overwritten(&mut is_dead);
    pass.find_unread(&mut is_dead);
    if !is_dead.is_empty() {
        function.blocks.values_mut().for_each(|values| values.retain(|&value| !is_dead[value]));
    }
    Ok(!is_dead.is_empty())
}

struct Finder<'a> {
    function: &'a Function,
    cfg: Cfg,
    aliases: Aliases<'a>,
    touches: Vec<Touch>,
    /// Those of each block.
    ranges: Vec<Range<usize>>,
}

impl Finder<'_> {
    /// The place, if this is the write of a plain store or transfer.
    fn written<'t>(&self, touch: &'t Touch) -> Option<&'t Place> {
        let inst = &self.function[touch.by];
        let is_plain = matches!(inst.op, Op::Store(_) | Op::Transfer { .. }) && !inst.flags.contains(Flags::VOLATILE);
        touch.place.as_ref().filter(|_| is_plain && touch.effects == Effects::WRITE)
    }

    fn find_overwritten(&self, is_dead: &mut SecondaryMap<Value, bool>) {
        let (mut later, mut pending) = (Overlaps::new(), Vec::new());
        for &block in self.cfg.order().iter().rev() {
            for index in self.ranges[block.index()].clone().rev() {
                let Some(place) = self.written(&self.touches[index]) else { continue };
                if later.containing(place).next().is_some()
                    && self.is_overwritten(place, block, index + 1, &mut pending)
                {
                    is_dead[self.touches[index].by] = true;
                }
                later.insert(*place, ());
            }
        }
    }

    /// Gives up at a back edge, beyond which an address may mean another place.
    fn is_overwritten(&self, place: &Place, block: Block, start: usize, seen: &mut Vec<(Block, usize)>) -> bool {
        seen.clear();
        seen.push((block, start));
        let (mut next, mut steps) = (0, 0);
        'blocks: while let Some(&(block, start)) = seen.get(next) {
            next += 1;
            for touch in &self.touches[start..self.ranges[block.index()].end] {
                if self.written(touch).is_some_and(|written| written.position_of(place).is_some()) {
                    continue 'blocks;
                }
                steps += 1;
                if steps > MOST_STEPS || touch.effects.contains(Effects::READ) && self.aliases.may_touch(touch, place) {
                    return false;
                }
            }
            let successors = self.function.successors(block);
            steps += successors.len() * seen.len();
            if successors.is_empty()
                || steps > MOST_STEPS
                || successors.iter().any(|&to| self.cfg.position(to) <= self.cfg.position(block))
            {
                return false;
            }
            for &to in successors {
                if seen.iter().all(|&(known, _)| known != to) {
                    seen.push((to, self.ranges[to.index()].start));
                }
            }
        }
        true
    }

    /// A backward dataflow of the objects that may yet be read.
    fn find_unread(&self, is_dead: &mut SecondaryMap<Value, bool>) {
        const OTHERS: Objects = 1 << (Objects::BITS - 1);
        let (mut bits, mut next, mut escaped) = (SecondaryMap::<Value, Objects>::new(), 1, 0);
        for place in self.touches.iter().filter_map(|touch| self.written(touch)).filter(|place| place.is_on_stack()) {
            if bits[place.class] == 0 {
                (bits[place.class], next) = (next, if next == OTHERS { next } else { next << 1 });
            }
            escaped |= if place.is_visible() { bits[place.class] } else { 0 };
        }
        if bits.is_empty() {
            return;
        }
        let before = |touch: &Touch, live: Objects| match &touch.place {
            // A marker says that the contents are gone, but of its own alloca only.
            Some(place) if self.function.op(touch.by).marks_lifetime() && place.is_alone => {
                live & !(bits[place.class] & !OTHERS)
            }
            _ if !touch.effects.contains(Effects::READ) => live,
            Some(place) if !place.origins.includes(Origins::UNKNOWN) => live | bits[place.class],
            place => live | escaped | place.map_or(0, |place| bits[place.class]),
        };
        let mut on_entry: Vec<Objects> = vec![0; self.cfg.block_count()];
        let on_exit = |on_entry: &[Objects], block| {
            self.function.successors(block).iter().fold(0, |live, to| live | on_entry[to.index()])
        };
        let touches_of = |block: Block| self.touches[self.ranges[block.index()].clone()].iter().rev();
        let has_settled = (0..MOST_ROUNDS).any(|_| {
            self.cfg.order().iter().rev().fold(true, |is_same, &block| {
                let live = touches_of(block).fold(on_exit(&on_entry, block), |live, touch| before(touch, live));
                is_same & (std::mem::replace(&mut on_entry[block.index()], live) == live)
            })
        });
        for &block in self.cfg.order().iter().filter(|_| has_settled) {
            let mut live = on_exit(&on_entry, block);
            for touch in touches_of(block) {
                if self.written(touch).is_some_and(|place| place.is_on_stack() && live & bits[place.class] == 0) {
                    is_dead[touch.by] = true;
                }
                live = before(touch, live);
            }
        }
    }
}
