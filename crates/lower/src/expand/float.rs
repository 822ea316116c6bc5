//! Float operations that the target lacks, with the exact results that LLVM's language reference gives them.
//!
//! Those on the sign or the exponent work on the bits. The other ones on 16 bits go through `float`, which has enough
//! precision that rounding twice does no harm.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};

use smallvec::SmallVec;
use warpwave_ir::{Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Type};

use super::format::Unpacked;
use super::{Expander, Term, maths, need, soft};

/// Exponents beyond this overflow or underflow every format, from any start.
const EXPONENT_LIMIT: i32 = 1 << 16;

impl<'e, 'f> Expander<'e, 'f> {
    pub fn float_operation(&'e self, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        use Intrinsic::*;
        let with_bits = |x: Term<'e, 'f>, bits: Term<'e, 'f>| bits.reinterpret(x.ty());
        match (inst.op, operands) {
            (Op::FNeg, &[x]) => with_bits(x, x.bits() ^ x.bits().sign_bit()),
            (Op::Intrinsic(FAbs), &[x]) => with_bits(x, x.magnitude_bits()),
            (Op::Intrinsic(CopySign), &[x, y]) => with_bits(x, x.magnitude_bits() | (y.bits() & y.bits().sign_bit())),
            (Op::Intrinsic(ArithmeticFence), &[x]) => x,
            (Op::Intrinsic(Canonicalize), &[x]) => x.canonicalize(),
            (Op::Intrinsic(IsFpClass), &[x, classes]) if let Some(classes) = classes.const_bits() => x.is_in(classes),
            (Op::Intrinsic(Ldexp), &[x, exponent]) => x.ldexp(exponent),
            (Op::Intrinsic(Frexp), &[x]) if let Some((ty, _)) = self.module.types.member(inst.ty, 1) => {
                self.pair(inst.ty, x.frexp(ty.element()))
            }
            (Op::Intrinsic(Modf), &[x]) => self.pair(inst.ty, x.modf()),
            (Op::Intrinsic(SinCos), &[x]) => {
                let part = |part| self.build(inst.with_op(Op::Intrinsic(part)).with_type(x.ty()), operands);
                self.pair(inst.ty, [Sin, Cos].map(part))
            }
            (Op::Intrinsic(SinCosPi), &[x]) if x.width() <= 64 => {
                let work = if x.width() == 16 { x.cast(Op::FpExt, Type::F32) } else { x };
                let narrow = |y: Term<'e, 'f>| if x.width() == 16 { y.cast(Op::FpTrunc, x.ty().element()) } else { y };
                self.pair(inst.ty, maths::sin_cos_pi(work).map(narrow))
            }
            (Op::Intrinsic(Fma), &[a, b, c]) if a.width() == 16 => a.short_fma(b, c),
            (Op::Intrinsic(FMulAdd), &[a, b, c]) => {
                let product = self.build(inst.with_op(Op::FMul), &[a, b]);
                self.build(inst.with_op(Op::FAdd), &[product, c])
            }
            (_, &[x, ..]) if x.ty().element().is_float() && x.width() == 16 => self.in_single(inst, operands),
            (Op::FCmp(predicate), &[a, b]) => a.compare_bits(predicate, b),
            (Op::FRem, &[x, y]) if inst.flags.contains(Flags::APPROXIMATE) => x.quick_remainder(y, inst.flags),
            (Op::FRem, _) if inst.ty.is_vector() => self.lane_by_lane(inst, operands),
            (Op::FRem, &[x, y]) => x.remainder(y),
            (Op::Intrinsic(Round), &[x]) => x.round(),
            (Op::Intrinsic(NearbyInt | RoundEven), &[x]) => x.call(Rint, &[]),
            (Op::Intrinsic(kind @ (MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum)), &[a, b]) => {
                a.extreme(kind, b, inst.flags)
            }
            (Op::Intrinsic(PowI), &[x, exponent])
                if exponent.const_bits().is_some() || inst.flags.contains(Flags::APPROXIMATE) || x.width() > 64 =>
            {
                x.integer_power(exponent)
            }
            (Op::Intrinsic(PowI), &[x, exponent]) if inst.ty.is_vector() => {
                self.vector((0..inst.ty.lanes()).map(|lane| x.lane(lane).accurate_integer_power(exponent)))
            }
            (Op::Intrinsic(PowI), &[x, exponent]) => x.accurate_integer_power(exponent),
            (Op::Intrinsic(function), &[_, ..]) if is_transcendental(function) => {
                self.approximate(function, inst, operands).unwrap_or_else(|| self.by_routine(inst, operands))
            }
            _ if inst.ty.element() == Type::F128 => self.by_routine(inst, operands),
            _ => self.unsupported(inst, operands),
        }
    }

