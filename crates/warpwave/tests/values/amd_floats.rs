//! The floating-point sequences and patterns of the AMD back end, on special and random values, as scalars and vectors.

use fastrand::Rng;
use warpwave_float::{BF16, F16, F32, F64, Format, Rounding::Nearest};
use warpwave_sim::Argument;

use crate::setup::in_turn;
use crate::{Setup, run};

type Model = fn(f64) -> f64;

/// A format, and its name in the IR.
type Float = (Format, &'static str);

const HALF: Float = (F16, "half");
const BFLOAT: Float = (BF16, "bfloat");
const FLOAT: Float = (F32, "float");
const DOUBLE: Float = (F64, "double");

const VALUES: usize = 1024;
const THREADS: usize = 64;
const INPUT: &str = "ptr addrspace(4)";

/// A body that computes `%r` from `%a`, `%b` and `%c`, with `;` between its lines. `$T` is their type, `$[i1]` an `i1` for
/// each of their lanes, and `$(2.0)` a constant.
#[derive(Clone, Copy)]
struct Case<'a> {
    body: &'a str,
    float: Float,
    ulps: u64,
    /// The function's `denormal-fp-math-f32`.
    denormals: &'a str,
    /// Makes the operands from the usual ones.
    domain: fn(f64) -> f64,
}

fn case(float: Float, body: &str) -> Case<'_> {
    Case { body, float, ulps: 0, denormals: "ieee", domain: |x| x }
}

/// Every pair of special values, then any bits, then moderate numbers.
fn operands(format: Format) -> [Vec<u64>; 3] {
    let (one, normal, infinity) = (format.one(), format.smallest_normal(), format.infinity());
    let sizes = [0, 1, normal - 1, normal, one - 1, one, format.largest(), infinity, infinity + 1, format.nan()];
    let specials: Vec<_> = sizes.iter().flat_map(|&size| [size, size | format.sign_bit()]).collect();
    let mut rng = Rng::with_seed(7);
    [1, specials.len(), 7].map(|stride| {
        let value = |index: usize| match index {
            _ if index < specials.len().pow(2) => specials[index / stride % specials.len()],
            _ if index < VALUES * 2 / 3 => rng.u64(..) >> (64 - format.bits()),
            _ => format.round((rng.f64() - 0.5) * [4.0, 40.0, 300.0][rng.usize(..3)], Nearest),
        };
        (0..VALUES).map(value).collect()
    })
}

