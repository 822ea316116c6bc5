use warpwave_code_object::Field;

use crate::harness::{STORE, Test};

/// An instruction, `s[4:5]`, `s[6:7]` and `scc` before it, and `s[8:9]` and `scc` after. `s[8:9]` starts as 0x10.
type Case = (&'static str, u64, u64, bool, u64, bool);

const ONES: u64 = 0xffff_ffff;

const CASES: &[Case] = &[
    ("s_add_u32 s8, s4, s6", ONES, 2, false, 1, true),
    ("s_addc_u32 s8, s4, s6", ONES, 0, true, 0, true),
    ("s_sub_u32 s8, s4, s6", 1, 2, false, ONES, true),
    ("s_subb_u32 s8, s4, s6", 5, 4, true, 0, false),
    ("s_add_i32 s8, s4, s6", ONES, 2, true, 1, false),
    ("s_add_i32 s8, s4, s6", 0x7fff_ffff, 1, false, 0x8000_0000, true),
    ("s_sub_i32 s8, s4, s6", 0x8000_0000, 1, false, 0x7fff_ffff, true),
    ("s_addk_i32 s8, 0xfffe", 0, 0, true, 14, false),
    ("s_mulk_i32 s8, 0xffff", 0, 0, true, 0xffff_fff0, true),
    ("s_lshl3_add_u32 s8, s4, s6", 0x2000_0001, 1, false, 9, true),
    ("s_mul_hi_i32 s8, s4, s6", ONES, 2, false, ONES, false),
    ("s_mul_hi_u32 s8, s4, s6", ONES, ONES, false, ONES - 1, false),
    ("s_min_i32 s8, s4, s6", ONES, 1, false, ONES, true),
    ("s_min_u32 s8, s4, s6", ONES, 1, true, 1, false),
    ("s_abs_i32 s8, s4", 0x8000_0000, 0, false, 0x8000_0000, true),
    ("s_absdiff_i32 s8, s4, s6", 0x8000_0000, 1, false, 0x7fff_ffff, true),
    ("s_lshl_b32 s8, s4, s6", 2, 63, true, 0, false),
    ("s_lshl_b64 s[8:9], s[4:5], s6", 3, 64 + 63, false, 1 << 63, true),
    ("s_ashr_i32 s8, s4, s6", 0x8000_0000, 4, false, 0xf800_0000, true),
    ("s_bfe_i32 s8, s4, s6", 0xa50, 0x4_0008, false, 0xffff_fffa, true),
    ("s_bfe_u32 s8, s4, s6", ONES, 4, true, 0, false),
    ("s_bfe_i64 s[8:9], s[4:5], s6", 0x8000_0000, 0x20_0000, false, !0x7fff_ffff, true),
    ("s_bfe_u64 s[8:9], s[4:5], s6", u64::MAX, 0x40_0004, false, u64::MAX >> 4, true),
    ("s_bfm_b64 s[8:9], s4, s6", 33, 4, false, 0x1f_ffff_fff0, false),
    ("s_clz_i32_u32 s8, s4", 0, 0, false, ONES, false),
    ("s_clz_i32_u64 s8, s[4:5]", 1 << 32, 0, false, 31, false),
    ("s_cls_i32 s8, s4", 0xffff_0000, 0, false, 16, false),
    ("s_cls_i32 s8, s4", ONES, 0, false, ONES, false),
    ("s_ctz_i32_b64 s8, s[4:5]", 1 << 40, 0, false, 40, false),
    ("s_ff0_i32_b32 s8, s4", ONES, 0, false, ONES, false),
    ("s_bcnt0_i32_b32 s8, s4", 7, 0, false, 29, true),
    ("s_brev_b32 s8, s4", 3, 0, false, 0xc000_0000, false),
    ("s_bitset1_b64 s[8:9], s4", 33, 0, false, 1 << 33 | 0x10, false),
    ("s_bitreplicate_b64_b32 s[8:9], s4", 0x8000_0005, 0, false, 3 << 62 | 0x33, false),
    ("s_wqm_b32 s8, s4", 0x0402, 0, false, 0x0f0f, true),
    ("s_quadmask_b32 s8, s4", 0x0402, 0, false, 5, true),
    ("s_pack_lh_b32_b16 s8, s4, s6", 0x1111_2222, 0x3333_4444, false, 0x3333_2222, false),
    ("s_nor_b32 s8, s4, s6", 0xffff_0000, 0xffff, true, 0, false),
    ("s_cmov_b32 s8, s4", 1, 0, false, 0x10, false),
    ("s_cselect_b64 s[8:9], s[4:5], -1", 1, 0, false, u64::MAX, false),
    ("s_cmp_lt_i32 s4, s6", ONES, 0, false, 0x10, true),
    ("s_cmp_lg_u64 s[4:5], s[6:7]", 1 << 63, 0, false, 0x10, true),
    ("s_cmpk_eq_i32 s4, 0xffff", ONES, 0, false, 0x10, true),
    ("s_cmpk_eq_u32 s4, 0xffff", ONES, 0, true, 0x10, false),
    ("s_bitcmp0_b64 s[4:5], s6", 1 << 40, 8, false, 0x10, true),
    ("s_mov_b32 m0, 2; s_movrels_b32 s8, s4", 1, 9, false, 9, false),
    ("s_mov_b32 m0, 4; s_movreld_b32 s4, s6", 1, 9, false, 9, false),
];

#[test]
fn instructions_give_their_results_and_conditions() {
    for &(instruction, a, b, scc, result, scc_after) in CASES {
        let words = [a & ONES, a >> 32, b & ONES, b >> 32, 0x10, 0];
        let moves: String =
            (4..).zip(words).map(|(register, word)| format!("s_mov_b32 s{register}, {word};")).collect();
        let text = format!(
            "{moves} s_cmp_eq_u32 1, {}; {instruction}; s_cselect_b32 s10, 1, 0; v_mov_b32 v2, s8; v_mov_b32 v3, s9;
             v_mov_b32 v4, s10; global_store_b96 v1, v[2:4], s[20:21]",
            u8::from(scc)
        );
        for test in Test::each(&text) {
            test.threads(1).buffer(&[0; 3]).gives(&[result as u32, (result >> 32) as u32, scc_after.into()]);
        }
    }
}

#[test]
fn saveexec_keeps_the_old_mask_and_narrows_the_new() {
    for test in Test::each(&format!("s_and_saveexec_b64 s[4:5], 6; v_mov_b32 v2, s4; {STORE}")) {
        test.gives(&[0, 15, 15, 0]);
    }
    for test in Test::each(&format!("s_and_not0_wrexec_b64 s[4:5], 6; v_mov_b32 v2, s4; {STORE}")) {
        test.gives(&[9, 0, 0, 9]);
    }
}

#[test]
fn a_relative_move_stays_within_the_declared_registers() {
    Test::on("gfx942", "s_mov_b32 m0, 38; s_movrels_b32 s8, s4").faults("m0 selects s42");
}

#[test]
fn the_mode_starts_as_the_descriptor_says_and_can_be_set() {
    let read = format!("s_getreg_b32 s4, hwreg(HW_REG_MODE, 0, 10); v_mov_b32 v2, s4; {STORE}");
    let fields = [(Field::RoundMode16And64, 2), (Field::DenormMode32, 3), (Field::IeeeMode, 1)];
    for (change, mode) in [
        ("s_nop 0", 0x238),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 3), 9", 0x224),
        ("s_denorm_mode 12; s_round_mode 1", 0x2c1),
    ] {
        for test in Test::each(&format!("{change}; {read}")) {
            test.with(&fields).gives(&[mode; 4]);
        }
    }
}
