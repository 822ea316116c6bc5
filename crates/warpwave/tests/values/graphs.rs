//! Seeded random control flow: irreducible cycles, switches, several returns, and traps that no thread reaches. Some
//! variables differ between threads and the others do only once the threads have parted, so branches of both kinds mix.
//!
//! `WARPWAVE_ROUNDS=N` runs N times as many programs.

use std::fmt::Write;

use fastrand::Rng;

use crate::{amd_configurations, check_on, nvidia_configurations};

/// The first half start with the thread's number in them.
const VARIABLES: usize = 6;
const FLAGS: usize = 3;
/// How many times a thread may go backwards.
const FUEL: u32 = 6;

#[derive(Clone, Copy)]
enum Condition {
    Bit(usize, u32),
    Flag(usize),
}

enum Step {
    /// `first = first * factor + second`, rotated.
    Mix(usize, usize, u32),
    Set(usize, u32),
    SetFlag(usize, Condition),
    FixFlag(usize, bool),
    /// Keeps the block from being run without lanes unnoticed.
    Store(usize),
}

enum End {
    Jump(usize),
    Branch(Condition, [usize; 2]),
    /// Goes back to the first target if the condition holds and there is fuel.
    Repeat(Condition, [usize; 2]),
    Switch(usize, [usize; 4]),
    /// Traps on a condition that never holds.
    Assert(usize, usize),
    Return(usize),
}

struct Program(Vec<(Vec<Step>, End)>);

impl Program {
    fn new(rng: &mut Rng) -> Self {
        let (count, reach, uniform_share) = (rng.usize(3..24), rng.usize(2..8), rng.u32(..5));
        let variable =
            |rng: &mut Rng| rng.usize(..VARIABLES / 2) + if rng.u32(..4) < uniform_share { VARIABLES / 2 } else { 0 };
        let condition = |rng: &mut Rng| match rng.u32(..4) {
            0 => Condition::Flag(rng.usize(..FLAGS)),
            _ => Condition::Bit(variable(rng), rng.u32(..6)),
        };
        let step = |rng: &mut Rng| match (rng.u32(..9), variable(rng)) {
            (0, first) => Step::Set(first, rng.u32(..)),
            (1, _) => Step::FixFlag(rng.usize(..FLAGS), rng.bool()),
            (2 | 3, _) => Step::SetFlag(rng.usize(..FLAGS), condition(rng)),
            (4, first) => Step::Store(first),
            (_, first) => Step::Mix(first, rng.usize(first..VARIABLES), rng.u32(..) | 1),
        };
        let block = |here: usize| {
            let later = |rng: &mut Rng| rng.usize(here + 1..count.min(here + 1 + reach));
            let end = match rng.u32(..20) {
                _ if here == count - 1 => End::Return(variable(rng)),
                0 if here > 2 => End::Return(variable(rng)),
                1 => End::Assert(variable(rng), later(rng)),
                2 | 3 => End::Switch(variable(rng), [(); 4].map(|()| later(rng))),
                4..7 => End::Jump(later(rng)),
                7..12 => End::Repeat(condition(rng), [rng.usize(here.saturating_sub(reach)..=here), later(rng)]),
                _ => End::Branch(condition(rng), [here + 1, later(rng)]),
            };
            ((0..rng.u32(..4)).map(|_| step(rng)).collect(), end)
        };
        Self((0..count).map(block).collect())
    }

    fn evaluate(&self, thread: u32) -> u32 {
        let mut variables: [u32; VARIABLES] =
            std::array::from_fn(|i| if i < VARIABLES / 2 { thread * (2 * i as u32 + 1) } else { 7 * i as u32 });
        let (mut flags, mut fuel, mut stored, mut block) = ([false; FLAGS], FUEL, 0, 0);
        let holds = |condition, variables: &[u32], flags: &[bool]| match condition {
            Condition::Bit(variable, bit) => variables[variable] >> bit & 1 != 0,
            Condition::Flag(flag) => flags[flag],
        };
        loop {
            for step in &self.0[block].0 {
                match *step {
                    Step::Mix(first, second, factor) => {
                        variables[first] =
                            variables[first].wrapping_mul(factor).wrapping_add(variables[second]).rotate_left(7);
                    }
                    Step::Set(variable, value) => variables[variable] = value,
                    Step::SetFlag(flag, condition) => flags[flag] = holds(condition, &variables, &flags),
                    Step::FixFlag(flag, truth) => flags[flag] = truth,
                    Step::Store(variable) => stored = variables[variable],
                }
            }
            block = match self.0[block].1 {
                End::Jump(target) | End::Assert(_, target) => target,
                End::Branch(condition, targets) => targets[usize::from(!holds(condition, &variables, &flags))],
                End::Repeat(condition, targets) => {
                    fuel = fuel.saturating_sub(1);
                    targets[usize::from(fuel == 0 || holds(condition, &variables, &flags))]
                }
                End::Switch(variable, targets) => targets[variables[variable] as usize % 4],
                End::Return(variable) => {
                    let mixed = variables.iter().fold(stored, |sum, &value| sum.wrapping_mul(3) ^ value);
                    return flags.iter().fold(mixed, |sum, &flag| sum.wrapping_mul(3) ^ u32::from(flag))
                        ^ variables[variable] << 1;
                }
            };
        }
    }
}

/// Writes the variables as stack slots, which the compiler turns into phis.
#[derive(Default)]
struct Writer {
    text: String,
    values: u32,
}

impl Writer {
    fn line(&mut self, text: String) {
        writeln!(self.text, "{text}").unwrap();
    }

