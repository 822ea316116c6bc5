use crate::{check, check_faults, launch_modules, module};

const VARIABLES: &str = "
    .global .align 16 .u32 data[4] = {0x8081FF7F, 2, 3, 4};
    .const .u32 fixed = 7;
    .shared .align 16 .b8 tile[32];
    .shared .align 8 .b64 gate;
    .extern .shared .align 16 .b8 dynamic[];";

#[test]
fn narrow_loads_extend_and_vectors_keep_their_order() {
    check(VARIABLES, "ld.global.s8 %r0, [data+1];", 1, |_| u32::MAX);
    check(VARIABLES, "ld.global.nc.u16 %r0, [data+2];", 1, |_| 0x8081);
    let body = "ld.global.v4.u32 {_, %r1, %r2, %r3}, [data]; st.shared.v4.u8 [tile], {%r3, %r2, %r1, 1};
        ld.shared.u32 %r0, [tile];";
    check(VARIABLES, body, 1, |_| 0x0102_0304);
}

#[test]
fn moves_pack_and_unpack() {
    check("", "mov.b64 %d1, {1, 0x30002}; mov.b64 {%h0, %h1, %h2, %h3}, %d1; mov.b32 %r0, {%h3, %h0};", 1, |_| {
        0x1_0003
    });
    let body = ".reg .b128 q; mov.b128 q, {5, 6}; st.global.b128 [data], q; ld.global.u32 %r0, [data+8];";
    check(VARIABLES, body, 1, |_| 6);
}

#[test]
fn generic_addresses_reach_every_space() {
    for (space, name) in [("shared", "tile"), ("local", "slot"), ("global", "data")] {
        let body = format!(
            ".local .u32 slot; cvta.{space}.u64 %d1, {name}; st.u32 [%d1], 9; cvta.to.{space}.u64 %d2, %d1;
            isspacep.{space} %p0, %d1; isspacep.const %p1, %d1; @%p0 ld.{space}.u32 %r0, [%d2]; @%p1 trap;"
        );
        check(VARIABLES, &body, 1, |_| 9);
    }
    check(
        VARIABLES,
        "cvta.param.u64 %d1, out; ld.u64 %out, [%d1]; cvta.const.u64 %d1, fixed; ld.u32 %r0, [%d1];",
        1,
        |_| 7,
    );
}

#[test]
fn wrong_accesses_fault() {
    let rows = [
        ("ld.global.u32 %r0, [%out+64];", "outside argument 0"),
        ("ld.global.u32 %r0, [data+16];", "outside variable data"),
        ("ld.global.v2.u32 {%r0, %r1}, [%out+4];", "misaligned"),
        ("st.shared.u16 [tile+1], 0;", "misaligned"),
        ("st.shared.u8 [tile], 0; st.shared.u8 [dynamic+63], 0; st.shared.u8 [dynamic+64], 0;", "offset 96 is outside"),
        (".local .u32 a; mov.u64 %d1, a; ld.local.u32 %r0, [%d1+4];", "outside the stack"),
        (".param .b32 a; .param .b32 b; st.param.b32 [a+4], 0;", "outside the variable"),
        ("mov.u64 %d1, out; ld.param.u32 %r0, [%d1+8];", "outside parameter out"),
        ("ld.const.u32 %r0, [fixed+4];", "outside variable fixed"),
        ("cvta.const.u64 %d1, fixed; st.u32 [%d1], 0;", "read-only"),
        ("st.param.u32 [out], 0;", "read-only"),
        ("mov.u64 %d1, tile; ld.u32 %r0, [%d1];", "in no buffer"),
        ("cvta.shared.u64 %d1, tile; cvt.u32.u64 %r1, %d1; ld.shared.u32 %r0, [%r1];", "outside shared memory"),
        (".local .u32 a; cvta.local.u64 %d1, a; red.add.u32 [%d1], 1;", "on local memory"),
        ("mbarrier.arrive.shared.b64 _, [gate];", "no initialised mbarrier"),
    ];
    check_faults(VARIABLES, 1, &rows);
}

