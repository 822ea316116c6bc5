source_filename = "a \22b\22\FF.cu"
module asm ".pragma \22x\22;"

%inner = type <{ i8, i32 }>
%"outer type" = type { %inner, [2 x ptr] }
%hidden = type opaque

$"1st" = comdat largest
$shared = comdat any

@0 = private unnamed_addr addrspace(4) constant [4 x i8] c"a\5C\0A\00", align 1
@"1st" = weak_odr dso_local local_unnamed_addr global %"outer type" { %inner <{ i8 -1, i32 7 }>, [2 x ptr] [ptr @2, ptr null] }, section "data", comdat, align 8, !note !0 #0
@1 = internal thread_local externally_initialized global {} zeroinitializer
@outside = external hidden global %hidden
@maybe = extern_weak addrspace(1) global i32
@offset = global i64 sub (i64 ptrtoint (ptr getelementptr inbounds nuw (i8, ptr @"1st", i64 4) to i64), i64 ptrtoint (ptr addrspacecast (ptr addrspace(4) @0 to ptr) to i64))
@integers = global { i1, i33, i128, i128, i200 } { i1 true, i33 -4294967296, i128 18446744073709551615, i128 -170141183460469231731687303715884105728, i200 100000000000000000000000000000000000001 }
@floats = global [5 x float] [float 1.500000e+00, float -0.000000e+00, float 0x3FB99999A0000000, float 0x7FF0000020000000, float 0x36A0000000000000]
@others = global { half, bfloat, double, double, fp128 } { half 0xH3C00, bfloat 0xR3F80, double 1.000000e-01, double 0xFFF0000000000000, fp128 0xL00000000000000013FFF000000000000 }
@vectors = global { <2 x i16>, <4 x float>, <2 x i8> } { <2 x i16> <i16 1, i16 -2>, <4 x float> splat (float 2.000000e+00), <2 x i8> <i8 undef, i8 poison> }
@2 = internal unnamed_addr alias i8, ptr getelementptr (i8, ptr @offset, i64 1)

declare !note !0 cc 200 signext i8 @"\D1\8F"(ptr captures(none) byval(%inner) align 4, float nofpclass(nan pinf), ...) #1

define linkonce_odr protected ptx_device noundef range(i32 -1, 5) i32 @3(ptr noalias dereferenceable(16) %0) unnamed_addr #2 section "code" comdat($shared) align 16 {
  %2 = tail call cc 200 signext i8 (ptr, float, ...) @"\D1\8F"(ptr byval(%inner) align 4 %0, float poison, i32 inreg 1) #1
  ret i32 0
}

attributes #0 = { "key" }
attributes #1 = { convergent memory(read, argmem: readwrite, inaccessiblemem: none) }
attributes #2 = { nounwind alignstack=8 "a"="\0A" }

!odd\20name = !{!1, !0}

!0 = !{!"text", i32 1, null}
!1 = distinct !{!1, ptr @3}
