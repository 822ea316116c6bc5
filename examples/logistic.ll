; Applies the logistic map, x = r * (x - x * x), 4 * rounds times to each element, in one block. It is all arithmetic, so
; the benchmark times the simulators on it.
;
;   warpwave run -mcpu=sm_90 examples/logistic.ll --grid 1 --block 256 --stats i32:1000 f32:3.75 x.npy

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @logistic(i32 %rounds, float %r, ptr %x) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %address = getelementptr inbounds float, ptr %x, i32 %thread
  %start = load float, ptr %address, align 4
  br label %round

round:
  %done = phi i32 [ 0, %entry ], [ %counted, %round ]
  %x0 = phi float [ %start, %entry ], [ %x4, %round ]
  %x1 = call float @step(float %x0, float %r)
  %x2 = call float @step(float %x1, float %r)
  %x3 = call float @step(float %x2, float %r)
  %x4 = call float @step(float %x3, float %r)
  %counted = add i32 %done, 1
  %more = icmp ult i32 %counted, %rounds
  br i1 %more, label %round, label %finish

finish:
  store float %x4, ptr %address, align 4
  ret void
}

define internal float @step(float %x, float %r) alwaysinline {
  %negated = fneg float %x
  %difference = call float @llvm.fma.f32(float %negated, float %x, float %x)
  %next = fmul float %difference, %r
  ret float %next
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare float @llvm.fma.f32(float, float, float)
