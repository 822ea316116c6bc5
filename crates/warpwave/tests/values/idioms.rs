//! Integer expressions that a back end may match as a whole, on uniform and on divergent inputs.
//!
//! Only the final values are compared, so that the steps between have no other user. An expression is in prefix
//! notation over `x`, `y` and `z`; `W` is the width. `WARPWAVE_ROUNDS=N` runs N times as many programs.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;

use crate::{THREADS, check_amd};

const IDIOMS: &str = "add add x y z, add shl x 3 y, add y shl x 9, shl add x y 2, add xor x y z, add mul x y z, \
    add mul x y -7, mul x 17, mul x -1, add mul and x 4095 lshr y 12 z, add mul sext8 x sext16 y z, \
    add mul zext32 x zext32 y z, add mul sext32 x sext32 y z, mul sext32 x -3, mul zext32 x y, add shl sext32 x 3 y, \
    add shl zext32 x 12 y, add zext32 x zext32 y, add sext32 x 5000, add shl x 32 y, sub x shl y 32, \
    or shl x 5 y, or and x 240 y, or or x y z, xor xor x y z, xor xor x y -1, xor xor x -1 y, and xor x -1 y, \
    or xor x -1 y, xor and x y -1, xor or x y -1, or and x z and y xor z -1, or and x 4080 and y -4081, \
    xor and xor x y z y, or shl x 7 lshr y 25, or shl x 3 lshr x 61, add and x 15 shl y 4, \
    and lshr x 5 63, and ashr x 9 255, ashr shl x 4 9, lshr shl x 3 7, lshr and x 65520 4, lshr and lshr x 2 255 3, \
    sext8 lshr x 8, sext16 ashr x 3, zext16 sext8 x, zext32 lshr x 7, lshr zext32 x 5, ashr sext32 x 5, ashr x 40, \
    shl x and y 15, lshr x and y 15, ashr x and y 15, shl x urem y W, ashr x urem y W, lshr shl x 32 9, \
    or and x 255 shl and y 255 8, or and x 65535 shl y 16, or lshr x 16 and y -65536, \
    or or shl x 24 and shl x 8 16711680 or and lshr x 8 65280 and lshr x 24 255, \
    add and x 255 and lshr y 8 255, sub sext8 x ashr y 16, xor lshr x 24 zext16 y, ult and x 255 lshr y 24, \
    or zext16 add x y shl add lshr x 16 lshr y 16 16, or zext16 sub x 3 shl sub lshr x 16 7 16, \
    or zext16 mul x lshr y 16 shl mul lshr x 16 y 16, \
    umin umin x y z, smax smax x y z, smin smax x y z, umax umin x y z, smin smax x -5 100, smax smin x 9 -900, \
    umin umax x 7 300, umin umax x 300 7, add ctpop x y, add ctpop x ctpop y, ctlz zext32 x, cttz shl x 9, abs x, \
    fshl x y z, fshl x x z, fshr x y z, fshl x y 8, uadd.sat x y, usub.sat x y, sadd.sat x y, ssub.sat x 9, \
    add x ult y z, add x uge y z, sub x slt y z, add add x y eq z 0, sub sub x y ugt z x, ult add x y x, ugt sub x y x, \
    or ult add x y x ult add add x y ult z y add x y, or ugt sub x y x ugt sub sub x y ult z y sub x y, \
    slt x y, sle x y, ugt x y, sgt x -1, slt x 0, ult x 4294967296, slt sext32 x sext32 y, slt zext32 x zext32 y, \
    ult sext32 x -9, eq and x 64 0, ne and x y 0, sge lshr x 1 lshr y 1, select x y z, select slt x y 0 -1, \
    udiv x or y 1, urem x or lshr y 9 1, sdiv ashr x 1 or y 1, srem ashr x 1 or sext16 y 1, udiv x or and y 255 1, \
    udiv and x 1048575 or y 1, sdiv sext16 x or sext8 y 1, urem x or zext32 y 1, udiv x or lshr y 30 1, \
    sdiv sext32 ashr x 1 or sext32 y 1, srem sext32 x or sext16 y 257, udiv mul zext16 x or zext16 y 1 or zext16 y 1, \
    udiv sub mul zext32 x or zext32 y 1 1 or zext32 y 1, udiv x 7, sdiv x -10";

