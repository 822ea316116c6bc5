; y[i] = a * x[i] + y[i], with one thread for each element, in work-groups of 64.
;
;   warpwave -mcpu=gfx942 -filetype=hsaco examples/saxpy.gfx942.ll -o saxpy.hsaco

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(i32 %n, float %a, ptr noalias readonly %x, ptr noalias %y) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 64
  %i = add i32 %first, %thread
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %update, label %done

update:
  %index = zext i32 %i to i64
  %x.address = getelementptr inbounds float, ptr %x, i64 %index
  %y.address = getelementptr inbounds float, ptr %y, i64 %index
  %x.value = load float, ptr %x.address, align 4
  %y.value = load float, ptr %y.address, align 4
  %result = call float @llvm.fma.f32(float %a, float %x.value, float %y.value)
  store float %result, ptr %y.address, align 4
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fma.f32(float, float, float)
