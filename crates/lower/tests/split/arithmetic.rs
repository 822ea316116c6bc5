//! Every operation on numbers, at many widths and in vectors.

use crate::harness::{SLOT, check, check_module, function, set_bits, shape};

const WIDTHS: [usize; 15] = [1, 2, 7, 8, 16, 24, 32, 33, 48, 64, 65, 96, 128, 200, 320];
const FLOATS: [&str; 4] = ["half", "bfloat", "float", "double"];

/// Lanes, width and type of the scalars and vectors of integers.
fn integers() -> impl Iterator<Item = (usize, usize, String)> {
    let vectors = [(5, 1), (3, 7), (1, 8), (7, 8), (3, 16), (2, 32), (2, 80)];
    let shapes = WIDTHS.into_iter().map(|width| (0, width)).chain(vectors);
    shapes.map(|(lanes, width)| (lanes, width, shape(lanes, &format!("i{width}"))))
}

fn floats() -> impl Iterator<Item = (usize, String)> {
    [0, 1, 3].into_iter().flat_map(|lanes| FLOATS.map(|element| (lanes, shape(lanes, element))))
}

#[test]
fn binary_operations() {
    for (_, _, ty) in integers() {
        for op in ["add", "sub", "mul", "and", "or", "xor"] {
            check(&[&ty, &ty], &ty, &format!("%r = {op} {ty} %a, %b"));
        }
        for name in ["smin", "smax", "umin", "umax"] {
            check(&[&ty, &ty], &ty, &format!("%r = call {ty} @llvm.{name}({ty} %a, {ty} %b)"));
        }
    }
}

#[test]
fn divisions() {
    for (lanes, _, ty) in integers().filter(|&(lanes, width, _)| width <= 64 && (lanes == 0 || width > 1)) {
        let one = if lanes == 0 { "1".to_owned() } else { format!("splat ({} 1)", &ty[5..ty.len() - 1]) };
        for op in ["udiv", "sdiv", "urem", "srem"] {
            check(&[&ty, &ty], &ty, &format!("%odd = or {ty} %b, {one}\n%r = {op} {ty} %a, %odd"));
        }
    }
}

/// `expand` turns these into high products.
#[test]
fn high_products() {
    for ty in WIDTHS[2..].iter().map(|width| format!("i{width}")) {
        for op in ["udiv", "sdiv"] {
            check(&[&ty], &ty, &format!("%r = {op} {ty} %a, 7"));
        }
        for name in ["umul", "smul"] {
            let result = format!("{{ {ty}, i1 }}");
            check(&[&ty, &ty], &result, &format!("%r = call {result} @llvm.{name}.with.overflow({ty} %a, {ty} %b)"));
        }
    }
}

#[test]
fn shifts() {
    for (lanes, width, ty) in integers() {
        for op in ["shl", "lshr", "ashr"] {
            check_module(&function(&[&ty, &ty], &ty, &format!("%r = {op} {ty} %a, %b")), |rng, input| {
                for lane in 0..lanes.max(1) {
                    let amount = rng.usize(..width) & if rng.bool() { !0 } else { !31 };
                    set_bits(&mut input[SLOT..], lane * width, width, amount);
                }
            });
            for amount in [1, 32, 64, width - 1].into_iter().filter(|&amount| lanes == 0 && amount < width) {
                check(&[&ty], &ty, &format!("%r = {op} {ty} %a, {amount}"));
            }
        }
    }
}

#[test]
fn comparisons() {
    for (lanes, _, ty) in integers() {
        for predicate in ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"] {
            check(&[&ty, &ty], &shape(lanes, "i1"), &format!("%r = icmp {predicate} {ty} %a, %b"));
        }
    }
}

#[test]
fn bit_counts_and_reversals() {
    for (_, width, ty) in integers() {
        for name in ["ctlz", "cttz", "abs"] {
            check(&[&ty], &ty, &format!("%r = call {ty} @llvm.{name}({ty} %a, i1 false)"));
        }
        for name in ["ctpop", "bitreverse", "bswap"].into_iter().filter(|&name| name != "bswap" || width % 16 == 0) {
            check(&[&ty], &ty, &format!("%r = call {ty} @llvm.{name}({ty} %a)"));
        }
    }
}

#[test]
fn integer_casts() {
    for (lanes, width, narrow) in integers() {
        for wider in WIDTHS.into_iter().filter(|&wider| wider > width && lanes * wider <= 8 * SLOT) {
            let wide = shape(lanes, &format!("i{wider}"));
            check(&[&narrow], &wide, &format!("%r = zext {narrow} %a to {wide}"));
            check(&[&narrow], &wide, &format!("%r = sext {narrow} %a to {wide}"));
            check(&[&wide], &narrow, &format!("%r = trunc {wide} %a to {narrow}"));
        }
    }
}

#[test]
fn pointer_casts() {
    for (lanes, _, ty) in integers() {
        for pointer in ["ptr", "ptr addrspace(3)"].map(|pointer| shape(lanes, pointer)) {
            check(&[&ty], &pointer, &format!("%r = inttoptr {ty} %a to {pointer}"));
            check(&[&pointer], &ty, &format!("%r = ptrtoint {pointer} %a to {ty}"));
        }
    }
}

#[test]
fn float_operations() {
    for (lanes, ty) in floats() {
        for op in ["fadd", "fsub", "fmul", "fdiv"] {
            check(&[&ty, &ty], &ty, &format!("%r = {op} {ty} %a, %b"));
        }
        for predicate in ["oeq", "ult", "uno"] {
            check(&[&ty, &ty], &shape(lanes, "i1"), &format!("%r = fcmp {predicate} {ty} %a, %b"));
        }
        check(&[&ty], &ty, &format!("%r = fneg {ty} %a"));
        for (name, arity) in [("fabs", 1), ("sqrt", 1), ("floor", 1), ("copysign", 2), ("maximum", 2), ("fma", 3)] {
            let arguments = ["%a", "%b", "%c"].map(|operand| format!("{ty} {operand}"))[..arity].join(", ");
            check(&[&ty, &ty, &ty], &ty, &format!("%r = call {ty} @llvm.{name}({arguments})"));
        }
    }
}

#[test]
fn conversions() {
    for (lanes, float) in floats().filter(|&(lanes, _)| lanes != 1) {
        for int in ["i1", "i8", "i16", "i24", "i32", "i40", "i64"].map(|element| shape(lanes, element)) {
            for sign in ["ui", "si"] {
                check(&[&int], &float, &format!("%r = {sign}tofp {int} %a to {float}"));
                let back = format!("%f = {sign}tofp {int} %a to {float}\n%r = fpto{sign} {float} %f to {int}");
                check(&[&int], &int, &back);
            }
        }
        let double = shape(lanes, "double");
        if float != double {
            check(&[&float], &double, &format!("%r = fpext {float} %a to {double}"));
            check(&[&double], &float, &format!("%r = fptrunc {double} %a to {float}"));
        }
    }
}
