//! What it costs to run an instruction where its result may not be needed, in 32-bit operations.

use warpwave_ir::{AttributeKind, Call, Function, Intrinsic, Module, Op, Type, Value};

const DIVISION_BY_CONSTANT: u32 = 4;
/// Division, roots and the like: a short sequence at best.
pub const DEAR: u32 = 10;

/// How many registers a value fills.
pub fn words(module: &Module, ty: Type) -> u32 {
    module.types.store_size(ty).div_ceil(4).clamp(1, u16::MAX.into()) as u32
}

/// `None` if the instruction has an effect, or may be undefined for some operands.
pub fn speculation_cost(module: &Module, function: &Function, value: Value) -> Option<u32> {
    use Intrinsic::*;
    let (ty, operands) = (function.ty(value), function.operands(value));
    let ends_in_constant = || operands.last().is_some_and(|&last| function.const_bits(last).is_some());
    let each = match function.op(value) {
        Op::Phi(_) | Op::Alloca(..) => return None,
        _ if ty == Type::VOID || !module.effects(function, value).is_empty() => return None,
        Op::Bitcast | Op::Trunc | Op::Freeze | Op::PtrToInt | Op::IntToPtr | Op::BuildVector | Op::ShuffleVector => 0,
        Op::ExtractValue | Op::InsertValue | Op::FNeg | Op::Intrinsic(FAbs) => 0,
        Op::ExtractElement | Op::InsertElement if ends_in_constant() => 0,
        Op::UDiv | Op::URem => {
            function.const_bits(operands[1]).filter(|&by| by != 0).and(Some(DIVISION_BY_CONSTANT))?
        }
        Op::SDiv | Op::SRem => {
            function.const_signed(operands[1]).filter(|&by| by != 0 && by != -1).and(Some(DIVISION_BY_CONSTANT))?
        }
        Op::ICmp(_) | Op::FCmp(_) | Op::ZExt | Op::SExt if !ty.is_vector() => return Some(1),
        Op::Mul => words(module, ty.element()).min(DEAR),
        Op::Intrinsic(Abs | SMax | SMin | UMax | UMin | Ctpop | Ctlz | Cttz | BitReverse | ByteSwap | Fshl | Fshr) => 1,
        Op::Intrinsic(Fma | FMulAdd | MinNum | MaxNum | CopySign | Floor | Ceil | Trunc | Rint | RoundEven) => 1,
        Op::Intrinsic(Ldexp | IsFpClass | Canonicalize) => 1,
        Op::FDiv | Op::FRem | Op::Intrinsic(_) | Op::ExtractElement | Op::InsertElement => DEAR,
        Op::Call(call) => is_plain_intrinsic(module, function, value, call).then_some(2)?,
        _ => 1,
    };
    Some(each * words(module, ty))
}

/// A target's intrinsic that has no effects is one instruction or so, and is defined for all operands.
fn is_plain_intrinsic(module: &Module, function: &Function, value: Value, call: Call) -> bool {
    let attributes = &module[call.attributes];
    let forbids_poison =
        attributes.params.iter().chain([&attributes.result]).any(|set| set.has(AttributeKind::NoUndef));
    function.callee(value).is_some_and(|callee| module[callee].is_intrinsic())
        && (function.operands(value).len() == 1 || !forbids_poison)
}