impl Case<'_> {
    /// With one thread in each block, every value is uniform.
    fn kernel(self, lanes: usize, threads: usize) -> String {
        let thread = if threads == 1 { "add i32 0, 0" } else { "call i32 @llvm.amdgcn.workitem.id.x()" };
        let element = self.float.1;
        let widen = |ty: &str| if lanes == 1 { ty.to_owned() } else { format!("<{lanes} x {ty}>") };
        let mut pieces = self.body.split('$');
        let mut body = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (inside, rest) = piece[1..].split_once([']', ')']).unwrap_or_default();
            body += &match &piece[..1] {
                "[" => widen(inside) + rest,
                "(" if lanes == 1 => format!("{inside}{rest}"),
                "(" => format!("splat ({element} {inside}){rest}"),
                _ => widen(element) + &piece[1..],
            };
        }
        let ty = widen(element);
        let load = |x| format!("%{x}p = getelementptr {ty}, {INPUT} %{x}s, i32 %i\n%{x} = load {ty}, {INPUT} %{x}p\n");
        format!(
            "define amdgpu_kernel void @kernel(ptr %rs, {INPUT} %as, {INPUT} %bs, {INPUT} %cs)
                \"denormal-fp-math-f32\"=\"{}\" {{
              %thread = {thread}
              %group = call i32 @llvm.amdgcn.workgroup.id.x()
              %first = mul i32 %group, {threads}
              %i = add i32 %first, %thread
              {}{}
              %rp = getelementptr {ty}, ptr %rs, i32 %i
              store {ty} %r, ptr %rp
              ret void
            }}
            !0 = !{{float 2.5}}",
            self.denormals,
            ["a", "b", "c"].map(load).concat(),
            body.replace(';', "\n"),
        )
    }

    fn check_bits(self, expected: impl Fn([u64; 3]) -> u64) {
        let (format, size) = (self.float.0, self.float.0.bits() as usize / 8);
        let adapt = |x| if format.is_nan(x) { x } else { format.round((self.domain)(format.to_f64(x)), Nearest) };
        let operands = operands(format).map(|values| values.into_iter().map(adapt).collect::<Vec<_>>());
        let flush = |x| if self.denormals == "preserve-sign" { format.flush(x) } else { x };
        let buffer = |values: &Vec<u64>| values.iter().flat_map(|x| x.to_le_bytes().into_iter().take(size)).collect();
        let cpus = ["gfx942", in_turn(&["gfx1100", "gfx1030"], 0)];
        let divergent = cpus.into_iter().flat_map(|cpu| [(cpu, 1, THREADS), (cpu, 4, THREADS)]);
        for (cpu, lanes, threads) in divergent.chain([("gfx1150", 2, 1)]) {
            let ir = self.kernel(lanes, threads);
            let arguments = [vec![0; VALUES * size]].into_iter().chain(operands.iter().map(buffer));
            let grid = [VALUES / threads / lanes, threads].map(|count| count as u32);
            let buffers = run(&[&ir], &Setup::new(cpu), grid, arguments.map(Argument::Buffer).collect());
            for (index, bytes) in buffers[0].chunks(size).enumerate() {
                let got = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                let inputs = [0, 1, 2].map(|operand| operands[operand][index]);
                let wanted = flush(expected(inputs.map(flush)));
                let agrees = match (format.is_nan(got), format.is_nan(wanted)) {
                    (false, false) => format.rank(got).abs_diff(format.rank(wanted)) <= self.ulps,
                    (got, wanted) => got == wanted,
                };
                assert!(agrees, "{cpu}: {inputs:x?} gave {got:x}, not {wanted:x}\n{ir}");
            }
        }
    }

    /// Against a result in `double`, rounded.
    fn check(self, expected: impl Fn(f64, f64, f64) -> f64) {
        let format = self.float.0;
        self.check_bits(|operands| {
            let [a, b, c] = operands.map(|x| format.to_f64(x));
            format.round(expected(a, b, c), Nearest)
        });
    }
}

/// A number wins over any NaN, and -0 is less than +0.
fn least(a: f64, b: f64) -> f64 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_le() { a } else { b }
}

fn greatest(a: f64, b: f64) -> f64 {
    -least(-a, -b)
}

#[test]
fn quotients_and_roots_are_correctly_rounded() {
    let modes = [(HALF, "ieee"), (DOUBLE, "ieee"), (FLOAT, "ieee"), (FLOAT, "preserve-sign"), (FLOAT, "dynamic")];
    for (float, denormals) in modes {
        let case = |body| Case { denormals, ..case(float, body) };
        case("%r = fdiv $T %a, %b").check(|a, b, _| a / b);
        case("%r = fdiv $T $(-1.0), %b").check(|_, b, _| -1.0 / b);
        case("%r = fdiv $T %a, $(8.0)").check(|a, _, _| a / 8.0);
        case("%x = call $T @llvm.fabs($T %b); %r = fdiv $T $(3.0), %x").check(|_, b, _| 3.0 / b.abs());
        case("%r = call $T @llvm.sqrt($T %a)").check(|a, _, _| a.sqrt());
    }
}

