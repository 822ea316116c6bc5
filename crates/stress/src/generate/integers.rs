//! Operations that give integers. Poison arises, but a `select` always passes it by.

use super::Generator;
use super::floats;
use super::types::{Number, int, ones};
use super::values::{Operation, vector_like};

#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    binary, binary, binary, binary, binary, binary, shift, shift, shift, resize, resize, resize, small, small, funnel, divide,
    unary, extreme, saturate, overflow, three_way, reduce, floats::to_integer,
];
pub const USUAL: [Number; 6] = [int(8), int(16), int(32), int(32), int(64), int(1)];

pub fn compare(generator: &mut Generator, result: Number, depth: u32) -> Option<String> {
    let ty = generator.companion(result, &USUAL[..5]);
    let predicate = generator.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]);
    let [mut a, mut b] = generator.pair(ty, depth);
    // Random numbers are hardly ever equal.
    if predicate.len() == 2 && !generator.one_in(4) {
        let mask = ty.splat(ones(generator.rng.u32(1..3)) << generator.rng.u32(..ty.bits.min(34)));
        (a, b) = (generator.op(format!("and {ty} {a}, {mask}")), generator.pick(&[mask, ty.splat(0_u8)]));
    }
    Some(generator.op(format!("icmp {predicate} {ty} {a}, {b}")))
}

fn binary(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let name = generator.favourite(&["add", "add", "sub", "mul", "and", "or", "xor"]);
    let [a, b] = generator.pair(ty, depth);
    Some(generator.op(format!("{name} {ty} {a}, {b}")))
}

/// Arithmetic on operands so narrow that its flags hold.
fn small(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let most = Some(ty.bits.saturating_sub(1) / 2).filter(|&most| most > 0)?;
    let (bits, is_signed) = (generator.pick(&[1, 7, 8, 12, 16, 23, 24, 25, 32, 64]).min(most), generator.one_in(3));
    let [a, b] = generator.pair(ty, depth).map(|operand| match is_signed {
        true => generator.op(format!("ashr {ty} {operand}, {}", ty.splat(ty.bits - bits))),
        false => generator.op(format!("and {ty} {operand}, {}", ty.splat(ones(bits)))),
    });
    let operation = match generator.rng.u8(..4) {
        _ if is_signed => generator.pick(&["add nsw", "sub nsw", "mul nsw"]),
        0 => {
            let high = generator.op(format!("shl nuw nsw {ty} {a}, {}", ty.splat(bits)));
            return Some(generator.op(format!("or disjoint {ty} {high}, {b}")));
        }
        _ => generator.pick(&["add nuw nsw", "sub nsw", "mul nuw nsw"]),
    };
    Some(generator.op(format!("{operation} {ty} {a}, {b}")))
}

fn shift(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let (name, value) = (generator.pick(&["shl", "lshr", "ashr"]), generator.operand_or_constant(ty, depth));
    let amount = match generator.rng.u8(..6) {
        0 | 1 => ty.splat(generator.rng.u32(..ty.bits)),
        2 => ty.splat(generator.pick(&[8, 16, 24, 32, 48, 64, ty.bits - 1]) % ty.bits),
        3 => {
            let any = generator.operand(ty, depth);
            let shifted = generator.op(format!("{name} {ty} {value}, {any}"));
            let fits = generator.op(format!("icmp ule {ty} {any}, {}", ty.splat(ty.bits - 1)));
            return Some(generator.select(ty, &fits, &shifted, &ty.splat(0_u8)));
        }
        _ => amount(generator, ty, depth),
    };
    Some(generator.op(format!("{name} {ty} {value}, {amount}")))
}

fn amount(generator: &mut Generator, ty: Number, depth: u32) -> String {
    let any = generator.operand(ty, depth);
    match ty.bits.is_power_of_two() {
        true => generator.op(format!("and {ty} {any}, {}", ty.splat(ty.bits - 1))),
        false => generator.intrinsic("umin", ty, ty, &[any, ty.splat(ty.bits - 1)]),
    }
}

fn funnel(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let ([high, low], amount) = (generator.pair(ty, depth), generator.operand_or_constant(ty, 0));
    let (name, low) = (generator.pick(&["fshl", "fshr"]), if generator.one_in(3) { high.clone() } else { low });
    Some(generator.intrinsic(name, ty, ty, &[high, low, amount]))
}

