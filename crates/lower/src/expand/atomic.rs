//! Atomic operations that the target lacks, from `cmpxchg`; on 8 and 16 bits, through the aligned word around them.
//!
//! Orderings and scopes are kept. The stack belongs to one thread, so there plain loads and stores do.

use warpwave_ir::{Access, Align, Flags, Inst, Intrinsic, Op, Ordering, RmwOp, Type};

use super::{Expander, Term};
use crate::Action;

/// What an atomic operation works on, and how.
#[derive(Clone, Copy)]
struct Location<'e, 'f> {
    address: Term<'e, 'f>,
    access: Access,
    flags: Flags,
}

/// A narrow value's place in its word.
#[derive(Clone, Copy)]
struct Field<'e, 'f> {
    word: Location<'e, 'f>,
    ty: Type,
    shift: Term<'e, 'f>,
    mask: Term<'e, 'f>,
}

impl<'e, 'f> Expander<'e, 'f> {
    pub fn atomic(&'e self, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        let (Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg(access, _)) = inst.op else {
            return self.unsupported(inst, operands);
        };
        let at = Location { address: operands[0], access, flags: inst.flags };
        let ty = operands.get(1).map_or(inst.ty, |value| value.ty());
        let bytes = self.module.types.store_size(ty);
        if access.align.bytes() < bytes && !at.is_private() {
            let message = format!("an atomic `{}` of {bytes} bytes must be aligned to its size", inst.op.keyword());
            return self.fail(inst.ty, message);
        }
        let unguarded = inst.with_flags(inst.flags - Flags::MAY_BE_STACK);
        match (inst.op, &operands[1..]) {
            (Op::AtomicRmw(operation, _), &[value]) => at.by_space(|at| [at.modify(operation, value)])[0],
            (Op::CmpXchg(_, failure), &[expected, new]) => {
                let [old] = at.by_space(|at| [at.compare_exchange(expected, new, failure)]);
                if inst.ty.is_compound() { self.pair(inst.ty, [old, old.equals(expected)]) } else { old }
            }
            (_, &[value]) => {
                at.by_space(|at| {
                    if at.is_private() {
                        at.store(value);
                    } else if at.has(inst.op, ty) {
                        self.emit(unguarded, operands);
                    } else {
                        at.modify(RmwOp::Xchg, value);
                    }
                    []
                });
                self.undef(inst.ty)
            }
            _ => at.by_space(|at| {
                if at.is_private() {
                    return [at.load(ty)];
                } else if at.has(inst.op, ty) {
                    return [self.emit(unguarded, operands)];
                }
                let zero = self.int(at.integer(ty), 0);
                [at.compare_exchange(zero, zero, access.ordering.max(Ordering::Monotonic)).reinterpret(ty)]
            })[0],
        }
    }
}

/// What `atomicrmw` writes.
fn apply<'e, 'f>(operation: RmwOp, old: Term<'e, 'f>, value: Term<'e, 'f>) -> Term<'e, 'f> {
    match operation {
        RmwOp::Xchg => value,
        RmwOp::Add | RmwOp::FAdd => old + value,
        RmwOp::Sub | RmwOp::FSub => old - value,
        RmwOp::And => old & value,
        RmwOp::Nand => !(old & value),
        RmwOp::Or => old | value,
        RmwOp::Xor => old ^ value,
        RmwOp::Max => old.smax(value),
        RmwOp::Min => old.smin(value),
        RmwOp::UMax => old.umax(value),
        RmwOp::UMin => old.umin(value),
        RmwOp::FMax => old.call(Intrinsic::MaxNum, &[value]),
        RmwOp::FMin => old.call(Intrinsic::MinNum, &[value]),
        RmwOp::FMaximum => old.call(Intrinsic::Maximum, &[value]),
        RmwOp::FMinimum => old.call(Intrinsic::Minimum, &[value]),
        RmwOp::UIncWrap => old.ult(value).select(old + 1, 0),
        RmwOp::UDecWrap => (old - 1).umin(value),
        RmwOp::USubCond => old.ult(value).select(old, old - value),
        RmwOp::USubSat => old.call(Intrinsic::USubSat, &[value]),
    }
}

