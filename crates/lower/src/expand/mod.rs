//! The operation half of the legaliser: rebuilds, from simpler operations on the same types, whatever the target lacks
//! and `split` does not take apart.
//!
//! It needs canonical form and leaves canonical form, without switches other than jump tables, transfers, masked accesses, reductions or
//! overflow checks, and with each `cmpxchg` giving the old value alone. Expansions are written on [`Term`]s, whose
//! operations are themselves expanded as they are built, so one sweep is enough.

mod atomic;
mod bits;
mod convert;
mod divide;
mod fixed;
mod float;
mod format;
mod integer;
mod maths;
mod need;
mod soft;
mod switch;
mod term;
mod transfer;
mod vector;

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;
use warpwave_ir::{Error, Function, Inst, Intrinsic, Module, Op, Result, Type, Value};

use self::divide::Quotients;
use self::need::needs_expansion;
use self::term::Term;
use crate::{Builder, Rewrite, Target, rewrite};

pub fn expand(module: &Module, target: &dyn Target, function: &mut Function) -> Result<()> {
    let needs =
        |function: &Function, value| needs_expansion(target, function, &function[value], function.operands(value));
    if !switch::expand_switches(module, target, function)
        && !function.instructions().any(|value| needs(function, value))
    {
        return Ok(());
    }
    // An expansion may cut the entry block in two, and an alloca in the second half would count as dynamic.
    crate::slots::hoist_fixed_allocas(function);
    let (quotients, before) = (Quotients::default(), function.value_count());
    rewrite(module, function, |builder, value| {
        if !needs(builder.function, value) {
            if builder.function.op(value).is_terminator() {
                quotients.forget();
            }
            return Ok(Rewrite::Keep);
        }
        crate::growth::check_growth(before, builder.function.value_count())?;
        let inst = builder.function[value];
        let operands = SmallVec::<[Value; 4]>::from_slice(builder.function.operands(value));
        let builder = RefCell::new(builder);
        let expander = Expander { module, target, builder, quotients: &quotients, failure: Cell::new(None) };
        let result = expander.expand(inst, &operands).value;
        expander.failure.take().map_or(Ok(Rewrite::Replace(result)), Err)
    })
}

struct Expander<'e, 'f> {
    module: &'e Module,
    target: &'e dyn Target,
    builder: RefCell<&'e mut Builder<'f>>,
    quotients: &'e Quotients,
    /// The first error. An expansion runs on after it, and its work is thrown away.
    failure: Cell<Option<Error>>,
}

impl<'e, 'f> Expander<'e, 'f> {
    /// Builds an instruction, or its expansion if it needs one.
    fn build(&'e self, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        let values: SmallVec<[Value; 4]> = operands.iter().map(|operand| operand.value).collect();
        let needed = needs_expansion(self.target, self.builder.borrow().function, &inst, &values);
        if needed { self.expand(inst, &values) } else { self.make(|builder| builder.emit(inst, &values)) }
    }

    /// Builds an instruction as it is.
    fn emit(&'e self, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        let values: SmallVec<[Value; 4]> = operands.iter().map(|operand| operand.value).collect();
        self.make(|builder| builder.emit(inst, &values))
    }

    /// Records an error, and gives a stand-in for the value that could not be built.
    fn fail(&'e self, ty: Type, message: String) -> Term<'e, 'f> {
        self.failure.set(self.failure.take().or_else(|| Some(Error::new(message))));
        self.undef(ty)
    }

    fn unsupported(&'e self, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        let ty = self.module.types.display(operands.first().map_or(inst.ty, |first| first.ty()));
        self.fail(inst.ty, format!("`{}` of {ty} is not supported on this processor", inst.op.keyword()))
    }

