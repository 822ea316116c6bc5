use warpwave_interpreter::Argument::Bits;
use warpwave_ir::FloatPredicate;

use crate::harness::{Case, Mock, check, check_call, function, layout, shape, with_element};

const SCALARS: [&str; 5] = ["half", "bfloat", "float", "double", "fp128"];
const WITH_ARITHMETIC: [&str; 6] = ["half", "bfloat", "float", "double", "<3 x half>", "<2 x float>"];

fn all_types() -> impl Iterator<Item = &'static str> {
    WITH_ARITHMETIC.into_iter().chain(["fp128"])
}

/// The result of a call that need not be exact.
fn run_single(parameters: &[&str], body: &str, arguments: &[u32]) -> f32 {
    let arguments: Vec<_> = arguments.iter().map(|&bits| Bits(bits.into())).collect();
    let outcome = Case::new(Mock::Rich, &function("float", parameters, body)).run(&arguments);
    f32::from_bits(outcome.result().unwrap() as u32)
}

#[test]
fn signs_and_exponents() {
    for ty in all_types() {
        check(ty, &[ty], &format!("%r = fneg {ty} %a"));
        check_call(ty, "fabs", &[ty], &[]);
        check_call(ty, "copysign", &[ty, ty], &[]);
        check_call(ty, "canonicalize", &[ty], &[]);
        check_call(&format!("{{ {ty}, {} }}", with_element(ty, "i32")), "frexp", &[ty], &[]);
        for exponent in ["i8", "i32", "i64"].into_iter().filter(|&exponent| exponent != "i64" || shape(ty).0 == 1) {
            check_call(ty, "ldexp", &[ty, &with_element(ty, exponent)], &[]);
        }
    }
}

#[test]
fn classes() {
    let mut rng = fastrand::Rng::with_seed(1);
    for ty in all_types() {
        for classes in
            [0, 1, 2, 3, 0x60, 0x90, 0x1F8, 0x204, 0x207, 0x3FF].into_iter().chain([(); 6].map(|()| rng.u32(..1024)))
        {
            check_call(&with_element(ty, "i1"), "is.fpclass", &[ty], &[&format!("i32 {classes}")]);
        }
    }
}

#[test]
fn comparisons() {
    for ty in ["bfloat", "fp128"] {
        for predicate in FloatPredicate::ALL.iter().map(|predicate| predicate.keyword()) {
            check("i1", &[ty, ty], &format!("%r = fcmp {predicate} {ty} %a, %b"));
            check("i1", &[ty], &format!("%b = fneg {ty} %a\n%r = fcmp {predicate} {ty} %a, %b"));
        }
    }
}

#[test]
fn extremes() {
    for ty in all_types() {
        for name in ["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"] {
            check_call(ty, name, &[ty, ty], &[]);
            check(ty, &[ty], &format!("%b = fneg {ty} %a\n%r = call {ty} @llvm.{name}({ty} %a, {ty} %b)"));
        }
    }
}

#[test]
fn arithmetic() {
    for ty in WITH_ARITHMETIC {
        for op in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
            check(ty, &[ty, ty], &format!("%r = {op} {ty} %a, %b"));
        }
        check_call(ty, "sqrt", &[ty], &[]);
        check_call(ty, "fma", &[ty, ty, ty], &[]);
        check_call(ty, "fmuladd", &[ty, ty, ty], &[]);
    }
}

#[test]
fn a_tiny_addend_breaks_a_tie() {
    let text = function("bfloat", &["bfloat"; 3], "%r = call bfloat @llvm.fma(bfloat %a, bfloat %b, bfloat %c)");
    // 1.0625 squared lies half way between two numbers.
    let with_addend = |bits| Case::new(Mock::Rich, &text).run(&[Bits(0x3F88), Bits(0x3F88), Bits(bits)]).result();
    assert_eq!([1, 0, 0x8001].map(with_addend), [0x3F91, 0x3F90, 0x3F90].map(Some));
}

#[test]
fn rounding() {
    for ty in WITH_ARITHMETIC {
        for name in ["round", "roundeven", "nearbyint"] {
            check_call(ty, name, &[ty], &[]);
        }
        check_call(&format!("{{ {ty}, {ty} }}"), "modf", &[ty], &[]);
        check_call(&with_element(ty, "i32"), "lround", &[ty], &[]);
        check_call(&with_element(ty, "i32"), "lrint", &[ty], &[]);
    }
    let round = |number: f32| run_single(&["float"], "%r = call float @llvm.round(float %a)", &[number.to_bits()]);
    assert_eq!([0.5f32.next_down(), 0.5, -2.5, 8_388_609.0].map(round), [0.0, 1.0, -3.0, 8_388_609.0]);
}

