//! The error of the elementary functions. Rust's `f64` judges the narrower types, and `astro-float` judges `double`.
//!
//! `WARPWAVE_EFFORT` multiplies the number of arguments, and `--nocapture` shows the errors.

use astro_float::{BigFloat, Consts, RoundingMode, Sign};
use fastrand::Rng;
use warpwave_float::{
    BF16, F16, F32, F64, Format,
    Rounding::{Nearest, Zero},
};
use warpwave_sim::Argument;

use crate::{Setup, run};

const BITS: usize = 128;
const MODE: RoundingMode = RoundingMode::ToEven;
const MOST_ULPS: f64 = 2.0;
const THREADS: usize = 64;

struct Function {
    name: &'static str,
    operands: usize,
    host: fn(f64, f64) -> f64,
    precise: fn(&BigFloat, &BigFloat, &mut Consts) -> BigFloat,
}

macro_rules! unary {
    ($($name:ident $host:expr, $precise:expr;)*) => {$(
        #[test]
        fn $name() {
            check(&Function { name: stringify!($name), operands: 1, host: |x, _| $host(x), precise: $precise });
        }
    )*};
}

unary! {
    exp f64::exp, |x, _, known| x.exp(BITS, MODE, known);
    exp2 f64::exp2, |x, _, known| BigFloat::from(2).pow(x, BITS, MODE, known);
    exp10 |x| 10f64.powf(x), |x, _, known| BigFloat::from(10).pow(x, BITS, MODE, known);
    log f64::ln, |x, _, known| x.ln(BITS, MODE, known);
    log2 f64::log2, |x, _, known| x.log2(BITS, MODE, known);
    log10 f64::log10, |x, _, known| x.log10(BITS, MODE, known);
    sin f64::sin, |x, _, known| x.sin(BITS, MODE, known);
    cos f64::cos, |x, _, known| x.cos(BITS, MODE, known);
    tan f64::tan, |x, _, known| x.tan(BITS, MODE, known);
    asin f64::asin, |x, _, known| x.asin(BITS, MODE, known);
    acos f64::acos, |x, _, known| x.acos(BITS, MODE, known);
    atan f64::atan, |x, _, known| x.atan(BITS, MODE, known);
    sinh f64::sinh, |x, _, known| x.sinh(BITS, MODE, known);
    cosh f64::cosh, |x, _, known| x.cosh(BITS, MODE, known);
    tanh f64::tanh, |x, _, known| x.tanh(BITS, MODE, known);
}

#[test]
fn pow() {
    let precise = |x: &BigFloat, y: &BigFloat, known: &mut Consts| {
        x.abs().ln(2 * BITS, MODE, known).mul(y, 2 * BITS, MODE).exp(BITS, MODE, known)
    };
    check(&Function { name: "pow", operands: 2, host: f64::powf, precise });
    check(&Function { name: "powi", operands: 2, host: f64::powf, precise });
}

#[test]
fn atan2() {
    let precise = |y: &BigFloat, x: &BigFloat, known: &mut Consts| {
        let angle = y.div(x, BITS, MODE).abs().atan(BITS, MODE, known);
        if x.is_negative() { known.pi(BITS, MODE).sub(&angle, BITS, MODE) } else { angle }
    };
    check(&Function { name: "atan2", operands: 2, host: f64::atan2, precise });
}

/// From the exact distance to the nearest multiple of a quarter turn. With `quarters` 1, it is the cosine.
fn sin_pi(x: f64, quarters: f64) -> f64 {
    let (half_turns, turn) = (x.abs() % 2.0, (2.0 * (x.abs() % 2.0)).round_ties_even());
    let (rest, turn) = ((half_turns - turn / 2.0) * std::f64::consts::PI, (turn + quarters) % 4.0);
    let size = if turn % 2.0 == 0.0 { rest.sin() } else { rest.cos() };
    (if turn < 2.0 { size } else { -size } + 0.0) * if quarters == 0.0 { x.signum() } else { 1.0 }
}