    fn in_single(&'e self, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        let short = operands[0].ty();
        let extend = |&x: &Term<'e, 'f>| if x.ty() == short { x.cast(Op::FpExt, Type::F32) } else { x };
        let operands: SmallVec<[Term; 4]> = operands.iter().map(extend).collect();
        if inst.ty != short {
            return self.build(inst, &operands);
        }
        self.build(inst.with_type(operands[0].ty()), &operands).cast(Op::FpTrunc, short.element())
    }

    /// Under `afn`, a function of a `float` from those that the target has.
    fn approximate(&'e self, function: Intrinsic, inst: Inst, operands: &[Term<'e, 'f>]) -> Option<Term<'e, 'f>> {
        use Intrinsic::*;
        let x = operands[0];
        if !inst.flags.contains(Flags::APPROXIMATE) || inst.ty.element() != Type::F32 {
            return None;
        }
        let base = |function, x| {
            let op = Op::Intrinsic(function);
            need::is_legal(self.target, op, Type::F32, Type::F32, inst.flags)
                .then(|| self.build(inst.with_op(op), &[x]))
        };
        let number = |number: f64| x.constant((number as f32).to_bits());
        match (function, operands) {
            (Exp, _) => base(Exp2, x * number(LOG2_E)),
            (Exp10, _) => base(Exp2, x * number(LOG2_10)),
            (Log, _) => Some(base(Log2, x)? * number(LN_2)),
            (Log10, _) => Some(base(Log2, x)? * number(LOG10_2)),
            (Tan, _) => Some(self.build(inst.with_op(Op::FDiv), &[base(Sin, x)?, base(Cos, x)?])),
            (Pow, &[_, y]) => Some(x.power_from(y, base(Exp2, base(Log2, x.abs())? * y)?)),
            _ => None,
        }
    }

    /// The long expansions, which may branch and loop.
    fn by_routine(&'e self, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        let result = match (inst.op, inst.ty) {
            _ if inst.ty.is_vector() => return self.lane_by_lane(inst, operands),
            (_, Type::F128) => soft::evaluate(inst.op, operands),
            (Op::Intrinsic(function), _) => maths::evaluate(function, operands),
            _ => None,
        };
        result.unwrap_or_else(|| self.unsupported(inst, operands))
    }
}

fn is_transcendental(function: Intrinsic) -> bool {
    (Intrinsic::Pow..=Intrinsic::Tanh).contains(&function)
}

impl Term<'_, '_> {
    fn compare_with_infinity(self, predicate: FloatPredicate) -> Self {
        self.abs().fcmp(predicate, self.format().infinity_bits(self.cx).reinterpret(self.ty()))
    }

    fn is_infinite(self) -> Self {
        self.compare_with_infinity(FloatPredicate::Oeq)
    }

    /// Where subnormals are flushed they compare equal to zero, and so become zero.
    fn canonicalize(self) -> Self {
        let zero = self.constant(0);
        let quiet = (self.bits() | self.format().nan_bits(self.cx)).reinterpret(self.ty());
        self.fcmp(FloatPredicate::Oeq, zero).select(zero.copysign(self), self.is_nan().select(quiet, self))
    }

