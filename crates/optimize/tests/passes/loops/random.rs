//! Random nests of loops with every predicate, width and kind of step, wrapping or not, with several exits.

use std::fmt::Write;

use fastrand::Rng;
use warpwave_interpreter::{Argument, Interpreter};
use warpwave_ir::IntPredicate;

use crate::harness::{Optimized, seeds};

const HINTS: &str = r#"
    !0 = distinct !{!0}
    !1 = distinct !{!1, !{!"llvm.loop.mustprogress"}}
    !2 = distinct !{!2, !{!"llvm.loop.unroll.count", i32 3}}
    !3 = distinct !{!3, !{!"llvm.loop.unroll.count", i32 4}}
    !4 = distinct !{!4, !{!"llvm.loop.unroll.enable"}}
    !5 = distinct !{!5, !{!"llvm.loop.unroll.disable"}}"#;
/// Hides lines that make a stray access undefined. The interpreter would let it reach another object.
const CHECK: &str = ";check ";
const BUFFER_BYTES: usize = 512;
/// Many of the loops never end, and the interpreter is slow.
const STEPS: u64 = 800;

/// A variable in memory, as front ends leave them.
#[derive(Clone)]
struct Variable {
    slot: String,
    width: u32,
}

struct Generator {
    rng: Rng,
    slots: String,
    code: String,
    names: u32,
    variables: Vec<Variable>,
    /// Where each loop around this place ends.
    exits: Vec<String>,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn line(&mut self, text: String) {
        writeln!(self.code, "  {text}").unwrap();
    }

    fn value(&mut self, text: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {text}"));
        name
    }

    fn label(&mut self, name: &str) {
        writeln!(self.code, "{}:", &name[1..]).unwrap();
    }

    fn declare(&mut self, width: u32, start: &str) -> Variable {
        let variable = Variable { slot: self.name(), width };
        writeln!(self.slots, "  {0} = alloca i{width}\n  store i{width} 0, ptr {0}", variable.slot).unwrap();
        self.line(format!("store i{width} {start}, ptr {}", variable.slot));
        self.variables.push(variable.clone());
        variable
    }

    fn read(&mut self, variable: &Variable, width: u32) -> String {
        let value = self.value(format!("load i{}, ptr {}", variable.width, variable.slot));
        let cast = if width < variable.width { "trunc" } else { self.pick(&["sext", "zext"]) };
        if width == variable.width {
            value
        } else {
            self.value(format!("{cast} i{} {value} to i{width}", variable.width))
        }
    }

    /// Mostly one of the latest.
    fn any_variable(&mut self, width: u32) -> String {
        let back = self.rng.usize(..self.variables.len()).min(self.rng.usize(..6));
        self.read(&self.variables[self.variables.len() - 1 - back].clone(), width)
    }

    fn near(&mut self, base: i64, width: u32) -> String {
        let number = base.wrapping_add(self.pick(&[0, 0, 0, 1, -1, 2, 4, 8, 12, 24, 60, -6, -24]));
        let constant = (number << (64 - width) >> (64 - width)).to_string();
        if self.rng.u8(..3) > 0 {
            return constant;
        }
        let variable = self.any_variable(width);
        self.value(format!("add i{width} {variable}, {constant}"))
    }

    fn step(&mut self, counter: &Variable, operation: &str, amount: &str) {
        let (old, width) = (self.read(counter, counter.width), counter.width);
        let new = self.value(format!("{operation} i{width} {old}, {amount}"));
        self.line(format!("store i{width} {new}, ptr {}", counter.slot));
    }

    fn mix(&mut self, value: &str) {
        let old = self.value("load i64, ptr %hash".into());
        let scaled = self.value(format!("mul i64 {old}, 31"));
        let new = self.value(format!("xor i64 {scaled}, {value}"));
        self.line(format!("store i64 {new}, ptr %hash"));
    }

    fn rare_condition(&mut self) -> String {
        let (value, mask) = (self.any_variable(32), self.pick(&[1, 7, 15]));
        let bits = self.value(format!("and i32 {value}, {mask}"));
        self.value(format!("icmp eq i32 {bits}, {}", mask / 2))
    }

    fn access(&mut self) {
        let (width, flags) = (self.pick(&[16, 32, 64]), self.pick(&["", "nsw", "nsw", "nuw"]));
        let (index, offset, scale) = (self.any_variable(width), self.pick(&["0", "1", "7"]), self.pick(&[1, 1, 3]));
        let index = self.value(format!("mul {flags} i{width} {index}, {scale}"));
        let index = self.value(format!("add {flags} i{width} {index}, {offset}"));
        let address = self.value(format!("getelementptr inbounds i16, ptr %middle, i{width} {index}"));
        let (end, inside) = (BUFFER_BYTES / 4, self.name());
        self.line(format!("{CHECK}{inside}.offset = add i{width} {index}, {end}"));
        self.line(format!("{CHECK}{inside} = icmp ult i{width} {inside}.offset, {}", 2 * end));
        self.line(format!("{CHECK}{inside}.wide = zext i1 {inside} to i32"));
        self.line(format!("{CHECK}{inside}.fault = udiv i32 1, {inside}.wide"));
        if self.rng.bool() {
            let value = self.any_variable(16);
            return self.line(format!("store i16 {value}, ptr {address}"));
        }
        let loaded = self.value(format!("load i16, ptr {address}"));
        let wide = self.value(format!("zext i16 {loaded} to i64"));
        self.mix(&wide);
    }

