//! Random chains of integer operations, thick with the masks, shifts and casts that the folds look for.

use std::fmt::Write;

use fastrand::Rng;
use warpwave_interpreter::Argument;

use crate::harness::Optimized;

const WIDTHS: [u32; 6] = [1, 8, 16, 24, 32, 64];

fn interesting(random: &mut Rng) -> u64 {
    let (low, high) = (random.u32(0..8) * 8, random.u32(0..64));
    match random.u8(0..6) {
        0 => random.u64(0..4),
        1 => random.u64(0..4).wrapping_neg(),
        2 => 1 << high,
        3 => u64::MAX >> high,
        4 => 0xFF << low,
        _ => random.u64(..),
    }
}

struct Chain {
    random: Rng,
    text: String,
    widths: Vec<u32>,
}

impl Chain {
    fn define(&mut self, width: u32, instruction: &str) {
        writeln!(self.text, "  %v{} = {instruction}", self.widths.len()).unwrap();
        self.widths.push(width);
    }

    fn constant(&mut self, width: u32) -> String {
        ((interesting(&mut self.random) << (64 - width)) as i64 >> (64 - width)).to_string()
    }

    fn operand(&mut self, width: u32) -> String {
        let skipped = self.random.usize(0..4);
        let earlier = (0..self.widths.len()).rev().filter(|&index| self.widths[index] == width).nth(skipped);
        earlier.filter(|_| self.random.bool()).map_or_else(|| self.constant(width), |index| format!("%v{index}"))
    }

    fn step(&mut self) {
        let index = self.widths.len() - 1 - self.random.usize(0..3).min(self.random.usize(0..3));
        let (width, left) = (self.widths[index], format!("i{} %v{index}", self.widths[index]));
        let pick = |random: &mut Rng, words: &'static str| random.choice(words.split(',').collect::<Vec<_>>()).unwrap();
        match self.random.u8(0..10) {
            0..=3 => {
                let op = pick(&mut self.random, "and,and,and,or,or,xor,add,add nsw,add nuw,sub,sub nsw,mul,mul nsw");
                let right = self.operand(width);
                self.define(width, &format!("{op} {left}, {right}"));
            }
            4 | 5 => {
                let amount = self.random.choice([1, 8, 8, 16, 16, 24, 32, 63]).unwrap() % width;
                let op = pick(&mut self.random, "shl,shl,lshr,ashr");
                self.define(width, &format!("{op} {left}, {amount}"));
            }
            6 | 7 => {
                let to = self.random.choice(WIDTHS.into_iter().filter(|&to| to != width).collect::<Vec<_>>()).unwrap();
                let op = if to < width { "trunc" } else { pick(&mut self.random, "zext,sext") };
                self.define(to, &format!("{op} {left} to i{to}"));
            }
            8 => {
                let predicate = pick(&mut self.random, "eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge");
                let [right, if_true, if_false] = [(); 3].map(|()| self.operand(width));
                self.define(1, &format!("icmp {predicate} {left}, {right}"));
                let condition = self.widths.len() - 1;
                self.define(width, &format!("select i1 %v{condition}, i{width} {if_true}, i{width} {if_false}"));
            }
            _ if width > 1 => {
                let (op, by) = (pick(&mut self.random, "udiv,urem,sdiv,srem"), self.random.choice([1, 2, 3, 8, 100]));
                self.define(width, &format!("{op} {left}, {}", by.unwrap()));
            }
            _ => {}
        }
    }
}

#[test]
fn random_chains_keep_their_values() {
    for seed in 0..400 {
        let text = "define void @f(ptr %out, i64 %v0, i32 %v1, i16 %v2) {\n".to_owned();
        let mut chain = Chain { random: Rng::with_seed(seed), text, widths: vec![64, 32, 16] };
        (0..30).for_each(|_| chain.step());
        let Chain { mut random, mut text, widths } = chain;
        for (index, width) in widths.iter().enumerate() {
            writeln!(text, "  %p{index} = getelementptr i64, ptr %out, i32 {index}").unwrap();
            writeln!(text, "  store i{width} %v{index}, ptr %p{index}, align 8").unwrap();
        }
        let optimized = Optimized::new(&(text + "  ret void\n}"));
        for _ in 0..4 {
            let [first, second, third] = [(); 3].map(|()| Argument::Bits(interesting(&mut random).into()));
            optimized.check(&[Argument::Buffer(vec![0; 8 * widths.len()]), first, second, third]);
        }
    }
}

#[test]
fn taking_a_word_apart_and_together_leaves_nothing() {
    let optimized = Optimized::new(
        "define i64 @f(i64 %x) {
           %low = trunc i64 %x to i32
           %shifted = lshr i64 %x, 32
           %high = trunc i64 %shifted to i32
           %wide_low = zext i32 %low to i64
           %wide_high = zext i32 %high to i64
           %placed = shl i64 %wide_high, 32
           %whole = or i64 %placed, %wide_low
           ret i64 %whole
         }",
    );
    assert!(optimized.check(&[Argument::Bits(0x1234_5678_9ABC_DEF0)]));
    assert_eq!(optimized.function.instructions().count(), 1);
}
