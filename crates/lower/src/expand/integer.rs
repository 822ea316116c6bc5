//! Integer arithmetic that overflows, saturates or gives the upper half of a product, and `ptrmask`.

use warpwave_ir::{Intrinsic, Op, Type};

use super::Term;

impl Term<'_, '_> {
    /// The wrapped result, and whether it differs from the true one.
    pub fn overflowing(self, intrinsic: Intrinsic, right: Self) -> [Self; 2] {
        match intrinsic {
            Intrinsic::UAddOverflow => {
                let sum = self + right;
                [sum, sum.ult(self)]
            }
            Intrinsic::SAddOverflow => {
                let sum = self + right;
                [sum, ((sum ^ self) & (sum ^ right)).is_negative()]
            }
            Intrinsic::USubOverflow => [self - right, self.ult(right)],
            Intrinsic::SSubOverflow => {
                let difference = self - right;
                [difference, ((self ^ right) & (self ^ difference)).is_negative()]
            }
            _ => self.overflowing_mul(right, intrinsic == Intrinsic::SMulOverflow),
        }
    }

    fn overflowing_mul(self, right: Self, signed: bool) -> [Self; 2] {
        let (ty, width) = (self.ty().element(), self.width());
        if let 32 | 64 = width {
            let low = self * right;
            let expected = if signed { low.ashr(width - 1) } else { low.constant(0) };
            return [low, self.mul_high(right, signed).differs(expected)];
        }
        let product = self.full_product(right, signed);
        let low = product.resize(ty);
        [low, low.resize_as(product.ty().element(), signed).differs(product)]
    }

    /// The product, in a type at least twice as wide.
    fn full_product(self, right: Self, signed: bool) -> Self {
        let width = (2 * self.width()).next_multiple_of(32);
        if width > Type::MAX_INT_BITS {
            return self.cx.fail(self.ty(), format!("{:?} is too wide to multiply with a check", self.ty()));
        }
        self.resize_as(Type::int(width), signed) * right.resize_as(Type::int(width), signed)
    }

    pub fn mul_high(self, right: Self, signed: bool) -> Self {
        self.call(if signed { Intrinsic::SMulHigh } else { Intrinsic::UMulHigh }, &[right])
    }

    pub fn expand_mul_high(self, right: Self, signed: bool) -> Self {
        if self.width() != 64 {
            return (self.full_product(right, signed) >> self.width()).resize_like(self);
        }
        if signed {
            return self.mul_high(right, false) - (self.ashr(63) & right) - (right.ashr(63) & self);
        }
        let [[a_low, a_high], [b_low, b_high]] = [self, right].map(|factor| [factor & u32::MAX, factor >> 32]);
        let first = a_high * b_low + ((a_low * b_low) >> 32);
        let second = a_low * b_high + (first & u32::MAX);
        a_high * b_high + (first >> 32) + (second >> 32)
    }

    pub fn saturating(self, intrinsic: Intrinsic, right: Self) -> Self {
        // A signed result overflows away from zero on the side of its left operand.
        let signed_limit = || self.ashr(self.width() - 1) ^ !self.sign_bit();
        match intrinsic {
            Intrinsic::UAddSat => self.umin(!right) + right,
            Intrinsic::USubSat => self.umax(right) - right,
            Intrinsic::UShlSat => {
                let shifted = self << right;
                (shifted >> right).equals(self).select(shifted, -1)
            }
            Intrinsic::SShlSat => {
                let shifted = self << right;
                shifted.ashr(right).equals(self).select(shifted, signed_limit())
            }
            _ if self.width() < 32 => {
                let [left, right] = [self, right].map(|operand| operand.resize_as(Type::I32, true));
                let exact = if intrinsic == Intrinsic::SAddSat { left + right } else { left - right };
                exact.clamp_to(self.ty().element(), true)
            }
            _ => {
                let check =
                    if intrinsic == Intrinsic::SAddSat { Intrinsic::SAddOverflow } else { Intrinsic::SSubOverflow };
                let [wrapped, overflows] = self.overflowing(check, right);
                overflows.select(signed_limit(), wrapped)
            }
        }
    }

    /// The nearest value of a narrower type, of fewer than 64 bits.
    pub fn clamp_to(self, to: Type, signed: bool) -> Self {
        let greatest = u64::MAX >> (64 - to.width());
        let half = (greatest / 2) as i64;
        if signed { self.smax(!half).smin(half) } else { self.umin(greatest) }.resize(to)
    }

    /// The mask has the index type; the bits of the address above it stay.
    pub fn mask_address(self, mask: Self) -> Self {
        let address = self.bits();
        let mask =
            if mask.width() < address.width() { !(!mask).resize_like(address) } else { mask.resize_like(address) };
        (address & mask).cast(Op::IntToPtr, self.ty().element())
    }
}
