use std::collections::BTreeSet;

use super::{Machine, gfx942, gfx1100, gfx1100_wave64};
use crate::strict::rules;

const CMP: &str = "v_cmp_eq_u32 vcc, v0, v1";
const CMPX: &str = "v_cmpx_eq_u32 vcc, v0, v1";
const MOVE: &str = "v_mov_b32 v0, 1";
const DOT: &str = "v_dot2_f32_f16 v0, v1, v2, v0";
const XDL_2: &str = "v_mfma_f32_4x4x4_16b_f16 v[0:3], v[40:41], v[42:43], v[0:3]";
const XDL_4: &str = "v_mfma_f32_16x16x16_f16 v[0:3], v[40:41], v[42:43], v[0:3]";
const XDL_8: &str = "v_mfma_f32_32x32x8_f16 v[0:15], v[40:41], v[42:43], v[16:31]";
const XDL_16: &str = "v_mfma_f32_32x32x4_2b_f16 v[0:31], v[40:41], v[42:43], 0";
const SGEMM_8: &str = "v_mfma_f32_16x16x4_f32 v[0:3], v40, v41, v[0:3]";
const DGEMM_4: &str = "v_mfma_f64_4x4x4_4b_f64 v[0:1], v[40:41], v[42:43], v[0:1]";
const DGEMM_8: &str = "v_mfma_f64_16x16x4_f64 v[0:7], v[40:41], v[42:43], v[0:7]";
const READ: &str = "v_mov_b32 v50, v0";
const STORE: &str = "global_store_dword v50, v0, s[0:1]";

