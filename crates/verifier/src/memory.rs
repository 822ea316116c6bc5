//! Loads, stores, atomics and the stack.

use warpwave_ir::{Access, Intrinsic, Op, Ordering, Result, RmwOp, Type};

use crate::{Form, Operand, Rules};

const RELEASING: [Ordering; 2] = [Ordering::Release, Ordering::AcqRel];
const ACQUIRING: [Ordering; 2] = [Ordering::Acquire, Ordering::AcqRel];

fn ordering_fits(op: Op) -> bool {
    match op {
        Op::Load(access) => !RELEASING.contains(&access.ordering),
        Op::Store(access) => !ACQUIRING.contains(&access.ordering),
        Op::AtomicRmw(_, access) => access.ordering >= Ordering::Monotonic,
        Op::CmpXchg(access, on_failure) => {
            access.ordering.min(on_failure) >= Ordering::Monotonic && !RELEASING.contains(&on_failure)
        }
        Op::Fence(ordering, _) => ordering >= Ordering::Acquire,
        _ => true,
    }
}

fn can_modify(op: RmwOp, ty: Type) -> bool {
    match op {
        RmwOp::Xchg => ty.is_scalar(),
        RmwOp::FAdd | RmwOp::FSub | RmwOp::FMax | RmwOp::FMin | RmwOp::FMaximum | RmwOp::FMinimum => {
            ty.element().is_float()
        }
        _ => ty.is_int(),
    }
}

impl Rules<'_> {
    #[inline]
    pub fn memory_operation(&self, op: Op, ty: Type, operands: &[Operand]) -> Result<()> {
        require!(ordering_fits(op), "this `{}` cannot have such an ordering", op.keyword());
        let has_address = operands.first().is_some_and(|address| address.ty.is_pointer());
        let valid = match (op, operands) {
            (Op::Alloca(content, _), [count]) => {
                self.sized(content)?;
                count.ty.is_int() && ty.is_pointer()
            }
            (Op::Fence(..), []) => ty == Type::VOID,
            _ if !has_address => false,
            (Op::Load(_), [_]) if ty.tuple_len() > 0 => true,
            (Op::AtomicRmw(RmwOp::Xchg, _), [_, _, _]) | (Op::CmpXchg(..), [_, _, _, _, _]) => {
                ty == Type::tuple(2) && operands[1..].iter().all(|limb| limb.ty == Type::I64)
            }
            (Op::Store(_), [_, _, _, ..]) => self.form == Form::Legal && ty == Type::VOID,
            (Op::Load(access), [_]) => return self.moved(access, ty),
            (Op::Store(access), [_, value]) if ty == Type::VOID => return self.moved(access, value.ty),
            (Op::AtomicRmw(operation, access), [_, value]) => {
                self.moved(access, value.ty)?;
                value.ty == ty && can_modify(operation, ty)
            }
            (Op::CmpXchg(access, _), [_, expected, new]) => {
                self.moved(access, new.ty)?;
                let result_fits = self.is_pair(ty, [new.ty, Type::I1]) || self.form != Form::Source && ty == new.ty;
                result_fits && expected.ty == new.ty && (new.ty.is_int() || new.ty.is_pointer())
            }
            (Op::VaArg, [_]) => return self.sized(ty),
            (Op::Transfer { kind, .. }, [_, source, length]) => {
                let source_fits = match kind {
                    Intrinsic::Memset => source.ty == Type::I8,
                    _ => source.ty.is_pointer() && matches!(kind, Intrinsic::Memcpy | Intrinsic::Memmove),
                };
                source_fits && length.ty.is_int() && ty == Type::VOID
            }
            _ => false,
        };
        if valid { Ok(()) } else { Err(self.mismatch(op, ty, operands)) }
    }

    /// The type that an access moves.
    #[inline]
    fn moved(&self, access: Access, ty: Type) -> Result<()> {
        if access.ordering != Ordering::NotAtomic {
            let bits = if ty.is_primitive() { self.types.bits(ty) } else { 0 };
            require!(bits >= 8 && bits.is_power_of_two(), "an atomic operation cannot have type {}", self.show(ty));
        }
        self.sized(ty)
    }
}