#[test]
fn quotients_and_roots_keep_to_the_error_allowed() {
    let loose = |body| Case { ulps: 2, ..case(FLOAT, body) };
    loose("%r = fdiv $T %a, %b, !fpmath !0").check(|a, b, _| a / b);
    loose("%r = fdiv $T $(1.0), %b, !fpmath !0").check(|_, b, _| 1.0 / b);
    loose("%r = call $T @llvm.sqrt($T %a), !fpmath !0").check(|a, _, _| a.sqrt());
    let domain = |x: f64| x.abs().clamp(0.01, 100.0);
    Case { domain, denormals: "preserve-sign", ..loose("%r = fdiv $T %a, %b, !fpmath !0") }.check(|a, b, _| a / b);
    for float in [HALF, FLOAT, DOUBLE] {
        let fast = |body| Case { float, domain, ..loose(body) };
        fast("%r = fdiv afn $T %a, %b").check(|a, b, _| a / b);
        fast("%x = call fast $T @llvm.sqrt($T %b); %r = fdiv fast $T %a, %x").check(|a, b, _| a / b.sqrt());
    }
    // Value numbering must not give the exact one the other's licence.
    case(FLOAT, "%x = fdiv $T %a, %b, !fpmath !0; %r = fdiv $T %a, %b").check(|a, b, _| a / b);
}

#[test]
fn exponentials_and_logarithms_are_close_over_the_whole_range() {
    let functions: [(_, Model); 6] = [
        ("exp", f64::exp),
        ("exp2", f64::exp2),
        ("exp10", |x| 10f64.powf(x)),
        ("log", f64::ln),
        ("log2", f64::log2),
        ("log10", f64::log10),
    ];
    for (name, function) in functions {
        for (float, flags, ulps) in [(HALF, "", 2), (FLOAT, "", 2), (FLOAT, "afn", 100)] {
            let body = format!("%r = call {flags} $T @llvm.{name}($T %a)");
            Case { ulps, ..case(float, &body) }.check(|a, _, _| function(a));
        }
    }
    let near_one = |body| Case { ulps: 4, domain: |x| x.abs().clamp(0.5, 1.0), ..case(FLOAT, body) };
    near_one("%r = call $T @llvm.sin($T %a)").check(|a, _, _| a.sin());
    near_one("%r = call $T @llvm.cos($T %a)").check(|a, _, _| a.cos());
    near_one("%r = call $T @llvm.pow($T %a, $T %b)").check(|a, b, _| a.powf(b));
}

#[test]
fn extremes_treat_every_nan_alike() {
    let both = |inner, bound, outer, other| {
        format!("%x = call $T @llvm.{inner}num($T %a, $T {bound}); %r = call $T @llvm.{outer}num($T %x, $T {other})")
    };
    for float in [HALF, FLOAT, DOUBLE] {
        case(float, &both("min", "%b", "min", "%c")).check(|a, b, c| least(least(a, b), c));
        case(float, &both("max", "%b", "min", "%c")).check(|a, b, c| least(greatest(a, b), c));
        case(float, &both("max", "$(0.0)", "min", "$(1.0)")).check(|a, _, _| least(greatest(a, 0.0), 1.0));
        case(float, &both("min", "$(1.0)", "max", "$(0.0)")).check(|a, _, _| greatest(least(a, 1.0), 0.0));
        case(float, &both("max", "$(-2.0)", "min", "$(7.0)")).check(|a, _, _| least(greatest(a, -2.0), 7.0));
        case(float, "%r = call $T @llvm.maximum($T %a, $T %b)")
            .check(|a, b, _| if a.is_nan() || b.is_nan() { f64::NAN } else { greatest(a, b) });
        let clamped_sum = "%s = fadd $T %a, %b; %x = call $T @llvm.maxnum($T %s, $T $(0.0));
            %r = call $T @llvm.minnum($T %x, $T $(1.0))";
        case(float, clamped_sum).check(|a, b, _| least(greatest(a + b, 0.0), 1.0));
    }
}

