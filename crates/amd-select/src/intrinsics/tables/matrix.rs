//! Matrix products. The size of a WMMA's accumulator depends on that of the wave.

use warpwave_amd_isa::Opcode as O;

use crate::intrinsics::Recipe::Matrix;

rows! {
    ROWS:
    "mfma.f32.16x16x8.xf32" "v4f32 = v2f32 v2f32 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x8_xf32);
    "mfma.f32.32x32x4.xf32" "v16f32 = v2f32 v2f32 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x4_xf32);
    "mfma.f32.32x32x1f32" "v32f32 = f32 f32 v32f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x1_2b_f32);
    "mfma.f32.16x16x1f32" "v16f32 = f32 f32 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x1_4b_f32);
    "mfma.f32.4x4x1f32" "v4f32 = f32 f32 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_4x4x1_16b_f32);
    "mfma.f32.32x32x2f32" "v16f32 = f32 f32 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x2_f32);
    "mfma.f32.16x16x4f32" "v4f32 = f32 f32 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x4_f32);
    "mfma.f32.32x32x4f16" "v32f32 = v4f16 v4f16 v32f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x4_2b_f16);
    "mfma.f32.16x16x4f16" "v16f32 = v4f16 v4f16 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x4_4b_f16);
    "mfma.f32.4x4x4f16" "v4f32 = v4f16 v4f16 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_4x4x4_16b_f16);
    "mfma.f32.32x32x8f16" "v16f32 = v4f16 v4f16 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x8_f16);
    "mfma.f32.16x16x16f16" "v4f32 = v4f16 v4f16 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x16_f16);
    "mfma.i32.32x32x4i8" "v32i32 = i32 i32 v32i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_32x32x4_2b_i8);
    "mfma.i32.16x16x4i8" "v16i32 = i32 i32 v16i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_16x16x4_4b_i8);
    "mfma.i32.4x4x4i8" "v4i32 = i32 i32 v4i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_4x4x4_16b_i8);
    "mfma.i32.32x32x16.i8" "v16i32 = i64 i64 v16i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_32x32x16_i8);
    "mfma.i32.16x16x32.i8" "v4i32 = i64 i64 v4i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_16x16x32_i8);
    "mfma.f32.32x32x4bf16.1k" "v32f32 = v4i16 v4i16 v32f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x4_2b_bf16);
    "mfma.f32.16x16x4bf16.1k" "v16f32 = v4i16 v4i16 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x4_4b_bf16);
    "mfma.f32.4x4x4bf16.1k" "v4f32 = v4i16 v4i16 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_4x4x4_16b_bf16);
    "mfma.f32.32x32x8bf16.1k" "v16f32 = v4i16 v4i16 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x8_bf16);
    "mfma.f32.16x16x16bf16.1k" "v4f32 = v4i16 v4i16 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x16_bf16);
    "mfma.f64.16x16x4f64" "v4f64 = f64 f64 v4f64:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f64_16x16x4_f64);
    "mfma.f64.4x4x4f64" "f64 = f64 f64 f64:sum i32#cbsz i32#abid i32#blgp" EXCHANGE Matrix(O::v_mfma_f64_4x4x4_4b_f64);
    "mfma.f32.16x16x32.bf8.bf8" "v4f32 = i64 i64 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x32_bf8_bf8);
    "mfma.f32.16x16x32.bf8.fp8" "v4f32 = i64 i64 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x32_bf8_fp8);
    "mfma.f32.16x16x32.fp8.bf8" "v4f32 = i64 i64 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x32_fp8_bf8);
    "mfma.f32.16x16x32.fp8.fp8" "v4f32 = i64 i64 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x32_fp8_fp8);
    "mfma.f32.32x32x16.bf8.bf8" "v16f32 = i64 i64 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x16_bf8_bf8);
    "mfma.f32.32x32x16.bf8.fp8" "v16f32 = i64 i64 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x16_bf8_fp8);
    "mfma.f32.32x32x16.fp8.bf8" "v16f32 = i64 i64 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x16_fp8_bf8);
    "mfma.f32.32x32x16.fp8.fp8" "v16f32 = i64 i64 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x16_fp8_fp8);

    "smfmac.f32.16x16x32.f16" "v4f32 = v4f16 v8f16 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x32_f16);
    "smfmac.f32.32x32x16.f16" "v16f32 = v4f16 v8f16 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x16_f16);
    "smfmac.f32.16x16x32.bf16" "v4f32 = v4i16 v8i16 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x32_bf16);
    "smfmac.f32.32x32x16.bf16" "v16f32 = v4i16 v8i16 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x16_bf16);
    "smfmac.i32.16x16x64.i8" "v4i32 = v2i32 v4i32 v4i32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_i32_16x16x64_i8);
    "smfmac.i32.32x32x32.i8" "v16i32 = v2i32 v4i32 v16i32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_i32_32x32x32_i8);
    "smfmac.f32.16x16x64.bf8.bf8" "v4f32 = v2i32 v4i32 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x64_bf8_bf8);
    "smfmac.f32.16x16x64.bf8.fp8" "v4f32 = v2i32 v4i32 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x64_bf8_fp8);
    "smfmac.f32.16x16x64.fp8.bf8" "v4f32 = v2i32 v4i32 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x64_fp8_bf8);
    "smfmac.f32.16x16x64.fp8.fp8" "v4f32 = v2i32 v4i32 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x64_fp8_fp8);
    "smfmac.f32.32x32x32.bf8.bf8" "v16f32 = v2i32 v4i32 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x32_bf8_bf8);
    "smfmac.f32.32x32x32.bf8.fp8" "v16f32 = v2i32 v4i32 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x32_bf8_fp8);
    "smfmac.f32.32x32x32.fp8.bf8" "v16f32 = v2i32 v4i32 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x32_fp8_bf8);
    "smfmac.f32.32x32x32.fp8.fp8" "v16f32 = v2i32 v4i32 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x32_fp8_fp8);

    "mfma.i32.32x32x8i8" "v16i32 = i32 i32 v16i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_32x32x8i8);
    "mfma.i32.16x16x16i8" "v4i32 = i32 i32 v4i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_16x16x16i8);
    "mfma.f32.32x32x2bf16" "v32f32 = v2i16 v2i16 v32f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x2bf16);
    "mfma.f32.16x16x2bf16" "v16f32 = v2i16 v2i16 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x2bf16);
    "mfma.f32.4x4x2bf16" "v4f32 = v2i16 v2i16 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_4x4x2bf16);
    "mfma.f32.32x32x4bf16" "v16f32 = v2i16 v2i16 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x4bf16);
    "mfma.f32.16x16x8bf16" "v4f32 = v2i16 v2i16 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x8bf16);
    "mfma.scale.f32.16x16x128.f8f6f4" "v4f32 = T X v4f32:sum i32#cbsz i32#blgp i32#x i32:x i32#x i32:x"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x128_f8f6f4);
    "mfma.scale.f32.32x32x64.f8f6f4" "v16f32 = T X v16f32:sum i32#cbsz i32#blgp i32#x i32:x i32#x i32:x"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x64_f8f6f4);
    "mfma.f32.16x16x32.bf16" "v4f32 = v8bf16 v8bf16 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x32_bf16);
    "mfma.i32.16x16x64.i8" "v4i32 = v4i32 v4i32 v4i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_16x16x64_i8);
    "mfma.f32.32x32x16.bf16" "v16f32 = v8bf16 v8bf16 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x16_bf16);
    "mfma.i32.32x32x32.i8" "v16i32 = v4i32 v4i32 v16i32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_i32_32x32x32_i8);
    "smfmac.f32.16x16x64.bf16" "v4f32 = v8bf16 v16bf16 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x64_bf16);
    "smfmac.i32.16x16x128.i8" "v4i32 = v4i32 v8i32 v4i32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_i32_16x16x128_i8);
    "smfmac.f32.16x16x128.bf8.bf8" "v4f32 = v4i32 v8i32 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x128_bf8_bf8);
    "smfmac.f32.16x16x128.bf8.fp8" "v4f32 = v4i32 v8i32 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x128_bf8_fp8);
    "smfmac.f32.16x16x128.fp8.bf8" "v4f32 = v4i32 v8i32 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x128_fp8_bf8);
    "smfmac.f32.16x16x128.fp8.fp8" "v4f32 = v4i32 v8i32 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x128_fp8_fp8);
    "smfmac.f32.32x32x32.bf16" "v16f32 = v8bf16 v16bf16 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x32_bf16);
    "smfmac.i32.32x32x64.i8" "v16i32 = v4i32 v8i32 v16i32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_i32_32x32x64_i8);
    "smfmac.f32.32x32x64.bf8.bf8" "v16f32 = v4i32 v8i32 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x64_bf8_bf8);
    "smfmac.f32.32x32x64.bf8.fp8" "v16f32 = v4i32 v8i32 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x64_bf8_fp8);
    "smfmac.f32.32x32x64.fp8.bf8" "v16f32 = v4i32 v8i32 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x64_fp8_bf8);
    "smfmac.f32.32x32x64.fp8.fp8" "v16f32 = v4i32 v8i32 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x64_fp8_fp8);
    "mfma.f32.16x16x32.f16" "v4f32 = v8f16 v8f16 v4f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_16x16x32_f16);
    "mfma.f32.32x32x16.f16" "v16f32 = v8f16 v8f16 v16f32:sum i32#cbsz i32#abid i32#blgp"
        EXCHANGE Matrix(O::v_mfma_f32_32x32x16_f16);
    "smfmac.f32.16x16x64.f16" "v4f32 = v8f16 v16f16 v4f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_16x16x64_f16);
    "smfmac.f32.32x32x32.f16" "v16f32 = v8f16 v16f16 v16f32:tied i32 i32#cbsz i32#abid"
        EXCHANGE Matrix(O::v_smfmac_f32_32x32x32_f16);

    "wmma.f32.16x16x16.f16" "T = v16f16 v16f16 T:sum" EXCHANGE Matrix(O::v_wmma_f32_16x16x16_f16);
    "wmma.f16.16x16x16.f16" "T = v16f16 v16f16 T:sum i1#sel2" EXCHANGE Matrix(O::v_wmma_f16_16x16x16_f16);
    "wmma.f16.16x16x16.f16.tied" "T = v16f16 v16f16 T:tied i1#sel2" EXCHANGE Matrix(O::v_wmma_f16_16x16x16_f16);
    "wmma.f32.16x16x16.bf16" "T = v16i16 v16i16 T:sum" EXCHANGE Matrix(O::v_wmma_f32_16x16x16_bf16);
    "wmma.bf16.16x16x16.bf16" "T = v16i16 v16i16 T:sum i1#sel2" EXCHANGE Matrix(O::v_wmma_bf16_16x16x16_bf16);
    "wmma.bf16.16x16x16.bf16.tied" "T = v16i16 v16i16 T:tied i1#sel2" EXCHANGE Matrix(O::v_wmma_bf16_16x16x16_bf16);
    "wmma.i32.16x16x16.iu8" "T = i1#sign0 v4i32 i1#sign1 v4i32 T:sum i1#clamp"
        EXCHANGE Matrix(O::v_wmma_i32_16x16x16_iu8);
    "wmma.i32.16x16x16.iu4" "T = i1#sign0 v2i32 i1#sign1 v2i32 T:sum i1#clamp"
        EXCHANGE Matrix(O::v_wmma_i32_16x16x16_iu4);
}
