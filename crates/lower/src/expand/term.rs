//! The notation of the expansions: values with Rust's operators, and structured control flow.
//!
//! Everything works on vectors as on scalars, so a type to convert to is always given as an element type.

use std::ops;

use smallvec::SmallVec;
use warpwave_ir::{Align, Block, Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Type, Value};

use super::{Expander, need};
use crate::{Builder, KnownBits};

/// A value, with the means to build more. Its operators take integers or floats; `>>` is the logical shift.
#[derive(Clone, Copy)]
pub struct Term<'e, 'f> {
    pub cx: &'e Expander<'e, 'f>,
    pub value: Value,
}

/// A right operand: a term, or an integer that takes the left operand's type.
pub trait Operand<T>: Copy {
    fn like(self, model: T) -> T;
}

impl<'e, 'f> Operand<Term<'e, 'f>> for Term<'e, 'f> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'e, 'f, N: Into<i128> + Copy> Operand<Term<'e, 'f>> for N {
    fn like(self, model: Term<'e, 'f>) -> Term<'e, 'f> {
        model.cx.int(model.ty(), self)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $int:ident $float:ident,)*) => {$(
        impl<R: Operand<Self>> ops::$name<R> for Term<'_, '_> {
            type Output = Self;

            fn $method(self, right: R) -> Self {
                self.binary(if self.ty().element().is_float() { Op::$float } else { Op::$int }, right.like(self))
            }
        }
    )*};
}

operators! {
    Add add Add FAdd, Sub sub Sub FSub, Mul mul Mul FMul,
    BitAnd bitand And And, BitOr bitor Or Or, BitXor bitxor Xor Xor, Shl shl Shl Shl, Shr shr LShr LShr,
}

impl ops::Not for Term<'_, '_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

impl ops::Neg for Term<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty().element().is_float() { self.op(Op::FNeg, self.ty(), &[]) } else { self.constant(0) - self }
    }
}

macro_rules! methods {
    ($result:ident: $($name:ident $op:expr,)*) => {$(
        pub fn $name(self, right: impl Operand<Self>) -> Self {
            self.$result($op, right.like(self))
        }
    )*};
}

impl Term<'_, '_> {
    methods! { binary:
        ashr Op::AShr,
        smin Op::Intrinsic(Intrinsic::SMin), smax Op::Intrinsic(Intrinsic::SMax),
        umin Op::Intrinsic(Intrinsic::UMin), umax Op::Intrinsic(Intrinsic::UMax),
        copysign Op::Intrinsic(Intrinsic::CopySign),
    }

    methods! { icmp:
        equals IntPredicate::Eq, differs IntPredicate::Ne,
        ult IntPredicate::Ult, uge IntPredicate::Uge, ugt IntPredicate::Ugt,
        slt IntPredicate::Slt, sgt IntPredicate::Sgt,
    }

    pub fn ty(self) -> Type {
        self.cx.builder.borrow().ty(self.value)
    }

    pub fn width(self) -> u32 {
        self.ty().width()
    }

    pub fn const_bits(self) -> Option<u64> {
        self.cx.builder.borrow().function.const_bits(self.value)
    }

    pub fn const_signed(self) -> Option<i64> {
        self.cx.builder.borrow().function.const_signed(self.value)
    }

    /// How many of a scalar integer's lowest bits can be set.
    pub fn significant_bits(self) -> u32 {
        if self.width() > 64 { self.width() } else { 64 - self.known_bits().max.leading_zeros() }
    }

    /// How many of the lowest bits of an integer or an address are surely clear.
    pub fn trailing_zeros(self) -> u32 {
        self.known_bits().trailing_zeros()
    }

    fn known_bits(self) -> KnownBits {
        self.cx.builder.borrow_mut().known_bits(self.value)
    }

    /// A constant of this term's type.
    pub fn constant(self, number: impl Into<i128>) -> Self {
        self.cx.int(self.ty(), number)
    }

    /// The integer of this term's type that has only the given bit set.
    pub fn bit(self, index: u32) -> Self {
        if index < 64 { self.constant(1u64 << index) } else { self.constant(1) << index }
    }

    pub fn sign_bit(self) -> Self {
        self.bit(self.width() - 1)
    }

