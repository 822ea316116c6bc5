use super::machine;
use crate::{insert_waits, pad_hazards};

#[test]
fn an_export_holds_its_sources_and_exec() {
    machine("gfx900").check(
        insert_waits,
        "exp mrt0 v0, v1, off, off; v_mov_b32 v2, v1; +s_waitcnt expcnt(0); v_mov_b32 v1, 0
        exp mrt0 v0, v1, off, off; +s_waitcnt expcnt(0); s_mov_b64 exec, s[0:1]",
    );
}

#[test]
fn an_interpolation_waits_for_its_parameters_itself() {
    machine("gfx1100").check(
        insert_waits,
        "lds_param_load v2, attr0.x; lds_param_load v3, attr0.y; \
            -v_interp_p10_f32 v4, v2, v0, v2 wait_exp:7; +v_interp_p10_f32 v4, v2, v0, v2 wait_exp:1
        lds_param_load v2, attr0.x; +s_waitcnt expcnt(0); v_mov_b32 v0, v2",
    );
}

#[test]
fn samples_and_loads_write_in_no_order() {
    machine("gfx1100").check(
        insert_waits,
        "image_sample v0, v8, s[0:7], s[8:11] dmask:1 dim:1D; +s_waitcnt vmcnt(0); global_load_b32 v0, v8, s[0:1]
        global_load_b32 v0, v8, s[0:1]; +s_waitcnt vmcnt(0); image_sample v0, v8, s[0:7], s[8:11] dmask:1 dim:1D
        image_load v0, v8, s[0:7] dmask:1 dim:1D; global_load_b32 v0, v8, s[0:1]",
    );
}

#[test]
fn a_parameter_waits_for_earlier_users_of_its_register() {
    machine("gfx1100").check(
        pad_hazards,
        "v_mov_b32 v1, v0; v_mov_b32 v2, 0; -lds_param_load v0, attr0.x; +lds_param_load v0, attr0.x wait_vdst:1
        v_mov_b32 v1, v0; v_rcp_f32 v2, v3; lds_param_load v0, attr0.x wait_vdst:0
        ds_store_b32 v0, v1; +s_waitcnt_depctr depctr_vm_vsrc(0); \
            -lds_param_load v0, attr0.x; +lds_param_load v0, attr0.x wait_vdst:15",
    );
}

#[test]
fn an_interpolation_reads_m0_late() {
    machine("gfx900").check(pad_hazards, "s_mov_b32 m0, s0; +s_nop 0; v_interp_p1_f32 v2, v0, attr0.x");
}

#[test]
fn gfx1150_yields_after_exports() {
    machine("gfx1150").check(
        pad_hazards,
        "+s_setprio 2; exp pos0 v0, off, off, off; exp pos1 v0, off, off, off done; \
            +s_setprio 0; +s_nop 0; +s_nop 0; s_endpgm",
    );
}
