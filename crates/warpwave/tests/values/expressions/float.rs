//! Floating-point operations, modelled on `f64`. It has more than twice the digits of the narrower formats, so rounding
//! its sums, products, quotients and roots again gives theirs exactly.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::integer::{Signedness, WIDTHS};
use super::kernel::Kernel;
use super::types::{Element, FORMATS, Format, Type};

pub const STEPS: &[fn(&mut Kernel, Type)] =
    &[arithmetic, arithmetic, arithmetic, arithmetic, arithmetic, fused, compare, convert, from_integer, to_integer];

/// `None` where the IR allows more than one result.
type Model = fn(&[f64]) -> Option<f64>;

/// With the number of operands.
const OPERATIONS: &[(&str, usize, Model)] = &[
    ("fadd", 2, |x| Some(x[0] + x[1])),
    ("fsub", 2, |x| Some(x[0] - x[1])),
    ("fmul", 2, |x| Some(x[0] * x[1])),
    ("fdiv", 2, |x| Some(x[0] / x[1])),
    ("frem", 2, |x| Some(x[0] % x[1])),
    ("fneg", 1, |x| Some(-x[0])),
    ("llvm.fabs", 1, |x| Some(x[0].abs())),
    ("llvm.sqrt", 1, |x| Some(x[0].sqrt())),
    ("llvm.floor", 1, |x| Some(x[0].floor())),
    ("llvm.ceil", 1, |x| Some(x[0].ceil())),
    ("llvm.trunc", 1, |x| Some(x[0].trunc())),
    ("llvm.round", 1, |x| Some(x[0].round())),
    ("llvm.roundeven", 1, |x| Some(x[0].round_ties_even())),
    ("llvm.copysign", 2, |x| (!x[1].is_nan()).then(|| x[0].copysign(x[1]))),
    ("llvm.minnum", 2, |x| (x != [0.0; 2]).then(|| x[0].min(x[1]))),
    ("llvm.maxnum", 2, |x| (x != [0.0; 2]).then(|| x[0].max(x[1]))),
    ("llvm.minimum", 2, |x| Some(nan(x).unwrap_or(std::cmp::min_by(x[0], x[1], f64::total_cmp)))),
    ("llvm.maximum", 2, |x| Some(nan(x).unwrap_or(std::cmp::max_by(x[0], x[1], f64::total_cmp)))),
];

fn nan(values: &[f64]) -> Option<f64> {
    values.iter().copied().find(|value| value.is_nan())
}

fn format(ty: Type) -> Format {
    let Element::Float(format) = ty.element else { panic!("{ty} is not a float") };
    format
}

fn apply(kernel: &mut Kernel, ty: Type, (name, count, model): (&str, usize, Model)) {
    let (format, operands): (_, Vec<_>) = (format(ty), (0..count).map(|_| kernel.operand(ty)).collect());
    kernel.apply(name, &operands, |x| {
        model(&x.iter().map(|bits| format.decode(bits)).collect::<Vec<_>>()).map(|value| format.encode(value))
    });
}

fn arithmetic(kernel: &mut Kernel, ty: Type) {
    let operation = kernel.choose(OPERATIONS);
    apply(kernel, ty, operation);
}

fn fused(kernel: &mut Kernel, ty: Type) {
    // The product of narrow values is exact. An inexact sum is made odd, so that it rounds as the exact one would.
    let narrow: Model = |x| {
        let (product, sum) = (x[0] * x[1], x[0].mul_add(x[1], x[2]));
        let error = (product - (sum - (sum - product))) + (x[2] - (sum - product));
        Some(match error.partial_cmp(&0.0).filter(|_| sum.to_bits() & 1 == 0) {
            Some(Ordering::Greater) => sum.next_up(),
            Some(Ordering::Less) => sum.next_down(),
            _ => sum,
        })
    };
    apply(
        kernel,
        ty,
        ("llvm.fma", 3, if format(ty).is_double() { |x| Some(x[0].mul_add(x[1], x[2])) } else { narrow }),
    );
}

fn compare(kernel: &mut Kernel, ty: Type) {
    // A predicate's index has a bit for each outcome in which it holds.
    let outcomes = [Some(Ordering::Equal), Some(Ordering::Greater), Some(Ordering::Less), None];
    let names = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(' ');
    let ((index, name), format) = (kernel.choose(&names.enumerate().collect::<Vec<_>>()), format(ty));
    kernel.compare(ty, &format!("fcmp {name}"), |a, b| {
        (0..4).any(|bit| index >> bit & 1 == 1 && format.decode(a).partial_cmp(&format.decode(b)) == outcomes[bit])
    });
}

fn convert(kernel: &mut Kernel, ty: Type) {
    let other = ty.of(Element::Float(kernel.choose(&FORMATS)));
    for (from, to) in [(ty, other), (other, ty)].into_iter().filter(|_| other.bits() != ty.bits()) {
        let (name, operand) = (if to.bits() < from.bits() { "fptrunc" } else { "fpext" }, kernel.operand(from));
        let instruction = format!("{name} {operand} to {to}");
        kernel.map(to, &instruction, &[operand], |x| Some(format(to).encode(format(from).decode(x[0]))));
    }
}

fn from_integer(kernel: &mut Kernel, ty: Type) {
    let from = ty.of(Element::Integer(kernel.choose(&WIDTHS)));
    let (sign, operand, format) = (Signedness::random(kernel, from.element), kernel.operand(from), format(ty));
    kernel.map(ty, &format!("{}itofp {operand} to {ty}", sign.letter), &[operand], |x| {
        // Rounding needs two more bits than the result has, and to know whether any below them is set.
        let number = sign.read(x[0]);
        let dropped = number.bits().saturating_sub((format.fraction + 3).into());
        let kept = i64::try_from(&number >> dropped).unwrap();
        let sticky = number.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        Some(format.encode((kept | i64::from(sticky)) as f64 * 2f64.powi(dropped as i32)))
    });
}

fn to_integer(kernel: &mut Kernel, ty: Type) {
    let to = ty.of(Element::Integer(kernel.choose(&WIDTHS)));
    let (sign, operand) = (Signedness::random(kernel, to.element), kernel.operand(ty));
    let whole = |bits: &BigInt| match format(ty).decode(bits) {
        value if value < 0.0 => BigInt::from(value as i128),
        value => BigInt::from(value as u128),
    };
    if kernel.rng.bool() {
        let call = format!("call {to} @llvm.fpto{}i.sat.{}.{}({operand})", sign.letter, to.suffix(), ty.suffix());
        kernel.map(to, &call, &[operand], |x| Some(sign.clamp(whole(x[0]))));
    } else {
        let poisonous = kernel.line(&format!("fpto{}i {operand} to {to}", sign.letter));
        let is_small = |bits| format(ty).decode(bits).abs() < 2f64.powi(127);
        let fits = |bits| is_small(bits) && sign.clamp(whole(bits)) == whole(bits);
        kernel.add(to, &format!("freeze {to} {poisonous}"), |thread, lane| {
            operand.of_thread(thread)[lane].as_ref().filter(|bits| fits(bits)).map(whole)
        });
    }
}
