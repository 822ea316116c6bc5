//! Integer arithmetic and bit operations.
//!
//! Sources arrive extended as their types say, so one row serves every width and sign. A row gives its exact result,
//! which is then cut to the destination's width or, with `clamp`, saturated.

use std::convert::identity;

use warpwave_amd_isa::Opcode;

use super::lanes::{Form, Function, table};

pub fn function(opcode: Opcode) -> Option<Function> {
    arithmetic(opcode).or_else(|| bitwise(opcode)).or_else(|| elementwise(opcode))
}

fn arithmetic(opcode: Opcode) -> Option<Function> {
    table! { opcode, i64, lane = identity;
        v_add_nc_u16 v_add_nc_i16 v_add_nc_u32 v_add_nc_i32 => |a, b| a + b;
        v_sub_nc_u16 v_sub_nc_i16 v_sub_nc_u32 v_sub_nc_i32 => |a, b| a - b;
        v_subrev_nc_u16 v_subrev_nc_u32 => |a, b| b - a;
        v_add_co_u32 v_add_co_ci_u32 => |a, b| with_carry(a + b + i64::from(lane.flag));
        v_sub_co_u32 v_sub_co_ci_u32 => |a, b| with_carry(a - b - i64::from(lane.flag));
        v_subrev_co_u32 v_subrev_co_ci_u32 => |a, b| with_carry(b - a - i64::from(lane.flag));
        v_ashr_pk_i8_i32 => |a, b, c| (a >> (c & 31)).clamp(-128, 127) & 0xff | (b >> (c & 31)).clamp(-128, 127) << 8;
        v_ashr_pk_u8_i32 => |a, b, c| (a >> (c & 31)).clamp(0, 255) | (b >> (c & 31)).clamp(0, 255) << 8;
        v_add3_u32 => |a, b, c| a + b + c;
        v_xad_u32 => |a, b, c| (a ^ b) + c;
        v_add_lshl_u32 => |a, b, c| (a + b) << (c & 31);
        v_lshl_add_u32 => |a, b, c| (a << (b & 31)).wrapping_add(c);
        v_lshl_add_u64 => |a, b, c| (a << if b & 7 > 4 { 0 } else { b & 7 }).wrapping_add(c);

        v_mul_lo_u16 v_mul_lo_u32 => |a, b| (a as u32).wrapping_mul(b as u32);
        v_mul_hi_u32 v_mul_hi_i32 => |a, b| a.wrapping_mul(b) >> 32;
        v_mul_u32_u24 => |a, b| unsigned(a, 24) * unsigned(b, 24);
        v_mul_i32_i24 => |a, b| signed(a, 24) * signed(b, 24);
        v_mul_hi_u32_u24 => |a, b| (unsigned(a, 24) * unsigned(b, 24)) >> 32;
        v_mul_hi_i32_i24 => |a, b| (signed(a, 24) * signed(b, 24)) >> 32;
        v_mad_u32_u24 => |a, b, c| unsigned(a, 24) * unsigned(b, 24) + c;
        v_mad_i32_i24 => |a, b, c| signed(a, 24) * signed(b, 24) + c;
        v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16 v_mad_u32_u16 v_mad_i32_i16 => |a, b, c| a * b + c;
        v_mad_u64_u32 => |a, b, c| add_unsigned(a as u64 * b as u64, c as u64, lane.form);
        v_mad_i64_i32 => |a, b, c| add_signed(a * b, c, lane.form);

        v_min_u16 v_min_i16 v_min_u32 v_min_i32 => |a, b| a.min(b);
        v_max_u16 v_max_i16 v_max_u32 v_max_i32 => |a, b| a.max(b);
        v_min3_u16 v_min3_i16 v_min3_u32 v_min3_i32 => |a, b, c| a.min(b).min(c);
        v_max3_u16 v_max3_i16 v_max3_u32 v_max3_i32 => |a, b, c| a.max(b).max(c);
        v_med3_u16 v_med3_i16 v_med3_u32 v_med3_i32 => |a, b, c| a.min(b).max(a.max(b).min(c));
        v_minmax_u32 v_minmax_i32 => |a, b, c| a.min(b).max(c);
        v_maxmin_u32 v_maxmin_i32 => |a, b, c| a.max(b).min(c);
    }
}