#[test]
fn a_fault_names_its_thread_and_instruction() {
    let body = "mad.wide.u32 %d1, %t, 8, %out; ld.global.u32  %r0,\n[%d1];";
    check_faults("", 70, &[(body, "thread [35, 0, 0]\n  at a.ptx:8: ld.global.u32 %r0, [%d1];")]);
}

#[test]
fn nothing_starts_as_zero() {
    for body in ["mov.b32 %r0, %r5;", "ld.shared.u8 %r0, [tile];", ".local .u8 a; ld.local.u8 %r0, [a];"] {
        assert!(launch_modules(&[&module(VARIABLES, body)], 4).1.iter().all(|&word| word != 0), "{body}");
    }
}

#[test]
fn atomic_operations_give_the_old_value_and_leave_the_new() {
    let rows: [(&str, u32, &str, u32); 13] = [
        ("add.u32", 5, "-7", -2i32 as u32),
        ("min.s32", 5, "-7", -7i32 as u32),
        ("min.u32", 5, "-7", 5),
        ("xor.b32", 5, "6", 3),
        ("inc.u32", 5, "5", 0),
        ("inc.u32", 4, "5", 5),
        ("dec.u32", 0, "9", 9),
        ("dec.u32", 5, "9", 4),
        ("acq_rel.gpu.cas.b32", 5, "5, 8", 8),
        ("cas.b32", 5, "4, 8", 5),
        ("add.f32", 1.5f32.to_bits(), "2.0", 3.5f32.to_bits()),
        ("add.f32", 1, "0f00000001", 0),
        ("add.noftz.f16x2", 0x3C00_0001, "0x3C000001", 0x4000_0002),
    ];
    for (operation, old, operands, new) in rows {
        let body = format!(
            "st.global.u32 [data], {old}; atom.global.{operation} %r1, [data], {operands};
            setp.ne.u32 %p0, %r1, {old}; @%p0 trap; ld.global.u32 %r0, [data];"
        );
        check(VARIABLES, &body, 1, |_| new);
    }
}

#[test]
fn a_copy_arrives_only_when_its_group_is_waited_for() {
    let copies = "cp.async.ca.shared.global [tile], [data+4], 4; cp.async.commit_group;
        cp.async.cg.shared.global.L2::128B [tile+16], [data], 16, 12; cp.async.commit_group;";
    for (wait, offset, value, arrived) in [(2, 0, 2, 0), (1, 0, 2, 1), (1, 24, 3, 0), (0, 24, 3, 1), (0, 28, 0, 1)] {
        let body = format!(
            "{copies} cp.async.wait_group {wait}; ld.shared.u32 %r1, [tile+{offset}];
            setp.eq.u32 %p0, %r1, {value}; selp.u32 %r0, 1, 0, %p0;"
        );
        check(VARIABLES, &body, 1, |_| arrived);
    }
}

#[test]
fn a_bulk_copy_completes_its_mbarrier() {
    let body = "setp.eq.u32 %p0, %t, 40; @%p0 mbarrier.init.shared.b64 [gate], 1; bar.sync 0;
        @%p0 mbarrier.arrive.expect_tx.shared::cta.b64 _, [gate], 16;
        @%p0 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [data], 16, [gate];
        wait: mbarrier.try_wait.parity.shared.b64 %p1, [gate], 0; @!%p1 bra wait;
        ld.shared.u32 %r0, [tile+12];";
    check(VARIABLES, body, 64, |_| 4);
}

#[test]
fn a_load_costs_its_latency_only_when_its_result_is_used() {
    let cycles = |body| launch_modules(&[&module(VARIABLES, body)], 32).0.stats.cycles;
    assert!(cycles("ld.global.u32 %r1, [data];") < 100 && cycles("ld.global.u32 %r0, [data];") > 300);
}
