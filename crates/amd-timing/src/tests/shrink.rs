use super::machine;
use crate::shrink;

#[test]
fn vector_instructions_take_32_bits_where_they_can() {
    machine("gfx1100").check(
        shrink,
        "-v_sub_f32_e64 v0, v1, s0; +v_subrev_f32_e32 v0, s0, v1
        -v_cmp_lt_i32_e64 vcc_lo, v1, 5; +v_cmp_gt_i32_e32 vcc_lo, 5, v1
        v_cmp_lt_i32_e64 s0, v1, v2; v_add_f32_e64 v0, -v1, v2; v_add_f16_e64 v200.l, v1.l, v2.l
        v_add_co_ci_u32_e64 v0, null, v1, v2, vcc_lo
        -v_fma_f32 v0, v1, s2, v0; +v_fmac_f32_e32 v0, s2, v1
        -v_fma_f32 v0, v1, v2, 0x41000000; +v_fmaak_f32 v0, v1, v2, 0x41000000
        -v_fma_f32 v0, 0x41000000, v1, v2; +v_fmamk_f32 v0, v1, 0x41000000, v2",
    );
}

#[test]
fn scalar_instructions_avoid_literals() {
    machine("gfx942").check(
        shrink,
        "-s_mov_b32 s0, -300; +s_movk_i32 s0, 0xfed4; -s_mov_b32 s1, 0x80000000; +s_brev_b32 s1, 1
        -s_add_i32 s0, 300, s0; +s_addk_i32 s0, 300; s_add_i32 s1, s0, 300
        -s_cmp_lt_u32 0xffff, s0; +s_cmpk_gt_u32 s0, 0xffff; s_cmp_lt_i32 s0, 0xffff",
    );
}

#[test]
fn tests_for_zero_reuse_scc() {
    machine("gfx942").check(
        shrink,
        "s_and_b32 s0, s1, 3; -s_cmp_lg_u32 s0, 0; s_cselect_b32 s2, s3, s4
        s_and_b32 s0, s1, 3; -s_cmp_eq_u32 s0, 0; -s_cselect_b32 s2, s3, s4; +s_cselect_b32 s2, s4, s3; -to 1 2; +to 2 1
        s_and_b32 s0, s1, 3; s_cmp_eq_u32 s0, 0; s_addc_u32 s2, s3, 0
        s_and_b32 s0, s1, 3; s_mov_b32 s0, s5; s_cmp_lg_u32 s0, 0
        s_and_b64 s[0:1], s[2:3], 3; s_cmp_lg_u32 s0, 0",
    );
}
