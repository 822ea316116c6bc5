//! One lane's results. The sources are `v2`, `v4` and `v6`, or the pairs that start there; `v0` starts as [`OLD`].

use super::{USUAL, cdna, rdna};
use crate::mode::Mode;
use crate::wave::Wave;

const OLD: u64 = 0xaaaa_bbbb;
const NAN: u64 = 0x7fc0_0000;
const SIGNALLING: u64 = 0x7f80_0001;

type Case<'a> = (&'a str, &'a [u64], u64);

fn single(value: f32) -> u64 {
    value.to_bits().into()
}

fn int(value: i32) -> u64 {
    (value as u32).into()
}

#[track_caller]
fn check(mut wave: Wave, mode: u32, cases: &[Case]) {
    wave.mode = Mode(mode);
    for &(text, sources, expected) in cases {
        for (index, &value) in [OLD].iter().chain(sources).enumerate() {
            wave.fill(2 * index, |_| value);
        }
        let got = wave.run(text).value(0, 7);
        assert_eq!(got, expected, "{text} on {sources:x?} gave {got:#x}, not {expected:#x}");
    }
}

#[test]
#[rustfmt::skip]
fn integers_wrap_or_saturate() {
    check(rdna(), USUAL, &[
        ("v_add_nc_u32 v0, v2, v4", &[int(-1), 2], 1),
        ("v_add_nc_u32 v0, v2, v4 clamp", &[int(-1), 2], int(-1)),
        ("v_subrev_nc_u32 v0, v2, v4 clamp", &[3, 2], 0),
        ("v_sub_nc_i32 v0, v2, v4 clamp", &[int(i32::MIN), 1], int(i32::MIN)),
        ("v_mul_hi_u32 v0, v2, v4", &[int(-1), int(-1)], int(-2)),
        ("v_mul_hi_i32 v0, v2, v4", &[int(-1), 5], int(-1)),
        ("v_mul_i32_i24 v0, v2, v4", &[0x12ff_fffe, 3], int(-6)),
        ("v_mul_hi_u32_u24 v0, v2, v4", &[int(-1), int(-1)], 0xffff),
        ("v_mad_i64_i32 v[0:1], null, v2, v4, v[6:7]", &[int(-2), 3, 1], -5i64 as u64),
        ("v_mad_u64_u32 v[0:1], null, v2, v4, -1 clamp", &[2, 3], u64::MAX),
        ("v_med3_i32 v0, v2, v4, v6", &[5, int(-9), 2], 2),
        ("v_med3_u32 v0, v2, v4, v6", &[5, int(-9), 2], 5),
        ("v_dot4_i32_iu8 v0, v2, v4, v6 neg_lo:[1,0,0]", &[0xff00_0002, 0xff00_0003, 1], int(-248)),
        ("v_dot8_u32_u4 v0, v2, v4, v6", &[0xf000_0021, 0xf000_0043, 1], 237),
        ("v_msad_u8 v0, v2, v4, v6", &[0x0901_0905, 0x0004_0002, 10], 16),
        ("v_qsad_pk_u16_u8 v[0:1], v[2:3], v4, v[6:7]", &[0x0007_0605_0403_0201, 0, 1 << 32], 0x0016_0013_000e_000a),
    ]);
}

#[test]
#[rustfmt::skip]
fn bits() {
    check(cdna(), USUAL, &[
        ("v_bfe_i32 v0, v2, 4, 4", &[0xa0], int(-6)),
        ("v_bfe_i32 v0, v2, 28, 8", &[0x8000_0000], int(-8)),
        ("v_bfe_u32 v0, v2, 4, 32", &[0xa0], 0),
        ("v_alignbit_b32 v0, v2, v4, 40", &[0x11, 0x2233_4455], 0x1122_3344),
        ("v_perm_b32 v0, v2, v4, v6", &[0x8000_0011, 0x2200, 0x0b0c_0401], 0xff00_1122),
        ("v_ffbh_u32 v0, v2", &[0], int(-1)),
        ("v_ffbh_i32 v0, v2", &[int(-3)], 30),
        ("v_ffbl_b32 v0, v2", &[0x50], 4),
        ("v_ashrrev_i64 v[0:1], v2, v[4:5]", &[64 + 60, 1 << 63], -8i64 as u64),
        ("v_lshl_add_u64 v[0:1], v[2:3], 3, v[4:5]", &[0x8000_0000, 1], 0x4_0000_0001),
        ("v_mbcnt_lo_u32_b32 v0, v2, 10", &[0xf5], 15),
    ]);
}