#[test]
fn sincospi() {
    fn angle(x: &BigFloat, known: &mut Consts) -> BigFloat {
        x.rem(&BigFloat::from(2)).mul(&known.pi(2 * BITS, MODE), 2 * BITS, MODE)
    }
    let (host, precise) = (|x, _| sin_pi(x, 0.0), |x: &_, _: &_, known: &mut _| angle(x, known).sin(BITS, MODE, known));
    check(&Function { name: "sinpi", operands: 1, host, precise });
    let (host, precise) = (|x, _| sin_pi(x, 1.0), |x: &_, _: &_, known: &mut _| angle(x, known).cos(BITS, MODE, known));
    check(&Function { name: "cospi", operands: 1, host, precise });
}

/// Each special value, or each pair of them, and then numbers of many kinds.
fn arguments(function: &Function, format: Format, count: usize) -> Vec<[u64; 2]> {
    let (one, normal, near) = (format.one(), format.smallest_normal(), |x| format.round(x, Nearest));
    let sizes = [0, 1, normal, near(0.5), one - 1, one, near(2.0), near(3.0), format.largest(), format.infinity()];
    let mut specials: Vec<u64> = sizes.iter().flat_map(|&size| [size, size | format.sign_bit()]).collect();
    // With these, the `double` and the `float` that are nearest to a multiple of a quarter turn.
    specials.extend([format.nan(), near(6381956970095103.0 * 2f64.powi(797)), near(16367173.0 * 2f64.powi(72))]);
    let seconds = if function.operands == 2 { &specials[..] } else { &[0] };
    let mut all: Vec<_> = specials.iter().flat_map(|&x| seconds.iter().map(move |&y| [x, y])).collect();
    let (mut rng, range) = (Rng::with_seed(3), format.to_f64(format.largest()).ln());
    let number = |rng: &mut Rng| match (rng.u8(..8), 2.0 * rng.f64() - 1.0) {
        (0, _) => rng.u64(..) >> (64 - format.bits()),
        (1, x) => near(1.0 + x * 0.5f64.powi(rng.i32(0..50))),
        (2, _) => near(f64::from(rng.u32(1..) >> rng.u32(..32)) * std::f64::consts::FRAC_PI_2),
        (3, x) => near(x * 2f64.powi(rng.i32(-60..70))),
        (4, x) => near(x * range * 1.1),
        (5, x) => near(x * 8.0),
        (_, x) => near(x * 1.1),
    };
    for _ in all.len()..(all.len() + count).next_multiple_of(THREADS) {
        let (x, y) = (number(&mut rng), number(&mut rng));
        let in_range = near((2.0 * rng.f64() - 1.0) * range / format.to_f64(x).abs().ln());
        all.push([x, if function.name.starts_with("pow") && rng.bool() { in_range } else { y }]);
    }
    if function.name == "powi" {
        all.iter_mut().for_each(|[_, y]| *y = format.round((format.to_f64(*y) as i32 % (1 << 30)).into(), Zero));
    }
    all
}

fn compute(setup: &Setup, function: &Function, (format, ty): (Format, &str), arguments: &[[u64; 2]]) -> Vec<u64> {
    let (name, size) = (function.name, format.bits() as usize / 8);
    let operands = [format!("{ty} %x"), format!("{ty} %y")][..function.operands].join(", ");
    let pair = format!("{{ {ty}, {ty} }}");
    let call = match name {
        "sinpi" | "cospi" => {
            let member = u8::from(name == "cospi");
            format!("%both = call {pair} @llvm.sincospi({ty} %x)\n%r = extractvalue {pair} %both, {member}")
        }
        "powi" => format!("%n = fptosi {ty} %y to i32\n%r = call {ty} @llvm.powi({ty} %x, i32 %n)"),
        _ => format!("%r = call {ty} @llvm.{name}({operands})"),
    };
    let group = if setup.is_amd { "amdgcn.workgroup.id.x" } else { "nvvm.read.ptx.sreg.ctaid.x" };
    let ir = format!(
        "define ptx_kernel void @kernel(ptr %xs, ptr %ys) {{
          %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %group = call i32 @llvm.{group}()
          %first = mul i32 %group, {THREADS}
          %i = add i32 %first, %thread
          %p = getelementptr {ty}, ptr %xs, i32 %i
          %q = getelementptr {ty}, ptr %ys, i32 %i
          %x = load {ty}, ptr %p
          %y = load {ty}, ptr %q
          {call}
          store {ty} %r, ptr %p
          ret void
        }}"
    );
    let buffer =
        |side: usize| arguments.iter().flat_map(|pair| pair[side].to_le_bytes().into_iter().take(size)).collect();
    let grid = [arguments.len() / THREADS, THREADS].map(|count| count as u32);
    let buffers = run(&[&ir], setup, grid, [0, 1].map(|side| Argument::Buffer(buffer(side))).into());
    buffers[0].chunks(size).map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))).collect()
}

