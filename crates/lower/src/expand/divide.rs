//! Integer division: by constants with shifts and multiplications (after Granlund and Montgomery), and with a loop
//! where the target has no instruction.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use warpwave_ir::{ConstantKind, Flags, Inst, Op, Type, Value};

use super::Term;
use crate::Action;
use crate::parts::scalar_register;

/// Integers up to this width are divided by small constants digit by digit, without a loop.
const WIDEST_UNROLLED: u32 = 256;

/// The quotients of the current block, by operation and operands, from which remainders are cheap.
#[derive(Default)]
pub struct Quotients(RefCell<FxHashMap<(Op, Value, Value), Value>>);

impl Quotients {
    pub fn forget(&self) {
        self.0.take();
    }
}

/// The least `shift`, with its `multiplier`, for which `x * multiplier >> (width + shift)` is `x / divisor` for every
/// `x` of `bits` bits. The multiplier may need one bit more than `width`. The divisor is no power of two.
fn magic(divisor: u64, width: u32, bits: u32) -> (u128, u32) {
    let (divisor, mut shift) = (u128::from(divisor), 0);
    loop {
        let scale = 1u128 << (width + shift);
        let multiplier = scale.div_ceil(divisor);
        if (multiplier * divisor - scale) << bits <= scale {
            return (multiplier, shift);
        }
        shift += 1;
    }
}

/// The inverse of an odd number modulo 2^64. Each of Newton's steps doubles the bits that are right.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

impl Term<'_, '_> {
    /// Any of the four operations, on scalars.
    pub fn divide(self, inst: Inst, divisor: Self) -> Self {
        let (cx, width) = (self.cx, self.width());
        let wants_remainder = matches!(inst.op, Op::URem | Op::SRem);
        let bits = self.significant_bits().max(divisor.significant_bits());
        let signed = matches!(inst.op, Op::SDiv | Op::SRem) && bits == width;
        let (division, remainder) = if signed { (Op::SDiv, Op::SRem) } else { (Op::UDiv, Op::URem) };
        let inst = inst.with_op(if wants_remainder { remainder } else { division });
        if width == 1 {
            return if wants_remainder { self.constant(0) } else { self };
        }
        if let Some(log2) = divisor.log2().filter(|&log2| !signed || log2 < width - 1) {
            return self.divide_by_power_of_two(inst, log2);
        }
        if width > 32 && bits <= 32 {
            let operands = [self.resize(Type::I32), divisor.resize(Type::I32)];
            return cx.build(inst.with_type(Type::I32), &operands).resize_like(self);
        }
        if signed && divisor.const_bits().is_none() && self.extends_word() && divisor.extends_word() {
            // The quotient can be 2^31, so it is the magnitudes that are divided.
            let [left, right] = [self, divisor].map(|operand| operand.resize(Type::I32));
            let (op, sign) = if wants_remainder { (Op::URem, left) } else { (Op::UDiv, left ^ right) };
            let magnitude = cx.build(Inst::new(op, Type::I32), &[left.abs(), right.abs()]).resize_like(self);
            let sign = sign.ashr(31).resize_as(self.ty(), true);
            return (magnitude ^ sign) - sign;
        }
        let key = (division, self.value, divisor.value);
        let known = cx.quotients.0.borrow().get(&key).map(|&value| Self { cx, value });
        let quotient = match known.or_else(|| self.divide_by_constant(divisor, signed, inst.flags)) {
            Some(quotient) => quotient,
            None if wants_remainder && self.has_division(remainder) => return self.divide_natively(remainder, divisor),
            None => {
                let quotient = self.divide_by_variable(division, divisor);
                cx.quotients.0.borrow_mut().insert(key, quotient.value);
                quotient
            }
        };
        if wants_remainder { self - quotient * divisor } else { quotient }
    }

    /// Whether this is wider than 32 bits, and known to fit in them as a signed number.
    fn extends_word(self) -> bool {
        let width = self.width();
        (33..=64).contains(&width) && self.cx.builder.borrow_mut().sign_copies(self.value) >= width - 32
    }

    /// The logarithm of a constant power of two, of any width.
    fn log2(self) -> Option<u32> {
        let op = self.cx.builder.borrow().function.op(self.value);
        let limbs = match &op {
            Op::Const(bits) => std::slice::from_ref(bits),
            Op::Constant(id) if let ConstantKind::Wide(limbs) = &self.cx.module[*id].kind => limbs,
            _ => return None,
        };
        let mut set = (0..).zip(limbs).filter(|&(_, &limb)| limb != 0);
        let (index, limb) = set.next()?;
        (limb.is_power_of_two() && set.next().is_none()).then(|| 64 * index + limb.ilog2())
    }

    fn divide_by_power_of_two(self, inst: Inst, log2: u32) -> Self {
        // A negative number is raised by one less than the divisor, so that the shift rounds toward zero.
        let raised = || match log2 {
            0 => self,
            1 => self + (self >> (self.width() - 1)),
            _ => self + (self.ashr(self.width() - 1) >> (self.width() - log2)),
        };
        match inst.op {
            Op::UDiv => self >> log2,
            Op::URem => self & (self.bit(log2) - 1),
            Op::SDiv if inst.flags.contains(Flags::EXACT) => self.ashr(log2),
            Op::SDiv => raised().ashr(log2),
            _ => self - (raised() & -self.bit(log2)),
        }
    }

