//! Tidies the graph after other passes, without copying or moving any work.
//!
//! Blocks that can only end in `unreachable` are emptied, and empty blocks bypassed. One sweep in reverse postorder
//! then folds the terminators that choose nothing, drops what they no longer reach, replaces the phis that have one
//! input, and joins straight runs. Only a lost edge calls for another round.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{Block, Cfg, Effects, Function, IntPredicate, Module, Op, Result, Type, Value};

use super::bypass::bypass_empty_blocks;
use super::replacements::Replacements;
use super::{beside, goes_back, heads_loop};
use crate::Context;

const MAX_ROUNDS: usize = 4;

/// Also takes a function with unreachable blocks, and with phi entries for edges that are gone.
pub fn clean_up(context: Context, function: &mut Function) -> Result<bool> {
    if function.blocks.len() == 1 {
        return Ok(false);
    }
    let mut has_changed = false;
    for round in 0..=MAX_ROUNDS {
        let cfg = Cfg::new(function);
        function.prune(&cfg);
        if round == MAX_ROUNDS || cfg.order().len() == 1 {
            break;
        }
        if empty_doomed_blocks(context.module, function, &cfg) {
            has_changed = true;
            continue;
        }
        has_changed |= bypass_empty_blocks(function, &cfg);
        let states = vec![State::default(); function.blocks.len()];
        let (replacements, changes) = Default::default();
        let changes = Sweep { function, cfg: &cfg, states, replacements, changes }.run();
        has_changed |= changes != Changes::None;
        if changes != Changes::Edges {
            break;
        }
    }
    Ok(has_changed)
}

/// Whether the block is nothing but `unreachable`.
pub fn is_void(function: &Function, block: Block) -> bool {
    function.blocks[block].first().is_some_and(|&first| function.op(first) == Op::Unreachable)
}

fn empty_doomed_blocks(module: &Module, function: &mut Function, cfg: &Cfg) -> bool {
    let mut has_changed = false;
    for &block in cfg.order().iter().rev() {
        let Some((&last, rest)) = function.blocks[block].split_last() else { continue };
        let is_doomed = match function.op(last) {
            Op::Unreachable => !rest.is_empty(),
            Op::Return => false,
            _ => function.blocks_of(last).iter().all(|&next| is_void(function, next)),
        };
        let goes_on = |&value: &Value| match function.op(value) {
            Op::Call(_) => module.effects(function, value).is_empty(),
            op => op.marks_lifetime() || !module.effects(function, value).contains(Effects::OTHER),
        };
        if is_doomed && rest.iter().rev().all(goes_on) {
            function.redefine(last, beside(function[last], Op::Unreachable, Type::VOID), &[]);
            function.blocks[block] = vec![last];
            has_changed = true;
        }
    }
    has_changed
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Changes {
    #[default]
    None,
    Blocks,
    Edges,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The block that holds this one's code, once the sweep has found it to be reached.
    home: Option<Block>,
    /// The last predecessor that the sweep has met, and whether there were others.
    entered_from: Option<Block>,
    is_join: bool,
    /// The edge that is left, if the terminator was folded.
    only_successor: Option<Block>,
}

impl State {
    fn leads_to(self, successor: Block) -> bool {
        self.home.is_some() && self.only_successor.is_none_or(|kept| kept == successor)
    }
}

struct Sweep<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    states: Vec<State>,
    replacements: Replacements,
    changes: Changes,
}

