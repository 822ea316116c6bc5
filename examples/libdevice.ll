; x[i] = log(1 + exp(max(x[i], -20))), with the functions of NVIDIA's maths library. Without --link they stay external.
;
;   warpwave -mcpu=sm_90 examples/libdevice.ll --link /usr/local/cuda/nvvm/libdevice/libdevice.10.bc -o -

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @softplus(ptr %x) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %address = getelementptr inbounds float, ptr %x, i32 %thread
  %value = load float, ptr %address, align 4
  %clamped = call float @__nv_fmaxf(float %value, float -20.0)
  %power = call float @__nv_expf(float %clamped)
  %result = call float @__nv_log1pf(float %power)
  store float %result, ptr %address, align 4
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare float @__nv_fmaxf(float, float)
declare float @__nv_expf(float)
declare float @__nv_log1pf(float)
