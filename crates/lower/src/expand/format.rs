//! Floats as bits: their fields, and taking them apart and rounding them together again with integer operations.

use warpwave_ir::{FloatPredicate, Op, Type};

use super::{Expander, Term};

/// The layout of an IEEE 754 binary format.
#[derive(Clone, Copy)]
pub struct Format {
    pub ty: Type,
    /// The stored bits of the significand.
    pub fraction: u32,
    /// Also the greatest exponent.
    pub bias: i32,
}

/// A finite number: the significand with a point after its top bit, times two to the exponent, an `i32`. The top bit is
/// set unless the number is zero.
#[derive(Clone, Copy)]
pub struct Unpacked<'e, 'f> {
    pub negative: Term<'e, 'f>,
    pub significand: Term<'e, 'f>,
    pub exponent: Term<'e, 'f>,
}

impl Format {
    pub fn of(ty: Type) -> Self {
        let (fraction, bias) = match ty.element() {
            Type::F16 => (10, 15),
            Type::BF16 => (7, 127),
            Type::F32 => (23, 127),
            Type::F64 => (52, 1023),
            _ => (112, 16383),
        };
        Self { ty, fraction, bias }
    }

    pub fn integer(self) -> Type {
        Type::int(self.ty.width())
    }

    /// The integer type in which significands are computed.
    fn working(self) -> Type {
        Type::int(self.ty.width().max(32))
    }

    /// The exponent field of infinities and NaNs.
    fn top_field(self) -> i32 {
        2 * self.bias + 1
    }

    /// The bits of two to a power that is not subnormal; those of infinity if it is too large.
    pub fn power_bits<'e, 'f>(self, cx: &'e Expander<'e, 'f>, exponent: i32) -> Term<'e, 'f> {
        cx.int(self.ty.with_element(self.integer()), (exponent + self.bias).min(self.top_field())) << self.fraction
    }

    pub fn infinity_bits<'e, 'f>(self, cx: &'e Expander<'e, 'f>) -> Term<'e, 'f> {
        self.power_bits(cx, self.bias + 1)
    }

    /// The bits of the least quiet NaN.
    pub fn nan_bits<'e, 'f>(self, cx: &'e Expander<'e, 'f>) -> Term<'e, 'f> {
        let infinity = self.infinity_bits(cx);
        infinity | infinity.bit(self.fraction - 1)
    }
}

impl<'e, 'f> Term<'e, 'f> {
    pub fn format(self) -> Format {
        Format::of(self.ty())
    }

    /// Two to a power, in this float's type.
    pub fn power_of_two(self, exponent: i32) -> Self {
        self.format().power_bits(self.cx, exponent).reinterpret(self.ty())
    }

    pub fn nan(self) -> Self {
        self.format().nan_bits(self.cx).reinterpret(self.ty())
    }

    pub fn is_nan(self) -> Self {
        self.fcmp(FloatPredicate::Uno, self)
    }

    /// The bits without the sign. They order floats by magnitude, with NaNs last.
    pub fn magnitude_bits(self) -> Self {
        let bits = self.bits();
        bits & !bits.sign_bit()
    }

    pub fn is_finite(self) -> Self {
        self.magnitude_bits().ult(self.format().infinity_bits(self.cx))
    }

    pub fn unpack(self) -> Unpacked<'e, 'f> {
        let format = self.format();
        let magnitude = self.magnitude_bits().resize(format.working());
        // Taking one less than the field from it leaves the hidden bit, if there is one.
        let excess = (magnitude >> format.fraction).resize(Type::I32).umax(1) - 1;
        let integer = magnitude - (excess.resize_like(magnitude) << format.fraction);
        let scale = excess + (1 - format.bias - format.fraction as i32);
        Unpacked::new(self.bits().is_negative(), integer, scale)
    }
}

impl<'e, 'f> Unpacked<'e, 'f> {
    /// An unsigned integer times two to the `scale`.
    pub fn new(negative: Term<'e, 'f>, integer: Term<'e, 'f>, scale: Term<'e, 'f>) -> Self {
        let zeros = (integer | 1).leading_zeros();
        let exponent = scale + (integer.width() - 1) - zeros.resize(Type::I32);
        Self { negative, significand: integer << zeros, exponent }
    }

    /// The significand in another width. What is cut off leaves its trace in the lowest bit.
    pub fn significand_in(self, ty: Type) -> Term<'e, 'f> {
        let (significand, width) = (self.significand, self.significand.width());
        if width <= ty.width() {
            return significand.resize(ty) << (ty.width() - width);
        }
        let cut = width - ty.width();
        (significand >> cut).resize(ty) | significand.resize(Type::int(cut)).differs(0).resize(ty)
    }

    /// Rounds to the nearest float with elements of type `to`, ties to even.
    pub fn pack(self, to: Type) -> Term<'e, 'f> {
        let format = Format::of(self.exponent.ty().with_element(to));
        let significand = self.significand_in(format.working());
        let width = significand.width();
        let field = self.exponent + format.bias;
        let normal_field = field.smax(1);
        // One bit more than the result's is kept: the half.
        let dropped = normal_field - field + (width - 2 - format.fraction);
        let shift = dropped.umin(width - 1).resize_like(significand);
        let with_half = significand >> shift;
        let is_inexact = (with_half << shift).differs(significand).resize_like(significand);
        let kept = with_half >> 1;
        let rounded = kept + (with_half & (kept | is_inexact) & 1);
        // The hidden bit, and a carry out of the rounding, add themselves to the field.
        let bits = ((normal_field - 1).resize_like(significand) << format.fraction) + rounded;
        let bits = field.slt(format.top_field()).select(bits.resize(format.integer()), format.infinity_bits(bits.cx));
        let bits = (dropped.ult(width) & significand.differs(0)).select(bits, 0);
        self.negative.select(bits | bits.sign_bit(), bits).cast(Op::Bitcast, to)
    }
}
