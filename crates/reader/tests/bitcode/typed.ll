; What only old bitcode has: typed pointers, and the expressions that were removed. Assemble with LLVM 8's llvm-as.
source_filename = "typed"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%inner = type { i16, %outer* }
%outer = type { %inner, double }

@first = global %inner* null
@node = global %outer { %inner { i16 1, %outer* @node }, double 2.0 }
@bytes = global i8* bitcast (%outer* @node to i8*)
@field = global double* getelementptr inbounds (%outer, %outer* @node, i32 0, i32 1)
@weak = extern_weak global i32
@chosen = global i64 select (i1 icmp eq (i32* @weak, i32* null), i64 1, i64 udiv (i64 ptrtoint (i32* @weak to i64), i64 3))

declare void @copies(%outer* noalias sret, %inner* nocapture byval align 8) argmemonly nounwind

declare float @pure(float) readnone

define void @calls(%outer* %to, %inner* %from, i32* %word) {
  call void @copies(%outer* sret %to, %inner* byval %from)
  call void asm "st.u32 [$0], $1;", "=*m,r"(i32* %word, i32 3)
  ret void
}

define i64 @atomics(i64 addrspace(1)* %p, i64 %x) {
entry:
  br label %early
late:
  %old = atomicrmw add i64 addrspace(1)* %p, i64 %sum seq_cst
  %pair = cmpxchg i64 addrspace(1)* %p, i64 %old, i64 0 monotonic monotonic
  ret i64 %old
early:
  %loaded = load i64, i64 addrspace(1)* %p
  %sum = add i64 %loaded, %x
  br label %late
}