    /// Whether the target has the operation on this term's elements.
    pub fn has(self, intrinsic: Intrinsic) -> bool {
        let ty = self.ty().element();
        need::is_legal(self.cx.target, Op::Intrinsic(intrinsic), ty, ty, Flags::empty())
    }

    /// An instruction whose first operand is this term.
    pub fn op(self, op: Op, ty: Type, rest: &[Self]) -> Self {
        let operands: SmallVec<[Self; 4]> = [self].iter().chain(rest).copied().collect();
        self.cx.build(Inst::new(op, ty), &operands)
    }

    pub fn binary(self, op: Op, right: Self) -> Self {
        self.op(op, self.ty(), &[right])
    }

    pub fn call(self, intrinsic: Intrinsic, rest: &[Self]) -> Self {
        self.op(Op::Intrinsic(intrinsic), self.ty(), rest)
    }

    pub fn icmp(self, predicate: IntPredicate, right: Self) -> Self {
        self.op(Op::ICmp(predicate), self.ty().with_element(Type::I1), &[right])
    }

    pub fn fcmp(self, predicate: FloatPredicate, right: Self) -> Self {
        self.op(Op::FCmp(predicate), self.ty().with_element(Type::I1), &[right])
    }

    pub fn is_negative(self) -> Self {
        self.slt(0)
    }

    pub fn select(self, if_true: Self, if_false: impl Operand<Self>) -> Self {
        self.op(Op::Select, if_true.ty(), &[if_true, if_false.like(if_true)])
    }

    pub fn negate_if(self, condition: Self) -> Self {
        condition.select(-self, self)
    }

    /// The magnitude of an integer, as an unsigned one, or of a float.
    pub fn abs(self) -> Self {
        if self.ty().element().is_float() {
            return self.call(Intrinsic::FAbs, &[]);
        }
        self.call(Intrinsic::Abs, &[self.cx.int(Type::I1, 0)])
    }

    pub fn leading_zeros(self) -> Self {
        self.call(Intrinsic::Ctlz, &[self.cx.int(Type::I1, 0)])
    }

    pub fn cast(self, op: Op, to: Type) -> Self {
        if self.ty().element() == to { self } else { self.op(op, self.ty().with_element(to), &[]) }
    }

    /// Truncates or extends an integer.
    pub fn resize_as(self, to: Type, signed: bool) -> Self {
        self.cx.make(|builder| builder.resize(self.value, builder.ty(self.value).with_element(to), signed))
    }

    /// Truncates an integer, or extends it with zeros.
    pub fn resize(self, to: Type) -> Self {
        self.resize_as(to, false)
    }

    pub fn resize_like(self, model: Self) -> Self {
        self.resize(model.ty().element())
    }

    /// The same bits as another whole type.
    pub fn reinterpret(self, to: Type) -> Self {
        self.cx.make(|builder| builder.reinterpret(self.value, to))
    }

    /// A float or a pointer as an integer.
    pub fn bits(self) -> Self {
        let ty = self.ty();
        self.reinterpret(ty.with_element(Type::int(self.cx.module.types.bits(ty.element()))))
    }

    pub fn lane(self, lane: u32) -> Self {
        self.cx.make(|builder| builder.extract_lane(self.value, lane))
    }

    /// The address that lies an unsigned number of bytes after this one.
    pub fn advance(self, bytes: Self) -> Self {
        self.binary(Op::PtrAdd, bytes.resize(self.cx.module.types.index_type(self.ty())))
    }

    pub fn offset(self, bytes: u64) -> Self {
        self.advance(self.cx.int(Type::I64, bytes))
    }

    pub fn offset_inside(self, bytes: u64) -> Self {
        self.cx.make(|builder| builder.offset_inside(self.value, bytes as i64))
    }

    pub fn load(self, ty: Type, align: Align, flags: Flags) -> Self {
        self.cx.make(|builder| builder.load(ty, self.value, align, flags))
    }

    pub fn store(self, value: Self, align: Align, flags: Flags) {
        self.cx.builder.borrow_mut().store(self.value, value.value, align, flags);
    }

