//! Each outdated spelling must read as the same module as its replacement.

use warpwave_ir::{Intrinsic, Module};
use warpwave_reader::{ReadOptions, read};

fn module(text: &str) -> Module {
    let module = read(text.as_bytes(), &ReadOptions::default()).unwrap_or_else(|error| panic!("{text}: {error}"));
    warpwave_verifier::verify(&module).unwrap_or_else(|error| panic!("{text}: {error}"));
    module
}

#[track_caller]
fn assert_same(old: &str, new: &str) {
    assert_eq!(warpwave_printer::print(&module(old)), warpwave_printer::print(&module(new)));
}

#[track_caller]
fn assert_same_bodies(pairs: &[(&str, &str)]) {
    let params = "ptr %p, ptr addrspace(3) %shared, i32 %i, i64 %l, float %f, <2 x i32> %v, <2 x i1> %mask";
    let function = |body| format!("define void @f({params}) {{ {body}\n ret void }}");
    pairs.iter().for_each(|&(old, new)| assert_same(&function(old), &function(new)));
}

#[test]
fn generic_intrinsics_get_their_current_names_and_parameters() {
    assert_same_bodies(&[
        ("call float @llvm.exp2.float(float %f)", "call float @llvm.exp2.f32(float %f)"),
        ("call i32 @llvm.ctlz.i32(i32 %i)", "call i32 @llvm.ctlz.i32(i32 %i, i1 false)"),
        (
            "call i32 @llvm.umax(i32 %i, i32 1) call i64 @llvm.umax(i64 %l, i64 1)",
            "call i32 @llvm.umax.i32(i32 %i, i32 1) call i64 @llvm.umax.i64(i64 %l, i64 1)",
        ),
        (
            "call void @llvm.memcpy.p0i8.p3i8.i64(ptr nonnull %p, ptr addrspace(3) %shared, i64 %l, i32 4, i1 true)",
            "call void @llvm.memcpy.p0.p3.i64(ptr nonnull align 4 %p, ptr addrspace(3) align 4 %shared,
               i64 %l, i1 true)",
        ),
        (
            "call void @llvm.masked.store.v2i32.p0v2i32(<2 x i32> %v, ptr %p, i32 8, <2 x i1> noundef %mask)",
            "call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr align 8 %p, <2 x i1> noundef %mask)",
        ),
        (
            "%slot = alloca i32 %bytes = bitcast i32* %slot to i8*
             call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes) call void @llvm.lifetime.end.p0i8(i64 4, i8* %p)",
            "%slot = alloca i32 %bytes = bitcast ptr %slot to ptr call void @llvm.lifetime.start.p0(ptr %slot)",
        ),
        (
            "call i32 @llvm.experimental.vector.reduce.add.i32.v2i32(<2 x i32> %v)",
            "call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %v)",
        ),
    ]);
}

#[test]
fn nvvm_intrinsics_become_what_replaced_them() {
    assert_same_bodies(&[
        ("call void @llvm.nvvm.barrier0()", "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"),
        ("call i32 @llvm.nvvm.min.ui(i32 %i, i32 3)", "call i32 @llvm.umin.i32(i32 %i, i32 3)"),
        ("call float @llvm.nvvm.ex2.approx.ftz.f(float %f)", "call float @llvm.nvvm.ex2.approx.ftz.f32(float %f)"),
        (
            "%n = call i32 @llvm.nvvm.clz.ll(i64 %l) store i32 %n, ptr %p",
            "%wide = call i64 @llvm.ctlz.i64(i64 %l, i1 false) %n = trunc i64 %wide to i32 store i32 %n, ptr %p",
        ),
        (
            "call i64 @llvm.nvvm.rotate.right.b64(i64 %l, i32 %i)",
            "%by = zext i32 %i to i64 call i64 @llvm.fshr.i64(i64 %l, i64 %l, i64 %by)",
        ),
        (
            "call ptr @llvm.nvvm.ptr.shared.to.gen.p0i8.p3i8(ptr addrspace(3) %shared)",
            "addrspacecast ptr addrspace(3) %shared to ptr",
        ),
        (
            "call float @llvm.nvvm.ldg.global.f.f32.p0f32(ptr %p, i32 16)",
            "%g = addrspacecast ptr %p to ptr addrspace(1)
             load float, ptr addrspace(1) %g, align 16, !invariant.load !{}",
        ),
        (
            "call i32 @llvm.nvvm.atomic.load.dec.32.p0i32(ptr %p, i32 %i)",
            "atomicrmw udec_wrap ptr %p, i32 %i syncscope(\"device\") monotonic",
        ),
        (
            "call i32 @llvm.nvvm.neg.bf16x2(i32 %i)",
            "%a = bitcast i32 %i to <2 x bfloat> %b = call <2 x bfloat> @llvm.nvvm.neg.bf16x2(<2 x bfloat> %a)
             bitcast <2 x bfloat> %b to i32",
        ),
        (
            "call i32 @llvm.nvvm.ldu.global.i.i32.p0i32(ptr %p, i32 4)",
            "call i32 @llvm.nvvm.ldu.global.i.i32.p0(ptr %p, i32 4)",
        ),
    ]);
}

