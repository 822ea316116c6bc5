use std::sync::Mutex;

use warpwave_ir::Effects;
use warpwave_ptx::{Options, compile};
use warpwave_reader::{ReadOptions, read};

use crate::{assert_fails, instructions, options, ptx, wrap};

fn call(result: &str, name: &str, arguments: &[&str]) -> String {
    let types: Vec<&str> = arguments.iter().map(|argument| argument.rsplit_once(' ').unwrap().0).collect();
    let callee = format!("@llvm.nvvm.{name}");
    format!("declare {result} {callee}({})\n{}", types.join(", "), wrap(result, &callee, arguments))
}

const SHARED: &str = "ptr addrspace(3) _";
const GLOBAL: &str = "ptr addrspace(1) _";

#[test]
fn names_and_operands_become_instructions() {
    let pair = "<2 x half> _";
    #[rustfmt::skip]
    let cases: &[(&str, &str, &[&str], &str)] = &[
        ("i32", "read.ptx.sreg.cluster.nctaid.y", &[], "mov.u32 r0, %cluster_nctaid.y;"),
        ("float", "fma.rz.ftz.sat.f", &["float _", "float 2.0", "float _"], "fma.rz.ftz.sat.f32 r0, a0, 0f40000000, a1;"),
        ("<2 x half>", "fmin.nan.xorsign.abs.f16x2", &[pair, pair], "min.NaN.xorsign.abs.f16x2 r0, a0, a1;"),
        ("i64", "f2ull.rp.ftz", &["float _"], "cvt.rpi.ftz.u64.f32 rd0, a0;"),
        ("double", "ui2d.rn", &["i32 _"], "cvt.rn.f64.u32 rd0, a0;"),
        ("<2 x half>", "ex2.approx.v2f16", &[pair], "ex2.approx.f16x2 r0, a0;"),
        ("float", "shfl.sync.bfly.f32", &["i32 -1", "float _", "i32 _", "i32 31"], "shfl.sync.bfly.b32 r0, a0, a1, 31, -1;"),
        ("void", "barrier.cta.sync.aligned.count", &["i32 1", "i32 _"], "bar.sync 1, a0;"),
        ("i32", "idp2a.s.u", &["i32 _", "i32 _", "i1 true", "i32 _"], "dp2a.hi.s32.u32 r0, a0, a1, a2;"),
        ("i64", "atomic.max.gen.i.cta.i64.p1", &[GLOBAL, "i64 _"], "atom.cta.global.max.s64 rd0, [a0], a1;"),
        ("void", "cp.async.cg.shared.global.16.s", &[SHARED, GLOBAL, "i32 _"], "cp.async.cg.shared.global [a0], [a1], 16, a2;"),
        ("void", "cp.async.bulk.prefetch.L2", &[GLOBAL, "i32 16", "i64 7", "i1 false"], "cp.async.bulk.prefetch.L2.global [a0], 16;"),
        ("void", "cp.async.bulk.prefetch.L2", &[GLOBAL, "i32 16", "i64 7", "i1 true"],
            "cp.async.bulk.prefetch.L2.global.L2::cache_hint [a0], 16, 7;"),
        ("{ i32, i32 }", "ldmatrix.sync.aligned.m8n8.x2.trans.b16.p3", &[SHARED],
            "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {r0, r1}, [a0];"),
        ("{ i32, i32 }", "mma.m8n8k16.row.col.satfinite.u8.s8", &["i32 _"; 4],
            "mma.sync.aligned.m8n8k16.row.col.satfinite.s32.u8.s8.s32 {r0, r1}, {a0}, {a1}, {a2, a3};"),
        ("<2 x i32>", "tcgen05.ld.16x128b.x1", &["ptr addrspace(6) _", "i1 true"],
            "tcgen05.ld.sync.aligned.16x128b.x1.pack::16b.b32 {r0, r1}, [a0];"),
        ("{ i32, i32, i32, i32 }", "tex.unified.2d.array.v4u32.f32", &["i64 _", "i32 _", "float _", "float _"],
            "tex.a2d.v4.u32.f32 {r0, r1, r2, r3}, [a0, {a1, a2, a3, a3}];"),
    ];
    for (result, name, arguments, expected) in cases {
        assert_eq!(instructions(&ptx(&call(result, name, arguments), &options("sm_100a")).unwrap()), [*expected]);
    }
}

#[test]
fn addresses_fold_their_symbol_and_offset() {
    let barrier = "ptr addrspace(3) getelementptr (i64, ptr addrspace(3) @barriers, i32 1)";
    let source = format!(
        "@barriers = addrspace(3) global [2 x i64] undef
        declare void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3), i32)\n{}",
        wrap("void", "@llvm.nvvm.mbarrier.init.shared", &[barrier, "i32 32"])
    );
    assert_eq!(instructions(&ptx(&source, &options("sm_80")).unwrap()), ["mbarrier.init.shared.b64 [barriers+8], 32;"]);
}

