//! Builds the floating-point operations that take several instructions, and quiets the operands of minima and maxima.

mod convert;
mod divide;
mod functions;
mod term;

use std::cell::RefCell;
use std::ops::RangeInclusive;

use warpwave_amd_isa::Opcode;
use warpwave_ir::{ConstantKind, Flags, FloatPredicate, Function, Inst, Intrinsic, Metadata, Module, Op, Type, Value};
use warpwave_lower::{Builder, Rewrite};

use self::term::Term;
use crate::attributes::{Denormals, FloatMode};
use crate::select::float::opcodes::{FRACT, FREXP_EXPONENT, FREXP_FRACTION, MAX, MAXIMUM, MIN, MINIMUM};

/// How many operations are looked through to learn something about a value.
const MAX_DEPTH: u32 = 3;

/// The integers, and the exponents of the powers of two, that an instruction has room for.
const INLINE_INTEGERS: RangeInclusive<i32> = -16..=64;
const INLINE_POWERS: RangeInclusive<i32> = -1..=2;

/// What an operation's flags, its metadata and its function's mode allow.
#[derive(Clone, Copy)]
struct Leeway {
    flags: Flags,
    /// The error that `!fpmath` allows.
    ulps: f32,
    /// Whether denormal `float`s are surely zero, and whether they are surely kept.
    flushes: bool,
    keeps: bool,
}

impl Leeway {
    fn new(module: &Module, inst: &Inst, denormals: Denormals) -> Self {
        let ulps = allowed_ulps(module, inst).unwrap_or(0.0);
        Self { flags: inst.flags, ulps, flushes: denormals.are_surely(false), keeps: denormals.are_surely(true) }
    }

    fn has(self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    fn is_approximate(self) -> bool {
        self.has(Flags::APPROXIMATE)
    }

    /// The transcendental unit takes every denormal `float` for zero, so these need scaling.
    fn may_be_denormal(self, x: Term) -> bool {
        let inst = x.inst();
        let is_from_half = x.undo(Op::FpExt).is_some_and(|short| short.ty() == Type::F16);
        let is_normal = is_from_half
            || matches!(inst.op, Op::SiToFp | Op::UiToFp)
            || inst.op == Op::Machine(Opcode::v_frexp_mant_f32.index() as u16);
        inst.ty == Type::F32 && !self.flushes && !is_normal
    }
}

fn allowed_ulps(module: &Module, inst: &Inst) -> Option<f32> {
    let metadata = &module.metadata;
    let item = (*metadata.items(metadata.attachment(inst.metadata, "fpmath")?).first()?)?;
    let Metadata::Constant(id) = metadata.nodes[item] else { return None };
    match module[id].kind {
        ConstantKind::Bits(bits) if module[id].ty == Type::F32 => Some(f32::from_bits(bits as u32)),
        _ => None,
    }
}

/// Whether [`lower`] may have something to do.
#[inline]
pub(super) fn is_lowered(op: Op) -> bool {
    use Intrinsic::*;
    match op {
        Op::Intrinsic(intrinsic) => {
            matches!(intrinsic, Sqrt | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum | Canonicalize)
                || matches!(intrinsic, Ldexp | FrexpFraction | FrexpExponent)
                || matches!(intrinsic, Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos)
        }
        _ => matches!(op, Op::FMul | Op::FDiv | Op::FpTrunc | Op::FpToSi | Op::FpToUi | Op::SiToFp | Op::UiToFp),
    }
}

pub(super) fn lower(builder: &mut Builder, mode: FloatMode, value: Value) -> Rewrite {
    use Intrinsic::*;
    let (inst, operands) = (builder.function[value], builder.function.operands(value));
    let (Some(&first), Some(&last)) = (operands.first(), operands.last()) else { return Rewrite::Keep };
    let leeway = Leeway::new(builder.module, &inst, mode.f32);
    let builder = RefCell::new(builder);
    let [x, y] = [first, last].map(|value| Term { builder: &builder, value });
    let result = match inst.op {
        Op::FMul if inst.flags.contains(Flags::CONTRACT) => None,
        Op::FMul => scaling(x, y).or_else(|| scaling(y, x)),
        Op::FDiv => Some(divide::quotient(x, y, leeway)),
        Op::Intrinsic(Sqrt) => Some(divide::root(x, leeway)),
        Op::Intrinsic(Canonicalize) => x.is_canonical().then_some(x),
        Op::Intrinsic(Ldexp) => Some(ldexp(x, y)),
        Op::Intrinsic(FrexpFraction) => Some(x.apply(FREXP_FRACTION, &[])),
        Op::Intrinsic(FrexpExponent) => Some(x.exponent().cast(Op::SExt, Type::I32)),
        Op::Intrinsic(kind @ (MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum)) => {
            Some(extreme(kind, [x, y], inst.flags, mode))
        }
        Op::Intrinsic(function) => functions::elementary(function, x, leeway),
        op => convert::conversion(op, x, inst.ty, inst.flags),
    };
    result.map_or(Rewrite::Keep, |result| Rewrite::Replace(result.value))
}

impl Term<'_, '_> {
    fn is_canonical(self) -> bool {
        is_canonical(self.builder.borrow().function, self.value)
    }