#[test]
fn the_modes_of_libnvvm_pick_an_intrinsic() {
    assert_same_bodies(&[
        (
            "call { i32, i1 } @llvm.nvvm.shfl.sync.i32(i32 -1, i32 2, i32 %i, i32 4, i32 31)",
            "call { i32, i1 } @llvm.nvvm.shfl.sync.down.i32p(i32 -1, i32 %i, i32 4, i32 31)",
        ),
        (
            "call { i32, i1 } @llvm.nvvm.vote.sync(i32 %i, i32 3, i1 true)",
            "%r = call i32 @llvm.nvvm.vote.ballot.sync(i32 %i, i1 true)
             insertvalue { i32, i1 } zeroinitializer, i32 %r, 0",
        ),
        (
            "call { i32, i1 } @llvm.nvvm.vote.sync(i32 %i, i32 2, i1 true)",
            "%r = call i1 @llvm.nvvm.vote.uni.sync(i32 %i, i1 true)
             insertvalue { i32, i1 } zeroinitializer, i1 %r, 1",
        ),
    ]);
}

#[test]
fn amdgcn_atomics_become_instructions() {
    assert_same_bodies(&[
        (
            "call float @llvm.amdgcn.ds.fmax.f32(ptr addrspace(3) %shared, float %f, i32 2, i32 0, i1 true)",
            "atomicrmw volatile fmax ptr addrspace(3) %shared, float %f syncscope(\"agent\") monotonic",
        ),
        (
            "call i32 @llvm.amdgcn.atomic.inc.i32.p0(ptr %p, i32 %i, i32 0, i32 0, i1 false)",
            "atomicrmw uinc_wrap ptr %p, i32 %i syncscope(\"agent\") seq_cst,
               !noalias.addrspace !{i32 5, i32 6}, !amdgpu.no.fine.grained.memory !{}",
        ),
    ]);
}

#[test]
fn declarations_merge_and_other_symbols_keep_their_meaning() {
    let old = "declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i1)
               declare void @llvm.memset.p0f32.i32(float*, i8, i32, i1)
               @self = global ptr @self
               define void @f() {
                 call void @llvm.memset.p0i8.i32(i8* @self, i8 0, i32 4, i1 false)
                 call void @llvm.memset.p0f32.i32(float* @self, i8 1, i32 4, i1 false)
                 call void @f()
                 ret void
               }";
    let (_, rest) = old.split_at(old.find("@self").unwrap());
    assert_same(old, &rest.replace("p0i8", "p0").replace("p0f32", "p0"));
    let module = module(old);
    let memset = module.find_global("llvm.memset.p0.i32").unwrap();
    assert_eq!(module[memset].function().unwrap().intrinsic, Some(Intrinsic::Memset));
}

#[test]
fn annotations_become_attributes() {
    assert_same(
        r#"@image = addrspace(1) global i64 0
           define void @k(i32 %n, { i8 }* byval %p) { ret void }
           !nvvm.annotations = !{!0, !1, !2, !3}
           !0 = !{void (i32, { i8 }*)* @k, !"kernel", i32 1, !"maxntidz", i32 4, !"maxnreg", i32 32}
           !1 = !{ptr @k, !"maxntidx", i32 64, !"grid_constant", !{i32 2}, !"align", i32 131088}
           !2 = !{ptr addrspace(1) @image, !"texture", i32 1}
           !3 = !{null, !"kernel", i32 1}"#,
        r#"@image = addrspace(1) global i64 0
           define ptx_kernel void @k(i32 %n, ptr byval({ i8 }) alignstack(16) "nvvm.grid_constant" %p)
               "nvvm.maxntid"="64,1,4" "nvvm.maxnreg"="32" { ret void }
           !nvvm.annotations = !{!0}
           !0 = !{ptr addrspace(1) @image, !"texture", i32 1}"#,
    );
}

#[test]
fn a_phi_has_one_entry_for_each_predecessor() {
    let module = module(
        "define i32 @f(i1 %c) {
           br i1 %c, label %join, label %join
         join:
           %x = phi i32 [ 7, %0 ], [ 7, %0 ]
           ret i32 %x
         }",
    );
    let function = module.bodies[module.find_global("f").unwrap()].as_ref().unwrap();
    let phi = function.phis(function.blocks.keys().next_back().unwrap())[0];
    assert_eq!(function.operands(phi).len(), 1);
}
