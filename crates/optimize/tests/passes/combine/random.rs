//! Random programs of arithmetic, branches and loops, which must give the same after the middle end.
//!
//! Operands are mostly recent values and a few constants, so that the patterns which rules look for come up often.

use std::fmt::Write;

use fastrand::Rng;
use warpwave_interpreter::Argument;

use crate::harness::{Optimized, seeds};

const INTEGERS: [&str; 6] = ["i1", "i8", "i32", "i32", "i64", "i64"];
const FLOATS: [&str; 3] = ["half", "float", "double"];
const NUMBERS: [i64; 22] =
    [0, 0, 1, 1, -1, -1, 2, 3, 4, 7, 8, 16, 24, 31, 32, -2, 127, -128, 255, 0x7FFF_FFFF, -0x8000_0000, i64::MIN];
const REALS: [&str; 9] = ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0", "1025.0", "0x3E70000000000000"];
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const RESULTS: usize = 200;

struct Program {
    rng: Rng,
    text: String,
    /// The values that are available, with their types.
    values: Vec<(&'static str, String)>,
    /// The type that most operations have.
    favourite: &'static str,
    block: String,
    names: usize,
    results: usize,
}

fn width(ty: &str) -> u32 {
    ty[1..].parse().unwrap()
}

impl Program {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn constant(&mut self, ty: &str) -> String {
        if FLOATS.contains(&ty) {
            return self.pick(&REALS).to_owned();
        }
        let unused = 64 - width(ty);
        (self.pick(&NUMBERS) << unused >> unused).to_string()
    }

    fn variable(&mut self, ty: &str) -> String {
        let reach = self.pick(&[1, 2, 3, 4, 20]);
        let recent: Vec<_> = self.values.iter().rev().filter(|value| value.0 == ty).take(reach).collect();
        self.rng.choice(recent).map(|value| value.1.clone()).unwrap_or_else(|| self.constant(ty))
    }

    fn operand(&mut self, ty: &str, percent_constant: u32) -> String {
        if self.rng.u32(..100) < percent_constant { self.constant(ty) } else { self.variable(ty) }
    }

    fn define(&mut self, ty: &'static str, what: &str) -> String {
        let name = format!("%{}", self.name());
        writeln!(self.text, "{name} = {what}").unwrap();
        self.values.push((ty, name.clone()));
        name
    }

    fn store(&mut self, ty: &str, value: &str) {
        let (address, offset) = (self.name(), self.results % RESULTS);
        self.results += 1;
        writeln!(self.text, "%{address} = getelementptr i64, ptr %out, i64 {offset}").unwrap();
        if ty == "i1" {
            writeln!(self.text, "%{address}.z = zext i1 {value} to i8\nstore i8 %{address}.z, ptr %{address}").unwrap();
        } else {
            writeln!(self.text, "store {ty} {value}, ptr %{address}").unwrap();
        }
    }

    fn comparison(&mut self, ty: &str, left: &str, right: &str) -> String {
        let predicate = self.pick(&PREDICATES);
        self.define("i1", &format!("icmp {predicate} {ty} {left}, {right}"))
    }

