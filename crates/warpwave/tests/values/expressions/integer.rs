//! Integer operations, modelled on numbers of unlimited size.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::kernel::{Kernel, Value};
use super::types::{Element, Type};

pub const STEPS: &[fn(&mut Kernel, Type)] =
    &[arithmetic, arithmetic, arithmetic, bits, shift, funnel, divide, saturate, overflow, compare, resize, resize];
pub const WIDTHS: [u32; 12] = [1, 7, 8, 16, 24, 32, 32, 33, 64, 64, 100, 128];

pub type Binary = fn(Element, &BigInt, &BigInt) -> BigInt;

/// Those that `llvm.vector.reduce` has too.
pub const ASSOCIATIVE: [(&str, Binary); 9] = [
    ("add", |_, a, b| a + b),
    ("mul", |_, a, b| a * b),
    ("and", |_, a, b| a & b),
    ("or", |_, a, b| a | b),
    ("xor", |_, a, b| a ^ b),
    ("llvm.umin", |_, a, b| a.min(b).clone()),
    ("llvm.umax", |_, a, b| a.max(b).clone()),
    ("llvm.smin", |element, a, b| element.signed(a).min(element.signed(b))),
    ("llvm.smax", |element, a, b| element.signed(a).max(element.signed(b))),
];
const SUB: (&str, Binary) = ("sub", |_, a, b| a - b);

/// How an operation reads its operands.
#[derive(Clone, Copy)]
pub struct Signedness {
    pub signed: bool,
    /// `s` or `u`, as in the names of operations.
    pub letter: char,
    element: Element,
}

impl Signedness {
    pub fn random(kernel: &mut Kernel, element: Element) -> Self {
        let (signed, letter) = kernel.choose(&[(true, 's'), (false, 'u')]);
        Self { signed, letter, element }
    }

    pub fn read(self, bits: &BigInt) -> BigInt {
        if self.signed { self.element.signed(bits) } else { bits.clone() }
    }

    pub fn clamp(self, number: BigInt) -> BigInt {
        let (least, greatest) = self.element.range(self.signed);
        number.clamp(least, greatest)
    }
}

fn arithmetic(kernel: &mut Kernel, ty: Type) {
    let (name, model) = kernel.choose(&[&ASSOCIATIVE[..], &[SUB]].concat());
    let operands = kernel.operands::<2>(ty);
    kernel.apply(name, &operands, |x| Some(model(ty.element, x[0], x[1])));
}

fn bits(kernel: &mut Kernel, ty: Type) {
    type Unary = fn(u64, &BigInt) -> BigInt;
    let operations: [(_, Unary); 6] = [
        ("llvm.ctpop", |_, a| a.magnitude().count_ones().into()),
        ("llvm.ctlz", |width, a| (width - a.bits()).into()),
        ("llvm.cttz", |width, a| a.trailing_zeros().unwrap_or(width).into()),
        ("llvm.abs", |width, a| if a.bit(width - 1) { -a } else { a.clone() }),
        ("llvm.bitreverse", |width, a| (0..width).fold(BigInt::ZERO, |bits, at| bits * 2 + u8::from(a.bit(at)))),
        ("llvm.bswap", |width, a| (0..width / 8).fold(BigInt::ZERO, |bits, at| bits * 256 + (a >> (8 * at)) % 256)),
    ];
    let width = ty.element.bits();
    let (name, model) = kernel.choose(&operations[..if width.is_multiple_of(16) { 6 } else { 5 }]);
    let operands = kernel.operands::<1>(ty);
    kernel.apply(name, &operands, |x| Some(model(width.into(), x[0])));
}

/// A value below `limit`.
pub fn below(kernel: &mut Kernel, ty: Type, limit: usize) -> Value {
    let operands = [kernel.operand(ty), kernel.splat(ty, &limit.into())];
    kernel.apply("urem", &operands, |x| Some(x[0] % x[1]))
}

fn shift(kernel: &mut Kernel, ty: Type) {
    let (name, element) = (kernel.choose(&["shl", "lshr", "ashr"]), ty.element);
    let operands = [kernel.operand(ty), below(kernel, ty, element.bits() as usize)];
    kernel.apply(name, &operands, |x| {
        let amount = u32::try_from(x[1]).unwrap();
        Some(match name {
            "shl" => x[0] << amount,
            "lshr" => x[0] >> amount,
            _ => element.signed(x[0]) >> amount,
        })
    });
}