    /// `llvm.is.fpclass`. One comparison tells finite, infinite and NaN apart. Otherwise each class is a range of the
    /// bits, and neighbouring ones are tested together.
    fn is_in(self, classes: u64) -> Self {
        // From zero up to the quiet NaNs, the bit that asks for each class.
        const POSITIVE: [u32; 6] = [6, 7, 8, 9, 0, 1];
        const NEGATIVE: [u32; 6] = [5, 4, 3, 2, 0, 1];
        let [positive, negative] = [POSITIVE, NEGATIVE]
            .map(|order| order.iter().rev().fold(0, |asked, bit| asked << 1 | (classes >> bit & 1) as u32));
        if positive == negative && matches!(positive & 0b111, 0 | 0b111) && matches!(positive >> 4, 0 | 0b11) {
            let [less, equal, unordered] = [0, 3, 4].map(|class| (positive >> class & 1) as usize);
            return self.compare_with_infinity(FloatPredicate::ALL[unordered << 3 | less << 2 | equal]);
        }
        let (bits, format) = (self.bits(), self.format());
        let infinity = format.infinity_bits(self.cx);
        let normal = bits.bit(format.fraction);
        let bounds = [
            bits.constant(0),
            bits.constant(1),
            normal,
            infinity,
            infinity + 1,
            format.nan_bits(self.cx),
            bits.sign_bit(),
        ];
        let both = positive & negative;
        let mut found = self.cx.int(self.ty().with_element(Type::I1), 0);
        for (mut asked, key) in
            [(both, self.magnitude_bits()), (positive ^ both, bits), (negative ^ both, bits ^ bounds[6])]
        {
            while asked != 0 {
                let first = asked.trailing_zeros();
                let end = first + (asked >> first).trailing_ones();
                let (from, to) = (bounds[first as usize], bounds[end as usize]);
                found = found
                    | if matches!((first, end), (0, 1) | (3, 4)) {
                        key.equals(from)
                    } else {
                        (key - from).ult(to - from)
                    };
                asked &= !0 << end;
            }
        }
        found
    }

    /// Compares as integers of sign and magnitude.
    fn compare_bits(self, predicate: FloatPredicate, right: Self) -> Self {
        use IntPredicate::*;
        let is_unordered = self.magnitude_bits().umax(right.magnitude_bits()).ugt(self.format().infinity_bits(self.cx));
        let [a, b] = [self, right].map(|x| x.magnitude_bits().negate_if(x.bits().is_negative()));
        let holds = match predicate as usize & 7 {
            0 => is_unordered.constant(0),
            7 => is_unordered.constant(1),
            outcomes => a.icmp([Eq, Sgt, Sge, Slt, Sle, Ne][outcomes - 1], b),
        };
        if predicate >= FloatPredicate::Uno { holds | is_unordered } else { holds & !is_unordered }
    }

    fn extreme(self, kind: Intrinsic, other: Self, flags: Flags) -> Self {
        use Intrinsic::*;
        let is_least = matches!(kind, MinNum | Minimum | MinimumNum);
        let native = if is_least { MinNum } else { MaxNum };
        let ordered = if self.has(native) {
            self.call(native, &[other])
        } else {
            let wins = self.fcmp(if is_least { FloatPredicate::Olt } else { FloatPredicate::Ogt }, other);
            // Equal numbers differ at most in the sign of a zero.
            let tied = if is_least { self.bits() | other.bits() } else { self.bits() & other.bits() };
            self.fcmp(FloatPredicate::Oeq, other).select(tied.reinterpret(self.ty()), wins.select(self, other))
        };
        match kind {
            _ if flags.contains(Flags::NO_NANS) => ordered,
            Minimum | Maximum => self.fcmp(FloatPredicate::Uno, other).select(self.nan(), ordered),
            _ => self.is_nan().select(other, other.is_nan().select(self, ordered)),
        }
    }

    /// Adding the float just below one half carries a tie, and nothing less, to the next integer.
    fn round(self) -> Self {
        let almost_half = (self.format().power_bits(self.cx, -1) - 1).reinterpret(self.ty());
        (self + almost_half.copysign(self)).call(Intrinsic::Trunc, &[])
    }

    fn modf(self) -> [Self; 2] {
        let whole = self.call(Intrinsic::Trunc, &[]);
        [self.is_infinite().select(self.constant(0), self - whole).copysign(self), whole]
    }

    fn ldexp(self, exponent: Self) -> Self {
        let exponent = exponent.resize_as(Type::int(exponent.width().max(32)), true);
        let exponent = exponent.smax(-EXPONENT_LIMIT).smin(EXPONENT_LIMIT).resize(Type::I32);
        let number = self.unpack();
        let scaled = Unpacked { exponent: number.exponent + exponent, ..number };
        self.is_finite().select(scaled.pack(self.ty().element()), self)
    }

    fn frexp(self, exponent_type: Type) -> [Self; 2] {
        if self.has(Intrinsic::FrexpFraction) {
            let exponent = self.cast(Op::Intrinsic(Intrinsic::FrexpExponent), Type::I32);
            return [self.call(Intrinsic::FrexpFraction, &[]), exponent.resize_as(exponent_type, true)];
        }
        let number = self.unpack();
        let fraction = Unpacked { exponent: number.exponent.constant(-1), ..number }.pack(self.ty().element());
        let is_ordinary = self.is_finite() & number.significand.differs(0);
        [is_ordinary.select(fraction, self), is_ordinary.select(number.exponent + 1, 0).resize_as(exponent_type, true)]
    }