fn big(x: f64) -> BigFloat {
    // It reads subnormal numbers wrongly.
    let scale = if x.abs() < 1.0 { 2f64.powi(100) } else { 1.0 };
    BigFloat::from_f64(x * scale, BITS).div(&BigFloat::from_f64(scale, BITS), BITS, MODE)
}

/// The true result as an `f64`, and the units in the last place of that by which it is larger in magnitude.
fn reference(function: &Function, format: Format, pair: [u64; 2], known: &mut Consts) -> (f64, f64) {
    let [x, y] = pair.map(|bits| format.to_f64(bits));
    let host = (function.host)(x, y);
    let is_ordinary = |x: f64| x.is_finite() && x != 0.0;
    // Where an argument is tiny or huge, so are the numbers of digits that it takes to round surely.
    let is_plain = host == x || host.abs() == 1.0 && !(1e-20..1e3).contains(&x.abs());
    if format.bits() < 64
        || is_plain
        || !(is_ordinary(host) && is_ordinary(x) && (function.operands == 1 || is_ordinary(y)))
    {
        return (host, 0.0);
    }
    let excess = (function.precise)(&big(x), &big(y), known).abs().sub(&big(host.abs()), BITS, MODE);
    let units = excess.div(&big(unit(F64, host)), BITS, MODE);
    let (words, _, sign, exponent, _) = units.as_raw_parts().unwrap();
    let size = words.last().map_or(0.0, |&top| top as f64 * 2f64.powi(exponent - 64));
    (host, if sign == Sign::Neg { -size } else { size })
}

/// That in the last place, at this number.
fn unit(format: Format, x: f64) -> f64 {
    let below = format.round(x.abs(), Zero).min(format.largest() - 1);
    format.to_f64(below + 1) - format.to_f64(below)
}

fn check(function: &Function) {
    let effort: usize = std::env::var("WARPWAVE_EFFORT").map_or(1, |factor| factor.parse().unwrap());
    let mut known = Consts::new().unwrap();
    let fusing = Setup::new("sm_52").with(|options| options.fp_contract(warpwave::FpContract::Fast));
    let setups = [Setup::new("sm_90"), fusing, Setup::new("gfx942"), Setup::new("gfx1100")];
    for (format, ty, count) in [(F16, "half", 200), (BF16, "bfloat", 200), (F32, "float", 600), (F64, "double", 100)] {
        let arguments = arguments(function, format, count * effort);
        let references: Vec<_> = arguments.iter().map(|&pair| reference(function, format, pair, &mut known)).collect();
        let mut worst = [0f64; 2];
        for setup in &setups {
            let results = compute(setup, function, (format, ty), &arguments);
            for ((pair, &(host, excess)), got) in arguments.iter().zip(&references).zip(results) {
                let (got, rounded) = (format.to_f64(got), format.to_f64(format.round(host, Nearest)));
                let error = match host {
                    _ if host.is_nan() || got.is_nan() => f64::from(host.is_nan() != got.is_nan()) * f64::MAX,
                    _ if host.is_sign_negative() != got.is_sign_negative() => f64::MAX,
                    _ if rounded.is_infinite() && got == rounded => 0.0,
                    _ => ((got.abs() - host.abs()) / unit(format, host) - excess).abs(),
                };
                let [x, y] = pair.map(|bits| format.to_f64(bits));
                let name = function.name;
                assert!(
                    error <= MOST_ULPS,
                    "{name}({x:e}, {y:e}) in {ty} is {got:e}, not {host:e}: {error} ulp\n{setup:?}"
                );
                worst[usize::from(setup.is_amd)] = worst[usize::from(setup.is_amd)].max(error);
            }
        }
        println!("{} of {ty}: {:.2} ulp for PTX, {:.2} for AMD", function.name, worst[0], worst[1]);
    }
}
