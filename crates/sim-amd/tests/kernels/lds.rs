use warpwave_amd_isa::Generation;
use warpwave_code_object::Field;

use crate::harness::{STORE, Test};

#[test]
fn pairs_count_their_offsets_in_elements() {
    for (store, first, second) in [
        ("ds_store_2addr_b32 v1, v0, v1 offset0:4 offset1:200", 16, 800),
        ("ds_store_2addr_stride64_b32 v1, v0, v1 offset0:1 offset1:3", 256, 768),
        ("ds_storexchg_2addr_rtn_b32 v[6:7], v1, v0, v1 offset0:8 offset1:4", 32, 16),
    ] {
        let load = format!(
            "ds_load_b32 v2, v1 offset:{first}; ds_load_b32 v3, v1 offset:{second}; v_lshl_or_b32 v2, v3, 8, v2"
        );
        Test::each(&format!("{store}; {load}; {STORE}")).iter().for_each(|test| test.gives(&[0, 0x401, 0x802, 0xc03]));
    }
    let text = "global_load_b128 v[4:7], v1, s[20:21]; ds_store_b128 v1, v[4:7] offset:8;
                ds_load_2addr_b64 v[4:7], v1 offset0:2 offset1:1; global_store_b128 v1, v[4:7], s[20:21]";
    Test::each(text).into_iter().for_each(|test| test.threads(1).buffer(&[1, 2, 3, 4]).gives(&[3, 4, 1, 2]));
}

#[test]
fn an_address_wraps_with_its_offset() {
    let text = format!(
        "s_mov_b32 m0, 4; ds_store_addtid_b32 v0 offset:4; v_or_b32 v3, -16, v1; ds_load_b32 v2, v3 offset:24; {STORE}"
    );
    Test::each(&text).iter().for_each(|test| test.gives(&[0, 1, 2, 3]));
}

#[test]
fn atomics_return_what_the_lane_before_left() {
    for (atomic, results) in [
        ("ds_add_rtn_u32 v2, v3, v0", [5, 5, 6, 8]),
        ("ds_rsub_rtn_u32 v2, v3, v4", [5, 4, 5, 4]),
        ("ds_mskor_rtn_b32 v2, v3, v4, v1", [5, 4, 4, 12]),
        ("ds_wrap_rtn_b32 v2, v3, v4, v4", [5, 14, 5, 14]),
        ("ds_cmpstore_rtn_b32 v2, v3, v4, v5", [5, 9, 9, 9]),
        ("ds_cmpst_rtn_b32 v2, v3, v5, v4", [5, 9, 9, 9]),
        ("s_mov_b32 m0, 0; ds_append v2; ds_append v2", [9; 4]),
        ("s_mov_b32 m0, 0; ds_consume v2; ds_consume v2", [1; 4]),
    ] {
        let text = format!("v_mov_b32 v3, 0; v_mov_b32 v4, 9; v_mov_b32 v5, 5; ds_store_b32 v3, v5; {atomic}; {STORE}");
        Test::each(&text).iter().for_each(|test| test.gives(&results));
    }
}

#[test]
fn float_addition_follows_the_denormal_mode() {
    for test in Test::each(&format!("ds_store_b32 v1, v0; ds_add_f32 v1, v0; ds_load_b32 v2, v1; {STORE}")) {
        test.gives(&[0; 4]);
        test.with(&[(Field::DenormMode32, 3)]).gives(&[0, 2, 4, 6]);
    }
}

#[test]
fn atomics_of_different_waves_do_not_race() {
    let text = format!(
        "v_mov_b32 v3, 0; ds_store_b32 v1, v3; s_barrier; ds_add_u32 v3, v0; s_barrier; ds_load_b32 v2, v3; {STORE}"
    );
    Test::each(&text).into_iter().for_each(|test| test.threads(100).gives(&[4950; 100]));
}

#[test]
fn lanes_exchange_values() {
    for (exchange, results) in [
        ("ds_bpermute_b32 v2, v1, v3 offset:4", [9, 10, 11, 0]),
        ("ds_permute_b32 v2, v1, v3 offset:4", [0, 8, 9, 10]),
        ("ds_swizzle_b32 v2, v3 offset:0x8036", [10, 9, 11, 8]),
        ("ds_swizzle_b32 v2, v3 offset:0x041f", [9, 8, 11, 10]),
        ("ds_swizzle_b32 v2, v3 offset:0xc420", [0, 8, 9, 10]),
        ("ds_swizzle_b32 v2, v3 offset:0xe01c", [8, 10, 9, 11]),
    ] {
        Test::each(&format!("v_or_b32 v3, 8, v0; {exchange}; {STORE}")).iter().for_each(|test| test.gives(&results));
    }
}

#[test]
fn only_gfx9_permutes_across_the_halves_of_a_wave() {
    for test in Test::each(&format!("ds_bpermute_b32 v2, v1, v0 offset:128; {STORE}")) {
        let flip = if test.isa.generation() == Generation::Gfx9 { 32 } else { 0 };
        test.threads(64).gives(&(0..64).map(|lane| lane ^ flip).collect::<Vec<_>>());
    }
}
