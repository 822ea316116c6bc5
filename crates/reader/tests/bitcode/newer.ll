; What LLVM 23 and 24 added. newer-23.bc and newer-24.bc are this text as each of them writes it.
source_filename = "triton"
target triple = "amdgpu9.42-amd-amdhsa"

module asm(target_cpu: "gfx942")
    "s_nop 0"
    "s_nop 1"
module asm(target_features: "+xnack")
    "s_nop 2"

@word = addrspace(1) global b32 5
@pair = addrspace(1) global [2 x b8] [b8 1, b8 2]
@wide = addrspace(1) global b128 18446744073709551617
@address = addrspace(1) global b64 bitcast (ptr addrspace(1) @word to b64)

define b128 @bytes(ptr dead_on_return(8) %place, <2 x ptr> %two) #0 {
  %bits = load <2 x b32>, ptr %place, align 8
  %pointer = bitcast <2 x b32> %bits to ptr
  store b16 7, ptr %pointer, align 2
  %both = bitcast <2 x ptr> %two to b128
  ret b128 %both
}

define float @conversions(i32 %number) #1 {
  %unsigned = uitofp nsz nneg i32 %number to float
  %signed = sitofp nsz i32 %number to float
  %sum = fadd float %unsigned, %signed
  %scaled = fmul float %sum, f0x3FB8AA3B
  ret float %scaled
}

define amdgpu_kernel void @lanes(ptr %place, <2 x i32> %integers, <2 x half> %halves) #2 {
  %old = atomicrmw volatile elementwise add ptr %place, <2 x i32> %integers monotonic, align 8
  %packed = atomicrmw elementwise fadd ptr %place, <2 x half> %halves monotonic, align 4
  store <2 x i32> %old, ptr %place, align 8
  ret void
}

attributes #0 = { noipa nooutline denormal_fpenv(preservesign|dynamic, float: positivezero|ieee) }
attributes #1 = { flatten memory(read, argmem: readwrite) denormal_fpenv(float: preservesign) }
attributes #2 = { denormal_fpenv(preservesign) "amdgpu-tg-split" "uniform-work-group-size" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdgpu.xnack", i32 0}
