//! Conversions. Those to integers saturate, and give zero for a NaN.

use warpwave_amd_isa::{Features, Isa, Opcode};
use warpwave_float::Rounding::{Down, Nearest, Zero};
use warpwave_float::{BF16, E4M3, E4M3_FNUZ, E5M2, E5M2_FNUZ, F16, F32, F64, Format};

use super::integer::signed;
use super::lanes::{Function, Lane, table};
use crate::mode::Mode;

pub fn function(opcode: Opcode) -> Option<Function> {
    of_words(opcode).or_else(|| of_bytes(opcode))
}

fn of_words(opcode: Opcode) -> Option<Function> {
    table! { opcode, u64, mode = |lane: Lane| lane.mode;
        v_cvt_f16_f32 s_cvt_f16_f32 => |a| F32.convert(a, F16, mode.rounding(F16));
        v_cvt_f32_f16 s_cvt_f32_f16 s_cvt_hi_f32_f16 => |a| F16.convert(a, F32, Nearest);
        v_cvt_f32_f64 => |a| F64.convert(a, F32, mode.rounding(F32));
        v_cvt_f64_f32 => |a| F32.convert(a, F64, Nearest);
        v_cvt_pk_rtz_f16_f32 s_cvt_pk_rtz_f16_f32 => |a, b| pair(16, [a, b], |a| F32.convert(a, F16, Zero));
        v_pack_b32_f16 => |a, b| a | b << 16;

        v_cvt_f16_u16 v_cvt_f16_i16 => |a| from_integer(F16, a, mode);
        v_cvt_f32_u32 v_cvt_f32_i32 s_cvt_f32_u32 s_cvt_f32_i32 => |a| from_integer(F32, a, mode);
        v_cvt_f64_u32 v_cvt_f64_i32 => |a| from_integer(F64, a, mode);
        v_cvt_f32_ubyte0 => |a| from_integer(F32, a & 0xff, mode);
        v_cvt_f32_ubyte1 => |a| from_integer(F32, a >> 8 & 0xff, mode);
        v_cvt_f32_ubyte2 => |a| from_integer(F32, a >> 16 & 0xff, mode);
        v_cvt_f32_ubyte3 => |a| from_integer(F32, a >> 24, mode);
        v_cvt_off_f32_i4 => |a| F32.round(signed(a as i64, 4) as f64 / 16.0, Nearest);

        v_cvt_u16_f16 => |a| F16.to_unsigned(a, 16, Zero);
        v_cvt_i16_f16 => |a| F16.to_signed(a, 16, Zero);
        v_cvt_u32_f32 s_cvt_u32_f32 => |a| F32.to_unsigned(a, 32, Zero);
        v_cvt_i32_f32 s_cvt_i32_f32 => |a| F32.to_signed(a, 32, Zero);
        v_cvt_u32_f64 => |a| F64.to_unsigned(a, 32, Zero);
        v_cvt_i32_f64 => |a| F64.to_signed(a, 32, Zero);
        v_cvt_floor_i32_f32 => |a| F32.to_signed(a, 32, Down);
        v_cvt_nearest_i32_f32 => |a| F64.to_signed((F32.to_f64(a) + 0.5).to_bits(), 32, Down);
        v_cvt_pk_u16_f32 => |a, b| pair(16, [a, b], |a| F32.to_unsigned(a, 16, Zero));
        v_cvt_pk_i16_f32 => |a, b| pair(16, [a, b], |a| F32.to_signed(a, 16, Zero) as u64);
        v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32 =>
            |a, b, c| c & !(0xff << (8 * (b & 3))) | F32.to_unsigned(a, 8, Nearest) << (8 * (b & 3));

        v_cvt_norm_u16_f16 => |a| unorm(F16, a);
        v_cvt_norm_i16_f16 => |a| snorm(F16, a);
        v_cvt_pk_norm_u16_f16 => |a, b| pair(16, [a, b], |a| unorm(F16, a));
        v_cvt_pk_norm_i16_f16 => |a, b| pair(16, [a, b], |a| snorm(F16, a));
        v_cvt_pk_norm_u16_f32 => |a, b| pair(16, [a, b], |a| unorm(F32, a));
        v_cvt_pk_norm_i16_f32 => |a, b| pair(16, [a, b], |a| snorm(F32, a));

        v_cvt_f32_bf16 => |a| a << 16;
        v_cvt_pk_f16_f32 => |a, b| pair(16, [a, b], |a| F32.convert(a, F16, mode.rounding(F16)));
        v_cvt_pk_bf16_f32 => |a, b| pair(16, [a, b], |a| F32.convert(a, BF16, Nearest));
    }
}

/// gfx942 has formats of its own, without a negative zero.
pub fn fp8_formats(isa: Isa) -> &'static [Format; 2] {
    if isa.has(Features::CDNA3) && !isa.has(Features::CDNA4) { &[E4M3_FNUZ, E5M2_FNUZ] } else { &[E4M3, E5M2] }
}

fn of_bytes(opcode: Opcode) -> Option<Function> {
    table! { opcode, u64, lane = std::convert::identity::<Lane>;
        v_cvt_f32_fp8 => |a| from_8_bits(lane.form.fp8[0], a);
        v_cvt_f32_bf8 => |a| from_8_bits(lane.form.fp8[1], a);
        v_cvt_pk_f32_fp8 => |a| pair(32, [a, a >> 8], |a| from_8_bits(lane.form.fp8[0], a));
        v_cvt_pk_f32_bf8 => |a| pair(32, [a, a >> 8], |a| from_8_bits(lane.form.fp8[1], a));
        v_cvt_pk_fp8_f32 => |a, b| pair(8, [a, b], |a| to_8_bits(lane.form.fp8[0], a, lane.mode));
        v_cvt_pk_bf8_f32 => |a, b| pair(8, [a, b], |a| to_8_bits(lane.form.fp8[1], a, lane.mode));
    }
}

/// Converts two values, and packs the second above the first.
#[inline(always)]
fn pair(bits: u32, values: [u64; 2], convert: impl Fn(u64) -> u64) -> u64 {
    let [low, high] = values.map(|value| convert(value) & !(!0 << bits));
    low | high << bits
}

#[inline(always)]
fn from_integer(format: Format, value: u64, mode: Mode) -> u64 {
    format.round(value as i64 as f64, mode.rounding(format))
}

fn unorm(format: Format, value: u64) -> u64 {
    (format.to_f64(value).clamp(0.0, 1.0) * 65535.0).round_ties_even() as u64
}

fn snorm(format: Format, value: u64) -> u64 {
    (format.to_f64(value).clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i64 as u64
}

fn from_8_bits(format: Format, value: u64) -> u64 {
    format.convert(value & 0xff, F32, Nearest)
}

/// What is out of range becomes an infinity or a NaN, unless it is finite and the mode saturates.
fn to_8_bits(format: Format, value: u64, mode: Mode) -> u64 {
    if mode.fp16_overflow() && F32.is_finite(value) {
        F32.convert_saturating(value, format, Nearest)
    } else {
        F32.convert(value, format, Nearest)
    }
}
