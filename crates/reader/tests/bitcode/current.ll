; Every kind of record that LLVM 22 writes for a GPU. Assemble with: llvm-as-22 current.ll
source_filename = "current"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

module asm ".pragma \22nounroll\22;"

%pair = type { i32, ptr }
%packed = type <{ i8, i64 }>

$shared = comdat any

@text = private unnamed_addr constant [6 x i8] c"hello\00", align 1
@table = internal addrspace(1) global [3 x i16] [i16 1, i16 -2, i16 3], section "tables"
@pair = weak_odr hidden global %pair { i32 -7, ptr @leaf }, comdat($shared), align 16, !note !1
@packed = externally_initialized global %packed <{ i8 1, i64 undef }>
@wide = global { i128, i65, fp128 } { i128 -2, i65 5, fp128 0xL00000000000000013FFF000000000000 }
@lanes = global <4 x float> <float 1.0, float -2.5, float 0.0, float 4.0>
@splat = global <4 x i32> splat (i32 9)
@inside = global ptr addrspacecast (ptr addrspace(1) getelementptr inbounds nuw (i8, ptr addrspace(1) @table, i64 2) to ptr)
@distance = global i64 sub nsw (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @pair to i64))
@outside = external addrspace(3) global [0 x half]

@other_name = alias i32 (i32), ptr @through_variable

declare signext i8 @takes(ptr byval(%pair) align 8, ptr captures(none) readonly, i32 range(i32 -1, 5), ...) #0

declare i32 @personality(...)

declare void @llvm.write_register.i32(metadata, i32) #1

define internal fastcc i32 @leaf(i32 %x) {
  ret i32 %x
}

define i32 @through_variable(i32 %x) {
  %slot = getelementptr %pair, ptr @pair, i32 0, i32 1
  %callee = load ptr, ptr %slot, align 8, !invariant.load !0
  %result = musttail call i32 %callee(i32 %x)
  ret i32 %result
}

define float @arithmetic(i32 %x, float %f, <2 x half> %v) {
  %a = add nuw nsw i32 %x, -1
  %b = sdiv exact i32 %a, 3
  %c = or disjoint i32 %b, 1024
  %d = icmp samesign ult i32 %c, %x
  %e = trunc nuw i32 %c to i1
  %g = uitofp nneg i32 %c to float
  %h = fmul nnan contract float %g, 0.5
  %i = frem fast float %h, %f
  %j = fneg nsz float %i
  %k = fcmp ninf uge float %j, %f
  %l = select reassoc i1 %k, float %j, float poison
  %m = shufflevector <2 x half> %v, <2 x half> zeroinitializer, <3 x i32> <i32 3, i32 poison, i32 0>
  %n = insertelement <3 x half> %m, half 0xH3C00, i32 %x
  %o = extractelement <3 x half> %n, i64 2
  %p = insertvalue { i8, [2 x float] } undef, float %l, 1, 0
  %q = extractvalue { i8, [2 x float] } %p, 1, 0
  %r = freeze float %q
  ret float %r
}

define ptx_kernel void @memory(ptr %p, <2 x i64> %offsets) "nvvm.maxntid"="64" {
  %local = alloca %pair, i32 2, align 32
  %many = getelementptr nusw i32, ptr %p, <2 x i64> %offsets
  %a = load volatile i32, ptr %p, align 4, !range !2
  store i32 %a, ptr %local, align 2, !nontemporal !3
  %b = load atomic i64, ptr %p syncscope("block") acquire, align 8
  store atomic i64 %b, ptr %p release, align 8
  %c = atomicrmw volatile uinc_wrap ptr %p, i32 %a syncscope("device") monotonic, align 8
  %d = cmpxchg weak ptr %p, i32 %a, i32 %c acq_rel acquire, align 4
  fence syncscope("singlethread") seq_cst
  %e = va_arg ptr %p, double
  %f = call i8 (ptr, ptr, i32, ...) @takes(ptr byval(%pair) %local, ptr null, i32 1, double %e)
  %g = tail call i32 asm sideeffect "mov.u32 $0, $1;", "=r,r"(i32 %a)
  call void @llvm.write_register.i32(metadata !4, i32 %g)
  ret void
}

define i32 @flow(i32 %n) personality ptr @personality {
entry:
  br label %loop
done:
  %twice = shl i32 %next, 1
  %result = invoke fastcc i32 @leaf(i32 %twice) to label %exit unwind label %pad
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  switch i32 %next, label %latch [ i32 -5, label %never  i32 100, label %done ]
latch:
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done, !llvm.loop !5
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @text
  resume { ptr, i32 } %exception
never:
  unreachable
exit:
  ret i32 %result
}

attributes #0 = { convergent nounwind memory(read, argmem: readwrite, inaccessiblemem: none) "key"="value" "bare" }
attributes #1 = { nocallback nounwind }

!things = !{!1}

!0 = !{}
!1 = !{ptr @text, null, !"words", !0}
!2 = !{i32 0, i32 64}
!3 = !{i32 1}
!4 = !{!"register"}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