    fn integer(&mut self) {
        let ty = if self.rng.u8(..4) > 0 { self.favourite } else { self.pick(&INTEGERS) };
        let (left, right) = (self.operand(ty, 10), self.operand(ty, 50));
        let wrap = self.pick(&["", "", "", "nsw", "nsw", "nuw"]);
        let what = match self.rng.u8(..24) {
            0..=5 => format!("{} {wrap} {ty} {left}, {right}", self.pick(&["add", "add", "sub", "sub", "mul"])),
            6..=8 => format!("{} {ty} {left}, {right}", self.pick(&["and", "or", "xor"])),
            9 => format!("shl {wrap} {ty} {left}, {}", self.pick(&[1, 2, 8, 24, 31]) % width(ty)),
            10 => {
                format!("{} {ty} {left}, {}", self.pick(&["lshr", "ashr"]), self.pick(&[1, 2, 8, 24, 31]) % width(ty))
            }
            11 => format!("{} {ty} {left}, {right}", self.pick(&["shl", "lshr", "ashr"])),
            12 if ty != "i1" => {
                let divisor = self.define(ty, &format!("or {ty} {right}, 2"));
                format!("{} {ty} {left}, {divisor}", self.pick(&["udiv", "sdiv", "urem", "srem"]))
            }
            13 | 14 => return drop(self.comparison(ty, &left, &right)),
            15 => format!("select i1 {}, {ty} {left}, {ty} {right}", self.variable("i1")),
            16 => {
                let condition = self.comparison(ty, &left, &right);
                let mut arms = [left, if self.rng.bool() { right } else { self.operand(ty, 50) }];
                self.rng.shuffle(&mut arms);
                format!("select i1 {condition}, {ty} {}, {ty} {}", arms[0], arms[1])
            }
            17 => {
                let third = self.operand(ty, 80);
                let (a, b) = (self.comparison(ty, &left, &right), self.comparison(ty, &left, &third));
                let what = match self.rng.u8(..4) {
                    0 => format!("select i1 {a}, i1 {b}, i1 false"),
                    1 => format!("select i1 {a}, i1 true, i1 {b}"),
                    _ => format!("{} i1 {a}, {b}", self.pick(&["and", "or"])),
                };
                return drop(self.define("i1", &what));
            }
            18 => {
                let name = self.pick(&["smin", "smax", "umin", "umax", "sadd.sat", "usub.sat", "uadd.sat"]);
                format!("call {ty} @llvm.{name}.{ty}({ty} {left}, {ty} {right})")
            }
            19 => {
                let (name, pair) =
                    (self.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]), format!("{{{ty}, i1}}"));
                let both =
                    self.define("", &format!("call {pair} @llvm.{name}.with.overflow.{ty}({ty} {left}, {ty} {right})"));
                self.define("i1", &format!("extractvalue {pair} {both}, 1"));
                format!("extractvalue {pair} {both}, 0")
            }
            _ => {
                let from = self.pick(&INTEGERS);
                let cast = match width(from).cmp(&width(ty)) {
                    std::cmp::Ordering::Less => self.pick(&["zext", "sext"]),
                    std::cmp::Ordering::Equal => "bitcast",
                    std::cmp::Ordering::Greater => "trunc",
                };
                format!("{cast} {from} {} to {ty}", self.variable(from))
            }
        };
        self.define(ty, &what);
    }

    fn float(&mut self) {
        let index = self.rng.usize(..FLOATS.len());
        let ty = FLOATS[index];
        let (left, right) = (self.operand(ty, 25), self.operand(ty, 50));
        let what = match self.rng.u8(..11) {
            0..=2 => format!("{} {ty} {left}, {right}", self.pick(&["fadd", "fsub", "fmul", "fdiv"])),
            3 => format!("fneg {ty} {left}"),
            4 if index > 0 => format!("fpext {} {} to {ty}", FLOATS[index - 1], self.variable(FLOATS[index - 1])),
            5 if index < 2 => format!("fptrunc {} {} to {ty}", FLOATS[index + 1], self.variable(FLOATS[index + 1])),
            6 => {
                let predicate = self.pick(&["oeq", "olt", "oge", "one", "ord", "uno", "ule", "une"]);
                return drop(self.define("i1", &format!("fcmp {predicate} {ty} {left}, {right}")));
            }
            7 => return drop(self.define("i32", &format!("fptosi {ty} {left} to i32"))),
            9 => format!("select i1 {}, {ty} {left}, {ty} {right}", self.variable("i1")),
            8 => {
                let (suffix, addend) = (["f16", "f32", "f64"][index], self.operand(ty, 50));
                format!("call {ty} @llvm.fma.{suffix}({ty} {left}, {ty} {right}, {ty} {addend})")
            }
            _ => {
                let from = self.pick(&INTEGERS);
                format!("{} {from} {} to {ty}", self.pick(&["sitofp", "uitofp"]), self.operand(from, 20))
            }
        };
        self.define(ty, &what);
    }

    fn enter(&mut self, block: &str) {
        writeln!(self.text, "{block}:").unwrap();
        block.clone_into(&mut self.block);
    }

    fn branches(&mut self, depth: u32) {
        let ty = self.favourite;
        let (left, right) = (self.variable(ty), self.operand(ty, 60));
        let condition = self.comparison(ty, &left, &right);
        let [yes, no, join] = [(); 3].map(|()| self.name());
        writeln!(self.text, "br i1 {condition}, label %{yes}, label %{no}").unwrap();
        let (outside, ty) = (self.values.len(), self.pick(&["i1", "i8", "i32", "i64", "i64", "double"]));
        let [first, second] = [yes, no].map(|arm| {
            self.enter(&arm);
            self.statements(4, depth + 1);
            let entry = format!("[{}, %{}]", self.operand(ty, 30), self.block);
            writeln!(self.text, "br label %{join}").unwrap();
            self.values.truncate(outside);
            entry
        });
        self.enter(&join);
        self.define(ty, &format!("phi {ty} {first}, {second}"));
    }

    /// A loop on a counter that may wrap, which a second one ends in time.
    fn repeat(&mut self, depth: u32) {
        let (ty, before) = (self.favourite, self.block.clone());
        let [start, step, end] = [70, 80, 70].map(|percent| self.operand(ty, percent));
        let [head, latch, last, exit, next, turns] = [(); 6].map(|()| self.name());
        writeln!(self.text, "br label %{head}").unwrap();
        self.enter(&head);
        let counter = self.define(ty, &format!("phi {ty} [{start}, %{before}], [%{next}, %{last}]"));
        writeln!(self.text, "%{turns} = phi i32 [%limit, %{before}], [%{turns}.less, %{last}]").unwrap();
        self.statements(5, depth + 1);
        let op = self.pick(&["add", "add", "add nsw", "sub", "sub nsw", "lshr", "shl nsw", "sdiv"]);
        let predicate = self.pick(&PREDICATES);
        writeln!(
            self.text,
            "br label %{latch}
             {latch}:
             %{turns}.less = sub i32 %{turns}, 1
             %{turns}.done = icmp eq i32 %{turns}, 0
             br i1 %{turns}.done, label %{exit}, label %{last}
             {last}:
             %{next} = {op} {ty} {counter}, {step}
             %{next}.again = icmp {predicate} {ty} %{next}, {end}
             br i1 %{next}.again, label %{head}, label %{exit}"
        )
        .unwrap();
        self.enter(&exit);
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for index in 0..count {
            match self.rng.u8(..40) {
                0 | 1 if depth < 2 => self.branches(depth),
                2 if depth < 2 => self.repeat(depth),
                3..=8 => self.float(),
                _ => self.integer(),
            }
            if let Some((ty, value)) =
                self.values.last().cloned().filter(|_| index + 1 == count || self.rng.u8(..3) == 0)
            {
                self.store(ty, &value);
            }
        }
    }
}