#[test]
fn signs_fold_into_fused_and_packed_arithmetic() {
    for float @ (format, _) in [HALF, FLOAT, DOUBLE] {
        let sign = format.sign_bit();
        case(float, "%p = fmul contract $T %a, %b; %r = fsub contract $T %c, %p")
            .check_bits(|[a, b, c]| format.fma(a ^ sign, b, c, Nearest));
        case(float, "%p = fmul $T %a, %b; %r = fsub $T %p, %c")
            .check_bits(|[a, b, c]| format.sub(format.mul(a, b, Nearest), c, Nearest));
        case(float, "%x = call $T @llvm.fabs($T %a); %p = fmul $T %x, $(3.0); %r = fneg $T %p")
            .check(|a, _, _| -3.0 * a.abs());
        case(float, "%s = fadd $T %a, %b; %r = fneg $T %s").check(|a, b, _| -(a + b));
        let scaled = "%s = fcmp olt $T %b, %c; %f = select $[i1] %s, $T $(256.0), $T $(0.25); %r = fmul $T %a, %f";
        case(float, scaled).check(|a, b, c| a * if b < c { 256.0 } else { 0.25 });
        case(float, "%r = fmul $T %a, $(0.125)").check(|a, _, _| a / 8.0);
        let [three, five] = [3.0, 5.0].map(|x| format.round(x, Nearest));
        case(float, "%r = call $T @llvm.fma($T %a, $T $(3.0), $T $(5.0))")
            .check_bits(|[a, _, _]| format.fma(a, three, five, Nearest));
        case(float, "%x = fneg $T %b; %r = call $T @llvm.copysign($T %a, $T %x)")
            .check_bits(|[a, b, _]| a & !sign | !b & sign);
    }
}

#[test]
fn comparisons_hold_for_their_outcomes() {
    let names = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
    for (outcomes, name) in (1..).zip(names) {
        let body = format!("%s = fcmp {name} $T %a, %b; %r = select $[i1] %s, $T %c, $T $(3.0)");
        let outcome = |a: f64, b: f64| [a == b, a > b, a < b, true].into_iter().position(|is| is).unwrap();
        for float in [HALF, FLOAT] {
            case(float, &body).check(|a, b, c| if outcomes >> outcome(a, b) & 1 != 0 { c } else { 3.0 });
        }
    }
}

#[test]
fn roundings_go_their_ways() {
    let roundings: [(_, Model); 4] =
        [("floor", f64::floor), ("ceil", f64::ceil), ("trunc", f64::trunc), ("rint", f64::round_ties_even)];
    for (name, round) in roundings {
        for float in [HALF, FLOAT] {
            case(float, &format!("%r = call $T @llvm.{name}($T %a)")).check(|a, _, _| round(a));
        }
    }
    let via_integer = "%x = call $[i32] @llvm.fptosi.sat($T %a); %r = sitofp $[i32] %x to $T";
    case(FLOAT, via_integer).check(|a, _, _| (a as i32).into());
    let via_unsigned = "%x = call $[i32] @llvm.fptoui.sat($T %a); %r = uitofp $[i32] %x to $T";
    case(FLOAT, via_unsigned).check(|a, _, _| (a as u32).into());
}

#[test]
fn uniform_floats_stay_on_the_scalar_unit() {
    let body = "%p = fmul contract $T %a, $(3.0); %x = fadd contract $T %p, %b; %y = call $T @llvm.fma($T %x, $T %c, $T $(7.0));
        %s = fcmp olt $T %y, %a; %r = select i1 %s, $T %x, $T %y";
    let text = Setup::new("gfx1150").assembly(&[&case(FLOAT, body).kernel(1, 1)]).concat();
    let has = |name| text.contains(name);
    assert!(["s_fmamk_f32", "s_fmaak_f32", "s_cmp_lt_f32"].into_iter().all(has) && !has("v_cndmask"), "{text}");
}

#[test]
fn mixed_precision_keeps_the_sign_of_zero() {
    let in_float = |operation| {
        let extend = |x| format!("%w{x} = fpext $T %{x} to $[float];");
        format!("{}%w = {operation}; %r = fptrunc $[float] %w to $T", ["a", "b", "c"].map(extend).concat())
    };
    for float in [HALF, BFLOAT] {
        let single = |x: f64| f64::from(x as f32);
        case(float, &in_float("fmul $[float] %wa, %wb")).check(|a, b, _| single(a * b));
        case(float, &in_float("fsub $[float] %wa, %wb")).check(|a, b, _| single(a - b));
        case(float, &in_float("call $[float] @llvm.fma($[float] %wa, $[float] %wb, $[float] %wc)"))
            .check(|a, b, c| (a as f32).mul_add(b as f32, c as f32).into());
    }
}

