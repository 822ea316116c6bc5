use warpwave_interpreter::Argument::Bits;
use warpwave_ir::Op;

use crate::harness::{Case, Mock, check, check_call, function, layout, shape, with_element};

const TYPES: [&str; 12] = ["i1", "i2", "i8", "i16", "i24", "i32", "i48", "i64", "i65", "i128", "<3 x i8>", "<2 x i64>"];
const DIVISIONS: [&str; 4] = ["udiv", "sdiv", "urem", "srem"];

fn is_division(op: Op) -> bool {
    matches!(op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem)
}

#[test]
fn division_by_variables() {
    for ty in TYPES {
        for op in DIVISIONS {
            check(ty, &[ty, ty], &format!("%r = {op} {ty} %a, %b"));
        }
    }
}

#[test]
fn division_beyond_two_limbs() {
    for (op, divisor) in DIVISIONS.into_iter().flat_map(|op| [(op, "%y"), (op, "10")]) {
        let body = format!(
            "%wide = sext i128 %a to i200\n%x = mul i200 %wide, 18446744073709551557\n%y = sext i128 %b to i200
             %r = {op} i200 %x, {divisor}"
        );
        check("i200", &["i128", "i128"], &body);
    }
}

#[test]
fn division_by_constants() {
    for width in [8, 16, 24, 32, 48, 64, 128] {
        let (ty, greatest) = (format!("i{width}"), i128::MAX >> (128 - width));
        for divisor in [1, 2, 3, 7, 14, 16, 100, -1, -4, -7, greatest, greatest / 3, greatest / 2 + 1, !greatest] {
            for op in DIVISIONS {
                check(&ty, &[&ty], &format!("%r = {op} {ty} %a, {divisor}"));
            }
        }
    }
    check("<2 x i32>", &["<2 x i32>"], "%r = sdiv <2 x i32> %a, <i32 7, i32 -8>");
}

#[test]
fn quotients_change_exactly_at_multiples() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..600 {
        let (width, signed) = ([16, 32, 64][round % 3], round % 2);
        let greatest = u128::MAX >> (128 - width + signed);
        let limit = greatest >> rng.usize(..width - 3);
        let divisor = rng.u128(2..=limit);
        let (ty, op) = (format!("i{width}"), DIVISIONS[signed]);
        let case = Case::new(Mock::Rich, &function(&ty, &[&ty], &format!("%r = {op} {ty} %a, {divisor}")));
        assert_eq!(case.count(is_division), 0);
        let last = greatest / divisor * divisor;
        let dividends = [last, last - 1, greatest, !greatest, last.wrapping_neg(), 1u128.wrapping_sub(last)];
        case.check(dividends.map(|dividend| vec![Bits(dividend)]));
    }
}

#[test]
fn exact_division() {
    for (ty, op) in ["i8", "i32", "i64"].into_iter().flat_map(|ty| [(ty, "udiv"), (ty, "sdiv")]) {
        for divisor in [3, 8, 24, -12] {
            let body = format!(
                "%q = {op} {ty} %a, {divisor}\n%m = mul {ty} %q, {divisor}\n%r = {op} exact {ty} %m, {divisor}"
            );
            check(ty, &[ty], &body);
        }
    }
}

#[test]
fn division_of_operands_known_to_be_small() {
    for (op, divisor) in DIVISIONS.into_iter().flat_map(|op| [(op, "%y"), (op, "7"), (op, "-7")]) {
        for shift in [1, 32, 62] {
            let body = format!("%x = lshr i64 %a, {shift}\n%y = lshr i64 %b, 32\n%r = {op} i64 %x, {divisor}");
            check("i64", &["i64", "i64"], &body);
        }
    }
}

#[test]
fn a_remainder_shares_its_quotient() {
    let body = "%q = sdiv i32 %a, %b\n%m = srem i32 %a, %b\n%r = xor i32 %q, %m";
    check("i32", &["i32", "i32"], body);
    assert_eq!(Case::new(Mock::Rich, &function("i32", &["i32", "i32"], body)).count(is_division), 1);
    let apart = "br i1 %c, label %one, label %two
        one: %q = udiv i32 %a, %b\nret i32 %q
        two: %r = urem i32 %a, %b";
    check("i32", &["i32", "i32", "i1"], apart);
}

#[test]
fn overflow_and_saturation() {
    for ty in TYPES {
        let pair = format!("{{ {ty}, {} }}", with_element(ty, "i1"));
        for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
            check_call(&pair, &format!("{name}.with.overflow"), &[ty, ty], &[]);
        }
        for name in ["sadd", "uadd", "ssub", "usub", "sshl", "ushl"] {
            check_call(ty, &format!("{name}.sat"), &[ty, ty], &[]);
        }
    }
}

#[test]
fn comparisons() {
    for ty in TYPES {
        for name in ["smin", "smax", "umin", "umax"] {
            check_call(ty, name, &[ty, ty], &[]);
        }
        for name in ["scmp", "ucmp"] {
            check_call(&with_element(ty, "i2"), name, &[ty, ty], &[]);
        }
        check_call(ty, "abs", &[ty], &["i1 false"]);
    }
}

#[test]
fn funnel_shifts() {
    for (ty, name) in TYPES.into_iter().flat_map(|ty| [(ty, "fshl"), (ty, "fshr")]) {
        check_call(ty, name, &[ty, ty, ty], &[]);
    }
    for (ty, name) in ["i8", "i24", "i64", "i128"].into_iter().flat_map(|ty| [(ty, "fshl"), (ty, "fshr")]) {
        for amount in [0, 5, 32, 45, 64] {
            check_call(ty, name, &[ty, ty], &[&format!("{ty} {amount}")]);
        }
    }
}

#[test]
fn counting_and_reversing() {
    for ty in TYPES.into_iter().chain(["i80", "i112"]) {
        check_call(ty, "ctlz", &[ty], &["i1 false"]);
        check_call(ty, "cttz", &[ty], &["i1 false"]);
        check_call(ty, "ctpop", &[ty], &[]);
        check_call(ty, "bitreverse", &[ty], &[]);
        if layout(shape(ty).1).0.is_multiple_of(16) {
            check_call(ty, "bswap", &[ty], &[]);
        }
    }
}

#[test]
fn reductions() {
    for ty in ["<1 x i32>", "<5 x i1>", "<7 x i8>", "<4 x i32>"] {
        for name in ["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"] {
            check_call(shape(ty).1, &format!("vector.reduce.{name}"), &[ty], &[]);
        }
    }
}

#[test]
fn pointer_masks() {
    let body = "%p = inttoptr i64 %a to ptr\n%m = call ptr @llvm.ptrmask(ptr %p, i64 %b)\n%r = ptrtoint ptr %m to i64";
    check("i64", &["i64", "i64"], body);
}