const UNARY: [&str; 11] =
    ["zext8", "zext16", "zext32", "sext8", "sext16", "sext32", "ctpop", "ctlz", "cttz", "abs", "bswap"];
const BINARY: [&str; 16] =
    ["add", "add", "sub", "mul", "and", "and", "or", "or", "xor", "umin", "smax", "ult", "sge", "eq", "smin", "umax"];
const SHIFTS: [&str; 3] = ["shl", "lshr", "ashr"];
const CONSTANTS: [i64; 14] =
    [0, 1, -1, 5, -9, 255, 0xff00, 0xffff, -0x10000, 0xff_ffff, 1 << 31, 0xffff_ffff, 1 << 32, 77];

/// A value of the program, with what each thread has in it.
#[derive(Clone)]
struct Term {
    name: String,
    values: Vec<u64>,
}

struct Program {
    width: u32,
    text: String,
    inputs: Vec<Term>,
    /// The name of each instruction so far, which its repetitions share.
    names: HashMap<String, String>,
}

impl Program {
    fn instruction(&mut self, text: String) -> String {
        let name = format!("%v{}", self.names.len());
        let add = |text: &String| writeln!(self.text, "{name} = {text}").map(|()| name).unwrap();
        self.names.entry(text).or_insert_with_key(add).clone()
    }

    /// Truncates to `bits`, and extends to the width again.
    fn narrowed(&mut self, name: &str, extension: &str, bits: u32) -> String {
        let width = self.width;
        if bits >= width {
            return name.into();
        }
        let narrow = self.instruction(format!("trunc i{width} {name} to i{bits}"));
        self.instruction(format!("{extension} i{bits} {narrow} to i{width}"))
    }

    fn expression<'a>(&mut self, words: &mut impl Iterator<Item = &'a str>) -> Term {
        let (word, width) = (words.next().unwrap(), self.width);
        if let Some(index) = ["x", "y", "z"].iter().position(|&name| name == word) {
            return self.inputs[index].clone();
        }
        if let Some(number) = word.parse::<i64>().ok().or((word == "W").then_some(width.into())) {
            return self.constant(number as u64);
        }
        let count = if UNARY.contains(&word) { 1 } else { 2 + usize::from(matches!(word, "select" | "fshl" | "fshr")) };
        let mut operands: Vec<_> = (0..count).map(|_| self.expression(words)).collect();
        if SHIFTS.contains(&word) && !operands[1].name.starts_with('%') {
            operands[1] = self.constant(operands[1].values[0] % u64::from(width));
        }
        let at = |thread: usize| std::array::from_fn(|index| operands.get(index).map_or(0, |term| term.values[thread]));
        let values = (0..THREADS as usize).map(|thread| evaluate(word, width, at(thread))).collect();
        Term { name: self.operation(word, &operands), values }
    }

    fn constant(&self, bits: u64) -> Term {
        Term { name: signed(bits, self.width).to_string(), values: vec![cut(bits, self.width); THREADS as usize] }
    }

    fn operation(&mut self, op: &str, operands: &[Term]) -> String {
        let (w, names): (_, Vec<_>) = (self.width, operands.iter().map(|term| term.name.as_str()).collect());
        let arguments = format!("i{w} {}", names.join(&format!(", i{w} ")));
        let text = match op {
            _ if op[1..].starts_with("ext") => return self.narrowed(names[0], &op[..4], op[4..].parse().unwrap()),
            "eq" | "ne" | "ult" | "ugt" | "uge" | "slt" | "sle" | "sgt" | "sge" => {
                format!("zext i1 {} to i{w}", self.instruction(format!("icmp {op} i{w} {}", names.join(", "))))
            }
            "select" => {
                let condition = self.instruction(format!("trunc i{w} {} to i1", names[0]));
                format!("select i1 {condition}, i{w} {}, i{w} {}", names[1], names[2])
            }
            "add" | "sub" | "mul" | "and" | "or" | "xor" | "shl" | "lshr" | "ashr" | "udiv" | "urem" | "sdiv"
            | "srem" => {
                format!("{op} i{w} {}", names.join(", "))
            }
            "ctlz" | "cttz" | "abs" => format!("call i{w} @llvm.{op}.i{w}({arguments}, i1 false)"),
            _ => format!("call i{w} @llvm.{op}.i{w}({arguments})"),
        };
        self.instruction(text)
    }
}

