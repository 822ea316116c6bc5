// Transposes a matrix in tiles of 16 by 16, through LDS, so that both the loads and the stores run along rows.
// docs/clang.md compiles and runs it.

// What ROCm's headers would supply.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

static __device__ void synchronize() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

constexpr int TILE = 16;

extern "C" __global__ void transpose(int rows, int columns, const float *in, float *out) {
  // The spare column puts the members of a column in different banks.
  __shared__ float tile[TILE][TILE + 1];
  int x = __builtin_amdgcn_workitem_id_x(), left = __builtin_amdgcn_workgroup_id_x() * TILE;
  int y = __builtin_amdgcn_workitem_id_y(), top = __builtin_amdgcn_workgroup_id_y() * TILE;
  if (top + y < rows && left + x < columns)
    tile[y][x] = in[(top + y) * columns + left + x];
  synchronize();
  if (left + y < columns && top + x < rows)
    out[(left + y) * rows + top + x] = tile[x][y];
}