    fn divide_by_constant(self, divisor: Self, signed: bool, flags: Flags) -> Option<Self> {
        let (bits, width) = (divisor.const_bits().filter(|&bits| bits != 0)?, self.width());
        if width > 64 {
            let small = u32::try_from(bits).ok().filter(|_| width <= WIDEST_UNROLLED)?;
            let magnitude = if signed { self.abs() } else { self }.divide_digits(small);
            return Some(if signed { magnitude.negate_if(self.is_negative()) } else { magnitude });
        }
        let number = if signed { divisor.const_signed()? as u64 } else { bits };
        if flags.contains(Flags::EXACT) {
            let twos = number.trailing_zeros();
            return Some(match signed {
                true => self.ashr(twos) * inverse((number as i64 >> twos) as u64),
                false => (self >> twos) * inverse(number >> twos),
            });
        }
        let wide = self.resize_as(Type::int(width.next_multiple_of(32)), signed);
        let quotient = if signed {
            wide.signed_quotient(number as i64, width)
        } else {
            wide.unsigned_quotient(number, self.significant_bits())
        };
        Some(quotient.resize_like(self))
    }

    /// `self` fills a register, and only its lowest `bits` can be set.
    fn unsigned_quotient(self, divisor: u64, bits: u32) -> Self {
        let width = self.width();
        match divisor.ilog2() + 1 {
            length if length > bits => return self.constant(0),
            length if length == bits => return self.uge(divisor).resize_like(self),
            _ => {}
        }
        let (multiplier, shift) = magic(divisor, width, bits);
        let twos = divisor.trailing_zeros();
        if multiplier >> width != 0 && twos != 0 {
            return (self >> twos).unsigned_quotient(divisor >> twos, bits - twos);
        }
        let high = self.mul_high(self.constant(multiplier as u64), false);
        // The multiplier's extra bit adds `self`; halving first keeps the sum from overflowing.
        if multiplier >> width == 0 { high >> shift } else { (((self - high) >> 1) + high) >> (shift - 1) }
    }

    /// `self` fills a register, and is sign-extended from `bits`.
    fn signed_quotient(self, divisor: i64, bits: u32) -> Self {
        let (width, magnitude) = (self.width(), divisor.unsigned_abs());
        let quotient = if magnitude.is_power_of_two() {
            self.divide_by_power_of_two(Inst::new(Op::SDiv, self.ty()), magnitude.ilog2())
        } else {
            let (multiplier, shift) = magic(magnitude, width, bits - 1);
            let high = self.mul_high(self.constant(multiplier as u64), true);
            let high = if multiplier >> (width - 1) == 0 { high } else { high + self };
            high.ashr(shift) + (high >> (width - 1))
        };
        if divisor < 0 { -quotient } else { quotient }
    }

    /// Long division in base 2^32.
    fn divide_digits(self, divisor: u32) -> Self {
        let (mut quotient, mut remainder) = (self.constant(0), self.cx.int(Type::I64, 0));
        for position in (0..self.width()).step_by(32).rev() {
            let part = (remainder << 32) | ((self >> position).resize(Type::I64) & u32::MAX);
            let digit = part.unsigned_quotient(divisor.into(), 33 + divisor.ilog2());
            remainder = part - digit * divisor;
            quotient = quotient | (digit.resize_like(self) << position);
        }
        quotient
    }

    fn has_division(self, op: Op) -> bool {
        let register = scalar_register(self.ty());
        self.width() <= 64 && self.cx.target.action(op, register, register, Flags::empty()) != Action::Expand
    }

    /// Operands of 64 bits mostly fit in 32, where division is several times quicker.
    fn divide_natively(self, op: Op, divisor: Self) -> Self {
        if self.width() <= 32 {
            return self.divide_in(self.ty(), op, divisor);
        }
        let unsigned = if matches!(op, Op::UDiv | Op::SDiv) { Op::UDiv } else { Op::URem };
        let (short, long) =
            (|| [self.divide_in(Type::I32, unsigned, divisor)], || [self.divide_in(self.ty(), op, divisor)]);
        ((self | divisor) >> 32).equals(0).branch(short, long)[0]
    }

    /// The target's instruction, in a type that holds both operands.
    fn divide_in(self, ty: Type, op: Op, divisor: Self) -> Self {
        self.cx.emit(Inst::new(op, ty), &[self.resize(ty), divisor.resize(ty)]).resize_like(self)
    }

    fn divide_by_variable(self, division: Op, divisor: Self) -> Self {
        if self.has_division(division) {
            return self.divide_natively(division, divisor);
        }
        if division == Op::SDiv {
            return self.abs().divide_by_variable(Op::UDiv, divisor.abs()).negate_if((self ^ divisor).is_negative());
        }
        if self.width() <= 64 || !self.cx.int(Type::I64, 0).has_division(Op::UDiv) {
            return self.shift_and_subtract(divisor);
        }
        let short = || [self.divide_in(Type::I64, Op::UDiv, divisor)];
        ((self | divisor) >> 64).equals(0).branch(short, || [self.shift_and_subtract(divisor)])[0]
    }

    /// Goes round once for each bit that the quotient can have.
    fn shift_and_subtract(self, divisor: Self) -> Self {
        let zeros = |x: Self| x.leading_zeros().resize(Type::I32);
        let steps = (zeros(divisor | 1) - zeros(self)).smax(0);
        let start = [self.constant(0), self, divisor << steps.resize_like(self), steps];
        self.cx.repeat(start, |[quotient, remainder, part, steps]| {
            let fits = remainder.uge(part);
            let quotient = (quotient << 1) | fits.resize_like(self);
            ([quotient, fits.select(remainder - part, remainder), part >> 1, steps - 1], steps.differs(0))
        })[0]
    }
}