#[test]
#[rustfmt::skip]
fn halves_of_registers() {
    check(cdna(), USUAL, &[
        ("v_add_u16 v0, v2, v4", &[0x1_ffff, 2], 1),
        ("v_mad_legacy_u16 v0, v2, v4, v6", &[2, 3, 4], 10),
        ("v_mad_u16 v0, v2, v4, v6", &[2, 3, 4], 0xaaaa_000a),
        ("v_mad_i16 v0, v2, v4, v6 op_sel:[1,0,0,1] clamp", &[0x8000_0000, 3, 4], 0x8000_bbbb),
        ("v_add_u32_sdwa v0, sext(v2), v4 src0_sel:BYTE_1 src1_sel:WORD_1", &[0xfe00, 1 << 16], int(-1)),
        ("v_mov_b32_sdwa v0, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PAD", &[0x181], 0x8100),
        ("v_mov_b32_sdwa v0, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", &[0x181], 0xffff_8100),
        ("v_mov_b32_sdwa v0, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", &[0x181], 0xaaaa_81bb),
        ("v_cvt_f32_f16_sdwa v0, -v2 src0_sel:WORD_1", &[0x3c00_0000], single(-1.0)),
    ]);
    check(rdna(), USUAL, &[
        ("v_add_nc_u16 v0.l, v2.l, v4.h", &[1, 2 << 16], 0xaaaa_0003),
        ("v_cvt_f16_f32 v0.h, v2", &[single(1.0)], 0x3c00_bbbb),
        ("v_mov_b16 v0.h, 0x3c00\n v_fmac_f16 v0.h, v2.l, v4.l", &[0x4000, 0x4200], 0x4700_bbbb),
        ("v_swap_b16 v0.h, v0.l", &[], 0xbbbb_aaaa),
    ]);
}

#[test]
#[rustfmt::skip]
fn packed_and_mixed() {
    let pair = |low, high| single(low) | single(high) << 32;
    check(cdna(), USUAL, &[
        ("v_pk_sub_i16 v0, v2, v4 clamp", &[0x8000_0005, 0x0001_0007], 0x8000_fffe),
        ("v_pk_add_u16 v0, v0, 1 op_sel:[1,0] op_sel_hi:[0,0]", &[], 0xbbbc_aaab),
        ("v_pk_mul_f16 v0, v2, 2.0 op_sel_hi:[1,0] neg_hi:[1,0]", &[0x4000_3c00], 0xc400_4000),
        ("v_pk_add_f32 v[0:1], v[2:3], 1.0 op_sel_hi:[1,0] neg_lo:[1,0]", &[pair(3.0, 5.0)], pair(-2.0, 6.0)),
        ("v_pk_mov_b32 v[0:1], v[2:3], v[0:1] op_sel:[1,0]", &[7 << 32], OLD << 32 | 7),
        ("v_fma_mix_f32 v0, v2, -v4, 0.5 op_sel:[1,0,0] op_sel_hi:[1,1,0]", &[0x4000_0000, 0x4200], single(-5.5)),
        ("v_fma_mixhi_f16 v0, v2, v4, 0", &[single(2.0), single(0.5)], 0x3c00_bbbb),
        ("v_dot2_f32_f16 v0, v2, v4, 1.0 neg_hi:[1,0,0]", &[0x4000_3c00, 0x4400_4200], single(-4.0)),
        ("v_cvt_pkrtz_f16_f32 v0, v2, v4", &[single(1e9), single(-1.0009)], 0xbc00_7bff),
        ("v_cvt_pkrtz_f16_f32 v0, v2, v4 clamp", &[single(1e9), single(-1.0)], 0x3c00),
    ]);
}

