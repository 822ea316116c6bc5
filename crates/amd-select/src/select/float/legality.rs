//! Which floating-point operations reach `lower_late` and selection.

use warpwave_amd_mir::Target;
use warpwave_ir::{Contract, Flags, Intrinsic, Op, Type};
use warpwave_lower::Action::{self, Expand, Legal, Split, Widen};

use super::opcodes::conversion;

pub(crate) fn action(target: &Target, op: Op, result: Type, operand: Type, flags: Flags) -> Action {
    match op {
        Op::FAdd | Op::FSub | Op::FMul => packed(operand),
        Op::FDiv | Op::FCmp(_) => scalar(operand),
        Op::FRem => Expand,
        Op::FpTrunc | Op::FpExt | Op::FpToSi | Op::FpToUi | Op::SiToFp | Op::UiToFp => convert(operand, result),
        Op::Intrinsic(intrinsic) => intrinsic_action(target, intrinsic, result, operand, flags),
        _ => Legal,
    }
}

/// For an operation that every format but `bfloat` has, and pairs of `half` too.
fn packed(ty: Type) -> Action {
    if ty == Type::F16X2 { Legal } else { scalar(ty) }
}

fn scalar(ty: Type) -> Action {
    match ty {
        _ if ty.is_vector() => Split,
        Type::BF16 => Widen,
        _ => Legal,
    }
}

fn convert(from: Type, to: Type) -> Action {
    match (from, to) {
        _ if from.is_vector() || to.is_vector() => Split,
        (Type::BF16, Type::F32) | (Type::F32, Type::BF16) | (Type::I1, Type::F16 | Type::F32 | Type::F64) => Legal,
        (Type::I64, Type::F32 | Type::F64) | (Type::F32 | Type::F64, Type::I64) => Legal,
        (Type::I16, Type::F32 | Type::F64) | (Type::F32 | Type::F64, Type::I1 | Type::I16) => Widen,
        _ => legal_if(conversion(from, to, false).is_some()),
    }
}

fn legal_if(legal: bool) -> Action {
    if legal { Legal } else { Expand }
}

fn intrinsic_action(target: &Target, intrinsic: Intrinsic, result: Type, operand: Type, flags: Flags) -> Action {
    use Intrinsic::*;
    match intrinsic {
        FAbs | CopySign | ArithmeticFence => Legal,
        FMulAdd if target.contract == Contract::Off => Expand,
        Fma | FMulAdd | Canonicalize | MinNum | MaxNum | MinimumNum | MaximumNum => packed(operand),
        Minimum | Maximum if flags.contains(Flags::NO_NANS) => packed(operand),
        Minimum | Maximum | Sqrt | Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven => scalar(operand),
        IsFpClass | Ldexp | FrexpFraction | FrexpExponent => scalar(operand),
        Sin | Cos if !flags.contains(Flags::APPROXIMATE) => Expand,
        Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos if operand != Type::F64 => scalar(operand),
        FpToSiSat | FpToUiSat => legal_if(conversion(operand, result, false).is_some()),
        _ => Expand,
    }
}
