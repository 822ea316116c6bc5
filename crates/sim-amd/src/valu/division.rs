//! The three instructions around the Newton iterations of a correctly rounded division.
//!
//! `v_div_scale` moves the numerator and the denominator to where no step overflows or loses bits, and sets a flag if
//! that changed the quotient. `v_div_fmas` takes the last step and undoes the change in one rounding. `v_div_fixup`
//! supplies the special cases. The manuals' pseudocode has slips that would break this (the direction of two scalings,
//! and the operand tested for overflow), so their prose and the purpose of the sequence decide.

use warpwave_float::{F32, Format, Rounding};

/// The power of two by which operands are moved.
fn step(format: Format) -> i16 {
    if format == F32 { 64 } else { 128 }
}

/// Scales `value`, which is the denominator or the numerator.
pub fn scale(format: Format, value: u64, denominator: u64, numerator: u64) -> (u64, bool) {
    if format.is_zero(denominator) || format.is_zero(numerator) {
        return (format.with_sign(format.nan(), true), false);
    }
    let smallest = format.to_f64(format.smallest_normal());
    let underflows = |numerator: f64| (numerator / format.to_f64(denominator)).abs() < smallest;
    let huge_quotient = format.exponent(numerator) - format.exponent(denominator) >= (format.bias() + 1) / 4 * 3;
    let tiny_numerator = format.exponent(numerator) <= if format == F32 { 23 } else { 53 };
    // In steps: the denominator, then the numerator.
    let moves = match (underflows(1.0), underflows(format.to_f64(numerator))) {
        _ if huge_quotient => [1, 0],
        _ if format.is_denormal(denominator) => [1, 1],
        (true, true) => [-1, 0],
        (true, false) => [-1, -1],
        (false, true) => [0, 1],
        _ if tiny_numerator => [1, 1],
        _ => [0, 0],
    };
    let steps = moves[usize::from(value != denominator)];
    let scaled =
        if steps == 0 { value } else { format.scale(value, i32::from(steps * step(format)), Rounding::Nearest) };
    (scaled, moves[0] != moves[1])
}

/// A scaled quotient is far from one, on the side of the true quotient.
pub fn fmas(format: Format, [a, b, quotient]: [u64; 3], scaled: bool, rounding: Rounding) -> u64 {
    if !scaled {
        return format.fma(a, b, quotient, rounding);
    }
    let exponent = if format.exponent(quotient) > format.bias() { step(format) } else { -step(format) };
    format.scaled_fma(a, b, quotient, exponent, rounding)
}

pub fn fix_up(format: Format, quotient: u64, denominator: u64, numerator: u64, rounding: Rounding) -> u64 {
    if let Some(nan) = [numerator, denominator].into_iter().find(|&operand| format.is_nan(operand)) {
        return format.quiet(nan);
    }
    let signed = |magnitude| format.with_sign(magnitude, format.is_negative(numerator ^ denominator));
    let beyond_range = |exponent| format.scale(signed(format.one()), exponent, rounding);
    let infinite = format.is_zero(denominator) || format.is_infinite(numerator);
    let zero = format.is_infinite(denominator) || format.is_zero(numerator);
    let least_exponent = -format.bias() - format.fraction_bits() as i32;
    match (infinite, zero) {
        (true, true) => format.with_sign(format.nan(), true),
        (true, false) => signed(format.infinity()),
        (false, true) => signed(0),
        _ if format.exponent(numerator) - format.exponent(denominator) < least_exponent => beyond_range(i32::MIN),
        _ if !format.is_finite(quotient) => beyond_range(i32::MAX),
        _ => signed(format.magnitude(quotient)),
    }
}
