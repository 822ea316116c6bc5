declare i32 @personality(...)

declare amdgpu_gfx float @callee(i32)

define amdgpu_kernel void @arithmetic(i32 %0, float %1, <2 x i32> %2, ptr %3) {
  %5 = add nuw nsw i32 %0, -1
  %6 = ashr exact i32 %5, 2
  %7 = or disjoint i32 %6, 1
  %8 = icmp samesign ult i32 %7, %0
  %9 = trunc nuw i32 %7 to i8
  %10 = uitofp nneg i8 %9 to float
  %11 = fmul fast float %10, %1
  %12 = fcmp nnan nsz une float %11, 0.000000e+00
  %13 = select contract i1 %8, float %11, float undef
  %14 = fneg float %13
  %15 = freeze <2 x i32> %2
  %16 = shufflevector <2 x i32> %15, <2 x i32> zeroinitializer, <3 x i32> <i32 3, i32 poison, i32 0>
  %17 = extractelement <3 x i32> %16, i64 1
  %18 = insertvalue { i8, [2 x i32] } poison, i32 %17, 1, 0
  %19 = extractvalue { i8, [2 x i32] } %18, 1
  %20 = getelementptr nusw nuw { i8, [2 x i32] }, ptr %3, i64 1, i32 1, <2 x i32> %2
  %21 = call i32 asm sideeffect "mov.b32 $0, $1;\0A", "=r,r"(i32 %17)
  ret void
}

define void @memory(ptr addrspace(1) %0, i64 %1) {
  %3 = alloca i32, align 4
  %4 = alloca [2 x i8], i64 %1, align 16, addrspace(5)
  %5 = load i32, ptr addrspace(1) %0, align 4, !invariant.load !0, !range !1
  store volatile i32 %5, ptr %3, align 2, !nontemporal !2
  %6 = load atomic volatile i32, ptr %3 syncscope("block") acquire, align 4
  store atomic i32 %6, ptr %3 seq_cst, align 4
  %7 = atomicrmw volatile uinc_wrap ptr %3, i32 9 syncscope("singlethread") monotonic, align 4
  %8 = cmpxchg weak volatile ptr %3, i32 %7, i32 0 acq_rel acquire, align 4
  fence syncscope("agent") release
  %9 = va_arg ptr %3, double
  unreachable
}

define float @control(i32 %0, i1 %1) personality ptr @personality {
  switch i32 %0, label %3 [
    i32 1, label %5
    i32 2, label %5
  ]

3:
  %4 = invoke amdgpu_gfx float @callee(i32 %0) to label %5 unwind label %8

5:
  %6 = phi nnan float [ 1.000000e+00, %2 ], [ 1.000000e+00, %2 ], [ %4, %3 ], [ %6, %5 ]
  br i1 %1, label %5, label %7

7:
  ret float %6

8:
  %9 = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %9
}

!0 = !{}
!1 = !{i32 0, i32 9}
!2 = !{i32 1}