impl<'e, 'f> Location<'e, 'f> {
    fn is_private(self) -> bool {
        self.address.ty().space() == self.address.cx.target.stack_space()
    }

    /// Builds an operation, and for an address that may be on the stack a second one for that case.
    fn by_space<const N: usize>(self, build: impl Fn(Self) -> [Term<'e, 'f>; N]) -> [Term<'e, 'f>; N] {
        if !self.flags.contains(Flags::MAY_BE_STACK) || self.address.ty() != Type::PTR {
            return build(self);
        }
        let stack = self.address.cx.target.stack_space();
        let is_on_stack = if self.has(Op::Intrinsic(Intrinsic::IsOnStack), Type::I1) {
            self.address.op(Op::Intrinsic(Intrinsic::IsOnStack), Type::I1, &[])
        } else {
            self.address.cx.make(|builder| builder.is_in_window(self.address.value, stack))
        };
        let on_stack = || Self { address: self.address.cast(Op::AddrSpaceCast, Type::pointer(stack)), ..self };
        is_on_stack.branch(|| build(on_stack()), || build(self))
    }

    fn has(self, op: Op, ty: Type) -> bool {
        self.address.cx.target.action(op, ty, self.address.ty(), self.flags) != Action::Expand
    }

    fn has_operation(self, operation: RmwOp, ty: Type) -> bool {
        self.has(Op::AtomicRmw(operation, self.access), ty)
    }

    /// The integer type of the same size.
    fn integer(self, ty: Type) -> Type {
        Type::int(self.address.cx.module.types.bits(ty).min(Type::MAX_INT_BITS))
    }

    /// The access of an operation that both reads and writes, which cannot be unordered.
    fn ordered(self) -> Access {
        Access { ordering: self.access.ordering.max(Ordering::Monotonic), ..self.access }
    }

    fn load(self, ty: Type) -> Term<'e, 'f> {
        self.address.load(ty, self.access.align, self.flags & Flags::VOLATILE)
    }

    fn store(self, value: Term<'e, 'f>) {
        self.address.store(value, self.access.align, self.flags & Flags::VOLATILE);
    }

    fn emit(self, op: Op, ty: Type, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        self.address.cx.emit(Inst::new(op, ty).with_flags(self.flags & Flags::VOLATILE), operands)
    }

    /// A loop's first guess at the contents, which orders nothing.
    fn peek(self, ty: Type) -> Term<'e, 'f> {
        let ordering = if ty.width() <= 64 { Ordering::Monotonic } else { Ordering::NotAtomic };
        self.emit(Op::Load(Access { ordering, ..self.access }), ty, &[self.address])
    }

    fn modify(self, operation: RmwOp, value: Term<'e, 'f>) -> Term<'e, 'f> {
        let (ty, integer) = (value.ty(), self.integer(value.ty()));
        if self.is_private() {
            let old = self.load(ty);
            self.store(apply(operation, old, value));
            return old;
        }
        let has = |operation| self.has_operation(operation, ty);
        match operation {
            RmwOp::Xchg if ty != integer && !(ty.is_pointer() && has(operation)) => {
                self.modify(operation, value.reinterpret(integer)).reinterpret(ty)
            }
            _ if has(operation) => self.emit(Op::AtomicRmw(operation, self.ordered()), ty, &[self.address, value]),
            RmwOp::Sub if has(RmwOp::Add) => self.modify(RmwOp::Add, -value),
            _ if integer.width() < 32 => self.field(integer).modify(operation, value),
            _ => {
                let change = |old: Term<'e, 'f>| apply(operation, old.reinterpret(ty), value).reinterpret(integer);
                self.update(integer, change).reinterpret(ty)
            }
        }
    }

