//! Matrices are placed element by element, as the manuals' layouts say, and compared with a plain product.

use warpwave_amd_isa::{Element, Kind, Matrix, Opcode, Type};
use warpwave_float::{BF16, E4M3_FNUZ, E5M2_FNUZ, F16, F32, F64, Rounding};

use super::{cdna, rdna, vector_opcodes, wave_of, wide_rdna};
use crate::wave::Wave;

/// The first registers of A, B, the indices of a sparse A, and both C and D.
const A: usize = 0;
const B: usize = 8;
const INDICES: usize = 16;
const D: usize = 32;

/// From -3 to 3, which every type holds exactly.
fn sample(seed: usize, block: usize, row: usize, column: usize) -> i32 {
    fastrand::Rng::with_seed((seed << 24 | block << 16 | row << 8 | column) as u64).i32(-3..=3)
}

/// The bits and their number.
fn encode(element: Element, value: i32) -> (u64, usize) {
    let format = match element {
        Element::F64 => F64,
        Element::F32 | Element::Xf32 => F32,
        Element::F16 => F16,
        Element::BF16 => BF16,
        Element::Fp8 => E4M3_FNUZ,
        Element::Bf8 => E5M2_FNUZ,
        Element::I32 => return ((value as u32).into(), 32),
        Element::I8 | Element::Iu8 => return ((value as u8).into(), 8),
        Element::Iu4 => return (value as u64 & 15, 4),
        _ => panic!("no test makes {element:?}"),
    };
    (format.round(value.into(), Rounding::Nearest), format.bits() as usize)
}

/// Sets an item of a lane, in registers that start as zero.
fn put(wave: &mut Wave, first: usize, (lane, item): (usize, usize), (value, bits): (u64, usize)) {
    let register = first + item * bits / 32;
    wave.vector[register][lane] |= (value as u32) << (item * bits % 32);
    wave.vector[register + 1][lane] |= (value >> 32) as u32;
}

fn positions(blocks: u8, rows: u8, columns: u8) -> impl Iterator<Item = (usize, usize, usize)> {
    let [blocks, rows, columns] = [blocks, rows, columns].map(usize::from);
    (0..blocks * rows * columns).map(move |n| (n / (rows * columns), n / columns % rows, n % columns))
}

/// The lane and the item of an element of D.
fn result_place(wave: &Wave, kind: Kind, shape: Matrix, (block, i, j): (usize, usize, usize)) -> (usize, usize) {
    if let Kind::Wmma(_) = kind {
        let (groups, spread) = (wave.lanes() / 16, 32 / encode(shape.result, 0).1);
        return (i % groups * 16 + j, i / groups * spread);
    }
    match (shape.m, shape.result) {
        (4, Element::F64) => (16 * i + 4 * block + j, 0),
        (_, Element::F64) => (16 * (i % 4) + j, i / 4),
        (4, _) => (4 * block + j, i),
        (16, _) => (16 * (i / 4) + j, 4 * block + i % 4),
        _ => (32 * (i / 4 % 2) + j, 16 * block + 4 * (i / 8) + i % 4),
    }
}

/// `sources` gives the blocks of A and of B that the modifiers make a block of D use.
fn check(mut wave: Wave, opcode: Opcode, modifiers: &str, sources: impl Fn(usize) -> (usize, usize)) {
    let (row, lanes) = (opcode.row(), wave.lanes());
    let shape @ Matrix { m, n, k, blocks, .. } = row.kind.matrix().unwrap();
    let (sparse, wmma) = (matches!(row.kind, Kind::Smfmac(_)), matches!(row.kind, Kind::Wmma(_)));
    // A sparse row keeps places 0 and 2, or 1 and 3, of every four.
    let kept = |i: usize, k: usize| !sparse || (i + k / 4 + k).is_multiple_of(2);
    let a = |block, i, k| if kept(i, k) { sample(0, block, i, k) } else { 0 };
    let across = usize::from(m) * usize::from(blocks);
    let run = if wmma { 16 } else { usize::from(k) * across / 64 };
    for (block, i, k) in positions(blocks, m, k) {
        let first_lane = k / run * across + block * usize::from(m) + i;
        for lane in (first_lane..lanes).step_by(if wmma { 16 } else { 64 }) {
            put(&mut wave, B, (lane, k % run), encode(shape.b, sample(1, block, k, i)));
            if kept(i, k) {
                let item = (k % run) >> usize::from(sparse);
                put(&mut wave, A, (lane, item), encode(shape.a, a(block, i, k)));
                put(&mut wave, INDICES, (lane, item), (k as u64 % 4, 2));
            }
        }
    }
    let mut expected = wave_of(wave.isa);
    for position @ (block, i, j) in positions(blocks, m, n) {
        let (place, c, (from_a, from_b)) =
            (result_place(&wave, row.kind, shape, position), sample(2, block, i, j), sources(block));
        let sum: i32 = (0..k.into()).map(|k| a(from_a, i, k) * sample(1, from_b, k, j)).sum();
        put(&mut wave, D, place, encode(shape.result, c));
        put(&mut expected, D, place, encode(shape.result, sum + c));
    }
    let range = |first: usize, ty: Type| format!("v[{first}:{}]", first + usize::from(ty.dwords(wave.isa.wave)) - 1);
    let third = range(if sparse { INDICES } else { D }, row.src[2]);
    let operands = [range(D, row.dst[0]), range(A, row.src[0]), range(B, row.src[1]), third].join(", ");
    wave.run(&format!("{} {operands} {modifiers}", row.name));
    assert!(wave.vector[D..] == expected.vector[D..], "{} {modifiers}", row.name);
}

#[test]
fn every_shape_and_type() {
    for wave in [cdna, rdna, wide_rdna] {
        for opcode in vector_opcodes(wave().isa) {
            let Some(shape) = opcode.row().kind.matrix() else { continue };
            let signs = if matches!(shape.a, Element::Iu8 | Element::Iu4) { "neg_lo:[1,1,0]" } else { "" };
            check(wave(), opcode, signs, |block| (block, block));
        }
    }
}

#[test]
fn broadcasts() {
    let opcode = Opcode::v_mfma_f32_16x16x4_4b_f16;
    check(cdna(), opcode, "cbsz:1 abid:1", |block| (block | 1, block));
    check(cdna(), opcode, "cbsz:2 abid:2 blgp:2", |block| (2, 2 + block % 2));
    check(cdna(), opcode, "blgp:3", |block| (block, (block + 1) % 4));
    check(cdna(), opcode, "blgp:5", |block| (block, 1));
}

#[test]
fn a_constant_fills_the_accumulator() {
    let mut wave = cdna();
    wave.fill(0, |_| 2f64.to_bits()).run("v_mfma_f64_16x16x4_f64 v[8:15], v[0:1], v[0:1], 1.0 neg:[1,0,0]");
    assert_eq!(wave.value(14, 63), (-15f64).to_bits());
}

#[test]
fn wmma_writes_one_half() {
    let mut wave = rdna();
    wave.fill(8, |_| 0x3c00_1234)
        .run("v_wmma_f16_16x16x16_f16 v[8:15], v[0:7], v[0:7], v[8:15] op_sel:[0,0,1] neg_lo:[0,0,1]");
    assert_eq!(wave.vector[8][5], 0xbc00_1234);
}
