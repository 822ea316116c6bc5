use warpwave_ir::DataLayout;
use warpwave_ptx::{Options, compile};
use warpwave_reader::{ReadOptions, read};

use crate::{assert_fails, assert_has, instructions, options, ptx};

#[track_caller]
fn check(processor: &str, instruction: &str, expected: &[&str]) {
    let off_stack = if instruction.contains("%p") { ", !noalias.addrspace !0" } else { "" };
    let source = format!("define void @f(ptr %p) {{\n{instruction}{off_stack}\nret void\n}}\n!0 = !{{i32 5, i32 6}}");
    assert_eq!(instructions(&ptx(&source, &options(processor)).unwrap()), expected);
}

#[test]
fn orderings_follow_the_memory_model() {
    check("sm_70", "load atomic i32, ptr %p seq_cst, align 4", &["fence.sc.sys;", "ld.acquire.sys.b32 r0, [a0];"]);
    check(
        "sm_70",
        "store atomic i32 1, ptr %p syncscope(\"block\") release, align 4",
        &["st.release.cta.b32 [a0], 1;"],
    );
    check("sm_70", "atomicrmw or ptr %p, i32 1 syncscope(\"device\") monotonic", &["red.relaxed.gpu.or.b32 [a0], 1;"]);
    check("sm_70", "cmpxchg ptr %p, i32 1, i32 2 release acquire", &["atom.acq_rel.sys.cas.b32 r0, [a0], 1, 2;"]);
    check("sm_80", "fence syncscope(\"cluster\") acquire", &["fence.acq_rel.gpu;"]);
    check("sm_90", "fence syncscope(\"cluster\") seq_cst", &["fence.sc.cluster;"]);
    check("sm_90", "fence syncscope(\"singlethread\") seq_cst", &[]);
}

#[test]
fn shared_memory_has_the_scope_of_its_cluster_only_where_another_block_may_come() {
    let fence = |convention: &str, call: &str| {
        let source = format!(
            "@count = addrspace(3) global i32 undef
            define {convention} void @f() {{
              atomicrmw add ptr addrspace(3) @count, i32 1 seq_cst
              {call}
              ret void
            }}"
        );
        let source = source + if call.contains("@other") { "declare void @other()" } else { "" };
        instructions(&ptx(&source, &options("sm_90")).unwrap()).remove(0)
    };
    assert_eq!(fence("ptx_kernel", ""), "fence.sc.cta;");
    assert_eq!(fence("", ""), "fence.sc.cluster;");
    assert_eq!(fence("ptx_kernel", "call void @other()"), "fence.sc.cluster;");
    assert_eq!(fence("ptx_kernel", "call void @llvm.nvvm.barrier.cluster.wait()"), "fence.sc.cluster;");
}

#[test]
fn a_sum_that_indexes_a_variable_gives_up_its_constant() {
    for (base, flags, folds) in [("@tile", "inbounds", true), ("@tile", "", false), ("%p", "inbounds", false)] {
        let source = format!(
            "@tile = addrspace(3) global [64 x i32] undef
            define i32 @f(ptr addrspace(3) %p, i32 %i) {{
              %sum = add i32 %i, 5
              %slot = getelementptr {flags} i32, ptr addrspace(3) {base}, i32 %sum
              %r = load i32, ptr addrspace(3) %slot
              ret i32 %r
            }}"
        );
        assert_eq!(ptx(&source, &options("sm_90")).unwrap().contains("+20]"), folds, "{base} {flags}");
    }
}

#[test]
fn older_processors_order_with_membar() {
    check("sm_60", "load atomic i32, ptr %p acquire, align 4", &["ld.volatile.b32 r0, [a0];", "membar.sys;"]);
    let expected = ["membar.gl;", "atom.exch.b32 r0, [a0], 1;"];
    check("sm_50", "atomicrmw xchg ptr %p, i32 1 syncscope(\"device\") release", &expected);
}

#[test]
fn an_unknown_scope_is_an_error() {
    let source = "define void @f() {\nfence syncscope(\"agent\") acquire\nret void\n}";
    assert_fails(ptx(source, &options("sm_90")), "\"agent\"");
}

#[test]
fn eight_halves_move_as_four_words() {
    let body = "%v = load volatile <8 x half>, ptr %p, align 16";
    check("sm_90", body, &["ld.volatile.v4.b32 {r0, r1, r2, r3}, [a0];"]);
}

#[test]
fn only_restricted_read_only_pointers_use_the_constant_path() {
    let source = "
        define ptx_kernel void @f(ptr noalias readonly %in, ptr readonly %aliased, ptr %out) {
          %field = getelementptr i32, ptr %in, i64 3
          %x = load i32, ptr %field
          %y = load i16, ptr %aliased
          store volatile i32 %x, ptr %out
          store volatile i16 %y, ptr %out
          ret void
        }";
    assert_has(&ptx(source, &options("sm_80")).unwrap(), &["ld.global.nc.b32", "+12];", "ld.global.b16"]);
}

#[test]
fn a_dynamic_stack_raises_the_version() {
    let source = "
        define void @f(i64 %n, ptr %out) {
          %p = alloca i8, i64 %n, align 16
          store ptr %p, ptr %out
          ret void
        }";
    assert_has(&ptx(source, &options("sm_80")).unwrap(), &[".version 7.3", "alloca.u64", ", 16;", "cvta.local.u64"]);
    assert_fails(ptx(source, &Options { ptx_version: Some(70), ..options("sm_80") }), "needs PTX 7.3");
}

#[test]
fn short_pointers_widen_before_they_become_generic() {
    let source = "define ptr @f(ptr addrspace(3) %p) {\n%r = addrspacecast ptr addrspace(3) %p to ptr\nret ptr %r\n}";
    let layout = ReadOptions { triple: None, data_layout: Some(DataLayout::NVPTX64_SHORT_POINTERS) };
    let text = compile(read(source.as_bytes(), &layout).unwrap(), &options("sm_90"), &|_, _, _, _| {}).unwrap().text;
    assert_eq!(instructions(&text), ["cvt.u64.u32 rd0, a0;", "cvta.shared.u64 rd1, rd0;"]);
}

#[test]
fn an_alloca_after_an_expanded_loop_stays_in_the_frame() {
    let source = "define void @f(ptr %p, ptr %q, i64 %n) {
        call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
        %slot = alloca [24 x i8], align 8
        store ptr %slot, ptr %p
        ret void
    }";
    let text = ptx(source, &options("sm_90")).unwrap();
    assert!(text.contains(".local .align 8 .b8") && !text.contains("alloca"), "{text}");
}
