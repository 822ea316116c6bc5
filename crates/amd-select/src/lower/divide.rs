//! Integer division by a variable, for which there is no instruction: multiplies by a floating-point reciprocal.
//!
//! The bounds below take `v_rcp_f32` to be within one unit in the last place, and `v_rcp_f64` to give 20 bits.

use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::Target;
use warpwave_ir::{IntPredicate, Intrinsic, Op, Type, Value};
use warpwave_lower::Builder;

use super::machine;

/// Dividends of up to this magnitude, as a power of two, leave room in a `float` for the errors of a division.
const SHORT_BITS: u32 = 20;

/// `UDiv`, `SDiv`, `URem` or `SRem` of 32 or 64 bits.
pub(super) fn divide(b: &mut Builder, target: &Target, value: Value) -> Value {
    let (op, ty) = (b.function.op(value), b.ty(value));
    let [n, d] = [0, 1].map(|index| b.function.operand(value, index));
    let (signed, wants_remainder) = (matches!(op, Op::SDiv | Op::SRem), matches!(op, Op::URem | Op::SRem));
    let is_short = if signed { b.sign_copies(n) >= 31 - SHORT_BITS } else { b.known_bits(n).max >> SHORT_BITS == 0 };
    if ty == Type::I32 && (is_short || target.hardware.has_fast_doubles) {
        let quotient = if is_short { quotient_in_float(b, n, d, signed) } else { quotient_in_double(b, n, d, signed) };
        return if wants_remainder { remainder(b, n, d, quotient) } else { quotient };
    }
    let unsigned = if ty == Type::I32 { divide_words } else { divide_pairs };
    if !signed {
        return unsigned(b, n, d)[usize::from(wants_remainder)];
    }
    let [n_sign, d_sign] = [n, d].map(|x| b.binary_constant(Op::AShr, x, (ty.width() - 1).into()));
    let [n_size, d_size] = [(n, n_sign), (d, d_sign)].map(|(x, sign)| match ty {
        Type::I32 => {
            let is_poison = b.boolean(false);
            b.intrinsic(Intrinsic::Abs, &[x, is_poison])
        }
        _ => with_sign(b, x, sign),
    });
    let size = unsigned(b, n_size, d_size)[usize::from(wants_remainder)];
    let differing = if wants_remainder { n } else { b.xor(n, d) };
    let sign = b.binary_constant(Op::AShr, differing, (ty.width() - 1).into());
    with_sign(b, size, sign)
}

/// Negates `x` if `sign` is all ones.
fn with_sign(b: &mut Builder, x: Value, sign: Value) -> Value {
    let flipped = b.xor(x, sign);
    b.sub(flipped, sign)
}

fn remainder(b: &mut Builder, n: Value, d: Value, quotient: Value) -> Value {
    let product = b.mul(quotient, d);
    b.sub(n, product)
}

fn to_float(b: &mut Builder, word: Value, ty: Type, signed: bool) -> Value {
    b.cast(if signed { Op::SiToFp } else { Op::UiToFp }, word, ty)
}

fn double(b: &mut Builder, number: f64) -> Value {
    b.constant(Type::F64, number.to_bits())
}

/// `scale / d`, within 2^-22 of it.
fn float_reciprocal(b: &mut Builder, d: Value, signed: bool, scale: f32) -> Value {
    let d = to_float(b, d, Type::F32, signed);
    let reciprocal = machine(b, Opcode::v_rcp_iflag_f32, Type::F32, &[d]);
    let scale = b.constant(Type::F32, scale.to_bits().into());
    b.fmul(reciprocal, scale)
}

/// `scale / d` for a scale close to 1, within 2^-40 of it, by one of Newton's steps.
fn double_reciprocal(b: &mut Builder, d: Value, scale: f64) -> Value {
    let guess = machine(b, Opcode::v_rcp_f64, Type::F64, &[d]);
    let (negated, scale) = (b.op(Op::FNeg, Type::F64, &[d]), double(b, scale));
    let error = b.intrinsic(Intrinsic::Fma, &[negated, guess, scale]);
    b.intrinsic(Intrinsic::Fma, &[guess, error, guess])
}

/// The reciprocal is raised by more than all the errors, so that a whole quotient is never missed, and by less than one
/// part in the dividend, so that the next one is never reached.
fn quotient_in_float(b: &mut Builder, n: Value, d: Value, signed: bool) -> Value {
    let reciprocal = float_reciprocal(b, d, signed, 1.0 + 4.0 * f32::EPSILON);
    let n = to_float(b, n, Type::F32, signed);
    let quotient = b.fmul(n, reciprocal);
    machine(b, if signed { Opcode::v_cvt_i32_f32 } else { Opcode::v_cvt_u32_f32 }, Type::I32, &[quotient])
}

