//! Float intrinsics on one lane. The transcendental ones have the precision of the host's `f64` library.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round as Rounding};
use warpwave_ir::{Flags, Intrinsic, Op, Type};

use crate::datum::{Scalar, State};
use crate::float::{self, class, narrow, widen, with_sign};
use crate::integer::saturate;

/// The results for one lane, of the types in `results`, or `None` if this is not a float intrinsic.
pub fn intrinsic(intrinsic: Intrinsic, flags: Flags, operands: &[&Scalar], results: &[Type]) -> Option<Vec<Scalar>> {
    use Intrinsic::*;
    let ty = *results.first()?;
    let values = match (intrinsic, operands) {
        (FAbs, [value]) => return Some(vec![float::apply_flags(with_sign(value, false), flags, operands)]),
        (CopySign, [value, sign]) => {
            let result = with_sign(value, sign.sign_bit()).tainted_if(!sign.is_defined());
            return Some(vec![float::apply_flags(result, flags, operands)]);
        }
        (Fma | FMulAdd, [left, right, addend]) => vec![multiply_add(intrinsic, left, right, addend)],
        (Frexp, [value]) => frexp(value, *results.get(1)?),
        (Modf, [value]) => modf(value),
        (SinCos, [value]) => vec![unary(Sin, value, ty)?, unary(Cos, value, ty)?],
        (_, [value]) => vec![unary(intrinsic, value, ty)?],
        (_, [left, right]) => vec![binary(intrinsic, left, right)?],
        _ => return None,
    };
    Some(values.into_iter().map(|value| float::finish(value, flags, operands)).collect())
}

fn integral(value: &Scalar, round: Rounding) -> Quad {
    widen(value).round_to_integral(round).value
}

fn to_host(value: &Scalar) -> f64 {
    f64::from_bits(narrow(Type::F64, widen(value)).to_u64())
}

fn from_host(ty: Type, value: f64) -> Scalar {
    narrow(ty, widen(&Scalar::new(Type::F64, value.to_bits())))
}

fn unary(intrinsic: Intrinsic, value: &Scalar, ty: Type) -> Option<Scalar> {
    use Intrinsic::*;
    let host = |function: fn(f64) -> f64| from_host(ty, function(to_host(value)));
    Some(match intrinsic {
        Sqrt => square_root(value),
        Floor => narrow(ty, integral(value, Rounding::TowardNegative)),
        Ceil => narrow(ty, integral(value, Rounding::TowardPositive)),
        Trunc => narrow(ty, integral(value, Rounding::TowardZero)),
        Rint | NearbyInt | RoundEven => narrow(ty, integral(value, Rounding::NearestTiesToEven)),
        Round => narrow(ty, integral(value, Rounding::NearestTiesToAway)),
        LRound | LlRound => float::fit_integer(ty, integral(value, Rounding::NearestTiesToAway), true),
        LRint | LlRint => float::fit_integer(ty, integral(value, Rounding::NearestTiesToEven), true),
        FpToSiSat | FpToUiSat => {
            let number = float::to_integer(widen(value)).unwrap_or_default();
            saturate(&Scalar::new(ty, 0_u8), number, intrinsic == FpToSiSat)
        }
        Canonicalize => narrow(ty, widen(value)),
        ArithmeticFence => value.clone(),
        ConvertToFp16 => Scalar { ty, state: State::Plain, ..narrow(Type::F16, widen(value)) },
        ConvertFromFp16 => narrow(ty, widen(&Scalar::new(Type::F16, value.to_u64() as u16))),
        Exp => host(f64::exp),
        Exp2 => host(f64::exp2),
        Exp10 => host(|power| 10_f64.powf(power)),
        Log => host(f64::ln),
        Log2 => host(f64::log2),
        Log10 => host(f64::log10),
        Sin => host(f64::sin),
        Cos => host(f64::cos),
        Tan => host(f64::tan),
        Asin => host(f64::asin),
        Acos => host(f64::acos),
        Atan => host(f64::atan),
        Sinh => host(f64::sinh),
        Cosh => host(f64::cosh),
        Tanh => host(f64::tanh),
        _ => return None,
    })
}