fn cut(bits: u64, width: u32) -> u64 {
    bits & u64::MAX >> (64 - width)
}

fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

fn evaluate(op: &str, width: u32, [a, b, c]: [u64; 3]) -> u64 {
    let ([x, y], half) = ([a, b].map(|bits| i128::from(signed(bits, width))), 1i128 << (width - 1));
    let (both, by) = (u128::from(a) << width | u128::from(b), (c % u64::from(width)) as u32);
    let result = match op {
        _ if op.starts_with("zext") => cut(a, op[4..].parse().unwrap()),
        _ if op.starts_with("sext") => signed(a, op[4..].parse().unwrap()) as u64,
        "add" => (x + y) as u64,
        "sub" => (x - y) as u64,
        "mul" => (x * y) as u64,
        "udiv" => a / b,
        "urem" => a % b,
        "sdiv" => (x / y) as u64,
        "srem" => (x % y) as u64,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "shl" => a << b,
        "lshr" => a >> b,
        "ashr" => (x >> b) as u64,
        "fshl" => (both << by >> width) as u64,
        "fshr" => (both >> by) as u64,
        "umin" => a.min(b),
        "umax" => a.max(b),
        "smin" => x.min(y) as u64,
        "smax" => x.max(y) as u64,
        "uadd.sat" => a.saturating_add(b).min(cut(u64::MAX, width)),
        "usub.sat" => a.saturating_sub(b),
        "sadd.sat" => (x + y).clamp(-half, half - 1) as u64,
        "ssub.sat" => (x - y).clamp(-half, half - 1) as u64,
        "abs" => x.unsigned_abs() as u64,
        "bswap" => a.swap_bytes() >> (64 - width),
        "ctpop" => a.count_ones().into(),
        "ctlz" => (a.leading_zeros() + width - 64).into(),
        "cttz" => a.trailing_zeros().min(width).into(),
        "select" => [c, b][a as usize & 1],
        "eq" | "ne" => ((a == b) == (op == "eq")).into(),
        "ult" | "uge" => ((a < b) == (op == "ult")).into(),
        "slt" | "sge" => ((x < y) == (op == "slt")).into(),
        "sgt" | "sle" => ((x > y) == (op == "sgt")).into(),
        "ugt" => (a > b).into(),
        _ => panic!("{op}"),
    };
    cut(result, width)
}

fn random_input(rng: &mut Rng) -> u64 {
    match rng.u8(..6) {
        0 => rng.choice(CONSTANTS).unwrap() as u64,
        1 => (rng.i64(..) >> rng.u32(..64)) as u64,
        _ => rng.u64(..),
    }
}