    /// Builds `if self { then() } else { otherwise() }`.
    pub fn branch<const N: usize>(
        self,
        then: impl FnOnce() -> [Self; N],
        otherwise: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        let cx = self.cx;
        if let Some(truth) = self.const_bits() {
            return if truth != 0 { then() } else { otherwise() };
        }
        let [if_true, if_false, join] = cx.new_blocks();
        cx.builder.borrow_mut().branch(self.value, if_true, if_false);
        cx.enter(if_true);
        let (first, first_end) = (then(), cx.jump(join));
        cx.enter(if_false);
        let (second, second_end) = (otherwise(), cx.jump(join));
        cx.enter(join);
        std::array::from_fn(|index| {
            let phi = cx.phi(first[index].ty());
            phi.set_incoming([(first_end, first[index]), (second_end, second[index])]);
            phi
        })
    }

    /// [`Term::branch`] for arms that give nothing.
    pub fn either(self, then: impl FnOnce(), otherwise: impl FnOnce()) {
        self.branch(
            || {
                then();
                []
            },
            || {
                otherwise();
                []
            },
        );
    }

    fn set_incoming(self, incoming: [(Block, Self); 2]) {
        let incoming = incoming.map(|(block, term)| (block, term.value));
        self.cx.builder.borrow_mut().function.set_incoming(self.value, &incoming);
    }
}

impl<'e, 'f> Expander<'e, 'f> {
    /// Has the builder itself make a value, from operations that need no expansion.
    pub fn make(&'e self, make: impl FnOnce(&mut Builder) -> Value) -> Term<'e, 'f> {
        Term { cx: self, value: make(&mut self.builder.borrow_mut()) }
    }

    /// An integer constant, from `i64::MIN` to `u64::MAX`.
    pub fn int(&'e self, ty: Type, number: impl Into<i128>) -> Term<'e, 'f> {
        let number = number.into();
        self.make(
            |builder| if number < 0 { builder.signed(ty, number as i64) } else { builder.constant(ty, number as u64) },
        )
    }

    pub fn undef(&'e self, ty: Type) -> Term<'e, 'f> {
        self.make(|builder| builder.undef(ty))
    }

    /// A struct of two members.
    pub fn pair(&'e self, ty: Type, members: [Term<'e, 'f>; 2]) -> Term<'e, 'f> {
        (0..).zip(members).fold(self.undef(ty), |pair, (index, member)| {
            pair.op(Op::InsertValue, ty, &[member, self.int(Type::I32, index)])
        })
    }

    pub fn vector(&'e self, lanes: impl IntoIterator<Item = Term<'e, 'f>>) -> Term<'e, 'f> {
        let lanes: SmallVec<[Value; 16]> = lanes.into_iter().map(|lane| lane.value).collect();
        self.make(|builder| builder.build_vector(&lanes))
    }

    /// Builds a loop that runs at least once. `body` gives the next state and whether to go round again; the result is
    /// the last state that it gave.
    pub fn repeat<const N: usize>(
        &'e self,
        initial: [Term<'e, 'f>; N],
        body: impl FnOnce([Term<'e, 'f>; N]) -> ([Term<'e, 'f>; N], Term<'e, 'f>),
    ) -> [Term<'e, 'f>; N] {
        let [head] = self.new_blocks();
        let before = self.jump(head);
        self.enter(head);
        let state = initial.map(|start| self.phi(start.ty()));
        let (next, again) = body(state);
        let ([exit], latch) = (self.new_blocks(), self.builder.borrow().block());
        self.emit(Inst::new(Op::Branch([head, exit]), Type::VOID).with_flags(Flags::NO_UNROLL), &[again]);
        for index in 0..N {
            state[index].set_incoming([(before, initial[index]), (latch, next[index])]);
        }
        self.enter(exit);
        next
    }

    fn phi(&'e self, ty: Type) -> Term<'e, 'f> {
        self.make(|builder| builder.phi(ty))
    }

    fn new_blocks<const N: usize>(&self) -> [Block; N] {
        std::array::from_fn(|_| self.builder.borrow_mut().function.add_block())
    }

    fn enter(&self, block: Block) {
        self.builder.borrow_mut().switch_to(block);
    }

    /// Ends the current block, and gives it.
    fn jump(&self, target: Block) -> Block {
        let mut builder = self.builder.borrow_mut();
        builder.jump(target);
        builder.block()
    }
}
