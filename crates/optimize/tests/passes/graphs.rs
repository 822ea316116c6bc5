//! Random graphs, irreducible ones too, through the whole pipeline.
//!
//! The variables live on the stack, so that promotion makes the phis. They often hold small constants, which decide
//! later branches, and sometimes poison.

use std::fmt::Write;

use fastrand::Rng;
use warpwave_interpreter::Argument;

use crate::harness::{Optimized, seeds};

const VARIABLES: usize = 4;
const WORDS: usize = 4;

struct Writer {
    rng: Rng,
    text: String,
    names: usize,
    blocks: usize,
    /// The blocks on back edges, which count the fuel down.
    latches: Vec<usize>,
}

impl Writer {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn value(&mut self, instruction: &str) -> String {
        self.names += 1;
        self.line(&format!("  %t{} = {instruction}", self.names));
        format!("%t{}", self.names)
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    fn variable(&mut self) -> String {
        let index = self.rng.usize(..VARIABLES);
        self.value(&format!("load i32, ptr %v{index}"))
    }

    fn operand(&mut self) -> String {
        if self.rng.bool() { self.variable() } else { self.rng.i32(-1..5).to_string() }
    }

    fn statement(&mut self) {
        let result = match self.rng.u8(..12) {
            0..5 => self.rng.i32(-1..6).to_string(),
            5 => {
                let word = self.rng.usize(..WORDS);
                self.value(&format!("load i32, ptr %w{word}"))
            }
            6 => {
                let (condition, first, second) = (self.condition(), self.operand(), self.operand());
                self.value(&format!("select i1 {condition}, i32 {first}, i32 {second}"))
            }
            _ => {
                let op = self.pick(&["add", "add", "xor", "and", "mul", "sub", "or", "sub nuw", "udiv", "shl"]);
                let (left, right) = (self.variable(), self.operand());
                self.value(&format!("{op} i32 {left}, {right}"))
            }
        };
        let place = match self.rng.u8(..4) {
            0 => format!("%w{}", self.rng.usize(..WORDS)),
            _ => format!("%v{}", self.rng.usize(..VARIABLES)),
        };
        self.line(&format!("  store i32 {result}, ptr {place}"));
    }

    fn condition(&mut self) -> String {
        let predicate = self.pick(&["eq", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]);
        let (left, right) = (self.variable(), self.operand());
        let test = self.value(&format!("icmp {predicate} i32 {left}, {right}"));
        if self.rng.u8(..6) > 0 {
            return test;
        }
        let (op, other) = (self.pick(&["and", "or", "xor"]), self.condition());
        self.value(&format!("{op} i1 {test}, {other}"))
    }

    fn target(&mut self, from: usize) -> String {
        match self.rng.u8(..40) {
            0 => "label %never".to_owned(),
            1..5 => {
                self.latches.push(self.rng.usize(..=from));
                format!("label %latch{}", self.latches.len() - 1)
            }
            _ => format!("label %b{}", (from + self.rng.usize(1..4)).min(self.blocks)),
        }
    }

    fn statements(&mut self) {
        (0..self.rng.usize(..3)).for_each(|_| self.statement());
    }

    /// Each arm starts and ends with the statements of the others, if the same seed happens to give it any.
    fn arms(&mut self, from: usize, count: usize) {
        let (end, first, last) = (self.target(from), self.rng.fork(), self.rng.fork());
        for arm in 0..count {
            self.line(&format!("arm{from}.{arm}:"));
            let own = self.rng.fork();
            for rng in [first.clone(), own, last.clone()] {
                let saved = std::mem::replace(&mut self.rng, rng);
                (0..self.rng.usize(..2)).for_each(|_| self.statement());
                self.rng = saved;
            }
            self.line(&format!("  br {end}"));
        }
    }

    fn switch(&mut self, from: usize) {
        let (value, arms, step) = (self.variable(), self.rng.usize(..6), self.rng.i32(1..3));
        let target = |this: &mut Self| match arms {
            0 | 1 => this.target(from),
            _ => format!("label %arm{from}.{}", this.rng.usize(..arms)),
        };
        let cases: String =
            (-1..self.rng.i32(0..6)).map(|case| format!(" i32 {}, {}", case * step, target(self))).collect();
        let default = if self.rng.u8(..8) == 0 { "label %never".to_owned() } else { target(self) };
        self.line(&format!("  switch i32 {value}, {default} [{cases} ]"));
        self.arms(from, arms);
    }

    fn block(&mut self, index: usize) {
        self.line(&format!("b{index}:"));
        self.statements();
        match self.rng.u8(..16) {
            0..3 => {
                let target = self.target(index);
                self.line(&format!("  br {target}"));
            }
            3..6 => self.switch(index),
            6..8 => {
                let condition = self.condition();
                self.line(&format!("  br i1 {condition}, label %arm{index}.0, label %arm{index}.1"));
                self.arms(index, 2);
            }
            8 if index > 3 => self.leave(),
            _ => {
                let (condition, first, second) = (self.condition(), self.target(index), self.target(index));
                self.line(&format!("  br i1 {condition}, {first}, {second}"));
            }
        }
    }

    fn leave(&mut self) {
        let (first, second) = (self.variable(), self.variable());
        self.line(&format!("  store i32 {first}, ptr %w0\n  ret i32 {second}"));
    }

    fn function(mut self) -> String {
        self.line("define i32 @f(ptr %out, i32 %x0, i32 %x1, i32 %x2, i32 %x3) {");
        self.line("  %fuel = alloca i32\n  store i32 6, ptr %fuel");
        (0..VARIABLES).for_each(|i| self.line(&format!("  %v{i} = alloca i32\n  store i32 %x{i}, ptr %v{i}")));
        (0..WORDS).for_each(|i| self.line(&format!("  %w{i} = getelementptr i32, ptr %out, i32 {i}")));
        self.line("  br label %b0\nnever:\n  unreachable");
        (0..self.blocks).for_each(|index| self.block(index));
        for (latch, header) in std::mem::take(&mut self.latches).into_iter().enumerate() {
            self.line(&format!("latch{latch}:"));
            let fuel = self.value("load i32, ptr %fuel");
            let (rest, goes_on) =
                (self.value(&format!("sub i32 {fuel}, 1")), self.value(&format!("icmp ne i32 {fuel}, 0")));
            let end = self.blocks;
            self.line(&format!("  store i32 {rest}, ptr %fuel\n  br i1 {goes_on}, label %b{header}, label %b{end}"));
        }
        self.line(&format!("b{}:", self.blocks));
        self.leave();
        self.text + "}"
    }
}

#[test]
fn random_graphs_keep_their_meaning() {
    const RUNS: usize = 12;
    let seeds = seeds(400) as usize;
    let mut compared = 0;
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed as u64);
        let blocks = rng.usize(1..16);
        let writer = Writer { rng: rng.fork(), text: String::new(), names: 0, blocks, latches: Vec::new() };
        let optimized = Optimized::new(&writer.function());
        for _ in 0..RUNS {
            let words = (0..WORDS).flat_map(|_| rng.i32(-1..6).to_le_bytes()).collect();
            let mut arguments = vec![Argument::Buffer(words)];
            arguments.extend((0..VARIABLES).map(|_| Argument::Bits(rng.i32(-2..8) as u128)));
            compared += usize::from(optimized.check(&arguments));
        }
    }
    assert!(compared > seeds * RUNS / 2, "only {compared} runs were defined");
}