    fn statements(&mut self) {
        for _ in 0..self.rng.u8(..3) {
            match self.rng.u8(..8) {
                0 | 1 if self.exits.len() < 3 => self.repeat(),
                2 | 3 => self.access(),
                kind @ (4 | 5) => {
                    let (condition, then, next) = (self.rare_condition(), self.name(), self.name());
                    self.line(format!("br i1 {condition}, label {then}, label {next}"));
                    self.label(&then);
                    self.mix("5");
                    let target = if kind == 4 { &next } else { &self.exits[self.rng.usize(..self.exits.len())] };
                    self.line(format!("br label {target}"));
                    self.label(&next);
                }
                _ => {
                    let value = self.any_variable(64);
                    self.mix(&value);
                }
            }
        }
    }

    fn test(&mut self, counter: &Variable, bound: &str, descends: bool, [stay, leave]: [&str; 2], hint: &str) {
        use IntPredicate::*;
        let usual = self.pick(if descends { &[Ne, Sgt, Sge, Ugt, Uge] } else { &[Ne, Slt, Sle, Ult, Ule] });
        let (mut predicate, width) =
            (if self.rng.u8(..8) == 0 { self.pick(IntPredicate::ALL) } else { usual }, counter.width);
        let (is_swapped, is_inverted) = (self.rng.bool(), self.rng.bool());
        predicate = if is_swapped { predicate.swapped() } else { predicate };
        predicate = if is_inverted { predicate.inverse() } else { predicate };
        let value = self.read(counter, width);
        let (left, right) = if is_swapped { (bound, &*value) } else { (&*value, bound) };
        let mut condition = self.value(format!("icmp {} i{width} {left}, {right}", predicate.keyword()));
        if self.rng.u8(..8) == 0 {
            let (other, operation) = (self.rare_condition(), self.pick(&["and", "or", "xor"]));
            condition = self.value(format!("{operation} i1 {condition}, {other}"));
        }
        let (first, second) = if is_inverted { (leave, stay) } else { (stay, leave) };
        self.line(format!("br i1 {condition}, label {first}, label {second}{hint}"));
    }

    fn repeat(&mut self) {
        let width = self.pick(&[4, 8, 8, 16, 32, 32, 32, 64]);
        let base = self.pick(&[0, 0, 0, 0, 1 << (width - 1)]);
        let (start, bound, stride) = (self.near(base, width), self.near(base, width), self.near(1, width));
        let operation = self.pick(&["add", "add", "add nsw", "add nsw", "add nuw", "sub", "sub nsw", "shl", "lshr"]);
        let amount = self.pick(&["1", "1", "1", "-1", "2", "3", "-2", "4", &stride]);
        let descends = (operation.starts_with("sub") || operation == "lshr") != amount.starts_with('-');
        let other = self.near(0, 32);
        let (follower, counter) = (self.declare(32, &other), self.declare(width, &start));
        let (head, body, end) = (self.name(), self.name(), self.name());
        let (hint, tests_first) = (format!(", !llvm.loop !{}", self.pick(&[0, 0, 1, 1, 2, 3, 4, 5])), self.rng.bool());
        self.line(format!("br label {head}"));
        self.label(&head);
        if tests_first {
            self.test(&counter, &bound, descends, [&body, &end], "");
            self.label(&body);
        }
        self.exits.push(end.clone());
        self.statements();
        self.exits.pop();
        let (same, by) = (self.pick(&["add", "add nsw"]), self.pick(&["1", "-1", "2", "6"]));
        self.step(&follower, same, by);
        self.step(&counter, operation, amount);
        if tests_first {
            self.line(format!("br label {head}{hint}"));
        } else {
            self.test(&counter, &bound, descends, [&head, &end], &hint);
        }
        self.label(&end);
    }
}

fn program(seed: u64) -> String {
    let (slots, code, variables, exits) = Default::default();
    let mut generator = Generator { rng: Rng::with_seed(seed), slots, code, names: 0, variables, exits };
    generator.declare(32, "%a");
    generator.declare(32, "%b");
    for _ in 0..generator.rng.u8(1..3) {
        generator.repeat();
    }
    for _ in 0..generator.rng.u8(..3) {
        let value = generator.any_variable(64);
        generator.mix(&value);
    }
    let Generator { slots, code, .. } = generator;
    format!(
        "define i64 @f(ptr %buffer, i32 %a, i32 %b) {{
  %middle = getelementptr inbounds i8, ptr %buffer, i64 {}
  %hash = alloca i64
  store i64 1, ptr %hash
{slots}{code}  %result = load i64, ptr %hash
  ret i64 %result
}}{HINTS}",
        BUFFER_BYTES / 2
    )
}

#[test]
fn random_nests_keep_their_meaning() {
    let buffer: Vec<u8> = (0..BUFFER_BYTES).map(|index| (index * 37 % 251) as u8).collect();
    let mut compared = 0;
    for seed in 0..seeds(60) {
        let source = program(seed);
        let (optimized, checked) = (Optimized::new(&source), Optimized::new(&source.replace(CHECK, "")));
        for (a, b) in [(0, 0), (1, 9), (-3, 6), (i32::MAX - 5, i32::MAX)] {
            let arguments = [Argument::Buffer(buffer.clone()), Argument::Bits(a as u128), Argument::Bits(b as u128)];
            let outcome = Interpreter::new(checked.before()).with_step_limit(STEPS).run("f", &arguments);
            if outcome.is_ok() {
                compared += usize::from(optimized.check(&arguments));
            }
        }
    }
    assert!(compared as u64 > seeds(60) / 2, "{compared}");
}
