//! Float operations on constants, with exactly the results that the hardware would give.
//!
//! They are computed in `f64` and rounded again. For the basic operations that is the same as rounding once, since
//! `f64` has more than twice the digits of the other formats. NaNs are left to the hardware, and so are denormal
//! numbers unless the function is known to keep them.

use warpwave_ir::{AttributeKind, AttributeSet, Inst, Intrinsic, Op, Type, Value};

use super::range::has_range;
use super::rules::Combiner;

#[derive(Clone, Copy)]
pub(super) struct FloatMode {
    /// The function may change the rounding.
    pub is_strict: bool,
    pub keeps_denormals: bool,
}

impl FloatMode {
    pub fn of(attributes: &AttributeSet) -> Self {
        let keeps = |key| attributes.text(key).is_none_or(|mode| matches!(mode, "ieee" | "ieee,ieee"));
        let keeps_denormals = keeps("denormal-fp-math") && keeps("denormal-fp-math-f32");
        Self { is_strict: attributes.has(AttributeKind::StrictFp), keeps_denormals }
    }
}

#[derive(Clone, Copy)]
struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

/// The exponent must be that of a normal number.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Format {
    fn of(ty: Type) -> Option<Self> {
        let (exponent_bits, fraction_bits) = match ty.element() {
            Type::F16 => (5, 10),
            Type::BF16 => (8, 7),
            Type::F32 => (8, 23),
            Type::F64 => (11, 52),
            _ => return None,
        };
        Some(Self { exponent_bits, fraction_bits })
    }

    /// The exponent of the least normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    fn is_denormal(self, number: f64) -> bool {
        number != 0.0 && number.abs() < power_of_two(self.least_exponent())
    }

    fn decode(self, bits: u64) -> f64 {
        if self.fraction_bits == 52 {
            return f64::from_bits(bits);
        }
        let magnitude = bits & !self.sign();
        let steps = (magnitude >> self.fraction_bits).saturating_sub(1);
        let digits = magnitude - (steps << self.fraction_bits);
        let number = match magnitude.cmp(&self.infinity()) {
            std::cmp::Ordering::Greater => f64::NAN,
            std::cmp::Ordering::Equal => f64::INFINITY,
            _ => digits as f64 * power_of_two(self.least_exponent() + steps as i32 - self.fraction_bits as i32),
        };
        if bits & self.sign() == 0 { number } else { -number }
    }

    /// Rounds a number that is no NaN to the nearest.
    fn encode(self, number: f64) -> u64 {
        if self.fraction_bits == 52 {
            return number.to_bits();
        }
        let least = self.least_exponent();
        let exponent = ((number.abs().to_bits() >> 52) as i32 - 1023).clamp(least, 2 - least);
        let digits = (number.abs() * power_of_two(self.fraction_bits as i32 - exponent)).round_ties_even() as u64;
        let magnitude = digits.saturating_add(((exponent - least) as u64) << self.fraction_bits).min(self.infinity());
        if number.is_sign_negative() { magnitude | self.sign() } else { magnitude }
    }
}

impl Combiner<'_, '_> {
    /// The value of a constant, unless the function might read it as another.
    #[inline]
    pub(super) fn number(&self, value: Value) -> Option<f64> {
        let (bits, format) = (self.bits(value)?, Format::of(self.ty(value))?);
        Some(format.decode(bits)).filter(|&number| self.is_kept(format, number))
    }

    fn is_kept(&self, format: Format, number: f64) -> bool {
        self.knowledge.float_mode.keeps_denormals || !format.is_denormal(number)
    }

    /// The constant nearest to a result.
    pub(super) fn rounded(&mut self, ty: Type, number: f64) -> Option<Value> {
        let format = Format::of(ty).filter(|&format| !number.is_nan() && self.is_kept(format, number))?;
        (!self.knowledge.float_mode.is_strict).then(|| self.constant(ty, format.encode(number)))
    }

    /// The constant for a number that the type holds exactly, and not as a denormal one.
    pub(super) fn exactly(&mut self, ty: Type, number: f64) -> Option<Value> {
        let format = Format::of(ty).filter(|format| !number.is_nan() && !format.is_denormal(number))?;
        let bits = format.encode(number);
        (format.decode(bits) == number).then(|| self.constant(ty, bits))
    }

    pub(super) fn evaluate(&mut self, inst: &Inst, operands: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        let mut numbers = [0.0; 3];
        for (number, &operand) in numbers.iter_mut().zip(operands) {
            *number = self.number(operand).filter(|number| !number.is_nan())?;
        }
        let [a, b, c] = numbers;
        let [least, most] = if a.total_cmp(&b).is_le() { [a, b] } else { [b, a] };
        let result = match inst.op {
            Op::FAdd => a + b,
            Op::FSub => a - b,
            Op::FMul => a * b,
            Op::FDiv => a / b,
            Op::FRem => a % b,
            Op::FpExt | Op::FpTrunc => a,
            Op::FpToSi | Op::FpToUi => return self.integer_part(inst, a),
            Op::Intrinsic(intrinsic) => match intrinsic {
                FAbs => a.abs(),
                CopySign => a.copysign(b),
                Sqrt => a.sqrt(),
                Floor => a.floor(),
                Ceil => a.ceil(),
                Trunc => a.trunc(),
                Round => a.round(),
                Rint | NearbyInt | RoundEven => a.round_ties_even(),
                Canonicalize => a,
                MinNum | Minimum | MinimumNum => least,
                MaxNum | Maximum | MaximumNum => most,
                Fma | FMulAdd if inst.ty.element() == Type::F64 => a.mul_add(b, c),
                Fma | FMulAdd if inst.ty.element() == Type::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
                _ => return None,
            },
            _ => return None,
        };
        self.rounded(inst.ty, result)
    }

    fn integer_part(&mut self, inst: &Inst, number: f64) -> Option<Value> {
        let width = has_range(inst.ty.element()).then(|| inst.ty.width())?;
        let least = if inst.op == Op::FpToSi { -1 << (width - 1) } else { 0 };
        let whole = number as i128;
        (least..least + (1 << width)).contains(&whole).then(|| self.constant(inst.ty, whole as u64))
    }
}
