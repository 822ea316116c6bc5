use super::machine;
use crate::{add_delays, form_clauses, pair_duals};

#[test]
fn independent_instructions_in_different_banks_pair() {
    machine("gfx1100").check(
        pair_duals,
        "-v_and_b32 v0, 0x100, v4; +v_dual_mov_b32 v1, v2 :: v_dual_and_b32 v0, 0x100, v4; \
            s_mov_b32 s0, 0; -v_mov_b32 v1, v2
        -v_sub_f32 v0, v2, v3; -v_add_f32 v1, v6, v7; +v_dual_subrev_f32 v0, v3, v2 :: v_dual_add_f32 v1, v6, v7
        -v_mov_b32 v0, 0; v_not_b32 v2, v3; -v_mov_b32 v1, v2; +v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, v2",
    );
}

#[test]
fn others_stay_single() {
    machine("gfx1100").check(
        pair_duals,
        "v_mov_b32 v0, 0; v_mov_b32 v2, 0
        v_mov_b32 v0, 0; v_mov_b32 v1, v0
        v_mov_b32 v0, 0x100; v_mov_b32 v1, 0x200
        v_mov_b32 v0, 0; s_mov_b32 exec_lo, s0; v_mov_b32 v1, 0
        v_cndmask_b32 v0, s0, v2, vcc_lo; v_mov_b32 v1, s1
        v_and_b32 v0, 1, v2; v_and_b32 v1, 1, v3",
    );
}

#[test]
fn accesses_from_one_base_form_a_clause() {
    machine("gfx1100").check(
        form_clauses,
        "+s_clause 1; global_load_b32 v0, v8, s[0:1]; global_load_b32 v1, v9, s[0:1]; global_load_b32 v2, v9, s[2:3]; \
            ds_load_b32 v3, v8; ds_load_b32 v4, v8",
    );
}

#[test]
fn one_hint_serves_two_stalls() {
    machine("gfx1100").check(
        add_delays,
        "v_mov_b32 v0, 0; +s_delay_alu 0xa1; v_not_b32 v1, v0; \
            v_mov_b32 v2, 0; v_not_b32 v3, v2; v_not_b32 v4, v0",
    );
}
