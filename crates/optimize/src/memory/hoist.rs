//! Moves what a loop computes or loads anew each round into its preheader, inner loops first.
//!
//! What costs nothing where it stands, such as the constant part of an address, leaves only for the sake of a user
//! that does, since it would take a register for the whole loop. So does other cheap work, once the loop has been
//! given its share of registers.

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_ir::{Attachments, Block, Cfg, Dominators, Effects, Function, Module, Op, Result, Value};
use warpwave_lower::Loops;
use warpwave_lower::edges::funnel;

use super::alias::{Aliases, Touch};
use super::registers::{Loop, Registers};
use crate::Context;
use crate::flow::{speculation_cost, words};

/// A loop with more accesses or exits than this keeps all but its constant loads, and so do those around it.
const MOST_TOUCHES: usize = 512;
/// How many registers the results of cheap instructions may take in one loop, and what is cheap for each register.
const MOST_WORDS: u32 = 16;
const CHEAP: u32 = 2;
/// How many loops an instruction may leave, on average.
const MOVES_PER_VALUE: usize = 8;

pub fn hoist(context: Context, function: &mut Function) -> Result<bool> {
    let Some((cfg, dominators, loops)) = loops_with_preheaders(function) else { return Ok(false) };
    let mut bodies = SecondaryMap::<Block, Body>::new();
    let mut positions = vec![0; function.value_count()];
    for (position, &block) in (0..).zip(cfg.order()) {
        function.blocks[block].iter().for_each(|value| positions[value.index()] = position);
        if let Some(header) = loops.innermost(block) {
            bodies[header].blocks.push(block);
        }
    }
    let (aliases, marks) = (Aliases::new(context, function), vec![Mark::Varies; positions.len()]);
    let mut pass = Hoister { module: context.module, cfg: &cfg, dominators: &dominators, aliases, positions, marks };
    let (mut registers, mut has_changed) = (Registers::default(), false);
    let mut budget = MOVES_PER_VALUE * function.value_count();
    for &header in loops.headers() {
        let mut body = std::mem::take(&mut bodies[header]);
        pass.survey(function, &loops, header, &mut body);
        let (invariants, mut certain) = pass.find_invariants(function, header, &body);
        if !body.is_too_large {
            let the_loop = Loop { preheader: cfg.predecessors(header)[0], touches: &body.touches, exits: &body.exits };
            // A store that is sure to run allows more than a load does.
            certain.sort_by_key(|&access| matches!(function.op(access), Op::Load(_)));
            for access in certain {
                if registers.consider(context.module, function, &mut pass.aliases, &the_loop, access) {
                    pass.demand(function.operand(access, 0));
                }
            }
        }
        has_changed |= pass.move_out(function, header, &body, &invariants);
        let Some(rest) = budget.checked_sub(invariants.len()) else { break };
        budget = rest;
        if let Some(parent) = loops.parent(header) {
            body.exits.retain(|&(_, to)| loops.depth(to) < loops.depth(parent));
            bodies[parent].include(body, cfg.position(header));
        }
    }
    Ok(registers.apply(context.module, function)? || has_changed)
}

/// None if there is no loop.
fn loops_with_preheaders(function: &mut Function) -> Option<(Cfg, Dominators, Loops)> {
    loop {
        let cfg = Cfg::new(function);
        let is_header = |&block: &Block| {
            cfg.predecessors(block).last().is_some_and(|&last| cfg.position(last) >= cfg.position(block))
        };
        cfg.order().iter().find(|block| is_header(block))?;
        let dominators = Dominators::new(&cfg);
        let loops = Loops::natural(&cfg, &dominators);
        for &header in loops.headers() {
            let predecessors = cfg.predecessors(header);
            let entering =
                &predecessors[..predecessors.partition_point(|&from| cfg.position(from) < cfg.position(header))];
            if !matches!(entering, [only] if function.successors(*only).len() == 1) {
                funnel(function, entering, header);
            }
        }
        if function.blocks.len() == cfg.block_count() {
            return Some((cfg, dominators, loops));
        }
    }
}

#[derive(Clone, Default)]
struct Body {
    /// Those that are in no inner loop, in reverse postorder. The rest includes the inner loops.
    blocks: Vec<Block>,
    touches: Vec<Touch>,
    exits: Vec<(Block, Block)>,
    is_too_large: bool,
    /// The position of the first block in which, or after which, the first round may end.
    first_stop: Option<u32>,
    /// It has a call that may not return.
    may_stop: bool,
}

impl Body {
    fn stop_at(&mut self, position: u32) {
        self.first_stop = Some(self.first_stop.map_or(position, |first| first.min(position)));
    }

    fn include(&mut self, inner: Self, position: u32) {
        if inner.may_stop || inner.is_too_large || !inner.exits.is_empty() {
            self.stop_at(position);
        }
        self.may_stop |= inner.may_stop;
        self.is_too_large |= inner.is_too_large;
        if !self.is_too_large {
            self.touches.extend(inner.touches);
            self.exits.extend(inner.exits);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Varies,
    /// It can leave the loop at hand.
    Invariant,
    /// Something that leaves needs it.
    Leaves,
}

struct Hoister<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    aliases: Aliases<'a>,
    /// That of each value's block in reverse postorder. An operand is from outside a loop if it is before the header.
    positions: Vec<u32>,
    marks: Vec<Mark>,
}

impl Hoister<'_> {
    fn survey(&mut self, function: &Function, loops: &Loops, header: Block, body: &mut Body) {
        for index in 0..body.blocks.len() {
            let (block, exits) = (body.blocks[index], body.exits.len());
            let mut may_stop = false;
            for &value in &function.blocks[block] {
                self.aliases.touches(function, value, |touch| {
                    may_stop |= may_not_return(self.module, function, value);
                    body.touches.push(touch);
                });
            }
            let outside = function.successors(block).iter().filter(|&&to| loops.depth(to) < loops.depth(header));
            body.exits.extend(outside.map(|&to| (block, to)));
            body.may_stop |= may_stop;
            if may_stop || body.exits.len() > exits {
                body.stop_at(self.cfg.position(block));
            }
        }
        // Where a cycle has several entries, the order of blocks does not tell which runs first.
        if !loops.tangles().is_empty() {
            body.stop_at(self.cfg.position(header));
        }
        body.is_too_large |= body.touches.len() + body.exits.len() > MOST_TOUCHES;
    }

