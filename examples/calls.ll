; Device functions: recursion, two results at once, and a call through a table.
;
;   warpwave -mcpu=sm_90 examples/calls.ll -o -
;   warpwave abi -mcpu=sm_90 examples/calls.ll

target triple = "nvptx64-nvidia-cuda"

@operations = internal addrspace(4) constant [2 x ptr] [ptr @gcd, ptr @lcm], align 8

define { i32, i32 } @divide(i32 %a, i32 %b) {
  %quotient = udiv i32 %a, %b
  %remainder = urem i32 %a, %b
  %half = insertvalue { i32, i32 } poison, i32 %quotient, 0
  %both = insertvalue { i32, i32 } %half, i32 %remainder, 1
  ret { i32, i32 } %both
}

define i32 @gcd(i32 %a, i32 %b) {
entry:
  %finished = icmp eq i32 %b, 0
  br i1 %finished, label %stop, label %recurse

recurse:
  %both = call { i32, i32 } @divide(i32 %a, i32 %b)
  %remainder = extractvalue { i32, i32 } %both, 1
  %result = call i32 @gcd(i32 %b, i32 %remainder)
  ret i32 %result

stop:
  ret i32 %a
}

define i32 @lcm(i32 %a, i32 %b) {
  %common = call i32 @gcd(i32 %a, i32 %b)
  %both = call { i32, i32 } @divide(i32 %a, i32 %common)
  %quotient = extractvalue { i32, i32 } %both, 0
  %result = mul i32 %quotient, %b
  ret i32 %result
}

define ptx_kernel void @apply(i32 %which, i32 %a, i32 %b, ptr %out) {
  %entry = getelementptr inbounds ptr, ptr addrspace(4) @operations, i32 %which
  %operation = load ptr, ptr addrspace(4) %entry, align 8
  %result = call i32 %operation(i32 %a, i32 %b)
  store i32 %result, ptr %out, align 4
  ret void
}
