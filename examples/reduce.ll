; Each block of 256 threads sums 256 floats in shared memory, and adds its sum to *total.
;
;   warpwave -mcpu=sm_90 examples/reduce.ll -o -

target triple = "nvptx64-nvidia-cuda"

@sums = internal addrspace(3) global [256 x float] undef, align 4

define ptx_kernel void @reduce(ptr noalias readonly %values, ptr noalias %total) "nvvm.reqntid"="256" {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %source = getelementptr inbounds [256 x float], ptr %values, i32 %block, i32 %thread
  %value = load float, ptr %source, align 4
  %mine = getelementptr inbounds float, ptr addrspace(3) @sums, i32 %thread
  store float %value, ptr addrspace(3) %mine, align 4
  br label %round

round:
  %stride = phi i32 [ 128, %entry ], [ %halved, %next ]
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %active = icmp ult i32 %thread, %stride
  br i1 %active, label %add, label %next

add:
  %partner = getelementptr inbounds float, ptr addrspace(3) %mine, i32 %stride
  %left = load float, ptr addrspace(3) %mine, align 4
  %right = load float, ptr addrspace(3) %partner, align 4
  %pair = fadd float %left, %right
  store float %pair, ptr addrspace(3) %mine, align 4
  br label %next

next:
  %halved = lshr i32 %stride, 1
  %more = icmp ne i32 %halved, 0
  br i1 %more, label %round, label %finish

finish:
  %leader = icmp eq i32 %thread, 0
  br i1 %leader, label %publish, label %done

publish:
  %sum = load float, ptr addrspace(3) @sums, align 4
  %before = atomicrmw fadd ptr %total, float %sum monotonic, align 4
  br label %done

done:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
