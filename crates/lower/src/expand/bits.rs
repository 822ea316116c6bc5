//! Funnel shifts, and the counting and reversing of bits.
//!
//! Integers wider than 64 bits are halved, and odd ones extended, until they fill a register.

use warpwave_ir::{Intrinsic, Op, Type};

use super::Term;

/// Alternating groups of `group` ones and zeros, with ones lowest.
fn stripes(group: u32) -> u64 {
    u64::MAX / ((1 << group) + 1)
}

impl Term<'_, '_> {
    /// Takes scalars. `self` is the upper half of what is shifted.
    pub fn funnel_shift(self, direction: Intrinsic, low: Self, amount: Self) -> Self {
        let (width, leftward) = (self.width(), direction == Intrinsic::Fshl);
        if width == 1 {
            return if leftward { self } else { low };
        }
        if matches!(width, 64 | 128 | 256) && self.constant(0).resize(Type::I32).has(direction) {
            return self.funnel_shift_words(direction, low, amount.resize(Type::I32));
        }
        let amount = amount.binary(Op::URem, self.constant(width));
        match amount.const_bits() {
            Some(0) if leftward => self,
            Some(0) => low,
            Some(_) => {
                let rest = self.constant(width) - amount;
                if leftward { (self << amount) | (low >> rest) } else { (self << rest) | (low >> amount) }
            }
            None if width <= 16 => {
                let both = (self.resize(Type::I32) << width) | low.resize(Type::I32);
                let amount = amount.resize(Type::I32);
                if leftward { (both << amount) >> width } else { both >> amount }.resize_like(self)
            }
            None => {
                // Two steps, since one shift by the whole width would be poison.
                let rest = self.constant(width - 1) - amount;
                if leftward { (self << amount) | (low >> 1 >> rest) } else { (self << 1 << rest) | (low >> amount) }
            }
        }
    }

    /// Each bit of the amount from 32 up drops words at one end, until one more is left than the result has.
    fn funnel_shift_words(self, direction: Intrinsic, low: Self, amount: Self) -> Self {
        let count = self.width() / 32;
        let halves = [low, self].map(|half| half.reinterpret(Type::I32.vector(count)));
        let mut words: Vec<Self> = halves.iter().flat_map(|half| (0..count).map(|lane| half.lane(lane))).collect();
        for distance in (0..count.ilog2()).rev().map(|bit| 1 << bit) {
            let bit = 32 * distance as u32;
            let takes_lower = (amount & bit).equals(if direction == Intrinsic::Fshl { bit } else { 0 });
            words = words.windows(distance + 1).map(|span| takes_lower.select(span[0], span[distance])).collect();
        }
        let amount = amount.const_bits().map_or(amount, |bits| amount.constant(bits % 32));
        self.cx.vector(words.windows(2).map(|pair| pair[1].call(direction, &[pair[0], amount]))).reinterpret(self.ty())
    }

    /// The lower part is the largest power of two that is less than the whole.
    fn halves(self) -> [Self; 2] {
        let low = 1 << (self.width() - 1).ilog2();
        [self.resize(Type::int(low)), (self >> low).resize(Type::int(self.width() - low))]
    }

    /// Extended to 32 or 64 bits, if it has fewer than 64 and not 32.
    fn extended(self) -> Option<Self> {
        let width = self.width();
        (width < 64 && width != 32).then(|| self.resize(Type::int(width.next_multiple_of(32))))
    }

    /// Reverses the bits or the bytes.
    pub fn reverse(self, intrinsic: Intrinsic) -> Self {
        let width = self.width();
        if let Some(wide) = self.extended() {
            return (wide.call(intrinsic, &[]) >> (wide.width() - width)).resize_like(self);
        }
        if width > 32 {
            let [low, high] = self.halves();
            let reversed = |half: Self| half.call(intrinsic, &[]).resize_like(self);
            return (reversed(low) << high.width()) | reversed(high);
        }
        let groups: &[u32] = if intrinsic == Intrinsic::ByteSwap { &[16, 8] } else { &[16, 8, 4, 2, 1] };
        groups.iter().fold(self, |x, &group| ((x & stripes(group)) << group) | ((x >> group) & stripes(group)))
    }

    pub fn expand_count_ones(self) -> Self {
        let count = |part: Self| part.call(Intrinsic::Ctpop, &[]);
        if let Some(wide) = self.extended() {
            return count(wide).resize_like(self);
        }
        if self.width() > 32 {
            let [low, high] = self.halves().map(|half| count(half).resize(Type::I32));
            return (low + high).resize_like(self);
        }
        let pairs = self - ((self >> 1) & stripes(1));
        let nibbles = (pairs & stripes(2)) + ((pairs >> 2) & stripes(2));
        let bytes = (nibbles + (nibbles >> 4)) & stripes(4);
        (bytes * 0x0101_0101) >> 24
    }

    pub fn expand_leading_zeros(self) -> Self {
        if let Some(wide) = self.extended() {
            return (wide.leading_zeros() - (wide.width() - self.width())).resize_like(self);
        }
        if self.width() > 32 {
            let [low, high] = self.halves();
            let count = |half: Self| half.leading_zeros().resize(Type::I32);
            return high.equals(0).select(count(low) + high.width(), count(high)).resize_like(self);
        }
        let smeared = [1, 2, 4, 8, 16].into_iter().fold(self, |x, distance| x | (x >> distance));
        (!smeared).call(Intrinsic::Ctpop, &[])
    }
}