    /// Tries until it has replaced the contents with their `change`, and gives what they were.
    fn update(self, ty: Type, change: impl FnOnce(Term<'e, 'f>) -> Term<'e, 'f>) -> Term<'e, 'f> {
        self.address.cx.repeat([self.peek(ty)], |[expected]| {
            let old = self.compare_exchange(expected, change(expected), Ordering::Monotonic);
            ([old], old.differs(expected))
        })[0]
    }

    /// Gives the old value. It never fails without a reason.
    fn compare_exchange(self, expected: Term<'e, 'f>, new: Term<'e, 'f>, failure: Ordering) -> Term<'e, 'f> {
        let (op, ty) = (Op::CmpXchg(self.ordered(), failure), expected.ty());
        if self.is_private() {
            let old = self.load(ty);
            self.store(old.equals(expected).select(new, old));
            old
        } else if self.has(op, ty) {
            self.emit(op, ty, &[self.address, expected, new])
        } else if ty.is_pointer() {
            self.compare_exchange(expected.bits(), new.bits(), failure).reinterpret(ty)
        } else if ty.width() < 32 {
            self.field(ty).compare_exchange(expected, new, failure)
        } else {
            self.address.cx.fail(ty, format!("this processor has no atomic operations on {} bits", ty.width()))
        }
    }

    fn field(self, ty: Type) -> Field<'e, 'f> {
        let (cx, align) = (self.address.cx, Align::natural(4));
        let (address, shift) = if self.access.align >= align {
            (self.address, cx.int(Type::I32, 0))
        } else {
            let word = self.address.mask_address(cx.int(cx.module.types.index_type(self.address.ty()), -4));
            (word, (self.address.bits().resize(Type::I32) & 3) << 3)
        };
        let word = Location { address, access: Access { align, ..self.access }, ..self };
        Field { word, ty, shift, mask: shift.constant((1 << ty.width()) - 1) << shift }
    }
}

impl<'e, 'f> Field<'e, 'f> {
    /// A word with the value in the field and zeros around it.
    fn place(self, value: Term<'e, 'f>) -> Term<'e, 'f> {
        value.reinterpret(self.ty).resize(Type::I32) << self.shift
    }

    fn extract(self, word: Term<'e, 'f>, ty: Type) -> Term<'e, 'f> {
        (word >> self.shift).resize(self.ty).reinterpret(ty)
    }

    fn modify(self, operation: RmwOp, value: Term<'e, 'f>) -> Term<'e, 'f> {
        let (placed, around) = (self.place(value), !self.mask);
        let old = match operation {
            RmwOp::Or | RmwOp::Xor => self.word.modify(operation, placed),
            RmwOp::And => self.word.modify(operation, placed | around),
            RmwOp::Xchg => self.word.update(Type::I32, |old| (old & around) | placed),
            // These leave the lower bits alone, so they can work in place.
            RmwOp::Add | RmwOp::Sub | RmwOp::Nand => {
                self.word.update(Type::I32, |old| (old & around) | (apply(operation, old, placed) & self.mask))
            }
            _ => self.word.update(Type::I32, |old| {
                (old & around) | self.place(apply(operation, self.extract(old, value.ty()), value))
            }),
        };
        self.extract(old, value.ty())
    }

    /// Tries again for as long as it is the field's neighbours that make the exchange fail.
    fn compare_exchange(self, expected: Term<'e, 'f>, new: Term<'e, 'f>, failure: Ordering) -> Term<'e, 'f> {
        let (expected, new, around) = (self.place(expected), self.place(new), !self.mask);
        let [old] = around.cx.repeat([self.word.peek(Type::I32)], |[guess]| {
            let neighbours = guess & around;
            let old = self.word.compare_exchange(neighbours | expected, neighbours | new, failure);
            ([old], (old & around).differs(neighbours))
        });
        self.extract(old, self.ty)
    }
}
