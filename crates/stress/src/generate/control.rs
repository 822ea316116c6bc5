//! Statements, and graphs of blocks with irreducible cycles, switches, early returns and traps that no thread reaches.
//!
//! Each backward edge has a counter that limits it. A counter starts again only before its loop, so every run ends.

use super::Generator;
use super::types::{Type, int};
use crate::program::{Block, Step};

/// Gives the variables that it sets.
type Statement = fn(&mut Generator) -> Vec<(usize, String)>;

const STATEMENTS: &[Statement] = &[
    assign,
    assign,
    assign,
    assign,
    assign,
    rotate,
    observe,
    Generator::call_any,
    Generator::call_any,
    |generator| without_result(generator, Generator::write_area),
    |generator| without_result(generator, Generator::write_area),
    |generator| without_result(generator, Generator::write_table),
    |generator| without_result(generator, Generator::atomic),
    |generator| without_result(generator, Generator::transfer),
];
const MOST_LOOPS: usize = 4;

fn without_result(generator: &mut Generator, effect: fn(&mut Generator)) -> Vec<(usize, String)> {
    effect(generator);
    Vec::new()
}

fn assign(generator: &mut Generator) -> Vec<(usize, String)> {
    let Some(index) = generator.pick_any(&generator.settable(|_| true)) else { return Vec::new() };
    let (variable, depth) = (generator.scope.variables[index].clone(), generator.pick(&[0, 1, 1, 2, 2, 3]));
    generator.scope.is_uniform = variable.is_uniform;
    let value = match variable.ty {
        Type::Number(ty) if depth == 0 => generator.operand_or_constant(ty, 0),
        ty => generator.value(&ty, depth),
    };
    vec![(index, value)]
}

/// Makes cycles among phis.
fn rotate(generator: &mut Generator) -> Vec<(usize, String)> {
    let ty = generator.number().into();
    let ring = generator.settable(|own| *own == ty);
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&to, from)| (to, format!("${from}"))).take(6).collect()
}

fn observe(generator: &mut Generator) -> Vec<(usize, String)> {
    let ty = generator.any_type();
    let value = generator.value(&ty, 3);
    generator.observe(&ty, &value);
    Vec::new()
}

impl Generator {
    pub(super) fn settable(&self, wanted: impl Fn(&Type) -> bool) -> Vec<usize> {
        let variables = self.scope.variables.iter().enumerate();
        variables.filter(|(_, variable)| !variable.is_counter && wanted(&variable.ty)).map(|(index, _)| index).collect()
    }

    /// About `count` blocks, starting with the steps `first`. The last observes every variable.
    pub(super) fn body(&mut self, first: Vec<Step>, count: usize, result: &Option<Type>) -> Vec<Block> {
        let mut blocks = vec![Block::default(); count];
        let (reach, uniform_share, mut loops) = (self.rng.usize(2..7), self.rng.u32(..5), 0);
        blocks[0].steps = first;
        for index in 0..count {
            for _ in 0..self.rng.usize(..=(30 / count).clamp(2, 12)) {
                let sets = self.favourite(STATEMENTS)(self);
                blocks[index].steps.push(self.finish_step(sets));
            }
            if index + 1 == count {
                break;
            }
            self.scope.is_uniform = self.rng.u32(..4) < uniform_share;
            let ahead = [(); 5].map(|()| self.rng.usize(index + 1..count.min(index + reach + 1)));
            match self.rng.u8(..16) {
                0..4 if index > 0 && loops < MOST_LOOPS => {
                    let header = self.rng.usize(index.saturating_sub(reach).max(1)..=index);
                    self.repeat(&mut blocks, index, header);
                    loops += 1;
                }
                4 | 5 => blocks[index].jump_to(ahead[0]),
                6 | 7 => self.switch(&mut blocks[index], index + 1, &ahead),
                8 => self.leave_early(&mut blocks, index, result),
                _ => {
                    let depth = self.rng.u32(1..3);
                    let condition = self.condition(int(1), depth);
                    self.branch(&mut blocks[index], &condition, [index + 1, ahead[0]], Vec::new());
                }
            }
        }
        for index in 0..self.scope.variables.len() {
            self.observe(&self.scope.variables[index].ty.clone(), &format!("${index}"));
            blocks[count - 1].steps.push(self.finish_step(Vec::new()));
        }
        self.observe_areas();
        blocks[count - 1].steps.push(self.finish_step(Vec::new()));
        self.leave(&mut blocks[count - 1], result);
        blocks
    }

