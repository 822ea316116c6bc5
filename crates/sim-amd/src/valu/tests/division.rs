//! The usual sequences for division give correctly rounded quotients.

use warpwave_float::{F32, F64, Format, Rounding};

use super::cdna;

/// `v0 = v2 / v4`.
const SINGLE: &str = "
    v_div_scale_f32 v6, s[0:1], v4, v4, v2
    v_div_scale_f32 v7, vcc, v2, v4, v2
    v_rcp_f32 v8, v6
    v_fma_f32 v9, -v6, v8, 1.0
    v_fmac_f32 v8, v9, v8
    v_mul_f32 v9, v7, v8
    v_fma_f32 v10, -v6, v9, v7
    v_fmac_f32 v9, v10, v8
    v_fma_f32 v6, -v6, v9, v7
    v_div_fmas_f32 v6, v6, v8, v9
    v_div_fixup_f32 v0, v6, v4, v2";

const DOUBLE: &str = "
    v_div_scale_f64 v[6:7], s[0:1], v[4:5], v[4:5], v[2:3]
    v_div_scale_f64 v[12:13], vcc, v[2:3], v[4:5], v[2:3]
    v_rcp_f64 v[8:9], v[6:7]
    v_fma_f64 v[10:11], -v[6:7], v[8:9], 1.0
    v_fmac_f64 v[8:9], v[8:9], v[10:11]
    v_fma_f64 v[10:11], -v[6:7], v[8:9], 1.0
    v_fmac_f64 v[8:9], v[8:9], v[10:11]
    v_mul_f64 v[10:11], v[12:13], v[8:9]
    v_fma_f64 v[6:7], -v[6:7], v[10:11], v[12:13]
    v_div_fmas_f64 v[6:7], v[6:7], v[8:9], v[10:11]
    v_div_fixup_f64 v[0:1], v[6:7], v[4:5], v[2:3]";

/// Favours the ends of the range, and fractions that end in a run of zeros or ones.
fn awkward(format: Format, random: &mut fastrand::Rng) -> u64 {
    let top = format.exponent(format.infinity()) as u64;
    let near = random.u64(..4) * random.u64(..20) / 2;
    let exponent = [near, top - near, top / 2 + near - 10, random.u64(..=top)][random.usize(..4)];
    let run = (1 << random.u32(..=format.fraction_bits())) - 1;
    let bits = random.u64(..);
    let fraction = format.fraction([bits, bits | run, bits & !run, bits & run, 0, !0][random.usize(..6)]);
    format.with_sign(exponent << format.fraction_bits() | fraction, random.bool())
}

fn check(format: Format, text: &str) {
    let (mut wave, mut random) = (cdna(), fastrand::Rng::with_seed(7));
    for _ in 0..300 {
        let operands: [[u64; 2]; 64] = std::array::from_fn(|_| [(); 2].map(|()| awkward(format, &mut random)));
        wave.fill(2, |lane| operands[lane][0]).fill(4, |lane| operands[lane][1]).run(text);
        for (lane, [a, b]) in operands.into_iter().enumerate() {
            let (got, expected) = (wave.value(0, lane), format.div(a, b, Rounding::Nearest));
            let both_nan = format.is_nan(got) && format.is_nan(expected);
            assert!(got == expected || both_nan, "{a:#x} / {b:#x} gave {got:#x}, not {expected:#x}");
        }
    }
}

#[test]
fn single() {
    check(F32, SINGLE);
}

#[test]
fn double() {
    check(F64, DOUBLE);
}