/// Input `i` is uniform if `uniform` has bit `i`.
fn check_expressions(rng: &mut Rng, width: u32, uniform: u8, expressions: &[impl AsRef<str>]) {
    const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
    let threads = THREADS as usize;
    let table: Vec<u64> = (0..3 * threads).map(|_| random_input(rng)).collect();
    let mut program = Program { width, text: String::new(), inputs: Vec::new(), names: HashMap::new() };
    for (index, row) in table.chunks(threads).enumerate() {
        let is_uniform = uniform >> index & 1 != 0;
        let place = format!("i32 {index}, i32 {}", if is_uniform { "0" } else { "%t" });
        let address = program.instruction(format!("getelementptr [{threads} x i64], ptr addrspace(4) @table, {place}"));
        let name = program.instruction(format!("load i{width}, ptr addrspace(4) {address}, align 8"));
        let values = row.iter().map(|&own| cut(if is_uniform { row[0] } else { own }, width)).collect();
        program.inputs.push(Term { name, values });
    }
    let mut hash = Term { name: "0".into(), values: vec![0; threads] };
    for expression in expressions {
        writeln!(program.text, "; {}", expression.as_ref()).unwrap();
        let term = program.expression(&mut expression.as_ref().split_whitespace());
        let wide =
            if width == 64 { term.name } else { program.instruction(format!("zext i{width} {} to i64", term.name)) };
        let mixed = program.instruction(format!("sub i64 {}, {wide}", hash.name));
        hash.name = program.instruction(format!("mul i64 {mixed}, {}", FACTOR as i64));
        hash.values
            .iter_mut()
            .zip(term.values)
            .for_each(|(hash, value)| *hash = hash.wrapping_sub(value).wrapping_mul(FACTOR));
    }
    let table: Vec<_> = table.iter().map(|&bits| format!("i64 {}", bits as i64)).collect();
    let globals = format!("@table = addrspace(4) constant [{} x i64] [{}]", table.len(), table.join(", "));
    let body = format!("{}%high = lshr i64 {}, 32\n%r = trunc i64 %high to i32\nret i32 %r", program.text, hash.name);
    check_amd(&globals, &body, |thread| (hash.values[thread as usize] >> 32) as u32);
}

fn random_expression(rng: &mut Rng, depth: u32) -> String {
    let inner = |rng: &mut Rng| random_expression(rng, depth - 1);
    match if depth == 0 { 0 } else { rng.u8(..12) } {
        0 => rng.choice(["x", "y", "z"]).unwrap().into(),
        1 | 2 => format!("{} {}", rng.choice(UNARY).unwrap(), inner(rng)),
        3 | 4 => format!("{} {} {}", rng.choice(SHIFTS).unwrap(), inner(rng), rng.u8(..8) * 8),
        5 => format!("{} {} {}", rng.choice(SHIFTS).unwrap(), inner(rng), rng.u8(..64)),
        6 | 7 => format!("{} {} {}", rng.choice(BINARY).unwrap(), inner(rng), rng.choice(CONSTANTS).unwrap()),
        _ => format!("{} {} {}", rng.choice(BINARY).unwrap(), inner(rng), inner(rng)),
    }
}

/// Each width, with no uniform input, all, and some.
fn for_each_case(mut case: impl FnMut(&mut Rng, u32, u8)) {
    let rounds = std::env::var("WARPWAVE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for mut rng in (0..rounds).map(Rng::with_seed) {
        for width in [16, 32, 64] {
            [0, 7, rng.u8(1..7)].into_iter().for_each(|uniform| case(&mut rng, width, uniform));
        }
    }
}

#[test]
fn known_idioms() {
    let mut idioms: Vec<_> = IDIOMS.split(',').collect();
    for_each_case(|rng, width, uniform| {
        // In one program, expressions share their common steps.
        rng.shuffle(&mut idioms);
        idioms.chunks(12).for_each(|some| check_expressions(rng, width, uniform, some));
    });
}

#[test]
fn random_trees() {
    for_each_case(|rng, width, uniform| {
        for _ in 0..4 {
            let trees: Vec<_> = (0..12).map(|_| random_expression(rng, 4)).collect();
            check_expressions(rng, width, uniform, &trees);
        }
    });
}
