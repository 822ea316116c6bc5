//! Integer operations on constants of up to 64 bits. The caller cuts the result to its width.

use warpwave_ir::{IntPredicate, Intrinsic, Op};

use crate::known_bits::sign_extend;

/// Nothing where the result is undefined.
pub fn binary(op: Op, width: u32, left: u64, right: u64) -> Option<u64> {
    let (signed_left, signed_right) = (sign_extend(left, width), sign_extend(right, width));
    Some(match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::UDiv => left.checked_div(right)?,
        Op::URem => left.checked_rem(right)?,
        Op::SDiv => signed_left.checked_div(signed_right)? as u64,
        Op::SRem => signed_left.checked_rem(signed_right)? as u64,
        _ if right >= width.into() => return None,
        Op::Shl => left << right,
        Op::LShr => left >> right,
        Op::AShr => (signed_left >> right) as u64,
        _ => return None,
    })
}

pub fn compare(predicate: IntPredicate, width: u32, left: u64, right: u64) -> bool {
    use IntPredicate::*;
    let order =
        if predicate.is_signed() { sign_extend(left, width).cmp(&sign_extend(right, width)) } else { left.cmp(&right) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

pub(super) fn intrinsic(intrinsic: Intrinsic, width: u32, operands: &[u64]) -> Option<u64> {
    use Intrinsic::*;
    let signed = |bits: u64| sign_extend(bits, width);
    let joined = |high: u64, low: u64| u128::from(high) << width | u128::from(low);
    Some(match (intrinsic, operands) {
        (Abs, &[value, ..]) => signed(value).unsigned_abs(),
        (Ctpop, &[value]) => value.count_ones().into(),
        (Ctlz, &[value, ..]) => (value.leading_zeros() - (64 - width)).into(),
        (Cttz, &[value, ..]) => value.trailing_zeros().min(width).into(),
        (BitReverse, &[value]) => value.reverse_bits() >> (64 - width),
        (ByteSwap, &[value]) => value.swap_bytes() >> (64 - width),
        (UMin, &[left, right]) => left.min(right),
        (UMax, &[left, right]) => left.max(right),
        (SMin, &[left, right]) => signed(left).min(signed(right)) as u64,
        (SMax, &[left, right]) => signed(left).max(signed(right)) as u64,
        (UMulHigh, &[left, right]) => ((u128::from(left) * u128::from(right)) >> width) as u64,
        (SMulHigh, &[left, right]) => ((i128::from(signed(left)) * i128::from(signed(right))) >> width) as u64,
        (Fshl, &[high, low, amount]) => (joined(high, low) << (amount % u64::from(width)) >> width) as u64,
        (Fshr, &[high, low, amount]) => (joined(high, low) >> (amount % u64::from(width))) as u64,
        _ => return None,
    })
}
