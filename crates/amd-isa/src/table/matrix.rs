//! Matrix products: `product([m, n, k, blocks], [a, b, result], passes)`.
//!
//! gfx12's WMMA holds each element once, where gfx11's repeats it: its rows of the same name end in `_compact`.

use super::product;
use crate::Element::*;

rows! {
    from super::compare::END;

    v_wmma_f32_16x16x16_f16 [Tile] [B256 B256 Tile] Wmma(product([16, 16, 16, 1], [F16, F16, F32], 8)) =>
        GFX11 Vop3p 64 NEG;
    v_wmma_f32_16x16x16_bf16 [Tile] [B256 B256 Tile] Wmma(product([16, 16, 16, 1], [BF16, BF16, F32], 8)) =>
        GFX11 Vop3p 65 NEG;
    v_wmma_f16_16x16x16_f16 [Tile] [B256 B256 Tile] Wmma(product([16, 16, 16, 1], [F16, F16, F16], 8)) =>
        GFX11 Vop3p 66 PACKED NEG;
    v_wmma_bf16_16x16x16_bf16 [Tile] [B256 B256 Tile] Wmma(product([16, 16, 16, 1], [BF16, BF16, BF16], 8)) =>
        GFX11 Vop3p 67 PACKED NEG;
    v_wmma_i32_16x16x16_iu8 [Tile] [B128 B128 Tile] Wmma(product([16, 16, 16, 1], [Iu8, Iu8, I32], 8)) =>
        GFX11 Vop3p 68 NEG CLAMP;
    v_wmma_i32_16x16x16_iu4 [Tile] [U64 U64 Tile] Wmma(product([16, 16, 16, 1], [Iu4, Iu4, I32], 4)) =>
        GFX11 Vop3p 69 NEG CLAMP;
    v_mfma_f32_16x16x8_xf32 [B128] [U64 U64 B128] Mfma(product([16, 16, 8, 1], [Xf32, Xf32, F32], 4)) => XF32 Vop3p 62;
    v_mfma_f32_32x32x4_xf32 [B512] [U64 U64 B512] Mfma(product([32, 32, 4, 1], [Xf32, Xf32, F32], 8)) => XF32 Vop3p 63;
    v_mfma_f32_32x32x1_2b_f32 [B1024] [U32 U32 B1024] Mfma(product([32, 32, 1, 2], [F32, F32, F32], 16)) =>
        CDNA3 Vop3p 64, CDNA1 Vop3p 64 "v_mfma_f32_32x32x1f32";
    v_mfma_f32_16x16x1_4b_f32 [B512] [U32 U32 B512] Mfma(product([16, 16, 1, 4], [F32, F32, F32], 8)) =>
        CDNA3 Vop3p 65, CDNA1 Vop3p 65 "v_mfma_f32_16x16x1f32";
    v_mfma_f32_4x4x1_16b_f32 [B128] [U32 U32 B128] Mfma(product([4, 4, 1, 16], [F32, F32, F32], 2)) =>
        CDNA3 Vop3p 66, CDNA1 Vop3p 66 "v_mfma_f32_4x4x1f32";
    v_mfma_f32_32x32x2_f32 [B512] [U32 U32 B512] Mfma(product([32, 32, 2, 1], [F32, F32, F32], 16)) =>
        CDNA3 Vop3p 68, CDNA1 Vop3p 68 "v_mfma_f32_32x32x2f32";
    v_mfma_f32_16x16x4_f32 [B128] [U32 U32 B128] Mfma(product([16, 16, 4, 1], [F32, F32, F32], 8)) =>
        CDNA3 Vop3p 69, CDNA1 Vop3p 69 "v_mfma_f32_16x16x4f32";
    v_mfma_f32_32x32x4_2b_f16 [B1024] [U64 U64 B1024] Mfma(product([32, 32, 4, 2], [F16, F16, F32], 16)) =>
        CDNA3 Vop3p 72, CDNA1 Vop3p 72 "v_mfma_f32_32x32x4f16";
    v_mfma_f32_16x16x4_4b_f16 [B512] [U64 U64 B512] Mfma(product([16, 16, 4, 4], [F16, F16, F32], 8)) =>
        CDNA3 Vop3p 73, CDNA1 Vop3p 73 "v_mfma_f32_16x16x4f16";
    v_mfma_f32_4x4x4_16b_f16 [B128] [U64 U64 B128] Mfma(product([4, 4, 4, 16], [F16, F16, F32], 2)) =>
        CDNA3 Vop3p 74, CDNA1 Vop3p 74 "v_mfma_f32_4x4x4f16";
    v_mfma_f32_32x32x8_f16 [B512] [U64 U64 B512] Mfma(product([32, 32, 8, 1], [F16, F16, F32], 8)) =>
        CDNA3 Vop3p 76, CDNA1 Vop3p 76 "v_mfma_f32_32x32x8f16";
    v_mfma_f32_16x16x16_f16 [B128] [U64 U64 B128] Mfma(product([16, 16, 16, 1], [F16, F16, F32], 4)) =>
        CDNA3 Vop3p 77, CDNA1 Vop3p 77 "v_mfma_f32_16x16x16f16";
    v_mfma_i32_32x32x4_2b_i8 [B1024] [U32 U32 B1024] Mfma(product([32, 32, 4, 2], [I8, I8, I32], 16)) =>
        CDNA3 Vop3p 80, CDNA1 Vop3p 80 "v_mfma_i32_32x32x4i8";
    v_mfma_i32_16x16x4_4b_i8 [B512] [U32 U32 B512] Mfma(product([16, 16, 4, 4], [I8, I8, I32], 8)) =>
        CDNA3 Vop3p 81, CDNA1 Vop3p 81 "v_mfma_i32_16x16x4i8";
    v_mfma_i32_4x4x4_16b_i8 [B128] [U32 U32 B128] Mfma(product([4, 4, 4, 16], [I8, I8, I32], 2)) =>
        CDNA3 Vop3p 82, CDNA1 Vop3p 82 "v_mfma_i32_4x4x4i8";
    v_mfma_i32_32x32x16_i8 [B512] [U64 U64 B512] Mfma(product([32, 32, 16, 1], [I8, I8, I32], 8)) => CDNA3 Vop3p 86;
    v_mfma_i32_16x16x32_i8 [B128] [U64 U64 B128] Mfma(product([16, 16, 32, 1], [I8, I8, I32], 4)) => CDNA3 Vop3p 87;
    v_mfma_f32_32x32x4_2b_bf16 [B1024] [U64 U64 B1024] Mfma(product([32, 32, 4, 2], [BF16, BF16, F32], 16)) =>
        CDNA3 Vop3p 93, CDNA2 Vop3p 99 "v_mfma_f32_32x32x4bf16_1k";
    v_mfma_f32_16x16x4_4b_bf16 [B512] [U64 U64 B512] Mfma(product([16, 16, 4, 4], [BF16, BF16, F32], 8)) =>
        CDNA3 Vop3p 94, CDNA2 Vop3p 100 "v_mfma_f32_16x16x4bf16_1k";
    v_mfma_f32_4x4x4_16b_bf16 [B128] [U64 U64 B128] Mfma(product([4, 4, 4, 16], [BF16, BF16, F32], 2)) =>
        CDNA3 Vop3p 95, CDNA2 Vop3p 101 "v_mfma_f32_4x4x4bf16_1k";
    v_mfma_f32_32x32x8_bf16 [B512] [U64 U64 B512] Mfma(product([32, 32, 8, 1], [BF16, BF16, F32], 8)) =>
        CDNA3 Vop3p 96, CDNA2 Vop3p 102 "v_mfma_f32_32x32x8bf16_1k";
    v_mfma_f32_16x16x16_bf16 [B128] [U64 U64 B128] Mfma(product([16, 16, 16, 1], [BF16, BF16, F32], 4)) =>
        CDNA3 Vop3p 97, CDNA2 Vop3p 103 "v_mfma_f32_16x16x16bf16_1k";
    v_smfmac_f32_16x16x32_f16 [B128] [U64 B128 Vgpr] Smfmac(product([16, 16, 32, 1], [F16, F16, F32], 4)) =>
        CDNA3 Vop3p 98;
    v_smfmac_f32_32x32x16_f16 [B512] [U64 B128 Vgpr] Smfmac(product([32, 32, 16, 1], [F16, F16, F32], 8)) =>
        CDNA3 Vop3p 100;
    v_smfmac_f32_16x16x32_bf16 [B128] [U64 B128 Vgpr] Smfmac(product([16, 16, 32, 1], [BF16, BF16, F32], 4)) =>
        CDNA3 Vop3p 102;
    v_smfmac_f32_32x32x16_bf16 [B512] [U64 B128 Vgpr] Smfmac(product([32, 32, 16, 1], [BF16, BF16, F32], 8)) =>
        CDNA3 Vop3p 104;
    v_smfmac_i32_16x16x64_i8 [B128] [U64 B128 Vgpr] Smfmac(product([16, 16, 64, 1], [I8, I8, I32], 4)) =>
        CDNA3 Vop3p 106;
    v_smfmac_i32_32x32x32_i8 [B512] [U64 B128 Vgpr] Smfmac(product([32, 32, 32, 1], [I8, I8, I32], 8)) =>
        CDNA3 Vop3p 108;
    v_mfma_f64_16x16x4_f64 [B256] [U64 U64 B256] Mfma(product([16, 16, 4, 1], [F64, F64, F64], 8)) =>
        CDNA3 Vop3p 110, CDNA2 Vop3p 110 "v_mfma_f64_16x16x4f64";
    v_mfma_f64_4x4x4_4b_f64 [U64] [U64 U64 U64] Mfma(product([4, 4, 4, 4], [F64, F64, F64], 4)) =>
        CDNA3 Vop3p 111, CDNA2 Vop3p 111 "v_mfma_f64_4x4x4f64";
    v_mfma_f32_16x16x32_bf8_bf8 [B128] [U64 U64 B128] Mfma(product([16, 16, 32, 1], [Bf8, Bf8, F32], 4)) =>
        CDNA3_FP8 Vop3p 112;
    v_mfma_f32_16x16x32_bf8_fp8 [B128] [U64 U64 B128] Mfma(product([16, 16, 32, 1], [Bf8, Fp8, F32], 4)) =>
        CDNA3_FP8 Vop3p 113;
    v_mfma_f32_16x16x32_fp8_bf8 [B128] [U64 U64 B128] Mfma(product([16, 16, 32, 1], [Fp8, Bf8, F32], 4)) =>
        CDNA3_FP8 Vop3p 114;
    v_mfma_f32_16x16x32_fp8_fp8 [B128] [U64 U64 B128] Mfma(product([16, 16, 32, 1], [Fp8, Fp8, F32], 4)) =>
        CDNA3_FP8 Vop3p 115;
    v_mfma_f32_32x32x16_bf8_bf8 [B512] [U64 U64 B512] Mfma(product([32, 32, 16, 1], [Bf8, Bf8, F32], 8)) =>
        CDNA3_FP8 Vop3p 116;
    v_mfma_f32_32x32x16_bf8_fp8 [B512] [U64 U64 B512] Mfma(product([32, 32, 16, 1], [Bf8, Fp8, F32], 8)) =>
        CDNA3_FP8 Vop3p 117;
    v_mfma_f32_32x32x16_fp8_bf8 [B512] [U64 U64 B512] Mfma(product([32, 32, 16, 1], [Fp8, Bf8, F32], 8)) =>
        CDNA3_FP8 Vop3p 118;
    v_mfma_f32_32x32x16_fp8_fp8 [B512] [U64 U64 B512] Mfma(product([32, 32, 16, 1], [Fp8, Fp8, F32], 8)) =>
        CDNA3_FP8 Vop3p 119;
    v_smfmac_f32_16x16x64_bf8_bf8 [B128] [U64 B128 Vgpr] Smfmac(product([16, 16, 64, 1], [Bf8, Bf8, F32], 4)) =>
        CDNA3_FP8 Vop3p 120;
    v_smfmac_f32_16x16x64_bf8_fp8 [B128] [U64 B128 Vgpr] Smfmac(product([16, 16, 64, 1], [Bf8, Fp8, F32], 4)) =>
        CDNA3_FP8 Vop3p 121;
    v_smfmac_f32_16x16x64_fp8_bf8 [B128] [U64 B128 Vgpr] Smfmac(product([16, 16, 64, 1], [Fp8, Bf8, F32], 4)) =>
        CDNA3_FP8 Vop3p 122;
    v_smfmac_f32_16x16x64_fp8_fp8 [B128] [U64 B128 Vgpr] Smfmac(product([16, 16, 64, 1], [Fp8, Fp8, F32], 4)) =>
        CDNA3_FP8 Vop3p 123;
    v_smfmac_f32_32x32x32_bf8_bf8 [B512] [U64 B128 Vgpr] Smfmac(product([32, 32, 32, 1], [Bf8, Bf8, F32], 8)) =>
        CDNA3_FP8 Vop3p 124;
    v_smfmac_f32_32x32x32_bf8_fp8 [B512] [U64 B128 Vgpr] Smfmac(product([32, 32, 32, 1], [Bf8, Fp8, F32], 8)) =>
        CDNA3_FP8 Vop3p 125;
    v_smfmac_f32_32x32x32_fp8_bf8 [B512] [U64 B128 Vgpr] Smfmac(product([32, 32, 32, 1], [Fp8, Bf8, F32], 8)) =>
        CDNA3_FP8 Vop3p 126;
    v_smfmac_f32_32x32x32_fp8_fp8 [B512] [U64 B128 Vgpr] Smfmac(product([32, 32, 32, 1], [Fp8, Fp8, F32], 8)) =>
        CDNA3_FP8 Vop3p 127;
    v_mfma_i32_32x32x8i8 [B512] [U32 U32 B512] Mfma(product([32, 32, 8, 1], [I8, I8, I32], 16)) => EARLY_MFMA Vop3p 84;
    v_mfma_i32_16x16x16i8 [B128] [U32 U32 B128] Mfma(product([16, 16, 16, 1], [I8, I8, I32], 8)) => EARLY_MFMA Vop3p 85;
    v_mfma_f32_32x32x2bf16 [B1024] [U32 U32 B1024] Mfma(product([32, 32, 2, 2], [BF16, BF16, F32], 16)) =>
        EARLY_MFMA Vop3p 104;
    v_mfma_f32_16x16x2bf16 [B512] [U32 U32 B512] Mfma(product([16, 16, 2, 4], [BF16, BF16, F32], 8)) =>
        EARLY_MFMA Vop3p 105;
    v_mfma_f32_4x4x2bf16 [B128] [U32 U32 B128] Mfma(product([4, 4, 2, 16], [BF16, BF16, F32], 2)) =>
        EARLY_MFMA Vop3p 107;
    v_mfma_f32_32x32x4bf16 [B512] [U32 U32 B512] Mfma(product([32, 32, 4, 1], [BF16, BF16, F32], 16)) =>
        EARLY_MFMA Vop3p 108;
    v_mfma_f32_16x16x8bf16 [B128] [U32 U32 B128] Mfma(product([16, 16, 8, 1], [BF16, BF16, F32], 8)) =>
        EARLY_MFMA Vop3p 109;
    v_mfma_f32_16x16x128_f8f6f4 [B128] [B256 B256 B128] Mfma(product([16, 16, 128, 1], [Chosen, Chosen, F32], 8)) =>
        CDNA4 Vop3p 45;
    v_mfma_f32_32x32x64_f8f6f4 [B512] [B256 B256 B512] Mfma(product([32, 32, 64, 1], [Chosen, Chosen, F32], 16)) =>
        CDNA4 Vop3p 46;
    v_mfma_f32_16x16x32_bf16 [B128] [B128 B128 B128] Mfma(product([16, 16, 32, 1], [BF16, BF16, F32], 4)) =>
        CDNA4 Vop3p 53;
    v_mfma_i32_16x16x64_i8 [B128] [B128 B128 B128] Mfma(product([16, 16, 64, 1], [I8, I8, I32], 4)) => CDNA4 Vop3p 54;
    v_mfma_f32_32x32x16_bf16 [B512] [B128 B128 B512] Mfma(product([32, 32, 16, 1], [BF16, BF16, F32], 8)) =>
        CDNA4 Vop3p 55;
    v_mfma_i32_32x32x32_i8 [B512] [B128 B128 B512] Mfma(product([32, 32, 32, 1], [I8, I8, I32], 8)) => CDNA4 Vop3p 56;
    v_smfmac_f32_16x16x64_bf16 [B128] [B128 B256 Vgpr] Smfmac(product([16, 16, 64, 1], [BF16, BF16, F32], 4)) =>
        CDNA4 Vop3p 57;
    v_smfmac_i32_16x16x128_i8 [B128] [B128 B256 Vgpr] Smfmac(product([16, 16, 128, 1], [I8, I8, I32], 4)) =>
        CDNA4 Vop3p 58;
    v_smfmac_f32_16x16x128_bf8_bf8 [B128] [B128 B256 Vgpr] Smfmac(product([16, 16, 128, 1], [Bf8, Bf8, F32], 4)) =>
        CDNA4 Vop3p 59;
    v_smfmac_f32_16x16x128_bf8_fp8 [B128] [B128 B256 Vgpr] Smfmac(product([16, 16, 128, 1], [Bf8, Fp8, F32], 4)) =>
        CDNA4 Vop3p 60;
    v_smfmac_f32_16x16x128_fp8_bf8 [B128] [B128 B256 Vgpr] Smfmac(product([16, 16, 128, 1], [Fp8, Bf8, F32], 4)) =>
        CDNA4 Vop3p 61;
    v_smfmac_f32_16x16x128_fp8_fp8 [B128] [B128 B256 Vgpr] Smfmac(product([16, 16, 128, 1], [Fp8, Fp8, F32], 4)) =>
        CDNA4 Vop3p 67;
    v_smfmac_f32_32x32x32_bf16 [B512] [B128 B256 Vgpr] Smfmac(product([32, 32, 32, 1], [BF16, BF16, F32], 8)) =>
        CDNA4 Vop3p 70;
    v_smfmac_i32_32x32x64_i8 [B512] [B128 B256 Vgpr] Smfmac(product([32, 32, 64, 1], [I8, I8, I32], 8)) =>
        CDNA4 Vop3p 71;
    v_smfmac_f32_32x32x64_bf8_bf8 [B512] [B128 B256 Vgpr] Smfmac(product([32, 32, 64, 1], [Bf8, Bf8, F32], 8)) =>
        CDNA4 Vop3p 75;
    v_smfmac_f32_32x32x64_bf8_fp8 [B512] [B128 B256 Vgpr] Smfmac(product([32, 32, 64, 1], [Bf8, Fp8, F32], 8)) =>
        CDNA4 Vop3p 78;
    v_smfmac_f32_32x32x64_fp8_bf8 [B512] [B128 B256 Vgpr] Smfmac(product([32, 32, 64, 1], [Fp8, Bf8, F32], 8)) =>
        CDNA4 Vop3p 79;
    v_smfmac_f32_32x32x64_fp8_fp8 [B512] [B128 B256 Vgpr] Smfmac(product([32, 32, 64, 1], [Fp8, Fp8, F32], 8)) =>
        CDNA4 Vop3p 83;
    v_mfma_f32_16x16x32_f16 [B128] [B128 B128 B128] Mfma(product([16, 16, 32, 1], [F16, F16, F32], 4)) =>
        CDNA4 Vop3p 84;
    v_mfma_f32_32x32x16_f16 [B512] [B128 B128 B512] Mfma(product([32, 32, 16, 1], [F16, F16, F32], 8)) =>
        CDNA4 Vop3p 85;
    v_smfmac_f32_16x16x64_f16 [B128] [B128 B256 Vgpr] Smfmac(product([16, 16, 64, 1], [F16, F16, F32], 4)) =>
        CDNA4 Vop3p 90;
    v_smfmac_f32_32x32x32_f16 [B512] [B128 B256 Vgpr] Smfmac(product([32, 32, 32, 1], [F16, F16, F32], 8)) =>
        CDNA4 Vop3p 91;

    v_wmma_f32_16x16x16_f16_compact [Tile] [HalfTile HalfTile Tile] Wmma(product([16, 16, 16, 1], [F16, F16, F32], 4)) =>
        GFX12 Vop3p 64 "v_wmma_f32_16x16x16_f16" NEG;
    v_wmma_f32_16x16x16_bf16_compact [Tile] [HalfTile HalfTile Tile] Wmma(product([16, 16, 16, 1], [BF16, BF16, F32], 4)) =>
        GFX12 Vop3p 65 "v_wmma_f32_16x16x16_bf16" NEG;
    v_wmma_f16_16x16x16_f16_compact [HalfTile] [HalfTile HalfTile HalfTile] Wmma(product([16, 16, 16, 1], [F16, F16, F16], 4)) =>
        GFX12 Vop3p 66 "v_wmma_f16_16x16x16_f16" NEG;
    v_wmma_bf16_16x16x16_bf16_compact [HalfTile] [HalfTile HalfTile HalfTile] Wmma(product([16, 16, 16, 1], [BF16, BF16, BF16], 4)) =>
        GFX12 Vop3p 67 "v_wmma_bf16_16x16x16_bf16" NEG;
    v_wmma_i32_16x16x16_iu8_compact [Tile] [QuarterTile QuarterTile Tile] Wmma(product([16, 16, 16, 1], [Iu8, Iu8, I32], 2)) =>
        GFX12 Vop3p 68 "v_wmma_i32_16x16x16_iu8" NEG CLAMP;
    v_wmma_i32_16x16x16_iu4_compact [Tile] [U32 U32 Tile] Wmma(product([16, 16, 16, 1], [Iu4, Iu4, I32], 2)) =>
        GFX12 Vop3p 69 "v_wmma_i32_16x16x16_iu4" NEG CLAMP;
    v_wmma_f32_16x16x16_fp8_fp8 [Tile] [QuarterTile QuarterTile Tile] Wmma(product([16, 16, 16, 1], [Fp8, Fp8, F32], 2)) =>
        GFX12 Vop3p 70 NEG;
    v_wmma_f32_16x16x16_fp8_bf8 [Tile] [QuarterTile QuarterTile Tile] Wmma(product([16, 16, 16, 1], [Fp8, Bf8, F32], 2)) =>
        GFX12 Vop3p 71 NEG;
    v_wmma_f32_16x16x16_bf8_fp8 [Tile] [QuarterTile QuarterTile Tile] Wmma(product([16, 16, 16, 1], [Bf8, Fp8, F32], 2)) =>
        GFX12 Vop3p 72 NEG;
    v_wmma_f32_16x16x16_bf8_bf8 [Tile] [QuarterTile QuarterTile Tile] Wmma(product([16, 16, 16, 1], [Bf8, Bf8, F32], 2)) =>
        GFX12 Vop3p 73 NEG;
    v_wmma_i32_16x16x32_iu4 [Tile] [QuarterTile QuarterTile Tile] Wmma(product([16, 16, 32, 1], [Iu4, Iu4, I32], 2)) =>
        GFX12 Vop3p 74 NEG CLAMP;
    v_swmmac_f32_16x16x32_f16 [Tile] [HalfTile Tile Vgpr] Wmma(product([16, 16, 32, 1], [F16, F16, F32], 4)) {READS_DST} =>
        GFX12 Vop3p 80 NEG;
    v_swmmac_f32_16x16x32_bf16 [Tile] [HalfTile Tile Vgpr] Wmma(product([16, 16, 32, 1], [BF16, BF16, F32], 4)) {READS_DST} =>
        GFX12 Vop3p 81 NEG;
    v_swmmac_f16_16x16x32_f16 [HalfTile] [HalfTile Tile Vgpr] Wmma(product([16, 16, 32, 1], [F16, F16, F16], 4)) {READS_DST} =>
        GFX12 Vop3p 82 NEG;
    v_swmmac_bf16_16x16x32_bf16 [HalfTile] [HalfTile Tile Vgpr] Wmma(product([16, 16, 32, 1], [BF16, BF16, BF16], 4)) {READS_DST} =>
        GFX12 Vop3p 83 NEG;
    v_swmmac_i32_16x16x32_iu8 [Tile] [QuarterTile HalfTile Vgpr] Wmma(product([16, 16, 32, 1], [Iu8, Iu8, I32], 2)) {READS_DST} =>
        GFX12 Vop3p 84 NEG CLAMP;
    v_swmmac_i32_16x16x32_iu4 [Tile] [U32 QuarterTile Vgpr] Wmma(product([16, 16, 32, 1], [Iu4, Iu4, I32], 2)) {READS_DST} =>
        GFX12 Vop3p 85 NEG CLAMP;
    v_swmmac_i32_16x16x64_iu4 [Tile] [QuarterTile HalfTile Vgpr] Wmma(product([16, 16, 64, 1], [Iu4, Iu4, I32], 2)) {READS_DST} =>
        GFX12 Vop3p 86 NEG CLAMP;
    v_swmmac_f32_16x16x32_fp8_fp8 [Tile] [QuarterTile HalfTile Vgpr] Wmma(product([16, 16, 32, 1], [Fp8, Fp8, F32], 2)) {READS_DST} =>
        GFX12 Vop3p 87;
    v_swmmac_f32_16x16x32_fp8_bf8 [Tile] [QuarterTile HalfTile Vgpr] Wmma(product([16, 16, 32, 1], [Fp8, Bf8, F32], 2)) {READS_DST} =>
        GFX12 Vop3p 88;
    v_swmmac_f32_16x16x32_bf8_fp8 [Tile] [QuarterTile HalfTile Vgpr] Wmma(product([16, 16, 32, 1], [Bf8, Fp8, F32], 2)) {READS_DST} =>
        GFX12 Vop3p 89;
    v_swmmac_f32_16x16x32_bf8_bf8 [Tile] [QuarterTile HalfTile Vgpr] Wmma(product([16, 16, 32, 1], [Bf8, Bf8, F32], 2)) {READS_DST} =>
        GFX12 Vop3p 90;
}
