//! The MODE register: how a wave rounds, and what it does with denormals and NaNs.

use warpwave_code_object::{Descriptor, Field};
use warpwave_float::{Format, Rounding};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    /// Four bits each: two for f32, then two for f16 and f64.
    pub const ROUND_SHIFT: u32 = 0;
    pub const DENORM_SHIFT: u32 = 4;
    const DX10_CLAMP: u32 = 8;
    const IEEE: u32 = 9;
    const FP16_OVERFLOW: u32 = 23;
    pub const GPR_INDEXING: u32 = 27;

    pub fn at_start(descriptor: &Descriptor) -> Self {
        let fields = [
            (Field::RoundMode32, Self::ROUND_SHIFT),
            (Field::RoundMode16And64, Self::ROUND_SHIFT + 2),
            (Field::DenormMode32, Self::DENORM_SHIFT),
            (Field::DenormMode16And64, Self::DENORM_SHIFT + 2),
            (Field::Dx10Clamp, Self::DX10_CLAMP),
            (Field::IeeeMode, Self::IEEE),
            (Field::Fp16Overflow, Self::FP16_OVERFLOW),
        ];
        Self(fields.iter().fold(0, |bits, &(field, shift)| bits | (descriptor.get(field) as u32) << shift))
    }

    /// Replaces the `bits` bits from `shift` on.
    pub fn set(&mut self, shift: u32, bits: u32, value: u32) {
        let mask = (((1u64 << bits) - 1) << shift) as u32;
        self.0 = self.0 & !mask | value << shift & mask;
    }

    #[inline]
    fn for_format(self, shift: u32, format: Format) -> u32 {
        self.0 >> (shift + if format.bits() == 32 { 0 } else { 2 }) & 3
    }

    #[inline]
    pub fn rounding(self, format: Format) -> Rounding {
        [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::Zero]
            [self.for_format(Self::ROUND_SHIFT, format) as usize]
    }

    #[inline]
    pub fn flushes_inputs(self, format: Format) -> bool {
        self.for_format(Self::DENORM_SHIFT, format) & 1 == 0
    }

    #[inline]
    pub fn flushes_results(self, format: Format) -> bool {
        self.for_format(Self::DENORM_SHIFT, format) & 2 == 0
    }

    /// Clamping turns a NaN into zero.
    #[inline]
    pub fn dx10_clamp(self) -> bool {
        self.0 >> Self::DX10_CLAMP & 1 != 0
    }

    #[inline]
    pub fn ieee(self) -> bool {
        self.0 >> Self::IEEE & 1 != 0
    }

    /// An f16 result that overflows becomes the largest finite value.
    #[inline]
    pub fn fp16_overflow(self) -> bool {
        self.0 >> Self::FP16_OVERFLOW & 1 != 0
    }

    /// Bits 0 to 7 of `m0` are added to the vector operands that its bits 12 to 15 select.
    #[inline]
    pub fn gpr_indexing(self) -> bool {
        self.0 >> Self::GPR_INDEXING & 1 != 0
    }
}