    /// In `double` the product is exact. Knuth's two-sum gives what the addition loses.
    fn short_fma(self, factor: Self, addend: Self) -> Self {
        let [a, b, c] = [self, factor, addend].map(|x| x.cast(Op::FpExt, Type::F64));
        let product = a * b;
        let sum = product + c;
        let rounded_c = sum - product;
        let error = (product - (sum - rounded_c)) + (c - rounded_c);
        sum.rounded_to_odd(error).cast(Op::FpTrunc, self.ty().element())
    }

    fn quick_remainder(self, divisor: Self, flags: Flags) -> Self {
        let quotient = self.cx.build(Inst::new(Op::FDiv, self.ty()).with_flags(flags), &[self, divisor]);
        let remainder = (-quotient.call(Intrinsic::Trunc, &[])).call(Intrinsic::Fma, &[divisor, self]);
        if flags.contains(Flags::NO_INFS) { remainder } else { divisor.is_infinite().select(self, remainder) }
    }

    /// Long division of the significands, a bit at a time.
    fn remainder(self, divisor: Self) -> Self {
        let (x, y) = (self.unpack(), divisor.unpack());
        // One free bit on top leaves room to double what remains.
        let modulus = y.significand >> 1;
        let start = [x.significand >> 1, x.exponent - y.exponent];
        let [doubled, _] =
            self.cx.repeat(start, |[rest, steps]| ([rest.umin(rest - modulus) << 1, steps - 1], steps.sgt(0)));
        let exact = Unpacked::new(x.negative, doubled, y.exponent - (doubled.width() - 1)).pack(self.ty());
        let (size, infinity) = (divisor.magnitude_bits(), self.format().infinity_bits(self.cx));
        // Zero wraps around, to lie beyond the NaNs.
        let is_defined = self.is_finite() & (size - 1).ult(infinity);
        is_defined.select(self.magnitude_bits().ult(size).select(self, exact), self.nan())
    }

    /// Of a `float` or a `double`. Only a `double` holds every `i32`.
    fn accurate_integer_power(self, exponent: Self) -> Self {
        let base = if self.is_single() { self.cast(Op::FpExt, Type::F64) } else { self };
        let size = base.abs().call(Intrinsic::Pow, &[exponent.cast(Op::SiToFp, Type::F64)]);
        let power = (exponent & 1).differs(0).select(size.copysign(base), size);
        if self.is_single() { power.cast(Op::FpTrunc, Type::F32) } else { power }
    }

    /// By repeated squaring, whose error grows with the exponent. That is one integer for all lanes.
    fn integer_power(self, exponent: Self) -> Self {
        let one = self.power_of_two(0);
        let power = if let Some(exponent) = exponent.const_signed() {
            let count = exponent.unsigned_abs();
            let Some(top) = count.checked_ilog2() else { return one };
            (0..top)
                .rev()
                .fold(self, |power, bit| if count >> bit & 1 == 0 { power * power } else { power * power * self })
        } else {
            self.cx.repeat([one, self, exponent.abs()], |[power, square, count]| {
                let power = (count & 1).differs(0).select(power * square, power);
                ([power, square * square, count >> 1], count.ugt(1))
            })[0]
        };
        exponent.is_negative().select(one.binary(Op::FDiv, power), power)
    }

    /// `pow`, given that of the base's magnitude as its logarithm leads to it.
    pub fn power_from(self, exponent: Self, magnitude: Self) -> Self {
        let is_whole = |x: Self| x.call(Intrinsic::Trunc, &[]).fcmp(FloatPredicate::Oeq, x);
        let is_odd = is_whole(exponent) & !is_whole(exponent * self.power_of_two(-1));
        let (zero, one) = (self.constant(0), self.power_of_two(0));
        let signed = is_odd.select(magnitude.copysign(self), magnitude);
        let has_no_root = self.fcmp(FloatPredicate::Olt, zero) & !self.is_infinite() & !is_whole(exponent);
        let power = has_no_root.select(self.nan(), signed);
        (exponent.fcmp(FloatPredicate::Oeq, zero) | self.fcmp(FloatPredicate::Oeq, one)).select(one, power)
    }
}