/// Two instructions, and the wait states that the manual asks for between them.
const GFX942: &[(&str, &str, usize)] = &[
    ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0", "s_getreg_b32 s1, hwreg(HW_REG_MODE)", 2),
    ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", 2),
    ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0", "s_getreg_b32 s1, hwreg(HW_REG_STATUS)", 0),
    ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 28), s0", MOVE, 0),
    ("s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0", MOVE, 2),
    ("s_setvskip s0, 0", "s_getreg_b32 s1, hwreg(HW_REG_MODE)", 2),
    ("s_mov_b32 m0, 1", "s_movrels_b32 s0, s1", 1),
    ("s_mov_b32 m0, 0", "global_load_lds_dword v[0:1], off", 1),
    ("s_mov_b32 m0, 0", "ds_append v0", 0),
    ("s_mov_b32 m0, 0", "s_set_gpr_idx_on s0, gpr_idx(SRC0)", 0),
    ("v_readfirstlane_b32 s1, v9", STORE, 5),
    ("s_mov_b32 s1, 0", STORE, 0),
    ("v_readfirstlane_b32 s1, v9", "v_add_u32 v0, s1, v0", 2),
    ("v_readfirstlane_b32 s1, v9", "s_add_u32 s0, s1, 1", 0),
    (CMP, "v_cndmask_b32 v2, v0, v1, vcc", 2),
    (CMP, "v_addc_co_u32 v2, vcc, v0, v1, vcc", 0),
    ("v_readfirstlane_b32 s1, v9", "v_readlane_b32 s2, v0, s1", 4),
    (CMP, "v_div_fmas_f32 v0, v1, v2, v3", 4),
    (CMP, "v_mov_b32 v0, src_vccz", 5),
    (CMPX, "v_mov_b32_dpp v2, v3 row_shr:1", 5),
    (CMPX, "v_writelane_b32 v2, s0, 1", 4),
    (CMPX, "v_mov_b32 v2, exec_lo", 2),
    (CMPX, MOVE, 0),
    (CMPX, XDL_4, 4),
    ("global_store_dwordx3 v9, v[0:2], s[0:1]", MOVE, 2),
    ("global_store_dwordx2 v9, v[0:1], s[0:1]", MOVE, 0),
    ("buffer_store_dwordx4 v[0:3], off, s[0:3], 0", MOVE, 2),
    ("buffer_store_dwordx4 v[0:3], off, s[0:3], s4", MOVE, 0),
    (MOVE, "v_mov_b32_dpp v2, v0 row_shr:1", 2),
    (MOVE, "v_readlane_b32 s0, v0, 1", 1),
    ("v_add_u16_sdwa v0, v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD", READ, 1),
    ("v_add_u16_sdwa v0, v1, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1", READ, 0),
    ("v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,0,1]", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE", 1),
    ("v_rcp_f32 v0, v1", READ, 1),
    ("v_rcp_f32 v0, v1", "v_sqrt_f32 v2, v0", 0),
    (DOT, DOT, 0),
    (DOT, "v_dot2_f32_f16 v3, v0, v2, v3", 3),
    (DOT, "v_dot2c_f32_f16 v0, v1, v2", 3),
    (DOT, MOVE, 3),
    (DOT, STORE, 3),
    (MOVE, XDL_4, 2),
    (XDL_2, XDL_2, 2),
    (XDL_4, XDL_4, 0),
    (XDL_8, XDL_4, 9),
    (XDL_16, DGEMM_8, 17),
    (SGEMM_8, SGEMM_8, 0),
    (SGEMM_8, DGEMM_8, 8),
    (DGEMM_4, DGEMM_4, 4),
    (DGEMM_8, DGEMM_8, 0),
    (DGEMM_8, SGEMM_8, 9),
    (DGEMM_8, XDL_4, 0),
    (XDL_4, "v_smfmac_f32_16x16x32_f16 v[0:3], v[40:41], v[44:47], v48", 0),
    (XDL_4, "v_smfmac_f32_16x16x32_f16 v[4:7], v[40:41], v[44:47], v0", 7),
    (SGEMM_8, "v_mfma_f32_16x16x4_f32 a[0:3], v0, v41, a[0:3]", 10),
    (XDL_2, READ, 5),
    (XDL_4, MOVE, 7),
    (XDL_8, STORE, 11),
    (XDL_16, READ, 19),
    (XDL_16, "v_accvgpr_read_b32 v50, a0", 0),
    (SGEMM_8, STORE, 10),
    (DGEMM_4, READ, 6),
    (DGEMM_4, STORE, 9),
    (DGEMM_8, READ, 11),
    (DGEMM_8, STORE, 18),
    (XDL_8, "v_mov_b32 v16, 0", 7),
    (DGEMM_4, "v_fma_f64 v[50:51], v[52:53], v[52:53], 0", 2),
];

#[test]
fn gfx942_needs_exactly_the_wait_states_of_its_manual() {
    let own = rules::of(gfx942().isa).iter().filter(|rule| gfx942().isa.has(rule.needs));
    let mut untested: BTreeSet<_> = own.map(|rule| rule.name).collect();
    for &(first, second, states) in GFX942 {
        let apart = |states| format!("{first}; {} {second}", "s_nop 0;".repeat(states));
        gfx942().accepts(&apart(states));
        if states > 0 {
            let cause = gfx942().run(&apart(states - 1)).expect_err(&apart(0));
            assert!(cause.ends_with(&format!("has {}, so add s_nop 0", states - 1)), "{cause}");
            untested.retain(|name| !cause.contains(&format!("({name})")));
        }
    }
    assert_eq!(untested, BTreeSet::new());
}

#[test]
fn a_fault_names_the_rule_the_register_the_producer_and_the_cure() {
    assert_eq!(
        gfx942().run(&format!("v_readfirstlane_b32 s1, v9; s_mov_b32 s0, 0; {STORE}")).unwrap_err(),
        "hazard (VALU write of an SGPR before a memory instruction): s[0:1] is read too soon after \
         `v_readfirstlane_b32 s1, v9`; it needs 5 wait states and has 1, so add s_nop 3"
    );
}

