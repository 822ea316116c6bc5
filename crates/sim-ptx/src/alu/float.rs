//! Floating-point arithmetic.
//!
//! An approximate instruction gives the correctly rounded result, or one very close to it, except where the manual
//! says how the result differs. Instructions without a rounding modifier are never fused.

use warpwave_float::{BF16, F16, F32, F64, Format, Rounding};
use warpwave_sim::{Cause, Class};

use super::{ones, pack, required, sources, wrong_type};
use crate::decode::Decoder;
use crate::op::Op;
use crate::types::Type;

pub const ROUNDINGS: &[(&str, Rounding)] =
    &[("rn", Rounding::Nearest), ("rz", Rounding::Zero), ("rm", Rounding::Down), ("rp", Rounding::Up)];

#[derive(Clone, Copy, PartialEq)]
pub enum Clamp {
    None,
    /// To the range from 0 to 1, with 0 for a NaN.
    Unit,
    /// To values that are not negative.
    Relu,
}

impl Clamp {
    pub fn decode(decoder: &mut Decoder) -> Self {
        decoder.choice(&[("sat", Self::Unit), ("relu", Self::Relu)]).unwrap_or(Self::None)
    }

    #[inline(always)]
    pub fn apply(self, format: Format, value: u64) -> u64 {
        match self {
            Self::Unit if format.is_negative(value) || format.is_nan(value) => 0,
            Self::Unit => value.min(format.one()),
            Self::Relu if format.is_negative(value) && !format.is_nan(value) => 0,
            _ => value,
        }
    }
}

/// A float type, with the modifiers that all instructions treat alike.
#[derive(Clone, Copy, PartialEq)]
pub struct Mode {
    pub format: Format,
    /// How many elements share a register.
    pub count: u32,
    flush: bool,
    rounding: Rounding,
    clamp: Clamp,
}

impl Mode {
    const fn plain(format: Format) -> Self {
        Self { format, count: 1, flush: false, rounding: Rounding::Nearest, clamp: Clamp::None }
    }

    /// Takes `.ftz`.
    pub fn decode(decoder: &mut Decoder, ty: Type) -> Result<Self, Cause> {
        let format = match ty {
            Type::F16 | Type::F16x2 => F16,
            Type::Bf16 | Type::Bf16x2 => BF16,
            Type::F32 | Type::F32x2 => F32,
            Type::F64 => F64,
            _ => return wrong_type(ty),
        };
        Ok(Self { count: ty.bits() / format.bits(), flush: decoder.flag("ftz"), ..Self::plain(format) })
    }

    pub fn class(self) -> Class {
        if self.format == F64 { Class::Double } else { Class::Vector }
    }

    /// One element of an operand.
    #[inline(always)]
    pub fn element(self, bits: u64, index: u32) -> u64 {
        let value =
            if self.count == 1 { bits } else { bits >> (index * self.format.bits()) & ones(self.format.bits()) };
        if self.flush { self.format.flush(value) } else { value }
    }

    /// Finishes a result. Only f64 keeps the payload of a NaN.
    #[inline(always)]
    fn result(self, value: u64) -> u64 {
        let value = if self.format != F64 && self.format.is_nan(value) { canonical_nan(self.format) } else { value };
        self.clamp.apply(self.format, if self.flush { self.format.flush(value) } else { value })
    }

    /// Computes each element of the result from those of the operands.
    #[inline(always)]
    fn apply<const N: usize>(self, operands: [u64; N], compute: impl Fn(Self, [u64; N]) -> u64) -> u64 {
        let mut packed = 0;
        for index in 0..self.count {
            let mut elements = operands;
            for element in &mut elements {
                *element = self.element(*element, index);
            }
            packed |= self.result(compute(self, elements)) << (index * self.format.bits());
        }
        packed
    }

    /// An instruction that works element by element. `compute` should be inlined, so that it sees a constant mode.
    fn map<const N: usize>(
        self,
        decoder: &mut Decoder,
        (class, ty): (Class, Type),
        compute: impl Fn(Self, [u64; N]) -> u64 + Copy + Sync + 'static,
    ) -> Result<Op, Cause> {
        let (result, sources) = (decoder.destination(0)?, sources(decoder, [ty; N])?);
        macro_rules! specialize {
            ($($mode:expr),*) => {$(
                if self == $mode {
                    return Ok(Op::map(class, result, sources, move |operands| const { $mode }.apply(operands, compute)));
                }
            )*};
        }
        specialize!(Self::plain(F32), Self { flush: true, ..Self::plain(F32) }, Self::plain(F64));
        specialize!(Self::plain(F16), Self { count: 2, ..Self::plain(F16) }, Self { count: 2, ..Self::plain(BF16) });
        Ok(Op::map(class, result, sources, move |operands| self.apply(operands, compute)))
    }
}

/// The NaN that the hardware makes: all ones but for the sign.
#[inline(always)]
pub fn canonical_nan(format: Format) -> u64 {
    format.sign_bit() - 1
}