#[test]
fn textures_and_images_are_named_by_their_handles() {
    let source = r#"@texture = addrspace(1) global i64 0
        declare i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1))
        declare void @llvm.nvvm.sust.b.1d.i64.trap(i64, i32, i64)
        define ptx_kernel void @f(i64 %image, i32 %x, i64 %unused) {
          %handle = call i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @texture)
          call void @llvm.nvvm.sust.b.1d.i64.trap(i64 %image, i32 %x, i64 %handle)
          ret void
        }
        !nvvm.annotations = !{!0, !1}
        !0 = !{ptr addrspace(1) @texture, !"texture", i32 1}
        !1 = !{ptr @f, !"wroimage", i32 0, !"sampler", i32 2}"#;
    let module = read(source.as_bytes(), &ReadOptions { triple: Some("nvptx64-nvidia-nvcl"), data_layout: None });
    let text = compile(module.unwrap(), &options("sm_75"), &|_, _, _, _| {}).unwrap().text;
    assert!(text.contains(".param .surfref f_param_0"), "{text}");
    assert!(text.contains(".param .u64 .ptr .samplerref f_param_2"), "{text}");
    let expected = ["mov.u64 rd0, f_param_0;", "mov.u64 rd1, texture;", "sust.b.1d.b64.trap [rd0, {a0}], {rd1};"];
    assert_eq!(instructions(&text), expected);
}

#[test]
fn the_version_rises_to_what_a_call_needs() {
    let source = call("i32", "bmsk.wrap", &["i32 _", "i32 _"]);
    assert!(ptx(&source, &options("sm_70")).unwrap().contains(".version 7.6"));
    assert_fails(
        ptx(&source, &Options { ptx_version: Some(70), ..options("sm_70") }),
        "llvm.nvvm.bmsk.wrap needs PTX 7.6",
    );
}

#[test]
fn an_intrinsic_that_is_never_called_needs_nothing() {
    let source = "declare void @llvm.nvvm.tcgen05.wait.ld()\ndeclare void @llvm.nvvm.nothing()";
    assert!(ptx(source, &options("sm_50")).unwrap().contains(".version 4.0"));
}

#[test]
fn families_and_architectures_are_told_apart() {
    let compiles = |name, processor| ptx(&call("void", name, &[]), &options(processor)).is_ok();
    let processors = ["sm_90", "sm_90a", "sm_100", "sm_100a", "sm_103f", "sm_110f", "sm_120a"];
    let having = |name| processors.into_iter().filter(|processor| compiles(name, processor)).collect::<Vec<_>>();
    assert_eq!(having("wgmma.fence.sync.aligned"), ["sm_90a"]);
    assert_eq!(having("tcgen05.wait.ld"), ["sm_100a", "sm_103f", "sm_110f"]);
}

#[test]
fn wrong_calls_are_errors() {
    #[rustfmt::skip]
    let cases: &[(&str, &str, &[&str], &str)] = &[
        ("void", "no.such.thing", &[], "llvm.nvvm.no.such.thing is unknown"),
        ("float", "add.rn.f.more", &["float _", "float _"], "is unknown"),
        ("float", "add.rn.f", &["float _", "double _"], "has the type float (float, float)"),
        ("void", "griddepcontrol.wait", &[], "llvm.nvvm.griddepcontrol.wait needs sm_90"),
        ("void", "wgmma.fence.sync.aligned", &[], "needs sm_90a"),
        ("float", "fmin.xorsign.abs.f", &["float _", "float _"], "needs sm_86"),
        ("i32", "shfl.up.i32", &["i32 _"; 3], "use its .sync form"),
        ("void", "cp.async.wait.group", &["i32 _"], "takes a constant"),
        ("void", "discard.L2", &["ptr _", "i64 64"], "not 64"),
    ];
    for (result, name, arguments, cause) in cases {
        assert_fails(ptx(&call(result, name, arguments), &options("sm_80")), cause);
    }
}

#[test]
fn passes_see_effects_and_ranges() {
    let seen = |result, name: &str, arguments| {
        let options_to_read = ReadOptions { triple: Some("nvptx64-nvidia-cuda"), data_layout: None };
        let module = read(call(result, name, arguments).as_bytes(), &options_to_read).unwrap();
        let (id, facts) = (module.find_global(&format!("llvm.nvvm.{name}")).unwrap(), Mutex::new(None));
        compile(module, &options("sm_80"), &|_, module, _, _| {
            let effects = module[id].function().unwrap().effects.unwrap();
            *facts.lock().unwrap() = Some((effects, module.function_attributes(id).result.range()));
        })
        .unwrap();
        facts.into_inner().unwrap().unwrap()
    };
    assert_eq!(seen("i32", "read.ptx.sreg.tid.x", &[]), (Effects::empty(), Some((0, 1024))));
    assert_eq!(seen("i32", "read.ptx.sreg.clock", &[]), (Effects::OTHER, None));
    assert_eq!(seen("void", "bar.warp.sync", &["i32 -1"]), (Effects::all(), None));
}
