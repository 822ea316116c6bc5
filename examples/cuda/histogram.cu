// Counts how often each byte occurs. A block of 256 threads counts in shared memory, and then adds to the totals.
// docs/clang.md compiles and runs it.

// What CUDA's headers would supply. This one is clang's own, and has threadIdx and its like.
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

extern "C" __global__ void histogram(int count, const unsigned char *bytes, int *totals) {
  __shared__ int counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    __nvvm_atom_add_gen_i(&counts[bytes[i]], 1);
  __syncthreads();
  __nvvm_atom_add_gen_i(&totals[threadIdx.x], counts[threadIdx.x]);
}