impl Sweep<'_> {
    fn run(mut self) -> Changes {
        for &block in self.cfg.order() {
            let is_entered = self.states[block.index()].entered_from.is_some() || block == Function::ENTRY;
            if let Some(last) = self.function.terminator(block).filter(|_| is_entered || heads_loop(self.cfg, block)) {
                self.remove_trivial_phis(block);
                self.fold_terminator(block, last);
                self.states[block.index()].home = Some(self.join(block));
                for &next in self.function.blocks_of(last) {
                    let state = &mut self.states[next.index()];
                    state.is_join |= state.entered_from.replace(block).is_some_and(|other| other != block);
                }
            }
        }
        if self.changes != Changes::None {
            self.rename_predecessors();
            self.replacements.update_all(self.function);
        }
        self.changes
    }

    fn note(&mut self, change: Changes) {
        self.changes = self.changes.max(change);
    }

    fn remove_trivial_phis(&mut self, block: Block) {
        let count = self.function.phis(block).len();
        let mut kept = 0;
        for index in 0..count {
            let phi = self.function.blocks[block][index];
            if let Some(input) = self.only_input(phi, block) {
                self.replacements.insert(self.function, phi, input);
            } else {
                self.function.blocks[block][kept] = phi;
                kept += 1;
            }
        }
        if kept < count {
            self.function.blocks[block].drain(kept..count);
            self.note(Changes::Blocks);
        }
    }

    fn only_input(&mut self, phi: Value, block: Block) -> Option<Value> {
        let mut only = None;
        for (from, input) in self.function.incoming(phi) {
            if self.states[from.index()].leads_to(block) || goes_back(self.cfg, from, block) {
                let input = self.replacements.resolve(input);
                if input != phi && *only.get_or_insert(input) != input {
                    return None;
                }
            }
        }
        only
    }

    fn fold_terminator(&mut self, block: Block, last: Value) {
        if !matches!(self.function.op(last), Op::Branch(_) | Op::Switch(_)) {
            return;
        }
        self.replacements.update(self.function, last);
        let inst = self.function[last];
        if let Some(target) = only_target(self.function, last) {
            let closes_loop = goes_back(self.cfg, block, target);
            let jump =
                if closes_loop { inst.with_op(Op::Jump(target)) } else { beside(inst, Op::Jump(target), Type::VOID) };
            self.function.redefine(last, jump, &[]);
            self.states[block.index()].only_successor = Some(target);
            self.note(Changes::Edges);
        } else if matches!(inst.op, Op::Switch(_)) && trim_switch(self.function, block, last) {
            self.note(Changes::Edges);
        }
    }

    /// Moves the block's code to the end of its one predecessor, if that only jumps to it. Tells where the code is.
    fn join(&mut self, block: Block) -> Block {
        let state = self.states[block.index()];
        let home = state.entered_from.and_then(|from| self.states[from.index()].home);
        let Some(home) = home.filter(|_| !state.is_join && !heads_loop(self.cfg, block)) else { return block };
        if !self.function.terminator(home).is_some_and(|last| self.function.op(last) == Op::Jump(block)) {
            return block;
        }
        let values = std::mem::take(&mut self.function.blocks[block]);
        self.function.blocks[home].pop();
        self.function.blocks[home].extend(values);
        self.note(Changes::Blocks);
        home
    }

    fn rename_predecessors(&mut self) {
        for &block in self.cfg.order() {
            for index in 0..self.function.phis(block).len() {
                let (phi, states) = (self.function.blocks[block][index], &self.states);
                self.function.retain_incoming(phi, |from| states[from.index()].leads_to(block));
                for from in self.function.blocks_of_mut(phi) {
                    *from = states[from.index()].home.unwrap_or(*from);
                }
            }
        }
    }
}

/// Where a branch or a switch goes whenever that is defined.
fn only_target(function: &Function, last: Value) -> Option<Block> {
    let (targets, condition) = (function.blocks_of(last), function.operand(last, 0));
    match function.op(condition) {
        Op::Undef | Op::Poison => targets.iter().max().copied(),
        _ => target_for(function, last, condition).or_else(|| {
            let mut possible = targets.iter().copied().filter(|&target| !is_void(function, target));
            let first = possible.next().unwrap_or(targets[0]);
            possible.all(|target| target == first).then_some(first)
        }),
    }
}

/// Where a branch or a switch goes when its condition is this value, if that is a constant.
pub fn target_for(function: &Function, last: Value, condition: Value) -> Option<Block> {
    let bits = function.const_bits(condition).filter(|_| function.ty(condition).width() <= 64)?;
    let index = match function.op(last) {
        Op::Branch(_) => usize::from(bits == 0),
        _ => function.operands(last)[1..].iter().position(|&case| case == condition).map_or(0, |case| case + 1),
    };
    Some(function.blocks_of(last)[index])
}

/// Drops the cases that cannot occur or that go where the default does, and makes a branch of a single case.
fn trim_switch(function: &mut Function, block: Block, switch: Value) -> bool {
    let mut default = function.blocks_of(switch)[0];
    let all = || function.incoming(switch).skip(1);
    let mut cases: SmallVec<[_; 8]> = all().filter(|case| case.0 != default && !is_void(function, case.0)).collect();
    if cases.len() == 2 && is_void(function, default) {
        default = cases.remove(1).0;
    }
    if cases.len() > 1 && cases.len() == all().count() {
        return false;
    }
    let (inst, condition) = (function[switch], function.operand(switch, 0));
    if let [(target, case)] = cases[..] {
        let test = beside(inst, Op::ICmp(IntPredicate::Eq), Type::I1);
        let test = function.create(test, &[condition, case]);
        function.redefine(switch, inst.with_op(Op::Branch([target, default])), &[test]);
        let end = function.blocks[block].len() - 1;
        function.blocks[block].insert(end, test);
    } else {
        cases.insert(0, (default, condition));
        let (targets, operands): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        let targets = function.add_block_list(&targets);
        function.redefine(switch, inst.with_op(Op::Switch(targets)), &operands);
    }
    true
}
