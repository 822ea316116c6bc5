//! Conversions that the target lacks: those of `bfloat`, `fp128` and wide integers, each rounded once, and the
//! saturating ones.

use warpwave_ir::{Flags, FloatPredicate, Intrinsic, Op, Type};

use super::format::{Format, Unpacked};
use super::{Term, need};

impl Term<'_, '_> {
    pub fn convert(self, op: Op, to: Type) -> Self {
        let from = self.ty().element();
        match op {
            Op::FpExt if (from, to) == (Type::BF16, Type::F32) => {
                (self.bits().resize(Type::I32) << 16).cast(Op::Bitcast, to)
            }
            Op::FpExt | Op::FpToSi | Op::FpToUi if from.width() == 16 && to != Type::F32 => {
                self.cast(Op::FpExt, Type::F32).cast(op, to)
            }
            Op::FpTrunc if (from, to) == (Type::F32, Type::BF16) => self.round_to_bfloat(),
            Op::FpTrunc if from == Type::F64 => {
                let single = self.cast(op, Type::F32);
                single.rounded_to_odd(self - single.cast(Op::FpExt, from)).cast(op, to)
            }
            Op::FpExt | Op::FpTrunc => self.change_format(to),
            Op::FpToSi | Op::FpToUi => self.truncate_to_int(to, op == Op::FpToSi),
            // An integer that `float` must round is infinite as a `half` either way.
            _ if to == Type::F16 || to == Type::BF16 && from.width() <= 24 => {
                self.cast(op, Type::F32).cast(Op::FpTrunc, to)
            }
            _ => self.round_to_float(to, op == Op::SiToFp),
        }
    }

    /// From a result rounded to nearest and what it falls short by: the one cut off, with its last bit set if anything
    /// was lost. That bit keeps a further rounding to fewer bits from seeing a tie where there was none.
    pub fn rounded_to_odd(self, error: Self) -> Self {
        let bits = self.bits();
        let overshot = bits.is_negative() ^ error.bits().is_negative();
        let odd = ((bits - overshot.resize_like(bits)) | 1).reinterpret(self.ty());
        error.fcmp(FloatPredicate::One, error.constant(0)).select(odd, self)
    }

    fn round_to_bfloat(self) -> Self {
        let bits = self.bits();
        let rounded = bits + ((bits >> 16) & 1) + 0x7FFF;
        (self.is_nan().select(bits | 0x40_0000, rounded) >> 16).resize(Type::I16).cast(Op::Bitcast, Type::BF16)
    }

    fn change_format(self, to: Type) -> Self {
        let (number, format) = (self.unpack(), Format::of(self.ty().with_element(to)));
        let is_nan = self.magnitude_bits().ugt(self.format().infinity_bits(self.cx));
        let special = is_nan.select(format.nan_bits(self.cx), format.infinity_bits(self.cx));
        let special = number.negative.select(special | special.sign_bit(), special).cast(Op::Bitcast, to);
        self.is_finite().select(number.pack(to), special)
    }

    fn truncate_to_int(self, to: Type, signed: bool) -> Self {
        let number = self.unpack();
        let wide = Type::int(to.width().max(number.significand.width()));
        let significand = number.significand_in(wide);
        let shift = number.exponent.constant(wide.width() - 1) - number.exponent;
        let magnitude = shift.ult(wide.width()).select((significand >> shift.resize(wide)).resize(to), 0);
        if signed { magnitude.negate_if(number.negative) } else { magnitude }
    }

    fn round_to_float(self, to: Type, signed: bool) -> Self {
        let zero = |ty| self.cx.int(self.ty().with_element(ty), 0);
        let (negative, magnitude) = if signed { (self.is_negative(), self.abs()) } else { (zero(Type::I1), self) };
        Unpacked::new(negative, magnitude, zero(Type::I32)).pack(to)
    }

    pub fn saturate_to_int(self, to: Type, signed: bool) -> Self {
        let from = self.ty().element();
        let op = Op::Intrinsic(if signed { Intrinsic::FpToSiSat } else { Intrinsic::FpToUiSat });
        let holds = |wider: &Type| {
            wider.width() > to.width() && need::is_legal(self.cx.target, op, *wider, from, Flags::empty())
        };
        if let Some(wider) = [Type::I32, Type::I64].into_iter().find(holds) {
            return self.cast(op, wider).clamp_to(to, signed);
        }
        if from.width() == 16 {
            return self.cast(Op::FpExt, Type::F32).cast(op, to);
        }
        let limit = self.power_of_two(to.width() as i32 - i32::from(signed));
        let is_too_large = self.fcmp(FloatPredicate::Oge, limit);
        let plain = self.cast(if signed { Op::FpToSi } else { Op::FpToUi }, to);
        if !signed {
            let is_positive = self.fcmp(FloatPredicate::Ogt, self.constant(0));
            return is_positive.select(is_too_large.select(plain.constant(-1), plain), 0);
        }
        let least = plain.sign_bit();
        let clamped = is_too_large.select(!least, self.fcmp(FloatPredicate::Ole, -limit).select(least, plain));
        self.is_nan().select(plain.constant(0), clamped)
    }
}