fn funnel(kernel: &mut Kernel, ty: Type) {
    let (left, width, operands) = (kernel.rng.bool(), ty.element.bits(), kernel.operands::<3>(ty));
    kernel.apply(if left { "llvm.fshl" } else { "llvm.fshr" }, &operands, |x| {
        let amount = u32::try_from(x[2] % width).unwrap();
        Some((x[0] << width | x[1]) >> if left { width - amount } else { amount })
    });
}

fn divide(kernel: &mut Kernel, ty: Type) {
    let (sign, name) = (Signedness::random(kernel, ty.element), kernel.choose(&["div", "rem"]));
    let [mut dividend, divisor] = kernel.operands(ty);
    let one = kernel.splat(ty, &1.into());
    let divisor = kernel.apply("llvm.umax", &[divisor, one.clone()], |x| Some(x[0].max(x[1]).clone()));
    if sign.signed && !divisor.is_always(|bits| sign.read(bits) != (-1).into()) {
        // Only the least number overflows, and it is even unless it has a single bit.
        if ty.element.bits() == 1 {
            return;
        }
        dividend = kernel.apply("or", &[dividend, one], |x| Some(x[0] | x[1]));
    }
    kernel.apply(&format!("{}{name}", sign.letter), &[dividend, divisor], |x| {
        let (a, b) = (sign.read(x[0]), sign.read(x[1]));
        Some(if name == "div" { a / b } else { a % b })
    });
}

fn saturate(kernel: &mut Kernel, ty: Type) {
    let (sign, (name, model)) = (Signedness::random(kernel, ty.element), kernel.choose(&[ASSOCIATIVE[0], SUB]));
    let operands = kernel.operands::<2>(ty);
    kernel.apply(&format!("llvm.{}{name}.sat", sign.letter), &operands, |x| {
        Some(sign.clamp(model(ty.element, &sign.read(x[0]), &sign.read(x[1]))))
    });
}

fn overflow(kernel: &mut Kernel, ty: Type) {
    let (name, model) = kernel.choose(&[ASSOCIATIVE[0], ASSOCIATIVE[1], SUB]);
    let (sign, operands, flag) =
        (Signedness::random(kernel, ty.element), kernel.operands(ty), ty.of(Element::Integer(1)));
    let ([a, b], letter, suffix) = (&operands, sign.letter, ty.suffix());
    let pair = kernel.line(&format!("call {{ {ty}, {flag} }} @llvm.{letter}{name}.with.overflow.{suffix}({a}, {b})"));
    let part = |index| format!("extractvalue {{ {ty}, {flag} }} {pair}, {index}");
    let exact = |x: &[&BigInt]| model(ty.element, &sign.read(x[0]), &sign.read(x[1]));
    kernel.map(ty, &part(0), &operands, |x| Some(exact(x)));
    kernel.map(flag, &part(1), &operands, |x| Some((sign.clamp(exact(x)) != exact(x)).into()));
}

fn compare(kernel: &mut Kernel, ty: Type) {
    type Test = fn(Ordering) -> bool;
    let predicates: [(_, Test); 6] = [
        ("eq", Ordering::is_eq),
        ("ne", Ordering::is_ne),
        ("?lt", Ordering::is_lt),
        ("?le", Ordering::is_le),
        ("?gt", Ordering::is_gt),
        ("?ge", Ordering::is_ge),
    ];
    let (sign, (name, holds)) = (Signedness::random(kernel, ty.element), kernel.choose(&predicates));
    let comparison = format!("icmp {}", name.replace('?', &sign.letter.to_string()));
    kernel.compare(ty, &comparison, |a, b| holds(sign.read(a).cmp(&sign.read(b))));
}

/// Goes to another width, works there, and comes back.
fn resize(kernel: &mut Kernel, ty: Type) {
    let twice = 2 * ty.element.bits().min(128);
    let other = ty.of(Element::Integer(kernel.choose(&[&WIDTHS[..], &[twice; 4]].concat())));
    cast(kernel, ty, other);
    cast(kernel, ty, other);
    kernel.choose(&[arithmetic, shift])(kernel, other);
    cast(kernel, other, ty);
}

fn cast(kernel: &mut Kernel, from: Type, to: Type) {
    let (sign, operand) = (Signedness::random(kernel, from.element), kernel.operand(from));
    let name = match to.bits().cmp(&from.bits()) {
        Ordering::Less => "trunc",
        Ordering::Equal => "bitcast",
        Ordering::Greater if sign.signed => "sext",
        Ordering::Greater => "zext",
    };
    kernel.map(to, &format!("{name} {operand} to {to}"), &[operand], |x| Some(sign.read(x[0])));
}
