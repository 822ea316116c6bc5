//! Division and square root: Newton's steps from the hardware's estimates, as many as the allowed error needs.

use warpwave_amd_isa::Opcode;
use warpwave_ir::{Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Type};

use super::term::Term;
use super::{Leeway, fraction_bits, from_f64, power_of_two, to_f64};
use crate::select::float::opcodes::{DIV_FIXUP, FREXP_FRACTION, RCP, RSQ, SQRT};

/// The classes of the numbers that are their own roots: both zeros and positive infinity.
const OWN_ROOTS: i32 = 0x260;

pub(super) fn quotient<'t, 'f>(a: Term<'t, 'f>, b: Term<'t, 'f>, leeway: Leeway) -> Term<'t, 'f> {
    let ty = a.ty();
    let times = |factor: Term<'t, 'f>| match a.known() {
        Some(1.0) => factor,
        Some(-1.0) => -factor,
        _ => a.make(|b| b.emit(Inst::new(Op::FMul, ty).with_flags(leeway.flags), &[a.value, factor.value])),
    };
    if let Some(inverse) = constant_inverse(b, leeway) {
        return times(inverse);
    }
    let takes_inverse = leeway.has(Flags::RECIPROCAL) || a.known().is_some_and(|a| a.abs() == 1.0);
    if takes_inverse && let Some(inverse) = inverse_root(b, leeway) {
        return times(inverse);
    }
    match ty {
        Type::F64 if leeway.is_approximate() => {
            let inverse = b.refine_inverse(b.refine_inverse(b.apply(RCP, &[])));
            b.refine_quotient(a, times(inverse), inverse)
        }
        _ if leeway.is_approximate() || ty == Type::F16 && leeway.has(Flags::RECIPROCAL) => times(b.apply(RCP, &[])),
        Type::F16 => widened_quotient(a, b, Type::F32),
        Type::F32 if takes_inverse && leeway.ulps >= 1.0 => times(match leeway.flushes {
            true => b.apply(RCP, &[]),
            false => b.fraction().apply(RCP, &[]).ldexp(-b.exponent()),
        }),
        Type::F32 if leeway.ulps >= 2.5 && leeway.flushes => {
            // The inverse of a large divisor would be flushed.
            let is_large = b.abs().compare(FloatPredicate::Ogt, power_of_two(96));
            let scale = is_large.select(b.number(power_of_two(-32)), 1.0);
            a * (b * scale).apply(RCP, &[]) * scale
        }
        Type::F32 if leeway.ulps >= 2.5 => {
            (a.fraction() * b.fraction().apply(RCP, &[])).ldexp(a.exponent() - b.exponent())
        }
        Type::F32 if leeway.flushes => flushed_quotient(a, b),
        Type::F32 if !leeway.keeps => widened_quotient(a, b, Type::F64),
        _ => scaled_quotient(a, b),
    }
}

/// The inverse of a constant, if it is a normal number and either exact or allowed.
fn constant_inverse<'t, 'f>(divisor: Term<'t, 'f>, leeway: Leeway) -> Option<Term<'t, 'f>> {
    let (ty, number) = (divisor.ty(), divisor.known()?);
    let inverse = to_f64(from_f64(number.recip(), ty), ty);
    let is_normal = |x: f64| x.is_finite() && x.abs() >= to_f64(1 << fraction_bits(ty), ty);
    let is_exact = number.to_bits() << 12 == 0;
    let is_allowed = is_exact || leeway.has(Flags::RECIPROCAL) || leeway.is_approximate() || leeway.ulps >= 2.5;
    (is_allowed && is_normal(number) && is_normal(inverse)).then(|| divisor.number(inverse))
}

/// The inverse of a divisor that [`root`] has left as one instruction, if both allow the error.
fn inverse_root<'t, 'f>(divisor: Term<'t, 'f>, leeway: Leeway) -> Option<Term<'t, 'f>> {
    let square = divisor.undo(Op::Machine(SQRT.of(divisor.ty())?.index() as u16))?;
    let is_allowed = leeway.is_approximate() || leeway.ulps >= 1.0 || square.ty() == Type::F16;
    (is_allowed && square.ty() != Type::F64 && (divisor.inst().flags & leeway.flags).contains(Flags::CONTRACT))
        .then(|| square.apply(RSQ, &[]))
}

impl Term<'_, '_> {
    fn fraction(self) -> Self {
        self.apply(FREXP_FRACTION, &[])
    }

    fn refine_inverse(self, inverse: Self) -> Self {
        (-self).fma(inverse, 1.0).fma(inverse, inverse)
    }

    /// Of a division by this term.
    fn refine_quotient(self, dividend: Self, quotient: Self, inverse: Self) -> Self {
        (-self).fma(quotient, dividend).fma(inverse, quotient)
    }
}

/// A quotient of numbers of `n` bits is either a tie or over 2^-(2n + 1) of its size away from one. In the next wider
/// type, one step comes closer than that.
fn widened_quotient<'t, 'f>(a: Term<'t, 'f>, b: Term<'t, 'f>, wide: Type) -> Term<'t, 'f> {
    let [dividend, divisor] = [a, b].map(|x| x.cast(Op::FpExt, wide));
    let inverse = divisor.apply(RCP, &[]);
    let inverse = if wide == Type::F64 { divisor.refine_inverse(inverse) } else { inverse };
    let estimate = dividend.op(Op::FMul, wide, &[inverse]);
    divisor.refine_quotient(dividend, estimate, inverse).cast(Op::FpTrunc, a.ty()).apply(DIV_FIXUP, &[b, a])
}