    /// Goes to the first target if the condition holds.
    fn branch(&mut self, block: &mut Block, condition: &str, mut targets: [usize; 2], sets: Vec<(usize, String)>) {
        let mut condition = condition.to_owned();
        if self.one_in(3) {
            condition = self.op(format!("xor i1 {condition}, true"));
            targets.reverse();
        }
        block.steps.push(self.finish_step(sets));
        block.terminator = format!("br i1 {condition}, label %b{}, label %b{}", targets[0], targets[1]);
        block.targets = targets.into();
    }

    fn repeat(&mut self, blocks: &mut [Block], latch: usize, header: usize) {
        let ty = self.pick(&[int(32), int(32), int(32), int(64), int(8)]);
        let limit = match self.rng.bool() {
            true => self.rng.u32(2..5).to_string(),
            false => {
                let any = self.operand(ty, 0);
                self.op(format!("and {ty} {any}, 3"))
            }
        };
        let counter = self.add_variable(ty.into(), "0".to_owned(), self.scope.is_uniform);
        self.scope.variables[counter].is_counter = true;
        let starts_again = self.rng.bool();
        let mut next = self.op(format!("add {ty} ${counter}, 1"));
        if ty.bits == 8 {
            next = self.intrinsic("umin", ty, ty, &[next, "100".to_owned()]);
        }
        let predicate = self.pick(&["ult", "slt"]);
        let mut again = self.op(format!("icmp {predicate} {ty} {next}, {limit}"));
        if self.one_in(3) {
            let other = self.condition(int(1), 1);
            again = self.op(format!("and i1 {again}, {other}"));
        }
        self.branch(&mut blocks[latch], &again, [header, latch + 1], vec![(counter, next)]);
        if starts_again {
            blocks[header - 1].steps.insert(0, Step { text: String::new(), sets: vec![(counter, "0".to_owned())] });
        }
    }

    fn switch(&mut self, block: &mut Block, default: usize, ahead: &[usize]) {
        let (ty, cases) = (self.pick(&[int(32), int(32), int(8), int(64), int(7)]), self.pick(&[1_u64, 3, 4, 7, 14]));
        let (start, stride) = (self.pick(&[0, 0, 0, 3, u64::MAX - 2, (1 << 31) - 2]), self.pick(&[1, 1, 1, 3]));
        let any = self.operand(ty, 1);
        let small = self.op(format!("and {ty} {any}, {}", (cases + 1).next_power_of_two() - 1));
        let tested = self.op(format!("add {ty} {small}, {}", ty.splat(start)));
        block.steps.push(self.finish_step(Vec::new()));
        (block.terminator, block.targets) = (format!("switch {ty} {tested}, label %b{default} ["), vec![default]);
        for case in 0..cases {
            let target = self.pick(ahead);
            block.terminator += &format!(" {ty} {}, label %b{target}", ty.splat(start.wrapping_add(case * stride)));
            block.targets.push(target);
        }
        block.terminator += " ]";
    }

    /// Adds a block that returns, or one that does not and that no thread reaches.
    fn leave_early(&mut self, blocks: &mut Vec<Block>, index: usize, result: &Option<Type>) {
        let (is_taken, mut exit) = (self.rng.bool(), Block::default());
        let condition = if is_taken {
            let [first, second] = [(); 2].map(|()| self.condition(int(1), 1));
            self.op(format!("and i1 {first}, {second}"))
        } else {
            // No square leaves this remainder.
            let any = self.operand(int(32), 0);
            let square = self.op(format!("mul i32 {any}, {any}"));
            let low = self.op(format!("and i32 {square}, 7"));
            self.op(format!("icmp eq i32 {low}, 5"))
        };
        let targets = [blocks.len(), index + 1];
        self.branch(&mut blocks[index], &condition, targets, Vec::new());
        if is_taken {
            observe(self);
            self.leave(&mut exit, result);
        } else {
            exit.terminator = self.pick(&["unreachable", "call void @llvm.trap()\n  unreachable"]).to_owned();
        }
        blocks.push(exit);
    }

    pub(super) fn leave(&mut self, block: &mut Block, result: &Option<Type>) {
        block.terminator = match self.tail_call(result) {
            Some(terminator) => terminator,
            None => result.as_ref().map_or("ret void".to_owned(), |ty| format!("ret {ty} {}", self.passed(ty))),
        };
        block.steps.push(self.finish_step(Vec::new()));
    }
}