#[test]
#[rustfmt::skip]
fn floats() {
    let double = f64::to_bits;
    check(cdna(), USUAL, &[
        ("v_sub_f32 v0, -|v2|, v4", &[single(-2.0), single(1.0)], single(-3.0)),
        ("v_fmamk_f32 v0, v2, 0x41200000, v4", &[single(2.0), single(1.0)], single(21.0)),
        ("v_min_f32 v0, v2, v4", &[0, single(-0.0)], single(-0.0)),
        ("v_max_f32 v0, v2, v4", &[NAN, single(1.0)], single(1.0)),
        ("v_max_f32 v0, v2, v4", &[SIGNALLING, single(1.0)], NAN | 1),
        ("v_med3_f32 v0, v2, v4, v6", &[single(3.0), NAN, single(2.0)], single(2.0)),
        ("v_fract_f32 v0, v2", &[single(-1e-20)], single(1.0) - 1),
        ("v_frexp_exp_i32_f32 v0, v2", &[1], int(-148)),
        ("v_frexp_mant_f64 v[0:1], v[2:3]", &[double(-12.0)], double(-0.75)),
        ("v_ldexp_f32 v0, v2, v4", &[single(3.0), int(-150)], 2),
        ("v_rcp_f32 v0, v2", &[1], single(f32::INFINITY)),
        ("v_exp_f32 v0, v2", &[single(-130.0)], 0),
        ("v_rcp_f16 v0, v2", &[0x7800], 0x200),
        ("v_sin_f32 v0, v2", &[single(100.75)], single(-1.0)),
        ("v_cos_f32 v0, v2", &[single(0.25)], 0),
        ("v_cubeid_f32 v0, v2, v4, v6", &[single(1.0), single(-3.0), single(2.0)], single(3.0)),
        ("v_trig_preop_f64 v[0:1], v[2:3], 0", &[double(1.0)], 0x3fe4_5f30_6dc9_c882),
        ("v_trig_preop_f64 v[0:1], v[2:3], 1", &[double(1.0)], 0x3c94_a7f0_9d5f_47d4),
    ]);
}

#[test]
#[rustfmt::skip]
fn conversions() {
    check(cdna(), USUAL, &[
        ("v_cvt_i32_f32 v0, v2", &[single(-3e9)], int(i32::MIN)),
        ("v_cvt_u32_f32 v0, v2", &[NAN], 0),
        ("v_cvt_rpi_i32_f32 v0, v2", &[single(-2.5)], int(-2)),
        ("v_cvt_f32_ubyte2 v0, v2", &[0x01ff_0203], single(255.0)),
        ("v_cvt_f16_i16 v0, v2", &[0xffff], 0xbc00),
        ("v_cvt_pknorm_i16_f32 v0, v2, v4", &[single(-2.0), single(0.25)], 0x2000_8001),
        ("v_cvt_pk_fp8_f32 v0, v2, v4 op_sel:[0,0,1]", &[single(1.0), single(1000.0)], 0x8040_bbbb),
        ("v_cvt_f32_bf8_sdwa v0, v2 src0_sel:BYTE_2", &[0xc4_0000], single(-2.0)),
        ("v_cvt_pk_f32_fp8 v[0:1], v2", &[0x7f40], single(1.0) | single(240.0) << 32),
    ]);
}

#[test]
#[rustfmt::skip]
fn modes() {
    let (one, tiny) = (single(1.0), single(1e-30));
    check(cdna(), USUAL, &[
        ("v_mul_f32 v0, v2, 1.0", &[1], 1),
        ("v_mul_f32 v0, v2, 1.0 mul:2", &[one], one),
        ("v_mul_f32 v0, v2, 1.0 clamp", &[NAN], 0),
        ("v_add_f32 v0, v2, 1.0 clamp", &[one], one),
    ]);
    // Up for f32, and down for the others.
    check(cdna(), USUAL | 0b1001, &[
        ("v_add_f32 v0, v2, v4", &[one, tiny], one + 1),
        ("v_cvt_f16_f32 v0, v2", &[single(-1.0001)], 0xbc01),
    ]);
    // Denormals are flushed, and neither `ieee` nor `dx10_clamp` is set.
    check(cdna(), 0, &[
        ("v_mul_f32 v0, v2, v4", &[1, single(1e30)], 0),
        ("v_mul_f32 v0, v2, v4", &[tiny, single(-1e-10)], single(-0.0)),
        ("v_mul_f32 v0, v2, 1.0 div:2", &[one], single(0.5)),
        ("v_mul_f32 v0, v2, 1.0 clamp", &[NAN], NAN),
        ("v_max_f32 v0, v2, v4", &[SIGNALLING, one], one),
        ("v_cmp_class_f32 vcc, v2, v4\n v_cndmask_b32 v0, 0, 1, vcc", &[1, 1 << 7], 1),
        ("v_cmp_lt_f32 vcc, 0, v2\n v_cndmask_b32 v0, 0, 1, vcc", &[1], 0),
    ]);
    // `fp16_overflow`.
    check(cdna(), USUAL | 1 << 23, &[
        ("v_cvt_f16_f32 v0, v2", &[single(-1e9)], 0xfbff),
        ("v_cvt_f16_f32 v0, v2", &[single(f32::INFINITY)], 0x7c00),
        ("v_cvt_pk_fp8_f32 v0, v2, v2", &[single(1000.0)], 0xaaaa_7f7f),
    ]);
}
