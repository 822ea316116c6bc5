// Replaces each vector of x with the value of a polynomial there, whose coefficients start with the highest power's.
// docs/clang.md compiles and runs it.

// get_global_id(0), which would come from ROCm's libraries or from libclc.
static uint global_id(void) {
#ifdef __AMDGCN__
  return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
#else
  return __nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x();
#endif
}

kernel void polynomial(int terms, global const float *coefficients, global float4 *x) {
  float4 point = x[global_id()], value = 0;
  for (int i = 0; i < terms; i++)
    value = value * point + coefficients[i];
  x[global_id()] = value;
}
