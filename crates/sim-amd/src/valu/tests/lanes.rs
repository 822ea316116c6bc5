//! Lane masks, exchanges between lanes, and registers that `m0` chooses.

use warpwave_amd_isa::Register;

use super::{cdna, rdna, wide_rdna};
use crate::mode::Mode;
use crate::wave::Wave;

/// What a lane that does not write keeps.
const KEPT: u32 = 999;

/// `v0` in some lanes, when `v2` is 100 more than the lane's number.
#[track_caller]
fn check(wave: &mut Wave, text: &str, expected: &[(usize, u32)]) {
    wave.fill(0, |_| KEPT.into()).fill(2, |lane| 100 + lane as u64).run(text);
    let got: Vec<_> = expected.iter().map(|&(lane, _)| (lane, wave.vector[0][lane])).collect();
    assert_eq!(got, expected, "{text}");
}

#[test]
fn dpp_controls() {
    let cases: [(&str, &[_]); 14] = [
        ("quad_perm:[3,0,0,1]", &[(4, 107), (7, 105)]),
        ("row_shl:2", &[(13, 115), (14, KEPT)]),
        ("row_shr:2", &[(17, KEPT), (18, 116)]),
        ("row_shr:2 bound_ctrl:1", &[(17, 0)]),
        ("row_ror:3", &[(17, 130), (20, 117)]),
        ("wave_shl:1", &[(15, 116), (63, KEPT)]),
        ("wave_rol:1", &[(63, 100)]),
        ("wave_shr:1", &[(0, KEPT), (32, 131)]),
        ("wave_ror:1", &[(0, 163)]),
        ("row_mirror", &[(17, 130)]),
        ("row_half_mirror", &[(17, 122)]),
        ("row_bcast:15 row_mask:0xa", &[(20, 115), (40, KEPT), (50, 147)]),
        ("row_bcast:31 bank_mask:0x2", &[(20, KEPT), (32, KEPT), (53, 131)]),
        ("row_newbcast:5", &[(40, 137)]),
    ];
    for (control, expected) in cases {
        check(&mut cdna(), &format!("v_mov_b32_dpp v0, v2 {control}"), expected);
    }
    check(&mut rdna(), "v_sub_nc_u32_dpp v0, v2, v2 row_xmask:5", &[(16, 5), (17, 3)]);
    check(&mut rdna(), "v_mov_b32_dpp v0, v2 dpp8:[7,6,5,4,3,2,1,1]", &[(8, 115), (15, 109)]);
}

#[test]
fn reading_an_inactive_lane() {
    let wave = &mut rdna();
    wave.set_exec(!(1 << 3));
    check(wave, "v_mov_b32_dpp v0, v2 row_share:3", &[(0, KEPT), (16, 119)]);
    check(wave, "v_mov_b32_dpp v0, v2 row_share:3 bound_ctrl:1", &[(0, 0), (3, KEPT)]);
    check(wave, "v_mov_b32_dpp v0, v2 row_share:3 fi:1", &[(0, 103), (3, KEPT)]);
    check(wave, "v_mov_b32_dpp v0, v2 dpp8:[3,3,3,3,3,3,3,3]", &[(0, 0), (8, 111)]);
    check(wave, "v_permlanex16_b32 v0, v2, 0x32, 5", &[(0, 118), (8, 121), (16, 102), (17, KEPT)]);
    check(wave, "v_permlane16_b32 v0, v2, 0x32, 5 op_sel:[1,0]", &[(1, 103), (24, 121)]);
}

#[test]
fn single_lanes() {
    let wave = &mut wide_rdna();
    check(wave, "v_permlane64_b32 v0, v2", &[(1, 133), (33, 101)]);
    check(wave, "v_mbcnt_lo_u32_b32 v0, -1, 0\n v_mbcnt_hi_u32_b32 v0, -1, v0", &[(0, 0), (32, 32), (63, 63)]);
    wave.set_exec(1 << 40);
    check(wave, "v_readfirstlane_b32 s0, v2\n v_writelane_b32 v0, s0, 3", &[(3, 140), (40, KEPT)]);
    assert_eq!(wave.run("v_readlane_b32 s1, v2, s0").scalar[1], 100 + 140 % 64);
}

#[test]
fn masks_have_zeros_for_inactive_lanes() {
    let mut wave = cdna();
    wave.fill(2, |lane| lane as u64).set_exec(0xff00_0000_0000_00f0);
    assert_eq!(wave.run("v_cmp_lt_u32 vcc, 5, v2").vcc(), 0xff00_0000_0000_00c0);
    assert_eq!(wave.run("v_sub_co_u32 v0, vcc, v2, 6").vcc(), 0x30);
    assert_eq!(wave.run("v_addc_co_u32 v1, s[0:1], -1, 0, vcc").pair(0), 0x30);
    assert_eq!(wave.vector[1][3..7], [0, 0, 0, u32::MAX]);
    wave.run("v_cmpx_gt_i64 s[0:1], 5, v[2:3]");
    assert_eq!((wave.exec(), wave.pair(0)), (0x10, 0x10));
}

#[test]
fn a_wave_of_32_writes_one_register_of_a_mask() {
    let mut wave = rdna();
    wave.scalar[1] = 77;
    wave.fill(2, |lane| if lane == 2 { 0x7fc0_0000 } else { 0 }).run("v_cmp_nlt_f32 s0, v2, 1.0\n v_cmpx_o_f32 v2, v2");
    assert_eq!((wave.scalar[0], wave.scalar[1], wave.exec(), wave.vcc()), (4, 77, 0xffff_fffb, 0));
}

#[test]
fn both_halves_read_before_either_writes() {
    let wave = &mut rdna();
    wave.fill(0, |_| 7 << 32 | 5).run("v_dual_mov_b32 v0, v1 :: v_dual_add_nc_u32 v1, 1, v0");
    assert_eq!(wave.value(0, 9), 6 << 32 | 7);
    assert_eq!(wave.run("v_swap_b32 v0, v1").value(0, 9), 7 << 32 | 6);
}

#[test]
fn m0_chooses_registers() {
    let m0 = usize::from(Register::M0);
    let wave = &mut rdna();
    wave.scalar[m0] = 2;
    check(wave, "v_movreld_b32 v8, v2\n v_movrels_b32 v0, v8", &[(1, 101)]);
    assert_eq!(wave.vector[10][1], 101);
    let fault = wave.try_run("v_movrels_b32 v0, v126").unwrap_err();
    assert_eq!(fault.to_string(), "m0 selects v128, but the kernel declares 128 VGPRs");

    let wave = &mut cdna();
    wave.mode.set(Mode::GPR_INDEXING, 1, 1);
    wave.scalar[m0] = 1 << 13 | 2;
    check(wave, "v_sub_u32 v0, v0, v0", &[(1, KEPT - 101)]);
}
