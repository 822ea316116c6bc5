//! Loads and stores that go or move, and those that must not.

mod random;

use warpwave_interpreter::Argument;
use warpwave_ir::{Cfg, Dominators};
use warpwave_lower::{Loops, share_slots};

use crate::harness::Optimized;

const PRELUDE: &str = r#"
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
@table = constant { i16, [3 x i32], ptr } { i16 7, [3 x i32] [i32 10, i32 20, i32 30], ptr @square }
@squares = constant [4 x i32] [i32 0, i32 1, i32 4, i32 9]
@shared = addrspace(3) global [4 x i32] zeroinitializer
define i32 @square(i32 %x) noinline {
  %y = mul i32 %x, %x
  ret i32 %y
}
define void @bump(ptr %p) noinline {
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %p
  ret void
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.unroll.disable"}
"#;

/// Checks the body for several `%n`. `%p` and `%q` may alias as far as the optimiser knows, and `%r` is `noalias`.
fn optimized(body: &str) -> Optimized {
    let optimized =
        Optimized::new(&format!("{PRELUDE}define i32 @f(ptr %p, ptr %q, ptr noalias %r, i32 %n) {{\n{body}\n}}"));
    for n in [0, 1, 2, 3, 6] {
        let [p, q, r] = [1, 65, 129].map(|first| Argument::Buffer((first..first + 64).collect()));
        assert!(optimized.check(&[p, q, r, Argument::Bits(n)]));
    }
    optimized
}

/// The loads that are left where `between` separates a store to `address` from a load of it.
fn loads_across(address: &str, between: &str) -> usize {
    let body =
        format!("store i32 %n, ptr {address}, !tbaa !5\n{between}\n%x = load i32, ptr {address}, !tbaa !5\nret i32 %x");
    optimized(&body).count("load")
}

/// A loop of `%n + 1` rounds that counts in `%i`. The body ends in the block `%latch`.
fn looping(before: &str, body: &str) -> Optimized {
    optimized(&format!(
        "entry:\n{before}\nbr label %loop
         loop:\n%i = phi i32 [0, %entry], [%next, %latch]\n{body}
         %next = add i32 %i, 1
         %more = icmp ult i32 %i, %n
         br i1 %more, label %loop, label %exit, !llvm.loop !7
         exit:\nret i32 0"
    ))
}

fn count_in_loops(optimized: &Optimized, keyword: &str) -> usize {
    let (function, cfg) = (optimized.function(), Cfg::new(optimized.function()));
    let loops = Loops::find(&cfg, &Dominators::new(&cfg)).unwrap();
    let inside = cfg.order().iter().filter(|&&block| loops.depth(block) > 0).flat_map(|&block| &function.blocks[block]);
    inside.filter(|&&value| function.op(value).keyword() == keyword).count()
}

#[test]
fn a_load_passes_writes_to_other_memory() {
    assert_eq!(loads_across("%p", "store i32 1, ptr %r"), 0);
    assert_eq!(loads_across("%p", "%a = getelementptr i8, ptr %p, i64 4\nstore i32 1, ptr %a"), 0);
    assert_eq!(loads_across("%p", "store float 1.0, ptr %q, !tbaa !6"), 0);
    assert_eq!(loads_across("%r", "store i32 1, ptr addrspace(3) @shared"), 0);
    assert_eq!(loads_across("%p", "%a = getelementptr {i32, i32}, ptr %p, i32 %n, i32 1\nstore i32 1, ptr %a"), 0);
}

#[test]
fn a_load_stays_behind_what_may_write_its_place() {
    assert_eq!(loads_across("%p", "store i32 1, ptr %q"), 1);
    assert_eq!(loads_across("%p", "store i8 1, ptr %q, !tbaa !4"), 1);
    assert_eq!(loads_across("%p", "%a = getelementptr i8, ptr %p, i64 3\nstore i8 1, ptr %a"), 1);
    assert_eq!(loads_across("%p", "%a = getelementptr i32, ptr %p, i32 %n\nstore i32 1, ptr %a"), 1);
    assert_eq!(loads_across("%r", "call void @bump(ptr %r)"), 1);
}

#[test]
fn synchronisation_orders_even_noalias_memory() {
    for between in ["fence acq_rel", "%old = atomicrmw add ptr %p, i32 1 acquire", "store volatile i32 1, ptr %p"] {
        assert_eq!(loads_across("%r", between), 1, "{between}");
        let stores =
            optimized(&format!("store i32 1, ptr %r\n{between}\nstore i32 2, ptr %r\nret i32 0")).count("store");
        assert_eq!(stores, 2 + usize::from(between.starts_with("store")));
    }
}

#[test]
fn stores_on_both_sides_of_a_branch_meet_in_a_phi() {
    let optimized = optimized(
        "%c = icmp eq i32 %n, 1
         br i1 %c, label %a, label %b
         a:\ncall void @bump(ptr %q)\nstore i32 5, ptr %p\nstore i8 0, ptr %r\nbr label %join
         b:\nstore i32 %n, ptr %p\nbr label %join
         join:\n%x = load i32, ptr %p\nret i32 %x",
    );
    assert_eq!(optimized.count("load"), 0);
}

#[test]
fn constants_and_memsets_are_read() {
    let optimized = optimized(
        "%x = load i32, ptr getelementptr (i8, ptr @table, i64 8)
         %callee = load ptr, ptr getelementptr (i8, ptr @table, i64 16)
         %y = call i32 %callee(i32 %x)
         call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 40, i1 false)
         %a = getelementptr i8, ptr %p, i64 20
         %z = load i32, ptr %a
         %sum = add i32 %y, %z
         ret i32 %sum",
    );
    assert_eq!(optimized.count("load"), 0);
}