    fn expand(&'e self, inst: Inst, operands: &[Value]) -> Term<'e, 'f> {
        let operands: SmallVec<[Term; 4]> = operands.iter().map(|&value| Term { cx: self, value }).collect();
        match (inst.op, &*operands) {
            (Op::UDiv | Op::SDiv | Op::URem | Op::SRem, _) if inst.ty.is_vector() => self.lane_by_lane(inst, &operands),
            (Op::UDiv | Op::SDiv | Op::URem | Op::SRem, &[left, right]) => left.divide(inst, right),
            (Op::Transfer { kind, to, from }, &[destination, source, length]) => {
                self.transfer(kind, (destination, to), (source, from), length, inst.flags);
                self.undef(inst.ty)
            }
            (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..), _) => self.atomic(inst, &operands),
            (op, &[value]) if op.is_cast() => value.convert(op, inst.ty.element()),
            (Op::Intrinsic(intrinsic), _) => self.intrinsic(intrinsic, inst, &operands),
            _ => self.float_operation(inst, &operands),
        }
    }

    fn intrinsic(&'e self, intrinsic: Intrinsic, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        use Intrinsic::*;
        let result = inst.ty.element();
        match (intrinsic, operands) {
            (Abs, &[x, _]) => x.negate_if(x.is_negative()),
            (SMax, &[a, b]) => a.slt(b).select(b, a),
            (SMin, &[a, b]) => a.slt(b).select(a, b),
            (UMax, &[a, b]) => a.ult(b).select(b, a),
            (UMin, &[a, b]) => a.ult(b).select(a, b),
            (SCmp, &[a, b]) => a.slt(b).select(self.int(inst.ty, -1), b.slt(a).resize(result)),
            (UCmp, &[a, b]) => a.ult(b).select(self.int(inst.ty, -1), b.ult(a).resize(result)),
            (SMulHigh | UMulHigh, &[a, b]) => a.expand_mul_high(b, intrinsic == SMulHigh),
            (SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow, &[a, b]) => {
                self.pair(inst.ty, a.overflowing(intrinsic, b))
            }
            (SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat, &[a, b]) => a.saturating(intrinsic, b),
            (_, &[a, b, scale]) if fixed::is_fixed_point(intrinsic) => {
                fixed::evaluate(intrinsic, a, b, scale.const_bits().unwrap_or(u64::MAX))
            }
            (Clmul, &[a, b]) => {
                (0..a.width()).fold(a.constant(0), |sum, bit| sum ^ ((b >> bit) & 1).differs(0).select(a << bit, 0))
            }
            (PtrMask, &[pointer, mask]) => pointer.mask_address(mask),

            (Fshl | Fshr, _) if inst.ty.is_vector() => self.lane_by_lane(inst, operands),
            (Fshl | Fshr, &[high, low, amount]) => high.funnel_shift(intrinsic, low, amount),
            (BitReverse | ByteSwap, &[x]) => x.reverse(intrinsic),
            (Ctpop, &[x]) => x.expand_count_ones(),
            (Ctlz, &[x, _]) => x.expand_leading_zeros(),
            (Cttz, &[x, _]) => (!x & (x - 1)).call(Ctpop, &[]),

            (FpToSiSat | FpToUiSat, &[x]) => x.saturate_to_int(result, intrinsic == FpToSiSat),
            (LRound | LlRound, &[x]) => x.call(Round, &[]).cast(Op::FpToSi, result),
            (LRint | LlRint, &[x]) => x.call(Rint, &[]).cast(Op::FpToSi, result),
            (ConvertToFp16, &[x]) => x.cast(Op::FpTrunc, Type::F16).bits(),
            (ConvertFromFp16, &[x]) => x.cast(Op::Bitcast, Type::F16).cast(Op::FpExt, result),

            (MemsetPattern, &[destination, pattern, count, is_volatile]) => {
                destination.fill(pattern, count, is_volatile.const_bits() == Some(1));
                self.undef(inst.ty)
            }
            (MaskedLoad | MaskedGather | MaskedStore | MaskedScatter, _) => self.masked(intrinsic, inst, operands),
            _ if let Some(step) = vector::reduction_step(intrinsic) => self.reduce(step, inst, operands),
            _ => self.float_operation(inst, operands),
        }
    }
}
