use warpwave_sim::Class;

use super::{gfx942, gfx1100};

#[test]
fn a_fault_names_the_register_the_load_and_the_wait() {
    let cause = gfx942().run("ds_read_b64 v[2:3], v0; ds_read_b32 v4, v0; v_mov_b32 v5, v3").unwrap_err();
    assert_eq!(
        cause,
        "v3 is read while `ds_read_b64 v[2:3], v0` may still be outstanding; it needs s_waitcnt lgkmcnt(1) first"
    );
}

#[test]
fn a_destination_is_neither_read_nor_written_before_its_wait() {
    for (load, user, cure) in [
        ("global_load_dword v1, v[2:3], off", "v_mov_b32 v4, v1", "vmcnt(0)"),
        ("global_load_dword v1, v[2:3], off", "v_mov_b32 v1, 0", "vmcnt(0)"),
        ("global_load_dword v1, v[2:3], off", "ds_read_b32 v1, v0", "vmcnt(0)"),
        ("global_load_dword a1, v[2:3], off", "v_accvgpr_read_b32 v1, a1", "vmcnt(0)"),
        ("global_atomic_add v1, v[2:3], v4, off sc0", "ds_write_b32 v0, v1", "vmcnt(0)"),
        ("ds_bpermute_b32 v1, v2, v3", "v_fmac_f32 v1, v2, v3", "lgkmcnt(0)"),
        ("s_load_dwordx2 s[2:3], s[0:1], 0", "s_add_u32 s4, s3, 1", "lgkmcnt(0)"),
        ("s_load_dwordx2 vcc, s[0:1], 0", "v_div_fmas_f32 v0, v1, v2, v3", "lgkmcnt(0)"),
        ("s_load_dword s2, s[0:1], 0", "s_load_dword s2, s[0:1], 4", "lgkmcnt(0)"),
        ("flat_load_dword v1, v[2:3]", "flat_load_dword v1, v[4:5]", "vmcnt(0) lgkmcnt(0)"),
    ] {
        gfx942().needs(&format!("{load}; _; {user}"), &format!("s_waitcnt {cure}"), cure);
    }
    let dual = "ds_load_b32 v3, v0; _; v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v3";
    gfx1100().needs(dual, "s_waitcnt_lgkmcnt null, 0", "v3 is read");
}

#[test]
fn loads_of_one_kind_return_in_order() {
    let loads = "global_load_dword v1, v0, s[0:1]; scratch_load_dword v2, v0, off; s_waitcnt vmcnt(1)";
    gfx942().accepts(&format!("{loads}; v_mov_b32 v3, v1"));
    gfx942().refuses(&format!("{loads}; v_mov_b32 v3, v2"), "vmcnt(0)");
    let twice = "ds_read_b32 v1, v0; ds_read_b32 v1, v2; s_waitcnt lgkmcnt(1); _; v_mov_b32 v3, v1";
    gfx942().needs(twice, "s_waitcnt lgkmcnt(0)", "`ds_read_b32 v1, v2`");
}

#[test]
fn scalar_loads_return_in_any_order_and_prove_nothing_about_lds() {
    let scalar = "s_load_dword s2, s[0:1], 0";
    gfx942().refuses(&format!("{scalar}; s_load_dword s3, s[0:1], 4; s_waitcnt lgkmcnt(1); s_mov_b32 s4, s2"), "s2");
    gfx942().refuses(&format!("ds_read_b32 v1, v0; {scalar}; s_waitcnt lgkmcnt(1); v_mov_b32 v2, v1"), "v1");
    gfx942()
        .accepts(&format!("ds_read_b32 v1, v0; {scalar}; ds_write_b32 v0, v0; s_waitcnt lgkmcnt(1); v_mov_b32 v2, v1"));
}

#[test]
fn stores_share_the_loads_counter_only_on_gfx9() {
    let wait = "s_waitcnt vmcnt(1); v_mov_b32 v2, v1";
    gfx942().accepts(&format!("global_load_dword v1, v0, s[0:1]; global_store_dword v0, v0, s[0:1]; {wait}"));
    gfx1100().refuses(&format!("global_load_b32 v1, v0, s[0:1]; global_store_b32 v0, v0, s[0:1]; {wait}"), "vmcnt(0)");
    gfx1100().refuses("global_load_b32 v1, v0, s[0:1]; s_waitcnt_vscnt null, 0; v_mov_b32 v2, v1", "vmcnt(0)");
}

#[test]
fn flat_loads_count_twice_and_are_in_order_only_on_gfx11() {
    gfx942().refuses("flat_load_dword v1, v[2:3]; s_waitcnt vmcnt(0); v_mov_b32 v4, v1", "lgkmcnt(0)");
    gfx1100().refuses("flat_load_b32 v1, v[2:3]; s_waitcnt lgkmcnt(0); v_mov_b32 v4, v1", "vmcnt(0)");
    let wait = "s_waitcnt vmcnt(1) lgkmcnt(1); v_mov_b32 v5, v1";
    gfx942().refuses(&format!("flat_load_dword v1, v[2:3]; flat_load_dword v4, v[2:3]; {wait}"), "v1");
    gfx1100().accepts(&format!("flat_load_b32 v1, v[2:3]; flat_load_b32 v4, v[2:3]; {wait}"));
}

#[test]
fn only_loads_of_one_kind_can_fill_the_halves_of_a_register_together() {
    gfx1100().accepts("ds_load_u16_d16 v1, v0; ds_load_u16_d16_hi v1, v2");
    let mixed = "ds_load_u16_d16 v1, v0; _; global_load_d16_hi_b16 v1, v0, s[0:1]";
    gfx1100().needs(mixed, "s_waitcnt lgkmcnt(0)", "v1 is written");
}

#[test]
fn a_full_counter_stalls_until_the_oldest_returns() {
    let after = |stores| format!("ds_read_b32 v1, v0; {} v_mov_b32 v2, v1", "ds_write_b32 v0, v0;".repeat(stores));
    gfx942().refuses(&after(14), "lgkmcnt(14)");
    gfx942().accepts(&after(15));
    let loads = "global_load_dword v2, v0, s[0:1];".repeat(20);
    let program = format!("global_load_dword v1, v0, s[0:1]; {loads} s_waitcnt vmcnt(21); _; v_mov_b32 v3, v1");
    gfx942().needs(&program, "s_waitcnt vmcnt(20)", "vmcnt(20)");
}

#[test]
fn time_passes_at_waits_and_for_results() {
    let cycles = |program| gfx942().run(program).unwrap();
    let (vector, global) = (Class::Vector.cost(), Class::Global.cost());
    assert_eq!(cycles("v_mov_b32 v1, 0; v_mov_b32 v2, v3"), 2 * vector.0);
    assert_eq!(cycles("v_mov_b32 v1, 0; v_mov_b32 v2, v1"), vector.1 + vector.0);
    assert_eq!(cycles("s_cmp_eq_u32 s0, 0; s_cselect_b32 s1, 1, 2"), Class::Scalar.cost().1 + Class::Scalar.cost().0);
    let loads = "global_load_dword v1, v0, s[0:1]; global_load_dword v2, v0, s[0:1]";
    assert_eq!(gfx942().run(&format!("{loads}; s_waitcnt vmcnt(1)")), Ok(global.1));
    assert_eq!(gfx942().run(&format!("{loads}; s_waitcnt vmcnt(0)")), Ok(global.0 + global.1));
}