fn bitwise(opcode: Opcode) -> Option<Function> {
    table! { opcode, u64, lane = identity;
        v_mov_b16 v_mov_b32 v_mov_b64 v_cvt_u32_u16 v_cvt_i32_i16
        v_accvgpr_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32
        v_permlane16_b32 v_permlanex16_b32 v_permlane16_var_b32 v_permlanex16_var_b32 v_permlane64_b32 => |a| a;
        v_cndmask_b16 v_cndmask_b32 => |a, b| if lane.flag { b } else { a };

        v_not_b16 v_not_b32 => |a| !a;
        v_and_b16 v_and_b32 => |a, b| a & b;
        v_or_b16 v_or_b32 => |a, b| a | b;
        v_xor_b16 v_xor_b32 => |a, b| a ^ b;
        v_xnor_b32 => |a, b| !(a ^ b);
        v_or3_b32 => |a, b, c| a | b | c;
        v_xor3_b32 => |a, b, c| a ^ b ^ c;
        v_and_or_b32 => |a, b, c| a & b | c;
        v_bitop3_b16 v_bitop3_b32 => |a, b, c| {
            let rows = (0..8).filter(|row| lane.form.truth_table >> row & 1 != 0);
            let pick = |source, is_set| if is_set != 0 { source } else { source ^ 0xffff_ffff };
            rows.fold(0, |all, row| all | pick(a, row & 4) & pick(b, row & 2) & pick(c, row & 1))
        };
        v_prng_b32 => |a| a << 1 ^ ((a >> 31) * 197);
        v_bfi_b32 => |a, b, c| a & b | !a & c;

        v_lshlrev_b16 v_lshlrev_b32 v_lshlrev_b64 => |a, b| b << (a as u32 & (lane.form.bits - 1));
        v_lshrrev_b16 v_lshrrev_b32 v_lshrrev_b64 => |a, b| b >> (a as u32 & (lane.form.bits - 1));
        v_ashrrev_i16 v_ashrrev_i32 v_ashrrev_i64 => |a, b| b as i64 >> (a as u32 & (lane.form.bits - 1));
        v_lshl_or_b32 => |a, b, c| a << (b & 31) | c;
        v_alignbit_b32 => |a, b, c| ((a << 32 | b) >> (c & 31)) as u32;
        v_alignbyte_b32 => |a, b, c| ((a << 32 | b) >> (8 * (c & 3))) as u32;
        v_bfe_u32 => |a, b, c| unsigned(a as i64 >> (b & 31), c as u32 & 31);
        v_bfe_i32 => |a, b, c| signed(a as i64 >> (b & 31), c as u32 & 31);
        v_bfm_b32 => |a, b| unsigned(-1, a as u32 & 31) << (b & 31);
        v_perm_b32 => |a, b, c| pack_bytes(|shift| permuted_byte(a << 32 | b, (c >> shift) as u8));

        v_bfrev_b32 => |a| (a as u32).reverse_bits();
        v_clz_i32_u32 => |a| position((a as u32).leading_zeros());
        v_ctz_i32_b32 => |a| position((a as u32).trailing_zeros());
        v_cls_i32 => |a| position(((a ^ a >> 32) as u32).leading_zeros());
        v_bcnt_u32_b32 => |a, b| u64::from(a.count_ones()) + b;
        v_mbcnt_lo_u32_b32 => |a, b| u64::from((a & !(!0 << lane.number)).count_ones()) + b;
        v_mbcnt_hi_u32_b32 => |a, b| u64::from((a << 32 & !(!0 << lane.number)).count_ones()) + b;
    }
}

