//! Fixed-point products and quotients, in integers of twice the width. They round down, as LLVM's do.

use warpwave_ir::{Intrinsic, Op, Type};

use super::Term;

pub fn is_fixed_point(intrinsic: Intrinsic) -> bool {
    (Intrinsic::SMulFix..=Intrinsic::UDivFixSat).contains(&intrinsic)
}

/// `scale` is the number of bits after the point.
pub fn evaluate<'e, 'f>(intrinsic: Intrinsic, left: Term<'e, 'f>, right: Term<'e, 'f>, scale: u64) -> Term<'e, 'f> {
    use Intrinsic::*;
    let (ty, signed) = (left.ty(), matches!(intrinsic, SMulFix | SMulFixSat | SDivFix | SDivFixSat));
    if scale > left.width().into() || 2 * left.width() > Type::MAX_INT_BITS {
        return left.cx.fail(ty, format!("`{}` cannot take {ty:?} with a scale of {scale}", intrinsic.name()));
    }
    let widen = |narrow: Term<'e, 'f>| narrow.resize_as(Type::int(2 * left.width()), signed);
    let (a, b) = (widen(left), widen(right));
    let exact = match intrinsic {
        SMulFix | SMulFixSat => (a * b).ashr(scale),
        UMulFix | UMulFixSat => (a * b) >> scale,
        UDivFix | UDivFixSat => (a << scale).binary(Op::UDiv, b),
        _ => {
            let quotient = (a << scale).binary(Op::SDiv, b);
            let went_up = (quotient * b).differs(a << scale) & (a ^ b).is_negative();
            quotient - went_up.resize_like(quotient)
        }
    };
    let clamped = match intrinsic {
        SMulFixSat | SDivFixSat => exact.smax(widen(left.sign_bit())).smin(widen(!left.sign_bit())),
        UMulFixSat | UDivFixSat => exact.umin(widen(left.constant(-1))),
        _ => exact,
    };
    clamped.resize_like(left)
}
