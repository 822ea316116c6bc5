use warpwave_amd_mir::Setting;

use super::{gfx1100_wave64, machine};
use crate::pad_hazards;

#[test]
fn cdna_gets_just_the_missing_wait_states() {
    machine("gfx942").check(
        pad_hazards,
        "v_readfirstlane_b32 s0, v0; s_mov_b32 s4, 0; +s_nop 3; global_load_dword v1, v0, s[0:1]
        v_cmp_eq_u32 vcc, v0, v1; +s_nop 1; v_cndmask_b32 v0, v1, v2, vcc
        v_add_co_u32 v0, vcc, v0, v2; v_addc_co_u32 v1, vcc, v1, v3, vcc
        v_cmp_eq_u32 vcc, v0, v1; +s_nop 3; v_div_fmas_f32 v0, v1, v2, v3
        v_mov_b32 v0, 0; +s_nop 1; v_mov_b32 v1, v0 row_shr:1
        v_mov_b32 v0, 0; +s_nop 0; v_readlane_b32 s0, v0, 1; +s_nop 3; v_readlane_b32 s1, v0, s0
        v_rcp_f32 v0, v0; v_rcp_f32 v1, v0; +s_nop 0; v_mov_b32 v2, v1
        global_store_dwordx4 v[8:9], v[0:3], off; +s_nop 1; v_mov_b32 v2, 0
        s_mov_b32 m0, s0; +s_nop 0; global_load_lds_dword v[8:9], off
        v_dot4c_i32_i8 v0, v1, v2; v_dot4c_i32_i8 v0, v3, v4; +s_nop 2; v_mov_b32 v1, v0
        s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0; +s_nop 1; s_getreg_b32 s1, hwreg(HW_REG_MODE)",
    );
}

#[test]
fn matrix_results_are_forwarded_only_to_the_same_accumulator() {
    let product = "v_mfma_f32_32x32x8_f16 v[0:15], v[32:33], v[34:35], v[0:15]";
    let programs = format!(
        "v_mov_b32 v32, 0; +s_nop 1; {product}; {product}; +s_nop 10; v_mov_b32 v40, v3
        {product}; +s_nop 8; v_mfma_f32_16x16x16_f16 v[0:3], v[32:33], v[34:35], v[0:3]
        {product}; +s_nop 10; ds_read_b32 v1, v40
        {product}; +s_nop 5; return"
    );
    machine("gfx942").check(pad_hazards, &programs);
}

#[test]
fn hazards_are_followed_along_edges() {
    machine("gfx942").check(
        pad_hazards,
        "v_readfirstlane_b32 s0, v0; to 1 2 | s_nop 7; to 2 | +s_nop 3; global_load_dword v1, v0, s[0:1]
        s_nop 0; to 1 | +s_nop 0; v_mov_b32 v1, v0 row_shr:1; v_mov_b32 v0, v2; to 1 2 | s_endpgm",
    );
}

#[test]
fn clauses_stay_replayable_under_xnack() {
    let mut gfx942 = machine("gfx942");
    gfx942.check(pad_hazards, "s_load_dword s4, s[0:1], 0; s_load_dword s0, s[0:1], 4");
    gfx942.0.xnack = Setting::Any;
    gfx942.check(
        pad_hazards,
        "s_load_dword s4, s[0:1], 0; s_load_dword s5, s[0:1], 4; +s_nop 0; s_load_dword s0, s[0:1], 8
        global_load_dword v0, v[0:1], off; to 1 | +s_nop 0; global_load_dword v4, v[2:3], off",
    );
}

#[test]
fn rdna_gets_its_cures() {
    machine("gfx1100").check(
        pad_hazards,
        "v_rcp_f32 v0, v0; s_mov_b32 s0, 0; to 1 | +s_waitcnt_depctr depctr_va_vdst(0); \
            v_mov_b32 v1, v0; v_mov_b32 v2, v0
        v_rcp_f32 v0, v0; v_rcp_f32 v1, v1; v_rcp_f32 v2, v2; v_mov_b32 v3, v0
        v_cmpx_eq_u32 v0, v1; +v_mov_b32_e64 v3, v3; v_permlane16_b32 v2, v3, s0, s1
        v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]; +v_nop; \
            v_wmma_f16_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]",
    );
}

#[test]
fn waves_of_64_get_theirs() {
    gfx1100_wave64().check(
        pad_hazards,
        "v_mov_b32 v0, 0; s_mov_b64 exec, s[0:1]; v_mov_b32 v1, 0; v_mov_b32 v3, v0; \
            +s_waitcnt_depctr depctr_va_vdst(0); v_add_f32 v2, v0, v1
        v_cndmask_b32 v0, v1, v2, s[2:3]; s_mov_b64 s[2:3], 0; +s_waitcnt_depctr depctr_sa_sdst(0); s_mov_b64 s[2:3], 1
        v_cndmask_b32 v0, v1, v2, vcc; v_cmp_eq_u32 vcc, v0, v1; +s_waitcnt_depctr depctr_va_vcc(0)
        v_cndmask_b32 v0, v1, v2, s[2:3]; v_mov_b32 v1, s8; s_mov_b64 s[2:3], 0",
    );
}
