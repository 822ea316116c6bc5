//! Which operations selection takes as they are, on each processor.

use warpwave_ir::{Flags, Intrinsic, Op, RmwOp, Type, TypeKind};
use warpwave_lower::Action::{self, Expand, Legal, Split, Widen};
use warpwave_lower::Target;

use crate::{Contract, Options, space};

impl Target for Options {
    fn action(&self, op: Op, result: Type, operand: Type, flags: Flags) -> Action {
        match op {
            Op::And | Op::Or | Op::Xor => Legal,
            Op::ICmp(_) if operand == Type::I1 => Widen,
            _ if op.is_int_binary() && result == Type::I1 => Widen,
            // Before sm_90, `bfloat` arithmetic is written as `fma`.
            Op::FAdd | Op::FSub | Op::FMul => self.float_action(result, 53, 80),
            Op::FDiv => wide_float_action(result),
            Op::FRem if result.width() == 16 => wide_float_action(result),
            Op::FRem => Expand,
            Op::FCmp(_) if operand.is_vector() => Split,
            Op::FCmp(_) => self.float_action(operand, 53, 90),
            Op::FpTrunc | Op::FpExt | Op::FpToSi | Op::FpToUi | Op::SiToFp | Op::UiToFp => {
                self.conversion_action(result, operand)
            }
            Op::AtomicRmw(operation, _) => legal_if(self.has_atomic(operation, result, operand.space())),
            Op::CmpXchg(..) => legal_if(self.has_atomic(RmwOp::Xchg, result, space::GENERIC)),
            Op::Intrinsic(intrinsic) => self.intrinsic_action(intrinsic, result, operand, flags),
            _ => Legal,
        }
    }

    fn widest_access(&self, space: u32) -> u32 {
        if space == space::GLOBAL && self.has(100, 88) { 32 } else { 16 }
    }

    fn spaces_overlap(&self, first: u32, second: u32) -> bool {
        let memory = |space: u32| if space == space::SHARED_CLUSTER { space::SHARED } else { space };
        memory(first) == memory(second) || first == space::GENERIC || second == space::GENERIC
    }

    fn is_constant_space(&self, space: u32) -> bool {
        space == space::CONST
    }

    fn has_jump_tables(&self) -> bool {
        self.has(30, 60)
    }

    fn reduces_strength_later(&self) -> bool {
        true
    }

    fn stack_space(&self) -> u32 {
        space::LOCAL
    }
}

fn legal_if(legal: bool) -> Action {
    if legal { Legal } else { Expand }
}

/// For an operation that only `float` and `double` have.
fn wide_float_action(ty: Type) -> Action {
    match ty.width() {
        16 if ty.is_vector() => Split,
        16 => Widen,
        _ => Legal,
    }
}

impl Options {
    /// For an operation that `half` and `bfloat`, scalar and packed, have from the given processors on.
    fn float_action(&self, ty: Type, half: u32, bfloat: u32) -> Action {
        let first = if ty.kind() == TypeKind::Half { half } else { bfloat };
        if self.processor.sm() >= first { Legal } else { wide_float_action(ty) }
    }

    fn conversion_action(&self, result: Type, operand: Type) -> Action {
        match result {
            _ if result.is_vector() || operand.is_vector() => Split,
            Type::BF16 => legal_if(self.processor.sm() >= if operand == Type::F32 { 80 } else { 90 }),
            _ => Legal,
        }
    }

    fn has_atomic(&self, operation: RmwOp, ty: Type, space: u32) -> bool {
        use RmwOp::*;
        let bits = if ty.is_pointer() { 64 } else { ty.width() * ty.lanes() };
        match (operation, ty) {
            // `atom` does not reach local memory. Selection writes `cmpxchg` there as a load and a store.
            _ if space == space::LOCAL => false,
            (Xchg, _) => matches!(bits, 32 | 64) || bits == 128 && self.permits(90, 84),
            (Add | Sub | And | Or | Xor | Max | Min | UMax | UMin, Type::I32 | Type::I64) => true,
            (UIncWrap | UDecWrap, Type::I32) | (FAdd, Type::F32) => true,
            (FAdd, Type::F64) => self.has(60, 50),
            (FAdd, Type::F16 | Type::F16X2) => self.has(70, 63),
            (FAdd, Type::BF16 | Type::BF16X2) => self.has(90, 78),
            _ => false,
        }
    }

    fn intrinsic_action(&self, intrinsic: Intrinsic, result: Type, operand: Type, flags: Flags) -> Action {
        use Intrinsic::*;
        let approximate = flags.contains(Flags::APPROXIMATE);
        let single_only = if result == Type::F64 { Expand } else { wide_float_action(result) };
        match intrinsic {
            Abs | SMax | SMin | UMax | UMin | SMulHigh | UMulHigh if result == Type::I1 => Widen,
            Abs | SMax | SMin | UMax | UMin | SMulHigh | UMulHigh => Legal,
            BitReverse | Ctpop | Ctlz | Cttz if result.width() < 32 => Widen,
            BitReverse | Ctpop | Ctlz | Cttz => Legal,
            ByteSwap | Fshl | Fshr => legal_if(result.width() >= 32),
            SAddSat | SSubSat => legal_if(result == Type::I32),

            FAbs | CopySign => Legal,
            Sqrt => wide_float_action(result),
            FMulAdd if self.contract == Contract::Off => Expand,
            Fma | FMulAdd => self.float_action(result, 53, 80),
            MinNum | MaxNum | MinimumNum | MaximumNum => self.float_action(result, 80, 80),
            Minimum | Maximum => legal_if(result != Type::F64 && self.has(80, 70)),
            Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven if result.is_vector() => Split,
            Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven => self.float_action(result, 0, 90),
            LRint | LlRint | FpToSiSat | FpToUiSat => legal_if(result.width() >= 16 && operand.is_scalar()),
            Exp2 | Sin | Cos | Log2 if approximate => single_only,
            Tanh if approximate && self.permits(75, 70) => single_only,

            ArithmeticFence | StackSave | StackRestore | IsOnStack | Trap | DebugTrap | UbsanTrap => Legal,
            ReadCycleCounter | ReadSteadyCounter => Legal,
            _ => Expand,
        }
    }
}