#[test]
fn conversions_between_floats() {
    for (narrow, wide) in SCALARS.into_iter().flat_map(|narrow| SCALARS.map(|wide| (narrow, wide))) {
        if layout(narrow).0 < layout(wide).0 {
            check(wide, &[narrow], &format!("%r = fpext {narrow} %a to {wide}"));
            check(narrow, &[wide], &format!("%r = fptrunc {wide} %a to {narrow}"));
        }
    }
    check("<2 x bfloat>", &["<2 x double>"], "%r = fptrunc <2 x double> %a to <2 x bfloat>");
    check_call("double", "convert.from.fp16", &["i16"], &[]);
}

#[test]
fn conversions_with_integers() {
    for (float, int) in
        SCALARS.into_iter().flat_map(|float| ["i1", "i8", "i32", "i48", "i64", "i100", "i128"].map(|int| (float, int)))
    {
        for sign in ["s", "u"] {
            check(float, &[int], &format!("%r = {sign}itofp {int} %a to {float}"));
            check(int, &[float], &format!("%r = fpto{sign}i {float} %a to {int}"));
            check_call(int, &format!("fpto{sign}i.sat"), &[float], &[]);
        }
    }
}

#[test]
fn conversions_round_once() {
    // Each lies just above a tie, by less than `float` can show.
    for (op, from, bits, nearest) in
        [("uitofp", "i32", 0x4040_0001, 0x4E81), ("fptrunc", "double", 0x3FF0_1000_0000_0001, 0x3F81)]
    {
        let case = Case::new(Mock::Bare, &function("bfloat", &[from], &format!("%r = {op} {from} %a to bfloat")));
        assert_eq!(case.run(&[Bits(bits)]).result(), Some(nearest));
    }
}

#[test]
fn reductions() {
    for ty in ["<1 x double>", "<5 x half>", "<4 x float>"] {
        let element = shape(ty).1;
        for name in ["fadd", "fmul"] {
            check_call(element, &format!("vector.reduce.{name}"), &[element, ty], &[]);
        }
        for name in ["fmax", "fmin", "fmaximum", "fminimum"] {
            check_call(element, &format!("vector.reduce.{name}"), &[ty], &[]);
        }
    }
}

#[test]
fn integer_powers() {
    for (exponent, power) in [(0, 1.0), (1, -2.0), (6, 64.0), (-3, -0.125), (i32::MIN, 0.0)] {
        for operand in ["%b".to_owned(), exponent.to_string()] {
            let body = format!("%r = call float @llvm.powi(float %a, i32 {operand})");
            assert_eq!(run_single(&["float", "i32"], &body, &[(-2f32).to_bits(), exponent as u32]), power);
        }
    }
}

#[test]
fn approximations() {
    let near = |body: &str, arguments: [f32; 2], exact: f32| {
        let found = run_single(&["float", "float"], body, &arguments.map(f32::to_bits));
        assert!((found - exact).abs() <= 1e-5 * exact.abs(), "{body} gives {found}, not {exact}");
    };
    let x = 1.25f32;
    for (name, exact) in
        [("exp", x.exp()), ("exp10", 10f32.powf(x)), ("log", x.ln()), ("log10", x.log10()), ("tan", x.tan())]
    {
        near(&format!("%r = call afn float @llvm.{name}(float %a)"), [x, 0.0], exact);
    }
    for [x, y] in [[1.5, 2.5], [-2.0, 3.0], [-2.0, 4.0], [0.0, 0.0], [0.0, 2.0]] {
        near("%r = call afn float @llvm.pow(float %a, float %b)", [x, y], x.powf(y));
    }
    near("%r = frem afn float %a, %b", [7.5, 2.0], 1.5);
    near("%r = frem afn float %a, %b", [7.5, f32::INFINITY], 7.5);
}

#[test]
fn what_is_missing_is_named() {
    let message = |ty, body| Case::try_new(Mock::Rich, &function(ty, &[ty], body)).err().unwrap().to_string();
    assert!(message("fp128", "%r = call fp128 @llvm.sin(fp128 %a)").contains("`llvm.sin` of fp128"));
}

#[test]
fn the_arithmetic_of_fp128() {
    const TY: &str = "fp128";
    for operation in ["fadd", "fsub", "fmul", "fdiv"] {
        check(TY, &[TY, TY], &format!("%r = {operation} fp128 %a, %b"));
        check(TY, &[TY], &format!("%r = {operation} fp128 %a, %a"));
    }
    check_call(TY, "fma", &[TY; 3], &[]);
    let error = "%p = fmul fp128 %a, %b\n%n = fneg fp128 %p\n%r = call fp128 @llvm.fma(fp128 %a, fp128 %b, fp128 %n)";
    check(TY, &[TY, TY], error);
    for name in ["sqrt", "trunc", "floor", "ceil", "rint", "round", "roundeven"] {
        check_call(TY, name, &[TY], &[]);
    }
}
