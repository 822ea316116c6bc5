use crate::{check, check_faults};

const SHARED: &str = ".shared .u32 lock, total; .shared .u32 cells[128]; .shared .b64 gate;";

#[test]
fn shuffles_keep_to_their_segments() {
    check("", "shfl.sync.up.b32 %r0, %t, 3, 0x1800, -1;", 32, |t| if t % 8 >= 3 { t - 3 } else { t });
    check("", "shfl.sync.down.b32 %r0|%p0, %t, 3, 0x181F, -1; @!%p0 mov.u32 %r0, 99;", 32, |t| {
        if t % 8 < 5 { t + 3 } else { 99 }
    });
    check("", "shfl.sync.bfly.b32 %r0, %t, 5, 31, -1;", 64, |t| t ^ 5);
    check("", "shfl.sync.idx.b32 %r0, %t, 18, 0x101F, -1;", 32, |t| t / 16 * 16 + 2);
}

#[test]
fn votes_and_reductions_count_only_their_members() {
    let halves = "setp.lt.u32 %p0, %t, 16; selp.b32 %r1, 0xFFFF, 0xFFFF0000, %p0; setp.lt.u32 %p1, %t, 18;";
    let check =
        |body, [low, high]: [u32; 2]| check("", &format!("{halves} {body}"), 20, |t| if t < 16 { low } else { high });
    check("vote.sync.ballot.b32 %r0, !%p1, %r1;", [0, 0xC_0000]);
    check("vote.sync.all.pred %p2, %p1, %r1; selp.u32 %r0, 1, 0, %p2;", [1, 0]);
    check("redux.sync.add.u32 %r0, %t, %r1;", [120, 70]);
    check("sub.s32 %r2, %t, 5; redux.sync.min.s32 %r0, %r2, %r1;", [-5i32 as u32, 11]);
    check("match.any.sync.b32 %r0, %r1, -1;", [0xFFFF, 0xF_0000]);
    check("match.all.sync.b32 %r0|%p2, %r1, -1;", [0, 0]);
    check("elect.sync %r0|%p2, %r1;", [0, 16]);
}

#[test]
fn an_exchange_joins_lanes_from_different_functions() {
    let swap = ".func (.param .b32 r) swap() { .reg .b32 v; shfl.sync.bfly.b32 v, 7, 1, 31, -1; st.param.b32 [r], v; }";
    let body = ".param .b32 r; and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra even;
        call (r), swap; ld.param.u32 %r0, [r]; bra done;
        even: shfl.sync.bfly.b32 %r0, %t, 1, 31, -1; done:";
    check(swap, body, 32, |t| if t % 2 == 0 { 7 } else { t - 1 });
}

#[test]
fn lanes_meet_again_wherever_their_blocks_lie() {
    let body = "mov.u32 %r1, 0; bra head;
        join: activemask.b32 %r0; bra done;
        cold: add.u32 %r1, %r1, 1;
        head: setp.lt.u32 %p0, %r1, %t; @!%p0 bra join; bra cold;
        done:";
    check("", body, 32, |_| u32::MAX);
}

#[test]
fn a_spin_lock_works_within_and_between_warps() {
    let body = "setp.eq.u32 %p0, %t, 0; @%p0 st.shared.u32 [lock], 0; @%p0 st.shared.u32 [total], 0; bar.sync 0;
        spin: atom.acquire.cta.shared.cas.b32 %r1, [lock], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra spin;
        ld.shared.u32 %r2, [total]; add.u32 %r2, %r2, %t; st.shared.u32 [total], %r2;
        membar.cta; st.volatile.shared.u32 [lock], 0;
        bar.sync 0; ld.shared.u32 %r0, [total];";
    check(SHARED, body, 70, |_| 69 * 70 / 2);
}

#[test]
fn a_thread_may_wait_for_a_later_one_with_plain_loads() {
    let body = "setp.eq.u32 %p0, %t, 0; @!%p0 bra give;
        spin: ld.global.u32 %r0, [%out+4]; setp.eq.u32 %p0, %r0, 0; @%p0 bra spin; give: mov.u32 %r0, 5;";
    check("", body, 2, |_| 5);
}

/// Each thread writes its cell, then reads that of thread `%t ^ distance`.
fn swap_cells(meeting: &str, distance: u32) -> String {
    format!(
        "mov.u32 %r1, cells; mad.lo.u32 %r2, %t, 4, %r1; st.shared.u32 [%r2], %t; {meeting}
        xor.b32 %r3, %t, {distance}; mad.lo.u32 %r2, %r3, 4, %r1; ld.shared.u32 %r0, [%r2];"
    )
}

#[test]
fn meetings_order_shared_memory() {
    check(SHARED, &swap_cells("bar.warp.sync -1;", 1), 64, |t| t ^ 1);
    check(SHARED, &swap_cells("shr.u32 %r4, %t, 6; barrier.sync %r4, 64;", 32), 128, |t| t ^ 32);
    let producers = "setp.ge.u32 %p0, %t, 32; @%p0 bar.arrive 3, 64; @%p0 exit; bar.sync 3, 64;";
    check(SHARED, &swap_cells(producers, 32), 64, |t| if t < 32 { t + 32 } else { 0 });
    let mbarrier = "setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [gate], 64; bar.sync 0;";
    let wait =
        "mbarrier.arrive.shared.b64 %d1, [gate]; wait: mbarrier.test_wait.shared.b64 %p1, [gate], %d1; @!%p1 bra wait;";
    check(SHARED, &format!("{mbarrier} {}", swap_cells(wait, 33)), 64, |t| t ^ 33);
    check_faults(SHARED, 64, &[(&swap_cells("", 1), "race"), (&swap_cells("bar.warp.sync -1;", 32), "race")]);
}

#[test]
fn barriers_reduce_and_do_not_wait_for_threads_that_have_exited() {
    let start = "setp.ge.u32 %p0, %t, 40; @%p0 exit; setp.lt.u32 %p0, %t, 35;";
    let check = |body, value| check("", &format!("{start} {body}"), 96, |t| if t < 40 { value } else { 0 });
    check("bar.red.popc.u32 %r0, 0, %p0;", 35);
    check("bar.red.and.pred %p1, 0, %p0; selp.u32 %r0, 1, 2, %p1;", 2);
    check("barrier.red.or.aligned.pred %p1, 0, !%p0; selp.u32 %r0, 1, 2, %p1;", 1);
}

#[test]
fn meetings_that_cannot_happen_fault() {
    let rows = [
        ("bar.sync 0, 96;", "waits for 96 threads, and only 64 arrive"),
        ("shr.u32 %r1, %t, 5; bar.sync %r1;", "barrier 0 cannot complete"),
        ("bar.sync 16;", "there is no barrier 16"),
        ("bar.sync 0, 40;", "not a multiple of 32"),
        ("bar.warp.sync 0xFFFF;", "lane 16 is not in the member mask"),
        ("setp.eq.u32 %p0, %t, 3; @%p0 bar.warp.sync -1; bar.sync 0;", "cannot complete"),
        ("setp.eq.u32 %p0, %t, 3; @%p0 exit; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [0];", "all 32 lanes"),
    ];
    check_faults("", 64, &rows);
}
