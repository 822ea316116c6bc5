//! Integer operations and intrinsics on one lane, computed on exact numbers and then wrapped.

use num_bigint::{BigInt, BigUint};
use warpwave_ir::{Flags, IntPredicate, Intrinsic, Op, Type};

use crate::datum::{Scalar, low_bits, ones};
use crate::{Fault, Result};

/// Wraps the result that `exact` gives for unsigned operands, and checks `nuw` and `nsw`.
fn wrap_checked(model: &Scalar, flags: Flags, exact: impl Fn(bool) -> BigInt) -> Scalar {
    let breaks = |flag, signed| flags.contains(flag) && !model.can_hold(&exact(signed), signed);
    model.wrapping(&exact(false)).poison_if(breaks(Flags::NUW, false) || breaks(Flags::NSW, true))
}

pub fn binary(op: Op, flags: Flags, left: &Scalar, right: &Scalar) -> Result<Scalar> {
    let result = match op {
        Op::And | Op::Or | Op::Xor => return Ok(bitwise(op, flags, left, right)),
        Op::Shl | Op::LShr | Op::AShr => return Ok(shift(op, flags, left, right)),
        Op::Add => wrap_checked(left, flags, |signed| left.number(signed) + right.number(signed)),
        Op::Sub => wrap_checked(left, flags, |signed| left.number(signed) - right.number(signed)),
        Op::Mul => wrap_checked(left, flags, |signed| left.number(signed) * right.number(signed)),
        _ => divide(op, flags, left, right)?,
    };
    Ok(result.tainted_if(!left.is_defined() || !right.is_defined()))
}

fn divide(op: Op, flags: Flags, left: &Scalar, right: &Scalar) -> Result<Scalar> {
    if right.is_zero() {
        return Err(Fault::Undefined("a division by zero"));
    }
    let signed = matches!(op, Op::SDiv | Op::SRem);
    let (dividend, divisor) = (left.number(signed), right.number(signed));
    let (quotient, remainder) = (&dividend / &divisor, &dividend % &divisor);
    if !left.can_hold(&quotient, signed) {
        return Err(Fault::Undefined("a division that overflows"));
    }
    Ok(match op {
        Op::URem | Op::SRem => left.wrapping(&remainder),
        _ => left.wrapping(&quotient).poison_if(flags.contains(Flags::EXACT) && remainder != BigInt::ZERO),
    })
}

pub fn bitwise(op: Op, flags: Flags, left: &Scalar, right: &Scalar) -> Scalar {
    let either = &left.undefined | &right.undefined;
    let may_be_one = || (&left.bits | &left.undefined) & (&right.bits | &right.undefined);
    let may_be_zero = |side: &Scalar| &side.bits ^ ones(side.width) | &side.undefined;
    let (bits, undefined) = match op {
        Op::And => (&left.bits & &right.bits, either & may_be_one()),
        Op::Or => (&left.bits | &right.bits, either & may_be_zero(left) & may_be_zero(right)),
        _ => (&left.bits ^ &right.bits, either),
    };
    let overlaps = op == Op::Or && flags.contains(Flags::DISJOINT) && may_be_one() != BigUint::ZERO;
    Scalar { undefined, ..left.like(bits) }.poison_if(overlaps).tainted_if(left.is_poison() || right.is_poison())
}

fn shift(op: Op, flags: Flags, value: &Scalar, amount: &Scalar) -> Scalar {
    let (count, signed) = (amount.to_u64(), op == Op::AShr);
    if count >= value.width.into() {
        return value.clone().poison_if(true);
    }
    let shifted = |value: &Scalar, flags: Flags| {
        if op == Op::Shl {
            return wrap_checked(value, flags, |signed| value.number(signed) << count);
        }
        let inexact = flags.contains(Flags::EXACT) && value.bits.trailing_zeros().is_some_and(|zeros| zeros < count);
        value.wrapping(&(value.number(signed) >> count)).poison_if(inexact)
    };
    follow_undefined(value, flags, shifted).tainted_if(!amount.is_defined())
}

/// For an operation that only moves bits: the marks of the undefined ones move the same way.
fn follow_undefined(value: &Scalar, flags: Flags, operation: impl Fn(&Scalar, Flags) -> Scalar) -> Scalar {
    let result = operation(value, flags);
    if value.is_defined() {
        return result;
    }
    let undefined = operation(&value.like(value.undefined.clone()), Flags::empty()).bits;
    Scalar { undefined, ..result }.tainted_if(value.is_poison() || !flags.is_empty())
}

/// Any cast between integers and pointers. `to` is a value of the result's type.
pub fn resize(op: Op, flags: Flags, value: &Scalar, to: &Scalar) -> Scalar {
    follow_undefined(value, flags, |value, flags| match op {
        Op::Trunc => wrap_checked(to, flags, |signed| value.number(signed)),
        Op::SExt => to.wrapping(&value.number(true)),
        _ => to.like(value.bits.clone()).poison_if(flags.contains(Flags::NNEG) && value.sign_bit()),
    })
}