    /// `frexp`'s, in the type that the hardware has for it.
    fn exponent(self) -> Self {
        self.apply_as(FREXP_EXPONENT, exponent_type(self.ty()), &[])
    }
}

fn exponent_type(float: Type) -> Type {
    if float == Type::F16 { Type::I16 } else { Type::I32 }
}

fn ldexp<'t, 'f>(x: Term<'t, 'f>, exponent: Term<'t, 'f>) -> Term<'t, 'f> {
    let ty = exponent_type(x.ty());
    if exponent.ty().width() <= ty.width() {
        return x.ldexp(exponent.cast(Op::SExt, ty));
    }
    let clamped = exponent.make(|b| {
        use warpwave_ir::IntPredicate::{Sgt, Slt};
        [(Slt, i16::MIN), (Sgt, i16::MAX)].into_iter().fold(exponent.value, |value, (predicate, bound)| {
            let bound = b.constant_like(value, bound as u64);
            if b.ty(value) == Type::I32 {
                return b.intrinsic(if predicate == Slt { Intrinsic::SMax } else { Intrinsic::SMin }, &[value, bound]);
            }
            let is_beyond = b.icmp(predicate, value, bound);
            b.select(is_beyond, bound, value)
        })
    });
    x.ldexp(clamped.cast(Op::Trunc, ty))
}

/// A product with a power of two, or with a choice of two, as `ldexp` where that needs fewer registers for constants.
fn scaling<'t, 'f>(x: Term<'t, 'f>, factor: Term<'t, 'f>) -> Option<Term<'t, 'f>> {
    let ty = Some(x.ty()).filter(|&ty| ty == Type::F32 || ty == Type::F64)?;
    let exponent = |factor: Term| {
        let number =
            factor.known().filter(|&number| number >= to_f64(1 << fraction_bits(ty), ty) && number.is_finite())?;
        let exponent = (number.to_bits() >> 52) as i32 - 1023;
        (number.to_bits() << 12 == 0 && (ty == Type::F64 || INLINE_INTEGERS.contains(&exponent))).then_some(exponent)
    };
    let Some(condition) = factor.undo(Op::Select) else {
        return exponent(factor)
            .filter(|by| ty == Type::F64 && !INLINE_POWERS.contains(by))
            .map(|by| x.ldexp(x.int(by)));
    };
    let [if_true, if_false] = [exponent(factor.operand(1))?, exponent(factor.operand(2))?];
    Some(x.ldexp(condition.select(x.int(if_true), if_false)))
}

/// Leaves only `minnum` and `maxnum`, of operands that the hardware treats as they do: in IEEE mode a signalling NaN
/// would win over a number.
fn extreme<'t, 'f>(kind: Intrinsic, mut operands: [Term<'t, 'f>; 2], flags: Flags, mode: FloatMode) -> Term<'t, 'f> {
    use Intrinsic::*;
    let (is_least, has_nans) = (matches!(kind, MinNum | Minimum | MinimumNum), !flags.contains(Flags::NO_NANS));
    if operands[0].known().is_some() {
        operands.reverse();
    }
    let [x, y] = operands;
    if has_nans && matches!(kind, Minimum | Maximum) {
        if mode.has_minimum {
            return x.apply(if is_least { MINIMUM } else { MAXIMUM }, &[y]);
        }
        let ordered = x.apply(if is_least { MIN } else { MAX }, &[y]);
        return x.compare(FloatPredicate::Ord, y).select(ordered, f64::NAN);
    }
    if is_least && let Some(fraction) = fraction(x, y) {
        return fraction;
    }
    let quiet =
        |x: Term<'t, 'f>| if has_nans && mode.ieee && !x.is_canonical() { x.call(Canonicalize, &[]) } else { x };
    let inst = Inst::new(Op::Intrinsic(if is_least { MinNum } else { MaxNum }), x.ty()).with_flags(flags);
    let operands = operands.map(|x| quiet(x).value);
    x.make(|b| b.emit(inst, &operands))
}

/// The least of `x - floor(x)` and the number just below one. It is `fract`, unless the difference is a NaN.
fn fraction<'t, 'f>(difference: Term<'t, 'f>, bound: Term<'t, 'f>) -> Option<Term<'t, 'f>> {
    let x = difference.undo(Op::FSub).filter(|x| !x.ty().is_vector())?;
    let is_fraction = difference.operand(1).undo(Op::Intrinsic(Intrinsic::Floor))?.value == x.value
        && bound.inst().op == Op::Const(from_f64(1.0, x.ty()) - 1);
    let fraction = is_fraction.then(|| x.apply(FRACT, &[]))?;
    Some(if difference.inst().flags.contains(Flags::NO_NANS) { fraction } else { fraction.apply(MIN, &[bound]) })
}

/// Whether a value is surely no signalling NaN, and no denormal that the mode would flush.
pub(crate) fn is_canonical(function: &Function, value: Value) -> bool {
    is_canonical_within(function, value, MAX_DEPTH)
}

fn is_canonical_within(function: &Function, value: Value, depth: u32) -> bool {
    use Intrinsic::*;
    let (ty, operands) = (function.ty(value), function.operands(value));
    let all = |operands: &[Value]| {
        depth > 0 && operands.len() <= 4 && operands.iter().all(|&x| is_canonical_within(function, x, depth - 1))
    };
    match function.op(value) {
        Op::Const(bits) => {
            let (size, least) = (to_f64(bits, ty).abs(), to_f64(1 << fraction_bits(ty), ty));
            size == 0.0 || size >= least
        }
        Op::Undef | Op::Poison | Op::FAdd | Op::FSub | Op::FMul | Op::SiToFp | Op::UiToFp | Op::FpTrunc => true,
        Op::FpExt => function.ty(operands[0]) != Type::BF16,
        Op::Intrinsic(Fma | FMulAdd | Canonicalize | MinNum | MaxNum) => true,
        Op::Intrinsic(Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven) => true,
        Op::Machine(index) => Opcode::from_index(index).is_some_and(|opcode| opcode.row().dst[0].is_float()),
        Op::FNeg | Op::Intrinsic(FAbs | CopySign) | Op::ExtractElement => all(&operands[..1]),
        Op::Select => all(&operands[1..]),
        Op::Phi(_) | Op::BuildVector => all(operands),
        _ => false,
    }
}

fn fraction_bits(ty: Type) -> u32 {
    match ty.element() {
        Type::F16 => 10,
        Type::F32 => 23,
        _ => 52,
    }
}

/// The number that a `half`, `float` or `double` with these bits is.
pub(crate) fn to_f64(bits: u64, ty: Type) -> f64 {
    match ty.element() {
        Type::F16 => {
            // The same fields in a `double` give the number times a power of two.
            let fields = (bits & 0x8000) << 48 | (bits & 0x7fff) << 42;
            let is_special = bits & 0x7c00 == 0x7c00;
            if is_special { f64::from_bits(fields | 0x7ff << 52) } else { f64::from_bits(fields) * HALF_BIAS }
        }
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Two to the difference between the biases of `double` and `half`.
const HALF_BIAS: f64 = power_of_two(1023 - 15);

const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// The bits of the nearest number of a type. A `half` rounds ties away from zero.
fn from_f64(number: f64, ty: Type) -> u64 {
    match ty.element() {
        Type::F16 if number.is_nan() => 0x7e00,
        Type::F16 => {
            let magnitude = ((number.abs() / HALF_BIAS).to_bits() + (1 << 41)) >> 42;
            u64::from(number.is_sign_negative()) << 15 | magnitude.min(0x7c00)
        }
        Type::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}