#[test]
fn a_copy_of_a_constant_goes_unless_it_is_written() {
    let allocas = |write: &str| {
        let body = format!(
            "%copy = alloca [4 x i32], align 4
             call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 @squares, i64 16, i1 false)
             {write}
             %index = and i32 %n, 3
             %a = getelementptr i32, ptr %copy, i32 %index
             %x = load i32, ptr %a
             ret i32 %x"
        );
        optimized(&body).count("alloca")
    };
    assert_eq!([allocas(""), allocas("store i32 8, ptr %copy")], [0, 1]);
}

#[test]
fn stores_that_nothing_reads_go() {
    let stores = |body: &str| optimized(body).count("store");
    assert_eq!(stores("store i32 1, ptr %p\nstore i32 2, ptr %q\nstore i64 3, ptr %p\nret i32 0"), 2);
    assert_eq!(stores("store i32 1, ptr %p\n%x = load i32, ptr %q\nstore i32 3, ptr %p\nret i32 %x"), 2);
    assert_eq!(stores("%x = load i32, ptr %p\nstore i32 %x, ptr %p\nret i32 %x"), 0);
    assert_eq!(
        stores("%s = alloca [8 x i32]\n%a = getelementptr i32, ptr %s, i32 %n\nstore i32 1, ptr %a\nret i32 0"),
        0
    );
}

#[test]
fn a_choice_between_references_frees_both() {
    let start =
        "%a = alloca i32\n%b = alloca i32\nstore i32 2, ptr %a\nstore i32 %n, ptr %b\n%c = icmp ult i32 %n, 2\n";
    let by_select = "%s = select i1 %c, ptr %a, ptr %b\nstore i32 9, ptr %s\n%x = load i32, ptr %a\nret i32 %x";
    let by_phi = "br i1 %c, label %l, label %m\nl:\nbr label %j\nm:\nbr label %j
                  j:\n%s = phi ptr [%b, %l], [%p, %m]\n%x = load i32, ptr %s\nret i32 %x";
    for rest in [by_select, by_phi] {
        assert_eq!(optimized(&format!("{start}{rest}")).count("alloca"), 0);
    }
}

#[test]
fn invariant_work_leaves_a_loop() {
    let body = |to: &str| {
        format!(
            "%x = load i32, ptr %p\n%y = udiv i32 1000, %x\n%a = getelementptr i32, ptr {to}, i32 %i
             store i32 %y, ptr %a\nbr label %latch\nlatch:"
        )
    };
    let (apart, aliased) = (looping("", &body("%r")), looping("", &body("%q")));
    assert_eq!([count_in_loops(&apart, "load"), count_in_loops(&apart, "udiv")], [0, 0]);
    assert_eq!([count_in_loops(&aliased, "load"), count_in_loops(&aliased, "udiv")], [1, 1]);
}

