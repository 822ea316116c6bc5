//! Decides which instructions are this pass's, from the target's answers about the register types they will become.

use warpwave_ir::{Flags, Function, Inst, Intrinsic, Op, Ordering, Type, Value};

use crate::parts::scalar_register;
use crate::{Action, Target};

/// Divisions and atomic operations always count, since their expansions look closer and may keep them.
#[inline]
pub fn needs_expansion(target: &dyn Target, function: &Function, inst: &Inst, operands: &[Value]) -> bool {
    let operand = || operands.first().map_or(Type::VOID, |&first| function.ty(first).element());
    match inst.op {
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::Transfer { .. } | Op::AtomicRmw(..) | Op::CmpXchg(..) => true,
        Op::Load(access) | Op::Store(access) => access.ordering != Ordering::NotAtomic,
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FCmp(_) => {
            !matches!(operand(), Type::F32 | Type::F64) && lacks_float(target, inst, operand())
        }
        Op::FRem => lacks_float(target, inst, operand()),
        Op::FNeg => !is_legal(target, inst.op, operand(), operand(), inst.flags),
        Op::FpExt | Op::FpTrunc | Op::FpToSi | Op::FpToUi | Op::SiToFp | Op::UiToFp => {
            lacks_conversion(target, inst.op, inst.ty.element(), operand())
        }
        Op::Intrinsic(intrinsic) => lacks_intrinsic(target, intrinsic, inst, operand()),
        _ => false,
    }
}

/// Whether the target has the operation on exactly these scalar types.
pub fn is_legal(target: &dyn Target, op: Op, result: Type, operand: Type, flags: Flags) -> bool {
    scalar_register(result) == result
        && scalar_register(operand) == operand
        && target.action(op, result, operand, flags) == Action::Legal
}

fn lacks_intrinsic(target: &dyn Target, intrinsic: Intrinsic, inst: &Inst, operand: Type) -> bool {
    use Intrinsic::*;
    match intrinsic {
        StackSave | StackRestore | IsOnStack | ReturnAddress | FrameAddress => false,
        VaStart | VaEnd | VaCopy | ThreadLocalAddress => false,
        Trap | DebugTrap | UbsanTrap | ReadCycleCounter | ReadSteadyCounter => false,
        Abs | SMax | SMin | UMax | UMin | BitReverse | ByteSwap | Ctpop | Ctlz | Cttz | SMulHigh | UMulHigh => {
            lacks_integer(target, inst.op, scalar_register(operand))
        }
        Sqrt | FMulAdd | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum | Floor | Ceil | Trunc
        | Rint | NearbyInt | Round | RoundEven | Pow | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Tan
        | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh => lacks_float(target, inst, operand),
        // In a wider type these would give another answer.
        Fshl | Fshr | SAddSat | UAddSat | SSubSat | USubSat | FAbs | CopySign | Fma | Canonicalize | IsFpClass
        | ArithmeticFence | Ldexp | FpToSiSat | FpToUiSat | LRint | LlRint | FrexpFraction | FrexpExponent => {
            !is_legal(target, inst.op, inst.ty.element(), operand, inst.flags)
        }
        _ => true,
    }
}

fn lacks_integer(target: &dyn Target, op: Op, register: Type) -> bool {
    match (target.action(op, register, register, Flags::empty()), register) {
        (Action::Legal, _) => false,
        (Action::Widen, Type::I1 | Type::I16) | (Action::Split, Type::I64) => {
            target.action(op, Type::I32, Type::I32, Flags::empty()) == Action::Expand
        }
        (Action::Widen, Type::I32) => target.action(op, Type::I64, Type::I64, Flags::empty()) == Action::Expand,
        _ => true,
    }
}

fn lacks_float(target: &dyn Target, inst: &Inst, ty: Type) -> bool {
    let action = |ty| target.action(inst.op, if let Op::FCmp(_) = inst.op { Type::I1 } else { ty }, ty, inst.flags);
    if ty == Type::F128 {
        return true;
    }
    match action(ty) {
        Action::Legal => false,
        Action::Widen if ty.width() == 16 => {
            action(Type::F32) != Action::Legal
                || lacks_conversion(target, Op::FpExt, Type::F32, ty)
                || lacks_conversion(target, Op::FpTrunc, ty, Type::F32)
        }
        _ => true,
    }
}

fn lacks_conversion(target: &dyn Target, op: Op, result: Type, operand: Type) -> bool {
    // Every target converts between `float` or `double` and the integers that it holds.
    let is_short_float = |ty: Type| ty.is_float() && ty.width() == 16;
    result.width().max(operand.width()) > 64
        || (is_short_float(result) || is_short_float(operand))
            && !is_legal(target, op, scalar_register(result), scalar_register(operand), Flags::empty())
}