pub fn compare(predicate: IntPredicate, flags: Flags, left: &Scalar, right: &Scalar) -> Scalar {
    use IntPredicate::*;
    let order = left.number(predicate.is_signed()).cmp(&right.number(predicate.is_signed()));
    let truth = match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    };
    Scalar::boolean(truth)
        .poison_if(flags.contains(Flags::SAME_SIGN) && left.sign_bit() != right.sign_bit())
        .tainted_if(!left.is_defined() || !right.is_defined())
}

pub fn saturate(model: &Scalar, number: BigInt, signed: bool) -> Scalar {
    let (least, greatest) = model.limits(signed);
    model.wrapping(&number.clamp(least, greatest))
}

/// The results for one lane, or `None` if this is not an integer intrinsic. `result` is the first one's type.
pub fn intrinsic(intrinsic: Intrinsic, operands: &[&Scalar], result: Type) -> Option<Vec<Scalar>> {
    use Intrinsic::*;
    let results = match (intrinsic, operands) {
        (SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow, [left, right]) => {
            let (exact, signed) = exact_result(intrinsic, left, right)?;
            vec![left.wrapping(&exact), Scalar::boolean(!left.can_hold(&exact, signed))]
        }
        (SCmp | UCmp, [left, right]) => {
            let order = left.number(intrinsic == SCmp).cmp(&right.number(intrinsic == SCmp));
            vec![Scalar::new(result, 0_u8).wrapping(&(order as i8).into())]
        }
        (Fshl | Fshr, [high, low, amount]) => {
            let count = u32::try_from(&amount.bits % high.width).ok()?;
            let joined = &high.bits << high.width | &low.bits;
            vec![high.like(joined >> if intrinsic == Fshl { high.width - count } else { count })]
        }
        (Abs | Ctlz | Cttz | Ctpop | BitReverse | ByteSwap, [value, promise @ ..]) => {
            vec![unary_intrinsic(intrinsic, value, promise.first().is_some_and(|promise| !promise.is_zero()))]
        }
        (_, [left, right]) => vec![binary_intrinsic(intrinsic, left, right)?],
        _ => return None,
    };
    let tainted = operands.iter().any(|operand| !operand.is_defined());
    Some(results.into_iter().map(|result| result.tainted_if(tainted)).collect())
}

/// With `promise`, the edge case of `abs`, `ctlz` and `cttz` is poison.
fn unary_intrinsic(intrinsic: Intrinsic, value: &Scalar, promise: bool) -> Scalar {
    let width = u64::from(value.width);
    let reversed = |unit: u32| {
        let pieces = (0..value.width / unit).map(|index| low_bits(&value.bits >> (index * unit), unit));
        value.like(pieces.fold(BigUint::ZERO, |bits, piece| bits << unit | piece))
    };
    match intrinsic {
        Intrinsic::Abs => {
            let absolute = value.like(value.number(true).magnitude().clone());
            let overflows = absolute.sign_bit();
            absolute.poison_if(promise && overflows)
        }
        Intrinsic::Ctlz => value.like(width - value.bits.bits()).poison_if(promise && value.is_zero()),
        Intrinsic::Cttz => {
            value.like(value.bits.trailing_zeros().unwrap_or(width)).poison_if(promise && value.is_zero())
        }
        Intrinsic::Ctpop => value.like(value.bits.count_ones()),
        Intrinsic::ByteSwap => reversed(8),
        _ => reversed(1),
    }
}

pub fn binary_intrinsic(intrinsic: Intrinsic, left: &Scalar, right: &Scalar) -> Option<Scalar> {
    use Intrinsic::*;
    let (exact, signed) = exact_result(intrinsic, left, right)?;
    let result = match intrinsic {
        SMulHigh | UMulHigh => left.wrapping(&(exact >> left.width)),
        SShlSat | UShlSat => saturate(left, exact, signed).poison_if(right.to_u64() >= left.width.into()),
        _ => saturate(left, exact, signed),
    };
    Some(result.tainted_if(!left.is_defined() || !right.is_defined()))
}

/// The result before it is fitted to the type, and whether the intrinsic is signed.
fn exact_result(intrinsic: Intrinsic, left: &Scalar, right: &Scalar) -> Option<(BigInt, bool)> {
    use Intrinsic::*;
    let signed = matches!(intrinsic, SMax | SMin | SAddSat | SSubSat | SShlSat | SMulHigh)
        || matches!(intrinsic, SAddOverflow | SSubOverflow | SMulOverflow);
    let (first, second) = (left.number(signed), right.number(signed));
    let exact = match intrinsic {
        SMax | UMax => first.max(second),
        SMin | UMin => first.min(second),
        SAddSat | UAddSat | SAddOverflow | UAddOverflow => first + second,
        SSubSat | USubSat | SSubOverflow | USubOverflow => first - second,
        SMulHigh | UMulHigh | SMulOverflow | UMulOverflow => first * second,
        SShlSat | UShlSat => first << right.to_u64().min(left.width.into()),
        _ => return None,
    };
    Some((exact, signed))
}