/// Operations on the words, bytes or nibbles of a register.
fn elementwise(opcode: Opcode) -> Option<Function> {
    table! { opcode, i64, lane = identity;
        v_dot2_u32_u16 => |a, b, c| dot(a, b, 16, [false; 2]) + c;
        v_dot4_u32_u8 => |a, b, c| dot(a, b, 8, [false; 2]) + c;
        v_dot8_u32_u4 => |a, b, c| dot(a, b, 4, [false; 2]) + c;
        v_dot2_i32_i16 v_dot2c_i32_i16 => |a, b, c| dot(a, b, 16, [true; 2]) + c;
        v_dot4_i32_i8 v_dot4c_i32_i8 => |a, b, c| dot(a, b, 8, [true; 2]) + c;
        v_dot8_i32_i4 v_dot8c_i32_i4 => |a, b, c| dot(a, b, 4, [true; 2]) + c;
        v_dot4_i32_iu8 => |a, b, c| dot(a, b, 8, lane.form.signed) + c;
        v_dot8_i32_iu4 => |a, b, c| dot(a, b, 4, lane.form.signed) + c;

        v_sad_u8 => |a, b, c| sum(a, b, 8, |a, b| (a - b).abs()) + c;
        v_sad_hi_u8 => |a, b, c| (sum(a, b, 8, |a, b| (a - b).abs()) << 16) + c;
        v_sad_u16 => |a, b, c| sum(a, b, 16, |a, b| (a - b).abs()) + c;
        v_sad_u32 => |a, b, c| (a - b).abs() + c;
        v_msad_u8 => |a, b, c| sum(a, b, 8, |a, b| if b == 0 { 0 } else { (a - b).abs() }) + c;
        v_lerp_u8 => |a, b, c| pack_bytes(|at| (((a >> at & 0xff) + (b >> at & 0xff) + (c >> at & 1)) / 2) as u8);

        v_sat_pk_u8_i16 => |a| signed(a, 16).clamp(0, 0xff) | signed(a >> 16, 16).clamp(0, 0xff) << 8;
        v_cvt_pk_u16_u32 => |a, b| a.min(0xffff) | b.min(0xffff) << 16;
        v_cvt_pk_i16_i32 => |a, b| a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16;
    }
}

/// The lowest `bits` bits, of which there are fewer than 64.
#[inline(always)]
fn unsigned(value: i64, bits: u32) -> i64 {
    value & !(-1 << bits)
}

#[inline(always)]
pub fn signed(value: i64, bits: u32) -> i64 {
    let sign = 1 << bits >> 1;
    (unsigned(value, bits) ^ sign) - sign
}

#[inline(always)]
fn with_carry(exact: i64) -> (u64, bool) {
    (exact as u64, exact >> 32 != 0)
}

#[inline(always)]
fn add_unsigned(a: u64, b: u64, form: Form) -> (u64, bool) {
    let (sum, carry) = a.overflowing_add(b);
    (if form.clamp && carry { u64::MAX } else { sum }, carry)
}

/// The flag is bit 64 of the exact sum.
#[inline(always)]
fn add_signed(a: i64, b: i64, form: Form) -> (u64, bool) {
    let sum = if form.clamp { a.saturating_add(b) } else { a.wrapping_add(b) };
    (sum as u64, a.saturating_add(b) < 0)
}

/// A search that finds no bit gives -1.
#[inline(always)]
fn position(skipped: u32) -> i64 {
    if skipped == 32 { -1 } else { skipped.into() }
}

#[inline(always)]
fn pack_bytes(byte_at_bit: impl Fn(u32) -> u8) -> u32 {
    u32::from_le_bytes([byte_at_bit(0), byte_at_bit(8), byte_at_bit(16), byte_at_bit(24)])
}

#[inline]
fn permuted_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => (bytes >> (16 * (selector - 8) + 15) & 1) as u8 * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

/// Adds up a term for each pair of unsigned elements.
#[inline(always)]
fn sum(a: i64, b: i64, bits: u32, term: impl Fn(i64, i64) -> i64) -> i64 {
    (0..32 / bits).map(|i| term(unsigned(a >> (i * bits), bits), unsigned(b >> (i * bits), bits))).sum()
}

#[inline(always)]
fn dot(a: i64, b: i64, bits: u32, is_signed: [bool; 2]) -> i64 {
    let factor = |value, is_signed| if is_signed { signed(value, bits) } else { value };
    sum(a, b, bits, |a, b| factor(a, is_signed[0]) * factor(b, is_signed[1]))
}