fn program(seed: u64) -> String {
    let parameters = [("i8", "%a"), ("i32", "%b"), ("i32", "%c"), ("i64", "%d"), ("float", "%e")];
    let mut rng = Rng::with_seed(seed);
    let mut program = Program {
        favourite: INTEGERS[rng.usize(1..INTEGERS.len())],
        rng,
        text: "define void @f(ptr %out, i32 %limit, i8 %a, i32 %b, i32 %c, i64 %d, float %e) {\n".to_owned(),
        values: parameters.map(|(ty, name)| (ty, name.to_owned())).to_vec(),
        block: String::new(),
        names: 0,
        results: 0,
    };
    program.enter("entry");
    program.statements(30, 0);
    program.text + "ret void\n}\n"
}

#[test]
fn random_programs_keep_their_meaning() {
    let programs = seeds(400);
    let mut compared = 0;
    for seed in 0..programs {
        let (optimized, mut rng) = (Optimized::new(&program(seed)), Rng::with_seed(seed));
        for _ in 0..8 {
            let mut arguments = vec![Argument::Buffer(vec![0; 8 * RESULTS]), Argument::Bits(rng.u128(..5))];
            for _ in 0..5 {
                let near = NUMBERS[rng.usize(..NUMBERS.len())].wrapping_add(rng.i64(-1..=1));
                arguments.push(Argument::Bits(if rng.u8(..5) == 0 { rng.u128(..) } else { near as u128 }));
            }
            compared += u64::from(optimized.check(&arguments));
        }
    }
    assert!(compared > 3 * programs, "only {compared} runs were defined");
}