fn binary(intrinsic: Intrinsic, left: &Scalar, right: &Scalar) -> Option<Scalar> {
    use Intrinsic::*;
    let power = || i32::try_from(right.number(true)).unwrap_or(if right.sign_bit() { i32::MIN } else { i32::MAX });
    Some(match intrinsic {
        MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => extreme(intrinsic, left, right),
        IsFpClass => {
            let tells_nans_apart = matches!(right.to_u64() & 3, 1 | 2);
            Scalar::boolean(class(left) & right.to_u64() != 0).tainted_if(tells_nans_apart && !left.is_defined())
        }
        Ldexp => narrow(left.ty, widen(left).scalbn(power().clamp(-0x1_0000, 0x1_0000))),
        PowI => from_host(left.ty, to_host(left).powf(power().into())),
        Pow => from_host(left.ty, to_host(left).powf(to_host(right))),
        Atan2 => from_host(left.ty, to_host(left).atan2(to_host(right))),
        _ => return None,
    })
}

/// Any of the minimums and maximums. All of them put -0 below +0.
pub fn extreme(intrinsic: Intrinsic, left: &Scalar, right: &Scalar) -> Scalar {
    use Intrinsic::*;
    let (first, second) = (widen(left), widen(right));
    let first_is_less = first < second || first == second && first.is_negative();
    let takes_first = if first.is_nan() || second.is_nan() {
        first.is_nan() == matches!(intrinsic, Minimum | Maximum)
    } else {
        first_is_less == matches!(intrinsic, MinNum | Minimum | MinimumNum)
    };
    // A signalling NaN may or may not count as a quiet one.
    let open = matches!(intrinsic, MinNum | MaxNum) && (class(left) == 1 || class(right) == 1);
    float::finish(
        narrow(left.ty, if takes_first { first } else { second }).tainted_if(open),
        Flags::empty(),
        &[left, right],
    )
}

/// `fmuladd` is fused, but marked as open where rounding the product would make a difference.
fn multiply_add(intrinsic: Intrinsic, left: &Scalar, right: &Scalar, addend: &Scalar) -> Scalar {
    let fused = float::rounded(left.ty, |round| widen(left).mul_add_r(widen(right), widen(addend), round));
    let product = || float::binary(Op::FMul, Flags::empty(), left, right);
    let open = intrinsic == Intrinsic::FMulAdd && {
        let separate = float::binary(Op::FAdd, Flags::empty(), &product(), addend);
        separate.bits != fused.bits && !(widen(&separate).is_nan() && widen(&fused).is_nan())
    };
    fused.tainted_if(open)
}

fn square_root(value: &Scalar) -> Scalar {
    let wide = widen(value);
    if wide.is_negative() && !wide.is_zero() {
        return narrow(value.ty, Quad::NAN);
    } else if !wide.is_finite_non_zero() {
        return narrow(value.ty, wide);
    }
    let (magnitude, exponent) = float::decompose(wide);
    // Enough bits that the lowest, which says whether the root is exact, lies below any rounding.
    let shift = 256 + (exponent & 1);
    let scaled = magnitude << shift;
    let mut root = scaled.sqrt();
    if &root * &root != scaled {
        root.set_bit(0, true);
    }
    float::compose(value.ty, &root, (exponent - shift) / 2)
}

fn frexp(value: &Scalar, exponent_type: Type) -> Vec<Scalar> {
    let mut exponent = 0;
    let fraction = widen(value).frexp(&mut exponent);
    let exponent = Scalar::new(exponent_type, 0_u8).wrapping(&exponent.into());
    vec![narrow(value.ty, fraction), if fraction.is_finite() { exponent } else { exponent.undef() }]
}

fn modf(value: &Scalar) -> Vec<Scalar> {
    let (wide, whole) = (widen(value), integral(value, Rounding::TowardZero));
    let fraction = if wide.is_infinite() { Quad::ZERO } else { (wide - whole).value };
    vec![narrow(value.ty, fraction.copy_sign(wide)), narrow(value.ty, whole)]
}
