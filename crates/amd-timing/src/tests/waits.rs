use warpwave_amd_mir::Role;

use super::{Machine, machine};
use crate::insert_waits;

#[test]
fn a_wait_leaves_later_operations_outstanding() {
    machine("gfx942").check(
        insert_waits,
        "global_load_dword v1, v[8:9], off; global_load_dword v2, v[8:9], off; global_store_dword v[8:9], v0, off; \
            +s_waitcnt vmcnt(2); v_mov_b32 v3, v1; v_mov_b32 v4, v1; ds_write_b32 v0, v4; \
            +s_waitcnt vmcnt(1); v_mov_b32 v2, 0
        ds_read_b32 v1, v0; s_load_dword s4, s[0:1], 0; ds_read_b32 v2, v0; +s_waitcnt lgkmcnt(1); v_mov_b32 v3, v1; \
            s_sleep 1; +s_waitcnt lgkmcnt(0); s_mov_b32 s5, s4
        flat_load_dword v1, v[8:9]; flat_load_dword v2, v[8:9]; +s_waitcnt vmcnt(0) lgkmcnt(0); v_mov_b32 v3, v1",
    );
}

#[test]
fn one_wait_serves_uses_that_are_close_together() {
    machine("gfx1100").check(
        insert_waits,
        "ds_load_b32 v1, v0; ds_load_b32 v2, v0; ds_load_b32 v3, v0; +s_waitcnt lgkmcnt(1); v_not_b32 v1, v1; \
            v_not_b32 v2, v2",
    );
}

#[test]
fn only_a_load_of_the_same_queue_overwrites_without_a_wait() {
    machine("gfx1100").check(
        insert_waits,
        "global_load_b32 v1, v[8:9], off; global_load_b32 v1, v[6:7], off; +s_waitcnt vmcnt(0); ds_load_b32 v1, v0
        s_load_b32 s4, s[0:1], 0; +s_waitcnt lgkmcnt(0); s_load_b32 s4, s[2:3], 0",
    );
}

#[test]
fn fences_wait_for_what_is_outstanding_and_merge() {
    machine("gfx1100").check(
        insert_waits,
        "-wait LDS; -wait VECTOR_STORES; s_barrier
        global_store_b32 v[8:9], v0, off; ds_store_b32 v0, v1; -wait LDS; -s_waitcnt vmcnt(3); -wait VECTOR_STORES; \
            +s_waitcnt vmcnt(3) lgkmcnt(0); +s_waitcnt_vscnt null, 0; s_barrier",
    );
    machine("gfx942").check(
        insert_waits,
        "global_load_lds_dword v[8:9], off; +s_waitcnt vmcnt(0); ds_read_b32 v1, v0
        global_load_lds_dword v[8:9], off; -wait LDS; +s_waitcnt vmcnt(0); s_barrier",
    );
}

#[test]
fn paths_merge_and_loops_wait_outside_where_they_can() {
    machine("gfx1100").check(
        insert_waits,
        "global_load_b32 v1, v[8:9], off; to 1 2 | global_load_b32 v2, v[8:9], off; to 2 | \
            +s_waitcnt vmcnt(0); v_mov_b32 v3, v1
        s_load_b32 s4, s[0:1], 0; +s_waitcnt lgkmcnt(0); to 1 | s_add_u32 s5, s5, s4; to 1 2 | s_endpgm
        v_mov_b32 v1, 0; to 1 | +s_waitcnt vmcnt(0); v_mov_b32 v2, v1; global_load_b32 v1, v[8:9], off; to 1 2 | \
            s_endpgm",
    );
}

#[test]
fn a_long_chain_of_back_edges_is_still_covered() {
    let gfx942 = machine("gfx942");
    let steps: String = (1..30).map(|block| format!("s_nop 0; to {} {} | ", block - 1, block + 1)).collect();
    let program = format!("v_mov_b32 v2, v1; to 1 | {steps} global_load_dword v1, v[8:9], off; to 29");
    let mut function = gfx942.parse(&program, '+');
    insert_waits(&mut function);
    assert!(gfx942.print(&function).contains("s_waitcnt vmcnt(0)"));
}

#[test]
fn functions_wait_on_entry_and_before_returning() {
    Machine(machine("gfx1100").0, Role::Callable).check(
        insert_waits,
        "+s_waitcnt 0; global_load_b32 v0, v[0:1], off; call; v_mov_b32 v1, v0; return
        +s_waitcnt 0; s_load_b64 s[16:17], s[0:1], 0; +s_waitcnt lgkmcnt(0); call; \
            -wait VECTOR_STORES; +s_waitcnt_vscnt null, 0; ds_load_b32 v0, v0; +s_waitcnt lgkmcnt(0); return",
    );
}

#[test]
fn a_wave_releases_registers_that_limit_the_occupancy() {
    machine("gfx1100").check(
        insert_waits,
        "v_mov_b32 v99, 0; global_store_b32 v[0:1], v99, off; +s_nop 0; +s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm
        v_mov_b32 v9, 0; global_store_b32 v[0:1], v9, off; s_endpgm
        v_mov_b32 v99, 0; scratch_store_b32 off, v99, off; s_endpgm",
    );
}