/// `v_div_scale` keeps the steps away from overflow and underflow, and `v_div_fmas` undoes that as it rounds.
fn scaled_quotient<'t, 'f>(a: Term<'t, 'f>, b: Term<'t, 'f>) -> Term<'t, 'f> {
    let ty = a.ty();
    let (scale, last_step) = match ty {
        Type::F32 => (Opcode::v_div_scale_f32, Opcode::v_div_fmas_f32),
        _ => (Opcode::v_div_scale_f64, Opcode::v_div_fmas_f64),
    };
    let divisor = b.machine(scale, ty, &[b, a]);
    let mut inverse = divisor.refine_inverse(divisor.apply(RCP, &[]));
    if ty == Type::F64 {
        inverse = divisor.refine_inverse(inverse);
    }
    let inst = Inst::new(Op::Machine(scale.index() as u16), ty);
    let both = a.make(|builder| builder.emit_parts(inst, &[a.value, b.value, a.value], &[ty, Type::I1])).value;
    let [dividend, is_scaled] = [0, 1].map(|part| a.make(|b| b.function.parts(both).nth(part).unwrap_or(both)));
    let mut quotient = dividend * inverse;
    if ty == Type::F32 {
        quotient = divisor.refine_quotient(dividend, quotient, inverse);
    }
    let rest = (-divisor).fma(quotient, dividend);
    rest.machine(last_step, ty, &[inverse, quotient, is_scaled]).apply(DIV_FIXUP, &[b, a])
}

/// The scaled steps need denormals. Dividing the fractions alone needs none, and so no change of mode.
fn flushed_quotient<'t, 'f>(a: Term<'t, 'f>, b: Term<'t, 'f>) -> Term<'t, 'f> {
    let (dividend, divisor) = (a.fraction(), b.fraction());
    let inverse = divisor.refine_inverse(divisor.apply(RCP, &[]));
    let quotient = (0..2).fold(dividend * inverse, |quotient, _| divisor.refine_quotient(dividend, quotient, inverse));
    quotient.ldexp(a.exponent() - b.exponent()).apply(DIV_FIXUP, &[b, a])
}

pub(super) fn root<'t, 'f>(x: Term<'t, 'f>, leeway: Leeway) -> Term<'t, 'f> {
    let ty = x.ty();
    let is_loose = leeway.ulps >= 1.0;
    if ty == Type::F16 || ty == Type::F32 && (leeway.is_approximate() || is_loose && !leeway.may_be_denormal(x)) {
        let Some(opcode) = SQRT.of(ty) else { return x };
        let inst = Inst::new(Op::Machine(opcode.index() as u16), ty).with_flags(leeway.flags);
        return x.make(|b| b.emit(inst, &[x.value]));
    }
    // Small numbers are scaled up, so that no step meets a denormal.
    let (is_small, shift) = if ty == Type::F64 {
        // The high word decides it, and takes a shorter constant.
        let high = |x: Term<'t, 'f>| (x.bits() >> 32).cast(Op::Trunc, Type::I32);
        (high(x).op(Op::ICmp(IntPredicate::Ult), Type::I1, &[high(x.number(power_of_two(-767)))]), 128)
    } else {
        (x.below(power_of_two(-96)), 16)
    };
    let scaled = x.ldexp(is_small.then(2 * shift));
    let root = match ty {
        Type::F32 if is_loose => scaled.apply(SQRT, &[]),
        Type::F32 if leeway.keeps => best_neighbour(scaled),
        _ => {
            let is_own_root = scaled.op(Op::Intrinsic(Intrinsic::IsFpClass), Type::I1, &[x.int(OWN_ROOTS)]);
            is_own_root.select(scaled, iterated_root(scaled))
        }
    };
    root.ldexp(is_small.then(-shift))
}

/// The estimate is within one place, and the signs of two residues tell which way. For zero and infinity the residues
/// are zeros and NaNs, which change nothing.
fn best_neighbour<'t, 'f>(x: Term<'t, 'f>) -> Term<'t, 'f> {
    let estimate = x.apply(SQRT, &[]);
    let [below, above] = [-1, 1].map(|step| (estimate.bits() + step).cast(Op::Bitcast, Type::F32));
    let is_too_large = (-below).fma(estimate, x).compare(FloatPredicate::Ole, 0.0);
    let is_too_small = (-above).fma(estimate, x).compare(FloatPredicate::Ogt, 0.0);
    is_too_small.select(above, is_too_large.select(below, estimate))
}

/// Goldschmidt's step on the root and half its inverse, and then Newton's.
fn iterated_root<'t, 'f>(x: Term<'t, 'f>) -> Term<'t, 'f> {
    let inverse = x.apply(RSQ, &[]);
    let (root, half) = (x * inverse, inverse * 0.5);
    let error = (-half).fma(root, 0.5);
    let (root, half) = (root.fma(error, root), half.fma(error, half));
    let steps = if x.ty() == Type::F64 { 2 } else { 1 };
    (0..steps).fold(root, |root, _| (-root).fma(root, x).fma(half, root))
}
