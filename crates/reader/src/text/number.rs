//! Integer and floating-point literals.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};
use warpwave_ir::{ConstantKind, Result, Type};

use super::Parser;
use super::lexer::decimal;

/// Enough for the exact value of any `fp128`. Converting takes time that is quadratic in the length.
const LONGEST_FLOAT: usize = 12_000;

/// The limbs, lowest first, as the smallest kind of constant that holds them.
fn from_limbs(limbs: Vec<u64>) -> ConstantKind {
    if limbs[1..].iter().all(|&limb| limb == 0) {
        ConstantKind::Bits(limbs[0])
    } else {
        ConstantKind::Wide(limbs.into())
    }
}

/// A literal that is too large wraps, as in LLVM.
#[inline]
pub(super) fn integer(literal: &str, width: u32) -> Option<ConstantKind> {
    let (negative, digits) = literal.strip_prefix('-').map_or((false, literal), |digits| (true, digits));
    if let (..=64, Some(size)) = (width, decimal(digits.as_bytes())) {
        let bits = if negative { size.wrapping_neg() } else { size };
        return Some(ConstantKind::Bits(bits & u64::MAX >> (64 - width)));
    }
    let mut limbs = vec![0; width.div_ceil(64) as usize];
    if let Some(hex) = literal.strip_prefix("u0x").or(literal.strip_prefix("s0x")) {
        accumulate(&mut limbs, hex, 16)?;
        if literal.starts_with('s') {
            extend_highest_bit(&mut limbs);
        }
    } else {
        accumulate(&mut limbs, digits, 10)?;
    }
    if negative {
        let mut carry = true;
        limbs.iter_mut().for_each(|limb| (*limb, carry) = (!*limb).overflowing_add(carry.into()));
    }
    *limbs.last_mut()? &= u64::MAX >> (width.wrapping_neg() % 64);
    Some(from_limbs(limbs))
}

fn accumulate(limbs: &mut [u64], digits: &str, radix: u32) -> Option<()> {
    for digit in digits.chars() {
        let mut carry = u64::from(digit.to_digit(radix)?);
        limbs.iter_mut().for_each(|limb| (*limb, carry) = limb.carrying_mul(radix.into(), carry));
    }
    (!digits.is_empty()).then_some(())
}

/// In an `s0x` literal the highest bit that is set is the sign.
fn extend_highest_bit(limbs: &mut [u64]) {
    if let Some(top) = limbs.iter().rposition(|&limb| limb != 0) {
        limbs[top] |= u64::MAX << limbs[top].ilog2();
        limbs[top + 1..].fill(u64::MAX);
    }
}

fn hexadecimal(digits: &str) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok()
}

impl Parser<'_> {
    pub(super) fn float(&mut self, ty: Type) -> Result<ConstantKind> {
        let (position, literal) = (self.lex.start, self.lex.spelling());
        self.lex.advance();
        let mut payload = Some(0);
        if literal.ends_with("nan") && self.lex.eat(b'(') {
            payload = self.lex.spelling().strip_prefix("0x").and_then(hexadecimal);
            self.lex.advance();
            self.lex.expect(b')')?;
        }
        let bits = payload.and_then(|payload| match ty {
            Type::F16 => float_bits::<Half>(literal, payload, "0xH"),
            Type::BF16 => float_bits::<BFloat>(literal, payload, "0xR"),
            Type::F32 => float_bits::<Single>(literal, payload, "f0x"),
            Type::F64 => float_bits::<Double>(literal, payload, "f0x"),
            _ => float_bits::<Quad>(literal, payload, "0xL"),
        });
        let bits =
            bits.ok_or_else(|| self.lex.error_about(position, &format!("is not a constant of type `{ty:?}`")))?;
        Ok(u64::try_from(bits).map_or_else(|_| from_limbs(vec![bits as u64, (bits >> 64) as u64]), ConstantKind::Bits))
    }
}

/// `raw_prefix` introduces the type's own bits.
fn float_bits<F: Float>(literal: &str, payload: u128, raw_prefix: &str) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    if let Some(digits) = literal.strip_prefix(raw_prefix).or(literal.strip_prefix("f0x")) {
        let bits = hexadecimal(digits).filter(|bits| bits.leading_zeros() as usize >= 128 - F::BITS)?;
        // `0xL` has the low half first.
        return Some(if literal.starts_with("0xL") { bits.rotate_left(64) } else { bits });
    }
    if let Some(bits) = literal.strip_prefix("0x").and_then(hexadecimal) {
        return from_double::<F>(bits.try_into().ok()?);
    }
    let unsigned = literal.strip_prefix(['+', '-']).unwrap_or(literal);
    let size = match unsigned {
        "inf" => F::INFINITY.to_bits(),
        "nan" | "qnan" | "snan" if payload >> (F::PRECISION - 2) != 0 => return None,
        "nan" | "qnan" => F::qnan(Some(payload)).to_bits(),
        "snan" => F::snan(Some(payload)).to_bits(),
        _ => finite::<F>(unsigned)?,
    };
    Some(size | u128::from(literal.starts_with('-')) << (F::BITS - 1))
}

/// A decimal such as `1.5e-3`, or a hexadecimal such as `0x1.8p3`, rounded to the nearest.
fn finite<F: Float>(literal: &str) -> Option<u128> {
    if !literal.starts_with(|first: char| first.is_ascii_digit()) || !literal.contains('.') {
        return None;
    }
    let is_decimal = literal.parse::<f64>();
    match (F::BITS, is_decimal) {
        (64, Ok(number)) => Some(number.to_bits().into()),
        (32, Ok(_)) => Some(literal.parse::<f32>().ok()?.to_bits().into()),
        _ if literal.len() > LONGEST_FLOAT => None,
        _ => Some(literal.parse::<F>().ok()?.to_bits()),
    }
}

/// `0x` gives any type's value as a `double`, which must convert exactly. A signalling NaN stays one.
fn from_double<F: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    let double = Double::from_bits(bits.into());
    let mut inexact = false;
    let converted: F = double.convert(&mut inexact).value;
    let quiet_bit = u128::from(double.is_signaling()) << (F::PRECISION - 2);
    (!inexact).then_some(converted.to_bits() & !quiet_bit)
}