    /// The instructions that can leave, and the other accesses that have such an address and run in every first round.
    fn find_invariants(&mut self, function: &mut Function, header: Block, body: &Body) -> (Vec<Value>, Vec<Value>) {
        let (mut invariants, mut certain) = (Vec::new(), Vec::new());
        let (start, latches) = (self.cfg.position(header), &self.cfg.predecessors(header)[1..]);
        let preorders = latches.iter().map(|&latch| (self.dominators.preorder(latch), latch));
        let outermost_latches = [preorders.clone().min(), preorders.max()];
        for &block in &body.blocks {
            let mut is_certain = body.first_stop.is_none_or(|stop| self.cfg.position(block) <= stop)
                && outermost_latches.iter().flatten().all(|&(_, latch)| self.dominators.dominates(block, latch));
            for index in 0..function.blocks[block].len() {
                let value = function.blocks[block][index];
                is_certain &= !(body.may_stop && may_not_return(self.module, function, value));
                let is_fixed = |operand: &Value| {
                    self.positions[operand.index()] < start || self.marks[operand.index()] != Mark::Varies
                };
                let operands = function.operands(value);
                if !operands.first().is_some_and(is_fixed) {
                    continue;
                }
                if operands[1..].iter().all(is_fixed) && self.can_leave(function, value, body, is_certain) {
                    self.marks[value.index()] = Mark::Invariant;
                    invariants.push(value);
                } else if is_certain && matches!(function.op(value), Op::Load(_) | Op::Store(_)) {
                    certain.push(value);
                }
            }
        }
        (invariants, certain)
    }

    fn can_leave(&mut self, function: &mut Function, value: Value, body: &Body, is_certain: bool) -> bool {
        let effects = self.module.effects(function, value);
        match function.op(value) {
            Op::Phi(_) | Op::Alloca(..) => false,
            Op::Load(access) if effects == Effects::READ => {
                let place = self.aliases.accessed_by(function, value);
                let writes =
                    |touch: &Touch| touch.effects.contains(Effects::WRITE) && self.aliases.may_touch(touch, &place);
                let can_leave = (is_certain || self.aliases.is_readable(function, &place, access.align))
                    && (place.is_constant || !body.is_too_large && !body.touches.iter().any(writes));
                // Its promises may depend on the branches before it.
                if can_leave && !is_certain {
                    function[value].metadata = Attachments::NONE;
                }
                can_leave
            }
            _ => effects.is_empty() && (is_certain || speculation_cost(self.module, function, value).is_some()),
        }
    }

    fn demand(&mut self, value: Value) {
        if self.marks[value.index()] == Mark::Invariant {
            self.marks[value.index()] = Mark::Leaves;
        }
    }

    fn move_out(&mut self, function: &mut Function, header: Block, body: &Body, invariants: &[Value]) -> bool {
        let (mut moves_any, mut room) = (false, MOST_WORDS);
        for &value in invariants.iter().rev() {
            if self.marks[value.index()] == Mark::Invariant
                && is_worth_a_register(self.module, function, value, &mut room)
            {
                self.demand(value);
            }
            if self.marks[value.index()] == Mark::Leaves {
                function.operands(value).iter().for_each(|&operand| self.demand(operand));
                moves_any = true;
            }
        }
        if moves_any {
            for &block in &body.blocks {
                function.blocks[block].retain(|value| self.marks[value.index()] != Mark::Leaves);
            }
        }
        let preheader = self.cfg.predecessors(header)[0];
        let terminator = function.blocks[preheader].pop();
        for &value in invariants {
            if std::mem::replace(&mut self.marks[value.index()], Mark::Varies) == Mark::Leaves {
                function.blocks[preheader].push(value);
                self.positions[value.index()] = self.cfg.position(preheader);
            }
        }
        function.blocks[preheader].extend(terminator);
        moves_any
    }
}

fn may_not_return(module: &Module, function: &Function, value: Value) -> bool {
    let op = function.op(value);
    matches!(op, Op::Call(_) | Op::Intrinsic(_))
        && !op.marks_lifetime()
        && module.effects(function, value).contains(Effects::OTHER)
}

/// `room` is the number of registers left for cheap instructions.
fn is_worth_a_register(module: &Module, function: &Function, value: Value, room: &mut u32) -> bool {
    let words = words(module, function.ty(value));
    if speculation_cost(module, function, value).is_none_or(|cost| cost > CHEAP * words) {
        return true;
    }
    let fits = words <= *room && !is_free(function, value);
    *room -= if fits { words } else { 0 };
    fits
}

/// Whether it takes no instruction of its own, or becomes a part of its users.
fn is_free(function: &Function, value: Value) -> bool {
    match function.op(value) {
        Op::PtrAdd => function.const_bits(function.operand(value, 1)).is_some(),
        Op::ExtractElement => {
            function.ty(value).width() >= 32 && function.const_bits(function.operand(value, 1)).is_some()
        }
        op => matches!(op, Op::Bitcast | Op::PtrToInt | Op::IntToPtr | Op::AddrSpaceCast | Op::ExtractValue | Op::FNeg),
    }
}