fn resize(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let from = Some(generator.companion(ty, &USUAL)).filter(|from| from.bits != ty.bits)?;
    let name = if from.bits > ty.bits { "trunc" } else { generator.pick(&["zext", "sext"]) };
    let operand = generator.operand(from, depth + 1);
    Some(generator.op(format!("{name} {from} {operand} to {ty}")))
}

fn divide(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let name = Some(generator.pick(&["udiv", "urem", "sdiv", "srem"])).filter(|_| ty.bits > 2 && is_cheap(ty))?;
    let [dividend, divisor] = generator.pair(ty, depth);
    let next = generator.op(format!("add {ty} {divisor}, {}", ty.splat(1_u8)));
    let is_safe = generator.op(format!("icmp ugt {ty} {next}, {}", ty.splat(1_u8)));
    let divisor = generator.select(ty, &is_safe, &divisor, &ty.splat(3_u8));
    Some(generator.op(format!("{name} {ty} {dividend}, {divisor}")))
}

/// Long sequences for each of many lanes take time and show nothing new.
pub fn is_cheap(ty: Number) -> bool {
    ty.lanes.is_none() || ty.count() <= 4 && ty.total_bits() <= 128
}

fn unary(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let name = generator.pick(&["ctpop", "bitreverse", "bswap", "abs", "ctlz", "cttz"]);
    let operand = generator.operand(Some(ty).filter(|ty| name != "bswap" || ty.bits.is_multiple_of(16))?, depth);
    let is_guarded = matches!(name, "ctlz" | "cttz") && generator.rng.bool();
    let flag = if matches!(name, "abs" | "ctlz" | "cttz") { format!(", i1 {is_guarded}") } else { String::new() };
    let result = generator.op(format!("call {ty} @llvm.{name}({ty} {operand}{flag})"));
    if !is_guarded {
        return Some(result);
    }
    let is_zero = generator.op(format!("icmp eq {ty} {operand}, zeroinitializer"));
    let other = generator.pick(&[ones(ty.bits), ty.bits.into()]);
    Some(generator.select(ty, &is_zero, &ty.splat(other), &result))
}

fn extreme(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let (name, operands) = (generator.pick(&["smin", "smax", "umin", "umax"]), generator.pair(ty, depth));
    Some(generator.intrinsic(name, ty, ty, &operands))
}

fn saturate(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let name = generator.pick(&["sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "sshl.sat", "ushl.sat"]);
    let operands = match name.contains("shl") {
        true => [generator.operand(ty, depth), amount(generator, ty, 0)],
        false => generator.pair(ty, depth),
    };
    Some(generator.intrinsic(name, ty, ty, &operands))
}

fn overflow(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let (name, sign) = (generator.pick(&["add", "sub", "mul"]), generator.pick(&['s', 'u']));
    let ([a, b], pair) = (generator.pair(ty, depth), format!("{{ {ty}, {} }}", ty.of(int(1))));
    let both = generator.op(format!("call {pair} @llvm.{sign}{name}.with.overflow({ty} {a}, {ty} {b})"));
    let overflows = generator.op(format!("extractvalue {pair} {both}, 1"));
    let result = match generator.rng.bool() {
        true => generator.op(format!("extractvalue {pair} {both}, 0")),
        false => generator.op(format!("{name} n{sign}w {ty} {a}, {b}")),
    };
    Some(generator.select(ty, &overflows, &a, &result))
}

fn three_way(generator: &mut Generator, result: Number, depth: u32) -> Option<String> {
    let ty = Some(generator.companion(result, &USUAL)).filter(|_| result.bits > 1)?;
    let (name, operands) = (generator.pick(&["scmp", "ucmp"]), generator.pair(ty, depth));
    Some(generator.intrinsic(name, result, ty, &operands))
}

fn reduce(generator: &mut Generator, ty: Number, depth: u32) -> Option<String> {
    let from = vector_like(generator, ty).filter(|_| ty.lanes.is_none())?;
    let name = generator.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
    let operand = generator.operand(from, depth);
    Some(generator.intrinsic(&format!("vector.reduce.{name}"), ty, from, &[operand]))
}