/// As `quotient_in_float`, for any two words.
fn quotient_in_double(b: &mut Builder, n: Value, d: Value, signed: bool) -> Value {
    let d = to_float(b, d, Type::F64, signed);
    if !signed {
        let reciprocal = double_reciprocal(b, d, 1.0);
        return word_quotient(b, n, reciprocal);
    }
    let reciprocal = double_reciprocal(b, d, 1.0 + 65536.0 * f64::EPSILON);
    let n = to_float(b, n, Type::F64, true);
    let quotient = b.fmul(n, reciprocal);
    machine(b, Opcode::v_cvt_i32_f64, Type::I32, &[quotient])
}

/// The exact quotient of an unsigned word. With a half added, it is further from a whole number than any error.
fn word_quotient(b: &mut Builder, n: Value, reciprocal: Value) -> Value {
    let (n, half) = (to_float(b, n, Type::F64, false), double(b, 0.5));
    let raised = b.fadd(n, half);
    let quotient = b.fmul(raised, reciprocal);
    machine(b, Opcode::v_cvt_u32_f64, Type::I32, &[quotient])
}

/// The quotient and the remainder of unsigned words, after Rodeheffer's "Software Integer Division": a reciprocal in
/// fixed point that is never too large, one of Newton's steps, and a quotient that is at most 2 too small.
fn divide_words(b: &mut Builder, n: Value, d: Value) -> [Value; 2] {
    let scaled = float_reciprocal(b, d, false, (u32::MAX - 511) as f32);
    let guess = machine(b, Opcode::v_cvt_u32_f32, Type::I32, &[scaled]);
    let negated = b.neg(d);
    let error = b.mul(negated, guess);
    let step = b.intrinsic(Intrinsic::UMulHigh, &[guess, error]);
    let reciprocal = b.add(guess, step);
    let quotient = b.intrinsic(Intrinsic::UMulHigh, &[n, reciprocal]);
    let rest = remainder(b, n, d, quotient);
    let once = correct(b, [quotient, rest], d);
    correct(b, once, d)
}

/// Moves one more divisor from the remainder to the quotient, if it fits.
fn correct(b: &mut Builder, [quotient, rest]: [Value; 2], d: Value) -> [Value; 2] {
    let fits = b.icmp(IntPredicate::Uge, rest, d);
    let one = b.cast(Op::ZExt, fits, b.ty(quotient));
    let (quotient, less) = (b.add(quotient, one), b.sub(rest, d));
    // A difference that wraps is greater than the remainder.
    [
        quotient,
        if b.ty(rest) == Type::I32 { b.intrinsic(Intrinsic::UMin, &[rest, less]) } else { b.select(fits, less, rest) },
    ]
}

/// The quotient and the remainder of unsigned 64-bit numbers, by long division with two digits of 32 bits. The high one
/// is exact. The low one is estimated half a unit short, so it is at most 1 too small.
fn divide_pairs(b: &mut Builder, n: Value, d: Value) -> [Value; 2] {
    let ([n_low, n_high], d_words) = (words(b, n), words(b, d));
    let divisor = pair_to_double(b, d_words);
    let reciprocal = double_reciprocal(b, divisor, 1.0);
    // It is zero unless the divisor fits in its low word.
    let high = if b.function.const_bits(n_high) == Some(0) { n_high } else { word_quotient(b, n_high, reciprocal) };
    let left = [n_low, remainder(b, n_high, d_words[0], high)];
    let (dividend, short) = (pair_to_double(b, left), double(b, -0.5));
    let estimate = b.intrinsic(Intrinsic::Fma, &[dividend, reciprocal, short]);
    // A negative estimate converts to zero.
    let low = machine(b, Opcode::v_cvt_u32_f64, Type::I32, &[estimate]);
    let (left, wide_low) = (join(b, left), b.cast(Op::ZExt, low, Type::I64));
    let rest = remainder(b, left, d, wide_low);
    let [low, rest] = correct(b, [low, rest], d);
    [join(b, [low, high]), rest]
}

fn words(b: &mut Builder, pair: Value) -> [Value; 2] {
    [pair, b.binary_constant(Op::LShr, pair, 32)].map(|half| b.cast(Op::Trunc, half, Type::I32))
}

fn join(b: &mut Builder, words: [Value; 2]) -> Value {
    let [low, high] = words.map(|word| b.cast(Op::ZExt, word, Type::I64));
    let high = b.binary_constant(Op::Shl, high, 32);
    b.or(low, high)
}

fn pair_to_double(b: &mut Builder, words: [Value; 2]) -> Value {
    let [low, high] = words.map(|word| to_float(b, word, Type::F64, false));
    let base = double(b, (1u64 << 32) as f64);
    b.intrinsic(Intrinsic::Fma, &[high, base, low])
}