pub fn decode(decoder: &mut Decoder, ty: Type) -> Result<Op, Cause> {
    let mut mode = Mode::decode(decoder, ty)?;
    let opcode = decoder.opcode;
    match opcode {
        "abs" | "neg" | "copysign" => return change_sign(decoder, ty, mode),
        "min" | "max" => return extremum(decoder, ty, mode),
        _ if decoder.flag("approx") => return approximate(decoder, ty, mode),
        "add" | "sub" | "mul" => mode.rounding = decoder.choice(ROUNDINGS).unwrap_or(Rounding::Nearest),
        "div" if decoder.flag("full") => {}
        _ => mode.rounding = required(decoder, ROUNDINGS)?,
    }
    mode.clamp = Clamp::decode(decoder);
    macro_rules! operation {
        ($class:expr, $name:ident($($operand:ident),*)) => {
            mode.map(decoder, ($class, ty), #[inline(always)] |mode, [$($operand),*]| {
                mode.format.$name($($operand,)* mode.rounding)
            })
        };
    }
    match decoder.opcode {
        "add" => operation!(mode.class(), add(a, b)),
        "sub" => operation!(mode.class(), sub(a, b)),
        "mul" => operation!(mode.class(), mul(a, b)),
        "fma" | "mad" => operation!(mode.class(), fma(a, b, c)),
        "div" => operation!(Class::Special, div(a, b)),
        "sqrt" => operation!(Class::Special, sqrt(a)),
        "rcp" => {
            mode.map(decoder, (Class::Special, ty), |mode, [a]| mode.format.div(mode.format.one(), a, mode.rounding))
        }
        _ => wrong_type(ty),
    }
}

/// The manual leaves open which NaN these give. Here they only touch its sign.
fn change_sign(decoder: &mut Decoder, ty: Type, mode: Mode) -> Result<Op, Cause> {
    let bits = mode.format.bits();
    let signs = pack(mode.count, bits, |_| mode.format.sign_bit());
    let (clear, flip) = match decoder.opcode {
        "abs" => (signs, 0),
        "neg" => (0, signs),
        _ => return super::map(decoder, [ty; 2], move |[sign, value]| value & !signs | sign & signs),
    };
    super::map(decoder, [ty], move |[a]| pack(mode.count, bits, |index| mode.element(a, index)) & !clear ^ flip)
}

/// `min` or `max`.
#[derive(Clone, Copy)]
struct Extremum {
    largest: bool,
    keeps_nan: bool,
    /// The bits of the operands that count: with `.abs`, all but the sign.
    kept: u64,
}

impl Extremum {
    #[inline(always)]
    fn of(self, format: Format, a: u64, b: u64) -> u64 {
        let (a, b) = (a & self.kept, b & self.kept);
        match (format.is_nan(a), format.is_nan(b)) {
            (false, false) if (format.rank(a) > format.rank(b)) == self.largest => a,
            (false, false) => b,
            (false, true) if !self.keeps_nan => a,
            (true, false) if !self.keeps_nan => b,
            (true, _) => format.quiet(a),
            (false, true) => format.quiet(b),
        }
    }
}

fn extremum(decoder: &mut Decoder, ty: Type, mode: Mode) -> Result<Op, Cause> {
    let xor_sign = if decoder.flag("xorsign") { mode.format.sign_bit() } else { 0 };
    let kept = if decoder.flag("abs") { !mode.format.sign_bit() } else { u64::MAX };
    let best = Extremum { largest: decoder.opcode == "max", keeps_nan: decoder.flag("NaN"), kept };
    if ty == Type::F32 && decoder.operand_count() == 4 {
        let of_three = move |_, [a, b, c]: [u64; 3]| best.of(F32, best.of(F32, a, b), c);
        return super::map(decoder, [ty; 3], move |operands| mode.apply(operands, of_three));
    }
    mode.map(
        decoder,
        (mode.class(), ty),
        #[inline(always)]
        move |mode, [a, b]| best.of(mode.format, a, b) | (a ^ b) & xor_sign,
    )
}

fn approximate(decoder: &mut Decoder, ty: Type, mode: Mode) -> Result<Op, Cause> {
    let function: fn(f64) -> f64 = match decoder.opcode {
        "rcp" => f64::recip,
        "sqrt" => f64::sqrt,
        "rsqrt" => |a| a.sqrt().recip(),
        "sin" => libm::sin,
        "cos" => libm::cos,
        "lg2" => libm::log2,
        "ex2" => libm::exp2,
        "tanh" => libm::tanh,
        "div" if ty == Type::F32 => {
            let divide = move |operands| mode.apply(operands, |_, [a, b]| divide_roughly(a, b));
            return Ok(Op::map(Class::Special, decoder.destination(0)?, sources(decoder, [ty; 2])?, divide));
        }
        _ => return wrong_type(ty),
    };
    // With .ftz, the f64 forms only read and write the upper word.
    let kept = if mode.format == F64 && mode.flush { !ones(32) } else { u64::MAX };
    mode.map(
        decoder,
        (Class::Special, ty),
        #[inline(always)]
        move |Mode { format, .. }, [a]| {
            let value = function(format.to_f64(a & kept));
            kept & if value.is_nan() { canonical_nan(format) } else { format.round(value, Rounding::Nearest) }
        },
    )
}

/// `div.approx` multiplies by a reciprocal, which is zero for a divisor above 2^126.
fn divide_roughly(a: u64, b: u64) -> u64 {
    let reciprocal = F32.div(F32.one(), b, Rounding::Zero);
    if F32.is_denormal(reciprocal) {
        F32.mul(a, F32.flush(reciprocal), Rounding::Nearest)
    } else {
        F32.div(a, b, Rounding::Nearest)
    }
}
