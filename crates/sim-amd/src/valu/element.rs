//! The elements of matrices and of scaled conversions, which are packed in a run of registers.

use warpwave_amd_isa::{Element, Isa};
use warpwave_float::{BF16, E2M1, E2M3, E3M2, F16, F32, F64, Format, TF32};

use super::convert::fp8_formats;
use super::integer::signed;
use super::operand::Origin;
use crate::wave::Wave;

#[inline(always)]
pub fn width(element: Element) -> usize {
    match element {
        Element::F64 => 64,
        Element::F32 | Element::Xf32 | Element::I32 => 32,
        Element::F16 | Element::BF16 => 16,
        Element::Fp8 | Element::Bf8 | Element::I8 | Element::Iu8 | Element::Chosen => 8,
        Element::Fp6 | Element::Bf6 => 6,
        Element::Iu4 | Element::Fp4 => 4,
    }
}

/// `None` for an integer.
#[inline(always)]
pub fn format(isa: Isa, element: Element) -> Option<Format> {
    Some(match element {
        Element::F64 => F64,
        Element::F32 => F32,
        Element::F16 => F16,
        Element::BF16 => BF16,
        Element::Fp8 => fp8_formats(isa)[0],
        Element::Bf8 => fp8_formats(isa)[1],
        Element::Fp6 => E2M3,
        Element::Bf6 => E3M2,
        Element::Fp4 => E2M1,
        _ => return None,
    })
}

/// Every element is exact as an f64. `is_signed` is for the integers that leave it open.
#[inline(always)]
pub fn decode(isa: Isa, element: Element, bits: u64, is_signed: bool) -> f64 {
    match element {
        Element::F32 => F32.to_f64(bits),
        Element::F16 => F16.to_f64(bits),
        Element::Xf32 if F32.is_nan(bits) => f64::NAN,
        Element::Xf32 => TF32.to_f64(bits >> 13),
        Element::Iu8 | Element::Iu4 if !is_signed => bits as f64,
        _ if let Some(format) = format(isa, element) => format.to_f64(bits),
        _ => signed(bits as i64, width(element) as u32) as f64,
    }
}

/// A scale, by its biased exponent.
pub fn power_of_two(exponent: u8) -> f64 {
    if exponent == u8::MAX { f64::NAN } else { 2f64.powi(i32::from(exponent) - 127) }
}

/// Bits of one lane's run of registers. A constant fills every element.
#[inline(always)]
pub fn read_bits(wave: &Wave, origin: Origin, lane: usize, first_bit: usize, bits: usize) -> u64 {
    let mask = u64::MAX >> (64 - bits);
    let (Origin::Narrow(slot) | Origin::Wide(slot)) = origin else { return origin.uniform(wave) & mask };
    let dword = |index: usize| u64::from(wave.vector[slot + first_bit / 32 + index][lane]);
    let high = if first_bit % 32 + bits > 32 { dword(1) } else { 0 };
    (dword(0) | high << 32) >> (first_bit % 32) & mask
}

#[inline(always)]
pub fn write_bits(wave: &mut Wave, slot: usize, lane: usize, first_bit: usize, bits: usize, value: u64) {
    let (slot, shift) = (slot + first_bit / 32, first_bit % 32);
    let mask = u64::MAX >> (64 - bits) << shift;
    for dword in 0..(shift + bits).div_ceil(32) {
        let [mask, value] = [mask, value << shift].map(|both| (both >> (32 * dword)) as u32);
        wave.vector[slot + dword][lane] = wave.vector[slot + dword][lane] & !mask | value & mask;
    }
}