#[test]
fn nops_count_by_their_operand_and_a_call_outlasts_everything() {
    gfx942().refuses(&format!("{XDL_8}; s_nop 9; {READ}"), "has 10");
    gfx942().accepts(&format!("{XDL_8}; s_nop 10; {READ}"));
    gfx942().needs(&format!("{XDL_16}; _; {READ}"), "s_nop 15; s_nop 2", "s_nop 15 and s_nop 2");
    gfx942().accepts(&format!("{XDL_16}; s_setpc_b64 s[30:31]; {READ}"));
}

#[test]
fn a_clause_that_can_be_replayed_keeps_its_sources() {
    let replaying = Machine { xnack: true, ..gfx942() };
    for clause in [
        "s_load_dword s4, s[0:1], 0; _; s_load_dword s0, s[2:3], 0",
        "global_load_dword v4, v[0:1], off; _; global_load_dword v2, v[2:3], off",
        "global_load_dword v0, v[0:1], off; _; global_load_dword v4, v[2:3], off",
        "scratch_store_dword v1, v4, off; scratch_load_dword v1, v5, off; _; scratch_load_dword v9, off, s0",
    ] {
        replaying.needs(clause, "s_nop 0", "XNACK");
        gfx942().accepts(&clause.replace("; _;", ";"));
    }
    replaying.accepts("global_load_dword v4, v0, s[0:1]; s_load_dword s0, s[2:3], 0");
}

#[test]
fn gfx1100_counts_vector_instructions_and_not_nops() {
    let first = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]";
    gfx1100().accepts(&format!("{first}; {first}"));
    let chain = format!("{first}; s_nop 7; _; v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]");
    gfx1100().needs(&chain, "v_nop", "v[0:7] is read");
    gfx1100().needs("v_cmpx_eq_u32 v0, v1; v_nop; _; v_permlanex16_b32 v2, v3, s0, s1", MOVE, "v_cmpx_eq_u32");

    let other = "v_mov_b32 v9, 0;";
    for cure in
        ["s_waitcnt_depctr 0xfff", "ds_store_b32 v8, v8", "v_rcp_f32 v7, v8; v_rcp_f32 v7, v8", &other.repeat(6)]
    {
        gfx1100().needs(&format!("v_rcp_f32 v0, v1; s_waitcnt_depctr 0xfffe; _; {READ}"), cure, "transcendental");
    }
    gfx1100().refuses(&format!("v_rcp_f32 v0, v1; {} {READ}", other.repeat(5)), "v0 is read");
    gfx1100().accepts("v_exp_f16 v0.l, v0.l; v_exp_f16 v0.h, v0.h");
    gfx1100().refuses("v_exp_f16 v0.h, v0.l; v_add_f16 v1.l, v1.l, v0.h", "v0 is read");
}

#[test]
fn gfx1100_has_more_hazards_in_a_wave_of_64() {
    let forwarding = format!("{MOVE}; s_mov_b64 exec, -1; v_mov_b32 v1, 2; _; v_add_f32 v2, v0, v1");
    gfx1100_wave64().needs(&forwarding, "s_waitcnt_depctr 0xfff", "both sides");
    gfx1100_wave64().needs(&forwarding, &"v_nop;".repeat(5), "both sides");
    gfx1100().accepts(&forwarding.replace("; _;", ";"));

    let mask = "v_cndmask_b32 v0, v1, v2, s[2:3]; s_mov_b64 s[2:3], 0; _; s_mov_b32 s4, s3";
    gfx1100_wave64().needs(mask, "s_waitcnt_depctr 0xfffe", "lane mask");
    gfx1100_wave64().accepts(&mask.replace("; _;", ";").replace("s_mov_b64", "v_cmp_eq_u32 s[2:3], 0, v0; s_mov_b64"));
    gfx1100_wave64().accepts("v_cndmask_b32 v0, v1, v2, s[2:3]; v_mov_b32 v0, s8; s_mov_b32 s3, 0; s_mov_b32 s4, s3");
}
