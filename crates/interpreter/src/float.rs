//! Float operations on one lane.
//!
//! Every format widens exactly to `fp128`, where the work is done. For a narrower result the operation rounds to odd
//! there, so that the second rounding gives what a single one would.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use warpwave_ir::{Flags, FloatPredicate, Op, Type};

use crate::datum::{Scalar, State, low_bits, ones};

/// Evaluates `$body` with `$format` standing for the format of `$ty`.
macro_rules! with_format {
    ($ty:expr, $format:ident => $body:expr) => {
        with_format!($ty, $format => $body, Type::F16 => Half, Type::BF16 => BFloat, Type::F32 => Single, Type::F64 => Double, _ => Quad)
    };
    ($ty:expr, $format:ident => $body:expr, $($pattern:pat => $choice:ty),*) => {
        match $ty { $($pattern => { type $format = $choice; $body })* }
    };
}

pub fn widen(value: &Scalar) -> Quad {
    with_format!(value.ty, Format => FloatConvert::<Quad>::convert(Format::from_bits(value.to_u128()), &mut false).value)
}

/// Rounds to nearest. A NaN stands for any NaN.
pub fn narrow(ty: Type, value: Quad) -> Scalar {
    let bits = with_format!(ty, Format => FloatConvert::<Format>::convert(value, &mut false).value.to_bits());
    let result = Scalar::new(ty, bits);
    if !value.is_nan() {
        return result;
    }
    let fraction = ones(with_format!(ty, Format => Format::PRECISION as u32 - 1));
    Scalar { undefined: fraction | sign_mask(ty), state: State::AnyNan(ty), ..result }
}

/// The bit of `llvm.is.fpclass` that takes in this value.
pub fn class(value: &Scalar) -> u64 {
    with_format!(value.ty, Format => class_of(Format::from_bits(value.to_u128())))
}

fn class_of(value: impl Float) -> u64 {
    if value.is_nan() {
        return if value.is_signaling() { 1 } else { 2 };
    }
    let magnitudes = [value.is_zero(), value.is_denormal(), value.is_finite(), true];
    let rank = magnitudes.iter().take_while(|&&holds| !holds).count();
    if value.is_negative() { 32 >> rank } else { 64 << rank }
}

fn sign_mask(ty: Type) -> BigUint {
    BigUint::from(1_u8) << (ty.width() - 1)
}

/// The correctly rounded result of an operation that takes a rounding mode.
pub fn rounded(ty: Type, operation: impl FnOnce(Round) -> StatusAnd<Quad>) -> Scalar {
    if ty == Type::F128 {
        return narrow(ty, operation(Round::NearestTiesToEven).value);
    }
    let StatusAnd { status, value } = operation(Round::TowardZero);
    narrow(ty, Quad::from_bits(value.to_bits() | u128::from(status.contains(Status::INEXACT))))
}

/// Whether an operation on this operand has one result, though the operand may be any NaN.
pub fn is_known(operand: &Scalar) -> bool {
    operand.is_defined() || matches!(operand.state, State::AnyNan(_))
}

/// Applies what the fast-math flags promise.
pub fn apply_flags(mut result: Scalar, flags: Flags, operands: &[&Scalar]) -> Scalar {
    let forbidden = |flag, classes| if flags.contains(flag) { classes } else { 0 };
    let classes = forbidden(Flags::NO_NANS, 0x003) | forbidden(Flags::NO_INFS, 0x204);
    let is_forbidden = |value: &Scalar| classes != 0 && value.ty.is_float() && class(value) & classes != 0;
    if flags.contains(Flags::NO_SIGNED_ZEROS) && result.ty.is_float() && widen(&result).is_zero() {
        result.undefined |= sign_mask(result.ty);
    }
    let broken = is_forbidden(&result) || operands.iter().any(|operand| is_forbidden(operand));
    result.poison_if(broken)
}

/// Applies the flags, and passes on what is unknown about the operands.
pub fn finish(result: Scalar, flags: Flags, operands: &[&Scalar]) -> Scalar {
    apply_flags(result, flags, operands).tainted_if(!operands.iter().all(|operand| is_known(operand)))
}

pub fn binary(op: Op, flags: Flags, left: &Scalar, right: &Scalar) -> Scalar {
    let (first, second) = (widen(left), widen(right));
    let result = rounded(left.ty, |round| match op {
        Op::FAdd => first.add_r(second, round),
        Op::FSub => first.sub_r(second, round),
        Op::FMul => first.mul_r(second, round),
        Op::FDiv => first.div_r(second, round),
        _ => first.c_fmod(second),
    });
    finish(result, flags, &[left, right])
}

pub fn compare(predicate: FloatPredicate, flags: Flags, left: &Scalar, right: &Scalar) -> Scalar {
    let outcome = match widen(left).partial_cmp(&widen(right)) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    finish(Scalar::boolean(predicate as u8 & outcome != 0), flags, &[left, right])
}

/// Changes the sign bit alone, even of a NaN.
pub fn with_sign(value: &Scalar, negative: bool) -> Scalar {
    let mut result = value.clone();
    result.bits.set_bit(u64::from(value.width) - 1, negative);
    result
}

/// A finite value's magnitude as an integer and the power of two that scales it.
pub fn decompose(value: Quad) -> (BigUint, i32) {
    let (fraction, exponent) = (value.to_bits() & ((1 << 112) - 1), (value.to_bits() >> 112) as i32 & 0x7FFF);
    ((fraction | u128::from(exponent != 0) << 112).into(), exponent.max(1) - 16383 - 112)
}

/// `magnitude` times two to the `exponent`, rounded.
pub fn compose(ty: Type, magnitude: &BigUint, exponent: i32) -> Scalar {
    let excess = magnitude.bits().saturating_sub(128);
    let sticky = low_bits(magnitude.clone(), excess as u32) != BigUint::ZERO;
    let top = Scalar::new(Type::I128, magnitude >> excess).to_u128() | u128::from(sticky);
    rounded(ty, |round| Quad::from_u128_r(top, round).map(|value| value.scalbn(exponent + excess as i32)))
}

/// Rounds toward zero. `None` for a NaN; an infinity gives a number that no integer type holds.
pub fn to_integer(value: Quad) -> Option<BigInt> {
    let (magnitude, exponent) = decompose(value);
    let exponent = if value.is_infinite() { Type::MAX_INT_BITS as i32 } else { exponent };
    let whole = if exponent < 0 { magnitude >> -exponent } else { magnitude << exponent };
    (!value.is_nan()).then(|| BigInt::from_biguint(if value.is_negative() { Sign::Minus } else { Sign::Plus }, whole))
}

/// Poison if the type does not hold it.
pub fn fit_integer(ty: Type, value: Quad, signed: bool) -> Scalar {
    let model = Scalar::new(ty, 0_u8);
    match to_integer(value).filter(|number| model.can_hold(number, signed)) {
        Some(number) => model.wrapping(&number),
        None => model.poison_if(true),
    }
}

pub fn cast(op: Op, flags: Flags, value: &Scalar, to: Type) -> Scalar {
    let result = match op {
        Op::FpToSi | Op::FpToUi => fit_integer(to, widen(value), op == Op::FpToSi),
        Op::SiToFp | Op::UiToFp => {
            let number = value.number(op == Op::SiToFp);
            let result = with_sign(&compose(to, number.magnitude(), 0), number.sign() == Sign::Minus);
            result.poison_if(flags.contains(Flags::NNEG) && value.sign_bit())
        }
        _ => narrow(to, widen(value)),
    };
    finish(result, flags, &[value])
}
