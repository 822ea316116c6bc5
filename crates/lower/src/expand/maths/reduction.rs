//! Takes whole quarter turns out of an angle, exactly for any size.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use warpwave_ir::FloatPredicate::Oge;
use warpwave_ir::{Intrinsic, Op, Type};

use super::pair::{Pair, Precise};
use crate::expand::Term;

pub const QUARTER_TURN: Precise = [FRAC_PI_2, 6.123233995736766e-17];
/// What that still falls short by.
const QUARTER_TURN_REST: f64 = -1.4973849048591698e-33;

/// The bits of 2/π after the point.
#[rustfmt::skip]
const TURNS: [u64; 19] = [
    0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0,
    0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4,
    0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
];

/// For a number that is not negative: how many quarter turns, in the low two bits of an `i32`, and the angle left,
/// which is about an eighth of a turn at most. It is NaN for an infinity.
pub fn reduce<'e, 'f>(x: Term<'e, 'f>) -> (Term<'e, 'f>, Pair<'e, 'f>) {
    let is_large = x.fcmp(Oge, x.power_of_two(x.pick(16, 30))) & x.is_finite();
    let flatten = |(quarters, rest): (_, Pair<'e, 'f>)| [quarters, rest.high, rest.low];
    let [quarters, high, low] = is_large.branch(|| flatten(of_large(x)), || flatten(of_small(x)));
    (quarters, Pair { high, low }.normalized())
}

/// Cody and Waite's way, with a quarter turn in three parts.
fn of_small<'e, 'f>(x: Term<'e, 'f>) -> (Term<'e, 'f>, Pair<'e, 'f>) {
    let ([high, low], turn) = (QUARTER_TURN, x.precise(QUARTER_TURN));
    let after_first = high - f64::from(high as f32);
    let third = x.pick(after_first - f64::from((after_first + low) as f32) + low, QUARTER_TURN_REST);
    let count = (x * x.number(FRAC_2_PI)).call(Intrinsic::Rint, &[]);
    let rest = (-count).fma(turn.high, x).exactly() + (-count).exact_product(turn.low);
    (count.cast(Op::FpToSi, Type::I32), Pair { low: (-count).fma(x.number(third), rest.low), ..rest })
}

/// Payne and Hanek's way: the significand times the three words of 2/π that matter at its exponent.
fn of_large<'e, 'f>(x: Term<'e, 'f>) -> (Term<'e, 'f>, Pair<'e, 'f>) {
    let (format, width, bits) = (x.format(), x.width(), x.bits());
    let wide = Type::int(3 * width);
    let significand = (bits & (bits.bit(format.fraction) - 1)) | bits.bit(format.fraction);
    // The bits before these give whole turns. The table starts with a word of zeros.
    let first_bit =
        (bits >> format.fraction).resize(Type::I32) + (width as i32 - 2 - format.bias - format.fraction as i32);
    let words = four_words(bits, first_bit >> width.ilog2());
    let word = |index: usize| words[index].call(Intrinsic::Fshl, &[words[index + 1], first_bit.resize_like(bits)]);
    let window = (word(0).resize(wide) << (2 * width)) | (word(1).resize(wide) << width) | word(2).resize(wide);
    let product = significand.resize(wide) * window;
    let quarters = (((product >> (3 * width - 3)).resize(Type::I32)) + 1) >> 1;

    // The fraction has a sign, and goes to floats in three pieces that are each exact.
    let (fraction, piece_bits) = (product << 2, 3 * width / 4);
    let piece = |index: u32| {
        let piece = (fraction >> (3 * width - piece_bits * (index + 1))).resize(Type::int(piece_bits));
        let whole = piece.resize_as(format.integer(), index == 0).cast(Op::SiToFp, x.ty());
        whole.times(x.power_of_two(-((piece_bits * (index + 1)) as i32)))
    };
    let fraction = piece(0).exact_sum(piece(1)) + piece(2).exactly();
    (quarters, fraction * x.precise(QUARTER_TURN))
}

/// The table's words from `first` on, as wide as `model`. Each bit of the index halves the choices.
fn four_words<'e, 'f>(model: Term<'e, 'f>, first: Term<'e, 'f>) -> Vec<Term<'e, 'f>> {
    let halves = TURNS.iter().flat_map(|word| [word >> 32, word & 0xFFFF_FFFF]);
    let (table, steps): (Vec<u64>, _) =
        if model.width() == 32 { (halves.take(7).collect(), 3) } else { (TURNS.into(), 5) };
    let mut words: Vec<_> = [0].into_iter().chain(table).map(|word| model.constant(word)).collect();
    for distance in (0..steps).rev().map(|step| 1usize << step) {
        let moves = (first & distance as u32).differs(0);
        let choose =
            |index: usize| words.get(index + distance).map_or(words[index], |&far| moves.select(far, words[index]));
        words = (0..distance + 3).map(choose).collect();
    }
    words
}