#[test]
fn what_may_fail_stays_behind_its_guard() {
    let optimized = looping(
        "%far = getelementptr i8, ptr %p, i64 4096",
        "%t = getelementptr i32, ptr %q, i32 %i\n%flag = load i32, ptr %t\n%c = icmp eq i32 %flag, 0
         br i1 %c, label %rare, label %latch
         rare:\n%x = load i32, ptr %far\n%y = udiv i32 7, %n\n%z = add i32 %x, %y
         %a = getelementptr i32, ptr %r, i32 %i\nstore i32 %z, ptr %a\nbr label %latch\nlatch:",
    );
    assert_eq!([count_in_loops(&optimized, "load"), count_in_loops(&optimized, "udiv")], [2, 1]);
}

#[test]
fn a_sum_in_memory_becomes_a_value() {
    let accesses = |sum: &str, branch: &str| {
        let body = format!(
            "%a = getelementptr i32, ptr %p, i32 %i\n%x = load i32, ptr %a\n%old = load i32, ptr {sum}
             %new = add i32 %old, %x\n%c = icmp ult i32 %new, 77\n{branch}
             store:\nstore i32 %new, ptr {sum}\nbr label %latch\nlatch:"
        );
        let optimized = looping("", &body);
        [count_in_loops(&optimized, "load"), count_in_loops(&optimized, "store")]
    };
    assert_eq!(accesses("%r", "br label %store"), [1, 0]);
    // The loop may read the sum another way, or not store at all.
    assert_eq!(accesses("%q", "br label %store"), [1, 1]);
    assert_eq!(accesses("%r", "br i1 %c, label %store, label %latch"), [1, 1]);
}

#[test]
fn a_loop_that_never_stores_gets_no_store_at_its_exit() {
    let optimized = looping(
        "",
        "%a = getelementptr i32, ptr %p, i32 %i\n%x = load i32, ptr %a\n%old = load i32, ptr %r
         %c = icmp eq i32 %x, %old\nbr i1 %c, label %exit, label %store
         store:\nstore i32 %x, ptr %r\nbr label %latch\nlatch:",
    );
    assert_eq!([count_in_loops(&optimized, "store"), optimized.count("store")], [1, 1]);
}

#[test]
fn only_a_kernel_knows_that_no_thread_writes_what_it_only_reads() {
    let loads = |convention: &str| {
        let source = format!(
            "define {convention} void @f(ptr noalias %in, ptr %out) {{
               %x = load i32, ptr %in\nfence acq_rel\n%y = load i32, ptr %in\n%z = mul i32 %x, %y
               store i32 %z, ptr %out\nret void
             }}"
        );
        Optimized::new(&source).count("load")
    };
    assert_eq!([loads("ptx_kernel"), loads("")], [1, 2]);
}

#[test]
fn the_arrays_of_inlined_calls_share_memory_in_an_unrolled_loop() {
    let helper = |name: &str, byte: u8| {
        format!(
            "define internal i32 @{name}(i32 %n) alwaysinline {{
               %s = alloca [8 x i32]\ncall void @llvm.memset.p0.i64(ptr %s, i8 {byte}, i64 32, i1 false)
               %i = and i32 %n, 7\n%a = getelementptr i32, ptr %s, i32 %i\nstore i32 %n, ptr %a
               %x = load i32, ptr %s\nret i32 %x
             }}\n"
        )
    };
    let caller = "define i32 @f(i32 %n) {
        entry:\n%own = alloca [8 x i32]\ncall void @llvm.lifetime.start.p0(ptr %own)
        %k = and i32 %n, 7\n%a = getelementptr i32, ptr %own, i32 %k\nstore i32 %n, ptr %a\nbr label %loop
        loop:\n%i = phi i32 [0, %entry], [%next, %loop]
        %x = load volatile i32, ptr %a\n%y = call i32 @first(i32 %x)\n%z = call i32 @second(i32 %y)
        store i32 %z, ptr %a\n%next = add i32 %i, 1\n%more = icmp ult i32 %i, 2\nbr i1 %more, label %loop, label %exit
        exit:\ncall void @llvm.lifetime.end.p0(ptr %own)\nret i32 %z
    }";
    let source = format!("{PRELUDE}{}{}{caller}", helper("first", 1), helper("second", 2));
    let mut optimized = Optimized::new(&source);
    assert_eq!(optimized.count("alloca"), 3);
    share_slots(optimized.function_mut());
    assert_eq!(optimized.count("alloca"), 2);
    assert!((0..9).all(|n| optimized.check(&[Argument::Bits(n)])));
}
