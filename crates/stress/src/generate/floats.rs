//! Operations on floats that have one right result. A NaN's bits are open, so they never become an integer.

use super::Generator;
use super::integers::{self, is_cheap};
use super::types::{BFLOAT, DOUBLE, FLOAT, HALF, Number, QUAD, int};
use super::values::{Operation, vector_like};

#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    binary, binary, binary, binary, sign, sign, fused, slow, round, extreme, extreme, convert, convert, from_integer, scale,
    reduce,
];
const USUAL: [Number; 6] = [HALF, BFLOAT, FLOAT, FLOAT, FLOAT, DOUBLE];

impl Generator {
    pub(super) fn without_nans(&mut self, ty: Number, value: String) -> String {
        if ty.format.is_none() {
            return value;
        }
        let (is_nan, other) = (self.op(format!("fcmp uno {ty} {value}, {value}")), ty.random_constant(&mut self.rng));
        self.select(ty, &is_nan, &other, &value)
    }
}

pub fn compare(generator: &mut Generator, result: Number, depth: u32) -> Option<String> {
    let ty = generator.companion(result, &USUAL);
    let [a, b] = generator.pair(ty, depth);
    if generator.one_in(5) {
        let classes = generator.rng.u32(..256) << 2 | generator.pick(&[0, 3]);
        return Some(generator.op(format!("call {result} @llvm.is.fpclass({ty} {a}, i32 {classes})")));
    }
    let predicates: Vec<_> = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(' ').collect();
    let predicate = generator.pick(&predicates);
    Some(generator.op(format!("fcmp {predicate} {ty} {a}, {b}")))
}

fn binary(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let (name, [a, b]) = (generator.pick(&["fadd", "fsub", "fmul"]), generator.pair(ty, depth));
    Some(generator.op(format!("{name} {ty} {a}, {b}")))
}

fn sign(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let value = generator.operand(ty, depth + 1);
    Some(match generator.rng.u8(..5) {
        0 | 1 => generator.op(format!("fneg {ty} {value}")),
        2 | 3 => generator.intrinsic("fabs", ty, ty, &[value]),
        _ => {
            let sign = generator.operand_or_constant(ty, depth);
            let sign = generator.without_nans(ty, sign);
            generator.intrinsic("copysign", ty, ty, &[value, sign])
        }
    })
}

fn fused(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let ([a, b], c) = (generator.pair(ty, depth), generator.operand_or_constant(ty, depth));
    Some(generator.intrinsic("fma", ty, ty, &[a, b, c]))
}

fn slow(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let [a, b] = generator.pair(Some(ty).filter(|&ty| is_cheap(ty))?, depth);
    Some(match generator.rng.u8(..6) {
        0 if ty.lane() != QUAD => generator.op(format!("frem {ty} {a}, {b}")),
        1 | 2 => generator.intrinsic("sqrt", ty, ty, &[a]),
        _ => generator.op(format!("fdiv {ty} {a}, {b}")),
    })
}

fn round(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let name = generator.pick(&["floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint", "canonicalize"]);
    let operand = generator.operand(ty, depth);
    Some(generator.intrinsic(name, ty, ty, &[operand]))
}

fn extreme(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let name = generator.favourite(&["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"]);
    let operands = generator.pair(ty, depth);
    Some(generator.intrinsic(name, ty, ty, &operands))
}

fn convert(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let from = Some(generator.companion(ty, &USUAL)).filter(|from| from.bits != ty.bits)?;
    let (name, operand) = (if from.bits > ty.bits { "fptrunc" } else { "fpext" }, generator.operand(from, depth + 1));
    Some(generator.op(format!("{name} {from} {operand} to {ty}")))
}

fn from_integer(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let from = Some(generator.companion(ty, &integers::USUAL)).filter(|&from| from.bits <= 32 || is_cheap(from))?;
    let (name, operand) = (generator.pick(&["sitofp", "uitofp"]), generator.operand(from, depth));
    Some(generator.op(format!("{name} {from} {operand} to {ty}")))
}

pub fn to_integer(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let from = Some(generator.companion(ty, &USUAL)).filter(|_| is_cheap(ty))?;
    let (sign, operand) = (generator.pick(&['s', 'u']), generator.operand(from, depth));
    let saturated = generator.intrinsic(&format!("fpto{sign}i.sat"), ty, from, std::slice::from_ref(&operand));
    if generator.rng.bool() {
        return Some(saturated);
    }
    // A result other than 0 and the two limits shows that the operand was in range.
    let moved = generator.op(format!("shl {ty} {saturated}, {}", ty.splat(u32::from(ty.bits > 1))));
    let moved = generator.op(format!("add {ty} {moved}, {}", ty.splat(2_u8)));
    let fits = generator.op(format!("icmp ugt {ty} {moved}, {}", ty.splat(if ty.bits > 1 { 2_u8 } else { 1 })));
    let plain = generator.op(format!("fpto{sign}i {from} {operand} to {ty}"));
    Some(generator.select(ty, &fits, &plain, &ty.splat(0_u8)))
}

fn scale(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let (operand, powers) = (generator.operand(Some(ty).filter(|&ty| is_cheap(ty))?, depth), ty.of(int(32)));
    if generator.rng.bool() {
        let power = generator.operand_or_constant(powers, 0);
        return Some(generator.op(format!("call {ty} @llvm.ldexp({ty} {operand}, {powers} {power})")));
    }
    let both = generator.op(format!("call {{ {ty}, {powers} }} @llvm.frexp({ty} {operand})"));
    Some(generator.op(format!("extractvalue {{ {ty}, {powers} }} {both}, 0")))
}

fn reduce(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let from = vector_like(generator, ty).filter(|_| ty.lanes.is_none())?;
    let name = generator.pick(&["fadd", "fmul", "fmin", "fmax", "fminimum", "fmaximum"]);
    let start =
        if matches!(name, "fadd" | "fmul") { format!("{ty} {}, ", generator.operand(ty, 0)) } else { String::new() };
    let operand = generator.operand(from, depth);
    Some(generator.op(format!("call {ty} @llvm.vector.reduce.{name}({start}{from} {operand})")))
}