#[test]
fn conversions_round_once() {
    for float @ (format, _) in [HALF, FLOAT, DOUBLE] {
        let bits = format!("%x = bitcast $T %a to $[i{}];", format.bits());
        let from_integer = |steps: &str, integer: fn(u64) -> i128| {
            case(float, &(bits.clone() + steps)).check_bits(|[a, _, _]| format.round_integer(integer(a), Nearest));
        };
        let width = format.bits();
        let byte = format!("%y = trunc $[i{width}] %x to $[i8];");
        from_integer(&format!("{byte} %r = sitofp $[i8] %y to $T"), |a| (a as i8).into());
        from_integer(&format!("{byte} %r = uitofp $[i8] %y to $T"), |a| (a as u8).into());
        case(float, "%x = call $[i64] @llvm.fptosi.sat($T %a); %r = sitofp $[i64] %x to $T")
            .check_bits(|[a, _, _]| format.round_integer((format.to_f64(a) as i64).into(), Nearest));
        case(float, "%x = call $[i64] @llvm.fptoui.sat($T %a); %r = uitofp $[i64] %x to $T")
            .check_bits(|[a, _, _]| format.round_integer((format.to_f64(a) as u64).into(), Nearest));
    }
    let via_float =
        |op| format!("%x = bitcast $T %a to $[i64]; %y = {op} $[i64] %x to $[float]; %r = fpext $[float] %y to $T");
    case(DOUBLE, &via_float("sitofp")).check_bits(|[a, _, _]| f64::from(a as i64 as f32).to_bits());
    case(DOUBLE, &via_float("uitofp")).check_bits(|[a, _, _]| f64::from(a as f32).to_bits());
    for (from, (to, name)) in [(DOUBLE, HALF), (DOUBLE, BFLOAT), (FLOAT, BFLOAT)] {
        let body = format!("%x = fptrunc $T %a to $[{name}]; %r = fpext $[{name}] %x to $T");
        case(from, &body).check(|a, _, _| to.to_f64(to.round(a, Nearest)));
    }
}

#[test]
fn frexp_and_ldexp_undo_each_other() {
    for float in [HALF, FLOAT, DOUBLE] {
        let body = "%x = call {$T, $[i32]} @llvm.frexp($T %a); %m = extractvalue {$T, $[i32]} %x, 0;
            %e = extractvalue {$T, $[i32]} %x, 1; %r = call $T @llvm.ldexp($T %m, $[i32] %e)";
        case(float, body).check(|a, _, _| a);
        let body = "%e = call $[i32] @llvm.fptosi.sat($T %b); %r = call $T @llvm.ldexp($T %a, $[i32] %e)";
        case(float, body)
            .check_bits(|[a, b, _]| float.0.scale(a, (float.0.to_f64(b) as i32).clamp(-9999, 9999), Nearest));
    }
}

/// The exact product has a last bit that rounding loses, and a fused sum would keep.
#[test]
fn a_product_and_a_sum_share_an_instruction_only_where_that_changes_nothing() {
    let function = |attributes: &str| {
        format!(
            "define float @square(float %x, float %y) noinline {attributes} {{
               %product = fmul float %x, %x
               %difference = fsub float %product, %y
               ret float %difference
             }}"
        )
    };
    let flushing = function(r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#);
    let body = "%bits = add i32 %t, u0x3f800801
        %x = bitcast i32 %bits to float
        %y = call float @square(float %x, float 1.0)
        %result = bitcast float %y to i32
        ret i32 %result";
    let setups = [crate::Setup::new("gfx900")];
    crate::check_on(&setups, &[&flushing], body, |t| (f32::from_bits(t + 0x3f80_0801).powi(2) - 1.0).to_bits());
    let assembly = |ir: &str| setups[0].assembly(&[&format!("target triple = \"amdgcn-amd-amdhsa\"\n{ir}")]).concat();
    assert!(assembly(&flushing).contains("v_mad_f32") && !assembly(&function("")).contains("v_mad_f32"));
}
