//! Compares the operations with `rustc_apfloat` on seeded operands that favour the edges.

use fastrand::Rng;
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use warpwave_float::Rounding::{Down, Nearest, NearestAway, Up, Zero};
use warpwave_float::{BF16, E2M1, E2M3, E3M2, E4M3, E4M3_FNUZ, E5M2, E5M2_FNUZ, F16, F32, F64, Format, Rounding, TF32};

const MODES: [(Rounding, Round); 5] = [
    (Nearest, Round::NearestTiesToEven),
    (NearestAway, Round::NearestTiesToAway),
    (Zero, Round::TowardZero),
    (Down, Round::TowardNegative),
    (Up, Round::TowardPositive),
];

fn operand(rng: &mut Rng, format: Format) -> u64 {
    let unit = format.smallest_normal();
    let cut = rng.u32(..format.fraction_bits());
    let fraction = [0, 1, unit - 1, rng.u64(..unit), rng.u64(..unit) >> cut << cut][rng.usize(..5)];
    let (bias, top) = (format.bias() as u64, format.exponent(u64::MAX) as u64);
    let near_one = rng.u64(bias.saturating_sub(26)..=top.min(bias + 26));
    let exponent = [rng.u64(..2), top - rng.u64(..2), rng.u64(..top), bias, near_one, near_one][rng.usize(..6)];
    format.with_sign(exponent * unit + fraction, rng.bool())
}

fn check<T: Float>(format: Format, modes: &[(Rounding, Round)])
where
    Double: FloatConvert<T>,
{
    let mut rng = Rng::with_seed(1);
    for &(rounding, round) in modes.iter().cycle().take(8000) {
        let [a, b, c] = [(); 3].map(|()| operand(&mut rng, format));
        let [x, y, z] = [a, b, c].map(|bits| T::from_bits(bits.into()));
        let (wide, shift) = (operand(&mut rng, F64), rng.i32(-70..70));
        let integer = i128::from(rng.i64(..) >> rng.u32(..64));
        let same = |name: &str, got: u64, want: T| {
            let right = if want.is_nan() { format.is_nan(got) } else { u128::from(got) == want.to_bits() };
            assert!(right, "{name} {rounding:?} of {a:x} {b:x} {c:x} {wide:x}: {got:x}, not {:x}", want.to_bits());
        };
        if format.is_infinite(format.infinity()) {
            same("add", format.add(a, b, rounding), x.add_r(y, round).value);
            same("sub", format.sub(a, b, rounding), x.sub_r(y, round).value);
            same("mul", format.mul(a, b, rounding), x.mul_r(y, round).value);
            same("div", format.div(a, b, rounding), x.div_r(y, round).value);
            same("fma", format.fma(a, b, c, rounding), x.mul_add_r(y, z, round).value);
        }
        same("scale", format.scale(a, shift, rounding), x.scalbn_r(shift, round));
        same("integer", format.round_integer(integer, rounding), T::from_i128_r(integer, round).value);
        if F64.is_finite(wide) {
            let want = Double::from_bits(wide.into()).convert_r(round, &mut false).value;
            same("convert", F64.convert(wide, format, rounding), want);
        }
        assert_eq!(i128::from(format.to_signed(a, 32, rounding)), x.to_i128_r(32, round, &mut false).value);
        assert_eq!(u128::from(format.to_unsigned(a, 64, rounding)), x.to_u128_r(64, round, &mut false).value);
    }
}

#[test]
fn operations_agree_with_apfloat() {
    check::<Double>(F64, &MODES);
    check::<Single>(F32, &MODES);
    check::<Half>(F16, &MODES);
    check::<BFloat>(BF16, &MODES);
    check::<Float8E5M2>(E5M2, &MODES);
    // Rounding towards zero never overflows to a NaN here, but it can in apfloat.
    check::<Float8E4M3FN>(E4M3, &MODES[..2]);
}

#[test]
fn directed_square_roots_enclose_the_root() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..5000 {
        let a = F32.magnitude(operand(&mut rng, F32)).min(F32.largest());
        let (low, high) = (F32.sqrt(a, Down), F32.sqrt(a, Up));
        assert!(F32.to_f64(low).powi(2) <= F32.to_f64(a) && F32.to_f64(a) <= F32.to_f64(high).powi(2));
        assert_eq!(high - low, u64::from(F32.to_f64(low).powi(2) != F32.to_f64(a)));
        let a = F64.magnitude(operand(&mut rng, F64));
        assert_eq!(F64.sqrt(a, NearestAway), F64.sqrt(a, Nearest));
    }
}

#[test]
fn narrow_values_survive_widening() {
    for format in [F16, BF16, E4M3, E5M2, E4M3_FNUZ, E5M2_FNUZ, E2M1, E2M3, E3M2] {
        for value in (0..1 << format.bits()).filter(|&value| !format.is_nan(value)) {
            assert_eq!(F32.convert(format.convert(value, F32, Nearest), format, Up), value);
        }
    }
}

#[test]
fn narrow_formats_have_their_limits() {
    let limits = [(E4M3, 448.0), (E5M2, 57344.0), (E4M3_FNUZ, 240.0), (E5M2_FNUZ, 57344.0), (E2M1, 6.0), (E3M2, 28.0)];
    for (format, largest) in limits {
        assert_eq!(format.to_f64(F64.convert_saturating((-1e9f64).to_bits(), format, Nearest)), -largest);
    }
    assert_eq!([1e9, -0.0, -1e-9].map(|value| E4M3_FNUZ.round(value, Nearest)), [0x80, 0, 0]);
    assert_eq!(F32.convert(0x3F80_1000, TF32, NearestAway) << 13, 0x3F80_2000);
}

#[test]
fn nans_do_not_depend_on_the_host() {
    assert_eq!(F32.sub(F32.infinity(), F32.infinity(), Nearest), 0x7FC0_0000);
    assert_eq!(F32.fma(0, 0xFF80_0001, 0x7FC0_0002, Up), 0xFFC0_0001);
    assert_eq!(F16.convert(0xFC01, F32, Nearest), 0xFFC0_2000);
}