    fn value(&mut self, text: String) -> String {
        self.values += 1;
        self.line(format!("%n{} = {text}", self.values));
        format!("%n{}", self.values)
    }

    fn variable(&mut self, index: usize) -> String {
        self.value(format!("load i32, ptr %v{index}"))
    }

    fn condition(&mut self, condition: Condition) -> String {
        match condition {
            Condition::Flag(flag) => self.value(format!("load i1, ptr %f{flag}")),
            Condition::Bit(variable, bit) => {
                let value = self.variable(variable);
                let masked = self.value(format!("and i32 {value}, {}", 1 << bit));
                self.value(format!("icmp ne i32 {masked}, 0"))
            }
        }
    }

    fn start(&mut self) {
        self.line("%mine = getelementptr i32, ptr %memory, i32 %t\n%fuel = alloca i32".into());
        // Zero, which the compiler cannot know.
        self.line(
            "%far = getelementptr i32, ptr %memory, i32 63\n%global = addrspacecast ptr %far to ptr addrspace(1)"
                .into(),
        );
        self.line(format!(
            "%zero = load i32, ptr addrspace(1) %global\n%full = or i32 %zero, {FUEL}\nstore i32 %full, ptr %fuel"
        ));
        for i in 0..VARIABLES {
            let first = self.value(if i < VARIABLES / 2 {
                format!("mul i32 %t, {}", 2 * i + 1)
            } else {
                format!("add i32 %zero, {}", 7 * i)
            });
            self.line(format!("%v{i} = alloca i32\nstore i32 {first}, ptr %v{i}"));
        }
        (0..FLAGS).for_each(|i| self.line(format!("%f{i} = alloca i1\nstore i1 false, ptr %f{i}")));
        self.line("br label %b0\ntrap:\ncall void @llvm.trap()\nunreachable".into());
    }

    fn step(&mut self, step: &Step) {
        let store = match *step {
            Step::Mix(first, second, factor) => {
                let (left, right) = (self.variable(first), self.variable(second));
                let product = self.value(format!("mul i32 {left}, {factor}"));
                let sum = self.value(format!("add i32 {product}, {right}"));
                format!(
                    "i32 {}, ptr %v{first}",
                    self.value(format!("call i32 @llvm.fshl.i32(i32 {sum}, i32 {sum}, i32 7)"))
                )
            }
            Step::Set(variable, value) => format!("i32 {value}, ptr %v{variable}"),
            Step::SetFlag(flag, condition) => format!("i1 {}, ptr %f{flag}", self.condition(condition)),
            Step::FixFlag(flag, truth) => format!("i1 {truth}, ptr %f{flag}"),
            Step::Store(variable) => format!("i32 {}, ptr %mine", self.variable(variable)),
        };
        self.line(format!("store {store}"));
    }

    fn end(&mut self, end: &End) {
        let line = match *end {
            End::Jump(target) => format!("br label %b{target}"),
            End::Branch(condition, [first, second]) => {
                format!("br i1 {}, label %b{first}, label %b{second}", self.condition(condition))
            }
            End::Repeat(condition, [back, on]) => {
                let (condition, fuel) = (self.condition(condition), self.value("load i32, ptr %fuel".into()));
                let left = self.value(format!("call i32 @llvm.usub.sat.i32(i32 {fuel}, i32 1)"));
                self.line(format!("store i32 {left}, ptr %fuel"));
                let is_empty = self.value(format!("icmp eq i32 {left}, 0"));
                format!("br i1 {}, label %b{on}, label %b{back}", self.value(format!("or i1 {is_empty}, {condition}")))
            }
            End::Switch(variable, [a, b, c, d]) => {
                let value = self.variable(variable);
                let key = self.value(format!("and i32 {value}, 3"));
                format!("switch i32 {key}, label %b{d} [i32 0, label %b{a} i32 1, label %b{b} i32 2, label %b{c}]")
            }
            End::Assert(variable, target) => {
                let value = self.variable(variable);
                let nothing = self.value(format!("and i32 {value}, %zero"));
                format!("br i1 {}, label %trap, label %b{target}", self.value(format!("icmp ne i32 {nothing}, 0")))
            }
            End::Return(variable) => self.result(variable),
        };
        self.line(line);
    }

    fn result(&mut self, variable: usize) -> String {
        let mut sum = self.value("load i32, ptr %mine".into());
        let mut terms: Vec<_> = (0..VARIABLES).map(|index| self.variable(index)).collect();
        let doubled = self.value(format!("shl i32 {}, 1", terms[variable]));
        for flag in 0..FLAGS {
            let truth = self.condition(Condition::Flag(flag));
            terms.push(self.value(format!("zext i1 {truth} to i32")));
        }
        for term in terms {
            let tripled = self.value(format!("mul i32 {sum}, 3"));
            sum = self.value(format!("xor i32 {tripled}, {term}"));
        }
        format!("ret i32 {}", self.value(format!("xor i32 {sum}, {doubled}")))
    }
}

#[test]
fn every_thread_takes_its_own_path() {
    let rounds: u64 = std::env::var("WARPWAVE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let setups = [&amd_configurations()[..], &nvidia_configurations()[..1]].concat();
    for seed in 0..150 * rounds {
        let (program, mut writer) = (Program::new(&mut Rng::with_seed(seed)), Writer::default());
        writer.start();
        for (index, (steps, end)) in program.0.iter().enumerate() {
            writer.line(format!("b{index}:"));
            steps.iter().for_each(|step| writer.step(step));
            writer.end(end);
        }
        check_on(&setups[seed as usize % setups.len()..][..1], &[""], &writer.text, |thread| program.evaluate(thread));
    }
}
